/* Whether each thread was running, and if not, why. Worked out once from the scheduler's records, when the
 * timeline is whole, by going through them in the order of time:
 *
 *   on the CPU   [ run, ends asleep ]                     [ run, preempted ]          [ run ]
 *   a wake-up                                  |
 *   the thread   [ running          ][ sleeping ][ runnable ][ running     ][ runnable ][ running ]
 *
 * A thread has no state before its first run or wake-up, nor behind a run whose end was not recorded. A wait
 * that overlaps a gap of any CPU is uncertain, since the thread may have run there.
 *
 * The overlay of a thread's shelf repeats the states that are not quiet, so that a short run between long
 * sleeps keeps its pixel. */
#ifndef TD_STORE_STATES_H
#define TD_STORE_STATES_H

#include "store/scheduling.h"

typedef enum td_state {
  TD_STATE_RUNNING,
  TD_STATE_RUNNABLE,
  TD_STATE_BLOCKED,
  /* From here on they are quiet. */
  TD_STATE_SLEEPING,
  TD_STATE_OFF_CPU, /* The scheduler does not say why. */
  TD_STATE_UNCERTAIN,
  TD_STATE_COUNT
} td_state;

/* A wake-up that made a thread runnable. */
typedef struct td_waking {
  int64_t ts;
  uint32_t woken; /* Its shelf of states. */
  td_place instant;
} td_waking;

struct td_states {
  td_string categories[TD_STATE_COUNT];
  TD_VECTOR(td_waking) wakings; /* In the order of time. */
};

/* Adds the shelves, unless the timeline has no run, or has been thinned and so may lack some. */
void td_timeline_add_states(td_timeline *timeline);

/* These take the detail of an item on a shelf of states. */
td_state td_state_of(const td_timeline *timeline, const td_detail *detail);
uint32_t td_cpu_of_running(const td_detail *detail);

/* Writes a JSON object with the time that a thread spent in each state between two times. */
void td_json_state_times(td_buffer *out, const td_timeline *timeline, uint32_t shelf, int64_t start,
                         int64_t end);

/* The same for all threads, as an array of `{ track, times }`. */
void td_json_all_state_times(td_buffer *out, const td_timeline *timeline, int64_t start, int64_t end);

#endif
