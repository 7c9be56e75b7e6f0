package syntax

import (
	"slices"
	"strings"
)

// isDeclaration reports whether s can stand only in a specification part.
func isDeclaration(s Stmt) bool {
	switch s := s.(type) {
	case *Decl, *AttrStmt, *Use, *Import, *Implicit, *Common, *Namelist, *Equivalence, *CrayPointer,
		*TypeDef, *Generic, *Interface, *Enum, *enumerators:
		return true
	case *BadStmt:
		return s.declares
	}
	return false
}

// staysInSpec reports whether s belongs to the specification part if it comes
// straight after the last declaration.
func staysInSpec(s Stmt) bool {
	switch s := s.(type) {
	case *Data, *FormatStmt, *Include:
		return true
	case *AccLine:
		return strings.HasPrefix(s.Line.Folded, "routine") || strings.HasPrefix(s.Line.Folded, "declare")
	case *OmpLine:
		return strings.HasPrefix(s.Text, "threadprivate") || strings.HasPrefix(s.Text, "declare")
	}
	return false
}

// splitSpec divides the statements of a scope into its two parts. Directives,
// bad statements and what may be statement functions are in the specification
// part if a declaration follows them.
func splitSpec(list []Stmt, mayBeStmtFunc func(*Assign) bool) (spec, body []Stmt) {
	n := 0
scan:
	for i, s := range list {
		if isDeclaration(s) || n == i && staysInSpec(s) {
			n = i + 1
			continue
		}
		switch s := s.(type) {
		case *AccLine, *OmpLine, *BadStmt, *Entry, *Data, *FormatStmt, *Include:
		case *Assign:
			if !mayBeStmtFunc(s) {
				break scan
			}
		default:
			break scan
		}
	}
	return list[:n:n], list[n:]
}

func hasStmtFuncForm(s *Assign) bool { return asStmtFunc(s) != nil }

// asStmtFunc returns s as a statement function, or nil if it has another form.
func asStmtFunc(s Stmt) *StmtFunc {
	assign, ok := s.(*Assign)
	if !ok {
		return nil
	}
	apply, ok := assign.LHS.(*Apply)
	if !ok {
		return nil
	}
	f := &StmtFunc{StmtInfo: assign.StmtInfo, Value: assign.RHS}
	if f.Name, ok = apply.X.(*Ident); !ok {
		return nil
	}
	for _, arg := range apply.Args {
		param, ok := arg.Value.(*Ident)
		if !ok || arg.Keyword != "" {
			return nil
		}
		f.Params = append(f.Params, param)
	}
	return f
}

// findStmtFuncs tells statement functions from assignments to array elements, as
// far as u's own declarations can. hostNames says that u sees its host's names.
func findStmtFuncs(u *Unit, hostNames bool) {
	for i, s := range u.Spec {
		if f := asStmtFunc(s); f != nil {
			u.Spec[i] = f
		}
	}
	if len(u.Body) == 0 || asStmtFunc(u.Body[0]) == nil {
		return
	}
	isArray, complete := declaredShapes(u)
	complete = complete && !hostNames
	certain, n := true, 0
	for _, s := range u.Body {
		if !staysInSpec(s) {
			f := asStmtFunc(s)
			if f == nil || isArray[f.Name.Name] {
				break
			}
			_, declared := isArray[f.Name.Name]
			if certain = certain && (declared || complete); certain {
				s = f
			} else {
				s.(*Assign).AsStmtFunc = f
			}
		}
		if certain {
			u.Spec = append(u.Spec, s)
			n++
		}
	}
	u.Body = u.Body[n:]
}

// declaredShapes says of each name that u declares whether name(i) could be
// assigned to, as an array or a function that returns a pointer could. It also
// says whether the declarations can bring in no other names.
func declaredShapes(u *Unit) (isArray map[string]bool, complete bool) {
	isArray, complete = map[string]bool{}, true
	visit := func(n Node) bool {
		switch n := n.(type) {
		case *Use, *Include, *BadStmt:
			complete = false
		case *TypeDef:
			return false
		case *Unit:
			isArray[n.Name.Name] = true
			return false
		case *Decl:
			dimension := slices.ContainsFunc(n.Attrs, func(a *Attr) bool { return a.Dims != nil })
			for _, e := range n.Entities {
				isArray[e.Name.Name] = isArray[e.Name.Name] || dimension || n.Type.Base == Procedure
			}
		case *Entity:
			if n.Dims != nil {
				isArray[n.Name.Name] = true
			}
		}
		return true
	}
	InspectAll(u.Spec, visit)
	InspectAll(u.Contains, visit)
	return isArray, complete
}
