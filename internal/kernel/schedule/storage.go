package schedule

import (
	"gangway/internal/kernel/ir"
)

const (
	// maxStackBytes is the size of the largest private array on a thread's stack. A GPU
	// sets that much aside for each of some 270,000 threads.
	maxStackBytes = 8 << 10
	// maxKernelStackBytes bounds the sum of them in a kernel.
	maxKernelStackBytes = 32 << 10
	// scratchBudget is how much memory a kernel's larger private arrays may take before
	// it uses fewer threads.
	scratchBudget = 512 << 20
	scratchAlign  = 16
)

// A slicedArray is a private array that lives in scratch memory. Each group of threads
// has a slice of it, so the number of slices limits how many groups work.
type slicedArray struct {
	group  ir.Group
	bytes  ir.Expr // of one slice
	offset *ir.Var // of the first slice; defined once the limit is known
}

// stackBytes returns the room that a local takes on the stack, or 0 if it does not fit there.
func stackBytes(local *ir.Local) int64 {
	for _, count := range []ir.Expr{local.Array.Count(), local.Limit} {
		if n, ok := ir.IntValue(count); ok && n*int64(local.Array.Elem.Size) <= maxStackBytes {
			return max(n*int64(local.Array.Elem.Size), 1)
		}
	}
	return 0
}

// reservedBytes returns a size for a local that the host can set aside, or nil.
func (s *scheduler) reservedBytes(local *ir.Local) ir.Expr {
	for _, count := range []ir.Expr{local.Array.Count(), local.Limit} {
		if count != nil && s.hostKnows(count) {
			return ir.ApplyLong(ir.Mul, count, ir.Long(int64(local.Array.Elem.Size)))
		}
	}
	return nil
}

// canShare reports whether there is storage for a local that a group's threads all reach.
func (s *scheduler) canShare(local *ir.Local) bool {
	return s.inRoutine || s.reservedBytes(local) != nil
}

// place gives a local of a group its storage: the stack if one thread uses it and it is
// small, else a slice of scratch memory, else the heap.
func (s *scheduler) place(local *ir.Local, group ir.Group, shared bool) []ir.Stmt {
	stage := s.current()
	if size := stackBytes(local); !shared && stage.stackBytes+size <= maxKernelStackBytes {
		local.StackBytes = size
		stage.stackBytes += size
	}
	if s.inRoutine && shared {
		return onTeamHeap(local)
	}
	bytes := s.reservedBytes(local)
	if local.StackBytes > 0 || bytes == nil || s.inRoutine {
		return []ir.Stmt{local}
	}
	var address ir.Expr
	if group == ir.Grid || stage.team == ir.Thread {
		address = s.reserve(local.Array.Name, bytes)
	} else {
		array := slicedArray{group, s.hostValue(local.Array.Name+"_bytes", aligned(bytes)), ir.NewTemp(local.Array.Name+"_offset", ir.Int8)}
		stage.sliced = append(stage.sliced, array)
		slice := ir.Apply(ir.Mul, ir.Rank{Among: ir.Grid, Each: group}, array.bytes)
		address = &ir.Offset{Base: ir.Scratch, Bytes: ir.Apply(ir.Add, array.offset, slice)}
	}
	base, _ := local.Array.Base.(*ir.Var)
	return append([]ir.Stmt{assign(local.At, base, address)}, local.Body...)
}

// reserve sets scratch memory aside for the whole region and returns its address.
func (s *scheduler) reserve(name string, bytes ir.Expr) ir.Expr {
	return &ir.Offset{Base: ir.Scratch, Bytes: s.reserveOffset(name, bytes)}
}

func (s *scheduler) reserveOffset(name string, bytes ir.Expr) ir.Expr {
	offset := s.plan.ScratchBytes
	s.plan.ScratchBytes = s.hostValue("after_"+name, ir.Apply(ir.Add, offset, aligned(bytes)))
	return offset
}

// limitShare reserves the sliced arrays met since the last call, which are those inside
// share, and keeps share to as many groups as have slices.
func (s *scheduler) limitShare(n *nest, share *ir.Share) {
	stage := s.current()
	if len(stage.sliced) == 0 {
		return
	}
	slicesPerGroup := func(array slicedArray) ir.Expr {
		return ir.Apply(ir.Div, groupThreads(share.Each), groupThreads(array.group))
	}
	var bytes ir.Expr = ir.Long(0)
	for _, array := range stage.sliced {
		bytes = ir.Apply(ir.Add, bytes, ir.Apply(ir.Mul, array.bytes, slicesPerGroup(array)))
	}
	groups := s.groupsWithin(scratchBudget, bytes, n, share.Each)
	if share.Limit != nil {
		groups = ir.Apply(ir.Min, groups, share.Limit)
	}
	share.Limit, share.Unroll = s.hostValue("groups", groups), 1
	for _, array := range stage.sliced {
		total := ir.Apply(ir.Mul, ir.Apply(ir.Mul, array.bytes, slicesPerGroup(array)), share.Limit)
		s.plan.Values = append(s.plan.Values, ir.Value{Var: array.offset, Expr: s.reserveOffset(array.offset.Name, total)})
	}
	stage.sliced = nil
}

// groupsWithin returns how many groups should run n if each takes bytes of a budget.
func (s *scheduler) groupsWithin(budget int64, bytes ir.Expr, n *nest, each ir.Group) ir.Expr {
	one := ir.Long(1)
	groups := ir.Apply(ir.Min,
		ir.Apply(ir.Div, ir.ResidentThreads, groupThreads(each)),
		ir.Apply(ir.Div, ir.Long(budget), ir.Apply(ir.Max, bytes, one)))
	if s.hostKnows(n.trips()) {
		groups = ir.Apply(ir.Min, groups, n.trips())
	}
	return ir.Apply(ir.Max, groups, one)
}

// groupThreads returns the size of a group on the device at hand.
func groupThreads(g ir.Group) ir.Expr {
	if g == ir.Thread {
		return ir.Long(1)
	}
	return &ir.Select{Cond: ir.IsGPU, Then: ir.Long(g.GPUThreads()), Else: ir.Long(1)}
}

func aligned(bytes ir.Expr) ir.Expr {
	unit := ir.Long(scratchAlign)
	return ir.Apply(ir.Mul, ir.Apply(ir.Div, ir.ApplyLong(ir.Add, ir.ApplyLong(ir.Max, bytes, ir.Long(0)), ir.Long(scratchAlign-1)), unit), unit)
}

// A copy that keeps an array's strides can stand in for it under every view. spanBytes
// is the room that it takes, and bytesBeforeBase how much of that negative strides put
// before the first element.

func spanBytes(a *ir.Array) ir.Expr {
	elements := ir.ApplyLong(ir.Add, ir.ApplyLong(ir.Add, reach(a, ir.Add), reach(a, ir.Sub)), ir.Long(1))
	return ir.Apply(ir.Mul, elements, ir.Long(int64(a.Elem.Size)))
}

func bytesBeforeBase(a *ir.Array) ir.Expr {
	return ir.Apply(ir.Mul, reach(a, ir.Sub), ir.Long(int64(a.Elem.Size)))
}

// reach returns how many elements a extends above (Add) or below (Sub) its base.
func reach(a *ir.Array, direction ir.Op) ir.Expr {
	zero := ir.Long(0)
	var total ir.Expr = zero
	for _, d := range a.Dims {
		steps := ir.Apply(ir.Max, ir.ApplyLong(ir.Sub, d.Extent, ir.Long(1)), zero)
		if stride := ir.Apply(ir.Max, ir.ApplyLong(direction, zero, d.Stride), zero); !ir.IsInt(stride, 0) {
			total = ir.Apply(ir.Add, total, ir.Apply(ir.Mul, steps, stride))
		}
	}
	return total
}

// eachElement returns an element of a, and a function that wraps statements in the loops
// that take it through a section, or through all of a if that is nil.
func eachElement(at ir.At, a *ir.Array, section []ir.Range) (func(...ir.Stmt) []ir.Stmt, *ir.Element) {
	indices := make([]*ir.Var, len(a.Dims))
	element := a.At()
	for d := range indices {
		indices[d] = ir.NewTemp("k", ir.Int8)
		element.Index = append(element.Index, indices[d])
	}
	loops := func(body ...ir.Stmt) []ir.Stmt {
		for d, dim := range a.Dims {
			r := ir.Range{First: dim.Lower, Last: ir.ApplyLong(ir.Sub, ir.ApplyLong(ir.Add, dim.Lower, dim.Extent), ir.Long(1))}
			if section != nil {
				r = section[d]
			}
			body = []ir.Stmt{internalLoop(at, indices[d], r, body...)}
		}
		return body
	}
	return loops, element
}

func internalLoop(at ir.At, index *ir.Var, r ir.Range, body ...ir.Stmt) *ir.Loop {
	return &ir.Loop{
		At: at, Index: index, First: ir.Cast(r.First, ir.Int8), Last: ir.Cast(r.Last, ir.Int8), Step: ir.Long(1), Body: body,
		Clauses: ir.Clauses{Origin: ir.Internal, Order: ir.Independent},
	}
}
