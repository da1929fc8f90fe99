/* Flame graphs, for web/lib/store/flame.ts: of a store, or of the change between two packed ones. */
#include "query/flame.h"

#include "query/flame_view.h"
#include "wasm/query.h"
#include "wasm/store.h"

typedef struct flame_state {
  td_flame *builder; /* It makes the tree, unless that is a comparison. */
  td_call_tree *tree;
  td_flame_view *view; /* NULL if the task is to give the tree as bytes. */
} flame_state;

typedef struct flame_wish {
  const td_scope_wish *scope;
  td_flame_part part;
  uint32_t max_paths;
  const td_bytes *packed;
} flame_wish;

static bool step(td_query *query) {
  flame_state *state = query->state;
  if (!state->tree) {
    state->tree = td_flame_step(state->builder);
    return false;
  }
  if (state->view) return td_flame_view_step(state->view, state->tree, &query->reply);
  td_call_tree_pack(state->tree, &query->reply);
  return true;
}

static void set_up(td_query *query, const void *context) {
  const flame_wish *wish = context;
  td_heap *heap = query->heap;
  flame_state *state = query->state = TD_NEW(heap, flame_state);
  query->step = step;
  if (query->timeline) {
    state->builder =
        td_flame_new(heap, td_scope_new(heap, query->timeline, wish->scope), wish->part, wish->max_paths);
  } else {
    td_call_tree_compare(state->tree = TD_NEW(heap, td_call_tree), heap, wish->packed[0], wish->packed[1]);
  }
}

td_query *TD_EXPORT(td_create_flame)(td_store *store, const td_scope_wish *scope, td_flame_part part,
                                     uint32_t max_paths) {
  return td_query_new(store->heap, store->timeline, set_up, &(flame_wish){scope, part, max_paths, NULL});
}

/* `packed` has the earlier side, and then the later. */
td_query *TD_EXPORT(td_create_flame_comparison)(td_heap *heap, const td_bytes *packed) {
  return td_query_new(heap, NULL, set_up, &(flame_wish){.packed = packed});
}

typedef struct question {
  td_query *query;
  const td_view_wish *wish;
} question;

static void ask(void *context) {
  const question *asked = context;
  td_query *query = asked->query;
  flame_state *state = query->state;
  td_flame_view_free(state->view);
  state->view = NULL;
  if (asked->wish)
    state->view =
        td_flame_view_new(query->heap, query->timeline ? query->timeline->tables : NULL, asked->wish);
}

/* With no `wish`, the reply is the packed tree. */
bool TD_EXPORT(td_query_ask_view)(td_query *flame, const td_view_wish *wish) {
  return td_guard(flame->heap, ask, &(question){flame, wish});
}
