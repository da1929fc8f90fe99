/* An allocator that counts, has a cap, and fails on request. */
#ifndef TESTS_FUZZ_MEMORY_H
#define TESTS_FUZZ_MEMORY_H

#include <tracedrop/common.h>

typedef struct fuzz_memory {
  size_t failing_call; /* Counted from 1. With 0, none fails. */
  size_t calls;
  size_t live_blocks;
  bool has_refused;
} fuzz_memory;

td_allocator fuzz_allocator(fuzz_memory *memory);

#endif
