package host

import (
	"slices"
	"strings"

	"gangway/internal/diag"
	"gangway/internal/fortran/syntax"
)

// dialect removes from u and its procedures what nvfortran accepts and gfortran refuses,
// where that changes no meaning.
func (e *emitter) dialect(u *syntax.Unit) {
	dummies := slices.Clone(u.Params)
	syntax.InspectAll(slices.Concat(u.Spec, u.Body), func(n syntax.Node) bool {
		if entry, ok := n.(*syntax.Entry); ok {
			dummies = append(dummies, entry.Params...)
		}
		_, isStmt := n.(syntax.Stmt)
		return !isStmt
	})
	for _, s := range u.Spec {
		e.dropValue(s, dummies)
	}
	for _, inner := range u.Contains {
		e.dialect(inner)
	}
}

// dropValue takes the value attribute from the variables in s that are no dummies.
func (e *emitter) dropValue(stmt syntax.Stmt, dummies []*syntax.Ident) {
	split := func(entities []*syntax.Entity) (kept []string) {
		for _, entity := range entities {
			if slices.ContainsFunc(dummies, func(d *syntax.Ident) bool { return d.Name == entity.Name.Name }) {
				kept = append(kept, entity.Name.Name)
			}
		}
		return kept
	}
	var kept []string
	switch s := stmt.(type) {
	case *syntax.Decl:
		i := slices.IndexFunc(s.Attrs, func(a *syntax.Attr) bool { return a.Name == "value" })
		if kept = split(s.Entities); i < 0 || len(kept) == len(s.Entities) {
			return
		}
		e.erase(diag.Span{Start: s.Attrs[i].Comma, End: s.Attrs[i].Span().End})
	case *syntax.AttrStmt:
		if kept = split(s.Entities); s.Attr.Name != "value" || len(kept) == len(s.Entities) {
			return
		}
		e.erase(s.Span())
	default:
		return
	}
	if kept != nil {
		e.insert(stmt.Span().End, e.code(stmt.Pos()).add("value :: %s", strings.Join(kept, ", ")).statements)
	}
}
