package lower

import (
	"gangway/internal/diag"
	"gangway/internal/fortran/sema"
	"gangway/internal/kernel/ir"
)

func (u *unit) inquiry(e *sema.IntrinsicCall) value {
	checkPresence(e, 1)
	switch e.Name {
	case "present", "allocated", "associated", "is_contiguous":
		return scalar(e.Of, ir.Cast(u.status(e), typeOf(e.Of, e.At)))
	case "loc":
		return u.location(e)
	case "size", "shape", "lbound", "ubound", "len", "storage_size", "sizeof", "c_sizeof":
	default:
		panic(unknownIntrinsic(e))
	}
	v, t := u.inquired(e.Args[0]), typeOf(e.Of, e.At)
	if _, isVariable := e.Args[0].(*sema.Designator); !isVariable {
		v.lower = nil
	}
	var dim sema.Expr
	if len(e.Args) > 1 {
		dim = e.Args[1]
	}
	switch {
	case e.Name == "len":
		return scalar(e.Of, ir.Cast(v.length, t))
	case e.Name == "size" && dim == nil:
		return scalar(e.Of, ir.Cast(v.count(), t))
	case v.typ.Class && (e.Name == "storage_size" || e.Name == "sizeof"):
		panic(unsupported(e.At, "the size of a polymorphic object").WithHelp("work it out on the host"))
	case e.Name == "storage_size":
		return scalar(e.Of, ir.Cast(mul(elementBytes(v), ir.Long(8)), t))
	case e.Name == "sizeof", e.Name == "c_sizeof":
		return scalar(e.Of, ir.Cast(mul(elementBytes(v), v.count()), t))
	}
	answers := make([]ir.Expr, v.rank())
	for d := range answers {
		answers[d] = ir.Cast(bound(e.Name, v, d), t)
	}
	if dim == nil {
		return list(e.Of, answers)
	}
	return scalar(e.Of, pick(sub(u.expr(dim), ir.Long(1)), answers, t))
}

// bound answers size, shape, lbound or ubound for one dimension. An empty one runs from 1 to 0.
func bound(name string, v value, d int) ir.Expr {
	lower, extent := long(v.lowerBound(d)), v.extents[d]
	filled := compare(ir.Gt, extent, ir.Long(0))
	switch {
	case name == "lbound" && ir.IsInt(lower, 1):
		return lower
	case name == "lbound":
		return choose(filled, lower, ir.Long(1))
	case name == "ubound" && !ir.IsInt(lower, 1):
		return choose(filled, sub(add(lower, extent), ir.Long(1)), ir.Long(0))
	}
	return extent
}

// status answers present, allocated, associated and is_contiguous.
func (u *unit) status(e *sema.IntrinsicCall) ir.Expr {
	subject := e.Args[0]
	if e.Name == "associated" && e.Args[1] != nil {
		return u.associated(u.value(subject), u.value(e.Args[1]))
	}
	if a := u.allocatableOf(subject); a != nil && e.Name == "allocated" {
		return a.allocated
	}
	v := u.inquired(subject)
	answer := v.exists
	switch {
	case e.Name == "is_contiguous" && v.contiguous:
		return boolean(true)
	case e.Name == "is_contiguous" && v.strides == nil:
		return boolean(false)
	case e.Name == "is_contiguous":
		return not(hasGaps(v))
	case e.Name == "present" && v.present != nil:
		answer = v.present
	}
	if answer == nil {
		if v.isVariable {
			return boolean(true) // a private copy
		}
		panic(diag.Errorf(e.At, "%s needs a variable", e.Name))
	}
	return answer
}

// hasGaps returns whether an array with strides is not contiguous.
func hasGaps(v value) ir.Expr {
	var found ir.Expr
	size := elementBytes(v)
	for d, extent := range v.extents {
		stride := mul(v.strides[d], ir.Long(int64(v.unit)))
		found = join(ir.Or, found, join(ir.And, compare(ir.Gt, extent, ir.Long(1)), compare(ir.Ne, stride, size)))
		size = mul(size, extent)
	}
	return found
}

func (u *unit) associated(p, target value) ir.Expr {
	if holder(target.first()) == nil {
		learn(u.facts, u.facts.addressed, target.owner)
		return boolean(false)
	}
	same := join(ir.And, join(ir.And, p.exists, target.exists), compare(ir.Eq, address(p.first()), address(target.first())))
	for d, extent := range p.extents {
		strides := compare(ir.Eq, mul(p.strides[d], ir.Long(int64(p.unit))), mul(target.strides[d], ir.Long(int64(target.unit))))
		same = join(ir.And, same, join(ir.And, compare(ir.Eq, extent, target.extents[d]), compare(ir.Gt, extent, ir.Long(0))))
		same = join(ir.And, same, join(ir.Or, compare(ir.Eq, extent, ir.Long(1)), strides))
	}
	return same
}
