package lower

import (
	"slices"

	"gangway/internal/fortran/sema"
	"gangway/internal/kernel/ir"
)

// shortList is the most scalars that a constructor picks among without storing them.
const shortList = 8

func (u *unit) arrayConstructor(e *sema.ArrayConstructor) value {
	isArray := func(item sema.Expr) bool { return item.Rank() > 0 }
	if fitsRegister(e.Of) && len(e.Items) <= shortList && !slices.ContainsFunc(e.Items, isArray) {
		items := make([]ir.Expr, len(e.Items))
		for i, item := range e.Items {
			items[i] = u.once(item)
		}
		return list(e.Of, items)
	}
	if loop := simpleLoop(e.Items); loop != nil && fitsRegister(e.Of) {
		a := u.impliedLoop(loop, u.once)
		return value{typ: e.Of, extents: []ir.Expr{ir.Trips(a.first, a.last, a.step)}, at: func(pos []ir.Expr) ir.Expr {
			index := ir.Cast(add(mul(pos[0], a.step), a.first), a.index.Of)
			defer u.shadow(key{symbol: loop.Var}, scalar(loop.Var.Type, index))()
			return u.expr(loop.Items[0])
		}}
	}
	checkCopyable(e.Of, e.At, "an array constructor")
	outer := u.unstable
	u.unstable = nil // all of it is evaluated now
	length := u.declaredLength(e.Of)
	if e.Of.Category == sema.Character && length == nil {
		if _, isLoop := e.Items[0].(*sema.ImpliedDo); isLoop {
			panic(unsupported(e.At, "a constructor of strings whose length is not known ahead").WithHelp("give the type, as in [character(8) :: ...]"))
		}
		length = u.inquired(e.Items[0]).length
	}
	result := u.allocate("constructor", e.Of, []ir.Dim{{Lower: ir.Long(1), Extent: u.itemCount(e)}}, length, nil)
	next := u.temp("next", ir.Long(0))
	u.eachItem(e.Items, func(item sema.Expr) {
		v := u.value(item)
		u.inOrder(v.extents, func(pos []ir.Expr) {
			u.store(result.at([]ir.Expr{next}), v.at(pos))
			u.set(next, add(next, ir.Long(1)))
		})
	})
	u.unstable = outer
	return result
}

// simpleLoop returns the implied loop over one scalar that is all of items, or nil.
func simpleLoop(items []sema.Expr) *sema.ImpliedDo {
	if len(items) == 1 {
		if loop, ok := items[0].(*sema.ImpliedDo); ok && len(loop.Items) == 1 && loop.Items[0].Rank() == 0 {
			return loop
		}
	}
	return nil
}

func (u *unit) impliedLoop(loop *sema.ImpliedDo, lower func(sema.Expr) ir.Expr) axis {
	t := typeOf(loop.Var.Type, loop.At)
	a := axis{ir.NewTemp(loop.Var.Name, t), lower(loop.Start), lower(loop.End), ir.Int(t, 1)}
	if loop.Step != nil {
		a.step = lower(loop.Step)
	}
	return a
}

// eachItem emits visit for each item of a constructor, inside its implied loops.
func (u *unit) eachItem(items []sema.Expr, visit func(sema.Expr)) {
	for _, item := range items {
		u.scoped(func() {
			loop, ok := item.(*sema.ImpliedDo)
			if !ok {
				visit(item)
				return
			}
			a := u.impliedLoop(loop, u.expr)
			defer u.shadow(key{symbol: loop.Var}, scalar(loop.Var.Type, a.index))()
			body := u.nested(func() { u.eachItem(loop.Items, visit) })
			u.emit(u.wrap([]axis{a}, ir.Clauses{Origin: ir.Internal, Order: ir.Sequential}, body)...)
		})
	}
}

// itemCount returns the size of a constructor.
func (u *unit) itemCount(e *sema.ArrayConstructor) ir.Expr {
	if extents, ok := sema.Extents(e); ok {
		return ir.Long(extents[0])
	}
	size := func(item sema.Expr) ir.Expr {
		if item.Rank() == 0 {
			return ir.Long(1)
		}
		return u.inquired(item).count()
	}
	if !slices.ContainsFunc(e.Items, func(item sema.Expr) bool { _, isLoop := item.(*sema.ImpliedDo); return isLoop }) {
		var count ir.Expr = ir.Long(0)
		for _, item := range e.Items {
			count = add(count, size(item))
		}
		return count
	}
	count := u.temp("count", ir.Long(0))
	u.eachItem(e.Items, func(item sema.Expr) { u.set(count, add(count, size(item))) })
	return count
}

func (u *unit) structureConstructor(e *sema.StructureConstructor) value {
	checkCopyable(e.Of, e.At, "a constructor")
	result := u.allocate(e.Of.Derived.Name, e.Of, nil, nil, nil)
	for i, c := range e.Of.Derived.Components {
		u.scoped(func() { u.setComponent(result.one().(*ir.Element), c, e.Values[i]) })
	}
	return result
}

// setComponent gives a component of a new object its first value; e is nil if none is given.
func (u *unit) setComponent(parent *ir.Element, c *sema.Component, e sema.Expr) {
	switch call, _ := e.(*sema.IntrinsicCall); {
	case c.Storage != sema.Inline && (e == nil || call != nil && call.Name == "null"):
		u.set(field(parent, c.Offset, ir.Pointer), null())
	case c.Storage != sema.Inline:
		panic(unsupported(e.Pos(), "giving the pointer component %s a target", c.Name).WithHelp("build the object on the host"))
	case e == nil:
		u.initialise(u.component(parent, c))
	default:
		u.copyAll(u.component(parent, c), u.value(e))
	}
}
