/* Trace Event JSON: an object with "traceEvents", an array of events, or events one after another. */
#include <stdio.h>

#include "formats/json/event_list.h"
#include "formats/json/extra.h"
#include "formats/perfetto/systrace.h"
#include "syntax/json_args.h"
#include "syntax/json_file.h"
#include "syntax/json_number.h"
#include "syntax/json_probe.h"

/* An object at the top level is taken for an event if "ph" or its end comes this early, and before any
 * "traceEvents". */
#define LOOK_AHEAD_BYTES (1 << 20)
/* Events can go on, as in files that were joined, unless this much else has come since the last. Then
 * consumers are told that no event follows, so that they need not hold the rest. */
#define MAX_MIB_BETWEEN_EVENTS 8
/* A top-level member of unknown meaning counts as data if it is larger. */
#define MAX_REMARK_BYTES 1024

typedef enum json_stage { AT_TOP, IN_EVENTS, AMONG_MEMBERS, IN_EXTRA, AT_END } json_stage;

typedef struct json_document {
  td_json_file file;
  td_json_events events;
  td_json_extra extra;
  td_systrace *systrace; /* NULL until there is such text to read. */
  json_stage stage;
  bool is_last_input;
  bool is_in_object;   /* The one that has, or should have, "traceEvents". */
  bool has_list;       /* Of events, even if it is empty. */
  uint64_t events_end; /* A position in the text. */
  uint64_t member_start;
  uint64_t member_allowance; /* If the member is larger, it counts as data that is not shown. */
  char member_loss[80];
} json_document;

static bool is_far_behind_events(const json_document *document) {
  return document->has_list &&
         td_json_file_position(&document->file) - document->events_end > MAX_MIB_BETWEEN_EVENTS << 20;
}

static td_json_pause start_events(json_document *document, const uint8_t *at) {
  td_json_source *source = &document->file.source;
  if (is_far_behind_events(document)) {
    td_input_warn(source->input, TD_CODE_LIMIT, source->offset_of(source, at),
                  "the rest is skipped: it lies more than %d MiB behind the last event",
                  MAX_MIB_BETWEEN_EVENTS);
    return TD_JSON_STUCK;
  }
  source->reader.place = (td_json_place){.at = at};
  document->stage = IN_EVENTS;
  return TD_JSON_FINISHED;
}

/* After a fault outside the events, which has been reported. */
static td_json_pause look_for_events(json_document *document, td_json_token fault) {
  if (fault == TD_JSON_TOO_DEEP || is_far_behind_events(document)) return TD_JSON_STUCK;
  document->events.is_lost = true;
  return start_events(document, document->file.source.reader.fault);
}

typedef enum object_kind { UNDECIDED, EVENT, CONTAINER } object_kind;

static object_kind classify_object(td_json_reader *reader, const uint8_t *start) {
  td_json_resume_object(reader, start + 1, false);
  for (;;) {
    bool is_member = reader->place.depth == 1;
    td_json_token token = td_json_next(reader);
    const uint8_t *reached = td_json_is_fault(token) ? reader->fault : reader->place.at;
    if (reached - start >= LOOK_AHEAD_BYTES) return CONTAINER;
    if (token == TD_JSON_MORE) return UNDECIDED;
    if (td_json_is_fault(token) || reader->place.depth == 0) return EVENT;
    if (is_member && td_bytes_equal(reader->key, TD_LITERAL("traceEvents"))) return CONTAINER;
    if (is_member && td_bytes_equal(reader->key, TD_LITERAL("ph"))) return EVENT;
  }
}

static td_json_pause start_members(json_document *document) {
  td_json_reader *reader = &document->file.source.reader;
  td_json_resume_object(reader, reader->place.at + 1, false);
  document->is_in_object = true;
  document->stage = AMONG_MEMBERS;
  return TD_JSON_FINISHED;
}

static td_json_pause read_top(json_document *document) {
  td_json_reader *reader = &document->file.source.reader;
  const uint8_t *at = td_json_skip_separators(reader->place.at);
  object_kind kind = *at == '{' ? classify_object(reader, at) : at == reader->end ? UNDECIDED : EVENT;
  reader->place.at = at;
  if (kind == UNDECIDED) return TD_JSON_NEEDS_TEXT;
  if (kind == CONTAINER) return start_members(document);
  td_json_pause pause = start_events(document, at + (*at == '['));
  document->has_list |= *at == '[';
  return pause;
}

/* The trace before it has left its list of events open. */
static td_json_pause start_next_trace(json_document *document) {
  td_json_source *source = &document->file.source;
  if (document->is_in_object && !document->events.is_lost) {
    td_json_warn(source, TD_CODE_DAMAGED, source->reader.place.at,
                 "a trace is cut short, and another follows it", "");
  }
  document->events.is_lost = false;
  document->events.inner_lists = 0;
  return start_members(document);
}

static td_json_pause read_events(json_document *document) {
  td_json_reader *reader = &document->file.source.reader;
  td_json_pause pause = td_json_read_events(&document->events);
  document->events_end = td_json_file_position(&document->file);
  if (pause == TD_JSON_NEXT_TRACE) return start_next_trace(document);
  if (pause != TD_JSON_FINISHED) return pause;
  if (document->is_in_object) td_json_resume_object(reader, reader->place.at, true);
  document->stage = document->is_in_object ? AMONG_MEMBERS : AT_TOP;
  document->has_list = true;
  return pause;
}

/* tracedrop's own output says where its times count from. Returns false if the value is no such time. */
static bool take_origin(const td_json_source *source, td_json_token token) {
  const td_json_reader *reader = &source->reader;
  int64_t ns;
  if (token != TD_JSON_STRING && token != TD_JSON_NUMBER) return false;
  if (!td_json_to_int(reader->text, &ns)) return false;
  if (ns != 0) td_sink_state_zero(source->sink, ns);
  int64_t *stated = &source->sink->stated_origin_ns;
  if (*stated == 0) *stated = td_clamp_time(ns);
  if (*stated != td_clamp_time(ns)) {
    td_json_warn(source, TD_CODE_NOTICE, reader->value_at,
                 "this \"originNs\" differs from an earlier one, and is ignored", "");
  }
  return true;
}

/* PyTorch and VizTracer say in nanoseconds since 1970 where their times count from, and Clang in
 * microseconds. */
static void note_zero(const td_json_source *source, td_json_token token) {
  const td_json_reader *reader = &source->reader;
  bool is_in_micros = td_bytes_equal(reader->key, TD_LITERAL("beginningOfTime"));
  int64_t zero;
  if (!is_in_micros && !td_bytes_equal(reader->key, TD_LITERAL("baseTimeNanoseconds"))) return;
  if (token != TD_JSON_NUMBER || !td_json_scale(reader->text, is_in_micros ? TD_MICROS : TD_NANOS, &zero))
    return;
  td_sink_state_zero(source->sink, zero);
}

static void start_extra(json_document *document, td_json_token token) {
  static const char descriptions[] =
      " metadata otherData file_info viztracer_metadata deviceProperties distributedInfo stackFrames ";
  td_bytes key = document->file.source.reader.key;
  td_stack_samples *stacks = document->events.stacks;
  bool has_samples = token == TD_JSON_ARRAY && td_bytes_equal(key, TD_LITERAL("samples"));
  bool has_frames = token == TD_JSON_OBJECT && td_bytes_equal(key, TD_LITERAL("stackFrames"));
  document->extra.walk = stacks && (has_samples || has_frames) ? &stacks->walk : NULL;
  td_json_source *source = &document->file.source;
  bool has_systrace = source->sink->wants_samples &&
                      (token == TD_JSON_STRING || token == TD_JSON_STRING_PIECE) &&
                      td_bytes_equal(key, TD_LITERAL("systemTraceEvents"));
  if (has_systrace && !document->systrace)
    document->systrace = td_systrace_new(source->spool.heap, source->sink, source->input);
  document->extra.systrace = has_systrace ? document->systrace : NULL;
  document->extra.is_dropped = (stacks && has_samples) || has_systrace;

  bool is_data = td_ends_with(key, TD_LITERAL("TraceEvents")) || td_ends_with(key, TD_LITERAL("AsString"));
  document->member_allowance = has_samples || has_systrace || td_is_listed(descriptions, key) ? UINT64_MAX
                               : is_data                                                      ? strlen("null")
                                         : MAX_REMARK_BYTES;
  document->member_start =
      td_json_file_position(&document->file) -
      (size_t)(document->file.source.reader.place.at - document->file.source.reader.value_at);
  snprintf(document->member_loss, sizeof document->member_loss, "bytes of \"%.*s\"",
           (int)TD_MIN(key.size, 64), (const char *)key.data);
  td_json_extra_start(&document->extra, key, 1, token);
  document->stage = IN_EXTRA;
}

static void end_extra(json_document *document) {
  uint64_t size = td_json_file_position(&document->file) - document->member_start;
  if (size > document->member_allowance)
    td_sink_lose(document->file.source.sink, TD_LOSS_UNSHOWN, document->member_loss, size);
  document->stage = AMONG_MEMBERS;
}

static td_json_pause read_member(json_document *document) {
  td_json_source *source = &document->file.source;
  td_json_reader *reader = &source->reader;
  if (source->sink->rows.batch.length > 0) return TD_JSON_SINK_FULL;
  td_json_token token = td_json_next_piece(reader);
  if (token == TD_JSON_MORE) return TD_JSON_NEEDS_TEXT;
  if (td_json_is_fault(token)) {
    td_json_warn_of_fault(source, token);
    return look_for_events(document, token);
  }
  if (token == TD_JSON_OBJECT_END) {
    document->is_in_object = false;
    document->stage = AT_TOP;
    return TD_JSON_FINISHED;
  }
  if (td_bytes_equal(reader->key, TD_LITERAL("traceEvents"))) {
    if (token != TD_JSON_ARRAY) {
      td_json_warn(source, TD_CODE_DAMAGED, reader->value_at, "\"traceEvents\" is not an array", "");
      return TD_JSON_STUCK;
    }
    document->events.is_unproven = false;
    return start_events(document, reader->place.at);
  }
  if (td_bytes_equal(reader->key, TD_LITERAL("originNs")) && take_origin(source, token))
    return TD_JSON_FINISHED;
  if (td_bytes_equal(reader->key, TD_LITERAL("sourceLocations")) && token == TD_JSON_BOOL &&
      reader->text.data[0] == 't') {
    td_sink_recording(source->sink)->args_are_sites = true;
    return TD_JSON_FINISHED;
  }
  note_zero(source, token);
  start_extra(document, token);
  return TD_JSON_FINISHED;
}

static td_json_pause read_extra(json_document *document) {
  td_json_token fault;
  td_json_pause pause = td_json_extra_copy(&document->extra, &fault);

  if (document->is_last_input && !document->systrace && is_far_behind_events(document))
    document->file.source.sink->events_are_over = true;
  if (pause == TD_JSON_FINISHED) end_extra(document);
  return pause == TD_JSON_STUCK ? look_for_events(document, fault) : pause;
}

/* Never returns TD_JSON_FINISHED, since more values can follow. */
static td_json_pause read_text(void *state) {
  json_document *document = state;
  td_json_pause pause = TD_JSON_FINISHED;
  while (pause == TD_JSON_FINISHED) {
    if (document->systrace && !td_systrace_read(document->systrace, false)) return TD_JSON_SINK_FULL;
    pause = document->stage == AT_TOP          ? read_top(document)
            : document->stage == IN_EVENTS     ? read_events(document)
            : document->stage == AMONG_MEMBERS ? read_member(document)
                                               : read_extra(document);
  }
  return pause;
}

static void judge_end(const json_document *document) {
  const td_json_source *source = &document->file.source;
  const td_json_events *events = &document->events;
  bool is_in_value = td_json_pending(source) > 0;
  if (is_in_value && document->stage == IN_EVENTS && !events->is_lost)
    td_sink_lose(source->sink, TD_LOSS_UNREADABLE, "events", 1);
  if (is_in_value || (document->is_in_object && !events->is_lost)) {
    td_json_warn(source, TD_CODE_DAMAGED, td_json_skip_separators(source->reader.place.at),
                 "the file is cut short: it ends inside %s",
                 document->stage != IN_EVENTS ? "the outermost object"
                 : is_in_value                ? "an event"
                                              : "\"traceEvents\"");
  } else if (events->is_unproven && (events->has_skipped_unproven || !document->has_list)) {
    td_input_warn(source->input, TD_CODE_UNKNOWN_FORMAT, TD_NO_OFFSET,
                  "this JSON is not a trace: it has no \"traceEvents\", and no object with a \"ph\"");
  }
}

static void finish_json(void *state) {
  json_document *document = state;
  td_json_extra_close(&document->extra);
  td_json_finish_events(&document->events);
  if (document->events.v8) td_v8_in_trace_finish(document->events.v8);
  if (document->events.stacks) td_stack_samples_finish(document->events.stacks);
}

static td_step read_json(void *state) {
  json_document *document = state;
  if (document->stage != AT_END) {
    td_step step = td_json_file_read(&document->file, read_text, document);
    if (step != TD_STEP_DONE) return step;
    if (document->file.is_used_up) judge_end(document);
    document->stage = AT_END;
  }
  if (document->systrace && !td_systrace_read(document->systrace, true)) return TD_STEP_YIELD;
  finish_json(document);
  return TD_STEP_DONE;
}

static void *open_json(const td_format_context *context) {
  json_document *document = TD_NEW(context->heap, json_document);
  td_json_file_open(&document->file, context);
  document->file.source.may_be_joined = true;
  document->events = (td_json_events){.source = &document->file.source, .is_unproven = true};
  if (context->sink->wants_samples) {
    document->events.v8 = td_v8_in_trace_new(context->heap, &document->file.source);
    document->events.stacks = td_stack_samples_new(context->heap, &document->file.source);
  }
  document->extra.source = &document->file.source;
  document->is_last_input = context->is_last_input;
  return document;
}

static td_sniff sniff_json(const td_head *head) {
  return td_json_sniff(head, TD_TRACE_EVENTS);
}

/* Node.js rotates its logs: NAME.N.log. */
static td_bytes log_of(td_bytes path) {
  return td_path_before_number(path, TD_LITERAL(".log"));
}

const td_format td_json_format = {.name = "json",
                                  .title = "Trace Event JSON",
                                  .file_names = ".json",
                                  .has_loose_slices = true,
                                  .states_zero_late = true,
                                  .sniff = sniff_json,
                                  .part_of = log_of,
                                  .open = open_json,
                                  .read = read_json,
                                  .stop = finish_json};
