package host

import (
	"fmt"
	"slices"
	"strings"

	"gangway/internal/acc/region"
	"gangway/internal/diag"
	"gangway/internal/fortran/sema"
	"gangway/internal/fortran/syntax"
)

// withLocality returns the do concurrent loops in stmts that have locality specifications, which gfortran 12 cannot read.
func withLocality(stmts []syntax.Stmt) (loops []*syntax.Do) {
	syntax.InspectAll(stmts, func(n syntax.Node) bool {
		if loop, ok := n.(*syntax.Do); ok && loop.Concurrent != nil && loop.Concurrent.Locality != nil {
			loops = append(loops, loop)
		}
		_, isExpr := n.(syntax.Expr)
		return !isExpr
	})
	return loops
}

func (e *emitter) dropLocality(loop *syntax.Do) {
	// The last parenthesis stays to close the header, so that no continuation is left empty.
	from, to := loop.Concurrent.Span().End, loop.Header.End
	from.Column, to.Column = from.Column-1, to.Column-1
	e.erase(diag.Span{Start: from, End: to})
}

// spellLocality replaces a loop's specifications by a block that declares its locals, if it can.
func (e *emitter) spellLocality(loop *syntax.Do, program *sema.Program) {
	l := region.LocalityOf(loop, program)
	if l == nil {
		return
	}
	e.dropLocality(loop)
	if l.Locals == nil {
		return
	}
	outer := func(i int) string { return fmt.Sprintf("%souter%d", e.prefix, i+1) }
	var aliases []string
	for i, v := range l.Locals {
		aliases = append(aliases, outer(i)+" => "+v.Name)
	}
	// Naming the implicitly typed variables here keeps gfortran from making them local too.
	for _, name := range l.Implicit {
		if !slices.ContainsFunc(l.Locals, func(v region.Local) bool { return v.Name == name }) {
			aliases = append(aliases, outer(len(aliases))+" => "+name)
		}
	}
	c := e.code(loop.Pos()).open("associate (%s)", strings.Join(aliases, ", ")).open("block")
	if slices.ContainsFunc(l.Locals, func(v region.Local) bool { return v.Rank > 0 }) {
		c.add("use gangway_host, only: %slbound => lbound, %[1]subound => ubound", e.prefix)
	}
	for i, v := range l.Locals {
		c.add("%s :: %s%s", v.Type, v.Name, shape(v.Rank, func(d int) string {
			return fmt.Sprintf("%slbound(%s, %d):%[1]subound(%[2]s, %[3]d)", e.prefix, outer(i), d)
		}))
	}
	for i, v := range l.Locals {
		if v.Initialised {
			c.add("%s = %s", v.Name, outer(i))
		}
	}
	e.insert(loop.Header.End, c.statements)
	e.insert(start(loop.End), e.code(loop.End.Pos()).add("end block").add("end associate").statements)
}
