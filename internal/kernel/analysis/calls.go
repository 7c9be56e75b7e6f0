package analysis

import (
	"slices"

	"gangway/internal/kernel/ir"
)

// Callees returns the routines that body calls directly, each once.
func Callees(body []ir.Stmt) []*ir.Routine {
	var callees []*ir.Routine
	for _, call := range ir.Find[*ir.Call](body) {
		if !slices.Contains(callees, call.Callee) {
			callees = append(callees, call.Callee)
		}
	}
	return callees
}

// Globals returns the globals that body itself uses, each once.
func Globals(body []ir.Stmt) []*ir.Global {
	var globals []*ir.Global
	ir.Inspect(body, func(s ir.Stmt) bool {
		for _, operand := range ir.Operands(s) {
			ir.InspectExpr(operand, func(e ir.Expr) {
				if field, ok := e.(*ir.GlobalField); ok && !slices.Contains(globals, field.Global) {
					globals = append(globals, field.Global)
				}
			})
		}
		return true
	})
	return globals
}

// Reachable returns the given routines, those that they may come to call, and the
// globals that those of this file use.
func Reachable(from ...*ir.Routine) (routines []*ir.Routine, globals []*ir.Global) {
	routines = slices.Clone(from)
	for i := 0; i < len(routines); i++ {
		globals = append(globals, Globals(routines[i].Body)...)
		for _, callee := range Callees(routines[i].Body) {
			if !slices.Contains(routines, callee) {
				routines = append(routines, callee)
			}
		}
	}
	return routines, globals
}
