/* The mappings of each process, as they are now. `{.heap = heap, .by_pid.heap = heap}` has none. */
#ifndef TD_FORMATS_PERF_SPACES_H
#define TD_FORMATS_PERF_SPACES_H

#include "base/map.h"
#include "base/vector.h"

/* Twice what Linux allows a process by default. A new one moves those behind it. */
#define PERF_MAX_MAPPINGS 131072
#define PERF_KERNEL_PID UINT32_MAX

typedef struct perf_mapping {
  uint64_t start;
  uint64_t end;
  uint64_t shift; /* From an address to what a frame has. */
  uint32_t origin;
} perf_mapping;

/* A child shares its parent's until either changes. */
typedef struct perf_space {
  TD_VECTOR(perf_mapping) mappings; /* Highest first, which is how Linux hands out addresses. */
  uint32_t user_count;
  size_t last_found;
} perf_space;

typedef struct perf_spaces {
  td_heap *heap;
  td_map by_pid; /* Plus 1. */
  TD_VECTOR(perf_space *) list;
  uint64_t changes;
} perf_spaces;

/* NULL if the process has no mappings. */
perf_space *td_perf_space(const perf_spaces *spaces, uint32_t pid);

/* It replaces whatever it overlaps. Returns false if there were too many, and the earlier ones are gone. */
bool td_perf_map(perf_spaces *spaces, uint32_t pid, perf_mapping mapping);

/* Gives a process the mappings of another, or with NULL none. */
void td_perf_share_space(perf_spaces *spaces, uint32_t pid, perf_space *space);

/* NULL if there is none, or no space. */
const perf_mapping *td_perf_mapping_at(perf_space *space, uint64_t address);

#endif
