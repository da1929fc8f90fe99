#include "store/causes.h"

#include "store/flows.h"
#include "store/inspect.h"
#include "store/states.h"

/* More arrows than this from one run show nothing. */
#define MAX_WOKEN 64
/* A long run can span the wake-ups of all other CPUs. */
#define MAX_WAKINGS_TRIED 200000

static const td_item *item_at(const td_timeline *timeline, td_place place) {
  return td_lane_item(td_timeline_lane(timeline, place.shelf, place.depth), place.index);
}

static const td_detail *detail_at(const td_timeline *timeline, td_place place) {
  return td_details_get(&timeline->details, item_at(timeline, place)->detail);
}

static int64_t end_at(const td_timeline *timeline, td_place place) {
  return td_item_end(td_timeline_lane(timeline, place.shelf, place.depth), item_at(timeline, place));
}

static bool is_running(const td_timeline *timeline, td_place state) {
  return td_state_of(timeline, detail_at(timeline, state)) == TD_STATE_RUNNING;
}

/* The innermost slice of a track at a time. With `run`, only a run will do. */
static bool find_slice(const td_timeline *timeline, uint32_t track, int64_t time, td_place *found,
                       td_cpu_run *run) {
  const td_timeline_track *own = &timeline->tracks.at[track];
  bool has_found = false;
  for (size_t i = 0; !has_found && i < TD_MIN(own->shelves.count, TD_MAX_SHELVES_TRIED); i++) {
    for (td_place place = {own->shelves.at[i], 0, 0}; td_timeline_pick(timeline, &place, time, 0);
         place.depth++) {
      if (end_at(timeline, place) == time ||
          (run && !td_read_run(timeline, track, detail_at(timeline, place), run)))
        continue;
      *found = place;
      has_found = true;
    }
  }
  return has_found;
}

/* `link` is a thread's track plus 1. */
static bool find_running(const td_timeline *timeline, uint32_t link, int64_t time, td_place *found) {
  if (!link) return false;
  *found = (td_place){timeline->tracks.at[link - 1].states - 1, 0, 0};
  return td_timeline_pick(timeline, found, time, 0) && is_running(timeline, *found);
}

typedef struct waker {
  td_place place; /* An interrupt's slice, a thread's running state, or else the wake-up itself. */
  bool is_interrupt;
} waker;

static waker waker_of(const td_timeline *timeline, const td_waking *waking) {
  uint32_t source = td_timeline_thread(timeline, timeline->shelves.at[waking->instant.shelf].track);
  bool is_cpu = timeline->tracks.at[source].is_cpu;
  uint32_t thread = source + 1;
  td_place place;
  td_cpu_run run;
  if (is_cpu)
    thread =
        find_slice(timeline, source, waking->ts, &place, &run) ? td_thread_of_run(timeline, source, &run) : 0;
  td_place running;
  bool has_thread = find_running(timeline, thread, waking->ts, &running);
  uint32_t interrupts =
      timeline->tracks.at[has_thread ? td_cpu_of_running(detail_at(timeline, running)) : source].interrupts;
  if (interrupts && find_slice(timeline, interrupts - 1, waking->ts, &place, NULL))
    return (waker){place, true};
  td_wake_up wake_up;
  bool is_interrupt =
      td_read_wake_up(timeline, detail_at(timeline, waking->instant), &wake_up) && wake_up.is_in_interrupt;
  return (waker){has_thread && !is_interrupt ? running : waking->instant, is_interrupt};
}

/* The index of the first at `time` or later. */
static size_t find_waking(const td_states *states, int64_t time) {
  size_t low = 0;
  for (size_t high = states->wakings.count; low < high;) {
    size_t middle = low + (high - low) / 2;
    if (states->wakings.at[middle].ts < time) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/* Returns false if the thread was not woken at `time`. */
static bool add_waker(td_timeline *timeline, uint32_t shelf, int64_t time, int64_t own_time, td_buffer *out) {
  const td_states *states = timeline->states;
  for (size_t i = find_waking(states, time); i < states->wakings.count && states->wakings.at[i].ts == time;
       i++) {
    if (states->wakings.at[i].woken != shelf) continue;
    waker found = waker_of(timeline, &states->wakings.at[i]);
    td_json_link(out, timeline,
                 (td_link){found.place, own_time, time, false, found.is_interrupt ? "interrupt" : "waker"});
    return true;
  }
  return false;
}

static void add_woken(td_timeline *timeline, td_place running, td_buffer *out) {
  const td_states *states = timeline->states;
  int64_t end = end_at(timeline, running);
  size_t first = find_waking(states, item_at(timeline, running)->start);
  size_t last = TD_MIN(find_waking(states, end), first + MAX_WAKINGS_TRIED);
  for (size_t i = first, count = 0; i < last && count < MAX_WOKEN; i++) {
    const td_waking *waking = &states->wakings.at[i];
    td_place source = waker_of(timeline, waking).place;
    td_place woken = {waking->woken, 0, 0};
    if (memcmp(&source, &running, sizeof source) != 0 || !td_timeline_pick(timeline, &woken, waking->ts, 0))
      continue;
    td_json_link(out, timeline, (td_link){woken, waking->ts, waking->ts, true, "woken"});
    count++;
  }
}

/* The state before it, if that ends where it starts. */
static bool find_previous(const td_timeline *timeline, td_place state, td_place *previous) {
  *previous = (td_place){state.shelf, 0, state.index - 1};
  return state.index > 0 && end_at(timeline, *previous) == item_at(timeline, state)->start;
}

static void add_links_of_running(td_timeline *timeline, td_place running, td_buffer *out) {
  int64_t start = item_at(timeline, running)->start;
  td_place other;
  if (!add_waker(timeline, running.shelf, start, start, out) && find_previous(timeline, running, &other) &&
      !is_running(timeline, other))
    add_waker(timeline, running.shelf, item_at(timeline, other)->start, start, out);
  td_cpu_run run;
  if (find_slice(timeline, td_cpu_of_running(detail_at(timeline, running)), start, &other, &run))
    td_json_link(out, timeline, (td_link){other, start, start, false, "cpu"});
  add_woken(timeline, running, out);
}

static void add_links_of_wait(td_timeline *timeline, td_place wait, td_buffer *out) {
  int64_t start = item_at(timeline, wait)->start;
  int64_t end = end_at(timeline, wait);
  td_place other;
  if (add_waker(timeline, wait.shelf, end, end, out) || add_waker(timeline, wait.shelf, start, start, out) ||
      td_state_of(timeline, detail_at(timeline, wait)) != TD_STATE_RUNNABLE ||
      !find_previous(timeline, wait, &other) || !is_running(timeline, other))
    return;
  uint32_t cpu = td_cpu_of_running(detail_at(timeline, other));
  td_cpu_run run;
  if (find_slice(timeline, cpu, start, &other, &run) &&
      find_running(timeline, td_thread_of_run(timeline, cpu, &run), start, &other))
    td_json_link(out, timeline, (td_link){other, start, start, false, "successor"});
}

void td_timeline_causes(td_timeline *timeline, td_place place, td_buffer *out) {
  if (!timeline->states) return;
  const td_shelf *shelf = &timeline->shelves.at[place.shelf];
  int64_t start = item_at(timeline, place)->start;
  td_cpu_run run;
  td_place running;
  if (shelf->kind == TD_SHELF_STATES) {
    (is_running(timeline, place) ? add_links_of_running : add_links_of_wait)(timeline, place, out);
  } else if (shelf->kind == TD_SHELF_SLICES &&
             td_read_run(timeline, shelf->track, detail_at(timeline, place), &run) &&
             find_running(timeline, td_thread_of_run(timeline, shelf->track, &run), start, &running)) {
    td_json_link(out, timeline, (td_link){running, start, start, true, "thread"});
  }
}
