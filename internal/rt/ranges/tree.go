// Package ranges holds collections of address ranges: a Tree finds values by
// address, and a Set only answers whether a range is touched.
package ranges

import (
	"iter"
	"math/rand/v2"
)

// Range is the addresses from Start up to, but not including, End.
type Range struct {
	Start, End uintptr
}

// All holds every address.
var All = Range{0, ^uintptr(0)}

// Of returns the range of size bytes at an address.
func Of(start uintptr, size int64) Range { return Range{start, start + uintptr(size)} }

// Size is the number of addresses.
func (r Range) Size() int64 { return int64(r.End - r.Start) }

// Empty reports whether there are none.
func (r Range) Empty() bool { return r.Start >= r.End }

// Overlaps reports whether r and s have an address in common.
func (r Range) Overlaps(s Range) bool { return !r.Intersect(s).Empty() }

// Contains reports whether s lies within r.
func (r Range) Contains(s Range) bool { return r.Start <= s.Start && s.End <= r.End }

// Intersect returns the addresses in both.
func (r Range) Intersect(s Range) Range { return Range{max(r.Start, s.Start), min(r.End, s.End)} }

// Hull returns the least range that contains both.
func (r Range) Hull(s Range) Range { return Range{min(r.Start, s.Start), max(r.End, s.End)} }

// Shift moves the range by an offset, which may wrap around.
func (r Range) Shift(offset uintptr) Range { return Range{r.Start + offset, r.End + offset} }

// Tree maps disjoint, non-empty ranges to values in logarithmic time. It is a
// treap. The zero Tree is empty.
type Tree[V any] struct {
	root *node[V]
}

type node[V any] struct {
	Range
	value       V
	priority    uint32
	left, right *node[V]
}

// First returns the value of the lowest range that overlaps r, or the zero value.
func (t *Tree[V]) First(r Range) (value V) {
	if n := t.first(r); n != nil {
		return n.value
	}
	return value
}

func (t *Tree[V]) first(r Range) *node[V] {
	var found *node[V]
	for n := t.root; n != nil; {
		if n.End > r.Start {
			found, n = n, n.left
		} else {
			n = n.right
		}
	}
	if found == nil || !found.Overlaps(r) {
		return nil
	}
	return found
}

// Overlapping yields, in order, the entries that overlap r. They may be deleted meanwhile.
func (t *Tree[V]) Overlapping(r Range) iter.Seq2[Range, V] {
	return func(yield func(Range, V) bool) {
		for n := t.first(r); n != nil && yield(n.Range, n.value); {
			n = t.first(Range{n.End, r.End})
		}
	}
}

// Insert adds a range that overlaps none in the tree.
func (t *Tree[V]) Insert(r Range, value V) {
	below, above := split(t.root, r.Start)
	t.root = join(join(below, &node[V]{Range: r, value: value, priority: rand.Uint32()}), above)
}

// Delete removes the entries that start within r.
func (t *Tree[V]) Delete(r Range) {
	below, rest := split(t.root, r.Start)
	_, above := split(rest, r.End)
	t.root = join(below, above)
}

// split parts the nodes that start below an address from the rest.
func split[V any](n *node[V], address uintptr) (below, rest *node[V]) {
	if n == nil {
		return nil, nil
	}
	if n.Start < address {
		n.right, rest = split(n.right, address)
		return n, rest
	}
	below, n.left = split(n.left, address)
	return below, n
}

func join[V any](low, high *node[V]) *node[V] {
	switch {
	case low == nil:
		return high
	case high == nil:
		return low
	case low.priority > high.priority:
		low.right = join(low.right, high)
		return low
	default:
		high.left = join(low, high.left)
		return high
	}
}
