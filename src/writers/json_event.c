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

/* A string in quotes; a track's members, each behind a comma; or a site's object, left open. */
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
    texts->size--;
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

/* Room for what td_json_args writes by itself. Packed args grow most where they are small integers. */
TD_INLINE uint8_t *room_for_args(td_buffer *out, size_t packed_size) {
  return td_buffer_room(out, 3 * packed_size + TD_NUMBER_ROOM);
}

static TD_NOINLINE uint8_t *put_escaped(td_buffer *out, uint8_t *to, td_bytes text, const uint8_t *args_end) {
  td_buffer_commit(out, to);
  td_json_string(out, text);
  return room_for_args(out, (size_t)(args_end - text.data) - text.size);
}

/* Takes a key or a text off packed args. */
TD_INLINE uint8_t *put_counted(td_buffer *out, uint8_t *to, const uint8_t **at, const uint8_t *args_end) {
  td_bytes text = td_load_counted(at);
  for (size_t done = 0;; done += TD_SIMD_BYTES) {
    memcpy(to + 1 + done, text.data + done, TD_SIMD_BYTES);
    size_t plain = td_lowest_bit(td_simd_special(text.data + done) | 1U << TD_SIMD_BYTES);
    if (done + plain >= text.size) break;
    if (plain < TD_SIMD_BYTES) return put_escaped(out, to, text, args_end);
  }
  to[0] = to[text.size + 1] = '"';
  return to + text.size + 2;
}

TD_INLINE uint8_t *put_int32(uint8_t *to, int32_t value) {
  uint32_t small = (uint32_t)value;
  if (small >= 1000) return td_format_int(to, value);
  unsigned zeros = (unsigned)(small < 10) + (small < 100);
  uint32_t digits = small / 100 | small / 10 % 10 << 8 | small % 10 << 16 | 0x303030;
  return td_store_u32(to, digits >> 8 * zeros) - 1 - zeros;
}

/* Takes an entry, and writes its value unless it is a field. */
static TD_NOINLINE uint8_t *put_rare_value(td_buffer *out, uint8_t *to, td_bytes *args) {
  td_buffer_commit(out, to);
  td_arg arg;
  td_args_next(args, &arg);
  if (arg.is_field) {
    td_args_skip(args, &arg);
  } else {
    td_json_arg(out, args, &arg);
  }
  return room_for_args(out, args->size);
}

bool td_json_args(td_json_events *events, td_buffer *out, uint32_t site, td_bytes args) {
  uint32_t site_text = text_of(events, events->sites.at, SITE_TEXT, site);
  uint8_t *to = put_text(room_for_args(out, size_of(events, site_text) + args.size), events, site_text);
  bool has_fields = false;
  bool needs_comma = size_of(events, site_text) > 1;
  const uint8_t *end = args.data + args.size;
  for (const uint8_t *at = args.data; at < end;) {
    const uint8_t *entry = at;
    uint8_t tag = *at++;
    uint8_t type = tag & (TD_TAG_TYPE | TD_TAG_FIELD);
    if (type == TD_ARG_OBJECT_END || type == TD_ARG_ARRAY_END) {
      *to++ = type == TD_ARG_OBJECT_END ? '}' : ']';
      needs_comma = true;
      continue;
    }
    if (tag & TD_TAG_FIELD) {
      has_fields = true;
    } else {
      *to = ',';
      to += needs_comma;
      needs_comma = true;
      if (tag & TD_TAG_KEYED) to = PUT(put_counted(out, to, &at, end), ":");
    }
    if (type == TD_TAG_INT32) {
      to = put_int32(to, (int32_t)td_load_u32(at));
      at += 4;
    } else if (type == TD_ARG_INT && td_load_u64(at) <= TD_MAX_SAFE_INTEGER) {
      to = td_format_uint(to, td_load_u64(at));
      at += 8;
    } else if (type == TD_ARG_TEXT) {
      to = put_counted(out, to, &at, end);
    } else if (type == TD_ARG_OBJECT || type == TD_ARG_ARRAY) {
      *to++ = type == TD_ARG_OBJECT ? '{' : '[';
      needs_comma = false;
    } else {
      td_bytes rest = td_bytes_between(entry, end);
      to = put_rare_value(out, to, &rest);
      at = rest.data;
    }
  }
  td_buffer_commit(out, PUT(to, "}"));
  return has_fields;
}

static TD_NOINLINE void add_odd_phase(td_buffer *out, uint8_t ph) {
  if (ph == 0) return;
  TD_PUT(out, ",\"ph\":");
  td_json_string(out, (td_bytes){&ph, 1});
}

static TD_NOINLINE void add_fields(td_buffer *out, td_bytes args) {
  /* Behind a brace, td_json_members puts no comma of its own. */
  size_t first = out->size;
  td_buffer_add_byte(out, '{');
  td_json_members(out, args, true);
  out->data[first] = ',';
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
  if (has_fields) add_fields(out, args);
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
  /* Each member was written behind a comma. */
  to = td_buffer_room(out, 2) + (out->size == start);
  out->data[start] = '{';
  td_buffer_commit(out, PUT(to, "}"));
}
