#include "formats/ctf/program/machine.h"

#define MAX_ARGS_BYTES ((size_t)TD_MAX_RECORD_MIB << 20)
/* Elements of no bits cost time and take no input, so a stream earns them with its bytes. */
#define FREE_IDLE_STEPS 1000000
#define IDLE_STEPS_PER_BYTE 64

td_key td_ctf_key(const ctf_machine *machine, const ctf_op *op) {
  return op->key ? td_key_of(td_strings_get(machine->strings, op->key)) : TD_NO_KEY;
}

ctf_outcome td_ctf_past_limit(ctf_machine *machine, uint64_t needed) {
  machine->needed = needed;
  return CTF_PAST_LIMIT;
}

bool td_ctf_add_labels(td_buffer *out, const td_strings *strings, const ctf_labels *labels, uint64_t value) {
  td_string last = 0;
  for (size_t i = 0; i < labels->ranges.count; i++) {
    const ctf_range *range = &labels->ranges.at[i];
    bool applies = labels->are_flags ? (value & range->low) != 0 : ctf_range_has(range, value);
    if (!applies || range->meaning == last) continue;
    if (last) td_buffer_add(out, TD_LITERAL(" | "));
    last = range->meaning;
    td_buffer_put(out, td_strings_get(strings, last));
  }
  return last != 0;
}

static void add_label(ctf_machine *machine, const ctf_op *op) {
  td_buffer *text = machine->scratch;
  text->size = 0;
  if (td_ctf_add_labels(text, machine->strings, op->ranges, machine->slots[op->source])) {
    td_args_counted(machine->args, td_ctf_key(machine, op), TD_ARG_TEXT, td_buffer_bytes(text));
  } else if (!op->key) {
    td_args_mark(machine->args, TD_NO_KEY, TD_ARG_NULL);
  }
}

static uint32_t select_option(const ctf_op *op, uint64_t value) {
  for (size_t i = 0; i < op->ranges->ranges.count; i++) {
    if (ctf_range_has(&op->ranges->ranges.at[i], value)) return op->ranges->ranges.at[i].meaning;
  }
  return op->jump;
}

static ctf_outcome end_element(ctf_machine *machine, const ctf_op *op, const ctf_op **next) {
  ctf_progress *progress = &machine->progress;
  uint64_t *loop = &machine->slots[op->slot]; /* The elements left, and where this one began. */
  const ctf_op *first = machine->ops + op->jump;
  if (TD_UNLIKELY(loop[1] == progress->position)) {
    if (progress->position > machine->limit) return td_ctf_past_limit(machine, progress->position);
    progress->idle_steps += (uint64_t)(op - first) + 1;
    uint64_t bytes_read = machine->packet_offset + progress->position / 8;
    if (progress->idle_steps > FREE_IDLE_STEPS + IDLE_STEPS_PER_BYTE * bytes_read) return CTF_TOO_MANY_EMPTY;
  }
  loop[1] = progress->position;
  if (--loop[0] > 0) *next = first;
  return CTF_WHOLE;
}

static ctf_outcome run_op(ctf_machine *machine, const ctf_op *op, const ctf_op **next) {
  uint64_t *slots = machine->slots;
  switch ((ctf_opcode)op->code) {
    case CTF_OP_NUMBER:
      return td_ctf_read_number(machine, op);
    case CTF_OP_STRING:
    case CTF_OP_TEXT:
      return td_ctf_read_text(machine, op);
    case CTF_OP_LABEL:
      add_label(machine, op);
      break;
    case CTF_OP_MARK:
      td_args_mark(machine->args, td_ctf_key(machine, op), (td_arg_type)op->kind);
      break;
    case CTF_OP_REPEAT:
      slots[op->slot] = op->source ? slots[op->source] : op->length;
      slots[op->slot + 1] = machine->progress.position;
      if (slots[op->slot] == 0) *next = machine->ops + op->jump;
      break;
    case CTF_OP_AGAIN:
      return end_element(machine, op, next);
    case CTF_OP_SELECT:
      *next = machine->ops + select_option(op, slots[op->source]);
      return *next == machine->ops ? CTF_NO_OPTION : CTF_WHOLE;
    case CTF_OP_JUMP:
      *next = machine->ops + op->jump;
      break;
    case CTF_OP_STAMP:
      slots[op->slot] = ++machine->last_stamp;
      break;
    case CTF_OP_REQUIRE:
      return slots[op->slot] > slots[op->source] ? CTF_WHOLE : CTF_NO_FIELD;
    case CTF_OP_REMEMBER:
      slots[op->slot] = machine->progress.position;
      break;
    case CTF_OP_RETURN:
      machine->progress.position = slots[op->slot];
      break;
    default: /* A run whose numbers have to be read one by one. */
      break;
  }
  return CTF_WHOLE;
}

ctf_outcome td_ctf_resume(ctf_machine *machine, const ctf_op *op, size_t args_start) {
  ctf_progress *progress = &machine->progress;
  for (; op; op = td_ctf_run_shortcuts(machine, op)) {
    progress->position = ctf_align(progress->position, op->align_mask);
    if (op->code == CTF_OP_END) return td_ctf_past_limit(machine, progress->position);
    const ctf_op *next = op + 1;
    ctf_outcome outcome = run_op(machine, op, &next);
    if (outcome != CTF_WHOLE) return outcome;
    if (machine->args->size - args_start > MAX_ARGS_BYTES) return CTF_TOO_MANY_ARGS;
    op = next;
  }
  return CTF_WHOLE;
}

ctf_outcome td_ctf_run(ctf_machine *machine, uint32_t program) {
  size_t args_start = machine->args->size;
  return td_ctf_resume(machine, td_ctf_run_shortcuts(machine, machine->ops + program), args_start);
}
