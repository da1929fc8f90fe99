#include "model/pairing.h"

#include "model/matching.h"

/* What is held is paired when it has grown to this, even before the recording is over. */
#define MAX_HELD_BYTES ((size_t)512 << 20)
#define BEGIN_FILTER_BITS 20

enum { SEEN_IN_BEGIN = 1, SEEN_IN_END = 2 };

struct td_pairer {
  td_heap *heap;
  td_sink *sink;
  td_pairs_form form;
  td_rows out;
  td_buffer joined_args;

  td_matching matching;
  td_map seen_names; /* By thread and name, until the thread's ends repeat one. */
  /* A Bloom filter of the thread and time of each 'B' row. An 'X' row that may share them has to wait too, so
   * that the two keep their order. */
  uint8_t *begins;
  int64_t latest;
  size_t due_at; /* In bytes held. */

  bool is_draining;
  size_t next_pair;
  td_pile order; /* For TD_PAIRS_APART. An item's `detail` is a pair, and its `track` 1 for the end. */
};

td_pairer *td_pairer_new(td_heap *heap, td_sink *sink, td_pairs_form form) {
  td_pairer *pairer = TD_NEW(heap, td_pairer);
  *pairer = (td_pairer){.heap = heap,
                        .sink = sink,
                        .form = form,
                        .joined_args.heap = heap,
                        .matching = {heap, &sink->tables, .innermost.heap = heap, .doubtful.heap = heap},
                        .seen_names.heap = heap,
                        .latest = -TD_MAX_TIME,
                        .due_at = MAX_HELD_BYTES};
  td_rows_init(&pairer->out, heap, &sink->tables);
  return pairer;
}

static uint32_t begin_bit(uint32_t track, int64_t ts) {
  return (uint32_t)(td_hash_word(track, (uint64_t)ts) >> (64 - BEGIN_FILTER_BITS));
}

TD_INLINE bool is_held(const td_pairer *pairer, const td_batch *batch, uint32_t index) {
  uint8_t ph = batch->ph[index];
  if (batch->depth[index] >= 0 || batch->flags[index] & TD_ROW_NO_TS) return false;
  if (ph != 'X') return ph == 'B' || ph == 'E' || td_is_async_phase(ph);
  if (pairer->form == TD_PAIRS_COUNTED) return false;
  if (batch->flags[index] & TD_ROW_NO_DUR) return true;
  if (!pairer->begins) return false;
  uint32_t bit = begin_bit(batch->track[index], batch->ts[index]);
  return pairer->begins[bit / 8] >> bit % 8 & 1;
}

static void note_name(td_pairer *pairer, const td_row *row) {
  td_thread_edges *thread = &pairer->matching.threads.at[row->track];
  if (thread->ends_repeat_names || !row->name) return;
  uint32_t before = td_map_get(&pairer->seen_names, row->track, row->name);
  uint32_t seen = before | (row->ph == 'B' ? SEEN_IN_BEGIN : SEEN_IN_END);
  if (seen != before) td_map_set(&pairer->seen_names, row->track, row->name, seen);
  thread->ends_repeat_names = seen == (SEEN_IN_BEGIN | SEEN_IN_END);
}

static void hold(td_pairer *pairer, td_row row, td_bytes args) {
  td_matching *matching = &pairer->matching;
  if (!matching->details.cache)
    td_details_init(&matching->details, pairer->heap, &pairer->sink->tables.strings);
  bool needs_args = pairer->form != TD_PAIRS_COUNTED || td_is_async_phase(row.ph);
  td_piled edge = {row.ts, 0, td_details_add(&matching->details, &row, needs_args ? args : (td_bytes){0}),
                   row.track};
  TD_COVER(pairer->heap, &matching->threads, row.track);
  if (row.ph == 'X') {
    TD_PUSH(pairer->heap, &matching->slices, (td_piled){row.ts, td_row_length(&row), edge.detail, row.track});
    edge.track = TD_HELD_SLICE + (uint32_t)matching->slices.count - 1;
  } else if (td_is_async_phase(row.ph)) {
    matching->has_unnamed_async_ends |= !row.name;
  } else {
    note_name(pairer, &row);
  }
  if (row.ph == 'B') {
    if (!pairer->begins) pairer->begins = td_alloc(pairer->heap, 1 << BEGIN_FILTER_BITS >> 3, 1);
    uint32_t bit = begin_bit(row.track, row.ts);
    pairer->begins[bit / 8] |= (uint8_t)(1 << bit % 8);
  }
  matching->begin_count += row.ph == 'B' || row.ph == 'b' || row.ph == 'S';
  td_pile_add(&matching->edges, pairer->heap, edge);
}

static size_t held_bytes(const td_pairer *pairer) {
  return pairer->matching.edges.count * sizeof(td_piled) + pairer->matching.details.bytes;
}

static void report_strays(td_pairer *pairer) {
  td_matching *matching = &pairer->matching;
  td_sink_lose(pairer->sink, TD_LOSS_UNPAIRED, TD_STRAY_ENDS, matching->ends_without_begin);
  td_sink_lose(pairer->sink, TD_LOSS_UNPAIRED, TD_MISNAMED_ENDS, matching->ends_of_other_names);
  matching->ends_without_begin = matching->ends_of_other_names = 0;
}

/* At one instant ends come first, the shortest and latest ahead; and then begins, the longest and earliest.
 */
static void order_edges(td_pairer *pairer) {
  const td_pair *pairs = pairer->matching.pairs.at;
  uint32_t count = (uint32_t)pairer->matching.pairs.count;
  for (uint32_t i = count; i-- > 0;) {
    int64_t dur = pairs[i].end - pairs[i].start;
    bool is_whole = td_details_get(&pairer->matching.details, pairs[i].begin)->ph == 'X';
    if (!pairs[i].is_open && dur > 0 && !is_whole)
      td_pile_add(&pairer->order, pairer->heap, (td_piled){pairs[i].end, INT64_MAX - dur / 2, i, 1});
  }
  for (uint32_t i = 0; i < count; i++) {
    if (!pairs[i].is_open)
      td_pile_add(&pairer->order, pairer->heap,
                  (td_piled){pairs[i].start, TD_MIN(pairs[i].end - pairs[i].start, TD_MAX_TIME), i, 0});
  }
}

static void match(td_pairer *pairer, bool ends_recording) {
  td_match_edges(&pairer->matching);
  if (ends_recording) td_match_unfinished(&pairer->matching, pairer->latest);
  report_strays(pairer);
  if (pairer->form == TD_PAIRS_APART) order_edges(pairer);
  pairer->next_pair = pairer->form == TD_PAIRS_JOINED ? 0 : pairer->matching.pairs.count;
  pairer->is_draining = true;
}

/* Returns the first row that is held, or the batch's length. */
static uint32_t look_over(td_pairer *pairer, const td_batch *batch) {
  uint32_t first = batch->length;
  int64_t latest = pairer->latest;
  for (uint32_t i = 0; (i = td_next_loose_row(batch, i)) < batch->length; i++) {
    if (batch->ph[i] == 'M') continue;
    if (TD_UNLIKELY(batch->flags[i] & TD_ROW_NO_TS)) {
      bool is_slice = batch->ph[i] == 'X' || batch->ph[i] == 'B' || batch->ph[i] == 'b';
      td_sink_lose(pairer->sink, TD_LOSS_UNSHOWN, "slices without a time", is_slice);
      continue;
    }
    latest = TD_MAX(latest, batch->ts[i] + TD_MIN(TD_MAX(batch->dur[i], 0), TD_MAX_TIME - batch->ts[i]));
    if (i < first && is_held(pairer, batch, i)) first = i;
  }
  pairer->latest = latest;
  return first;
}

const td_batch *td_pairer_take(td_pairer *pairer, const td_batch *batch, bool ends_recording) {
  uint32_t first = look_over(pairer, batch);
  ends_recording |= batch->events_are_over;
  bool passes =
      pairer->form == TD_PAIRS_COUNTED || (first == batch->length && pairer->matching.edges.count == 0);
  bool is_copied = !passes && (first < batch->length || batch->events_are_over);
  td_rows_follow(&pairer->out, batch);
  for (uint32_t i = is_copied ? 0 : first; i < batch->length; i++) {
    if (i >= first && is_held(pairer, batch, i)) {
      hold(pairer, td_row_at(batch, i), td_row_args(batch, i));
    } else if (is_copied) {
      td_rows_add_with_args(&pairer->out, td_row_at(batch, i), td_row_args(batch, i));
    }
  }
  if (pairer->matching.edges.count > 0 && (ends_recording || held_bytes(pairer) > pairer->due_at))
    match(pairer, ends_recording);
  if (ends_recording) {
    pairer->latest = -TD_MAX_TIME;
    td_map_release(&pairer->seen_names);
    td_free(pairer->heap, pairer->begins);
    pairer->begins = NULL;
  }
  return is_copied ? td_rows_batch(&pairer->out) : batch;
}

static td_row begin_row(const td_pair *pair, const td_detail *begin) {
  td_row row = td_detail_row(begin);
  row.flags = (uint8_t)((row.flags & ~TD_ROW_NO_DUR) | (pair->is_unfinished ? TD_ROW_UNFINISHED : 0));
  row.track = pair->track;
  row.depth = -1;
  row.ts = pair->start;
  row.dur = pair->end - pair->start;
  return row;
}

static void give_joined(td_pairer *pairer, const td_pair *pair) {
  const td_details *details = &pairer->matching.details;
  const td_detail *begin = td_details_get(details, pair->begin);
  td_row row = begin_row(pair, begin);
  row.ph = td_is_async_phase(row.ph) ? 'b' : 'X';
  td_bytes args = td_detail_args(begin);
  td_bytes later =
      pair->end_detail ? td_detail_args(td_details_get(details, pair->end_detail)) : (td_bytes){0};
  if (later.size > 0 && !td_bytes_equal(later, args)) args = td_join_args(&pairer->joined_args, args, later);
  td_rows_add_with_args(&pairer->out, row, args);
}

static void give_end(td_pairer *pairer, uint32_t number) {
  const td_pair *pair = &pairer->matching.pairs.at[number];
  const td_detail *detail =
      td_details_get(&pairer->matching.details, pair->end_detail ? pair->end_detail : pair->begin);
  td_row row = td_detail_row(detail);
  td_bytes args = td_detail_args(detail);
  row.track = pair->end_detail ? pair->end_track : pair->track;
  row.depth = TD_PAIR_DEPTH(number);
  row.ts = pair->end;
  if (row.ph == 'B') {
    /* A name would change how the other ends of such a thread are read. */
    if (!pairer->matching.threads.at[row.track].ends_repeat_names) row.name = 0;
    args.size = 0;
  }
  if (!pair->end_detail) row.ph = row.ph == 'B' ? 'E' : row.ph == 'b' ? 'e' : 'F';
  td_rows_add_with_args(&pairer->out, row, args);
}

static void give_begin(td_pairer *pairer, uint32_t number) {
  const td_pair *pair = &pairer->matching.pairs.at[number];
  const td_detail *begin = td_details_get(&pairer->matching.details, pair->begin);
  td_row row = begin_row(pair, begin);
  if (row.ph != 'X') row.depth = TD_PAIR_DEPTH(number);
  td_rows_add_with_args(&pairer->out, row, td_detail_args(begin));
  if (row.ph != 'X' && row.dur == 0) give_end(pairer, number);
}

/* Before the end of a recording, what is open goes into the next round. */
static void hold_open_pairs(td_pairer *pairer) {
  td_matching *matching = &pairer->matching;
  td_details old = matching->details;
  matching->details = (td_details){0};
  for (size_t i = 0; i < matching->pairs.count; i++) {
    const td_pair *pair = &matching->pairs.at[i];
    if (!pair->is_open) continue;
    const td_detail *begin = td_details_get(&old, pair->begin);
    td_row row = td_detail_row(begin);
    row.track = pair->track;
    row.ts = pair->start;
    hold(pairer, row, td_detail_args(begin));
  }
  td_details_release(&old);
  TD_RELEASE(pairer->heap, &matching->pairs);
  pairer->due_at = held_bytes(pairer) + MAX_HELD_BYTES;
  pairer->is_draining = false;
}

const td_batch *td_pairer_drain(td_pairer *pairer) {
  if (!pairer->is_draining) return NULL;
  td_rows_follow(&pairer->out, NULL);
  for (; pairer->next_pair < pairer->matching.pairs.count && !td_rows_full(&pairer->out);
       pairer->next_pair++) {
    const td_pair *pair = &pairer->matching.pairs.at[pairer->next_pair];
    if (!pair->is_open) give_joined(pairer, pair);
  }
  for (td_piled edge; !td_rows_full(&pairer->out) && td_pile_take(&pairer->order, pairer->heap, &edge);)
    (edge.track ? give_end : give_begin)(pairer, edge.detail);
  if (pairer->out.batch.length > 0) return td_rows_batch(&pairer->out);
  hold_open_pairs(pairer);
  return NULL;
}
