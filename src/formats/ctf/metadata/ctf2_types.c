#include "formats/ctf/metadata/ctf2.h"

static int choice(const ctf2_parser *parser, const ctf_json *object, const char *key,
                  const char *const *choices) {
  ctf_json value = td_ctf_json_get(object, key);
  return td_ctf2_choice(parser, &value, choices);
}

static uint32_t alignment(const ctf2_parser *parser, const ctf_json *json, const char *key) {
  return td_ctf_alignment(parser->model, td_ctf2_natural(parser, json, key, 1), parser->offset);
}

static uint64_t required_length(const ctf2_parser *parser, const ctf_json *json) {
  td_ctf2_required(parser, json, "length", TD_ARG_INT);
  return td_ctf2_natural(parser, json, "length", 0);
}

static const ctf_location *parse_location(const ctf2_parser *parser, const ctf_json *owner, const char *key) {
  static const char *const origins[] = {"packet-header",
                                        "packet-context",
                                        "event-record-header",
                                        "event-record-common-context",
                                        "event-record-specific-context",
                                        "event-record-payload",
                                        NULL};
  ctf_model *model = parser->model;
  ctf_json json = td_ctf2_required(parser, owner, key, TD_ARG_OBJECT);
  ctf_location *location = TD_NEW(model->heap, ctf_location);
  location->offset = parser->offset;
  location->has_origin = td_ctf_json_get(&json, "origin").is_present;
  location->origin = (ctf_scope)choice(parser, &json, "origin", origins);
  ctf_json path = td_ctf2_required(parser, &json, "path", TD_ARG_ARRAY);
  ctf_json step;
  while (td_ctf_json_next(&path, &step) && (step.arg.type == TD_ARG_TEXT || step.arg.type == TD_ARG_NULL)) {
    td_string name = step.arg.type == TD_ARG_TEXT ? td_sink_string(model->sink, step.arg.text) : 0;
    TD_PUSH(model->heap, &location->steps, name);
  }
  if (step.is_present || location->steps.count == 0 || !TD_LAST(&location->steps))
    td_ctf_reject(model, parser->offset, "a path has to be of names and nulls, and end with a name");
  return location;
}

static void add_ranges(const ctf2_parser *parser, td_heap *heap, ctf_ranges *to, ctf_json list,
                       uint32_t meaning) {
  if (list.contents.size == 0) td_ctf_reject(parser->model, parser->offset, "expected an array of ranges");
  for (ctf_json pair, low, high; td_ctf_json_next(&list, &pair);) {
    if (!td_ctf_json_next(&pair, &low) || !td_ctf_json_next(&pair, &high) || pair.contents.size > 0)
      td_ctf_reject(parser->model, parser->offset, "a range has to be an array of two integers");
    ctf_range range = td_ctf_range(parser->model, td_ctf2_literal(parser, &low),
                                   td_ctf2_literal(parser, &high), parser->offset);
    range.meaning = meaning;
    TD_PUSH(heap, to, range);
  }
}

static const ctf_labels *parse_labels(const ctf2_parser *parser, ctf_json mappings, bool are_flags) {
  ctf_model *model = parser->model;
  if (mappings.contents.size == 0) return NULL;
  ctf_labels *labels = TD_NEW(model->lasting_heap, ctf_labels);
  labels->are_flags = are_flags;
  for (ctf_json mapping; td_ctf_json_next(&mappings, &mapping);) {
    add_ranges(parser, model->lasting_heap, &labels->ranges, mapping,
               td_sink_pinned(model->sink, mapping.arg.key));
  }
  for (size_t i = 0; are_flags && i < labels->ranges.count; i++) {
    ctf_range *range = &labels->ranges.at[i];
    uint64_t ones = td_low_bits(UINT64_MAX, (unsigned)TD_MIN(range->extent, 63) + 1);
    range->low = range->low < 64 ? ones << range->low : 0;
  }
  return labels;
}

static uint32_t parse_roles(const ctf2_parser *parser, const ctf_json *json) {
  static const char *const names[] = {"packet-magic-number",
                                      "metadata-stream-uuid",
                                      "data-stream-class-id",
                                      "data-stream-id",
                                      "packet-total-length",
                                      "packet-content-length",
                                      "packet-end-default-clock-timestamp",
                                      "discarded-event-record-counter-snapshot",
                                      "packet-sequence-number",
                                      "default-clock-timestamp",
                                      "event-record-class-id",
                                      NULL};
  uint32_t roles = 0;
  ctf_json list = td_ctf2_optional(parser, json, "roles", TD_ARG_ARRAY);
  for (ctf_json role; td_ctf_json_next(&list, &role);) roles |= CTF_BIT(td_ctf2_choice(parser, &role, names));
  return roles;
}

/* IEEE 754 has a table up to 64 bits, and above that round(4 * log2(bits)) - 13. */
static uint32_t exponent_bits_of(const ctf2_parser *parser, uint32_t bits) {
  if (bits == 16 || bits == 32 || bits == 64) return 3 * td_highest_bit(bits) - 7;
  if (bits < 128 || bits % 32 != 0)
    td_ctf_reject(parser->model, parser->offset, "a floating point number cannot have %u bits", bits);
  uint64_t power = bits / 32;
  for (int i = 0; i < 3; i++) power *= power;
  return (td_highest_bit(power) + 1) / 2 + 20 - 13;
}

/* What tells one `type` from another of the same kind. */
enum { FIXED = 1, SIGNED = 2, FLAGS = 4, DYNAMIC = 8, BLOB = 16 };

static void parse_number(const ctf2_parser *parser, const ctf_json *json, ctf_type *type, unsigned traits) {
  static const char *const byte_orders[] = {"little-endian", "big-endian", NULL};
  static const char *const bit_orders[] = {"first-to-last", "last-to-first", NULL};
  type->is_signed = traits & SIGNED;
  if (type->kind == CTF_INTEGER) {
    ctf_json mappings = td_ctf2_optional(parser, json, traits & FLAGS ? "flags" : "mappings", TD_ARG_OBJECT);
    type->labels = parse_labels(parser, mappings, traits & FLAGS);
  }
  if (!(traits & FIXED)) return;
  type->bits = td_ctf_number_bits(parser->model, required_length(parser, json), parser->offset);
  type->alignment = alignment(parser, json, "alignment");
  ctf_json order = td_ctf2_required(parser, json, "byte-order", TD_ARG_TEXT);
  int is_big_endian = td_ctf2_choice(parser, &order, byte_orders);
  type->byte_order = is_big_endian ? CTF_BIG_ENDIAN : CTF_LITTLE_ENDIAN;
  order = td_ctf_json_get(json, "bit-order");
  type->is_reversed = order.is_present && td_ctf2_choice(parser, &order, bit_orders) != is_big_endian;
  if (type->kind == CTF_FLOAT) type->exponent_bits = exponent_bits_of(parser, type->bits);
}

static void parse_encoding(const ctf2_parser *parser, const ctf_json *json, ctf_type *type) {
  static const char *const encodings[] = {"utf-8", "utf-16le", "utf-16be", "utf-32le", "utf-32be", NULL};
  int encoding = choice(parser, json, "encoding", encodings);
  type->bits = 8U << (encoding + 1) / 2;
  type->byte_order = encoding % 2 ? CTF_LITTLE_ENDIAN : CTF_BIG_ENDIAN;
}

static ctf_type *parse_array(ctf2_parser *parser, const ctf_json *json, unsigned traits, unsigned depth) {
  static const ctf_type byte = {
      .kind = CTF_INTEGER, .alignment = 8, .bits = 8, .byte_order = CTF_LITTLE_ENDIAN};
  const ctf_type *element = traits & BLOB ? &byte : td_ctf2_type(parser, json, "element-field-class", depth);
  ctf_type *type = td_ctf_new_array(parser->model, element, parser->offset);
  uint32_t minimum = alignment(parser, json, "minimum-alignment");
  type->alignment = TD_MAX(type->alignment, minimum);
  return type;
}

static void add_member(ctf2_parser *parser, ctf_type *parent, const ctf_json *json, unsigned depth) {
  td_ctf2_check_dialect(parser, json);
  td_string name = 0;
  if (parent->kind == CTF_STRUCT) {
    name = td_sink_pinned(parser->model->sink, td_ctf2_required(parser, json, "name", TD_ARG_TEXT).arg.text);
  } else if (parent->kind == CTF_VARIANT || td_ctf_json_get(json, "selector-field-ranges").is_present) {
    add_ranges(parser, parser->model->heap, &parent->choices,
               td_ctf2_required(parser, json, "selector-field-ranges", TD_ARG_ARRAY),
               (uint32_t)parent->members.count);
  }
  ctf_member member = {name, name, td_ctf2_type(parser, json, "field-class", depth)};
  td_ctf_add_member(parser->model, parent, member, parser->offset);
}

static void parse_compound(ctf2_parser *parser, const ctf_json *json, ctf_type *type, unsigned depth) {
  type->alignment = alignment(parser, json, "minimum-alignment");
  if (type->kind != CTF_STRUCT) type->location = parse_location(parser, json, "selector-field-location");
  if (type->kind == CTF_OPTIONAL) {
    add_member(parser, type, json, depth);
    return;
  }
  ctf_json members = type->kind == CTF_STRUCT ? td_ctf2_optional(parser, json, "member-classes", TD_ARG_ARRAY)
                                              : td_ctf2_required(parser, json, "options", TD_ARG_ARRAY);
  for (ctf_json member; td_ctf_json_next(&members, &member);) add_member(parser, type, &member, depth);
}

static const ctf_type *parse_type(ctf2_parser *parser, const ctf_json *json, unsigned depth) {
  static const struct {
    const char *name;
    ctf_kind kind;
    unsigned traits;
  } forms[] = {{"fixed-length-unsigned-integer", CTF_INTEGER, FIXED},
               {"fixed-length-signed-integer", CTF_INTEGER, FIXED | SIGNED},
               {"fixed-length-bit-array", CTF_INTEGER, FIXED},
               {"fixed-length-bit-map", CTF_INTEGER, FIXED | FLAGS},
               {"fixed-length-boolean", CTF_BOOLEAN, FIXED},
               {"fixed-length-floating-point-number", CTF_FLOAT, FIXED},
               {"variable-length-unsigned-integer", CTF_INTEGER, 0},
               {"variable-length-signed-integer", CTF_INTEGER, SIGNED},
               {"null-terminated-string", CTF_STRING, 0},
               {"static-length-string", CTF_TEXT, 0},
               {"dynamic-length-string", CTF_TEXT, DYNAMIC},
               {"static-length-blob", CTF_ARRAY, BLOB},
               {"dynamic-length-blob", CTF_ARRAY, BLOB | DYNAMIC},
               {"static-length-array", CTF_ARRAY, 0},
               {"dynamic-length-array", CTF_ARRAY, DYNAMIC},
               {"structure", CTF_STRUCT, 0},
               {"variant", CTF_VARIANT, 0},
               {"optional", CTF_OPTIONAL, 0}};
  td_ctf2_check_dialect(parser, json);
  td_bytes name = td_ctf2_required(parser, json, "type", TD_ARG_TEXT).arg.text;
  size_t form = 0;
  while (!td_ctf_equals(name, forms[form].name)) {
    if (++form == TD_COUNT(forms))
      td_ctf_reject(parser->model, parser->offset, "\"%.*s\" is not a type of field", CTF_QUOTE(name));
  }
  ctf_kind kind = forms[form].kind;
  unsigned traits = forms[form].traits;
  ctf_type *type =
      kind == CTF_ARRAY ? parse_array(parser, json, traits, depth) : td_ctf_new_type(parser->model, kind, 8);
  type->roles = parse_roles(parser, json);
  if (kind <= CTF_FLOAT) parse_number(parser, json, type, traits);
  if (kind == CTF_STRING || kind == CTF_TEXT) parse_encoding(parser, json, type);
  if (kind >= CTF_STRUCT) parse_compound(parser, json, type, depth);
  if (traits & DYNAMIC) {
    type->location = parse_location(parser, json, "length-field-location");
  } else if (kind == CTF_TEXT || kind == CTF_ARRAY) {
    type->length = required_length(parser, json);
  }
  return type;
}

const ctf_type *td_ctf2_type(ctf2_parser *parser, const ctf_json *object, const char *key, unsigned depth) {
  ctf_model *model = parser->model;
  td_ctf_check_depth(model, depth, parser->offset);
  ctf_json json = td_ctf_json_get(object, key);
  if (json.arg.type == TD_ARG_OBJECT) return parse_type(parser, &json, depth + 1);
  if (json.arg.type != TD_ARG_TEXT)
    td_ctf_reject(model, parser->offset, "\"%s\" has to be a field class", key);
  uint32_t found = td_map_get(&parser->alias_by_name, td_sink_string(model->sink, json.arg.text), 0);
  if (!found) td_ctf_reject(model, parser->offset, "no alias is called \"%.*s\"", CTF_QUOTE(json.arg.text));
  return parser->aliases.at[found - 1];
}
