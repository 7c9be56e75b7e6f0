package schedule

import (
	"slices"

	"gangway/internal/kernel/analysis"
	"gangway/internal/kernel/ir"
)

const (
	// maxFusedAccesses bounds a fused body, whose values compete for registers.
	maxFusedAccesses = 256
	// nearBounds is by how much two loops' bounds may differ and still count as alike.
	nearBounds = 8
)

// fuseNests joins consecutive parallel nests that go over nearly the same iterations and
// the same arrays, so that memory is read once. The joint nest runs over the box that
// holds them all, and each body runs only inside its own.
func (s *scheduler) fuseNests() {
	live := analysis.Live(s.body, s.outputs())
	var body []ir.Stmt
	var group []*nest
	finish := func() {
		if len(group) == 1 {
			body = append(body, group[0].outer())
		} else if len(group) > 1 {
			for _, n := range group[1:] {
				s.remarks.Addf(n.outer().Pos, "%s is fused with the one on line %d", describe(n.outer()), line(group[0].outer()))
			}
			body = append(body, fused(group))
		}
		group = nil
	}
	for _, stmt := range s.body {
		n := s.nestAt(stmt, live)
		if n == nil || !plainNest(n) {
			finish()
			body = append(body, stmt)
			continue
		}
		if len(group) > 0 && (!worthFusing(group, n) || !mayFuse(append(slices.Clip(group), n))) {
			finish()
		}
		group = append(group, n)
	}
	finish()
	s.body = body
}

// plainNest reports whether n only assigns, in steps of one, and leaves no scalar behind.
func plainNest(n *nest) bool {
	scalars := len(n.verdict.reductions) + len(n.verdict.copiedIn) + len(n.verdict.copiedOut)
	return scalars == 0 && straightLine(n.body()) && !slices.ContainsFunc(n.loops, func(l *ir.Loop) bool {
		return !ir.IsInt(l.Step, 1) || l.Index.Of.Size < 4 || n.live.After(n.outer(), l.Index)
	})
}

// worthFusing reports whether n has the shape of a group and shares an array with it.
func worthFusing(group []*nest, n *nest) bool {
	first := group[0]
	if len(first.loops) != len(n.loops) {
		return false
	}
	near := func(a, b ir.Expr) bool {
		distance, known := analysis.Difference(a, b)
		return known && max(distance, -distance) <= nearBounds
	}
	// The box stays the size of the largest nest if one end of one loop is all that may differ.
	for i, loop := range n.loops {
		like, isLanes := first.loops[i], loop == n.order[0]
		starts, ends := near(like.First, loop.First), near(like.Last, loop.Last)
		if slices.Index(first.order, like) != slices.Index(n.order, loop) || !ends || !starts && !isLanes {
			return false
		}
	}
	var bodies []ir.Stmt
	for _, member := range group {
		bodies = append(bodies, member.body()...)
	}
	fx, own := analysis.EffectsOf(bodies...), analysis.EffectsOf(n.body()...)
	return len(fx.Accesses)+len(own.Accesses) <= maxFusedAccesses && slices.ContainsFunc(own.Accesses, func(a analysis.Access) bool {
		return len(a.Part.Index) >= len(n.loops) && fx.Touches(a.Root())
	})
}

// mayFuse reports whether the joint nest would have no dependence between iterations.
// Within one iteration the bodies keep their order.
func mayFuse(group []*nest) bool {
	var all []ir.Stmt
	for _, n := range group {
		all = append(all, n.outer())
	}
	fx := analysis.EffectsOf(all...)
	for _, loop := range ir.Find[*ir.Loop](all) {
		if !fx.Invariant(loop.First) || !fx.Invariant(loop.Last) {
			return false
		}
	}
	for _, n := range group {
		// One nest's temporary must not be a value that another takes from before them all.
		if slices.ContainsFunc(fx.Writes.List, analysis.Live([]ir.Stmt{n.outer()}, nil).AtEntry) {
			return false
		}
	}
	return !slices.ContainsFunc(ir.Find[*ir.Loop]([]ir.Stmt{fused(group)}), func(loop *ir.Loop) bool {
		_, found := analysis.FootprintsOf(loop).Dependence(nil)
		return found
	})
}

// fused returns the joint nest. Each body keeps its own test: merging their loads would
// take more registers than it saves in reads from the cache.
func fused(group []*nest) *ir.Loop {
	first := group[0]
	loops := make([]*ir.Loop, len(first.loops))
	for i, like := range first.loops {
		index := &ir.Var{Name: like.Index.Name, Of: like.Index.Of, Temp: like.Index.Temp}
		var firsts, lasts []ir.Expr
		for _, n := range group {
			index.Of.Size = max(index.Of.Size, n.loops[i].Index.Of.Size)
		}
		for _, n := range group {
			firsts = append(firsts, ifReached(n, i, ir.Cast(n.loops[i].First, index.Of), ir.Min))
			lasts = append(lasts, ifReached(n, i, ir.Cast(n.loops[i].Last, index.Of), ir.Max))
		}
		loops[i] = &ir.Loop{
			At: like.At, Index: index, First: extreme(ir.Min, firsts), Last: extreme(ir.Max, lasts), Step: ir.Int(index.Of, 1),
			Clauses: ir.Clauses{Origin: like.Clauses.Origin, Order: ir.Independent},
		}
		if i > 0 {
			loops[i-1].Body = []ir.Stmt{loops[i]}
		}
	}

	var tested []ir.Stmt
	for _, n := range group {
		indices := map[*ir.Var]ir.Expr{}
		var inside ir.Expr
		for i, loop := range n.loops {
			joint := loops[i]
			indices[loop.Index] = ir.Cast(joint.Index, loop.Index.Of)
			if start := ir.Cast(loop.First, joint.Index.Of); !ir.Equal(start, joint.First) {
				inside = both(inside, ir.Apply(ir.Ge, joint.Index, start))
			}
			if end := ir.Cast(loop.Last, joint.Index.Of); !ir.Equal(end, joint.Last) {
				inside = both(inside, ir.Apply(ir.Le, joint.Index, end))
			}
			loops[0].Clauses.Private = append(loops[0].Clauses.Private, loop.Clauses.Private...)
		}
		tested = append(tested, when(n.outer().At, inside, ir.Substitute(indices).Body(n.body())...)...)
	}
	loops[len(loops)-1].Body = tested
	return loops[0]
}

// ifReached returns a bound of the loop at some depth of n. One that may fault is evaluated only if
// the loops around it run, and otherwise yields a value that op passes over.
func ifReached(n *nest, depth int, bound ir.Expr, op ir.Op) ir.Expr {
	var reached ir.Expr
	for _, outer := range n.loops[:depth] {
		reached = both(reached, ir.Apply(ir.Le, outer.First, outer.Last))
	}
	if reached == nil || !mayFault(bound) {
		return bound
	}
	const far = 1 << 30
	return &ir.Select{Cond: reached, Then: bound, Else: ir.Int(bound.Type(), map[ir.Op]int64{ir.Min: far, ir.Max: -far}[op])}
}

// extreme returns the Min or Max of bounds, comparing here those that can be.
func extreme(op ir.Op, bounds []ir.Expr) ir.Expr {
	result := bounds[0]
	for _, bound := range bounds[1:] {
		switch distance, known := analysis.Difference(bound, result); {
		case !known:
			result = ir.Apply(op, result, bound)
		case op == ir.Min && distance < 0 || op == ir.Max && distance > 0:
			result = bound
		}
	}
	return result
}
