/* The sieve's treatment of slices and async spans that come as a begin and an end. */
#include "filter/sieve_state.h"
#include "model/pairing.h"

/* How far down the edges with one key a partner is looked for. */
#define MAX_EDGES_TRIED 16

/* What becomes of a begin whose times pass. Clipping can give loose slices one extent, and only as whole
 * slices can they then be put in order. */
enum { DROPPED, STAYS_A_PAIR, BECOMES_WHOLE };

static td_begin_stack *stack_of(td_sieve *sieve, const td_row *row) {
  size_t index = (size_t)row->track * 2 + (row->depth < 0);
  TD_COVER(sieve->heap, &sieve->stacks, index);
  return &sieve->stacks.at[index];
}

/* The innermost slice passes. Those around it are no shorter, so their times pass too. */
static void give_waiting_begins(td_sieve *sieve, td_begin_stack *stack) {
  for (; stack->settled < stack->count; stack->settled++) {
    td_kept_row *begin = &stack->begins.at[stack->settled];
    if (begin->link != STAYS_A_PAIR) continue;
    begin->row.ts = TD_MAX(begin->row.ts, sieve->range.from);
    if (begin->row.depth >= 0) begin->row.depth = stack->given;
    stack->given++;
    td_sieve_give(sieve, &begin->row, td_buffer_bytes(&begin->args));
  }
}

static uint32_t fate_of(td_sieve *sieve, const td_begin_stack *stack, const td_row *begin) {
  int64_t from = sieve->range.from;
  if (begin->ts >= sieve->range.until || !td_sieve_selects(sieve, begin)) return DROPPED;
  return begin->depth < 0 && (begin->ts < from || (begin->ts == from && stack->whole_count > 0))
             ? BECOMES_WHOLE
             : STAYS_A_PAIR;
}

void td_sieve_take_begin(td_sieve *sieve, const td_row *row, td_bytes args) {
  td_begin_stack *stack = stack_of(sieve, row);
  uint32_t fate = fate_of(sieve, stack, row);
  td_sieve_keep(sieve, &stack->begins, stack->count++, row, fate == DROPPED ? (td_bytes){0} : args)->link =
      fate;
  stack->whole_count += fate == BECOMES_WHOLE;
  if (fate == STAYS_A_PAIR && td_sieve_times_pass(sieve, row->ts, row->ts)) give_waiting_begins(sieve, stack);
}

static void keep_whole(td_sieve *sieve, const td_kept_row *begin, int64_t end, td_bytes end_args) {
  td_row slice = begin->row;
  slice.ph = 'X';
  slice.dur = TD_MAX(end - slice.ts, 0);
  if (!td_sieve_times_pass(sieve, slice.ts, slice.ts + slice.dur)) return;
  td_bytes args = td_join_args(&sieve->joined_args, td_buffer_bytes(&begin->args), end_args);
  td_sieve_keep(sieve, &sieve->wholes, sieve->wholes.count, &slice, args);
}

static void end_innermost(td_sieve *sieve, td_begin_stack *stack, td_row end, td_bytes args) {
  const td_kept_row *begin = &stack->begins.at[stack->count - 1];
  bool is_pair = begin->link == STAYS_A_PAIR;
  if (begin->link == BECOMES_WHOLE) {
    stack->whole_count--;
    keep_whole(sieve, begin, end.ts, args);
  }
  if (is_pair && td_sieve_times_pass(sieve, begin->row.ts, TD_MAX(end.ts, begin->row.ts)))
    give_waiting_begins(sieve, stack);
  if (is_pair && stack->settled == stack->count) {
    end.ts = TD_MAX(TD_MIN(end.ts, sieve->range.until), begin->row.ts);
    end.depth = begin->row.depth;
    if (end.depth >= 0) end.dur = end.ts - begin->row.ts;
    stack->given--;
    td_sieve_give(sieve, &end, args);
  }
  td_sieve_let_go(sieve, begin);
  stack->count--;
  stack->settled = TD_MIN(stack->settled, stack->count);
}

void td_sieve_take_end(td_sieve *sieve, const td_row *row, td_bytes args) {
  td_begin_stack *stack = stack_of(sieve, row);
  if (stack->count > 0) end_innermost(sieve, stack, *row, args);
}

static bool is_async_begin(const td_row *row) {
  return row->ph == 'b' || row->ph == 'S';
}

static void take_async_span(td_sieve *sieve, td_row begin, td_bytes begin_args, td_row end,
                            td_bytes end_args) {
  if (!td_sieve_times_pass(sieve, begin.ts, end.ts) || !td_sieve_selects(sieve, &begin)) return;
  begin.ts = TD_MAX(begin.ts, sieve->range.from);
  end.ts = TD_MIN(end.ts, sieve->range.until);
  td_sieve_give(sieve, &begin, begin_args);
  td_sieve_give(sieve, &end, end_args);
}

static void free_edge(td_sieve *sieve, uint32_t entry) {
  td_kept_row *edge = &sieve->async_edges.at[entry - 1];
  td_sieve_let_go(sieve, edge);
  edge->row.ph = 0;
  edge->link = sieve->first_free_edge;
  sieve->first_free_edge = entry;
}

/* Either edge can come first, since a span can end on another thread, whose buffer was written earlier. */
void td_sieve_take_async_edge(td_sieve *sieve, const td_row *row, td_bytes args) {
  if (!td_selection_has_name(&sieve->selection, row->name)) return;
  uint64_t kind = (uint64_t)row->cat << 32 | row->name;
  uint64_t id = td_hash_id(args, sieve->sink->tables.tracks.at[row->track].process);
  uint32_t first = td_map_get(&sieve->async_by_key, kind, id);
  bool is_begin = is_async_begin(row);

  uint32_t *link = &first;
  for (int tried = 0; *link && tried < MAX_EDGES_TRIED; tried++) {
    uint32_t entry = *link;
    td_kept_row *other = &sieve->async_edges.at[entry - 1];
    if (is_async_begin(&other->row) == is_begin ||
        (is_begin ? row->ts >= other->row.ts : row->ts < other->row.ts)) {
      link = &other->link;
      continue;
    }
    if (is_begin) {
      take_async_span(sieve, *row, args, other->row, td_buffer_bytes(&other->args));
    } else {
      take_async_span(sieve, other->row, td_buffer_bytes(&other->args), *row, args);
    }
    *link = other->link;
    free_edge(sieve, entry);
    td_map_set(&sieve->async_by_key, kind, id, first);
    return;
  }

  uint32_t entry = sieve->first_free_edge ? sieve->first_free_edge : (uint32_t)sieve->async_edges.count + 1;
  td_kept_row *kept = td_sieve_keep(sieve, &sieve->async_edges, entry - 1, row, args);
  sieve->first_free_edge = kept->link;
  kept->link = first;
  td_map_set(&sieve->async_by_key, kind, id, entry);
}

static td_row last_end_for(const td_sieve *sieve, const td_row *begin) {
  td_row end = *begin;
  end.ph = begin->ph == 'B' ? 'E' : begin->ph == 'b' ? 'e' : 'F';
  end.ts = sieve->latest;
  return end;
}

void td_sieve_close_pairs(td_sieve *sieve) {
  for (size_t i = 0; i < sieve->stacks.count; i++) {
    td_begin_stack *stack = &sieve->stacks.at[i];
    while (stack->count > 0)
      end_innermost(sieve, stack, last_end_for(sieve, &stack->begins.at[stack->count - 1].row),
                    (td_bytes){0});
  }
  /* They ended innermost first. */
  for (size_t i = sieve->wholes.count; i-- > 0;) {
    td_kept_row *whole = &sieve->wholes.at[i];
    td_sieve_take_slice(sieve, &whole->row, td_buffer_bytes(&whole->args));
    td_buffer_release(&whole->args);
  }
  sieve->wholes.count = 0;
  for (size_t i = 0; i < sieve->async_edges.count; i++) {
    td_kept_row *edge = &sieve->async_edges.at[i];
    if (!is_async_begin(&edge->row)) continue;
    td_bytes args = td_buffer_bytes(&edge->args);
    take_async_span(sieve, edge->row, args, last_end_for(sieve, &edge->row), args);
    edge->row.ph = 0;
  }
}
