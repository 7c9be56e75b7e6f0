package lower

import (
	"slices"

	"gangway/internal/kernel/analysis"
	"gangway/internal/kernel/ir"
)

// readsFrom reports whether x, which may be a string, may read memory that array lies in.
func readsFrom(x ir.Expr, array *ir.Array) bool {
	if s, ok := x.(*text); ok {
		return readsFrom(s.char(ir.NewTemp("at", ir.Int8)), array) || readsFrom(s.length, array)
	}
	return ir.Any(x, func(e ir.Expr) bool {
		element, ok := e.(*ir.Element)
		return ok && analysis.MayOverlap(element.Array.Root(), array.Root())
	})
}

// probe reports whether an element of v needs statements or satisfies test.
func (u *unit) probe(v value, test func(ir.Expr) bool) bool {
	_, pos := axes(v.extents)
	var x ir.Expr
	return len(u.nested(func() { x = v.at(pos) })) > 0 || test(x)
}

// arrayOf returns the array that holds the elements of a variable, or nil for a register.
func (u *unit) arrayOf(v value) *ir.Array {
	var array *ir.Array
	u.nested(func() {
		if e := holder(v.first()); e != nil {
			array = e.Array
		}
	})
	return array
}

// holder returns the element in which a scalar lies, or nil.
func holder(x ir.Expr) *ir.Element {
	if s, ok := x.(*text); ok {
		return s.holder
	}
	e, _ := x.(*ir.Element)
	return e
}

func hasImpureCall(body []ir.Stmt) bool {
	return slices.ContainsFunc(ir.Find[*ir.Call](body), func(c *ir.Call) bool { return !c.Pure })
}

// conflicts reports whether one iteration of body, inside loops, may use what another
// defines. Fortran promises that no two iterations define the same element.
func (u *unit) conflicts(body []ir.Stmt, loops []axis) bool {
	effects := analysis.EffectsOf(u.wrap(loops, ir.Clauses{}, body)...)
	readsGlobals := slices.ContainsFunc(effects.Calls, func(c *ir.Call) bool { return u.summary(c.Callee).traits[usesGlobals] })
	for i, write := range effects.Accesses {
		if !write.Write {
			continue
		}
		if readsGlobals && write.Root().Global {
			return true
		}
		for j, other := range effects.Accesses {
			if i != j && !u.descriptors[other.Element] && analysis.MayOverlap(write.Root(), other.Root()) && !u.harmless(write, other, loops, &effects.Writes) {
				return true
			}
		}
	}
	return false
}

// harmless reports whether two accesses meet, if at all, only within one iteration.
func (u *unit) harmless(write, other analysis.Access, loops []axis, varying *analysis.VarSet) bool {
	a, b := levels(write.Part), levels(other.Part)
	pinned, same := set[*ir.Var]{}, len(a) == len(b)
	for l := range min(len(a), len(b)) {
		if a[l].Array != b[l].Array {
			x, y := u.components[a[l].Array], u.components[b[l].Array]
			if l > 0 && x != nil && y != nil && x != y {
				return true
			}
			same = false
			break
		}
		for d := range a[l].Array.Dims {
			if a[l].Index == nil || b[l].Index == nil || a[l].Index[d] == nil || b[l].Index[d] == nil {
				same = false
				continue
			}
			distance, constant := ir.IntValue(sub(a[l].Index[d], b[l].Index[d]))
			switch {
			case constant && distance == 0:
				pinned[soleVariable(a[l].Index[d], varying)] = true
			case constant && !mentions(a[l].Index[d], varying):
				return true
			default:
				same = false
			}
		}
		if l == len(b)-1 && l < len(a)-1 && other.Element != nil && other.Element.Of.Class != ir.Bytes && u.components[a[l+1].Array] != nil {
			return true // a scalar component, beside the array component that is written
		}
	}
	return same || !slices.ContainsFunc(loops, func(a axis) bool { return !pinned[a.index] })
}

// levels returns part and the parts that hold it, from the root inwards.
func levels(part ir.Part) []ir.Part {
	if part.Array.Within == nil {
		return []ir.Part{part}
	}
	return append(levels(*part.Array.Within), part)
}

func mentions(x ir.Expr, vars *analysis.VarSet) bool {
	return ir.Any(x, func(e ir.Expr) bool {
		v, ok := e.(*ir.Var)
		return ok && vars.Has(v)
	})
}

// soleVariable returns the one varying variable whose value a subscript determines, or nil.
func soleVariable(x ir.Expr, varying *analysis.VarSet) *ir.Var {
	switch x := x.(type) {
	case *ir.Var:
		return x
	case *ir.Convert:
		return soleVariable(x.X, varying)
	case *ir.Binary:
		switch {
		case x.Op != ir.Add && x.Op != ir.Sub && x.Op != ir.Mul:
		case !mentions(x.Y, varying):
			return soleVariable(x.X, varying)
		case !mentions(x.X, varying):
			return soleVariable(x.Y, varying)
		}
	}
	return nil
}
