/* The one place where begins find their ends, for formats that do not record nesting. It holds the 'B', 'E',
 * 'b' and 'e' rows of a recording until that is over, and then goes through them by time.
 *
 * On a thread, a named end closes the innermost open slice of that name, and those inside it as unfinished.
 * The edges of one instant may come in any order. An end without a name, or on a thread whose ends never
 * repeat the names of its begins, closes the innermost slice.
 *
 * An async end closes the innermost open span of its category and id, and of its name if it has one; one that
 * began in the same process comes first. What is left open ends with the recording, as does an 'X' row with
 * no duration. Of slices with equal extents, the one that began earlier in the file goes out first. */
#ifndef TD_MODEL_PAIRING_H
#define TD_MODEL_PAIRING_H

#include "model/sink.h"

typedef enum td_pairs_form {
  /* Each slice is one row with its duration and all of its args: 'X' on a thread, or 'b' for an async span.
   */
  TD_PAIRS_JOINED,
  /* Each pair stays two rows, in the order of time. The first has the duration, and both have TD_PAIR_DEPTH.
   * A number is used again only after its pair has ended. */
  TD_PAIRS_APART,
  /* The rows pass as they are, and only the ends with no begin are counted. */
  TD_PAIRS_COUNTED
} td_pairs_form;

/* Turns a pair's number into the `depth` of its rows, and back. */
#define TD_PAIR_DEPTH(number) (-2 - (int32_t)(number))

/* The name of the loss. The decoder warns of it. */
#define TD_MISNAMED_ENDS "ends that name no open slice"

typedef struct td_pairer td_pairer;

td_pairer *td_pairer_new(td_heap *heap, td_sink *sink, td_pairs_form form);

/* Takes the begins and ends out of a sealed batch, and returns the rest. Batches from this and the next
 * function are valid until either is called again. */
const td_batch *td_pairer_take(td_pairer *pairer, const td_batch *batch, bool ends_recording);

/* The next slices that are ready, or NULL. Call it until then before each td_pairer_take. */
const td_batch *td_pairer_drain(td_pairer *pairer);

#endif
