package ir

import "math"

// NewTemp returns a variable of the compiler's own.
func NewTemp(name string, t Type) *Var { return &Var{Name: name, Of: t, Temp: true} }

// Int returns the constant n of an integer or logical type.
func Int(t Type, n int64) *Const { return &Const{Of: t, Int: n} }

// Long returns the constant n of type Int8.
func Long(n int64) *Const { return Int(Int8, n) }

// IntValue returns the value of e if it is an integer constant.
func IntValue(e Expr) (int64, bool) {
	c, ok := e.(*Const)
	if !ok || c.Of.Class != Integer {
		return 0, false
	}
	return c.Int, true
}

// IsInt reports whether e is the integer constant n.
func IsInt(e Expr, n int64) bool {
	value, ok := IntValue(e)
	return ok && value == n
}

// Cast converts e to t, unless it has that type, and folds integer constants.
func Cast(e Expr, t Type) Expr {
	if e.Type() == t {
		return e
	}
	if n, ok := IntValue(e); ok && t.Class == Integer {
		return Int(t, wrap(n, t))
	}
	return &Convert{e, t}
}

// Apply returns x op y, with integer constants and identities folded.
func Apply(op Op, x, y Expr) Expr {
	a, xConst := IntValue(x)
	b, yConst := IntValue(y)
	if xConst && yConst {
		if n, ok := fold(op, a, b); ok {
			return Int(x.Type(), wrap(n, x.Type()))
		}
	}
	switch {
	case yConst && (b == 0 && (op == Add || op == Sub) || b == 1 && (op == Mul || op == Div)):
		return x
	case xConst && (a == 0 && op == Add || a == 1 && op == Mul):
		return y
	}
	return &Binary{op, x, y}
}

// ApplyLong is Apply on integers of any size, in Int8.
func ApplyLong(op Op, x, y Expr) Expr { return Apply(op, Cast(x, Int8), Cast(y, Int8)) }

// Trips returns, as an Int8, how often a do loop with these bounds runs.
func Trips(first, last, step Expr) Expr {
	if IsInt(step, -1) {
		first, last, step = last, first, Long(1)
	}
	var span Expr
	if a, ok := IntValue(first); ok && IsInt(step, 1) {
		span = ApplyLong(Sub, last, Long(a-1))
	} else {
		span = ApplyLong(Add, ApplyLong(Sub, last, first), step)
	}
	return Apply(Max, ApplyLong(Div, span, step), Long(0))
}

// Identity returns the value of type t that a reduction's operator leaves others unchanged by.
func Identity(op Op, t Type) *Const {
	largest := int64(math.MaxInt64 >> (64 - 8*min(t.Size, 8)))
	switch op {
	case Mul, And, Eqv:
		if t.Class == Real || t.Class == Complex {
			return &Const{Of: t, Re: 1}
		}
		return Int(t, 1)
	case BitAnd:
		return Int(t, -1)
	case Min:
		if t.Class == Real {
			return &Const{Of: t, Re: math.Inf(1)}
		}
		return Int(t, largest)
	case Max:
		if t.Class == Real {
			return &Const{Of: t, Re: math.Inf(-1)}
		}
		return Int(t, -largest-1)
	}
	return &Const{Of: t}
}

func fold(op Op, a, b int64) (int64, bool) {
	switch {
	case op == Add:
		return a + b, true
	case op == Sub:
		return a - b, true
	case op == Mul:
		return a * b, true
	case op == Div && b != 0:
		return a / b, true
	case op == Min:
		return min(a, b), true
	case op == Max:
		return max(a, b), true
	}
	return 0, false
}

func wrap(n int64, t Type) int64 {
	unused := 64 - 8*t.Size
	return n << unused >> unused
}
