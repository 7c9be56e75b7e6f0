package lower

import (
	"slices"

	"gangway/internal/diag"
	"gangway/internal/fortran/sema"
	"gangway/internal/fortran/syntax"
	"gangway/internal/kernel/ir"
)

// An allocatable is a local or private allocatable variable. Its storage is an ir.Local that
// lasts to the end of the statement list that allocates it, and only there may it be used.
type allocatable struct {
	allocated *ir.Var
	list      *statementList // nil where it has no storage
}

// newAllocatable returns what sym stands for until it is allocated.
func (u *unit) newAllocatable(sym *sema.Symbol) value {
	checkCopyable(sym.Type, u.pos, "the allocatable variable "+sym.Name)
	u.allocatables[sym] = &allocatable{allocated: u.temp(sym.Name+"_allocated", boolean(false))}
	return value{typ: sym.Type}
}

// allocatableOf returns the local or private allocatable that e names, or nil.
func (u *unit) allocatableOf(e sema.Expr) *allocatable {
	d, ok := e.(*sema.Designator)
	if !ok || len(d.Parts) > 0 || !d.Symbol.Has(sema.Allocatable) {
		return nil
	}
	if _, done := u.bound[key{symbol: d.Symbol}]; !done && u.owns(d.Symbol) {
		u.declare(d.Symbol)
	}
	return u.allocatables[d.Symbol]
}

// checkStorage refuses a use of an allocatable where it has no storage.
func (u *unit) checkStorage(sym *sema.Symbol) {
	if a := u.allocatables[sym]; a != nil && a.list == nil {
		panic(unsupported(u.pos, "a use of %s outside the construct that allocates it", sym.Name).
			WithHelp("allocate it before the use, and not inside a loop or a branch that ends first"))
	}
}

// object resolves what an allocate or deallocate statement names.
func (u *unit) object(e syntax.Expr, verb string) (*sema.Symbol, *allocatable) {
	d := u.listed(e)
	if len(d.Parts) == 0 {
		learn(u.facts, u.facts.allocated, d.Symbol)
	}
	a := u.allocatableOf(d)
	if a == nil {
		panic(unsupported(e.Pos(), "%s %s, which is neither a local nor a private allocatable,", verb, syntax.Format(e)).
			WithHelp("do it on the host, outside the compute region; or list the variable in the loop's private clause"))
	}
	return d.Symbol, a
}

// guardedAllocation returns the allocate statements of s if it is an if construct with nothing else.
func guardedAllocation(s *syntax.If) []*syntax.Allocate {
	var all []*syntax.Allocate
	for _, stmt := range s.Branches[0].Body {
		allocate, ok := stmt.(*syntax.Allocate)
		if !ok || len(s.Branches) > 1 {
			return nil
		}
		all = append(all, allocate)
	}
	return all
}

// allocateStatement lowers s, which takes effect if cond holds or is nil. Otherwise the storage is empty.
func (u *unit) allocateStatement(s *syntax.Allocate, cond ir.Expr) {
	var source, mold sema.Expr
	for _, option := range s.Options {
		switch option.Keyword {
		case "source":
			source = u.resolve(option.Value)
			mold = source
		case "mold":
			mold = u.resolve(option.Value)
		}
	}
	for _, e := range s.Objects {
		var bounds []*syntax.Arg
		if apply, ok := e.(*syntax.Apply); ok {
			e, bounds = apply.X, apply.Args
		}
		sym, a := u.object(e, "allocating")
		u.when(a.allocated, func() {
			u.fault(sym.Name + " is allocated already; a device keeps it only to the end of the construct that allocates it, so deallocate it there")
		})
		shape := u.guardedShape(cond, func() value { return u.requestedShape(sym, s.Type, bounds, mold) })
		v := u.giveStorage(sym, shape)
		u.when(cond, func() {
			if source == nil {
				u.initialise(v)
			} else {
				u.copyAll(v, u.value(must(sema.ConvertTo(source, sym.Type))))
			}
			u.set(a.allocated, boolean(true))
		})
		u.bound[v.owner] = v
	}
	u.when(cond, func() { u.succeed(s.Options) })
}

// requestedShape returns the bounds and the length that an allocate statement asks for.
func (u *unit) requestedShape(sym *sema.Symbol, spec *syntax.TypeSpec, bounds []*syntax.Arg, mold sema.Expr) value {
	shape := value{length: u.declaredLength(sym.Type)}
	if spec != nil {
		shape.length = u.declaredLength(must(u.scope.TypeOf(spec)))
	}
	if mold != nil {
		shape = u.shapeFrom(sym, mold, u.inquired(mold))
	}
	if bounds != nil {
		shape.lower, shape.extents, shape.limit = nil, nil, nil
	}
	for _, b := range bounds {
		var lower ir.Expr = ir.Long(1)
		upper := b.Value
		if r, ok := upper.(*syntax.Range); ok && r.Lo != nil && r.Hi != nil {
			lower, upper = u.expr(u.integer(r.Lo)), r.Hi
		}
		shape.lower, shape.extents = append(shape.lower, lower), append(shape.extents, span(lower, u.expr(u.integer(upper))))
	}
	if shape.rank() != sym.Rank() || sym.Type.Category == sema.Character && shape.length == nil {
		panic(diag.Errorf(u.pos, "this does not give the whole shape and length of %s", sym.Name))
	}
	return shape
}

// shapeFrom returns the bounds and the length that sym takes from e, whose value is v.
func (u *unit) shapeFrom(sym *sema.Symbol, e sema.Expr, v value) value {
	shape := value{extents: slices.Clone(v.extents), length: u.declaredLength(sym.Type), limit: v.limit}
	if sym.Type.LenKind == sema.DeferredLen {
		shape.length = v.length
	}
	if _, isVariable := e.(*sema.Designator); isVariable {
		shape.lower = slices.Clone(v.lower)
	}
	return shape
}

// guardedShape returns a shape that later assignments do not change. It is empty unless cond holds or is nil.
func (u *unit) guardedShape(cond ir.Expr, lower func() value) value {
	var shape value
	var copies []*ir.Var
	evaluation := u.nested(func() {
		shape = lower()
		fix := func(x *ir.Expr) {
			if _, constant := ir.IntValue(*x); *x != nil && !constant && (cond != nil || u.mayChange(*x)) {
				copies = append(copies, u.temp("bound", long(*x)))
				*x = copies[len(copies)-1]
			}
		}
		for _, bounds := range [][]ir.Expr{shape.lower, shape.extents} {
			for d := range bounds {
				fix(&bounds[d])
			}
		}
		fix(&shape.length)
	})
	u.branch(cond, func() { u.emit(evaluation...) }, func() {
		for _, v := range copies {
			u.set(v, ir.Long(0))
		}
	})
	return shape
}

// giveStorage sets aside sym's storage for the rest of the current statement list.
func (u *unit) giveStorage(sym *sema.Symbol, shape value) value {
	a := u.allocatables[sym]
	if a.list != nil && a.list != u.list {
		panic(unsupported(u.pos, "allocating %s again inside a construct", sym.Name).WithHelp("deallocate it before the construct, or use another variable"))
	}
	shape.typ = sym.Type
	v := u.like(sym.Name, shape)
	v.array.Root().Alias, v.owner, v.exists = u.aliasOf(sym), key{symbol: sym}, a.allocated
	u.defines(v)
	a.list, u.list.rest = u.list, u.out
	return v
}

// allocatesLeftSide lowers an assignment that allocates its left side, and reports whether a is one.
func (u *unit) allocatesLeftSide(a *sema.Assignment) bool {
	state, sym := u.allocatableOf(a.Target), a.Target.Symbol
	// After an allocate statement the variable would keep its bounds.
	if state == nil || state.list != nil || a.Value.Rank() != a.Target.Dims || u.facts.allocated[sym] {
		return false
	}
	from := u.value(a.Value)
	v := u.giveStorage(sym, u.guardedShape(nil, func() value { return u.shapeFrom(sym, a.Value, from) }))
	u.copyAll(v, from)
	u.set(state.allocated, boolean(true))
	u.bound[v.owner] = v
	return true
}

func (u *unit) deallocateStatement(s *syntax.Deallocate) {
	for _, e := range s.Objects {
		a := u.allocatableOf(u.resolve(e))
		if a == nil {
			_, a = u.object(e, "deallocating")
		}
		u.when(not(a.allocated), func() { u.fault(syntax.Format(e) + " cannot be deallocated, because it is not allocated") })
		u.set(a.allocated, boolean(false))
		if a.list == u.list {
			a.list = nil
		}
	}
	u.succeed(s.Options)
}

// succeed sets a stat= variable to zero. A failure ends the program.
func (u *unit) succeed(options []*syntax.Arg) {
	for _, option := range options {
		if option.Keyword == "stat" {
			status := u.variable(u.listed(option.Value)).one()
			u.store(status, number(status.Type(), 0))
		}
	}
}
