/* Where a format puts what it reads: events, track names and facts about the trace.
 *
 * Times are nanoseconds on the file's own clock, within TD_MAX_TIME (see clock.h); the sink moves them to
 * the origin. To give an event args, append them to td_sink_args first. A format that records nesting
 * reports begins and ends through nesting.h instead of adding slices here, and samples go through samples.h.
 *
 * A td_string stays valid until the format's `read` returns. Hold or pin it to keep it for longer. */
#ifndef TD_MODEL_SINK_H
#define TD_MODEL_SINK_H

#include <tracedrop/decoder.h>

#include "model/args.h"
#include "model/losses.h"
#include "model/placing.h"
#include "model/rows.h"
#include "model/values.h"
#include "model/warnings.h"

typedef struct td_stack td_stack;
typedef struct td_samples td_samples;
typedef struct td_symbols td_symbols;

typedef struct td_track_state {
  td_stack *stack; /* NULL until a format nests slices on the track. */
  bool is_made_up;
  bool needs_name_record;
} td_track_state;

/* A slice without children, as its two rows, or as the first if it is still open. */
typedef struct td_leaf {
  td_row rows[2];
  td_buffer args[2];
  uint32_t row_count;
} td_leaf;

typedef struct td_sink {
  td_rows rows;
  TD_VECTOR(td_sample) batch_samples;
  td_tables tables;
  td_order order;
  /* Samples that a format can also pass on as they came, as Trace Event JSON does, are to be read. */
  bool wants_samples;

  /* These are of the current recording. */
  td_recording_clock clock;
  int64_t latest;           /* Of its begins and ends. Slices left open end there. */
  int64_t first_time;       /* Valid once `clock.earliest` is. */
  int64_t stated_origin_ns; /* Where an export says that its own 0 lies. Added to the reported origin. */
  char version[24];
  td_buffer metadata;  /* Packed args. Of several parts, only the first one's are kept. */
  td_samples *samples; /* NULL until a format asks for them. */
  bool has_slices;

  td_placing placing;
  const td_recording_clock *plan; /* Where a survey has placed the current recording; or NULL. */

  TD_VECTOR(td_track_state) track_states;
  td_map renumbered; /* From a process and a true id to the track plus 1. */
  TD_VECTOR(td_stack *) active_stacks;
  td_leaf last_leaf; /* See td_nesting_hold_back. */
  bool has_names_to_add;
  uint32_t next_to_name;

  /* See td_batch. A format has to finish any member that it starts, and yields between an event and a
   * member that follows it. */
  td_buffer extras;
  bool events_are_over; /* Set by the last input, so that large extras need not be held. */
  td_warnings warnings;
  td_losses losses;
  td_values values;
  td_symbols *symbols; /* See symbols/symbols.h. */
} td_sink;

void td_sink_init(td_sink *sink, td_heap *heap, td_order order);

TD_PRINTF(2) void td_sink_set_version(td_sink *sink, const char *format, ...);

/* Fixes the origin, unless an event already has. */
void td_sink_set_origin(td_sink *sink, int64_t ns);

/* Says how long after 1970 the file's time 0 lies, which places it beside other recordings. */
void td_sink_state_zero(td_sink *sink, int64_t ns);

TD_INLINE td_recording_traits *td_sink_recording(td_sink *sink) {
  return &TD_LAST(&sink->tables.recordings);
}

/* Counts what the file holds and the events do not. See losses.h. */
TD_INLINE void td_sink_lose(td_sink *sink, td_loss_kind kind, const char *name, uint64_t count) {
  td_losses_add(&sink->losses, kind, name, count);
}

TD_INLINE td_string td_sink_string(td_sink *sink, td_bytes text) {
  return td_intern(&sink->tables.strings, text);
}

/* A string that stays for the whole trace. */
td_string td_sink_pinned(td_sink *sink, td_bytes text);

/* A pid for a file that has none. Ask once, before the recording has a track. */
TD_INLINE int64_t td_sink_spare_pid(const td_sink *sink) {
  return (int64_t)sink->tables.tracks.count + 1;
}

/* The track of a process, for events with no thread. */
uint32_t td_sink_process(td_sink *sink, int64_t pid);

/* The track of a thread of a binary format. A tid beyond 32 bits is replaced by a small one. */
uint32_t td_sink_thread(td_sink *sink, int64_t pid, uint64_t tid);

/* A new track that the file has no thread for, such as a GPU queue or a CPU. */
uint32_t td_sink_new_thread(td_sink *sink, int64_t pid, td_bytes name);
uint32_t td_sink_new_thread_in(td_sink *sink, uint32_t process, td_bytes name);

/* Names a thread or a process. The last name wins, and becomes one 'M' record at the end of the trace. */
void td_sink_name_track(td_sink *sink, uint32_t track, td_bytes name);

/* When this is true, a format returns TD_STEP_YIELD before it starts on another record. */
TD_INLINE bool td_sink_full(const td_sink *sink) {
  return td_rows_full(&sink->rows);
}

TD_INLINE td_buffer *td_sink_args(td_sink *sink) {
  return &sink->rows.args;
}

/* What has been appended for the next event. */
TD_INLINE td_bytes td_sink_pending_args(const td_sink *sink) {
  return td_buffer_from(&sink->rows.args, td_rows_next_args(&sink->rows));
}

/* Forgets the args of an event that turned out not to be whole. */
TD_INLINE void td_sink_drop_args(td_sink *sink) {
  sink->rows.args.size = td_rows_next_args(&sink->rows);
}

void td_sink_note_earliest(td_sink *sink, int64_t ts);

/* Adds a record whose place in the nesting is unknown. `row.depth` is ignored. */
TD_INLINE void td_sink_add(td_sink *sink, td_row row) {
  bool is_timed = row.ph != 'M' && !(row.flags & TD_ROW_NO_TS);
  if (TD_UNLIKELY(row.ts < sink->clock.earliest) && is_timed) td_sink_note_earliest(sink, row.ts);
  row.depth = -1;
  td_rows_add(&sink->rows, row);
}

/* The rest is for the decoder. */

/* Forgets the last recording's facts. `plan` may be NULL. */
void td_sink_begin_recording(td_sink *sink, const td_recording_clock *plan);

td_track_state *td_sink_track_state(td_sink *sink, uint32_t track);

/* Adds the 'M' records for track names. Returns false if the batch filled up first. */
bool td_sink_add_name_records(td_sink *sink);

/* Whether the current recording has had a slice, other than a run of samples. */
bool td_sink_has_slices(td_sink *sink);

/* Moves the rows' times to the origin and completes the batch. */
const td_batch *td_sink_seal(td_sink *sink);

/* Empties the batch, and frees the strings that nothing holds if they have piled up. */
void td_sink_start_batch(td_sink *sink);

#endif
