/* Brings times from any clock to the trace's own, by snapshots that read several clocks at one moment. */
#ifndef TD_FORMATS_PERFETTO_CLOCKS_H
#define TD_FORMATS_PERFETTO_CLOCKS_H

#include "base/map.h"
#include "base/vector.h"
#include "model/clock.h"

enum { PF_MONOTONIC = 3, PF_MONOTONIC_RAW = 5, PF_BOOT = 6 };

#define PF_MAX_HOPS 3

typedef struct pf_clock pf_clock;

typedef struct pf_reading {
  int64_t from;
  int64_t to;
} pf_reading;

/* The snapshots that hold one clock and another, by the time of the first. */
typedef struct pf_bridge {
  pf_clock *to;
  TD_VECTOR(pf_reading) readings;
} pf_bridge;

struct pf_clock {
  bool is_scoped; /* It belongs to one sequence. */
  bool is_incremental;
  uint64_t unit;
  uint64_t running; /* In nanoseconds. */
  TD_VECTOR(pf_bridge *) bridges;

  /* The way to the trace's clock, as of `bridge_count` bridges. */
  uint32_t routed_at;
  int hop_count; /* -1 if there is none. */
  const pf_bridge *hops[PF_MAX_HOPS];

  /* The last answer, which holds for a range of times until the next snapshot. */
  uint32_t answered_at;
  int64_t from;
  int64_t until;
  int64_t offset;
};

typedef struct pf_clocks {
  td_heap *heap;
  TD_VECTOR(pf_clock *) all;
  td_map by_id; /* To the index plus 1. */
  pf_clock *own;
  bool is_own_fixed;
  uint32_t bridge_count; /* Both count from 1. */
  uint32_t snapshot_count;
} pf_clocks;

void td_pf_clocks_init(pf_clocks *clocks, td_heap *heap);
pf_clock *td_pf_clock(pf_clocks *clocks, uint32_t sequence, uint32_t id);

/* Returns false if the message is damaged. */
bool td_pf_read_snapshot(pf_clocks *clocks, uint32_t sequence, td_bytes message);

bool td_pf_find_offset(pf_clocks *clocks, pf_clock *clock, int64_t ns);

/* The nanoseconds that a packet's time stands for, still on its clock. */
TD_INLINE int64_t pf_clock_read(pf_clock *clock, uint64_t time) {
  uint64_t ns = time * clock->unit;
  if (clock->is_incremental) ns = clock->running += ns;
  return td_clamp_time((int64_t)ns);
}

/* Returns false, and leaves `*ns`, if no snapshots lead from this clock to the trace's. */
TD_INLINE bool pf_convert(pf_clocks *clocks, pf_clock *clock, int64_t *ns) {
  bool is_known = clock->answered_at == clocks->snapshot_count && *ns >= clock->from && *ns < clock->until;
  if (TD_UNLIKELY(!is_known) && !td_pf_find_offset(clocks, clock, *ns)) return false;
  *ns = td_clamp_time(*ns + clock->offset);
  return true;
}

#endif
