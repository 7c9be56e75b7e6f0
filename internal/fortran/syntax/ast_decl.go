package syntax

import "gangway/internal/diag"

// BaseType is the keyword of a TypeSpec.
type BaseType string

// The type keywords. `byte` becomes integer of Size 1, and type(integer) becomes integer.
const (
	Integer         BaseType = "integer"
	Real            BaseType = "real"
	DoublePrecision BaseType = "double precision"
	Complex         BaseType = "complex"
	DoubleComplex   BaseType = "double complex"
	Logical         BaseType = "logical"
	Character       BaseType = "character"
	Type            BaseType = "type"
	Class           BaseType = "class"
	Procedure       BaseType = "procedure"
)

// A TypeSpec is the type in a declaration, constructor, allocate or type guard.
type TypeSpec struct {
	Loc
	Base BaseType
	Kind Expr // (kind=Kind)
	Size int  // the bytes in real*8 or complex*16; never set for character
	// Len is a character length: an expression, a *Star, or an empty *Range for `:`.
	Len Expr
	// Name is the derived type, nil for type(*) and class(*); or the interface of
	// procedure(Name).
	Name   *Ident
	Params []*Arg    // of a parameterised derived type
	Result *TypeSpec // procedure(real)
}

// A Dim is one dimension of an array specification:
//
//	n, l:n   Upper, and Lower if given
//	:, l:    no Upper
//	*, l:*   Upper is a *Star
//	..       AssumedRank
type Dim struct {
	Loc
	Lower, Upper Expr
	AssumedRank  bool
}

// An Attr is an attribute, such as allocatable, intent(in) or CUDA Fortran's device.
type Attr struct {
	Loc
	Name string
	// Arg is the word in parentheses: "in", "out" or "inout" for intent, "c" for
	// bind, the parent for extends, the dummy for pass.
	Arg      string
	Dims     []*Dim // dimension, codimension
	BindName Expr   // bind(c, name=BindName)
	// Comma is the comma before the attribute, which has to go if the attribute
	// does. It is the zero Pos in an AttrStmt.
	Comma diag.Pos
}

// An Entity is one name in a declaration, with what follows it.
type Entity struct {
	Loc
	Name        *Ident
	Dims        []*Dim
	Codims      []*Dim
	Len         Expr         // name*Len, as TypeSpec.Len
	Init        Expr         // = Init, or => Init
	PointerInit bool         // =>
	Data        []*DataValue // the legacy name /values/
}

// A Decl declares variables, components, named constants or, when Type.Base is
// Procedure, procedures and procedure pointers.
type Decl struct {
	StmtInfo
	Type     *TypeSpec
	Attrs    []*Attr
	Entities []*Entity
}

// An AttrStmt gives an attribute to names: dimension, allocatable, pointer,
// target, save, external, intrinsic, intent, optional, value, public, private,
// bind and the rest. A bare save, public or private has no Entities. In
// `parameter (a = 1)` the attribute is "parameter" and each entity has an Init.
// `dimension a(3)` has the Dims on the entity.
type AttrStmt struct {
	StmtInfo
	Attr     *Attr
	Entities []*Entity
}

// A Use is a use statement.
type Use struct {
	StmtInfo
	Module *Ident
	Nature string // "intrinsic", "non_intrinsic" or ""
	Only   bool
	Items  []*Rename
}

// A Rename is Local => Remote in a use statement. Without an arrow, both have the same name.
type Rename struct {
	Loc
	Local, Remote *Ident
}

// An Import is an import statement.
type Import struct {
	StmtInfo
	Mode  string // "only", "none", "all" or ""
	Names []*Ident
}

// An Implicit is an implicit statement.
type Implicit struct {
	StmtInfo
	None  bool // implicit none, or a list of which `type` is part
	Rules []*ImplicitRule
}

// An ImplicitRule gives a type to initial letters.
type ImplicitRule struct {
	Loc
	Type    *TypeSpec
	Letters string // each letter, with ranges written out
}

// A Common is a common statement.
type Common struct {
	StmtInfo
	Groups []*Group
}

// A Namelist is a namelist statement.
type Namelist struct {
	StmtInfo
	Groups []*Group
}

// A Group is /Name/ Entities.
type Group struct {
	Loc
	Name     *Ident // nil for blank common
	Entities []*Entity
}

// An Equivalence is an equivalence statement.
type Equivalence struct {
	StmtInfo
	Sets [][]Expr
}

// A Data is a data statement.
type Data struct {
	StmtInfo
	Sets []*DataSet
}

// A DataSet is Objects /Values/.
type DataSet struct {
	Loc
	Objects []Expr
	Values  []*DataValue
}

// A DataValue is [Repeat *] Value.
type DataValue struct {
	Loc
	Repeat, Value Expr
}

// A CrayPointer is pointer (Pointers[0], Pointees[0]), ...
type CrayPointer struct {
	StmtInfo
	Pointers []*Ident
	Pointees []*Entity
}

// A StmtFunc defines a statement function. See also Assign.AsStmtFunc.
type StmtFunc struct {
	StmtInfo
	Name   *Ident
	Params []*Ident
	Value  Expr
}

// A TypeDef defines a derived type.
type TypeDef struct {
	StmtInfo
	Name     *Ident
	Attrs    []*Attr // public, private, abstract, bind, extends
	Params   []*Ident
	Sequence bool
	// Components holds *Decl, a bare private as *AttrStmt, and perhaps *BadStmt.
	Components []Stmt
	// Bindings follow contains: *Binding, *Generic, *Final, a bare private as
	// *AttrStmt, and perhaps *BadStmt.
	Bindings []Stmt
}

// A Binding is procedure[(Interface)], Attrs :: name [=> target], ... in a type.
// Each item's Local is the binding and Remote the procedure.
type Binding struct {
	StmtInfo
	Interface *Ident
	Attrs     []*Attr // pass, nopass, deferred, non_overridable, public, private
	Items     []*Rename
}

// A Generic is generic, Attrs :: Name => Specifics, in a type or a specification part.
type Generic struct {
	StmtInfo
	Attrs     []*Attr
	Name      *Ident
	Specifics []*Ident
}

// A Final names a type's final subroutines.
type Final struct {
	StmtInfo
	Names []*Ident
}

// An Interface is an interface block.
type Interface struct {
	StmtInfo
	Abstract   bool
	Name       *Ident // the generic specification, or nil
	Bodies     []*Unit
	Procedures []*Ident // from [module] procedure statements
	Others     []Stmt   // directive and include lines, which package directive may move out
}

// An Enum is an enum, bind(c) block.
type Enum struct {
	StmtInfo
	Enumerators []*Entity
}

// An Entry is an entry statement.
type Entry struct {
	StmtInfo
	Name   *Ident
	Params []*Ident
	Result *Ident
	Bind   *Attr
}

// An Include is an include line whose file was not found; gfortran may yet find
// it. What it declares is unknown.
type Include struct {
	StmtInfo
	Path string
}
