package region

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"gangway/internal/diag"
	"gangway/internal/fortran/sema"
	"gangway/internal/fortran/syntax"
)

// A variable is a whole variable or component, perhaps with a section of it.
type variable struct {
	pos     diag.Pos
	written string // with the section
	text    string // without it
	section []*syntax.Arg
	guards  []Guard
	holder  *holder

	symbol *sema.Symbol      // the root of the path; nil for a common block
	common *sema.CommonBlock // nil for all else
	// path has the component names and the subscripts that lead from symbol to the variable.
	path        []string
	attrs       sema.Attrs // of the last name in the path
	typ         sema.Type
	rank        int
	elementSize int64
	assumedSize bool
	readOnly    bool // a named constant or an intent(in) dummy, with no pointer on the path
}

// A holder is the object that contains the descriptor of an allocatable or pointer component.
type holder struct {
	text         string
	guards       []Guard
	offset, size int64
}

func (v *variable) flags() []Flag {
	var flags []Flag
	if v.attrs.Has(sema.Pointer) {
		flags = append(flags, Pointer)
	}
	if v.assumedSize {
		flags = append(flags, AssumedSize)
	}
	return flags
}

func (v *variable) isAggregate() bool { return v.rank > 0 || v.typ.Category == sema.Derived }

// same reports whether v and w are one variable, whatever their sections.
func (v *variable) same(w *variable) bool {
	return v.symbol != nil && v.symbol == w.symbol && slices.Equal(v.path, w.path)
}

// related reports whether one of v and w may be a part of the other.
func (v *variable) related(w *variable) bool {
	if v.common != nil {
		return w.symbol != nil && w.symbol.Common != nil && w.symbol.Common.LinkName == v.common.LinkName
	}
	x, y := v.components(), w.components()
	n := min(len(x), len(y))
	return v.symbol == w.symbol && slices.Equal(x[:n], y[:n])
}

func (v *variable) components() []string {
	return slices.DeleteFunc(slices.Clone(v.path), func(step string) bool { return strings.HasPrefix(step, "(") })
}

// resolve returns the variable that e designates, or nil after reporting why it is none.
func (a *analyzer) resolve(e syntax.Expr, scope *sema.Scope) *variable {
	typed, err := scope.Expr(e)
	if err != nil {
		a.report(err)
		return nil
	}
	v := &variable{pos: e.Pos(), written: syntax.Format(e)}
	root := rootOf(e)
	if root != nil {
		if v.symbol, err = scope.Lookup(root.Name, root.Pos()); err != nil {
			a.report(err)
			return nil
		}
	}
	d, ok := typed.(*sema.Designator)
	switch {
	case root != nil && v.symbol.Kind == sema.NamedConstant:
		d = &sema.Designator{Symbol: v.symbol}
	case !ok || root == nil:
		a.errs.Add(diag.Errorf(v.pos, "%s is not a variable", v.written))
		return nil
	}
	inquire := func(inquiry string, e syntax.Expr) Guard {
		return Guard{inquiry, syntax.Format(e), a.bareNames[inquiry] || !isIntrinsic(inquiry, e, scope)}
	}
	if problem := v.follow(d, root, inquire); problem != nil {
		a.errs.Add(problem)
		return nil
	}
	return v
}

// follow fills in v from the parts of d, whose first name is written root.
func (v *variable) follow(d *sema.Designator, root *syntax.Ident, inquire func(string, syntax.Expr) Guard) *diag.Diagnostic {
	sym := d.Symbol
	v.attrs, v.typ, v.rank = sym.Attrs, sym.Type, sym.Rank()
	v.assumedSize = sym.Shape.Kind == sema.AssumedSize
	v.readOnly = sym.Kind == sema.NamedConstant || sym.Has(sema.IntentIn) && !sym.Has(sema.IntentOut|sema.ByValue)
	if v.rank < 0 {
		return diag.Errorf(v.pos, "the assumed-rank array %s is not supported in a directive", root.Name).
			WithHelp("give it a rank with select rank, or pass it to a dummy of known rank")
	}
	var prefix syntax.Expr = root
	if sym.Has(sema.Optional) {
		v.guards = append(v.guards, inquire("present", prefix))
	}
	v.guardStorage(prefix, inquire)

	var offset int64
	for i, part := range d.Parts {
		switch part := part.(type) {
		case *sema.Subscripts:
			args := part.Syntax.(*syntax.Apply).Args
			if slices.ContainsFunc(part.List, func(s sema.Subscript) bool { return s.Index != nil && s.Index.Rank() > 0 }) {
				return diag.Errorf(v.pos, "%s has a vector subscript, which a directive cannot take", v.written).
					WithHelp("name a section that covers those elements")
			}
			if i == len(d.Parts)-1 {
				v.section = args
				continue
			}
			if !slices.ContainsFunc(part.List, func(s sema.Subscript) bool { return s.Index == nil }) {
				v.rank = 0
			}
			v.path = append(v.path, strings.TrimPrefix(syntax.Format(part.Syntax), syntax.Format(prefix)))
			prefix = part.Syntax
		case *sema.Field:
			if v.rank > 0 {
				return diag.Errorf(v.pos, "%s is a component of many elements, which a directive cannot take", v.written).
					WithHelp("name the elements themselves, or the component of one element at a time")
			}
			c := part.Component
			offset += c.Offset
			if part.Syntax == nil {
				continue
			}
			v.holder = nil
			if c.Has(sema.Allocatable | sema.Pointer) {
				v.holder = &holder{syntax.Format(prefix), slices.Clone(v.guards), offset, c.Size}
			}
			v.attrs, v.typ, v.rank, v.assumedSize = c.Attrs, c.Type, c.Shape.Rank(), false
			v.path = append(v.path, c.Name)
			prefix, offset = part.Syntax, 0
			v.guardStorage(prefix, inquire)
		default:
			return diag.Errorf(v.pos, "%s is part of a scalar, which a directive cannot take", v.written).
				WithHelp("name all of %s", syntax.Format(prefix))
		}
	}
	v.text = syntax.Format(prefix)
	if size, ok := v.typ.Size(); ok && !v.typ.Class {
		v.elementSize = size
	}
	return nil
}

// guardStorage adds the test that the last name of the path, written e, has storage.
func (v *variable) guardStorage(e syntax.Expr, inquire func(string, syntax.Expr) Guard) {
	switch {
	case v.attrs.Has(sema.Allocatable):
		v.guards = append(v.guards, inquire("allocated", e))
	case v.attrs.Has(sema.Pointer):
		v.guards = append(v.guards, inquire("associated", e))
		v.readOnly = false
	}
}

// bareNames returns the names that stand somewhere in file without arguments or subscripts.
// A type declaration alone does not hide an intrinsic function, but such a use does.
func bareNames(file *syntax.File) nameSet {
	names := nameSet{}
	var visit func(n syntax.Node) bool
	visit = func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Ident:
			names[n.Name] = true
		case *syntax.TypeDef:
			return false
		case *syntax.Component:
			syntax.Inspect(n.X, visit)
			return false
		case *syntax.Apply:
			if _, ok := n.X.(*syntax.Ident); ok {
				syntax.InspectAll(n.Args, visit)
				return false
			}
		}
		return true
	}
	syntax.InspectAll(file.Units, visit)
	return names
}

// isIntrinsic reports whether name(arg) calls the intrinsic function in scope.
func isIntrinsic(name string, arg syntax.Expr, scope *sema.Scope) bool {
	at := syntax.ExprInfo{Loc: syntax.Loc{Extent: arg.Span()}}
	call, _ := scope.Expr(&syntax.Apply{ExprInfo: at, X: &syntax.Ident{ExprInfo: at, Name: name}, Args: []*syntax.Arg{{Value: arg}}})
	switch call.(type) {
	case *sema.IntrinsicCall, *sema.Constant:
		return true
	}
	return false
}

// resolveCommon returns a whole common block as one scalar that starts at its first member.
func (a *analyzer) resolveCommon(name *syntax.Ident, scope *sema.Scope) *variable {
	block, err := scope.Common(name.Name, name.Pos())
	if err != nil {
		a.report(err)
		return nil
	}
	for _, member := range block.Members {
		text, ok := scope.NameOf(member)
		if !ok || member.Offset != 0 {
			continue
		}
		var first []string
		for _, dim := range member.Shape.Dims {
			lower, _ := sema.IntValue(dim.Lower)
			first = append(first, strconv.FormatInt(lower, 10))
		}
		if first != nil {
			text += "(" + strings.Join(first, ",") + ")"
		}
		return &variable{pos: name.Pos(), written: "/" + name.Name + "/", text: text, common: block, elementSize: block.Size}
	}
	a.errs.Add(diag.Errorf(name.Pos(), "the first variable of common block /%s/ is hidden here", name.Name).
		WithHelp("declare the common block in this procedure too"))
	return nil
}

// rootOf returns the first name of a designator, or nil.
func rootOf(e syntax.Expr) *syntax.Ident {
	for {
		switch x := e.(type) {
		case *syntax.Ident:
			return x
		case *syntax.Apply:
			e = x.X
		case *syntax.Component:
			e = x.X
		default:
			return nil
		}
	}
}

// refuseDeepCopy reports v if -gpu=deepcopy would copy more of it than we do.
func (a *analyzer) refuseDeepCopy(v *variable) {
	if a.opts.DeepCopy && hasDescriptors(v.typ) {
		a.errs.Add(diag.Errorf(v.pos, "-gpu=deepcopy is not supported yet, and %s has allocatable or pointer components", v.written).
			WithHelp("drop the flag, and name each such component in a data clause after %s", v.text))
	}
}

func hasDescriptors(t sema.Type) bool {
	return t.Category == sema.Derived && slices.ContainsFunc(t.Derived.Components, func(c *sema.Component) bool {
		return !c.Has(sema.External) && (c.Has(sema.Allocatable|sema.Pointer) || hasDescriptors(c.Type))
	})
}

// report adds an error of package sema.
func (a *analyzer) report(err error) {
	var d *diag.Diagnostic
	if !errors.As(err, &d) {
		d = diag.Errorf(diag.Pos{}, "%v", err)
	}
	a.errs.Add(d)
}
