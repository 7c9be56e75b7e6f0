package cpu

import (
	"runtime"
	"sync"

	"gangway/internal/rt/device"
)

// maxRunners is how many queued kernels a device runs at once.
const maxRunners = 4

// runners are the threads that run a device's queued kernels. OpenMP keeps a team
// for every thread that has ever forked, so kernels may not run on just any of Go's.
type runners struct {
	slots chan struct{}
	mu    sync.Mutex
	idle  []chan *device.Launch // the last has the warmest team
}

func newRunners() *runners { return &runners{slots: make(chan struct{}, maxRunners)} }

// run runs a launch on one of the threads and waits for it.
func (r *runners) run(l *device.Launch) {
	r.slots <- struct{}{}
	runner := r.take()
	runner <- l
	<-runner
	r.mu.Lock()
	r.idle = append(r.idle, runner)
	r.mu.Unlock()
	<-r.slots
}

// take returns a channel that accepts a launch and hands it back when it has run.
func (r *runners) take() chan *device.Launch {
	r.mu.Lock()
	defer r.mu.Unlock()
	if last := len(r.idle) - 1; last >= 0 {
		runner := r.idle[last]
		r.idle = r.idle[:last]
		return runner
	}
	runner := make(chan *device.Launch)
	go func() {
		runtime.LockOSThread()
		for l := range runner {
			runKernels(l)
			runner <- l
		}
	}()
	return runner
}
