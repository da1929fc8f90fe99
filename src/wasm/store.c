/* The timeline's functions, for web/lib/store/store.ts. Times are nanoseconds, as doubles. */
#include "wasm/store.h"

#include "decoder/internal.h"
#include "store/inspect.h"
#include "store/paint.h"
#include "wasm/export.h"

typedef struct call {
  td_store *store;
  td_decoder *decoder;
  td_thinning thinning;
  td_viewport view;
  const td_paint_row *rows;
  uint32_t row_count;
  td_place place;
  bool picks;
  int64_t time;
  int64_t tolerance;
  bool in_full;
  td_bytes name;
  td_total times;
} call;

const td_bytes *td_store_ask(td_store *store, void (*work)(void *context), void *context) {
  store->reply.size = 0;
  store->strips.size = 0;
  if (!td_guard(store->timeline->heap, work, context)) return NULL;
  store->results[0] = td_buffer_bytes(&store->reply);
  store->results[1] = td_buffer_bytes(&store->strips);
  return store->results;
}

const td_problem *TD_EXPORT(td_store_failure)(td_store *store) {
  return td_heap_failure(store->timeline->heap);
}

static void create(void *context) {
  call *with = context;
  td_heap *heap = td_decoder_heap(with->decoder);
  td_timeline *timeline = td_timeline_new(heap, td_decoder_tables(with->decoder),
                                          td_decoder_sorter(with->decoder), with->thinning);
  with->store = TD_NEW(heap, td_store);
  *with->store = (td_store){with->decoder, timeline, .reply = {.heap = heap}, .strips = {.heap = heap}};
}

/* NULL if the decoder fails, as it does for a failure of the two functions below. */
td_store *TD_EXPORT(td_create_store)(td_decoder *decoder, double budget, double min_dur, double focus_start,
                                     double focus_end) {
  call with = {.decoder = decoder,
               .thinning = {.budget = (size_t)TD_MIN(budget, UINT32_MAX),
                            .min_dur = td_time_from_double(min_dur),
                            .focus_start = td_time_from_double(focus_start),
                            .focus_end = td_time_from_double(focus_end)}};
  td_decoder_guard(decoder, create, &with);
  return with.store;
}

static void add(void *context) {
  td_store *store = context;
  td_timeline_add(store->timeline, td_decoder_batch(store->decoder));
}

/* Stores the decoder's current batch, and returns that batch's extras. */
const td_bytes *TD_EXPORT(td_store_add)(td_store *store) {
  return td_decoder_guard(store->decoder, add, store) ? &td_decoder_batch(store->decoder)->extras : NULL;
}

static void finish(void *context) {
  td_timeline_finish(context);
}

bool TD_EXPORT(td_store_finish)(td_store *store) {
  return td_decoder_guard(store->decoder, finish, store->timeline);
}

static void correct_total(void *context) {
  const call *with = context;
  td_timeline *timeline = with->store->timeline;
  td_totals_correct(&timeline->totals, with->name, with->times.total, with->times.self);
  timeline->thinning.has_dropped_loose = false;
  TD_PUT(&with->store->reply, "null");
}

const td_bytes *TD_EXPORT(td_store_correct_total)(td_store *store, const uint8_t *name, size_t size,
                                                  double total, double self) {
  td_total times = {.total = td_time_from_double(total), .self = td_time_from_double(self)};
  return td_store_ask(store, correct_total, &(call){.store = store, .name = {name, size}, .times = times});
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
  const td_timeline *timeline = with->store->timeline;
  if (with->picks && !td_timeline_pick(timeline, &with->place, with->time, with->tolerance))
    with->place.index = UINT32_MAX;
  td_timeline_describe(timeline, with->place, with->in_full, &with->store->reply);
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

const td_bytes *TD_EXPORT(td_store_describe)(td_store *store, uint32_t shelf, uint32_t depth,
                                             uint32_t index) {
  return td_store_ask(store, describe,
                      &(call){.store = store, .place = {shelf, depth, index}, .in_full = true});
}
