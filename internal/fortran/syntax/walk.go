package syntax

import "reflect"

// Inspect calls visit for n and then, if that returns true, for the nodes under
// it, depth first and in the order of their fields. It also walks the nodes that
// other packages add to the tree. A nil n is skipped.
func Inspect(n Node, visit func(Node) bool) {
	if v := reflect.ValueOf(n); v.IsValid() && !v.IsNil() && visit(n) {
		inspectValue(v.Elem(), visit)
	}
}

// InspectAll calls Inspect for each of nodes.
func InspectAll[N Node](nodes []N, visit func(Node) bool) {
	for _, n := range nodes {
		Inspect(n, visit)
	}
}

// inspectValue finds the nodes in v by reflection, so that no field of any node
// can be forgotten. The tag `walk:"-"` hides a field that repeats others.
func inspectValue(v reflect.Value, visit func(Node) bool) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if n, ok := v.Interface().(Node); ok {
			Inspect(n, visit)
		}
	case reflect.Slice:
		for i := range v.Len() {
			inspectValue(v.Index(i), visit)
		}
	case reflect.Struct:
		t := v.Type()
		if t == reflect.TypeFor[StmtInfo]() || t == reflect.TypeFor[ExprInfo]() || t == reflect.TypeFor[Loc]() {
			return
		}
		for i := range v.NumField() {
			if f := t.Field(i); f.IsExported() && f.Tag != `walk:"-"` {
				inspectValue(v.Field(i), visit)
			}
		}
	default:
	}
}

// Blocks returns the lists of statements directly inside a Fortran construct, in
// source order, and nil for any other statement.
func Blocks(s Stmt) []*[]Stmt {
	var blocks []*[]Stmt
	switch s := s.(type) {
	case *If:
		for _, b := range s.Branches {
			blocks = append(blocks, &b.Body)
		}
	case *Where:
		for _, b := range s.Branches {
			blocks = append(blocks, &b.Body)
		}
	case *Select:
		for _, c := range s.Cases {
			blocks = append(blocks, &c.Body)
		}
	case *Do:
		blocks = append(blocks, &s.Body)
	case *Forall:
		blocks = append(blocks, &s.Body)
	case *Block:
		blocks = append(blocks, &s.Spec, &s.Body)
	case *Associate:
		blocks = append(blocks, &s.Body)
	case *ImageBlock:
		blocks = append(blocks, &s.Body)
	}
	return blocks
}
