/* What JavaScript holds of a timeline, for the files that export its functions. */
#ifndef TD_WASM_STORE_H
#define TD_WASM_STORE_H

#include "store/timeline.h"

typedef struct td_store {
  td_heap *heap; /* After a function has returned NULL, false or TD_FAILED, td_heap_failure says why. */
  td_timeline *timeline;
  td_intake intake;
  td_buffer reply;
  td_buffer strips;
  td_bytes results[2]; /* Views of those two, for JavaScript to read. */
} td_store;

/* Empties the reply, and runs `work`, which writes JSON to it. Returns `results`, or NULL if that failed. */
const td_bytes *td_store_ask(td_store *store, void (*work)(void *context), void *context);

#endif
