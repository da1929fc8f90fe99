/* Call paths, of which equal ones are kept once. A frame is any number here. */
#ifndef TD_MODEL_PATH_TREE_H
#define TD_MODEL_PATH_TREE_H

#include "base/index.h"
#include "model/tables.h"

/* Most paths are added right behind their parent and found there. Only the others need the index. */
typedef struct td_path_tree {
  td_heap *heap;
  td_paths paths;
  td_index branches;
} td_path_tree;

/* It starts with path 0. */
void td_path_tree_init(td_path_tree *tree, td_heap *heap);
void td_path_tree_release(td_path_tree *tree);

/* Adds a path without looking for an equal one. */
TD_INLINE uint32_t td_path_tree_add(td_path_tree *tree, uint32_t parent, uint32_t frame) {
  TD_PUSH(tree->heap, &tree->paths, (td_path){parent, frame});
  return (uint32_t)tree->paths.count - 1;
}

uint32_t td_path_tree_branch(td_path_tree *tree, uint32_t parent, uint32_t frame);

/* Finds a path, or adds it. */
TD_INLINE uint32_t td_path_tree_enter(td_path_tree *tree, uint32_t parent, uint32_t frame) {
  if (parent + 1 == tree->paths.count) return td_path_tree_add(tree, parent, frame);
  td_path next = tree->paths.at[parent + 1];
  return next.parent == parent && next.frame == frame ? parent + 1 : td_path_tree_branch(tree, parent, frame);
}

#endif
