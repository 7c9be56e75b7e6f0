package device

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func offsetsOf(s Shape, start int64) (offsets []int64) {
	for run := range s.Runs() {
		for i := range s.Run {
			offsets = append(offsets, start+run+i)
		}
	}
	return offsets
}

// Random sections of a 6x5x4 array of 2-byte elements are compared with their
// bytes, listed one by one.
func TestShapes(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 2000 {
		var dims []Dim
		want, stride := []int64{0, 1}, int64(2)
		for _, extent := range []int64{6, 5, 4} {
			step := 1 + random.Int64N(2)
			d := Dim{1 + random.Int64N((extent+step-1)/step), step * stride * (1 - 2*random.Int64N(2))}
			var repeated []int64
			for i := range d.Count {
				for _, offset := range want {
					repeated = append(repeated, offset+i*d.Stride)
				}
			}
			dims, want, stride = append(dims, d), repeated, stride*extent
		}
		slices.Sort(want)
		shape, lowest := NewShape(2, slices.Clone(dims))
		span := want[len(want)-1] - want[0] + 1
		if !slices.Equal(offsetsOf(shape, lowest), want) || shape.Span() != span || shape.Contiguous() != (span == int64(len(want))) {
			t.Fatalf("%v became %v at %d", dims, shape, lowest)
		}

		for offset := int64(-3); offset < span+3; offset++ {
			i, _ := slices.BinarySearch(want, lowest+offset)
			run, ok := shape.NextRun(offset)
			if ok != (i < len(want)) || ok && lowest+run != want[i-i%int(shape.Run)] {
				t.Fatalf("%v: the run after %d is %d, %v", shape, offset, run, ok)
			}
		}

		var got []int64
		limit := 1 + random.Int64N(40)
		for _, piece := range (Transfer{Shape: shape, Packed: true}).Split(nil, limit) {
			if piece.Shape.Size() > limit || int(piece.Host) != len(got) {
				t.Fatalf("%v has the piece %v at byte %d, for a limit of %d", shape, piece, len(got), limit)
			}
			got = append(got, offsetsOf(piece.Shape, lowest+int64(piece.Device))...)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("the pieces of %v hold %v", shape, got)
		}
	}
}
