package lower

import (
	"encoding/binary"
	"math"

	"gangway/internal/diag"
	"gangway/internal/fortran/sema"
	"gangway/internal/kernel/ir"
)

// byteType is the element of an array whose strides count bytes, because the
// distance between its true elements is known only at run time.
var byteType = ir.Type{Class: ir.Bytes, Size: 1}

var classes = map[sema.Category]ir.Class{
	sema.Integer: ir.Integer, sema.Real: ir.Real, sema.Complex: ir.Complex, sema.Logical: ir.Logical,
}

// typeOf returns the type of one element. A string whose length is not constant has byteType.
func typeOf(t sema.Type, pos diag.Pos) ir.Type {
	size, known := t.Size()
	switch t.Category {
	case sema.Integer, sema.Real, sema.Complex, sema.Logical:
		if t.Kind > 8 {
			panic(unsupported(pos, "the type %s", t).WithHelp("a GPU has no kind wider than 8"))
		}
		return ir.Type{Class: classes[t.Category], Size: int(size)}
	case sema.Character:
		if t.Kind != 1 {
			panic(unsupported(pos, "a character of kind %d", t.Kind).WithHelp("use the default kind"))
		}
		if !known {
			return byteType
		}
	case sema.Derived:
		if t.Derived.Err != nil {
			panic(t.Derived.Err)
		}
	default:
		panic(unsupported(pos, "a value of %s", t).WithHelp("give it a definite type"))
	}
	return ir.Type{Class: ir.Bytes, Size: max(int(size), 1)}
}

// fitsRegister reports whether a scalar of type t can be an ir.Var.
func fitsRegister(t sema.Type) bool { return t.IsNumeric() || t.Category == sema.Logical }

// sizeVaries reports whether elements of type t have a size that only the run knows.
func sizeVaries(t sema.Type) bool {
	_, known := t.Size()
	return !known || t.Class
}

// storedType returns the Elem of an array whose elements have type t.
func storedType(t sema.Type, rank int, pos diag.Pos) ir.Type {
	if elem := typeOf(t, pos); rank == 0 || !sizeVaries(t) {
		return elem
	}
	return byteType
}

func partType(t ir.Type) ir.Type { return ir.Type{Class: ir.Real, Size: t.Size / 2} }

// hasPointers reports whether a value of type t holds a pointer at any depth.
func hasPointers(t sema.Type, seen set[*sema.DerivedType]) bool {
	if t.Category != sema.Derived || seen[t.Derived] {
		return false
	}
	seen[t.Derived] = true
	for _, c := range t.Derived.Components {
		if c.Has(sema.Pointer) || hasPointers(c.Type, seen) {
			return true
		}
	}
	return false
}

// checkCopyable refuses a type whose values are more than their bytes.
func checkCopyable(t sema.Type, pos diag.Pos, what string) {
	if checkAssignable(t, pos, what); hasAllocatable(t) {
		panic(unsupported(pos, "%s of %s, which has allocatable components,", what, t).
			WithHelp("work on the components one by one"))
	}
}

// checkAssignable refuses a type whose assignment does more than move data.
func checkAssignable(t sema.Type, pos diag.Pos, what string) {
	switch {
	case t.Category != sema.Derived:
	case t.Class:
		panic(unsupported(pos, "%s of the polymorphic type %s", what, t).WithHelp("declare it with type, not class"))
	case t.Derived.Finalized:
		panic(unsupported(pos, "%s of %s, which has a final subroutine,", what, t).
			WithHelp("work on the components one by one"))
	}
}

// number returns n as a constant of a numeric type.
func number(t ir.Type, n float64) *ir.Const {
	if t.Class == ir.Real || t.Class == ir.Complex {
		return &ir.Const{Of: t, Re: n}
	}
	return ir.Int(t, int64(n))
}

func boolean(b bool) *ir.Const {
	if b {
		return ir.Int(ir.Bool, 1)
	}
	return ir.Int(ir.Bool, 0)
}

func null() *ir.Const { return &ir.Const{Of: ir.Pointer} }

// huge returns the largest finite value of an integer or real type.
func huge(t ir.Type) *ir.Const {
	switch t {
	case ir.Real4:
		return number(t, math.MaxFloat32)
	case ir.Real8:
		return number(t, math.MaxFloat64)
	}
	return ir.Int(t, math.MaxInt64>>(64-8*t.Size))
}

// constant returns a constant of any type and rank.
func (u *unit) constant(c *sema.Constant) value {
	elem := typeOf(c.Of, c.At)
	switch {
	case c.Dims == 0 && c.Of.Category == sema.Character:
		return scalar(c.Of, literal(c.Str))
	case c.Dims == 0 && c.Of.Category == sema.Logical:
		return scalar(c.Of, ir.Int(elem, boolean(c.Bool).Int))
	case c.Dims == 0 && c.Of.Category != sema.Derived:
		return scalar(c.Of, &ir.Const{Of: elem, Int: c.Int, Re: c.Real, Im: c.Imag})
	}
	name := "constant"
	dims := make([]ir.Dim, c.Dims)
	for d, extent := range c.Extents {
		dims[d] = ir.Dim{Lower: ir.Long(1), Extent: ir.Long(extent)}
		if c.Name != nil {
			if lower, ok := sema.IntValue(c.Name.Shape.Dims[d].Lower); ok {
				name, dims[d].Lower = c.Name.Name, ir.Long(lower)
			}
		}
	}
	array := &ir.Array{Name: name, Elem: elem, Base: &ir.Data{Bytes: encode(c)}, Dims: ir.Packed(dims)}
	u.fixedShape[array] = true
	length := constantLength(c.Of)
	if length == nil {
		length = u.declaredLength(c.Of) // of an empty array
	}
	v := u.whole(array, c.Of, length)
	v.contiguous = true
	return v
}

// constantLength returns the length of a character type if it is constant, and otherwise nil.
func constantLength(t sema.Type) ir.Expr {
	if n, ok := t.ConstantLen(); ok {
		return ir.Long(n)
	}
	return nil
}

// encode returns the bytes of a constant.
func encode(c *sema.Constant) []byte {
	elements := c.Elements
	if c.Dims == 0 {
		elements = []sema.Value{c.Value}
	}
	size := typeOf(c.Of, c.At).Size
	data := make([]byte, max(size*len(elements), 1))
	for i, v := range elements {
		encodeValue(data[i*size:(i+1)*size], c.Of, v)
	}
	return data
}

func encodeValue(data []byte, t sema.Type, v sema.Value) {
	putReal := func(data []byte, x float64) {
		if t.Kind == 4 {
			binary.LittleEndian.PutUint32(data, math.Float32bits(float32(x)))
		} else {
			binary.LittleEndian.PutUint64(data, math.Float64bits(x))
		}
	}
	switch t.Category {
	case sema.Integer:
		copy(data, binary.LittleEndian.AppendUint64(nil, uint64(v.Int)))
	case sema.Logical:
		data[0] = byte(boolean(v.Bool).Int)
	case sema.Real:
		putReal(data, v.Real)
	case sema.Complex:
		putReal(data, v.Real)
		putReal(data[t.Kind:], v.Imag)
	case sema.Character:
		copy(data, v.Str)
	default:
		for i, field := range v.Fields {
			if c := t.Derived.Components[i]; field != nil && c.Storage == sema.Inline {
				// A scalar stands for every element of an array component.
				one := encode(field)
				for at := c.Offset; at < c.Offset+c.Size; at += int64(len(one)) {
					copy(data[at:c.Offset+c.Size], one)
				}
			}
		}
	}
}
