package lower

import (
	"gangway/internal/diag"
	"gangway/internal/fortran/sema"
	"gangway/internal/fortran/syntax"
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
