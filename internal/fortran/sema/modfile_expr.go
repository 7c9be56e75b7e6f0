package sema

import (
	"math"
	"strings"

	"gangway/internal/diag"
	"gangway/internal/fortran/gfmod"
)

func (f *moduleFile) bound(e *gfmod.Expr) Expr {
	return tolerant(diag.Pos{}, f.program.integer, func() Expr { return f.operand(e) })
}

// operand returns the typed form of an expression in a module file.
func (f *moduleFile) operand(e *gfmod.Expr) Expr {
	var result Expr
	if e != nil {
		result = f.decode(e)
	}
	if result == nil {
		fail(diag.Pos{}, "a module file has an expression of a form that is not supported")
	}
	return result
}

// decode returns nil for a form that is not supported.
func (f *moduleFile) decode(e *gfmod.Expr) Expr {
	var nowhere diag.Pos
	switch e.Form {
	case "CONSTANT":
		return f.constant(e)
	case "NULL":
		return &IntrinsicCall{Name: "null", Class: Transformational, Args: []Expr{nil}}
	case "ARRAY":
		t := f.typeOf(e.Type)
		items := mapped(e.Args, f.operand)
		if len(items) > 0 {
			t = items[0].Type()
		}
		return newArray(nowhere, t, items)
	case "STRUCTURE":
		return f.structure(e)
	case "VARIABLE":
		return f.designator(e)
	case "OP":
		return f.operation(e.Text, mapped(e.Args, f.operand))
	case "FUNCTION":
		return f.function(e)
	}
	return nil
}

func (f *moduleFile) constant(e *gfmod.Expr) Expr {
	t := f.typeOf(e.Type)
	switch {
	case t.Category == Character:
		return stringConstant(diag.Pos{}, t.Kind, e.Text)
	case e.NaN:
		return scalar(diag.Pos{}, t, Value{Real: math.NaN()})
	case e.Number == nil || t.Category == Complex && e.Imag == nil || t.Category == Derived:
		return nil
	case t.Category == Logical:
		return scalar(diag.Pos{}, t, Value{Bool: e.Number.Sign() != 0})
	case e.Number.IsInf():
		infinity, _ := e.Number.Float64()
		return scalar(diag.Pos{}, t, Value{Real: infinity})
	}
	if v, ok := (number{e.Number, e.Imag}).value(t); ok {
		return scalar(diag.Pos{}, t, v)
	}
	return nil
}

func (f *moduleFile) structure(e *gfmod.Expr) Expr {
	t := f.typeOf(e.Type)
	if t.Derived == nil {
		return nil
	}
	t.Derived.lazy.force()
	values := make([]Expr, len(t.Derived.Components))
	for i, arg := range e.Args[:min(len(e.Args), len(values))] {
		if arg != nil {
			values[i] = componentValue(t.Derived.Components[i], f.operand(arg))
		}
	}
	return newStructure(diag.Pos{}, t, values)
}

func (f *moduleFile) designator(e *gfmod.Expr) Expr {
	if e.Symbol == nil {
		return nil
	}
	path := newPath(f.program.need(f.symbol(e.Symbol)), diag.Pos{})
	for _, ref := range e.Refs {
		switch {
		case ref.Form == "FULL" || ref.Component == "_data":
		case ref.Form == "ELEMENT":
			path.subscript(mapped(ref.Args, func(index *gfmod.Expr) Subscript { return Subscript{Index: f.operand(index)} }), nil)
		case ref.Form == "SUBSTRING":
			path.substring(f.operand(ref.Args[0]), f.operand(ref.Args[1]))
		case ref.Form != "COMPONENT" || !path.field(ref.Component, nil):
			return nil
		}
	}
	return path.finish(nil)
}

func (f *moduleFile) operation(op string, operands []Expr) Expr {
	switch {
	case len(operands) == 1 && op == "()":
		return parenthesised(diag.Pos{}, operands[0])
	case len(operands) == 1:
		return unary(diag.Pos{}, op, operands[0])
	case len(operands) == 2:
		return f.program.binary(diag.Pos{}, op, operands[0], operands[1])
	}
	return nil
}

func (f *moduleFile) function(e *gfmod.Expr) Expr {
	if strings.HasPrefix(e.Text, "__convert_") && len(e.Args) > 0 {
		return convert(f.operand(e.Args[0]), f.typeOf(e.Type))
	}
	var args []actual
	for _, arg := range e.Args {
		if args = append(args, actual{}); arg != nil {
			args[len(args)-1].value = f.operand(arg)
		}
	}
	if e.Symbol != nil {
		if callee := f.program.need(f.symbol(e.Symbol)); callee.Proc != nil {
			return f.program.callSpecific(diag.Pos{}, callee, args)
		}
	}
	if isIntrinsic(e.Text, false) {
		return f.program.intrinsic(diag.Pos{}, e.Text, args)
	}
	return nil
}
