#include "store/tally.h"

TD_INLINE void add_visits(td_tallies *all, const td_run *run, td_run_kind kind) {
  td_tally *tallies = all->by_function.at;
  uint32_t *callers = all->callers.at;
  uint32_t *outermost_depths = all->outermost_depths.at;
  for (uint32_t i = 0, length = run->length; i < length; i++) {
    td_visit visit = run->visits[i];
    td_tally *own = &tallies[visit.function];
    if (kind != TD_RUN_OF_FRAMES) {
      own->count++;
      own->sum += visit.amount;
      own->max = TD_MAX(visit.amount, own->max);
    }
    if (kind == TD_RUN_OF_SAMPLE_SLICES) continue;
    uint32_t outer = outermost_depths[visit.function];
    bool is_recursive = (outer - 1 < visit.depth - 1) & (callers[outer] == visit.function);
    outermost_depths[visit.function] = is_recursive ? outer : visit.depth;
    callers[visit.depth] = visit.function;
    td_tally *caller = &tallies[callers[visit.depth - 1]];
    own->total += visit.amount * !is_recursive;
    own->self += visit.amount;
    caller->self -= visit.from_parent;
    if (kind != TD_RUN_OF_FRAMES) continue;
    own->total_samples += run->sample_counts[i] * !is_recursive;
    own->self_samples += run->sample_counts[i];
    caller->self_samples -= run->sample_counts[i];
  }
}

void td_tallies_add_run(td_tallies *tallies, const td_run *run, size_t last_function) {
  TD_COVER(tallies->heap, &tallies->by_function, last_function);
  TD_COVER(tallies->heap, &tallies->outermost_depths, last_function);
  TD_COVER(tallies->heap, &tallies->callers, run->max_depth);
  if (run->kind == TD_RUN_OF_SLICES) {
    add_visits(tallies, run, TD_RUN_OF_SLICES);
  } else {
    add_visits(tallies, run, run->kind);
  }
}

void td_tally_add(td_tally *sum, const td_tally *part) {
  sum->total += part->total;
  sum->self += part->self;
  sum->count += part->count;
  sum->sum += part->sum;
  sum->max = TD_MAX(sum->max, part->max);
  sum->total_samples += part->total_samples;
  sum->self_samples += part->self_samples;
}
