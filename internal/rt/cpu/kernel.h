#ifndef GANGWAY_CPU_KERNEL_H
#define GANGWAY_CPU_KERNEL_H

#include <stddef.h>
#include <stdint.h>

/* Runs a kernel. If it faults, the program ends with a message that starts with
   `where` and names `missing`, an input that has no storage, unless that is empty. */
void gw_run_kernel(uintptr_t kernel, const uint64_t *args, uint64_t float_mode,
                   const char *where, size_t where_size, const char *missing, size_t missing_size);

#endif
