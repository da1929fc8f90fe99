/* TrackEvent packets, and the strings that they refer to. */
#include "model/args_json.h"
#include "model/pairing.h"
#include "writers/perfetto/writer.h"

enum {
  EVENT_CATEGORY = 3,
  EVENT_ANNOTATION = 4,
  EVENT_TYPE = 9,
  EVENT_NAME = 10,
  EVENT_TRACK = 11,
  EVENT_INTEGER = 30
};
enum { EVENT_SITE = 34, EVENT_DOUBLE = 44, EVENT_FLOW = 47, EVENT_LAST_OF_FLOW = 48 };
enum { SLICE_BEGIN = 1, SLICE_END = 2, INSTANT = 3, COUNTER = 4 };
enum {
  ANNOTATION_KEY = 1,
  ANNOTATION_BOOL = 2,
  ANNOTATION_INT = 4,
  ANNOTATION_DOUBLE = 5,
  ANNOTATION_TEXT = 6
};
enum { ANNOTATION_JSON = 9, ANNOTATION_KEY_TEXT = 10 };
enum { INTERNED_CATEGORY = 1, INTERNED_NAME = 2, INTERNED_KEY = 3, INTERNED_SITE = 4 };
enum { INTERNED_ID = 1, INTERNED_TEXT = 2, INTERNED_LINE = 4 };
enum { STATE_CLEARED = 1, NEEDS_STATE = 2 };

/* Keys after that are spelt out each time. */
#define MAX_INTERNED_KEY_BYTES ((size_t)256 << 10)

size_t td_perfetto_open_packet(td_buffer *out) {
  size_t packet = td_pb_open(out, TRACE_PACKET);
  td_pb_uint(out, PACKET_SEQUENCE, 1);
  return packet;
}

static void clear_interned(perfetto_writer *writer) {
  td_buffer *out = &writer->output->bytes;
  size_t packet = td_perfetto_open_packet(out);
  td_pb_uint(out, PACKET_FLAGS, STATE_CLEARED);
  td_pb_close(out, packet);
  writer->interned_sites.count = 0;
  td_strings_sweep(&writer->keys);
}

static void *open_perfetto(td_heap *heap, td_output *output) {
  perfetto_writer *writer = TD_NEW(heap, perfetto_writer);
  writer->heap = writer->described_counters.heap = writer->text.heap = writer->interned.heap = heap;
  writer->output = output;
  td_strings_init(&writer->keys, heap);
  clear_interned(writer);
  return writer;
}

static TD_NOINLINE void intern(perfetto_writer *writer, unsigned kind, uint32_t id, td_bytes text,
                               uint32_t line) {
  size_t entry = td_pb_open(&writer->interned, kind);
  td_pb_uint(&writer->interned, INTERNED_ID, id);
  td_pb_bytes(&writer->interned, INTERNED_TEXT, text);
  if (line) td_pb_uint(&writer->interned, INTERNED_LINE, line);
  td_pb_close(&writer->interned, entry);
}

static void add_string(perfetto_writer *writer, unsigned field, unsigned kind, td_string string) {
  if (!string) return;
  uint32_t *kinds = &writer->interned_strings.values.at[string];
  if (!(*kinds & kind)) intern(writer, kind, string, td_tables_string(writer->output->tables, string), 0);
  *kinds |= kind;
  td_pb_uint(&writer->output->bytes, field, string);
}

static void add_label(perfetto_writer *writer, const td_batch *batch, uint32_t index) {
  add_string(writer, EVENT_NAME, INTERNED_NAME, batch->name[index]);
  add_string(writer, EVENT_CATEGORY, INTERNED_CATEGORY, batch->cat[index]);
  uint32_t id = batch->site[index];
  const td_site *site = &batch->tables->sites.at[id];
  if (!site->file && !site->line) return;
  if (!writer->interned_sites.at[id])
    intern(writer, INTERNED_SITE, id, td_batch_string(batch, site->file), site->line);
  writer->interned_sites.at[id] = true;
  td_pb_uint(&writer->output->bytes, EVENT_SITE, id);
}

static void add_key(perfetto_writer *writer, td_bytes key) {
  size_t known_bytes = writer->keys.text.size;
  if (known_bytes >= MAX_INTERNED_KEY_BYTES || key.size == 0) {
    td_pb_bytes(&writer->output->bytes, ANNOTATION_KEY_TEXT, key);
    return;
  }
  td_string id = td_intern(&writer->keys, key);
  if (writer->keys.text.size != known_bytes) intern(writer, INTERNED_KEY, id, key, 0);
  td_pb_uint(&writer->output->bytes, ANNOTATION_KEY, id);
}

static td_bytes as_json(perfetto_writer *writer, td_bytes *args, const td_arg *arg) {
  writer->text.size = 0;
  td_json_arg(&writer->text, args, arg);
  return td_buffer_bytes(&writer->text);
}

static void add_annotation(perfetto_writer *writer, td_bytes *args, const td_arg *arg) {
  td_buffer *out = &writer->output->bytes;
  size_t annotation = td_pb_open(out, EVENT_ANNOTATION);
  add_key(writer, arg->key);
  if (arg->type == TD_ARG_INT || arg->type == TD_ARG_BOOL) {
    td_pb_uint(out, arg->type == TD_ARG_INT ? ANNOTATION_INT : ANNOTATION_BOOL, (uint64_t)arg->integer);
  } else if (arg->type == TD_ARG_DOUBLE) {
    td_pb_double(out, ANNOTATION_DOUBLE, arg->real);
  } else if (arg->type == TD_ARG_TEXT) {
    td_pb_bytes(out, ANNOTATION_TEXT, arg->text);
  } else {
    /* Perfetto shows large unsigned integers as negative ones. As JSON they are strings. */
    td_pb_bytes(out, ANNOTATION_JSON, as_json(writer, args, arg));
  }
  td_pb_close(out, annotation);
}

/* Fields are kept too, but for an instant's scope, which shows in its track. */
static void add_annotations(perfetto_writer *writer, td_bytes args, size_t skipped_bytes) {
  size_t wanted_bytes = args.size - TD_MIN(skipped_bytes, args.size);
  td_arg arg;
  for (size_t left = args.size; wanted_bytes > 0 && td_args_next(&args, &arg); left = args.size) {
    if (left > wanted_bytes || (arg.is_field && td_bytes_equal(arg.key, TD_LITERAL("s")))) {
      td_args_skip(&args, &arg);
    } else {
      add_annotation(writer, &args, &arg);
    }
  }
}

typedef struct open_event {
  size_t packet;
  size_t event;
} open_event;

static open_event start_event(perfetto_writer *writer, unsigned type, uint64_t uuid, int64_t ts) {
  td_buffer *out = &writer->output->bytes;
  writer->output->losses.counts[TD_LOST_TIME] += ts < 0;
  uint8_t *to = td_buffer_room(out, 7 * TD_PB_FIELD_ROOM);
  *to = TRACE_PACKET << 3 | TD_PB_COUNTED;
  open_event opened = {out->size + 2, 0};
  to = td_pb_put_uint(td_pb_put_uint(to + 2, PACKET_SEQUENCE, 1), PACKET_FLAGS, NEEDS_STATE);
  to = td_pb_put_uint(to, PACKET_TIMESTAMP, (uint64_t)TD_MAX(ts, 0));
  *to = PACKET_EVENT << 3 | TD_PB_COUNTED;
  opened.event = (size_t)(to + 2 - out->data);
  td_buffer_commit(out, td_pb_put_uint(td_pb_put_uint(to + 2, EVENT_TYPE, type), EVENT_TRACK, uuid));
  return opened;
}

static void end_event(perfetto_writer *writer, open_event opened) {
  td_buffer *out = &writer->output->bytes;
  td_pb_close(out, opened.event);
  if (writer->interned.size > 0) td_pb_bytes(out, PACKET_INTERNED, td_buffer_bytes(&writer->interned));
  writer->interned.size = 0;
  td_pb_close(out, opened.packet);
}

static bool has_true_field(td_bytes args, const char *key) {
  td_arg arg;
  return td_args_find_field(&args, key, &arg) && arg.type == TD_ARG_BOOL && arg.integer;
}

/* A slice can be a point of a flow by itself. */
static void add_bound_flow(perfetto_writer *writer, td_bytes args) {
  uint64_t id = td_hash_field(args, "bind_id");
  bool goes_on = id && has_true_field(args, "flow_out");
  if (goes_on || (id && has_true_field(args, "flow_in")))
    td_pb_fixed64(&writer->output->bytes, goes_on ? EVENT_FLOW : EVENT_LAST_OF_FLOW, id);
}

/* The time, unless the lane is past it already. */
static int64_t advance_lane(perfetto_writer *writer, int64_t *latest, int64_t ts) {
  writer->output->losses.counts[TD_LOST_TIME] += ts < *latest;
  *latest = TD_MAX(*latest, ts);
  return *latest;
}

static void write_begin(perfetto_writer *writer, const td_batch *batch, uint32_t index) {
  perfetto_track *track = &writer->tracks.at[batch->track[index]];
  int64_t ts = batch->ts[index];
  uint32_t lane = 0;
  while (lane < track->lanes.count && track->lanes.at[lane] > TD_MAX(ts, 0) && lane + 1 < PERFETTO_MAX_LANES)
    lane++;
  if (lane == track->lanes.count) td_perfetto_add_lane(writer, batch->track[index]);
  td_bytes args = td_row_args(batch, index);
  TD_PUSH(writer->heap, &track->open, (perfetto_open_slice){lane, (uint32_t)args.size});

  ts = advance_lane(writer, &track->lanes.at[lane], ts);
  open_event event = start_event(writer, SLICE_BEGIN, td_perfetto_lane_uuid(batch->track[index], lane), ts);
  add_label(writer, batch, index);
  if (args.size > 0) {
    add_annotations(writer, args, 0);
    add_bound_flow(writer, args);
  }
  end_event(writer, event);
}

static void write_end(perfetto_writer *writer, const td_batch *batch, uint32_t index) {
  perfetto_track *track = &writer->tracks.at[batch->track[index]];
  perfetto_open_slice slice = track->open.at[--track->open.count];
  int64_t ts = advance_lane(writer, &track->lanes.at[slice.lane], batch->ts[index]);
  open_event event =
      start_event(writer, SLICE_END, td_perfetto_lane_uuid(batch->track[index], slice.lane), ts);
  td_bytes args = td_row_args(batch, index);
  if (args.size > slice.args_size) add_annotations(writer, args, slice.args_size);
  end_event(writer, event);
}

/* By text, since the id of a string can change between two points of a flow. */
static uint64_t flow_id(const td_batch *batch, uint32_t index) {
  td_bytes args = td_row_args(batch, index);
  uint64_t id =
      td_hash_id(args, td_hash_field(args, "id2") ? td_batch_track(batch, batch->track[index])->process : 0);
  id = td_hash_word(id, td_hash_bytes(td_batch_string(batch, batch->name[index])));
  return td_hash_word(id, td_hash_bytes(td_batch_string(batch, batch->cat[index])));
}

/* A point of a flow becomes an instant too, so that its arrow starts or ends at its own time. */
static void write_instant(perfetto_writer *writer, const td_batch *batch, uint32_t index,
                          unsigned flow_field) {
  td_bytes args = td_row_args(batch, index);
  td_bytes rest = args;
  td_arg scope;
  bool is_wide = td_args_find_field(&rest, "s", &scope) && scope.type == TD_ARG_TEXT &&
                 !td_bytes_equal(scope.text, TD_LITERAL("t"));
  uint32_t track = is_wide ? td_batch_track(batch, batch->track[index])->process : batch->track[index];
  open_event event = start_event(writer, INSTANT, td_perfetto_track(writer, track), batch->ts[index]);
  add_label(writer, batch, index);
  add_annotations(writer, args, 0);
  if (flow_field) td_pb_fixed64(&writer->output->bytes, flow_field, flow_id(batch, index));
  end_event(writer, event);
}

/* The counter's name, then any id, then the series unless that is just "value". */
static td_bytes series_name(perfetto_writer *writer, const td_batch *batch, uint32_t index, td_bytes key) {
  td_buffer *text = &writer->text;
  text->size = 0;
  td_buffer_add(text, td_batch_string(batch, batch->name[index]));
  td_bytes args = td_row_args(batch, index);
  td_arg id;
  if (td_args_find_field(&args, "id", &id)) {
    td_buffer_add(text, TD_LITERAL(" id: "));
    if (id.type == TD_ARG_TEXT) {
      td_buffer_add(text, id.text);
    } else {
      td_json_arg(text, &args, &id);
    }
  }
  if (!td_bytes_equal(key, TD_LITERAL("value"))) {
    td_buffer_add_byte(text, ' ');
    td_buffer_add(text, key);
  }
  return td_buffer_bytes(text);
}

static void write_counter(perfetto_writer *writer, const td_batch *batch, uint32_t index) {
  uint32_t process = td_batch_track(batch, batch->track[index])->process;
  td_perfetto_track(writer, process);
  td_bytes args = td_row_args(batch, index);
  for (td_arg arg; td_args_next(&args, &arg); td_args_skip(&args, &arg)) {
    if (arg.is_field) continue;
    double value;
    if (!td_arg_number(&arg, &value)) {
      writer->output->losses.counts[TD_LOST_COUNTER]++;
      continue;
    }
    uint64_t uuid = td_perfetto_counter(writer, process, series_name(writer, batch, index, arg.key));
    open_event event = start_event(writer, COUNTER, uuid, batch->ts[index]);
    if (arg.type == TD_ARG_INT) {
      td_pb_uint(&writer->output->bytes, EVENT_INTEGER, (uint64_t)arg.integer);
    } else {
      td_pb_double(&writer->output->bytes, EVENT_DOUBLE, value);
    }
    end_event(writer, event);
  }
}

static void write_row(perfetto_writer *writer, const td_batch *batch, uint32_t index) {
  uint8_t ph = batch->flags[index] & TD_ROW_NO_TS ? 0 : batch->ph[index];
  if (ph == 'B') {
    write_begin(writer, batch, index);
  } else if (ph == 'E' && writer->tracks.at[batch->track[index]].open.count > 0) {
    write_end(writer, batch, index);
  } else if (ph == 'C') {
    write_counter(writer, batch, index);
  } else if (ph == 'i' || ph == 'I' || ph == 'n' || ph == 'R' || ph == 's' || ph == 't' || ph == 'f') {
    write_instant(writer, batch, index,
                  ph == 'f'                ? EVENT_LAST_OF_FLOW
                  : ph == 's' || ph == 't' ? EVENT_FLOW
                                           : 0);
  } else if (td_is_track_name(batch, index)) {
    bool is_of_process = td_batch_string(batch, batch->name[index]).data[0] == 'p';
    td_perfetto_track(
        writer, is_of_process ? td_batch_track(batch, batch->track[index])->process : batch->track[index]);
  } else {
    td_lose_row(&writer->output->losses, batch, index);
  }
}

static uint32_t write_perfetto(void *state, const td_batch *batch, uint32_t index) {
  perfetto_writer *writer = state;
  const td_tables *tables = batch->tables;
  if (td_string_cache_sync(&writer->interned_strings, writer->heap, &tables->strings)) clear_interned(writer);
  TD_COVER(writer->heap, &writer->interned_sites, tables->sites.count);
  TD_COVER(writer->heap, &writer->tracks, tables->tracks.count);
  for (; index < batch->length && !td_output_full(writer->output); index++) write_row(writer, batch, index);
  return index;
}

static bool finish_perfetto(void *state, const td_info *info) {
  (void)info;
  return td_perfetto_name_tracks(state);
}

const td_output_format td_perfetto_output = {.name = "perfetto",
                                             .order = TD_ORDER_NESTED,
                                             .open = open_perfetto,
                                             .write = write_perfetto,
                                             .finish = finish_perfetto};
