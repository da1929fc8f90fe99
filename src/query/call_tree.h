/* Call paths, merged from the outermost frame down and from the innermost up.
 *
 * The bottom-up tree can be as large as the top-down one times its depth, so it is grown only where someone
 * looks. Every top-down path waits at a bottom-up node, and moves to a child when that node is opened. */
#ifndef TD_QUERY_CALL_TREE_H
#define TD_QUERY_CALL_TREE_H

#include "model/functions.h"

/* The ids of the two roots. */
enum { TD_FLAME_TOP_DOWN, TD_FLAME_BOTTOM_UP };
#define TD_FIRST_PATH 2

typedef struct td_path_figures {
  double total;
  double self;
  double count; /* Of slices, or of samples. */
} td_path_figures;

/* Links are indexes, and 0 is none. A parent comes before its children. */
typedef struct td_call_node {
  td_path_figures figures;
  /* The room that it needs: its total, but with what is negative counted as positive, and with its baseline.
   */
  double width;
  uint32_t function;
  uint32_t parent;
  uint32_t first_child;
  uint32_t next_sibling;
  uint32_t next_in_bucket;
  uint32_t waiting; /* Bottom-up: the first path that waits here. Top-down: the next that waits with it. */
  uint32_t climbed; /* Top-down: the ancestor whose function says to which child the path moves next. */
} td_call_node;

typedef struct td_call_tree {
  td_heap *heap;
  td_functions *functions;
  TD_VECTOR(td_call_node) nodes;
  TD_VECTOR(td_path_figures) baselines; /* In a comparison: by node, the earlier side's figures. */
  uint32_t *buckets; /* A hash table of fixed size, since growing one would not fit in a step. */
  uint32_t bucket_mask;
  uint32_t path_end;  /* The top-down nodes lie before it. 0 until the tree is sealed. */
  int64_t min_amount; /* What was smaller has been counted as its caller's. */
} td_call_tree;

void td_call_tree_init(td_call_tree *tree, td_heap *heap, td_functions *functions, size_t most_paths);
void td_call_tree_clear(td_call_tree *tree);

/* Finds it, or adds it. */
uint32_t td_call_tree_child(td_call_tree *tree, uint32_t parent, uint32_t function);

/* After the last top-down path has its figures. */
void td_call_tree_seal(td_call_tree *tree);

/* Does a little of the work of giving a node its children. Returns false once it has them all. */
bool td_call_tree_open(td_call_tree *tree, uint32_t node);

/* A sealed tree as bytes, which can go to a module in another worker. */
void td_call_tree_pack(const td_call_tree *tree, td_buffer *out);

/* Makes a sealed tree of the paths of both. Functions are followed as in a table of changes. */
void td_call_tree_compare(td_call_tree *tree, td_heap *heap, td_bytes before, td_bytes after);

#endif
