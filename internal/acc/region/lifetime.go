package region

import (
	"slices"

	"gangway/internal/acc/directive"
	"gangway/internal/diag"
	"gangway/internal/fortran/sema"
	"gangway/internal/fortran/syntax"
)

// A device copy that outlives its host memory would pass for the next variable at that address.
// So the host reports the end of the variables that the file's directives may leave mapped.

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

// forget returns a site that drops the device copies of objects, or nil if there is no need.
func (a *analyzer) forget(at syntax.Node, objects []syntax.Expr, scope *sema.Scope) *Site {
	var s *Site
	for _, object := range objects {
		v, err := a.designated(object, scope)
		// A final subroutine may still use the device's copy.
		if err != nil || v.typ.Class || v.typ.Category == sema.Derived && v.typ.Derived.Finalized || hasCalls(object, scope) {
			continue
		}
		if s == nil {
			s = a.newSite(ForgetSite, at.Pos(), "deallocate")
		}
		s.add(v, Delete)
	}
	return s
}

func (a *analyzer) forgetDeallocated(stmt *syntax.Deallocate, scope *sema.Scope) {
	objects := slices.DeleteFunc(slices.Clone(stmt.Objects), func(e syntax.Expr) bool { return !a.dynamic[lastName(e)] })
	if s := a.forget(stmt, objects, scope); s != nil {
		a.Before[stmt] = append(a.Before[stmt], s)
	}
}

// forgetLocals covers the allocatable and automatic arrays that a procedure enters and never
// exits. Other locals get only a warning, since old programs expect them to be static.
func (a *analyzer) forgetLocals(u *syntax.Unit, env *environment) {
	if u.Kind == syntax.Program || slices.ContainsFunc(u.Body, func(s syntax.Stmt) bool { _, ok := s.(*syntax.Entry); return ok }) {
		return
	}
	entered, exited := dynamicNames(u.Body, directive.EnterData), dynamicNames([]*syntax.Unit{u}, directive.ExitData)
	var objects []syntax.Expr
	for _, entity := range Entities(u.Spec) {
		if name := entity.Name.Name; entered[name] && !exited[name] {
			delete(entered, name)
			sym := symbolOf(entity.Name, env.scope)
			if sym == nil || sym.Kind != sema.Variable || sym.Has(sema.Dummy|sema.Result|sema.Save|sema.Pointer|sema.CrayPointee) {
				continue
			}
			if _, fixed := sym.Shape.Count(); sym.Has(sema.Allocatable) || !fixed {
				objects = append(objects, entity.Name)
			} else {
				a.errs.Add(diag.Warningf(entity.Pos(), "enter data maps the local variable %s, and no exit data here unmaps it", name).
					WithHelp("add an exit data or the save attribute, or the next variable at its address may get its device copy"))
			}
		}
	}
	if s := a.forget(u.End, objects, env.scope); s != nil {
		if a.Declares[u] == nil {
			a.Declares[u] = &Declare{}
		}
		a.Declares[u].Close, env.open = append(a.Declares[u].Close, s), append(env.open, s)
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
