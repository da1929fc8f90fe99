#include "query/walk.h"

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
  TD_COVER(walk->heap, &walk->levels, shelf->lanes.count);
  for (size_t depth = 0; depth < shelf->lanes.count; depth++) {
    td_walk_level *level = &walk->levels.at[depth];
    level->lane = &shelf->lanes.at[depth];
    seek(level, td_selection_first(walk->selection, level->lane));
  }
  walk->levels.at->until = walk->selection->end + 1;
  walk->levels.at[shelf->lanes.count].item = &never;
}

/* Leaves details in place of the names. Returns false at the end of the shelf. */
static bool fill_run(td_walk *walk) {
  const td_selection selection = *walk->selection;
  const int64_t min_dur = walk->min_dur;
  td_walk_level *level = &walk->levels.at[walk->depth];
  uint32_t depth = walk->depth;
  td_visit *visit = walk->run;
  int turns = TD_RUN_VISITS;
  for (; turns > 0; turns--) {
    for (; level->item->start >= level->until && depth > 0; depth--) level--;
    const td_item *item = level->item;
    if (item->start >= level->until) break;
    seek(level, level->index + 1);
    int64_t dur = td_selection_clip(&selection, item->start, td_item_dur(level->lane, item));
    if (TD_UNLIKELY(dur < min_dur)) continue;
    int64_t from_parent = TD_MIN(dur, level->parent_self);
    level->parent_self -= from_parent;
    *visit++ = (td_visit){(double)dur, (double)from_parent, ++depth, item->detail};
    level[1].until = TD_MIN(level->item->start, selection.end + 1);
    level[1].parent_self = dur;
    level++;
    if (TD_UNLIKELY(level->item->start < item->start)) seek(level, td_lane_find(level->lane, item->start));
  }
  walk->depth = depth;
  walk->run_length = (uint32_t)(visit - walk->run);
  return turns == 0;
}

bool td_walk_on(td_walk *walk) {
  const td_timeline *timeline = walk->selection->timeline;
  while (!walk->is_in_shelf) {
    if (walk->next_shelf == timeline->shelves.count) return false;
    const td_shelf *shelf = &timeline->shelves.at[walk->next_shelf++];
    walk->is_in_shelf = td_selection_has_slices_of(walk->selection, shelf);
    if (walk->is_in_shelf) enter_shelf(walk, shelf);
  }
  walk->is_in_shelf = fill_run(walk);
  for (td_visit *visit = walk->run; visit < walk->run + walk->run_length; visit++)
    visit->name = td_details_get(&timeline->details, visit->name)->label.name;
  return true;
}

void td_walk_rewind(td_walk *walk) {
  walk->next_shelf = walk->depth = 0;
  walk->is_in_shelf = false;
}
