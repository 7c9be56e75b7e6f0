package lower

import (
	"gangway/internal/fortran/sema"
	"gangway/internal/kernel/ir"
)

// A text is a string. It passes for an ir.Expr inside this package and never leaves it.
type text struct {
	length ir.Expr                 // an Int8, never negative
	char   func(i ir.Expr) ir.Expr // the Int1 at i, from 0; it emits nothing
	// A string that lies in memory has an address, and is part of holder unless it is a literal.
	address ir.Expr
	holder  *ir.Element
}

// Type implements [ir.Expr].
func (*text) Type() ir.Type { return byteType }

var blank = ir.Int(ir.Int1, ' ')

// characters returns the type of strings of the given length.
func characters(length ir.Expr) sema.Type {
	t := sema.Type{Category: sema.Character, Kind: 1, LenKind: sema.ComputedLen}
	if n, ok := ir.IntValue(length); ok {
		t.LenKind = sema.ExplicitLen
		t.Len = &sema.Constant{Info: sema.Info{Of: sema.Type{Category: sema.Integer, Kind: 8}}, Value: sema.Value{Int: n}}
	}
	return t
}

func literal(s string) *text {
	t := inMemory("text", &ir.Data{Bytes: []byte(s + "\x00")}, ir.Long(int64(len(s))), nil)
	if len(s) == 1 {
		t.char = func(ir.Expr) ir.Expr { return ir.Int(ir.Int1, int64(int8(s[0]))) }
	}
	return t
}

func textAt(e *ir.Element, length ir.Expr) *text {
	return inMemory(e.Array.Name, &ir.AddressOf{Place: e}, length, e)
}

func inMemory(name string, base, length ir.Expr, holder *ir.Element) *text {
	chars := &ir.Array{Name: name, Elem: ir.Int1, Base: base, Dims: []ir.Dim{{Lower: ir.Long(0), Extent: length, Stride: ir.Long(1)}}}
	if holder != nil {
		chars.Within = &ir.Part{Array: holder.Array, Index: holder.Index}
	}
	return &text{length, func(i ir.Expr) ir.Expr { return chars.At(i) }, base, holder}
}

// slice returns length characters from start, counted from 0.
func (t *text) slice(start, length ir.Expr) *text {
	s := &text{length: length, holder: t.holder, char: func(i ir.Expr) ir.Expr { return t.char(add(i, start)) }}
	switch {
	case t.holder != nil:
		s.address = &ir.AddressOf{Place: t.char(start).(ir.Place)}
	case t.address != nil:
		s.address = offset(t.address, start)
	}
	return s
}

// padded returns the character at i, or a blank beyond the end. It is asked only below bound.
func (t *text) padded(i, bound ir.Expr) ir.Expr {
	if spare, ok := ir.IntValue(sub(t.length, bound)); ok && spare >= 0 {
		return t.char(i)
	}
	return choose(compare(ir.Lt, i, t.length), t.char(i), blank)
}

// resized returns t cut or padded to length.
func (t *text) resized(length ir.Expr) *text {
	return &text{length: length, char: func(i ir.Expr) ir.Expr { return t.padded(i, length) }}
}

func concatenate(a, b *text) *text {
	return &text{length: add(a.length, b.length), char: func(i ir.Expr) ir.Expr {
		return choose(compare(ir.Lt, i, a.length), a.char(i), b.char(sub(i, a.length)))
	}}
}

// eachChar emits body for each position below length, in order.
func (u *unit) eachChar(length ir.Expr, body func(i ir.Expr)) {
	if ir.IsInt(length, 1) {
		body(ir.Long(0))
		return
	}
	u.inOrder([]ir.Expr{length}, func(pos []ir.Expr) { body(pos[0]) })
}

// storeText assigns a string, cutting or padding it.
func (u *unit) storeText(to, from *text) {
	if !ir.IsInt(to.length, 1) && readsFrom(from, to.holder.Array) {
		copied := u.like("string", scalar(characters(to.length), to)).one().(*text)
		u.storeText(copied, from)
		from = copied
	}
	u.eachChar(to.length, func(i ir.Expr) { u.set(to.char(i).(ir.Place), from.padded(i, to.length)) })
}

// addressable returns t, or a copy of it, in memory.
func (u *unit) addressable(t *text) *text {
	if t.address != nil {
		return t
	}
	return u.saved(scalar(characters(t.length), t)).one().(*text)
}

// code returns a character's place in the collating sequence.
func code(char ir.Expr) ir.Expr {
	if n, ok := ir.IntValue(char); ok {
		return ir.Int(ir.Int4, n&0xff)
	}
	return &ir.Binary{Op: ir.BitAnd, X: ir.Cast(char, ir.Int4), Y: ir.Int(ir.Int4, 0xff)}
}

// collate returns an Int4 with the sign of a - b.
func (u *unit) collate(a, b *text) ir.Expr {
	length := ir.ApplyLong(ir.Max, a.length, b.length)
	difference := func(i ir.Expr) ir.Expr {
		return ir.Apply(ir.Sub, code(a.padded(i, length)), code(b.padded(i, length)))
	}
	if ir.IsInt(length, 1) {
		return difference(ir.Long(0))
	}
	zero := ir.Int(ir.Int4, 0)
	order := u.temp("order", zero)
	u.eachChar(length, func(i ir.Expr) { u.set(order, choose(compare(ir.Eq, order, zero), difference(i), order)) })
	return order
}

// search returns the first position below length that matches, counted from 1, or the
// last if back holds; or else 0. A nil back is false.
func (u *unit) search(length, back ir.Expr, matches func(i ir.Expr) ir.Expr) ir.Expr {
	found := u.temp("found", ir.Long(0))
	u.eachChar(length, func(i ir.Expr) {
		wanted := join(ir.Or, back, compare(ir.Eq, found, ir.Long(0)))
		u.when(join(ir.And, wanted, matches(i)), func() { u.set(found, add(i, ir.Long(1))) })
	})
	return found
}

// nonBlank is search for a character other than a blank.
func (u *unit) nonBlank(t *text, last bool) ir.Expr {
	return u.search(t.length, boolean(last), func(i ir.Expr) ir.Expr { return compare(ir.Ne, t.char(i), blank) })
}

func chooseText(cond ir.Expr, a, b *text) *text {
	length := ir.ApplyLong(ir.Max, a.length, b.length)
	return &text{length: length, char: func(i ir.Expr) ir.Expr { return choose(cond, a.padded(i, length), b.padded(i, length)) }}
}

// textIntrinsic applies an elemental intrinsic that takes or yields a string, or returns nil.
func (u *unit) textIntrinsic(name string, x []ir.Expr) ir.Expr {
	if name == "char" || name == "achar" {
		return &text{length: ir.Long(1), char: func(ir.Expr) ir.Expr { return ir.Cast(x[0], ir.Int1) }}
	}
	s, ok := x[0].(*text)
	if !ok {
		return nil
	}
	switch name {
	case "ichar", "iachar":
		return code(s.char(ir.Long(0)))
	case "len_trim":
		return u.nonBlank(s, true)
	case "adjustl":
		skipped := nonNegative(sub(u.nonBlank(s, false), ir.Long(1)))
		rest := s.slice(skipped, sub(s.length, skipped))
		return &text{length: s.length, char: func(i ir.Expr) ir.Expr { return choose(compare(ir.Lt, i, rest.length), rest.char(i), blank) }}
	case "adjustr":
		gap := sub(s.length, u.nonBlank(s, true))
		return &text{length: s.length, char: func(i ir.Expr) ir.Expr { return choose(compare(ir.Lt, i, gap), blank, s.char(sub(i, gap))) }}
	case "index":
		wanted := x[1].(*text)
		return u.search(nonNegative(add(sub(s.length, wanted.length), ir.Long(1))), x[2], func(i ir.Expr) ir.Expr {
			return u.relation(ir.Eq, s.slice(i, wanted.length), wanted)
		})
	case "scan", "verify":
		members, op := x[1].(*text), map[string]ir.Op{"scan": ir.Ne, "verify": ir.Eq}[name]
		return u.search(s.length, x[2], func(i ir.Expr) ir.Expr {
			place := u.search(members.length, nil, func(j ir.Expr) ir.Expr { return compare(ir.Eq, s.char(i), members.char(j)) })
			return compare(op, place, ir.Long(0))
		})
	case "llt", "lle", "lgt", "lge":
		return u.relation(map[string]ir.Op{"llt": ir.Lt, "lle": ir.Le, "lgt": ir.Gt, "lge": ir.Ge}[name], s, x[1])
	case "min", "max":
		for _, other := range x[1:] {
			if other != nil {
				s = chooseText(u.relation(map[string]ir.Op{"min": ir.Le, "max": ir.Ge}[name], s, other), s, other.(*text))
			}
		}
		return s
	case "merge":
		return chooseText(x[2], s, x[1].(*text))
	}
	return nil
}
