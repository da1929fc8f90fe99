/* What the writers of call stacks share: the chosen value by call path.
 *
 * Their readers add up entries with the same path. So a tree that has grown too large is written out and
 * begun anew, which bounds the memory. */
#ifndef TD_WRITERS_STACKS_H
#define TD_WRITERS_STACKS_H

#include "model/call_stacks.h"
#include "writers/output_format.h"

/* Its texts are in the tree's own table. Frame 0 is none. */
typedef struct td_stack_frame {
  td_string name;
  td_string file;
  uint32_t first_line; /* Of its function. */
  int32_t line;        /* The one that ran. */
  uint64_t uses;       /* By slices, and by paths of samples. */
} td_stack_frame;

typedef struct td_stack_path {
  double self;
  double samples;
  uint32_t parent; /* Path 0 is the empty one. */
  uint32_t frame;
} td_stack_path;

typedef struct td_stack_tree {
  td_heap *heap;
  td_strings texts;
  TD_VECTOR(td_stack_frame) frames;
  TD_VECTOR(td_stack_path) paths;
  td_map frame_by_key;
  td_map children;
  td_string_cache text_of;       /* From the decoder's id to that in `texts`. */
  td_string_cache frame_of_name; /* Only where a frame is no more than its name. */
  TD_VECTOR(uint32_t)
  path_of; /* From the decoder's path of a sample to the one here; 0 until that is made. */
} td_stack_tree;

/* The first member of a writer's state. */
typedef struct td_stacks {
  td_heap *heap;
  td_output *output;
  bool has_places; /* Otherwise a frame is only a name. */
  /* Goes on from `next`, which starts at 0 and is its own to move. Returns false if the output filled up. */
  bool (*write_tree)(struct td_stacks *stacks);
  size_t next;

  td_stack_tree tree;
  bool is_writing;
  size_t full_at;       /* In bytes of the heap. */
  td_call_stacks calls; /* The mark of a call is its path. */
  TD_VECTOR(uint32_t) missing;
} td_stacks;

/* Call it once the first four members are set. */
void td_stacks_start(td_stacks *stacks);

/* For a td_output_format's `write`. */
uint32_t td_stacks_take(void *state, const td_batch *batch, uint32_t index);

#endif
