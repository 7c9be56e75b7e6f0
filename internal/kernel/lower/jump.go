package lower

import (
	"fmt"
	"slices"

	"gangway/internal/acc/directive"
	"gangway/internal/diag"
	"gangway/internal/fortran/syntax"
	"gangway/internal/kernel/ir"
)

// A label is a place that may be jumped to. It is emitted only if it is.
type label struct {
	ir.Label
	number int // of a statement label, or 0
	depth  int // how many constructs are open where it stands
	used   bool
}

// A construct is an open do loop or named construct.
type construct struct {
	name        string
	next, after *label  // next is nil unless it is a loop
	index       *ir.Var // of a counted loop
	plan        *plan   // of the outermost loop under a directive
	level       ir.Level
	gangDim     int
	// parallel marks a loop that a directive shares out, so that no jump may leave it.
	parallel bool
	left     bool // some jump leaves it
}

func (u *unit) newLabel(name string) *label {
	return &label{Label: ir.Label{At: u.here(), Name: name}, depth: len(u.constructs)}
}

// place emits l if something has jumped to it.
func (u *unit) place(l *label) {
	if l.used {
		u.emit(&l.Label)
	}
}

// open runs lower inside a construct that exit can leave.
func (u *unit) open(c *construct, lower func()) {
	c.after = u.newLabel("done")
	outer := u.constructs
	u.constructs = append(slices.Clip(outer), c)
	u.scoped(lower)
	u.constructs = outer
	u.place(c.after)
}

// iterate emits the body of the innermost open loop.
func (u *unit) iterate(s *syntax.Do) {
	c := u.constructs[len(u.constructs)-1]
	c.next = u.newLabel("next")
	u.scoped(func() { u.statements(s.Body, s.End) })
	u.place(c.next)
}

func (u *unit) isOpenIndex(v *ir.Var) bool {
	return slices.ContainsFunc(u.constructs, func(c *construct) bool { return c.index == v })
}

func (u *unit) jump(l *label) {
	for _, c := range u.constructs[l.depth:] {
		if c.left = true; c.parallel {
			panic(diag.Errorf(u.pos, "this jump leaves a loop whose iterations run in parallel").
				WithNote(c.after.Pos, "the loop is here").
				WithHelp("put seq on the loop's directive, or set a flag and let the loop finish"))
		}
	}
	l.used = true
	u.emit(&ir.Goto{At: u.here(), Target: &l.Label})
}

// leave lowers exit, or cycle if next is set.
func (u *unit) leave(name string, next bool) {
	for _, c := range slices.Backward(u.constructs) {
		switch {
		case name != c.name && name != "" || c.next == nil && (name == "" || next):
		case next:
			u.jump(c.next)
			return
		default:
			u.jump(c.after)
			return
		}
	}
	panic(jumpsOut(u.pos))
}

func jumpsOut(pos diag.Pos) *diag.Diagnostic {
	return diag.Errorf(pos, "a jump may not leave a compute region").WithHelp("set a flag in the region, and test it afterwards")
}

func (u *unit) goTo(number int) {
	for _, l := range slices.Backward(u.labels) {
		if l.number == number {
			u.jump(l)
			return
		}
	}
	if u.region != nil && !u.region.labels[number] {
		panic(jumpsOut(u.pos))
	}
	panic(unsupported(u.pos, "a jump to label %d, inside a construct that does not hold the jump,", number).
		WithHelp("move the label out of the construct"))
}

// statements lowers a list. end is the statement that closes it, whose label stands after the last.
func (u *unit) statements(stmts []syntax.Stmt, end *syntax.Marker) {
	outer := u.labels
	u.labels = slices.Clip(outer)
	here := map[int]*label{}
	add := func(number int) {
		if number != 0 && here[number] == nil {
			here[number] = u.newLabel(fmt.Sprint("label", number))
			here[number].number = number
			u.labels = append(u.labels, here[number])
		}
	}
	for _, s := range stmts {
		before, after := labelsOf(s)
		add(before)
		add(after)
	}
	last := 0
	if end != nil {
		last = end.Label
	}
	add(last)

	// A label is emitted once all its jumps, forward and back, are known.
	var lowered [][]ir.Stmt
	for _, s := range stmts {
		lowered = append(lowered, u.nested(func() { u.try(s.Pos(), func() { u.statement(s) }) }))
	}
	place := func(number int) {
		if l := here[number]; l != nil {
			u.place(l)
			delete(here, number)
		}
	}
	for i, s := range stmts {
		before, after := labelsOf(s)
		place(before)
		u.emit(lowered[i]...)
		place(after)
	}
	place(last)
	u.labels = outer
}

// labelsOf returns the labels that stand just before s and just after it.
func labelsOf(s syntax.Stmt) (before, after int) {
	var end *syntax.Marker
	switch s := s.(type) {
	case *directive.Construct:
		if s.Label == 0 && len(s.Body) > 0 {
			return s.Body[0].Info().Label, 0
		}
	case *syntax.If:
		end = s.End
	case *syntax.Select:
		end = s.End
	case *syntax.Block:
		end = s.End
	case *syntax.Associate:
		end = s.End
	}
	if end != nil {
		after = end.Label
	}
	return s.Info().Label, after
}

// labelsIn returns the statement labels inside a compute construct.
func labelsIn(c *directive.Construct) set[int] {
	labels := set[int]{}
	syntax.InspectAll(c.Body, func(n syntax.Node) bool {
		if s, ok := n.(syntax.Stmt); ok {
			labels[s.Info().Label] = true
		}
		return true
	})
	return labels
}
