/* Turns rows into the messages for zones and frames. */
#include <math.h>

#include "model/args.h"
#include "replay/state.h"

/* Tracy numbers source locations in 15 bits and threads in 16, and keeps some numbers for itself. */
#define MAX_LOCATIONS 32765
#define MAX_THREADS 65000
#define MAX_FRAME_SETS 256
#define MAX_TRACY_TIME ((INT64_C(1) << 47) - 1)
/* Far from the ids that systems give out, and from those that decoders make up. */
#define FIRST_MADE_UP_TID 2000000001U

int64_t td_replay_earliest(const td_decoder *decoder) {
  const td_batch *batch = td_decoder_batch(decoder);
  int64_t earliest = INT64_MAX;
  for (uint32_t row = 0; row < batch->length; row++) {
    if (batch->ts[row] >= earliest || batch->flags[row] & TD_ROW_NO_TS) continue;
    uint8_t ph = batch->ph[row];
    if (ph == 'X' || ph == 'B' || ph == 'b' || ph == 'S' || td_batch_has_frame_mark(batch, row))
      earliest = batch->ts[row];
  }
  return earliest;
}

TD_INLINE int64_t tracy_time(td_replay *replay, int64_t ts) {
  int64_t ns = ts - replay->zero;
  if (TD_UNLIKELY(ns < 0 || ns > MAX_TRACY_TIME)) {
    replay->counts.moved_times++;
    return ns < 0 ? 0 : MAX_TRACY_TIME;
  }
  return ns;
}

/* The first tick that Tracy takes to be `ns`. It multiplies and drops the fraction, and the division here can
 * round to either side. */
TD_INLINE uint64_t ticks_at(const td_replay *replay, int64_t ns) {
  double time = (double)ns;
  double ticks = ceil(time / replay->ns_per_tick);
  if ((ticks - 1) * replay->ns_per_tick >= time) ticks--;
  if (ticks * replay->ns_per_tick < time) ticks++;
  return replay->zero_ticks + (uint64_t)(int64_t)ticks;
}

/* A thread keeps its id unless another has it: Tracy knows of only one process, and of no spill tracks. */
static void assign_tid(td_replay *replay, uint32_t index) {
  const td_track *track = &replay->tables->tracks.at[index];
  td_replay_thread *thread = &replay->threads.at[index];
  if (track->base != index) thread->spill_number = ++replay->threads.at[track->base].spill_count;
  bool has_own =
      track->tid.present && track->base == index && track->tid.number >= 0 && track->tid.number <= UINT32_MAX;
  thread->tid = (uint32_t)track->tid.number;
  for (; !has_own || td_map_get(&replay->track_by_tid, thread->tid, 0); has_own = true)
    thread->tid = FIRST_MADE_UP_TID + replay->made_up_tids++;
  thread->has_tid = true;
  td_map_set(&replay->track_by_tid, thread->tid, 0, index + 1);
}

/* Returns false for a track that Tracy has no room for. */
static bool select_track(td_replay *replay, uint32_t track) {
  TD_COVER(replay->heap, &replay->threads, track);
  if (!replay->threads.at[track].has_tid) {
    if (replay->track_by_tid.count == MAX_THREADS) return false;
    assign_tid(replay, track);
  }
  uint8_t *to = td_replay_start_message(replay, replay->protocol->thread_context);
  td_buffer_commit(&replay->messages, td_store_u32(to, replay->threads.at[track].tid));
  replay->track = track + 1;
  replay->ticks = 0;
  return true;
}

/* Tracy has no way to say "none" for a function or a file, so that is an empty string. */
static td_string keep_string(td_replay *replay, td_string string) {
  td_strings *strings = &replay->tables->strings;
  string = td_strings_pin(strings, string ? string : td_intern(strings, TD_LITERAL("")));
  td_map_set(&replay->known_strings, string, 0, 1);
  return string;
}

static void add_location(td_replay *replay, td_string name, uint32_t site) {
  td_site place = replay->tables->sites.at[site];
  TD_PUSH(replay->heap, &replay->locations,
          (td_replay_location){keep_string(replay, name), keep_string(replay, place.file), place.line,
                               place.color == TD_NO_COLOR ? 0 : place.color});
}

/* Names past the limit are not kept, so that memory stays bounded however many there are. */
static TD_NOINLINE uint32_t new_location_key(td_replay *replay, td_string name, uint32_t site) {
  if (replay->locations.count + 1 < MAX_LOCATIONS) {
    add_location(replay, name, site);
    td_map_set(&replay->location_keys, name, site, (uint32_t)replay->locations.count);
    return (uint32_t)replay->locations.count;
  }
  if (replay->counts.folded_zones++ == 0)
    add_location(replay, td_intern(&replay->tables->strings, TD_LITERAL("(other source locations)")), 0);
  return MAX_LOCATIONS;
}

/* Trace Event JSON has no sites, but may have the args that stand for one. */
static uint32_t site_in_args(td_replay *replay, td_bytes args) {
  td_bytes rest = args;
  td_arg file;
  td_arg line;
  if (!td_args_find(&rest, "file", &file) || file.type != TD_ARG_TEXT) return 0;
  bool has_line = td_args_find(&args, "line", &line) && line.type == TD_ARG_INT && line.integer > 0 &&
                  line.integer <= UINT32_MAX;
  return td_tables_site(replay->tables, (td_site){.file = td_intern(&replay->tables->strings, file.text),
                                                  .line = has_line ? (uint32_t)line.integer : 0,
                                                  .color = TD_NO_COLOR});
}

/* Starts a begin or an end with the ticks since the last one, and returns the position behind those. */
TD_INLINE uint8_t *start_edge(td_replay *replay, uint8_t type, int64_t ts) {
  const uint64_t short_limit = UINT64_C(1) << 16;
  const uint64_t medium_limit = short_limit + (UINT64_C(1) << 32);
  uint64_t ticks = ticks_at(replay, tracy_time(replay, ts));
  uint64_t delta = ticks - replay->ticks;
  replay->ticks = ticks;
  if (replay->protocol->number < TD_PROTOCOL_PACKED_TIMES || delta > INT64_MAX)
    return td_store_u64(td_replay_start_message(replay, type), delta);
  /* Each wider form counts from where the narrower one stops. */
  if (delta < short_limit) return td_store_u16(td_replay_start_message(replay, type + 2), (uint16_t)delta);
  if (delta < medium_limit)
    return td_store_u32(td_replay_start_message(replay, type + 1), (uint32_t)(delta - short_limit));
  return td_store_u64(td_replay_start_message(replay, type), delta - medium_limit);
}

static void add_begin(td_replay *replay, const td_batch *batch, uint32_t row) {
  td_bytes args = td_row_args(batch, row);
  uint32_t site = batch->site[row] || args.size == 0 ? batch->site[row] : site_in_args(replay, args);
  uint32_t key = td_map_get(&replay->location_keys, batch->name[row], site);
  if (!key) key = new_location_key(replay, batch->name[row], site);
  uint8_t *to = start_edge(replay, replay->protocol->zone_begin, batch->ts[row]);
  td_buffer_commit(&replay->messages, td_store_u64(to, key));
  replay->counts.zones++;
}

/* Only the end of a slice is sure to have its colour. */
static void add_end(td_replay *replay, const td_batch *batch, uint32_t row) {
  td_bytes args = td_row_args(batch, row);
  uint32_t color = args.size > 0 ? td_args_find_color(args) : TD_NO_COLOR;
  if (color != TD_NO_COLOR) {
    uint8_t *to = td_replay_start_message(replay, replay->protocol->zone_color);
    td_buffer_commit(&replay->messages, td_replay_store_color(to, color));
  }
  td_buffer_commit(&replay->messages, start_edge(replay, replay->protocol->zone_end, batch->ts[row]));
}

static void add_frame_mark(td_replay *replay, td_string name, int64_t ts) {
  size_t index = 0;
  while (index < replay->frame_sets.count && replay->frame_sets.at[index].name != name) index++;
  if (index == MAX_FRAME_SETS) {
    replay->counts.dropped_frames++;
    return;
  }
  if (index == replay->frame_sets.count) {
    TD_PUSH(replay->heap, &replay->frame_sets,
            (td_replay_frame_set){td_strings_pin(&replay->tables->strings, name), 0});
  }
  /* Tracy relies on the marks of a set being in order. */
  td_replay_frame_set *set = &replay->frame_sets.at[index];
  int64_t time = tracy_time(replay, ts);
  if (time < set->latest) {
    replay->counts.dropped_frames++;
    return;
  }
  set->latest = time;
  uint8_t *to =
      td_store_u64(td_replay_start_message(replay, replay->protocol->frame_mark), ticks_at(replay, time));
  td_buffer_commit(&replay->messages, td_store_u64(to, index ? TD_REPLAY_FRAME_KEYS + index : 0));
  replay->counts.frames++;
}

void td_replay_add_events(td_replay *replay) {
  const td_batch *batch = replay->batch;
  for (; replay->next_row < batch->length; replay->next_row++) {
    if (td_replay_full(replay)) return;
    uint32_t row = replay->next_row;
    uint8_t ph = batch->ph[row];
    if (ph != 'B' && ph != 'E') {
      if (td_batch_has_frame_mark(batch, row)) add_frame_mark(replay, batch->name[row], batch->ts[row]);
    } else if (batch->track[row] + 1 != replay->track && !select_track(replay, batch->track[row])) {
      replay->counts.dropped_zones += ph == 'B';
    } else if (ph == 'B') {
      add_begin(replay, batch, row);
    } else {
      add_end(replay, batch, row);
    }
  }
  replay->batch = NULL;
}
