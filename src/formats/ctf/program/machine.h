/* Runs the programs of a schema over the bytes of one stream. */
#ifndef TD_FORMATS_CTF_PROGRAM_MACHINE_H
#define TD_FORMATS_CTF_PROGRAM_MACHINE_H

#include "formats/ctf/program/schema.h"

typedef enum ctf_outcome {
  CTF_WHOLE,
  CTF_PAST_LIMIT, /* `needed` says how far the fields reach at least. */
  CTF_NO_OPTION,
  CTF_NO_FIELD,
  CTF_MIXED_BYTE_ORDER,
  CTF_SPLIT_UNIT,
  CTF_NUMBER_TOO_LONG,
  CTF_TOO_MANY_ARGS,
  CTF_TOO_MANY_EMPTY
} ctf_outcome;

/* All that has to be put back to run a program again. */
typedef struct ctf_progress {
  uint64_t position; /* In bits, from the start of the packet. */
  uint64_t clock;
  uint64_t idle_steps; /* The ops spent on array elements of no bits. */
  bool was_big_endian; /* The order of the bits that the current byte starts with. */
} ctf_progress;

typedef struct ctf_machine {
  ctf_progress progress;
  /* The caller sets these. The window has TD_PADDING bytes behind the limit, and a 0 somewhere after it. */
  const uint8_t *window;
  uint64_t window_start; /* In bytes, from the start of the packet. */
  uint64_t limit;        /* In bits, likewise. */
  uint64_t packet_offset;
  const ctf_op *ops;
  const td_strings *strings;
  td_buffer *args;
  td_buffer *scratch;
  uint64_t *slots;

  uint64_t needed;
  uint64_t last_stamp;
  uint32_t roles_seen; /* The caller clears it. */
  uint64_t role_values[CTF_ROLE_COUNT];
  uint8_t role_bits[CTF_ROLE_COUNT];
  td_bytes role_text; /* The UUID or the name, in the window. */
} ctf_machine;

ctf_outcome td_ctf_run(ctf_machine *machine, uint32_t program);

/* The two halves of td_ctf_run. The first runs the ops that have a fast path, and changes no progress but the
 * position. It returns the op that stopped it, for the second, or NULL at the end of the program. */
const ctf_op *td_ctf_run_shortcuts(ctf_machine *machine, const ctf_op *op);
ctf_outcome td_ctf_resume(ctf_machine *machine, const ctf_op *op, size_t args_start);

/* For td_ctf_resume. Each reads the field at the machine's position, which is aligned. */
ctf_outcome td_ctf_read_number(ctf_machine *machine, const ctf_op *op);
ctf_outcome td_ctf_read_text(ctf_machine *machine, const ctf_op *op);

/* Appends the labels that apply to `value`, with " | " between them. Returns false if there is none. */
bool td_ctf_add_labels(td_buffer *out, const td_strings *strings, const ctf_labels *labels, uint64_t value);

/* td_swap_bytes for the fast paths. Inline, the compiler would swap every value and then choose. */
TD_NOINLINE uint64_t td_ctf_swapped(uint64_t value, unsigned size);

td_key td_ctf_key(const ctf_machine *machine, const ctf_op *op);
ctf_outcome td_ctf_past_limit(ctf_machine *machine, uint64_t needed);

TD_INLINE uint64_t ctf_align(uint64_t position, uint32_t mask) {
  return (position + mask) & ~(uint64_t)mask;
}

TD_INLINE const uint8_t *ctf_byte_at(const ctf_machine *machine, uint64_t position) {
  return machine->window + (size_t)(position / 8 - machine->window_start);
}

/* A timestamp gives the bits of the clock that are in `mask`. The clock never goes back. */
TD_INLINE uint64_t ctf_advance_clock(uint64_t clock, uint64_t timestamp, uint64_t mask) {
  return clock + ((timestamp - clock) & mask);
}

#endif
