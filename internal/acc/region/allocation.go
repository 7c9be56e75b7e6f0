package region

import (
	"slices"

	"gangway/internal/acc/directive"
	"gangway/internal/diag"
	"gangway/internal/fortran/sema"
	"gangway/internal/fortran/syntax"
)

// isCreated reports whether a declare directive gives sym a device copy that follows its allocation.
func (a *analyzer) isCreated(sym *sema.Symbol) bool {
	return a.followed[sym] || sym != nil && sym.LinkName != "" && slices.ContainsFunc(sym.Declares, func(d sema.Declare) bool {
		return slices.Contains([]directive.ClauseKind{directive.Create, directive.Copyin, directive.DeviceResident}, directive.ClauseKind(d.Clause))
	})
}

// symbolOf returns the symbol of e if that is a plain name, or nil.
func symbolOf(e syntax.Expr, scope *sema.Scope) *sema.Symbol {
	name, ok := e.(*syntax.Ident)
	if !ok {
		return nil
	}
	sym, _ := scope.Lookup(name.Name, name.Pos())
	return sym
}

// created returns those of objects whose allocation the host must report. The runtime watches
// a module's allocatables itself, but could not tell a pointer's allocation from its assignment.
func (a *analyzer) created(objects []syntax.Expr, scope *sema.Scope) []*listed {
	var items []*listed
	for _, object := range objects {
		if sym := symbolOf(object, scope); a.followed[sym] || a.isCreated(sym) && sym.Has(sema.Pointer) {
			if v := a.resolve(object, scope); v != nil && !slices.ContainsFunc(items, func(item *listed) bool { return item.same(v) }) {
				items = append(items, &listed{variable: v, action: Create})
			}
		}
	}
	return items
}

// allocation makes the device copies of declared variables follow an allocate or a deallocate statement.
func (a *analyzer) allocation(stmt syntax.Stmt, objects []syntax.Expr, kind SiteKind, scope *sema.Scope) {
	if len(a.followed) == 0 && !a.program.HasDeclares() {
		return
	}
	objects = slices.Clone(objects)
	for i, object := range objects {
		if bounds, ok := object.(*syntax.Apply); ok {
			objects[i] = bounds.X
		}
	}
	items := a.created(objects, scope)
	if items == nil {
		return
	}
	s := a.newSite(kind, stmt.Pos(), string(directive.Declare))
	if kind == ExitDataSite {
		s.Flags = append(s.Flags, Finalize)
		items = withAction(items, Delete)
		a.Before[stmt] = []*Site{s}
	} else {
		a.After[stmt] = []*Site{s}
	}
	a.addOperands(s, items)
}

func calleeName(stmt syntax.Stmt) string {
	if call, ok := stmt.(*syntax.Call); ok {
		if name, ok := call.Proc.(*syntax.Ident); ok {
			return name.Name
		}
	}
	return ""
}

// callGroup returns the calls that start at stmts[i] and count as one, or nil if that belongs
// to an earlier group. A run of move_alloc calls does, since it may swap through a third variable.
func callGroup(stmts []syntax.Stmt, i int) []syntax.Stmt {
	continues := func(k int) bool {
		return k > 0 && k < len(stmts) && stmts[k].Info().Label == 0 &&
			calleeName(stmts[k-1]) == "move_alloc" && calleeName(stmts[k]) == "move_alloc"
	}
	if continues(i) {
		return nil
	}
	end := i + 1
	for continues(end) {
		end++
	}
	return stmts[i:end]
}

// watch makes the device copies of a procedure's declared allocatables follow assignments or calls.
func (a *analyzer) watch(stmts []syntax.Stmt, scope *sema.Scope) {
	if len(a.followed) == 0 {
		return
	}
	var objects []syntax.Expr
	for _, s := range stmts {
		objects = append(objects, reallocated(s, scope)...)
	}
	items := a.created(slices.DeleteFunc(objects, func(e syntax.Expr) bool {
		sym := symbolOf(e, scope)
		return !a.followed[sym] || !sym.Has(sema.Allocatable)
	}), scope)
	if items == nil {
		return
	}
	first, last := stmts[0], stmts[len(stmts)-1]
	if len(targets(last)) > 0 {
		a.errs.Add(diag.Errorf(last.Pos(), "a call with an alternate return cannot reallocate %s, which is in a declare directive", items[0].text).
			WithHelp("return a status instead"))
	}
	site := func(kind SiteKind) []*Site {
		s := a.newSite(kind, first.Pos(), string(directive.Declare))
		for _, item := range items {
			s.add(item.variable, Create)
		}
		return []*Site{s}
	}
	a.Before[first], a.After[last] = site(WatchSite), site(FollowSite)
}

// reallocated returns the expressions that an assignment or a call may reallocate, if they are allocatable.
func reallocated(stmt syntax.Stmt, scope *sema.Scope) []syntax.Expr {
	if assign, ok := stmt.(*syntax.Assign); ok {
		return []syntax.Expr{assign.LHS}
	}
	var objects []syntax.Expr
	resolved, err := scope.Call(stmt.(*syntax.Call))
	if call, ok := resolved.(*sema.Call); ok {
		for i, arg := range call.Args {
			if d, ok := arg.(*sema.Designator); ok && call.Proc.Explicit && call.Proc.Dummies[i].Has(sema.Allocatable) {
				objects = append(objects, d.Syntax)
			}
		}
	} else if err != nil || calleeName(stmt) == "move_alloc" {
		for _, arg := range stmt.(*syntax.Call).Args {
			objects = append(objects, arg.Value)
		}
	}
	return objects
}

// warnOfLostData reports an allocation that calls of move_alloc leave with a variable that has no device copy.
func (a *analyzer) warnOfLostData(calls []syntax.Stmt, scope *sema.Scope) {
	if calleeName(calls[0]) != "move_alloc" || len(a.followed) == 0 && !a.program.HasDeclares() {
		return
	}
	for i, call := range calls {
		from, to := moved(call.(*syntax.Call))
		source := symbolOf(from, scope)
		if to == nil || !a.isCreated(source) {
			continue
		}
		for _, later := range calls[i+1:] {
			if next, further := moved(later.(*syntax.Call)); next != nil && further != nil && syntax.Format(next) == syntax.Format(to) {
				to = further
			}
		}
		// The runtime drops what a module's variable gives up before a procedure's can take it.
		if target := symbolOf(to, scope); !a.isCreated(target) || a.followed[target] && !a.followed[source] {
			a.errs.Add(diag.Warningf(call.Pos(), "the device's copy of %s does not move to %s", syntax.Format(from), syntax.Format(to)).
				WithHelp("update the host's copy first, or put both variables in one declare directive"))
		}
	}
}

// moved returns the arguments of move_alloc.
func moved(call *syntax.Call) (from, to syntax.Expr) {
	for i, arg := range call.Args {
		switch {
		case arg.Keyword == "from" || arg.Keyword == "" && i == 0:
			from = arg.Value
		case arg.Keyword == "to" || arg.Keyword == "" && i == 1:
			to = arg.Value
		}
	}
	return from, to
}
