#include "formats/ctf/metadata/tsdl.h"

typedef enum name_space { ALIASES, STRUCTS, ENUMS, VARIANTS, NAME_SPACE_COUNT } name_space;

static void descend(tsdl_parser *parser) {
  td_ctf_check_depth(parser->model, parser->depth, parser->token.offset);
  parser->scopes[++parser->depth] = ++parser->scope_count;
}

void td_tsdl_open_scope(tsdl_parser *parser) {
  descend(parser);
  td_tsdl_expect(parser, "{");
}

bool td_tsdl_close_scope(tsdl_parser *parser) {
  if (parser->token.kind == TSDL_END) td_tsdl_expected(parser, "'}'");
  if (!td_tsdl_accept(parser, "}")) return false;
  parser->depth--;
  return true;
}

static uint64_t space_key(const tsdl_parser *parser, uint32_t depth, name_space space) {
  return (uint64_t)parser->scopes[depth] * NAME_SPACE_COUNT + space;
}

static void declare(tsdl_parser *parser, name_space space, td_string name, const ctf_type *type) {
  if (!name) return;
  TD_PUSH(parser->model->heap, &parser->named_types, type);
  td_map_set(&parser->type_by_name, space_key(parser, parser->depth, space), name,
             (uint32_t)parser->named_types.count);
}

static const ctf_type *look_up(const tsdl_parser *parser, name_space space, td_string name, size_t offset) {
  if (!name) td_tsdl_expected(parser, "'{'");
  for (uint32_t depth = parser->depth + 1; depth-- > 0;) {
    uint32_t found = td_map_get(&parser->type_by_name, space_key(parser, depth, space), name);
    if (found) return parser->named_types.at[found - 1];
  }
  td_ctf_reject(parser->model, offset, "no type is called \"%.*s\"",
                CTF_QUOTE(td_ctf_text(parser->model->sink, name)));
}

static ctf_type *copy_of(tsdl_parser *parser, const ctf_type *type) {
  ctf_type *copy = TD_NEW(parser->model->heap, ctf_type);
  *copy = *type;
  return copy;
}

/* In `unsigned long x;`, the last word is not part of the type's name. */
static bool is_at_field_name(const tsdl_parser *parser) {
  tsdl_token next = td_tsdl_peek(parser);
  return td_tsdl_is(&next, ";") || td_tsdl_is(&next, "[") || td_tsdl_is(&next, ",");
}

static td_string parse_type_name(tsdl_parser *parser, bool precedes_name) {
  td_buffer *name = &parser->scratch;
  name->size = 0;
  if (parser->token.kind != TSDL_WORD) td_tsdl_expected(parser, "a type");
  do {
    if (name->size > 0) td_buffer_add(name, TD_LITERAL(" "));
    td_buffer_add(name, parser->token.text);
    td_tsdl_advance(parser);
  } while (td_tsdl_is(&parser->token, "*") ||
           (parser->token.kind == TSDL_WORD && !(precedes_name && is_at_field_name(parser))));
  return td_sink_string(parser->model->sink, td_buffer_bytes(name));
}

static const ctf_location *parse_location(tsdl_parser *parser) {
  static const char *const origins[CTF_SCOPE_COUNT] = {"trace.packet.header.", "stream.packet.context.",
                                                       "stream.event.header.", "stream.event.context.",
                                                       "event.context.",       "event.fields."};
  ctf_model *model = parser->model;
  ctf_location *location = TD_NEW(model->heap, ctf_location);
  location->offset = parser->token.offset;
  td_tsdl_path(parser);
  td_bytes path = td_buffer_bytes(&parser->scratch);
  for (ctf_scope scope = 0; scope < CTF_SCOPE_COUNT && !location->has_origin; scope++) {
    if (!td_starts_with(path, td_bytes_of(origins[scope]))) continue;
    location->has_origin = true;
    location->origin = scope;
    td_bytes_advance(&path, strlen(origins[scope]));
  }
  for (size_t start = 0, at = 0; at <= path.size; at++) {
    if (at < path.size && path.data[at] != '.') continue;
    td_string step = td_sink_string(model->sink, (td_bytes){path.data + start, at - start});
    TD_PUSH(model->heap, &location->steps, step);
    start = at + 1;
  }
  return location;
}

static bool parse_signedness(const tsdl_parser *parser, const tsdl_attributes *attributes) {
  static const char *const truths[] = {"false", "true", "FALSE", "TRUE", NULL};
  const tsdl_value *value = td_tsdl_find(parser, attributes, "signed");
  if (value && !value->text) return td_tsdl_number(parser, value).bits != 0;
  return td_tsdl_choice(parser, attributes, "signed", truths) % 2;
}

static td_string parse_clock_map(tsdl_parser *parser, const tsdl_attributes *attributes) {
  td_sink *sink = parser->model->sink;
  td_bytes path = td_ctf_text(sink, td_tsdl_text(parser, attributes, "map"));
  td_bytes prefix = TD_LITERAL("clock.");
  td_bytes suffix = TD_LITERAL(".value");
  if (path.size <= prefix.size + suffix.size || !td_starts_with(path, prefix) || !td_ends_with(path, suffix))
    return 0;
  td_bytes name = {path.data + prefix.size, path.size - prefix.size - suffix.size};
  return td_ctf_join(sink, "", name, "");
}

static ctf_type *parse_number(tsdl_parser *parser, ctf_kind kind) {
  static const char *const encodings[] = {"none", "UTF8", "utf8", "UTF-8", "utf-8", "ASCII", "ascii", NULL};
  ctf_model *model = parser->model;
  tsdl_attributes attributes = td_tsdl_attributes(parser);
  size_t offset = attributes.offset;
  ctf_type *type = td_ctf_new_type(model, kind, 1);
  if (kind == CTF_INTEGER) {
    type->bits = td_ctf_number_bits(model, td_tsdl_natural(parser, &attributes, "size", 0), offset);
    type->is_signed = parse_signedness(parser, &attributes);
    type->is_character = td_tsdl_choice(parser, &attributes, "encoding", encodings) > 0;
    type->clock = parse_clock_map(parser, &attributes);
  } else {
    uint64_t exponent = td_tsdl_natural(parser, &attributes, "exp_dig", 0);
    uint64_t mantissa = td_tsdl_natural(parser, &attributes, "mant_dig", 0);
    if (exponent < 2 || exponent > 32 || mantissa < 2)
      td_ctf_reject(model, offset, "a floating_point needs a valid exp_dig and mant_dig");
    type->exponent_bits = (uint32_t)exponent;
    type->bits = td_ctf_number_bits(model, exponent + td_ctf_number_bits(model, mantissa, offset), offset);
  }
  uint64_t alignment = td_tsdl_natural(parser, &attributes, "align", type->bits % 8 == 0 ? 8 : 1);
  type->alignment = td_ctf_alignment(model, alignment, offset);
  type->byte_order = td_tsdl_byte_order(parser, &attributes);
  td_free(model->heap, attributes.list.at);
  return type;
}

static ctf_type *parse_string(tsdl_parser *parser) {
  if (td_tsdl_is(&parser->token, "{")) td_tsdl_attributes(parser);
  ctf_type *type = td_ctf_new_type(parser->model, CTF_STRING, 8);
  type->bits = 8;
  return type;
}

static td_string parse_optional_name(tsdl_parser *parser) {
  return parser->token.kind == TSDL_WORD ? td_tsdl_word(parser) : 0;
}

static ctf_type *parse_members(tsdl_parser *parser, ctf_kind kind) {
  ctf_model *model = parser->model;
  ctf_type *type = td_ctf_new_type(model, kind, 1);
  td_tsdl_open_scope(parser);
  while (!td_tsdl_close_scope(parser)) td_tsdl_declaration(parser, type);
  /* One underscore is TSDL's way to escape a keyword. It stays where it tells two members apart. */
  for (size_t i = 0; i < type->members.count; i++) {
    ctf_member *member = &type->members.at[i];
    td_bytes name = td_ctf_text(model->sink, member->name);
    if (name.data[0] != '_') continue;
    td_string bare = td_ctf_join(model->sink, "", (td_bytes){name.data + 1, name.size - 1}, "");
    if (!td_ctf_has_member(model, type, bare)) member->key = bare;
  }
  return type;
}

static const ctf_type *parse_struct(tsdl_parser *parser) {
  size_t offset = parser->token.offset;
  td_string name = parse_optional_name(parser);
  bool has_body = td_tsdl_is(&parser->token, "{");
  const ctf_type *type =
      has_body ? parse_members(parser, CTF_STRUCT) : look_up(parser, STRUCTS, name, offset);
  if (td_tsdl_is(&parser->token, "align") && !is_at_field_name(parser)) {
    td_tsdl_advance(parser);
    td_tsdl_expect(parser, "(");
    tsdl_value value = td_tsdl_value(parser);
    uint32_t alignment = td_ctf_alignment(parser->model, td_tsdl_number(parser, &value).bits, value.offset);
    td_tsdl_expect(parser, ")");
    ctf_type *aligned = copy_of(parser, type);
    aligned->alignment = TD_MAX(aligned->alignment, alignment);
    type = aligned;
  }
  if (has_body) declare(parser, STRUCTS, name, type);
  return type;
}

static const ctf_type *parse_variant(tsdl_parser *parser) {
  size_t offset = parser->token.offset;
  td_string name = parse_optional_name(parser);
  const ctf_location *tag = NULL;
  if (td_tsdl_accept(parser, "<")) {
    tag = parse_location(parser);
    td_tsdl_expect(parser, ">");
  }
  bool has_body = td_tsdl_is(&parser->token, "{");
  ctf_type *type = has_body ? parse_members(parser, CTF_VARIANT)
                            : copy_of(parser, look_up(parser, VARIANTS, name, offset));
  if (tag) type->location = tag;
  if (has_body) declare(parser, VARIANTS, name, type);
  return type;
}

static ctf_literal parse_enum_value(tsdl_parser *parser) {
  tsdl_value value = td_tsdl_value(parser);
  return td_tsdl_number(parser, &value);
}

static const ctf_labels *parse_labels(tsdl_parser *parser) {
  ctf_model *model = parser->model;
  ctf_labels *labels = TD_NEW(model->lasting_heap, ctf_labels);
  ctf_literal next = {0};
  td_tsdl_expect(parser, "{");
  while (!td_tsdl_is(&parser->token, "}")) {
    if (parser->token.kind != TSDL_WORD && parser->token.kind != TSDL_QUOTED)
      td_tsdl_expected(parser, "a label");
    tsdl_value label = td_tsdl_value(parser);
    ctf_literal low = td_tsdl_accept(parser, "=") ? parse_enum_value(parser) : next;
    ctf_literal high = td_tsdl_accept(parser, "...") ? parse_enum_value(parser) : low;
    ctf_range range = td_ctf_range(model, low, high, label.offset);
    range.meaning = label.text;
    TD_PUSH(model->lasting_heap, &labels->ranges, range);
    next = (ctf_literal){high.bits + 1, high.is_negative && high.bits != UINT64_MAX};
    if (!td_tsdl_accept(parser, ",")) break;
  }
  td_tsdl_expect(parser, "}");
  return labels;
}

static const ctf_type *parse_enum(tsdl_parser *parser) {
  size_t offset = parser->token.offset;
  td_string name = parse_optional_name(parser);
  const ctf_type *container;
  if (td_tsdl_accept(parser, ":")) {
    descend(parser);
    container = td_tsdl_type(parser, false);
    parser->depth--;
  } else if (td_tsdl_is(&parser->token, "{")) {
    container = look_up(parser, ALIASES, td_sink_string(parser->model->sink, TD_LITERAL("int")), offset);
  } else {
    return look_up(parser, ENUMS, name, offset);
  }
  if (container->kind != CTF_INTEGER) td_ctf_reject(parser->model, offset, "an enum has to be an integer");
  ctf_type *type = copy_of(parser, container);
  type->is_character = false;
  type->labels = parse_labels(parser);
  declare(parser, ENUMS, name, type);
  return type;
}

const ctf_type *td_tsdl_type(tsdl_parser *parser, bool precedes_name) {
  if (td_tsdl_accept(parser, "integer")) return parse_number(parser, CTF_INTEGER);
  if (td_tsdl_accept(parser, "floating_point")) return parse_number(parser, CTF_FLOAT);
  if (td_tsdl_accept(parser, "string")) return parse_string(parser);
  if (td_tsdl_accept(parser, "struct")) return parse_struct(parser);
  if (td_tsdl_accept(parser, "variant")) return parse_variant(parser);
  if (td_tsdl_accept(parser, "enum")) return parse_enum(parser);
  size_t offset = parser->token.offset;
  return look_up(parser, ALIASES, parse_type_name(parser, precedes_name), offset);
}

/* Takes a length such as `env.lanes`, if one follows. Another path that starts so is of a field. */
static bool parse_length_from_environment(tsdl_parser *parser, uint64_t *length) {
  if (!td_tsdl_is(&parser->token, "env")) return false;
  tsdl_token start = parser->token;
  td_tsdl_path(parser);
  td_bytes name = td_buffer_from(&parser->scratch, TD_MIN(parser->scratch.size, sizeof "env"));
  td_bytes entries = td_buffer_bytes(&parser->model->environment);
  for (td_arg entry; td_args_next(&entries, &entry);) {
    if (!td_bytes_equal(entry.key, name)) continue;
    if (entry.type != TD_ARG_UINT && (entry.type != TD_ARG_INT || entry.integer < 0))
      td_ctf_reject(parser->model, start.offset, "a length has to be an integer that is not negative");
    *length = entry.type == TD_ARG_UINT ? entry.natural : (uint64_t)entry.integer;
    return true;
  }
  parser->token = start;
  return false;
}

/* Applies the `[2][3]` behind a name. The first is the outermost. */
static const ctf_type *parse_dimensions(tsdl_parser *parser, const ctf_type *type) {
  size_t offset = parser->token.offset;
  if (!td_tsdl_accept(parser, "[")) return type;
  uint64_t length = parser->token.number;
  const ctf_location *location = NULL;
  if (parser->token.kind == TSDL_NUMBER) {
    td_tsdl_advance(parser);
  } else if (!parse_length_from_environment(parser, &length)) {
    location = parse_location(parser);
  }
  td_tsdl_expect(parser, "]");
  descend(parser);
  const ctf_type *element = parse_dimensions(parser, type);
  parser->depth--;
  ctf_type *array = td_ctf_new_array(parser->model, element, offset);
  array->length = length;
  array->location = location;
  if (element->is_character && element->bits == 8 && element->alignment == 8) {
    array->kind = CTF_TEXT;
    array->bits = 8;
  }
  return array;
}

bool td_tsdl_alias(tsdl_parser *parser) {
  if (td_tsdl_accept(parser, "typealias")) {
    const ctf_type *type = parse_dimensions(parser, td_tsdl_type(parser, false));
    td_tsdl_expect(parser, ":=");
    declare(parser, ALIASES, parse_type_name(parser, false), type);
  } else if (td_tsdl_accept(parser, "typedef")) {
    const ctf_type *type = td_tsdl_type(parser, true);
    do {
      td_string name = td_tsdl_word(parser);
      declare(parser, ALIASES, name, parse_dimensions(parser, type));
    } while (td_tsdl_accept(parser, ","));
  } else {
    return false;
  }
  td_tsdl_expect(parser, ";");
  return true;
}

void td_tsdl_declaration(tsdl_parser *parser, ctf_type *parent) {
  if (td_tsdl_alias(parser)) return;
  const ctf_type *type = td_tsdl_type(parser, true);
  if (td_tsdl_accept(parser, ";")) return;
  do {
    size_t offset = parser->token.offset;
    td_string name = td_tsdl_word(parser);
    ctf_member member = {name, name, parse_dimensions(parser, type)};
    if (parent) td_ctf_add_member(parser->model, parent, member, offset);
  } while (td_tsdl_accept(parser, ","));
  td_tsdl_expect(parser, ";");
}
