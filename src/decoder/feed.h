/* Carries one input's bytes from the caller, through any wrappers, into the window that its format reads. */
#ifndef TD_DECODER_FEED_H
#define TD_DECODER_FEED_H

#include "formats/format.h"

typedef enum td_refill {
  TD_REFILL_READY,  /* The window is as large as was asked, or is the last. */
  TD_REFILL_BUSY,   /* A bounded amount was decompressed. Call again. */
  TD_REFILL_STARVED /* It takes more bytes from the caller. */
} td_refill;

void td_feed_init(td_input *input, td_heap *heap);

uint8_t *td_feed_reserve(td_input *input, size_t size);
void td_feed_commit(td_input *input, size_t size);
void td_feed_end(td_input *input);

td_refill td_feed_refill(td_input *input);

/* If the window starts with a wrapper, makes the window show what is inside, and returns true. */
bool td_feed_unwrap(td_input *input);
bool td_feed_is_wrapped(const td_input *input);

/* See td_decoder_note_wrapper. */
void td_feed_note_wrapper(td_input *input, const char *codec, const char *damage);

#endif
