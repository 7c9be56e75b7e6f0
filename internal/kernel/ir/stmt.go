package ir

import "gangway/internal/diag"

// A Stmt is a statement.
type Stmt interface{ Position() diag.Pos }

// At is the place in the user's source that a statement comes from.
type At struct{ Pos diag.Pos }

// Position implements [Stmt].
func (a At) Position() diag.Pos { return a.Pos }

// An Assign stores Value in Target. Elements of class Bytes are copied whole, and
// may be the same element.
type Assign struct {
	At
	Target Place
	Value  Expr
}

// An If runs one of its branches.
type If struct {
	At
	Cond       Expr
	Then, Else []Stmt
}

// A Loop is Fortran's counted do loop: First, Last and Step have Index's type and
// are evaluated once, and afterwards Index is one step past its last value.
type Loop struct {
	At
	Index             *Var
	First, Last, Step Expr
	Body              []Stmt
	Clauses           Clauses
}

// Clauses hold what is said of a loop, by a directive or by the language. The zero
// value is an unmarked loop. A private array is a [Local] around the loop's body
// (the innermost body, if collapsed).
type Clauses struct {
	Origin Origin
	// Order already follows the defaults: a loop directive in a parallel region or a
	// routine is Independent unless it says otherwise. The loops that a collapse or
	// tile clause takes in have the Origin and Order of the outermost one.
	Order                Order
	Gang, Worker, Vector bool
	GangDim              int    // the gang clause's dim, or 0
	Collapse             int    // on the outermost loop: how many it takes in, itself included; or 0
	Private              []*Var // fresh variables that stand for the listed scalars inside the loop
	Reductions           []Reduction
}

// Origin says what a loop was in the source.
type Origin uint8

// The origins of loops.
const (
	PlainDo     Origin = iota
	Directed           // a do loop under a loop directive
	ArraySyntax        // an array expression, where, forall or a reducing intrinsic
	Internal           // a detail of lowering, such as a string copy; no remark mentions it
)

// Order says whether iterations may run in parallel.
type Order uint8

// The orders.
const (
	Auto        Order = iota // only if analysis proves it
	Independent              // yes, apart from the loop's reductions
	Sequential               // no
)

// A Reduction names a variable that the body updates with Op, under its usual
// identity: running the loop in order is correct with no further step.
type Reduction struct {
	Op    Op   // Add, Mul, Min, Max, BitAnd, BitOr, BitXor, And, Or, Eqv or Neqv
	Var   *Var // or else
	Array *Array
	// Section limits an array's reduction to these bounds. Nil means all of it.
	Section []Range
}

// A Range is the subscripts from First to Last.
type Range struct{ First, Last Expr }

// A Repeat runs its body until a jump leaves it.
type Repeat struct {
	At
	Body []Stmt
}

// A Label is a statement that jumps can reach from its own list or a nested one.
type Label struct {
	At
	Name string
}

// A Goto jumps to a label.
type Goto struct {
	At
	Target *Label
}

// A Local gives Array, made by [NewLocalArray], fresh storage while Body runs.
type Local struct {
	At
	Array *Array
	// Limit, if not nil, bounds the number of elements from above and reads only the
	// shapes of the region's inputs. It lets storage be set aside before the launch
	// when the true size is known only on the device.
	Limit Expr
	Body  []Stmt
	// StackBytes is the scheduler's answer: the room to take on the stack, or 0 for the heap.
	StackBytes int64
	// SpareBytes is room on the stack that serves instead of the heap when it is enough.
	SpareBytes int64
	// OfBlock, which only the scheduler sets, makes that room common to a block's threads.
	OfBlock bool
}

// A Call runs a device routine.
type Call struct {
	At
	Callee *Routine
	Args   []Expr
	Result *Var // nil unless the callee has one
	// Touches lists all that the callee may read or write through its arguments.
	Touches []Touch
	// Pure promises that the callee has no other effect, though it may read globals.
	Pure bool
}

// A Touch is a callee's access to a Var whose address it is given, or to a Part.
type Touch struct {
	Var         *Var
	Part        Part
	Read, Write bool // Write alone, on a Var, means that its old value is lost
}

// An Atomic does "Old = Target; Target = Value" in one step. Value reads Old, not
// Target, and no other memory; if it is nil, nothing is stored.
type Atomic struct {
	At
	Target Place
	Old    *Var
	Value  Expr
}

// A Send appends one record to the channel through which kernels print and stop.
// The payload is Length bytes at the address Value or, with no Length, Value itself;
// it is empty with no Value. SendBegin assigns Ticket, an Int4, and takes its payload
// from Pos. SendStop, SendErrorStop and SendFault do not return.
type Send struct {
	At
	Tag           Tag
	Ticket        *Var
	Value, Length Expr
}

// A Tag is the kind of a record, spelt as in the ABI.
type Tag string

// The tags.
const (
	SendBegin     Tag = "GW_BEGIN"
	SendUnit      Tag = "GW_UNIT"
	SendFormat    Tag = "GW_FORMAT"
	SendNoAdvance Tag = "GW_NO_ADVANCE"
	SendInteger   Tag = "GW_INTEGER"
	SendReal      Tag = "GW_REAL"
	SendComplex   Tag = "GW_COMPLEX"
	SendLogical   Tag = "GW_LOGICAL"
	SendCharacter Tag = "GW_CHARACTER"
	SendEndOutput Tag = "GW_END_OUTPUT"
	SendStop      Tag = "GW_STOP"
	SendErrorStop Tag = "GW_ERROR_STOP"
	SendFault     Tag = "GW_FAULT"
)

// Ends reports whether a record with this tag ends the program.
func (t Tag) Ends() bool { return t == SendStop || t == SendErrorStop || t == SendFault }
