package prescan

import (
	"strings"

	"gangway/internal/diag"
)

// freeFields returns where a free-form line's first character is, and where its
// text starts, which is later if there is a sentinel. It fails for a comment.
func (s *scanner) freeFields(text string) (first, body int, kind Kind, ok bool) {
	first = skipBlanks(text, 0)
	rest, sentinel := strings.CutPrefix(text[first:], "!$")
	if !sentinel {
		return first, first, Fortran, !isComment(text, first) && text[0] != '#'
	}
	if kind, ok := s.directiveKind(rest); ok {
		return first, first + len("!$acc"), kind, true
	}
	ok = s.Options.OpenMP && !isComment(rest, skipBlanks(rest, 0)) && (isBlank(rest[0]) || rest[0] == '&')
	return first, first + len("!$"), Fortran, ok
}

// isComment reports whether nothing but a comment is left at text[i].
func isComment(text string, i int) bool { return i == len(text) || text[i] == '!' }

func (s *scanner) freeLine(line *diag.Line) {
	text := line.Text
	first, i, kind, ok := s.freeFields(text)
	if !ok {
		return
	}
	here := diag.Pos{Line: line, Column: first + 1}
	if s.open != nil && s.open.Kind != kind {
		if s.open.Kind == Fortran {
			s.directiveInStatement(kind, here)
			return
		}
		s.finishFile()
	}
	next := skipBlanks(text, i)
	switch {
	case s.open == nil && kind != Fortran && i == next && i < len(text) && text[i] != '&':
		if kind == OpenACC {
			s.diags.Add(diag.Warningf(here, "this line is a comment, because no blank follows !$acc"))
		}
		return
	case s.open == nil:
		s.begin(kind, here, i > first)
	case next < len(text) && text[next] == '&':
		if i = next + 1; kind == Fortran && s.open.quote == 0 && isComment(text, skipBlanks(text, i)) {
			return // gfortran takes a lone & for a comment
		}
	case s.open.quote != 0:
		i = next
	default:
		s.open.add(' ', here)
	}
	s.freeText(line, i)
}

// freeText reads a line from offset i on.
func (s *scanner) freeText(line *diag.Line, i int) {
	text := line.Text
	for ; i < len(text); i++ {
		pos := diag.Pos{Line: line, Column: i + 1}
		if text[i] == '&' {
			next := skipBlanks(text, i+1)
			if next == len(text) || !s.open.inLiteral() && text[next] == '!' {
				s.ampersand = pos
				return
			}
		}
		if !s.take(text[i], pos) {
			break
		}
	}
	s.finish()
}
