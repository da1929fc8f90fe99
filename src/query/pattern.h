/* Compiles plain text, or a regular expression in JavaScript's syntax, to a program for matcher.h. */
#ifndef TD_QUERY_PATTERN_H
#define TD_QUERY_PATTERN_H

#include "base/bytes.h"
#include "base/vector.h"

#define TD_MAX_PATTERN_STEPS 2047

typedef enum td_opcode {
  TD_OP_IN,     /* Takes a character that is in one of `count` ranges from `operand` on. */
  TD_OP_NOT_IN, /* Takes any other. */
  TD_OP_JUMP,   /* Goes on `operand` steps from here. */
  TD_OP_FORK,   /* Goes on both there and at the next step. */
  TD_OP_START,
  TD_OP_END,
  TD_OP_BOUNDARY,
  TD_OP_NO_BOUNDARY
} td_opcode;

typedef struct td_pattern_step {
  td_opcode opcode;
  int32_t operand;
  int32_t count;
} td_pattern_step;

typedef struct td_character_range {
  uint32_t first;
  uint32_t last;
} td_character_range;

/* To get past the last step is to match. */
typedef struct td_pattern {
  TD_VECTOR(td_pattern_step) steps;
  TD_VECTOR(td_character_range) ranges;
} td_pattern;

/* `text` is valid UTF-8. Fails with TD_CODE_ARGUMENT and a message for the user. */
td_pattern td_pattern_compile(td_heap *heap, td_bytes text, bool is_regex);

/* Takes a character off the front of valid UTF-8 that is not empty. */
uint32_t td_take_character(td_bytes *text);

#endif
