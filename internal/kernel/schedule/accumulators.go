package schedule

import (
	"slices"

	"gangway/internal/kernel/analysis"
	"gangway/internal/kernel/ir"
)

// promoteAccumulators keeps in a variable an array element that a loop updates in every
// iteration, as in "y(i) = y(i) + a(i,j)*x(j)" over j. That takes a round trip to memory
// out of the loop, and lets the update be seen as a reduction.
func (s *scheduler) promoteAccumulators() { s.body = s.promoteIn(s.body) }

func (s *scheduler) promoteIn(body []ir.Stmt) []ir.Stmt {
	var out []ir.Stmt
	for _, stmt := range body {
		var stores []ir.Stmt
		for {
			loop, ok := stmt.(*ir.Loop)
			if !ok {
				break
			}
			element, runs := accumulator(loop)
			if element == nil {
				break
			}
			v := &ir.Var{Name: "an element of " + element.Array.Name, Of: element.Of}
			var first ir.Expr = element
			if runs != nil { // if the loop does nothing, the element need not exist
				ran := ir.NewTemp("runs", ir.Bool)
				out, runs = append(out, assign(loop.At, ran, runs)), ran
				first = &ir.Select{Cond: ran, Then: element, Else: &ir.Const{Of: v.Of}}
			}
			out = append(out, assign(loop.At, v, first))
			stores = append(stores, when(loop.At, runs, assign(loop.At, element, v))...)
			stmt = withVariable(loop, element, v)
		}
		out = append(append(out, ir.WithBodies(stmt, s.promoteIn)), stores...)
	}
	return out
}

// withVariable returns loop with v in place of element, the only part of its array that the
// loop touches. A reduction of the array becomes one of v.
func withVariable(loop *ir.Loop, element *ir.Element, v *ir.Var) ir.Stmt {
	body := ir.SubstituteElements(func(e *ir.Element) ir.Place {
		if ir.Equal(e, element) {
			return v
		}
		return e
	}).Body([]ir.Stmt{loop})
	for _, l := range ir.Find[*ir.Loop](body) {
		named := len(l.Clauses.Reductions)
		l.Clauses.Reductions = slices.DeleteFunc(l.Clauses.Reductions, func(r ir.Reduction) bool {
			return r.Array != nil && r.Array.Root() == element.Array.Root()
		})
		if op, ok := analysis.ReductionOp(l.Body, v); ok && len(l.Clauses.Reductions) < named {
			l.Clauses.Reductions = append(l.Clauses.Reductions, ir.Reduction{Op: op, Var: v})
		}
	}
	return body[0]
}

// accumulator returns an element that loop reads and is sure to write, and which is all
// that it touches of that memory. runs is the condition, if any, that it does so at all.
func accumulator(loop *ir.Loop) (element *ir.Element, runs ir.Expr) {
	fx := analysis.EffectsOf(loop)
	if ir.Has[*ir.Goto](loop.Body) {
		return nil, nil
	}
	var search func(l *ir.Loop, runs ir.Expr) (*ir.Element, ir.Expr)
	search = func(l *ir.Loop, runs ir.Expr) (*ir.Element, ir.Expr) {
		trips := tripsOf(l)
		if n, known := ir.IntValue(trips); !known || n == 0 {
			runs = both(runs, ir.Apply(ir.Gt, trips, ir.Long(0)))
		}
		for _, stmt := range l.Body {
			switch stmt := stmt.(type) {
			case *ir.Assign:
				if e, ok := stmt.Target.(*ir.Element); ok && onlyElementTouched(e, fx) && touches(e, fx) == touches(e, analysis.EffectsOf(l.Body...)) {
					return e, runs
				}
			case *ir.Loop:
				if !fx.Invariant(tripsOf(stmt)) {
					continue
				}
				if e, runs := search(stmt, runs); e != nil {
					return e, runs
				}
			}
		}
		return nil, nil
	}
	return search(loop, nil)
}

// touches counts the accesses to the array that holds e.
func touches(e *ir.Element, fx *analysis.Effects) int {
	return len(slices.DeleteFunc(slices.Clone(fx.Accesses), func(a analysis.Access) bool { return a.Root() != e.Array.Root() }))
}

func onlyElementTouched(e *ir.Element, fx *analysis.Effects) bool {
	root, read := e.Array.Root(), false
	if e.Of.Class == ir.Bytes || !fx.Invariant(&ir.AddressOf{Place: e}) ||
		(root.Global || root.Alias != ir.Distinct) && slices.ContainsFunc(fx.Calls, analysis.ReachesGlobals) {
		return false
	}
	for _, access := range fx.Accesses {
		if !analysis.MayOverlap(access.Root(), root) {
			continue
		}
		if access.Atomic != nil || access.Element == nil || !ir.Equal(access.Element, e) {
			return false
		}
		read = read || !access.Write
	}
	return read
}
