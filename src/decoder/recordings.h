/* The list of a trace's recordings. The sink has the facts of the current one. */
#ifndef TD_DECODER_RECORDINGS_H
#define TD_DECODER_RECORDINGS_H

#include "formats/format.h"

typedef struct td_recordings {
  td_heap *heap;
  td_input_set *set;
  TD_VECTOR(td_recording) list;
  TD_VECTOR(td_recording_clock) clocks; /* Beside it. */
  TD_VECTOR(td_recording_clock) plan;   /* What a survey has found; or empty. */
  bool minds_placing;
  bool is_open;
  bool is_last_void; /* It failed before it had a track, so the next takes its place. */
} td_recordings;

/* Gets the sink ready for another. */
void td_recordings_begin(td_recordings *recordings, const td_format *format);

/* Brings the current one's entry in the list up to date. It allocates nothing. */
void td_recordings_refresh(td_recordings *recordings);

void td_recordings_end(td_recordings *recordings, bool has_failed);

/* After the last. Where there are several, it titles each process with its file. */
void td_recordings_finish(td_recordings *recordings);

#endif
