package lower

import (
	"slices"

	"gangway/internal/acc/directive"
	"gangway/internal/diag"
	"gangway/internal/fortran/sema"
	"gangway/internal/fortran/syntax"
	"gangway/internal/kernel/ir"
)

var levelNames = [...]string{ir.SeqLevel: "seq", ir.VectorLevel: "vector", ir.WorkerLevel: "worker", ir.GangLevel: "gang"}

// forDevice returns the clauses that hold on an NVIDIA device. One that follows
// device_type replaces the general ones that it contradicts.
func forDevice(d *directive.Directive) []*directive.Clause {
	following := func(names ...string) []*directive.Clause {
		return slices.DeleteFunc(slices.Clone(d.Clauses), func(c *directive.Clause) bool {
			return !slices.ContainsFunc(c.DeviceTypes, func(name string) bool { return slices.Contains(names, name) })
		})
	}
	nvidia := []string{"nvidia", "acc_device_nvidia"}
	specific := following("*")
	for _, c := range d.All(directive.DeviceType) {
		if slices.ContainsFunc(c.Words, func(name string) bool { return slices.Contains(nvidia, name) }) {
			specific = following(nvidia...)
		}
	}
	orders := []directive.ClauseKind{directive.Seq, directive.Independent, directive.Auto}
	levels := []directive.ClauseKind{directive.Seq, directive.Gang, directive.Worker, directive.Vector}
	general := slices.DeleteFunc(slices.Clone(d.Clauses), func(c *directive.Clause) bool {
		return c.DeviceTypes != nil || slices.ContainsFunc(specific, func(s *directive.Clause) bool {
			both := func(kinds []directive.ClauseKind) bool {
				return slices.Contains(kinds, s.Kind) && slices.Contains(kinds, c.Kind)
			}
			return s.Kind == c.Kind || both(orders) || both(levels) && (s.Kind == directive.Seq || c.Kind == directive.Seq)
		})
	})
	return append(general, specific...)
}

// computeClause applies one clause of a compute construct. A combined construct
// leaves its private variables and reductions to its loop.
func (u *unit) computeClause(c *directive.Clause, combined bool) {
	switch c.Kind {
	case directive.NumGangs:
		var factors []ir.Expr
		for _, arg := range c.Args {
			factors = append(factors, u.hostValue("num_gangs", arg))
		}
		u.region.NumGangs = product(factors)
	case directive.NumWorkers, directive.VectorLength:
		u.hints(c.Arg)
	case directive.FirstPrivate:
		for _, d := range u.allListed(c) {
			u.gangPrivate(d, ir.FirstPrivate)
		}
	case directive.Private:
		if !combined {
			for _, d := range u.allListed(c) {
				u.gangPrivate(d, ir.Private)
			}
		}
	case directive.Reduction:
		for _, d := range u.allListed(c) {
			var forever shadows
			r := u.reduction(reduced{c.Op, d}, &forever)
			if in := u.region.inputs[u.bound[u.listedPath(d).key].owner]; in != nil && in.Sharing == ir.Unlisted {
				in.Sharing = ir.Mapped
			}
			if !combined {
				u.region.Reductions = append(u.region.Reductions, r)
			}
		}
	default:
	}
}

// hints checks sizes that only tune the schedule.
func (u *unit) hints(sizes ...syntax.Expr) {
	for _, e := range sizes {
		if _, isStar := e.(*syntax.Star); e == nil || isStar {
			continue
		}
		if n, ok := sema.IntValue(u.integer(e)); ok && n < 1 {
			panic(diag.Errorf(e.Pos(), "this size must be positive, but it is %d", n))
		}
	}
}

func (u *unit) positiveConstant(e syntax.Expr, what string) int64 {
	n, ok := sema.IntValue(u.integer(e))
	if !ok || n < 1 {
		panic(diag.Errorf(e.Pos(), "%s must be a positive constant", what))
	}
	return n
}

// directed reads the loop clauses of a directive.
func (u *unit) directed(d *directive.Directive) *plan {
	p := &plan{depth: 1, clauses: ir.Clauses{Origin: ir.Directed, Order: ir.Independent}}
	if u.region != nil && u.region.Kind == ir.Kernels {
		p.clauses.Order = ir.Auto
	}
	for _, c := range forDevice(d) {
		switch c.Kind {
		case directive.Seq:
			p.clauses.Order = ir.Sequential
		case directive.Auto:
			p.clauses.Order = ir.Auto
		case directive.Independent:
			p.clauses.Order = ir.Independent
		case directive.Gang:
			u.hints(c.Arg, c.Static)
			if p.clauses.Gang, p.gangDim = true, 1; c.Dim != nil {
				p.gangDim = u.positiveConstant(c.Dim, "the dimension of gang")
			}
		case directive.Worker:
			u.hints(c.Arg)
			p.clauses.Worker = true
		case directive.Vector:
			u.hints(c.Arg)
			p.clauses.Vector = true
		case directive.Collapse:
			p.depth = max(p.depth, int(u.positiveConstant(c.Arg, "the count of collapse")))
			p.force = c.Modifier == directive.Force
		case directive.Tile:
			u.hints(c.Args...)
			p.depth = max(p.depth, len(c.Args))
		case directive.Private:
			p.private = append(p.private, u.allListed(c)...)
		case directive.Reduction:
			for _, v := range u.allListed(c) {
				p.reductions = append(p.reductions, reduced{c.Op, v})
			}
		default:
		}
	}
	u.checkLevels(p, d.Pos())
	return p
}

// checkLevels finds a loop's innermost level, and checks that its outermost is free to use.
func (u *unit) checkLevels(p *plan, pos diag.Pos) {
	outermost := ir.SeqLevel
	for level, used := range []bool{ir.VectorLevel: p.clauses.Vector, ir.WorkerLevel: p.clauses.Worker, ir.GangLevel: p.clauses.Gang} {
		if used {
			if outermost = ir.Level(level); p.level == ir.SeqLevel {
				p.level = outermost
			}
		}
	}
	if outermost == ir.SeqLevel {
		return
	}
	name := levelNames[outermost]
	if u.routine != nil && outermost > u.routine.Level {
		panic(diag.Errorf(pos, "a %s loop cannot stand in %s, which is a %s routine", name, u.routine.Name, levelNames[u.routine.Level]).
			WithHelp("declare it with `!$acc routine %s`, or remove the clause", name))
	}
	for _, c := range u.constructs {
		switch {
		case c.level == ir.GangLevel && outermost == ir.GangLevel && p.gangDim < c.gangDim:
			// The gangs form one line here, and the outer dimension has taken them all.
			p.clauses.Gang = false
		case u.region != nil && u.region.Kind == ir.Kernels:
			// In kernels, a repeated level asks for a grid of several dimensions, which is the scheduler's choice.
			free := func(level ir.Level) bool { return c.level == ir.SeqLevel || level < c.level }
			p.clauses.Gang = p.clauses.Gang && free(ir.GangLevel)
			p.clauses.Worker = p.clauses.Worker && free(ir.WorkerLevel)
			p.clauses.Vector = p.clauses.Vector && free(ir.VectorLevel)
		case c.level != ir.SeqLevel && c.level <= outermost:
			panic(diag.Errorf(pos, "a %s loop cannot stand inside a %s loop", name, levelNames[c.level]).
				WithNote(c.after.Pos, "the outer loop is here").
				WithHelp("nest the levels in the order gang, worker, vector; or use collapse"))
		}
	}
}
