package rt

import (
	"io"
	"slices"
	"testing"
	"unsafe"

	"gangway/internal/rt/cpu"
	"gangway/internal/rt/device"
	"gangway/internal/rt/native"
)

// rig is a runtime on emulated devices whose kernels are Go functions.
type rig struct {
	testing.TB
	*Thread
	kernels *kernels
}

// kernels is a platform that runs a Go function for each program.
type kernels struct {
	device.Platform
	isGPU  bool
	bodies map[*device.Program]func(args []uint64)
}

type kernelDevice struct {
	device.Device
	kernels *kernels
}

type kernelStream struct{ device.Stream }

func (k *kernels) Describe(number int) device.Properties {
	p := k.Platform.Describe(number)
	p.IsGPU = k.isGPU
	return p
}

func (k *kernels) Start(number int) (device.Device, error) {
	d, err := k.Platform.Start(number)
	return kernelDevice{d, k}, err
}

func (d kernelDevice) Load(p *device.Program, _ uint32) (device.Code, error) {
	return d.kernels.bodies[p], nil
}

func (d kernelDevice) NewStream(halted func(device.Output)) (device.Stream, error) {
	s, err := d.Device.NewStream(halted)
	return kernelStream{s}, err
}

func (kernelStream) Launch(l *device.Launch) error {
	l.Code.(func([]uint64))(l.Args)
	return nil
}

func newRig(t testing.TB) rig {
	k := &kernels{Platform: cpu.New(cpu.Options{Emulated: true, Devices: 2, Threads: 1}), bodies: map[*device.Program]func([]uint64){}}
	r := New(Options{Accelerators: k, Host: cpu.New(cpu.Options{Devices: 1, Threads: 1}), Warnings: io.Discard})
	return rig{t, r.NewThread(true), k}
}

// array is a host array of rank 1, with elements numbered from 0.
type array []int64

func (r rig) array(size int) array {
	address := native.AllocZeroed(8 * int64(size))
	r.Cleanup(func() { native.Free(address) })
	return unsafe.Slice(native.At[int64](address), size)
}

// clause is an action on an array, or on a section given as lower, upper and stride.
type clause struct {
	action  Action
	flags   uint32
	data    array
	section []int64
}

func on(action Action, data array, section ...int64) clause { return clause{action, 0, data, section} }

func (c clause) with(flags uint32) clause {
	c.flags = flags
	return c
}

// directive is a site with its values.
type directive struct {
	*Site
	values []Value
}

func newDirective(kind int, clauses ...clause) *directive {
	d := &directive{Site: &Site{where: "f.f90:7", directive: "test", kind: kind, async: none, device: none, deviceType: none}}
	for _, c := range clauses {
		v := Value{Address: uintptr(unsafe.Pointer(unsafe.SliceData(c.data))), Rank: 1}
		v.Dims[0] = Bounds{1, 0, int64(len(c.data)) - 1}
		o := operand{name: "a", action: c.action, flags: c.flags, value: d.push(v), rank: 1, elementSize: 8, holder: none}
		if c.section != nil {
			s := slices.Concat(c.section, []int64{1})
			o.section = []subscript{{d.push(Value{Integer: s[0]}), d.push(Value{Integer: s[1]}), d.push(Value{Integer: s[2]})}}
		}
		d.operands = append(d.operands, o)
	}
	return d
}

func (d *directive) push(v Value) int32 {
	d.values = append(d.values, v)
	return int32(len(d.values) - 1)
}

func (d *directive) queued(number int64) *directive {
	d.flags |= flagAsync
	d.async = d.push(Value{Integer: number})
	return d
}

// kernel makes a compute construct whose body gets the first clause's array on the device.
func (r rig) kernel(body func(array), clauses ...clause) *directive {
	const contextWords = int(unsafe.Sizeof(device.Context{}) / 8)
	d := newDirective(siteCompute, clauses...)
	d.program = &program{words: contextWords, usefulFacts: allFacts, plan: func(*device.Launch) {}}
	for i := range clauses {
		d.program.inputs = append(d.program.inputs, input{item: i, word: d.program.words})
		d.program.words += viewWords + dimWords
	}
	r.kernels.bodies[&d.program.Program] = func(args []uint64) {
		view := args[contextWords:]
		body(unsafe.Slice(native.At[int64](uintptr(view[0])), view[viewWords+1]))
	}
	return d
}

func (r rig) try(d *directive) error { return r.Execute(d.Site, d.values) }

func (r rig) must(directives ...*directive) {
	r.Helper()
	for _, d := range directives {
		if err := r.try(d); err != nil {
			r.Error(err)
		}
	}
}

func enterData(clauses ...clause) *directive { return newDirective(siteEnterData, clauses...) }
func exitData(clauses ...clause) *directive  { return newDirective(siteExitData, clauses...) }
func update(clauses ...clause) *directive    { return newDirective(siteUpdate, clauses...) }

func waitAll() *directive {
	d := newDirective(siteWait)
	d.flags = flagWaitAll
	return d
}

func increment(a array) {
	for i := range a {
		a[i]++
	}
}
