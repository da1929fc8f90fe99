/* GPU zones. One whose times never came back is left out, and only its end tells. So each top-level zone is
 * held with all that it contains, until it is whole. */
#include "base/decimal.h"
#include "formats/tracy/reader.h"

enum { API_AT = 21, NAME_AT = 22, CONTEXT_SIZE = 33 };
enum { GPU_TIME_AT = 8, LOCATION_AT = 16, CHILDREN_AT = 23, BEGIN_SIZE = 31, END_SIZE = 16, QUERY_SIZE = 2 };

static void read_context(tracy_reader *reader, const uint8_t *record) {
  static const char *const apis[] = {"GPU",   "OpenGL", "Vulkan", "OpenCL", "Direct3D 12", "Direct3D 11",
                                     "Metal", "GPU",    "CUDA",   "ROCm",   "WebGPU"};
  tracy_gpu *gpu = &reader->gpu;
  td_buffer *name = &gpu->context_name;
  name->size = 0;
  td_buffer_add(name, td_tracy_indexed(reader, tracy_load_u24(record + NAME_AT)));
  if (name->size == 0) {
    td_buffer_add(name, td_bytes_of(apis[record[API_AT] < TD_COUNT(apis) ? record[API_AT] : 0]));
    td_buffer_add(name, TD_LITERAL(" context "));
    td_buffer_commit(name, td_format_uint(td_buffer_room(name, TD_NUMBER_ROOM), gpu->context_count));
  }
  gpu->context_count++;
}

/* A context has a list of zones for each thread that fed it, or one list for thread 0. */
static void read_list(tracy_reader *reader, const uint8_t *record) {
  tracy_gpu *gpu = &reader->gpu;
  td_buffer *name = &gpu->context_name;
  size_t own_size = name->size;
  if (td_load_u64(record) != 0) {
    td_buffer_add(name, TD_LITERAL(": "));
    td_buffer_add(name, td_tracy_thread_name(reader, td_load_u64(record)));
  }
  reader->stack =
      td_sink_stack(reader->sink, td_sink_new_thread(reader->sink, reader->pid, td_buffer_bytes(name)));
  name->size = own_size;
  reader->time = 0;
  gpu->tree.count = 0;
  TD_PUSH(reader->heap, &gpu->tree, (tracy_gpu_zone){.children_left = td_load_u64(record + 8)});
}

static bool has_times(const tracy_gpu_zone *zone) {
  return zone->start >= 0 && zone->end >= 0;
}

/* Gives the tree to the sink and empties it. Returns false if the sink filled up first. */
static bool add_tree(tracy_reader *reader) {
  tracy_gpu *gpu = &reader->gpu;
  td_string category = td_sink_string(reader->sink, TD_LITERAL("gpu"));
  while (gpu->top != 0 || gpu->next_to_add < gpu->tree.count) {
    if (td_sink_full(reader->sink)) return false;
    const tracy_gpu_zone *zone = gpu->tree.at + gpu->next_to_add;
    if (gpu->next_to_add < gpu->tree.count && zone->parent == gpu->top) {
      gpu->top = gpu->next_to_add++;
      if (has_times(zone)) td_tracy_begin(reader, zone->start, (td_label){zone->name, category, zone->site});
    } else {
      zone = &gpu->tree.at[gpu->top];
      gpu->top = zone->parent;
      if (has_times(zone)) {
        td_tracy_end(reader, zone->end);
      } else {
        td_sink_lose(reader->sink, TD_LOSS_UNSHOWN, "GPU zones without times", 1);
      }
    }
  }
  gpu->tree.count = 1;
  gpu->next_to_add = 0;
  return true;
}

/* Reads a begin or an end. Returns false if the window is too short for it. */
static bool read_edge(tracy_reader *reader) {
  tracy_gpu *gpu = &reader->gpu;
  const uint8_t *at = reader->body.at;
  tracy_gpu_zone *top = &gpu->tree.at[gpu->top];
  bool is_begin = top->children_left > 0;
  size_t size = is_begin ? BEGIN_SIZE : END_SIZE + (reader->version >= TRACY_GPU_NOTES ? QUERY_SIZE : 0);
  if (tracy_body_size(&reader->body) < size) return false;
  int64_t time = td_tracy_advance_time(reader, at + GPU_TIME_AT);
  if (is_begin) {
    td_label label = tracy_label(reader, td_load_u16(at + LOCATION_AT));
    top->children_left--;
    TD_PUSH(reader->heap, &gpu->tree,
            (tracy_gpu_zone){time, -1, td_load_u64(at + CHILDREN_AT), gpu->top, label.name, label.site});
    gpu->top = (uint32_t)gpu->tree.count - 1;
  } else {
    top->end = time;
    gpu->top = top->parent;
  }
  reader->body.at += size;
  return true;
}

static bool read_zones(tracy_reader *reader) {
  tracy_gpu *gpu = &reader->gpu;
  for (;;) {
    if (gpu->next_to_add != 0 && !add_tree(reader)) return false;
    if (gpu->is_cut) return false;
    if (gpu->top == 0 && gpu->tree.at[0].children_left == 0) return true;
    if (!read_edge(reader)) {
      if (!reader->body.has_ended) return false;
      /* The zones that did end are still given. */
      gpu->is_cut = true;
      gpu->top = 0;
    }
    gpu->next_to_add = gpu->top == 0;
  }
}

const tracy_step td_tracy_gpu[] = {
    SKIP(16),
    LIST(READ(CONTEXT_SIZE, read_context), IF(TRACY_GPU_NOTES, SKIP_LIST(8 + TRACY_INDEX_SIZE)),
         LIST(READ(16, read_list), RUN(read_zones)),
         IF(TRACY_GPU_NOTES, LIST(SKIP(2), LOSE_LIST("GPU notes", 16)))),
    END};
