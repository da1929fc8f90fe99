/* Gives profiles to the sink. Events on a clock become slices, and all else becomes samples without times. */
#include "formats/speedscope/reader.h"
#include "model/clock.h"

uint32_t td_speedscope_child(speedscope_reader *reader, uint32_t parent, uint32_t frame) {
  uint32_t stack = td_samples_child(td_sink_samples(reader->sink), parent, frame);
  TD_COVER(reader->heap, &reader->highest_frames, stack);
  reader->highest_frames.at[stack] = TD_MAX(reader->highest_frames.at[parent], frame);
  return stack;
}

static td_label label_of(const speedscope_reader *reader, uint32_t index) {
  const speedscope_frame *frame = &reader->frames.at[index];
  td_site site = {frame->file, reader->has_definition_lines ? frame->line : 0, TD_NO_COLOR, false};
  return (td_label){.name = frame->name, .site = td_tables_site(&reader->sink->tables, site)};
}

static void name_frame(void *state, td_samples *samples, uint64_t key) {
  const speedscope_reader *reader = state;
  if (key >= reader->frames.count) return;
  td_label label = label_of(reader, (uint32_t)key);
  td_samples_name_frame(samples,
                        (td_frame_name){label.name, label.site, (int32_t)reader->frames.at[key].line, 0});
}

static int64_t time_of(const speedscope_profile *profile, double number) {
  return td_time_from_double(round(number * profile->unit->scale));
}

static void add_sample(speedscope_reader *reader, const speedscope_profile *profile, uint32_t stack,
                       double weight) {
  static const char *const names[][2] = {{"time", TD_NANOSECONDS}, {"bytes", "bytes"}, {"weight", "count"}};
  td_samples *samples = td_sink_samples(reader->sink);
  speedscope_column column = profile->unit->column;
  if (!reader->has_named_column[column]) {
    td_sample_traits *traits = td_samples_traits(samples);
    td_samples_name_column(samples, column, td_bytes_of(names[column][0]), td_bytes_of(names[column][1]));
    if (!traits->default_value) traits->default_value = names[column][0];
    traits->has_threads_to_itself = reader->has_named_column[column] = true;
  }
  td_samples_weigh(samples, td_samples_add_untimed(samples, profile->thread, stack, (td_bytes){0}), column,
                   column == SPEEDSCOPE_TIME ? (double)time_of(profile, weight) : weight);
}

static void give_samples(speedscope_reader *reader, const speedscope_profile *profile) {
  size_t count = TD_MIN(profile->stacks.count, profile->weights.count);
  reader->bad_samples += TD_MAX(profile->stacks.count, profile->weights.count) - count;
  for (size_t i = 0; i < count; i++) {
    uint32_t stack = profile->stacks.at[i];
    double weight = profile->weights.at[i];
    if (weight >= 0 && (stack == TD_EMPTY_STACK || reader->highest_frames.at[stack] < reader->frames.count)) {
      add_sample(reader, profile, stack, weight);
    } else {
      reader->bad_samples++;
    }
  }
}

static bool is_sound(const speedscope_reader *reader, const speedscope_event *event) {
  if (!(event->at >= reader->last_at)) return false;
  if (event->type == 'O') return event->frame < reader->frames.count && reader->open.count < TD_MAX_DEPTH;
  return event->type == 'C' && reader->open.count > 0 && TD_LAST(&reader->open).frame == event->frame;
}

static void give_event(speedscope_reader *reader, const speedscope_profile *profile,
                       const speedscope_event *event) {
  td_sink *sink = reader->sink;
  uint32_t stack = reader->open.count > 0 ? TD_LAST(&reader->open).stack : TD_EMPTY_STACK;
  if (profile->unit->column != SPEEDSCOPE_TIME) {
    if (stack != TD_EMPTY_STACK && event->at > reader->last_at)
      add_sample(reader, profile, stack, event->at - reader->last_at);
    if (event->type == 'O') stack = td_speedscope_child(reader, stack, event->frame);
  } else if (event->type == 'O') {
    td_sink_begin_without_args(sink, td_sink_stack(sink, profile->thread), time_of(profile, event->at),
                               label_of(reader, event->frame));
  } else {
    td_sink_end(sink, td_sink_stack(sink, profile->thread), time_of(profile, event->at));
  }
  reader->last_at = event->at;
  if (event->type == 'O') {
    TD_PUSH(reader->heap, &reader->open, (speedscope_open_frame){event->frame, stack});
  } else {
    reader->open.count--;
  }
}

static bool give_events(speedscope_reader *reader, speedscope_profile *profile) {
  for (; reader->given_events < profile->events.count; reader->given_events++) {
    if (td_sink_full(reader->sink)) return false;
    const speedscope_event *event = &profile->events.at[reader->given_events];
    if (is_sound(reader, event)) {
      give_event(reader, profile, event);
    } else {
      reader->bad_events++;
    }
  }
  reader->given_events = profile->events.count = 0;
  return true;
}

static bool close_frames(speedscope_reader *reader, const speedscope_profile *profile) {
  for (; reader->open.count > 0; reader->open.count--) {
    if (td_sink_full(reader->sink)) return false;
    reader->unclosed_frames += profile->is_closed;
    if (profile->unit->column == SPEEDSCOPE_TIME)
      td_sink_end_as(reader->sink, td_sink_stack(reader->sink, profile->thread),
                     time_of(profile, reader->last_at), TD_ROW_UNFINISHED);
  }
  reader->last_at = -INFINITY;
  return true;
}

static void finish(speedscope_reader *reader) {
  const td_json_source *source = &reader->document.file.source;
  if (reader->sink->samples) td_samples_bind(reader->sink->samples, name_frame, reader);
  td_json_lose(source, reader->bad_events, "event",
               "an unknown frame, a time that goes back, or an end of another frame");
  td_json_lose(source, reader->bad_samples, "sample", "an unknown frame, or no valid weight");
  if (reader->unclosed_frames > 0) {
    td_input_warn(source->input, TD_CODE_DAMAGED, TD_NO_OFFSET,
                  "frames that are never closed (%llu) end at their profile's last event",
                  (unsigned long long)reader->unclosed_frames);
  }
}

bool td_speedscope_give(void *state) {
  speedscope_reader *reader = state;
  bool has_ended = reader->document.has_ended;
  if (!reader->has_frames && !has_ended) return true;
  if (!reader->has_frames && reader->document.is_whole)
    td_input_fail(reader->document.file.source.input, TD_CODE_DAMAGED, TD_NO_OFFSET,
                  "this speedscope file has no \"shared\" frames");
  for (; reader->given_profiles < reader->profiles.count; reader->given_profiles++) {
    speedscope_profile *profile = &reader->profiles.at[reader->given_profiles];
    if (profile->unit && !give_events(reader, profile)) return false;
    if (!profile->is_closed && !has_ended) return true;
    if (!profile->unit) {
      td_sink_lose(reader->sink, TD_LOSS_UNREADABLE, "profiles", 1);
      continue;
    }
    if (!close_frames(reader, profile)) return false;
    give_samples(reader, profile);
    TD_RELEASE(reader->heap, &profile->stacks);
    TD_RELEASE(reader->heap, &profile->weights);
    TD_RELEASE(reader->heap, &profile->events);
  }
  if (has_ended) finish(reader);
  return true;
}
