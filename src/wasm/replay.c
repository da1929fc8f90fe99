/* The replay, for web/node/replay/encoder.ts. */
#include "replay/replay.h"

#include "wasm/export.h"

TD_EXPORT_AS_IS(td_protocol_at);
TD_EXPORT_AS_IS(td_replay_earliest);
TD_EXPORT_AS_IS(td_replay_is_native);
TD_EXPORT_AS_IS(td_replay_give);
TD_EXPORT_AS_IS(td_replay_end);
TD_EXPORT_AS_IS(td_replay_receive);
TD_EXPORT_AS_IS(td_replay_next);
TD_EXPORT_AS_IS(td_replay_get_counts);

td_replay *TD_EXPORT(td_create_replay)(td_decoder *decoder, uint32_t protocol_index, int64_t earliest,
                                       bool is_earliest_final, const char *program, int64_t epoch) {
  return td_replay_new(decoder, &(td_replay_options){td_protocol_at(protocol_index), earliest,
                                                     is_earliest_final, program, epoch});
}
