package sema

import (
	"slices"
	"strings"

	"gangway/internal/diag"
	"gangway/internal/fortran/syntax"
)

// Initial returns the value that an Initialized variable starts with, with the variable's
// type and shape. Elements that no data statement names are zero.
func (s *Symbol) Initial() (*Constant, error) {
	if s.Scope == nil || !s.Has(Initialized) {
		return nil, diag.Errorf(s.Pos, "the initial value of '%s' is not known", s.Name)
	}
	scope := s.Scope
	return request(scope.program, s.Pos, func() *Constant {
		if s.init != nil {
			return initialValue(scope.constant(s.init), s.Type, s.Shape, maxInitialized)
		}
		sets := scope.data
		if s.initValues != nil {
			name := &syntax.Ident{Name: s.Name}
			sets = []*syntax.DataSet{{Objects: []syntax.Expr{name}, Values: s.initValues}}
		}
		value := initialValue(zero(s.Type), s.Type, s.Shape, maxInitialized)
		for _, set := range sets {
			if slices.ContainsFunc(dataNames(set.Objects), func(id *syntax.Ident) bool { return id.Name == s.Name }) {
				scope.applyData(set, s, value)
			}
		}
		return value
	})
}

func zero(t Type) *Constant {
	c := &Constant{Info: Info{Of: t}}
	if n, ok := t.ConstantLen(); ok {
		c.Str = strings.Repeat("\x00", int(min(n, maxInitialized)))
	}
	if t.Derived != nil {
		c.Fields = make([]*Constant, len(t.Derived.Components))
	}
	return c
}

func (s *Scope) collectData(stmt *syntax.Data) {
	for _, set := range stmt.Sets {
		s.data = append(s.data, set)
		for _, name := range dataNames(set.Objects) {
			s.declareIdent(name).Attrs |= Initialized
		}
	}
}

func dataNames(objects []syntax.Expr) (names []*syntax.Ident) {
	for _, object := range objects {
		if loop, ok := object.(*syntax.ImpliedDo); ok {
			names = append(names, dataNames(loop.Items)...)
		} else if name := baseName(object); name != nil {
			names = append(names, name)
		}
	}
	return names
}

// applyData stores in value what one set of a data statement gives to sym.
func (s *Scope) applyData(set *syntax.DataSet, sym *Symbol, value *Constant) {
	values, left := set.Values, int64(0)
	var current *Constant
	s.dataElements(set.Objects, sym, func(element int64) {
		for ; left <= 0; values = values[1:] {
			if len(values) == 0 {
				return
			}
			if current, left = s.constant(values[0].Value), 1; values[0].Repeat != nil {
				left = constantInt(s.expr(values[0].Repeat))
			}
		}
		left--
		switch {
		case element < 0:
		case value.Dims == 0:
			value.Value = initialValue(current, sym.Type, Shape{}, 1).Value
		default:
			value.Elements[element] = initialValue(current, sym.Type, Shape{}, 1).Value
		}
	})
}

// dataElements calls visit for each scalar of objects, with its index in sym, or -1 if it is in another variable.
func (s *Scope) dataElements(objects []syntax.Expr, sym *Symbol, visit func(int64)) {
	for _, object := range objects {
		if loop, ok := object.(*syntax.ImpliedDo); ok {
			if !s.iterate(loop, maxInitialized, func(inner *Scope) bool { inner.dataElements(loop.Items, sym, visit); return true }) {
				fail(loop.Pos(), "the bounds of this loop are not constants, or are too far apart")
			}
			continue
		}
		d, ok := s.expr(object).(*Designator)
		if !ok {
			fail(object.Pos(), "a data statement can only initialise variables")
		}
		extents, ok := Extents(d)
		switch {
		case ok && d.Symbol != sym:
			for range product(extents) {
				visit(-1)
			}
		case ok && len(d.Parts) == 0:
			for i := range product(extents) {
				visit(i)
			}
		default:
			for _, i := range dataSection(d) {
				visit(i)
			}
		}
	}
}

func dataSection(d *Designator) []int64 {
	if len(d.Parts) == 1 {
		if subscripts, ok := d.Parts[0].(*Subscripts); ok {
			if elements, _, ok := selectElements(d.Symbol.Shape, subscripts.List); ok {
				return elements
			}
		}
	}
	fail(d.At, "a data statement for this part of '%s' is not supported", d.Symbol.Name)
	return nil
}
