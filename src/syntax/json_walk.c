#include "syntax/json_walk.h"

#include "syntax/json_args.h"

void td_json_walk_init(td_json_walk *walk, td_json_source *source, const td_json_rule *rules,
                       td_json_visitor *visit, void *state) {
  *walk = (td_json_walk){.source = source, .visit = visit, .state = state, .spots = {TD_JSON_TOP}};
  for (; rules->parent; rules++) {
    if (!walk->first_rules[rules->parent]) walk->first_rules[rules->parent] = rules;
  }
}

TD_INLINE uint8_t spot_of(const td_json_walk *walk, unsigned parent, td_bytes key, td_json_token token) {
  for (const td_json_rule *rule = walk->first_rules[parent]; rule && rule->parent == parent; rule++) {
    if (rule->kinds >> token & 1 &&
        (!rule->key || td_bytes_equal(key, (td_bytes){(const uint8_t *)rule->key, rule->key_size})))
      return rule->spot;
  }
  return TD_JSON_SKIPPED;
}

TD_INLINE void visit(td_json_walk *walk, const td_json_reader *reader, td_json_token token) {
  uint8_t *here = &walk->spots[reader->place.depth];
  unsigned spot;
  if (token > TD_JSON_ARRAY) {
    spot = spot_of(walk, *here, reader->key, token);
    if (spot == TD_JSON_SKIPPED && token == TD_JSON_STRING) {
      const td_json_rule *rule = walk->first_rules[*here];
      walk->texts_for_numbers += rule && !rule->key && rule->kinds == TD_A_NUMBER;
    }
  } else if (token >= TD_JSON_OBJECT) {
    spot = *here = spot_of(walk, here[-1], reader->key, token);
  } else {
    spot = here[1] == TD_JSON_SKIPPED ? TD_JSON_SKIPPED : here[1] + (unsigned)TD_JSON_END;
  }
  if (spot != TD_JSON_SKIPPED) walk->visit(walk->state, spot, token);
}

void td_json_walk_token(td_json_walk *walk, td_json_token token) {
  visit(walk, &walk->source->reader, token);
}

td_json_pause td_json_walk_on(td_json_walk *walk) {
  td_json_reader *reader = &walk->source->reader;
  for (walk->should_pause = false; !walk->should_pause;) {
    td_json_token token =
        walk->packed ? td_args_json_rest(walk->packed, reader, walk->packed_depth) : td_json_next(reader);
    if (TD_UNLIKELY(td_json_is_fault(token))) {
      if (token == TD_JSON_MORE) return TD_JSON_NEEDS_TEXT;
      td_json_warn_of_fault(walk->source, token);
      return TD_JSON_STUCK;
    }
    walk->packed = NULL;
    visit(walk, reader, token);
    if (reader->place.depth == 0) return TD_JSON_FINISHED;
  }
  return TD_JSON_SINK_FULL;
}

void td_json_walk_again(td_json_walk *walk, const uint8_t *start) {
  td_json_place *place = &walk->source->reader.place;
  td_json_place behind = *place;
  *place = (td_json_place){.at = start};
  td_json_walk_on(walk);
  *place = behind;
}
