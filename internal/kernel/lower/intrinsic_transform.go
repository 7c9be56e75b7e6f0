package lower

import (
	"slices"

	"gangway/internal/fortran/sema"
	"gangway/internal/kernel/ir"
)

func (u *unit) transformational(e *sema.IntrinsicCall) value {
	if _, ok := reducers[e.Name]; ok {
		return u.reduce(e)
	}
	switch e.Name {
	case "maxloc", "minloc", "findloc":
		return u.locate(e)
	case "dot_product":
		return u.dotProduct(e)
	case "matmul":
		return u.matmul(e)
	case "transpose":
		v := u.value(e.Args[0])
		return rearranged(v, []ir.Expr{v.extents[1], v.extents[0]}, v.limit, func(pos []ir.Expr) ir.Expr { return v.at([]ir.Expr{pos[1], pos[0]}) })
	case "spread":
		v, copies := u.operand(e.Args[0], 1), nonNegative(u.once(e.Args[2]))
		return u.inDimension(e, 1, v.rank()+1, func(d int) value {
			return rearranged(v, inserted(v.extents, d, copies), nil, func(pos []ir.Expr) ir.Expr { return v.at(without(pos, d)) })
		})
	case "reshape":
		return u.reshape(e)
	case "cshift", "eoshift":
		return u.shift(e)
	case "pack":
		return u.pack(e)
	case "unpack":
		return u.unpack(e)
	case "transfer":
		return u.transfer(e)
	case "trim":
		s := u.expr(e.Args[0]).(*text)
		return scalar(e.Of, s.slice(ir.Long(0), u.nonBlank(s, true)))
	case "repeat":
		s := u.expr(e.Args[0]).(*text)
		return scalar(e.Of, &text{length: mul(s.length, nonNegative(u.expr(e.Args[1]))), char: func(i ir.Expr) ir.Expr {
			return s.char(ir.ApplyLong(ir.Rem, i, s.length))
		}})
	}
	panic(unknownIntrinsic(e))
}

// rearranged returns an array of v's type.
func rearranged(v value, extents []ir.Expr, limit ir.Expr, at func(pos []ir.Expr) ir.Expr) value {
	return value{typ: v.typ, length: v.length, extents: extents, limit: limit, at: at}
}

// either returns one of two elements like those of model, and computes only that one.
func (u *unit) either(model value, cond ir.Expr, then, otherwise func() ir.Expr) ir.Expr {
	var result ir.Expr
	if fitsRegister(model.typ) {
		result = ir.NewTemp("element", typeOf(model.typ, u.pos))
	} else {
		result = u.allocate("element", model.typ, nil, model.length, nil).one()
	}
	u.branch(cond, func() { u.store(result, then()) }, func() { u.store(result, otherwise()) })
	return result
}

func (u *unit) reshape(e *sema.IntrinsicCall) value {
	checkPresence(e, 2)
	source, shape, pad := u.value(e.Args[0]), u.value(e.Args[1]), u.optional(e, 2)
	extents, order := make([]ir.Expr, e.Dims), make([]int, e.Dims)
	for d := range extents {
		if constant, ok := e.Args[1].(*sema.Constant); ok {
			extents[d] = ir.Long(constant.Elements[d].Int)
		} else if extents[d] = long(shape.at([]ir.Expr{ir.Long(int64(d))})); ir.Loads(extents[d]) {
			extents[d] = u.temp("extent", extents[d])
		}
		order[d] = d
	}
	if e.Args[3] != nil {
		constant, ok := e.Args[3].(*sema.Constant)
		for d := 0; ok && d < len(constant.Elements) && d < len(order); d++ {
			order[d] = int(constant.Elements[d].Int - 1)
		}
		if sorted := slices.Compact(slices.Sorted(slices.Values(order))); !ok || len(sorted) != e.Dims || sorted[0] != 0 || sorted[e.Dims-1] != e.Dims-1 {
			panic(unsupported(e.At, "an order of reshape that is not a constant permutation").WithHelp("write loops"))
		}
	}
	permuted := func(items []ir.Expr) []ir.Expr {
		result := make([]ir.Expr, len(items))
		for d := range result {
			result[d] = items[order[d]]
		}
		return result
	}
	v := rearranged(source, extents, nil, func(pos []ir.Expr) ir.Expr {
		linear := linearPosition(permuted(pos), permuted(extents))
		fromSource := func() ir.Expr { return source.at(positionOf(linear, source.extents)) }
		if pad.at == nil {
			return fromSource()
		}
		return u.either(source, compare(ir.Lt, linear, source.count()), fromSource, func() ir.Expr {
			return pad.at(positionOf(ir.ApplyLong(ir.Rem, sub(linear, source.count()), pad.count()), pad.extents))
		})
	})
	if pad.at == nil {
		v.limit = source.limit
	}
	return v
}

// shift lowers cshift(array, shift, dim) and eoshift(array, shift, boundary, dim).
func (u *unit) shift(e *sema.IntrinsicCall) value {
	v, by := u.value(e.Args[0]), u.optional(e, 1)
	var boundary value
	if e.Name == "eoshift" {
		var filler ir.Expr = literal("")
		if v.length == nil {
			filler = number(typeOf(v.typ, e.At), 0)
		}
		if boundary = u.defaulted(e, 2, filler); boundary.at == nil {
			boundary = scalar(v.typ, filler)
		}
	}
	return u.inDimension(e, len(e.Args)-1, v.rank(), func(d int) value {
		d = max(d, 0)
		return rearranged(v, v.extents, v.limit, func(pos []ir.Expr) ir.Expr {
			line := without(pos, d)
			from := add(pos[d], by.broadcast(line))
			if boundary.at == nil {
				return v.at(replaced(pos, d, helper("modulo", ir.Int8, from, v.extents[d])))
			}
			inside := join(ir.And, compare(ir.Ge, from, ir.Long(0)), compare(ir.Lt, from, v.extents[d]))
			return u.either(v, inside, func() ir.Expr { return v.at(replaced(pos, d, from)) }, func() ir.Expr { return boundary.broadcast(line) })
		})
	})
}

func (u *unit) pack(e *sema.IntrinsicCall) value {
	checkPresence(e, 2)
	v, mask, vector := u.value(e.Args[0]), u.optional(e, 1), u.optional(e, 2)
	var result value
	if vector.at != nil {
		result = u.saved(vector.rvalue())
	} else {
		result = u.like("packed", rearranged(v, []ir.Expr{v.count()}, v.limit, nil))
	}
	next := u.temp("next", ir.Long(0))
	u.inOrder(v.extents, func(pos []ir.Expr) {
		u.when(mask.broadcast(pos), func() {
			u.store(result.at([]ir.Expr{next}), v.at(pos))
			u.set(next, add(next, ir.Long(1)))
		})
	})
	if vector.at != nil {
		return result
	}
	return rearranged(result, []ir.Expr{next}, v.limit, result.at)
}

func (u *unit) unpack(e *sema.IntrinsicCall) value {
	vector, mask, others := u.value(e.Args[0]), u.value(e.Args[1]), u.optional(e, 2)
	result := u.like("unpacked", rearranged(vector, mask.extents, mask.limit, nil))
	next := u.temp("next", ir.Long(0))
	u.inOrder(mask.extents, func(pos []ir.Expr) {
		u.branch(mask.at(pos), func() {
			u.store(result.at(pos), vector.at([]ir.Expr{next}))
			u.set(next, add(next, ir.Long(1)))
		}, func() { u.store(result.at(pos), others.broadcast(pos)) })
	})
	return result
}

func (u *unit) transfer(e *sema.IntrinsicCall) value {
	checkPresence(e, 2)
	source, to := u.value(e.Args[0]), typeOf(e.Of, e.At)
	if from := typeOf(source.typ, e.At); source.rank() == 0 && e.Dims == 0 && from.Size == to.Size {
		switch {
		case from == to && from.Class != ir.Bytes:
			return source.rvalue()
		case from.Class == ir.Real && to.Class == ir.Integer:
			return scalar(e.Of, helper("bits", to, source.one()))
		case from.Class == ir.Integer && to.Class == ir.Real:
			return scalar(e.Of, &ir.Math{Name: "from_bits_" + to.Suffix(), Args: []ir.Expr{source.one()}, Result: to})
		}
	}
	model := value{typ: e.Of, length: constantLength(e.Of)}
	if e.Of.Category == sema.Character && model.length == nil {
		model.length = u.inquired(e.Args[1]).length
	}
	available, size := mul(source.count(), elementBytes(source)), elementBytes(model)
	if e.Args[2] != nil {
		model.extents = []ir.Expr{nonNegative(u.expr(e.Args[2]))}
	} else if e.Dims > 0 {
		model.extents = []ir.Expr{ir.ApplyLong(ir.Div, sub(add(available, size), ir.Long(1)), size)}
	}
	stored := u.like("source", source)
	u.copyAll(stored, source)
	result := u.like("transferred", model)
	bytes := func(v value) *text {
		first := holder(v.first())
		return inMemory(v.array.Name, &ir.AddressOf{Place: first}, ir.ApplyLong(ir.Min, available, mul(result.count(), size)), &ir.Element{Array: v.array})
	}
	u.storeText(bytes(result), bytes(stored))
	return result
}
