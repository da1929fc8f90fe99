/* Adds samples up by their stacks, and gives the frames of those as visits. */
#ifndef TD_STORE_SAMPLE_TREE_H
#define TD_STORE_SAMPLE_TREE_H

#include "model/functions.h"
#include "store/tally.h"

typedef struct td_sample_node td_sample_node;
typedef struct td_sample_root td_sample_root;
typedef struct td_sample_place td_sample_place;

/* Set the first member, and leave the rest zero. Samples of other tracks or with other args stay apart. */
typedef struct td_sample_tree {
  td_heap *heap;
  TD_VECTOR(td_sample_node) nodes;
  TD_VECTOR(td_sample_root) roots;
  td_map root_by_key;
  TD_VECTOR(td_sample_place) first_places; /* By path. */
  td_map node_by_path;
  TD_VECTOR(uint32_t) missing;

  bool is_summed;
  size_t next_root;
  uint32_t next_node; /* 0 between two roots. */
  uint32_t depth;
} td_sample_tree;

/* The sample's args have to last, and equal ones to lie in one place. */
void td_sample_tree_add(td_sample_tree *tree, const td_tables *tables, const td_sample *sample);

/* Fills `run` with the next frames, but for those that weigh less than `min_weight` and their callees.
 * Returns false when there are no more. Nothing can be added until the tree is cleared. */
bool td_sample_tree_visit(td_sample_tree *tree, const td_tables *tables, td_functions *functions,
                          double min_weight, td_run *run);

void td_sample_tree_rewind(td_sample_tree *tree);
void td_sample_tree_clear(td_sample_tree *tree);

#endif
