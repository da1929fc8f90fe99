#include "query/flame.h"

#include "query/walk.h"

#define LOOKUP_WORK 8
/* When there are too many paths, the first slices to go are those under this share of the trace's length. */
#define FIRST_MIN_DUR_BITS 24

typedef struct open_call {
  uint32_t function;
  uint32_t node; /* 0 while nothing in it has been chosen. */
} open_call;

struct td_flame {
  td_walk walk;
  td_call_tree tree;
  td_flame_part part;
  uint32_t max_paths;
  TD_VECTOR(open_call) open; /* By depth. */
  uint32_t chosen_depth;     /* Of the outermost open call that is chosen; 0 if none is. */
};

td_flame *td_flame_new(td_heap *heap, td_scope *scope, td_flame_part part, uint32_t max_paths) {
  td_timeline *timeline = scope->timeline;
  td_flame *flame = TD_NEW(heap, td_flame);
  flame->walk.heap = heap;
  flame->walk.scope = scope;
  flame->part = part;
  flame->max_paths = max_paths;
  td_call_tree_init(&flame->tree, heap, &timeline->totals.functions,
                    TD_MIN(timeline->item_count + timeline->tables->paths.count, max_paths));
  return flame;
}

/* Gives a chosen call's amount to all that lie around it, and returns the node of the innermost of them. */
static uint32_t add_to_callers(td_flame *flame, const td_visit *visit) {
  td_call_tree *tree = &flame->tree;
  uint32_t caller = TD_FLAME_TOP_DOWN;
  tree->nodes.at[caller].figures.total += visit->amount;
  for (uint32_t depth = 1; depth < visit->depth && flame->part != TD_FLAME_CALLEES; depth++) {
    open_call *call = &flame->open.at[depth];
    if (!call->node) call->node = td_call_tree_child(tree, caller, call->function);
    caller = call->node;
    tree->nodes.at[caller].figures.total += visit->amount;
  }
  return caller;
}

static void add_run(td_flame *flame) {
  const td_run *run = &flame->walk.run;
  td_call_tree *tree = &flame->tree;
  if (run->kind == TD_RUN_OF_SAMPLE_SLICES) return;
  TD_COVER(tree->heap, &flame->open, run->max_depth);
  for (uint32_t i = 0; i < run->length; i++) {
    const td_visit *visit = &run->visits[i];
    open_call *call = &flame->open.at[visit->depth];
    *call = (open_call){visit->function, 0};
    uint32_t caller = call[-1].node;
    if (flame->chosen_depth && flame->chosen_depth < visit->depth) {
      if (flame->part == TD_FLAME_CALLERS) continue;
      tree->nodes.at[caller].figures.self -= visit->from_parent;
    } else {
      flame->chosen_depth = td_visit_is_chosen(&flame->walk, visit) ? visit->depth : 0;
      if (!flame->chosen_depth) continue;
      caller = add_to_callers(flame, visit);
    }
    call->node = td_call_tree_child(tree, caller, visit->function);
    td_path_figures *figures = &tree->nodes.at[call->node].figures;
    figures->count += run->kind == TD_RUN_OF_FRAMES ? run->sample_counts[i] : 1;
    figures->total += visit->amount;
    figures->self += visit->amount;
  }
}

static void start_over_with_less(td_flame *flame) {
  const td_timeline *timeline = flame->walk.scope->timeline;
  int64_t least = 1 + ((timeline->end - timeline->start) >> FIRST_MIN_DUR_BITS);
  flame->tree.min_amount = flame->walk.min_amount =
      TD_MAX(4 * TD_MIN(flame->walk.min_amount, INT64_MAX / 4), least);
  td_walk_rewind(&flame->walk);
  td_call_tree_clear(&flame->tree);
}

td_call_tree *td_flame_step(td_flame *flame) {
  for (int runs = TD_STEP_WORK / LOOKUP_WORK / TD_RUN_VISITS; runs > 0; runs--) {
    if (!td_walk_on(&flame->walk)) {
      td_call_tree_seal(&flame->tree);
      return &flame->tree;
    }
    add_run(flame);
    if (flame->tree.nodes.count - TD_FIRST_PATH > flame->max_paths) start_over_with_less(flame);
  }
  return NULL;
}
