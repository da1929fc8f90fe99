/* Appends ops, and finds those that a fast path can take. */
#include "formats/ctf/program/compiler.h"

/* Each stream has its own, of 8 bytes each, and a trace can have thousands of streams. */
#define MAX_SLOTS 16384
/* Bounds the room for args that one run asks for. */
#define MAX_RUN_BITS 65536

void td_ctf_spend(ctf_compiler *compiler, size_t amount) {
  if (amount > compiler->budget)
    td_ctf_reject(compiler->model, compiler->offset, "its types expand to too many fields");
  compiler->budget -= amount;
}

ctf_slot td_ctf_new_slot(ctf_compiler *compiler) {
  if (compiler->next_slot == MAX_SLOTS)
    td_ctf_reject(compiler->model, compiler->offset, "an event has more than %d fields", MAX_SLOTS);
  compiler->schema->slot_count = TD_MAX(compiler->schema->slot_count, compiler->next_slot + 1);
  return (ctf_slot)compiler->next_slot++;
}

uint32_t td_ctf_next_op(const ctf_compiler *compiler) {
  return (uint32_t)compiler->schema->ops.count;
}

ctf_op *td_ctf_add_op(ctf_compiler *compiler, ctf_opcode code, ctf_slot slot, ctf_slot source) {
  td_ctf_spend(compiler, 1);
  uint32_t index = td_ctf_next_op(compiler);
  TD_COVER(compiler->model->lasting_heap, &compiler->schema->ops, index);
  ctf_op *op = &compiler->schema->ops.at[index];
  op->code = (uint8_t)code;
  op->slot = slot;
  op->source = source;
  op->align_mask = compiler->alignment - 1;
  compiler->alignment = 1;
  return op;
}

static bool can_be_in_run(const ctf_type *type, const ctf_place *place) {
  bool is_double = type->kind == CTF_FLOAT && type->bits == 64 && type->exponent_bits == 11;
  return (type->kind == CTF_INTEGER || is_double) && type->bits > 0 && type->bits <= 64 &&
         type->bits % 8 == 0 && !type->is_reversed && !place->roles;
}

/* Makes room for the next op in a run, and returns its offset there in bits. */
static uint64_t join_run(ctf_compiler *compiler, uint32_t bits) {
  const ctf_op *ops = compiler->schema->ops.at;
  uint32_t alignment = compiler->alignment;
  bool continues = ops && ops[compiler->run].code == CTF_OP_RUN &&
                   compiler->run + ops[compiler->run].jump + 1 == td_ctf_next_op(compiler) &&
                   alignment - 1 <= (ops[compiler->run].align_mask | 7) &&
                   ops[compiler->run].length + alignment < MAX_RUN_BITS;
  if (!continues) {
    compiler->run = td_ctf_next_op(compiler);
    td_ctf_add_op(compiler, CTF_OP_RUN, 0, 0);
    compiler->alignment = alignment;
  }
  ctf_op *run = &compiler->schema->ops.at[compiler->run];
  uint64_t offset = (run->length + alignment - 1) & ~(uint64_t)(alignment - 1);
  run->length = offset + bits;
  run->jump++;
  return offset;
}

static bool fits_prefix(td_bytes key) {
  return key.size <= CTF_PREFIX_BYTES - 2;
}

static void set_prefix(ctf_op *op, td_bytes key, uint8_t tag, uint8_t value_size) {
  if (op->is_silent || !fits_prefix(key)) return;
  op->prefix[0] = op->key ? tag | TD_TAG_KEYED : tag;
  op->prefix_size = op->key ? (uint8_t)(td_store_counted(op->prefix + 1, key) - op->prefix) : 1;
  op->entry_size = op->prefix_size + value_size;
}

ctf_op *td_ctf_add_leaf(ctf_compiler *compiler, const ctf_type *type, const ctf_place *place) {
  td_bytes key = td_ctf_text(compiler->model->sink, place->key);
  bool is_silent = place->is_silent || place->shows_only_label;
  bool is_in_run = can_be_in_run(type, place) && (is_silent || fits_prefix(key));
  uint64_t offset = is_in_run ? join_run(compiler, type->bits) : 0;
  if (!place->node->slot) place->node->slot = td_ctf_new_slot(compiler);
  ctf_opcode code = type->kind <= CTF_FLOAT    ? CTF_OP_NUMBER
                    : type->kind == CTF_STRING ? CTF_OP_STRING
                                               : CTF_OP_TEXT;
  ctf_op *op = td_ctf_add_op(compiler, code, place->node->slot, 0);
  op->kind = (uint8_t)type->kind;
  op->is_silent = is_silent;
  op->is_signed = type->is_signed;
  op->is_big_endian = (type->byte_order ? type->byte_order : compiler->model->byte_order) == CTF_BIG_ENDIAN;
  op->is_reversed = type->is_reversed;
  op->exponent_bits = (uint8_t)type->exponent_bits;
  op->bits = (uint16_t)type->bits;
  op->roles = (uint16_t)place->roles;
  op->key = place->key;
  op->offset = (uint32_t)(offset / 8);
  if (code != CTF_OP_NUMBER) {
    set_prefix(op, key, TD_ARG_TEXT, 1);
  } else if (type->bits > 0 && type->bits <= 64) {
    bool is_short = type->bits < 32U + type->is_signed;
    op->value_mask = td_low_bits(UINT64_MAX, type->bits);
    op->sign_bit = (uint64_t)type->is_signed << (type->bits - 1);
    op->has_uint_form = type->kind == CTF_INTEGER && !type->is_signed;
    set_prefix(op, key,
               type->kind == CTF_FLOAT ? TD_ARG_DOUBLE
               : is_short              ? TD_TAG_INT32
                                       : TD_ARG_INT,
               is_short ? 4 : 8);
  }
  return op;
}

void td_ctf_add_label(ctf_compiler *compiler, const ctf_labels *labels, ctf_slot source, td_string key) {
  ctf_op *op = td_ctf_add_op(compiler, CTF_OP_LABEL, 0, source);
  op->key = key;
  op->ranges = labels;
  set_prefix(op, td_ctf_text(compiler->model->sink, key), TD_ARG_TEXT, 1);
}

/* Returns false if the field cannot be part of a short header. */
static bool add_to_header(ctf_short_header *header, const ctf_op *op, uint32_t align_mask) {
  bool is_id = op->roles == CTF_BIT(CTF_ROLE_EVENT_CLASS);
  ctf_header_field *field = is_id ? &header->id : &header->time;
  bool is_first = header->bits[0] == 0;
  if (field->mask || !op->value_mask || op->is_reversed || op->is_signed) return false;
  if (!is_id && op->roles != CTF_BIT(CTF_ROLE_TIME)) return false;
  if (!is_first && header->is_big_endian != op->is_big_endian) return false;
  size_t half = !is_first && align_mask > (header->align_masks[0] | 7);
  if (half && is_id) return false;
  if (is_first || half) header->align_masks[half] = align_mask;
  uint32_t start = (header->bits[half] + align_mask) & ~align_mask;
  if (start / 8 > UINT8_MAX || start % 8 + op->bits > 64) return false;
  uint32_t shift = op->is_big_endian ? 64 - start % 8 - op->bits : start % 8;
  *field = (ctf_header_field){(uint8_t)(start / 8), (uint8_t)shift, op->value_mask};
  header->is_big_endian = op->is_big_endian;
  header->bits[half] = start + op->bits;
  return true;
}

/* Follows the way that the lowest ids take through the program. */
ctf_short_header td_ctf_find_short_header(const ctf_schema *schema, uint32_t program) {
  static const ctf_short_header none = {0};
  ctf_short_header header = {.exists = true, .max_id = UINT64_MAX};
  ctf_slot id_slot = 0;
  uint32_t mask = 0;
  for (uint32_t next = program;;) {
    const ctf_op *op = &schema->ops.at[next++];
    mask |= op->align_mask;
    if (op->code == CTF_OP_END) return header.id.mask && header.time.mask && !mask ? header : none;
    if (op->code == CTF_OP_JUMP) {
      next = op->jump;
    } else if (op->code == CTF_OP_SELECT) {
      const ctf_ranges *jumps = &op->ranges->ranges;
      if (op->source != id_slot || jumps->count == 0 || jumps->at[0].low != 0) return none;
      header.max_id = TD_MIN(header.max_id, jumps->at[0].extent);
      next = jumps->at[0].meaning;
    } else if (op->code != CTF_OP_STAMP) {
      if (!add_to_header(&header, op, mask)) return none;
      if (op->roles == CTF_BIT(CTF_ROLE_EVENT_CLASS)) id_slot = op->slot;
      mask = 0;
    }
  }
}
