#include "filter/sieve_state.h"
#include "model/pairing.h"

/* A clock can step back a little, and a damaged time can be anything. So one late row proves nothing. */
#define ROWS_THAT_PROVE_THE_END 1000
/* Bounds the work for a counter whose series never repeat. */
#define MAX_COUNTER_BYTES 4096

td_sieve *td_sieve_new(td_heap *heap, td_sink *sink, const td_filter *filter, const td_survey *survey) {
  td_sieve *sieve = TD_NEW(heap, td_sieve);
  sieve->heap = sieve->counter_by_key.heap = sieve->async_by_key.heap = sieve->joined_args.heap = heap;
  sieve->sink = sink;
  sieve->min_dur = td_clamp_time(TD_MAX(filter->min_duration_ns, 0));
  sieve->latest = -TD_MAX_TIME;
  td_rows_init(&sieve->out, heap, &sink->tables);
  td_range_init(&sieve->range, heap, filter);
  td_selection_init(&sieve->selection, heap, sink, filter);
  if (survey) {
    sieve->is_surveyed = true;
    sieve->range = survey->range;
    td_selection_use_survey(&sieve->selection, survey->sink);
  }
  return sieve;
}

td_kept_row *td_sieve_keep(td_sieve *sieve, td_kept_rows *rows, size_t index, const td_row *row,
                           td_bytes args) {
  TD_COVER(sieve->heap, rows, index);
  td_kept_row *kept = &rows->at[index];
  kept->row = *row;
  kept->args.heap = sieve->heap;
  kept->args.size = 0;
  if (args.size > 0) td_buffer_add(&kept->args, args);
  td_strings_hold(&sieve->sink->tables.strings, row->name);
  td_strings_hold(&sieve->sink->tables.strings, row->cat);
  return kept;
}

void td_sieve_let_go(td_sieve *sieve, const td_kept_row *kept) {
  td_strings_release(&sieve->sink->tables.strings, kept->row.name);
  td_strings_release(&sieve->sink->tables.strings, kept->row.cat);
}

TD_NOINLINE void td_sieve_give(td_sieve *sieve, const td_row *row, td_bytes args) {
  td_rows_add_with_args(&sieve->out, *row, args);
}

void td_sieve_take_slice(td_sieve *sieve, td_row *row, td_bytes args) {
  const td_range *range = &sieve->range;
  int64_t dur = TD_MIN(TD_MAX(row->dur, 0), TD_MAX_TIME - row->ts);
  sieve->latest = TD_MAX(sieve->latest, row->ts + dur);
  if (!td_sieve_times_pass(sieve, row->ts, row->ts + dur) || !td_sieve_selects(sieve, row)) return;
  if (sieve->selection.names.count > 0) row->depth = -1; /* Some of the slices around it are gone. */
  if (dur == 0 || (row->ts > range->from && row->ts + dur < range->until)) {
    td_sieve_give(sieve, row, args);
    return;
  }
  /* Clipping can give it the extent of its parent, which then has to come first and may still be open. */
  size_t index = sieve->edge_slices.count;
  td_sieve_keep(sieve, &sieve->edge_slices, index, row, args);
  td_pile_add(&sieve->edge_order, sieve->heap, (td_piled){row->ts, dur, (uint32_t)index, 0});
}

static void give_edge_slices(td_sieve *sieve) {
  for (td_piled slice; td_pile_take(&sieve->edge_order, sieve->heap, &slice);) {
    td_kept_row *kept = &sieve->edge_slices.at[slice.detail];
    kept->row.ts = TD_MAX(slice.ts, sieve->range.from);
    kept->row.dur = TD_MAX(TD_MIN(slice.ts + slice.dur, sieve->range.until) - kept->row.ts, 0);
    td_sieve_give(sieve, &kept->row, td_buffer_bytes(&kept->args));
  }
}

static void remember_counter(td_sieve *sieve, const td_row *row, td_bytes args) {
  uint64_t counter = (uint64_t)row->track << 32 | row->name;
  uint64_t id = td_hash_id(args, 0);
  uint32_t entry = td_map_get(&sieve->counter_by_key, counter, id);
  if (entry == 0) {
    td_map_set(&sieve->counter_by_key, counter, id, (uint32_t)sieve->counters.count + 1);
    td_sieve_keep(sieve, &sieve->counters, sieve->counters.count, row, args);
    return;
  }
  /* A series keeps its value through rows that do not mention it. */
  td_kept_row *kept = &sieve->counters.at[entry - 1];
  td_bytes known = td_buffer_bytes(&kept->args);
  bool is_later = row->ts >= kept->row.ts;
  if (known.size > MAX_COUNTER_BYTES && !is_later) return;
  td_row latest = is_later ? *row : kept->row;
  td_bytes joined = known.size > MAX_COUNTER_BYTES
                        ? args
                        : td_join_args(&sieve->joined_args, is_later ? known : args, is_later ? args : known);
  kept->link = is_later ? joined.size > args.size : kept->link || joined.size > known.size;
  td_sieve_let_go(sieve, kept);
  td_sieve_keep(sieve, &sieve->counters, entry - 1, &latest, joined);
}

static void give_counters(td_sieve *sieve) {
  int64_t from = sieve->range.from;
  for (size_t i = 0; i < sieve->counters.count; i++) {
    td_kept_row *kept = &sieve->counters.at[i];
    if ((kept->row.ts == from && !kept->link) || from > sieve->latest || from >= sieve->range.until) continue;
    kept->row.ts = from;
    td_sieve_give(sieve, &kept->row, td_buffer_bytes(&kept->args));
  }
}

static bool passes_threads(td_sieve *sieve, const td_row *row) {
  return sieve->sink->tables.tracks.at[row->track].kind == TD_TRACK_PROCESS ||
         td_selection_has_track(&sieve->selection, row->track);
}

static void take_point(td_sieve *sieve, const td_row *row, td_bytes args) {
  const td_range *range = &sieve->range;
  if (!passes_threads(sieve, row) || !td_selection_has_name(&sieve->selection, row->name)) return;
  if (row->flags & TD_ROW_NO_TS) {
    if (range->from == INT64_MIN && range->until == INT64_MAX) td_sieve_give(sieve, row, args);
    return;
  }
  if (row->ph == 'C' && row->ts <= range->from) remember_counter(sieve, row, args);
  if (td_range_meets(range, row->ts, row->ts)) td_sieve_give(sieve, row, args);
}

static void take_timed_row(td_sieve *sieve, td_row *row, td_bytes args) {
  sieve->latest = TD_MAX(sieve->latest, row->ts);
  /* By then, a slice that is open at the end of the range is known to be long enough. */
  bool is_late = row->ts - sieve->min_dur >= sieve->range.until;
  if (sieve->rows_past_range < ROWS_THAT_PROVE_THE_END)
    sieve->rows_past_range = is_late ? sieve->rows_past_range + 1 : 0;

  if (row->ph == 'X') {
    td_sieve_take_slice(sieve, row, args);
  } else if (row->ph == 'B') {
    td_sieve_take_begin(sieve, row, args);
  } else if (row->ph == 'E') {
    td_sieve_take_end(sieve, row, args);
  } else if (row->ph == 'b' || row->ph == 'e' || row->ph == 'S' || row->ph == 'F') {
    td_sieve_take_async_edge(sieve, row, args);
  } else {
    take_point(sieve, row, args);
  }
}

const td_batch *td_sieve_take(td_sieve *sieve, const td_batch *batch, bool is_last) {
  const td_sink *sink = sieve->sink;
  td_range *range = &sieve->range;
  if (!sieve->is_surveyed && sink->earliest != INT64_MAX)
    td_range_set_start(range, sink->first_time - sink->origin_ns);
  bool counts_frames = !sieve->is_surveyed && range->wish.frame_count > 0;
  td_selection_sync(&sieve->selection);
  td_rows_clear(&sieve->out);

  for (uint32_t i = 0; i < batch->length; i++) {
    td_row row = td_row_at(batch, i);
    td_bytes args = td_row_args(batch, i);
    if (counts_frames && td_mark_kind_of(batch, i) == TD_MAIN_MARK) td_range_add_frame(range, row.ts);
    if (row.ph == 'M') {
      bool is_of_process = td_starts_with(td_batch_string(batch, row.name), TD_LITERAL("process_"));
      if (is_of_process || passes_threads(sieve, &row)) td_sieve_give(sieve, &row, args);
    } else if (row.flags & TD_ROW_NO_TS) {
      take_point(sieve, &row, args);
    } else {
      take_timed_row(sieve, &row, args);
    }
  }
  if (is_last || batch->events_are_over) {
    td_sieve_close_pairs(sieve);
    give_edge_slices(sieve);
    give_counters(sieve);
  }
  sieve->out.batch.extras = batch->extras;
  sieve->out.batch.events_are_over = batch->events_are_over;
  return td_rows_batch(&sieve->out);
}

bool td_sieve_is_past_range(const td_sieve *sieve) {
  return sieve->rows_past_range == ROWS_THAT_PROVE_THE_END;
}

void td_sieve_judge(td_sieve *sieve, bool has_dropped_all) {
  td_range_require_frames(&sieve->range, sieve->heap);
  td_selection_sync(&sieve->selection);
  bool has_thread = sieve->selection.threads.count == 0;
  for (uint32_t track = 0; !has_thread && track < sieve->sink->tables.tracks.count; track++)
    has_thread = td_selection_has_track(&sieve->selection, track);
  if (has_thread && !has_dropped_all) return;
  const char *miss =
      has_thread ? "no event passes the filter" : "no thread has the id or name that the filter asks for";
  td_warnings_add(&sieve->sink->warnings, miss, (td_problem){TD_CODE_NOTICE, "", TD_NO_OFFSET, miss});
}
