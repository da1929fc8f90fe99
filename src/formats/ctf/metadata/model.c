#include "formats/ctf/metadata/model.h"

#include <stdio.h>

#include "syntax/json_args.h"

/* In bits. An op keeps its alignment in 32. */
#define MAX_ALIGNMENT (UINT64_C(1) << 31)
/* Far beyond TD_MAX_TIME, and far from overflow. */
#define MAX_OFFSET_SECONDS (INT64_C(1) << 61)

void td_ctf_reject(const ctf_model *model, size_t offset, const char *format, ...) {
  char cause[TD_MESSAGE_SIZE];
  va_list values;
  va_start(values, format);
  vsnprintf(cause, sizeof cause, format, values);
  va_end(values);
  td_json_error place = td_locate_error(model->text, offset, cause);
  td_fail(model->heap, TD_CODE_DAMAGED, "the CTF metadata is not valid at line %u, column %u: %s", place.line,
          place.column, cause);
}

ctf_type *td_ctf_new_type(ctf_model *model, ctf_kind kind, uint32_t alignment) {
  ctf_type *type = TD_NEW(model->heap, ctf_type);
  type->kind = kind;
  type->alignment = alignment;
  return type;
}

void td_ctf_check_depth(const ctf_model *model, uint32_t depth, size_t offset) {
  if (depth >= CTF_MAX_TYPE_DEPTH)
    td_ctf_reject(model, offset, "types are nested more than %d deep", CTF_MAX_TYPE_DEPTH);
}

static void enclose(const ctf_model *model, ctf_type *outer, const ctf_type *inner, size_t offset) {
  td_ctf_check_depth(model, inner->height, offset);
  outer->height = TD_MAX(outer->height, inner->height + 1);
  /* An option aligns itself once it is selected. */
  if (outer->kind < CTF_VARIANT) outer->alignment = TD_MAX(outer->alignment, inner->alignment);
}

ctf_type *td_ctf_new_array(ctf_model *model, const ctf_type *element, size_t offset) {
  ctf_type *array = td_ctf_new_type(model, CTF_ARRAY, 1);
  array->element = element;
  enclose(model, array, element, offset);
  return array;
}

bool td_ctf_has_member(const ctf_model *model, const ctf_type *parent, td_string name) {
  return td_map_get(&model->member_names, (uintptr_t)parent, name);
}

void td_ctf_add_member(ctf_model *model, ctf_type *parent, ctf_member member, size_t offset) {
  if (member.name && td_ctf_has_member(model, parent, member.name)) {
    td_ctf_reject(model, offset, "two members are called \"%.*s\"",
                  CTF_QUOTE(td_ctf_text(model->sink, member.name)));
  }
  td_map_set(&model->member_names, (uintptr_t)parent, member.name, 1);
  enclose(model, parent, member.type, offset);
  TD_PUSH(model->heap, &parent->members, member);
}

uint32_t td_ctf_alignment(const ctf_model *model, uint64_t bits, size_t offset) {
  if (bits == 0 || bits & (bits - 1) || bits > MAX_ALIGNMENT)
    td_ctf_reject(model, offset, "an alignment has to be a power of two, up to 2^31");
  return (uint32_t)bits;
}

uint32_t td_ctf_number_bits(const ctf_model *model, uint64_t bits, size_t offset) {
  if (bits == 0 || bits > CTF_MAX_NUMBER_BITS)
    td_ctf_reject(model, offset, "a number has to have 1 to %d bits", CTF_MAX_NUMBER_BITS);
  return (uint32_t)bits;
}

ctf_range td_ctf_range(const ctf_model *model, ctf_literal low, ctf_literal high, size_t offset) {
  if (low.is_negative == high.is_negative ? low.bits > high.bits : high.is_negative)
    td_ctf_reject(model, offset, "a range ends below its start");
  bool covers_all = low.is_negative != high.is_negative && high.bits >= low.bits;
  return (ctf_range){low.bits, covers_all ? UINT64_MAX : high.bits - low.bits, 0};
}

static uint64_t magnitude_of(ctf_literal literal) {
  return literal.is_negative ? 0 - literal.bits : literal.bits;
}

static int64_t bounded_seconds(uint64_t magnitude, bool is_negative) {
  int64_t seconds = (int64_t)TD_MIN(magnitude, (uint64_t)MAX_OFFSET_SECONDS);
  return is_negative ? -seconds : seconds;
}

void td_ctf_add_clock(ctf_model *model, ctf_clock clock, ctf_literal seconds, ctf_literal cycles,
                      size_t offset) {
  if (clock.frequency == 0) td_ctf_reject(model, offset, "a clock's frequency has to be above 0");
  if (td_map_get(&model->clock_by_name, clock.name, 0))
    td_ctf_reject(model, offset, "two clocks have the same name");
  clock.seconds = bounded_seconds(magnitude_of(seconds), seconds.is_negative) +
                  bounded_seconds(magnitude_of(cycles) / clock.frequency, cycles.is_negative);
  clock.cycles = magnitude_of(cycles) % clock.frequency;
  if (cycles.is_negative && clock.cycles > 0) {
    clock.seconds--;
    clock.cycles = clock.frequency - clock.cycles;
  }
  TD_PUSH(model->heap, &model->clocks, clock);
  td_map_set(&model->clock_by_name, clock.name, 0, (uint32_t)model->clocks.count);
}

const ctf_clock *td_ctf_find_clock(const ctf_model *model, td_string name) {
  uint32_t found = td_map_get(&model->clock_by_name, name, 0);
  return found ? &model->clocks.at[found - 1] : NULL;
}
