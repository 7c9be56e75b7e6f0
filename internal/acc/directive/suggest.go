package directive

import (
	"slices"

	"github.com/agnivade/levenshtein"

	"gangway/internal/diag"
)

// suggest gives err the nearest of names as its way out, or all of them if none is near.
func suggest[S ~string](err *diag.Diagnostic, word string, names []S) *diag.Diagnostic {
	var best S
	limit := max(2, len(word)/3) + 1
	for _, name := range slices.Sorted(slices.Values(names)) {
		if d := levenshtein.ComputeDistance(word, string(name)); d < limit {
			best, limit = name, d
		}
	}
	if best == "" {
		return err.WithHelp("the choices are %s", join(names))
	}
	return err.WithHelp("did you mean '%s'?", best)
}
