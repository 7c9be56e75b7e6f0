package lower

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gangway/internal/acc/directive"
	"gangway/internal/fortran/prescan"
	"gangway/internal/fortran/sema"
	"gangway/internal/fortran/syntax"
	"gangway/internal/kernel/ir"
)

const declarations = `module m
type t
  integer :: n
  real, allocatable :: f(:), g(:)
end type
real :: shared(10), level
contains
subroutine bump(x, y)
  real :: x, y
  x = x + y
end subroutine
subroutine pack(x)
  real :: x(*)
  x(1) = 0
end subroutine
subroutine raise()
  level = level + 1
end subroutine
subroutine s(n, k, a, b, c, v, q, o, p, u, w)
  integer :: n, k, i, j, v(n)
  real :: a(n), b(0:), c(10, n), x
  type(t) :: q(n), o
  real, pointer :: p(:)
  real, allocatable, target :: u(:), w(:)
`

// lowerBody lowers statements as a kernels region, and checks that the IR is well formed.
func lowerBody(t *testing.T, body string) *Region {
	t.Helper()
	source := declarations + "!$acc kernels\n" + body + "\n!$acc end kernels\nend subroutine\nend module\n"
	file, diags := directive.ParseFile("test.f90", []byte(source), prescan.Options{OpenACC: true})
	program := sema.Analyze(file, sema.Options{})
	unit := file.Units[0].Contains[3]
	l := New(program, &diags)
	region := l.Region(unit.Body[0].(*directive.Construct), program.ScopeOf(unit))
	if diags.HasErrors() {
		t.Fatal(diags.Render())
	}
	verify(t, region.Body)
	for _, r := range l.Routines() {
		verify(t, r.Body)
	}
	return region
}

// verify checks the IR's rules on types and labels.
func verify(t *testing.T, body []ir.Stmt) {
	t.Helper()
	ir.Inspect(body, func(s ir.Stmt) bool {
		same := func(xs ...ir.Expr) {
			if slices.ContainsFunc(xs, func(x ir.Expr) bool { return x.Type() != xs[0].Type() }) {
				t.Errorf("%s: types differ in a %T", s.Position(), s)
			}
		}
		switch s := s.(type) {
		case *ir.Assign:
			same(s.Target, s.Value)
		case *ir.Loop:
			same(s.Index, s.First, s.Last, s.Step)
		case *ir.Label:
			if !slices.ContainsFunc(ir.Find[*ir.Goto](body), func(g *ir.Goto) bool { return g.Target == s }) {
				t.Errorf("%s: nothing jumps to %s", s.Position(), s.Name)
			}
		case *ir.Goto:
			if !slices.Contains(ir.Find[*ir.Label](body), s.Target) {
				t.Errorf("%s: %s is nowhere", s.Position(), s.Target.Name)
			}
		}
		for _, operand := range ir.Operands(s) {
			ir.InspectExpr(operand, func(e ir.Expr) {
				switch e := e.(type) {
				case *ir.Binary:
					same(e.X, e.Y)
				case *ir.Select:
					same(e.Then, e.Else)
				case *text, nil:
					t.Errorf("%s: a %T is left in the IR", s.Position(), e)
				}
			})
		}
		return true
	})
}

// outline spells the kinds of the statements, with nested lists in parentheses.
func outline(body []ir.Stmt) string {
	var words []string
	for _, s := range body {
		word := strings.TrimPrefix(fmt.Sprintf("%T", s), "*ir.")
		if nested := slices.Concat(ir.Bodies(s)...); len(nested) > 0 {
			word += "(" + outline(nested) + ")"
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func TestStatementShapes(t *testing.T) {
	const direct, copied = "Loop(Assign)", "Local(Loop(Assign) Loop(Assign))"
	for body, want := range map[string]string{
		"c = 2*c + x":                                       "Loop(Loop(Assign))",
		"a = a + b(1:)*c(1, k)":                             direct,
		"c(:, k) = c(:, k - 1)":                             direct,
		"c(1, :) = c(2, n:1:-1)":                            direct,
		"q(v(1))%f(:) = q(v(1))%g(n:1:-1)":                  direct,
		"a(v) = a(v) + 1":                                   direct,
		"call pack(b)":                                      "If(Local(Loop(Assign) Call Loop(Assign)) Call)",
		"call pack(c(:, k))":                                "Call",
		"a(2:) = a(:n - 1)":                                 copied,
		"c(k, :10) = c(:, k)":                               copied,
		"p = u":                                             copied,
		"a = a/a(1)":                                        "Assign " + direct,
		"a = a - sum(a)":                                    "Assign Loop(Assign) " + direct,
		"a = sum(c, 1)":                                     "Loop(Assign Loop(Assign) Assign)",
		"u = u + w":                                         direct,
		"u = w":                                             "If(Send Send Send) " + direct,
		"forall (i = 1:n) a(i) = 2*a(i)":                    direct,
		"forall (i = 2:n) a(i) = a(i - 1)":                  copied,
		"where (a > 0)\na = 0\nb = 1\nend where":            "Loop(If(Assign Assign))",
		"do i = 1, n\nif (a(i) > 0) cycle\nend do":          "Loop(If(Goto) Label)",
		"do i = 1, n\nif (a(i) > 0) exit\n10 end do":        "Loop(If(Goto)) Label",
		"if (n > 0 .and. sum(a) > 0) x = 1":                 "Assign If(Assign Loop(Assign) Assign) If(Assign)",
		"!$acc atomic\na(v(1)) = a(v(1)) + b(1)":            "Assign Atomic",
		"!$acc loop private(a)\ndo i = 1, n\na = 0\nend do": "Loop(Local(Loop(Assign)))",
	} {
		t.Run(body, func(t *testing.T) {
			if got := outline(lowerBody(t, body).Body); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func TestInputs(t *testing.T) {
	for body, want := range map[string]string{
		"do i = 1, n\na(i) = x\nend do":           "n x a()",
		"x = size(b)":                             "b(shape) x",
		"o%f(1) = o%n":                            "o%n o%f()",
		"q(k)%f(1) = q(k)%g(1)":                   "q(k)%g() q(k)%f()",
		"q(k)%f(1) = q(1)%f(1)":                   "q(1)%f(any) q(k)%f(any)",
		"q(2)%f(1) = q(1)%f(1)":                   "q(1)%f() q(2)%f()",
		"k = 1\nq(k)%f(1) = 0":                    "k q() follows",
		"if (k > 0) q(k)%f(1) = 0":                "k q() follows",
		"do i = 1, n\nq(i)%n = q(1)%n\nend do":    "n q()",
		"do i = 1, n\nq(1)%f(i) = q(i)%n\nend do": "n q(any) q(1)%f(target)",
		"p(1) = u(1) + shared(1)":                 "u(target) shared() p(any)",
		"level = 0":                               "level",
		"level = 0\ncall raise()":                 "level()",
	} {
		t.Run(body, func(t *testing.T) {
			region := lowerBody(t, body)
			var got []string
			for i, in := range region.Inputs {
				word := syntax.Format(region.Sources[i].Syntax)
				if in.Sharing == ir.Private {
					word += "(shape)"
				} else if in.Array != nil {
					word += [...]string{ir.Distinct: "()", ir.Targeted: "(target)", ir.AnyTarget: "(any)"}[in.Array.Alias]
				}
				got = append(got, word)
			}
			if region.FollowsPointers {
				got = append(got, "follows")
			}
			if strings.Join(got, " ") != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func TestCallsSayWhatTheyTouch(t *testing.T) {
	calls := ir.Find[*ir.Call](lowerBody(t, "call bump(a(k), b(1))\ncall raise()").Body)
	if bump := calls[0]; !bump.Pure || !bump.Touches[0].Write || bump.Touches[1].Write || bump.Touches[0].Part.Index[0] == nil {
		t.Errorf("bump is %+v, but it only updates one element of its first argument", bump)
	}
	if calls[1].Pure {
		t.Error("raise is called pure, but it writes a module variable")
	}
}
