/* A bundle of one CPU's kernel events. Switches and wakings can also come as columns. */
#include "formats/perfetto/reader.h"

enum {
  BUNDLE_CPU = 1,
  BUNDLE_EVENT,
  BUNDLE_FOLLOWS_LOSS,
  BUNDLE_COLUMNS,
  BUNDLE_CLOCK,
  BUNDLE_OWN_TIME,
  BUNDLE_BOOT_TIME,
  BUNDLE_FIELDS
};
enum { KERNEL_CLOCK_GLOBAL = 2, KERNEL_CLOCK_RAW = 4 };
enum { KERNEL_TIME = 1, KERNEL_TID = 2, KERNEL_FLAGS = 5 };
enum {
  PRINT = 3,
  SWITCH = 4,
  FREQUENCY = 11,
  WAKEUP = 17,
  WAKING = 20,
  WAKEUP_NEW = 114,
  NEW_TASK = 235,
  RENAME = 236
};
enum { PRINT_TEXT = 2 };
enum { SWITCH_STATE = 4, SWITCH_NEXT_COMM, SWITCH_NEXT_TID, EVENT_FIELDS };
enum { WAKE_COMM = 1, WAKE_TID, WAKE_TARGET_CPU = 5 };
enum { FREQUENCY_KHZ = 1, FREQUENCY_CPU };
enum { TASK_TID = 1, TASK_COMM, TASK_CLONE_FLAGS, RENAME_COMM = 3 };
enum { SWITCH_TIMES = 1, SWITCH_STATES, SWITCH_TIDS, COMMS = 5, SWITCH_COMMS };
enum { WAKING_TIMES = 7, WAKING_TIDS, WAKING_CPUS, WAKING_COMMS = 11, WAKING_FLAGS };

#define CLONE_THREAD 0x10000
/* Those of a hard and of a soft interrupt. */
#define INTERRUPT_FLAGS 0x18

typedef struct bundle {
  pf_reader *reader;
  pf_cpu *cpu;
  pf_clock *clock;
  uint64_t offset; /* From the kernel's own clock to that one. */
} bundle;

/* Returns false for an event that is left out. */
static bool time_of(const bundle *from, uint64_t time, int64_t *ts) {
  pf_reader *reader = from->reader;
  *ts = td_clamp_time((int64_t)(time + from->offset));
  bool has_time = pf_convert(&reader->clocks, from->clock, ts);
  if (!has_time || (*ts < reader->started && !reader->keeps_early_events)) {
    reader->trace->losses[has_time ? PF_EARLY_KERNEL_EVENTS : PF_TIMELESS]++;
    return false;
  }
  reader->clocks.is_own_fixed = true;
  from->cpu->latest = TD_MAX(from->cpu->latest, *ts);
  pf_note_time(reader->trace, *ts);
  return true;
}

static void read_new_task(const bundle *from, int64_t ts, int64_t parent_tid, const td_pb_field *fields) {
  pf_trace *trace = from->reader->trace;
  int64_t tid = (uint32_t)fields[TASK_TID].value;
  const pf_process *process = td_pf_task(trace, parent_tid)->process;
  int64_t pid = !(fields[TASK_CLONE_FLAGS].value & CLONE_THREAD) ? tid : process ? process->pid : 0;
  td_pf_place_task(trace, td_pf_task(trace, tid), pid, PF_FROM_EVENT);
  td_pf_wake(trace, from->cpu, ts,
             &(pf_waking){"task_newtask", tid, fields[TASK_COMM].bytes, from->cpu->number, false});
}

static bool is_shown(uint32_t kind) {
  return kind == PRINT || kind == SWITCH || kind == FREQUENCY || kind == WAKEUP || kind == WAKING ||
         kind == WAKEUP_NEW || kind == NEW_TASK || kind == RENAME;
}

static bool read_event(const bundle *from, td_bytes message) {
  pf_trace *trace = from->reader->trace;
  uint64_t time = 0;
  uint64_t flags = 0;
  int64_t tid = 0;
  td_pb_field payload = {0};
  td_pb_reader common = td_pb_read(message);
  for (td_pb_field field; td_pb_next(&common, &field);) {
    if (field.tag == PF_VARINT(KERNEL_TIME)) time = field.value;
    if (field.tag == PF_VARINT(KERNEL_TID)) tid = (uint32_t)field.value;
    if (field.tag == PF_VARINT(KERNEL_FLAGS)) flags = field.value;
    if (TD_PB_WIRE_TYPE(field.tag) == TD_PB_COUNTED) payload = field;
  }
  if (common.fault) return false;
  int64_t ts;
  if (!time_of(from, time, &ts)) return true;
  uint32_t kind = TD_PB_NUMBER(payload.tag);
  if (!is_shown(kind)) {
    from->reader->unshown_kernel_events[kind < PF_COUNTED_FIELDS ? kind : 0]++;
    return true;
  }
  td_pb_field fields[EVENT_FIELDS];
  if (!TD_PB_GATHER(payload.bytes, fields)) return false;
  if (kind == PRINT) {
    td_pf_read_marker(trace, ts, tid, fields[PRINT_TEXT].bytes);
  } else if (kind == SWITCH) {
    td_pf_switch(trace, from->cpu, ts, (int64_t)fields[SWITCH_STATE].value,
                 (uint32_t)fields[SWITCH_NEXT_TID].value, fields[SWITCH_NEXT_COMM].bytes);
  } else if (kind == FREQUENCY) {
    td_pf_set_frequency(trace, ts, fields[FREQUENCY_CPU].value, fields[FREQUENCY_KHZ].value);
  } else if (kind == NEW_TASK) {
    read_new_task(from, ts, tid, fields);
  } else if (kind == RENAME) {
    td_pf_rename(trace, &td_pf_task(trace, (uint32_t)fields[TASK_TID].value)->name, fields[RENAME_COMM].bytes,
                 PF_FROM_EVENT);
  } else {
    pf_waking waking = {kind == WAKING   ? "sched_waking"
                        : kind == WAKEUP ? "sched_wakeup"
                                         : "sched_wakeup_new",
                        (uint32_t)fields[WAKE_TID].value, fields[WAKE_COMM].bytes,
                        (int32_t)fields[WAKE_TARGET_CPU].value, flags & INTERRUPT_FLAGS};
    td_pf_wake(trace, from->cpu, ts, &waking);
  }
  return true;
}

/* The numbers of one repeated field, in however many pieces and whichever form. */
typedef struct column {
  unsigned number;
  td_pb_reader fields;
  td_pb_reader piece;
} column;

static column column_of(td_bytes message, unsigned number) {
  return (column){number, td_pb_read(message), td_pb_read((td_bytes){0})};
}

static bool take(column *from, uint64_t *value) {
  for (td_pb_field field; !td_pb_next_varint(&from->piece, value);) {
    if (!td_pb_next(&from->fields, &field)) return false;
    if (td_pb_has_varints(&field, from->number)) from->piece = td_pb_read(field.bytes);
  }
  return true;
}

static bool take_comm(const pf_reader *reader, column *from, td_bytes *comm) {
  uint64_t index;
  if (!take(from, &index) || index >= reader->comms.count) return false;
  *comm = reader->comms.at[index];
  return true;
}

static bool read_switches(const bundle *from, td_bytes message) {
  column times = column_of(message, SWITCH_TIMES);
  column states = column_of(message, SWITCH_STATES);
  column tids = column_of(message, SWITCH_TIDS);
  column comms = column_of(message, SWITCH_COMMS);
  td_bytes comm;
  int64_t ts;
  for (uint64_t time = 0, delta, state, tid; take(&times, &delta);) {
    if (!take(&states, &state) || !take(&tids, &tid) || !take_comm(from->reader, &comms, &comm)) return false;
    if (time_of(from, time += delta, &ts))
      td_pf_switch(from->reader->trace, from->cpu, ts, (int64_t)state, (uint32_t)tid, comm);
  }
  return true;
}

static bool read_wakings(const bundle *from, td_bytes message) {
  column times = column_of(message, WAKING_TIMES);
  column tids = column_of(message, WAKING_TIDS);
  column cpus = column_of(message, WAKING_CPUS);
  column comms = column_of(message, WAKING_COMMS);
  column all_flags = column_of(message, WAKING_FLAGS);
  td_bytes comm;
  int64_t ts;
  for (uint64_t time = 0, delta, tid, cpu, flags; take(&times, &delta);) {
    if (!take(&tids, &tid) || !take(&cpus, &cpu) || !take_comm(from->reader, &comms, &comm)) return false;
    pf_waking waking = {"sched_waking", (uint32_t)tid, comm, (int32_t)cpu,
                        take(&all_flags, &flags) && flags & INTERRUPT_FLAGS};
    if (time_of(from, time += delta, &ts)) td_pf_wake(from->reader->trace, from->cpu, ts, &waking);
  }
  return true;
}

static bool read_columns(const bundle *from, td_bytes message) {
  pf_reader *reader = from->reader;
  reader->comms.count = 0;
  td_pb_reader fields = td_pb_read(message);
  for (td_pb_field field; td_pb_next(&fields, &field);) {
    if (field.tag == PF_COUNTED(COMMS)) TD_PUSH(reader->heap, &reader->comms, field.bytes);
  }
  return !fields.fault && read_switches(from, message) && read_wakings(from, message);
}

bool td_pf_read_bundle(pf_reader *reader, td_bytes message) {
  td_pb_field header[BUNDLE_FIELDS];
  if (!TD_PB_GATHER(message, header)) return false;
  uint64_t clock = header[BUNDLE_CLOCK].value;
  bundle from = {
      reader, td_pf_cpu(reader->trace, header[BUNDLE_CPU].value),
      td_pf_clock(&reader->clocks, 0, clock == KERNEL_CLOCK_RAW ? PF_MONOTONIC_RAW : PF_BOOT),
      clock == KERNEL_CLOCK_GLOBAL ? header[BUNDLE_BOOT_TIME].value - header[BUNDLE_OWN_TIME].value : 0};
  if (!from.cpu) return false;
  if (header[BUNDLE_FOLLOWS_LOSS].value) td_pf_note_gap(reader->trace, from.cpu);
  bool is_sound = read_columns(&from, header[BUNDLE_COLUMNS].bytes);
  td_pb_reader fields = td_pb_read(message);
  for (td_pb_field field; td_pb_next(&fields, &field);) {
    if (field.tag == PF_COUNTED(BUNDLE_EVENT)) is_sound &= read_event(&from, field.bytes);
  }
  return is_sound;
}
