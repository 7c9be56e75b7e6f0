package diag

import "fmt"

// A Line is one physical line of a translation unit, after preprocessing and
// the expansion of include lines.
type Line struct {
	File   string // as the user named it
	Number int    // in File, from 1
	Text   string // without the line ending
	Index  int    // in the translation unit, from 0
}

// A Pos is the place of one byte in a translation unit. The zero Pos is nowhere.
type Pos struct {
	Line   *Line
	Column int // the byte offset in Line.Text, plus 1
}

// IsValid reports whether p is a place.
func (p Pos) IsValid() bool { return p.Line != nil }

// Compare orders two valid positions of one translation unit.
func (p Pos) Compare(q Pos) int {
	if p.Line.Index != q.Line.Index {
		return p.Line.Index - q.Line.Index
	}
	return p.Column - q.Column
}

// String returns "file:line:column".
func (p Pos) String() string {
	if !p.IsValid() {
		return "gangway"
	}
	return fmt.Sprintf("%s:%d:%d", p.Line.File, p.Line.Number, p.Column)
}

// A Span is the text from Start up to, but not including, End.
type Span struct{ Start, End Pos }
