/* The `{ name = value; name := type; }` of a block or a basic type. Nobody asks for the unknown ones. */
#include "formats/ctf/metadata/tsdl.h"

tsdl_attributes td_tsdl_attributes(tsdl_parser *parser) {
  tsdl_attributes attributes = {.offset = parser->token.offset};
  td_tsdl_open_scope(parser);
  while (!td_tsdl_close_scope(parser)) {
    if (td_tsdl_alias(parser)) continue;
    if (td_tsdl_is(&parser->token, "struct") || td_tsdl_is(&parser->token, "enum") ||
        td_tsdl_is(&parser->token, "variant")) {
      td_tsdl_declaration(parser, NULL);
      continue;
    }
    tsdl_attribute attribute = {.name = td_tsdl_path(parser)};
    if (td_tsdl_accept(parser, ":=")) {
      attribute.value.offset = parser->token.offset;
      attribute.value.type = td_tsdl_type(parser, false);
    } else {
      td_tsdl_expect(parser, "=");
      attribute.value = td_tsdl_value(parser);
    }
    td_tsdl_expect(parser, ";");
    TD_PUSH(parser->model->heap, &attributes.list, attribute);
  }
  return attributes;
}

const tsdl_value *td_tsdl_find(const tsdl_parser *parser, const tsdl_attributes *from, const char *name) {
  for (size_t i = from->list.count; i-- > 0;) {
    if (td_ctf_equals(td_ctf_text(parser->model->sink, from->list.at[i].name), name))
      return &from->list.at[i].value;
  }
  return NULL;
}

ctf_literal td_tsdl_number(const tsdl_parser *parser, const tsdl_value *value) {
  if (!value) return (ctf_literal){0};
  if (value->text || value->type) td_ctf_reject(parser->model, value->offset, "expected a number");
  return value->number;
}

uint64_t td_tsdl_natural(const tsdl_parser *parser, const tsdl_attributes *from, const char *name,
                         uint64_t fallback) {
  const tsdl_value *value = td_tsdl_find(parser, from, name);
  if (!value) return fallback;
  if (td_tsdl_number(parser, value).is_negative)
    td_ctf_reject(parser->model, value->offset, "%s cannot be negative", name);
  return value->number.bits;
}

td_string td_tsdl_text(const tsdl_parser *parser, const tsdl_attributes *from, const char *name) {
  const tsdl_value *value = td_tsdl_find(parser, from, name);
  if (value && !value->text) td_ctf_reject(parser->model, value->offset, "expected a name or a string");
  return value ? value->text : 0;
}

size_t td_tsdl_choice(const tsdl_parser *parser, const tsdl_attributes *from, const char *name,
                      const char *const *choices) {
  const tsdl_value *value = td_tsdl_find(parser, from, name);
  if (!value) return 0;
  int index = td_ctf_index_of(td_ctf_text(parser->model->sink, value->text), choices);
  if (index < 0) td_ctf_reject(parser->model, value->offset, "this is not a value that %s can have", name);
  return (size_t)index;
}

ctf_byte_order td_tsdl_byte_order(const tsdl_parser *parser, const tsdl_attributes *from) {
  static const char *const orders[] = {"native", "le", "be", "network", NULL};
  size_t order = td_tsdl_choice(parser, from, "byte_order", orders);
  return (ctf_byte_order)TD_MIN(order, (size_t)CTF_BIG_ENDIAN);
}
