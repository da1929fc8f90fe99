#include "store/totals.h"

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
  totals->last_track = 0;
  for (uint32_t i = 0; i < batch->sample_count; i++) {
    td_sample sample = batch->samples[i];
    sample.args.size = 0;
    td_sample_tree_add(&totals->samples, totals->tables, &sample);
    if (is_time_to_tally(totals)) tally_samples(totals);
  }
}

static uint32_t class_of(td_totals *totals, uint32_t track) {
  if (totals->last_track != track + 1) {
    totals->last_track = track + 1;
    totals->last_class = td_track_class(totals->tables, track, false);
  }
  return totals->last_class;
}

static void cover_functions(td_totals *totals) {
  TD_COVER(totals->heap, &totals->tallies.by_function, totals->functions.list.count - 1);
  TD_COVER(totals->heap, &totals->open_counts, totals->functions.list.count - 1);
}

static TD_NOINLINE uint32_t look_up(td_totals *totals, const td_batch *batch, uint32_t row) {
  td_label label = {batch->name[row], batch->cat[row], batch->site[row]};
  uint32_t function = td_functions_look_up(&totals->functions, totals->tables, totals->last_class, label,
                                           td_row_args(batch, row));
  cover_functions(totals);
  return function;
}

/* As count_open, for a function that is open on other stacks too. */
static TD_NOINLINE uint32_t count_shared(td_totals *totals, uint32_t stack, uint32_t function, int change) {
  td_open_counts *open = &totals->open_counts.at[function];
  bool is_here = open->here > 0 && open->stack == stack;
  uint32_t before = is_here ? 0 : td_map_get(&totals->open_elsewhere, stack, function);
  if (is_here || (open->here == 0 && before == 0)) {
    open->stack = stack;
    return open->here += (uint32_t)change;
  }
  uint32_t after = before + (uint32_t)change;
  td_map_set(&totals->open_elsewhere, stack, function, after);
  if (before == 0) open->other_stacks++;
  if (after == 0) open->other_stacks--;
  return after;
}

/* Returns how many slices of the function are open on the stack now. */
TD_INLINE uint32_t count_open(td_totals *totals, uint32_t stack, uint32_t function, int change) {
  td_open_counts *open = &totals->open_counts.at[function];
  if (TD_UNLIKELY(open->other_stacks | (open->here & -(uint32_t)(open->stack != stack))))
    return count_shared(totals, stack, function, change);
  open->stack = stack;
  return open->here += (uint32_t)change;
}

TD_INLINE void count(td_tally *tally, double dur, bool is_outermost) {
  tally->count++;
  tally->max = TD_MAX(dur, tally->max);
  tally->sum += dur;
  tally->total += dur * is_outermost;
}

/* Follows the calls, and only lists those that end. Their tallies are seldom in the cache, and a loop of
 * their own can wait for many at once. */
static TD_NOINLINE uint32_t follow(td_totals *totals, const td_batch *batch, uint32_t row) {
  cover_functions(totals); /* Samples and queries add to them too. */
  td_stretch stretch = td_stretch_start(&totals->calls, batch, row);
  const uint32_t track_class = class_of(totals, stretch.track);
  const uint32_t limit = TD_MIN(batch->length, row + TD_STRETCH_ROWS);
  td_ended_call *ended = totals->ended.calls;
  for (; row < limit && batch->track[row] == stretch.track; row++) {
    if (batch->ph[row] == 'B') {
      if (!td_stretch_begin(&stretch, batch->ts[row])) break;
      td_label label = {batch->name[row], batch->cat[row], batch->site[row]};
      uint32_t function = td_recent_function(&totals->functions, track_class, label);
      if (TD_UNLIKELY(!function)) function = look_up(totals, batch, row);
      stretch.top->mark = function;
      count_open(totals, stretch.stack, function, 1);
    } else {
      if (batch->ph[row] != 'E') break;
      const td_open_call *call = td_stretch_end(&stretch, batch->ts[row], batch->dur[row]);
      uint32_t outer_count = count_open(totals, stretch.stack, call->mark, -1);
      *ended++ = (td_ended_call){call->start, call->children, call, row, call->mark, outer_count};
      if (TD_UNLIKELY(td_stretch_is_over(&stretch))) {
        row++;
        break;
      }
    }
  }
  td_stretch_finish(&totals->calls, &stretch);
  totals->ended.stack = stretch.stack;
  totals->ended.count = (uint32_t)(ended - totals->ended.calls);
  return row;
}

uint32_t td_totals_add_stretch(td_totals *totals, const td_batch *batch, uint32_t row) {
  /* The time in a run of samples comes from the samples themselves. */
  const bool counts_time = !totals->tables->traits.at[batch->track[row]].sampled;
  row = follow(totals, batch, row);
  const int64_t *durs = batch->dur;
  td_tally *tallies = totals->tallies.by_function.at;
  for (const td_ended_call *call = totals->ended.calls, *end = call + totals->ended.count; call < end;
       call++) {
    td_tally *tally = &tallies[call->function];
    count(tally, (double)durs[call->row], counts_time & !call->outer_count);
    if (counts_time) tally->self += (double)td_self_time(durs[call->row], call->children);
  }
  return row;
}

void td_totals_add_batch(td_totals *totals, const td_batch *batch) {
  td_totals_start_batch(totals, batch);
  for (uint32_t i = 0; i < batch->length;)
    i = td_is_edge(batch->ph[i]) ? td_totals_add_stretch(totals, batch, i) : i + 1;
}

void td_totals_add_loose(td_totals *totals, uint32_t track, const td_detail *detail, int64_t dur) {
  td_label label = detail->label;
  td_bytes args = td_detail_args(detail);
  if (!label.site && td_tables_recording_of(totals->tables, track)->args_are_sites)
    label.site = td_tables_site_in_args(totals->tables, &args);
  uint32_t function =
      td_function_of(&totals->functions, totals->tables, class_of(totals, track), label, args);
  cover_functions(totals);
  count(&totals->tallies.by_function.at[function], (double)dur, true);
}

void td_totals_finish(td_totals *totals) {
  tally_samples(totals);
  td_heap_destroy(totals->samples.heap);
  totals->samples = (td_sample_tree){0};
}
