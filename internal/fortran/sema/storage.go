package sema

import (
	"slices"

	"gangway/internal/diag"
	"gangway/internal/fortran/syntax"
)

// storage holds the common blocks and equivalences of a scope or a module file.
// They are placed together, since an equivalence can extend a common block.
type storage struct {
	commons []*CommonBlock
	binds   map[string]*syntax.Attr // of common blocks
	sets    []func() []Expr         // the objects of each equivalence set
	placed  lazy
}

// Common returns the named common block as s or a host of s declares it.
func (s *Scope) Common(name string, pos diag.Pos) (*CommonBlock, error) {
	return request(s.program, pos, func() *CommonBlock {
		for at := s; at != nil; at = at.Parent {
			at.collected.force()
			if block := at.storage.common(name); block != nil {
				at.storage.placed.force()
				return block
			}
		}
		panic(diag.Errorf(pos, "the common block /%s/ is not declared here", name))
	})
}

func (st *storage) common(name string) *CommonBlock {
	for _, block := range st.commons {
		if block.Name == name {
			return block
		}
	}
	return nil
}

func newCommonBlock(name string) *CommonBlock {
	if name == "" {
		return &CommonBlock{LinkName: "__BLNK__"}
	}
	return &CommonBlock{Name: name, LinkName: mangle("", name)}
}

func (s *Scope) joinStorage(sym *Symbol) {
	sym.storage = &s.storage
	s.storage.placed.work = func() {
		for name, bind := range s.storage.binds {
			if block := s.storage.common(name); block != nil {
				block.LinkName = s.linkName(bind, "", name)
			}
		}
		s.storage.place(s.program)
	}
}

func (s *Scope) collectCommon(stmt *syntax.Common) {
	for _, group := range stmt.Groups {
		name := ""
		if group.Name != nil {
			name = group.Name.Name
		}
		block := s.storage.common(name)
		if block == nil {
			block = newCommonBlock(name)
			s.storage.commons = append(s.storage.commons, block)
		}
		for _, e := range group.Entities {
			sym := s.declareEntity(e, nil)
			block.Members = append(block.Members, sym)
			s.joinStorage(sym)
		}
	}
}

func (s *Scope) collectEquivalence(stmt *syntax.Equivalence) {
	for _, set := range stmt.Sets {
		for _, object := range set {
			if name := baseName(object); name != nil {
				s.joinStorage(s.declareIdent(name))
			}
		}
		s.storage.sets = append(s.storage.sets, func() []Expr { return mapped(set, s.expr) })
	}
}

// baseName returns the name that a designator starts with, or nil.
func baseName(e syntax.Expr) *syntax.Ident {
	switch e := e.(type) {
	case *syntax.Ident:
		return e
	case *syntax.Apply:
		return baseName(e.X)
	case *syntax.Component:
		return baseName(e.X)
	}
	return nil
}

func symbolSize(sym *Symbol) int64 {
	if sym.Has(Pointer) {
		_, size := indirectStorage(&Component{Type: sym.Type, Shape: sym.Shape})
		return size
	}
	return storageSize(sym.Pos, sym.Name, sym.Type, sym.Shape)
}

func (st *storage) place(p *Program) {
	offsets := map[*Symbol]int64{} // in the equivalence
	for _, set := range st.sets {
		overlay(set(), offsets)
	}
	for sym := range offsets {
		lowest := int64(0)
		for _, member := range sym.Equivalence.Members {
			lowest = min(lowest, offsets[member])
		}
		sym.Offset = offsets[sym] - lowest
		sym.Equivalence.Size = max(sym.Equivalence.Size, sym.Offset+symbolSize(sym))
	}
	for _, block := range st.commons {
		p.placeCommon(block)
	}
}

// overlay joins the objects of one equivalence set, and the sets that they are in already.
func overlay(objects []Expr, offsets map[*Symbol]int64) {
	var joined *Equivalence
	var anchor int64
	for i, object := range objects {
		sym, within := byteOffset(object)
		if _, seen := offsets[sym]; !seen {
			offsets[sym], sym.Equivalence = 0, &Equivalence{Members: []*Symbol{sym}}
		}
		if i == 0 {
			joined, anchor = sym.Equivalence, offsets[sym]+within
		}
		if sym.Equivalence != joined {
			shift := anchor - offsets[sym] - within
			for _, member := range sym.Equivalence.Members {
				offsets[member] += shift
				member.Equivalence, joined.Members = joined, append(joined.Members, member)
			}
		}
	}
}

// byteOffset returns the variable of an equivalence object, and where in it the object starts.
func byteOffset(object Expr) (*Symbol, int64) {
	d, ok := object.(*Designator)
	if !ok {
		fail(object.Pos(), "only variables can be in an equivalence")
	}
	var offset int64
	for _, part := range d.Parts {
		switch part := part.(type) {
		case *Subscripts:
			elements, _, ok := selectElements(d.Symbol.Shape, part.List)
			if !ok || len(elements) != 1 {
				fail(d.At, "the subscripts in an equivalence must be constants within the array's bounds")
			}
			offset += elements[0] * storageSize(d.At, d.Symbol.Name, d.Symbol.Type, Shape{})
		case *Substring:
			if part.Lower != nil {
				offset += (constantInt(part.Lower) - 1) * int64(d.Of.Kind)
			}
		}
	}
	return d.Symbol, offset
}

// placeCommon aligns each member, as gfortran does by default.
func (p *Program) placeCommon(block *CommonBlock) {
	var next int64
	for _, sym := range block.Members {
		sym.resolved.force()
		group, within := []*Symbol{sym}, int64(0)
		if sym.Equivalence != nil {
			group, within = sym.Equivalence.Members, sym.Offset
		} else {
			sym.Offset = 0
		}
		if sym.Common != block {
			next += padding(group, next-within)
			for _, member := range group {
				member.Common, member.Offset = block, next-within+member.Offset
				member.Attrs |= Save
				member.Declares = slices.Concat(member.Declares, p.facts.declares[entityKey{name: "/" + block.Name + "/"}])
				block.Size = max(block.Size, member.Offset+symbolSize(member))
			}
		}
		next = sym.Offset + symbolSize(sym)
	}
}

// padding returns how far a group of variables that would start at offset must move to be aligned.
func padding(group []*Symbol, offset int64) int64 {
	var pad int64
	for _, sym := range group {
		align := sym.Type.Align()
		if sym.Has(Pointer) {
			align = addressSize
		}
		pad = alignUp(offset+pad+sym.Offset, align) - offset - sym.Offset
	}
	return pad
}
