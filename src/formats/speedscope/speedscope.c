/* speedscope's own format: a table of frames, and profiles that are weighted stacks or events that open and
 * close. */
#include <math.h>

#include "formats/speedscope/reader.h"
#include "syntax/json_number.h"
#include "syntax/json_probe.h"

#define EVENTS_BETWEEN_PAUSES 8192

enum {
  ROOT = TD_JSON_FIRST_SPOT,
  TITLE,
  EXPORTER,
  SHARED,
  FRAMES,
  FRAME,
  FRAME_NAME,
  FRAME_FILE,
  FRAME_LINE,
  PROFILES,
  PROFILE, /* The rest lie inside a profile. */
  PROFILE_NAME,
  UNIT,
  STACKS,
  STACK,
  STACK_FRAME,
  WEIGHTS,
  WEIGHT,
  EVENTS,
  EVENT,
  EVENT_TYPE,
  EVENT_FRAME,
  EVENT_AT
};

static const td_json_rule rules[] = {{TD_JSON_TOP, TD_ANY_KEY, TD_AN_OBJECT, ROOT},
                                     {ROOT, TD_MEMBER("name"), TD_A_STRING, TITLE},
                                     {ROOT, TD_MEMBER("exporter"), TD_A_STRING, EXPORTER},
                                     {ROOT, TD_MEMBER("shared"), TD_AN_OBJECT, SHARED},
                                     {ROOT, TD_MEMBER("profiles"), TD_AN_ARRAY, PROFILES},
                                     {SHARED, TD_MEMBER("frames"), TD_AN_ARRAY, FRAMES},
                                     {FRAMES, TD_ANY_KEY, TD_ANY_VALUE, FRAME},
                                     {FRAME, TD_MEMBER("name"), TD_A_STRING, FRAME_NAME},
                                     {FRAME, TD_MEMBER("file"), TD_A_STRING, FRAME_FILE},
                                     {FRAME, TD_MEMBER("line"), TD_A_NUMBER, FRAME_LINE},
                                     {PROFILES, TD_ANY_KEY, TD_AN_OBJECT, PROFILE},
                                     {PROFILE, TD_MEMBER("name"), TD_A_STRING, PROFILE_NAME},
                                     {PROFILE, TD_MEMBER("unit"), TD_A_STRING, UNIT},
                                     {PROFILE, TD_MEMBER("samples"), TD_AN_ARRAY, STACKS},
                                     {PROFILE, TD_MEMBER("weights"), TD_AN_ARRAY, WEIGHTS},
                                     {PROFILE, TD_MEMBER("events"), TD_AN_ARRAY, EVENTS},
                                     {STACKS, TD_ANY_KEY, TD_ANY_VALUE, STACK},
                                     {STACK, TD_ANY_KEY, TD_ANY_VALUE, STACK_FRAME},
                                     {WEIGHTS, TD_ANY_KEY, TD_ANY_VALUE, WEIGHT},
                                     {EVENTS, TD_ANY_KEY, TD_AN_OBJECT, EVENT},
                                     {EVENT, TD_MEMBER("type"), TD_A_STRING, EVENT_TYPE},
                                     {EVENT, TD_MEMBER("frame"), TD_A_NUMBER, EVENT_FRAME},
                                     {EVENT, TD_MEMBER("at"), TD_A_NUMBER, EVENT_AT},
                                     {0}};

static const speedscope_unit units[] = {
    {"none", SPEEDSCOPE_WEIGHT, 1},         {"bytes", SPEEDSCOPE_BYTES, 1},
    {"nanoseconds", SPEEDSCOPE_TIME, 1},    {"microseconds", SPEEDSCOPE_TIME, 1e3},
    {"milliseconds", SPEEDSCOPE_TIME, 1e6}, {"seconds", SPEEDSCOPE_TIME, 1e9}};

static const speedscope_unit *unit_named(const td_json_source *source, td_bytes name) {
  for (size_t i = 0; i < TD_COUNT(units); i++) {
    if (td_bytes_equal(name, td_bytes_of(units[i].name))) return &units[i];
  }
  td_json_warn(source, TD_CODE_NOTICE, source->reader.place.at,
               "a profile has no known unit, so its numbers are plain weights", "");
  return units;
}

static void add_frame(speedscope_reader *reader) {
  if (!reader->frame.name) reader->frame.name = td_sink_pinned(reader->sink, TD_LITERAL("(unknown)"));
  if (!reader->has_frames) TD_PUSH(reader->heap, &reader->frames, reader->frame);
}

static void visit_profile(speedscope_reader *reader, unsigned spot, td_json_token token) {
  const td_json_source *source = &reader->document.file.source;
  speedscope_profile *profile = &TD_LAST(&reader->profiles);
  td_bytes text = source->reader.text;
  double number = token == TD_JSON_NUMBER ? td_json_real(text) : NAN;
  switch (spot) {
    case PROFILE_NAME:
      if (text.size > 0) td_sink_name_track(reader->sink, profile->thread, text);
      break;
    case UNIT:
      if (!profile->unit) profile->unit = unit_named(source, text);
      break;
    case STACK:
      reader->stack =
          token == TD_JSON_ARRAY ? TD_EMPTY_STACK : td_speedscope_child(reader, TD_EMPTY_STACK, TD_NO_INDEX);
      if (token > TD_JSON_ARRAY) TD_PUSH(reader->heap, &profile->stacks, reader->stack);
      break;
    case STACK_FRAME:
      reader->stack = td_speedscope_child(reader, reader->stack, td_index_of(number));
      break;
    case STACK + TD_JSON_END:
      TD_PUSH(reader->heap, &profile->stacks, reader->stack);
      break;
    case WEIGHT:
      TD_PUSH(reader->heap, &profile->weights, number);
      break;
    case EVENT:
      reader->event = (speedscope_event){NAN, TD_NO_INDEX, 0};
      break;
    case EVENT_TYPE:
      reader->event.type = text.size == 1 ? text.data[0] : 0;
      break;
    case EVENT_FRAME:
      reader->event.frame = td_index_of(number);
      break;
    case EVENT_AT:
      reader->event.at = number;
      break;
    case EVENT + TD_JSON_END:
      TD_PUSH(reader->heap, &profile->events, reader->event);
      reader->document.walk.should_pause = profile->events.count % EVENTS_BETWEEN_PAUSES == 0;
      break;
    case PROFILE + TD_JSON_END:
      if (!profile->unit) profile->unit = unit_named(source, (td_bytes){0});
      profile->is_closed = reader->document.walk.should_pause = true;
      break;
    default:
      break;
  }
}

static void visit(void *state, unsigned spot, td_json_token token) {
  speedscope_reader *reader = state;
  td_sink *sink = reader->sink;
  td_bytes text = reader->document.file.source.reader.text;
  switch (spot) {
    case TITLE:
      if (text.size > 0) td_sink_name_track(sink, td_sink_process(sink, reader->pid), text);
      break;
    case EXPORTER:
      td_args_text(&sink->metadata, TD_KEY("exporter"), text);
      reader->has_definition_lines = td_starts_with(text, TD_LITERAL("pyinstrument"));
      break;
    case FRAME:
      reader->frame = (speedscope_frame){0};
      if (token > TD_JSON_ARRAY) add_frame(reader);
      break;
    case FRAME_NAME:
      reader->frame.name = td_sink_pinned(sink, text);
      break;
    case FRAME_FILE:
      if (text.size > 0) reader->frame.file = td_sink_pinned(sink, text);
      break;
    case FRAME_LINE:
      reader->frame.line = td_line_of(td_json_real(text));
      break;
    case FRAME + TD_JSON_END:
      add_frame(reader);
      break;
    case FRAMES + TD_JSON_END:
      reader->has_frames = true;
      break;
    case PROFILE:
      TD_PUSH(reader->heap, &reader->profiles,
              (speedscope_profile){.thread = td_sink_thread(sink, reader->pid, reader->profiles.count + 1)});
      break;
    default:
      if (spot % TD_JSON_END >= PROFILE) visit_profile(reader, spot, token);
      break;
  }
}

static void *open_speedscope(const td_format_context *context) {
  static const td_json_shape shape = {rules, visit, td_speedscope_give};
  speedscope_reader *reader = TD_NEW(context->heap, speedscope_reader);
  td_json_document_open(&reader->document, context, &shape);
  reader->heap = context->heap;
  reader->sink = context->sink;
  reader->pid = td_sink_spare_pid(context->sink);
  reader->last_at = -INFINITY;
  TD_COVER(reader->heap, &reader->highest_frames, TD_EMPTY_STACK);
  return reader;
}

static td_sniff sniff_speedscope(const td_head *head) {
  return td_json_sniff(head, TD_SPEEDSCOPE);
}

const td_format td_speedscope_format = {.name = "speedscope",
                                        .title = "speedscope",
                                        .file_names = ".speedscope.json",
                                        .is_sampled = true,
                                        .sniff = sniff_speedscope,
                                        .open = open_speedscope,
                                        .read = td_json_document_read};
