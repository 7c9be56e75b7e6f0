package syntax

import "slices"

var intrinsicTypes = []string{"integer", "real", "double precision", "double complex", "complex", "logical", "character", "byte"}

// declType reads the type that starts a declaration, or returns nil if none comes
// next. In an implicit statement, the last parentheses hold letters and not a kind.
func (c *Cursor) declType(implicit bool) *TypeSpec {
	start := c.Offset()
	var t *TypeSpec
	switch {
	case c.Accept("type ("):
		t = c.derivedType(Type)
	case c.Accept("class ("):
		t = c.derivedType(Class)
	default:
		return c.intrinsicType(implicit)
	}
	t.Loc = c.Since(start)
	return t
}

// derivedType reads ("*" | bareType) ")".
func (c *Cursor) derivedType(base BaseType) *TypeSpec {
	t := &TypeSpec{Base: base}
	if !c.Accept("*") {
		if t = c.bareType(); t.Base == Type {
			t.Base = base
		}
	}
	c.Expect(")")
	return t
}

// atIntrinsicType reports whether the next word is a whole type keyword.
func (c *Cursor) atIntrinsicType() bool {
	return slices.ContainsFunc(intrinsicTypes, func(keyword string) bool {
		end := c.match(keyword)
		return keyword != "byte" && end >= 0 && !isNameChar(c.at(end))
	})
}

// bareType = intrinsicType | name ["(" args ")"]
func (c *Cursor) bareType() *TypeSpec {
	if c.atIntrinsicType() {
		return c.intrinsicType(false)
	}
	start := c.Offset()
	t := &TypeSpec{Base: Type, Name: c.Name()}
	if c.At("(") {
		t.Params = c.args()
	}
	t.Loc = c.Since(start)
	return t
}

// intrinsicType reads keyword ["*" size | "(" parameters ")"], or returns nil.
func (c *Cursor) intrinsicType(implicit bool) *TypeSpec {
	start := c.Offset()
	keyword := c.AcceptAny(intrinsicTypes...)
	t := &TypeSpec{Base: BaseType(keyword)}
	switch {
	case keyword == "":
		return nil
	case keyword == "byte":
		t.Base, t.Size = Integer, 1
	case t.Base == Character && c.Accept("*"):
		t.Len = c.length()
	case c.Accept("*"):
		t.Size = c.number()
	case c.At("(") && (!implicit || c.afterParens() == '('):
		c.typeParameters(t)
	}
	t.Loc = c.Since(start)
	return t
}

func (c *Cursor) typeParameters(t *TypeSpec) {
	for i, arg := range c.args() {
		if arg.Keyword == "len" || arg.Keyword == "" && i == 0 && t.Base == Character {
			t.Len = arg.Value
		} else {
			t.Kind = arg.Value
		}
	}
}

// length reads what follows the * of a character length.
func (c *Cursor) length() Expr {
	if !c.Accept("(") {
		return c.digits()
	}
	n := c.subscript()
	c.Expect(")")
	return n
}

// procedureType reads "procedure" "(" [name | declType] ")".
func (c *Cursor) procedureType() *TypeSpec {
	start := c.Offset()
	c.Expect("procedure")
	c.Expect("(")
	t := &TypeSpec{Base: Procedure}
	switch {
	case c.atIntrinsicType() || c.At("type (") || c.At("class ("):
		t.Result = c.declType(false)
	case !c.At(")"):
		t.Name = c.Name()
	}
	c.Expect(")")
	t.Loc = c.Since(start)
	return t
}

// dim = ".." | [expr ":"] (expr | "*") | [expr] ":"
func (c *Cursor) dim() *Dim {
	start := c.Offset()
	d := &Dim{AssumedRank: c.Accept("..")}
	if !d.AssumedRank {
		d.Upper = c.subscript()
		if r, ok := d.Upper.(*Range); ok {
			d.Lower, d.Upper = r.Lo, r.Hi
		}
	}
	d.Loc = c.Since(start)
	return d
}

// dims reads the dimensions between two brackets, if they come next.
func (c *Cursor) dims(open, closing string) []*Dim {
	if !c.Accept(open) {
		return nil
	}
	dims := List(c, c.dim)
	c.Expect(closing)
	return dims
}
