package lower

import (
	"slices"

	"gangway/internal/diag"
	"gangway/internal/fortran/sema"
	"gangway/internal/fortran/syntax"
	"gangway/internal/kernel/analysis"
	"gangway/internal/kernel/ir"
)

var maskType = sema.Type{Category: sema.Logical, Kind: 1}

func (u *unit) where(s *syntax.Where) {
	if len(s.Branches) == 1 && len(s.Branches[0].Body) == 1 {
		if only, ok := s.Branches[0].Body[0].(*syntax.Assign); ok {
			u.assign(u.assignment(only), func() value { return u.mask(s.Branches[0].Cond) })
			return
		}
	}
	// One nest does it all if nothing is computed ahead and no element depends on another.
	var shape value
	var each func(pos []ir.Expr)
	if len(u.nested(func() { shape, each = u.fusedWhere(s.Branches) })) == 0 && each != nil {
		loops, pos := axes(shape.extents)
		if body := u.nested(func() { each(pos) }); !u.conflicts(body, loops) {
			u.emit(u.wrap(loops, elementwise(), body)...)
			return
		}
	}
	u.stagedWhere(s.Branches, value{})
}

func (u *unit) mask(e syntax.Expr) value {
	x := u.resolve(e)
	if x.Rank() == 0 || x.Type().Category != sema.Logical {
		panic(diag.Errorf(e.Pos(), "the mask of where must be a logical array"))
	}
	return u.value(x)
}

// fusedWhere returns the first mask, and what the branches do at one position. That is
// nil if they hold anything but intrinsic assignments and where.
func (u *unit) fusedWhere(branches []*syntax.Branch) (value, func(pos []ir.Expr)) {
	if len(branches) == 0 {
		return value{}, func([]ir.Expr) {}
	}
	var mask value
	if branches[0].Cond != nil {
		mask = u.mask(branches[0].Cond)
	}
	var steps []func(pos []ir.Expr)
	for _, s := range branches[0].Body {
		var step func(pos []ir.Expr)
		switch s := s.(type) {
		case *syntax.Where:
			_, step = u.fusedWhere(s.Branches)
		case *syntax.Assign:
			if a := u.assignment(s); a.Defined == nil && a.Target.Dims > 0 {
				to, from := u.variable(a.Target), u.value(a.Value)
				step = func(pos []ir.Expr) { u.storeValue(to.typ, to.at(pos), from.broadcast(pos)) }
			}
		}
		if step == nil {
			return mask, nil
		}
		steps = append(steps, step)
	}
	_, rest := u.fusedWhere(branches[1:])
	if rest == nil {
		return mask, nil
	}
	return mask, func(pos []ir.Expr) {
		u.branch(mask.elementAt(pos), func() {
			for _, step := range steps {
				u.scoped(func() { step(pos) })
			}
		}, func() { rest(pos) })
	}
}

// stagedWhere lowers each statement by itself, under masks that are kept in
// temporaries. pending has the elements that no earlier branch has taken.
func (u *unit) stagedWhere(branches []*syntax.Branch, pending value) {
	for _, b := range branches {
		active := pending
		if b.Cond != nil {
			u.pos = b.Pos()
			mask, outer := u.mask(b.Cond), pending
			model := value{typ: maskType, extents: mask.extents, limit: mask.limit}
			active = u.like("mask", model)
			no := ir.Int(typeOf(maskType, u.pos), 0)
			u.sweep(mask.extents, func(pos []ir.Expr) {
				u.branch(outer.elementAt(pos),
					func() { u.store(active.at(pos), ir.Cast(mask.at(pos), no.Of)) },
					func() { u.store(active.at(pos), no) })
			})
			pending = model
			pending.at = func(pos []ir.Expr) ir.Expr { return join(ir.And, outer.elementAt(pos), not(active.at(pos))) }
		}
		for _, s := range b.Body {
			u.pos = s.Pos()
			u.scoped(func() {
				switch s := s.(type) {
				case *syntax.Where:
					u.stagedWhere(s.Branches, active)
				case *syntax.Assign:
					u.assign(u.assignment(s), func() value { return active })
				default:
					u.misplaced(s, "where")
				}
			})
		}
	}
}

func (u *unit) misplaced(s syntax.Stmt, construct string) {
	if bad, ok := s.(*syntax.BadStmt); ok {
		panic(bad.Err)
	}
	panic(unsupported(s.Pos(), "this statement inside %s", construct).WithHelp("write a do loop"))
}

// An iteration is the set of index values for which the statements of a forall run.
type iteration struct {
	loops  []axis         // from the innermost
	active func() ir.Expr // nil, or a result of nil, if all are
}

// concurrent binds the indices of a forall or a do concurrent, and returns their loops.
func (u *unit) concurrent(node syntax.Stmt, header *syntax.Concurrent, bindings *shadows) []axis {
	inner := u.program.ScopeOf(node)
	var loops []axis
	var symbols []*sema.Symbol
	for _, index := range header.Indices {
		sym := must(inner.Lookup(index.Var.Name, index.Var.Pos()))
		symbols = append(symbols, sym)
		loops = append(loops, u.header(sym, index.Lo, index.Hi, index.Step))
	}
	for i, sym := range symbols {
		bindings.bind(u, key{symbol: sym}, scalar(sym.Type, loops[i].index))
	}
	u.scope = inner
	return loops
}

func (u *unit) forall(s *syntax.Forall, outer iteration) {
	var bindings shadows
	defer bindings.restore()
	defer func(scope *sema.Scope) { u.scope = scope }(u.scope)
	start, before := u.out, len(*u.out)
	loops := u.concurrent(s, s.Concurrent, &bindings)
	if len(outer.loops) > 0 && len(*start) > before {
		panic(unsupported(s.Pos(), "a nested forall whose bounds call a function").WithHelp("write a do loop"))
	}
	scope := u.scope
	space := iteration{append(loops, outer.loops...), func() ir.Expr {
		var active ir.Expr
		if outer.active != nil {
			active = outer.active()
		}
		if mask := s.Concurrent.Mask; mask != nil {
			active = join(ir.And, active, u.expr(must(scope.Expr(mask))))
		}
		return active
	}}
	if u.fusedForall(space, s.Body) {
		return
	}
	if len(outer.loops) == 0 {
		for i := range space.loops {
			a := &space.loops[i]
			for _, bound := range []*ir.Expr{&a.first, &a.last, &a.step} {
				if ir.Loads(*bound) {
					*bound = u.temp("bound", *bound)
				}
			}
		}
	}
	if s.Concurrent.Mask != nil && u.changesMask(space, s.Body) {
		mask, at := u.perIteration(space, value{typ: maskType}, "mask")
		u.emit(u.wrap(space.loops, elementwise(), u.nested(func() {
			u.store(mask.at(at), ir.Cast(space.active(), typeOf(maskType, u.pos)))
		}))...)
		space.active = func() ir.Expr { return mask.at(at) }
	}
	for _, stmt := range s.Body {
		u.pos = stmt.Pos()
		u.scoped(func() { u.stagedForall(space, stmt) })
	}
}

// changesMask reports whether a forall's statements may change its mask before their last use of it.
func (u *unit) changesMask(space iteration, stmts []syntax.Stmt) bool {
	if s, ok := stmts[0].(*syntax.Assign); ok && len(stmts) == 1 && u.assignment(s).Defined == nil {
		return u.conflicts(u.nested(func() {
			u.when(space.active(), func() {
				to := u.variable(u.assignment(s).Target)
				u.copyAll(to, to)
			})
		}), space.loops)
	}
	var active ir.Expr
	if len(u.nested(func() { active = space.active() })) > 0 {
		return true
	}
	effects := analysis.EffectsOf(u.nested(func() { u.statements(stmts, nil) })...)
	return !effects.Invariant(active)
}

// fusedForall emits stmts in one nest, unless its iterations would conflict.
func (u *unit) fusedForall(space iteration, stmts []syntax.Stmt) bool {
	body := u.nested(func() { u.when(space.active(), func() { u.statements(stmts, nil) }) })
	if u.conflicts(body, space.loops) {
		return false
	}
	u.emit(u.wrap(space.loops, elementwise(), body)...)
	return true
}

func (u *unit) stagedForall(space iteration, s syntax.Stmt) {
	if u.fusedForall(space, []syntax.Stmt{s}) {
		return
	}
	if inner, ok := s.(*syntax.Forall); ok {
		u.forall(inner, space)
		return
	}
	assign, ok := s.(*syntax.Assign)
	if !ok || u.assignment(assign).Defined != nil {
		u.misplaced(s, "a forall whose iterations depend on each other")
	}
	a := u.assignment(assign)
	slot := u.slots(space, s, a.Target)
	each := func(move func()) []ir.Stmt { return u.nested(func() { u.when(space.active(), move) }) }
	u.emit(u.wrap(space.loops, elementwise(), each(func() { u.copyAll(slot(), u.value(a.Value)) }))...)
	back := each(func() { u.copyAll(u.variable(a.Target), slot()) })
	u.checkSelfReference(back, space.loops)
	u.emit(u.wrap(space.loops, elementwise(), back)...)
}

// slots sets aside room for all that a forall assigns to target, and returns a maker of the current iteration's part.
func (u *unit) slots(space iteration, s syntax.Stmt, target *sema.Designator) func() value {
	// The host can size a twin of the whole array, which also suits a nest that is not rectangular.
	if whole, rest := u.head(target, true); len(rest) == 1 && whole.rank() > 0 && !ir.IsInt(whole.extents[whole.rank()-1], unbounded) {
		_, isSubscripted := rest[0].(*sema.Subscripts)
		outermost := !slices.ContainsFunc(u.constructs, func(c *construct) bool { return c.plan != nil })
		if isSubscripted && (whole.limit != nil && outermost && u.region != nil || space.moves(space.trips()...)) {
			twin := u.like("temporary", whole)
			return func() value { return u.follow(twin, rest) }
		}
	}
	var model value
	if len(u.nested(func() { model = u.variable(target) })) > 0 && model.rank() > 0 {
		u.misplaced(s, "a forall whose iterations depend on each other")
	}
	temporary, at := u.perIteration(space, model, "temporary")
	return func() value {
		return value{typ: model.typ, extents: model.extents, at: func(pos []ir.Expr) ir.Expr { return temporary.at(slices.Concat(pos, at)) }}
	}
}

func (space iteration) trips() []ir.Expr {
	var trips []ir.Expr
	for _, a := range space.loops {
		trips = append(trips, ir.Trips(a.first, a.last, a.step))
	}
	return trips
}

// moves reports whether one of xs, which may be nil, depends on the indices.
func (space iteration) moves(xs ...ir.Expr) bool {
	return slices.ContainsFunc(xs, func(x ir.Expr) bool {
		return x != nil && slices.ContainsFunc(space.loops, func(a axis) bool { return ir.Mentions(x, a.index) })
	})
}

// perIteration sets aside room for one value like model in each iteration, and returns
// the position of the current one, which follows the model's own.
func (u *unit) perIteration(space iteration, model value, name string) (value, []ir.Expr) {
	var at []ir.Expr
	for _, a := range space.loops {
		at = append(at, ir.ApplyLong(ir.Div, sub(a.index, a.first), a.step))
	}
	all := value{typ: model.typ, length: model.length, extents: slices.Concat(model.extents, space.trips())}
	if space.moves(all.extents...) || space.moves(all.length) {
		panic(unsupported(u.pos, "a forall that needs a temporary and whose extents depend on its indices").
			WithHelp("copy the right side to another array first"))
	}
	return u.like(name, all), at
}
