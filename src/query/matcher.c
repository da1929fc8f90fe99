#include "query/matcher.h"

#include "base/map.h"

/* With this many states, or moves on characters beyond ASCII, the automaton is forgotten and built anew. */
#define MAX_STATES 4096
#define MAX_WIDE_MOVES 65536
#define MAX_WORK_PER_TEXT 30000000
#define MOVE_WORK 32

/* No UTF-8 has a character of this value. */
#define END_OF_TEXT 0x110000

/* The states that moves can lead to. Those from FIRST on are real. */
enum { UNKNOWN, FOUND, NOT_FOUND, FIRST };
enum { AT_START, AFTER_WORD, AFTER_OTHER };

typedef struct step_set {
  uint64_t words[(TD_MAX_PATTERN_STEPS + 1) / 64];
} step_set;

/* The steps at which the matches under way stand, and what kind of character they took last. */
typedef struct position {
  step_set steps;
  uint64_t context;
} position;

typedef struct state {
  uint16_t ascii_moves[128];
  uint16_t end_move;
  position position;
} state;

struct td_matcher {
  td_heap *heap;
  td_pattern pattern;
  TD_VECTOR(state) states;
  td_map state_by_hash;
  td_map wide_moves;
  int32_t work; /* Spent on the current text. */
  int32_t pending[2 * (TD_MAX_PATTERN_STEPS + 1) + 1];
};

static void forget_states(td_matcher *matcher) {
  matcher->states.count = 0;
  TD_COVER(matcher->heap, &matcher->states, FIRST);
  td_map_release(&matcher->state_by_hash);
  td_map_release(&matcher->wide_moves);
}

td_matcher *td_matcher_new(td_heap *heap, td_pattern pattern) {
  td_matcher *matcher = TD_NEW(heap, td_matcher);
  matcher->heap = matcher->state_by_hash.heap = matcher->wide_moves.heap = heap;
  matcher->pattern = pattern;
  forget_states(matcher);
  return matcher;
}

/* For the Latin, Greek, Cyrillic and Armenian alphabets. */
static uint32_t other_case(uint32_t character) {
  /* Capitals, and how far on their small letters lie. At 1, the two alternate. */
  static const uint16_t capitals[][3] = {
      {'A', 'Z', 32},      {0xc0, 0xd6, 32},   {0xd8, 0xde, 32},   {0x100, 0x12e, 1},  {0x132, 0x136, 1},
      {0x139, 0x147, 1},   {0x14a, 0x176, 1},  {0x179, 0x17d, 1},  {0x1f8, 0x21e, 1},  {0x386, 0x386, 38},
      {0x388, 0x38a, 37},  {0x38c, 0x38c, 64}, {0x38e, 0x38f, 63}, {0x391, 0x3ab, 32}, {0x400, 0x40f, 80},
      {0x410, 0x42f, 32},  {0x460, 0x480, 1},  {0x48a, 0x4be, 1},  {0x4d0, 0x52e, 1},  {0x531, 0x556, 48},
      {0x1e00, 0x1e94, 1}, {0x1ea0, 0x1efe, 1}};
  for (size_t i = 0; i < TD_COUNT(capitals); i++) {
    uint32_t offset = character - capitals[i][0];
    uint32_t span = (uint32_t)(capitals[i][1] - capitals[i][0]);
    uint32_t distance = capitals[i][2];
    if (distance == 1 && offset <= span + 1) return capitals[i][0] + (offset ^ 1);
    if (offset <= span) return character + distance;
    if (offset - distance <= span) return character - distance;
  }
  return character;
}

static bool takes(td_matcher *matcher, td_pattern_step step, uint32_t character, uint32_t other) {
  matcher->work += step.count / 8;
  for (int32_t i = 0; i < step.count; i++) {
    td_character_range range = matcher->pattern.ranges.at[step.operand + i];
    if (character - range.first <= range.last - range.first ||
        other - range.first <= range.last - range.first)
      return step.opcode == TD_OP_IN;
  }
  return step.opcode == TD_OP_NOT_IN;
}

static bool has(const step_set *set, int32_t index) {
  return set->words[index / 64] >> index % 64 & 1;
}

static void add(step_set *set, int32_t index) {
  set->words[index / 64] |= UINT64_C(1) << index % 64;
}

/* Moves every match under way, and a new one, over a character. Returns true if one is complete before it. */
static bool advance(td_matcher *matcher, const position *from, uint32_t character, position *to) {
  bool is_word = character - '0' < 10 || (character | 0x20) - 'a' < 26 || character == '_';
  bool is_boundary = is_word != (from->context == AFTER_WORD);
  const bool goes_on[] = {[TD_OP_FORK] = true,
                          [TD_OP_START] = from->context == AT_START,
                          [TD_OP_END] = character == END_OF_TEXT,
                          [TD_OP_BOUNDARY] = is_boundary,
                          [TD_OP_NO_BOUNDARY] = !is_boundary};
  uint32_t other = other_case(character);
  *to = (position){.context = is_word ? AFTER_WORD : AFTER_OTHER};
  int32_t end = (int32_t)matcher->pattern.steps.count;
  int32_t *pending = matcher->pending;
  for (int32_t index = 0; index <= end; index++) {
    if (index == 0 || has(&from->steps, index)) *pending++ = index;
  }
  for (step_set seen = {0}; pending > matcher->pending;) {
    int32_t index = *--pending;
    if (index == end) return true;
    if (has(&seen, index)) continue;
    add(&seen, index);
    td_pattern_step step = matcher->pattern.steps.at[index];
    if (goes_on[step.opcode]) *pending++ = index + 1;
    if (step.opcode == TD_OP_JUMP || step.opcode == TD_OP_FORK) *pending++ = index + step.operand;
    if (step.opcode <= TD_OP_NOT_IN && takes(matcher, step, character, other)) add(&to->steps, index + 1);
  }
  return false;
}

static uint32_t state_at(td_matcher *matcher, const position *wanted) {
  uint64_t hash = td_hash_bytes((td_bytes){(const uint8_t *)wanted, sizeof *wanted});
  uint32_t found = td_map_get(&matcher->state_by_hash, hash, 0);
  if (found && memcmp(&matcher->states.at[found].position, wanted, sizeof *wanted) == 0) return found;
  uint32_t added = (uint32_t)matcher->states.count;
  TD_COVER(matcher->heap, &matcher->states, added);
  matcher->states.at[added].position = *wanted;
  td_map_set(&matcher->state_by_hash, hash, 0, added);
  return added;
}

/* Looks up a move that the table of ASCII moves does not have, or works it out. */
static uint32_t find_move(td_matcher *matcher, uint32_t from, uint32_t character) {
  uint32_t to = td_map_get(&matcher->wide_moves, from, character);
  if (to) return to;
  matcher->work += MOVE_WORK + (int32_t)matcher->pattern.steps.count;
  if (matcher->work > MAX_WORK_PER_TEXT)
    td_fail(matcher->heap, TD_CODE_LIMIT, "the pattern takes too long on a long text of this trace");
  position next;
  if (matcher->states.count >= MAX_STATES || matcher->wide_moves.count >= MAX_WIDE_MOVES) {
    next = matcher->states.at[from].position;
    forget_states(matcher);
    from = state_at(matcher, &next);
  }
  bool is_found = advance(matcher, &matcher->states.at[from].position, character, &next);
  to = is_found ? FOUND : character == END_OF_TEXT ? NOT_FOUND : state_at(matcher, &next);
  if (character < 0x80) {
    matcher->states.at[from].ascii_moves[character] = (uint16_t)to;
  } else if (character == END_OF_TEXT) {
    matcher->states.at[from].end_move = (uint16_t)to;
  } else {
    td_map_set(&matcher->wide_moves, from, character, to);
  }
  return to;
}

bool td_matcher_finds(td_matcher *matcher, td_bytes text, int32_t *work) {
  matcher->work = 0;
  *work -= (int32_t)(text.size / 4) + 1;
  uint32_t at = FIRST;
  while (text.size > 0 && at != FOUND) {
    uint32_t to = *text.data < 0x80 ? matcher->states.at[at].ascii_moves[*text.data] : UNKNOWN;
    if (TD_UNLIKELY(to == UNKNOWN)) {
      td_bytes rest = text; /* A copy, so that `text` can stay in registers. */
      to = find_move(matcher, at, td_take_character(&rest));
      text = rest;
    } else {
      td_bytes_advance(&text, 1);
    }
    at = to;
  }
  if (at != FOUND) {
    uint32_t to = matcher->states.at[at].end_move;
    at = to == UNKNOWN ? find_move(matcher, at, END_OF_TEXT) : to;
  }
  *work -= matcher->work;
  return at == FOUND;
}
