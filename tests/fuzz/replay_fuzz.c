/* Fuzzes a replay with a client's queries. It needs no seeds.
 *
 * The input is a byte that picks the protocol, a byte that gives the size of the client's writes, and then
 * what the client sends. Some of it arrives before each batch, and the rest after the last. */
#include "base/bytes.h"
#include "c/check.h"
#include "fuzz/libfuzzer.h"
#include "replay/replay.h"

#define MAX_FRAME_BYTES (256 << 10)
#define LONG_NAME_BYTES 70000

/* The library has LZ4 in it, but does not pass on its header. */
int LZ4_decompress_safe(const char *from, char *to, int size, int room);

/* Threads with and without a name, a spill track, a frame set, and a name that no message can hold. */
static const char TRACE[] =
    "[{\"ph\":\"i\",\"cat\":\"frame\",\"name\":\"physics\",\"ts\":1},"
    "{\"ph\":\"M\",\"name\":\"thread_name\",\"tid\":1,\"args\":{\"name\":\"main\"}},"
    "{\"ph\":\"X\",\"name\":\"a\",\"tid\":1,\"ts\":1,\"dur\":5,\"args\":{\"file\":\"a.c\",\"line\":2}},"
    "{\"ph\":\"X\",\"name\":\"b\",\"tid\":1,\"ts\":3,\"dur\":5},{\"ph\":\"X\",\"ts\":3,\"dur\":5},"
    "{\"ph\":\"X\",\"tid\":2,\"ts\":1,\"dur\":1,\"name\":\"";

static td_decoder *open_trace(void) {
  td_decoder *decoder = td_decoder_new(&(td_decoder_options){.order = TD_ORDER_NESTED});
  size_t size = sizeof TRACE - 1 + LONG_NAME_BYTES + 3;
  uint8_t *to = td_copy(td_decoder_reserve(decoder, 0, size), td_bytes_of(TRACE));
  td_copy((uint8_t *)memset(to, 'x', LONG_NAME_BYTES) + LONG_NAME_BYTES, TD_LITERAL("\"}]"));
  td_decoder_commit(decoder, 0, size);
  CHECK(td_decoder_end(decoder, 0) == TD_OUTPUT);
  return decoder;
}

/* Takes all that the replay has to send. Returns false once the connection is over. */
static bool drain(td_replay *replay) {
  static char messages[MAX_FRAME_BYTES];
  td_bytes piece;
  td_replay_status status;
  while ((status = td_replay_next(replay, &piece)) == TD_REPLAY_OUTPUT) {
    CHECK(piece.size > 4 && td_load_u32(piece.data) == piece.size - 4);
    CHECK(LZ4_decompress_safe((const char *)piece.data + 4, messages, (int)piece.size - 4, MAX_FRAME_BYTES) >
          0);
  }
  CHECK(status != TD_REPLAY_FAILED);
  return status == TD_REPLAY_IDLE;
}

static bool exchange(td_replay *replay, td_bytes *queries, size_t write_size) {
  size_t size = TD_MIN(queries->size, write_size);
  td_replay_receive(replay, queries->data, size);
  td_bytes_advance(queries, size);
  return drain(replay);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size < 2 || !td_protocol_at(data[0])) return 0;
  size_t write_size = 1 + (size_t)data[1];
  td_bytes queries = {data + 2, size - 2};
  td_decoder *decoder = open_trace();
  td_replay *replay = td_replay_new(
      decoder, &(td_replay_options){td_protocol_at(data[0]), td_replay_earliest(decoder), false, "fuzz", 0});
  td_bytes welcome;
  CHECK(replay && td_replay_next(replay, &welcome) == TD_REPLAY_OUTPUT && welcome.data[0] == 1);

  bool is_open;
  do {
    td_replay_give(replay);
    is_open = exchange(replay, &queries, write_size);
  } while (is_open && td_decoder_next(decoder) == TD_OUTPUT);
  if (is_open) {
    CHECK(td_replay_get_counts(replay)->zones == 4 && td_replay_get_counts(replay)->frames == 1);
    td_replay_end(replay);
  }
  while (is_open && exchange(replay, &queries, write_size)) is_open = queries.size > 0;
  td_decoder_free(decoder);
  return 0;
}
