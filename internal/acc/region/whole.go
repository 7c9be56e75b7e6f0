package region

import (
	"slices"

	"gangway/internal/acc/directive"
	"gangway/internal/fortran/syntax"
)

// usedWhole returns the variables, as written, of which assignments in stmts surely use every
// element. It looks into loops, but not into branches, which may never be taken.
func usedWhole(stmts []syntax.Stmt) nameSet {
	names := nameSet{}
	var operand func(e syntax.Expr)
	operand = func(e syntax.Expr) {
		switch e := e.(type) {
		case *syntax.Ident, *syntax.Component:
			names[syntax.Format(e)] = true
		case *syntax.Apply:
			if len(e.Args) > 0 && !slices.ContainsFunc(e.Args, func(arg *syntax.Arg) bool { return syntax.Format(arg.Value) != ":" }) {
				operand(e.X)
			}
		case *syntax.Paren:
			operand(e.X)
		case *syntax.Unary:
			operand(e.X)
		case *syntax.Binary:
			operand(e.X)
			operand(e.Y)
		}
	}
	var walk func(stmts []syntax.Stmt)
	walk = func(stmts []syntax.Stmt) {
		for _, stmt := range stmts {
			switch s := stmt.(type) {
			case *syntax.Assign:
				operand(s.LHS)
				operand(s.RHS)
			case *syntax.Do:
				walk(s.Body)
			case *directive.Construct:
				if s.Directive.Find(directive.Private) == nil {
					walk(s.Body)
				}
			default:
				if Blocks(s) != nil || targets(s) != nil {
					return // it may jump over the rest
				}
			}
		}
	}
	walk(stmts)
	return names
}
