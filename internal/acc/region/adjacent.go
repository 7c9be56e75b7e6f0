package region

import (
	"slices"
	"strings"

	"gangway/internal/acc/directive"
	"gangway/internal/fortran/sema"
	"gangway/internal/fortran/syntax"
)

// An Adjacent is a statement that passes arrays to contiguous dummies. Unless their declarations
// make them contiguous, gfortran passes copies, which no present table holds. The host code
// passes them in place whenever their elements are adjacent.
type Adjacent struct {
	Arguments []*Argument
	Implicit  []string // the statement's implicitly typed variables
}

// An Argument is one of those arrays; Name is all of its designator.
type Argument struct {
	Host
	Use    syntax.Expr
	Push   *Push // without the guards
	Spaced bool  // its descriptor's span counts
}

// FindAdjacent fills in f.Adjacent. A file needs no directive for that, since its callees may have some.
func (f *File) FindAdjacent(file *syntax.File, program *sema.Program, opts Options) {
	a := &analyzer{File: f, program: program, opts: opts, bareNames: bareNames(file)}
	f.Adjacent = map[syntax.Stmt]*Adjacent{}
	var visit func(units []*syntax.Unit)
	visit = func(units []*syntax.Unit) {
		for _, u := range units {
			if scope := program.ScopeOf(u); !isPure(u, scope) {
				a.findAdjacent(u.Body, scope)
				visit(u.Contains)
			}
		}
	}
	visit(file.Units)
}

func (a *analyzer) findAdjacent(stmts []syntax.Stmt, scope *sema.Scope) {
	within := func(node syntax.Node) *sema.Scope { return a.enter(node, &environment{scope: scope}).scope }
	for i, stmt := range stmts {
		if omp, ok := stmts[max(i-1, 0)].(*syntax.OmpLine); ok && strings.HasPrefix(omp.Text, "atomic") {
			continue
		}
		switch s := stmt.(type) {
		case *syntax.Assign:
			if !scope.IsStatementFunction(s) {
				a.adjacent(s, rootOf(s.LHS), scope)
			}
		case *syntax.Call:
			a.adjacent(s, nil, scope)
		case *syntax.IO:
			if s.Keyword == "print" || s.Keyword == "write" {
				a.adjacent(s, nil, scope)
			}
		case *directive.Construct:
			if s.Directive.Kind == directive.Data || s.Directive.Kind == directive.Loop {
				a.findAdjacent(s.Body, scope)
			}
		case *syntax.Select:
			for _, c := range s.Cases {
				a.findAdjacent(c.Body, within(c))
			}
		case *syntax.Where, *syntax.Forall:
		default:
			if loop, ok := s.(*syntax.Do); ok && loop.Concurrent != nil {
				continue
			}
			for _, body := range Blocks(s) {
				a.findAdjacent(body, within(s))
			}
		}
	}
}

// adjacent notes the arguments of stmt that gfortran would copy. What it assigns keeps its
// name, so that gfortran sees where the two sides overlap.
func (a *analyzer) adjacent(stmt syntax.Stmt, assigned *syntax.Ident, scope *sema.Scope) {
	var found []*Argument
	note := func(resolved sema.Expr, _ error) {
		call, ok := resolved.(*sema.Call)
		if !ok || !call.Proc.Explicit || len(call.Args) != len(call.Proc.Dummies) {
			return
		}
		for i, dummy := range call.Proc.Dummies {
			d, ok := call.Args[i].(*sema.Designator)
			if !ok || dummy == nil || !dummy.Has(sema.Contiguous) || dummy.Shape.Kind != sema.AssumedShape || dummy.Type.Class ||
				assigned != nil && rootOf(d.Syntax).Name == assigned.Name {
				continue
			}
			if argument := a.copiedArgument(d, scope); argument != nil {
				found = append(found, argument)
			}
		}
	}
	syntax.Inspect(stmt, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.ImpliedDo:
			return false
		case *syntax.Call:
			note(scope.Call(n))
		case *syntax.Apply:
			if mayBeCall(n, scope) {
				note(scope.Expr(n))
			}
		}
		return true
	})
	if found != nil {
		slices.SortFunc(found, func(x, y *Argument) int { return x.Use.Pos().Compare(y.Use.Pos()) })
		a.Adjacent[stmt] = &Adjacent{found, implicitVariables([]syntax.Stmt{stmt}, scope)}
	}
}

// mayBeCall rules out most array elements and intrinsic functions, without resolving their arguments.
func mayBeCall(e *syntax.Apply, scope *sema.Scope) bool {
	if _, ok := e.X.(*syntax.Component); ok {
		return true
	}
	sym := symbolOf(e.X, scope)
	return sym != nil && (sym.Kind == sema.ProcedureName || sym.Kind == sema.GenericName || sym.Kind == sema.TypeName)
}

// copiedArgument describes d if gfortran would copy it, though it may be contiguous.
func (a *analyzer) copiedArgument(d *sema.Designator, scope *sema.Scope) *Argument {
	v, err := a.designated(d.Syntax, scope)
	if err != nil || v.typ.Category == sema.Character || isStrided(v.section) || !v.isScattered() && isSimplyContiguous(v.section) ||
		hasCalls(d.Syntax, scope) {
		return nil
	}
	if a.opts.Fortran2008 && (v.typ.Category == sema.Derived || v.typ.Category == sema.Logical) {
		return nil // its c_f_pointer takes only arrays that C has
	}
	v.dropBoundGuards()
	host, declarable := hostOf(v, scope)
	push := v.push()
	if !declarable || v.section != nil && push.Measured > 0 {
		return nil
	}
	host.Name, host.Rank, push.Variable, push.Guards = v.written, d.Rank(), v.written, nil
	push.Described = push.Described && v.section == nil
	return &Argument{host, d.Syntax, push, v.spaced}
}

// isSimplyContiguous reports whether only the last range of a section that is not strided has bounds.
func isSimplyContiguous(subscripts []*syntax.Arg) bool {
	for i, arg := range subscripts {
		r, ok := arg.Value.(*syntax.Range)
		if ok && (r.Step != nil || (r.Lo != nil || r.Hi != nil) && slices.ContainsFunc(subscripts[i+1:], isRange)) {
			return false
		}
	}
	return true
}

// hasCalls reports whether evaluating e twice may call one of the user's functions twice.
func hasCalls(e syntax.Expr, scope *sema.Scope) (found bool) {
	syntax.Inspect(e, func(n syntax.Node) bool {
		if apply, ok := n.(*syntax.Apply); ok {
			resolved, err := scope.Expr(apply)
			_, isCall := resolved.(*sema.Call)
			found = found || isCall || err != nil
		}
		return !found
	})
	return found
}
