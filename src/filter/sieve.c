#include "filter/sieve_state.h"

/* A clock can step back a little, and a damaged time can be anything. So one late row proves nothing. */
#define ROWS_THAT_PROVE_THE_END 1000

td_sieve *td_sieve_new(td_heap *heap, td_sink *sink, const td_filter *filter, const td_survey *survey) {
  td_sieve *sieve = TD_NEW(heap, td_sieve);
  sieve->heap = sieve->counter_by_key.heap = sieve->series_by_key.heap = sieve->scratch.heap = heap;
  sieve->sink = sink;
  sieve->min_dur = td_clamp_time(TD_MAX(filter->min_duration_ns, 0));
  sieve->latest = -TD_MAX_TIME;
  td_rows_init(&sieve->out, heap, &sink->tables);
  td_range_init(&sieve->range, heap, filter);
  td_choice_init(&sieve->choice, heap, &sink->tables, filter);
  if (survey) {
    sieve->is_surveyed = true;
    sieve->range = survey->range;
    td_choice_use_survey(&sieve->choice, &survey->sink->tables);
  }
  return sieve;
}

void td_sieve_keep(td_sieve *sieve, td_kept_row *kept, const td_row *row, td_bytes args) {
  kept->row = *row;
  kept->args.heap = sieve->heap;
  kept->args.size = 0;
  if (args.size > 0) td_buffer_add(&kept->args, args);
  td_strings_hold(&sieve->sink->tables.strings, row->name);
  td_strings_hold(&sieve->sink->tables.strings, row->cat);
}

void td_sieve_let_go(td_sieve *sieve, const td_kept_row *kept) {
  td_strings_release(&sieve->sink->tables.strings, kept->row.name);
  td_strings_release(&sieve->sink->tables.strings, kept->row.cat);
}

TD_NOINLINE void td_sieve_give(td_sieve *sieve, const td_row *row, td_bytes args) {
  sieve->given.event |= row->ph != 'M';
  sieve->given.slice |= td_is_slice_phase(row->ph);
  td_rows_add_with_args(&sieve->out, *row, args);
}

static bool passes_threads(td_sieve *sieve, const td_row *row) {
  return sieve->sink->tables.tracks.at[row->track].kind == TD_TRACK_PROCESS ||
         td_choice_has_track(&sieve->choice, row->track);
}

static void take_point(td_sieve *sieve, const td_row *row, td_bytes args) {
  const td_range *range = &sieve->range;
  if (!passes_threads(sieve, row) || !td_choice_has_name(&sieve->choice, row->name)) return;
  if (row->flags & TD_ROW_NO_TS) {
    if (range->from == INT64_MIN && range->until == INT64_MAX) td_sieve_give(sieve, row, args);
    return;
  }
  if (row->ph == 'C' && row->ts <= range->from) td_sieve_hold_counter(sieve, row, args);
  if (td_range_meets(range, row->ts, row->ts)) td_sieve_give(sieve, row, args);
}

static void take_timed_row(td_sieve *sieve, td_row *row, td_bytes args) {
  sieve->latest = TD_MAX(sieve->latest, row->ts);
  /* By then, a slice that is open at the end of the range is known to be long enough. */
  bool is_late = row->ts - sieve->min_dur >= sieve->range.until;
  if (sieve->rows_past_range < ROWS_THAT_PROVE_THE_END)
    sieve->rows_past_range = is_late ? sieve->rows_past_range + 1 : 0;

  sieve->taken.event = true;
  if (td_is_slice_phase(row->ph)) {
    sieve->taken.slice = true;
    td_sieve_take_slice(sieve, row, args);
  } else {
    take_point(sieve, row, args);
  }
}

static void take_rows(td_sieve *sieve, const td_batch *batch) {
  bool counts_frames = !sieve->is_surveyed && sieve->range.wish.frame_count > 0;
  for (uint32_t i = 0; i < batch->length; i++) {
    td_row row = td_row_at(batch, i);
    td_bytes args = td_row_args(batch, i);
    if (counts_frames && td_mark_kind_of(batch, i) == TD_MAIN_MARK) td_range_add_frame(&sieve->range, row.ts);
    if (row.ph == 'M') {
      bool is_of_process = td_starts_with(td_batch_string(batch, row.name), TD_LITERAL("process_"));
      if (is_of_process || passes_threads(sieve, &row)) td_sieve_give(sieve, &row, args);
    } else if (row.flags & TD_ROW_NO_TS) {
      sieve->taken.event = true;
      take_point(sieve, &row, args);
    } else {
      take_timed_row(sieve, &row, args);
    }
  }
}

const td_batch *td_sieve_take(td_sieve *sieve, const td_batch *batch) {
  td_sink *sink = sieve->sink;
  if (!sieve->is_surveyed && sink->clock.earliest != INT64_MAX)
    td_range_set_start(&sieve->range, sink->first_time - sink->clock.origin);
  td_choice_sync(&sieve->choice);
  TD_COVER(sieve->heap, &sieve->tracks, sink->tables.tracks.count);
  td_rows_follow(&sieve->out, batch);
  if (batch) {
    take_rows(sieve, batch);
    td_sieve_take_samples(sieve, batch);
    sieve->out.batch.events_are_over = batch->events_are_over;
  }
  sink->tables.window_start = sieve->range.from;
  sink->tables.window_end = sieve->range.until;
  if (!batch || batch->events_are_over) {
    td_sieve_give_edge_slices(sieve);
    td_sieve_give_counters(sieve);
  }
  return td_rows_batch(&sieve->out);
}

bool td_sieve_is_past_range(const td_sieve *sieve) {
  return sieve->rows_past_range == ROWS_THAT_PROVE_THE_END;
}

void td_sieve_judge(td_sieve *sieve) {
  td_range_require_frames(&sieve->range, sieve->heap);
  td_choice_sync(&sieve->choice);
  bool has_thread = sieve->choice.threads.count == 0;
  for (uint32_t track = 0; !has_thread && track < sieve->sink->tables.tracks.count; track++)
    has_thread = td_choice_has_track(&sieve->choice, track);
  td_warnings *warnings = &sieve->sink->warnings;
  bool is_after_slices = sieve->sink->order == TD_ORDER_NESTED || sieve->min_dur > 0;
  if (!has_thread) {
    td_warnings_notice(warnings, "no thread has the id or name that the filter asks for");
  } else if (sieve->taken.event && !sieve->given.event) {
    td_warnings_notice(warnings, "no event passes the filter");
  } else if (sieve->taken.slice && !sieve->given.slice && is_after_slices) {
    td_warnings_notice(warnings, "no slice passes the filter");
  }
}
