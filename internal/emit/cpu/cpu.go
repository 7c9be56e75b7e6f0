// Package cpu prints kernels as C that forks through OpenMP.
package cpu

import (
	"fmt"

	"gangway/internal/emit/cfamily"
	"gangway/internal/kernel/ir"
)

// Dialect prints the parallel statements for a CPU, where only the grid has several threads.
type Dialect struct{}

// ExploitsOverflow implements [cfamily.Dialect].
func (Dialect) ExploitsOverflow() bool { return true }

// Kernel completes f, which holds the body of k, into the function name(const void *args).
// team is the number of threads to use, over gw_args.
func Kernel(f *cfamily.Function, k *ir.Kernel, name, argsType, team string) string {
	body := f.Definition(fmt.Sprintf("static void %s_body(const %s *gw_args, const gw_context *gw_ctx, void *gw_partials)", name, argsType))
	run := fmt.Sprintf("  %s_body(gw_args, &gw_args->context, 0);\n", name)
	if k.Team == ir.Grid {
		run = fmt.Sprintf(`  const int threads = %s;
  gw_i8 partials[threads][%d];
#pragma omp parallel num_threads(threads)
  %s_body(gw_args, &gw_args->context, partials);
`, team, max(cfamily.PartialBytes(k.Body)/8, 1), name)
	}
	return fmt.Sprintf("%s\nstatic void %s(const void *block) {\n  const %s *gw_args = block;\n%s}\n", body, name, argsType, run)
}

// Share gives each thread one run of the iterations, and goes through it by rows.
func (Dialect) Share(f *cfamily.Function, s *ir.Share) {
	trips, limit := f.Box(s)
	total := "gw_trips[0]"
	for a := 1; a < len(s.Axes); a++ {
		total += fmt.Sprintf(" * gw_trips[%d]", a)
	}
	run := "{0, " + total + "}"
	if s.Among == ir.Grid {
		run = fmt.Sprintf("gw_my_run(%s, %s)", total, limit)
	}
	f.Nest("{", func() {
		f.Linef("gw_i8 gw_trips[] = %s, gw_k[%d], gw_row;", trips, len(s.Axes))
		f.Linef("gw_run gw_mine = %s;", run)
		f.Nest(fmt.Sprintf("while ((gw_row = gw_next_row(&gw_mine, %d, gw_trips, gw_k))) {", len(s.Axes)), func() {
			for a, axis := range s.Axes {
				f.SetIndex(axis, fmt.Sprintf("gw_k[%d]", a))
			}
			if s.Simple {
				f.Linef("#pragma GCC ivdep")
			}
			first := s.Axes[0]
			f.Nest(fmt.Sprintf("for (; gw_row > 0; gw_row--, %s += %s) {", f.Var(first.Index), f.Expr(first.Step)), func() { f.Body(s.Body) }, "}")
		}, "}")
	}, "}")
}

// Combine has the threads post their values, and merges those in the order of the threads.
func (Dialect) Combine(f *cfamily.Function, s *ir.Combine) {
	if s.Group != ir.Grid {
		return
	}
	f.Nest("{", func() {
		values := f.Partials(s)
		f.Linef("gw_part *gw_parts = gw_partials;")
		f.Linef("gw_parts[omp_get_thread_num()] = (gw_part)%s;", values(func(p ir.Partial) ir.Expr { return p.Var }))
		f.Linef("gw_barrier(gw_ctx, GW_GRID);")
		if s.Final {
			f.Linef("if (omp_get_thread_num() != 0) return;")
		}
		f.Unpack(s, "gw_parts[0]", false, false)
		f.Nest("for (int gw_t = 1; gw_t < omp_get_num_threads(); gw_t++) {", func() {
			f.Unpack(s, "gw_parts[gw_t]", true, false)
			f.Linef("gw_part gw_merged = %s;", values(func(p ir.Partial) ir.Expr { return p.Merged }))
			f.Unpack(s, "gw_merged", false, false)
		}, "}")
		if !s.Final {
			f.Linef("gw_barrier(gw_ctx, GW_GRID);")
		}
		f.Body(s.Then)
	}, "}")
}

// Atomic retries until no other thread has come between its read and its write.
func (Dialect) Atomic(f *cfamily.Function, s *ir.Atomic) {
	t := s.Target.Type()
	old := s.Old
	if old == nil {
		old = ir.NewTemp("old", t)
	}
	if t.Class == ir.Complex { // too wide, or too loosely aligned, for one instruction
		f.Linef("#pragma omp critical(gangway_atomic)")
		f.Nest("{", func() {
			f.Assign(old, s.Target)
			if s.Value != nil {
				f.Assign(s.Target, s.Value)
			}
		}, "}")
		return
	}
	f.Nest("{", func() {
		f.Linef("%s *gw_place = %s, gw_next;", cfamily.Type(t), f.Expr(&ir.AddressOf{Place: s.Target}))
		f.Linef("__atomic_load(gw_place, &%s, __ATOMIC_RELAXED);", f.Var(old))
		if s.Value != nil {
			f.Linef("do gw_next = %s;", f.Expr(s.Value))
			f.Linef("while (!__atomic_compare_exchange(gw_place, &%s, &gw_next, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED));", f.Var(old))
		}
	}, "}")
}
