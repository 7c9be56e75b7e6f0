package flags

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// closest returns the known name of which name is most likely a misspelling, or "".
func closest(name string, known []string) string {
	best, limit := "", len(name)/3
	for _, candidate := range known {
		if d := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate)); d <= limit {
			best, limit = candidate, d-1
		}
	}
	return best
}
