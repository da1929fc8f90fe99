/* VizTracer's .cvf: a version, then records that each start with a tag and have no length. */
#include "formats/cvf/reader.h"

enum { KNOWN_VERSION = 1, VERSION_SIZE = 8 };
enum {
  CALLS = 0x01,
  PROCESS_NAME = 0x02,
  THREAD_NAME = 0x03,
  COUNTER = 0x04,
  EVENTS = 0x05,
  FILE_INFO = 0x11
};

bool td_cvf_take_string(td_bytes *rest, td_bytes *text) {
  *text = td_bytes_until_nul(rest->data, rest->size);
  if (text->size == rest->size) return false;
  td_bytes_advance(rest, text->size + 1);
  return true;
}

bool td_cvf_take_head(const cvf_reader *reader, td_bytes *rest, cvf_head *head) {
  enum { NAME_AT = 17 };
  *rest = td_bytes_between(reader->input->at, reader->input->end);
  if (rest->size < NAME_AT) return false;
  head->pid = td_load_i64(rest->data + 1);
  head->tid = td_load_i64(rest->data + 9);
  td_bytes_advance(rest, NAME_AT);
  return td_cvf_take_string(rest, &head->name);
}

static void set_row(cvf_reader *reader, td_row row) {
  td_strings *strings = &reader->sink->tables.strings;
  if (reader->row.name) td_strings_release(strings, reader->row.name);
  if (row.name) td_strings_hold(strings, row.name);
  reader->row = row;
}

static uint32_t thread_of(cvf_reader *reader, const cvf_head *head) {
  return td_json_track(&reader->events, td_number_id(head->pid), td_number_id(head->tid));
}

void td_cvf_start_record(cvf_reader *reader, const cvf_head *head, uint8_t ph, const uint8_t *body) {
  uint32_t track = thread_of(reader, head);
  set_row(reader, (td_row){.ph = ph, .track = track, .name = td_sink_string(reader->sink, head->name)});
  reader->input->at = body;
}

void td_cvf_warn_of_cut(cvf_reader *reader, const char *what) {
  td_input *input = reader->input;
  td_input_warn(input, TD_CODE_DAMAGED, td_input_offset(input, input->at),
                "the file is cut short: it ends inside %s", what);
  input->at = input->end;
  reader->has_event_block = true; /* One warning is enough. */
}

static td_step read_name(cvf_reader *reader) {
  td_sink *sink = reader->sink;
  td_bytes rest;
  cvf_head head;
  if (!td_cvf_take_head(reader, &rest, &head)) return td_input_wait_inside(reader->input, "a name");
  bool is_thread = *reader->input->at == THREAD_NAME;
  uint32_t track = is_thread ? thread_of(reader, &head) : td_sink_process(sink, head.pid);
  td_tables_rename(&sink->tables, track, td_sink_string(sink, head.name));
  /* The sink writes the record of a renumbered thread, along with its true id. */
  if (!sink->tables.traits.at[track].is_renumbered) {
    td_string kind = td_sink_string(sink, is_thread ? TD_LITERAL("thread_name") : TD_LITERAL("process_name"));
    td_args_text(td_sink_args(sink), TD_KEY("name"), head.name);
    td_sink_add(sink, (td_row){.ph = 'M', .flags = TD_ROW_NO_TS, .track = track, .name = kind});
  }
  reader->input->at = rest.data;
  return TD_STEP_DONE;
}

static td_json_pause read_event_text(cvf_reader *reader) {
  td_json_pause pause = td_cvf_enter_array(reader);
  return pause == TD_JSON_FINISHED ? td_json_read_events(&reader->events) : pause;
}

static td_step finish_events(cvf_reader *reader) {
  td_json_finish_events(&reader->events);
  reader->part = NULL;
  return TD_STEP_DONE;
}

static td_json_pause read_file_info_text(cvf_reader *reader) {
  td_json_token token;
  if (!reader->block.is_entered) {
    if (reader->sink->rows.batch.length > 0) return TD_JSON_SINK_FULL;
    token = td_json_next_piece(&reader->source.reader);
    if (token == TD_JSON_MORE) return TD_JSON_NEEDS_TEXT;
    if (td_json_is_fault(token)) {
      td_json_warn_of_fault(&reader->source, token);
      return TD_JSON_STUCK;
    }
    td_json_extra_start(&reader->file_info, TD_LITERAL("file_info"), 0, token);
    reader->block.is_entered = true;
  }
  return td_json_extra_copy(&reader->file_info, &token);
}

static td_step read_record(cvf_reader *reader) {
  td_input *input = reader->input;
  switch (*input->at) {
    case CALLS:
      return td_cvf_read_calls(reader);
    case COUNTER:
      return td_cvf_read_counter(reader);
    case PROCESS_NAME:
    case THREAD_NAME:
      return read_name(reader);
    case EVENTS:
      reader->has_event_block = true;
      reader->events = (td_json_events){.source = &reader->source, .renumbers_threads = true};
      td_cvf_expect_block(
          reader,
          (cvf_block){.read_text = read_event_text, .next = finish_events, .what = "a block of events"});
      break;
    case FILE_INFO:
      td_cvf_expect_block(reader, (cvf_block){.read_text = read_file_info_text, .what = "the source code"});
      break;
    default:
      td_input_fail(input, TD_CODE_DAMAGED, td_input_offset(input, input->at),
                    "a record has the unknown tag 0x%02x, so the rest cannot be read", *input->at);
  }
  input->at++;
  return TD_STEP_DONE;
}

static td_step finish(cvf_reader *reader) {
  td_input *input = reader->input;
  set_row(reader, (td_row){0});
  if (input->end_offset == VERSION_SIZE) {
    td_input_warn(input, TD_CODE_DAMAGED, VERSION_SIZE,
                  "the file has no events: `viztracer --compress` leaves such a file when it fails");
  } else if (!reader->has_event_block) {
    td_input_warn(input, TD_CODE_DAMAGED, (int64_t)input->end_offset,
                  "the file is cut short: it ends before the block of events that every .cvf has");
  }
  return TD_STEP_DONE;
}

static td_step read_cvf(void *state) {
  cvf_reader *reader = state;
  td_input *input = reader->input;
  td_step step = TD_STEP_DONE;
  while (step == TD_STEP_DONE) {
    if (td_sink_full(reader->sink)) return TD_STEP_YIELD;
    if (!reader->part && input->at == input->end)
      return input->is_last ? finish(reader) : td_input_wait(input);
    step = reader->part ? reader->part(reader) : read_record(reader);
  }
  return step;
}

static void stop_cvf(void *state) {
  td_json_extra_close(&((cvf_reader *)state)->file_info);
}

/* Positions in inflated text mean nothing to the user, so problems there are put down to their block. */
static int64_t offset_of(const td_json_source *source, const uint8_t *at) {
  (void)at;
  return ((const cvf_reader *)source)->block.offset;
}

static void *open_cvf(const td_format_context *context) {
  cvf_reader *reader = TD_NEW(context->heap, cvf_reader);
  td_json_source_init(&reader->source, context, offset_of);
  reader->heap = reader->calls.held.heap = reader->counter.keys.heap = context->heap;
  reader->sink = context->sink;
  reader->input = context->input;
  reader->events = (td_json_events){.source = &reader->source, .renumbers_threads = true};
  reader->file_info.source = &reader->source;
  /* The file stores none. VizTracer's own reader gives this one: "function entry and exit". */
  reader->call_category = td_sink_pinned(context->sink, TD_LITERAL("FEE"));
  td_sink_set_version(context->sink, "%d", KNOWN_VERSION);
  context->input->at += VERSION_SIZE;
  return reader;
}

static td_sniff sniff_cvf(const td_head *head) {
  td_bytes start = head->bytes;
  if (start.size < VERSION_SIZE || td_load_u64(start.data) != KNOWN_VERSION) return TD_SNIFF_NO;
  uint8_t tag = start.data[VERSION_SIZE];
  return td_certain_if(start.size == VERSION_SIZE || (tag >= CALLS && tag <= EVENTS) || tag == FILE_INFO);
}

const td_format td_cvf_format = {.name = "cvf",
                                 .title = "VizTracer CVF",
                                 .file_names = ".cvf",
                                 .has_loose_slices = true,
                                 .sniff = sniff_cvf,
                                 .open = open_cvf,
                                 .read = read_cvf,
                                 .stop = stop_cvf};
