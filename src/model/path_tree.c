#include "model/path_tree.h"

void td_path_tree_init(td_path_tree *tree, td_heap *heap) {
  *tree = (td_path_tree){.heap = heap, .branches.heap = heap};
  TD_COVER(heap, &tree->paths, 0);
}

void td_path_tree_release(td_path_tree *tree) {
  TD_RELEASE(tree->heap, &tree->paths);
  td_index_release(&tree->branches);
}

uint32_t td_path_tree_branch(td_path_tree *tree, uint32_t parent, uint32_t frame) {
  const td_path *paths = tree->paths.at;
  uint32_t hash = td_index_hash(parent, frame);
  td_index_slot *slot = td_index_first(&tree->branches, hash);
  while (slot->id && (paths[slot->id].parent != parent || paths[slot->id].frame != frame))
    slot = td_index_next(&tree->branches, slot, hash);
  if (!slot->id) td_index_fill(&tree->branches, slot, hash, td_path_tree_add(tree, parent, frame));
  return slot->id;
}
