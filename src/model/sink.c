#include "model/sink.h"

#include <stdio.h>

#include "base/decimal.h"
#include "model/nesting.h"

#define DAY_NS (INT64_C(86400) * 1000000000)

void td_sink_init(td_sink *sink, td_heap *heap, td_order order) {
  *sink = (td_sink){.order = order,
                    .clock = {.earliest = INT64_MAX},
                    .last_leaf = {.args = {{.heap = heap}, {.heap = heap}}},
                    .renumbered = {.heap = heap},
                    .metadata = {.heap = heap},
                    .extras = {.heap = heap},
                    .warnings = {.heap = heap},
                    .losses = {.heap = heap},
                    .values = {.heap = heap}};
  td_tables_init(&sink->tables, heap);
  td_rows_init(&sink->rows, heap, &sink->tables);
}

void td_sink_begin_recording(td_sink *sink, const td_recording_clock *plan) {
  TD_PUSH(sink->tables.heap, &sink->tables.recordings,
          (td_recording_traits){.counts_slices = td_values_admit_time(&sink->values)});
  sink->clock = (td_recording_clock){.earliest = INT64_MAX};
  sink->plan = plan && plan->has_origin ? plan : NULL;
  sink->latest = -TD_MAX_TIME;
  sink->stated_origin_ns = 0;
  sink->version[0] = 0;
  sink->metadata.size = 0;
  sink->has_slices = false;
}

void td_sink_set_version(td_sink *sink, const char *format, ...) {
  if (sink->version[0]) return;
  va_list values;
  va_start(values, format);
  vsnprintf(sink->version, sizeof sink->version, format, values);
  va_end(values);
}

static void fix_origin(td_sink *sink, int64_t own_origin, int64_t first_time) {
  td_recording_clock *clock = &sink->clock;
  if (clock->has_origin) return;
  clock->has_origin = true;
  clock->own_origin = td_clamp_time(own_origin);
  td_recording_clock so_far = *clock;
  so_far.earliest = first_time;
  clock->origin = sink->plan ? sink->plan->origin : td_place(&sink->placing, &so_far);
}

void td_sink_set_origin(td_sink *sink, int64_t ns) {
  fix_origin(sink, ns, td_clamp_time(ns));
}

void td_sink_state_zero(td_sink *sink, int64_t ns) {
  if (!sink->clock.has_zero) sink->clock.zero = td_clamp_time(ns);
  sink->clock.has_zero = true;
}

void td_sink_note_earliest(td_sink *sink, int64_t ts) {
  if (sink->clock.earliest == INT64_MAX) sink->first_time = ts;
  sink->clock.earliest = ts;
  /* A day of slack, since the earliest event can come last. */
  fix_origin(sink, ts < 0 || ts > TD_MAX_EXACT_NS ? ts - DAY_NS : 0, ts);
  if (ts < sink->clock.origin) {
    td_warnings_notice(
        &sink->warnings,
        "some events lie before the trace's origin, so their times are negative; Perfetto drops such events");
  }
}

td_string td_sink_pinned(td_sink *sink, td_bytes text) {
  return td_strings_pin(&sink->tables.strings, td_sink_string(sink, text));
}

td_track_state *td_sink_track_state(td_sink *sink, uint32_t track) {
  TD_COVER(sink->tables.heap, &sink->track_states, track);
  return &sink->track_states.at[track];
}

uint32_t td_sink_process(td_sink *sink, int64_t pid) {
  return td_tables_process(&sink->tables, td_number_id(pid));
}

static uint32_t make_up_thread(td_sink *sink, uint32_t process) {
  uint32_t track = td_tables_new_thread(&sink->tables, process);
  td_sink_track_state(sink, track)->is_made_up = true;
  return track;
}

uint32_t td_sink_thread(td_sink *sink, int64_t pid, uint64_t tid) {
  uint32_t process = td_sink_process(sink, pid);
  if (tid <= UINT32_MAX) {
    uint32_t track = td_tables_thread(&sink->tables, process, td_number_id((int64_t)tid));
    if (!td_sink_track_state(sink, track)->is_made_up) return track;
  }
  uint32_t known = td_map_get(&sink->renumbered, process, tid);
  if (known) return known - 1;

  uint32_t track = make_up_thread(sink, process);
  td_track_traits *traits = td_tables_traits(&sink->tables, track);
  traits->is_renumbered = true;
  traits->true_id = tid;
  td_map_set(&sink->renumbered, process, tid, track + 1);
  uint8_t name[TD_NUMBER_ROOM + 8];
  td_sink_name_track(sink, track,
                     td_bytes_between(name, td_format_uint(td_copy(name, TD_LITERAL("Thread ")), tid)));
  return track;
}

uint32_t td_sink_new_thread(td_sink *sink, int64_t pid, td_bytes name) {
  return td_sink_new_thread_in(sink, td_sink_process(sink, pid), name);
}

uint32_t td_sink_new_thread_in(td_sink *sink, uint32_t process, td_bytes name) {
  uint32_t track = make_up_thread(sink, process);
  td_sink_name_track(sink, track, name);
  return track;
}

void td_sink_name_track(td_sink *sink, uint32_t track, td_bytes name) {
  td_tables_rename(&sink->tables, track, td_sink_string(sink, name));
  td_sink_track_state(sink, track)->needs_name_record = true;
  sink->has_names_to_add = true;
}

bool td_sink_add_name_records(td_sink *sink) {
  for (; sink->next_to_name < sink->track_states.count; sink->next_to_name++) {
    if (td_sink_full(sink)) return false;
    const td_track_state *state = &sink->track_states.at[sink->next_to_name];
    const td_track *track = &sink->tables.tracks.at[sink->next_to_name];
    if (!state->needs_name_record) continue;
    td_args_text(td_sink_args(sink), TD_KEY("name"), td_tables_string(&sink->tables, track->name));
    const td_track_traits *traits = &sink->tables.traits.at[sink->next_to_name];
    if (traits->is_renumbered) {
      uint8_t id[TD_NUMBER_ROOM];
      td_args_text(td_sink_args(sink), TD_KEY("id"),
                   td_bytes_between(id, td_format_uint(id, traits->true_id)));
    }
    td_bytes kind = track->kind == TD_TRACK_PROCESS ? TD_LITERAL("process_name") : TD_LITERAL("thread_name");
    td_string name = td_sink_string(sink, kind);
    td_sink_add(sink, (td_row){.ph = 'M', .flags = TD_ROW_NO_TS, .track = sink->next_to_name, .name = name});
  }
  return true;
}

bool td_sink_has_slices(td_sink *sink) {
  const td_batch *batch = &sink->rows.batch;
  for (uint32_t i = 0; !sink->has_slices && i < batch->length; i++) {
    uint8_t ph = batch->ph[i];
    sink->has_slices = (ph == 'X' || ph == 'B' || ph == 'b' || ph == 'S') &&
                       !(batch->flags[i] & TD_ROW_NO_TS) && !sink->tables.traits.at[batch->track[i]].sampled;
  }
  return sink->has_slices;
}

const td_batch *td_sink_seal(td_sink *sink) {
  td_batch *batch = &sink->rows.batch;
  /* Samples come last, and would all be looked at in vain. */
  if (sink->batch_samples.count == 0) td_sink_has_slices(sink);
  td_nesting_hold_back(sink);
  int64_t origin = sink->clock.origin;
  for (size_t i = 0; i < sink->batch_samples.count; i++)
    sink->batch_samples.at[i].ts = td_clamp_time(sink->batch_samples.at[i].ts - origin);
  batch->samples = sink->batch_samples.at;
  batch->sample_count = (uint32_t)sink->batch_samples.count;
  for (uint32_t i = 0; origin != 0 && i < batch->length; i++) {
    /* The time of an 'M' record means nothing, and may have been given before the origin was fixed. */
    if (batch->ph[i] != 'M' && !(batch->flags[i] & TD_ROW_NO_TS))
      batch->ts[i] = td_clamp_time(batch->ts[i] - origin);
  }
  batch->extras = td_buffer_bytes(&sink->extras);
  batch->events_are_over = sink->events_are_over && !sink->has_names_to_add && !sink->samples;
  return td_rows_batch(&sink->rows);
}

void td_sink_start_batch(td_sink *sink) {
  td_rows_clear(&sink->rows);
  sink->extras.size = sink->batch_samples.count = 0;
  if (td_strings_need_sweep(&sink->tables.strings)) {
    td_nesting_hold_strings(sink, true);
    td_strings_sweep(&sink->tables.strings);
    td_nesting_hold_strings(sink, false);
  }
  td_nesting_give_leaf(sink);
}
