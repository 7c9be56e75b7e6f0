package sema

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gangway/internal/fortran/gfmod"
)

// What we make of a module's source must be what gfortran wrote in its module file.
func TestSourceAgreesWithModuleFile(t *testing.T) {
	for _, module := range []string{"constants", "entities"} {
		dir, source := t.TempDir(), testdata(t, module+".f90")
		gfortran(t, dir, source, "-fsyntax-only")
		_, ours := analyze(t, source, Options{})
		_, theirs := analyze(t, "use "+module+"\nimplicit none\nend", Options{ModuleDirs: []string{dir}})
		ours.collected.force()
		for name := range ours.symbols {
			if !ours.export(name).exists() {
				continue
			}
			if got, want := showSymbol(lookup(t, ours, name)), showSymbol(lookup(t, theirs, name)); got != want {
				t.Errorf("from source: %s\nfrom gfortran: %s", got, want)
			}
		}
	}
}

func TestLayoutAndLinkNames(t *testing.T) {
	dir, source := t.TempDir(), testdata(t, "entities.f90")
	_, s := analyze(t, source, Options{})
	s.collected.force()
	var variables, checks strings.Builder
	var linkNames []string
	check := func(expr string, want int64) {
		fmt.Fprintf(&checks, "if (%s /= %d) print *, '%[1]s is not %[2]d but', %[1]s\n", expr, want)
	}
	for _, name := range slices.Sorted(maps.Keys(s.symbols)) {
		switch sym := lookup(t, s, name); {
		case sym.Kind == TypeName:
			fmt.Fprintf(&variables, "type(%s) :: a_%[1]s\n", name)
			check("storage_size(a_"+name+") / 8", sym.Type.Derived.Size)
			for _, c := range sym.Type.Derived.Components {
				if c.Storage == Inline {
					check(fmt.Sprintf("loc(a_%s%%%s) - loc(a_%[1]s)", name, c.Name), c.Offset)
				}
			}
		case sym.Common != nil:
			check("loc("+name+") - loc(flag)", sym.Offset)
			linkNames = append(linkNames, sym.Common.LinkName)
		case sym.Equivalence != nil:
			check("loc("+name+") - loc(left)", sym.Offset-lookup(t, s, "left").Offset)
		case sym.Proc == nil || sym.Proc.Body != nil:
			linkNames = append(linkNames, sym.LinkName)
		}
	}
	nameLength := lookup(t, s, "indirect").Type.Derived.Components[0].LenOffset
	variables.WriteString("integer(8), pointer :: words(:)\ntarget a_indirect\n")
	checks.WriteString("a_indirect%name = repeat('x', 77)\ncall c_f_pointer(transfer(loc(a_indirect), c_null_ptr), words, [99])\n")
	check(fmt.Sprintf("words(%d)", nameLength/8+1), 77)
	checks.WriteString("allocate(a_indirect%matrix(2:4, -5:7))\n")
	second := lookup(t, s, "indirect").Type.Derived.Path("matrix")[0].Offset + DescriptorDims + DimSize
	for field, want := range map[int64]int64{DimStride: 3, DimLower: -5, DimUpper: 7} {
		check(fmt.Sprintf("words(%d)", (second+field)/8+1), want)
	}
	gfortran(t, dir, source+"use entities\n"+variables.String()+checks.String()+"end\n")
	if out := run(t, dir, "./a.out"); out != "" {
		t.Error(out)
	}
	defined := strings.Fields(run(t, dir, "nm", "a.out"))
	for _, name := range linkNames {
		if !slices.Contains(defined, name) {
			t.Errorf("gfortran defines no symbol %q", name)
		}
	}
}

const library = `
module base
  real :: table(4), shared
  common /block/ shared
  !$acc declare create(table) copyin(/block/)
  interface pick
    module procedure hidden
  end interface
  private hidden
  interface
    subroutine outside()
      !$acc routine gang(dim:2) bind("é; x")
    end subroutine
  end interface
contains
  real function hidden(x)
    !$acc routine vector nohost
    hidden = x
  end function
end module
module top
  use base, only: renamed => table, pick, outside, shared
end module
module quiet
  integer :: n
end module
`

func TestFactsTravelInModuleFiles(t *testing.T) {
	dir := t.TempDir()
	gfortran(t, dir, library, "-fsyntax-only")
	p, _ := analyze(t, library, Options{})
	facts := p.ModuleFacts()
	if comment, ok := facts["quiet"]; !ok || comment != "" {
		t.Errorf("the facts of a module with nothing to say are %q", comment)
	}
	top := filepath.Join(dir, "top.mod")
	if err := gfmod.SetComment(top, facts["top"]); err != nil {
		t.Fatal(err)
	}
	const user = "use base, only: table\nuse top\nx = pick(1.0)\nend"
	_, s := analyze(t, user, Options{ModuleDirs: []string{dir}})
	if lookup(t, s, "table") != lookup(t, s, "renamed") {
		t.Error("one variable has two symbols")
	}

	if err := os.Remove(filepath.Join(dir, "base.mod")); err != nil {
		t.Fatal(err)
	}
	_, s = analyze(t, user, Options{ModuleDirs: []string{dir}})
	table := lookup(t, s, "renamed")
	name, _ := s.NameOf(table)
	hidden, outside := lastStatement(t, s).(*Call).Proc.Routine, lookup(t, s, "outside").Proc.Routine
	got := fmt.Sprintln(name, table.Declares[0].Clause, lookup(t, s, "shared").Declares[0].Clause,
		hidden.Level, hidden.NoHost, outside.Level, outside.GangDim, outside.Bind)
	if want := "renamed create copyin vector true gang 2 é; x\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}

	if err := gfmod.SetComment(top, "gangway facts 99\nmore"); err != nil {
		t.Fatal(err)
	}
	if p, _ = analyze(t, user, Options{ModuleDirs: []string{dir}}); !strings.Contains(p.Diagnostics.Render(), "newer gangway") {
		t.Errorf("newer facts gave %q", p.Diagnostics.Render())
	}
}

func TestSubmodule(t *testing.T) {
	const parent = `module m
  real, private :: secret
  interface
    module subroutine work(x)
      !$acc routine worker
      real(8) :: x
    end subroutine
  end interface
end module
`
	const child = "submodule (m) sub\ninteger :: own\ncontains\nmodule procedure work\nx = secret + own\nend procedure\nend submodule\n"
	dir := t.TempDir()
	gfortran(t, dir, parent+child, "-c")
	p, _ := analyze(t, parent, Options{})
	if err := gfmod.SetComment(filepath.Join(dir, "m.mod"), p.ModuleFacts()["m"]); err != nil {
		t.Fatal(err)
	}
	defined := strings.Fields(run(t, dir, "nm", "source.o"))
	for _, source := range []string{child, parent + child} {
		_, s := analyze(t, source, Options{ModuleDirs: []string{dir}})
		proc, err := s.Procedure()
		if err != nil || proc.Body != s.Unit || proc.Routine.Level != Worker || proc.Dummies[0] != lookup(t, s, "x") {
			t.Fatalf("got %+v, %v", proc, err)
		}
		for _, sym := range []*Symbol{proc.Symbol, lookup(t, s, "secret"), lookup(t, s, "own")} {
			if !slices.Contains(defined, sym.LinkName) {
				t.Errorf("gfortran defines no symbol %q", sym.LinkName)
			}
		}
	}
}
