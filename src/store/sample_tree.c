#include "store/sample_tree.h"

#include <math.h>

/* Links are indexes, and 0 is none. A parent comes before its children. */
struct td_sample_node {
  double weight;
  double count;
  uint32_t path;
  uint32_t parent;
  uint32_t first_child;
  uint32_t next_sibling;
};

struct td_sample_root {
  uint32_t node;
  uint32_t track;
  td_bytes args;
};

static uint32_t add_node(td_sample_tree *tree, uint32_t parent, uint32_t path) {
  TD_COVER(tree->heap, &tree->nodes, 0);
  uint32_t added = (uint32_t)tree->nodes.count;
  TD_PUSH(
      tree->heap, &tree->nodes,
      (td_sample_node){.path = path, .parent = parent, .next_sibling = tree->nodes.at[parent].first_child});
  if (parent) tree->nodes.at[parent].first_child = added;
  return added;
}

static uint32_t root_of(td_sample_tree *tree, const td_sample *sample) {
  uint64_t args = sample->args.size > 0 ? (uintptr_t)sample->args.data : 0;
  uint32_t root = td_map_get(&tree->root_by_key, sample->track, args);
  if (root) return root;
  tree->root_by_key.heap = tree->node_by_path.heap = tree->heap;
  root = add_node(tree, 0, 0);
  TD_PUSH(tree->heap, &tree->roots, (td_sample_root){root, sample->track, sample->args});
  td_map_set(&tree->root_by_key, sample->track, args, root);
  return root;
}

/* Most paths occur under one root only, and need no map. */
struct td_sample_place {
  uint32_t root;
  uint32_t node;
};

TD_INLINE uint32_t node_at(const td_sample_tree *tree, uint32_t root, uint32_t path) {
  td_sample_place first = tree->first_places.at[path];
  return first.root == root || !first.root ? first.node : td_map_get(&tree->node_by_path, root, path);
}

void td_sample_tree_add(td_sample_tree *tree, const td_tables *tables, const td_sample *sample) {
  uint32_t root = root_of(tree, sample);
  TD_COVER(tree->heap, &tree->first_places, tables->paths.count);
  uint32_t node = 0;
  for (uint32_t path = sample->path; !node; path = tables->paths.at[path].parent) {
    node = path ? node_at(tree, root, path) : root;
    if (!node) TD_PUSH(tree->heap, &tree->missing, path);
  }
  while (tree->missing.count > 0) {
    uint32_t path = tree->missing.at[--tree->missing.count];
    node = add_node(tree, node, path);
    if (tree->first_places.at[path].root) {
      td_map_set(&tree->node_by_path, root, path, node);
    } else {
      tree->first_places.at[path] = (td_sample_place){root, node};
    }
  }
  tree->nodes.at[node].weight += sample->weight;
  tree->nodes.at[node].count += sample->count;
}

static void sum_up(td_sample_tree *tree) {
  td_map_release(&tree->node_by_path);
  for (size_t i = tree->nodes.count; i-- > 1;) {
    const td_sample_node *node = &tree->nodes.at[i];
    tree->nodes.at[node->parent].weight += node->weight;
    tree->nodes.at[node->parent].count += node->count;
  }
  tree->is_summed = true;
}

/* Moves to the next sibling of the current node, or of its nearest ancestor that has one. */
static void step_aside(td_sample_tree *tree) {
  const td_sample_node *node = &tree->nodes.at[tree->next_node];
  for (; !node->next_sibling && tree->depth > 1; tree->depth--) node = &tree->nodes.at[node->parent];
  tree->next_node = node->next_sibling;
}

bool td_sample_tree_visit(td_sample_tree *tree, const td_tables *tables, td_functions *functions,
                          double min_weight, td_run *run) {
  if (!tree->is_summed) sum_up(tree);
  if (!tree->next_node) {
    if (tree->next_root == tree->roots.count) return false;
    tree->next_node = tree->nodes.at[tree->roots.at[tree->next_root++].node].first_child;
    tree->depth = 1;
  }
  const td_sample_root *root = &tree->roots.at[tree->next_root - 1];
  uint32_t track_class = td_track_class(tables, root->track, false);
  run->kind = TD_RUN_OF_FRAMES;
  run->track = root->track;
  run->args = root->args;
  run->length = run->max_depth = 0;
  for (int turns = 0; turns < TD_RUN_VISITS && tree->next_node; turns++) {
    const td_sample_node *node = &tree->nodes.at[tree->next_node];
    bool is_visited = fabs(node->weight) >= min_weight;
    if (is_visited) {
      uint32_t function = td_function_of(functions, tables, track_class,
                                         td_tables_frame_of(tables, node->path)->label, (td_bytes){0});
      run->sample_counts[run->length] = node->count;
      run->visits[run->length++] =
          (td_visit){node->weight, node->weight, tree->depth, function, node->path, 0};
      run->max_depth = TD_MAX(run->max_depth, tree->depth);
    }
    if (is_visited && node->first_child) {
      tree->next_node = node->first_child;
      tree->depth++;
    } else {
      step_aside(tree);
    }
  }
  return true;
}

void td_sample_tree_rewind(td_sample_tree *tree) {
  tree->next_root = tree->next_node = 0;
}

void td_sample_tree_clear(td_sample_tree *tree) {
  for (size_t i = 0; i < tree->nodes.count; i++)
    tree->first_places.at[tree->nodes.at[i].path] = (td_sample_place){0};
  td_map_release(&tree->root_by_key);
  td_map_release(&tree->node_by_path);
  tree->nodes.count = tree->roots.count = 0;
  tree->is_summed = false;
  td_sample_tree_rewind(tree);
}
