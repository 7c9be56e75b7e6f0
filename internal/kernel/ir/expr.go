package ir

// An Expr is a scalar value with no side effects.
type Expr interface{ Type() Type }

// A Place is an Expr that can be assigned: a [*Var] or an [*Element].
type Place interface {
	Expr
	place()
}

// A Var is a scalar variable of any class but Bytes.
type Var struct {
	Name string
	Of   Type
	// Pointee lets the emitters declare an Address as a typed pointer. It is optional.
	Pointee Type
	// Temp marks a variable of the compiler's own. Remarks do not mention it.
	Temp bool
}

// A Const is a literal. Integers, logicals and the null address use Int; reals use
// Re, and complexes Re and Im.
type Const struct {
	Of     Type
	Int    int64
	Re, Im float64
}

// Data is the address of read-only bytes, aligned for any type: a string or a
// constant array.
type Data struct{ Bytes []byte }

// An Op is an operator.
type Op uint8

// The operators. Integer arithmetic wraps, and division truncates. Comparisons
// yield Bool. And and Or do not evaluate their right side needlessly. Complexes
// have Add, Sub, Mul, Div, Neg, Eq and Ne; addresses have Eq and Ne.
const (
	Add Op = iota + 1
	Sub
	Mul
	Div
	Rem // integers only; the sign is the dividend's
	Min
	Max
	BitAnd
	BitOr
	BitXor
	And
	Or
	Eqv
	Neqv
	Eq
	Ne
	Lt
	Le
	Gt
	Ge
	Neg
	Not
	BitNot
)

// IsComparison reports whether op yields Bool whatever its operands are.
func (op Op) IsComparison() bool { return op >= Eq && op <= Ge }

// A Unary is Neg, Not or BitNot of X.
type Unary struct {
	Op Op
	X  Expr
}

// A Binary is X Op Y.
type Binary struct {
	Op   Op
	X, Y Expr
}

// A Convert changes among integers, reals and logicals as a C cast does, or
// between Address and Int8.
type Convert struct {
	X  Expr
	To Type
}

// A Select evaluates only one of Then and Else.
type Select struct{ Cond, Then, Else Expr }

// A Math calls the pure function gw_<Name> of the header numeric.h. Name ends with
// its type's suffix, as in "sqrt_r8".
type Math struct {
	Name   string
	Args   []Expr
	Result Type
}

// An AddressOf is the address of a place; it does not read it. The address of a
// Var may only be an argument of a [Call].
type AddressOf struct{ Place Place }

// An Offset is the address Bytes bytes past Base.
type Offset struct{ Base, Bytes Expr }

// A GlobalField reads one field of the view of a global, inside a routine. The base
// is an Address and the others are Int8.
type GlobalField struct {
	Global *Global
	Field  ViewField
	Dim    int // from 0
}

// A ViewField is one part of an array's description.
type ViewField uint8

// The fields of a view.
const (
	ViewBase ViewField = iota
	ViewLower
	ViewExtent
	ViewStride
)

// Type implements [Expr].
func (v *Var) Type() Type { return v.Of }

// Type implements [Expr].
func (c *Const) Type() Type { return c.Of }

// Type implements [Expr].
func (*Data) Type() Type { return Pointer }

// Type implements [Expr].
func (u *Unary) Type() Type { return u.X.Type() }

// Type implements [Expr].
func (b *Binary) Type() Type {
	if b.Op.IsComparison() {
		return Bool
	}
	return b.X.Type()
}

// Type implements [Expr].
func (c *Convert) Type() Type { return c.To }

// Type implements [Expr].
func (s *Select) Type() Type { return s.Then.Type() }

// Type implements [Expr].
func (m *Math) Type() Type { return m.Result }

// Type implements [Expr].
func (*AddressOf) Type() Type { return Pointer }

// Type implements [Expr].
func (*Offset) Type() Type { return Pointer }

// Type implements [Expr].
func (g *GlobalField) Type() Type {
	if g.Field == ViewBase {
		return Pointer
	}
	return Int8
}

func (*Var) place()     {}
func (*Element) place() {}
