package directive

import "slices"

// A shape says what follows a directive.
type shape int

const (
	standAlone  shape = iota // nothing: it is an executable statement
	declarative              // nothing: it is part of the specifications
	block                    // statements, up to an end directive
	loop                     // a do loop
	atomic                   // one or two assignments
)

type clauses = []ClauseKind

// A rule says what a directive accepts. The counts in once and exclusive start
// afresh after each device_type clause.
type rule struct {
	shape     shape
	allowed   clauses   // any number of times
	once      clauses   // at most once
	exclusive []clauses // at most one of each set
	required  clauses   // at least one of these
	perDevice clauses   // may follow device_type; if empty, device_type is an ordinary clause
}

var (
	dataClauses = clauses{Copy, Copyin, Copyout, Create, NoCreate, Present, DevicePtr, Attach}
	sizeClauses = clauses{NumGangs, NumWorkers, VectorLength}
	loopClauses = clauses{Collapse, Gang, Worker, Vector, Seq, Independent, Auto, Tile}

	serialRule = rule{
		shape:     block,
		allowed:   slices.Concat(dataClauses, clauses{WaitClause, DeviceType, Private, FirstPrivate, Reduction}),
		once:      clauses{Async, If, Self, Default},
		perDevice: clauses{Async, WaitClause},
	}
	parallelRule = serialRule.with(rule{shape: block, once: sizeClauses, perDevice: sizeClauses})
	kernelsRule  = rule{
		shape:     block,
		allowed:   slices.Concat(dataClauses, clauses{WaitClause, DeviceType}),
		once:      parallelRule.once,
		perDevice: parallelRule.perDevice,
	}
	loopRule = rule{
		shape:     loop,
		allowed:   clauses{Private, Reduction, DeviceType},
		once:      loopClauses,
		exclusive: []clauses{{Seq, Independent, Auto}, {Seq, Gang}, {Seq, Worker}, {Seq, Vector}},
		perDevice: loopClauses,
	}
)

// rules has every directive, with its section in OpenACC 3.3.
var rules = map[Kind]rule{
	Parallel: parallelRule, // 2.5.1
	Serial:   serialRule,   // 2.5.2
	Kernels:  kernelsRule,  // 2.5.3
	Data: { // 2.6.5; like other compilers, we require no clause
		shape:     block,
		allowed:   slices.Concat(dataClauses, clauses{WaitClause, DeviceType}),
		once:      clauses{If, Async, Default},
		perDevice: clauses{Async, WaitClause},
	},
	EnterData: { // 2.6.6
		allowed:  clauses{Copyin, Create, Attach, WaitClause},
		once:     clauses{If, Async},
		required: clauses{Copyin, Create, Attach},
	},
	ExitData: { // 2.6.6
		allowed:  clauses{Copyout, Delete, Detach, WaitClause},
		once:     clauses{If, Async, Finalize},
		required: clauses{Copyout, Delete, Detach},
	},
	HostData: { // 2.8
		shape:    block,
		allowed:  clauses{UseDevice},
		once:     clauses{If, IfPresent},
		required: clauses{UseDevice},
	},
	Loop:         loopRule,                      // 2.9
	Cache:        {allowed: clauses{CacheList}}, // 2.10
	ParallelLoop: parallelRule.with(loopRule),   // 2.11
	SerialLoop:   serialRule.with(loopRule),
	KernelsLoop:  kernelsRule.with(loopRule),
	Atomic: { // 2.12
		shape:     atomic,
		once:      clauses{Read, Write, UpdateClause, Capture},
		exclusive: []clauses{{Read, Write, UpdateClause, Capture}},
	},
	Declare: { // 2.13
		shape:    declarative,
		allowed:  clauses{Copy, Copyin, Copyout, Create, Present, DevicePtr, DeviceResident, Link},
		required: clauses{Copy, Copyin, Copyout, Create, Present, DevicePtr, DeviceResident, Link},
	},
	Init:     {allowed: clauses{DeviceType}, once: clauses{DeviceNum, If}}, // 2.14.1
	Shutdown: {allowed: clauses{DeviceType}, once: clauses{DeviceNum, If}}, // 2.14.2
	Set: { // 2.14.3
		once:     clauses{DefaultAsync, DeviceNum, DeviceType, If},
		required: clauses{DefaultAsync, DeviceNum, DeviceType},
	},
	Update: { // 2.14.4
		allowed:   clauses{Self, Device, WaitClause, DeviceType},
		once:      clauses{Async, If, IfPresent},
		required:  clauses{Self, Device},
		perDevice: clauses{Async, WaitClause},
	},
	Routine: { // 2.15.1; with no level of parallelism, seq is meant
		shape:     declarative,
		allowed:   clauses{DeviceType},
		once:      clauses{Gang, Worker, Vector, Seq, Bind, NoHost},
		exclusive: []clauses{{Gang, Worker, Vector, Seq}},
		perDevice: clauses{Gang, Worker, Vector, Seq, Bind},
	},
	Wait: {once: clauses{WaitClause, Async, If}}, // 2.16.3
}

// with returns a rule that accepts the clauses of both, and has the other's shape.
func (r rule) with(other rule) rule {
	return rule{
		shape:     other.shape,
		allowed:   slices.Concat(r.allowed, other.allowed),
		once:      slices.Concat(r.once, other.once),
		exclusive: slices.Concat(r.exclusive, other.exclusive),
		perDevice: slices.Concat(r.perDevice, other.perDevice),
	}
}

func (r rule) accepted() clauses { return slices.Concat(r.allowed, r.once) }

func (r rule) excludes(a, b ClauseKind) bool {
	return slices.ContainsFunc(r.exclusive, func(set clauses) bool { return slices.Contains(set, a) && slices.Contains(set, b) })
}

// modifiers has the one modifier that a clause may take.
var modifiers = map[ClauseKind]Modifier{Copyin: ReadOnly, CacheList: ReadOnly, Copyout: Zero, Create: Zero, Collapse: Force}

// aliases are the older spellings of clauses.
var aliases = map[string]ClauseKind{
	"pcopy": Copy, "present_or_copy": Copy,
	"pcopyin": Copyin, "present_or_copyin": Copyin,
	"pcopyout": Copyout, "present_or_copyout": Copyout,
	"pcreate": Create, "present_or_create": Create,
	"dtype": DeviceType, "host": Self,
}
