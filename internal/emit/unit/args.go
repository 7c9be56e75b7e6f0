package unit

import (
	"fmt"
	"slices"
	"strings"

	"gangway/internal/emit/cfamily"
	"gangway/internal/emit/cuda"
	"gangway/internal/kernel/analysis"
	"gangway/internal/kernel/ir"
)

// An argBlock is the layout of what a region's kernels receive.
type argBlock struct {
	name   string // of its type
	plan   *ir.Plan
	fields cfamily.Names
}

func (b *argBlock) input(input *ir.Input) string { return b.fields.Of(input, input.Name) }

func (b *argBlock) value(v *ir.Var) string { return b.fields.Of(v, v.Name) }

// definition returns the type, which is the same in C and CUDA up to the globals.
func (b *argBlock) definition() string {
	var text strings.Builder
	text.WriteString("typedef struct {\n  gw_context context;\n")
	for _, input := range b.plan.Region.Inputs {
		members := "gw_view view;"
		if input.Var != nil {
			members = "gw_scalar scalar; " + cfamily.Declare(cfamily.Type(input.Var.Of), "value;")
		} else if rank := len(input.Shape.Lower); rank > 0 {
			members += fmt.Sprintf(" gw_dim dim[%d];", rank)
		}
		fmt.Fprintf(&text, "  struct { %s } %s;\n", members, b.input(input))
	}
	for _, value := range b.plan.Values {
		fmt.Fprintf(&text, "  gw_i8 %s;\n", b.value(value.Var))
	}
	fmt.Fprintf(&text, "  gw_i4 cpu_threads[%d];\n", max(len(b.plan.Kernels), 1))
	fmt.Fprintf(&text, "#if GW_GLOBALS_SIZE\n  gw_i8 globals[GW_GLOBALS_SIZE / 8];\n#endif\n} %s;\n", b.name)
	return text.String()
}

// bind tells f where in gw_args the variables of the inputs and the plan's values are.
func (b *argBlock) bind(f *cfamily.Function) {
	for _, input := range b.plan.Region.Inputs {
		field := "gw_args->" + b.input(input)
		if input.Var != nil {
			f.Initialise(input.Var, field+".value")
			f.Initialise(input.Exists, field+".scalar.exists != 0")
			f.Initialise(b.plan.Devices[input], field+".scalar.device")
			continue
		}
		f.Near[input.Array] = true
		shape := input.Shape
		f.Initialise(shape.Base, field+".view.device")
		f.Initialise(shape.Host, field+".view.host")
		f.Initialise(shape.ElementSize, field+".view.element_size")
		for d := range shape.Lower {
			dim := fmt.Sprintf("%s.dim[%d].", field, d)
			f.Initialise(shape.Lower[d], dim+"lower")
			f.Initialise(shape.Extent[d], dim+"extent")
			f.Initialise(shape.Stride[d], dim+"stride")
			if d == 0 {
				f.Initialise(shape.Stride[d], "GW_FACTS & GW_UNIT_STRIDE ? 1 : "+dim+"stride")
			}
		}
	}
	for _, value := range b.plan.Values {
		f.Initialise(value.Var, "gw_args->"+b.value(value.Var))
	}
}

// unaliased returns the inputs that k may treat as restrict. A compiler takes that to
// mean that no other thread changes them either, even across a barrier.
func (b *argBlock) unaliased(k *ir.Kernel) []cuda.Pointer {
	fx := analysis.EffectsOf(k.Body...)
	callees, _ := analysis.Reachable(analysis.Callees(k.Body)...)
	if b.plan.Region.FollowsPointers || slices.ContainsFunc(callees, func(r *ir.Routine) bool { return r.FollowsPointers }) {
		return nil
	}
	var pointers []cuda.Pointer
	for _, input := range b.plan.Region.Inputs {
		if input.Array == nil {
			continue
		}
		// A routine's view of a global, or a pointer that an earlier kernel aimed, does not
		// derive from this kernel's parameter.
		reachable := input.Array.Global || input.Array.Alias != ir.Distinct
		pointedAt := reachable && slices.ContainsFunc(fx.Calls, analysis.ReachesGlobals) ||
			input.Array.Alias != ir.Distinct && slices.ContainsFunc(fx.Accesses, func(a analysis.Access) bool {
				return a.Root().Alias == ir.AnyTarget && !b.plan.Region.HasInput(a.Root())
			})
		shared := slices.ContainsFunc(fx.Accesses, func(a analysis.Access) bool {
			return a.Root() == input.Array && (a.Atomic != nil || a.Write && (a.Element == nil || cuda.Waits(k, ir.Octet)))
		})
		if !shared && !pointedAt {
			value := "gw_args->" + b.input(input) + ".view.device"
			pointers = append(pointers, cuda.Pointer{Var: input.Shape.Base, Value: value, ReadOnly: !fx.Stores(input.Array)})
		}
	}
	return pointers
}
