/* The flame graph of a scope: its call paths merged from the outermost slice down, and from the
 * innermost up. */
#ifndef TD_QUERY_FLAME_H
#define TD_QUERY_FLAME_H

#include "query/scope.h"

typedef struct td_flame td_flame;

/* The ids of the two roots. */
enum { TD_FLAME_TOP_DOWN, TD_FLAME_BOTTOM_UP };

/* Past `max_paths` distinct call paths, the shortest slices count as their callers' own time. */
td_flame *td_flame_new(td_heap *heap, td_scope *scope, uint32_t max_paths);

/* The task of giving the box `focus`, and those under it that have at least `min_share` of its width. One
 * that is bounded ends where a screen would. */
void td_flame_ask_view(td_flame *flame, uint32_t focus, double min_share, bool is_bounded);
bool td_flame_step(td_flame *flame, td_buffer *reply);

#endif
