/* The Common Trace Format, 1.8 and 2. All metadata is compiled first; then the streams of each
 * recording are merged. */
#include "formats/ctf/derive/rules.h"
#include "formats/ctf/files.h"
#include "formats/ctf/json.h"
#include "formats/ctf/streams/merge.h"

#define MAX_METADATA_MIB 64
/* Of LTTng's *.idx files. */
#define INDEX_MAGIC 0xc1f1dcc1U

typedef struct ctf_reader {
  td_heap *heap;
  td_sink *sink;
  td_input_set *set;
  ctf_files files;
  ctf_trace *traces;
  uint32_t traces_read;
  td_buffer text; /* Of the metadata that is being read. */
  td_buffer scratch;
  td_map trace_by_text; /* The chunks of a recording repeat their metadata, and share its schema. */
  td_map trace_by_uuid; /* Of a trace or a clock. */
  td_bytes spans;

  /* Of the current recording. */
  uint32_t recording;      /* Its first trace. */
  uint32_t next_recording; /* Likewise; or the number of traces. */
  td_heap *recording_heap; /* NULL until it has started. */
  ctf_merge merge;
} ctf_reader;

typedef struct compilation {
  ctf_model model;
  td_buffer *file;
  const ctf_schema *schema;
} compilation;

static void compile(void *context) {
  compilation *job = context;
  td_ctf_parse_metadata(&job->model, job->file);
  job->schema = td_ctf_compile(&job->model);
}

/* Bad metadata costs only its own trace. */
static const ctf_schema *compile_or_warn(ctf_reader *reader, const td_input *input) {
  td_heap *heap = reader->heap;
  compilation job = {
      .model = {.heap = td_heap_child(heap), .lasting_heap = td_heap_child(heap), .sink = reader->sink},
      .file = &reader->text};
  if (!td_guard(heap, compile, &job)) {
    td_problem problem = *td_heap_failure(heap);
    if (problem.code == TD_CODE_OUT_OF_MEMORY) td_raise(heap, problem);
    td_input_warn(input, problem.code, TD_NO_OFFSET, "%s", problem.message);
    td_heap_destroy(job.model.lasting_heap);
  }
  td_heap_destroy(job.model.heap);
  return job.schema;
}

static void describe(ctf_reader *reader, ctf_trace *trace) {
  const ctf_schema *schema = trace->schema;
  ctf_json environment = {.contents = schema->environment};
  ctf_json pid = td_ctf_json_get(&environment, "vpid");
  trace->has_pid = pid.arg.type == TD_ARG_INT;
  trace->pid = trace->has_pid ? pid.arg.integer : 0;
  trace->host = td_sink_pinned(reader->sink, td_ctf_json_get(&environment, "hostname").arg.text);
  trace->is_kernel = td_ctf_equals(td_ctf_json_get(&environment, "domain").arg.text, "kernel");
  td_bytes program = td_ctf_json_get(&environment, "procname").arg.text;
  if (trace->has_pid && program.size > 0)
    td_sink_name_track(reader->sink, td_sink_process(reader->sink, trace->pid), program);
  td_ctf_deriver_learn(reader->merge.deriver, trace);

  td_buffer *metadata = &reader->sink->metadata;
  if (metadata->size > 0) return;
  td_sink_set_version(reader->sink, "%s", schema->is_ctf2 ? "2" : "1.8");
  td_buffer_add(metadata, schema->environment);
}

static uint32_t recording_of(ctf_reader *reader, uint32_t trace) {
  ctf_trace *traces = reader->traces;
  while (traces[trace].recording != trace)
    trace = traces[trace].recording = traces[traces[trace].recording].recording;
  return trace;
}

/* Traces that share a UUID, of their own or of a clock, are one recording. */
static void join_by_uuid(ctf_reader *reader, uint64_t uuid, bool is_of_clock) {
  if (uuid == 0) return;
  uint32_t known = td_map_get(&reader->trace_by_uuid, uuid, is_of_clock);
  td_map_set(&reader->trace_by_uuid, uuid, is_of_clock, reader->traces_read + 1);
  if (!known) return;
  uint32_t own = recording_of(reader, reader->traces_read);
  uint32_t other = recording_of(reader, known - 1);
  reader->traces[TD_MAX(own, other)].recording = TD_MIN(own, other);
}

static void add_trace(ctf_reader *reader, ctf_trace *trace) {
  uint64_t hash = td_ctf_hash(0, td_buffer_bytes(&reader->text));
  size_t size = reader->text.size;
  uint32_t twin = td_map_get(&reader->trace_by_text, hash, size);
  if (twin) {
    trace->schema = reader->traces[twin - 1].schema;
  } else {
    trace->schema = compile_or_warn(reader, trace->metadata);
    if (!trace->schema) return;
    td_map_set(&reader->trace_by_text, hash, size, reader->traces_read + 1);
  }
  trace->identity = trace->schema->identity ? trace->schema->identity : td_hash_word(1, reader->traces_read);
  join_by_uuid(reader, trace->schema->identity, false);
  for (size_t i = 0; i < trace->schema->streams.count; i++)
    join_by_uuid(reader, trace->schema->streams.at[i].clock.identity, true);
}

/* Returns false if it needs more input. */
static bool read_metadata(ctf_reader *reader, ctf_trace *trace) {
  td_input *input = trace->metadata;
  td_buffer_add(&reader->text, td_bytes_between(input->at, input->end));
  input->at = input->end;
  if (reader->text.size > (size_t)MAX_METADATA_MIB << 20) {
    td_input_warn(input, TD_CODE_LIMIT, TD_NO_OFFSET, "the CTF metadata is larger than %d MiB",
                  MAX_METADATA_MIB);
  } else if (input->is_last) {
    add_trace(reader, trace);
  } else {
    return false;
  }
  td_input_close(input);
  td_buffer_release(&reader->text);
  return true;
}

/* The first trace from `index` on that starts a recording; or their number. */
static uint32_t find_recording(const ctf_reader *reader, uint32_t index) {
  while (index < reader->files.trace_count &&
         (!reader->traces[index].schema || reader->traces[index].recording != index))
    index++;
  return index;
}

static bool is_in_recording(ctf_reader *reader, uint32_t trace) {
  return reader->traces[trace].schema && recording_of(reader, trace) == reader->recording;
}

static void start_recording(ctf_reader *reader) {
  td_input_set *set = reader->set;
  td_sink *sink = reader->sink;
  td_heap *heap = reader->recording_heap = td_heap_child(reader->heap);
  reader->recording = find_recording(reader, reader->next_recording);
  reader->next_recording = find_recording(reader, reader->recording + 1);
  reader->merge = (ctf_merge){.sink = sink,
                              .deriver = td_ctf_deriver_new(heap, sink, reader->spans),
                              .lanes = {heap, sink, .by_identity.heap = heap, .end_of_loss = INT64_MIN},
                              .live_streams.heap = heap};
  if (reader->files.stream_count == 0) {
    td_input_warn(reader->traces[0].metadata, TD_CODE_NOTICE, TD_NO_OFFSET,
                  "no stream files came with this CTF metadata; open the whole folder that it is in");
  }
  for (uint32_t i = reader->recording; i < reader->files.trace_count; i++) {
    if (!is_in_recording(reader, i)) continue;
    td_input_join_recording(reader->traces[i].metadata);
    describe(reader, &reader->traces[i]);
  }
  td_ctf_deriver_start(reader->merge.deriver);
  for (uint32_t i = 0; i < set->count; i++) {
    const ctf_file *file = &reader->files.by_input[i];
    if (file->kind != CTF_FILE_STREAM || !is_in_recording(reader, file->trace)) continue;
    ctf_stream *stream = TD_NEW(heap, ctf_stream);
    stream->input = &set->inputs[i];
    stream->trace = &reader->traces[file->trace];
    td_input_join_recording(stream->input);
    td_ctf_stream_init(stream, heap, &reader->scratch);
    td_ctf_merge_add(&reader->merge, stream);
  }
}

static td_step read_ctf(void *state) {
  ctf_reader *reader = state;
  for (; reader->traces_read < reader->files.trace_count; reader->traces_read++) {
    ctf_trace *trace = &reader->traces[reader->traces_read];
    trace->recording = reader->traces_read;
    if (!read_metadata(reader, trace)) return td_input_wait(trace->metadata);
  }
  if (!reader->recording_heap) start_recording(reader);
  ctf_merge *merge = &reader->merge;
  td_step step = td_ctf_merge(merge);
  if (step != TD_STEP_DONE) return step;
  if (!td_ctf_deriver_finish(merge->deriver)) return TD_STEP_YIELD;
  td_args_uint(&reader->sink->metadata, TD_KEY("discardedEvents"), merge->lanes.total.events);
  td_args_uint(&reader->sink->metadata, TD_KEY("lostPackets"), merge->lanes.total.packets);
  td_heap_destroy(reader->recording_heap);
  reader->recording_heap = NULL;
  return TD_STEP_DONE;
}

static bool has_more_recordings(const void *state) {
  const ctf_reader *reader = state;
  return reader->next_recording < reader->files.trace_count;
}

static bool has_magic(td_bytes head, uint32_t magic) {
  return head.size >= 4 &&
         (td_load_u32(head.data) == magic || td_load_u32(head.data) == td_swap_bytes(magic, 4));
}

static bool is_metadata(td_bytes head) {
  return has_magic(head, CTF_METADATA_MAGIC) || td_starts_with(head, TD_LITERAL("/* CTF 1")) ||
         td_starts_with(head, TD_LITERAL("\x1e{"));
}

/* A file that is sniffed was not claimed, so it lacks the rest of its trace. */
static td_sniff sniff_ctf(const td_head *head) {
  return td_certain_if(is_metadata(head->bytes) || has_magic(head->bytes, CTF_PACKET_MAGIC) ||
                       has_magic(head->bytes, INDEX_MAGIC));
}

static _Noreturn void refuse_lone_file(const td_input *input) {
  td_input_fail(
      input, TD_CODE_DAMAGED, TD_NO_OFFSET, "%s",
      is_metadata(td_bytes_between(input->at, input->end))
          ? "this is the metadata of a CTF trace; open the whole folder, in which it has to be called "
            "\"metadata\""
          : "this is one file of a CTF trace, and cannot be read without the file called \"metadata\" "
            "beside it; open the whole folder, or an archive of it");
}

static void *open_ctf(const td_format_context *context) {
  if (!context->is_claimed) refuse_lone_file(context->input);
  td_heap *heap = context->heap;
  ctf_reader *reader = TD_NEW(heap, ctf_reader);
  reader->heap = reader->text.heap = reader->scratch.heap = reader->trace_by_text.heap =
      reader->trace_by_uuid.heap = heap;
  reader->sink = context->sink;
  reader->spans = context->spans;
  reader->set = context->input->set;
  reader->files = td_ctf_sort_files(heap, reader->set);
  reader->traces = td_alloc(heap, reader->files.trace_count, sizeof *reader->traces);
  for (uint32_t i = 0; i < reader->set->count; i++) {
    const ctf_file *file = &reader->files.by_input[i];
    if (file->kind == CTF_FILE_METADATA) reader->traces[file->trace].metadata = &reader->set->inputs[i];
  }
  return reader;
}

static void claim_ctf(td_heap *heap, td_input_set *set) {
  ctf_files files = td_ctf_sort_files(heap, set);
  for (uint32_t i = 0; files.trace_count > 0 && i < set->count; i++)
    set->inputs[i].is_claimed = files.by_input[i].kind != CTF_FILE_FOREIGN;
}

static void check_spans(td_heap *heap, td_sink *sink, td_bytes spans) {
  td_ctf_parse_rules(heap, sink, spans, CTF_TIER_USER, &(ctf_rules){0});
}

const td_format td_ctf_format = {.name = "ctf",
                                 .title = "CTF",
                                 .file_names = "the folder",
                                 .time_order = TD_TIMES_START_FIRST,
                                 .sniff = sniff_ctf,
                                 .claim = claim_ctf,
                                 .has_more_recordings = has_more_recordings,
                                 .check_spans = check_spans,
                                 .open = open_ctf,
                                 .read = read_ctf};
