/* The boxes of a call tree that a screen shows. */
#ifndef TD_QUERY_FLAME_VIEW_H
#define TD_QUERY_FLAME_VIEW_H

#include "query/call_tree.h"

typedef struct td_view_wish {
  uint32_t focus;
  double min_share; /* Of the focus's width. What a box has that is narrower is summed up as its "rest". */
  bool is_bounded;  /* So is what lies past the end of a screen. */
  td_bytes sought;  /* If not empty, boxes that have it in their name or file are hits. */
  bool is_regex;
} td_view_wish;

typedef struct td_flame_view td_flame_view;

/* It has a heap of its own, so that the next can take its place. `tables` gives the colours, and may be NULL.
 */
td_flame_view *td_flame_view_new(td_heap *heap, const td_tables *tables, const td_view_wish *wish);
void td_flame_view_free(td_flame_view *view);

bool td_flame_view_step(td_flame_view *view, td_call_tree *tree, td_buffer *reply);

#endif
