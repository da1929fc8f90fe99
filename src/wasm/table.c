/* Tables, for web/lib/store/table.ts: of a store, of a trace that streams by, of packed sheets added up, or
 * of a comparison. */
#include "query/table.h"

#include "decoder/internal.h"
#include "query/summing.h"
#include "wasm/query.h"
#include "wasm/store.h"

typedef struct table_state {
  /* Until there is a sheet, one of these two makes it. */
  td_summing *summing;
  td_totals *totals;
  td_name_rules names;

  td_sheet *sheet;
  td_comparison *comparison;
  td_table *table;
  bool packs; /* The task is to give the sheet as bytes, and not a page. */
  td_page_wish page;
} table_state;

typedef struct table_wish {
  const td_scope_wish *scope;
  const td_summing_wish *summing;
  td_tables *tables;
  const td_filter *filter;
  const td_bytes *packed;
  uint32_t counts[2];
  td_gate gate;
} table_wish;

static bool step(td_query *query) {
  table_state *state = query->state;
  if (!state->sheet && state->totals) {
    td_totals_finish(state->totals);
    state->sheet = td_sheet_of_totals(query->heap, state->totals, &state->names);
  }
  if (!state->sheet) {
    state->sheet = td_summing_step(state->summing);
    return false;
  }
  if (state->packs) {
    td_sheet_pack(state->sheet, &query->reply);
    return true;
  }
  if (!state->table) state->table = td_table_new(query->heap, state->sheet, state->comparison);
  td_table_ask_page(state->table, &state->page);
  return td_table_step(state->table, &query->reply);
}

static void set_up(td_query *query, const void *context) {
  const table_wish *wish = context;
  td_heap *heap = query->heap;
  table_state *state = query->state = TD_NEW(heap, table_state);
  query->step = step;
  if (query->timeline) {
    state->summing = td_summing_new(heap, td_scope_new(heap, query->timeline, wish->scope), wish->summing);
  } else if (wish->tables) {
    td_totals_init(state->totals = TD_NEW(heap, td_totals), heap, wish->tables);
    if (wish->filter) state->names = td_name_rules_of(heap, wish->filter);
  } else if (wish->counts[TD_AFTER] > 0) {
    state->comparison =
        td_comparison_new(heap, wish->packed, wish->counts[TD_BEFORE], wish->counts[TD_AFTER], wish->gate);
    state->sheet = state->comparison->sides[TD_AFTER];
  } else {
    state->sheet = td_sheet_new(heap, NULL);
    for (uint32_t i = 0; i < wish->counts[TD_BEFORE]; i++) td_sheet_add_packed(state->sheet, wish->packed[i]);
  }
}

td_query *TD_EXPORT(td_create_table)(td_store *store, const td_scope_wish *scope,
                                     const td_summing_wish *summing) {
  return td_query_new(store->heap, store->timeline, set_up,
                      &(table_wish){.scope = scope, .summing = summing});
}

/* It takes the decoder's batches, in nested order. The names of `filter`, which may be NULL, choose its rows.
 */
td_query *TD_EXPORT(td_create_streamed_table)(td_decoder *decoder, const td_filter *filter) {
  return td_query_new(td_decoder_heap(decoder), NULL, set_up,
                      &(table_wish){.tables = td_decoder_tables(decoder), .filter = filter});
}

td_query *TD_EXPORT(td_create_summed_table)(td_heap *heap, const td_bytes *packed, uint32_t count) {
  return td_query_new(heap, NULL, set_up, &(table_wish){.packed = packed, .counts = {count, 0}});
}

/* A `percent` of NaN sets no gate. */
td_query *TD_EXPORT(td_create_comparison)(td_heap *heap, const td_bytes *packed, uint32_t before_count,
                                          uint32_t after_count, td_column column, double percent,
                                          double noise) {
  table_wish wish = {.packed = packed,
                     .counts = {before_count, after_count},
                     .gate = {column, !isnan(percent), percent, noise}};
  return td_query_new(heap, NULL, set_up, &wish);
}

typedef struct addition {
  td_totals *totals;
  const td_batch *batch;
} addition;

static void add_batch(void *context) {
  const addition *with = context;
  td_totals_add_batch(with->totals, with->batch);
}

bool TD_EXPORT(td_query_add_batch)(td_query *table, const td_batch *batch) {
  return td_guard(table->heap, add_batch, &(addition){((table_state *)table->state)->totals, batch});
}

/* With no `page`, the reply is the packed sheet. */
void TD_EXPORT(td_query_ask_page)(td_query *table, const td_page_wish *page) {
  table_state *state = table->state;
  state->packs = !page;
  if (page) state->page = *page;
}
