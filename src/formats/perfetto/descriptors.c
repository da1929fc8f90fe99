/* The packets that tell of tracks, processes and threads. */
#include "formats/perfetto/reader.h"

enum { TRACK_UUID = 1, TRACK_NAME, TRACK_PROCESS, TRACK_THREAD, TRACK_PARENT, TRACK_COUNTER = 8 };
enum { TRACK_STATIC_NAME = 10, TRACK_ATRACE_NAME = 13, TRACK_FIELDS };
enum { PROCESS_PID = 1, PROCESS_NAME = 6, PROCESS_FIELDS };
enum { THREAD_PID = 1, THREAD_TID, THREAD_NAME = 5, THREAD_REFERENCE_US, THREAD_FIELDS };
enum { COUNTER_TYPE = 1, COUNTER_MULTIPLIER = 4, COUNTER_IS_INCREMENTAL, COUNTER_FIELDS };
enum { TREE_PROCESS = 1, TREE_THREAD };
enum { TREE_PID = 1, TREE_COMMAND = 3 };
enum { TASK_TID = 1, TASK_NAME, TASK_PID, TASK_FIELDS };

pf_process *td_pf_read_process(pf_reader *reader, td_bytes message) {
  td_pb_field fields[PROCESS_FIELDS];
  if (!TD_PB_GATHER(message, fields)) return NULL;
  pf_process *process = td_pf_process(reader->trace, (uint32_t)fields[PROCESS_PID].value);
  td_pf_rename(reader->trace, &process->name, fields[PROCESS_NAME].bytes, PF_FROM_DESCRIPTOR);
  return process;
}

pf_thread *td_pf_read_thread(pf_reader *reader, td_bytes message) {
  td_pb_field fields[THREAD_FIELDS];
  if (!TD_PB_GATHER(message, fields)) return NULL;
  int64_t tid = (int64_t)fields[THREAD_TID].value;
  /* Older writers have it as an int32. */
  if (tid < 0 && tid >= INT32_MIN) tid = (uint32_t)tid;
  pf_thread *thread = td_pf_thread(reader->trace, (uint32_t)fields[THREAD_PID].value, tid);
  td_pf_rename(reader->trace, &thread->name, fields[THREAD_NAME].bytes, PF_FROM_DESCRIPTOR);
  if (reader->sequence->is_valid) {
    reader->sequence->thread = thread;
    reader->sequence->reference_us = fields[THREAD_REFERENCE_US].value;
  }
  return thread;
}

static bool read_counter(td_bytes message, pf_track *track) {
  td_pb_field fields[COUNTER_FIELDS];
  if (!TD_PB_GATHER(message, fields)) return false;
  track->kind = PF_COUNTER;
  track->is_built_in = fields[COUNTER_TYPE].value == 1 || fields[COUNTER_TYPE].value == 2;
  track->is_incremental = fields[COUNTER_IS_INCREMENTAL].value != 0;
  if (fields[COUNTER_MULTIPLIER].value) track->multiplier = (int64_t)fields[COUNTER_MULTIPLIER].value;
  return true;
}

bool td_pf_read_track(pf_reader *reader, td_bytes message) {
  td_pb_field fields[TRACK_FIELDS];
  if (!TD_PB_GATHER(message, fields)) return false;
  pf_trace *trace = reader->trace;
  pf_track track = {.kind = PF_PLAIN, .multiplier = 1};
  td_bytes name = fields[fields[TRACK_NAME].tag          ? TRACK_NAME
                         : fields[TRACK_STATIC_NAME].tag ? TRACK_STATIC_NAME
                                                         : TRACK_ATRACE_NAME]
                      .bytes;
  if (fields[TRACK_THREAD].tag) {
    track.kind = PF_THREAD;
    track.thread = td_pf_read_thread(reader, fields[TRACK_THREAD].bytes);
    if (!track.thread) return false;
    if (!track.thread->name.text) td_pf_rename(trace, &track.thread->name, name, PF_FROM_TREE);
  } else if (fields[TRACK_PROCESS].tag) {
    track.kind = PF_PROCESS;
    track.process = td_pf_read_process(reader, fields[TRACK_PROCESS].bytes);
    if (!track.process) return false;
    if (!track.process->name.text) td_pf_rename(trace, &track.process->name, name, PF_FROM_TREE);
  } else {
    if (fields[TRACK_COUNTER].tag && !read_counter(fields[TRACK_COUNTER].bytes, &track)) return false;
    if (fields[TRACK_PARENT].value) track.parent = pf_track_of(trace, fields[TRACK_PARENT].value);
    if (name.size > 0) track.name = td_sink_string(reader->sink, name);
  }
  if (fields[TRACK_UUID].value) td_pf_describe(trace, fields[TRACK_UUID].value, &track);
  return true;
}

static bool read_tree_process(pf_trace *trace, td_bytes message) {
  int64_t pid = 0;
  td_bytes name = {0};
  td_pb_reader fields = td_pb_read(message);
  for (td_pb_field field; td_pb_next(&fields, &field);) {
    if (field.tag == PF_VARINT(TREE_PID)) pid = (uint32_t)field.value;
    if (field.tag == PF_COUNTED(TREE_COMMAND) && !name.data) name = field.bytes;
  }
  if (fields.fault) return false;
  if (pid == 0) return true;
  td_pf_rename(trace, &td_pf_process(trace, pid)->name, name, PF_FROM_TREE);
  td_pf_place_task(trace, td_pf_task(trace, pid), pid, PF_FROM_TREE);
  return true;
}

static bool read_tree_thread(pf_trace *trace, td_bytes message) {
  td_pb_field fields[TASK_FIELDS];
  if (!TD_PB_GATHER(message, fields)) return false;
  pf_thread *task = td_pf_task(trace, (uint32_t)fields[TASK_TID].value);
  td_pf_place_task(trace, task, (uint32_t)fields[TASK_PID].value, PF_FROM_TREE);
  td_pf_rename(trace, &task->name, fields[TASK_NAME].bytes, PF_FROM_TREE);
  return true;
}

bool td_pf_read_process_tree(pf_reader *reader, td_bytes message) {
  td_pb_reader fields = td_pb_read(message);
  for (td_pb_field field; td_pb_next(&fields, &field);) {
    if (field.tag == PF_COUNTED(TREE_PROCESS) && !read_tree_process(reader->trace, field.bytes)) return false;
    if (field.tag == PF_COUNTED(TREE_THREAD) && !read_tree_thread(reader->trace, field.bytes)) return false;
  }
  return !fields.fault;
}
