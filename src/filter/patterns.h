/* The patterns of a filter, in which `*` is any text. */
#ifndef TD_FILTER_PATTERNS_H
#define TD_FILTER_PATTERNS_H

#include <tracedrop/filter.h>

#include "base/vector.h"

typedef TD_VECTOR(const char *) td_patterns;

/* Whether the pattern is all of the text. */
bool td_pattern_matches(const char *pattern, td_bytes text);

/* The names that a filter lets pass. */
typedef struct td_name_rules {
  td_patterns wanted;
  td_patterns excluded;
} td_name_rules;

td_name_rules td_name_rules_of(td_heap *heap, const td_filter *filter);

TD_INLINE bool td_name_rules_exist(const td_name_rules *rules) {
  return rules->wanted.count + rules->excluded.count > 0;
}

bool td_name_passes(const td_name_rules *rules, td_bytes name);

#endif
