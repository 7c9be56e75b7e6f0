package lower

import (
	"math"

	"gangway/internal/fortran/sema"
	"gangway/internal/kernel/ir"
)

var reducers = map[string]ir.Op{
	"sum": ir.Add, "product": ir.Mul, "maxval": ir.Max, "minval": ir.Min, "iall": ir.BitAnd, "iany": ir.BitOr, "iparity": ir.BitXor,
	"all": ir.And, "any": ir.Or, "parity": ir.Neqv, "count": ir.Add, "norm2": ir.Add,
}

// along returns the array of what reduce makes of each line of the operands in dimension
// d. If d is -1 it reduces all of them at once. Scalars and zero values pass through.
func (u *unit) along(t sema.Type, d int, operands []value, reduce func(lines []value) ir.Expr) value {
	if d < 0 || operands[0].rank() == 1 {
		return scalar(t, reduce(operands))
	}
	return value{typ: t, extents: without(operands[0].extents, d), limit: operands[0].limit, at: func(pos []ir.Expr) ir.Expr {
		lines := make([]value, len(operands))
		for i, v := range operands {
			if lines[i] = v; v.rank() > 0 {
				lines[i] = value{typ: v.typ, extents: v.extents[d : d+1], at: func(k []ir.Expr) ir.Expr { return v.at(inserted(pos, d, k[0])) }}
			}
		}
		return reduce(lines)
	}}
}

// fold combines the terms that mask selects.
func (u *unit) fold(name string, op ir.Op, start ir.Expr, extents []ir.Expr, mask value, term func(pos []ir.Expr) ir.Expr) *ir.Var {
	result := u.temp(name, start)
	u.nest(extents, elementwise(ir.Reduction{Op: op, Var: result}), func(pos []ir.Expr) {
		u.when(mask.elementAt(pos), func() { u.set(result, &ir.Binary{Op: op, X: result, Y: term(pos)}) })
	})
	return result
}

// reduce lowers an intrinsic whose arguments are array, dim and perhaps mask.
func (u *unit) reduce(e *sema.IntrinsicCall) value {
	if e.Of.Category == sema.Character {
		panic(unsupported(e.At, "%s of strings", e.Name).WithHelp("write a loop"))
	}
	op, t, array := reducers[e.Name], typeOf(e.Of, e.At), u.value(e.Args[0])
	operands := []value{array, u.defaulted(e, 2, boolean(true))}
	line := func(lines []value) ir.Expr {
		v, mask := lines[0], lines[1]
		switch {
		case e.Name == "norm2":
			return u.norm(v, t)
		case e.Name == "count":
			return u.fold(e.Name, op, number(t, 0), v.extents, v, func([]ir.Expr) ir.Expr { return number(t, 1) })
		case t.Class == ir.Real && (op == ir.Max || op == ir.Min):
			return u.extreme(e.Name, op, t, v, mask)
		}
		return u.fold(e.Name, op, ir.Identity(op, t), v.extents, mask, v.at)
	}
	return u.inDimension(e, 1, array.rank(), func(d int) value { return u.along(e.Of, d, operands, line) })
}

// extreme lowers maxval or minval of reals. It is finite if there are no elements, and a
// NaN if there are only NaNs; the operator's identity is neither.
func (u *unit) extreme(name string, op ir.Op, t ir.Type, v, mask value) ir.Expr {
	none := huge(t)
	if op == ir.Max {
		none.Re = -none.Re
	}
	nothing, onlyNaNs, numbers := ir.Int(ir.Int4, 0), ir.Int(ir.Int4, 1), ir.Int(ir.Int4, 2)
	result, seen := u.temp(name, ir.Identity(op, t)), u.temp("seen", nothing)
	u.nest(v.extents, elementwise(ir.Reduction{Op: op, Var: result}, ir.Reduction{Op: ir.Max, Var: seen}), func(pos []ir.Expr) {
		u.when(mask.elementAt(pos), func() {
			x := u.cheap("element", v.at(pos))
			u.set(result, &ir.Binary{Op: op, X: result, Y: x})
			u.set(seen, &ir.Binary{Op: ir.Max, X: seen, Y: choose(compare(ir.Eq, x, x), numbers, onlyNaNs)})
		})
	})
	return choose(compare(ir.Eq, seen, numbers), result, choose(compare(ir.Eq, seen, nothing), none, number(t, math.NaN())))
}

// norm lowers norm2, scaled by a power of two so that no square overflows.
func (u *unit) norm(v value, t ir.Type) ir.Expr {
	largest := u.fold("largest", ir.Max, number(t, 0), v.extents, value{}, func(pos []ir.Expr) ir.Expr { return helper("abs", t, v.at(pos)) })
	exponent := u.temp("exponent", choose(compare(ir.Le, largest, huge(t)), helper("exponent", ir.Int4, largest), ir.Int(ir.Int4, 0)))
	squares := u.fold("squares", ir.Add, number(t, 0), v.extents, value{}, func(pos []ir.Expr) ir.Expr {
		return helper("square", t, helper("scale", t, v.at(pos), &ir.Unary{Op: ir.Neg, X: exponent}))
	})
	return helper("scale", t, helper("sqrt", t, squares), exponent)
}

// locate lowers maxloc, minloc and findloc as a reduction of the matching positions, so that it can run in parallel.
func (u *unit) locate(e *sema.IntrinsicCall) value {
	first := 1 // of dim, mask, kind and back
	var wanted ir.Expr
	if e.Name == "findloc" {
		first, wanted = 2, u.once(e.Args[1])
	} else if e.Args[0].Type().Category == sema.Character {
		panic(unsupported(e.At, "%s of strings", e.Name).WithHelp("write a loop"))
	}
	t, array := typeOf(e.Of, e.At), u.value(e.Args[0])
	if wanted == nil {
		array = u.reusable(array) // computed twice, an element might round differently
	}
	back := u.defaulted(e, first+3, boolean(false)).elementAt(nil)
	// place returns the position in array element order, from 1; or 0.
	place := func(lines []value) ir.Expr {
		v, mask := lines[0], lines[1]
		matches := u.matcher(e.Name, v, mask, wanted)
		rank := func(linear ir.Expr) ir.Expr {
			if back == nil {
				return sub(v.count(), linear)
			}
			return choose(back, add(linear, ir.Long(1)), sub(v.count(), linear))
		}
		best := u.fold("place", ir.Max, ir.Long(0), v.extents, mask, func(pos []ir.Expr) ir.Expr {
			return choose(matches(v.at(pos)), rank(linearPosition(pos, v.extents)), ir.Long(0))
		})
		return u.temp("place", choose(compare(ir.Eq, best, ir.Long(0)), ir.Long(0), rank(sub(best, ir.Long(1)))))
	}
	operands := []value{array, u.defaulted(e, first+1, boolean(true))}
	if e.Args[first] != nil {
		return u.inDimension(e, first, array.rank(), func(d int) value {
			return u.along(e.Of, d, operands, func(lines []value) ir.Expr { return ir.Cast(place(lines), t) })
		})
	}
	found := place(operands)
	subscripts := positionOf(sub(found, ir.Long(1)), array.extents)
	for i, pos := range subscripts {
		subscripts[i] = ir.Cast(choose(compare(ir.Eq, found, ir.Long(0)), ir.Long(0), add(pos, ir.Long(1))), t)
	}
	return list(e.Of, subscripts)
}

// matcher returns the test for the elements that maxloc, minloc or findloc looks for.
func (u *unit) matcher(name string, v, mask value, wanted ir.Expr) func(ir.Expr) ir.Expr {
	if wanted != nil {
		return func(x ir.Expr) ir.Expr { return u.relation(ir.Eq, x, wanted) }
	}
	op, t := map[string]ir.Op{"maxloc": ir.Max, "minloc": ir.Min}[name], typeOf(v.typ, u.pos)
	if t.Class == ir.Integer {
		best := u.fold("best", op, ir.Identity(op, t), v.extents, mask, v.at)
		return func(x ir.Expr) ir.Expr { return compare(ir.Eq, x, best) }
	}
	best := u.temp("best", u.extreme("best", op, t, v, mask))
	// If every element is a NaN, all match.
	return func(x ir.Expr) ir.Expr { return join(ir.Or, compare(ir.Eq, x, best), compare(ir.Ne, best, best)) }
}

// linearPosition returns the place of pos in array element order, from 0.
func linearPosition(pos, extents []ir.Expr) ir.Expr {
	var linear ir.Expr = ir.Long(0)
	for d := len(pos) - 1; d >= 0; d-- {
		linear = add(mul(linear, extents[d]), pos[d])
	}
	return linear
}

// positionOf is the inverse of linearPosition.
func positionOf(linear ir.Expr, extents []ir.Expr) []ir.Expr {
	pos := make([]ir.Expr, len(extents))
	for d, extent := range extents {
		if pos[d] = linear; d < len(extents)-1 {
			pos[d], linear = ir.ApplyLong(ir.Rem, linear, extent), ir.ApplyLong(ir.Div, linear, extent)
		}
	}
	return pos
}

// innerProduct sums the products of a pair of elements over n positions.
func (u *unit) innerProduct(e *sema.IntrinsicCall, n ir.Expr, pair func(k ir.Expr) (x, y ir.Expr)) ir.Expr {
	t, plus, times := typeOf(e.Of, e.At), ir.Add, ir.Mul
	if t.Class == ir.Logical {
		plus, times = ir.Or, ir.And
	}
	return u.fold(e.Name, plus, number(t, 0), []ir.Expr{n}, value{}, func(pos []ir.Expr) ir.Expr {
		x, y := pair(pos[0])
		return &ir.Binary{Op: times, X: x, Y: y}
	})
}

func (u *unit) dotProduct(e *sema.IntrinsicCall) value {
	a, b := u.value(e.Args[0]), u.value(e.Args[1])
	return scalar(e.Of, u.innerProduct(e, u.mapped(e.Of, []value{a, b}, nil).extents[0], func(k ir.Expr) (x, y ir.Expr) {
		if x = a.at([]ir.Expr{k}); x.Type().Class == ir.Complex {
			x = helper("conjg", x.Type(), x)
		}
		return x, b.at([]ir.Expr{k})
	}))
}

func (u *unit) matmul(e *sema.IntrinsicCall) value {
	operand := func(e sema.Expr) value {
		v := u.value(e)
		if u.probe(v, func(ir.Expr) bool { return false }) {
			return u.saved(v) // each element is used many times
		}
		return v
	}
	a, b := operand(e.Args[0]), operand(e.Args[1])
	rows := a.rank() - 1
	v := value{typ: e.Of, extents: append(without(a.extents, rows), b.extents[1:]...)}
	if a.limit != nil && b.limit != nil && v.rank() == 1 {
		v.limit = ir.ApplyLong(ir.Max, a.limit, b.limit)
	}
	v.at = func(pos []ir.Expr) ir.Expr {
		return u.innerProduct(e, b.extents[0], func(k ir.Expr) (x, y ir.Expr) {
			return a.at(inserted(pos[:rows], rows, k)), b.at(inserted(pos[rows:], 0, k))
		})
	}
	return v
}
