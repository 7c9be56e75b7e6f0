package sema

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gangway/internal/acc/directive"
	"gangway/internal/diag"
	"gangway/internal/fortran/prescan"
	"gangway/internal/fortran/syntax"
)

// analyze returns the meaning of source, and the scope of the last subprogram or unit in it.
func analyze(t *testing.T, source string, opts Options) (*Program, *Scope) {
	t.Helper()
	file, errs := directive.ParseFile("test.f90", []byte(source), prescan.Options{OpenACC: true, OpenMP: true})
	if errs.HasErrors() || file.Broken != nil {
		t.Fatal(errs.Render(), file.Broken)
	}
	last := file.Units[len(file.Units)-1]
	if last.Kind != syntax.Module && len(last.Contains) > 0 {
		last = last.Contains[len(last.Contains)-1]
	}
	p := Analyze(file, opts)
	return p, p.ScopeOf(last)
}

func lookup(t *testing.T, s *Scope, name string) *Symbol {
	t.Helper()
	sym, err := s.Lookup(name, diag.Pos{})
	if err != nil {
		t.Fatal(err)
	}
	return sym
}

func run(t *testing.T, dir, command string, args ...string) string {
	t.Helper()
	cmd := exec.Command(command, args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, out)
	}
	return string(out)
}

func gfortran(t *testing.T, dir, source string, flags ...string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, "source.f90"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	run(t, dir, "gfortran", append(flags, "-w", "-ffree-line-length-none", "source.f90")...)
}

func testdata(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func joined[T any](items []T, f func(T) string) string { return strings.Join(mapped(items, f), ",") }

// show prints an expression with all that is implicit in it.
func show(e Expr) string {
	switch e := e.(type) {
	case nil:
		return ""
	case *Constant:
		if e.Dims == 0 {
			return showValue(e.Of, e.Value)
		}
		return "[" + joined(e.Elements, func(v Value) string { return showValue(e.Of, v) }) + "]"
	case *Designator:
		return e.Symbol.Name + strings.Join(mapped(e.Parts, showPart), "")
	case *Unary:
		return "(" + e.Op.String() + show(e.X) + ")"
	case *Binary:
		return "(" + show(e.X) + e.Op.String() + show(e.Y) + ")"
	case *Convert:
		return e.Of.String() + "{" + show(e.X) + "}"
	case *Paren:
		return "(" + show(e.X) + ")"
	case *ArrayConstructor:
		return "[" + joined(e.Items, show) + "]"
	case *ImpliedDo:
		return "(" + joined(e.Items, show) + "," + e.Var.Name + "=" + joined([]Expr{e.Start, e.End, e.Step}, show) + ")"
	case *StructureConstructor:
		return e.Of.Derived.Name + "{" + joined(e.Values, show) + "}"
	case *Call:
		return map[bool]string{true: "dynamic "}[e.Dynamic] + "@" + e.Proc.Symbol.Name + "(" + joined(e.Args, show) + ")"
	case *IntrinsicCall:
		return e.Name + "(" + joined(e.Args, show) + ")"
	case *ProcedureRef:
		return "@" + e.Symbol.Name
	}
	return "?" + e.(*Unresolved).Err.Message
}

func showPart(part Part) string {
	switch part := part.(type) {
	case *Subscripts:
		return "(" + joined(part.List, func(s Subscript) string {
			if s.Index != nil {
				return show(s.Index)
			}
			return show(s.Lower) + ":" + show(s.Upper) + ":" + show(s.Stride)
		}) + ")"
	case *Field:
		return "%" + part.Component.Name
	case *Substring:
		return "(" + show(part.Lower) + ":" + show(part.Upper) + ")"
	}
	return map[bool]string{false: "%re", true: "%im"}[part.(*ComplexPart).Imag]
}

func showValue(t Type, v Value) string {
	switch {
	case v.wide != nil:
		return v.wide.Text('p', 0)
	case t.Category == Derived:
		return "{" + joined(v.Fields, func(c *Constant) string {
			if c == nil {
				return ""
			}
			return show(c)
		}) + "}"
	}
	// Adding zero drops the sign of a zero part, which no rule fixes.
	return fmt.Sprint(map[Category]any{
		Integer: v.Int, Real: v.Real, Complex: complex(v.Real+0, v.Imag+0), Logical: v.Bool, Character: fmt.Sprintf("%q", v.Str),
	}[t.Category])
}

func showShape(s Shape) string {
	return fmt.Sprintf("%d(%s)", s.Kind, joined(s.Dims, func(d Dim) string { return show(d.Lower) + ":" + show(d.Upper) }))
}

// showSymbol prints all that a module file knows of a symbol.
func showSymbol(sym *Symbol) string {
	if sym == nil {
		return ""
	}
	text := fmt.Sprintf("%s kind=%d %s %d %s attrs=%b link=%s offset=%d", sym.Name, sym.Kind, sym.Type, sym.Type.LenKind,
		showShape(sym.Shape), sym.Attrs&^(Implicit|Initialized), sym.LinkName, sym.Offset)
	switch {
	case sym.Common != nil:
		text += fmt.Sprintf(" in %s of %d", sym.Common.LinkName, sym.Common.Size)
	case sym.Value != nil:
		text += " = " + show(sym.Value)
	case sym.Proc != nil:
		p := sym.Proc
		text += fmt.Sprintf(" %d %t %t %t (%s) %s", p.Kind, p.Explicit, p.Elemental, p.Pure, joined(p.Dummies, showSymbol), showSymbol(p.Result))
	case sym.Kind == TypeName:
		text += fmt.Sprint(sym.Type.Derived.Size, sym.Type.Derived.Parent != nil, joined(sym.Type.Derived.Components, func(c *Component) string {
			init := map[bool]string{true: show(c.Init)}[!isNull(c.Init) && c.Type.Derived == nil]
			return fmt.Sprintf(" %s %s %s %b %d at %d+%d=%s", c.Name, c.Type, showShape(c.Shape), c.Attrs, c.Storage, c.Offset, c.Size, init)
		}))
	}
	return text
}
