package gfmod

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const source = `module m
  real(8), parameter :: x(2) = [-0.1d0, 1d300]
  character(*), parameter :: s = 'it''s \' // achar(10)
  integer :: a, b(0:2)
  common /c/ a, b
  interface operator(.eq.)
    module procedure same
  end interface
contains
  logical function same(p, q)
    logical, intent(in) :: p, q
    same = p .eqv. q
  end function
end module
`

// compile runs gfortran on text in dir, and returns the path of the module file.
func compile(t *testing.T, dir, text string) string {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, "m.f90"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("gfortran", "-fsyntax-only", "m.f90")
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return filepath.Join(dir, "m.mod")
}

func TestRead(t *testing.T) {
	f, err := Read(compile(t, t.TempDir(), source))
	if err != nil {
		t.Fatal(err)
	}
	first, _ := f.Names["x"].Value.Args[0].Number.Float64()
	second, _ := f.Names["x"].Value.Args[1].Number.Float64()
	b, same := f.Commons[0].Members[1], f.Generics["=="][0]
	got := fmt.Sprintf("%v %v %q %s %v %s %s", first, second, f.Names["s"].Value.Text, b.Name, b.Array.Upper[0].Number, same.Name, same.Dummies[1].Intent)
	if want := `-0.1 1e+300 "it's \\\n" b 2 same IN`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOperators(t *testing.T) {
	spellings := map[string]string{".eq.": "==", ".ne.": "/=", ".gt.": ">", ".ge.": ">=", ".lt.": "<", ".le.": "<="}
	for _, op := range strings.Fields("+ - * / ** // .and. .or. .eqv. .neqv. == /= > >= < <= .cross.") {
		spellings[op] = op
	}
	var types, interfaces, bodies strings.Builder
	keys := map[string]string{} // by the name of the function
	for op, key := range spellings {
		name := fmt.Sprint("f", len(keys))
		keys[name] = key
		fmt.Fprintf(&types, "type t%s\ncontains\nprocedure :: b => b%[1]s\ngeneric :: operator(%s) => b\nend type\n", name, op)
		fmt.Fprintf(&interfaces, "interface operator(%s)\nmodule procedure %s\nend interface\n", op, name)
		fmt.Fprintf(&bodies, "function %s(x, y)\ntype(t%[1]s), intent(in) :: x\nreal, intent(in) :: y\nend function\n", name)
		fmt.Fprintf(&bodies, "function b%s(x, y)\nclass(t%[1]s), intent(in) :: x, y\nend function\n", name)
	}
	f, err := Read(compile(t, t.TempDir(), "module m\n"+types.String()+interfaces.String()+"contains\n"+bodies.String()+"end\n"))
	if err != nil {
		t.Fatal(err)
	}
	for name, key := range keys {
		if bound := f.Names["T"+name].Bindings[1].Name; bound != key || !slices.Contains(f.Generics[key], f.Names[name]) {
			t.Errorf("the operator %s is bound as %s, or lacks its procedure", key, bound)
		}
	}
}

func TestDamagedText(t *testing.T) {
	packed, _, err := unpack(compile(t, t.TempDir(), source))
	if err != nil {
		t.Fatal(err)
	}
	text := strings.TrimSpace(string(packed))
	for i := 0; i < len(text); i += 7 {
		if _, err := decode(text[:i]); err == nil {
			t.Errorf("a file cut at byte %d was accepted", i)
		}
		if f, err := decode(text[:i] + " 99 " + text[i:]); f == nil && err == nil {
			t.Errorf("damage at byte %d gave neither a file nor an error", i)
		}
	}
	if _, err := decode("GFORTRAN module version '14' created from m.f90\n"); err == nil || !strings.Contains(err.Error(), "version 14") {
		t.Errorf("an old format gave %v", err)
	}
}

func TestCommentSurvivesGfortran(t *testing.T) {
	dir := t.TempDir()
	path, comment := compile(t, dir, source), strings.Repeat("a long comment, é\n", 5000)
	if err := SetComment(path, comment); err != nil {
		t.Fatal(err)
	}
	before, _ := os.Stat(path)
	compile(t, dir, source)
	compile(t, dir, "use m\nprint *, x\nend\n")
	if err := SetComment(path, comment); err != nil {
		t.Fatal(err)
	}
	if after, _ := os.Stat(path); !os.SameFile(before, after) {
		t.Error("the file was replaced")
	}
	for _, want := range []string{comment, ""} {
		if err := SetComment(path, want); err != nil {
			t.Fatal(err)
		}
		if got, err := ReadComment(path); got != want || err != nil {
			t.Errorf("got a comment of %d bytes and %v, want %d bytes", len(got), err, len(want))
		}
		if _, err := Read(path); err != nil {
			t.Error(err)
		}
	}
}
