/* The top level of TSDL: the trace, its environment, clocks, and the classes of streams and events. */
#include "base/decimal.h"
#include "formats/ctf/metadata/tsdl.h"

static const ctf_type *scope_type(const tsdl_parser *parser, const tsdl_attributes *from, const char *name) {
  const tsdl_value *value = td_tsdl_find(parser, from, name);
  if (value && (!value->type || value->type->kind != CTF_STRUCT))
    td_ctf_reject(parser->model, value->offset, "%s has to be a struct", name);
  return value ? value->type : NULL;
}

static void parse_uuid(ctf_model *model, const tsdl_value *value) {
  td_bytes text = td_ctf_text(model->sink, value->text);
  size_t digits = 0;
  for (size_t i = 0; i < text.size; i++) {
    int digit = td_hex_digit(text.data[i]);
    if (digit >= 0 && digits < 2 * sizeof model->uuid)
      model->uuid[digits / 2] = (uint8_t)(model->uuid[digits / 2] << 4 | digit);
    digits += digit >= 0;
  }
  if (digits != 2 * sizeof model->uuid) td_ctf_reject(model, value->offset, "expected a UUID");
  model->has_uuid = true;
  model->identity = td_ctf_hash(1, (td_bytes){model->uuid, sizeof model->uuid});
}

static void add_trace(tsdl_parser *parser, const tsdl_attributes *block) {
  ctf_model *model = parser->model;
  ctf_byte_order order = td_tsdl_byte_order(parser, block);
  if (order != CTF_NATIVE) model->byte_order = order;
  const tsdl_value *uuid = td_tsdl_find(parser, block, "uuid");
  if (uuid) parse_uuid(model, uuid);
  model->packet_header = scope_type(parser, block, "packet.header");
}

static void add_environment(tsdl_parser *parser, const tsdl_attributes *block) {
  ctf_model *model = parser->model;
  for (size_t i = 0; i < block->list.count; i++) {
    const tsdl_value *value = &block->list.at[i].value;
    td_key key = td_key_of(td_ctf_text(model->sink, block->list.at[i].name));
    if (value->text) {
      td_args_text(&model->environment, key, td_ctf_text(model->sink, value->text));
    } else if (value->number.is_negative) {
      td_args_int(&model->environment, key, (int64_t)value->number.bits);
    } else if (!value->type) {
      td_args_uint(&model->environment, key, value->number.bits);
    }
  }
}

static void add_clock(tsdl_parser *parser, const tsdl_attributes *block) {
  ctf_clock clock = {.name = td_tsdl_text(parser, block, "name"),
                     .frequency = td_tsdl_natural(parser, block, "freq", CTF_NS_PER_SECOND)};
  const tsdl_value *uuid = td_tsdl_find(parser, block, "uuid");
  if (uuid && uuid->text) clock.identity = td_ctf_hash(1, td_ctf_text(parser->model->sink, uuid->text));
  td_ctf_add_clock(parser->model, clock, td_tsdl_number(parser, td_tsdl_find(parser, block, "offset_s")),
                   td_tsdl_number(parser, td_tsdl_find(parser, block, "offset")), block->offset);
}

static void add_stream(tsdl_parser *parser, const tsdl_attributes *block) {
  ctf_class stream = {.id = td_tsdl_natural(parser, block, "id", 0), .offset = block->offset};
  stream.scopes[CTF_PACKET_CONTEXT] = scope_type(parser, block, "packet.context");
  stream.scopes[CTF_EVENT_HEADER] = scope_type(parser, block, "event.header");
  stream.scopes[CTF_COMMON_CONTEXT] = scope_type(parser, block, "event.context");
  TD_PUSH(parser->model->heap, &parser->model->streams, stream);
}

static void add_event(tsdl_parser *parser, const tsdl_attributes *block) {
  ctf_class event = {.id = td_tsdl_natural(parser, block, "id", 0),
                     .stream_id = td_tsdl_natural(parser, block, "stream_id", 0),
                     .has_stream_id = td_tsdl_find(parser, block, "stream_id") != NULL,
                     .name = td_tsdl_text(parser, block, "name"),
                     .offset = block->offset};
  event.scopes[CTF_SPECIFIC_CONTEXT] = scope_type(parser, block, "context");
  event.scopes[CTF_PAYLOAD] = scope_type(parser, block, "fields");
  TD_PUSH(parser->model->heap, &parser->model->events, event);
}

/* Returns false if no block follows. */
static bool parse_block(tsdl_parser *parser) {
  static const struct {
    const char *keyword;
    void (*add)(tsdl_parser *parser, const tsdl_attributes *block);
  } blocks[] = {{"event", add_event}, {"stream", add_stream},   {"clock", add_clock},
                {"trace", add_trace}, {"env", add_environment}, {"callsite", NULL}};
  for (size_t i = 0; i < TD_COUNT(blocks); i++) {
    if (!td_tsdl_accept(parser, blocks[i].keyword)) continue;
    tsdl_attributes block = td_tsdl_attributes(parser);
    td_tsdl_expect(parser, ";");
    if (blocks[i].add) blocks[i].add(parser, &block);
    td_free(parser->model->heap, block.list.at);
    return true;
  }
  return false;
}

void td_ctf_parse_tsdl(ctf_model *model) {
  tsdl_parser parser = {
      .model = model, .scratch = {.heap = model->heap}, .type_by_name = {.heap = model->heap}};
  td_tsdl_advance(&parser);
  while (parser.token.kind != TSDL_END) {
    if (!parse_block(&parser)) td_tsdl_declaration(&parser, NULL);
  }
  if (model->byte_order == CTF_NATIVE) td_tsdl_expected(&parser, "a trace block with a byte_order");
  if (model->streams.count == 0) add_stream(&parser, &(tsdl_attributes){0});
}
