package sema

import (
	"gangway/internal/diag"
	"gangway/internal/fortran/syntax"
)

// A path is a designator under construction. Its rank leaves out the last
// part while that is an array which may still get subscripts.
type path struct {
	Designator
	pending Shape
}

func newPath(sym *Symbol, pos diag.Pos) *path {
	if sym.Kind != Variable && sym.Kind != NamedConstant {
		fail(pos, "'%s' is not a variable or a constant", sym.Name)
	}
	if sym.Type.Category == NoType {
		fail(pos, "the declaration of '%s' depends on itself", sym.Name)
	}
	return &path{Designator{Info: Info{At: pos, Of: sym.Type}, Symbol: sym}, sym.Shape}
}

// whole returns the value of the entity that id names.
func (p *Program) whole(sym *Symbol, id *syntax.Ident) Expr {
	return newPath(p.need(sym), id.Pos()).finish(id)
}

func (s *Scope) path(e syntax.Expr) *path {
	switch e := e.(type) {
	case *syntax.Ident:
		return newPath(s.program.need(s.entity(e.Name, e.Pos())), e.Pos())
	case *syntax.StringLit:
		value := s.constant(e)
		return newPath(&Symbol{Name: "literal", Kind: NamedConstant, Pos: e.Pos(), Type: value.Of, Value: value, Scope: s}, e.Pos())
	case *syntax.Component:
		p := s.path(e.X)
		p.mustField(e)
		return p
	case *syntax.Apply:
		p := s.path(e.X)
		s.index(p, e)
		return p
	case *syntax.Coindex:
		fail(e.Pos(), "coarray references are not supported")
	}
	panic(diag.Errorf(e.Pos(), "expected an expression"))
}

// selectComponent resolves x%name, which may also ask for a type parameter.
func (s *Scope) selectComponent(e *syntax.Component) Expr {
	p := s.path(e.X)
	if name := e.Name.Name; p.Of.Derived == nil && (name == "kind" || name == "len") {
		return s.program.intrinsic(e.Pos(), name, []actual{{value: p.finish(e.X)}})
	}
	p.mustField(e)
	return p.finish(e)
}

func (p *path) mustField(e *syntax.Component) {
	if !p.field(e.Name.Name, e) {
		fail(e.Name.Pos(), "%s has no component '%s'", p.Of, e.Name.Name)
	}
}

// add appends a part after which the last array can get no subscripts.
func (p *path) add(part Part) {
	if p.pending.Kind != Scalar {
		p.Dims = p.rank()
	}
	p.Parts, p.pending = append(p.Parts, part), Shape{}
}

func (p *path) rank() int {
	if p.pending.Kind == Scalar {
		return p.Dims
	}
	if p.Dims != 0 {
		fail(p.At, "only one part of a designator may be an array")
	}
	return p.pending.Rank()
}

// field picks a component, and reports whether there is one of that name.
func (p *path) field(name string, written syntax.Expr) bool {
	if p.Of.Category == Complex && (name == "re" || name == "im") {
		p.add(&ComplexPart{Imag: name == "im"})
		p.Of.Category = Real
		return true
	}
	if p.Of.Derived == nil {
		return false
	}
	components := p.Of.Derived.Path(name)
	for i, c := range components {
		field := &Field{Component: c}
		if i == len(components)-1 {
			field.Syntax = written
		}
		if c.Has(External) {
			fail(p.At, "the procedure pointer component '%s' is not supported here", c.Name)
		}
		if c.Type.Derived != nil {
			c.Type.Derived.lazy.force()
		}
		p.add(field)
		p.Of, p.pending = c.Type, c.Shape
	}
	return components != nil
}

// index applies the parenthesised list of e, as subscripts or as a substring.
func (s *Scope) index(p *path, e *syntax.Apply) {
	if p.pending.Kind != Scalar {
		p.subscript(mapped(e.Args, s.subscript), e)
		return
	}
	r := substringRange(e)
	if r == nil || p.Of.Category != Character {
		fail(e.Pos(), "'%s' is not an array", syntax.Format(e.X))
	}
	p.substring(s.optionalInt(r.Lo), s.optionalInt(r.Hi))
	if r.Lo != nil && r.Hi != nil && syntax.Format(r.Lo) == syntax.Format(r.Hi) {
		p.Of = withLen(p.Of, 1)
	}
}

func substringRange(e *syntax.Apply) *syntax.Range {
	if len(e.Args) == 1 {
		if r, ok := e.Args[0].Value.(*syntax.Range); ok && r.Step == nil {
			return r
		}
	}
	return nil
}

func (s *Scope) subscript(arg *syntax.Arg) Subscript {
	if r, ok := arg.Value.(*syntax.Range); ok {
		return Subscript{Lower: s.optionalInt(r.Lo), Upper: s.optionalInt(r.Hi), Stride: s.optionalInt(r.Step)}
	}
	index := s.expr(arg.Value)
	if index.Type().Category == Real { // a legacy extension
		index = convert(index, s.program.integer)
	}
	if index.Type().Category != Integer || index.Rank() < 0 || index.Rank() > 1 {
		fail(arg.Pos(), "a subscript must be an integer of rank 0 or 1, not %s", describe(index))
	}
	return Subscript{Index: index}
}

func (p *path) subscript(list []Subscript, written syntax.Expr) {
	if len(list) != p.pending.Rank() {
		fail(p.At, "an array of rank %d has %d subscripts here", p.pending.Rank(), len(list))
	}
	rank := 0
	for _, sub := range list {
		if sub.Index == nil || sub.Index.Rank() > 0 {
			rank++
		}
	}
	p.pending = deferredShape(rank)
	p.add(&Subscripts{List: list, Syntax: written})
}

func (p *path) substring(lower, upper Expr) {
	first, ok1 := intOr(lower, 1)
	last, ok2 := IntValue(upper)
	if upper == nil {
		last, ok2 = p.Of.ConstantLen()
	}
	p.add(&Substring{lower, upper})
	if p.Of.LenKind, p.Of.Len = ComputedLen, nil; ok1 && ok2 {
		p.Of = withLen(p.Of, last-first+1)
	}
}

// intOr is IntValue with a default for an omitted expression.
func intOr(e Expr, omitted int64) (int64, bool) {
	if e == nil {
		return omitted, true
	}
	return IntValue(e)
}

func (p *path) finish(written syntax.Expr) Expr {
	d := p.Designator
	d.Dims, d.Syntax = p.rank(), written
	if c := foldDesignator(&d); c != nil {
		return c
	}
	return &d
}

// foldDesignator returns the value of a constant part of a named constant, or nil.
func foldDesignator(d *Designator) *Constant {
	if d.Symbol.Value == nil {
		return nil
	}
	if len(d.Parts) == 0 {
		c := d.Symbol.Value.at(d.At)
		c.Name = d.Symbol
		return c
	}
	// items has one entry for each element of the array part that has been passed.
	items, shape := []*Constant{d.Symbol.Value}, d.Symbol.Shape
	var extents []int64
	for _, part := range d.Parts {
		if _, indexed := part.(*Subscripts); !indexed && len(items) == 1 && items[0].Dims > 0 {
			extents, items = items[0].Extents, items[0].scalars()
		}
		for i, item := range items {
			if items[i] = foldPart(item, shape, part); items[i] == nil {
				return nil
			}
		}
		if field, ok := part.(*Field); ok {
			shape = field.Component.Shape
		}
	}
	if extents != nil {
		return array(d.At, d.Of, extents, mapped(items, func(c *Constant) Value { return c.Value }))
	}
	c := items[0].at(d.At)
	c.Of = d.Of
	return c
}

func foldPart(c *Constant, shape Shape, part Part) *Constant {
	switch part := part.(type) {
	case *Subscripts:
		if picked, extents, ok := selectElements(shape, part.List); ok {
			return array(c.At, c.Of, extents, mapped(picked, func(i int64) Value { return c.Elements[i] }))
		}
	case *Field:
		for i, component := range c.Of.Derived.Components {
			if component.Name == part.Component.Name && i < len(c.Fields) {
				return c.Fields[i]
			}
		}
	case *Substring:
		first, ok1 := intOr(part.Lower, 1)
		last, ok2 := intOr(part.Upper, int64(len(c.Str)))
		if ok1 && ok2 && first > last {
			return stringConstant(c.At, c.Of.Kind, "")
		}
		if ok1 && ok2 && first >= 1 && last <= int64(len(c.Str)) {
			return stringConstant(c.At, c.Of.Kind, c.Str[first-1:last])
		}
	case *ComplexPart:
		if part.Imag {
			return scalar(c.At, c.Of, Value{Real: c.Imag, wide: c.wideImag})
		}
		return scalar(c.At, c.Of, Value{Real: c.Real, wide: c.wide})
	}
	return nil
}

// selectElements returns the positions, in array element order, that constant
// subscripts pick within a constant shape, and the extents of the section.
func selectElements(shape Shape, list []Subscript) (elements, extents []int64, ok bool) {
	sizes, ok := shape.Extents()
	if !ok || len(sizes) != len(list) {
		return nil, nil, false
	}
	elements = []int64{0}
	for k, sub := range list {
		indices, ok := constantIndices(sub, shape.Dims[k])
		if !ok || len(indices)*len(elements) > maxInitialized {
			return nil, nil, false
		}
		lower, _ := IntValue(shape.Dims[k].Lower)
		var next []int64
		for _, index := range indices {
			if index < lower || index-lower >= sizes[k] {
				return nil, nil, false
			}
			for _, e := range elements {
				next = append(next, e+(index-lower)*product(sizes[:k]))
			}
		}
		if elements = next; sub.Index == nil || sub.Index.Rank() > 0 {
			extents = append(extents, int64(len(indices)))
		}
	}
	return elements, extents, true
}

func constantIndices(sub Subscript, dim Dim) ([]int64, bool) {
	if sub.Index != nil {
		return intValues(sub.Index)
	}
	first, stride, count := constantTriplet(sub, dim)
	if count < 0 || count > maxInitialized {
		return nil, false
	}
	indices := make([]int64, count)
	for i := range indices {
		indices[i] = first + int64(i)*stride
	}
	return indices, true
}

// constantTriplet evaluates a triplet; count is unknown if it is not constant.
func constantTriplet(sub Subscript, dim Dim) (first, stride, count int64) {
	if sub.Lower != nil {
		dim.Lower = sub.Lower
	}
	if sub.Upper != nil {
		dim.Upper = sub.Upper
	}
	first, ok1 := IntValue(dim.Lower)
	last, ok2 := IntValue(dim.Upper)
	stride, ok3 := intOr(sub.Stride, 1)
	if !ok1 || !ok2 || !ok3 || stride == 0 {
		return 0, 0, unknown
	}
	return first, stride, max((last-first+stride)/stride, 0)
}
