/* The queries of a store, for web/lib/store/queries.ts. Times are nanoseconds, as doubles. */
#include "wasm/query.h"

#include "query/arg_paths.h"
#include "query/instances.h"
#include "query/listing.h"
#include "query/search.h"
#include "wasm/store.h"

typedef struct creation {
  td_heap *host;
  td_query draft;
  td_query *query;
  void (*set_up)(td_query *query, const void *wish);
  const void *wish;
} creation;

static void create(void *context) {
  creation *with = context;
  with->draft.heap = with->draft.reply.heap = td_heap_child(with->host);
  with->query = TD_NEW(with->draft.heap, td_query);
  *with->query = with->draft;
  with->set_up(with->query, with->wish);
}

td_query *td_query_new(td_heap *host, td_timeline *timeline,
                       void (*set_up)(td_query *query, const void *wish), const void *wish) {
  creation with = {host, {.timeline = timeline}, NULL, set_up, wish};
  if (td_guard(host, create, &with)) return with.query;
  td_heap_destroy(with.draft.heap);
  return NULL;
}

void TD_EXPORT(td_query_free)(td_query *query) {
  if (query->timeline && query->timeline->highlight_context == query->state) {
    query->timeline->is_highlighted = NULL;
    query->timeline->highlight_context = NULL;
  }
  td_heap_destroy(query->heap);
}

static void step(void *context) {
  td_query *query = context;
  query->is_done = query->step(query);
}

/* Works on the task that was last asked for. TD_OUTPUT means that it needs another step. */
td_status TD_EXPORT(td_query_step)(td_query *query, bool is_first) {
  if (is_first) query->reply.size = 0;
  if (!td_guard(query->heap, step, query)) return TD_FAILED;
  return query->is_done ? TD_DONE : TD_OUTPUT;
}

typedef struct instances_wish {
  const td_scope_wish *scope;
  const td_instances_wish *own;
} instances_wish;

static bool step_instances(td_query *query) {
  return td_instances_step(query->state, &query->reply);
}

static void set_up_instances(td_query *query, const void *wish) {
  const instances_wish *instances = wish;
  query->state = td_instances_new(query->heap, td_scope_new(query->heap, query->timeline, instances->scope),
                                  instances->own);
  query->step = step_instances;
}

td_query *TD_EXPORT(td_create_instances)(td_store *store, const td_scope_wish *scope,
                                         const td_instances_wish *wish) {
  return td_query_new(store->heap, store->timeline, set_up_instances, &(instances_wish){scope, wish});
}

void TD_EXPORT(td_query_ask_summary)(td_query *instances) {
  td_instances_ask_summary(instances->state);
}

void TD_EXPORT(td_query_ask_longest)(td_query *instances, double max_dur, uint32_t skip) {
  td_instances_ask_longest(instances->state, td_time_from_double(max_dur), skip);
}

static bool step_listing(td_query *query) {
  return td_listing_step(query->state, &query->reply);
}

static void set_up_listing(td_query *query, const void *scope) {
  query->state = td_listing_new(query->heap, td_scope_new(query->heap, query->timeline, scope));
  query->step = step_listing;
}

td_query *TD_EXPORT(td_create_listing)(td_store *store, const td_scope_wish *scope) {
  return td_query_new(store->heap, store->timeline, set_up_listing, scope);
}

static bool step_arg_paths(td_query *query) {
  return td_arg_paths_step(query->state, &query->reply);
}

static void set_up_arg_paths(td_query *query, const void *scope) {
  query->state = td_arg_paths_new(query->heap, td_scope_new(query->heap, query->timeline, scope));
  query->step = step_arg_paths;
}

td_query *TD_EXPORT(td_create_arg_paths)(td_store *store, const td_scope_wish *scope) {
  return td_query_new(store->heap, store->timeline, set_up_arg_paths, scope);
}

typedef struct search_wish {
  td_bytes text;
  bool is_regex;
} search_wish;

static bool step_search(td_query *query) {
  return td_search_step(query->state, &query->reply);
}

static void set_up_search(td_query *query, const void *wish) {
  const search_wish *search = wish;
  td_require_whole(query->timeline);
  query->state = td_search_new(query->heap, query->timeline, search->text, search->is_regex);
  query->step = step_search;
}

td_query *TD_EXPORT(td_create_search)(td_store *store, const uint8_t *text, size_t size, bool is_regex) {
  return td_query_new(store->heap, store->timeline, set_up_search, &(search_wish){{text, size}, is_regex});
}

void TD_EXPORT(td_query_ask_hit)(td_query *search, uint32_t shelf, uint32_t depth, uint32_t index,
                                 double time, bool is_backward) {
  td_search_ask_hit(search->state, (td_place){shelf, depth, index}, td_time_from_double(time), is_backward);
}

/* Has all but the hits painted dimmed, until the search is freed. */
void TD_EXPORT(td_query_highlight)(td_query *search) {
  search->timeline->is_highlighted = td_search_has_hit;
  search->timeline->highlight_context = search->state;
}
