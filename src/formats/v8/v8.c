/* A .cpuprofile or a .heapprofile. */
#include <stdio.h>

#include "formats/v8/profile.h"
#include "syntax/json_args.h"
#include "syntax/json_document.h"
#include "syntax/json_probe.h"

typedef struct v8_file {
  td_json_document document;
  v8_reader reader;
  v8_profile profile;
} v8_file;

/* Node.js writes CPU.date.time.pid.thread.sequence.cpuprofile, and the same with "Heap". */
enum { DATE, TIME, PID, THREAD, SEQUENCE, NUMBER_COUNT };

static bool split_node_path(td_bytes path, td_bytes kind, td_bytes ending, td_bytes numbers[NUMBER_COUNT]) {
  if (td_ends_with(path, TD_LITERAL(".gz"))) path.size -= strlen(".gz");
  for (size_t i = NUMBER_COUNT; i-- > 0; ending.size = 0) {
    td_bytes before = td_path_before_number(path, ending);
    if (before.size == 0) return false;
    numbers[i] = td_bytes_between(path.data + before.size + 1, path.data + path.size - ending.size);
    path = before;
  }
  return td_ends_with(path, kind);
}

/* The pid alone, since the time in a name is when that thread started. */
static td_bytes process_of(td_bytes path) {
  td_bytes numbers[NUMBER_COUNT];
  return split_node_path(path, TD_LITERAL("CPU"), TD_LITERAL(".cpuprofile"), numbers) ? numbers[PID]
                                                                                      : (td_bytes){0};
}

static uint32_t thread_of(const td_json_source *source) {
  td_sink *sink = source->sink;
  td_bytes path = td_bytes_of(source->input->path);
  td_bytes numbers[NUMBER_COUNT];
  int64_t pid = 0;
  int64_t tid = 0;
  bool has_ids = (split_node_path(path, TD_LITERAL("CPU"), TD_LITERAL(".cpuprofile"), numbers) ||
                  split_node_path(path, TD_LITERAL("Heap"), TD_LITERAL(".heapprofile"), numbers)) &&
                 td_json_to_int(numbers[PID], &pid) && td_json_to_int(numbers[THREAD], &tid);
  if (!has_ids) pid = td_sink_spare_pid(sink);
  char name[32] = "Main thread";
  if (tid > 0) snprintf(name, sizeof name, "Worker %lld", (long long)tid);
  size_t known_tracks = sink->tables.tracks.count;
  uint32_t thread = td_sink_thread(sink, pid, (uint64_t)tid);
  /* In containers, one run after another has the same pid. */
  if (thread < known_tracks) return td_sink_new_thread(sink, pid, td_bytes_of(name));
  td_sink_name_track(sink, thread, td_bytes_of(has_ids ? name : "JavaScript"));
  return thread;
}

static void visit(void *state, unsigned spot, td_json_token token) {
  td_v8_visit(&((v8_file *)state)->reader, spot, token);
}

static bool give(void *state) {
  v8_file *file = state;
  v8_profile *profile = &file->profile;
  const td_json_source *source = &file->document.file.source;
  td_v8_close_cut_nodes(&file->reader);
  if (file->document.is_whole && profile->tree.nodes.count == 0) {
    td_input_fail(source->input, TD_CODE_DAMAGED, TD_NO_OFFSET, "this V8 profile has no \"nodes\"");
  }
  if (file->document.is_whole && profile->times.count > 0 && profile->times.count < profile->samples.count) {
    td_input_warn(source->input, TD_CODE_DAMAGED, TD_NO_OFFSET,
                  "%zu of the samples have no time, and are spaced evenly",
                  profile->samples.count - profile->times.count);
  }
  td_sink_set_version(source->sink, profile->is_heap ? "heap" : "CPU");
  td_v8_settle_times(profile);
  td_v8_add_samples(&file->reader, profile, thread_of(source));
  td_samples_traits(td_sink_samples(source->sink))->has_threads_to_itself = true;
  td_v8_finish(&file->reader);
  return true;
}

static void *open_v8(const td_format_context *context) {
  static const td_json_shape shape = {td_v8_rules, visit, give};
  v8_file *file = TD_NEW(context->heap, v8_file);
  td_json_document_open(&file->document, context, &shape);
  td_v8_reader_init(&file->reader, context->heap, &file->document.walk);
  file->reader.profile = &file->profile;
  file->profile.tree.heap = context->heap;
  return file;
}

static td_sniff sniff_v8(const td_head *head) {
  return td_json_sniff(head, TD_V8_PROFILE);
}

const td_format td_v8_format = {.name = "v8",
                                .title = "V8 profile",
                                .file_names = ".cpuprofile .heapprofile",
                                .is_sampled = true,
                                .sniff = sniff_v8,
                                .part_of = process_of,
                                .open = open_v8,
                                .read = td_json_document_read};
