#include "fuzz/memory.h"

#include <stdlib.h>

/* A zstd frame may ask for a window of 1 GiB, which the sanitizer would take long to prepare. */
#define MAX_BLOCK_BYTES ((size_t)160 << 20)

static void *resize(void *context, void *block, size_t size) {
  fuzz_memory *memory = context;
  if (size == 0) {
    memory->live_blocks -= block != NULL;
    free(block);
    return NULL;
  }
  if (++memory->calls == memory->failing_call || size > MAX_BLOCK_BYTES) {
    memory->has_refused = true;
    return NULL;
  }
  memory->live_blocks += block == NULL;
  return realloc(block, size);
}

td_allocator fuzz_allocator(fuzz_memory *memory) {
  return (td_allocator){resize, memory};
}
