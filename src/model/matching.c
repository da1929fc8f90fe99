#include "model/matching.h"

#include "model/ids.h"

/* How far down the open pairs of one name a better one than the innermost is looked for. */
#define MAX_PAIRS_TRIED 256
/* In place of a name: the list of all spans with one async id. */
#define ANY_NAME UINT64_MAX

/* A begin or an end, with what it is matched by. */
typedef struct edge {
  td_piled at;
  uint64_t scope; /* Its thread, or its category and async id. */
  td_string name;
  bool is_async;
} edge;

static td_pair *pair_at(const td_matching *matching, uint32_t link) {
  return &matching->pairs.at[link - 1];
}

TD_INLINE edge edge_of(const td_matching *matching, td_piled item) {
  const td_detail *detail = td_details_get(&matching->details, item.detail);
  if (!td_is_async_phase(detail->ph)) return (edge){item, item.track, detail->label.name, false};
  uint64_t id = td_hash_id(matching->tables, item.track, td_detail_args(detail));
  return (edge){item, td_hash_word(id, detail->label.cat) | UINT64_C(1) << 63, detail->label.name, true};
}

static uint32_t *next_of(const td_matching *matching, uint32_t link, uint64_t name) {
  return name == ANY_NAME ? &pair_at(matching, link)->below : &pair_at(matching, link)->namesake;
}

/* Moves a link past the pairs that have closed, and returns it. */
static uint32_t skip_closed(const td_matching *matching, uint32_t *link, uint64_t name) {
  while (*link && !pair_at(matching, *link)->is_open) *link = *next_of(matching, *link, name);
  return *link;
}

static uint32_t innermost_named(td_matching *matching, uint64_t scope, uint64_t name) {
  uint32_t known = td_map_get(&matching->innermost, scope, name);
  uint32_t link = known;
  if (skip_closed(matching, &link, name) != known) td_map_set(&matching->innermost, scope, name, link);
  return link;
}

static uint32_t innermost_on(const td_matching *matching, uint32_t track) {
  return skip_closed(matching, &matching->threads.at[track].innermost, ANY_NAME);
}

static void begin(td_matching *matching, const edge *from) {
  uint32_t link = (uint32_t)matching->pairs.count + 1;
  td_pair pair = {.start = from->at.ts, .begin = from->at.detail, .track = from->at.track, .is_open = true};
  if (!from->is_async) {
    pair.outer = pair.below = innermost_on(matching, pair.track);
    matching->threads.at[pair.track].innermost = link;
  } else if (matching->has_unnamed_async_ends) {
    pair.below = innermost_named(matching, from->scope, ANY_NAME);
    td_map_set(&matching->innermost, from->scope, ANY_NAME, link);
  }
  if (from->is_async || matching->threads.at[pair.track].ends_repeat_names) {
    pair.namesake = innermost_named(matching, from->scope, from->name);
    td_map_set(&matching->innermost, from->scope, from->name, link);
    if (matching->doubtful.count > 0) td_map_set(&matching->doubtful, from->scope, from->name, 0);
  }
  TD_PUSH(matching->heap, &matching->pairs, pair);
}

static void close_pair(td_matching *matching, uint32_t link, const edge *end) {
  td_pair *pair = pair_at(matching, link);
  pair->end = end->at.ts;
  pair->end_detail = end->at.detail;
  pair->end_track = end->at.track;
  pair->is_open = false;
  /* Otherwise the map would keep every name and id that ever was. */
  innermost_named(matching, end->scope, td_details_get(&matching->details, pair->begin)->label.name);
  if (end->is_async && matching->has_unnamed_async_ends) innermost_named(matching, end->scope, ANY_NAME);
}

/* Of the open pairs that `end` could close: on a thread, the innermost that began before its instant; of
 * async spans, the innermost of its own process. Failing that, the innermost. */
static uint32_t find_begin(td_matching *matching, const edge *end) {
  uint64_t name = end->name ? end->name : ANY_NAME;
  uint32_t innermost = innermost_named(matching, end->scope, name);
  uint32_t link = innermost;
  for (int tried = 0; link && tried < MAX_PAIRS_TRIED; tried++) {
    const td_pair *pair = pair_at(matching, link);
    if (end->is_async ? td_tables_share_process(matching->tables, pair->track, end->at.track)
                      : pair->start < end->at.ts)
      return link;
    link = skip_closed(matching, next_of(matching, link, name), name);
  }
  return innermost;
}

/* An end and then a begin, at one instant and with no namesake open, are a slice of no length; or the end of
 * a slice that began before the trace, and the begin of the next. One more end decides for the second. */
static bool settles_doubt(td_matching *matching, const edge *end) {
  uint32_t link = td_map_get(&matching->doubtful, end->scope, end->name);
  if (!link || pair_at(matching, link)->start == end->at.ts) return false;
  td_map_set(&matching->doubtful, end->scope, end->name, 0);
  matching->ends_without_begin++;
  close_pair(matching, link, end);
  return true;
}

static void end_or_wait(td_matching *matching, const edge *end) {
  uint32_t link = end->is_async ? find_begin(matching, end) : innermost_on(matching, end->at.track);
  bool goes_by_name = end->name && (end->is_async || matching->threads.at[end->at.track].ends_repeat_names);
  bool fits =
      link && (end->is_async || !goes_by_name ||
               td_details_get(&matching->details, pair_at(matching, link)->begin)->label.name == end->name);
  if (fits) {
    close_pair(matching, link, end);
  } else if (!goes_by_name) {
    matching->ends_without_begin++;
  } else if (!settles_doubt(matching, end)) {
    TD_PUSH(matching->heap, &matching->waiting, end->at);
  }
}

/* The innermost open pair from `link` down that began before `time`. */
static uint32_t open_before(const td_matching *matching, uint32_t link, int64_t time) {
  skip_closed(matching, &link, ANY_NAME);
  for (int tried = 0; link && pair_at(matching, link)->start >= time; tried++)
    link = tried < MAX_PAIRS_TRIED ? skip_closed(matching, &pair_at(matching, link)->below, ANY_NAME) : 0;
  return link;
}

static void end_late(td_matching *matching, const edge *end) {
  td_thread_edges *thread = &matching->threads.at[end->at.track];
  uint32_t link = find_begin(matching, end);
  bool is_inside = !end->is_async && open_before(matching, innermost_on(matching, end->at.track), end->at.ts);
  if (!link) {
    ++*(is_inside ? &matching->ends_of_other_names : &matching->ends_without_begin);
    return;
  }
  close_pair(matching, link, end);
  if (pair_at(matching, link)->start == end->at.ts) {
    if (!is_inside) td_map_set(&matching->doubtful, end->scope, end->name, link);
  } else if (!end->is_async && (!thread->outermost_closed || link < thread->outermost_closed)) {
    thread->outermost_closed = link;
  }
}

/* A slice that began together with the one that has closed may be around it, and stays open. */
static void end_those_inside(td_matching *matching, td_thread_edges *thread, int64_t now) {
  int64_t outer_start = pair_at(matching, thread->outermost_closed)->start;
  thread->outermost_closed = 0;
  for (uint32_t *link = &thread->innermost; skip_closed(matching, link, ANY_NAME);) {
    td_pair *pair = pair_at(matching, *link);
    if (pair->start <= outer_start) return;
    if (pair->start == now) {
      link = &pair->below;
    } else {
      pair->end = now;
      pair->is_open = false;
      pair->is_unfinished = true;
    }
  }
}

static TD_NOINLINE void finish_instant(td_matching *matching) {
  const td_piled *end = matching->waiting.at + matching->waiting.count;
  for (const td_piled *item = matching->waiting.at; item < end; item++) {
    edge late = edge_of(matching, *item);
    end_late(matching, &late);
  }
  for (const td_piled *item = matching->waiting.at; item < end; item++) {
    td_thread_edges *thread = &matching->threads.at[item->track];
    if (thread->outermost_closed) end_those_inside(matching, thread, item->ts);
  }
  matching->waiting.count = 0;
}

static void take_slice(td_matching *matching, td_piled slice) {
  bool is_open = td_details_get(&matching->details, slice.detail)->flags & TD_ROW_NO_DUR;
  TD_PUSH(matching->heap, &matching->pairs,
          (td_pair){slice.ts, slice.ts + slice.dur, slice.detail, .track = slice.track, .is_open = is_open});
}

void td_match_edges(td_matching *matching) {
  TD_RESERVE(matching->heap, &matching->pairs, matching->begin_count + matching->slices.count);
  for (td_piled item; td_pile_take(&matching->edges, matching->heap, &item);) {
    if (matching->waiting.count > 0 && matching->waiting.at->ts != item.ts) finish_instant(matching);
    if (item.track & TD_HELD_SLICE) {
      take_slice(matching, matching->slices.at[item.track - TD_HELD_SLICE]);
      continue;
    }
    uint8_t ph = td_details_get(&matching->details, item.detail)->ph;
    edge next = edge_of(matching, item);
    if (ph == 'B' || ph == 'b' || ph == 'S') {
      begin(matching, &next);
    } else {
      end_or_wait(matching, &next);
    }
  }
  if (matching->waiting.count > 0) finish_instant(matching);
  for (size_t i = 0; i < matching->threads.count; i++) matching->threads.at[i].innermost = 0;
  TD_RELEASE(matching->heap, &matching->slices);
  td_map_release(&matching->innermost);
  td_map_release(&matching->doubtful);
  matching->begin_count = 0;
}

void td_match_unfinished(td_matching *matching, int64_t end) {
  for (td_pair *pair = matching->pairs.at; matching->pairs.count > 0 && pair <= &TD_LAST(&matching->pairs);
       pair++) {
    if (pair->is_open) pair->end = TD_MAX(end, pair->start);
    pair->is_unfinished |= pair->is_open;
    pair->is_open = false;
    /* With no end of its own to prove otherwise, it lay inside the one that began just before it. */
    if (pair->is_unfinished && pair->outer)
      pair->end = TD_MIN(pair->end, TD_MAX(pair_at(matching, pair->outer)->end, pair->start));
  }
}
