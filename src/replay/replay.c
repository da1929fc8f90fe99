/* The loop that gathers messages into LZ4 frames. */
#include <lz4.h>

#include "decoder/internal.h"
#include "replay/state.h"

typedef struct call {
  td_decoder *decoder;
  td_replay *replay;
  const td_replay_options *options;
  td_bytes bytes;
} call;

static void set_up(void *context) {
  call *with = context;
  td_heap *heap = td_decoder_heap(with->decoder);
  with->replay = TD_NEW(heap, td_replay);
  *with->replay = (td_replay){.decoder = with->decoder,
                              .heap = heap,
                              .tables = td_decoder_tables(with->decoder),
                              .protocol = with->options->protocol,
                              .messages.heap = heap,
                              .out.heap = heap,
                              .queries.heap = heap,
                              .location_keys.heap = heap,
                              .known_strings.heap = heap,
                              .track_by_tid.heap = heap};
  td_replay_welcome(with->replay, with->options);
}

td_replay *td_replay_new(td_decoder *decoder, const td_replay_options *options) {
  call with = {.decoder = decoder, .options = options};
  return td_decoder_guard(decoder, set_up, &with) ? with.replay : NULL;
}

void td_replay_give(td_replay *replay) {
  replay->batch = td_decoder_batch(replay->decoder);
  replay->next_row = 0;
}

void td_replay_end(td_replay *replay) {
  replay->has_ended = true;
}

static void keep_queries(void *context) {
  const call *with = context;
  td_replay *replay = with->replay;
  td_buffer_drop(&replay->queries, replay->queries_taken);
  replay->queries_taken = 0;
  td_buffer_add(&replay->queries, with->bytes);
}

void td_replay_receive(td_replay *replay, const uint8_t *bytes, size_t size) {
  td_decoder_guard(replay->decoder, keep_queries, &(call){.replay = replay, .bytes = {bytes, size}});
}

/* Tracy can read frames that refer to earlier ones, but they would gain little at this size. */
static void pack_frame(td_replay *replay) {
  enum { ROOM = LZ4_COMPRESSBOUND(TD_REPLAY_FRAME_BYTES) };
  uint8_t *to = td_buffer_room(&replay->out, 4 + ROOM);
  int size = LZ4_compress_default((const char *)replay->messages.data, (char *)to + 4,
                                  (int)replay->messages.size, ROOM);
  td_buffer_commit(&replay->out, td_store_u32(to, (uint32_t)size) + size);
  replay->messages.size = 0;
}

static void make_frame(void *context) {
  td_replay *replay = context;
  td_replay_add_answers(replay);
  if (replay->status != TD_REPLAY_IDLE) return;
  if (replay->batch) td_replay_add_events(replay);
  if (replay->has_ended && !replay->batch && !replay->has_terminated && !td_replay_full(replay)) {
    td_buffer_add_byte(&replay->messages, replay->protocol->terminate);
    replay->has_terminated = true;
  }
  if (replay->messages.size > 0) pack_frame(replay);
}

td_replay_status td_replay_next(td_replay *replay, td_bytes *piece) {
  if (!td_decoder_guard(replay->decoder, make_frame, replay)) return TD_REPLAY_FAILED;
  *piece = td_buffer_bytes(&replay->out);
  replay->out.size = 0;
  return piece->size > 0 ? TD_REPLAY_OUTPUT : replay->status;
}

const td_replay_counts *td_replay_get_counts(const td_replay *replay) {
  return &replay->counts;
}
