/* The packet of one TrackEvent, with the strings that it is the first to use. */
#include "model/args_json.h"
#include "writers/perfetto/writer.h"

enum { INTERNED_CATEGORY = 1, INTERNED_NAME = 2, INTERNED_KEY = 3, INTERNED_SITE = 4 };
enum { INTERNED_ID = 1, INTERNED_TEXT = 2, INTERNED_LINE = 4 };

/* Keys after that are spelt out each time. */
#define MAX_INTERNED_KEY_BYTES ((size_t)256 << 10)

/* An annotation with a text this short still has a size of one byte. */
#define MAX_SHORT_TEXT 100

static TD_NOINLINE void intern(perfetto_writer *writer, unsigned kind, uint32_t id, td_bytes text,
                               uint32_t line) {
  size_t entry = td_pb_open(&writer->interned, kind);
  td_pb_uint(&writer->interned, INTERNED_ID, id);
  td_pb_bytes(&writer->interned, INTERNED_TEXT, text);
  if (line) td_pb_uint(&writer->interned, INTERNED_LINE, line);
  td_pb_close(&writer->interned, entry);
}

TD_INLINE uint8_t *put_string(perfetto_writer *writer, uint8_t *to, unsigned field, unsigned kind,
                              td_string string) {
  if (!string) return to;
  uint32_t *kinds = &writer->interned_strings.values.at[string];
  if (TD_UNLIKELY(!(*kinds & kind))) intern(writer, kind, string, td_batch_string(writer->batch, string), 0);
  *kinds |= kind;
  return td_pb_put_uint(to, field, string);
}

void td_perfetto_start_event(perfetto_writer *writer, perfetto_type type, int64_t ts) {
  td_buffer *out = &writer->output->bytes;
  writer->output->losses.counts[TD_LOST_TIME] += ts < 0;
  uint8_t *to = td_pb_put_open(td_buffer_room(out, 6 * TD_PB_FIELD_ROOM), TRACE_PACKET);
  writer->packet_start = (size_t)(to - out->data);
  to = td_pb_put_uint(td_pb_put_uint(to, PACKET_SEQUENCE, 1), PACKET_FLAGS, NEEDS_STATE);
  to = td_pb_put_open(td_pb_put_uint(to, PACKET_TIMESTAMP, (uint64_t)TD_MAX(ts, 0)), PACKET_EVENT);
  writer->event_start = (size_t)(to - out->data);
  td_buffer_commit(out, td_pb_put_uint(to, EVENT_TYPE, type));
}

void td_perfetto_add_label(perfetto_writer *writer, uint32_t index) {
  const td_batch *batch = writer->batch;
  uint8_t *to = td_buffer_room(&writer->output->bytes, 3 * TD_PB_FIELD_ROOM);
  to = put_string(writer, to, EVENT_NAME, INTERNED_NAME, batch->name[index]);
  to = put_string(writer, to, EVENT_CATEGORY, INTERNED_CATEGORY, batch->cat[index]);
  uint32_t id = batch->site[index];
  const td_site *site = &batch->tables->sites.at[id];
  if (site->file || site->line) {
    if (!writer->interned_sites.at[id])
      intern(writer, INTERNED_SITE, id, td_batch_string(batch, site->file), site->line);
    writer->interned_sites.at[id] = true;
    to = td_pb_put_uint(to, EVENT_LOCATION_ID, id);
  }
  td_buffer_commit(&writer->output->bytes, to);
}

/* 0 for a key that is spelt out. */
static uint32_t key_id(perfetto_writer *writer, td_bytes key) {
  size_t known_bytes = writer->keys.text.size;
  if (known_bytes >= MAX_INTERNED_KEY_BYTES || key.size == 0) return 0;
  td_string id = td_intern(&writer->keys, key);
  if (writer->keys.text.size != known_bytes) intern(writer, INTERNED_KEY, id, key, 0);
  return id;
}

/* The same for the key at `*at`. Keys differ in size from one to the next, so this takes no branch on it. */
TD_INLINE uint32_t take_key_id(perfetto_writer *writer, const uint8_t **at) {
  static const uint8_t masks[32] = "\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff";
  const uint8_t *start = *at;
  td_bytes key = td_load_counted(at);
  if (key.size > 15) return key_id(writer, key);
  uint64_t low = td_load_u64(start) & td_load_u64(masks + 15 - key.size);
  uint64_t high = td_load_u64(start + 8) & td_load_u64(masks + 23 - key.size);
  perfetto_short_key *recent =
      &writer->recent_keys[td_hash_word(low, high) >> (64 - PERFETTO_SHORT_KEY_BITS)];
  if (TD_UNLIKELY(recent->words[0] != low || recent->words[1] != high))
    *recent = (perfetto_short_key){{low, high}, key_id(writer, key)};
  return recent->id;
}

/* Takes the next entry if it is an arg of the usual kind: a small integer or a short text. */
TD_INLINE bool add_usual_annotation(perfetto_writer *writer, td_bytes *args) {
  const uint8_t *at = args->data;
  uint8_t tag = *at++;
  bool is_text = tag == (TD_TAG_KEYED | TD_ARG_TEXT);
  if (!is_text && tag != (TD_TAG_KEYED | TD_TAG_INT32)) return false;
  uint32_t key = take_key_id(writer, &at);
  if (key == 0 || (is_text && *at > MAX_SHORT_TEXT)) return false;

  td_buffer *out = &writer->output->bytes;
  uint8_t *start =
      td_pb_put_open(td_buffer_room(out, 3 * TD_PB_FIELD_ROOM + MAX_SHORT_TEXT), EVENT_ANNOTATION);
  uint8_t *to = td_pb_put_uint(start, ANNOTATION_KEY, key);
  size_t size = is_text ? 1U + *at : 4;
  if (is_text) {
    *to = ANNOTATION_TEXT << 3 | TD_PB_COUNTED;
    to = td_copy(to + 1, (td_bytes){at, size}); /* Both formats put a byte of size first. */
  } else {
    to = td_pb_put_uint(to, ANNOTATION_INT, (uint64_t)(int64_t)(int32_t)td_load_u32(at));
  }
  start[-1] = (uint8_t)(to - start);
  td_buffer_commit(out, to);
  td_bytes_advance(args, (size_t)(at - args->data) + size);
  return true;
}

static void add_annotation(perfetto_writer *writer, td_bytes *args, const td_arg *arg) {
  td_buffer *out = &writer->output->bytes;
  size_t annotation = td_pb_open(out, EVENT_ANNOTATION);
  uint32_t key = key_id(writer, arg->key);
  if (key) {
    td_pb_uint(out, ANNOTATION_KEY, key);
  } else {
    td_pb_bytes(out, ANNOTATION_KEY_TEXT, arg->key);
  }
  if (arg->type == TD_ARG_INT || arg->type == TD_ARG_BOOL) {
    td_pb_uint(out, arg->type == TD_ARG_INT ? ANNOTATION_INT : ANNOTATION_BOOL, (uint64_t)arg->integer);
  } else if (arg->type == TD_ARG_DOUBLE) {
    td_pb_double(out, ANNOTATION_DOUBLE, arg->real);
  } else if (arg->type == TD_ARG_TEXT) {
    td_pb_bytes(out, ANNOTATION_TEXT, arg->text);
  } else {
    /* Also for large unsigned integers, which Perfetto would show as negative ones. */
    size_t json = td_pb_open(out, ANNOTATION_JSON);
    td_json_arg(out, args, arg);
    td_pb_close(out, json);
  }
  td_pb_close(out, annotation);
}

bool td_perfetto_add_annotations(perfetto_writer *writer, td_bytes args) {
  bool has_fields = false;
  while (args.size > 0) {
    if (add_usual_annotation(writer, &args)) continue;
    td_arg arg;
    td_args_next(&args, &arg);
    has_fields |= arg.is_field;
    if (arg.is_field && td_bytes_equal(arg.key, TD_LITERAL("s"))) {
      td_args_skip(&args, &arg);
    } else {
      add_annotation(writer, &args, &arg);
    }
  }
  return has_fields;
}

void td_perfetto_end_event(perfetto_writer *writer, uint64_t track_uuid) {
  td_buffer *out = &writer->output->bytes;
  td_buffer_commit(out, td_pb_put_uint(td_buffer_room(out, TD_PB_FIELD_ROOM), EVENT_TRACK, track_uuid));
  if (writer->interned.size == 0 && out->size - writer->packet_start < 0x80) {
    out->data[writer->event_start - 1] = (uint8_t)(out->size - writer->event_start);
    out->data[writer->packet_start - 1] = (uint8_t)(out->size - writer->packet_start);
    return;
  }
  td_pb_close(out, writer->event_start);
  if (writer->interned.size > 0) td_pb_bytes(out, PACKET_INTERNED, td_buffer_bytes(&writer->interned));
  writer->interned.size = 0;
  td_pb_close(out, writer->packet_start);
}
