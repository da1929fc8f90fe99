/* Spall, versions 3 and 1: begins and ends on threads, with a tick of one nanosecond. */
#include "model/args_json.h"
#include "writers/json_event.h"
#include "writers/output_format.h"
#include "writers/track_ids.h"

enum { BEGIN = 3, END = 4, NAME_PROCESS = 8, NAME_THREAD = 9 };
enum { MAGIC = 0x0badf00d, HEADER_SIZE = 32, BUFFER_HEADER_SIZE = 20 };
enum { MAX_TEXT = 255, RECORD_ROOM = 20 + 2 * MAX_TEXT };
#define BUFFER_BYTES ((size_t)64 << 10)

typedef struct spall_track {
  TD_VECTOR(uint32_t) args_sizes; /* Of the open slices' begins, by depth. */
  bool is_thread_used;
  bool is_process_named;
} spall_track;

typedef struct spall_writer {
  td_heap *heap;
  td_output *output;
  bool is_v1;
  td_json_events events;
  TD_VECTOR(spall_track) tracks;
  td_buffer text;
  size_t next_to_name;

  /* The records of one thread. Version 3 puts their size before them. */
  td_buffer records;
  uint32_t track;
  uint32_t pid;
  uint32_t tid;
} spall_writer;

static void *open_version(td_heap *heap, td_output *output, uint64_t version) {
  spall_writer *writer = TD_NEW(heap, spall_writer);
  writer->heap = writer->events.texts.heap = writer->text.heap = writer->records.heap = heap;
  writer->output = output;
  writer->is_v1 = version == 1;
  uint8_t *to = td_store_u64(td_store_u64(td_buffer_room(&output->bytes, HEADER_SIZE), MAGIC), version);
  /* Version 1 measures its unit in microseconds, and its viewers drop fractions of a tick. */
  td_buffer_commit(&output->bytes, td_store_u64(td_store_f64(to, writer->is_v1 ? 0.001 : 1), 0));
  return writer;
}

static void *open_v3(td_heap *heap, td_output *output) {
  return open_version(heap, output, 3);
}

static void *open_v1(td_heap *heap, td_output *output) {
  return open_version(heap, output, 1);
}

static void flush_records(spall_writer *writer) {
  td_buffer *out = &writer->output->bytes;
  if (writer->records.size > 0 && !writer->is_v1) {
    uint8_t *to = td_store_u32(td_buffer_room(out, BUFFER_HEADER_SIZE), (uint32_t)writer->records.size);
    td_buffer_commit(out, td_store_u64(td_store_u32(td_store_u32(to, writer->tid), writer->pid), 0));
  }
  td_buffer_add(out, td_buffer_bytes(&writer->records));
  writer->records.size = 0;
}

static uint8_t *start_record(spall_writer *writer, uint32_t track) {
  if (track != writer->track || writer->records.size == 0 || writer->records.size >= BUFFER_BYTES) {
    flush_records(writer);
    writer->track = track;
    writer->pid = td_output_pid(writer->output->tables, track);
    writer->tid = td_output_tid(writer->output->tables, track);
  }
  return td_buffer_room(&writer->records, RECORD_ROOM);
}

static uint8_t *put_time(spall_writer *writer, uint8_t *to, int64_t ts) {
  if (writer->is_v1)
    return td_store_f64(td_store_u32(td_store_u32(to, writer->pid), writer->tid), (double)ts);
  writer->output->losses.counts[TD_LOST_TIME] += ts < 0;
  return td_store_i64(to, TD_MAX(ts, 0));
}

static td_bytes fitted(spall_writer *writer, td_bytes text, td_omission loss) {
  if (text.size <= MAX_TEXT) return text;
  writer->output->losses.counts[loss]++;
  return td_utf8_truncate(text, MAX_TEXT);
}

/* Text that came from Spall stays as it was. Other args become a JSON object, with any fields in it. */
static td_bytes args_text(spall_writer *writer, uint32_t site, td_bytes args) {
  if (args.size == 0 && !site) return args;
  td_bytes rest = args;
  td_arg arg;
  if (!site && td_args_next(&rest, &arg) && rest.size == 0 && arg.type == TD_ARG_TEXT &&
      td_bytes_equal(arg.key, TD_LITERAL("args"))) {
    return arg.text;
  }
  td_buffer *text = &writer->text;
  text->size = 0;
  if (td_json_args(&writer->events, text, site, args)) {
    text->size--;
    td_json_members(text, args, true);
    td_buffer_add_byte(text, '}');
  }
  return (td_bytes){text->data, text->size > 2 ? text->size : 0};
}

static void write_begin(spall_writer *writer, const td_batch *batch, uint32_t index) {
  spall_track *track = &writer->tracks.at[batch->track[index]];
  td_bytes packed = td_row_args(batch, index);
  TD_PUSH(writer->heap, &track->args_sizes, (uint32_t)packed.size);
  track->is_thread_used = true;
  writer->output->losses.counts[TD_LOST_CATEGORY] += batch->cat[index] != 0;
  td_bytes name = fitted(writer, td_tables_string(batch->tables, batch->name[index]), TD_LOST_NAME_END);
  td_bytes args = fitted(writer, args_text(writer, batch->site[index], packed), TD_LOST_ARGS_END);

  uint8_t *to = start_record(writer, batch->track[index]);
  *to++ = BEGIN;
  if (writer->is_v1) *to++ = 0; /* A category, which no viewer reads. */
  to = put_time(writer, to, batch->ts[index]);
  *to++ = (uint8_t)name.size;
  *to++ = (uint8_t)args.size;
  to = td_copy(to, name);
  td_buffer_commit(&writer->records, args.size > 0 ? td_copy(to, args) : to);
}

static void write_end(spall_writer *writer, const td_batch *batch, uint32_t index) {
  spall_track *track = &writer->tracks.at[batch->track[index]];
  if (track->args_sizes.at[--track->args_sizes.count] != td_row_args(batch, index).size)
    writer->output->losses.counts[TD_LOST_LATE_ARGS]++;
  uint8_t *to = start_record(writer, batch->track[index]);
  *to = END;
  td_buffer_commit(&writer->records, put_time(writer, to + 1, batch->ts[index]));
}

static uint32_t write_spall(void *state, const td_batch *batch, uint32_t index) {
  spall_writer *writer = state;
  td_json_events_sync(&writer->events, batch->tables);
  TD_COVER(writer->heap, &writer->tracks, batch->tables->tracks.count);
  for (; index < batch->length && !td_output_full(writer->output); index++) {
    spall_track *track = &writer->tracks.at[batch->track[index]];
    if (batch->ph[index] == 'B') {
      write_begin(writer, batch, index);
    } else if (batch->ph[index] == 'E' && track->args_sizes.count > 0) {
      write_end(writer, batch, index);
    } else if (!writer->is_v1 && td_named_by(batch, index) != TD_NAMES_NOTHING) {
      track->is_thread_used |= td_named_by(batch, index) == TD_NAMES_THREAD &&
                               td_batch_track(batch, batch->track[index])->kind == TD_TRACK_THREAD;
    } else {
      td_lose_row(&writer->output->losses, batch, index);
    }
  }
  return index;
}

static void write_name(spall_writer *writer, uint32_t track, uint8_t type, td_bytes name) {
  if (name.size == 0) return;
  name = fitted(writer, name, TD_LOST_NAME_END);
  uint8_t *to = start_record(writer, track);
  to[0] = type;
  to[1] = (uint8_t)name.size;
  td_buffer_commit(&writer->records, to + 2);
  td_buffer_add(&writer->records, name);
}

/* Names come last, when they are final. That of a process has to travel in a buffer of one of its threads. */
static bool finish_spall(void *state, const td_info *info) {
  (void)info;
  spall_writer *writer = state;
  const td_tables *tables = writer->output->tables;
  for (; !writer->is_v1 && writer->next_to_name < writer->tracks.count; writer->next_to_name++) {
    if (td_output_full(writer->output)) return false;
    uint32_t track = (uint32_t)writer->next_to_name;
    if (!writer->tracks.at[track].is_thread_used) continue;
    write_name(writer, track, NAME_THREAD, td_output_thread_name(&writer->text, tables, track));
    spall_track *process = &writer->tracks.at[tables->tracks.at[track].process];
    if (!process->is_process_named)
      write_name(writer, track, NAME_PROCESS, td_output_process_name(&writer->text, tables, track));
    process->is_process_named = true;
  }
  flush_records(writer);
  return true;
}

const td_output_format td_spall_output = {
    .name = "spall", .order = TD_ORDER_NESTED, .open = open_v3, .write = write_spall, .finish = finish_spall};
const td_output_format td_spall_v1_output = {.name = "spall-v1",
                                             .order = TD_ORDER_NESTED,
                                             .open = open_v1,
                                             .write = write_spall,
                                             .finish = finish_spall};
