/* What the scheduler's records say, as CTF, Perfetto and their exports have them.
 *
 *   a run       a slice of the category "sched" on a CPU's track, with the args "tid", "pid" where that is
 *               known, and "end_state", the kernel's `prev_state`
 *   a wake-up   an instant with one of the kernel's names for that, on the thread or the CPU that caused it
 *   a gap       a record of the category "loss" */
#ifndef TD_STORE_SCHEDULING_H
#define TD_STORE_SCHEDULING_H

#include "store/timeline.h"

/* Why a run ended. */
typedef enum td_ending {
  TD_ENDING_UNTOLD,
  TD_ENDING_PREEMPTED,
  TD_ENDING_SLEEPING,
  TD_ENDING_IDLE,
  TD_ENDING_BLOCKED,
  TD_ENDING_STOPPED,
  TD_ENDING_PARKED_OR_EXITED, /* Old and new kernels mean different things by one bit. */
  TD_ENDING_EXITED
} td_ending;

typedef struct td_cpu_run {
  int64_t tid;
  int64_t pid; /* Valid if `has_pid`. */
  bool has_pid;
  td_ending ending;
} td_cpu_run;

typedef struct td_wake_up {
  int64_t tid;
  bool is_in_interrupt;
} td_wake_up;

struct td_scheduling {
  td_string sched;
  td_string loss;
  td_map wake_up_names;
  /* These lead from a recording and ids to a track plus 1. */
  td_map process_by_pid;
  td_map thread_by_ids;
  td_map thread_by_tid;
};

/* Finds the CPUs and the threads of a whole timeline. NULL if it has no run. */
td_scheduling *td_scheduling_new(td_timeline *timeline);

/* Whether the functions below read an arg of this name. */
bool td_is_scheduling_arg(td_bytes key);

/* These return false for an event of another kind. */
bool td_read_run(const td_timeline *timeline, uint32_t track, const td_detail *detail, td_cpu_run *run);
bool td_read_wake_up(const td_timeline *timeline, const td_detail *detail, td_wake_up *wake_up);
bool td_read_gap(const td_timeline *timeline, const td_lane *lane, const td_item *item, int64_t *start,
                 int64_t *end);

/* The track of the thread that ran on `cpu`, plus 1; 0 if it has none. */
uint32_t td_thread_of_run(const td_timeline *timeline, uint32_t cpu, const td_cpu_run *run);

/* The same, but adds a track called `name` for a thread that has no event of its own. */
uint32_t td_add_thread_of_run(td_timeline *timeline, uint32_t cpu, const td_cpu_run *run, td_string name);

/* A kernel's thread counts as a process of its own until an event tells its pid, so it can have two tracks.
 * This gives the first one the `same_as` of the second. Call it after the last td_add_thread_of_run. */
void td_join_split_threads(td_timeline *timeline);

#endif
