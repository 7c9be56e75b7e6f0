/* Kernels on a CPU: the grid is an OpenMP team, and each smaller group is one thread. */
#ifndef GANGWAY_CPU_H
#define GANGWAY_CPU_H

int omp_get_thread_num(void);
int omp_get_num_threads(void);

#define GW_FN static inline __attribute__((always_inline))
#define GW_COLD static __attribute__((cold, noinline, unused))
#define GW_OF_BLOCK
#define GW_FACTS 0
#define GW_INFINITY __builtin_inff()
#define GW_NAN __builtin_nanf("")
#define GW_NO_LIMIT 0x7fffffffffffffffLL

typedef gw_i8 gw_index;

enum { GW_THREAD, GW_OCTET, GW_WARP, GW_BLOCK, GW_GRID };

GW_FN gw_i8 gw_rank(int among, int each) { return among == GW_GRID && each != GW_GRID ? omp_get_thread_num() : 0; }

GW_FN void gw_barrier(const gw_context *context, int group) {
  (void)context;
  if (group == GW_GRID) {
#pragma omp barrier
  }
}

/* The iterations that are left to this thread: it gets one contiguous run of them. */
typedef struct gw_run {
  gw_i8 next, end;
} gw_run;

GW_FN gw_run gw_my_run(gw_i8 iterations, gw_i8 limit) {
  gw_i8 me = omp_get_thread_num(), threads = omp_get_num_threads();
  threads = threads < limit ? threads : limit;
  if (me >= threads) return (gw_run){0, 0};
  gw_i8 each = iterations / threads, extra = iterations % threads;
  gw_i8 first = me * each + (me < extra ? me : extra);
  return (gw_run){first, first + each + (me < extra)};
}

/* Takes from a run as many iterations as differ only on the first axis, and sets k to the
   place of the first of them on each axis. */
GW_FN gw_i8 gw_next_row(gw_run *run, int axes, const gw_i8 *trips, gw_i8 *k) {
  gw_i8 rest = run->next, left = run->end - run->next;
  if (left == 0) return 0;
  for (int a = 0; a < axes; a++) {
    k[a] = rest % trips[a];
    rest /= trips[a];
  }
  gw_i8 length = trips[0] - k[0] < left ? trips[0] - k[0] : left;
  run->next += length;
  return length;
}

/* How many threads some work is worth: starting one costs about as much as GRAIN iterations. */
GW_FN gw_i4 gw_team(const gw_context *context, gw_i8 iterations) {
  enum { GRAIN = 1024 };
  gw_i8 worth = iterations / GRAIN;
  return worth < 1 ? 1 : worth < context->threads ? (gw_i4)worth : context->threads;
}

#define GW_WRAPPING(S, T, U) \
  GW_FN T gw_add_##S(T x, T y) { return (T)((U)x + (U)y); } \
  GW_FN T gw_sub_##S(T x, T y) { return (T)((U)x - (U)y); } \
  GW_FN T gw_mul_##S(T x, T y) { return (T)((U)x * (U)y); }
GW_WRAPPING(i4, gw_i4, gw_u4)
GW_WRAPPING(i8, gw_i8, gw_u8)

/* The host sizes launches from values that a kernel may never use, so it must not trap. */
GW_FN gw_i8 gw_safe_div(gw_i8 x, gw_i8 y) { return y == 0 ? 0 : y == -1 ? -x : x / y; }
GW_FN gw_i8 gw_safe_rem(gw_i8 x, gw_i8 y) { return y == 0 || y == -1 ? 0 : x % y; }

#define gw_copy __builtin_memmove
#define gw_fetch_add(place, n) __atomic_fetch_add(place, n, __ATOMIC_RELAXED)
#define gw_publish(place, value) __atomic_store_n(place, value, __ATOMIC_RELEASE)
#define gw_halt gangway_kernel_stop
#define gw_malloc __builtin_malloc

/* The address of an empty array, which must not be null, as that of an absent one is. */
#define GW_NO_BYTES ((void *)16)

GW_FN void gw_release(void **memory) {
  if (*memory != GW_NO_BYTES) __builtin_free(*memory);
}
#define GW_HEAP(name, memory) void *name __attribute__((cleanup(gw_release))) = memory

#define GW_GLOBAL(link_name) gw_find_global(gw_ctx, #link_name)

GW_FN const gw_view *gw_find_global(const gw_context *context, const char *link_name) {
  const gw_global_slot *slot = context->globals;
  while (__builtin_strcmp(slot->link_name, link_name) != 0) slot++;
  return (const gw_view *)((const char *)context + slot->offset);
}

#endif
