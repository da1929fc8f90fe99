/* Reads any number: at any bit, of any size and in any order. */
#include "formats/ctf/program/machine.h"

enum { LIMB_BITS = 32, LIMB_COUNT = CTF_MAX_NUMBER_BITS / LIMB_BITS + 3 };

/* A number that may not fit 64 bits. The lowest limb comes first. */
typedef struct wide {
  uint32_t limbs[LIMB_COUNT];
  unsigned bits;
} wide;

static bool bit_of(const wide *number, unsigned index) {
  return number->limbs[index / LIMB_BITS] >> index % LIMB_BITS & 1;
}

static void add_bit(wide *number, bool bit) {
  number->limbs[number->bits / LIMB_BITS] |= (uint32_t)bit << number->bits % LIMB_BITS;
  number->bits++;
}

/* The `count` bits below bit `end`. */
static uint64_t bits_below(const wide *number, unsigned end, unsigned count) {
  uint64_t value = 0;
  for (unsigned i = 1; i <= count; i++) value = value << 1 | bit_of(number, end - i);
  return value;
}

/* Whether any of the bits from `start` to `end` differs from `bit`. */
static bool has_other_bit(const wide *number, unsigned start, unsigned end, bool bit) {
  while (start < end && bit_of(number, start) == bit) start++;
  return start < end;
}

/* For IEEE 754's layout with any widths. */
static double to_double(const wide *number, unsigned exponent_bits) {
  unsigned fraction_bits = number->bits - 1 - exponent_bits;
  unsigned kept = TD_MIN(fraction_bits, 62);
  uint64_t fraction =
      bits_below(number, fraction_bits, kept) | has_other_bit(number, 0, fraction_bits - kept, 0);
  int64_t exponent = (int64_t)bits_below(number, number->bits - 1, exponent_bits);
  int64_t bias = (INT64_C(1) << exponent_bits) / 2 - 1;
  double magnitude = fraction ? NAN : INFINITY;
  if (exponent != 2 * bias + 1) {
    int64_t scale = TD_MAX(exponent, 1) - bias - kept;
    magnitude =
        ldexp((double)(fraction | (uint64_t)(exponent > 0) << kept), (int)TD_MAX(TD_MIN(scale, 9999), -9999));
  }
  return bit_of(number, number->bits - 1) ? -magnitude : magnitude;
}

static void add_decimal(ctf_machine *machine, const ctf_op *op, wide *number, bool is_negative) {
  uint8_t text[CTF_MAX_NUMBER_BITS / 3];
  uint8_t *start = text + sizeof text;
  size_t count = number->bits / LIMB_BITS;
  uint64_t carry = 1;
  for (size_t i = 0; is_negative && i < count; i++, carry >>= LIMB_BITS) {
    carry += (uint32_t)~number->limbs[i];
    number->limbs[i] = (uint32_t)carry;
  }
  while (count > 0) {
    uint64_t rest = 0;
    for (size_t i = count; i-- > 0; rest %= 10) {
      rest = rest << LIMB_BITS | number->limbs[i];
      number->limbs[i] = (uint32_t)(rest / 10);
    }
    *--start = (uint8_t)('0' + rest);
    while (count > 0 && number->limbs[count - 1] == 0) count--;
  }
  if (is_negative) *--start = '-';
  td_args_text(machine->args, td_ctf_key(machine, op), td_bytes_between(start, text + sizeof text));
}

static void apply_roles(ctf_machine *machine, const ctf_op *op, uint64_t value, unsigned bits) {
  machine->roles_seen |= op->roles;
  for (uint32_t roles = op->roles; roles; roles &= roles - 1) {
    machine->role_values[td_lowest_bit(roles)] = value;
    machine->role_bits[td_lowest_bit(roles)] = (uint8_t)bits;
  }
  if (op->roles & CTF_BIT(CTF_ROLE_TIME))
    machine->progress.clock =
        ctf_advance_clock(machine->progress.clock, value, td_low_bits(UINT64_MAX, bits));
}

/* `value` has `bits` bits, and its sign is not yet extended. */
static void take_integer(ctf_machine *machine, const ctf_op *op, uint64_t value, unsigned bits) {
  if (op->roles) apply_roles(machine, op, value, bits);
  uint64_t sign = (uint64_t)op->is_signed << (bits - 1);
  value = op->kind == CTF_BOOLEAN ? value != 0 : (value ^ sign) - sign;
  machine->slots[op->slot] = value;
  if (op->is_silent) return;
  if (op->kind == CTF_BOOLEAN) {
    td_args_bool(machine->args, td_ctf_key(machine, op), value);
  } else if (op->is_signed) {
    td_args_int(machine->args, td_ctf_key(machine, op), (int64_t)value);
  } else {
    td_args_uint(machine->args, td_ctf_key(machine, op), value);
  }
}

static void take_wide(ctf_machine *machine, const ctf_op *op, wide *number) {
  if (op->kind == CTF_FLOAT) {
    if (!op->is_silent)
      td_args_double(machine->args, td_ctf_key(machine, op), to_double(number, op->exponent_bits));
    return;
  }
  unsigned bits = TD_MIN(number->bits, 64);
  bool is_negative = op->is_signed && bit_of(number, number->bits - 1);
  if (!has_other_bit(number, 64U - op->is_signed, number->bits, is_negative)) {
    take_integer(machine, op, bits_below(number, bits, bits), bits);
    return;
  }
  /* As a length or a selector, it counts as the nearest value of 64 bits. */
  ctf_op nearest = *op;
  nearest.is_silent |= op->kind == CTF_INTEGER;
  take_integer(machine, &nearest, (UINT64_MAX >> op->is_signed) + is_negative, 64);
  if (op->is_silent || op->kind != CTF_INTEGER) return;
  while (number->bits % LIMB_BITS) add_bit(number, is_negative);
  add_decimal(machine, op, number, is_negative);
}

static TD_NOINLINE void read_bit_by_bit(ctf_machine *machine, const ctf_op *op, uint64_t start) {
  wide number = {0};
  for (unsigned i = 0; i < op->bits; i++) {
    uint64_t position = start + (op->is_big_endian == op->is_reversed ? i : op->bits - 1 - i);
    add_bit(&number,
            *ctf_byte_at(machine, position) >> (op->is_big_endian ? 7 - position % 8 : position % 8) & 1);
  }
  take_wide(machine, op, &number);
}

static TD_NOINLINE void read_long_leb128(ctf_machine *machine, const ctf_op *op, td_bytes bytes) {
  wide number = {0};
  for (size_t i = 0; i < 7 * bytes.size; i++) add_bit(&number, bytes.data[i / 7] >> i % 7 & 1);
  take_wide(machine, op, &number);
}

static ctf_outcome read_leb128(ctf_machine *machine, const ctf_op *op) {
  uint64_t *position = &machine->progress.position;
  uint64_t start = *position;
  uint64_t value = 0;
  unsigned bits = 0;
  for (uint8_t byte = 0x80; byte & 0x80; bits += 7, *position += 8) {
    if (*position + 8 > machine->limit) return td_ctf_past_limit(machine, *position + 8);
    if (bits + 7 > CTF_MAX_NUMBER_BITS) return CTF_NUMBER_TOO_LONG;
    byte = *ctf_byte_at(machine, *position);
    value |= (uint64_t)(byte & 0x7f) << bits % 64;
  }
  if (bits < 64) {
    take_integer(machine, op, value, bits);
  } else {
    read_long_leb128(machine, op, (td_bytes){ctf_byte_at(machine, start), bits / 7});
  }
  return CTF_WHOLE;
}

/* From 1 to 64 bits, which can span nine bytes. */
static uint64_t load_bits(const ctf_machine *machine, uint64_t position, unsigned count, bool is_big_endian) {
  const uint8_t *at = ctf_byte_at(machine, position);
  unsigned shift = position % 8;
  uint64_t word = td_load_u64(at);
  if (is_big_endian)
    return (td_swap_bytes(word, 8) << shift | (unsigned)at[8] >> (8 - shift)) >> (64 - count);
  return td_low_bits(word >> shift | (uint64_t)at[8] << 1 << (63 - shift), count);
}

ctf_outcome td_ctf_read_number(ctf_machine *machine, const ctf_op *op) {
  if (op->bits == 0) return read_leb128(machine, op);
  ctf_progress *progress = &machine->progress;
  uint64_t start = progress->position;
  if (start + op->bits > machine->limit) return td_ctf_past_limit(machine, start + op->bits);
  if (start % 8 != 0 && op->is_big_endian != progress->was_big_endian) return CTF_MIXED_BYTE_ORDER;
  progress->position += op->bits;
  progress->was_big_endian = op->is_big_endian;

  bool is_single = op->bits == 32 && op->exponent_bits == 8;
  bool is_double = op->bits == 64 && op->exponent_bits == 11;
  if (op->bits > 64 || op->is_reversed || (op->kind == CTF_FLOAT && !is_single && !is_double)) {
    read_bit_by_bit(machine, op, start);
    return CTF_WHOLE;
  }
  uint64_t value = load_bits(machine, start, op->bits, op->is_big_endian);
  if (op->kind != CTF_FLOAT) {
    take_integer(machine, op, value, op->bits);
  } else if (!op->is_silent) {
    const uint8_t *bytes = (const uint8_t *)&value;
    td_args_double(machine->args, td_ctf_key(machine, op),
                   is_single ? td_load_f32(bytes) : td_load_f64(bytes));
  }
  return CTF_WHOLE;
}
