#include "formats/json/event_list.h"

#include "base/decimal.h"
#include "formats/json/event.h"
#include "syntax/json_args.h"

/* An event that is cut off takes in the start of the next before its fault shows. The search for that one
 * goes back this far, and no further, so that it stays linear. */
#define LOOK_BACK_BYTES 256

uint32_t td_json_track(td_json_events *events, td_id pid, td_id tid) {
  td_sink *sink = events->source->sink;
  bool are_numbers = pid.present && !pid.text && tid.present && !tid.text;
  bool is_small_negative = tid.number < 0 && tid.number >= INT32_MIN;
  uint32_t track = events->renumbers_threads && are_numbers && !is_small_negative
                       ? td_sink_thread(sink, pid.number, (uint64_t)tid.number)
                       : td_tables_thread(&sink->tables, td_tables_process(&sink->tables, pid), tid);
  events->has_track = are_numbers;
  events->track = track;
  events->pid = pid.number;
  events->tid = tid.number;
  return track;
}

TD_INLINE bool is_number(td_id id, int64_t number) {
  return id.present && !id.text && id.number == number;
}

/* Whether an event with no tid belongs to a thread, as those of uftrace's main thread do. */
static bool needs_thread(const td_sink *sink, const td_json_record *record) {
  td_bytes args = td_sink_pending_args(sink);
  td_arg scope;
  switch (record->ph) {
    case 'X':
    case 'B':
    case 'E':
    case 's':
    case 't':
    case 'f':
      return true;
    case 'i':
    case 'I':
      return !td_args_find_field(&args, "s", &scope) || scope.type != TD_ARG_TEXT ||
             td_bytes_equal(scope.text, TD_LITERAL("t"));
    case 'M':
      return td_starts_with(td_tables_string(&sink->tables, record->name), TD_LITERAL("thread_"));
    default:
      return false;
  }
}

static TD_NOINLINE uint32_t track_of(td_json_events *events, const td_json_record *record) {
  td_sink *sink = events->source->sink;
  if (record->tid.present || needs_thread(sink, record))
    return td_json_track(events, record->pid, record->tid);
  return td_tables_process(&sink->tables, record->pid);
}

/* A series has no point where its value is NaN or infinite. */
static TD_NOINLINE void drop_values_not_finite(td_sink *sink, td_row *row) {
  td_bytes rest = td_sink_pending_args(sink);
  td_buffer *args = td_sink_args(sink);
  td_sink_drop_args(sink);
  const uint8_t *start = rest.data;
  for (td_arg arg; td_args_next(&rest, &arg); start = rest.data) {
    td_args_skip(&rest, &arg);
    if (arg.type == TD_ARG_DOUBLE && !arg.is_field) {
      row->flags |= TD_ROW_EMPTY_ARGS;
    } else {
      memmove(args->data + args->size, start, (size_t)(rest.data - start));
      args->size += (size_t)(rest.data - start);
    }
  }
}

static TD_NOINLINE void name_track(td_sink *sink, const td_row *row) {
  td_tables *tables = &sink->tables;
  td_bytes kind = td_tables_string(tables, row->name);
  uint32_t process = tables->tracks.at[row->track].process;
  bool names_process = td_bytes_equal(kind, TD_LITERAL("process_name"));
  bool names_thread = td_bytes_equal(kind, TD_LITERAL("thread_name"));
  td_bytes args = td_sink_pending_args(sink);
  td_arg name;
  if ((names_process || names_thread) && td_args_find(&args, "name", &name) && name.type == TD_ARG_TEXT)
    td_tables_rename(tables, names_process ? process : row->track, td_sink_string(sink, name.text));
}

static TD_NOINLINE void keep_dur_as_field(td_sink *sink, int64_t ns) {
  uint8_t text[TD_NUMBER_ROOM];
  td_args_json_number(td_sink_args(sink), TD_FIELD("dur"),
                      td_bytes_between(text, td_format_micros(text, ns)));
}

static TD_NOINLINE void warn_of_time(const td_json_source *source, const uint8_t *at, bool is_clamped) {
  td_json_warn(source, is_clamped ? TD_CODE_LIMIT : TD_CODE_NOTICE, at,
               is_clamped ? "times beyond 146 years are cut to that; %s"
                          : "times that are not numbers cannot be shown; %s",
               "\"ts\" and \"dur\" have to be microseconds");
}

static TD_NOINLINE bool take_samples(td_json_events *events, td_row row, const uint8_t *start) {
  bool is_taken = td_v8_in_trace_take(events->v8, &row, start) ||
                  (row.ph == 'P' && td_stack_samples_take(events->stacks, start));
  if (is_taken) td_sink_drop_args(events->source->sink);
  return is_taken;
}

TD_INLINE void add_event(td_json_events *events, const td_json_record *record, const uint8_t *start) {
  td_sink *sink = events->source->sink;
  td_row row = {.ph = record->ph,
                .flags = record->flags,
                .name = record->name,
                .cat = record->cat,
                .ts = record->ts,
                .dur = record->dur};
  bool is_on_same_track =
      events->has_track && is_number(record->pid, events->pid) && is_number(record->tid, events->tid);
  row.track = is_on_same_track ? events->track : track_of(events, record);
  events->mended_count += record->has_bare_quotes;
  if (row.ph != 'X') {
    if (events->v8 && (row.ph == 'P' || (row.ph | 0x20) == 'i') && take_samples(events, row, start)) return;
    if (!(row.flags & TD_ROW_NO_DUR)) keep_dur_as_field(sink, row.dur);
    row.flags &= (uint8_t)~TD_ROW_NO_DUR;
    row.dur = 0;
    if (row.ph == 'M') name_track(sink, &row);
    if (row.ph == 'C') drop_values_not_finite(sink, &row);
  }
  if (TD_UNLIKELY(record->odd_time)) warn_of_time(events->source, record->odd_time, record->is_time_clamped);
  td_sink_add(sink, row);
}

/* Decides on an object where there is reason for doubt. */
static TD_NOINLINE bool passes_as_event(td_json_events *events, const td_json_record *record,
                                        const uint8_t *start) {
  /* Producers write {} so as to need no special case for the last comma. */
  if (*td_json_skip_space(start + 1) == '}') return false;
  if (events->is_lost) {
    /* This may be an object in the args of the damaged event. */
    events->is_lost = !record->ph || (record->flags & TD_ROW_NO_TS && !record->pid.present);
    if (events->is_lost) return false;
  }
  if (events->is_unproven && !record->has_phase) {
    events->has_skipped_unproven = true;
    return false;
  }
  if (events->is_unproven && events->has_skipped_unproven) {
    td_json_warn(events->source, TD_CODE_NOTICE, start, "the values before the first event are skipped", "");
  }
  events->is_unproven = false;
  return true;
}

static TD_NOINLINE td_json_token skip_scalar(td_json_events *events) {
  td_json_reader *reader = &events->source->reader;
  td_json_token token = td_json_next(reader);
  if (td_json_is_fault(token)) return token;
  if (events->is_unproven) {
    events->has_skipped_unproven = true;
  } else {
    td_sink_lose(events->source->sink, TD_LOSS_UNREADABLE, "values that are not events", 1);
    td_json_warn(events->source, TD_CODE_DAMAGED, reader->value_at, "values that are not events are skipped",
                 "");
  }
  return token;
}

/* `*is_event_like` tells a damaged event from other braces in damaged text. */
TD_INLINE td_json_token read_event(td_json_events *events, bool *is_event_like) {
  const uint8_t *start = events->source->reader.place.at;
  td_json_record record;
  td_json_token token = td_json_read_record(events->source, &record);
  bool is_doubtful = !record.has_phase || events->is_lost || events->is_unproven;
  if (token == TD_JSON_OBJECT_END && (!is_doubtful || passes_as_event(events, &record, start))) {
    add_event(events, &record, start);
  } else {
    *is_event_like =
        record.has_phase || record.name || record.cat || record.pid.present || !(record.flags & TD_ROW_NO_TS);
    td_sink_drop_args(events->source->sink);
  }
  return token;
}

static td_json_pause read_events(td_json_events *events, const uint8_t **last_fault) {
  td_json_source *source = events->source;
  td_json_reader *reader = &source->reader;
  while (!td_sink_full(source->sink)) {
    const uint8_t *start = td_json_skip_separators(reader->place.at);
    while (TD_UNLIKELY(events->is_lost) && start < reader->end && *start != '{') start++;
    reader->place = (td_json_place){.at = start};
    if (TD_UNLIKELY(*start == '[' || *start == ']')) {
      reader->place.at++;
      if (*start == ']' && events->inner_lists == 0) return TD_JSON_FINISHED;
      events->inner_lists = *start == '[' ? events->inner_lists + 1 : events->inner_lists - 1;
      continue;
    }

    bool is_event_like = false;
    td_json_token token = *start == '{' ? read_event(events, &is_event_like) : skip_scalar(events);
    if (!td_json_is_fault(token) && token != TD_JSON_ARRAY) continue;
    reader->place = (td_json_place){.at = start};
    if (token == TD_JSON_ARRAY) return TD_JSON_NEXT_TRACE;
    if (token == TD_JSON_MORE) return TD_JSON_NEEDS_TEXT;
    td_json_warn_of_fault(source, token);
    /* The search for the next event can come upon an object in the args of this one, with the same fault. */
    events->lost_count += events->is_lost ? is_event_like && reader->fault > *last_fault : *start == '{';
    *last_fault = TD_MAX(*last_fault, reader->fault);
    if (token == TD_JSON_TOO_DEEP) return TD_JSON_STUCK;
    events->is_lost = true;
    reader->place.at = reader->fault - start > LOOK_BACK_BYTES ? reader->fault - LOOK_BACK_BYTES : start + 1;
  }
  return TD_JSON_SINK_FULL;
}

td_json_pause td_json_read_events(td_json_events *events) {
  const td_json_place *place = &events->source->reader.place;
  const uint8_t *last_fault = place->at + events->fault_ahead;
  td_json_pause pause = read_events(events, &last_fault);
  events->fault_ahead =
      pause <= TD_JSON_SINK_FULL && last_fault > place->at ? (size_t)(last_fault - place->at) : 0;
  return pause;
}

void td_json_finish_events(const td_json_events *events) {
  const td_json_source *source = events->source;
  /* The warning of the first fault has said all there is to say of one. */
  if (events->lost_count == 1) td_sink_lose(source->sink, TD_LOSS_UNREADABLE, "events", 1);
  if (events->lost_count > 1)
    td_json_lose(source, events->lost_count, "event", "text that is not valid JSON");
  if (events->mended_count > 0) {
    td_input_warn(source->input, TD_CODE_NOTICE, TD_NO_OFFSET,
                  "%llu %s had bare quotes in %s, which are read as part of it",
                  (unsigned long long)events->mended_count, events->mended_count == 1 ? "event" : "events",
                  events->mended_count == 1 ? "its name" : "the name");
  }
}
