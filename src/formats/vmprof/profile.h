/* A vmprof profile's samples, held compactly: names are only final at the end of the file, and no slice can
 * be given before that. */
#ifndef TD_FORMATS_VMPROF_PROFILE_H
#define TD_FORMATS_VMPROF_PROFILE_H

#include "formats/vmprof/header.h"
#include "model/nesting.h"

typedef struct vmprof_entry {
  uint64_t id;
  int32_t line;
} vmprof_entry;

typedef struct vmprof_sample {
  const vmprof_entry *frames; /* From the root to the leaf. */
  uint32_t depth;
  uint64_t thread;
  bool has_stamp;
  int64_t stamp;
} vmprof_sample;

typedef struct vmprof_function {
  uint64_t id;
  char *stored_name; /* NULL while it has none. */
  size_t name_size;
  td_label label; /* Made when it is first needed. */
} vmprof_function;

/* Where the next sample starts, and the greatest stamp so far. */
typedef struct vmprof_timer {
  int64_t cursor;
  int64_t stamp;
  bool has_stamp;
} vmprof_timer;

typedef struct vmprof_line_time {
  int32_t line;
  int64_t ns;
} vmprof_line_time;

typedef TD_VECTOR(vmprof_line_time) vmprof_line_times;

typedef struct vmprof_thread {
  uint64_t id;
  vmprof_timer timer;
  TD_VECTOR(uint64_t) open_ids;

  /* While the samples are expanded. */
  td_stack *stack;
  int64_t end;                        /* Of its last sample. */
  TD_VECTOR(vmprof_line_times) lines; /* By depth. */
} vmprof_thread;

typedef struct vmprof_profile {
  td_heap *heap;
  td_sink *sink;
  int64_t pid;
  int64_t period_ns;
  bool is_real_time;
  bool has_lines;

  TD_VECTOR(vmprof_function) functions;
  td_map function_by_id; /* To the index plus 1. */
  TD_VECTOR(vmprof_thread) threads;
  td_map thread_by_id; /* To the index plus 1. */
  vmprof_timer process_timer;
  int64_t now; /* The latest start of any sample. */
  int64_t end;
  uint64_t sample_count;

  /* For each sample, as LEB128: its thread, the gap before it there, its time beyond one period, how many
   * frames stay open, how many open, the function of each of those, and under `has_lines` every line. */
  td_buffer log;
  size_t log_taken;
  size_t closed_threads;
  td_map line_slots; /* From a thread, depth and line to the index in `lines` plus 1. */
} vmprof_profile;

#define VMPROF_MAX_THREADS 100000

void td_vmprof_init(vmprof_profile *profile, td_heap *heap, td_sink *sink);

/* Fills `frames` from a stack that is stored leaf first, and returns their number. */
uint32_t td_vmprof_read_frames(const vmprof_header *header, const uint8_t *stack, size_t addresses,
                               vmprof_entry *frames);

/* Returns false if the sample's thread is one too many. */
bool td_vmprof_add_sample(vmprof_profile *profile, const vmprof_sample *sample);

/* The index of the function with this id, which is added if it is new. */
uint32_t td_vmprof_function(vmprof_profile *profile, uint64_t id);

/* Offers a name as the file stores it. */
void td_vmprof_add_name(vmprof_profile *profile, uint64_t id, td_bytes stored);

td_label td_vmprof_make_label(td_sink *sink, const vmprof_function *function);

/* Turns the samples into slices. Returns false if the batch filled up first. */
bool td_vmprof_expand(vmprof_profile *profile);

#endif
