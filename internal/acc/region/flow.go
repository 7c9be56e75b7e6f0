package region

import (
	"slices"

	"gangway/internal/acc/directive"
	"gangway/internal/fortran/syntax"
)

// A flow is the liveness of one name throughout one unit, found by walking it backwards
// until nothing changes.
type flow struct {
	*liveness
	name      string
	atExit    bool
	atEntry   bool
	liveAfter map[syntax.Stmt]bool
	atLabel   map[int]bool
	atHead    map[syntax.Stmt]bool // where a loop's next iteration starts
	enclosing []syntax.Stmt
	// anywhere says that the name is live somewhere, for branches whose target is unknown.
	anywhere, changed bool
}

func (l *liveness) flow(u *syntax.Unit, name string, atExit bool) *flow {
	key := flowKey{u, name, atExit}
	if f, ok := l.flows[key]; ok {
		return f
	}
	f := &flow{liveness: l, name: name, atExit: atExit, changed: true, liveAfter: map[syntax.Stmt]bool{},
		atLabel: map[int]bool{u.End.Label: atExit}, atHead: map[syntax.Stmt]bool{}}
	for f.changed {
		f.changed = false
		f.atEntry = f.block(u.Body, atExit)
	}
	l.flows[key] = f
	return f
}

// crossesCall reports whether the name may be live when one of host's contained procedures returns.
func (f *flow) crossesCall(host *syntax.Unit) bool {
	for s, live := range f.liveAfter {
		for _, inner := range host.Contains {
			if inner.Name == nil || !live && !f.reads(s) {
				continue
			}
			if slices.ContainsFunc(ownParts(s), func(n syntax.Node) bool { return f.mentioned(n)[inner.Name.Name] }) {
				return true
			}
		}
	}
	// It may also be called under the name of a generic, a pointer or an operator.
	for _, inner := range host.Contains {
		named := func(s syntax.Stmt) bool { return inner.Name != nil && f.mentioned(s)[inner.Name.Name] }
		if f.anywhere && slices.ContainsFunc(host.Spec, named) {
			return true
		}
	}
	return false
}

func (f *flow) reads(nodes ...syntax.Node) bool {
	return slices.ContainsFunc(nodes, func(n syntax.Node) bool { return n != nil && f.mentioned(n)[f.name] })
}

// raise sets a fact that earlier passes may have relied on.
func raise[K comparable](f *flow, facts map[K]bool, key K, live bool) {
	if live && !facts[key] {
		facts[key], f.changed = true, true
	}
}

// block returns whether the name is live before stmts, given whether it is after them.
func (f *flow) block(stmts []syntax.Stmt, live bool) bool {
	// An assignment between two OpenMP directives may be to a private copy, or on another thread.
	pastOpenMP := false
	for i, s := range slices.Backward(stmts) {
		f.liveAfter[s] = live
		live = f.stmt(s, live)
		if _, ok := s.(*syntax.OmpLine); ok {
			// A loop's directive need not have an end directive.
			live = live || pastOpenMP || i+1 < len(stmts) && f.liveAfter[stmts[i+1]]
			pastOpenMP = live
		}
		if label := s.Info().Label; label != 0 {
			raise(f, f.atLabel, label, live)
		}
		if live && !f.anywhere {
			f.anywhere, f.changed = true, true
		}
	}
	return live
}

func (f *flow) stmt(s syntax.Stmt, after bool) bool {
	reads := f.reads(ownParts(s)...)
	branches := slices.ContainsFunc(targets(s), func(label int) bool { return f.atLabel[label] })
	switch s := s.(type) {
	case *syntax.Assign:
		if target, ok := s.LHS.(*syntax.Ident); ok && target.Name == f.name {
			return f.reads(s.RHS)
		}
	case *syntax.Goto, *syntax.ArithmeticIf:
		return reads || branches
	case *syntax.Return:
		return reads || f.atExit
	case *syntax.Stop:
		return reads
	case *syntax.Exit:
		i := leaves(s, f.enclosing)
		return i < 0 || f.liveAfter[f.enclosing[i]]
	case *syntax.Cycle:
		i := leaves(s, f.enclosing)
		return i < 0 || f.atHead[f.enclosing[i]]
	case *syntax.BadStmt, *syntax.OtherStmt, *syntax.Include:
		return reads || after || f.anywhere || f.atExit
	}
	if Blocks(s) == nil {
		return reads || after || branches
	}
	f.enclosing = append(f.enclosing, s)
	live := f.construct(s, after)
	f.enclosing = f.enclosing[:len(f.enclosing)-1]
	return reads || live
}

// construct returns whether the name is live once the construct's own expressions are evaluated.
func (f *flow) construct(s syntax.Stmt, after bool) bool {
	if loop, ok := s.(*syntax.Do); ok {
		return f.loop(loop, after)
	}
	if end := endOf(s); end != nil && end.Label != 0 {
		raise(f, f.atLabel, end.Label, after)
	}
	live := false
	for _, body := range Blocks(s) {
		live = f.block(body, after) || live
	}
	switch s := s.(type) {
	case *syntax.If:
		return live || after && s.Branches[len(s.Branches)-1].Cond != nil
	case *syntax.Forall:
		return after || live && !declaresIndex(s.Concurrent, f.name)
	case *directive.Construct:
		if s.Directive.Kind == directive.Data {
			return live
		}
		if f.isPrivate(s.Directive) && s.Loop() == nil {
			return after
		}
	}
	// The construct may be skipped, or assign a copy or another variable of the same name.
	return live || after
}

func (f *flow) loop(s *syntax.Do, after bool) bool {
	raise(f, f.atHead, syntax.Stmt(s), after || f.reads(s.While))
	if s.End != nil && s.End.Label != 0 {
		raise(f, f.atLabel, s.End.Label, f.atHead[s])
	}
	body := f.block(s.Body, f.atHead[s])
	if n := len(f.enclosing); n > 1 {
		if c, ok := f.enclosing[n-2].(*directive.Construct); ok && c.Loop() == s && f.isPrivate(c.Directive) {
			return after
		}
	}
	if declaresIndex(s.Concurrent, f.name) {
		return after
	}
	raise(f, f.atHead, syntax.Stmt(s), body)
	return f.atHead[s] && (s.Var == nil || s.Var.Name != f.name)
}

func (f *flow) isPrivate(d *directive.Directive) bool {
	for _, c := range d.All(directive.Private) {
		if slices.ContainsFunc(c.Vars, func(e syntax.Expr) bool { return syntax.Format(e) == f.name }) {
			return true
		}
	}
	return false
}

func declaresIndex(c *syntax.Concurrent, name string) bool {
	return c != nil && slices.ContainsFunc(c.Indices, func(i *syntax.Index) bool { return i.Var.Name == name })
}

// ownParts returns the parts of s that are evaluated apart from the statements in it.
func ownParts(s syntax.Stmt) []syntax.Node {
	var parts []syntax.Node
	concurrent := func(c *syntax.Concurrent) {
		if c != nil {
			parts = append(parts, c.Mask)
			for _, i := range c.Indices {
				parts = append(parts, i.Lo, i.Hi, i.Step)
			}
			for _, l := range c.Locality {
				parts = append(parts, l)
			}
		}
	}
	branches := func(list []*syntax.Branch) {
		for _, b := range list {
			parts = append(parts, b.Cond)
		}
	}
	switch s := s.(type) {
	case *syntax.If:
		branches(s.Branches)
	case *syntax.Where:
		branches(s.Branches)
	case *syntax.Do:
		parts = append(parts, s.Lo, s.Hi, s.Step, s.While)
		concurrent(s.Concurrent)
	case *syntax.Forall:
		concurrent(s.Concurrent)
	case *syntax.Select:
		parts = append(parts, s.Selector)
	case *syntax.Block:
		for _, decl := range s.Spec {
			parts = append(parts, decl)
		}
	case *syntax.Associate:
		for _, alias := range s.Aliases {
			parts = append(parts, alias.Value)
		}
	case *directive.Construct:
		parts = append(parts, s.Directive)
	default:
		parts = append(parts, s)
	}
	return parts
}
