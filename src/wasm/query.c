/* The queries' functions, for web/lib/store/queries.ts. Times are nanoseconds, as doubles. */
#include "decoder/internal.h"
#include "model/clock.h"
#include "query/flame.h"
#include "query/instances.h"
#include "query/search.h"
#include "query/table.h"
#include "wasm/export.h"
#include "wasm/store.h"

typedef enum td_query_kind {
  TD_QUERY_TABLE,
  TD_QUERY_FLAME,
  TD_QUERY_INSTANCES,
  TD_QUERY_SEARCH
} td_query_kind;

typedef struct td_query {
  td_buffer reply;
  td_heap *heap;
  td_decoder *decoder;
  td_timeline *timeline; /* NULL for a table that takes batches. */
  td_selection selection;
  td_query_kind kind;
  void *state;
  bool is_done;
} td_query;

typedef struct call {
  td_query *query;
  const uint32_t *tracks;
  uint32_t track_count;
  td_bytes text;
  uint32_t option;
  td_figures figures;
} call;

/* Why a function below has returned NULL, false or TD_FAILED. */
const td_problem *TD_EXPORT(td_query_failure)(td_decoder *decoder) {
  return td_heap_failure(td_decoder_heap(decoder));
}

void TD_EXPORT(td_query_free)(td_query *query) {
  if (query->timeline && query->timeline->highlight_context == query->state) {
    query->timeline->is_highlighted = NULL;
    query->timeline->highlight_context = NULL;
  }
  td_heap_destroy(query->heap);
}

static void create(void *context) {
  call *with = context;
  td_heap *heap = with->query->heap = td_heap_child(td_decoder_heap(with->query->decoder));
  td_query *query = TD_NEW(heap, td_query);
  *query = *with->query;
  query->reply.heap = heap;
  with->query = query;

  td_tables *tables = td_decoder_tables(query->decoder);
  td_selection *selection = query->timeline ? &query->selection : NULL;
  if (query->timeline && !query->timeline->is_whole)
    td_fail(heap, TD_CODE_ARGUMENT, "the trace has not finished loading");
  if (with->tracks) {
    bool *has_track = td_alloc(heap, tables->tracks.count, sizeof *has_track);
    for (uint32_t i = 0; i < with->track_count; i++) {
      if (with->tracks[i] < tables->tracks.count) has_track[with->tracks[i]] = true;
    }
    query->selection.has_track = has_track;
  }
  if (query->kind == TD_QUERY_TABLE) query->state = td_table_new(heap, &tables->strings, selection);
  if (query->kind == TD_QUERY_FLAME) query->state = td_flame_new(heap, selection, with->option);
  if (query->kind == TD_QUERY_INSTANCES)
    query->state = td_instances_new(heap, selection, with->text, with->option);
  if (query->kind == TD_QUERY_SEARCH)
    query->state = td_search_new(heap, query->timeline, with->text, with->option);
}

/* `store` is NULL for a table that takes batches, and `tracks` for all tracks. The text and `option` are the
 * last arguments of the kind's own constructor. */
td_query *TD_EXPORT(td_create_query)(td_decoder *decoder, td_store *store, td_query_kind kind, double start,
                                     double end, const uint32_t *tracks, uint32_t track_count,
                                     const uint8_t *text, size_t text_size, uint32_t option) {
  td_timeline *timeline = store ? store->timeline : NULL;
  td_query draft = {.decoder = decoder,
                    .timeline = timeline,
                    .selection = {timeline, td_time_from_double(start), td_time_from_double(end), NULL},
                    .kind = kind};
  call with = {&draft, tracks, track_count, {text, text_size}, .option = option};
  if (td_guard(td_decoder_heap(decoder), create, &with)) return with.query;
  td_heap_destroy(draft.heap);
  return NULL;
}

static void step(void *context) {
  td_query *query = context;
  if (query->kind == TD_QUERY_TABLE) query->is_done = td_table_step(query->state, &query->reply);
  if (query->kind == TD_QUERY_FLAME) query->is_done = td_flame_step(query->state, &query->reply);
  if (query->kind == TD_QUERY_INSTANCES) query->is_done = td_instances_step(query->state, &query->reply);
  if (query->kind == TD_QUERY_SEARCH) query->is_done = td_search_step(query->state, &query->reply);
}

/* Works on the task that was last asked for. TD_OUTPUT means that it needs another step. */
td_status TD_EXPORT(td_query_step)(td_query *query, bool is_first) {
  if (is_first) query->reply.size = 0;
  if (!td_guard(query->heap, step, query)) return TD_FAILED;
  return query->is_done ? TD_DONE : TD_OUTPUT;
}

static void add_batch(void *context) {
  td_query *query = context;
  td_table_add_batch(query->state, td_decoder_batch(query->decoder));
}

bool TD_EXPORT(td_query_add_batch)(td_query *table) {
  return td_guard(table->heap, add_batch, table);
}

static void add_baseline(void *context) {
  const call *with = context;
  td_table_add_baseline(with->query->state, with->text, with->figures);
}

bool TD_EXPORT(td_query_add_baseline)(td_query *table, const uint8_t *name, size_t name_size, double count,
                                      double total, double self) {
  return td_guard(table->heap, add_baseline,
                  &(call){.query = table, .text = {name, name_size}, .figures = {count, total, self}});
}

void TD_EXPORT(td_query_ask_page)(td_query *table, td_column column, bool is_reversed, uint32_t first,
                                  uint32_t count) {
  td_table_ask_page(table->state, column, is_reversed, first, count);
}

void TD_EXPORT(td_query_ask_view)(td_query *flame, uint32_t focus, double min_share) {
  td_flame_ask_view(flame->state, focus, min_share);
}

void TD_EXPORT(td_query_ask_summary)(td_query *instances) {
  td_instances_ask_summary(instances->state);
}

void TD_EXPORT(td_query_ask_longest)(td_query *instances, double max_dur, uint32_t skip) {
  td_instances_ask_longest(instances->state, td_time_from_double(max_dur), skip);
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
