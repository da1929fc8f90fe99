/* CVF stores no nesting: of two slices with the same extent, readers take the earlier for the outer. But it
 * groups calls by name. So each call gets a rank, a record has calls of one rank, and records go out by rank.
 *
 * While a thread's slices come in the order of their starts or of their ends, those of one extent are
 * neighbours, and a rank is the depth among them. A slice that breaks both orders starts a new pass, whose
 * ranks are higher than all before. Slices with recorded nesting need none: equal ones come outer first, and
 * together. */
#ifndef TD_WRITERS_CVF_ORDER_H
#define TD_WRITERS_CVF_ORDER_H

#include "base/bytes.h"

#define TD_CVF_USUAL_RANK (UINT64_C(1) << 31)

/* All zeros before its first slice. */
typedef struct td_cvf_thread {
  int64_t start; /* These three are of the last slice that has a length in the file's unit. */
  int64_t end;
  int64_t dur_ns;
  uint32_t pass;
  int32_t depth; /* Below 0 if the outer slice came later. */
  bool breaks_start_order;
  bool breaks_end_order;
  bool is_last_in_block;
} td_cvf_thread;

/* Rounding both ends down keeps callees inside their callers. */
TD_INLINE int64_t td_cvf_units(int64_t ns) {
  enum { NS_PER_UNIT = 10 };
  return (ns < 0 ? ns - (NS_PER_UNIT - 1) : ns) / NS_PER_UNIT;
}

TD_INLINE void td_cvf_place(td_cvf_thread *thread, int64_t ts, int64_t dur, bool is_nested) {
  int64_t start = td_cvf_units(ts);
  int64_t end = td_cvf_units(ts + dur);
  if (end <= start) return;
  if (start == thread->start && end == thread->end) {
    thread->depth += dur > thread->dur_ns ? -1 : 1;
  } else if (is_nested) {
    thread->depth = 0;
  } else if (thread->dur_ns > 0) {
    thread->depth = 0;
    thread->breaks_start_order |= start < thread->start || (start == thread->start && end > thread->end);
    thread->breaks_end_order |= end < thread->end || (end == thread->end && start > thread->start);
    if (thread->breaks_start_order && thread->breaks_end_order)
      *thread = (td_cvf_thread){.pass = thread->pass + 1};
  }
  thread->start = start;
  thread->end = end;
  thread->dur_ns = dur;
}

TD_INLINE uint64_t td_cvf_rank(const td_cvf_thread *thread) {
  return ((uint64_t)thread->pass << 32) + (uint64_t)((int64_t)TD_CVF_USUAL_RANK + thread->depth);
}

#endif
