/* Packs a batch into one block that JavaScript copies whole. web/lib/batch.ts reads it. */
#include <wasm_simd128.h>

#include "base/json_text.h"
#include "decoder/internal.h"
#include "model/args_json.h"
#include "wasm/export.h"

/* Read by web/lib/batch-reader.ts as 32-bit words. */
typedef struct packed_batch {
  uint32_t length;
  td_bytes columns;
  td_bytes additions; /* JSON: the strings, tracks and sites that earlier batches have not sent. */
  uint32_t restarts_strings;
  td_bytes extras;
} packed_batch;

typedef struct packer {
  td_decoder *decoder;
  packed_batch packed;
  td_buffer columns;
  td_buffer additions;
  td_string_cache sent_strings; /* To their index in JavaScript's list, where 0 is the absent string. */
  uint32_t string_count;
  size_t track_count;
  size_t site_count;
} packer;

static void pack_micros(uint8_t *to, const int64_t *nanoseconds, uint32_t count) {
  /* Below 2^51, adding to the bits of this double converts an integer, and works on two at a time. */
  const v128_t magic = wasm_f64x2_splat(0x1.8p52);
  v128_t excess = wasm_i64x2_splat(0);
  uint32_t done = 0;
  for (; done + 2 <= count; done += 2) {
    v128_t biased = wasm_i64x2_add(wasm_v128_load(nanoseconds + done), magic);
    excess = wasm_v128_or(excess, wasm_v128_xor(biased, magic));
    wasm_v128_store(to + (size_t)done * 8,
                    wasm_f64x2_div(wasm_f64x2_sub(biased, magic), wasm_f64x2_splat(1000)));
  }
  if (wasm_v128_any_true(wasm_u64x2_shr(excess, 52))) done = 0;
  for (; done < count; done++) td_store_f64(to + (size_t)done * 8, (double)nanoseconds[done] / 1000);
}

static TD_NOINLINE uint32_t send_string(packer *state, const td_tables *tables, td_string id) {
  td_json_comma(&state->additions);
  td_json_string(&state->additions, td_tables_string(tables, id));
  return state->sent_strings.values.at[id] = ++state->string_count;
}

static void pack_strings(packer *state, uint8_t *to, const td_batch *batch, const td_string *column) {
  const uint32_t *sent = state->sent_strings.values.at;
  for (uint32_t i = 0, length = batch->length; i < length; i++) {
    uint32_t index = sent[column[i]];
    if (TD_UNLIKELY((index == 0) & (column[i] != 0))) index = send_string(state, batch->tables, column[i]);
    to = td_store_u32(to, index);
  }
}

static uint8_t *pack_column(uint8_t *to, const void *column, size_t size) {
  return td_copy(to, (td_bytes){column, size});
}

static void pack_columns(packer *state, const td_batch *batch) {
  size_t length = batch->length;
  size_t args_size = batch->args_offset[length];
  uint8_t *to = td_buffer_room(&state->columns, 42 * length + 4 + args_size);
  pack_micros(to, batch->ts, batch->length);
  pack_micros(to += 8 * length, batch->dur, batch->length);
  pack_strings(state, to += 8 * length, batch, batch->name);
  pack_strings(state, to += 4 * length, batch, batch->cat);
  to = pack_column(to + 4 * length, batch->site, 4 * length);
  to = pack_column(to, batch->track, 4 * length);
  to = pack_column(to, batch->depth, 4 * length);
  to = pack_column(to, batch->args_offset, 4 * length + 4);
  to = pack_column(to, batch->ph, length);
  to = pack_column(to, batch->flags, length);
  td_buffer_commit(&state->columns, pack_column(to, batch->args, args_size));
}

static void add_id(td_buffer *out, const td_tables *tables, td_id id, const char *key,
                   const char *number_key) {
  if (id.present) {
    td_json_key(out, key);
    td_json_id(out, tables, id);
  }
  td_json_key(out, number_key);
  td_json_double(out, id.present ? (double)id.number : -1);
}

static void add_tracks_and_sites(packer *state, const td_tables *tables) {
  td_buffer *out = &state->additions;
  TD_PUT(out, "],\"tracks\":[");
  for (; state->track_count < tables->tracks.count; state->track_count++) {
    td_json_comma(out);
    td_buffer_add_byte(out, '{');
    add_id(out, tables, tables->tracks.at[state->track_count].pid, "pid", "pidNumber");
    add_id(out, tables, tables->tracks.at[state->track_count].tid, "tid", "tidNumber");
    td_buffer_add_byte(out, '}');
  }
  TD_PUT(out, "],\"sites\":[");
  for (; state->site_count < tables->sites.count; state->site_count++) {
    td_json_comma(out);
    td_json_event_args(out, tables, (uint32_t)state->site_count, (td_bytes){0});
  }
  TD_PUT(out, "]}");
}

static void pack(void *context) {
  packer *state = context;
  const td_batch *batch = td_decoder_batch(state->decoder);
  bool restarts = td_string_cache_sync(&state->sent_strings, state->columns.heap, &batch->tables->strings);
  if (restarts) state->string_count = 0;
  state->columns.size = 0;
  state->additions.size = 0;
  TD_PUT(&state->additions, "{\"strings\":[");
  pack_columns(state, batch);
  add_tracks_and_sites(state, batch->tables);
  state->packed = (packed_batch){batch->length, td_buffer_bytes(&state->columns),
                                 td_buffer_bytes(&state->additions), restarts, batch->extras};
}

packer *TD_EXPORT(td_create_packer)(td_decoder *decoder) {
  td_heap *heap = td_decoder_heap(decoder);
  packer *state = td_try_alloc(heap, sizeof *state);
  if (state) *state = (packer){.decoder = decoder, .columns = {.heap = heap}, .additions = {.heap = heap}};
  return state;
}

/* NULL if the decoder fails. */
const packed_batch *TD_EXPORT(td_pack_batch)(packer *state) {
  return td_decoder_guard(state->decoder, pack, state) ? &state->packed : NULL;
}
