/* Paths to the args of events, such as "args.unit.detail". A key can itself have dots in it. */
#ifndef TD_QUERY_ARG_PATHS_H
#define TD_QUERY_ARG_PATHS_H

#include "query/scope.h"

#define TD_ARGS_PREFIX "args."

/* Like td_args_find, for a path without the prefix. */
bool td_args_find_path(td_bytes *args, td_bytes path, td_arg *arg);

/* The task of listing the paths that the scope's events have, the first few hundred in the order of their
 * use. */
typedef struct td_arg_paths td_arg_paths;
td_arg_paths *td_arg_paths_new(td_heap *heap, td_scope *scope);
bool td_arg_paths_step(td_arg_paths *paths, td_buffer *reply);

/* All in one go, for a message: appends each path of the timeline behind a comma. */
void td_list_arg_paths(td_heap *heap, td_timeline *timeline, bool is_of_instants, td_buffer *text);

#endif
