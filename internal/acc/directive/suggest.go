package directive

import (
	"slices"

	"gangway/internal/diag"
)

// suggest gives err the nearest of names as its way out, or all of them if none is near.
func suggest[S ~string](err *diag.Diagnostic, word string, names []S) *diag.Diagnostic {
	var best S
	limit := max(2, len(word)/3) + 1
	for _, name := range slices.Sorted(slices.Values(names)) {
		if d := distance(word, string(name)); d < limit {
			best, limit = name, d
		}
	}
	if best == "" {
		return err.WithHelp("the choices are %s", join(names))
	}
	return err.WithHelp("did you mean '%s'?", best)
}

// distance counts the insertions, deletions, changes and swaps of neighbours that turn a into b.
func distance(a, b string) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			switch {
			case i == 0 || j == 0:
				d[i][j] = i + j
			case a[i-1] == b[j-1]:
				d[i][j] = d[i-1][j-1]
			default:
				d[i][j] = 1 + min(d[i-1][j], d[i][j-1], d[i-1][j-1])
				if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
					d[i][j] = min(d[i][j], 1+d[i-2][j-2])
				}
			}
		}
	}
	return d[len(a)][len(b)]
}
