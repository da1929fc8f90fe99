/* Turns samples into slices: a frame stays open for as long as one sample after another has it. */
#include "base/decimal.h"
#include "model/nesting.h"
#include "model/samples_state.h"

typedef struct line_time {
  int32_t line;
  int64_t ns;
} line_time;

typedef TD_VECTOR(line_time) line_times;

typedef struct track_runs {
  td_stack *stack;
  int64_t end;                 /* Of its last sample. */
  uint32_t args;               /* Likewise. */
  TD_VECTOR(uint32_t) open;    /* The calls, by depth. Call 0 is the first. */
  TD_VECTOR(line_times) lines; /* Beside them. */
} track_runs;

struct td_runs {
  TD_VECTOR(track_runs) tracks;
  size_t finished_tracks;
  td_map line_slots; /* From a track, depth and line to the index in `lines` plus 1. */
};

static uint64_t frame_key(const track_runs *track, uint32_t depth) {
  return (uint64_t)track->stack->track << 32 | depth;
}

static TD_NOINLINE void count_lines(td_samples *samples, track_runs *track, const td_held_sample *sample) {
  const td_path *paths = samples->sink->tables.paths.at;
  td_map *slots = &samples->runs->line_slots;
  uint32_t depth = td_stack_depth(track->stack);
  TD_COVER(samples->heap, &track->lines, depth);
  for (uint32_t path = sample->path; path; path = paths[path].parent, depth--) {
    line_times *times = &track->lines.at[depth];
    uint32_t slot = td_map_get(slots, frame_key(track, depth), (uint32_t)paths[path].line);
    if (slot) {
      times->at[slot - 1].ns = td_clamp_time(times->at[slot - 1].ns + sample->dur);
    } else {
      TD_PUSH(samples->heap, times, (line_time){paths[path].line, sample->dur});
      td_map_set(slots, frame_key(track, depth), (uint32_t)paths[path].line, (uint32_t)times->count);
    }
  }
}

/* Gives the innermost slice its "lines". */
static TD_NOINLINE void add_lines(td_samples *samples, track_runs *track, uint32_t depth) {
  td_buffer *args = td_sink_args(samples->sink);
  int64_t unit = samples->traits.line_unit_ns;
  line_times *times = &track->lines.at[depth];
  td_args_mark(args, TD_KEY("lines"), TD_ARG_OBJECT);
  for (const line_time *spent = times->at; spent < times->at + times->count; spent++) {
    uint8_t line[TD_NUMBER_ROOM];
    td_key key = td_key_of(td_bytes_between(line, td_format_int(line, spent->line)));
    if (spent->ns % unit == 0) {
      td_args_int(args, key, spent->ns / unit);
    } else {
      td_args_double(args, key, (double)spent->ns / (double)unit);
    }
    td_map_set(&samples->runs->line_slots, frame_key(track, depth), (uint32_t)spent->line, 0);
  }
  td_args_mark(args, TD_NO_KEY, TD_ARG_OBJECT_END);
  times->count = 0;
  td_sink_amend(samples->sink, track->stack);
}

static void close_frames(td_samples *samples, track_runs *track, uint32_t kept) {
  for (uint32_t depth = td_stack_depth(track->stack); depth > kept; depth--) {
    if (TD_UNLIKELY(samples->traits.line_unit_ns)) add_lines(samples, track, depth);
    td_sink_end(samples->sink, track->stack, track->end);
  }
}

static track_runs *runs_of(td_samples *samples, uint32_t index) {
  if (!samples->runs) {
    samples->runs = TD_NEW(samples->heap, struct td_runs);
    samples->runs->line_slots.heap = samples->heap;
  }
  TD_COVER(samples->heap, &samples->runs->tracks, index);
  track_runs *track = &samples->runs->tracks.at[index];
  if (!track->stack) track->stack = td_sink_stack(samples->sink, index);
  return track;
}

void td_runs_add(td_samples *samples, const td_held_sample *sample) {
  td_sink *sink = samples->sink;
  const td_call *calls = samples->calls.at;
  track_runs *track = runs_of(samples, sample->track);
  uint32_t call = td_call_of(samples, sample->path);
  uint32_t depth = calls[call].depth;
  uint32_t open_count = td_stack_depth(track->stack);
  TD_COVER(samples->heap, &track->open, depth);
  uint32_t *open = track->open.at;

  uint32_t may_stay = sample->ts > track->end ? 0 : open_count;
  /* A slice that shows args is the innermost one of all its samples. */
  if (may_stay > 0 && (sample->args != track->args || depth != open_count))
    may_stay = TD_MIN(may_stay - (track->args != 0), depth - (sample->args != 0));
  uint32_t kept = depth;
  for (; kept > 0 && (kept > may_stay || open[kept] != call); call = calls[call].parent) open[kept--] = call;

  close_frames(samples, track, kept);
  for (; kept + 1 < depth; kept++)
    td_sink_begin_without_args(sink, track->stack, sample->ts, calls[open[kept + 1]].label);
  if (kept < depth) {
    if (sample->args) td_buffer_add(td_sink_args(sink), samples->arg_sets.at[sample->args]);
    td_sink_begin(sink, track->stack, sample->ts, calls[open[depth]].label);
  }
  if (TD_UNLIKELY(samples->traits.line_unit_ns)) count_lines(samples, track, sample);
  track->end = sample->ts + sample->dur;
  track->args = sample->args;
}

bool td_runs_finish(td_samples *samples) {
  struct td_runs *runs = samples->runs;
  for (; runs && runs->finished_tracks < runs->tracks.count; runs->finished_tracks++) {
    if (td_sink_full(samples->sink)) return false;
    track_runs *track = &runs->tracks.at[runs->finished_tracks];
    if (track->stack) close_frames(samples, track, 0);
  }
  return true;
}
