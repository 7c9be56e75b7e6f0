package lower

import (
	"gangway/internal/acc/directive"
	"gangway/internal/diag"
	"gangway/internal/fortran/sema"
	"gangway/internal/fortran/syntax"
	"gangway/internal/kernel/ir"
)

var levelNames = [...]string{ir.SeqLevel: "seq", ir.VectorLevel: "vector", ir.WorkerLevel: "worker", ir.GangLevel: "gang"}

// computeClause applies one clause of a compute construct. A combined construct
// leaves its private variables and reductions to its loop.
func (u *unit) computeClause(c *directive.Clause, combined bool) {
	switch c.Kind {
	case directive.NumGangs:
		for _, arg := range c.Args {
			u.region.GangDims = append(u.region.GangDims, u.hostValue("num_gangs", arg))
		}
		u.region.NumGangs = product(u.region.GangDims)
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

// oneLane reports whether a compute construct's clauses leave each gang a single thread.
func (u *unit) oneLane(clauses []*directive.Clause) bool {
	one := false
	for _, c := range clauses {
		if c.Kind == directive.VectorLength || c.Kind == directive.NumWorkers {
			size, _ := u.scope.Expr(c.Arg)
			if n, _ := sema.IntValue(size); n != 1 {
				return false
			}
			one = one || c.Kind == directive.VectorLength
		}
	}
	return one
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
	for _, c := range d.Effective() {
		switch c.Kind {
		case directive.Seq:
			p.clauses.Order = ir.Sequential
		case directive.Auto:
			p.clauses.Order = ir.Auto
		case directive.Independent:
			p.clauses.Order = ir.Independent
		case directive.Gang:
			u.hints(c.Arg, c.Static)
			if p.clauses.Gang = true; c.Dim != nil {
				p.clauses.GangDim = int(u.positiveConstant(c.Dim, "the dimension of gang"))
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
	if u.routine != nil && p.clauses.GangDim > max(u.routine.GangDim, 1) {
		panic(diag.Errorf(pos, "a gang loop of dimension %d cannot stand in %s", p.clauses.GangDim, u.routine.Name).
			WithHelp("declare it with `!$acc routine gang(dim:%d)`", p.clauses.GangDim))
	}
	for _, c := range u.constructs {
		switch {
		case c.leavesFree(outermost, p.clauses.GangDim):
		case u.region != nil && u.region.Kind == ir.Kernels:
			// In kernels, a repeated level asks for a grid of several dimensions, which is the scheduler's choice.
			p.clauses.Gang = false
			p.clauses.Worker = p.clauses.Worker && c.leavesFree(ir.WorkerLevel, 0)
			p.clauses.Vector = p.clauses.Vector && c.leavesFree(ir.VectorLevel, 0)
		default:
			panic(diag.Errorf(pos, "a %s loop cannot stand inside a %s loop", name, levelNames[c.level]).
				WithNote(c.after.Pos, "the outer loop is here").
				WithHelp("nest the levels in the order gang, worker, vector; or use collapse"))
		}
	}
}

// leavesFree reports whether code inside c may use a level. Each dimension of gangs is a level of its own.
func (c *construct) leavesFree(level ir.Level, gangDim int) bool {
	return c.level == ir.SeqLevel || level < c.level || c.level == ir.GangLevel && max(gangDim, 1) < c.gangDim
}
