package lower

import (
	"fmt"
	"slices"
	"strings"

	"gangway/internal/acc/directive"
	"gangway/internal/fortran/sema"
	"gangway/internal/fortran/syntax"
)

// A key identifies a variable, or a component of one that is the same throughout a unit.
type key struct {
	symbol *sema.Symbol
	rest   string // such as "%b(1)%c"
}

// A path is the start of a designator, up to a whole variable or component.
type path struct {
	key
	parts []sema.Part
	last  *sema.Component // nil for a bare variable
}

// declaration returns what is declared of the path's end.
func (p path) declaration() (sema.Type, sema.Shape, sema.Attrs) {
	if p.last != nil {
		return p.last.Type, p.last.Shape, p.last.Attrs
	}
	return p.symbol.Type, p.symbol.Shape, p.symbol.Attrs
}

// paths returns the starts of d that do not vary in the unit, from the bare variable on.
func (u *unit) paths(d *sema.Designator) []path {
	paths := []path{{key: key{symbol: d.Symbol}}}
	rest, isScalar := "", d.Symbol.Rank() == 0
	for i, part := range d.Parts {
		switch part := part.(type) {
		case *sema.Subscripts:
			var list []string
			for _, s := range part.List {
				index, ok := u.invariant(s.Index)
				if !ok {
					return paths
				}
				list = append(list, index)
			}
			rest, isScalar = rest+"("+strings.Join(list, ",")+")", true
		case *sema.Field:
			if !isScalar {
				return paths
			}
			rest, isScalar = rest+"%"+part.Component.Name, part.Component.Shape.Rank() == 0
			if part.Syntax != nil {
				paths = append(paths, path{key{d.Symbol, rest}, d.Parts[:i+1], part.Component})
			}
		default:
			return paths
		}
	}
	return paths
}

// invariant spells a subscript that the host can evaluate in the region's stead.
func (u *unit) invariant(e sema.Expr) (string, bool) {
	if e == nil || e.Rank() != 0 {
		return "", false
	}
	switch e := e.(type) {
	case *sema.Constant:
		return fmt.Sprint(e.Int), e.Of.Category == sema.Integer
	case *sema.Paren:
		return u.invariant(e.X)
	case *sema.Convert:
		return u.invariant(e.X)
	case *sema.Binary:
		x, xOK := u.invariant(e.X)
		y, yOK := u.invariant(e.Y)
		return "(" + x + e.Op.String() + y + ")", xOK && yOK && e.Op <= sema.Mul
	case *sema.Designator:
		if len(e.Parts) == 0 && e.Of.Category == sema.Integer && u.trusts(e.Symbol) {
			return u.region.scope.NameOf(e.Symbol)
		}
	}
	return "", false
}

// trusts reports whether the host's value of a scalar is the region's throughout, and fit to subscript with.
func (u *unit) trusts(sym *sema.Symbol) bool {
	if _, isBound := u.bound[key{symbol: sym}]; isBound || u.region == nil || u.owns(sym) {
		return false
	}
	name, _ := u.region.scope.NameOf(sym)
	return !u.facts.changes(sym) && !u.region.listed[name] && !u.region.tested[name] && len(sym.Declares) == 0 &&
		!sym.Has(sema.Optional|sema.Pointer|sema.Allocatable|sema.Volatile) && sym.Selector == nil && !isEquivalenced(sym)
}

// namesInClauses returns the variables that a unit's directives may give a device copy.
func namesInClauses(unit *syntax.Unit) set[string] {
	names := set[string]{}
	syntax.Inspect(unit, func(n syntax.Node) bool {
		if c, ok := n.(*directive.Clause); ok && c.Kind != directive.Private && c.Kind != directive.FirstPrivate {
			for _, v := range c.Vars {
				if id, ok := v.(*syntax.Ident); ok {
					names[id.Name] = true
				}
			}
		}
		return true
	})
	return names
}

// namesInConditions returns the scalars that a region tests. One of them may be out
// of bounds as a subscript, in a branch that is then not taken.
func namesInConditions(c *directive.Construct) set[string] {
	names := set[string]{}
	collect := func(n syntax.Node) bool {
		if id, ok := n.(*syntax.Ident); ok {
			names[id.Name] = true
		}
		_, isApply := n.(*syntax.Apply)
		return !isApply
	}
	syntax.Inspect(c, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Branch:
			syntax.Inspect(n.Cond, collect)
		case *syntax.Select:
			syntax.Inspect(n.Selector, collect)
		}
		return true
	})
	return names
}

// hoisted picks the path that the host resolves. That is the longest, so that its
// parent need not be mapped, unless it lies in the bytes of another input.
func (u *unit) hoisted(paths []path) path {
	if _, named := u.region.scope.NameOf(paths[0].symbol); !named {
		return paths[0]
	}
	from := 0
	for i, p := range paths[1:] {
		if p.last.Storage != sema.Inline && (!p.last.Has(sema.Pointer) || !u.facts.rewired[p.symbol]) {
			from = i + 1
		}
	}
	for _, p := range paths[from:] {
		if u.facts.inputs[p.key] {
			return p
		}
	}
	return paths[len(paths)-1]
}

// A lineage is a path with its associate name replaced by what it stands for.
type lineage struct {
	root       *sema.Symbol
	components []*sema.Component
	// elements has, for the root and each component, its subscripts if they are constant.
	elements []string
}

func lineageOf(sym *sema.Symbol, parts []sema.Part) lineage {
	l := lineage{root: sym, elements: []string{""}}
	selector, associated := sym.Selector.(*sema.Designator)
	if associated {
		l = lineageOf(selector.Symbol, selector.Parts)
	}
	for i, part := range parts {
		switch part := part.(type) {
		case *sema.Field:
			l.components, l.elements = append(l.components, part.Component), append(l.elements, "")
		case *sema.Subscripts:
			if i > 0 || !associated {
				l.elements[len(l.elements)-1] = constantSubscripts(part)
			}
		}
	}
	return l
}

func constantSubscripts(s *sema.Subscripts) string {
	spelt := ""
	for _, subscript := range s.List {
		n, ok := sema.IntValue(subscript.Index)
		if !ok {
			return ""
		}
		spelt += fmt.Sprint(n, ",")
	}
	return spelt
}

// has reports whether the root or a component has one of attrs.
func (l lineage) has(attrs sema.Attrs) bool {
	return l.root.Has(attrs) || slices.ContainsFunc(l.components, func(c *sema.Component) bool { return c.Has(attrs) })
}

// end returns the attributes of the last component, or else of the root.
func (l lineage) end() sema.Attrs {
	if len(l.components) == 0 {
		return l.root.Attrs
	}
	return l.components[len(l.components)-1].Attrs
}

// holds reports whether inner may be l or a part of it.
func (l lineage) holds(inner lineage) bool {
	if a, b := l.root.Common, inner.root.Common; a != nil && b != nil && a != b && a.LinkName == b.LinkName {
		return true // one block, laid out in two ways
	}
	n := len(l.components)
	if n > len(inner.components) {
		return false
	}
	if n > 0 && l.components[n-1] == inner.components[len(inner.components)-1] &&
		l.has(sema.Pointer) && inner.has(sema.Pointer|sema.Target) {
		return true // one object, reached in two ways
	}
	for i, element := range l.elements {
		if element != "" && inner.elements[i] != "" && element != inner.elements[i] {
			return false
		}
	}
	return l.root == inner.root && slices.Equal(l.components, inner.components[:n])
}
