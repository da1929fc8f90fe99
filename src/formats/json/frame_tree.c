#include "formats/json/frame_tree.h"

/* A node's `stack` is the stack plus 1, TD_BROKEN_STACK or this. It counts as broken while it is being
 * climbed. */
#define UNSEEN 0

void td_frame_tree_set_id(td_frame_tree *tree, uint32_t node, uint64_t id) {
  /* Ids mostly count the nodes, though in another order. */
  if (id < 16 * (uint64_t)tree->nodes.count + 64) {
    TD_COVER(tree->heap, &tree->by_small_id, (size_t)id);
    tree->by_small_id.at[id] = node + 1;
  } else {
    tree->by_id.heap = tree->heap;
    td_map_set(&tree->by_id, id, 0, node + 1);
  }
}

uint32_t td_frame_tree_find(const td_frame_tree *tree, uint64_t id) {
  uint32_t found = id < tree->by_small_id.count ? tree->by_small_id.at[id] : 0;
  if (!found) found = td_map_get(&tree->by_id, id, 0);
  return found ? found - 1 : TD_UNKNOWN_NODE;
}

uint32_t td_frame_tree_stack(td_frame_tree *tree, td_samples *samples, uint32_t node) {
  td_tree_node *nodes = tree->nodes.at;
  if (node >= tree->nodes.count) return TD_BROKEN_STACK;
  tree->climbed.count = 0;
  for (; node < tree->nodes.count && nodes[node].stack == UNSEEN; node = nodes[node].parent) {
    nodes[node].stack = TD_BROKEN_STACK;
    TD_PUSH(tree->heap, &tree->climbed, node);
  }
  uint32_t stack = TD_EMPTY_STACK;
  if (node != TD_NO_PARENT) {
    if (node >= tree->nodes.count || nodes[node].stack == TD_BROKEN_STACK) return TD_BROKEN_STACK;
    stack = nodes[node].stack - 1;
  }
  for (size_t i = tree->climbed.count; i-- > 0;) {
    td_tree_node *callee = &nodes[tree->climbed.at[i]];
    if (callee->key != TD_NO_FRAME) stack = td_samples_new_child(samples, stack, callee->key);
    callee->stack = stack + 1;
  }
  return stack;
}

void td_name_frame_by_key(void *context, td_samples *samples, uint64_t key) {
  (void)context;
  td_samples_name_frame(samples, (td_frame_name){.name = (td_string)(key >> 32), .site = (uint32_t)key});
}

void td_lose_broken_samples(const td_json_source *source, uint64_t count) {
  td_json_lose(source, count, "sample", "a stack that the file does not describe");
}
