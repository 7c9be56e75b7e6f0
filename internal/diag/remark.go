package diag

import (
	"fmt"
	"slices"
	"strings"
)

// A Remark tells the user of a decision that the compiler took; -Minfo prints them.
type Remark struct {
	Pos     Pos
	Message string
}

// Remarks collects the remarks of one translation unit.
type Remarks []Remark

// Addf appends a remark, unless the same one is there.
func (r *Remarks) Addf(pos Pos, format string, args ...any) {
	remark := Remark{pos, fmt.Sprintf(format, args...)}
	if pos.IsValid() && !slices.Contains(*r, remark) {
		*r = append(*r, remark)
	}
}

// Render returns one "file:line: info: ..." line for each remark, in source order.
func (r Remarks) Render() string {
	sorted := slices.Clone(r)
	slices.SortStableFunc(sorted, func(a, b Remark) int { return a.Pos.Line.Index - b.Pos.Line.Index })
	var b strings.Builder
	for _, remark := range sorted {
		fmt.Fprintf(&b, "%s:%d: info: %s\n", remark.Pos.Line.File, remark.Pos.Line.Number, remark.Message)
	}
	return b.String()
}
