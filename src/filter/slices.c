/* The sieve's treatment of slices and async spans: whole, nested, or as the two rows of a pair. */
#include "filter/sieve_state.h"
#include "model/args.h"
#include "model/pairing.h"

/* What becomes of a pair. The values from BECOMES_WHOLE on also hold its index among the edge slices. */
enum { DROPPED, STAYS_A_PAIR, BECOMES_WHOLE };

TD_INLINE bool times_pass(const td_sieve *sieve, int64_t start, int64_t end) {
  return td_range_meets(&sieve->range, start, end) && end - start >= sieve->min_dur;
}

TD_INLINE bool is_chosen(td_sieve *sieve, const td_row *row) {
  return td_choice_has_track(&sieve->choice, row->track) && td_choice_has_name(&sieve->choice, row->name);
}

static void clip(const td_sieve *sieve, td_row *row) {
  int64_t end = TD_MIN(row->ts + td_row_length(row), sieve->range.until);
  row->ts = TD_MAX(row->ts, sieve->range.from);
  row->dur = TD_MAX(end - row->ts, 0);
}

TD_INLINE bool touches_edge(const td_sieve *sieve, const td_row *row) {
  int64_t dur = td_row_length(row);
  return dur > 0 && (row->ts <= sieve->range.from || row->ts + dur >= sieve->range.until);
}

/* Clipping can give a slice the extent of its parent, which then has to come first and may still be open. */
static uint32_t hold_edge_slice(td_sieve *sieve, const td_row *row, td_bytes args) {
  uint32_t index = (uint32_t)sieve->edge_slices.count;
  TD_COVER(sieve->heap, &sieve->edge_slices, index);
  td_sieve_keep(sieve, &sieve->edge_slices.at[index], row, args);
  td_pile_add(&sieve->edge_order, sieve->heap, (td_piled){row->ts, td_row_length(row), index, 0});
  sieve->tracks.at[row->track].has_edge_slices = true;
  return index;
}

void td_sieve_give_edge_slices(td_sieve *sieve) {
  for (td_piled slice; td_pile_take(&sieve->edge_order, sieve->heap, &slice);) {
    td_kept_row *kept = &sieve->edge_slices.at[slice.detail];
    clip(sieve, &kept->row);
    td_sieve_give(sieve, &kept->row, td_buffer_bytes(&kept->args));
  }
}

static void take_whole(td_sieve *sieve, td_row *row, td_bytes args) {
  int64_t end = row->ts + td_row_length(row);
  sieve->latest = TD_MAX(sieve->latest, end);
  if (!times_pass(sieve, row->ts, end) || !is_chosen(sieve, row)) return;
  if (td_name_rules_exist(&sieve->choice.names)) { /* Some of the slices around it are gone. */
    row->depth = -1;
    row->flags &= (uint8_t)~TD_ROW_STEPS_BACK;
  }
  if (sieve->sink->order == TD_ORDER_WHOLE && touches_edge(sieve, row)) {
    hold_edge_slice(sieve, row, args);
  } else {
    td_sieve_give(sieve, row, args);
  }
}

/* Only as a whole slice can a pair be put in order with those that get the same extent. */
static uint32_t take_first_of_pair(td_sieve *sieve, td_row *row, td_bytes args) {
  int64_t end = row->ts + td_row_length(row);
  if (!times_pass(sieve, row->ts, end) || !is_chosen(sieve, row)) return DROPPED;
  bool is_clipped = row->ts < sieve->range.from || end > sieve->range.until;
  if (row->ph == 'B' && touches_edge(sieve, row) &&
      (is_clipped || sieve->tracks.at[row->track].has_edge_slices)) {
    row->ph = 'X';
    return BECOMES_WHOLE + hold_edge_slice(sieve, row, args);
  }
  row->ts = TD_MAX(row->ts, sieve->range.from);
  row->dur = 0;
  td_sieve_give(sieve, row, args);
  return STAYS_A_PAIR;
}

static void take_row_of_pair(td_sieve *sieve, td_row *row, td_bytes args) {
  uint32_t number = (uint32_t)TD_PAIR_DEPTH(row->depth);
  TD_COVER(sieve->heap, &sieve->pair_fates, number);
  uint32_t *fate = &sieve->pair_fates.at[number];
  row->depth = -1;
  if (row->ph == 'B' || row->ph == 'b' || row->ph == 'S') {
    *fate = take_first_of_pair(sieve, row, args);
  } else if (*fate == STAYS_A_PAIR) {
    row->ts = TD_MIN(row->ts, sieve->range.until);
    td_sieve_give(sieve, row, args);
  } else if (*fate != DROPPED && args.size > 0) {
    td_buffer *own = &sieve->edge_slices.at[*fate - BECOMES_WHOLE].args;
    td_bytes joined = td_join_args(&sieve->scratch, td_buffer_bytes(own), args);
    own->size = 0;
    td_buffer_add(own, joined);
  }
}

/* The innermost slice passes. Those around it are no shorter, so their times pass too. */
static void give_waiting_begins(td_sieve *sieve, td_sieve_track *track) {
  for (; track->settled < track->count; track->settled++) {
    td_open_begin *begin = &track->begins.at[track->settled];
    if (!begin->is_chosen) continue;
    begin->kept.row.ts = TD_MAX(begin->kept.row.ts, sieve->range.from);
    begin->kept.row.depth = track->given++;
    td_sieve_give(sieve, &begin->kept.row, td_buffer_bytes(&begin->kept.args));
  }
}

static void take_nested_begin(td_sieve *sieve, const td_row *row, td_bytes args) {
  td_sieve_track *track = &sieve->tracks.at[row->track];
  TD_COVER(sieve->heap, &track->begins, track->count);
  td_open_begin *begin = &track->begins.at[track->count++];
  begin->is_chosen = row->ts < sieve->range.until && is_chosen(sieve, row);
  td_sieve_keep(sieve, &begin->kept, row, begin->is_chosen ? args : (td_bytes){0});
  if (begin->is_chosen && times_pass(sieve, row->ts, row->ts)) give_waiting_begins(sieve, track);
}

static void take_nested_end(td_sieve *sieve, td_row *end, td_bytes args) {
  td_sieve_track *track = &sieve->tracks.at[end->track];
  const td_open_begin *open = &track->begins.at[track->count - 1];
  const td_row *begin = &open->kept.row;
  if (open->is_chosen && times_pass(sieve, begin->ts, TD_MAX(end->ts, begin->ts)))
    give_waiting_begins(sieve, track);
  if (open->is_chosen && track->settled == track->count) {
    end->ts = TD_MAX(TD_MIN(end->ts, sieve->range.until), begin->ts);
    end->depth = begin->depth;
    end->dur = end->ts - begin->ts;
    track->given--;
    td_sieve_give(sieve, end, args);
  }
  td_sieve_let_go(sieve, &open->kept);
  track->count--;
  track->settled = TD_MIN(track->settled, track->count);
}

void td_sieve_take_slice(td_sieve *sieve, td_row *row, td_bytes args) {
  if (row->depth <= TD_PAIR_DEPTH(0)) {
    take_row_of_pair(sieve, row, args);
  } else if (row->ph == 'B') {
    take_nested_begin(sieve, row, args);
  } else if (row->ph == 'E') {
    take_nested_end(sieve, row, args);
  } else {
    take_whole(sieve, row, args);
  }
}
