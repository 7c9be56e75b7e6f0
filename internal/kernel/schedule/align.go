package schedule

import (
	"gangway/internal/kernel/analysis"
	"gangway/internal/kernel/ir"
)

// leadFor returns the number of elements between address zero and the one that a nest
// stores first, if adjacent lanes store the elements that follow it; or nil. Warps that
// start their rows at a multiple of it fill whole cache lines, where otherwise each would
// share a sector with its neighbour and make memory read what it is about to overwrite.
func leadFor(n *nest, body []ir.Stmt) ir.Expr {
	lanes := n.order[0]
	footprints, fx := analysis.FootprintsOf(lanes), analysis.EffectsOf(body...)
	first := map[*ir.Var]ir.Expr{}
	for _, loop := range n.loops {
		first[loop.Index] = loop.First
	}
	for _, access := range fx.Accesses {
		e := access.Element
		if !access.Write || e == nil || len(e.Index) == 0 || e.Of.Class == ir.Bytes ||
			!ir.IsInt(lanes.Step, 1) || footprints.Movement(e.Index[0]) != analysis.Adjacent {
			continue
		}
		address := ir.Substitute(first).Expr(&ir.AddressOf{Place: e})
		if fx.Invariant(address) && !mayFault(address) {
			return ir.Apply(ir.Div, ir.Cast(address, ir.Int8), ir.Long(int64(e.Of.Size)))
		}
	}
	return nil
}
