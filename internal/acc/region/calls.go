package region

import (
	"slices"
	"strings"

	"gangway/internal/fortran/sema"
	"gangway/internal/fortran/syntax"
)

var attachRoutines = map[string]DataAction{
	"acc_attach": Attach, "acc_attach_async": Attach,
	"acc_detach": Detach, "acc_detach_async": Detach,
	"acc_detach_finalize": Detach, "acc_detach_finalize_async": Detach,
}

// attachCall turns a call of acc_attach or acc_detach into the directive that it stands for.
// The routine itself would get a copy of the descriptor, and not know where the original lies.
func (a *analyzer) attachCall(stmt *syntax.Call, scope *sema.Scope) {
	name := calleeName(stmt)
	action, ok := attachRoutines[name]
	if !ok {
		return
	}
	resolved, err := scope.Call(stmt)
	if err != nil {
		a.report(err)
		return
	}
	if !isOurs(resolved) {
		return
	}
	s := a.newSite(ExitDataSite, stmt.Pos(), name)
	if action == Attach {
		s.Kind = EnterDataSite
	}
	if strings.Contains(name, "finalize") {
		s.Flags = append(s.Flags, Finalize)
	}
	for i, arg := range stmt.Args {
		if arg.Keyword == "async_arg" || arg.Keyword == "" && i == 1 {
			s.Flags, s.Async = append(s.Flags, Async), a.pushInteger(s, arg.Value, scope)
		} else if v := a.resolve(arg.Value, scope); v != nil && a.checkListed(&listed{variable: v, action: action}) {
			s.addAttached(v, action)
		}
	}
	a.Before[stmt], a.Replaced[stmt] = []*Site{s}, true
}

// isOurs tells a routine of module openacc from a procedure of the user's with its name.
func isOurs(resolved sema.Expr) bool {
	call, ok := resolved.(*sema.Call)
	return ok && strings.HasPrefix(call.Proc.Symbol.Name, "gangway_")
}

// mayFail reports whether a name is that of a subroutine that works on the program's data.
func mayFail(name string) bool {
	return slices.ContainsFunc([]string{"copy", "create", "delete", "update", "map", "unmap", "memcpy", "free"},
		func(stem string) bool { return strings.HasPrefix(name, "acc_"+stem) })
}

// announce tells the runtime the place and the first argument of a call, for its errors.
func (a *analyzer) announce(stmt *syntax.Call, scope *sema.Scope) {
	if !mayFail(calleeName(stmt)) || len(stmt.Args) == 0 {
		return
	}
	if resolved, _ := scope.Call(stmt); isOurs(resolved) {
		s := a.newSite(CallSite, stmt.Pos(), calleeName(stmt))
		s.addValue(syntax.Format(stmt.Args[0].Value), None)
		a.Before[stmt] = []*Site{s}
	}
}
