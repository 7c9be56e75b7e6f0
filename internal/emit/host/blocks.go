package host

import (
	"fmt"
	"slices"
	"strings"

	"gangway/internal/acc/region"
)

// openBlock starts a block construct that will hold code of the user's.
func (c *code) openBlock(implicit []string, pure bool) {
	// gfortran makes an implicitly typed variable local to a block in which it first meets it.
	for _, name := range implicit {
		c.add("if (.false.) call %s(%s)", c.use("gangway_push_variable", pure), name)
	}
	// It also mistakes a block that comes first in an OpenMP construct for all of it.
	c.add("continue").open("block")
}

// deferredShape returns (:,:) for rank 2.
func deferredShape(rank int) string {
	return shape(rank, func(int) string { return ":" })
}

// shape returns the dimensions from 1 to rank in parentheses, or nothing for a scalar.
func shape(rank int, dimension func(int) string) string {
	if rank == 0 {
		return ""
	}
	dims := make([]string, rank)
	for d := range dims {
		dims[d] = dimension(d + 1)
	}
	return "(" + strings.Join(dims, ", ") + ")"
}

// preserve saves a region's private variables around its code, when the host runs that.
func preserve(compute *region.Compute, opening, closing *code) {
	variables := compute.Preserved()
	if variables == nil {
		return
	}
	saved := func(i int) string { return fmt.Sprintf("%ssaved%d", opening.prefix, i+1) }
	opening.openBlock(compute.Implicit, compute.Pure())
	for i, v := range variables {
		opening.add("%s, allocatable :: %s%s", v.Type, saved(i), deferredShape(v.Rank))
	}
	for i, v := range variables {
		opening.guarded(v.Guards, func() { opening.add("allocate (%s, source=%s)", saved(i), v.Name) })
		closing.guarded(v.Guards, func() { closing.add("%s%s = %s", v.Name, deferredShape(v.Rank), saved(i)) })
	}
	closing.add("end block")
}

// A standIn is a region.StandIn with the names of what we declare for it.
type standIn struct {
	*region.StandIn
	name                                   string
	address, lower, upper, length, answers string
}

// hostData puts a construct's body in a block where each variable's stand-in hides it. An
// outer block keeps what must be asked of the variable itself.
func (e *emitter) hostData(action *region.Action, opening, closing *code) {
	c := opening
	c.openBlock(action.HostData.Implicit, false)
	var list []*standIn
	for i, s := range action.HostData.StandIns {
		// The line keeps the names of nested constructs apart.
		local := func(what string) string {
			return fmt.Sprintf("%s%s%d_%d", e.prefix, what, action.Site.Pos.Line.Index+1, i+1)
		}
		in := &standIn{s, s.Name, local("address"), local("lower"), local("upper"), local("length"), local("answers")}
		if strings.Contains(s.Name, "%") {
			in.name = local("device")
		}
		list = append(list, in)
		in.declareFacts(c)
	}
	c.open("block").add("intrinsic :: is_contiguous, lbound, len, loc, ubound")
	for _, s := range list {
		s.findFacts(c, action)
	}
	c.close("end block")

	if action.Condition != "" {
		c.open("if (%s) then", action.Condition)
	}
	c.calls(action.Site)
	for i, s := range list {
		c.add("%s = %s(%d_4)", s.address, c.use("gangway_device_address", false), i)
	}
	if action.Condition != "" {
		c.close("end if")
	}

	c.open("block")
	if slices.ContainsFunc(list, func(s *standIn) bool { return !s.ByElement }) {
		c.add("use, intrinsic :: iso_c_binding, only: %sc_f_pointer => c_f_pointer, %[1]snull => c_null_ptr", e.prefix)
		c.add("intrinsic :: transfer")
	}
	for _, s := range list {
		s.declare(c)
	}
	for _, s := range list {
		s.point(c)
		for _, use := range s.Uses {
			e.replace(use.Span(), s.name)
		}
		for _, inquiry := range s.Inquiries {
			e.replace(inquiry.Call.Span(), fmt.Sprintf("%s(%d)", s.answers, inquiry.Guard+1))
		}
	}
	closing.add("end block").add("end block")
}

func (s *standIn) hasLength() bool { return strings.HasPrefix(s.Type, "character(:") }

func (s *standIn) declareFacts(c *code) {
	c.add("integer(8) :: %s", s.address)
	if s.Rank > 0 {
		c.add("integer(8) :: %s(%d), %s(%[2]d)", s.lower, s.Rank, s.upper)
	}
	if s.hasLength() {
		c.add("integer(8) :: %s", s.length)
	}
	if s.Inquiries != nil {
		c.add("logical :: %s(%d)", s.answers, len(s.Guards))
	}
}

// findFacts asks the variable for its bounds and its host address; a missing one is empty and at 0.
func (s *standIn) findFacts(c *code, action *region.Action) {
	if len(s.Guards) > 0 {
		c.add("%s = 0", s.address)
		if s.Rank > 0 {
			c.add("%s = 1", s.lower).add("%s = 0", s.upper)
		}
		if s.hasLength() {
			c.add("%s = 0", s.length)
		}
	}
	if s.Inquiries != nil {
		c.add("%s = .false.", s.answers)
		for i := range s.Guards {
			c.guarded(s.Guards[:i+1], func() { c.add("%s(%d) = .true.", s.answers, i+1) })
		}
	}
	c.guarded(s.Guards, func() {
		if s.Scattered {
			message := fmt.Sprintf("%s:%d: host_data: %s is not contiguous", c.from.File, c.from.Number, s.Name)
			c.add("if (.not. is_contiguous(%s)) error stop %s", s.Name, quote(message))
		}
		for d := 1; d <= s.Rank; d++ {
			c.add("%s(%d) = lbound(%s, %[2]d, 8)", s.lower, d, s.Name)
			if s.AssumedSize && d == s.Rank {
				c.add("%s(%d) = 2147483646", s.upper, d)
			} else {
				c.add("%s(%d) = ubound(%s, %[2]d, 8)", s.upper, d, s.Name)
			}
		}
		if s.hasLength() {
			c.add("%s = len(%s, 8)", s.length, s.Name)
		}
		if action.Condition != "" {
			c.add("%s = loc(%s)", s.address, s.Name)
		}
	})
}

// declare makes the stand-in a pointer, which c_loc takes, or else a Cray pointee, whose
// elements can start a sequence.
func (s *standIn) declare(c *code) {
	typ := strings.Replace(s.Type, "character(:", "character("+s.length, 1)
	switch {
	case s.ByElement:
		bounds := shape(s.Rank, func(d int) string { return fmt.Sprintf("%s(%d):%s(%[2]d)", s.lower, d, s.upper) })
		c.add("%s :: %s%s", typ, s.name, bounds).add("pointer (%s_of, %s)", s.address, s.name)
	case s.Rank > 0:
		c.add("%s, pointer, contiguous :: %s%s", typ, s.name, deferredShape(s.Rank))
	default:
		c.add("%s, pointer :: %s", typ, s.name)
	}
}

func (s *standIn) point(c *code) {
	pointer := fmt.Sprintf("%sc_f_pointer(transfer(%s, %[1]snull), %[3]s", c.prefix, s.address, s.name)
	switch {
	case s.ByElement:
		c.add("%s_of = %[1]s", s.address)
	case s.Rank > 0:
		c.add("call %s, %s - %s + 1)", pointer, s.upper, s.lower)
		c.add("%s%s => %[1]s", s.name, shape(s.Rank, func(d int) string { return fmt.Sprintf("%s(%d):", s.lower, d) }))
	default:
		c.add("call %s)", pointer)
	}
}

// quote returns a string constant that means the same whether or not backslashes are escapes.
func quote(text string) string {
	plain := strings.Map(func(r rune) rune {
		if r < ' ' || r == '\\' {
			return '?'
		}
		return r
	}, text)
	return "'" + strings.ReplaceAll(plain, "'", "''") + "'"
}
