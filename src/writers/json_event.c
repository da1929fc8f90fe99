#include "writers/json_event.h"

#include "base/decimal.h"
#include "base/json_text.h"
#include "base/simd.h"
#include "model/args_json.h"

/* For an event's phase, its times and the keys. */
#define FIXED_ROOM (64 + 2 * TD_NUMBER_ROOM)

void td_json_events_sync(td_json_events *events, const td_tables *tables) {
  td_heap *heap = events->texts.heap;
  events->tables = tables;
  if (td_string_cache_sync(&events->strings, heap, &tables->strings) || events->texts.size == 0) {
    events->texts.size = events->tracks.count = events->sites.count = 0;
    td_buffer_add_byte(&events->texts, 0);
  }
  TD_COVER(heap, &events->tracks, tables->tracks.count);
  TD_COVER(heap, &events->sites, tables->sites.count);
}

typedef enum text_kind { STRING_TEXT, TRACK_TEXT, SITE_TEXT } text_kind;

static void add_id(td_json_events *events, const char *key, td_id id) {
  if (!id.present) return;
  td_buffer_add(&events->texts, td_bytes_of(key));
  td_json_id(&events->texts, events->tables, id);
}

/* A string in quotes; or the members for a track or a site, each behind a comma. */
static TD_NOINLINE uint32_t make_text(td_json_events *events, text_kind kind, uint32_t index) {
  const td_tables *tables = events->tables;
  td_buffer *texts = &events->texts;
  size_t offset = texts->size;
  td_buffer_commit(texts, td_buffer_room(texts, 4) + 4);
  if (kind == STRING_TEXT) {
    td_json_string(texts, td_tables_string(tables, index));
  } else if (kind == TRACK_TEXT) {
    add_id(events, ",\"pid\":", tables->tracks.at[index].pid);
    add_id(events, ",\"tid\":", tables->tracks.at[index].tid);
  } else {
    td_json_event_args(texts, tables, index, (td_bytes){0});
    texts->data[offset + 4] = ',';
    texts->size -= texts->size == offset + 6 ? 2 : 1; /* The braces. */
  }
  if (texts->size > UINT32_MAX / 2) td_fail_out_of_memory(texts->heap);
  td_store_u32(texts->data + offset, (uint32_t)(texts->size - offset - 4));
  return (uint32_t)offset;
}

TD_INLINE uint32_t text_of(td_json_events *events, uint32_t *offsets, text_kind kind, uint32_t index) {
  if (TD_UNLIKELY(!offsets[index])) offsets[index] = make_text(events, kind, index);
  return offsets[index];
}

TD_INLINE size_t size_of(const td_json_events *events, uint32_t text) {
  return td_load_u32(events->texts.data + text);
}

/* Both sides have TD_PADDING. */
TD_INLINE uint8_t *put_text(uint8_t *to, const td_json_events *events, uint32_t text) {
  const uint8_t *from = events->texts.data + text + 4;
  size_t size = size_of(events, text);
  size_t at = 0;
  do {
    memcpy(to + at, from + at, 16);
    memcpy(to + at + 16, from + at + 16, 16);
    at += 32;
  } while (at < size);
  return to + size;
}

#define PUT(to, literal) td_copy(to, TD_LITERAL(literal))

/* Copies `text` in quotes, or returns NULL if it may need escapes. */
TD_INLINE uint8_t *put_plain(uint8_t *to, td_bytes text) {
  *to++ = '"';
  for (size_t at = 0;; at += TD_SIMD_BYTES) {
    memcpy(to + at, text.data + at, TD_SIMD_BYTES);
    size_t plain = td_lowest_bit(td_simd_special(text.data + at) | 1U << TD_SIMD_BYTES);
    if (at + plain >= text.size) break;
    if (plain < TD_SIMD_BYTES) return NULL;
  }
  to[text.size] = '"';
  return to + text.size + 1;
}

/* Takes the next entry if it is an arg of the usual kind: an integer or a text that needs no escapes. */
TD_INLINE bool add_usual_arg(td_buffer *out, td_bytes *args) {
  const uint8_t *at = args->data;
  uint8_t tag = *at++;
  if (tag != (TD_TAG_KEYED | TD_TAG_INT32) && tag != (TD_TAG_KEYED | TD_ARG_TEXT)) return false;
  td_bytes key = td_load_counted(&at);
  td_bytes text = tag == (TD_TAG_KEYED | TD_ARG_TEXT) ? td_load_counted(&at) : (td_bytes){0};
  uint8_t *to = td_buffer_room(out, key.size + text.size + 6 + TD_NUMBER_ROOM);
  *to = ',';
  to = put_plain(to + 1, key);
  if (!to) return false;
  *to++ = ':';
  if (text.data) {
    to = put_plain(to, text);
    if (!to) return false;
  } else {
    to = td_format_int(to, (int32_t)td_load_u32(at));
    at += 4;
  }
  td_buffer_commit(out, to);
  td_bytes_advance(args, (size_t)(at - args->data));
  return true;
}

/* Members are written each behind a comma. This makes an object of those from `start` on. */
TD_INLINE void enclose(td_buffer *out, size_t start) {
  uint8_t *to = td_buffer_room(out, 2) + (out->size == start);
  out->data[start] = '{';
  *to = '}';
  td_buffer_commit(out, to + 1);
}

bool td_json_args(td_json_events *events, td_buffer *out, uint32_t site, td_bytes args) {
  size_t start = out->size;
  if (site) {
    uint32_t text = text_of(events, events->sites.at, SITE_TEXT, site);
    td_buffer_commit(out, put_text(td_buffer_room(out, size_of(events, text)), events, text));
  }
  bool has_fields = false;
  while (args.size > 0) {
    if (add_usual_arg(out, &args)) continue;
    td_arg arg;
    td_args_next(&args, &arg);
    if (arg.is_field) {
      has_fields = true;
      td_args_skip(&args, &arg);
      continue;
    }
    td_buffer_add_byte(out, ',');
    td_json_string(out, arg.key);
    td_buffer_add_byte(out, ':');
    td_json_arg(out, &args, &arg);
  }
  enclose(out, start);
  return has_fields;
}

static TD_NOINLINE void add_odd_phase(td_buffer *out, uint8_t ph) {
  if (ph == 0) return;
  TD_PUT(out, ",\"ph\":");
  td_json_string(out, (td_bytes){&ph, 1});
}

TD_INLINE void add_args_and_fields(td_json_events *events, td_buffer *out, const td_batch *batch,
                                   uint32_t index) {
  td_bytes args = td_row_args(batch, index);
  bool shows_empty_args = batch->flags[index] & TD_ROW_EMPTY_ARGS;
  if (args.size == 0 && !batch->site[index] && !shows_empty_args) return;
  size_t start = out->size;
  TD_PUT(out, ",\"args\":");
  bool has_fields = td_json_args(events, out, batch->site[index], args);
  if (out->size == start + sizeof ",\"args\":{}" - 1 && !shows_empty_args) out->size = start;
  if (!has_fields) return;
  td_buffer_add_byte(out, ':'); /* So that td_json_members puts no comma of its own first. */
  size_t comma = out->size - 1;
  td_json_members(out, args, true);
  out->data[comma] = ',';
}

void td_json_event(td_json_events *events, td_buffer *out, const td_batch *batch, uint32_t index) {
  uint32_t *strings = events->strings.values.at;
  uint32_t name = text_of(events, strings, STRING_TEXT, batch->name[index]);
  uint32_t cat = text_of(events, strings, STRING_TEXT, batch->cat[index]);
  uint32_t track = text_of(events, events->tracks.at, TRACK_TEXT, batch->track[index]);
  uint8_t ph = batch->ph[index];
  uint8_t flags = batch->flags[index];
  size_t start = out->size;
  bool is_letter = (uint8_t)((ph | 0x20) - 'a') < 26;
  if (TD_UNLIKELY(!is_letter)) add_odd_phase(out, ph);

  uint8_t *to =
      td_buffer_room(out, FIXED_ROOM + size_of(events, name) + size_of(events, cat) + size_of(events, track));
  if (is_letter) {
    to = PUT(to, ",\"ph\":\"?\"");
    to[-2] = ph;
  }
  if (batch->name[index]) to = put_text(PUT(to, ",\"name\":"), events, name);
  if (batch->cat[index]) to = put_text(PUT(to, ",\"cat\":"), events, cat);
  to = put_text(to, events, track);
  if (!(flags & TD_ROW_NO_TS)) to = td_format_micros(PUT(to, ",\"ts\":"), batch->ts[index]);
  if (ph == 'X' && !(flags & TD_ROW_NO_DUR)) to = td_format_micros(PUT(to, ",\"dur\":"), batch->dur[index]);
  td_buffer_commit(out, to);
  add_args_and_fields(events, out, batch, index);
  enclose(out, start);
}
