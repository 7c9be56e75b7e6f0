package directive

import (
	"slices"

	"gangway/internal/diag"
	"gangway/internal/fortran/syntax"
)

// clause reads what follows the name of a clause that began at start.
func (p *lineParser) clause(start int, kind ClauseKind) *Clause {
	c := &Clause{Kind: kind}
	isList := kind == Self && p.directive.Kind == Update
	if p.At("(") || isList || !slices.Contains(bare, kind) {
		p.Expect("(")
		if isList {
			p.variables(c)
		} else {
			p.arguments(c)
		}
		p.Expect(")")
	}
	c.Loc = p.Since(start)
	return c
}

// arguments reads what is inside a clause's parentheses.
func (p *lineParser) arguments(c *Clause) {
	switch c.Kind {
	case Seq, Independent, Auto, Finalize, IfPresent, NoHost, Read, Write, UpdateClause, Capture:
		p.Fail(diag.Errorf(p.Pos(), "'%s' takes no argument", c.Kind))
	case If, Self, Async, NumWorkers, VectorLength, DeviceNum, DefaultAsync:
		c.Arg = p.Expr()
	case Collapse:
		p.modifier(c)
		c.Arg = p.Expr()
	case Worker:
		p.Accept("num :")
		c.Arg = p.Expr()
	case Vector:
		p.Accept("length :")
		c.Arg = p.Expr()
	case Gang:
		p.gang(c)
	case NumGangs:
		c.Args = syntax.List(p.Cursor, p.Expr)
	case Tile:
		c.Args = syntax.List(p.Cursor, p.ExprOrStar)
	case WaitClause:
		p.wait(c)
	case Bind:
		p.bind(c)
	case Default:
		if c.Words = []string{p.AcceptAny("none", "present")}; c.Words[0] == "" {
			p.Expected("'none' or 'present'")
		}
	case DeviceType:
		c.Words = syntax.List(p.Cursor, p.deviceType)
	case Reduction:
		c.Op = p.ReductionOp()
		c.Vars = syntax.List(p.Cursor, p.Designator)
	default:
		p.variables(c)
	}
}

// modifier reads name ":" if that comes next.
func (p *lineParser) modifier(c *Clause) {
	word := p.PeekName()
	if word == "" || !p.At(word+" :") {
		return
	}
	if c.Modifier = Modifier(word); c.Modifier != modifiers[c.Kind] {
		err := diag.Errorf(p.Pos(), "'%s' is not a modifier of '%s'", word, c.Kind)
		if known := modifiers[c.Kind]; known != "" {
			p.Fail(err.WithHelp("its only modifier is '%s'", known))
		}
		p.Fail(err)
	}
	p.Expect(word + " :")
}

// variables = [modifier ":"] (designator | "/" name "/") {"," ...}
func (p *lineParser) variables(c *Clause) {
	p.modifier(c)
	for more := true; more; more = p.Accept(",") {
		if p.Accept("/") {
			c.Commons = append(c.Commons, p.Name())
			p.Expect("/")
		} else {
			c.Vars = append(c.Vars, p.Designator())
		}
	}
}

// gang = (["num" ":"] expr | "dim" ":" expr | "static" ":" (expr | "*")) {"," ...}
func (p *lineParser) gang(c *Clause) {
	for more := true; more; more = p.Accept(",") {
		pos, field, read := p.Pos(), &c.Arg, p.Expr
		switch p.AcceptAny("num :", "dim :", "static :") {
		case "dim :":
			field = &c.Dim
		case "static :":
			field, read = &c.Static, p.ExprOrStar
		}
		if *field != nil {
			p.Fail(diag.Errorf(pos, "'gang' takes each of num, dim and static only once"))
		}
		*field = read()
	}
}

// wait = ["devnum" ":" expr ":"] ["queues" ":"] exprs
func (p *lineParser) wait(c *Clause) {
	if p.Accept("devnum :") {
		c.DevNum = p.Expr()
		if p.At(")") {
			return // all the queues of that device
		}
		p.Expect(":")
	}
	p.Accept("queues :")
	c.Args = syntax.List(p.Cursor, p.Expr)
}

// bind = name | string
func (p *lineParser) bind(c *Clause) {
	switch c.Arg = p.Expr(); c.Arg.(type) {
	case *syntax.Ident, *syntax.StringLit:
	default:
		p.Fail(diag.Errorf(c.Arg.Pos(), "'bind' takes a name or a string"))
	}
}

func (p *lineParser) deviceType() string {
	if p.Accept("*") {
		return "*"
	}
	return p.Name().Name
}
