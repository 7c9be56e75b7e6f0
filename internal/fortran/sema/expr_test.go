package sema

import (
	"fmt"
	"strings"
	"testing"

	"gangway/internal/fortran/syntax"
)

// resolveLast resolves the last call or assignment in the unit of s, to the call or the value.
func resolveLast(s *Scope) (Expr, error) {
	var last syntax.Node
	var walk func(syntax.Node, *Scope)
	walk = func(root syntax.Node, at *Scope) {
		syntax.Inspect(root, func(n syntax.Node) bool {
			if inner := at.program.ScopeOf(n); inner != nil && n != root {
				walk(n, inner)
				return false
			}
			switch n.(type) {
			case *syntax.Call, *syntax.Assign:
				last, s = n, at
			}
			return true
		})
	}
	walk(s.Unit, s)
	if call, ok := last.(*syntax.Call); ok {
		return s.Call(call)
	}
	a, err := s.Assignment(last.(*syntax.Assign))
	switch {
	case err != nil:
		return nil, err
	case a.Defined != nil:
		return a.Defined, nil
	}
	return a.Value, nil
}

func lastStatement(t *testing.T, s *Scope) Expr {
	t.Helper()
	e, err := resolveLast(s)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// expect compares the last statement of source with want, which starts with "!" for a part of an error.
func expect(t *testing.T, source string, opts Options, want string) {
	t.Helper()
	_, s := analyze(t, source, opts)
	e, err := resolveLast(s)
	if part, isError := strings.CutPrefix(want, "!"); isError {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("%s\ngot error %v, want %s", source, err, part)
		}
	} else if err != nil {
		t.Errorf("%s\n%v", source, err)
	} else if got := show(e); got != want {
		t.Errorf("%s\ngot  %s\nwant %s", source, got, want)
	}
}

const shapes = `module shapes
  type :: base
    real :: w(3) = 0
  contains
    procedure :: area
    procedure, pass(self), non_overridable :: scaled
    generic :: operator(*) => scaled
    generic :: measure => area, scaled
  end type
  type, extends(base) :: box
    integer :: id
    real, allocatable :: v(:)
  contains
    procedure :: area => box_area
  end type
  interface norm
    module procedure norm_each, norm_vector
  end interface
  interface sqrt
    module procedure area
  end interface
  interface operator(.dot.)
    module procedure scaled
  end interface
  interface assignment(=)
    module procedure fill
  end interface
  interface box
    module procedure named_box
  end interface
contains
  real function area(self)
    class(base), intent(in) :: self
  end function
  real function box_area(self)
    class(box), intent(in) :: self
  end function
  real function scaled(by, self)
    real, intent(in) :: by
    class(base), intent(in) :: self
  end function
  elemental real function norm_each(x)
    real, intent(in) :: x
  end function
  real function norm_vector(x, p, q)
    real :: x(:)
    integer, optional :: p, q
  end function
  subroutine fill(b, x)
    type(box), intent(out) :: b
    real, intent(in) :: x
  end subroutine
  type(box) function named_box(name)
    character(*) :: name
  end function
end module
`

const variables = `use shapes
use, intrinsic :: ieee_arithmetic
implicit none
integer :: i, iv(2)
integer(8) :: i8
real :: x, v(3), m(3, 3)
real(8) :: d
complex :: z
logical :: l
character(8) :: s
type(box) :: b, bs(2)
class(base), allocatable :: any_shape
integer, parameter :: primes(3) = [2, 3, 5]
`

func TestExpressions(t *testing.T) {
	dir := t.TempDir()
	gfortran(t, dir, shapes, "-fsyntax-only")
	opts := Options{ModuleDirs: []string{dir, strings.TrimSpace(run(t, dir, "gfortran", "-print-file-name=finclude"))}}
	for _, test := range [][2]string{
		{"d = i / 2 * x", "real(8){(real(4){(i/2)}*x)}"},
		{"d = d**i + 0.1", "((d**i)+0.10000000149011612)"},
		{"x = i**x", "(real(4){i}**x)"},
		{"z = z * d", "complex(4){(complex(8){z}*complex(8){d})}"},
		{"l = i8 > i .and. s(i:i) == 'a'", `((i8>integer(8){i}).and.(s(i:i)=="a"))`},
		{"v = m(i, ::1) + (x)", "(m(i,::1)+(x))"},
		{"iv = bs(iv)%w(2) + z%im", "integer(4){(bs(iv)%base%w(2)+z%im)}"},
		{"i = primes(i) + primes(2) + size(m, 1) + x%kind", "(((primes(i)+3)+3)+4)"},
		{"i = size(b%v) + lbound(b%w, 1)", "(size(b%v,,)+1)"},
		{"v = [real :: i, (x * i, i = 1, 2)]", "[real(4){i},((x*real(4){i}),i=1,2,)]"},
		{"x = sum(v, v > 0)", "sum(v,,(v>0))"},
		{"iv = maxloc(m, back=l, kind=8)", "integer(4){maxloc(m,,,,l)}"},
		{"d = dmax1(d, dble(x), 1d0) + amax0(i, 2)", "(max(d,real(8){x},1)+real(8){real(4){max(i,2)}})"},
		{"d = max(x, d) * real(d)", "(max(real(8){x},d)*real(8){real(4){d}})"},
		{"z = cmplx(d, i)", "cmplx(real(4){d},real(4){i},)"},
		{"v = matmul(m, primes)", "matmul(m,[2,3,5])"},
		{"x = atan(x, 1.0) / 0", "(atan2(x,1)/0)"},
		{"l = ieee_is_nan(d)", "ieee_is_nan(d)"},
		{"x = ieee_value(x, ieee_negative_inf)", "-Inf"},
		{"x = norm(v, q=i)", "@norm_vector(v,,i)"},
		{"m = norm(m)", "@norm_each(m)"},
		{"x = sqrt(b) + sqrt(x)", "(@area(b)+sqrt(x))"},
		{"x = b%area() + any_shape%measure()", "(@box_area(b)+dynamic @area(any_shape))"},
		{"x = b%measure(x) + x * any_shape + (x .dot. b)", "((@scaled(x,b)+@scaled(x,any_shape))+(@scaled(x,b)))"},
		{"b = x", "@fill(b,x)"},
		{"b = box(id=i)", "box{{[0,0,0]},i,}"},
		{"b = box('lid')", `@named_box("lid")`},
		{"associate (row => m(i, :)); x = row(2); end associate", "row(2)"},
		{"select type (any_shape); type is (box); i = any_shape%id; end select", "any_shape%id"},
		{"block; real(8) :: i; d = i; end block", "i"},
		{"forall (integer(8) :: i = 1:2) iv(i) = i", "integer(4){i}"},
		{"call mvbits(i, 0, 1, topos=2, to=i)", "mvbits(i,0,1,i,2)"},
		{"x = y", "!'y' is not declared"},
		{"x = m(1)", "!rank 2 has 1 subscripts"},
		{"x = v", "!a value of rank 1 to a variable of rank 0"},
		{"x = x + l", "!+ is not defined for real(4) and logical(4)"},
		{"x = norm(d)", "!no specific procedure of 'norm' takes (real(8))"},
		{"x = b%height", "!has no component 'height'"},
		{"x = sum(v, 2)", "!has no dimension 2"},
		{"x = sin(i)", "!cannot be integer(4)"},
	} {
		for _, module := range []string{shapes, ""} { // from source, then from its module file
			expect(t, module+variables+test[0]+"\nend", opts, test[1])
		}
	}
}

func TestNames(t *testing.T) {
	for _, test := range [][2]string{
		{"implicit real(8) (a-h)\nx = a + i", "real(4){(a+real(8){i})}"},
		{"real(8) f\nx = f(i)\nend\nreal function f(i)\nend\nsubroutine s\nreal(8) f\nx = f(i)", "!declared as real(8) here and defined as real(4)"},
		{"function f(x)\nend\nsubroutine s\nx = f(1d0)", "!is real(4), but is given real(8)"},
		{"external sqrt\nx = sqrt(x)", "@sqrt(x)"},
		{"real sqrt\nx = sqrt(x)", "sqrt(x)"},
		{"f(i) = i + 1\nx = f(2)", "@f(2)"},
		{"module m\ndimension f(3)\nend\nuse m\nf(i) = i + 1\nx = f(2)", "f(2)"},
		{"module m\ninteger, parameter :: a = 1, b = 2\nend\nuse m, a => b, c => a\ni = 10 * a + c", "21"},
		{"module m\ninteger, parameter :: k = 1\nend\nuse m, j => k\ni = k", "k"},
		{"module m\nprivate\ninteger, parameter :: k = 1\nend\nuse m\ni = k", "k"},
		{"use missing\nreal :: x, y\nx = y", "y"},
		{"use missing, only: y\nx = z", "z"},
		{"use missing\nreal :: x\nx = y", "!missing.mod was not found"},
		{"real :: x, y\ncontains\nsubroutine s\nuse missing\nreal :: z\nz = y\nend subroutine", "!missing.mod was not found"},
		{"include 'missing.h'\nreal :: x\nx = y", "!'missing.h' was not found"},
		{"real, strange :: y\nreal :: x\nx = y", "!a declaration could not be read"},
		{"integer, parameter :: a = b, b = a\ni = a", "!cannot be evaluated"},
		{"type t\ntype(t) :: inner\nend type\ntype(t) :: a\na = a", "!contains itself"},
	} {
		expect(t, test[0]+"\nend", Options{}, test[1])
	}
	expect(t, "double precision d\ni = kind(x) + 10 * kind(i) + 100 * kind(d)\nend", Options{DefaultInteger: 8, DefaultReal: 8}, "888")
}

func TestImplicitVariablesBelongToTheHostThatUsesThem(t *testing.T) {
	_, s := analyze(t, "x = sum([(k, k = 1, 2)])\ncontains\nsubroutine s\nx = y + k\nend subroutine\nend", Options{})
	for name, want := range map[string]*Scope{"x": s.Parent, "y": s, "k": s} {
		if lookup(t, s, name).Scope != want {
			t.Errorf("%s is in the wrong scope", name)
		}
	}
}

func TestInitialValues(t *testing.T) {
	_, s := analyze(t, `subroutine s
real :: a(2) = 1, b(2, 2), c
integer n(3) /2*4, 5/
character(3) word
data c, (b(i, i), i = 1, 2) /2*7, 8/, word /'a'/
end`, Options{})
	for name, want := range map[string]string{"a": "[1,1]", "b": "[7,0,0,8]", "c": "7", "n": "[4,4,5]", "word": `"a  "`} {
		sym := lookup(t, s, name)
		if value, err := sym.Initial(); err != nil || show(value) != want || !sym.Has(Save) {
			t.Errorf("%s: got %v, %v, want a saved %s", name, value, err, want)
		}
	}
}

func TestRoutines(t *testing.T) {
	const callees = "subroutine a\n!$acc routine vector\nend\nsubroutine b\nend\n"
	for _, test := range [][2]string{
		{"call a", "a vector"},
		{"!$acc routine(b) worker\ncall b", "b worker"},
		{"!$acc routine(c) gang\ncall c", "c gang"},
		{"!$acc routine(c) vector bind(a)\ncall c", "a vector"},
		{"!$acc routine(c) vector device_type(nvidia) bind('a') device_type(radeon) bind(b)\ncall c", "a vector"},
		{"interface\nsubroutine b\n!$acc routine seq\nend subroutine\nend interface\ncall b", "b seq"},
		{"!$acc routine(a) seq\ncall a", "'a' is a seq routine here and a vector routine elsewhere"},
	} {
		p, s := analyze(t, callees+"program p\n"+test[0]+"\nend", Options{})
		proc, err := p.Bound(lastStatement(t, s).(*Call).Proc, s.Unit.Pos())
		if err != nil {
			t.Fatal(err)
		}
		got := fmt.Sprint(proc.Symbol.Name, " ", proc.Routine.Level)
		if len(p.Diagnostics) > 0 {
			got = p.Diagnostics[0].Message
		}
		if got != test[1] || (proc.Body == nil) != (proc.Symbol.Name == "c") {
			t.Errorf("%s: got %s with body %v, want %s", test[0], got, proc.Body, test[1])
		}
	}
}

func TestUsesQueues(t *testing.T) {
	for body, want := range map[string]bool{
		"call random_number(x)\ncall s":  false,
		"!$acc update self(x)":           false,
		"call acc_set_device_num(1, 2)":  false,
		"!$acc update self(x) async":     true,
		"!$acc wait":                     true,
		"if (acc_async_test(1)) return":  true,
		"call acc_copyout_async(x, 1)":   true,
		"block\ncall outside\nend block": true,
	} {
		p, _ := analyze(t, "module m\ncontains\nrecursive subroutine s\n"+body+"\nend subroutine\nend\nmodule user\nuse m\nend", Options{})
		if p.UsesQueues() != want || strings.HasSuffix(p.ModuleFacts()["user"], "\nqueues") != want {
			t.Errorf("%s: got %t and the facts %q", body, p.UsesQueues(), p.ModuleFacts())
		}
	}
}
