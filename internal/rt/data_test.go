package rt

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"gangway/internal/rt/native"
)

// Random directives on sections of one array are compared with a model that keeps
// each element's state.
func TestPresentTableAgainstModel(t *testing.T) {
	const size = 24
	type entry struct{ count, lower, upper int64 }
	r, random := newRig(t), rand.New(rand.NewPCG(7, 8))
	host := r.array(size)
	var wantHost, onDevice [size]int64
	var owner [size]*entry
	for step := range int64(20000) {
		lower := random.Int64N(size)
		upper := min(lower+random.Int64N(4), size-1)
		host[lower], wantHost[lower] = step, step
		e := owner[lower]
		partial := slices.ContainsFunc(owner[lower:upper+1], func(other *entry) bool { return other != e })
		action := []Action{CopyIn, CopyOut, CopyOut, UpdateSelf, UpdateDevice}[random.IntN(5)]
		kind := map[Action]int{CopyIn: siteEnterData, CopyOut: siteExitData, UpdateSelf: siteUpdate, UpdateDevice: siteUpdate}[action]
		err := r.try(newDirective(kind, on(action, host, lower, upper)))
		if refused := partial || e == nil && kind == siteUpdate; refused != (err != nil) {
			t.Fatalf("step %d: action %d on %d:%d gave %v", step, action, lower, upper, err)
		}
		switch {
		case err != nil, e == nil && action == CopyOut:
		case e == nil:
			e = &entry{1, lower, upper}
			for i := lower; i <= upper; i++ {
				owner[i], onDevice[i] = e, wantHost[i]
			}
		case action == CopyIn:
			e.count++
		case action == UpdateDevice:
			copy(onDevice[lower:upper+1], wantHost[lower:])
		case action == CopyOut && e.count > 1:
			e.count--
		default:
			copy(wantHost[lower:upper+1], onDevice[lower:])
			if action == CopyOut {
				clear(owner[e.lower : e.upper+1])
			}
		}
		if !slices.Equal(host, wantHost[:]) {
			t.Fatalf("step %d: the host has %v, want %v", step, host, wantHost)
		}
	}
}

func TestClauses(t *testing.T) {
	const poisoned = -0x00055a5a00055a5b // two words of the CPU device's poison
	touch := func(indices ...int) func(array) {
		return func(a array) {
			for _, i := range indices {
				a[i] += 10
			}
		}
	}
	for _, test := range []struct {
		name       string
		directives func(r rig, a array) []*directive
		want       array
		failure    string
	}{
		{name: "copyout then copyin is copy", want: array{1, 2, 3, 4, 5, 6}, directives: func(r rig, a array) []*directive {
			return []*directive{r.kernel(increment, on(CopyOut, a), on(CopyIn, a))}
		}},
		{name: "overlapping sections", want: array{0, 1, 13, 3, 4, 5}, directives: func(r rig, a array) []*directive {
			return []*directive{r.kernel(func(a array) { a[2] += 10 + a[1] }, on(Copy, a, 2, 4), on(CopyIn, a, 0, 2))}
		}},
		{name: "separate sections of one array", want: array{10, 1, 2, 3, 4, 15}, directives: func(r rig, a array) []*directive {
			return []*directive{r.kernel(touch(0, 5), on(Copy, a, 0, 0), on(Copy, a, 5, 5))}
		}},
		{name: "negative stride", want: array{0, 11, 2, 13, 4, 15}, directives: func(r rig, a array) []*directive {
			return []*directive{r.kernel(touch(1, 2, 3, 5), on(Copy, a, 5, 0, -2))}
		}},
		{name: "fresh memory", want: array{poisoned, 0, 2, 3, 4, 5}, directives: func(r rig, a array) []*directive {
			return []*directive{r.kernel(touch(), on(CopyOut, a, 0, 0)), r.kernel(touch(), on(CopyOut, a, 1, 1).with(flagZero))}
		}},
		{name: "a part serves an implicit clause", want: array{0, 1, 12, 3, 4, 5}, directives: func(r rig, a array) []*directive {
			return []*directive{enterData(on(CopyIn, a, 2, 3)), r.kernel(touch(2), on(Copy, a).with(flagImplicit)), exitData(on(CopyOut, a, 2, 3))}
		}},
		{name: "the open region's part serves", want: array{0, 1, 2, 3, 14, 5}, directives: func(r rig, a array) []*directive {
			return []*directive{
				enterData(on(CopyIn, a, 0, 1)), newDirective(siteData, on(Copy, a, 4, 5)),
				r.kernel(touch(4), on(Copy, a).with(flagImplicit)), newDirective(siteEndData),
			}
		}},
		{name: "absent and empty data", want: array{0, 1, 2, 3, 4, 5}, directives: func(_ rig, a array) []*directive {
			return []*directive{update(on(UpdateSelf, nil), on(UpdateSelf, a, 9, 8)), exitData(on(CopyOut, a), on(Delete, a))}
		}},
		{name: "several parts", failure: "separate parts of a", directives: func(r rig, a array) []*directive {
			return []*directive{enterData(on(CopyIn, a, 0, 1), on(CopyIn, a, 4, 5)), r.kernel(touch(), on(Copy, a).with(flagImplicit))}
		}},
		{name: "the gaps of a section", failure: "a is only partly present", directives: func(_ rig, a array) []*directive {
			return []*directive{enterData(on(CopyIn, a, 0, 4, 2)), enterData(on(CopyIn, a, 1, 3, 2))}
		}},
		{name: "beyond the array", failure: "elements 2:6 of dimension 1, whose bounds are 0:5", directives: func(_ rig, a array) []*directive {
			return []*directive{enterData(on(CopyIn, a, 2, 6))}
		}},
		{name: "not present", failure: "f.f90:7: error: test: a is not present", directives: func(r rig, a array) []*directive {
			return []*directive{r.kernel(touch(), on(Present, a))}
		}},
	} {
		t.Run(test.name, func(t *testing.T) {
			r := newRig(t)
			a := r.array(6)
			copy(a, array{0, 1, 2, 3, 4, 5})
			directives := test.directives(r, a)
			r.must(directives[:len(directives)-1]...)
			err := r.try(directives[len(directives)-1])
			if test.failure != "" && (err == nil || !strings.Contains(err.Error(), test.failure)) {
				t.Errorf("got %v, want %q", err, test.failure)
			}
			if test.failure == "" && (err != nil || !slices.Equal(a, test.want)) {
				t.Errorf("got %v and %v, want %v", a, err, test.want)
			}
		})
	}
}

func TestEachSideKeepsItsDescriptor(t *testing.T) {
	r := newRig(t)
	parent, child := r.array(3), r.array(2)
	address := func(a array) uintptr { return uintptr(unsafe.Pointer(&a[0])) }
	parent[1] = int64(address(child))
	component := func(kind int, action Action) *directive {
		d := newDirective(kind, on(action, child))
		o := &d.operands[0]
		o.holder, o.descriptorOffset, o.descriptorSize = d.push(Value{Address: address(parent)}), 8, 8
		return d
	}
	r.must(enterData(on(CopyIn, parent)), component(siteEnterData, CopyIn), component(siteEnterData, Attach), component(siteExitData, Detach))
	parent[0], parent[2] = 5, 6
	r.must(update(on(UpdateDevice, parent)), update(on(UpdateSelf, parent)))

	deviceParent, _ := r.DevicePointer(address(parent))
	deviceChild, _ := r.DevicePointer(address(child))
	onDevice := native.At[[3]int64](deviceParent)
	if *onDevice != [3]int64{5, int64(deviceChild), 6} || parent[1] != int64(address(child)) {
		t.Errorf("attached: the device has %v and the host %v", *onDevice, parent)
	}
	r.must(component(siteExitData, Delete))
	if onDevice[1] != parent[1] {
		t.Errorf("detached: the device has %v and the host %v", *onDevice, parent)
	}
}
