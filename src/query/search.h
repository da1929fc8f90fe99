/* Finds the events that have a pattern in their name, category, source file, line or the value of an arg, and
 * the values of a counter that have it in that number or in their series. Hits are in the order of their
 * starts, and then of their places. */
#ifndef TD_QUERY_SEARCH_H
#define TD_QUERY_SEARCH_H

#include "query/scope.h"

/* Its first task is to find and count the hits. */
td_search *td_search_new(td_heap *heap, const td_timeline *timeline, td_bytes text, bool is_regex);

/* A later task: to give the nearest hit after or before the item at `place`, with its rank. If there is no
 * such item, it looks from just before `time`. */
void td_search_ask_hit(td_search *search, td_place place, int64_t time, bool is_backward);

bool td_search_step(td_search *search, td_buffer *reply);

/* Whether the pattern is in a name, its category, or its source file or line. */
bool td_search_finds_label(td_search *search, td_label label);

/* For td_timeline's `is_highlighted`. */
bool td_search_has_hit(void *search, td_detail_ref detail);

#endif
