/* What JavaScript holds of a query of any kind, for the files that export their functions. */
#ifndef TD_WASM_QUERY_H
#define TD_WASM_QUERY_H

#include "query/scope.h"
#include "wasm/export.h"

typedef struct td_query td_query;

struct td_query {
  td_buffer reply;
  td_heap *heap;
  td_timeline *timeline; /* NULL for a table that is not of a store. */
  void *state;
  bool (*step)(td_query *query);
  bool is_done;
};

/* Makes a query in a child of `host`, and has `set_up` give it a state and a step. Returns NULL if that
 * fails, and td_heap_failure of `host` then says why; as it does when another function here fails. */
td_query *td_query_new(td_heap *host, td_timeline *timeline,
                       void (*set_up)(td_query *query, const void *wish), const void *wish);

#endif
