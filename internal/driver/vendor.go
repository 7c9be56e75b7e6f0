package driver

import (
	"regexp"
	"slices"
	"strings"

	"gangway/internal/diag"
	"gangway/internal/fortran/prescan"
)

var (
	conditional   = regexp.MustCompile(`^\s*#\s*(if|elif|endif)`)
	vendorMacro   = regexp.MustCompile(`__(?:PGI|NVCOMPILER)\b`)
	directiveLine = regexp.MustCompile(`(?i)^(?:\s*!|[c*])\$acc\b`)
)

// hiddenDirective returns a warning for the first directive of a source that was skipped for
// want of a macro of nvfortran's, or nil. Without that directive the results may well be wrong.
func hiddenDirective(name string, source, preprocessed []byte, macros []string) *diag.Diagnostic {
	if !vendorMacro.Match(source) || vendorMacro.MatchString(strings.Join(macros, " ")) {
		return nil
	}
	kept := map[int]bool{}
	scanned, _ := prescan.Scan(name, preprocessed, prescan.Options{})
	for _, line := range scanned.Lines {
		kept[line.Number] = kept[line.Number] || line.File == name && directiveLine.MatchString(line.Text)
	}
	var open []string // the vendor's macro in each enclosing condition, or ""
	for i, text := range strings.Split(string(source), "\n") {
		switch m := conditional.FindStringSubmatch(text); {
		case m != nil && m[1] == "if":
			open = append(open, vendorMacro.FindString(text))
		case len(open) == 0:
		case m != nil && m[1] == "elif":
			open[len(open)-1] = vendorMacro.FindString(text)
		case m != nil:
			open = open[:len(open)-1]
		case slices.Max(open) != "" && directiveLine.MatchString(text) && !kept[i+1]:
			at := diag.Pos{Line: &diag.Line{File: name, Number: i + 1, Text: text}, Column: strings.Index(text, "$")}
			return diag.Warningf(at, "this directive is skipped under a condition on %s, which only nvfortran defines", slices.Max(open)).
				WithHelp("add -D%s to take nvfortran's branch, or -U%[1]s to keep this one", slices.Max(open))
		}
	}
	return nil
}
