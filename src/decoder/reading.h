/* Takes the inputs through their formats, one after the other, into the sink. */
#ifndef TD_DECODER_READING_H
#define TD_DECODER_READING_H

#include "formats/format.h"

typedef enum td_reading_stage {
  TD_STAGE_CHOOSE,
  TD_STAGE_SNIFF,
  TD_STAGE_READ,
  TD_STAGE_SKIP_REST,
  TD_STAGE_STOP,
  TD_STAGE_CLOSE,
  TD_STAGE_NAME_TRACKS,
  TD_STAGE_DONE
} td_reading_stage;

typedef struct td_reading {
  td_heap *heap;
  td_input_set set;
  td_bytes spans;
  const td_format *only_format; /* NULL: any. */
  const td_format *claimant;    /* The format that claimed inputs, until it has read them. */
  const td_format *first_format;
  const td_format *sole_format; /* The same, if one instance of it reads the whole trace. */

  td_reading_stage stage;
  uint32_t next_input;
  const td_format *format;
  td_format_context context;
  void *state;
  size_t kept_metadata_size;
  uint64_t last_to_skip; /* An offset in the input. */
  td_step step;
} td_reading;

void td_reading_init(td_reading *reading, td_heap *heap, td_sink *sink, const td_decoder_options *options);

/* Does a bounded amount of work. TD_STEP_WAIT means that `set.awaited` needs bytes from the caller. What a
 * format fails with becomes a warning, and costs only that format's inputs. */
td_step td_reading_advance(td_reading *reading);

/* Ignores all the input that has not been read yet. */
void td_reading_stop(td_reading *reading);

#endif
