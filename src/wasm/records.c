/* Gets a batch ready for web/lib/bindings/batch-reader.ts, which copies its columns out of the module. */
#include <wasm_simd128.h>

#include "base/json_text.h"
#include "decoder/internal.h"
#include "model/args_json.h"
#include "wasm/export.h"

/* JavaScript copies them one behind the other, so the widest go first. */
enum {
  TD_PACKED_TS,
  TD_PACKED_DUR,
  TD_PACKED_NAME,
  TD_PACKED_CAT,
  TD_PACKED_SITE,
  TD_PACKED_TRACK,
  TD_PACKED_DEPTH,
  TD_PACKED_ARGS_OFFSET,
  TD_PACKED_PH,
  TD_PACKED_FLAGS,
  TD_PACKED_ARGS,
  TD_PACKED_COUNT
};

typedef struct td_packed_batch {
  uint32_t length;
  uint32_t restarts_strings;
  td_bytes additions; /* JSON: the strings, tracks and sites that earlier batches have not sent. */
  td_bytes extras;
  td_bytes columns[TD_PACKED_COUNT];
} td_packed_batch;

typedef struct packer {
  td_decoder *decoder;
  td_packed_batch packed;
  td_buffer micros;
  td_buffer additions;
  /* How far the tables were when they were last sent. */
  uint32_t generation;
  size_t string_count;
  size_t free_id_count;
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

static void add_string(td_buffer *out, const td_strings *strings, td_string id) {
  td_json_comma(out);
  td_json_int(out, id);
  td_buffer_add_byte(out, ',');
  td_json_string(out, td_strings_get(strings, id));
}

/* New strings take their ids off the end of the free list, and then from the end of the table. Returns true
 * if there has been a sweep, after which all are sent anew. */
static bool add_strings(packer *state, const td_strings *strings) {
  bool restarts = state->generation != strings->generation;
  TD_PUT(&state->additions, "{\"strings\":[");
  for (size_t i = strings->free_ids.count; !restarts && i < state->free_id_count; i++) {
    add_string(&state->additions, strings, strings->free_ids.at[i]);
  }
  for (size_t id = restarts ? 0 : state->string_count; id < strings->entries.count; id++) {
    add_string(&state->additions, strings, (td_string)id);
  }
  state->generation = strings->generation;
  state->string_count = strings->entries.count;
  state->free_id_count = strings->free_ids.count;
  return restarts;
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

TD_INLINE v128_t differences(const uint8_t *at, v128_t expected) {
  return wasm_v128_xor(wasm_v128_load(at), expected);
}

/* A column that has the same value throughout is given as that one value, since allocating is much of what a
 * batch costs JavaScript. Values have 1 or 4 bytes. */
static TD_NOINLINE td_bytes column(const void *values, size_t length, size_t value_size) {
  td_bytes all = {values, length * value_size};
  if (all.size < sizeof(v128_t)) return all;
  v128_t first = value_size == 1 ? wasm_v128_load8_splat(values) : wasm_v128_load32_splat(values);
  const uint8_t *last = all.data + all.size - sizeof(v128_t);
  const uint8_t *at = all.data;
  for (; at + 4 * sizeof(v128_t) <= last; at += 4 * sizeof(v128_t)) {
    if (wasm_v128_any_true(differences(at, first) | differences(at + 16, first) |
                           differences(at + 32, first) | differences(at + 48, first)))
      return all;
  }
  for (; at < last; at += sizeof(v128_t)) {
    if (wasm_v128_any_true(differences(at, first))) return all;
  }
  return wasm_v128_any_true(differences(last, first)) ? all : (td_bytes){values, value_size};
}

static void pack(void *context) {
  packer *state = context;
  const td_batch *batch = td_decoder_batch(state->decoder);
  size_t length = batch->length;
  uint8_t *micros = td_buffer_room(&state->micros, 16 * length);
  pack_micros(micros, batch->ts, batch->length);
  pack_micros(micros + 8 * length, batch->dur, batch->length);
  state->additions.size = 0;
  bool restarts = add_strings(state, &batch->tables->strings);
  add_tracks_and_sites(state, batch->tables);
  state->packed = (td_packed_batch){batch->length,
                                    restarts,
                                    td_buffer_bytes(&state->additions),
                                    batch->extras,
                                    {[TD_PACKED_TS] = {micros, 8 * length},
                                     [TD_PACKED_DUR] = {micros + 8 * length, 8 * length},
                                     [TD_PACKED_NAME] = column(batch->name, length, 4),
                                     [TD_PACKED_CAT] = column(batch->cat, length, 4),
                                     [TD_PACKED_SITE] = column(batch->site, length, 4),
                                     [TD_PACKED_TRACK] = column(batch->track, length, 4),
                                     [TD_PACKED_DEPTH] = column(batch->depth, length, 4),
                                     [TD_PACKED_ARGS_OFFSET] = column(batch->args_offset, length + 1, 4),
                                     [TD_PACKED_PH] = column(batch->ph, length, 1),
                                     [TD_PACKED_FLAGS] = column(batch->flags, length, 1),
                                     [TD_PACKED_ARGS] = {batch->args, batch->args_offset[length]}}};
}

packer *TD_EXPORT(td_create_packer)(td_decoder *decoder) {
  td_heap *heap = td_decoder_heap(decoder);
  packer *state = td_try_alloc(heap, sizeof *state);
  if (state) *state = (packer){.decoder = decoder, .micros = {.heap = heap}, .additions = {.heap = heap}};
  return state;
}

/* NULL if the decoder fails. */
const td_packed_batch *TD_EXPORT(td_pack_batch)(packer *state) {
  return td_decoder_guard(state->decoder, pack, state) ? &state->packed : NULL;
}
