#include "query/walk.h"

#include "query/search.h"

/* The way through one lane. */
struct td_walk_level {
  const td_lane *lane;
  const td_item *item; /* The next one; at the end of the lane, one that never starts. */
  uint32_t index;
  int64_t until;       /* What starts from here on has another parent. */
  int64_t parent_self; /* What the children so far have left of it. */
};

static const td_item never = {.start = INT64_MAX};

TD_INLINE void seek(td_walk_level *level, uint32_t index) {
  level->index = index;
  level->item = index < level->lane->items.count ? td_lane_item(level->lane, index) : &never;
}

static void enter_shelf(td_walk *walk, const td_shelf *shelf) {
  size_t count = shelf->lanes.count - walk->scope->root_depth;
  TD_COVER(walk->heap, &walk->levels, count);
  for (size_t depth = 0; depth < count; depth++) {
    td_walk_level *level = &walk->levels.at[depth];
    level->lane = &shelf->lanes.at[walk->scope->root_depth + depth];
    seek(level, td_scope_first(walk->scope, level->lane));
  }
  walk->levels.at->until = walk->scope->last_start + 1;
  walk->levels.at[count].item = &never;
}

/* Returns false at the end of the shelf. Most walks are plain, and get a loop with fewer things to test. */
TD_INLINE bool fill_run(td_walk *walk, const td_shelf *shelf, bool is_plain) {
  td_scope scope = *walk->scope;
  if (is_plain) scope.min_dur = INT64_MIN;
  const int64_t min_dur = walk->min_amount;
  const bool checks_threads = !is_plain && scope.chosen_threads.heap;
  td_walk_level *level = &walk->levels.at[walk->depth];
  uint32_t depth = walk->depth;
  td_visit *visit = walk->run.visits;
  int turns = TD_RUN_VISITS;
  for (; turns > 0; turns--) {
    for (; level->item->start >= level->until && depth > 0; depth--) level--;
    const td_item *item = level->item;
    if (item->start >= level->until) break;
    seek(level, level->index + 1);
    int64_t dur = td_scope_clip(&scope, item->start, td_item_dur(level->lane, item));
    if (TD_UNLIKELY(dur < min_dur) ||
        (TD_UNLIKELY(checks_threads) && !td_scope_has_thread_of(walk->scope, shelf, item)))
      continue;
    int64_t from_parent = level->parent_self - td_self_time(level->parent_self, dur);
    level->parent_self -= from_parent;
    *visit++ = (td_visit){(double)dur, (double)from_parent, ++depth, 0, item->detail, level->index - 1};
    level[1].until = TD_MIN(level->item->start, scope.last_start + 1);
    level[1].parent_self = dur;
    level++;
    if (TD_UNLIKELY(level->item->start < item->start))
      seek(level, td_lane_find_after(level->lane, level->index, item->start));
  }
  walk->depth = depth;
  walk->run.length = (uint32_t)(visit - walk->run.visits);
  return turns == 0;
}

static void walk_shelf(td_walk *walk) {
  td_timeline *timeline = walk->scope->timeline;
  const td_shelf *shelf = &timeline->shelves.at[walk->next_shelf - 1];
  td_run *run = &walk->run;
  bool is_of_slices = shelf->kind == TD_SHELF_SLICES;
  bool is_plain = walk->scope->min_dur <= 0 && !walk->scope->chosen_threads.heap;
  walk->is_in_shelf = is_plain ? fill_run(walk, shelf, true) : fill_run(walk, shelf, false);
  run->kind = is_of_slices && timeline->tables->traits.at[shelf->track].sampled ? TD_RUN_OF_SAMPLE_SLICES
                                                                                : TD_RUN_OF_SLICES;
  run->track = shelf->track;
  run->max_depth = (uint32_t)shelf->lanes.count;
  uint32_t track_class = td_track_class(timeline->tables, shelf->track, !is_of_slices);
  const td_details details = timeline->details; /* A copy, which no store can change. */
  for (td_visit *visit = run->visits, *end = visit + run->length; visit < end; visit++)
    visit->function = td_timeline_function_in(timeline, track_class, td_details_get(&details, visit->source));
}

static bool is_walked(const td_scope *scope, const td_shelf *shelf) {
  const td_tables *tables = scope->timeline->tables;
  const td_recording_traits *recording = td_tables_recording_of(tables, shelf->track);
  bool counts =
      tables->traits.at[shelf->track].sampled ? recording->counts_samples : recording->counts_slices;
  return td_scope_has_shelf(scope, shelf) && (counts || scope->is_of_instants);
}

/* Adds some more samples to the tree. Returns false if all are in it. */
static bool gather_samples(td_walk *walk) {
  const td_scope *scope = walk->scope;
  const td_timeline *timeline = scope->timeline;
  walk->samples.heap = walk->heap;
  for (int turns = 0; turns < TD_RUN_VISITS; turns++) {
    if (scope->is_of_instants || scope->root_shelf ||
        walk->sample_track >= TD_MIN(timeline->tracks.count, timeline->tables->tracks.count))
      return false;
    const td_timeline_track *track = &timeline->tracks.at[walk->sample_track];
    if (walk->next_sample == track->samples.count ||
        (scope->has_track && !scope->has_track[walk->sample_track])) {
      walk->sample_track++;
      walk->next_sample = 0;
      continue;
    }
    td_sample sample = track->samples.at[walk->next_sample++];
    if (!walk->keeps_sample_args) sample.args.size = 0;
    if (td_sample_clip(&sample, scope->start, scope->end))
      td_sample_tree_add(&walk->samples, timeline->tables, &sample);
  }
  return true;
}

bool td_walk_on(td_walk *walk) {
  td_timeline *timeline = walk->scope->timeline;
  while (!walk->is_in_shelf && walk->next_shelf < timeline->shelves.count) {
    const td_shelf *shelf = &timeline->shelves.at[walk->next_shelf++];
    walk->is_in_shelf = is_walked(walk->scope, shelf);
    if (walk->is_in_shelf) enter_shelf(walk, shelf);
  }
  if (walk->is_in_shelf) {
    walk_shelf(walk);
    return true;
  }
  walk->run.length = 0;
  return gather_samples(walk) ||
         td_sample_tree_visit(&walk->samples, timeline->tables, &timeline->totals.functions,
                              (double)walk->min_amount, &walk->run);
}

void td_walk_rewind(td_walk *walk) {
  walk->next_shelf = walk->depth = 0;
  walk->is_in_shelf = false;
  td_sample_tree_rewind(&walk->samples);
}

td_label td_visit_label(const td_walk *walk, const td_visit *visit) {
  const td_timeline *timeline = walk->scope->timeline;
  return walk->run.kind == TD_RUN_OF_FRAMES ? td_tables_frame_of(timeline->tables, visit->source)->label
                                            : td_details_get(&timeline->details, visit->source)->label;
}

td_bytes td_visit_args(const td_walk *walk, const td_visit *visit) {
  if (walk->run.kind == TD_RUN_OF_FRAMES) return walk->run.args;
  const td_timeline *timeline = walk->scope->timeline;
  return td_timeline_args(timeline, td_details_get(&timeline->details, visit->source));
}

bool td_visit_is_chosen(const td_walk *walk, const td_visit *visit) {
  td_scope *scope = walk->scope;
  if (td_scope_verdict(scope, visit->function) != TD_VERDICT_CHOSEN) return false;
  if (!scope->search) return true;
  return walk->run.kind == TD_RUN_OF_SLICES
             ? td_search_has_hit(scope->search, visit->source)
             : td_search_finds_label(scope->search, td_visit_label(walk, visit));
}
