#include "formats/ctf/metadata/ctf2.h"

ctf_json td_ctf2_optional(const ctf2_parser *parser, const ctf_json *object, const char *key,
                          td_arg_type type) {
  ctf_json value = td_ctf_json_get(object, key);
  if (value.is_present && (value.arg.type == TD_ARG_UINT ? TD_ARG_INT : value.arg.type) != type)
    td_ctf_reject(parser->model, parser->offset, "\"%s\" has to be %s", key, td_ctf_json_type_name(type));
  return value;
}

ctf_json td_ctf2_required(const ctf2_parser *parser, const ctf_json *object, const char *key,
                          td_arg_type type) {
  ctf_json value = td_ctf2_optional(parser, object, key, type);
  if (!value.is_present) td_ctf_reject(parser->model, parser->offset, "\"%s\" is missing", key);
  return value;
}

ctf_literal td_ctf2_literal(const ctf2_parser *parser, const ctf_json *value) {
  if (value->arg.type == TD_ARG_UINT) return (ctf_literal){value->arg.natural, false};
  if (value->arg.type != TD_ARG_INT)
    td_ctf_reject(parser->model, parser->offset, "expected an integer of up to 64 bits");
  return (ctf_literal){(uint64_t)value->arg.integer, value->arg.integer < 0};
}

uint64_t td_ctf2_natural(const ctf2_parser *parser, const ctf_json *object, const char *key,
                         uint64_t fallback) {
  ctf_json value = td_ctf2_optional(parser, object, key, TD_ARG_INT);
  if (!value.is_present) return fallback;
  ctf_literal literal = td_ctf2_literal(parser, &value);
  if (literal.is_negative) td_ctf_reject(parser->model, parser->offset, "\"%s\" cannot be negative", key);
  return literal.bits;
}

td_string td_ctf2_name(const ctf2_parser *parser, const ctf_json *object, const char *key) {
  ctf_json value = td_ctf2_optional(parser, object, key, TD_ARG_TEXT);
  return value.is_present ? td_sink_pinned(parser->model->sink, value.arg.text) : 0;
}

int td_ctf2_choice(const ctf2_parser *parser, const ctf_json *value, const char *const *choices) {
  if (!value->is_present) return 0;
  if (value->arg.type != TD_ARG_TEXT) td_ctf_reject(parser->model, parser->offset, "expected a string");
  int index = td_ctf_index_of(value->arg.text, choices);
  if (index < 0) {
    td_ctf_reject(parser->model, parser->offset, "\"%.*s\" is not known here, unlike \"%s\"",
                  CTF_QUOTE(value->arg.text), choices[0]);
  }
  return index;
}

/* The drafts say "version": 2 as well. Passing over their words would lose fields and clocks unnoticed. */
static const char *sign_of_draft(const ctf_json *object) {
  static const char *const keys[] = {"members", "offset", "origin-is-unix-epoch", "default-clock-class-name"};
  for (size_t i = 0; i < TD_COUNT(keys); i++) {
    if (td_ctf_json_get(object, keys[i]).is_present) return "a property has an earlier name";
  }
  ctf_json type = td_ctf_json_get(object, "type");
  if (type.arg.type != TD_ARG_TEXT) return NULL;
  if (td_ends_with(type.arg.text, TD_LITERAL("-enumeration"))) return "an enumeration is a type of its own";
  if (td_ctf_equals(type.arg.text, "clock-class") && !td_ctf_json_get(object, "id").is_present &&
      td_ctf_json_get(object, "name").is_present)
    return "a clock has a name in place of an id";
  if (td_ctf_json_get(object, "length-field-location").arg.type == TD_ARG_ARRAY ||
      td_ctf_json_get(object, "selector-field-location").arg.type == TD_ARG_ARRAY)
    return "a field's location is an array";
  return NULL;
}

void td_ctf2_check_dialect(const ctf2_parser *parser, const ctf_json *object) {
  const char *sign = sign_of_draft(object);
  if (sign) {
    td_fail(parser->model->heap, TD_CODE_VERSION,
            "the metadata follows a draft of CTF 2 (%s), and tracedrop reads only the final CTF 2; record as "
            "CTF 1.8, or with a newer tracer",
            sign);
  }
  ctf_json spaces = td_ctf2_optional(parser, object, "extensions", TD_ARG_OBJECT);
  for (ctf_json space, extension; td_ctf_json_next(&spaces, &space);) {
    if (space.arg.type != TD_ARG_OBJECT || !td_ctf_json_next(&space, &extension)) continue;
    td_fail(parser->model->heap, TD_CODE_VERSION,
            "the CTF metadata needs the extension \"%.*s\" of \"%.*s\", which tracedrop does not have",
            CTF_QUOTE(extension.arg.key), CTF_QUOTE(space.arg.key));
  }
}
