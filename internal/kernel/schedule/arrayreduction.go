package schedule

import (
	"slices"

	"gangway/internal/kernel/analysis"
	"gangway/internal/kernel/ir"
)

// reductionBudget is how much memory the threads' copies of reduced arrays may take.
// All of it is written and read once, so it is smaller than scratchBudget.
const reductionBudget = 128 << 20

// reducedCopies is how a nest reduces arrays: each thread accumulates in copies of its
// own, which a kernel before sets to the identity and a kernel after merges in order.
type reducedCopies struct {
	count ir.Expr   // of copies; nil if the nest reduces no array
	setUp []ir.Stmt // finds this thread's copies
	body  []ir.Stmt // the nest's, working on them
	merge []ir.Stmt
}

// canCopy reports whether copies of a reduced array can be set aside before the launch.
func (s *scheduler) canCopy(r ir.Reduction, n *nest) bool {
	fx := analysis.EffectsOf(n.outer())
	_, ownBase := r.Array.Base.(*ir.Var)
	return ownBase && s.hostKnows(spanBytes(r.Array)) && !slices.ContainsFunc(r.Section, func(r ir.Range) bool {
		return !fx.Invariant(r.First) || !fx.Invariant(r.Last)
	})
}

// copyReducedArrays stages the kernels that prepare the copies for n.
func (s *scheduler) copyReducedArrays(n *nest, guard ir.Expr) reducedCopies {
	reductions := n.arrayReductions()
	if len(reductions) == 0 {
		return reducedCopies{body: n.body()}
	}
	at := n.outer().At
	var bytes ir.Expr = ir.Long(0)
	for _, r := range reductions {
		bytes = ir.Apply(ir.Add, bytes, spanBytes(r.Array))
	}
	c := reducedCopies{count: s.hostValue("copies", s.groupsWithin(reductionBudget, bytes, n, ir.Thread))}
	own := map[*ir.Var]ir.Expr{}
	for _, r := range reductions {
		a := r.Array
		span := s.hostValue(a.Name+"_span", spanBytes(a))
		all := &ir.Array{
			Name: a.Name + "_copies", Elem: a.Elem,
			Base: &ir.Offset{Base: s.reserve(a.Name, ir.Apply(ir.Mul, span, c.count)), Bytes: bytesBeforeBase(a)},
			Dims: append(slices.Clone(a.Dims), ir.Dim{Lower: ir.Long(0), Extent: c.count, Stride: ir.Apply(ir.Div, span, ir.Long(int64(a.Elem.Size)))}),
		}
		base, _ := a.Base.(*ir.Var)
		mine := &ir.Var{Name: a.Name, Of: ir.Pointer, Pointee: a.Elem, Temp: true}
		own[base] = mine
		c.setUp = append(c.setUp, assign(at, mine, &ir.Offset{Base: all.Base, Bytes: ir.Apply(ir.Mul, ir.Rank{Among: ir.Grid, Each: ir.Thread}, span)}))

		elements, element := eachElement(at, a, r.Section)
		number, copies := ir.NewTemp("copy", ir.Int8), ir.Range{First: ir.Long(0), Last: ir.Apply(ir.Sub, c.count, ir.Long(1))}
		inCopy := all.At(append(slices.Clone(element.Index), number)...)
		reset := []ir.Stmt{internalLoop(at, number, copies, elements(assign(at, inCopy, identity(r.Op, a.Elem)))...)}
		s.stage(reset, analysis.Live(reset, nil), guard)

		total := ir.NewTemp(a.Name+"_total", a.Elem)
		sum := internalLoop(at, number, copies, assign(at, total, ir.Apply(r.Op, total, inCopy)))
		sum.Clauses.Vector, sum.Clauses.Reductions = true, []ir.Reduction{{Op: r.Op, Var: total}}
		c.merge = append(c.merge, elements(assign(at, total, element), sum, assign(at, element, total))...)
	}
	c.body = ir.Substitute(own).Body(n.body())
	return c
}
