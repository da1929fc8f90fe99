/* Walks through JSON of a known shape, token by token, and says at which of a format's spots each value lies.
 *
 * The shape is a list of rules. With these, {"a": [1, {"b": 2}], "c": 3} visits ROOT, LIST, ITEM, the end of
 * LIST and the end of ROOT. What no rule names is skipped.
 *
 *   {TD_JSON_TOP, TD_ANY_KEY, TD_AN_OBJECT, ROOT},
 *   {ROOT, TD_MEMBER("a"), TD_AN_ARRAY, LIST},
 *   {LIST, TD_ANY_KEY, TD_A_NUMBER, ITEM},
 */
#ifndef TD_SYNTAX_JSON_WALK_H
#define TD_SYNTAX_JSON_WALK_H

#include "syntax/json_source.h"

/* A format numbers its spots from TD_JSON_FIRST_SPOT. The end of an object or array is its spot plus
 * TD_JSON_END. */
enum { TD_JSON_SKIPPED, TD_JSON_TOP, TD_JSON_FIRST_SPOT, TD_JSON_END = 64 };

/* The kinds of value that a rule is for. */
enum {
  TD_AN_OBJECT = 1 << TD_JSON_OBJECT,
  TD_AN_ARRAY = 1 << TD_JSON_ARRAY,
  TD_A_STRING = 1 << TD_JSON_STRING,
  TD_A_NUMBER = 1 << TD_JSON_NUMBER,
  TD_AN_ID = TD_A_STRING | TD_A_NUMBER,
  TD_ANY_VALUE = 0xffff
};

#define TD_MEMBER(key) key, sizeof(key) - 1
#define TD_ANY_KEY NULL, 0

/* Those of one parent stand together, and the first that fits counts. The last is all zeros. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): rules read best in this order. */
typedef struct td_json_rule {
  uint8_t parent;
  const char *key;
  uint8_t key_size;
  uint16_t kinds;
  uint8_t spot;
} td_json_rule;

/* The token is the reader's last. */
typedef void td_json_visitor(void *state, unsigned spot, td_json_token token);

typedef struct td_json_walk {
  td_json_source *source;
  td_json_visitor *visit;
  void *state;
  bool should_pause; /* A visitor sets this to make td_json_walk_on return TD_JSON_SINK_FULL. */

  uint64_t texts_for_numbers; /* The strings that were skipped in lists of numbers. */
  td_buffer *packed;
  uint32_t packed_depth;
  const td_json_rule *first_rules[TD_JSON_END]; /* By parent. */
  uint8_t spots[TD_JSON_MAX_DEPTH + 1];         /* By depth. */
} td_json_walk;

void td_json_walk_init(td_json_walk *walk, td_json_source *source, const td_json_rule *rules,
                       td_json_visitor *visit, void *state);

/* Reads up to the end of the outermost value. Reports a fault, and is then stuck. */
td_json_pause td_json_walk_on(td_json_walk *walk);

/* Walks through the whole value at `start`, which the reader has just passed, and comes back. */
void td_json_walk_again(td_json_walk *walk, const uint8_t *start);

/* For a caller that reads the tokens itself: visits the one that it has just read. */
void td_json_walk_token(td_json_walk *walk, td_json_token token);

/* For a visitor at the start of a value: skips its contents and its end, if it has any. */
TD_INLINE void td_json_walk_skip(td_json_walk *walk, td_json_token token) {
  if (token <= TD_JSON_ARRAY) walk->spots[walk->source->reader.place.depth] = TD_JSON_SKIPPED;
}

/* For a visitor at the start of an object or array: appends its contents to `args`. Its end is visited. */
TD_INLINE void td_json_walk_pack(td_json_walk *walk, td_buffer *args) {
  walk->packed = args;
  walk->packed_depth = walk->source->reader.place.depth;
}

#endif
