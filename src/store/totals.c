#include "store/totals.h"

#include "model/bounds.h"

void td_totals_init(td_totals *totals, td_heap *heap, td_strings *strings) {
  *totals = (td_totals){.heap = heap, .strings = strings, .open_elsewhere = {.heap = heap}};
}

TD_INLINE void accumulate(int64_t *sum, int64_t dur) {
  *sum = TD_MIN(*sum + TD_MIN(dur, TD_MAX_TIME), TD_MAX_TIME);
}

TD_INLINE td_total *total_of(td_totals *totals, td_string name) {
  TD_COVER(totals->heap, &totals->by_name, name);
  td_total *total = &totals->by_name.at[name];
  if (TD_UNLIKELY(total->count == 0)) td_strings_pin(totals->strings, name);
  return total;
}

/* Changes the number of open slices of a name on a stack that is not the name's own. Returns the old one. */
static uint32_t count_elsewhere(td_totals *totals, uint32_t stack, td_string name, bool is_begin) {
  uint32_t before = td_map_get(&totals->open_elsewhere, stack, name);
  uint32_t after = is_begin ? before + 1 : before - 1;
  td_map_set(&totals->open_elsewhere, stack, name, after);
  if (before == 0) totals->by_name.at[name].other_stacks++;
  if (after == 0) totals->by_name.at[name].other_stacks--;
  return before;
}

void td_totals_begin(td_totals *totals, uint32_t stack, td_string name) {
  td_total *total = total_of(totals, name);
  bool is_free = total->open_here == 0 &&
                 (total->other_stacks == 0 || !td_map_get(&totals->open_elsewhere, stack, name));
  td_open_total opened = {.is_counted_here = is_free || (total->open_here > 0 && total->open_stack == stack)};
  if (opened.is_counted_here) {
    total->open_stack = stack;
    opened.is_outermost = total->open_here++ == 0;
  } else {
    opened.is_outermost = count_elsewhere(totals, stack, name, true) == 0;
  }
  TD_COVER(totals->heap, &totals->stacks, stack);
  TD_PUSH(totals->heap, &totals->stacks.at[stack], opened);
}

TD_INLINE void count(td_total *total, int64_t dur, bool is_outermost) {
  total->count++;
  total->max = TD_MAX(total->max, dur);
  accumulate(&total->sum, dur);
  accumulate(&total->total, is_outermost ? dur : 0);
}

void td_totals_end(td_totals *totals, uint32_t stack, td_string name, int64_t dur) {
  td_total_stack *open = &totals->stacks.at[stack];
  td_open_total closed = open->at[--open->count];
  td_total *total = &totals->by_name.at[name];
  if (closed.is_counted_here) {
    total->open_here--;
  } else {
    count_elsewhere(totals, stack, name, false);
  }
  count(total, dur, closed.is_outermost);
  accumulate(&total->self, TD_MAX(dur - closed.children, 0));
  if (open->count > 0) accumulate(&TD_LAST(open).children, dur);
}

void td_totals_add_loose(td_totals *totals, td_string name, int64_t dur) {
  count(total_of(totals, name), dur, true);
}

void td_totals_correct(td_totals *totals, td_bytes name, int64_t total, int64_t self) {
  td_total *corrected = total_of(totals, td_intern(totals->strings, name));
  /* Slices with no name go by the empty one. */
  if (name.size == 0 && corrected->count == 0) corrected = total_of(totals, 0);
  corrected->total = total;
  corrected->self = self;
}
