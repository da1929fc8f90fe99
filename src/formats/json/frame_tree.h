/* A call tree as JSON profiles store it: nodes that name their callers, in any order and perhaps wrongly.
 * Only the nodes that samples use become stacks. `{.heap = heap}` is an empty one. */
#ifndef TD_FORMATS_JSON_FRAME_TREE_H
#define TD_FORMATS_JSON_FRAME_TREE_H

#include "model/samples.h"
#include "syntax/json_source.h"

#define TD_NO_PARENT UINT32_MAX
#define TD_UNKNOWN_NODE (UINT32_MAX - 1)
#define TD_BROKEN_STACK UINT32_MAX
/* The key of a root that only holds the tree together. */
#define TD_NO_FRAME UINT64_MAX

typedef struct td_tree_node {
  uint64_t key;    /* For td_samples_child. */
  uint32_t parent; /* An index, or TD_NO_PARENT. Any other number breaks the stack. */
  uint32_t stack;  /* Start it as 0. */
} td_tree_node;

typedef struct td_frame_tree {
  td_heap *heap;
  TD_VECTOR(td_tree_node) nodes;
  TD_VECTOR(uint32_t) by_small_id; /* To the index plus 1, as is the next. */
  td_map by_id;
  TD_VECTOR(uint32_t) climbed;
} td_frame_tree;

void td_frame_tree_set_id(td_frame_tree *tree, uint32_t node, uint64_t id);

/* The index of the node with an id, or TD_UNKNOWN_NODE. */
uint32_t td_frame_tree_find(const td_frame_tree *tree, uint64_t id);

/* The stack that ends in a node; TD_BROKEN_STACK if that or a caller is unknown, or they call in a circle.
 * After td_samples_bind the tree is of no more use. */
uint32_t td_frame_tree_stack(td_frame_tree *tree, td_samples *samples, uint32_t node);

/* A key that is its own name, for td_name_frame_by_key. */
TD_INLINE uint64_t td_frame_key(td_sink *sink, td_string name, uint32_t site) {
  return (uint64_t)td_strings_pin(&sink->tables.strings, name) << 32 | site;
}

td_key_namer td_name_frame_by_key;

/* Counts samples that had to be left out, and warns of them. */
void td_lose_broken_samples(const td_json_source *source, uint64_t count);

#endif
