package ir

import "fmt"

// A Class is a family of types.
type Class uint8

// The classes. A logical is an integer that holds 0 or 1.
const (
	Integer Class = iota + 1
	Real
	Complex
	Logical
	Address // of device memory, with no type of its own
	Bytes   // a derived type or a string; it lives only in memory
)

// A Type is the type of a value. Types compare with ==.
type Type struct {
	Class Class
	Size  int // in bytes, so twice the kind for a complex
}

// Frequent types.
var (
	Int1    = Type{Integer, 1}
	Int4    = Type{Integer, 4}
	Int8    = Type{Integer, 8}
	Real4   = Type{Real, 4}
	Real8   = Type{Real, 8}
	Bool    = Type{Logical, 4}
	Pointer = Type{Address, 8}
)

// Suffix names the type in helper functions: i4, r8, l1, and c4 or c8 by kind.
func (t Type) Suffix() string {
	switch t.Class {
	case Integer:
		return fmt.Sprintf("i%d", t.Size)
	case Real:
		return fmt.Sprintf("r%d", t.Size)
	case Complex:
		return fmt.Sprintf("c%d", t.Size/2)
	case Logical:
		return fmt.Sprintf("l%d", t.Size)
	case Address:
		return "p"
	}
	return fmt.Sprintf("b%d", t.Size)
}
