/* What the parts of a replay share. */
#ifndef TD_REPLAY_STATE_H
#define TD_REPLAY_STATE_H

#include "model/rows.h"
#include "replay/replay.h"

#define TD_REPLAY_FRAME_BYTES ((size_t)256 << 10)
#define TD_REPLAY_MAX_TEXT UINT16_MAX

/* Tracy keeps the keys of strings and of frame sets in one table. A string's key is its id. */
#define TD_REPLAY_FRAME_KEYS (UINT64_C(1) << 32)

typedef struct td_replay_location {
  td_string name;
  td_string file;
  uint32_t line;
  uint32_t color;
} td_replay_location;

typedef struct td_replay_thread {
  uint32_t tid;
  uint32_t spill_count;  /* Of the tracks that spill over from this one. */
  uint32_t spill_number; /* Among those of its base, from 1; 0 for a base. */
  bool has_tid;
  bool is_name_owed;
} td_replay_thread;

typedef struct td_replay_frame_set {
  td_string name;
  int64_t latest;
} td_replay_frame_set;

struct td_replay {
  td_decoder *decoder;
  td_heap *heap;
  td_tables *tables;
  const td_protocol *protocol;
  td_replay_counts counts;
  td_replay_status status;

  td_buffer messages; /* Of the next frame. */
  td_buffer out;
  td_buffer queries;
  size_t queries_taken;
  const td_batch *batch; /* NULL once it is sent. */
  uint32_t next_row;
  bool has_ended;
  bool has_terminated;

  /* Tracy's time is 0 at `zero`, a time of the batches, and at `zero_ticks`. */
  int64_t zero;
  uint64_t zero_ticks;
  double ns_per_tick;
  uint32_t track; /* The one that zones go to now, plus 1. */
  uint64_t ticks; /* Of its last begin or end. */

  TD_VECTOR(td_replay_location) locations; /* By key less 1. */
  td_map location_keys;                    /* By name and site. */
  td_map known_strings;
  TD_VECTOR(td_replay_thread) threads; /* By track. */
  td_map track_by_tid;                 /* To the track plus 1. */
  uint32_t made_up_tids;
  TD_VECTOR(uint32_t) owed_names;            /* Tracks. */
  TD_VECTOR(td_replay_frame_set) frame_sets; /* The first is Tracy's own. */
};

/* While this is false, the frame has room for any one message. */
TD_INLINE bool td_replay_full(const td_replay *replay) {
  return replay->messages.size >= TD_REPLAY_FRAME_BYTES - TD_REPLAY_MAX_TEXT - 16;
}

/* Writes the type of a message, and returns where up to 40 bytes of it go. Commit after them. */
TD_INLINE uint8_t *td_replay_start_message(td_replay *replay, uint8_t type) {
  uint8_t *to = td_buffer_room(&replay->messages, 41);
  *to = type;
  return to + 1;
}

/* 0xRRGGBB goes out as blue, green and red. */
TD_INLINE uint8_t *td_replay_store_color(uint8_t *to, uint32_t rgb) {
  return td_store_u32(to, rgb) - 1;
}

/* Sets the clock, and writes the answer to the handshake to `out`. */
void td_replay_welcome(td_replay *replay, const td_replay_options *options);

/* These add messages until they have no more, or the frame is full. */
void td_replay_add_events(td_replay *replay);
void td_replay_add_answers(td_replay *replay);

#endif
