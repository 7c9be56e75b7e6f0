package lower

import (
	"gangway/internal/fortran/sema"
	"gangway/internal/fortran/syntax"
	"gangway/internal/kernel/ir"
)

// crayPointer returns the integer that holds a pointee's address, or nil if this file does not declare it.
func crayPointer(pointee *sema.Symbol) *sema.Symbol {
	if pointee.Scope == nil {
		return nil
	}
	for _, s := range pointee.Scope.Unit.Spec {
		if decl, ok := s.(*syntax.CrayPointer); ok {
			for i, entity := range decl.Pointees {
				if entity.Name.Name == pointee.Name {
					return must(pointee.Scope.Lookup(decl.Pointers[i].Name, decl.Pos()))
				}
			}
		}
	}
	return nil
}

// pointee returns whatever a routine's Cray pointer points at when it is used.
func (u *unit) pointee(sym *sema.Symbol) value {
	holder := crayPointer(sym)
	if holder == nil {
		panic(unsupported(sym.Pos, "the Cray pointee %s of a block", sym.Name).WithHelp("declare it in the procedure"))
	}
	u.facts.note(usesPointers)
	u.notePointer(sym.Attrs, sym.Type, sym.Shape)
	base := &ir.Convert{X: long(u.designator(bare(holder)).one()), To: ir.Pointer}
	v := u.laidOut(sym, base, u.declaredLength(sym.Type))
	v.viaPointer = true
	return v
}

// checkPointee refuses a pointee that its host has located, if the unit moves it.
func (u *unit) checkPointee(sym *sema.Symbol) {
	if !sym.Has(sema.CrayPointee) {
		return
	}
	if holder := crayPointer(sym); holder != nil && u.facts.changes(holder) {
		panic(unsupported(u.pos, "the Cray pointee %s, whose pointer %s changes here,", sym.Name, holder.Name).
			WithHelp("declare both in a routine, and call that"))
	}
}

// location lowers loc. Anything may then be done to the variable through its address.
func (u *unit) location(e *sema.IntrinsicCall) value {
	v := u.value(e.Args[0])
	if !v.isVariable {
		panic(unsupported(e.At, "loc of something that is not a variable").WithHelp("assign it to a variable first"))
	}
	learn(u.facts, u.facts.targeted, v.owner)
	u.facts.note(usesPointers)
	u.defines(v)
	if holder(v.first()) == nil {
		learn(u.facts, u.facts.addressed, v.owner)
		return scalar(e.Of, ir.Long(0)) // the next pass has it in memory
	}
	return scalar(e.Of, &ir.Convert{X: address(v.first()), To: ir.Int8})
}
