package sema

import (
	"cmp"
	"math/big"
	"slices"
	"strings"
)

// foldElemental returns the value of e if its operands, which may be nil, are constants
// and f has a value for each element. Otherwise it returns e, for the program to evaluate.
func foldElemental(e Expr, operands []Expr, f func(Type, []*Constant) (Value, bool)) Expr {
	if !allConstant(operands) {
		return e
	}
	extents := commonExtents(operands)
	elements := make([]Value, product(extents))
	scalars := make([]*Constant, len(operands))
	for i := range elements {
		for k, operand := range operands {
			c, _ := operand.(*Constant)
			if scalars[k] = c; c != nil && c.Dims > 0 {
				if !slices.Equal(c.Extents, extents) {
					fail(e.Pos(), "the shapes of these arrays differ")
				}
				scalars[k] = scalar(c.At, c.Of, c.Elements[i])
			}
		}
		var ok bool
		if elements[i], ok = f(e.Type(), scalars); !ok {
			return e
		}
	}
	t := e.Type()
	if t.LenKind == ComputedLen && len(elements) > 0 {
		t = withLen(t, int64(len(elements[0].Str)))
	}
	return array(e.Pos(), t, extents, elements)
}

func foldConversion(t Type, x *Constant) (Value, bool) {
	switch from := x.Of.Category; {
	case t.Category == Logical:
		return Value{Bool: x.Bool || x.Int != 0}, true
	case from == Logical:
		return Value{Int: int64(toBits(x.Of, x.Value))}, true
	case from == Integer && t.Category == Integer:
		return wrapped(t, big.NewInt(x.Int))
	}
	n, finite := x.number()
	if !finite {
		return Value{Real: x.Real}, x.Of.Category == Real && t.Category == Real
	}
	return n.value(t)
}

func foldNegation(t Type, x []*Constant) (Value, bool) {
	if t.Category == Integer {
		return wrapped(t, new(big.Int).Neg(big.NewInt(x[0].Int)))
	}
	n, finite := x[0].number()
	if !finite {
		return Value{Real: -x[0].Real, Imag: -x[0].Imag}, true
	}
	return number{neg(n.re), neg(n.im)}.value(t)
}

func foldBinary(op Op, t Type, x, y *Constant) (Value, bool) {
	switch {
	case op == Concat:
		return Value{Str: x.Str + y.Str}, true
	case op >= And:
		return Value{Bool: map[Op]bool{And: x.Bool && y.Bool, Or: x.Bool || y.Bool, Eqv: x.Bool == y.Bool, Neqv: x.Bool != y.Bool}[op]}, true
	case op >= Eq:
		order, ok := compare(x, y)
		return Value{Bool: holds(op, order)}, ok
	case t.Category == Integer:
		return foldInteger(op, t, x.Int, y.Int)
	}
	a, ok1 := x.number()
	b, ok2 := y.number()
	switch {
	case !ok1 || !ok2:
		return Value{}, false
	case op == Pow && y.Of.Category == Integer:
		return a.power(y.Int).value(t)
	case op == Pow && t.Category == Real:
		return number{re: pow(a.re, b.re)}.value(t)
	}
	return arithmetic(op, a, b).value(t)
}

func holds(op Op, order int) bool {
	return map[Op]bool{Eq: order == 0, Ne: order != 0, Lt: order < 0, Le: order <= 0, Gt: order > 0, Ge: order >= 0}[op]
}

// compare orders two scalars of one type. Complex values are ordered only to tell whether they are equal.
func compare(x, y *Constant) (int, bool) {
	if x.Of.Category == Character {
		return strings.Compare(padded(x.Str, len(y.Str)), padded(y.Str, len(x.Str))), true
	}
	a, ok1 := x.number()
	b, ok2 := y.number()
	if !ok1 || !ok2 {
		return 0, false
	}
	return cmp.Or(a.re.Cmp(b.re), a.im.Cmp(b.im)), true
}

func foldInteger(op Op, t Type, x, y int64) (Value, bool) {
	a, b := big.NewInt(x), big.NewInt(y)
	switch {
	case op == Add:
		a.Add(a, b)
	case op == Sub:
		a.Sub(a, b)
	case op == Mul:
		a.Mul(a, b)
	case op == Div && y != 0:
		a.Quo(a, b)
	case op == Pow && (x == 1 || x == -1):
		a.Exp(a, big.NewInt(y&1), nil)
	case op == Pow && y < 0 && x != 0:
		a.SetInt64(0)
	case op == Pow && 0 <= y && y < 128:
		a.Exp(a, b, nil)
	default:
		return Value{}, false
	}
	return wrapped(t, a)
}

// arithmetic adds, subtracts, multiplies or divides; the result is the zero number if there is none.
func arithmetic(op Op, a, b number) number {
	isReal := a.im.Sign() == 0 && b.im.Sign() == 0
	switch {
	case op == Add:
		return number{add(a.re, b.re), add(a.im, b.im)}
	case op == Sub:
		return number{sub(a.re, b.re), sub(a.im, b.im)}
	case op == Mul && isReal: // keeps the sign of a zero
		return number{mul(a.re, b.re), integer(0)}
	case op == Mul:
		return number{sub(mul(a.re, b.re), mul(a.im, b.im)), add(mul(a.re, b.im), mul(a.im, b.re))}
	case op != Div || b.re.Sign() == 0 && b.im.Sign() == 0:
		return number{}
	case isReal:
		return number{quo(a.re, b.re), integer(0)}
	}
	scaled, norm := arithmetic(Mul, a, number{b.re, neg(b.im)}), b.norm()
	return number{quo(scaled.re, norm), quo(scaled.im, norm)}
}

func (n number) norm() *big.Float { return add(mul(n.re, n.re), mul(n.im, n.im)) }

func (n number) power(exponent int64) number {
	const limit = 1 << 14 // keeps within the range of big.Float
	if exponent < -limit || exponent > limit {
		return number{}
	}
	one := number{integer(1), integer(0)}
	result := one
	for bits := max(exponent, -exponent); bits > 0; bits >>= 1 {
		if bits&1 != 0 {
			result = arithmetic(Mul, result, n)
		}
		n = arithmetic(Mul, n, n)
	}
	if exponent < 0 {
		return arithmetic(Div, one, result)
	}
	return result
}
