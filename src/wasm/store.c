/* The timeline's functions, for web/lib/store/store.ts. Times are nanoseconds, as doubles. */
#include "wasm/store.h"

#include "query/sheet.h"
#include "store/inspect.h"
#include "store/paint.h"
#include "store/states.h"
#include "wasm/export.h"

typedef struct call {
  td_store *store;
  td_heap *heap;
  const td_batch *batch;
  td_thinning thinning;
  td_viewport view;
  const td_paint_row *rows;
  uint32_t row_count;
  td_place place;
  bool picks;
  int64_t time;
  int64_t end;
  int64_t tolerance;
  td_description extent;
  td_bytes packed;
} call;

const td_bytes *td_store_ask(td_store *store, void (*work)(void *context), void *context) {
  store->reply.size = 0;
  store->strips.size = 0;
  if (!td_guard(store->heap, work, context)) return NULL;
  store->results[0] = td_buffer_bytes(&store->reply);
  store->results[1] = td_buffer_bytes(&store->strips);
  return store->results;
}

TD_EXPORT_AS_IS(td_heap_destroy);
TD_EXPORT_AS_IS(td_heap_failure);
TD_EXPORT_AS_IS(td_heap_new);

static void create(void *context) {
  call *with = context;
  td_heap *heap = with->heap;
  td_timeline *timeline = td_timeline_new(heap, with->thinning);
  with->store = TD_NEW(heap, td_store);
  *with->store = (td_store){
      heap, timeline, {.heap = heap, .tables = timeline->tables}, .reply.heap = heap, .strips.heap = heap};
}

td_store *TD_EXPORT(td_create_store)(td_heap *heap, double budget, double min_dur, double focus_start,
                                     double focus_end) {
  call with = {.heap = heap,
               .thinning = {.budget = (size_t)TD_MIN(budget, UINT32_MAX),
                            .min_dur = td_time_from_double(min_dur),
                            .focus_start = td_time_from_double(focus_start),
                            .focus_end = td_time_from_double(focus_end)}};
  td_guard(heap, create, &with);
  return with.store;
}

static void add(void *context) {
  const call *with = context;
  td_timeline_add(with->store->timeline, &with->store->intake, with->batch);
}

bool TD_EXPORT(td_store_add)(td_store *store, const td_batch *batch) {
  return td_guard(store->heap, add, &(call){.store = store, .batch = batch});
}

static void finish(void *context) {
  td_timeline_finish(context);
}

/* TD_OUTPUT means that it has to be called again. */
td_status TD_EXPORT(td_store_finish)(td_store *store) {
  if (!td_guard(store->heap, finish, store->timeline)) return TD_FAILED;
  return store->timeline->is_whole ? TD_DONE : TD_OUTPUT;
}

uint64_t TD_EXPORT(td_store_unshelved)(const td_store *store) {
  return store->timeline->thinning.unshelved;
}

static void correct_totals(void *context) {
  const call *with = context;
  td_timeline *timeline = with->store->timeline;
  td_sheet *exact = td_sheet_new(td_heap_child(timeline->heap), NULL);
  td_sheet_add_packed(exact, with->packed);
  td_totals_correct(&timeline->totals, exact);
  td_heap_destroy(exact->heap);
  timeline->thinning.has_dropped_loose = false;
}

bool TD_EXPORT(td_store_correct_totals)(td_store *store, const uint8_t *packed, size_t size) {
  return td_guard(store->heap, correct_totals, &(call){.store = store, .packed = {packed, size}});
}

static void outline(void *context) {
  td_store *store = context;
  td_timeline_outline(store->timeline, &store->reply);
}

const td_bytes *TD_EXPORT(td_store_outline)(td_store *store) {
  return td_store_ask(store, outline, store);
}

static void paint(void *context) {
  const call *with = context;
  td_store *store = with->store;
  size_t strip_size = with->view.width * sizeof(uint32_t);
  td_buffer_add_byte(&store->reply, '[');
  for (uint32_t i = 0; i < with->row_count; i++) {
    td_timeline_paint(store->timeline, &with->view, with->rows[i], i,
                      (uint32_t *)td_buffer_room(&store->strips, strip_size), &store->reply);
    store->strips.size += strip_size;
  }
  td_buffer_add_byte(&store->reply, ']');
}

/* `words` is the palette, and then the rows. The reply is the labels. */
const td_bytes *TD_EXPORT(td_store_paint)(td_store *store, double start, double end, uint32_t width,
                                          uint32_t mark_width, uint32_t label_width, const uint32_t *words,
                                          uint32_t row_count) {
  td_viewport view = {td_time_from_double(floor(start)),
                      start - floor(start),
                      width / (end - start),
                      width,
                      mark_width,
                      label_width,
                      words};
  return td_store_ask(store, paint,
                      &(call){.store = store,
                              .view = view,
                              .rows = (const td_paint_row *)(words + TD_PALETTE_SIZE),
                              .row_count = row_count});
}

static void describe(void *context) {
  call *with = context;
  td_timeline *timeline = with->store->timeline;
  if (with->picks && !td_timeline_pick(timeline, &with->place, with->time, with->tolerance))
    with->place.index = UINT32_MAX;
  td_timeline_describe(timeline, with->place, with->extent, &with->store->reply);
}

const td_bytes *TD_EXPORT(td_store_pick)(td_store *store, uint32_t shelf, uint32_t depth, double time,
                                         double tolerance) {
  return td_store_ask(store, describe,
                      &(call){.store = store,
                              .place = {shelf, depth, 0},
                              .picks = true,
                              .time = td_time_from_double(floor(time)),
                              .tolerance = td_time_from_double(tolerance)});
}

const td_bytes *TD_EXPORT(td_store_describe)(td_store *store, uint32_t shelf, uint32_t depth, uint32_t index,
                                             td_description extent) {
  return td_store_ask(store, describe,
                      &(call){.store = store, .place = {shelf, depth, index}, .extent = extent});
}

static void state_times(void *context) {
  const call *with = context;
  td_json_all_state_times(&with->store->reply, with->store->timeline, with->time, with->end);
}

const td_bytes *TD_EXPORT(td_store_state_times)(td_store *store, double start, double end) {
  return td_store_ask(
      store, state_times,
      &(call){.store = store, .time = td_time_from_double(start), .end = td_time_from_double(end)});
}
