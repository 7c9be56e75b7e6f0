package lower

import (
	"slices"

	"gangway/internal/fortran/sema"
	"gangway/internal/kernel/ir"
)

func hasAllocatable(t sema.Type) bool {
	return t.Category == sema.Derived && t.Derived.HasAllocatable()
}

// storeValue assigns one scalar of type t to another. Allocatable components keep their storage,
// so those of the left side must already have the bounds of the right side's.
func (u *unit) storeValue(t sema.Type, to, from ir.Expr, enclosing ...*sema.DerivedType) {
	if !hasAllocatable(t) {
		u.store(to, from)
		return
	}
	if slices.Contains(enclosing, t.Derived) {
		panic(unsupported(u.pos, "an assignment of %s, which holds its own type,", t).WithHelp("work on the components one by one"))
	}
	left, right := to.(*ir.Element), from.(*ir.Element)
	for _, c := range t.Derived.Components {
		if !c.Has(sema.Allocatable) && (c.Storage != sema.Inline || !hasAllocatable(c.Type)) {
			bytes := ir.Type{Class: ir.Bytes, Size: int(c.Size)}
			u.set(field(left, c.Offset, bytes), field(right, c.Offset, bytes))
			if c.Type.LenKind == sema.DeferredLen {
				u.set(field(left, c.LenOffset, ir.Int8), field(right, c.LenOffset, ir.Int8))
			}
			continue
		}
		checkAssignable(c.Type, u.pos, "an assignment of a component")
		a, b := u.component(left, c), u.component(right, c)
		if c.Has(sema.Allocatable) {
			u.when(allocationsDiffer(a, b), func() { u.wouldReallocate("the component " + c.Name) })
		}
		u.when(b.exists, func() {
			u.sweep(b.extents, func(pos []ir.Expr) {
				u.storeValue(c.Type, a.at(pos), b.at(pos), append(slices.Clip(enclosing), t.Derived)...)
			})
		})
	}
}

// allocationsDiffer returns whether two allocatables differ in status, bounds or length.
func allocationsDiffer(a, b value) ir.Expr {
	differ := not(a.exists)
	for d := range a.extents {
		differ = join(ir.Or, differ, join(ir.Or, compare(ir.Ne, a.extents[d], b.extents[d]), compare(ir.Ne, a.lower[d], b.lower[d])))
	}
	if a.length != nil {
		differ = join(ir.Or, differ, compare(ir.Ne, a.length, b.length))
	}
	return choose(b.exists, differ, a.exists)
}

func (u *unit) wouldReallocate(name string) {
	u.fault("the assignment to " + name + " would reallocate it, which a device cannot do; allocate it with the right shape first")
}
