package sema

// The declarations in this file move to program.go and scope.go, unchanged, with their bodies.

import (
	"gangway/internal/diag"
	"gangway/internal/fortran/syntax"
)

// Options are the command-line choices that change what names and types mean.
type Options struct {
	DefaultInteger int      // kind; 0 means 4
	DefaultReal    int      // kind; 0 means 4
	ModuleDirs     []string // searched for module files, in order
}

// A Program is the meaning of one source file. It is not safe for concurrent use.
type Program struct {
	// Diagnostics holds the errors in routine and declare directives, and in the facts of used modules.
	Diagnostics diag.List
}

// Analyze builds the scopes of file. Declarations are resolved when they are first needed.
func Analyze(file *syntax.File, opts Options) *Program { return nil }

// ScopeOf returns the scope that a program unit, a block construct, an associate construct,
// a case of select type or select rank, a forall or a do concurrent opens, or nil for any other node.
func (p *Program) ScopeOf(node any) *Scope { return nil }

// ModuleFacts returns, by name, the comment for the module file of each module defined in the file.
func (p *Program) ModuleFacts() map[string]string { return nil }

// UsesQueues reports whether queued work may write a variable of this file behind gfortran's back.
func (p *Program) UsesQueues() bool { return false }

// A Scope is a scoping unit or a construct with names of its own.
type Scope struct {
	Parent *Scope       // the host; nil for a program unit
	Unit   *syntax.Unit // the innermost unit that holds the scope
	Proc   *Procedure   // set by Procedure
}

// Procedure returns the procedure whose body holds s; nil in a main program or a module.
func (s *Scope) Procedure() (*Procedure, error) { return nil, nil }

// Lookup returns the entity that the lower-case name stands for in s. An undeclared
// name becomes an implicitly typed variable where the rules allow it. Errors are placed at pos.
func (s *Scope) Lookup(name string, pos diag.Pos) (*Symbol, error) { return nil, nil }

// NameOf returns a name under which sym is accessible in s, if there is one.
func (s *Scope) NameOf(sym *Symbol) (string, bool) { return "", false }

// Common returns the named common block as s or a host of s declares it.
func (s *Scope) Common(name string, pos diag.Pos) (*CommonBlock, error) { return nil, nil }

// Contains reports whether inner is s or lies within s.
func (s *Scope) Contains(inner *Scope) bool { return false }

// Expr returns the typed form of e. Every error of this package is a *diag.Diagnostic.
func (s *Scope) Expr(e syntax.Expr) (Expr, error) { return nil, nil }

// Call resolves a call statement to a *Call or an *IntrinsicCall.
func (s *Scope) Call(stmt *syntax.Call) (Expr, error) { return nil, nil }

// Assignment resolves an assignment statement.
func (s *Scope) Assignment(stmt *syntax.Assign) (*Assignment, error) { return nil, nil }

// Initial returns the value that an Initialized variable starts with, with the variable's
// type and shape. Elements that no data statement names are zero.
func (s *Symbol) Initial() (*Constant, error) { return nil, nil }

// ConvertTo returns e converted to the type and kind of t, as assignment does; e itself if it has them.
func ConvertTo(e Expr, t Type) (Expr, error) { return nil, nil }

// Extents returns the extent of each dimension of e, if all are constant.
func Extents(e Expr) ([]int64, bool) { return nil, false }

type private struct{}
type binding struct{}
type lazy struct{}
