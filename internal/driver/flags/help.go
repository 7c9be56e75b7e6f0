package flags

import (
	"fmt"
	"slices"
	"strings"
)

// Usage returns the main flags and what each does, by section.
func Usage() string {
	display := strings.NewReplacer("<", " ", ">", "", "*", "...")
	var b strings.Builder
	for _, s := range table {
		shown := slices.DeleteFunc(slices.Clone(s.rows), func(r row) bool { return r.help == "" })
		if len(shown) > 0 {
			fmt.Fprintf(&b, "\n%s:\n", s.title)
		}
		for _, r := range shown {
			fmt.Fprintf(&b, "  %-17s %s\n", display.Replace(strings.Fields(r.spellings)[0]), r.help)
		}
	}
	return b.String()
}
