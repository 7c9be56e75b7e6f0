package prescan

import (
	"strings"

	"gangway/internal/diag"
)

const (
	markColumn = 5 // offsets, from 0
	bodyColumn = 6
)

// fields are the parts of a fixed-form line, as offsets.
type fields struct {
	kind      Kind
	sentinel  bool
	continues bool
	label     int // the label field is [label:labelEnd]
	labelEnd  int
	body, end int // the statement field
	padding   int // the blanks that would fill the line to its last column
}

// fixedFields splits a fixed-form line. It fails for a comment.
func (s *scanner) fixedFields(text string) (f fields, ok bool) {
	if text == "" || strings.IndexByte("#dD", text[0]) >= 0 {
		return f, false
	}
	if strings.IndexByte("cC*!", text[0]) >= 0 {
		if f, ok = s.fixedSentinel(text); !ok {
			return f, false
		}
	}
	f.labelEnd, f.body = min(markColumn, len(text)), min(bodyColumn, len(text))
	if tab := strings.IndexByte(text[:f.body], '\t'); tab >= 0 {
		// A tab ends the label field, and a digit after it marks a continuation.
		f.labelEnd, f.body = tab, tab+1
		if f.continues = f.body < len(text) && isDigit(text[f.body]) && text[f.body] != '0'; f.continues {
			f.body++
		}
	} else {
		f.continues = len(text) > markColumn && text[markColumn] != ' ' && text[markColumn] != '0'
	}
	f.end = len(text)
	if length := s.Options.FixedLineLength; length > bodyColumn {
		limit := f.body + length - bodyColumn
		f.end = min(f.end, limit)
		f.padding = limit - f.end
	}
	first := skipBlanks(text[:f.end], f.label)
	if first < f.labelEnd && text[first] == '!' {
		return f, false
	}
	return f, f.continues || !isComment(text[:f.end], first)
}

// fixedSentinel tells directives and conditional code from other lines that
// start with a comment character.
func (s *scanner) fixedSentinel(text string) (fields, bool) {
	rest, ok := strings.CutPrefix(text[1:], "$")
	if !ok {
		return fields{}, false
	}
	if kind, ok := s.directiveKind(rest); ok {
		return fields{kind: kind, sentinel: true, label: markColumn}, true
	}
	label, _, _ := strings.Cut(rest[:min(len(rest), markColumn-len("c$"))], "\t")
	return fields{sentinel: true, label: len("c$")}, s.Options.OpenMP && strings.Trim(label, " 0123456789") == ""
}

func (s *scanner) fixedLine(line *diag.Line) {
	text := line.Text
	f, ok := s.fixedFields(text)
	if !ok {
		if i := skipBlanks(text, 0); i > 0 && s.Options.OpenACC && strings.HasPrefix(strings.ToLower(text[i:]), "!$acc") {
			s.diags.Add(diag.Warningf(diag.Pos{Line: line, Column: i + 1},
				"this line is a comment, because in fixed form !$acc must start in column 1"))
		}
		return
	}
	at := func(i int) diag.Pos { return diag.Pos{Line: line, Column: i + 1} }
	switch {
	case f.continues && s.open != nil && s.open.Kind == f.kind:
	case f.continues && f.kind == OpenACC:
		s.diags.Add(diag.Errorf(at(markColumn), "this continuation line follows no directive").
			WithHelp("leave column 6 blank on a directive's first line"))
		return
	default:
		if f.continues && s.open != nil && f.kind == Fortran {
			s.directiveInStatement(s.open.Kind, s.open.LabelSpan.Start)
		}
		s.finish()
		s.begin(f.kind, at(0), f.sentinel)
		for i := f.label; i < f.labelEnd; i++ {
			s.open.add(text[i], at(i))
		}
		s.open.endLabel()
	}
	for i := f.body; i < f.end; i++ {
		if !s.take(text[i], at(i)) {
			return
		}
	}
	for i := 0; i < f.padding && s.open.inLiteral(); i++ {
		s.open.add(' ', at(max(f.end-1, 0)))
	}
	if f.kind == OpenACC && f.end < len(text) && !isComment(text, skipBlanks(text, f.end)) {
		s.checkCut(line, f.end)
	}
}

// checkCut warns when the end of a directive is lost beyond the last column,
// unless it looks like a sequence number.
func (s *scanner) checkCut(line *diag.Line, end int) {
	if rest := strings.TrimSpace(line.Text[end:]); rest != "" && rest != "&" && !isDigit(rest[len(rest)-1]) {
		s.diags.Add(diag.Warningf(diag.Pos{Line: line, Column: end + 1}, "the text after column %d is no part of the directive",
			s.Options.FixedLineLength).WithHelp("continue the directive on another line, or pass -Mextend"))
	}
}
