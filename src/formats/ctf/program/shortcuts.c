/* The fast paths for what most events consist of: whole-byte numbers, short ASCII strings, and labels. */
#include "formats/ctf/program/machine.h"

#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))
/* The most whole words whose size fits the one-byte length of packed args. */
#define MAX_STRING_BYTES 248
/* A label is copied as this many bytes, whatever its size. */
#define MAX_LABEL_BYTES 32

uint64_t td_ctf_swapped(uint64_t value, unsigned size) {
  return td_swap_bytes(value, size);
}

/* Each number is a few loads and stores, with no branch on its size or sign. */
TD_INLINE uint8_t *read_run(const ctf_op *op, const ctf_op *end, const uint8_t *at, uint8_t *to,
                            uint64_t *slots) {
  for (; op < end; op++) {
    uint64_t value = td_load_u64(at + op->offset);
    if (TD_UNLIKELY(op->is_big_endian)) value = td_ctf_swapped(value, op->bits / 8U);
    value = ((value & op->value_mask) ^ op->sign_bit) - op->sign_bit;
    size_t prefix_size = op->prefix_size;
    size_t entry_size = op->entry_size;
    slots[op->slot] = value;
    if (entry_size == 0) continue;
    memcpy(to, op->prefix, CTF_PREFIX_BYTES);
    if (TD_UNLIKELY((int64_t)value < 0) && op->has_uint_form) *to += TD_ARG_UINT - TD_ARG_INT;
    td_store_u64(to + prefix_size, value);
    to += entry_size;
  }
  return to;
}

/* Copies the ASCII text at `at` while it looks for its end, and returns its size. It stops at `most`, or in
 * the word that holds that byte. */
TD_INLINE size_t copy_ascii(uint8_t *to, const uint8_t *at, size_t most) {
  for (size_t size = 0; size < most; size += 8) {
    uint64_t word = td_load_u64(at + size);
    td_store_u64(to + size, word);
    /* The top bit of a byte is set in the difference if it is 0, and in the word if it is not ASCII. */
    uint64_t stops = ((word - EACH_BYTE(1)) | word) & EACH_BYTE(0x80);
    if (stops) return size + td_lowest_bit(stops) / 8;
  }
  return most;
}

/* Completes the entry of a text that has been copied to its place. */
TD_INLINE uint8_t *end_text(const ctf_op *op, uint8_t *to, size_t size) {
  to += op->entry_size;
  to[-1] = (uint8_t)size;
  return to + size;
}

/* The label of `value`, unless it has none or several. */
TD_INLINE td_string only_label(const ctf_labels *labels, uint64_t value) {
  td_string label = 0;
  unsigned count = 0;
  for (size_t i = 0; i < labels->ranges.count; i++) {
    const ctf_range *range = &labels->ranges.at[i];
    bool applies = ctf_range_has(range, value);
    label = applies ? range->meaning : label;
    count += applies;
  }
  return count == 1 ? label : 0;
}

const ctf_op *td_ctf_run_shortcuts(ctf_machine *machine, const ctf_op *op) {
  td_buffer *args = machine->args;
  uint64_t *slots = machine->slots;
  uint64_t position = machine->progress.position;
  uint64_t limit = machine->limit;
  uint8_t *start = td_buffer_room(args, op->room);
  uint8_t *to = start;
  for (;;) {
    position = ctf_align(position, op->align_mask);
    if (TD_UNLIKELY(position > limit)) break;
    const uint8_t *at = ctf_byte_at(machine, position);
    if (op->code == CTF_OP_RUN) {
      if (TD_UNLIKELY(position % 8 != 0 || position + op->length > limit)) break;
      const ctf_op *end = op + 1 + op->jump;
      position += op->length;
      to = read_run(op + 1, end, at, to, slots);
      op = end;
    } else if (op->code == CTF_OP_END) {
      op = NULL;
      break;
    } else if (op->room == 0) {
      break;
    } else if (op->code == CTF_OP_LABEL) {
      td_bytes label = td_strings_get(machine->strings, only_label(op->ranges, slots[op->source]));
      if (TD_UNLIKELY(label.size - 1 >= MAX_LABEL_BYTES)) break;
      memcpy(to, op->prefix, CTF_PREFIX_BYTES);
      memcpy(to + op->entry_size, label.data, MAX_LABEL_BYTES);
      to = end_text(op++, to, label.size);
    } else {
      bool is_string = op->code == CTF_OP_STRING;
      size_t most = is_string ? MAX_STRING_BYTES : (size_t)op->length;
      memcpy(to, op->prefix, CTF_PREFIX_BYTES);
      size_t size = copy_ascii(to + op->entry_size, at, most);
      uint64_t end = position + 8 * (is_string ? size + 1 : most);
      if (TD_UNLIKELY(end > limit || ((is_string || size < most) && at[size] != 0))) break;
      position = end;
      slots[op->slot] = args->size + (size_t)(to - start);
      to = end_text(op++, to, TD_MIN(size, most));
    }
  }
  machine->progress.position = position;
  td_buffer_commit(args, to);
  return op;
}

static uint32_t room_of(const ctf_op *op) {
  bool is_plain_text = op->bits == 8 && op->prefix_size && !op->source && op->length <= MAX_STRING_BYTES;
  if ((op->code == CTF_OP_STRING || op->code == CTF_OP_TEXT) && is_plain_text)
    return CTF_PREFIX_BYTES + TD_LONG_LENGTH;
  if (op->code == CTF_OP_LABEL && op->prefix_size && !op->ranges->are_flags)
    return CTF_PREFIX_BYTES + TD_LONG_LENGTH;
  return 0;
}

void td_ctf_plan_shortcuts(ctf_schema *schema) {
  for (size_t i = schema->ops.count; i-- > 0;) {
    ctf_op *op = &schema->ops.at[i];
    if (op->code == CTF_OP_RUN) {
      op->room = op->jump * (CTF_PREFIX_BYTES + 8) + op[op->jump + 1].room;
    } else if (room_of(op) > 0) {
      op->room = room_of(op) + op[1].room;
    }
  }
}
