/* A TrackEvent: the begin or end of a slice, an instant or a counter's value, and what comes with it. */
#include "formats/perfetto/reader.h"
#include "syntax/perfetto_fields.h"

typedef struct event_parts {
  uint64_t type;
  uint64_t track;
  uint64_t legacy_us;
  uint32_t legacy_time_field;
  uint64_t value;
  bool is_value_double;
  bool has_track;
  bool has_flows;
  uint32_t category_count;
  td_bytes legacy;
  pf_list extra_values[2];
  pf_list extra_tracks[2];
} event_parts;

static TD_NOINLINE td_string join_categories(pf_trace *trace, td_string first, td_string second) {
  trace->text.size = 0;
  td_buffer_add(&trace->text, td_strings_get(trace->strings, first));
  TD_PUT(&trace->text, ",");
  td_buffer_add(&trace->text, td_strings_get(trace->strings, second));
  return td_intern(trace->strings, td_buffer_bytes(&trace->text));
}

TD_INLINE void add_category(pf_reader *reader, event_parts *parts, td_label *label, td_string category) {
  enum { MAX_CATEGORIES = 32 };
  if (!category || parts->category_count++ >= MAX_CATEGORIES) return;
  label->cat = label->cat ? join_categories(reader->trace, label->cat, category) : category;
}

static bool read_location(pf_reader *reader, const td_pb_field *field, td_label *label) {
  pf_entry own = {0};
  pf_entry *location = &own;
  if (field->tag == PF_VARINT(EVENT_LOCATION_ID)) {
    location = pf_find(reader->sequence, PF_LOCATIONS, field->value);
  } else if (!td_pf_read_location(reader, field->bytes, &own)) {
    return false;
  }
  if (location && !label->site) label->site = td_pf_use_location(reader, location);
  return true;
}

static bool is_flow_field(uint32_t number) {
  return number == EVENT_FLOW || number == EVENT_LAST_OF_FLOW || number == EVENT_OLD_FLOW ||
         number == EVENT_OLD_LAST_OF_FLOW;
}

static TD_NOINLINE bool read_rare_field(pf_reader *reader, td_pb_field field, event_parts *parts,
                                        td_label *label) {
  switch (field.tag) {
    case PF_VARINT(EVENT_DELTA_US):
    case PF_VARINT(EVENT_ABSOLUTE_US):
      parts->legacy_time_field = TD_PB_NUMBER(field.tag);
      parts->legacy_us = field.value;
      return true;
    case PF_COUNTED(EVENT_CATEGORY): {
      td_pb_reader ids = td_pb_read(field.bytes);
      for (uint64_t id; td_pb_next_varint(&ids, &id);)
        add_category(reader, parts, label, pf_text(reader->sequence, PF_CATEGORIES, id));
      return !ids.fault;
    }
    case PF_COUNTED(EVENT_CATEGORY_TEXT):
      add_category(reader, parts, label, td_sink_string(reader->sink, field.bytes));
      return true;
    case PF_COUNTED(EVENT_NAME_TEXT):
      label->name = td_sink_string(reader->sink, field.bytes);
      return true;
    case PF_COUNTED(EVENT_LEGACY):
      parts->legacy = field.bytes;
      return true;
    case PF_COUNTED(EVENT_LOG):
      return td_pf_read_log_message(reader, field.bytes);
    case PF_COUNTED(EVENT_LOCATION):
    case PF_VARINT(EVENT_LOCATION_ID):
      return read_location(reader, &field, label);
    case PF_VARINT(EVENT_INTEGER):
    case PF_FIXED64(EVENT_DOUBLE):
      parts->value = field.value;
      parts->is_value_double = field.tag == PF_FIXED64(EVENT_DOUBLE);
      return true;
    default:
      break;
  }
  uint32_t number = TD_PB_NUMBER(field.tag);
  if (number == EVENT_EXTRA_INTEGERS || number == EVENT_EXTRA_DOUBLES) {
    bool is_double = number == EVENT_EXTRA_DOUBLES;
    td_pf_add_to_list(&parts->extra_values[is_double], &field, is_double);
  } else if (number == EVENT_INTEGER_TRACKS || number == EVENT_DOUBLE_TRACKS) {
    td_pf_add_to_list(&parts->extra_tracks[number == EVENT_DOUBLE_TRACKS], &field, false);
  } else if (is_flow_field(number)) {
    parts->has_flows = true;
  } else {
    reader->trace
        ->losses[TD_PB_WIRE_TYPE(field.tag) == TD_PB_COUNTED || number > EVENT_LOG ? PF_TYPED_ARGS
                                                                                   : PF_THREAD_COUNTERS]++;
  }
  return true;
}

/* Also gives the event its label, and appends its args. */
TD_INLINE bool split(pf_reader *reader, td_bytes message, event_parts *parts, td_label *label) {
  td_pb_reader fields = td_pb_read(message);
  for (td_pb_field field; td_pb_next(&fields, &field);) {
    switch (field.tag) {
      case PF_VARINT(EVENT_TYPE):
        parts->type = field.value;
        break;
      case PF_VARINT(EVENT_TRACK):
        parts->track = field.value;
        parts->has_track = true;
        break;
      case PF_VARINT(EVENT_NAME):
        label->name = pf_text(reader->sequence, PF_EVENT_NAMES, field.value);
        break;
      case PF_VARINT(EVENT_CATEGORY):
        add_category(reader, parts, label, pf_text(reader->sequence, PF_CATEGORIES, field.value));
        break;
      case PF_VARINT(EVENT_EXTRA_INTEGERS): {
        pf_list *list = &parts->extra_values[PF_INTEGERS];
        if (list->count < PF_MAX_EXTRAS) list->at[list->count++] = field.value;
        break;
      }
      case PF_COUNTED(EVENT_ANNOTATION):
        if (!td_pf_read_annotation(reader, field.bytes)) return false;
        break;
      case PF_COUNTED(EVENT_POSTED_TASK):
        if (!td_pf_read_posted_task(reader, field.bytes)) return false;
        break;
      default:
        if (!read_rare_field(reader, field, parts, label)) return false;
    }
  }
  return !fields.fault;
}

/* Returns false if the delta has nothing to add to. */
static bool read_legacy_time(pf_reader *reader, const event_parts *parts) {
  pf_sequence *sequence = reader->sequence;
  uint64_t us = parts->legacy_us;
  if (parts->legacy_time_field == EVENT_DELTA_US) {
    if (!sequence->is_valid || !sequence->thread) return false;
    sequence->has_legacy_deltas = true;
    us = sequence->reference_us += us;
  }
  reader->ts = td_clamp_time((int64_t)(us * 1000));
  pf_convert(&reader->clocks, td_pf_clock(&reader->clocks, 0, PF_MONOTONIC), &reader->ts);
  return true;
}

static TD_NOINLINE void add_value(pf_reader *reader, pf_event event, uint64_t bits, bool is_double) {
  double real = td_load_f64((const uint8_t *)&bits);
  if (event.track->is_incremental) {
    pf_sum *sum = td_pf_sum(reader, event.track);
    if (is_double) real = sum->real += real;
    if (!is_double) bits = sum->integer += bits;
  }
  if (is_double) {
    td_args_double(td_sink_args(reader->sink), TD_KEY("value"), real);
  } else {
    td_args_int(td_sink_args(reader->sink), TD_KEY("value"), (int64_t)bits);
  }
  event.ph = PF_VALUE;
  td_pf_add(reader->trace, &event);
}

TD_INLINE void add_extra_values(pf_reader *reader, const event_parts *parts, int type) {
  const pf_list *values = &parts->extra_values[type];
  const pf_list *tracks = &parts->extra_tracks[type];
  if (tracks->count == 0) tracks = &reader->sequence->defaults.extra_tracks[type];
  for (uint32_t i = 0; i < TD_MIN(values->count, tracks->count); i++) {
    pf_track *track = pf_track_of(reader->trace, tracks->at[i]);
    if (track->is_built_in) {
      reader->trace->losses[PF_THREAD_COUNTERS]++;
    } else {
      add_value(reader, (pf_event){.ts = reader->ts, .track = track}, values->at[i], type == PF_DOUBLES);
    }
  }
}

/* Those that go on come first, since one event can end a flow that it is also a step of. */
static TD_NOINLINE void add_flows(pf_reader *reader, td_bytes message, pf_event point, bool are_ends) {
  point.ph = are_ends ? PF_FLOW_END : PF_FLOW;
  point.dur = 0;
  td_pb_reader fields = td_pb_read(message);
  for (td_pb_field field; td_pb_next(&fields, &field);) {
    bool is_fixed = TD_PB_NUMBER(field.tag) == (are_ends ? EVENT_LAST_OF_FLOW : EVENT_FLOW);
    if (!is_fixed && !td_pb_has_varints(&field, are_ends ? EVENT_OLD_LAST_OF_FLOW : EVENT_OLD_FLOW)) continue;
    td_pb_reader ids = td_pb_read(field.bytes);
    while ((is_fixed ? td_pb_next_fixed64 : td_pb_next_varint)(&ids, &point.key))
      td_pf_add(reader->trace, &point);
  }
}

TD_INLINE void find_place(pf_reader *reader, const event_parts *parts, pf_event *event) {
  const pf_sequence *sequence = reader->sequence;
  uint64_t uuid = parts->has_track ? parts->track : sequence->defaults.track;
  if (uuid) {
    event->track = pf_track_of(reader->trace, uuid);
  } else if (sequence->thread && (!parts->has_track || !parts->type)) {
    event->thread = sequence->thread;
  } else {
    event->track = pf_track_of(reader->trace, 0);
  }
}

TD_INLINE bool read_event(pf_reader *reader, td_bytes message) {
  static const uint8_t phases[] = {
      [PERFETTO_BEGIN] = 'B', [PERFETTO_END] = 'E', [PERFETTO_INSTANT] = 'i', [PERFETTO_COUNTER] = PF_VALUE};
  event_parts parts;
  memset(&parts, 0, offsetof(event_parts, extra_values));
  parts.extra_values[0].count = parts.extra_values[1].count = parts.extra_tracks[0].count =
      parts.extra_tracks[1].count = 0;
  pf_event event = {0};
  if (TD_UNLIKELY(!split(reader, message, &parts, &event.label))) return false;
  if (TD_UNLIKELY(parts.legacy_time_field)) reader->has_time = read_legacy_time(reader, &parts);
  event.ts = reader->has_time ? reader->ts : 0;
  event.ph = parts.type < TD_COUNT(phases) ? phases[parts.type] : 0;
  find_place(reader, &parts, &event);
  if (parts.legacy.data && !td_pf_read_legacy(reader, parts.legacy, &event)) return false;
  if (TD_UNLIKELY(event.ph == 'M')) return true;
  if (TD_UNLIKELY(!reader->has_time || !event.ph)) {
    reader->trace->losses[event.ph ? PF_TIMELESS : PF_OTHER_PHASES]++;
    if (!reader->has_time) return true;
    td_sink_drop_args(reader->sink);
  } else if (TD_UNLIKELY(event.ph == PF_VALUE)) {
    td_sink_drop_args(reader->sink);
    if (!event.track) event.track = pf_track_of(reader->trace, 0);
    add_value(reader, event, parts.value, parts.is_value_double);
  } else {
    td_pf_add(reader->trace, &event);
    if (parts.has_flows) add_flows(reader, message, event, false);
    if (parts.has_flows) add_flows(reader, message, event, true);
  }
  reader->clocks.is_own_fixed = true;
  add_extra_values(reader, &parts, PF_INTEGERS);
  if (TD_UNLIKELY(parts.extra_values[PF_DOUBLES].count > 0)) add_extra_values(reader, &parts, PF_DOUBLES);
  return true;
}

static TD_NOINLINE bool read_any_event(pf_reader *reader, td_bytes message) {
  bool is_sound = read_event(reader, message);
  td_sink_drop_args(reader->sink);
  return is_sound;
}

static TD_NOINLINE void check_defaults(pf_reader *reader, pf_defaults *defaults) {
  pf_trace *trace = reader->trace;
  const pf_list *extras = &defaults->extra_tracks[PF_INTEGERS];
  defaults->checked_at = trace->descriptor_count;
  defaults->stack = td_pf_open_stack(trace, pf_track_of(trace, defaults->track));
  defaults->starts_with_built_in = extras->count > 0 && pf_track_of(trace, extras->at[0])->is_built_in;
  reader->clocks.is_own_fixed = true;
}

/* Whether the rest of an event is nothing but args. */
TD_INLINE bool has_only_args(td_pb_reader fields) {
  for (td_bytes part; td_pb_take_bytes(&fields, EVENT_ANNOTATION, &part) ||
                      td_pb_take_bytes(&fields, EVENT_POSTED_TASK, &part);)
    continue;
  return fields.at == fields.end;
}

static bool read_args(pf_reader *reader, td_pb_reader fields) {
  for (td_bytes part; fields.at != fields.end;) {
    bool is_sound =
        td_pb_take_bytes(&fields, EVENT_ANNOTATION, &part)
            ? td_pf_read_annotation(reader, part)
            : td_pb_take_bytes(&fields, EVENT_POSTED_TASK, &part) && td_pf_read_posted_task(reader, part);
    if (!is_sound) return false;
  }
  return true;
}

/* Most are a begin or an end on their sequence's thread, with the thread's time as an extra counter. */
bool td_pf_read_track_event(pf_reader *reader, td_bytes message) {
  td_sink *sink = reader->sink;
  pf_sequence *sequence = reader->sequence;
  pf_defaults *defaults = &sequence->defaults;
  td_pb_reader fields = td_pb_read(message);
  uint64_t type, extra, category, name;
  if (TD_UNLIKELY(!td_pb_take_uint(&fields, EVENT_TYPE, &type) || !reader->has_time))
    return read_any_event(reader, message);
  if (TD_UNLIKELY(defaults->checked_at != reader->trace->descriptor_count)) check_defaults(reader, defaults);
  td_stack *stack = defaults->stack;
  bool has_extra = defaults->starts_with_built_in && td_pb_take_uint(&fields, EVENT_EXTRA_INTEGERS, &extra);
  if (TD_UNLIKELY(!stack)) return read_any_event(reader, message);

  if (type == PERFETTO_END && fields.at == fields.end && stack->top != 0 &&
      stack->frames.at[stack->top].start <= reader->ts) {
    td_sink_end(sink, stack, reader->ts);
  } else if (type == PERFETTO_BEGIN && td_pb_take_uint(&fields, EVENT_CATEGORY, &category) &&
             td_pb_take_uint(&fields, EVENT_NAME, &name) && has_only_args(fields)) {
    if (fields.at != fields.end && !read_args(reader, fields)) {
      td_sink_drop_args(sink);
      return false;
    }
    td_label label = {pf_text(sequence, PF_EVENT_NAMES, name), pf_text(sequence, PF_CATEGORIES, category), 0};
    td_sink_begin(sink, stack, reader->ts, label);
  } else {
    return read_any_event(reader, message);
  }
  reader->trace->losses[PF_THREAD_COUNTERS] += has_extra;
  return true;
}
