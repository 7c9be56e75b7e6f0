package schedule

import (
	"slices"

	"gangway/internal/kernel/analysis"
	"gangway/internal/kernel/ir"
)

// separateGangs settles what the gangs of a parallel region mean. Most regions cannot
// tell how many gangs they have, and run as one whose loops fill the device. For the
// others the gangs become an explicit loop around the body.
func (s *scheduler) separateGangs() {
	oneGang := s.region.NumGangs != nil && ir.IsInt(s.region.NumGangs, 1)
	if oneGang && s.region.OneLane { // the usual way to ask for one thread
		for _, loop := range ir.Find[*ir.Loop](s.body) {
			if loop.Clauses.Origin == ir.Directed {
				distrust(loop)
			}
		}
	}
	switch loops := gangLoops(s.body); {
	case s.region.Kind != ir.Parallel:
	case oneGang:
		for _, loop := range loops {
			s.withinGang(loop)
		}
	case s.region.NumGangs != nil && s.hasRedundantEffects() || slices.ContainsFunc(loops, s.sharesGangArray):
		s.loopOverGangs(loops) // it takes over the region's reductions
		return
	default:
		for _, loop := range loops {
			for _, input := range s.gangArrays(loop.Body) {
				body := innermostBody(loop)
				*body = s.ownCopy(input, *body)
			}
		}
	}
	s.privatiseRegionReductions()
}

// gangLoops returns the loops whose iterations the gangs divide.
func gangLoops(body []ir.Stmt) []*ir.Loop {
	var loops []*ir.Loop
	ir.Inspect(body, func(stmt ir.Stmt) bool {
		loop, ok := stmt.(*ir.Loop)
		if !ok {
			return true
		}
		c := loop.Clauses
		implicit := c.Origin == ir.Directed && c.Order == ir.Independent && !c.Worker && !c.Vector &&
			!slices.ContainsFunc(ir.Find[*ir.Loop](loop.Body), func(l *ir.Loop) bool { return l.Clauses.Gang })
		if c.Gang || implicit {
			loops = append(loops, loop)
			return false
		}
		return !c.Worker && !c.Vector
	})
	return loops
}

// dividedLoops returns the gang loops in whose bodies work has been divided along this
// many dimensions of the gangs.
func dividedLoops(body []ir.Stmt, dimensions int) []*ir.Loop {
	loops := gangLoops(body)
	var divided []*ir.Loop
	for _, loop := range loops {
		if dimensions == 1 || loop.Clauses.GangDim == 0 && !loop.Clauses.Gang {
			divided = append(divided, loop)
		} else {
			divided = append(divided, dividedLoops(*innermostBody(loop), dimensions-1)...)
		}
	}
	return divided
}

// withinGang leaves a gang loop only the parallelism that one gang may give it.
func (s *scheduler) withinGang(loop *ir.Loop) {
	c := loop.Clauses
	if !c.Worker && !c.Vector && (c.Gang || len(s.gangArrays(loop.Body)) > 0) {
		for _, l := range collapsedLoops(loop) {
			distrust(l)
		}
	}
}

// distrust lets an independent loop run in parallel only if analysis agrees.
func distrust(loop *ir.Loop) {
	if loop.Clauses.Order == ir.Independent {
		loop.Clauses.Order = ir.Auto
	}
}

// collapsedLoops returns loop and those that its collapse clause takes in, as far as
// they are perfectly nested.
func collapsedLoops(loop *ir.Loop) []*ir.Loop {
	loops := []*ir.Loop{loop}
	for inner := onlyLoop(loop.Body); inner != nil && len(loops) < loop.Clauses.Collapse; inner = onlyLoop(inner.Body) {
		loops = append(loops, inner)
	}
	return loops
}

func innermostBody(loop *ir.Loop) *[]ir.Stmt {
	loops := collapsedLoops(loop)
	return &loops[len(loops)-1].Body
}

// effectsOutside returns the effects of the body without the given loops.
func (s *scheduler) effectsOutside(loops ...*ir.Loop) *analysis.Effects {
	var without func([]ir.Stmt) []ir.Stmt
	without = func(body []ir.Stmt) []ir.Stmt {
		var kept []ir.Stmt
		for _, stmt := range body {
			if loop, ok := stmt.(*ir.Loop); !ok || !slices.Contains(loops, loop) {
				kept = append(kept, ir.WithBodies(stmt, without))
			}
		}
		return kept
	}
	return analysis.EffectsOf(without(s.body)...)
}

// hasRedundantEffects reports whether code that every gang repeats has a result that
// depends on their number.
func (s *scheduler) hasRedundantEffects() bool {
	fx := s.effectsOutside(dividedLoops(s.body, max(len(s.region.GangDims), 1))...)
	if slices.ContainsFunc(fx.Calls, func(c *ir.Call) bool { return c.Callee.Level == ir.GangLevel }) {
		return false // the routine divides its work among the gangs, so one gang does it all
	}
	return len(fx.Sends) > 0 || fx.ImpureCall() != nil || slices.ContainsFunc(s.region.Reductions, fx.Updates) ||
		slices.ContainsFunc(fx.Accesses, func(a analysis.Access) bool { return a.Write && a.Atomic != nil })
}

// gangArrays returns the arrays that body writes and of which each gang has its own.
func (s *scheduler) gangArrays(body []ir.Stmt) []*ir.Input {
	fx := analysis.EffectsOf(body...)
	return slices.DeleteFunc(slices.Clone(s.region.Inputs), func(input *ir.Input) bool {
		return input.Array == nil || input.Sharing == ir.Mapped || !fx.Stores(input.Array)
	})
}

// sharesGangArray reports whether loop writes a gang's own array whose contents may
// come from, or be wanted, outside one iteration.
func (s *scheduler) sharesGangArray(loop *ir.Loop) bool {
	return slices.ContainsFunc(s.gangArrays(loop.Body), func(input *ir.Input) bool {
		return input.Sharing == ir.FirstPrivate || s.effectsOutside(loop).Touches(input.Array)
	})
}

// ownCopy makes body work on fresh storage in place of a private input.
func (s *scheduler) ownCopy(input *ir.Input, body []ir.Stmt) []ir.Stmt {
	at := ir.At{Pos: input.Pos}
	storage := ir.NewLocalArray(input.Name+"_storage", ir.Int1, []ir.Dim{{Lower: ir.Long(0), Extent: spanBytes(input.Array)}})
	base := &ir.Var{Name: input.Name, Of: ir.Pointer, Pointee: input.Array.Elem, Temp: true}
	sub := ir.Substitute(map[*ir.Var]ir.Expr{input.Shape.Base: base})
	loops, element := eachElement(at, input.Array, nil)
	own, _ := sub.Expr(element).(*ir.Element)
	own.Array.Within = &ir.Part{Array: storage}

	inside := []ir.Stmt{assign(at, base, &ir.Offset{Base: storage.Base, Bytes: bytesBeforeBase(input.Array)})}
	if input.Sharing == ir.FirstPrivate {
		inside = append(inside, loops(assign(at, own, element))...)
	}
	return []ir.Stmt{&ir.Local{At: at, Array: storage, Body: append(inside, sub.Body(body)...)}}
}

// loopOverGangs wraps the body in a parallel loop with one iteration for each gang.
func (s *scheduler) loopOverGangs(loops []*ir.Loop) {
	at := ir.At{Pos: s.region.Pos}
	gang := ir.NewTemp("gang", ir.Int8)
	gangs := ir.ApplyLong(ir.Div, ir.ResidentThreads, groupThreads(ir.Block))
	if s.region.NumGangs != nil {
		gangs = ir.ApplyLong(ir.Max, s.region.NumGangs, ir.Long(1))
	}
	reductions := slices.Clone(s.region.Reductions)
	for _, loop := range loops {
		reductions = append(reductions, s.sharedReductions(loop, reductions)...)
		s.divide(loop, gang, gangs)
	}

	body := s.oneGangCalls(s.body, gang, gangs)
	for _, input := range s.gangArrays(body) {
		body = s.ownCopy(input, body)
	}
	// Each gang starts from the host's values.
	own := map[*ir.Var]ir.Expr{}
	var start []ir.Stmt
	for _, v := range analysis.EffectsOf(body...).Writes.List {
		if input := s.inputs[v]; input != nil && !s.onDevice(input) {
			mine := &ir.Var{Name: v.Name, Of: v.Of}
			own[v], start = mine, append(start, assign(at, mine, v))
		}
	}
	s.body = []ir.Stmt{&ir.Loop{
		At: at, Index: gang, First: ir.Long(0), Last: ir.Apply(ir.Sub, gangs, ir.Long(1)), Step: ir.Long(1),
		Body:    append(start, ir.Substitute(own).Body(body)...),
		Clauses: ir.Clauses{Origin: ir.Directed, Order: ir.Independent, Gang: true, Reductions: reductions},
	}}
}

// divide narrows a gang loop, and those of other dimensions in it, to one gang's part.
func (s *scheduler) divide(loop *ir.Loop, gang, gangs ir.Expr) {
	s.remarks.Addf(loop.Pos, "%s is divided among the gangs in blocks, because each gang has work or arrays of its own", describe(loop))
	if loop.Clauses.Gang && s.region.NumGangs != nil { // otherwise the gangs lie along this loop
		for _, inner := range gangLoops(loop.Body) {
			if inner.Clauses.Gang {
				s.divide(inner, gang, gangs)
			}
		}
		gang, gangs = s.along(max(loop.Clauses.GangDim, 1), gang, gangs)
	}
	for _, l := range collapsedLoops(loop) {
		s.divided[l.At] = true
	}
	takeBlock(loop, gang, gangs)
	s.withinGang(loop)
}

// oneGangCalls leaves each call of a gang routine, which does all its work in one gang, to
// the first of the gangs that would divide that work.
func (s *scheduler) oneGangCalls(body []ir.Stmt, gang, gangs ir.Expr) []ir.Stmt {
	var divided []*ir.Call
	if s.region.NumGangs == nil {
		for _, loop := range gangLoops(body) {
			divided = append(divided, ir.Find[*ir.Call](loop.Body)...)
		}
	}
	return ir.Expand(body, func(stmt ir.Stmt) []ir.Stmt {
		call, ok := stmt.(*ir.Call)
		if !ok || call.Callee.Level != ir.GangLevel || slices.Contains(divided, call) {
			return []ir.Stmt{stmt}
		}
		var first ir.Expr
		for dimension := 1; dimension <= max(call.Callee.GangDim, 1); dimension++ {
			place, _ := s.along(dimension, gang, gangs)
			first = both(first, ir.Apply(ir.Eq, place, ir.Long(0)))
		}
		return when(call.At, first, call)
	})
}

// along returns a gang's place and the number of gangs in one dimension, counted from 1.
func (s *scheduler) along(dimension int, gang, gangs ir.Expr) (place, count ir.Expr) {
	dims := s.region.GangDims
	if len(dims) <= 1 {
		dims = []ir.Expr{gangs}
	}
	if dimension > len(dims) {
		return ir.Long(0), ir.Long(1)
	}
	for _, below := range dims[:dimension-1] {
		gang = ir.ApplyLong(ir.Div, gang, below)
	}
	count = ir.Cast(dims[dimension-1], ir.Int8)
	return ir.Apply(ir.Rem, gang, count), count
}

// sharedReductions returns loop's reductions of what all gangs share, apart from those known.
func (s *scheduler) sharedReductions(loop *ir.Loop, known []ir.Reduction) []ir.Reduction {
	return slices.DeleteFunc(slices.Clone(loop.Clauses.Reductions), func(r ir.Reduction) bool {
		return reduces(known, r) || !slices.ContainsFunc(s.region.Inputs, func(input *ir.Input) bool {
			return input.Sharing == ir.Mapped && (r.Var != nil && input.Var == r.Var || r.Array != nil && input.Array == r.Array.Root())
		})
	})
}

// takeBlock narrows loop to one gang's block of iterations. Loops with equal trip counts
// are divided alike.
func takeBlock(loop *ir.Loop, gang, gangs ir.Expr) {
	trips := ir.Trips(loop.First, loop.Last, loop.Step)
	start := func(gang ir.Expr) ir.Expr { return ir.Apply(ir.Div, ir.Apply(ir.Mul, trips, gang), gangs) }
	index := func(iteration ir.Expr) ir.Expr {
		return ir.Cast(ir.ApplyLong(ir.Add, loop.First, ir.ApplyLong(ir.Mul, iteration, loop.Step)), loop.Index.Of)
	}
	loop.First, loop.Last = index(start(gang)), index(ir.Apply(ir.Sub, start(ir.Apply(ir.Add, gang, ir.Long(1))), ir.Long(1)))
}

// privatiseRegionReductions gives the one gang its own copy of each scalar that the
// region reduces, where the body could tell that from updating the original.
func (s *scheduler) privatiseRegionReductions() {
	at := ir.At{Pos: s.region.Pos}
	for _, r := range s.region.Reductions {
		if op, ok := analysis.ReductionOp(s.body, r.Var); r.Var == nil || ok && op == r.Op {
			continue
		}
		own := &ir.Var{Name: r.Var.Name, Of: r.Var.Of}
		s.body = slices.Concat(
			[]ir.Stmt{assign(at, own, ir.Identity(r.Op, own.Of))},
			ir.Substitute(map[*ir.Var]ir.Expr{r.Var: own}).Body(s.body),
			[]ir.Stmt{assign(at, r.Var, ir.Apply(r.Op, r.Var, own))})
	}
}
