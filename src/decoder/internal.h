/* What the library's own consumers need of a decoder, beyond the public API. */
#ifndef TD_DECODER_INTERNAL_H
#define TD_DECODER_INTERNAL_H

#include <tracedrop/decoder.h>

#include "model/rows.h"
#include "symbols/access.h"

/* What a consumer can do without. All zeros is the public decoder. */
typedef struct td_decoder_tuning {
  bool counts_strays;   /* Ends with no begin are counted even where nothing else has to pair them. */
  bool ignores_placing; /* Times of different recordings are never compared. */
  bool leaves_sorting; /* In nested order, slices with no recorded nesting come as TD_PAIRS_JOINED gives them.
                        */
  /* No args are needed but `kept_args`, and those that pairing and functions rest on. */
  bool trims_args;
  const char *const *kept_args;
  uint32_t kept_arg_count;
  td_symbol_access symbol_access;
} td_decoder_tuning;

td_decoder *td_decoder_new_tuned(const td_decoder_options *options, const td_decoder_tuning *tuning);

td_heap *td_decoder_heap(td_decoder *decoder);
td_tables *td_decoder_tables(td_decoder *decoder);
td_symbols *td_decoder_symbols(td_decoder *decoder);

/* The records that the input has given so far, counted as TD_ORDER_WHOLE gives them. */
uint64_t td_decoder_event_count(const td_decoder *decoder);

/* Runs `work` as part of the decoder: if it fails, so does the decoder. Returns whether all is well. */
bool td_decoder_guard(td_decoder *decoder, void (*work)(void *context), void *context);

/* Finishes with what has been read so far, as if the input had ended there. */
void td_decoder_stop(td_decoder *decoder);

/* Says that the caller has written to `input` all that it will, without decoding on. */
void td_decoder_mark_end(td_decoder *decoder, uint32_t input);

/* Whether a gzip, zstd or LZ4 wrapper around this input would be taken off. */
bool td_decoder_unwraps(const td_decoder *decoder, uint32_t input);

/* Says that the caller takes the input's outermost wrapper off itself; and with `damage`, why it cannot do so
 * any further. The input then reads as if the decoder had. The texts have to last. */
void td_decoder_note_wrapper(td_decoder *decoder, uint32_t input, const char *codec, const char *damage);

/* Whether the paths show that each input is a recording of its own. */
bool td_decoder_inputs_are_apart(const td_decoder *decoder);

#endif
