package region

import (
	"regexp"
	"slices"

	"gangway/internal/acc/directive"
	"gangway/internal/fortran/sema"
	"gangway/internal/fortran/syntax"
)

// liveness answers whether the host may read a scalar after a compute region, before
// it next assigns it. It follows names rather than symbols, so that it needs no more
// of the host code than its syntax, and errs on the side of live.
type liveness struct {
	program  *sema.Program
	mentions map[syntax.Node]nameSet
	escaped  map[*syntax.Unit]nameSet
	flows    map[flowKey]*flow
}

type nameSet = map[string]bool

type flowKey struct {
	unit   *syntax.Unit
	name   string
	atExit bool
}

func newLiveness(program *sema.Program) *liveness {
	return &liveness{program, map[syntax.Node]nameSet{}, map[*syntax.Unit]nameSet{}, map[flowKey]*flow{}}
}

// after reports whether sym, which is called name in scope, is live after the construct.
func (l *liveness) after(c *directive.Construct, scope *sema.Scope, sym *sema.Symbol, name string) bool {
	const reachable = sema.Result | sema.Target | sema.Pointer | sema.Volatile | sema.Asynchronous | sema.CrayPointee | sema.ThreadPrivate
	if sym.Scope == nil || sym.Has(reachable) || sym.Has(sema.Dummy) && !sym.Has(sema.ByValue) ||
		sym.Common != nil || sym.Equivalence != nil || sym.Selector != nil {
		return true
	}
	home := sym.Scope.Unit
	if home.Kind == syntax.Module || home.Kind == syntax.Submodule ||
		sym.Has(sema.Save) && (home.Kind != syntax.Program || sym.Scope.Parent != nil) || l.escapedNames(home)[name] {
		return true
	}
	// A contained procedure that reads the variable first may be called at any time.
	crossesCalls := l.flow(home, name, false).crossesCall(home)
	for _, inner := range home.Contains {
		if !l.mentioned(inner)[name] {
			continue
		}
		if other, err := l.program.ScopeOf(inner).Lookup(name, inner.Pos()); err == nil && other != sym {
			continue
		}
		f := l.flow(inner, name, false)
		if f.atEntry || l.escapedNames(inner)[name] || slices.ContainsFunc(inner.Spec, func(s syntax.Stmt) bool { return l.mentioned(s)[name] }) {
			return true
		}
		crossesCalls = crossesCalls || f.crossesCall(home)
	}
	return l.flow(scope.Unit, name, scope.Unit != home && crossesCalls).liveAfter[c]
}

var (
	word = regexp.MustCompile(`[a-z][a-z0-9_$]*`)
	// blindClause matches the OpenMP clauses that do not read their variables.
	blindClause = regexp.MustCompile(`\b(private|shared) ?\([^)]*\)`)
)

// escapedNames returns the names whose values u can reach without a statement that mentions them.
func (l *liveness) escapedNames(u *syntax.Unit) nameSet {
	if names, ok := l.escaped[u]; ok {
		return names
	}
	names := nameSet{}
	visit := func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Namelist, *syntax.StmtFunc, *syntax.CrayPointer:
			collect(n, names)
		case *syntax.Assign:
			if l.program.ScopeOf(u).IsStatementFunction(n) {
				collect(n, names)
			}
		case *syntax.Alias:
			collect(rootOf(n.Value), names)
		case *syntax.OmpLine:
			for _, name := range word.FindAllString(blindClause.ReplaceAllString(n.Text, ""), -1) {
				names[name] = true
			}
		case *directive.Clause:
			// An assignment on the host does not end the life of the device's copy.
			if _, isData := clauseActions[n.Kind]; isData {
				for _, v := range n.Vars {
					collect(rootOf(v), names)
				}
			}
		}
		return true
	}
	syntax.InspectAll(u.Spec, visit)
	syntax.InspectAll(u.Body, visit)
	l.escaped[u] = names
	return names
}

// mentioned returns the names that n may read.
func (l *liveness) mentioned(n syntax.Node) nameSet {
	names, ok := l.mentions[n]
	if !ok {
		names = nameSet{}
		collect(n, names)
		l.mentions[n] = names
	}
	return names
}

func collect(root syntax.Node, names nameSet) {
	syntax.Inspect(root, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Ident:
			names[n.Name] = true
		case *syntax.BadStmt:
			for _, name := range n.Names {
				names[name] = true
			}
		case *syntax.Component:
			collect(n.X, names)
			return false
		case *directive.Clause:
			return n.Kind != directive.Private
		case *syntax.ImpliedDo:
			before := names[n.Var.Name]
			for _, item := range n.Items {
				collect(item, names)
			}
			names[n.Var.Name] = before
			for _, bound := range []syntax.Expr{n.Lo, n.Hi, n.Step} {
				collect(bound, names)
			}
			return false
		}
		return true
	})
}
