package region

import (
	"gangway/internal/fortran/sema"
	"gangway/internal/fortran/syntax"
)

// A Locality is what the host needs to run a do concurrent loop without its locality specifications.
// It runs the iterations in order, so only local and local_init need anything.
type Locality struct {
	Locals   []Local
	Implicit []string // the body's implicitly typed variables
}

// A Local is a variable of which each iteration has its own.
type Local struct {
	Host
	Initialised bool
}

// LocalityOf returns nil for a loop with a local that the host code cannot declare again, or
// with a reduction of an array, whose dependences gfortran would ignore.
func LocalityOf(loop *syntax.Do, program *sema.Program) *Locality {
	scope, a := program.ScopeOf(loop), &analyzer{program: program}
	l := &Locality{Implicit: implicitVariables(loop.Body, scope)}
	for _, spec := range loop.Concurrent.Locality {
		for _, name := range spec.Names {
			if spec.Kind == "shared" {
				continue
			}
			v, err := a.designated(name, scope.Parent)
			if err != nil || spec.Kind == "reduce" && v.rank > 0 {
				return nil
			}
			if spec.Kind == "reduce" {
				continue
			}
			host, declarable := hostOf(v, scope)
			if !declarable || v.attrs.Has(sema.Pointer|sema.Target) || host.HasLength() || loop.End == nil {
				return nil
			}
			l.Locals = append(l.Locals, Local{host, spec.Kind == "local_init"})
		}
	}
	return l
}
