package driver

import (
	"strings"
	"testing"
)

func TestHiddenDirective(t *testing.T) {
	const source = "#if defined(_OPENACC) && defined(__PGI)\n!$acc update device(a)\n#else\n!$acc wait\n#endif\n"
	for _, test := range []struct {
		name, source, preprocessed string
		macros                     []string
		line                       int
	}{
		{"skipped", source, "\n\n\n!$acc wait\n", nil, 2},
		{"decided by the user", source, "\n\n\n!$acc wait\n", []string{"-U__PGI"}, 0},
		{"another macro", strings.ReplaceAll(source, "__PGI", "GPU") + "! __PGI\n", "\n\n\n!$acc wait\n", nil, 0},
		{"kept", "#ifndef __NVCOMPILER\n!$acc wait\n#endif\n", "\n!$acc wait\n", nil, 0},
	} {
		line := 0
		if warning := hiddenDirective("f.F90", []byte(test.source), []byte(test.preprocessed), test.macros); warning != nil {
			line = warning.Pos.Line.Number
		}
		if line != test.line {
			t.Errorf("%s: a warning at line %d, want %d", test.name, line, test.line)
		}
	}
}
