package region

import (
	"slices"

	"gangway/internal/acc/directive"
	"gangway/internal/fortran/sema"
	"gangway/internal/fortran/syntax"
	"gangway/internal/kernel/ir"
)

// A privateVariable is one that a construct assigns, and that the host reads afterwards.
type privateVariable struct {
	Host
	// input is set if no clause makes it private, so that it may yet turn out to be reduced.
	input *ir.Input
}

// findPrivate finds what a construct's own code would overwrite on the host, though the device would not.
func (a *analyzer) findPrivate(c *Compute, construct *directive.Construct) {
	scope := c.outer.scope
	assigned := assignedNames(construct)
	note := func(v *variable, input *ir.Input) {
		if v.symbol == nil || v.path != nil || !assigned[v.text] || v.readOnly || v.assumedSize || v.symbol.Has(sema.Protected) ||
			slices.Contains(c.outer.indices, v.text) || !a.liveness.after(construct, scope, v.symbol, v.text) ||
			slices.ContainsFunc(c.private, func(p privateVariable) bool { return p.Name == v.text }) {
			return
		}
		c.private = append(c.private, privateVariable{a.describeHost(v, scope, "a private copy under an if or self clause"), input})
	}
	for i, v := range c.inputs {
		switch in := c.Lowered.Inputs[i]; {
		case v == nil:
		case in.Sharing == ir.Unlisted && c.Lowered.Kind != ir.Kernels:
			note(v, in)
		case in.Sharing == ir.Unlisted || in.Sharing == ir.Mapped && in.Var != nil:
			assigned[v.text] = false // private to one loop at most
		}
	}
	for _, v := range slices.Concat(c.firstPrivate, a.clauseVariables(construct, scope, directive.Private)) {
		note(v, nil)
	}
	c.Implicit = implicitVariables(construct.Body, scope)
}

// Preserved returns the variables that the construct has private copies of, and that
// the host must therefore restore after running the construct's code itself.
func (c *Compute) Preserved() []Host {
	var list []Host
	for _, p := range c.private {
		if p.input == nil || !writes(p.input) {
			list = append(list, p.Host)
		}
	}
	return list
}

// implicitVariables returns the implicitly typed variables in stmts. gfortran would make
// one local to a block or an associate construct in which it first meets the name.
func implicitVariables(stmts []syntax.Stmt, scope *sema.Scope) []string {
	var names []string
	var visit func(n syntax.Node) bool
	visit = func(n syntax.Node) bool {
		switch n := n.(type) {
		case *directive.Directive, *syntax.TypeSpec:
			return false
		case *syntax.Call:
			syntax.InspectAll(n.Args, visit)
			return false
		case *syntax.Apply:
			syntax.InspectAll(n.Args, visit) // an array has been declared, and so met
			return false
		case *syntax.Component:
			syntax.Inspect(n.X, visit)
			return false
		case *syntax.Ident:
			sym, err := scope.Lookup(n.Name, n.Pos())
			if err == nil && sym.Kind == sema.Variable && sym.Has(sema.Implicit) && !sym.Has(sema.Dummy) && !slices.Contains(names, n.Name) {
				names = append(names, n.Name)
			}
		}
		return true
	}
	syntax.InspectAll(stmts, visit)
	return names
}

// assignedNames returns the names of what is assigned, or passed to a subroutine, in n.
func assignedNames(n syntax.Node) map[string]bool {
	names := map[string]bool{}
	note := func(e syntax.Expr) {
		if name := rootOf(e); name != nil {
			names[name.Name] = true
		}
	}
	syntax.Inspect(n, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Assign:
			note(n.LHS)
		case *syntax.Do:
			note(n.Var)
		case *syntax.Call:
			for _, arg := range n.Args {
				note(arg.Value)
			}
		}
		return true
	})
	return names
}
