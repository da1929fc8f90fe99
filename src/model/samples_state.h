/* What the parts of the sample module share. */
#ifndef TD_MODEL_SAMPLES_STATE_H
#define TD_MODEL_SAMPLES_STATE_H

#include "model/path_tree.h"
#include "model/samples.h"

typedef struct td_keyed_node {
  uint64_t key;
  uint32_t node;
} td_keyed_node;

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

struct td_samples {
  td_heap *heap;
  td_sink *sink;
  td_sample_traits traits;

  /* The stacks that are not bound yet. Their frames are indexes into `keys`, from 1. */
  td_path_tree nodes;
  TD_VECTOR(uint64_t) keys;
  td_map index_of_key;
  TD_VECTOR(td_keyed_node) last_stack; /* The next one mostly starts with the same. */

  TD_VECTOR(td_held_sample) held;
  size_t bound_count;
  td_index untimed; /* The samples plus 1, by their thread, node and args. */
  TD_VECTOR(td_sample_column) columns;
  TD_VECTOR(td_bytes) arg_sets;
  td_map arg_set_by_hash;
  uint32_t first_path; /* Of this recording, in the tables; as is the next. */
  uint32_t first_frame;

  /* Set when the recording ends. */
  bool is_laid_out;
  bool is_weighed; /* They are part of the answer, and not only shown. */
  uint32_t source; /* Of their weights. */
  uint32_t count_source;
  TD_VECTOR(uint32_t) order; /* The samples to give. Those of a track ascend in time. */
  size_t given;
  struct td_runs *runs;
};

double td_sample_amount(const td_samples *samples, uint32_t index, uint32_t source);

/* Frames that differ only in the line that ran are one call. */
TD_INLINE bool td_is_same_call(const td_path_frame *one, const td_path_frame *other) {
  return one->label.name == other->label.name && one->label.site == other->label.site &&
         one->identity == other->identity;
}

/* Fills `order`, and gives each sample in that its track, time and duration. */
void td_samples_lay_out(td_samples *samples);

/* Joins the frames that a sample shares with the one before it, and adds the slices that end. */
void td_runs_add(td_samples *samples, const td_held_sample *sample);

/* Ends the last slices. Returns false if the batch filled up first. */
bool td_runs_finish(td_samples *samples);

#endif
