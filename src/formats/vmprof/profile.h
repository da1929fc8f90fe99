/* The threads, clock and function names of a vmprof profile, on their way to the sample module. */
#ifndef TD_FORMATS_VMPROF_PROFILE_H
#define TD_FORMATS_VMPROF_PROFILE_H

#include "formats/vmprof/header.h"
#include "model/samples.h"

typedef struct vmprof_sample {
  const uint64_t *keys; /* Of its frames, from the leaf to the root. */
  uint32_t depth;
  uint64_t thread;
  bool has_stamp;
  int64_t stamp;
} vmprof_sample;

typedef struct vmprof_function {
  uint64_t id;
  char *stored_name; /* NULL while it has none. */
  size_t name_size;
} vmprof_function;

/* Where the next sample starts, and the greatest stamp so far. */
typedef struct vmprof_timer {
  int64_t cursor;
  int64_t stamp;
  bool has_stamp;
} vmprof_timer;

typedef struct vmprof_thread {
  uint32_t track;
  vmprof_timer timer;

} vmprof_thread;

typedef struct vmprof_profile {
  td_heap *heap;
  td_sink *sink;
  td_samples *samples;
  int64_t pid;
  int64_t period_ns;
  bool is_real_time;
  bool has_lines;
  bool lacks_names; /* Known once its samples are bound. */

  TD_VECTOR(vmprof_function) functions;
  td_map function_by_id; /* To the index plus 1. */
  TD_VECTOR(vmprof_thread) threads;
  td_map thread_by_id; /* To the index plus 1. */
  vmprof_timer process_timer;
  int64_t now; /* The latest start of any sample. */
  int64_t end;
  uint64_t sample_count;
} vmprof_profile;

#define VMPROF_MAX_THREADS 100000

void td_vmprof_init(vmprof_profile *profile, td_heap *heap, td_sink *sink);

/* Fills `keys` from a stack that is stored leaf first, and returns their number. */
uint32_t td_vmprof_read_frames(vmprof_profile *profile, const vmprof_header *header, const uint8_t *stack,
                               size_t addresses, uint64_t *keys);

/* Returns false if the sample's thread is one too many. */
bool td_vmprof_add_sample(vmprof_profile *profile, const vmprof_sample *sample);

/* The index of the function with this id, which is added if it is new. */
uint32_t td_vmprof_function(vmprof_profile *profile, uint64_t id);

/* Offers a name as the file stores it. */
void td_vmprof_add_name(vmprof_profile *profile, uint64_t id, td_bytes stored);

/* A frame's key is its function's id; with lines, that function's index, and the line above it.
 * This is a td_key_namer. */
void td_vmprof_name_frame(void *context, td_samples *samples, uint64_t key);

#endif
