/* The samples that Trace Event JSON has of its own, as Hermes writes them: the top-level "samples" and 'P'
 * events, whose "sf" is a key of the top-level "stackFrames". */
#ifndef TD_FORMATS_JSON_STACK_SAMPLES_H
#define TD_FORMATS_JSON_STACK_SAMPLES_H

#include "formats/json/frame_tree.h"
#include "syntax/json_walk.h"

typedef struct td_stack_sample {
  int64_t ts;
  double weight;
  td_id pid;
  td_id tid;
  td_string frame_id;
  uint32_t node; /* Plus 1, for a sample that spells out its "stack". */
  bool has_time;
} td_stack_sample;

typedef struct td_stack_samples {
  td_heap *heap;
  td_json_walk walk; /* Takes the tokens of the two members, and those of an event. */
  td_frame_tree tree;
  TD_VECTOR(td_string) parent_ids; /* By node. */
  TD_VECTOR(td_stack_sample) list;
  td_stack_sample sample; /* The one being read. */
} td_stack_samples;

td_stack_samples *td_stack_samples_new(td_heap *heap, td_json_source *source);

/* Takes in a 'P' event that has just been read, if it has a stack. Its text starts at `start`. */
bool td_stack_samples_take(td_stack_samples *stacks, const uint8_t *start);

/* Adds the samples, and binds them. */
void td_stack_samples_finish(td_stack_samples *stacks);

#endif
