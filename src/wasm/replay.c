/* The replay, for web/node/replay/encoder.ts. */
#include "replay/replay.h"

#include "wasm/export.h"

_Static_assert(offsetof(td_protocol, releases) == 1 && sizeof(td_replay_counts) == 48,
               "web/node/replay/encoder.ts");

const td_protocol *TD_EXPORT(td_wasm_protocol_at)(uint32_t index) {
  return td_protocol_at(index);
}

int64_t TD_EXPORT(td_wasm_replay_earliest)(const td_decoder *decoder) {
  return td_replay_earliest(decoder);
}

bool TD_EXPORT(td_wasm_replay_is_native)(const td_decoder *decoder) {
  return td_replay_is_native(decoder);
}

td_replay *TD_EXPORT(td_create_replay)(td_decoder *decoder, uint32_t protocol_index, int64_t earliest,
                                       bool is_earliest_final, const char *program, int64_t epoch) {
  return td_replay_new(decoder, &(td_replay_options){td_protocol_at(protocol_index), earliest,
                                                     is_earliest_final, program, epoch});
}

void TD_EXPORT(td_wasm_replay_give)(td_replay *replay) {
  td_replay_give(replay);
}

void TD_EXPORT(td_wasm_replay_end)(td_replay *replay) {
  td_replay_end(replay);
}

void TD_EXPORT(td_wasm_replay_receive)(td_replay *replay, const uint8_t *bytes, size_t size) {
  td_replay_receive(replay, bytes, size);
}

td_replay_status TD_EXPORT(td_wasm_replay_next)(td_replay *replay, td_bytes *piece) {
  return td_replay_next(replay, piece);
}

const td_replay_counts *TD_EXPORT(td_wasm_replay_counts)(const td_replay *replay) {
  return td_replay_get_counts(replay);
}
