package cuda

import (
	"fmt"
	"unsafe"

	"gangway/internal/rt/device"
	"gangway/internal/rt/native"
)

// gpu is a card, or a slice of one.
type gpu struct {
	context
	card            *card
	multiprocessors int
	mailbox         uintptr
	staging         staging
}

// function is a loaded kernel.
type function struct {
	handle   uintptr
	resident int64 // how many of its blocks run at once
}

func (g *gpu) Threads() int                      { return g.multiprocessors * g.card.threadsPerSM }
func (g *gpu) Alloc(size int64) (uintptr, error) { return g.card.pool.alloc(size) }
func (g *gpu) Free(address uintptr, size int64)  { g.card.pool.free(address, size) }
func (g *gpu) Mailbox() uintptr                  { return g.mailbox }

func (g *gpu) FreeMemory() int64 {
	var total uintptr
	free, _ := g.create(cuMemGetInfo, uintptr(unsafe.Pointer(&total))) // a broken device has none
	return int64(free) + g.card.pool.idleBytes()
}

// Load returns a []function.
func (g *gpu) Load(program *device.Program, facts uint32) (device.Code, error) {
	image, err := g.compile(program, facts)
	if err == nil && program.Allocates {
		err = g.card.growHeap()
	}
	if err == nil && program.Recurses {
		err = g.card.growStack()
	}
	if err != nil {
		return nil, err
	}
	module, err := g.create(cuModuleLoadData, uintptr(unsafe.Pointer(&image[0])))
	if err != nil {
		return nil, fmt.Errorf("the kernels do not load: %w", err)
	}
	functions := make([]function, len(program.Kernels))
	for i, kernel := range program.Kernels {
		handle, err := g.create(cuModuleGetFunction, module, uintptr(unsafe.Pointer(native.CString(kernel.Name))))
		if err != nil {
			return nil, fmt.Errorf("kernel %s does not load: %w", kernel.Name, err)
		}
		blocks, err := g.create(cuOccupancyMaxActiveBlocks, handle, uintptr(kernel.BlockThreads), 0)
		if err != nil {
			return nil, err
		}
		if blocks == 0 {
			return nil, fmt.Errorf("the kernel needs too much for %d threads in a gang", kernel.BlockThreads)
		}
		functions[i] = function{handle, int64(blocks) * int64(g.multiprocessors)}
	}
	return functions, nil
}

func (g *gpu) compile(program *device.Program, facts uint32) ([]byte, error) {
	p := g.card.platform
	arch, err := p.compiler.Arch(g.card.capability)
	if err != nil {
		return nil, err
	}
	var options []string
	if program.FastMath {
		options = append(options, "--use_fast_math")
	}
	if program.NoFMA {
		options = append(options, "--fmad=false")
	}
	image, err := p.cache.Compile(program.Source(facts), arch, options)
	if err != nil {
		return nil, fmt.Errorf("the generated CUDA does not compile, which is a fault in Gangway; please report it: %w", err)
	}
	return image, nil
}

func (g *gpu) NewStream(func(device.Output)) (device.Stream, error) {
	s := &stream{gpu: g}
	var err error
	if s.handle, err = g.create(cuStreamCreate, 0); err != nil {
		return nil, err
	}
	s.event, err = g.create(cuEventCreate, eventWithoutTiming)
	return s, err
}
