package lower

import (
	"math"
	"slices"

	"gangway/internal/diag"
	"gangway/internal/fortran/sema"
	"gangway/internal/kernel/ir"
)

// presence returns whether an actual argument counts as present for an optional dummy, or nil if it must.
func (u *unit) presence(e sema.Expr) ir.Expr {
	if conversion, ok := e.(*sema.Convert); ok {
		e = conversion.X
	}
	if !mayBeAbsent(e) {
		return nil
	}
	v := u.inquired(e)
	return join(ir.And, v.present, v.exists)
}

// optional lowers argument i of an intrinsic that yields an array or reduces one. It is the zero value if left out.
func (u *unit) optional(e *sema.IntrinsicCall, i int) value {
	if i >= len(e.Args) || e.Args[i] == nil {
		return value{}
	}
	return u.operand(e.Args[i], 1)
}

// defaulted is like optional, but where the run finds the argument absent, its elements are fallback.
func (u *unit) defaulted(e *sema.IntrinsicCall, i int, fallback ir.Expr) value {
	if i >= len(e.Args) || e.Args[i] == nil {
		return value{}
	}
	arg := e.Args[i]
	present := u.presence(arg)
	if present == nil {
		return u.operand(arg, 1)
	}
	if !fitsRegister(arg.Type()) {
		panic(absentArgument(e, arg))
	}
	given := u.value(arg)
	v := given.rvalue()
	v.at = func(pos []ir.Expr) ir.Expr {
		return choose(present, given.at(pos), convert(fallback, typeOf(v.typ, e.At)))
	}
	return v
}

// elementalDefault returns what an absent argument i of an elemental intrinsic amounts to, or nil if it is required.
func elementalDefault(e *sema.IntrinsicCall, i int) ir.Expr {
	t := typeOf(e.Args[0].Type(), e.At)
	switch extreme, isExtreme := map[string]ir.Op{"max": ir.Max, "min": ir.Min}[e.Name]; {
	case e.Name == "cmplx" && i == 1:
		return number(t, 0)
	case i < 2:
	case isExtreme && t.Class == ir.Integer:
		return ir.Identity(extreme, t)
	case isExtreme:
		return number(ir.Real8, math.NaN()) // which both pass over
	case e.Name == "index", e.Name == "scan", e.Name == "verify":
		return boolean(false)
	case e.Name == "ishftc":
		return ir.Long(8 * int64(t.Size))
	}
	return nil
}

// checkPresence refuses an optional dummy among the arguments from the given one on, where being absent has a meaning.
func checkPresence(e *sema.IntrinsicCall, from int) {
	for _, arg := range e.Args[min(from, len(e.Args)):] {
		if d, ok := arg.(*sema.Designator); ok && len(d.Parts) == 0 && d.Symbol.Has(sema.Optional) {
			panic(absentArgument(e, d))
		}
	}
}

func absentArgument(e *sema.IntrinsicCall, arg sema.Expr) *diag.Diagnostic {
	return unsupported(arg.Pos(), "a variable that may be absent as this optional argument of %s", e.Name).
		WithHelp("test whether it is present, and put it in parentheses where it is")
}

// inDimension returns what result makes of the dim argument i, counted from 0, or of -1 if that is
// left out. If only the run knows the dimension, result must emit nothing.
func (u *unit) inDimension(e *sema.IntrinsicCall, i, rank int, result func(d int) value) value {
	if e.Args[i] == nil {
		return result(-1)
	}
	switch dim, constant := sema.IntValue(e.Args[i]); {
	case constant && (dim < 1 || dim > int64(rank)):
		panic(diag.Errorf(e.Args[i].Pos(), "dim must be from 1 to %d", rank))
	case constant:
		return result(int(dim - 1))
	case rank == 1:
		return result(0)
	}
	dim := u.temp("dim", sub(u.defaulted(e, i, ir.Long(1)).one(), ir.Long(1)))
	choices := make([]value, rank)
	for d := range choices {
		choices[d] = result(d)
	}
	v := choices[0]
	v.extents = slices.Clone(v.extents)
	for r := range v.extents {
		extents := make([]ir.Expr, rank)
		for d, choice := range choices {
			extents[d] = choice.extents[r]
		}
		v.extents[r] = pick(dim, extents, ir.Int8)
	}
	var from func(d int, pos []ir.Expr) ir.Expr
	from = func(d int, pos []ir.Expr) ir.Expr {
		if d == rank-1 {
			return choices[d].at(pos)
		}
		return u.either(v, compare(ir.Eq, dim, ir.Long(int64(d))), func() ir.Expr { return choices[d].at(pos) }, func() ir.Expr { return from(d+1, pos) })
	}
	v.at = func(pos []ir.Expr) ir.Expr { return from(0, pos) }
	return v
}
