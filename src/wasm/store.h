/* What JavaScript holds of a timeline, for the files that export its functions. */
#ifndef TD_WASM_STORE_H
#define TD_WASM_STORE_H

#include <tracedrop/decoder.h>

#include "store/timeline.h"

typedef struct td_store {
  td_decoder *decoder;
  td_timeline *timeline;
  td_buffer reply;
  td_buffer strips;
  td_bytes results[2]; /* Views of those two, for JavaScript to read. */
} td_store;

/* Empties the reply, and runs `work`, which writes JSON to it. Returns `results`; or NULL if that failed,
 * and td_store_failure then says why. */
const td_bytes *td_store_ask(td_store *store, void (*work)(void *context), void *context);

#endif
