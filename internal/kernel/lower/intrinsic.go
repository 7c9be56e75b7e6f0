package lower

import (
	"math"
	"slices"
	"strings"

	"gangway/internal/diag"
	"gangway/internal/fortran/sema"
	"gangway/internal/kernel/ir"
)

func (u *unit) intrinsic(e *sema.IntrinsicCall) value {
	switch e.Class {
	case sema.Elemental:
		return u.elementalIntrinsic(e)
	case sema.Inquiry:
		return u.inquiry(e)
	default:
		return u.transformational(e)
	}
}

func unknownIntrinsic(e *sema.IntrinsicCall) *diag.Diagnostic {
	return unsupported(e.At, "the intrinsic %s", e.Name).WithHelp("call it on the host, and use its result in the region")
}

func (u *unit) elementalIntrinsic(e *sema.IntrinsicCall) value {
	for _, arg := range e.Args {
		if d, ok := arg.(*sema.Designator); ok && len(d.Parts) == 0 && d.Symbol.Has(sema.Optional) && takesOptional(e, arg) {
			panic(absentArgument(e, d))
		}
	}
	return u.elemental(e, e.Args, func(x []ir.Expr) ir.Expr {
		t := typeOf(e.Of, e.At)
		result := u.textIntrinsic(e.Name, x)
		if result == nil {
			result = numeric(e.Name, t, x)
		}
		if result == nil {
			result = bitwise(e.Name, t, x)
		}
		switch {
		case result == nil:
			panic(unknownIntrinsic(e))
		case t.Class == ir.Bytes:
			return result
		}
		return ir.Cast(result, t)
	})
}

// takesOptional reports whether arg stands where an elemental intrinsic allows an absent argument.
func takesOptional(e *sema.IntrinsicCall, arg sema.Expr) bool {
	from := map[string]int{"max": 2, "min": 2, "index": 2, "scan": 2, "verify": 2, "ishftc": 2, "cmplx": 1}[e.Name]
	return from > 0 && slices.Index(e.Args, arg) >= from
}

func absentArgument(e *sema.IntrinsicCall, d *sema.Designator) *diag.Diagnostic {
	return unsupported(d.At, "the optional dummy %s as an optional argument of %s", d.Symbol.Name, e.Name).
		WithHelp("test present(%s), and put it in parentheses where it is", d.Symbol.Name)
}

// The intrinsics that are a function of numeric.h with the same name and arguments.
var (
	realFunctions = []string{
		"log10", "asin", "acos", "atan", "asinh", "acosh", "atanh", "erf", "erfc", "gamma", "log_gamma",
		"sind", "cosd", "bessel_j0", "bessel_j1", "bessel_y0", "bessel_y1", "atan2", "hypot", "fraction", "spacing", "rrspacing", "aint", "anint",
	}
	complexFunctions = []string{"sqrt", "exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh"}
)

// numeric applies a numeric intrinsic whose result has type t, or one that converts to it. It returns nil for any other.
func numeric(name string, t ir.Type, x []ir.Expr) ir.Expr {
	x = slices.DeleteFunc(slices.Clone(x), func(e ir.Expr) bool { return e == nil })
	a, of := x[0], x[0].Type()
	if slices.Contains(complexFunctions, name) || of.Class == ir.Real && slices.Contains(realFunctions, name) {
		return helper(name, of, x...)
	}
	switch name {
	case "abs":
		return helper(name, t, a)
	case "sign", "modulo", "conjg":
		return helper(name, of, x...)
	case "mod":
		if of.Class == ir.Integer {
			return &ir.Binary{Op: ir.Rem, X: a, Y: x[1]}
		}
		return helper(name, of, x...)
	case "max", "min":
		for _, next := range x[1:] {
			a = &ir.Binary{Op: map[string]ir.Op{"max": ir.Max, "min": ir.Min}[name], X: a, Y: next}
		}
		return a
	case "dim":
		return &ir.Binary{Op: ir.Max, X: &ir.Binary{Op: ir.Sub, X: a, Y: x[1]}, Y: number(of, 0)}
	case "floor", "ceiling":
		return helper(name, of, a)
	case "nint":
		return helper("anint", of, a)
	case "aimag":
		return imaginaryPart(a)
	case "cmplx":
		return makeComplex(t, a, x[1])
	case "merge":
		return choose(x[2], a, x[1])
	case "bessel_jn", "bessel_yn":
		return &ir.Math{Name: name + "_" + t.Suffix(), Args: []ir.Expr{ir.Cast(a, ir.Int4), x[1]}, Result: t}
	}
	if of.Class == ir.Real {
		return floating(name, x)
	}
	return nil
}

// floating applies an intrinsic that takes only reals, or returns nil.
func floating(name string, x []ir.Expr) ir.Expr {
	a, t := x[0], x[0].Type()
	switch name {
	case "exponent":
		return helper(name, ir.Int4, a)
	case "scale":
		return helper(name, t, a, ir.Cast(x[1], ir.Int4))
	case "set_exponent":
		return helper("scale", t, helper("fraction", t, a), ir.Cast(x[1], ir.Int4))
	case "nearest":
		return helper("next", t, a, helper("sign", t, number(t, math.Inf(1)), ir.Cast(x[1], t)))
	case "tand":
		return &ir.Binary{Op: ir.Div, X: helper("sind", t, a), Y: helper("cosd", t, a)}
	case "asind", "acosd", "atand", "atan2d":
		return &ir.Binary{Op: ir.Mul, X: helper(strings.TrimSuffix(name, "d"), t, x...), Y: number(t, 180/math.Pi)}
	case "ieee_copy_sign":
		return helper("sign", t, a, ir.Cast(x[1], t))
	case "isnan", "ieee_is_nan":
		return compare(ir.Ne, a, a)
	case "ieee_is_finite":
		return compare(ir.Le, helper("abs", t, a), huge(t))
	}
	return nil
}

// bitwise applies a bit intrinsic whose result has type t, or returns nil.
func bitwise(name string, t ir.Type, x []ir.Expr) ir.Expr {
	a, of := x[0], x[0].Type()
	op := func(op ir.Op, x, y ir.Expr) ir.Expr { return &ir.Binary{Op: op, X: x, Y: y} }
	inverse := func(x ir.Expr) ir.Expr { return &ir.Unary{Op: ir.BitNot, X: x} }
	shift := func(name string, x, n ir.Expr) ir.Expr { return helper(name, x.Type(), x, ir.Cast(n, ir.Int4)) }
	rest := func(t ir.Type, n ir.Expr) ir.Expr { return sub(ir.Long(8*int64(t.Size)), n) }
	if of.Class != ir.Integer {
		return nil
	}
	switch name {
	case "iand":
		return op(ir.BitAnd, a, x[1])
	case "ior":
		return op(ir.BitOr, a, x[1])
	case "ieor":
		return op(ir.BitXor, a, x[1])
	case "not":
		return inverse(a)
	case "ishft", "shiftl", "shiftr", "shifta":
		return shift(name, a, x[1])
	case "ishftc":
		size := rest(of, ir.Long(0))
		if x[2] != nil {
			size = x[2]
		}
		return helper(name, of, a, ir.Cast(x[1], ir.Int4), ir.Cast(size, ir.Int4))
	case "btest":
		return compare(ir.Ne, op(ir.BitAnd, shift("shiftr", a, x[1]), ir.Int(of, 1)), ir.Int(of, 0))
	case "ibset":
		return op(ir.BitOr, a, shift("shiftl", ir.Int(of, 1), x[1]))
	case "ibclr":
		return op(ir.BitAnd, a, inverse(shift("shiftl", ir.Int(of, 1), x[1])))
	case "ibits":
		return op(ir.BitAnd, shift("shiftr", a, x[1]), inverse(shift("shiftl", ir.Int(of, -1), x[2])))
	case "maskl":
		return shift("shiftl", ir.Int(t, -1), rest(t, a))
	case "maskr":
		return shift("shiftr", ir.Int(t, -1), rest(t, a))
	case "dshiftl":
		return op(ir.BitOr, shift("shiftl", a, x[2]), shift("shiftr", x[1], rest(of, x[2])))
	case "dshiftr":
		return op(ir.BitOr, shift("shiftl", a, rest(of, x[2])), shift("shiftr", x[1], x[2]))
	case "merge_bits":
		return op(ir.BitOr, op(ir.BitAnd, a, x[2]), op(ir.BitAnd, x[1], inverse(x[2])))
	case "popcnt", "leadz":
		return helper(name, ir.Int4, a)
	case "poppar":
		return op(ir.BitAnd, helper("popcnt", ir.Int4, a), ir.Int(ir.Int4, 1))
	case "trailz":
		return helper("popcnt", ir.Int4, op(ir.BitAnd, inverse(a), op(ir.Sub, a, ir.Int(of, 1))))
	case "bge", "bgt", "ble", "blt":
		return compare(map[string]ir.Op{"bge": ir.Ge, "bgt": ir.Gt, "ble": ir.Le, "blt": ir.Lt}[name], unsigned(a), unsigned(x[1]))
	}
	return nil
}

// unsigned returns an Int8 that orders as x does when read without a sign.
func unsigned(x ir.Expr) ir.Expr {
	bits := &ir.Binary{Op: ir.BitAnd, X: long(x), Y: ir.Long(int64(uint64(math.MaxUint64) >> (64 - 8*x.Type().Size)))}
	return &ir.Binary{Op: ir.BitXor, X: bits, Y: ir.Long(math.MinInt64)}
}

func (u *unit) intrinsicSubroutine(e *sema.IntrinsicCall) {

	if e.Name != "mvbits" {
		panic(unknownIntrinsic(e))
	}
	to, ok := e.Args[3].(*sema.Designator)
	if !ok {
		panic(diag.Errorf(e.At, "the fourth argument of mvbits must be a variable"))
	}
	t := typeOf(to.Of, e.At)
	moved := u.elemental(to, e.Args, func(x []ir.Expr) ir.Expr {
		bits := bitwise("shiftl", t, []ir.Expr{bitwise("ibits", t, x[:3]), x[4]})
		mask := bitwise("shiftl", t, []ir.Expr{bitwise("maskr", t, x[2:3]), x[4]})
		return bitwise("merge_bits", t, []ir.Expr{bits, x[3], mask})
	})
	u.copyAll(u.variable(to), u.saved(moved))
}
