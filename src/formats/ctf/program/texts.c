/* Reads any string: terminated or with a length, in UTF-8, UTF-16 or UTF-32. */
#include "formats/ctf/program/machine.h"

/* The size of what precedes the first zero unit; all of `bytes` if there is none. */
static size_t size_until_zero(td_bytes bytes, size_t unit) {
  if (unit == 1) return td_bytes_until_nul(bytes.data, bytes.size).size;
  for (size_t at = 0; at + unit <= bytes.size; at += unit) {
    if (td_low_bits(td_load_u32(bytes.data + at), 8 * (unsigned)unit) == 0) return at;
  }
  return bytes.size;
}

static void add_text(ctf_machine *machine, const ctf_op *op, td_bytes text) {
  machine->slots[op->slot] = machine->args->size;
  if (op->bits > 8) {
    machine->scratch->size = 0;
    td_ctf_add_wide_text(machine->scratch, text, op->bits / 8U, op->is_big_endian);
    text = td_buffer_bytes(machine->scratch);
  }
  td_args_text(machine->args, td_ctf_key(machine, op), text);
}

ctf_outcome td_ctf_read_text(ctf_machine *machine, const ctf_op *op) {
  const uint64_t beyond_any_packet = UINT64_C(1) << 58;
  uint64_t start = machine->progress.position;
  if (start > machine->limit) return td_ctf_past_limit(machine, start);
  td_bytes text = {ctf_byte_at(machine, start), (size_t)((machine->limit - start) / 8)};
  size_t unit = op->bits / 8U;
  uint64_t size = op->code == CTF_OP_STRING ? size_until_zero(text, unit) + unit
                  : op->source              ? machine->slots[op->source]
                                            : op->length;
  if (size > text.size) {
    uint64_t least = op->code == CTF_OP_STRING ? text.size + 1 : TD_MIN(size, beyond_any_packet);
    return td_ctf_past_limit(machine, start + 8 * least);
  }
  machine->progress.position += 8 * size;
  text.size = (size_t)size;
  if (!(op->roles & CTF_BIT(CTF_ROLE_UUID)))
    text.size = op->code == CTF_OP_STRING ? text.size - unit : size_until_zero(text, unit);
  if (text.size & (unit - 1)) return CTF_SPLIT_UNIT;
  if (op->roles) {
    machine->roles_seen |= op->roles;
    machine->role_text = text;
  }
  if (!op->is_silent) add_text(machine, op, text);
  return CTF_WHOLE;
}
