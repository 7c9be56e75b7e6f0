package syntax

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"gangway/internal/diag"
	"gangway/internal/fortran/prescan"
)

func parse(text string, fixed bool) *File {
	source, _ := prescan.Scan("f", []byte(text), prescan.Options{OpenACC: true, OpenMP: true, FixedForm: fixed})
	return Parse(source)
}

// dump prints a node as Type(fields), without places and fields that are not set.
func dump(x any) string {
	v := reflect.ValueOf(x)
	switch x := x.(type) {
	case diag.Span, diag.Pos, Loc, *Marker, *diag.Diagnostic, *prescan.Statement:
		return ""
	case Expr:
		return Format(x)
	}
	var parts []string
	switch v.Kind() {
	case reflect.Pointer:
		return v.Elem().Type().Name() + "(" + dump(v.Elem().Interface()) + ")"
	case reflect.Slice:
		for i := range v.Len() {
			parts = append(parts, dump(v.Index(i).Interface()))
		}
		return "[" + strings.Join(parts, " ") + "]"
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Type().Field(i); field.IsExported() && !v.Field(i).IsZero() {
				if part := dump(v.Field(i).Interface()); part == "true" {
					parts = append(parts, field.Name)
				} else if part != "" && part != "[]" {
					parts = append(parts, part)
				}
			}
		}
		return strings.Join(parts, " ")
	default:
		return fmt.Sprint(x)
	}
}

// bothForms parses lines, given with | between them, in free and in fixed form.
func bothForms(t *testing.T, lines string, check func(form string, f *File)) {
	t.Helper()
	var card strings.Builder
	for line := range strings.SplitSeq(lines, "|") {
		if label := leading(line, isDigit); strings.HasPrefix(line, "!$") {
			card.WriteString(line + "\n")
		} else {
			fmt.Fprintf(&card, "%-6s%s\n", label, line[len(label):])
		}
	}
	for form, f := range map[string]*File{"free": parse(strings.ReplaceAll(lines, "|", "\n"), false), "fixed": parse(card.String(), true)} {
		if f.Broken != nil {
			t.Errorf("%s (%s form): %v", lines, form, f.Broken)
		} else {
			check(form, f)
		}
	}
}

func TestStatements(t *testing.T) {
	for _, test := range [][2]string{
		{"do 10 i = 1.5", ""},
		{"if(2) = 1; p => q", "Assign(if(2) 1) PointerAssign(p q)"},
		{"real*8 d1, e(0:n, *)", "Decl(TypeSpec(real 8) [Entity(d1) Entity(e [Dim(0 n) Dim(*)])])"},
		{"real function_x(3), functiony(n)", "Decl(TypeSpec(real) [Entity(function_x [Dim(3)]) Entity(functiony [Dim(n)])])"},
		{"character(:, 1), allocatable :: s*(*)", "Decl(TypeSpec(character 1 :) [Attr(allocatable)] [Entity(s *)])"},
		{"type(real_t), intent(in out) :: a(..)", "Decl(TypeSpec(type real_t) [Attr(intent inout)] [Entity(a [Dim(AssumedRank)])])"},
		{"double precision x /2*-1d0/", "Decl(TypeSpec(double precision) [Entity(x [DataValue(2 -1d0)])])"},
		{"procedure(f), pointer :: p => null()", "Decl(TypeSpec(procedure f) [Attr(pointer)] [Entity(p null() PointerInit)])"},
		{"implicit real(a-c), integer(8)(z)", "Implicit([ImplicitRule(TypeSpec(real) abc) ImplicitRule(TypeSpec(integer 8) z)])"},
		{"implicit none (external); implicit none", "Implicit() Implicit(None)"},
		{"use, intrinsic :: m, only: a => b, operator(.eq.)", "Use(m intrinsic Only [Rename(a b) Rename(operator(==) operator(==))])"},
		{"public operator(/), assignment(=); save /c/", "AttrStmt(Attr(public) [Entity(operator(/)) Entity(assignment(=))]) AttrStmt(Attr(save) [Entity(/c/)])"},
		{"common a, /c/ b(2) // d", "Common([Group([Entity(a)]) Group(c [Entity(b [Dim(2)])]) Group([Entity(d)])])"},
		{"data (a(i), i=1,2) /1, z'f'/ b/2hab/", "Data([DataSet([(a(i), i = 1, 2)] [DataValue(1) DataValue(z'f')]) DataSet([b] [DataValue(2hab)])])"},
		{"pointer (p, a(n))", "CrayPointer([p] [Entity(a [Dim(n)])])"},
		{"enum, bind(c)|enumerator :: a = 1, b|end enum", "Enum([Entity(a 1) Entity(b)])"},
		{"type t|sequence|real x|contains|procedure :: a => b|final c|end type", "TypeDef(t Sequence [Decl(TypeSpec(real) [Entity(x)])] [Binding([Rename(a b)]) Final([c])])"},
		{"interface g|module procedure a|subroutine s(*)|end|end interface g", "Interface(g [Unit(subroutine s [*])] [a])"},
		{"call a%b(1)%c(x=1, *10, %val(y))", "Call(a%b(1)%c [Arg(x 1) Arg(*10) Arg(%val(y))])"},
		{"call k<<<n, 32>>>(a)", "Call(k [n 32] [Arg(a)])"},
		{"if (x) 1, 2, 3; go to (1, 2), i; goto 3", "ArithmeticIf(x [1 2 3]) ComputedGoto([1 2] i) Goto(3)"},
		{"if (x) error stop 1, quiet=q", "If([Branch(x [Stop(Error 1 q)])])"},
		{"n: if (a) then|else if (b) then n|exit n|else|endif n", "If(n [Branch(a) Branch(b [Exit(n)]) Branch()])"},
		{"where (m)|a = 1|elsewhere|where (k) a = 2|end where", "Where([Branch(m [Assign(a 1)]) Branch([Where([Branch(k [Assign(a 2)])])])])"},
		{"forall (i=1:n:2, i==j) a(i) = 0", "Forall(Concurrent([Index(i 1 n 2)] i == j) [Assign(a(i) 0)])"},
		{"do concurrent (integer :: i=1:n) local(t) reduce(max:m)|end do", "Do(Concurrent(TypeSpec(integer) [Index(i 1 n)] [Locality(local [t]) Locality(reduce max [m])]))"},
		{"do 10 e1 = 1, 2|do 10, while (x)|10 a = 1", "Do(e1 1 2 [Do(x [Assign(10 a 1)] 10 SharesEnd)] 10)"},
		{"select case (i)|case (:1, 3)|case default|end select", "Select(case i [Case([:1 3]) Case(Default)])"},
		{"select type (p => q)|type is (real(8))|class is (t)|end select", "Select(type p q [Case(TypeSpec(real 8)) Case(TypeSpec(class t))])"},
		{"associate (a => b)|block|real c|c = a|end block|end associate", "Associate([Alias(a b)] [Block([Decl(TypeSpec(real) [Entity(c)])] [Assign(c a)])])"},
		{"allocate(real(8) :: a(0:n)[*], stat=i)", "Allocate(TypeSpec(real 8) [a(0:n)[*]] [Arg(stat i)])"},
		{"print *, (a(i), i=1,n), (b == c)", "IO(print [Arg(unit *) Arg(fmt *)] [(a(i), i = 1, n) (b == c)])"},
		{"write(6, 10, err=2) x; endfile 3", "IO(write [Arg(unit 6) Arg(fmt 10) Arg(err 2)] [x]) IO(endfile [Arg(unit 3)])"},
		{"10 format(2h)=,a)", "FormatStmt(10 (2h)=,a))"},
		{"sync all; assign 10 to i", "OtherStmt(sync all) OtherStmt(assign [Arg(i)])"},
		{"!$OMP  Target", "OmpLine(target)"},
		{"write(u, *) 2h!', [1h(], %loc(x)", "IO(write [Arg(unit u) Arg(fmt *)] [2h!' [1h(] %loc(x)])"},
		{"read (a)//b, x", "IO(read [Arg(unit *) Arg(fmt (a) // b)] [x])"},
		{"change team (t, a[*] => b(1))|end team", "ImageBlock(change team [Arg(t) Arg(a[*])])"},
		{"x = y +", "BadStmt([x y])"},
		{"if (?) then|a = 1|else|a = 2|end if", "Block([BadStmt([if then]) Assign(a 1) Assign(a 2)])"},
	} {
		bothForms(t, "program p|"+test[0]+"|end", func(form string, f *File) {
			want := test[1]
			if want == "" { // blanks decide this one
				want = map[string]string{"free": "BadStmt([do i])", "fixed": "Assign(do10i 1.5)"}[form]
			}
			if got := dump(append(f.Units[0].Spec, f.Units[0].Body...)); got != "["+want+"]" {
				t.Errorf("%s (%s form):\n got %s\nwant [%s]", test[0], form, got, want)
			}
		})
	}
}

func TestUnits(t *testing.T) {
	for _, test := range [][2]string{
		{"pure real(8) function f(x) result(y) bind(c, name='g')|end function", "Unit(function f [pure] TypeSpec(real 8) [x] y Attr(bind c 'g'))"},
		{"module procedures|end|submodule (a:b) c|contains|module procedure d|end procedure|end", "Unit(module procedures) Unit(submodule c a b [Unit(procedure d)])"},
		{"block data|end block data|x = 1|end", "Unit(block data) Unit(program [Assign(x 1)])"},
		{"!$acc routine|subroutine s|!$acc declare|!$acc wait|end", "Unit(subroutine s [AccLine(BeforeUnit) AccLine()] [AccLine()])"},
		// Statement functions: certain, an array, and unknown because of use.
		{"real a(2)|f(x) = x|a(i) = 1|end", "Unit(program [Decl(TypeSpec(real) [Entity(a [Dim(2)])]) StmtFunc(f [x] x)] [Assign(a(i) 1)])"},
		{"use m|f(x) = x|end", "Unit(program [Use(m)] [Assign(f(x) x StmtFunc(f [x] x))])"},
		{"f(x) = x|contains|function f(y)|end function|end", "Unit(program [Assign(f(x) x)] [Unit(function f [y])])"},
		// A bad statement goes to the part that it seems to be from.
		{"novel :: a|value = ?|end", "Unit(program [BadStmt([novel a])] [BadStmt([value])])"},
		{"use m|f(x) = x|save|end", "Unit(program [Use(m) StmtFunc(f [x] x) AttrStmt(Attr(save))])"},
	} {
		bothForms(t, test[0], func(form string, f *File) {
			if got := dump(f.Units); got != "["+test[1]+"]" {
				t.Errorf("%s (%s form):\n got %s\nwant [%s]", test[0], form, got, test[1])
			}
		})
	}
}

func TestBroken(t *testing.T) {
	for text, want := range map[string]string{
		"do\nend if\nend":                      "f:2:1: error: expected 'end do', found 'end if'",
		"subroutine s\nx = 1":                  "f:1:1: error: the file ends before the 'end subroutine' that belongs to this line",
		"do 10 i = 1, 2\nend do\nend":          "f:1:1: error: no statement with the label 10 ends this loop",
		"module m\ncontains\nx = 1\nend":       "f:3:1: error: expected a subroutine or function, found 'x'",
		strings.Repeat("do\n", 2000) + "end\n": "f:1000:3: error: constructs are nested more than 1000 deep",
	} {
		if got := parse(text, false).Broken; got == nil || got.Error() != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

// grouped prints e with the parentheses that precedence implies.
func grouped(e Expr) string {
	switch e := e.(type) {
	case *Binary:
		return "(" + grouped(e.X) + string(e.Op) + grouped(e.Y) + ")"
	case *Unary:
		return "(" + string(e.Op) + grouped(e.X) + ")"
	}
	return Format(e)
}

func TestExpressions(t *testing.T) {
	rhs := func(text string) Expr { return parse("x = "+text, false).Units[0].Body[0].(*Assign).RHS }
	for text, want := range map[string]string{
		"-a**b**c*d - e - f":                 "(((-((a**(b**c))*d))-e)-f)",
		"a ** -b * c + -d / e":               "(((a**(-b))*c)+(-(d/e)))",
		".not. a < b .and. c .or. d .xor. e": "((((.not.(a<b)).and.c).or.d).neqv.e)",
		".inv. a ** 2 .cross. b // c":        "(((.inv.a)**2).cross.(b//c))",
		"1.eq.2.E0_wp.or..TRUE._4":           "((1==2.e0_wp).or..true._4)",
		"(/ real(8) :: 1/2, (i, i=1,3) /)":   "[real(kind=8) :: 1/2, (i, i = 1, 3)]",
		"a(::2, 1:, f(k=1))%b(:n)":           "a(::2,1:,f(k=1))%b(:n)",
		"k_'It''s'(1:2) /= 'FF'x":            "(k_'It''s'(1:2)/=z'ff')",
		"(1., -.5d-3)":                       "(1., -.5d-3)",
	} {
		e := rhs(text)
		if got, again := grouped(e), grouped(rhs(Format(e))); got != want || again != want {
			t.Errorf("%s: got %s, and %s after Format; want %s", text, got, again, want)
		}
	}
	if got := unquote(`'a''\n\x41\q\\'`, true); got != "a'\nA\\q\\" {
		t.Errorf("escapes gave %q", got)
	}
}

func TestSpans(t *testing.T) {
	f := parse("subroutine s(a) ! c\nreal, value :: &\n  b\n5 do 10 i = 1, n\n10 if (x) a(i) = -b; end", false)
	u := f.Units[0]
	attr, loop := u.Spec[0].(*Decl).Attrs[0], u.Body[0].(*Do)
	inner := loop.Body[0].(*If).Branches[0].Body[0].(*Assign)
	for want, span := range map[string]diag.Span{
		"1:1-5:25": u.Span(), "1:1-1:16": u.Header, "2:1-3:4": u.Spec[0].Span(), "2:5-2:12": {Start: attr.Comma, End: attr.Extent.End},
		"4:3-5:20": loop.Span(), "4:3-4:17": loop.Header, "4:1-4:2": loop.LabelSpan, "4:6-4:8": loop.EndLabelSpan,
		"5:11-5:20": inner.Span(), "5:11-5:15": inner.LHS.Span(), "5:18-5:20": inner.RHS.Span(),
	} {
		if got := strings.ReplaceAll(fmt.Sprint(span.Start, "-", span.End), "f:", ""); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
