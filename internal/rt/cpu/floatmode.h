/* The calling thread's floating-point control register: rounding, flushing to zero
   and which exceptions trap. */
#ifndef GANGWAY_FLOATMODE_H
#define GANGWAY_FLOATMODE_H

#include <stdint.h>

#if defined __x86_64__
enum { GW_DEFAULT_FLOAT_MODE = 0x1f80 };
static inline uint64_t gw_float_mode(void) { return __builtin_ia32_stmxcsr(); }
static inline void gw_set_float_mode(uint64_t mode) { __builtin_ia32_ldmxcsr(mode); }
#elif defined __aarch64__
enum { GW_DEFAULT_FLOAT_MODE = 0 };
static inline uint64_t gw_float_mode(void) {
  uint64_t mode;
  __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}
static inline void gw_set_float_mode(uint64_t mode) { __asm__ volatile("msr fpcr, %0" : : "r"(mode)); }
#else
#error "Gangway runs on x86-64 and 64-bit Arm"
#endif

#endif
