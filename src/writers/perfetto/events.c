/* Which TrackEvents a row becomes, and on which track. */
#include "model/args_json.h"
#include "model/ids.h"
#include "syntax/json_args.h"
#include "writers/perfetto/writer.h"
#include "writers/track_ids.h"

/* Perfetto sorts a track's events by time. So where a clock steps back, slices go on in another lane. */
#define MAX_LANES 16

static void clear_interned(perfetto_writer *writer) {
  td_buffer *out = &writer->output->bytes;
  size_t packet = td_perfetto_open_packet(out);
  td_pb_uint(out, PACKET_FLAGS, STATE_CLEARED);
  td_pb_close(out, packet);
  writer->interned_sites.count = 0;
  td_strings_sweep(&writer->keys);
  memset(writer->recent_keys, 0, sizeof writer->recent_keys);
}

static void *open_perfetto(td_heap *heap, td_output *output) {
  perfetto_writer *writer = TD_NEW(heap, perfetto_writer);
  writer->heap = writer->described_counters.heap = writer->text.heap = writer->interned.heap = heap;
  writer->output = output;
  td_strings_init(&writer->keys, heap);
  clear_interned(writer);
  return writer;
}

static uint32_t process_of(const td_batch *batch, uint32_t index) {
  return batch->tables->tracks.at[batch->track[index]].process;
}

/* A slice can be a point of a flow by itself. Perfetto's own flow ids form a chain; with the older kind, all
 * slices that a flow comes into have the same source, as in JSON. */
static void add_bound_flow(perfetto_writer *writer, td_bytes args) {
  uint64_t id = td_hash_field(args, "bind_id");
  unsigned direction = (td_args_has_true_field(args, "flow_in") ? FLOW_IN : 0) |
                       (td_args_has_true_field(args, "flow_out") ? FLOW_OUT : 0);
  if (!id || !direction) return;
  td_buffer *out = &writer->output->bytes;
  size_t legacy = td_pb_open(out, EVENT_LEGACY);
  td_pb_uint(out, LEGACY_BIND_ID, id);
  td_pb_uint(out, LEGACY_FLOW_DIRECTION, direction);
  td_pb_close(out, legacy);
}

/* At the time of the lane's last event, if that is later. */
static void start_edge(perfetto_writer *writer, perfetto_type type, int64_t *latest, int64_t ts) {
  writer->output->losses.counts[TD_LOST_TIME] += ts < *latest;
  *latest = TD_MAX(*latest, ts);
  td_perfetto_start_event(writer, type, *latest);
}

static void write_begin(perfetto_writer *writer, const td_batch *batch, uint32_t index) {
  perfetto_track *track = &writer->tracks.at[batch->track[index]];
  int64_t ts = batch->ts[index];
  uint32_t lane = 0;
  while (lane < track->lanes.count && track->lanes.at[lane] > TD_MAX(ts, 0) && lane + 1 < MAX_LANES) lane++;
  if (lane == track->lanes.count) td_perfetto_add_lane(writer, batch->track[index]);
  td_bytes args = td_row_args(batch, index);
  TD_PUSH(writer->heap, &track->open, (perfetto_open_slice){lane, (uint32_t)args.size});

  start_edge(writer, PERFETTO_BEGIN, &track->lanes.at[lane], ts);
  td_perfetto_add_label(writer, index);
  if (args.size > 0 && td_perfetto_add_annotations(writer, args)) add_bound_flow(writer, args);
  td_perfetto_end_event(writer, td_perfetto_lane_uuid(batch->track[index], lane));
}

static void write_end(perfetto_writer *writer, const td_batch *batch, uint32_t index) {
  perfetto_track *track = &writer->tracks.at[batch->track[index]];
  perfetto_open_slice slice = track->open.at[--track->open.count];
  start_edge(writer, PERFETTO_END, &track->lanes.at[slice.lane], batch->ts[index]);
  td_bytes args = td_row_args(batch, index);
  if (args.size > slice.args_size) {
    /* Perfetto adds an end's args to its begin's, so only the new ones are written. */
    size_t new_size = args.size - slice.args_size;
    for (td_arg arg; args.size > new_size && td_args_next(&args, &arg);) td_args_skip(&args, &arg);
    td_perfetto_add_annotations(writer, args);
  }
  td_perfetto_end_event(writer, td_perfetto_lane_uuid(batch->track[index], slice.lane));
}

/* By text, since the id of a string can change between two points of a flow. */
static uint64_t flow_id(const td_batch *batch, uint32_t index) {
  td_bytes args = td_row_args(batch, index);
  uint64_t id = td_hash_id(batch->tables, batch->track[index], args);
  id = td_hash_word(id, td_hash_bytes(td_batch_string(batch, batch->name[index])));
  return td_hash_word(id, td_hash_bytes(td_batch_string(batch, batch->cat[index])));
}

static bool reaches_beyond_thread(td_bytes args) {
  td_arg scope;
  return td_args_find_field(&args, "s", &scope) && scope.type == TD_ARG_TEXT &&
         !td_bytes_equal(scope.text, TD_LITERAL("t"));
}

/* A point of a flow becomes an instant too, so that its arrow starts or ends at its own time. */
static void write_instant(perfetto_writer *writer, const td_batch *batch, uint32_t index,
                          unsigned flow_field) {
  uint64_t uuid = td_perfetto_track(writer, batch->track[index]);
  td_perfetto_start_event(writer, PERFETTO_INSTANT, batch->ts[index]);
  td_perfetto_add_label(writer, index);
  td_bytes args = td_row_args(batch, index);
  if (td_perfetto_add_annotations(writer, args) && reaches_beyond_thread(args))
    uuid = td_perfetto_lane_uuid(process_of(batch, index), 0);
  if (flow_field) td_pb_fixed64(&writer->output->bytes, flow_field, flow_id(batch, index));
  td_perfetto_end_event(writer, uuid);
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
  td_bytes args = td_row_args(batch, index);
  for (td_arg arg; td_args_next(&args, &arg); td_args_skip(&args, &arg)) {
    if (arg.is_field) continue;
    double value;
    if (!td_counter_value(&arg, &value)) {
      writer->output->losses.counts[TD_LOST_COUNTER]++;
      continue;
    }
    td_perfetto_track(writer, process_of(batch, index));
    uint64_t uuid =
        td_perfetto_counter(writer, process_of(batch, index), series_name(writer, batch, index, arg.key));
    td_perfetto_start_event(writer, PERFETTO_COUNTER, batch->ts[index]);
    if (arg.type == TD_ARG_INT || (arg.type == TD_ARG_TEXT && td_json_to_int(arg.text, &arg.integer))) {
      td_pb_uint(&writer->output->bytes, EVENT_INTEGER, (uint64_t)arg.integer);
    } else {
      td_pb_double(&writer->output->bytes, EVENT_DOUBLE, value);
    }
    td_perfetto_end_event(writer, uuid);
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
  } else if (ph == 'i' || ph == 'I' || ph == 'n' || ph == 'R') {
    write_instant(writer, batch, index, 0);
  } else if (ph == 's' || ph == 't' || ph == 'f') {
    write_instant(writer, batch, index, ph == 'f' ? EVENT_LAST_OF_FLOW : EVENT_FLOW);
  } else if (td_named_by(batch, index) != TD_NAMES_NOTHING) {
    bool is_of_process = td_named_by(batch, index) == TD_NAMES_PROCESS;
    td_perfetto_track(writer, is_of_process ? process_of(batch, index) : batch->track[index]);
  } else {
    td_lose_row(&writer->output->losses, batch, index);
  }
}

static uint32_t write_perfetto(void *state, const td_batch *batch, uint32_t index) {
  perfetto_writer *writer = state;
  const td_tables *tables = batch->tables;
  writer->batch = batch;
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
