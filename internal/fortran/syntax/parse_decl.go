package syntax

import "strings"

// statementAttrs are the attributes that are also statements.
var statementAttrs = []string{
	"allocatable", "asynchronous", "automatic", "bind", "codimension", "contiguous", "dimension", "external",
	"intent", "intrinsic", "optional", "pointer", "private", "protected", "public", "save", "static", "target",
	"value", "volatile",
}

// otherAttrs are the rest: Fortran's, then CUDA Fortran's.
var otherAttrs = []string{
	"abstract", "deferred", "extends", "kind", "len", "non_overridable", "nopass", "parameter", "pass",
	"constant", "device", "managed", "pinned", "shared", "texture", "unified",
}

// specification reads a statement of the specification part, or returns nil if
// none starts here.
func (c *Cursor) specification() Stmt {
	if t := c.declType(false); t != nil {
		return c.decl(t)
	}
	switch {
	case c.At("procedure"):
		return c.decl(c.procedureType())
	case c.Accept("use"):
		return c.use()
	case c.Accept("import"):
		return c.importStmt()
	case c.Accept("implicit"):
		return c.implicit()
	case c.Accept("common"):
		return &Common{Groups: c.groups()}
	case c.Accept("namelist"):
		return &Namelist{Groups: c.groups()}
	case c.Accept("equivalence"):
		return &Equivalence{Sets: List(c, func() []Expr { return enclosed(c, "(", ")", c.Designator) })}
	case c.Accept("data"):
		return c.data()
	case c.At("pointer ("):
		return c.crayPointer()
	case c.Accept("generic"):
		return c.generic()
	case c.Accept("type"):
		return c.typeDef()
	case c.Accept("abstract interface"):
		return &Interface{Abstract: true}
	case c.Accept("interface"):
		if c.AtEnd() {
			return &Interface{}
		}
		return &Interface{Name: c.genericName()}
	case c.Accept("enumerator"):
		c.Accept("::")
		return &enumerators{list: List(c, c.entity)}
	case c.Accept("enum"):
		c.attrs()
		return &Enum{}
	case c.Accept("entry"):
		return c.entry()
	case c.Accept("include"):
		return &Include{Path: unquote(c.quoted(), false)}
	}
	return c.attrStmt()
}

// decl = type {"," attr} ["::"] entity {"," entity}
func (c *Cursor) decl(t *TypeSpec) Stmt {
	d := &Decl{Type: t}
	if _, colons := c.find(c.Offset(), func(i int) bool { return c.text[i] == ':' }); colons {
		d.Attrs = c.attrs()
		c.Expect("::")
	} else {
		c.Accept(",") // character*8, name
	}
	d.Entities = List(c, c.entity)
	return d
}

// attrs = {"," attr}
func (c *Cursor) attrs() []*Attr {
	var attrs []*Attr
	for c.At(",") {
		comma := c.Pos()
		c.Expect(",")
		start := c.Offset()
		name := c.AcceptAny(statementAttrs...)
		if name == "" {
			name = c.AcceptAny(otherAttrs...)
		}
		if name == "" {
			c.Expected("an attribute")
		}
		attr := c.attr(start, name)
		attr.Comma = comma
		attrs = append(attrs, attr)
	}
	return attrs
}

// attr reads what follows an attribute's name.
func (c *Cursor) attr(start int, name string) *Attr {
	attr := &Attr{Name: name}
	switch {
	case name == "dimension":
		attr.Dims = c.dims("(", ")")
	case name == "codimension":
		attr.Dims = c.dims("[", "]")
	case name == "intent" || name == "bind" || name == "extends" || name == "pass" && c.At("("):
		c.Expect("(")
		if name == "intent" && c.Accept("in out") {
			attr.Arg = "inout"
		} else {
			attr.Arg = c.Name().Name
		}
		if name == "bind" && c.Accept(", name =") {
			attr.BindName = c.Expr()
		}
		c.Expect(")")
	}
	attr.Loc = c.Since(start)
	return attr
}

// shapedName = name ["(" dims ")"] ["[" dims "]"]
func (c *Cursor) shapedName() *Entity {
	start := c.Offset()
	e := &Entity{Name: c.Name(), Dims: c.dims("(", ")"), Codims: c.dims("[", "]")}
	e.Loc = c.Since(start)
	return e
}

// entity = shapedName ["*" length] ["=" expr | "=>" expr | "/" values "/"]
func (c *Cursor) entity() *Entity {
	start := c.Offset()
	e := c.shapedName()
	if c.Accept("*") {
		e.Len = c.length()
		if e.Dims == nil {
			e.Dims = c.dims("(", ")") // the legacy order
		}
	}
	if e.PointerInit = c.Accept("=>"); e.PointerInit || c.Accept("=") {
		e.Init = c.Expr()
	} else if c.At("/") {
		e.Data = enclosed(c, "/", "/", c.dataValue)
	}
	e.Loc = c.Since(start)
	return e
}

// attrStmt reads attr [["::"] names], a parameter statement or CUDA Fortran's
// attributes statement, or returns nil.
func (c *Cursor) attrStmt() Stmt {
	start := c.Offset()
	s := &AttrStmt{}
	switch name := c.AcceptAny(statementAttrs...); {
	case name != "":
		s.Attr = c.attr(start, name)
	case c.Accept("attributes ("):
		s.Attr = c.attr(c.Offset(), c.Name().Name)
		c.Expect(")")
	case c.Accept("parameter"):
		s.Attr = c.attr(start, "parameter")
		s.Entities = enclosed(c, "(", ")", c.entity)
		return s
	default:
		return nil
	}
	access := s.Attr.Name == "public" || s.Attr.Name == "private"
	if c.AtEnd() && (access || s.Attr.Name == "save") {
		return s
	}
	c.Accept("::")
	s.Entities = List(c, func() *Entity {
		switch start := c.Offset(); {
		case access:
			name := c.genericName()
			return &Entity{Loc: name.Loc, Name: name}
		case c.Accept("/"):
			name := "/" + c.Name().Name + "/"
			c.Expect("/")
			return &Entity{Loc: c.Since(start), Name: &Ident{c.exprSince(start), name}}
		}
		return c.shapedName()
	})
	return s
}

// genericName = name | "operator" "(" op ")" | "assignment" "(" "=" ")" | ("read" | "write") "(" name ")"
func (c *Cursor) genericName() *Ident {
	start := c.Offset()
	id := c.Name()
	if !c.Accept("(") {
		return id
	}
	inside := "="
	switch o := c.peekOperator(); {
	case id.Name == "operator" && o.prec != 0:
		c.Advance(len(o.spelling))
		inside = string(o.op)
	case id.Name == "read" || id.Name == "write":
		inside = c.Name().Name
	default:
		c.Expect("=")
	}
	c.Expect(")")
	return &Ident{c.exprSince(start), id.Name + "(" + inside + ")"}
}

// rename = genericName ["=>" genericName]
func (c *Cursor) rename() *Rename {
	start := c.Offset()
	r := &Rename{Local: c.genericName()}
	if c.Accept("=>") {
		r.Remote = c.genericName()
	} else {
		same := *r.Local
		r.Remote = &same
	}
	r.Loc = c.Since(start)
	return r
}

// use = "use" [["," nature] "::"] name ["," ["only" ":"] renames]
func (c *Cursor) use() Stmt {
	u := &Use{}
	if c.Accept(",") {
		u.Nature = c.AcceptAny("intrinsic", "non_intrinsic")
	}
	c.Accept("::")
	u.Module = c.Name()
	if c.Accept(",") {
		if u.Only = c.Accept("only :"); !u.Only || !c.AtEnd() {
			u.Items = List(c, c.rename)
		}
	}
	return u
}

// importStmt = "import" [["::"] names | "," "only" ":" names | "," ("none" | "all")]
func (c *Cursor) importStmt() Stmt {
	s := &Import{}
	if c.Accept(",") {
		s.Mode = c.Name().Name
	}
	if c.AcceptAny("::", ":"); !c.AtEnd() {
		s.Names = List(c, c.Name)
	}
	return s
}

// implicit = "implicit" ("none" ["(" names ")"] | rule {"," rule})
func (c *Cursor) implicit() Stmt {
	if !c.Accept("none") {
		return &Implicit{Rules: List(c, c.implicitRule)}
	}
	var names []*Ident
	if c.At("(") {
		names = enclosed(c, "(", ")", c.Name)
	}
	return &Implicit{None: len(names) != 1 || names[0].Name == "type"}
}

// implicitRule = type "(" letter ["-" letter] {"," ...} ")"
func (c *Cursor) implicitRule() *ImplicitRule {
	const alphabet = "abcdefghijklmnopqrstuvwxyz$"
	letter := func() int {
		i := strings.IndexByte(alphabet, c.peek())
		if i < 0 {
			c.Expected("a letter")
		}
		c.Advance(1)
		return i
	}
	start := c.Offset()
	t := c.declType(true)
	if t == nil {
		c.Expected("a type")
	}
	ranges := enclosed(c, "(", ")", func() string {
		first := letter()
		last := first
		if c.Accept("-") {
			last = max(first, letter())
		}
		return alphabet[first : last+1]
	})
	return &ImplicitRule{c.Since(start), t, strings.Join(ranges, "")}
}

// groups = ["/" [name] "/"] names {[","] "/" [name] "/" names}
func (c *Cursor) groups() []*Group {
	var groups []*Group
	for len(groups) == 0 || c.At("/") {
		start := c.Offset()
		g := &Group{}
		if !c.Accept("/ /") && c.Accept("/") {
			g.Name = c.Name()
			c.Expect("/")
		}
		for more := true; more; more = c.Accept(",") && !c.At("/") {
			g.Entities = append(g.Entities, c.shapedName())
			g.Loc = c.Since(start)
		}
		groups = append(groups, g)
	}
	return groups
}

// data = "data" objects "/" values "/" {[","] ...}
func (c *Cursor) data() Stmt {
	object := func() Expr {
		if c.At("(") {
			return c.item()
		}
		return c.Designator()
	}
	s := &Data{}
	for len(s.Sets) == 0 || !c.AtEnd() {
		c.Accept(",")
		start := c.Offset()
		set := &DataSet{Objects: List(c, object), Values: enclosed(c, "/", "/", c.dataValue)}
		set.Loc = c.Since(start)
		s.Sets = append(s.Sets, set)
	}
	return s
}

// dataValue = [constant "*"] [sign] constant
func (c *Cursor) dataValue() *DataValue {
	start := c.Offset()
	v := &DataValue{Value: c.unary(precUnary)}
	if c.Accept("*") {
		v.Repeat, v.Value = v.Value, c.unary(precUnary)
	}
	v.Loc = c.Since(start)
	return v
}

// crayPointer = "pointer" "(" name "," shapedName ")" {"," ...}
func (c *Cursor) crayPointer() Stmt {
	c.Expect("pointer")
	s := &CrayPointer{}
	s.Pointees = List(c, func() *Entity {
		c.Expect("(")
		s.Pointers = append(s.Pointers, c.Name())
		c.Expect(",")
		pointee := c.shapedName()
		c.Expect(")")
		return pointee
	})
	return s
}

// typeDef = "type" [attrs "::"] name ["(" names ")"]
func (c *Cursor) typeDef() Stmt {
	def := &TypeDef{Attrs: c.attrs()}
	c.Accept("::")
	def.Name = c.Name()
	if c.At("(") {
		def.Params = enclosed(c, "(", ")", c.Name)
	}
	return def
}

// generic = "generic" attrs "::" genericName "=>" names
func (c *Cursor) generic() Stmt {
	g := &Generic{Attrs: c.attrs()}
	c.Expect("::")
	g.Name = c.genericName()
	c.Expect("=>")
	g.Specifics = List(c, c.Name)
	return g
}

// binding reads a statement that may follow contains in a type.
func (c *Cursor) binding() Stmt {
	if c.Accept("final") {
		c.Accept("::")
		return &Final{Names: List(c, c.Name)}
	}
	if !c.Accept("procedure") {
		return c.statement()
	}
	b := &Binding{}
	if c.Accept("(") {
		b.Interface = c.Name()
		c.Expect(")")
	}
	b.Attrs = c.attrs()
	c.Accept("::")
	b.Items = List(c, c.rename)
	return b
}
