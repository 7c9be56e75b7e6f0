package region

import (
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
	if call, ok := resolved.(*sema.Call); !ok || !strings.HasPrefix(call.Proc.Symbol.Name, "gangway_") {
		return // the user's own procedure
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
