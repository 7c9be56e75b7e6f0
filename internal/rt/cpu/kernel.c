/* Running a kernel, and reporting its faults as errors of its directive. */
#include "kernel.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "floatmode.h"

/* These are null in a program that has no need of them. */
__attribute__((weak)) void omp_get_schedule(int *kind, int *chunk), omp_set_schedule(int kind, int chunk), _gfortran_flush_i4(int *unit);

typedef struct run {
  const char *where, *missing;
  size_t where_size, missing_size;
} run;

/* Each thread that runs kernels has a slot for its current one. Its team learns which
   from the one setting that OpenMP hands down and kernels never use: the chunk size. */
enum { SLOTS = 4096, FIRST_CHUNK = 0x7fff0000, OMP_STATIC = 1 };
static const run *_Atomic slots[SLOTS];
static atomic_uint slots_taken;
static _Thread_local const run *own;

static const run *current_run(void) {
  int kind, chunk = 0;
  if (own) return own;
  if (omp_get_schedule) omp_get_schedule(&kind, &chunk);
  return chunk >= FIRST_CHUNK && chunk < FIRST_CHUNK + SLOTS ? slots[chunk - FIRST_CHUNK] : NULL;
}

static struct sigaction replaced[NSIG];

static void pass_on(int number, siginfo_t *info, void *context) {
  const struct sigaction *action = &replaced[number];
  if (action->sa_flags & SA_SIGINFO) {
    action->sa_sigaction(number, info, context);
  } else if (action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN) {
    action->sa_handler(number);
  } else {
    sigaction(number, action, NULL);
    raise(number);
  }
}

static void on_fault(int number, siginfo_t *info, void *context) {
  static atomic_flag reported = ATOMIC_FLAG_INIT;
  const run *r = info->si_code > 0 ? current_run() : NULL; /* the others were sent by a process */
  if (!r) {
    pass_on(number, info, context);
    return;
  }
  while (atomic_flag_test_and_set(&reported)) pause();
  const char *cause = "it used an invalid address; check its subscripts, and that data clauses cover its arrays, naming each allocatable or pointer component after its parent";
  if (number == SIGFPE) cause = info->si_code == FPE_INTDIV ? "it divided an integer by zero" : "it raised a floating-point exception";
  char message[2048];
  int size = snprintf(message, sizeof message, "%.*sthe kernel failed: %s%s%.*s%s\n", (int)r->where_size, r->where, cause,
                      r->missing_size ? " (" : "", (int)r->missing_size, r->missing, r->missing_size ? " is unallocated, null or absent)" : "");
  ssize_t written = write(STDERR_FILENO, message, size < (int)sizeof message ? size : (int)sizeof message - 1);
  (void)written;
  /* The heap may be damaged, so exit handlers do not run. A flush hangs if its unit is in use. */
  alarm(2);
  if (_gfortran_flush_i4) _gfortran_flush_i4(NULL);
  fflush(NULL);
  _exit(1);
}

static void catch_faults(void) {
  static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE};
  const struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) sigaction(faults[i], &action, &replaced[faults[i]]);
}

void gw_run_kernel(uintptr_t kernel, const uint64_t *args, uint64_t float_mode,
                   const char *where, size_t where_size, const char *missing, size_t missing_size) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  static _Thread_local int slot = -1;
  if (slot < 0) {
    pthread_once(&once, catch_faults); /* by now libgfortran has installed its own handlers */
    slot = slots_taken++ % SLOTS;
  }
  slots[slot] = own = &(run){where, missing, where_size, missing_size};
  int kind = 0, chunk = 0;
  if (omp_set_schedule) {
    omp_get_schedule(&kind, &chunk);
    omp_set_schedule(OMP_STATIC, FIRST_CHUNK + slot);
  }
  uint64_t own_mode = gw_float_mode();
  gw_set_float_mode(float_mode);
  ((void (*)(const void *))kernel)(args);
  gw_set_float_mode(own_mode);
  if (omp_set_schedule) {
    omp_set_schedule(OMP_STATIC, chunk); /* the kind auto would leave ours in place */
    omp_set_schedule(kind, chunk);
  }
  slots[slot] = own = NULL;
}
