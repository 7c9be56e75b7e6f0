// Package diag holds source positions and the messages that refer to them.
package diag

import (
	"fmt"
	"slices"
	"strings"
)

// Severity says whether a diagnostic stops the build.
type Severity string

// The severities, spelt as they are printed.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// A Diagnostic is a message about a place in the user's program.
type Diagnostic struct {
	Pos      Pos
	Severity Severity
	Message  string
	Help     string        // the way out, if there is one
	Notes    []*Diagnostic // related places
}

// Errorf returns an error at pos.
func Errorf(pos Pos, format string, args ...any) *Diagnostic {
	return &Diagnostic{Pos: pos, Severity: Error, Message: fmt.Sprintf(format, args...)}
}

// Warningf returns a warning at pos.
func Warningf(pos Pos, format string, args ...any) *Diagnostic {
	return &Diagnostic{Pos: pos, Severity: Warning, Message: fmt.Sprintf(format, args...)}
}

// WithHelp sets the way out and returns d.
func (d *Diagnostic) WithHelp(format string, args ...any) *Diagnostic {
	d.Help = fmt.Sprintf(format, args...)
	return d
}

// WithNote adds a related place and returns d.
func (d *Diagnostic) WithNote(pos Pos, format string, args ...any) *Diagnostic {
	d.Notes = append(d.Notes, &Diagnostic{Pos: pos, Severity: Note, Message: fmt.Sprintf(format, args...)})
	return d
}

// Error returns the first line of the rendered message.
func (d *Diagnostic) Error() string {
	return fmt.Sprintf("%s: %s: %s", d.Pos, d.Severity, d.Message)
}

// Render returns the message with its source line, caret, way out and notes.
func (d *Diagnostic) Render() string {
	var b strings.Builder
	b.WriteString(d.Error() + "\n")
	if d.Pos.IsValid() && d.Pos.Line.Text != "" {
		text := d.Pos.Line.Text
		before := text[:min(max(d.Pos.Column-1, 0), len(text))]
		fmt.Fprintf(&b, "%5d | %s\n      | %s^\n", d.Pos.Line.Number, text, strings.Map(blank, before))
	}
	if d.Help != "" {
		b.WriteString("      help: " + d.Help + "\n")
	}
	for _, note := range d.Notes {
		b.WriteString(note.Render())
	}
	return b.String()
}

// blank keeps tabs, so that the caret lines up at any tab width.
func blank(r rune) rune {
	if r == '\t' {
		return r
	}
	return ' '
}

// A List collects the diagnostics of one translation unit.
type List []*Diagnostic

// Add appends d, unless the list already says the same of the same place.
func (l *List) Add(d *Diagnostic) {
	same := func(e *Diagnostic) bool { return e.Pos == d.Pos && e.Message == d.Message }
	if !slices.ContainsFunc(*l, same) {
		*l = append(*l, d)
	}
}

// HasErrors reports whether the build must stop.
func (l List) HasErrors() bool {
	return slices.ContainsFunc(l, func(d *Diagnostic) bool { return d.Severity == Error })
}

// Render returns all the messages in source order.
func (l List) Render() string {
	sorted := slices.Clone(l)
	slices.SortStableFunc(sorted, func(a, b *Diagnostic) int { return order(a.Pos, b.Pos) })
	var b strings.Builder
	for _, d := range sorted {
		b.WriteString(d.Render())
	}
	return b.String()
}

// order is Compare with the zero Pos first.
func order(p, q Pos) int {
	switch {
	case p.IsValid() && q.IsValid():
		return p.Compare(q)
	case p.IsValid():
		return 1
	case q.IsValid():
		return -1
	}
	return 0
}
