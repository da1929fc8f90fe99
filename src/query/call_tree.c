#include "query/call_tree.h"

#include <math.h>

#include "query/following.h"
#include "store/tally.h"

/* A packed tree is this, its functions from the first, and its top-down paths with the root first. */
typedef struct packed_head {
  int64_t min_amount;
  uint32_t function_count;
  uint32_t path_end;
} packed_head;

typedef struct packed_path {
  td_path_figures figures;
  uint32_t function;
  uint32_t parent;
} packed_path;

void td_call_tree_init(td_call_tree *tree, td_heap *heap, td_functions *functions, size_t most_paths) {
  uint32_t mask = (2U << td_highest_bit(most_paths | 1)) - 1;
  *tree = (td_call_tree){.heap = heap, .functions = functions, .bucket_mask = mask};
  tree->buckets = td_resize(heap, NULL, mask + 1, sizeof *tree->buckets);
  td_call_tree_clear(tree);
}

void td_call_tree_clear(td_call_tree *tree) {
  tree->nodes.count = 0;
  TD_COVER(tree->heap, &tree->nodes, TD_FLAME_BOTTOM_UP);
  memset(tree->buckets, 0, (tree->bucket_mask + 1) * sizeof *tree->buckets);
}

uint32_t td_call_tree_child(td_call_tree *tree, uint32_t parent, uint32_t function) {
  uint32_t *bucket = &tree->buckets[td_hash_word(0, (uint64_t)parent << 32 | function) & tree->bucket_mask];
  for (uint32_t at = *bucket; at; at = tree->nodes.at[at].next_in_bucket) {
    if (tree->nodes.at[at].parent == parent && tree->nodes.at[at].function == function) return at;
  }
  uint32_t added = (uint32_t)tree->nodes.count;
  TD_PUSH(tree->heap, &tree->nodes,
          (td_call_node){.function = function,
                         .parent = parent,
                         .next_sibling = tree->nodes.at[parent].first_child,
                         .next_in_bucket = *bucket});
  if (tree->baselines.count > 0) TD_COVER(tree->heap, &tree->baselines, added);
  return tree->nodes.at[parent].first_child = *bucket = added;
}

static double own_width(const td_call_tree *tree, uint32_t path) {
  return fabs(tree->nodes.at[path].figures.self) +
         (tree->baselines.count > 0 ? fabs(tree->baselines.at[path].self) : 0);
}

void td_call_tree_seal(td_call_tree *tree) {
  td_call_node *nodes = tree->nodes.at;
  td_call_node *upside_down = &nodes[TD_FLAME_BOTTOM_UP];
  tree->path_end = (uint32_t)tree->nodes.count;
  for (uint32_t i = tree->path_end - 1; i >= TD_FIRST_PATH; i--) {
    nodes[i].figures.self = td_settled_self(nodes[i].figures.self, nodes[i].figures.total);
    nodes[i].width += own_width(tree, i);
    nodes[nodes[i].parent].width += nodes[i].width;
    /* A path that only leads to what is chosen is the innermost of nothing. */
    if (nodes[i].figures.count == 0 && own_width(tree, i) == 0 &&
        (tree->baselines.count == 0 || tree->baselines.at[i].count == 0))
      continue;
    nodes[i].climbed = i;
    nodes[i].waiting = upside_down->waiting;
    upside_down->waiting = i;
  }
  nodes->figures.self = 0;
  upside_down->figures = nodes->figures;
  upside_down->width = nodes->width;
  if (tree->baselines.count > 0) tree->baselines.at[TD_FLAME_BOTTOM_UP] = *tree->baselines.at;
}

static void add_as_innermost(td_path_figures *sum, td_path_figures path) {
  sum->count += path.count;
  sum->total += path.self;
}

bool td_call_tree_open(td_call_tree *tree, uint32_t node) {
  bool is_bottom_up = node == TD_FLAME_BOTTOM_UP || node >= tree->path_end;
  uint32_t index = is_bottom_up ? tree->nodes.at[node].waiting : 0;
  if (!index) return false;
  td_call_node path = tree->nodes.at[index];
  uint32_t to = path.climbed ? td_call_tree_child(tree, node, tree->nodes.at[path.climbed].function) : 0;
  td_call_node *nodes = tree->nodes.at;
  nodes[node].waiting = path.waiting;
  if (!to) return true;
  nodes[index].climbed = nodes[path.climbed].parent;
  nodes[index].waiting = nodes[to].waiting;
  nodes[to].waiting = index;
  nodes[to].width += own_width(tree, index);
  add_as_innermost(&nodes[to].figures, path.figures);
  if (tree->baselines.count > 0) add_as_innermost(&tree->baselines.at[to], tree->baselines.at[index]);
  return true;
}

void td_call_tree_pack(const td_call_tree *tree, td_buffer *out) {
  packed_head head = {tree->min_amount, (uint32_t)tree->functions->list.count, tree->path_end};
  td_buffer_add(out, (td_bytes){(const uint8_t *)&head, sizeof head});
  for (uint32_t i = 1; i < head.function_count; i++) td_function_pack(tree->functions, i, out);
  for (const td_call_node *node = tree->nodes.at; node < tree->nodes.at + tree->path_end; node++) {
    packed_path path = {node->figures, node->function, node->parent};
    td_buffer_add(out, (td_bytes){(const uint8_t *)&path, sizeof path});
  }
}

static void add_side(td_call_tree *tree, const uint8_t *at, bool is_baseline) {
  td_heap *scratch = td_heap_child(tree->heap);
  packed_head head;
  memcpy(&head, at, sizeof head);
  at += sizeof head;
  tree->min_amount = TD_MAX(tree->min_amount, head.min_amount);
  td_functions *own = td_functions_new(scratch);
  uint32_t *own_ids = td_alloc(scratch, head.function_count, sizeof *own_ids);
  for (uint32_t i = 1; i < head.function_count; i++) own_ids[i] = td_function_unpack(own, &at);
  const uint32_t *shared_ids = td_follow_functions(scratch, own, tree->functions);
  uint32_t *node_of = td_alloc(scratch, head.path_end, sizeof *node_of);
  for (uint32_t i = 0; i < head.path_end; i++, at += sizeof(packed_path)) {
    packed_path path;
    memcpy(&path, at, sizeof path);
    if (i == TD_FLAME_BOTTOM_UP) continue;
    if (i > 0)
      node_of[i] = td_call_tree_child(tree, node_of[path.parent], shared_ids[own_ids[path.function]]);
    td_path_figures *sum =
        is_baseline ? &tree->baselines.at[node_of[i]] : &tree->nodes.at[node_of[i]].figures;
    sum->total += path.figures.total;
    sum->self += path.figures.self;
    sum->count += path.figures.count;
  }
  td_heap_destroy(scratch);
}

void td_call_tree_compare(td_call_tree *tree, td_heap *heap, td_bytes before, td_bytes after) {
  td_call_tree_init(tree, heap, td_functions_new(heap), (before.size + after.size) / sizeof(packed_path));
  TD_COVER(heap, &tree->baselines, TD_FLAME_BOTTOM_UP);
  /* Paths are named as on the later side. */
  add_side(tree, after.data, false);
  add_side(tree, before.data, true);
  td_call_tree_seal(tree);
}
