package analysis

import (
	"math/big"
	"slices"

	"gangway/internal/kernel/ir"
)

// Liveness says, for each point of some code, which variables may be read before
// they are next assigned.
type Liveness struct {
	bits    map[*ir.Var]int
	entry   *big.Int
	after   map[ir.Stmt]*big.Int
	heads   map[ir.Stmt]*big.Int // at each label, and at the top of each loop's body
	changed bool
}

// Live analyses body, given the variables that are needed at its end. A jump out of
// body needs none.
func Live(body []ir.Stmt, atEnd []*ir.Var) *Liveness {
	l := &Liveness{bits: map[*ir.Var]int{}, after: map[ir.Stmt]*big.Int{}, heads: map[ir.Stmt]*big.Int{}}
	for l.changed = true; l.changed; {
		l.changed = false
		l.entry = l.list(body, l.with(new(big.Int), atEnd, 1))
	}
	return l
}

// AtEntry reports whether the code may read the value that v had before it.
func (l *Liveness) AtEntry(v *ir.Var) bool { return l.has(l.entry, v) }

// After reports whether v is needed when control passes from s to the next statement.
func (l *Liveness) After(s ir.Stmt, v *ir.Var) bool { return l.has(l.after[s], v) }

func (l *Liveness) has(set *big.Int, v *ir.Var) bool {
	bit, ok := l.bits[v]
	return ok && set != nil && set.Bit(bit) == 1
}

func (l *Liveness) list(body []ir.Stmt, live *big.Int) *big.Int {
	for _, s := range slices.Backward(body) {
		l.after[s] = live
		live = l.with(l.with(l.through(s, live), varsWritten(s), 0), varsRead(s), 1)
	}
	return live
}

// through returns what is live once s has evaluated and assigned its own operands.
func (l *Liveness) through(s ir.Stmt, after *big.Int) *big.Int {
	switch s := s.(type) {
	case *ir.If:
		return union(l.list(s.Then, after), l.list(s.Else, after))
	case *ir.Local:
		return l.list(s.Body, after)
	case *ir.Loop:
		return union(after, l.grow(s, l.list(s.Body, union(after, l.head(s)))))
	case *ir.Repeat:
		return l.grow(s, l.list(s.Body, l.head(s)))
	case *ir.Label:
		return l.grow(s, after)
	case *ir.Goto:
		return l.head(s.Target)
	case *ir.Send:
		if s.Tag.Ends() {
			return new(big.Int)
		}
	}
	return after
}

func (l *Liveness) head(s ir.Stmt) *big.Int {
	if set, ok := l.heads[s]; ok {
		return set
	}
	return new(big.Int)
}

func (l *Liveness) grow(s ir.Stmt, live *big.Int) *big.Int {
	if live.Cmp(l.head(s)) != 0 {
		l.heads[s], l.changed = live, true
	}
	return live
}

// with returns a copy of set in which the bits of vars have the given value.
func (l *Liveness) with(set *big.Int, vars []*ir.Var, value uint) *big.Int {
	set = new(big.Int).Set(set)
	for _, v := range vars {
		if _, ok := l.bits[v]; !ok {
			l.bits[v] = len(l.bits)
		}
		set.SetBit(set, l.bits[v], value)
	}
	return set
}

func union(a, b *big.Int) *big.Int { return new(big.Int).Or(a, b) }
