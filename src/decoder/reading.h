/* Takes the inputs through their formats, one recording after the other, into the sink. */
#ifndef TD_DECODER_READING_H
#define TD_DECODER_READING_H

#include "decoder/recordings.h"
#include "decoder/sniffing.h"

typedef enum td_reading_stage {
  /* For each input. */
  TD_STAGE_CHOOSE,
  TD_STAGE_SNIFF,
  TD_STAGE_OPEN,
  TD_STAGE_READ,
  TD_STAGE_SKIP_REST,
  TD_STAGE_STOP,
  /* For each recording. No batch has events of two. */
  TD_STAGE_CLOSE_SLICES,
  TD_STAGE_NAME_FRAMES,
  TD_STAGE_GIVE_SAMPLES,
  TD_STAGE_RECORDING_ENDED,
  /* For the trace. */
  TD_STAGE_NAME_TRACKS,
  TD_STAGE_DONE
} td_reading_stage;

typedef struct td_reading {
  td_heap *heap;
  td_input_set set;
  td_recordings recordings;
  td_bytes spans;
  const td_format *only_format; /* NULL: any. */
  const td_format *claimant;    /* The format that claimed inputs, until it has read them. */

  td_reading_stage stage;
  td_reading_stage stage_after_recording;
  uint32_t first_untaken; /* No input before it is still to come. */
  td_sniffing sniffing;
  const td_format *format;
  td_format_context context;
  void *state;
  uint64_t last_to_skip; /* An offset in the input. */
  td_step step;

  /* Of the current recording. */
  const td_format *recording_format;
  td_bytes part_key;
  size_t kept_metadata_size;
  bool has_failed;

  /* Of the first. */
  bool is_first_alone; /* No other input is left, but for its own parts. */
  bool is_first_whole; /* Not even those. */
} td_reading;

void td_reading_init(td_reading *reading, td_heap *heap, td_sink *sink, const td_decoder_options *options);

/* Does a bounded amount of work. TD_STEP_WAIT means that `set.awaited` needs bytes from the caller. What a
 * format fails with becomes a warning, and costs only that format's inputs. */
td_step td_reading_advance(td_reading *reading);

/* Whether it is known by now if the trace can be more than one recording. It is before any event goes out. */
bool td_reading_knows_extent(const td_reading *reading);
bool td_reading_is_one_recording(const td_reading *reading);

bool td_reading_inputs_are_apart(const td_reading *reading);

/* The format, if one instance of it reads the whole trace as one recording. */
const td_format *td_reading_sole_format(const td_reading *reading);

/* Ignores the rest of the current input, if that can no longer change where its recording lies. */
void td_reading_skip_if_placed(td_reading *reading);

/* Ignores all the input that has not been read yet. */
void td_reading_stop(td_reading *reading);

#endif
