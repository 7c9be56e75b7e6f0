package lower

import (
	"cmp"
	"slices"

	"gangway/internal/diag"
	"gangway/internal/kernel/ir"
)

// nowhere is the place of an error that belongs to the current statement.
var nowhere diag.Pos

func long(x ir.Expr) ir.Expr { return ir.Cast(x, ir.Int8) }

// add returns x + y in Int8, with the constant terms of both gathered at the end.
func add(x, y ir.Expr) ir.Expr {
	x, a := splitConstant(long(x))
	y, b := splitConstant(long(y))
	return plusConstant(ir.Apply(ir.Add, x, y), a+b)
}

// sub is like add, for x - y.
func sub(x, y ir.Expr) ir.Expr {
	x, a := splitConstant(long(x))
	y, b := splitConstant(long(y))
	if ir.Equal(x, y) {
		return ir.Long(a - b)
	}
	return plusConstant(ir.Apply(ir.Sub, x, y), a-b)
}

func splitConstant(x ir.Expr) (ir.Expr, int64) {
	if n, ok := ir.IntValue(x); ok {
		return ir.Long(0), n
	}
	if b, ok := x.(*ir.Binary); ok {
		switch n, ok := ir.IntValue(b.Y); {
		case ok && b.Op == ir.Add:
			return b.X, n
		case ok && b.Op == ir.Sub:
			return b.X, -n
		}
	}
	return x, 0
}

func plusConstant(x ir.Expr, n int64) ir.Expr {
	if n < 0 {
		return ir.Apply(ir.Sub, x, ir.Long(-n))
	}
	return ir.Apply(ir.Add, x, ir.Long(n))
}

func mul(x, y ir.Expr) ir.Expr {
	if ir.IsInt(x, 0) || ir.IsInt(y, 0) {
		return ir.Long(0)
	}
	return ir.ApplyLong(ir.Mul, x, y)
}

func product(factors []ir.Expr) ir.Expr {
	var x ir.Expr = ir.Long(1)
	for _, factor := range factors {
		x = mul(x, factor)
	}
	return x
}

// span returns how many integers there are from first to last.
func span(first, last ir.Expr) ir.Expr { return nonNegative(add(sub(last, first), ir.Long(1))) }

func nonNegative(x ir.Expr) ir.Expr { return ir.ApplyLong(ir.Max, x, ir.Long(0)) }

// compare returns x op y. Integers may differ in size.
func compare(op ir.Op, x, y ir.Expr) ir.Expr {
	a, xConst := ir.IntValue(x)
	b, yConst := ir.IntValue(y)
	if xConst && yConst {
		c := cmp.Compare(a, b)
		return boolean(map[ir.Op]bool{ir.Eq: c == 0, ir.Ne: c != 0, ir.Lt: c < 0, ir.Le: c <= 0, ir.Gt: c > 0, ir.Ge: c >= 0}[op])
	}
	if x.Type() != y.Type() {
		x, y = long(x), long(y)
	}
	return &ir.Binary{Op: op, X: x, Y: y}
}

// truth returns a logical of any kind as a Bool.
func truth(x ir.Expr) ir.Expr {
	switch x := x.(type) {
	case *ir.Const:
		return boolean(x.Int != 0)
	case *ir.Convert:
		if x.X.Type() == ir.Bool {
			return x.X
		}
	}
	return ir.Cast(x, ir.Bool)
}

func not(x ir.Expr) ir.Expr { return &ir.Unary{Op: ir.Not, X: truth(x)} }

// join returns x And y, or x Or y. A nil side is left out.
func join(op ir.Op, x, y ir.Expr) ir.Expr {
	if x == nil || y == nil {
		return cmp.Or(x, y)
	}
	return &ir.Binary{Op: op, X: truth(x), Y: truth(y)}
}

func choose(cond, then, otherwise ir.Expr) ir.Expr {
	c, isConst := cond.(*ir.Const)
	switch {
	case !isConst:
		return &ir.Select{Cond: truth(cond), Then: then, Else: otherwise}
	case c.Int != 0:
		return then
	}
	return otherwise
}

// helper calls the function of numeric.h that has this name for the type of its first argument.
func helper(name string, result ir.Type, args ...ir.Expr) ir.Expr {
	return &ir.Math{Name: name + "_" + args[0].Type().Suffix(), Args: args, Result: result}
}

func makeComplex(t ir.Type, re, im ir.Expr) ir.Expr {
	return &ir.Math{Name: "complex_" + t.Suffix(), Args: []ir.Expr{re, im}, Result: t}
}

func realPart(z ir.Expr) ir.Expr { return helper("re", partType(z.Type()), z) }

func imaginaryPart(z ir.Expr) ir.Expr { return helper("im", partType(z.Type()), z) }

func filled(n int, x ir.Expr) []ir.Expr { return slices.Repeat([]ir.Expr{x}, n) }

func without(items []ir.Expr, i int) []ir.Expr { return slices.Delete(slices.Clone(items), i, i+1) }

func inserted(items []ir.Expr, i int, x ir.Expr) []ir.Expr {
	return slices.Insert(slices.Clone(items), i, x)
}

func replaced(items []ir.Expr, i int, x ir.Expr) []ir.Expr { return inserted(without(items, i), i, x) }
