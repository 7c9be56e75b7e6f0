package analysis

import (
	"slices"

	"gangway/internal/kernel/ir"
)

// ReductionOp returns the operator with which body accumulates into v, if it does
// nothing else with v.
func ReductionOp(body []ir.Stmt, v *ir.Var) (ir.Op, bool) {
	var op ir.Op
	valid := true
	ir.Inspect(body, func(s ir.Stmt) bool {
		found, isUpdate := update(s, v)
		switch {
		case isUpdate && (op == 0 || op == found):
			op = found
			return false
		case isUpdate || slices.Contains(varsRead(s), v) || slices.Contains(varsWritten(s), v):
			valid = false
		}
		return valid
	})
	return op, valid && op != 0
}

// CommutingOp returns the operator of an atomic update in the code that acts like a step of
// a reduction, since nothing looks at the old value; else, and for nil, 0.
func (fx *Effects) CommutingOp(s *ir.Atomic) ir.Op {
	if s == nil || s.Old == nil || !s.Old.Temp || fx.Reads.Has(s.Old) {
		return 0
	}
	if op, ok := accumulation(s.Value, s.Old); ok {
		return op
	}
	return 0
}

// update recognises "v = v op e", in any association, and "if (e > v) v = e".
func update(s ir.Stmt, v *ir.Var) (ir.Op, bool) {
	switch s := s.(type) {
	case *ir.Assign:
		if s.Target == v {
			op, ok := accumulation(s.Value, v)
			return op, ok && op != 0
		}
	case *ir.If:
		return extremum(s, v)
	}
	return 0, false
}

// accumulation returns the one operator on the way from e down to v; 0 if e is v.
func accumulation(e ir.Expr, v *ir.Var) (ir.Op, bool) {
	switch e := e.(type) {
	case *ir.Var:
		return 0, e == v
	case *ir.Convert:
		if e.To.Class == e.X.Type().Class && e.To.Size >= v.Of.Size {
			return accumulation(e.X, v)
		}
	case *ir.Binary:
		op, with, rest := e.Op, e.X, e.Y
		if op == ir.Sub {
			op = ir.Add
		} else if ir.Mentions(rest, v) {
			with, rest = rest, with
		}
		inner, ok := accumulation(with, v)
		return op, ok && associative(op) && (inner == 0 || inner == op) && !ir.Mentions(rest, v)
	}
	return 0, false
}

func associative(op ir.Op) bool {
	return slices.Contains([]ir.Op{ir.Add, ir.Mul, ir.Min, ir.Max, ir.BitAnd, ir.BitOr, ir.BitXor, ir.And, ir.Or, ir.Eqv, ir.Neqv}, op)
}

func extremum(s *ir.If, v *ir.Var) (ir.Op, bool) {
	test, ok := s.Cond.(*ir.Binary)
	if !ok || len(s.Then) != 1 || len(s.Else) != 0 {
		return 0, false
	}
	assign, ok := s.Then[0].(*ir.Assign)
	if !ok || assign.Target != v || ir.Mentions(assign.Value, v) {
		return 0, false
	}
	larger, smaller := test.X, test.Y
	switch test.Op {
	case ir.Lt, ir.Le:
		larger, smaller = smaller, larger
	case ir.Gt, ir.Ge:
	default:
		return 0, false
	}
	if smaller == v {
		return ir.Max, ir.Equal(larger, assign.Value)
	}
	return ir.Min, larger == v && ir.Equal(smaller, assign.Value)
}

// ReadFirst reports whether an iteration plainly starts from the value that the one
// before left in v: it reads v, outside inner loops, before anything that could assign it.
func ReadFirst(body []ir.Stmt, v *ir.Var) bool {
	read, written := false, false
	ir.Inspect(body, func(s ir.Stmt) bool {
		switch s.(type) {
		case *ir.Loop, *ir.Repeat:
			written = written || EffectsOf(s).Writes.Has(v)
		case *ir.Label:
			written = written || jumpsBackTo(body, s)
		case *ir.Call:
			// A dummy with no intent counts as read, though it may only be written.
			written = written || slices.Contains(varsWritten(s), v)
		}
		read = read || !written && slices.Contains(varsRead(s), v)
		written = written || slices.Contains(varsWritten(s), v)
		return true
	})
	return read
}

func jumpsBackTo(body []ir.Stmt, label ir.Stmt) bool {
	passed, back := false, false
	ir.Inspect(body, func(s ir.Stmt) bool {
		jump, ok := s.(*ir.Goto)
		passed = passed || s == label
		back = back || passed && ok && jump.Target == label
		return true
	})
	return back
}

// FeedsItself reports whether a value that body assigns to v can depend on the value that v
// had before body, through other variables or through conditions.
func FeedsItself(body []ir.Stmt, v *ir.Var) bool {
	before := &ir.Var{} // stands for that value
	sources := map[*ir.Var][]*ir.Var{}
	var jumpConditions []*ir.Var
	var collect func(body []ir.Stmt, conditions []*ir.Var, assignedAtStart bool)
	collect = func(body []ir.Stmt, conditions []*ir.Var, assignedAtStart bool) {
		assigned := assignedAtStart
		for _, s := range body {
			read := slices.Concat(conditions, varsRead(s))
			if !assigned && slices.Contains(varsRead(s), v) {
				read = append(read, before)
			}
			for _, target := range varsWritten(s) {
				sources[target] = append(sources[target], read...)
				assigned = assigned || target == v
			}
			switch s.(type) {
			case *ir.Goto:
				jumpConditions = append(jumpConditions, read...)
			case *ir.Label:
				assigned = assignedAtStart || assigned && !jumpsPastAssignment(body, s, v)
			}
			for _, nested := range ir.Bodies(s) {
				collect(nested, read, assigned)
			}
		}
	}
	collect(body, nil, false)

	var reached VarSet
	pending := slices.Concat(sources[v], jumpConditions)
	for len(pending) > 0 {
		next := pending[0]
		pending = pending[1:]
		if !reached.Has(next) {
			reached.Add(next)
			pending = append(pending, sources[next]...)
		}
	}
	return reached.Has(before)
}

// jumpsPastAssignment reports whether list jumps to label before it has itself assigned v.
func jumpsPastAssignment(list []ir.Stmt, label ir.Stmt, v *ir.Var) bool {
	first := slices.IndexFunc(list, func(s ir.Stmt) bool { return slices.Contains(varsWritten(s), v) })
	return slices.ContainsFunc(ir.Find[*ir.Goto](list[:max(first, 0)]), func(g *ir.Goto) bool { return g.Target == label })
}
