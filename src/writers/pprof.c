/* pprof's profile.proto: a sample for each call path, with its own part of the chosen value.
 *
 * The entries of its tables may come in any order, so each tree brings its own strings, functions and
 * locations, numbered on from those of the last. */
#include <math.h>

#include "model/values.h"
#include "syntax/pprof_fields.h"
#include "syntax/protobuf_writer.h"
#include "writers/stacks.h"

typedef struct pprof_writer {
  td_stacks stacks;
  uint64_t string_count; /* Before the current tree, as is the next. */
  uint64_t frame_count;
  bool has_sample_counts; /* As a value of their own, ahead of the chosen one, if there is only one tree. */
} pprof_writer;

static uint64_t string_id(const pprof_writer *writer, td_string text) {
  return text ? writer->string_count + text : 0;
}

/* Readers merge the functions that are alike. */
static void write_frame(pprof_writer *writer, td_buffer *out, uint32_t index) {
  const td_stack_frame *frame = &writer->stacks.tree.frames.at[index];
  uint64_t id = writer->frame_count + index;
  size_t function = td_pb_open(out, PPROF_FUNCTION);
  td_pb_uint(out, PPROF_ID, id);
  td_pb_uint(out, PPROF_FUNCTION_NAME, string_id(writer, frame->name));
  td_pb_uint(out, PPROF_FUNCTION_FILE, string_id(writer, frame->file));
  td_pb_uint(out, PPROF_FUNCTION_LINE, frame->first_line);
  td_pb_close(out, function);

  size_t location = td_pb_open(out, PPROF_LOCATION);
  td_pb_uint(out, PPROF_ID, id);
  size_t line = td_pb_open(out, PPROF_LOCATION_LINE);
  td_pb_uint(out, PPROF_LINE_FUNCTION, id);
  td_pb_uint(out, PPROF_LINE_NUMBER, (uint32_t)TD_MAX(frame->line, 0));
  td_pb_close(out, line);
  td_pb_close(out, location);
}

static void add_varint(td_buffer *out, uint64_t number) {
  td_buffer_commit(out, td_store_varint(td_buffer_room(out, TD_PB_FIELD_ROOM), number));
}

static void add_value(pprof_writer *writer, td_buffer *out, double value) {
  double whole = fabs(value) < 0x1p63 ? round(value) : 0;
  writer->stacks.output->losses.counts[TD_LOST_FRACTION] += whole != value;
  add_varint(out, (uint64_t)(int64_t)whole);
}

static void write_sample(pprof_writer *writer, td_buffer *out, uint32_t leaf) {
  const td_stack_path *paths = writer->stacks.tree.paths.at;
  if (paths[leaf].self == 0 && paths[leaf].samples == 0) return;
  size_t sample = td_pb_open(out, PPROF_SAMPLE);
  size_t locations = td_pb_open(out, PPROF_SAMPLE_LOCATIONS);
  for (uint32_t at = leaf; at; at = paths[at].parent) add_varint(out, writer->frame_count + paths[at].frame);
  td_pb_close(out, locations);
  size_t values = td_pb_open(out, PPROF_SAMPLE_VALUES);
  if (writer->has_sample_counts) add_value(writer, out, paths[leaf].samples);
  add_value(writer, out, paths[leaf].self);
  td_pb_close(out, values);
  td_pb_close(out, sample);
}

static bool write_tree(td_stacks *stacks) {
  pprof_writer *writer = (pprof_writer *)stacks;
  const td_stack_tree *tree = &stacks->tree;
  td_buffer *out = &stacks->output->bytes;
  size_t frames_start = tree->texts.entries.count;
  size_t paths_start = frames_start + tree->frames.count;
  for (; stacks->next < paths_start + tree->paths.count; stacks->next++) {
    size_t at = stacks->next;
    if (td_output_full(stacks->output)) return false;
    if (at < frames_start) {
      td_pb_bytes(out, PPROF_STRING, td_strings_get(&tree->texts, (td_string)at));
    } else if (at > frames_start && at < paths_start) {
      write_frame(writer, out, (uint32_t)(at - frames_start));
    } else if (at > paths_start) {
      write_sample(writer, out, (uint32_t)(at - paths_start));
    }
  }
  writer->string_count += tree->texts.entries.count;
  writer->frame_count += tree->frames.count;
  return true;
}

static void *open_pprof(td_heap *heap, td_output *output) {
  pprof_writer *writer = TD_NEW(heap, pprof_writer);
  writer->stacks = (td_stacks){.heap = heap, .output = output, .has_places = true, .write_tree = write_tree};
  td_stacks_start(&writer->stacks);
  return writer;
}

static void write_type(pprof_writer *writer, td_value value) {
  td_buffer *out = &writer->stacks.output->bytes;
  td_pb_bytes(out, PPROF_STRING, td_bytes_of(value.name));
  td_pb_bytes(out, PPROF_STRING, td_bytes_of(value.unit));
  size_t type = td_pb_open(out, PPROF_SAMPLE_TYPE);
  td_pb_uint(out, PPROF_TYPE_NAME, writer->string_count++);
  td_pb_uint(out, PPROF_TYPE_UNIT, writer->string_count++);
  td_pb_close(out, type);
}

static bool has_samples(const td_stack_tree *tree) {
  for (size_t i = 0; i < tree->paths.count; i++) {
    if (tree->paths.at[i].samples != 0) return true;
  }
  return false;
}

static bool finish_pprof(void *state, const td_info *info) {
  pprof_writer *writer = state;
  td_value value = info->value.name ? info->value : TD_TIME_VALUE;
  if (writer->string_count == 0 && writer->stacks.next == 0)
    writer->has_sample_counts =
        has_samples(&writer->stacks.tree) && strcmp(value.name, TD_SAMPLES_VALUE.name) != 0;
  if (!write_tree(&writer->stacks)) return false;
  if (writer->has_sample_counts) write_type(writer, TD_SAMPLES_VALUE);
  write_type(writer, value);
  return true;
}

const td_output_format td_pprof_output = {.name = "pprof",
                                          .order = TD_ORDER_NESTED,
                                          .weighs_samples = true,
                                          .open = open_pprof,
                                          .write = td_stacks_take,
                                          .finish = finish_pprof};
