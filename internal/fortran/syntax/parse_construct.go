package syntax

// A construct is a statement that embeds ConstructInfo.
type construct interface {
	Stmt
	constructInfo() *ConstructInfo
}

func (k *ConstructInfo) constructInfo() *ConstructInfo { return k }

// A divider is a statement that ends a list of statements. It is not kept in the tree.
type divider struct {
	Marker
	keyword string  // such as "end", "end do", "else", "case" or "contains"
	branch  *Branch // for else and elsewhere
	arm     *Case   // for the guards of select
}

// enumerators is an enumerator statement, before it joins its Enum.
type enumerators struct {
	StmtInfo
	list []*Entity
}

// isOpen reports whether s, fresh from its first statement, still needs a body.
func isOpen(s Stmt) bool {
	switch s := s.(type) {
	case *If:
		return s.Branches[0].Body == nil
	case *Where:
		return s.Branches[0].Body == nil
	case *Forall:
		return s.Body == nil
	}
	_, ok := s.(construct)
	return ok
}

// opener reads the first statement of an executable construct, or its one-line
// form. It returns nil if none starts here.
func (c *Cursor) opener() Stmt {
	switch {
	case c.Accept("if"):
		return c.ifStmt()
	case c.Accept("do"):
		return c.do()
	case c.At("select case"), c.At("select type"), c.At("select rank"):
		return c.selectStmt()
	case c.Accept("where"):
		branch := &Branch{Cond: c.parenExpr()}
		if !c.AtEnd() {
			branch.Body = c.guarded()
		}
		return &Where{Branches: []*Branch{branch}}
	case c.Accept("forall"):
		s := &Forall{Concurrent: c.concurrent()}
		if !c.AtEnd() {
			s.Body = c.guarded()
		}
		return s
	case c.Accept("associate"):
		return &Associate{Aliases: enclosed(c, "(", ")", c.alias)}
	case c.Accept("block"):
		return &Block{}
	case c.Accept("critical"):
		s := &ImageBlock{Keyword: "critical"}
		if c.At("(") {
			s.Args = c.args()
		}
		return s
	case c.Accept("change team"):
		return &ImageBlock{Keyword: "change team", Args: enclosed(c, "(", ")", c.teamArg)}
	}
	return nil
}

// teamArg = arg ["=>" designator]; the coarray association is of no use to us.
func (c *Cursor) teamArg() *Arg {
	arg := c.arg()
	if c.Accept("=>") {
		c.Designator()
	}
	return arg
}

// ifStmt = "if" "(" expr ")" ("then" | label "," label "," label | statement)
func (c *Cursor) ifStmt() Stmt {
	branch := &Branch{Cond: c.parenExpr()}
	switch {
	case c.Rest() == "then":
		c.Expect("then")
	case isDigit(c.peek()):
		targets := List(c, c.number)
		if len(targets) != 3 {
			c.Expected("three labels")
		}
		return &ArithmeticIf{X: branch.Cond, Targets: [3]int(targets)}
	default:
		branch.Body = c.guarded()
	}
	return &If{Branches: []*Branch{branch}}
}

// do = "do" [label] [","] [name "=" bounds | "while" "(" expr ")" | "concurrent" concurrent {locality}]
func (c *Cursor) do() Stmt {
	loop := &Do{}
	if start := c.Offset(); isDigit(c.peek()) {
		loop.EndLabel = c.number()
		loop.EndLabelSpan = c.Since(start).Extent
	}
	c.Accept(",")
	switch loop.Var = c.nameBefore("="); {
	case loop.Var != nil:
		loop.Lo, loop.Hi, loop.Step = c.bounds(",")
	case c.Accept("while"):
		loop.While = c.parenExpr()
	case c.Accept("concurrent"):
		loop.Concurrent = c.concurrent()
		for !c.AtEnd() {
			loop.Concurrent.Locality = append(loop.Concurrent.Locality, c.locality())
		}
	}
	return loop
}

// concurrent = "(" [type "::"] name "=" bounds {"," ...} ["," mask] ")"
func (c *Cursor) concurrent() *Concurrent {
	start := c.Offset()
	c.Expect("(")
	header := &Concurrent{Type: c.typePrefix()}
	for more := true; more; more = header.Mask == nil && c.Accept(",") {
		indexStart := c.Offset()
		index := &Index{Var: c.nameBefore("=")}
		switch {
		case index.Var != nil:
			index.Lo, index.Hi, index.Step = c.bounds(":")
			index.Loc = c.Since(indexStart)
			header.Indices = append(header.Indices, index)
		case header.Indices == nil:
			c.Expected("an index")
		default:
			header.Mask = c.Expr()
		}
	}
	c.Expect(")")
	header.Loc = c.Since(start)
	return header
}

// locality = ("local" | "local_init" | "shared") "(" names ")" | "reduce" "(" op ":" names ")" | "default" "(" "none" ")"
func (c *Cursor) locality() *Locality {
	start := c.Offset()
	l := &Locality{Kind: c.AcceptAny("local_init", "local", "shared", "reduce", "default")}
	if l.Kind == "" {
		c.Expected("a locality specification")
	}
	c.Expect("(")
	if l.Kind == "reduce" {
		l.Op = c.ReductionOp()
	}
	if l.Kind == "default" {
		c.Expect("none")
	} else {
		l.Names = List(c, c.Name)
	}
	c.Expect(")")
	l.Loc = c.Since(start)
	return l
}

// ReductionOp reads a reduction operator and its colon. It returns + for -,
// which is the same reduction.
func (c *Cursor) ReductionOp() string {
	op := c.AcceptAny("+", "-", "*", "max", "min", "iand", "ior", "ieor", ".and.", ".or.", ".eqv.", ".neqv.")
	if op == "" {
		c.Expected("a reduction operator (+ * max min iand ior ieor .and. .or. .eqv. .neqv.)")
	}
	c.Expect(":")
	if op == "-" {
		return "+"
	}
	return op
}

// selectStmt = "select" ("case" | "type" | "rank") "(" [name "=>"] expr ")"
func (c *Cursor) selectStmt() Stmt {
	c.Advance(len("select"))
	s := &Select{Kind: SelectKind(c.Name().Name)}
	c.Expect("(")
	s.Alias, s.Selector = c.nameBefore("=>"), c.Expr()
	c.Expect(")")
	return s
}

// alias = name "=>" expr
func (c *Cursor) alias() *Alias {
	start := c.Offset()
	a := &Alias{Name: c.Name()}
	c.Expect("=>")
	a.Value = c.Expr()
	a.Loc = c.Since(start)
	return a
}

// endKeywords has each statement before those that are prefixes of it.
var endKeywords = []string{
	"end do", "end if", "end subroutine", "end function", "end module", "end submodule", "end program",
	"end procedure", "end block data", "end block", "end select", "end where", "end forall", "end associate",
	"end critical", "end team", "end type", "end interface", "end enum",
}

// divider reads a statement that ends a list of statements, or returns nil.
func (c *Cursor) divider() Stmt {
	start := c.Offset()
	if rest := c.Rest(); rest == "end" || rest == "contains" {
		c.Expect(rest)
		return &divider{keyword: rest}
	}
	d := &divider{keyword: c.AcceptAny(endKeywords...)}
	switch {
	case d.keyword == "end interface" && !c.AtEnd():
		c.genericName()
	case d.keyword == "end team" && c.At("("):
		c.args()
	case d.keyword != "":
	case c.Accept("else where"):
		d.keyword, d.branch = "elsewhere", &Branch{}
		if c.At("(") {
			d.branch.Cond = c.parenExpr()
		}
	case c.At("else if ("):
		c.Expect("else if")
		d.keyword, d.branch = "else", &Branch{Cond: c.parenExpr()}
		c.Expect("then")
	case c.Accept("else"):
		d.keyword, d.branch = "else", &Branch{}
	default:
		if d.keyword, d.arm = "case", c.guard(); d.arm == nil {
			return nil
		}
	}
	c.optionalName()
	if d.branch != nil {
		d.branch.Loc = c.Since(start)
	}
	if d.arm != nil {
		d.arm.Loc = c.Since(start)
	}
	return d
}

// guard reads the statement that opens an arm of select, or returns nil.
func (c *Cursor) guard() *Case {
	switch {
	case c.AcceptAny("case default", "class default", "rank default") != "":
		return &Case{Default: true}
	case c.AcceptAny("case", "rank") != "":
		return &Case{Values: enclosed(c, "(", ")", c.subscript)}
	case c.Accept("type is ("):
		return &Case{Type: c.guardType(Type)}
	case c.Accept("class is ("):
		return &Case{Type: c.guardType(Class)}
	}
	return nil
}

func (c *Cursor) guardType(base BaseType) *TypeSpec {
	t := c.bareType()
	if t.Base == Type {
		t.Base = base
	}
	c.Expect(")")
	return t
}
