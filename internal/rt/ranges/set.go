package ranges

import (
	"slices"
	"sort"
)

// maxPieces bounds the cost of a Set.
const maxPieces = 1024

// Set holds at least the addresses that were added: once they are too scattered,
// it holds those between them too. The zero Set is empty.
type Set struct {
	pieces []Range // disjoint and in order
}

// after returns the index of the first piece that ends after an address.
func (s *Set) after(address uintptr) int {
	return sort.Search(len(s.pieces), func(i int) bool { return s.pieces[i].End > address })
}

// Add adds a range.
func (s *Set) Add(r Range) {
	first := s.after(r.Start)
	if r.Empty() || first < len(s.pieces) && s.pieces[first].Contains(r) {
		return
	}
	end := first
	for ; end < len(s.pieces) && s.pieces[end].Start <= r.End; end++ {
		r = r.Hull(s.pieces[end])
	}
	s.pieces = slices.Replace(s.pieces, first, end, r)
	if len(s.pieces) > maxPieces {
		s.pieces = append(s.pieces[:0], s.pieces[0].Hull(s.pieces[maxPieces]))
	}
}

// Overlaps reports whether the set holds any of a range.
func (s *Set) Overlaps(r Range) bool {
	i := s.after(r.Start)
	return i < len(s.pieces) && s.pieces[i].Overlaps(r)
}

// Clear empties the set and keeps its storage.
func (s *Set) Clear() { s.pieces = s.pieces[:0] }
