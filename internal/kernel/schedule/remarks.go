package schedule

import (
	"fmt"
	"slices"

	"gangway/internal/kernel/analysis"
	"gangway/internal/kernel/ir"
)

var operatorNames = map[ir.Op]string{
	ir.Add: "+", ir.Mul: "*", ir.Min: "min", ir.Max: "max", ir.BitAnd: "iand", ir.BitOr: "ior", ir.BitXor: "ieor",
	ir.And: ".and.", ir.Or: ".or.", ir.Eqv: ".eqv.", ir.Neqv: ".neqv.",
}

// describe names a loop as the user knows it.
func describe(loop *ir.Loop) string {
	switch {
	case loop.Clauses.Origin == ir.ArraySyntax:
		return "array operation"
	case loop.Index.Temp && loop.Clauses.Gang:
		return "the region's body"
	}
	return "loop over " + loop.Index.Name
}

// levels names, in OpenACC's terms, the threads that share a loop.
func levels(among, each ir.Group) string {
	switch {
	case among != ir.Grid && each == ir.Thread:
		return "vector"
	case among != ir.Grid:
		return "worker"
	case each == ir.Thread:
		return "gang vector"
	case each == ir.Block:
		return "gang"
	}
	return "gang worker"
}

func (s *scheduler) remarkNest(n *nest, among, each ir.Group) {
	outer := n.outer()
	if outer.Clauses.Origin == ir.Internal {
		return
	}
	for _, loop := range n.loops {
		text := fmt.Sprintf("%s is parallel (%s)", describe(loop), levels(among, each))
		if loop.Clauses.Origin == ir.Internal {
			continue
		}
		if among == ir.Octet {
			text += ", on groups of 8 lanes"
		}
		if loop.Clauses.Origin != ir.ArraySyntax && len(n.loops) > 1 {
			if loop != outer {
				text += fmt.Sprintf(", collapsed into the loop on line %d", line(outer))
			}
			if loop == n.order[0] && each == ir.Thread {
				text += ", on adjacent lanes"
			}
		}
		s.remarks.Addf(loop.Pos, "%s", text)
	}
	for _, r := range n.verdict.inferred {
		if !r.Var.Temp {
			s.remarks.Addf(outer.Pos, "inferred reduction(%s:%s)", operatorNames[r.Op], r.Var.Name)
		}
	}
	for _, v := range n.verdict.copiedOut {
		if !v.Temp {
			s.remarks.Addf(outer.Pos, "%s is private, and keeps its last value after the loop", v.Name)
		}
	}
}

// remarkLostValues points out the scalars whose new value the host might expect, in vain.
func (s *scheduler) remarkLostValues(written *analysis.VarSet) {
	for _, input := range s.region.Inputs {
		if input.Sharing == ir.Unlisted && input.LiveOut && !s.onDevice(input) && written.Has(input.Var) {
			s.remarks.Addf(s.region.Pos, "implicit firstprivate(%s): the host keeps its own value; add copy(%[1]s) to get the region's", input.Name)
		}
	}
}

func (s *scheduler) remarkSequential(loop *ir.Loop, live *analysis.Liveness) {
	if loop.Clauses.Origin == ir.Internal || s.divided[loop.At] {
		return
	}
	v := s.judge(loop, live)
	reason := v.obstacle
	switch {
	case reason != "":
	case tiny(loop):
		reason = "it is too short to share among threads"
	case slices.ContainsFunc(v.reductions, func(r ir.Reduction) bool { return r.Array != nil }):
		reason = "only an outermost loop reduces an array in parallel, and only if the host knows its size and no procedure is given a reduced section"
	case s.current().team == ir.Thread:
		reason = "it uses a temporary array whose size the host cannot tell"
	default:
		reason = "the loops around it fill the device better"
	}
	s.remarks.Addf(loop.Pos, "%s is sequential: %s", describe(loop), reason)
}
