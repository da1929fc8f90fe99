/* The call tree of a scope. It has the paths that pass through something that the scope chooses. */
#ifndef TD_QUERY_FLAME_H
#define TD_QUERY_FLAME_H

#include "query/call_tree.h"
#include "query/scope.h"

/* What is kept of such a path. It is cut at the outermost call that is chosen, so recursion counts once. */
typedef enum td_flame_part { TD_FLAME_WHOLE, TD_FLAME_CALLERS, TD_FLAME_CALLEES } td_flame_part;

typedef struct td_flame td_flame;

/* Past `max_paths` distinct call paths, the shortest slices count as their callers' own time. */
td_flame *td_flame_new(td_heap *heap, td_scope *scope, td_flame_part part, uint32_t max_paths);

/* Does one step's work. Returns NULL until the tree is sealed. */
td_call_tree *td_flame_step(td_flame *flame);

#endif
