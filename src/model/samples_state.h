/* What the parts of the sample module share. */
#ifndef TD_MODEL_SAMPLES_STATE_H
#define TD_MODEL_SAMPLES_STATE_H

#include "base/index.h"
#include "model/samples.h"

typedef struct td_stack_node {
  uint64_t key;
  uint32_t parent;
  uint32_t first_child; /* Most nodes have no other. */
} td_stack_node;

typedef struct td_held_sample {
  int64_t ts;
  int64_t dur;
  uint32_t track; /* Its thread at first; once it is laid out, the track of its slices. */
  uint32_t path;  /* A node until it is bound. */
  uint32_t args;  /* An index into `arg_sets`. */
  uint32_t count; /* Of the samples that were added up in it. */
} td_held_sample;

/* The `dur` of a sample that has no time. */
#define TD_UNTIMED (-2)

typedef struct td_sample_column {
  td_value value; /* Its name is NULL until the format gives one. */
  double scale;
  TD_VECTOR(double) amounts; /* By sample; those past the end are 0. */
} td_sample_column;

/* Where a value comes from: a column's index, or one of these. */
enum { TD_FROM_COUNT = TD_MAX_COLUMNS, TD_FROM_DURATION };

/* A call path in which lines play no part. */
typedef struct td_call {
  uint32_t parent;
  uint32_t depth;
  td_label label;
  uint32_t identity;
  uint32_t first_callee;
} td_call;

struct td_samples {
  td_heap *heap;
  td_sink *sink;
  td_sample_traits traits;

  TD_VECTOR(td_stack_node) nodes;
  td_index later_children;
  TD_VECTOR(uint32_t) last_stack; /* Its nodes. The next one mostly starts with the same. */
  TD_VECTOR(td_path) names;       /* Of the keys that are being bound; with no parent yet. */

  TD_VECTOR(td_held_sample) held;
  size_t bound_count;
  td_index untimed; /* The samples plus 1, by their thread, node and args. */
  TD_VECTOR(td_sample_column) columns;
  TD_VECTOR(td_bytes) arg_sets;
  td_map arg_set_by_hash;
  uint32_t first_path; /* Of this recording, in the tables. */

  /* Set when the recording ends. */
  bool is_laid_out;
  bool is_weighed; /* They are part of the answer, and not only shown. */
  uint32_t source; /* Of their weights. */
  uint32_t count_source;
  TD_VECTOR(td_call) calls;
  uint32_t *call_of_path;    /* From `first_path` on. */
  TD_VECTOR(uint32_t) order; /* The samples to give. Those of a track ascend in time. */
  size_t given;
  struct td_runs *runs;
};

double td_sample_amount(const td_samples *samples, uint32_t index, uint32_t source);

TD_INLINE uint32_t td_call_of(const td_samples *samples, uint32_t path) {
  return path ? samples->call_of_path[path - samples->first_path] : 0;
}

/* Fills `calls` and `order`, and gives each sample in that its track, time and duration. */
void td_samples_lay_out(td_samples *samples);

/* Joins the frames that a sample shares with the one before it, and adds the slices that end. */
void td_runs_add(td_samples *samples, const td_held_sample *sample);

/* Ends the last slices. Returns false if the batch filled up first. */
bool td_runs_finish(td_samples *samples);

#endif
