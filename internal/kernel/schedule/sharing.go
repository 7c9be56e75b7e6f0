package schedule

import (
	"slices"

	"gangway/internal/kernel/analysis"
	"gangway/internal/kernel/ir"
)

// inheritReductions names each reduction on every loop that it governs: a region's on
// the directed loops that update it, a collapsed nest's on its inner loops, and that of an
// array, which is never inferred, on the independent loops inside.
func (s *scheduler) inheritReductions() {
	for _, loop := range ir.Find[*ir.Loop](s.body) {
		if loop.Clauses.Origin == ir.Directed {
			inherit(loop, s.region.Reductions)
		}
		arrays := slices.DeleteFunc(slices.Clone(loop.Clauses.Reductions), func(r ir.Reduction) bool { return r.Array == nil })
		for _, inner := range ir.Find[*ir.Loop](loop.Body) {
			if inner.Clauses.Origin == ir.Directed && inner.Clauses.Order == ir.Independent {
				inherit(inner, arrays)
			}
		}
		inner := loop
		for range loop.Clauses.Collapse - 1 {
			nested := ir.Find[*ir.Loop](inner.Body)
			i := slices.IndexFunc(nested, func(l *ir.Loop) bool { return l.Clauses.Origin == ir.Directed })
			if i < 0 {
				break
			}
			inner = nested[i]
			inherit(inner, loop.Clauses.Reductions)
		}
	}
}

func inherit(loop *ir.Loop, reductions []ir.Reduction) {
	if len(reductions) == 0 {
		return
	}
	fx, own := analysis.EffectsOf(loop.Body...), loop.Clauses.Reductions
	for _, r := range reductions {
		if fx.Updates(r) && !reduces(own, r) {
			loop.Clauses.Reductions = append(slices.Clip(loop.Clauses.Reductions), r)
		}
	}
}

// reduces reports whether list has a reduction of the same variable as r.
func reduces(list []ir.Reduction, r ir.Reduction) bool {
	return slices.ContainsFunc(list, func(other ir.Reduction) bool { return other.Var == r.Var && other.Array == r.Array })
}

// settleSharing finds the unlisted scalars that a parallel or serial region copies out
// instead of keeping private: those that it reduces.
func (s *scheduler) settleSharing() {
	for _, r := range s.region.Reductions {
		s.share(r.Var)
	}
	if s.region.Kind == ir.Kernels {
		return
	}
	ir.Inspect(s.body, func(stmt ir.Stmt) bool {
		loop, ok := stmt.(*ir.Loop)
		if !ok || loop.Clauses.Origin != ir.Directed {
			return true
		}
		for _, r := range loop.Clauses.Reductions {
			s.share(r.Var)
		}
		if loop.Clauses.Order == ir.Sequential || s.region.Kind == ir.Serial {
			return true
		}
		for _, v := range analysis.EffectsOf(loop.Body...).Writes.List {
			if _, ok := analysis.ReductionOp(loop.Body, v); ok && s.inputs[v] != nil && s.inputs[v].LiveOut {
				s.share(v)
			}
		}
		return false
	})
}

func (s *scheduler) share(v *ir.Var) {
	if input := s.inputs[v]; input != nil && input.Sharing == ir.Unlisted {
		input.Sharing = ir.Mapped
	}
}

// onDevice reports whether a scalar input stands for the device's copy, not the host's value.
func (s *scheduler) onDevice(input *ir.Input) bool {
	return input.Sharing == ir.Mapped || input.Sharing == ir.Unlisted && s.region.Kind == ir.Kernels
}

// outputs returns the scalars whose final values must reach the device's copies.
func (s *scheduler) outputs() []*ir.Var {
	written := analysis.EffectsOf(s.body...).Writes
	return slices.DeleteFunc(slices.Clone(written.List), func(v *ir.Var) bool {
		input := s.inputs[v]
		return input == nil || s.demoted[input] || !s.onDevice(input) || input.Sharing == ir.Unlisted && !input.LiveOut
	})
}

// demoteSharedScalars moves to memory the scalars that several threads update in
// place, through an atomic operation or a routine that may hold one.
func (s *scheduler) demoteSharedScalars() {
	cells := map[*ir.Var]ir.Expr{}
	demote := func(v *ir.Var) {
		input := s.inputs[v]
		input.Sharing, input.Use, s.demoted[input] = ir.Mapped, ir.ReadWrite, true
		if cells[v] == nil {
			cells[v] = s.deviceCopy(input)
		}
	}
	for _, atomic := range ir.Find[*ir.Atomic](s.body) {
		v, _ := atomic.Target.(*ir.Var)
		if input := s.inputs[v]; input != nil && (input.Sharing == ir.Mapped || input.Sharing == ir.Unlisted && !s.resetInLoop(v)) {
			demote(v)
		}
	}
	indices := ir.Find[*ir.Loop](s.body)
	for _, call := range ir.Find[*ir.Call](s.body) {
		for _, touch := range call.Touches {
			v := touch.Var
			named := func(l *ir.Loop) bool { return l.Index == v || reduces(l.Clauses.Reductions, ir.Reduction{Var: v}) }
			atomic, _ := analysis.Atomics(call)
			if input := s.inputs[v]; input != nil && (input.Sharing == ir.Mapped || input.Sharing == ir.Unlisted && atomic) && touch.Read && touch.Write &&
				!slices.ContainsFunc(indices, named) && !s.resetInLoop(v) {
				demote(v)
			}
		}
	}
	sub := ir.Substitute(cells)
	s.body = sub.Body(s.body)
	for i, r := range s.region.Reductions {
		s.region.Reductions[i] = sub.Reduction(r)
	}
}

// resetInLoop reports whether some loop that may be parallel gives v a new value in
// each iteration, which makes it that iteration's own.
func (s *scheduler) resetInLoop(v *ir.Var) bool {
	return slices.ContainsFunc(ir.Find[*ir.Loop](s.body), func(loop *ir.Loop) bool {
		return loop.Clauses.Order != ir.Sequential && analysis.EffectsOf(loop.Body...).Reads.Has(v) &&
			!analysis.Live(loop.Body, nil).AtEntry(v)
	})
}

// deviceCopy returns the device's copy of a scalar input.
func (s *scheduler) deviceCopy(input *ir.Input) *ir.Element {
	address := s.plan.Devices[input]
	if address == nil {
		address = &ir.Var{Name: input.Name + "_device", Of: ir.Pointer, Pointee: input.Var.Of, Temp: true}
		s.plan.Devices[input] = address
	}
	return (&ir.Array{Name: input.Name, Elem: input.Var.Of, Base: address}).At()
}

// plainAtomic spells out an atomic operation on a variable, which only one thread has.
func plainAtomic(stmt ir.Stmt) []ir.Stmt {
	atomic, ok := stmt.(*ir.Atomic)
	if !ok {
		return []ir.Stmt{stmt}
	}
	if _, inMemory := atomic.Target.(*ir.Element); inMemory {
		return []ir.Stmt{stmt}
	}
	var plain []ir.Stmt
	if atomic.Old != nil {
		plain = append(plain, assign(atomic.At, atomic.Old, atomic.Target))
	}
	if atomic.Value != nil {
		plain = append(plain, assign(atomic.At, atomic.Target, atomic.Value))
	}
	return plain
}

func assign(at ir.At, target ir.Place, value ir.Expr) ir.Stmt {
	return &ir.Assign{At: at, Target: target, Value: value}
}

// when returns body under cond, which may be nil for always.
func when(at ir.At, cond ir.Expr, body ...ir.Stmt) []ir.Stmt {
	if cond == nil || len(body) == 0 {
		return body
	}
	return []ir.Stmt{&ir.If{At: at, Cond: cond, Then: body}}
}
