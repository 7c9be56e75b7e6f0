package sema

import "slices"

// unknown is an extent that is not a constant.
const unknown = -1

// Extents returns the extent of each dimension of e, if all are constant.
func Extents(e Expr) ([]int64, bool) {
	if extents := extentsOf(e); e.Rank() >= 0 && !slices.Contains(extents, unknown) {
		return extents, true
	}
	return nil, false
}

// extentsOf returns a new slice with an extent, or unknown, for each dimension.
func extentsOf(e Expr) []int64 {
	if e.Rank() <= 0 {
		return nil
	}
	var extents []int64
	switch e := e.(type) {
	case *Constant:
		extents = slices.Clone(e.Extents)
	case *Designator:
		extents = designatorExtents(e)
	case *Unary:
		extents = extentsOf(e.X)
	case *Convert:
		extents = extentsOf(e.X)
	case *Paren:
		extents = extentsOf(e.X)
	case *Binary:
		extents = commonExtents([]Expr{e.X, e.Y})
	case *ArrayConstructor:
		extents = []int64{countItems(e.Items)}
	case *ImpliedDo:
		_, _, trips := constantTriplet(Subscript{Stride: e.Step}, Dim{e.Start, e.End})
		if each := countItems(e.Items); trips != unknown && each != unknown {
			extents = []int64{trips * each}
		}
	case *Call:
		if e.Proc.Elemental {
			extents = commonExtents(e.Args)
		} else if e.Proc.Result != nil {
			extents = shapeExtents(e.Proc.Result.Shape)
		}
	case *IntrinsicCall:
		extents = intrinsicExtents(e)
	}
	if len(extents) != e.Rank() {
		return slices.Repeat([]int64{unknown}, e.Rank())
	}
	return extents
}

func shapeExtents(shape Shape) []int64 {
	return mapped(shape.Dims, func(d Dim) int64 {
		_, _, count := constantTriplet(Subscript{}, d)
		return count
	})
}

func designatorExtents(d *Designator) (extents []int64) {
	shape := d.Symbol.Shape
	for _, part := range d.Parts {
		switch part := part.(type) {
		case *Subscripts:
			for k, sub := range part.List {
				if sub.Index != nil {
					extents = append(extents, extentsOf(sub.Index)...)
				} else {
					_, _, count := constantTriplet(sub, shape.Dims[k])
					extents = append(extents, count)
				}
			}
			shape = Shape{}
		case *Field:
			extents, shape = append(extents, shapeExtents(shape)...), part.Component.Shape
		}
	}
	return append(extents, shapeExtents(shape)...)
}

// commonExtents returns what is known of the extents of conformable operands, which may be nil.
func commonExtents(operands []Expr) (extents []int64) {
	for _, operand := range operands {
		if operand == nil {
			continue
		}
		for k, extent := range extentsOf(operand) {
			if k == len(extents) {
				extents = append(extents, unknown)
			}
			extents[k] = max(extents[k], extent)
		}
	}
	return extents
}

func countItems(items []Expr) (count int64) {
	for _, item := range items {
		extents, ok := Extents(item)
		if !ok {
			return unknown
		}
		count += product(extents)
	}
	return count
}

func intrinsicExtents(call *IntrinsicCall) []int64 {
	if call.Class == Elemental {
		return commonExtents(call.Args)
	}
	if len(call.Args) == 0 || call.Args[0] == nil {
		return nil
	}
	first, dim := extentsOf(call.Args[0]), call.dim()
	k, constantDim := IntValue(dim)
	switch call.Name {
	case "cshift", "eoshift":
		return first
	case "transpose":
		slices.Reverse(first)
		return first
	case "matmul":
		return append(first[:len(first)-1], extentsOf(call.Args[1])[1:]...)
	case "reshape":
		extents, _ := intValues(call.Args[1])
		return extents
	case "spread":
		if copies, ok := IntValue(call.Args[2]); ok && constantDim {
			return slices.Insert(first, int(k-1), max(copies, 0))
		}
	case "shape", "lbound", "ubound", "maxloc", "minloc", "findloc":
		if dim == nil {
			return []int64{int64(call.Args[0].Rank())}
		}
		fallthrough
	default: // a reduction along dim
		if constantDim && int(k) <= len(first) {
			return slices.Delete(first, int(k-1), int(k))
		}
	}
	return nil
}
