package region

import (
	"maps"
	"slices"

	"gangway/internal/acc/directive"
	"gangway/internal/diag"
	"gangway/internal/fortran/sema"
	"gangway/internal/fortran/syntax"
)

// A device copy that outlives its host memory would pass for the next variable at that address.
// A queued copy that outlives it would overwrite that variable. So the host reports the end of
// the variables that the file's directives may leave in either state.

// dynamicNames returns the last names of the variables in the directives of some kinds.
func dynamicNames[N syntax.Node](nodes []N, kinds ...directive.Kind) nameSet {
	names := nameSet{}
	syntax.InspectAll(nodes, func(n syntax.Node) bool {
		if d, ok := n.(*directive.Directive); ok && slices.Contains(kinds, d.Kind) {
			for _, c := range d.Clauses {
				for _, v := range c.Vars {
					names[lastName(v)] = true
				}
			}
		}
		_, isExpr := n.(syntax.Expr)
		return !isExpr
	})
	return names
}

func lastName(e syntax.Expr) string {
	switch e := e.(type) {
	case *syntax.Apply:
		return lastName(e.X)
	case *syntax.Component:
		return e.Name.Name
	}
	return syntax.Format(e)
}

// queuedNames has what queued directives may copy to the host: the last names of the variables
// that their clauses copy out, and the names that they assign, which count only for aggregates.
type queuedNames struct{ listed, assigned nameSet }

func findQueued(units []*syntax.Unit) queuedNames {
	names := queuedNames{nameSet{}, nameSet{}}
	copying := []directive.ClauseKind{directive.Copy, directive.Copyout, directive.Self, directive.Reduction}
	syntax.InspectAll(units, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *directive.Construct:
			if n.Directive.Find(directive.Async) != nil && n.Directive.Kind.Compute() != "" {
				maps.Copy(names.assigned, assignedNames(n))
			}
		case *directive.Directive:
			for _, c := range n.Clauses {
				for _, v := range c.Vars {
					if n.Find(directive.Async) != nil && slices.Contains(copying, c.Kind) {
						names.listed[lastName(v)] = true
					}
				}
			}
		case syntax.Expr:
			return false
		}
		return true
	})
	return names
}

// An ending is a site that reports the end of some variables. It is made for the first.
type ending struct {
	*analyzer
	at    diag.Pos
	scope *sema.Scope
	site  *Site
}

// add reports an object if it is to be unmapped, or if queued copies may yet write it.
func (e *ending) add(object syntax.Expr, unmap bool, queued queuedNames) {
	name := lastName(object)
	if !unmap && !queued.listed[name] && !queued.assigned[name] {
		return
	}
	v, err := e.designated(object, e.scope)
	if err != nil || hasCalls(object, e.scope) {
		return
	}
	action := Present
	// A final subroutine may still use the device's copy.
	if unmap && !v.typ.Class && (v.typ.Category != sema.Derived || !v.typ.Derived.Finalized) {
		action = Delete
	} else if !queued.listed[name] && !v.isAggregate() {
		return
	}
	if e.site == nil {
		e.site = e.newSite(ForgetSite, e.at, "deallocate")
	}
	e.site.add(v, action)
}

func (a *analyzer) forgetDeallocated(stmt *syntax.Deallocate, scope *sema.Scope) {
	e := &ending{analyzer: a, at: stmt.Pos(), scope: scope}
	for _, object := range stmt.Objects {
		e.add(object, a.dynamic[lastName(object)], a.queued)
	}
	if e.site != nil {
		a.Before[stmt] = append(a.Before[stmt], e.site)
	}
}

// forgetLocals reports a procedure's locals at its end. Of those that it enters and never exits, the
// allocatable and automatic ones are unmapped. Old programs expect the others to be static.
func (a *analyzer) forgetLocals(u *syntax.Unit, env *environment) {
	if u.Kind == syntax.Program || slices.ContainsFunc(u.Body, func(s syntax.Stmt) bool { _, ok := s.(*syntax.Entry); return ok }) {
		return
	}
	all := []*syntax.Unit{u}
	entered, exited, queued := dynamicNames(u.Body, directive.EnterData), dynamicNames(all, directive.ExitData), findQueued(all)
	e, seen := &ending{analyzer: a, at: u.End.Pos(), scope: env.scope}, nameSet{}
	for _, entity := range Entities(u.Spec) {
		name := entity.Name.Name
		left := entered[name] && !exited[name]
		if seen[name] || !left && !queued.listed[name] && !queued.assigned[name] {
			continue
		}
		seen[name] = true
		sym := symbolOf(entity.Name, env.scope)
		if sym == nil || sym.Kind != sema.Variable || sym.Has(sema.Dummy|sema.Result|sema.Save|sema.Pointer|sema.CrayPointee) {
			continue
		}
		if _, fixed := sym.Shape.Count(); left && fixed && !sym.Has(sema.Allocatable) {
			a.errs.Add(diag.Warningf(entity.Pos(), "enter data maps the local variable %s, and no exit data here unmaps it", name).
				WithHelp("add an exit data or the save attribute, or the next variable at its address may get its device copy"))
			left = false
		}
		e.add(entity.Name, left, queued)
	}
	if e.site != nil {
		if a.Declares[u] == nil {
			a.Declares[u] = &Declare{}
		}
		a.Declares[u].Close, env.open = append(a.Declares[u].Close, e.site), append(env.open, e.site)
	}
}

// Entities returns what the declarations and attribute statements in spec name.
func Entities(spec []syntax.Stmt) []*syntax.Entity {
	var entities []*syntax.Entity
	for _, stmt := range spec {
		switch s := stmt.(type) {
		case *syntax.Decl:
			entities = append(entities, s.Entities...)
		case *syntax.AttrStmt:
			entities = append(entities, s.Entities...)
		}
	}
	return entities
}
