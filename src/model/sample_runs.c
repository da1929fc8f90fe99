/* Turns samples into slices: a frame stays open for as long as one sample after another has it.
 *
 * The slices that end together are known all at once, so they need none of the care of nesting.h. */
#include "base/decimal.h"
#include "model/samples_state.h"

typedef struct line_time {
  int32_t line;
  int64_t ns;
} line_time;

typedef TD_VECTOR(line_time) line_times;

typedef struct open_run {
  int64_t start;
  uint32_t path; /* Of the latest sample. */
  uint32_t frame;
} open_run;

typedef struct track_runs {
  uint32_t index;
  uint32_t depth;              /* Of its last sample. */
  int64_t end;                 /* Likewise. */
  uint32_t args;               /* Likewise. */
  TD_VECTOR(open_run) open;    /* By depth, from 1. */
  TD_VECTOR(line_times) lines; /* Beside them. */
} track_runs;

struct td_runs {
  TD_VECTOR(track_runs) tracks;
  size_t finished_tracks;
  TD_VECTOR(uint32_t) fresh; /* The current sample's paths that the last one lacked, innermost first. */
  td_map line_slots;         /* From a track, depth and line to the index in `lines` plus 1. */
};

static uint64_t frame_key(const track_runs *track, uint32_t depth) {
  return (uint64_t)track->index << 32 | depth;
}

static TD_NOINLINE void count_lines(td_samples *samples, track_runs *track, const td_held_sample *sample) {
  const td_path_frame *frames = samples->sink->tables.path_frames.at;
  td_map *slots = &samples->runs->line_slots;
  TD_COVER(samples->heap, &track->lines, track->depth);
  for (uint32_t depth = track->depth; depth > 0; depth--) {
    int32_t line = frames[track->open.at[depth].frame].line;
    line_times *times = &track->lines.at[depth];
    uint32_t slot = td_map_get(slots, frame_key(track, depth), (uint32_t)line);
    if (slot) {
      times->at[slot - 1].ns = td_clamp_time(times->at[slot - 1].ns + sample->dur);
    } else {
      TD_PUSH(samples->heap, times, (line_time){line, sample->dur});
      td_map_set(slots, frame_key(track, depth), (uint32_t)line, (uint32_t)times->count);
    }
  }
}

/* Adds the "lines" of a slice that ends to the sink's args. */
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
}

/* The innermost slice has the args of its samples. */
TD_INLINE void add_row(td_samples *samples, track_runs *track, uint8_t ph, uint32_t depth) {
  td_sink *sink = samples->sink;
  if (depth == track->depth && track->args)
    td_buffer_put(td_sink_args(sink), samples->arg_sets.at[track->args]);
  if (TD_UNLIKELY(samples->traits.line_unit_ns) && ph != 'B') add_lines(samples, track, depth);
  const open_run *run = &track->open.at[depth];
  td_label label = sink->tables.path_frames.at[run->frame].label;
  td_rows_add(&sink->rows,
              (td_row){ph, 0, track->index, (int32_t)depth - 1, label.name, label.cat, label.site,
                       ph == 'E' ? track->end : run->start, ph == 'B' ? 0 : track->end - run->start});
}

/* Most of a profile's rows are made here: slices without args, straight into columns that have room for them.
 */
static void add_plain_slices(td_samples *samples, const track_runs *track, uint32_t first_depth,
                             uint32_t count) {
  td_rows *rows = &samples->sink->rows;
  td_usual_columns *columns = rows->usual;
  const td_path_frame *frames = samples->sink->tables.path_frames.at;
  const open_run *run = &track->open.at[first_depth];
  int64_t end = track->end;
  uint32_t index = track->index;
  uint32_t args_offset = (uint32_t)rows->args.size;
  uint32_t row = rows->batch.length;
  rows->batch.length += count;
  for (int32_t depth = (int32_t)first_depth - 1; count > 0; count--, row++, run++, depth++) {
    td_label label = frames[run->frame].label;
    td_usual_store(
        columns, row,
        (td_row){'X', 0, index, depth, label.name, label.cat, label.site, run->start, end - run->start},
        args_offset);
  }
}

static void close_runs(td_samples *samples, track_runs *track, uint32_t kept) {
  if (samples->sink->order == TD_ORDER_NESTED) {
    for (uint32_t depth = track->depth; depth > kept; depth--) add_row(samples, track, 'E', depth);
  } else {
    uint32_t count = track->depth - kept;
    bool are_plain =
        !samples->traits.line_unit_ns && samples->sink->rows.batch.length + count <= TD_USUAL_ROWS;
    uint32_t plain = are_plain && count > 0 ? count - (track->args != 0) : 0;
    if (plain > 0) add_plain_slices(samples, track, kept + 1, plain);
    for (uint32_t depth = kept + plain + 1; depth <= track->depth; depth++)
      add_row(samples, track, 'X', depth);
  }
  track->depth = kept;
}

static track_runs *runs_of(td_samples *samples, uint32_t index) {
  if (!samples->runs) {
    samples->runs = TD_NEW(samples->heap, struct td_runs);
    samples->runs->line_slots.heap = samples->heap;
  }
  TD_COVER(samples->heap, &samples->runs->tracks, index);
  track_runs *track = &samples->runs->tracks.at[index];
  if (track->open.count > 0) return track;
  td_tables_traits(&samples->sink->tables, index)->is_nested = true;
  track->index = index;
  TD_COVER(samples->heap, &track->open, 0);
  return track;
}

/* How many of the open slices the sample could go on with, if it has the same frames. */
static uint32_t count_continuable(const track_runs *track, const td_held_sample *sample, uint32_t depth) {
  if (track->depth == 0 || sample->ts > track->end) return 0;
  /* A slice that shows args is the innermost one of all its samples. */
  if (sample->args == track->args && depth == track->depth) return depth;
  return TD_MIN(track->depth - (track->args != 0), depth - (sample->args != 0));
}

/* Whether the slices up to `kept` have to end too. Otherwise one of them could come behind an inner one with
 * the same extent, since the sample adds nothing to it. */
static bool would_tie(const track_runs *track, const td_held_sample *sample, uint32_t kept) {
  return sample->dur == 0 && kept < track->depth &&
         track->open.at[kept].start == track->open.at[kept + 1].start;
}

/* Fills `fresh`, and returns the depth of the last path that is open already. Since a path comes after its
 * parent, the later of two cannot be the one that both stacks have. */
static uint32_t find_fresh_paths(td_samples *samples, const track_runs *track, uint32_t path) {
  const td_path *paths = samples->sink->tables.paths.at;
  const open_run *open = track->open.at;
  struct td_runs *runs = samples->runs;
  uint32_t shared = track->depth;
  size_t count = 0;
  while (path != open[shared].path) {
    for (; path > open[shared].path; path = paths[path].parent) {
      TD_RESERVE(samples->heap, &runs->fresh, count + 1);
      runs->fresh.at[count++] = path;
    }
    while (open[shared].path > path) shared--;
  }
  runs->fresh.count = count;
  return shared;
}

void td_runs_add(td_samples *samples, const td_held_sample *sample) {
  td_sink *sink = samples->sink;
  const td_tables *tables = &sink->tables;
  track_runs *track = runs_of(samples, sample->track);
  uint32_t shared = find_fresh_paths(samples, track, sample->path);
  uint32_t depth = shared + (uint32_t)samples->runs->fresh.count;
  if (depth > TD_MAX_DEPTH)
    td_fail(samples->heap, TD_CODE_LIMIT, "a stack has more than %d frames", TD_MAX_DEPTH);
  TD_COVER(samples->heap, &track->open, depth);
  open_run *open = track->open.at;
  const uint32_t *fresh = samples->runs->fresh.at;

  uint32_t continuable = count_continuable(track, sample, depth);
  uint32_t kept = TD_MIN(shared, continuable);
  while (kept < continuable && td_is_same_call(&tables->path_frames.at[open[kept + 1].frame],
                                               td_tables_frame_of(tables, fresh[depth - kept - 1])))
    kept++;
  while (kept > 0 && would_tie(track, sample, kept)) kept--;
  close_runs(samples, track, kept);

  if (TD_UNLIKELY(sample->ts < sink->clock.earliest)) td_sink_note_earliest(sink, sample->ts);
  track->depth = depth;
  track->end = sample->ts + sample->dur;
  track->args = sample->args;
  sink->latest = TD_MAX(sink->latest, track->end);
  const td_path *paths = tables->paths.at;
  for (uint32_t i = shared + 1; i <= depth; i++) {
    open[i].path = fresh[depth - i];
    open[i].frame = paths[open[i].path].frame;
  }
  for (uint32_t i = kept + 1; i <= depth; i++) open[i].start = sample->ts;
  for (uint32_t i = kept + 1; sink->order == TD_ORDER_NESTED && i <= depth; i++)
    add_row(samples, track, 'B', i);
  if (TD_UNLIKELY(samples->traits.line_unit_ns)) count_lines(samples, track, sample);
}

bool td_runs_finish(td_samples *samples) {
  struct td_runs *runs = samples->runs;
  for (; runs && runs->finished_tracks < runs->tracks.count; runs->finished_tracks++) {
    if (td_sink_full(samples->sink)) return false;
    close_runs(samples, &runs->tracks.at[runs->finished_tracks], 0);
  }
  return true;
}
