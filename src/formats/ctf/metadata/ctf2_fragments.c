#include "formats/ctf/metadata/ctf2.h"

static const ctf_type *scope_type(ctf2_parser *parser, const ctf_json *fragment, const char *key) {
  if (!td_ctf_json_get(fragment, key).is_present) return NULL;
  const ctf_type *type = td_ctf2_type(parser, fragment, key, 0);
  if (type->kind != CTF_STRUCT)
    td_ctf_reject(parser->model, parser->offset, "\"%s\" has to be a structure", key);
  return type;
}

/* A hash of the namespace, name and uid. 0 if there is no uid. */
static uint64_t identity_of(const ctf2_parser *parser, const ctf_json *object) {
  static const char *const parts[] = {"namespace", "name", "uid"};
  uint64_t hash = 1;
  ctf_json part;
  for (size_t i = 0; i < TD_COUNT(parts); i++) {
    part = td_ctf2_optional(parser, object, parts[i], TD_ARG_TEXT);
    hash = td_ctf_hash(hash, part.arg.text);
  }
  return part.is_present ? hash : 0;
}

static void add_preamble(ctf2_parser *parser, const ctf_json *fragment) {
  ctf_model *model = parser->model;
  if (td_ctf2_required(parser, fragment, "version", TD_ARG_INT).arg.integer != 2)
    td_fail(model->heap, TD_CODE_VERSION, "the metadata is of a later version than CTF 2");
  ctf_json uuid = td_ctf2_optional(parser, fragment, "uuid", TD_ARG_ARRAY);
  model->has_uuid = uuid.is_present;
  for (size_t i = 0; model->has_uuid && i < sizeof model->uuid; i++) {
    ctf_json byte;
    if (!td_ctf_json_next(&uuid, &byte)) td_ctf_reject(model, parser->offset, "a UUID has to have 16 bytes");
    model->uuid[i] = (uint8_t)td_ctf2_literal(parser, &byte).bits;
  }
  if (model->has_uuid) model->identity = td_ctf_hash(1, (td_bytes){model->uuid, sizeof model->uuid});
}

static void add_alias(ctf2_parser *parser, const ctf_json *fragment) {
  ctf_model *model = parser->model;
  td_string name =
      td_sink_string(model->sink, td_ctf2_required(parser, fragment, "name", TD_ARG_TEXT).arg.text);
  if (td_map_get(&parser->alias_by_name, name, 0))
    td_ctf_reject(model, parser->offset, "two aliases have the same name");
  const ctf_type *type = td_ctf2_type(parser, fragment, "field-class", 0);
  TD_PUSH(model->heap, &parser->aliases, type);
  td_map_set(&parser->alias_by_name, name, 0, (uint32_t)parser->aliases.count);
}

static void add_trace(ctf2_parser *parser, const ctf_json *fragment) {
  ctf_model *model = parser->model;
  uint64_t identity = identity_of(parser, fragment);
  if (identity) model->identity = identity;
  model->packet_header = scope_type(parser, fragment, "packet-header-field-class");
  td_buffer_add(&model->environment,
                td_ctf2_optional(parser, fragment, "environment", TD_ARG_OBJECT).contents);
}

static void add_clock(ctf2_parser *parser, const ctf_json *fragment) {
  ctf_model *model = parser->model;
  td_bytes id = td_ctf2_required(parser, fragment, "id", TD_ARG_TEXT).arg.text;
  ctf_clock clock = {.name = td_sink_string(model->sink, id),
                     .frequency = td_ctf2_natural(parser, fragment, "frequency", 0),
                     .identity = identity_of(parser, fragment)};
  /* The Unix epoch is origin 0. An unknown one is like no other. */
  ctf_json origin = td_ctf_json_get(fragment, "origin");
  if (origin.arg.type != TD_ARG_TEXT) {
    clock.origin = origin.is_present ? identity_of(parser, &origin) : td_ctf_hash(model->text.size, id);
  }
  ctf_json offset = td_ctf2_optional(parser, fragment, "offset-from-origin", TD_ARG_OBJECT);
  ctf_json seconds = td_ctf2_optional(parser, &offset, "seconds", TD_ARG_INT);
  td_ctf_add_clock(model, clock, seconds.is_present ? td_ctf2_literal(parser, &seconds) : (ctf_literal){0},
                   (ctf_literal){td_ctf2_natural(parser, &offset, "cycles", 0), false}, parser->offset);
}

static void add_stream(ctf2_parser *parser, const ctf_json *fragment) {
  ctf_class stream = {.id = td_ctf2_natural(parser, fragment, "id", 0),
                      .name = td_ctf2_name(parser, fragment, "default-clock-class-id"),
                      .offset = parser->offset};
  stream.scopes[CTF_PACKET_CONTEXT] = scope_type(parser, fragment, "packet-context-field-class");
  stream.scopes[CTF_EVENT_HEADER] = scope_type(parser, fragment, "event-record-header-field-class");
  stream.scopes[CTF_COMMON_CONTEXT] = scope_type(parser, fragment, "event-record-common-context-field-class");
  TD_PUSH(parser->model->heap, &parser->model->streams, stream);
}

static void add_event(ctf2_parser *parser, const ctf_json *fragment) {
  ctf_class event = {.id = td_ctf2_natural(parser, fragment, "id", 0),
                     .stream_id = td_ctf2_natural(parser, fragment, "data-stream-class-id", 0),
                     .has_stream_id = td_ctf_json_get(fragment, "data-stream-class-id").is_present,
                     .name = td_ctf2_name(parser, fragment, "name"),
                     .offset = parser->offset};
  event.scopes[CTF_SPECIFIC_CONTEXT] = scope_type(parser, fragment, "specific-context-field-class");
  event.scopes[CTF_PAYLOAD] = scope_type(parser, fragment, "payload-field-class");
  TD_PUSH(parser->model->heap, &parser->model->events, event);
}

static void add_fragment(ctf2_parser *parser, const ctf_json *fragment, bool is_first) {
  static const char *const types[] = {"preamble",          "field-class-alias",  "trace-class", "clock-class",
                                      "data-stream-class", "event-record-class", NULL};
  static void (*const adders[])(ctf2_parser *, const ctf_json *) = {add_preamble, add_alias,  add_trace,
                                                                    add_clock,    add_stream, add_event};
  ctf_json name = td_ctf2_required(parser, fragment, "type", TD_ARG_TEXT);
  int type = td_ctf2_choice(parser, &name, types);
  if ((adders[type] == add_preamble) != is_first)
    td_ctf_reject(parser->model, parser->offset, "the first fragment, and no other, has to be the preamble");
  td_ctf2_check_dialect(parser, fragment);
  adders[type](parser, fragment);
}

void td_ctf_parse_ctf2(ctf_model *model) {
  ctf2_parser parser = {.model = model, .alias_by_name = {.heap = model->heap}};
  td_buffer packed = {.heap = model->heap};
  const uint8_t *text = model->text.data;
  bool is_first = true;
  for (size_t start = 1, end; start < model->text.size; start = end + 1) {
    const uint8_t *next = memchr(text + start, CTF_FRAGMENT_START, model->text.size - start);
    end = next ? (size_t)(next - text) : model->text.size;
    parser.offset = (size_t)(td_json_skip_space(text + start) - text);
    if (parser.offset == end) continue;
    td_json_error error;
    packed.size = 0;
    if (!td_args_json_text(&packed, TD_NO_KEY, (td_bytes){text + start, end - start}, &error))
      td_ctf_reject(model, start + error.offset, "%s", error.cause);
    ctf_json fragment = td_ctf_json(td_buffer_bytes(&packed));
    add_fragment(&parser, &fragment, is_first);
    is_first = false;
  }
  if (is_first) td_ctf_reject(model, model->text.size, "the preamble is missing");
}
