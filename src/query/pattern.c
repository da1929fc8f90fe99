#include "query/pattern.h"

#define MAX_GROUP_DEPTH 100
#define LAST_CHARACTER 0x10ffff
#define UNBOUNDED UINT32_MAX
/* In place of a character: an escape that stands for many, whose ranges have been added. */
#define CLASS UINT32_MAX

typedef struct parser {
  td_heap *heap;
  td_bytes rest;
  td_pattern pattern;
  int depth;
} parser;

uint32_t td_take_character(td_bytes *text) {
  uint32_t character = text->data[0];
  size_t size = character < 0x80 ? 1 : character < 0xe0 ? 2 : character < 0xf0 ? 3 : 4;
  if (size > 1) character &= 0x7fU >> size;
  for (size_t i = 1; i < size; i++) character = character << 6 | (text->data[i] & 0x3f);
  td_bytes_advance(text, size);
  return character;
}

static _Noreturn void refuse(const parser *state, const char *why) {
  td_fail(state->heap, TD_CODE_ARGUMENT, "%s", why);
}

static bool accept(parser *state, uint8_t wanted) {
  if (state->rest.size == 0 || state->rest.data[0] != wanted) return false;
  td_bytes_advance(&state->rest, 1);
  return true;
}

static uint32_t take(parser *state) {
  if (state->rest.size == 0) refuse(state, "the pattern ends inside brackets or after a backslash");
  return td_take_character(&state->rest);
}

static int32_t step_count(const parser *state) {
  return (int32_t)state->pattern.steps.count;
}

/* Jumps are relative, so the steps that move stay valid. */
static void insert(parser *state, int32_t at, td_opcode opcode, int32_t operand, int32_t count) {
  if (step_count(state) == TD_MAX_PATTERN_STEPS) refuse(state, "the pattern is too long");
  TD_COVER(state->heap, &state->pattern.steps, state->pattern.steps.count);
  td_pattern_step *place = &state->pattern.steps.at[at];
  memmove(place + 1, place, (size_t)(step_count(state) - 1 - at) * sizeof *place);
  *place = (td_pattern_step){opcode, operand, count};
}

static void append(parser *state, td_opcode opcode, int32_t operand) {
  insert(state, step_count(state), opcode, operand, 0);
}

/* A step for the ranges from `first` on. */
static void append_set(parser *state, td_opcode opcode, size_t first) {
  insert(state, step_count(state), opcode, (int32_t)first, (int32_t)(state->pattern.ranges.count - first));
}

static void add_range(parser *state, uint32_t first, uint32_t last) {
  if (first == CLASS) return;
  if (state->pattern.ranges.count == TD_MAX_PATTERN_STEPS) refuse(state, "the pattern is too long");
  TD_PUSH(state->heap, &state->pattern.ranges, (td_character_range){first, last});
}

/* `ends` has the first and the last character of each range, in order. */
static uint32_t add_class(parser *state, const char *ends, bool is_negated) {
  uint32_t gap_start = 0;
  for (const uint8_t *end = (const uint8_t *)ends; *end; end += 2) {
    add_range(state, is_negated ? gap_start : end[0], is_negated ? end[0] - 1U : end[1]);
    gap_start = end[1] + 1U;
  }
  if (is_negated) add_range(state, gap_start, LAST_CHARACTER);
  return CLASS;
}

static uint32_t parse_hex(parser *state, int digits) {
  uint32_t value = 0;
  while (digits-- > 0) {
    uint32_t digit = take(state);
    if (digit - '0' >= 10 && (digit | 0x20) - 'a' >= 6) refuse(state, "\\x and \\u need hexadecimal digits");
    value = value << 4 | (digit <= '9' ? digit - '0' : (digit | 0x20) - 'a' + 10);
  }
  return value;
}

/* One character or escape. */
static uint32_t parse_character(parser *state) {
  if (!accept(state, '\\')) return take(state);
  uint32_t letter = take(state);
  uint32_t lower = letter | 0x20;
  if (lower == 'd') return add_class(state, "09", letter != lower);
  if (lower == 'w') return add_class(state, "09AZ__az", letter != lower);
  if (lower == 's') return add_class(state, "\t\r  ", letter != lower);
  if (letter == 'x' || letter == 'u') return parse_hex(state, letter == 'x' ? 2 : 4);
  static const char controls[] = "tnvfr";
  for (uint32_t i = 0; controls[i]; i++) {
    if (letter == (uint8_t)controls[i]) return '\t' + i;
  }
  if (letter - '0' < 10 || lower - 'a' < 26)
    td_fail(state->heap, TD_CODE_ARGUMENT, "\\%c is not supported", (char)letter);
  return letter;
}

static void parse_brackets(parser *state) {
  while (!accept(state, ']')) {
    uint32_t first = parse_character(state);
    uint32_t last = first;
    if (first != CLASS && !td_starts_with(state->rest, TD_LITERAL("-]")) && accept(state, '-'))
      last = parse_character(state);
    if (last < first || (last == CLASS && first != CLASS))
      refuse(state, "a range in brackets is out of order");
    add_range(state, first, last);
  }
}

static void parse_alternatives(parser *state);

static void parse_group(parser *state) {
  if (accept(state, '?') && !accept(state, ':')) refuse(state, "of the groups with (? only (?: is supported");
  if (++state->depth > MAX_GROUP_DEPTH) refuse(state, "the pattern has too many groups inside each other");
  parse_alternatives(state);
  state->depth--;
  if (!accept(state, ')')) refuse(state, "a ( has no )");
}

static void parse_atom(parser *state) {
  size_t first_range = state->pattern.ranges.count;
  if (accept(state, '(')) {
    parse_group(state);
  } else if (accept(state, '[')) {
    td_opcode opcode = accept(state, '^') ? TD_OP_NOT_IN : TD_OP_IN;
    parse_brackets(state);
    append_set(state, opcode, first_range);
  } else if (accept(state, '.')) {
    append_set(state, TD_OP_NOT_IN, first_range);
  } else if (accept(state, '^')) {
    append(state, TD_OP_START, 0);
  } else if (accept(state, '$')) {
    append(state, TD_OP_END, 0);
  } else if (state->rest.size >= 2 && state->rest.data[0] == '\\' && (state->rest.data[1] | 0x20) == 'b') {
    append(state, state->rest.data[1] == 'b' ? TD_OP_BOUNDARY : TD_OP_NO_BOUNDARY, 0);
    td_bytes_advance(&state->rest, 2);
  } else if (accept(state, '*') || accept(state, '+') || accept(state, '?')) {
    refuse(state, "a *, + or ? has nothing to repeat");
  } else {
    uint32_t character = parse_character(state);
    add_range(state, character, character);
    append_set(state, TD_OP_IN, first_range);
  }
}

/* UNBOUNDED if there is no digit. */
static uint32_t parse_count(parser *state) {
  uint32_t count = UNBOUNDED;
  while (state->rest.size > 0 && state->rest.data[0] >= '0' && state->rest.data[0] <= '9')
    count = (count == UNBOUNDED ? 0 : TD_MIN(count, TD_MAX_PATTERN_STEPS) * 10) + take(state) - '0';
  return count;
}

static bool parse_quantifier(parser *state, uint32_t *least, uint32_t *most) {
  td_bytes before = state->rest;
  *least = accept(state, '+');
  *most = UNBOUNDED;
  if (*least || accept(state, '*')) return true;
  *most = 1;
  if (accept(state, '?')) return true;
  if (!accept(state, '{')) return false;
  *least = parse_count(state);
  *most = accept(state, ',') ? parse_count(state) : *least;
  if (*least != UNBOUNDED && accept(state, '}')) return true;
  state->rest = before; /* The brace is plain text, as in "{lambda}". */
  return false;
}

/* Repeats the steps from `start` on. */
static void repeat(parser *state, int32_t start, uint32_t least, uint32_t most) {
  if (most < least) refuse(state, "the numbers in braces are out of order");
  int32_t size = step_count(state) - start;
  uint32_t copies = most == UNBOUNDED ? TD_MAX(least, 1) : most;
  if (copies == 0) state->pattern.steps.count = (size_t)start;
  for (uint32_t copy = 0; copy < copies && size > 0; copy++) {
    for (int32_t i = 0; copy > 0 && i < size; i++) {
      td_pattern_step step = state->pattern.steps.at[start + i];
      insert(state, step_count(state), step.opcode, step.operand, step.count);
    }
    start = step_count(state) - size;
    if (copy >= least) insert(state, start++, TD_OP_FORK, size + 1, 0);
  }
  if (most == UNBOUNDED) append(state, TD_OP_FORK, -size);
}

static void parse_alternatives(parser *state) {
  int32_t start = step_count(state);
  int32_t jump = -1; /* From the end of the earlier alternatives to the end of this one. */
  for (;;) {
    while (state->rest.size > 0 && state->rest.data[0] != '|' && state->rest.data[0] != ')') {
      int32_t atom = step_count(state);
      parse_atom(state);
      uint32_t least, most;
      if (!parse_quantifier(state, &least, &most)) continue;
      accept(state, '?'); /* Being lazy changes what is matched, and not whether. */
      repeat(state, atom, least, most);
    }
    if (jump >= 0) state->pattern.steps.at[jump].operand = step_count(state) - jump;
    if (!accept(state, '|')) return;
    insert(state, start, TD_OP_FORK, step_count(state) - start + 2, 0);
    jump = step_count(state);
    append(state, TD_OP_JUMP, 0);
  }
}

td_pattern td_pattern_compile(td_heap *heap, td_bytes text, bool is_regex) {
  parser state = {.heap = heap, .rest = text};
  if (is_regex) parse_alternatives(&state);
  if (is_regex && state.rest.size > 0) refuse(&state, "a ) has no (");
  while (state.rest.size > 0) {
    uint32_t character = take(&state);
    add_range(&state, character, character);
    append_set(&state, TD_OP_IN, state.pattern.ranges.count - 1);
  }
  return state.pattern;
}
