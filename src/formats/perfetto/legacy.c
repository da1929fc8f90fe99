/* The part of a TrackEvent that stands for what JSON's events have: a phase, ids, and another thread. */
#include "base/decimal.h"
#include "formats/perfetto/reader.h"
#include "syntax/perfetto_fields.h"

enum { SCOPE_GLOBAL = 1, SCOPE_PROCESS = 2 };

static pf_process *process_of(const pf_event *event) {
  const pf_thread *thread = event->track ? event->track->thread : event->thread;
  return thread ? thread->process : event->track ? event->track->process : event->process;
}

static void move_to_process(pf_event *event, pf_process *process) {
  event->process = process;
  event->track = NULL;
  event->thread = NULL;
}

/* Only an event without a track of its own can name another thread. */
static void override_ids(pf_reader *reader, const td_pb_field *fields, pf_event *event) {
  pf_trace *trace = reader->trace;
  if (event->track && event->track != pf_track_of(trace, 0)) return;
  const pf_thread *own = reader->sequence->thread;
  if (!fields[LEGACY_PID].tag && !(fields[LEGACY_TID].tag && own)) return;
  int64_t pid = fields[LEGACY_PID].tag ? (uint32_t)fields[LEGACY_PID].value : own->process->pid;
  event->track = NULL;
  event->thread = td_pf_thread(trace, pid, fields[LEGACY_TID].tag ? (uint32_t)fields[LEGACY_TID].value : pid);
}

static void add_id_field(td_buffer *args, td_key key, uint64_t id) {
  uint8_t text[TD_NUMBER_ROOM + 2] = "0x";
  td_args_counted(args, key, TD_ARG_TEXT, td_bytes_between(text, td_format_hex(text + 2, id, 1)));
}

static const td_pb_field *id_of(const td_pb_field *fields) {
  return &fields[fields[LEGACY_ID].tag          ? LEGACY_ID
                 : fields[LEGACY_GLOBAL_ID].tag ? LEGACY_GLOBAL_ID
                                                : LEGACY_LOCAL_ID];
}

static void read_async(pf_reader *reader, const td_pb_field *fields, uint8_t phase, pf_event *event) {
  const td_strings *strings = reader->trace->strings;
  bool is_old = phase == 'S' || phase == 'F' || phase == 'T' || phase == 'p';
  pf_process *process = process_of(event);
  uint64_t key = td_hash_word(td_hash_bytes(fields[LEGACY_ID_SCOPE].bytes), id_of(fields)->value);
  key = td_hash_word(key, td_hash_bytes(td_strings_get(strings, event->label.cat)));
  if (is_old) key = td_hash_word(key, td_hash_bytes(td_strings_get(strings, event->label.name)));
  if (process && id_of(fields) == &fields[LEGACY_LOCAL_ID]) key = td_hash_word(key, (uint64_t)process->pid);
  event->key = key;
  event->ph = phase == 'b' || phase == 'S' ? 'b' : phase == 'e' || phase == 'F' ? 'e' : 'i';
  move_to_process(event, process);
}

static void read_name(pf_reader *reader, const pf_event *event) {
  pf_trace *trace = reader->trace;
  td_bytes kind = td_strings_get(trace->strings, event->label.name);
  pf_thread *thread = event->track ? event->track->thread : event->thread;
  pf_process *process = process_of(event);
  td_bytes args = td_sink_pending_args(reader->sink);
  td_arg name;
  if (!td_args_find(&args, "name", &name) || name.type != TD_ARG_TEXT) return;
  if (thread && td_bytes_equal(kind, TD_LITERAL("thread_name"))) {
    td_pf_rename(trace, &thread->name, name.text, PF_FROM_DESCRIPTOR);
  } else if (process && td_bytes_equal(kind, TD_LITERAL("process_name"))) {
    td_pf_rename(trace, &process->name, name.text, PF_FROM_DESCRIPTOR);
  }
}

static void add_bound_flow(td_buffer *args, const td_pb_field *fields) {
  uint64_t direction = fields[LEGACY_FLOW_DIRECTION].value;
  if (!fields[LEGACY_BIND_ID].tag || !direction) return;
  add_id_field(args, TD_FIELD("bind_id"), fields[LEGACY_BIND_ID].value);
  if (direction & FLOW_IN) td_args_bool(args, TD_FIELD("flow_in"), true);
  if (direction & FLOW_OUT) td_args_bool(args, TD_FIELD("flow_out"), true);
}

static void read_phase(pf_reader *reader, const td_pb_field *fields, uint8_t phase, pf_event *event) {
  td_buffer *args = td_sink_args(reader->sink);
  uint64_t scope = fields[LEGACY_INSTANT_SCOPE].value;
  event->ph = phase;
  if (phase == 'X') {
    int64_t dur = td_clamp_time((int64_t)(fields[LEGACY_DURATION_US].value * 1000));
    event->dur = TD_MIN(TD_MAX(dur, 0), TD_MAX_TIME - TD_MAX(event->ts, 0));
  } else if (phase == 'I' || phase == 'i' || phase == 'R') {
    event->ph = 'i';
    if (scope == SCOPE_GLOBAL || scope == SCOPE_PROCESS)
      move_to_process(event, scope == SCOPE_PROCESS ? process_of(event) : NULL);
  } else if (strchr("benSFTp", phase)) {
    read_async(reader, fields, phase, event);
  } else if (strchr("Cstf", phase)) {
    if (id_of(fields)->tag) add_id_field(args, TD_FIELD("id"), id_of(fields)->value);
    if (phase == 'f' && fields[LEGACY_BINDS_TO_ENCLOSING].value)
      td_args_text(args, TD_FIELD("bp"), TD_LITERAL("e"));
    if (phase == 'C') move_to_process(event, process_of(event));
  } else if (phase == 'M') {
    read_name(reader, event);
  } else if (phase != 'B' && phase != 'E') {
    event->ph = 0;
  }
}

bool td_pf_read_legacy(pf_reader *reader, td_bytes message, pf_event *event) {
  td_pb_field fields[LEGACY_FIELDS];
  if (!TD_PB_GATHER(message, fields)) return false;
  if (!event->label.name && fields[LEGACY_NAME].tag)
    event->label.name = pf_text(reader->sequence, PF_EVENT_NAMES, fields[LEGACY_NAME].value);
  override_ids(reader, fields, event);
  uint8_t phase = (uint8_t)fields[LEGACY_PHASE].value;
  if (phase) read_phase(reader, fields, phase, event);
  add_bound_flow(td_sink_args(reader->sink), fields);
  return true;
}
