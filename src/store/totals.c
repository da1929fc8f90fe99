#include "store/totals.h"

/* An open call's marks are its function, and these. */
enum { FUNCTION, FLAGS };
enum { IS_OUTERMOST = 1, IS_COUNTED_HERE = 2, IS_OF_SAMPLES = 4 };

/* Tallies add up, so the tree of samples is emptied into them before it outgrows the processor's cache. */
#define MAX_SAMPLE_NODES (1 << 17)

void td_totals_init(td_totals *totals, td_heap *heap, td_tables *tables) {
  *totals = (td_totals){.heap = heap,
                        .tables = tables,
                        .tallies.heap = heap,
                        .calls.heap = heap,
                        .samples.heap = td_heap_child(heap),
                        .open_elsewhere.heap = heap};
  td_functions_init(&totals->functions, heap, &tables->strings);
}

/* Stacks that come again are built again. Where that gets out of hand, the tree is left to grow. */
static bool is_time_to_tally(const td_totals *totals) {
  return totals->samples.nodes.count > MAX_SAMPLE_NODES &&
         totals->tallied_nodes / 2 < totals->tables->paths.count;
}

static void tally_samples(td_totals *totals) {
  totals->tallied_nodes += totals->samples.nodes.count;
  td_run *run = TD_NEW(totals->samples.heap, td_run);
  while (td_sample_tree_visit(&totals->samples, totals->tables, &totals->functions, 0, run))
    td_tallies_add_run(&totals->tallies, run, totals->functions.list.count - 1);
  td_free(totals->samples.heap, run);
  td_sample_tree_clear(&totals->samples);
}

void td_totals_start_batch(td_totals *totals, const td_batch *batch) {
  td_call_stacks_sync(&totals->calls, totals->tables);
  totals->last_track = 0;
  for (uint32_t i = 0; i < batch->sample_count; i++) {
    td_sample sample = batch->samples[i];
    sample.args.size = 0;
    td_sample_tree_add(&totals->samples, totals->tables, &sample);
    if (is_time_to_tally(totals)) tally_samples(totals);
  }
}

TD_INLINE uint32_t function_of(td_totals *totals, uint32_t track, td_label label, td_bytes args) {
  if (TD_UNLIKELY(totals->last_track != track + 1)) {
    totals->last_track = track + 1;
    totals->last_class = td_track_class(totals->tables, track, false);
  }
  uint32_t function = td_function_of(&totals->functions, totals->tables, totals->last_class, label, args);
  if (TD_UNLIKELY(function >= totals->open_counts.count)) {
    TD_COVER(totals->heap, &totals->tallies.by_function, function);
    TD_COVER(totals->heap, &totals->open_counts, function);
  }
  return function;
}

/* Changes the number of a function's open slices on a stack that is not its own. Returns the old one. */
static uint32_t count_elsewhere(td_totals *totals, uint32_t stack, uint32_t function, bool is_begin) {
  uint32_t before = td_map_get(&totals->open_elsewhere, stack, function);
  uint32_t after = is_begin ? before + 1 : before - 1;
  td_map_set(&totals->open_elsewhere, stack, function, after);
  if (before == 0) totals->open_counts.at[function].other_stacks++;
  if (after == 0) totals->open_counts.at[function].other_stacks--;
  return before;
}

TD_INLINE uint32_t note_open(td_totals *totals, uint32_t stack, uint32_t function) {
  td_open_counts *open = &totals->open_counts.at[function];
  bool is_here = open->here > 0
                     ? open->stack == stack
                     : open->other_stacks == 0 || !td_map_get(&totals->open_elsewhere, stack, function);
  if (TD_UNLIKELY(!is_here)) return count_elsewhere(totals, stack, function, true) == 0 ? IS_OUTERMOST : 0;
  open->stack = stack;
  return IS_COUNTED_HERE | (open->here++ == 0 ? IS_OUTERMOST : 0U);
}

TD_INLINE uint32_t begin(td_totals *totals, const td_batch *batch, uint32_t index) {
  uint32_t track = batch->track[index];
  td_label label = {batch->name[index], batch->cat[index], batch->site[index]};
  uint32_t function = function_of(totals, track, label, td_row_args(batch, index));
  uint32_t stack = td_call_begin(&totals->calls, track, batch->ts[index]);
  uint32_t flags =
      totals->tables->traits.at[track].sampled ? IS_OF_SAMPLES : note_open(totals, stack, function);
  td_open_call *call = &TD_LAST(&totals->calls.stacks.at[stack].open);
  call->marks[FUNCTION] = function;
  call->marks[FLAGS] = flags;
  return stack;
}

TD_INLINE void count(td_tally *tally, double dur, bool is_outermost) {
  tally->count++;
  tally->max = TD_MAX(tally->max, dur);
  tally->sum += dur;
  tally->total += is_outermost ? dur : 0;
}

TD_INLINE uint32_t end(td_totals *totals, const td_batch *batch, uint32_t index) {
  td_ended_call ended = td_call_end(&totals->calls, batch->track[index], batch->ts[index], batch->dur[index]);
  uint32_t function = ended.call.marks[FUNCTION];
  uint32_t flags = ended.call.marks[FLAGS];
  td_tally *tally = &totals->tallies.by_function.at[function];
  count(tally, (double)batch->dur[index], flags & IS_OUTERMOST);
  if (flags & IS_OF_SAMPLES) return ended.stack;
  tally->self += (double)ended.self;
  if (flags & IS_COUNTED_HERE) {
    totals->open_counts.at[function].here--;
  } else {
    count_elsewhere(totals, ended.stack, function, false);
  }
  return ended.stack;
}

uint32_t td_totals_begin(td_totals *totals, const td_batch *batch, uint32_t index) {
  return begin(totals, batch, index);
}

uint32_t td_totals_end(td_totals *totals, const td_batch *batch, uint32_t index) {
  return end(totals, batch, index);
}

void td_totals_add_batch(td_totals *totals, const td_batch *batch) {
  td_totals_start_batch(totals, batch);
  const td_batch rows = *batch; /* A copy, whose columns no store can change. */
  for (uint32_t i = 0; i < rows.length; i++) {
    if (rows.ph[i] == 'B') {
      begin(totals, &rows, i);
    } else if (rows.ph[i] == 'E') {
      end(totals, &rows, i);
    }
  }
}

void td_totals_add_loose(td_totals *totals, uint32_t track, const td_detail *detail, int64_t dur) {
  td_label label = detail->label;
  td_bytes args = td_detail_args(detail);
  if (!label.site && td_tables_recording_of(totals->tables, track)->args_are_sites)
    label.site = td_tables_site_in_args(totals->tables, &args);
  uint32_t function = function_of(totals, track, label, args);
  count(&totals->tallies.by_function.at[function], (double)dur, true);
}

void td_totals_finish(td_totals *totals) {
  tally_samples(totals);
  td_heap_destroy(totals->samples.heap);
  totals->samples = (td_sample_tree){0};
}
