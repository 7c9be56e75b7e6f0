package toolchain

import (
	"os"
	"path/filepath"
	"testing"
)

func TestFortranMessages(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a.inc"), []byte("call f(1)\r\ncall f(1.0)\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	tests := []struct {
		stderr, want string
		hasErrors    bool
	}{
		{"a.inc:1:8: Fatal Error: Bad at (1): why\ncompilation terminated.\n",
			"a.inc:1:8: error: Bad: why\n    1 | call f(1)\n      |        ^\n", true},
		{"a.inc:2:8: Warning: (1)\ngone.f:1:8: Warning: Mismatch between (1) and (2)\n",
			"a.inc:2:8: warning: Mismatch between (1) and (2)\n    2 | call f(1.0)\n      |        ^\ngone.f:1:8: note: this is (2)\n", false},
		{"gone.f:9:2-7: Error: Both at (1) and (2)\n", "gone.f:9:2: error: Both at (1) and (2)\n", true},
		{"f951: Warning: Odd\nsomething else\n", "gangway: warning: Odd\nsomething else\n", false},
	}
	for _, test := range tests {
		if got, hasErrors := FortranMessages(test.stderr, []string{dir}, true); got != test.want || hasErrors != test.hasErrors {
			t.Errorf("%q: got %v and\n%swant %v and\n%s", test.stderr, hasErrors, got, test.hasErrors, test.want)
		}
	}
}

func TestLinkerMessages(t *testing.T) {
	const help = "      help: put !$acc routine in the procedure, and compile its file with gangway\n"
	for stderr, want := range map[string]string{
		"/usr/bin/ld: k.o: in function `k':\nk.c:(.text+0x1): undefined reference to `gangway_cpu_f_'\n" +
			"/usr/bin/ld: k.o:(.data+0x0): undefined reference to `gangway_routine_f_'\ncollect2: error: ld returned 1 exit status\n": "gangway: error: 'f' is called in device code but has no device version\n" + help,
		"k.o:(.data+0x0): undefined reference to `gangway_routine___m_MOD_f'\n": "gangway: error: 'f' of module 'm' is called in device code but has no device version\n" + help,
		"/usr/bin/ld: cannot find -lx\n":                                        "/usr/bin/ld: cannot find -lx\ngangway: error: linking failed\n",
	} {
		if got := LinkerMessages(stderr); got != want {
			t.Errorf("%q: got\n%swant\n%s", stderr, got, want)
		}
	}
}
