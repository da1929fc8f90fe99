/* What Perfetto's packets and systrace text have in common: processes, threads, tracks and their events.
 *
 * A thread writes its own begins and ends in order, so they are paired as they come. Other events come in no
 * order, or before it is known what their track is. They wait in the backlog, and are given by time:
 *
 *   td_pf_add ─┬──────────────────────────────────► td_pf_give ─► sink
 *              └─► td_pf_hold ─► td_pf_release ─┘
 *
 * Whether slices nest follows from their times alone, so the sink gets them as loose ones. */
#ifndef TD_FORMATS_PERFETTO_TRACE_H
#define TD_FORMATS_PERFETTO_TRACE_H

#include "formats/format.h"
#include "model/nesting.h"
#include "model/pile.h"

/* Where a name or a pid comes from. A later source wins. */
typedef enum pf_source { PF_FROM_EVENT, PF_FROM_TREE, PF_FROM_DESCRIPTOR } pf_source;

typedef struct pf_name {
  td_string text; /* Held. */
  pf_source source;
} pf_name;

typedef struct pf_process {
  int64_t pid;
  pf_name name;
  uint32_t shown; /* The sink's track, plus 1. */
} pf_process;

typedef struct pf_thread {
  int64_t tid;
  pf_process *process; /* NULL while unknown. */
  pf_source process_source;
  pf_name name;
  uint32_t shown;
  bool is_scheduled;
  td_stack *stack;
  td_stack *marker_stack;
  int64_t latest; /* Of what the backlog has given. */
} pf_thread;

typedef enum pf_track_kind { PF_UNDESCRIBED, PF_PLAIN, PF_PROCESS, PF_THREAD, PF_COUNTER } pf_track_kind;

typedef struct pf_track {
  pf_track_kind kind;
  uint32_t number;
  uint32_t shown;
  td_string name; /* Held. */
  struct pf_track *parent;
  pf_process *process;
  pf_thread *thread;
  td_stack *stack;
  bool has_own_stack; /* It does not share its thread's. */
  bool is_held;       /* It has had an event in the backlog, so the later ones follow. */
  int64_t latest;

  /* Of a counter. */
  bool is_built_in;
  bool is_incremental;
  int64_t multiplier;
  int64_t namesake_id; /* Tells it from others of its name and process; or 0. */
} pf_track;

/* Phases beside those of Trace Events. */
enum {
  PF_VALUE = 'v', /* A counter's value, not yet multiplied. */
  PF_FLOW = '>',  /* The start or a step of the flow `key`. */
  PF_FLOW_END = '<'
};

/* It lies on its track, or else on its thread, or else in its process, or else is global. */
typedef struct pf_event {
  int64_t ts;
  int64_t dur;
  uint64_t key; /* For 'b' and 'e', what pairs them. */
  td_label label;
  pf_track *track;
  pf_thread *thread;
  pf_process *process;
  uint8_t ph;
  bool is_marker; /* Of atrace, which writes to the buffer of whichever CPU its thread is on. */
} pf_event;

/* A slice that has begun on no thread. */
typedef struct pf_span {
  td_label label; /* Held. */
  uint32_t track;
  uint32_t below; /* The one around it, or the next free one; plus 1. */
} pf_span;

typedef struct pf_backlog {
  td_pile order;    /* An item's `detail` is an offset into `events`. */
  td_buffer events; /* Each pf_event, the size of its args, and those. */
  bool is_full;     /* td_pf_release has to be called, until it returns true, before more is read. */
  size_t due;       /* How many are being released. */
} pf_backlog;

typedef struct pf_cpu {
  uint32_t number;
  uint32_t shown;
  pf_thread *running; /* NULL while it is idle, or not known. */
  td_string comm;     /* Held. */
  int64_t since;
  int64_t latest;
  int64_t gap_start; /* INT64_MIN if no event came before it. */
  bool is_in_gap;
} pf_cpu;

/* What is counted as it is read, and reported at the end. */
typedef enum pf_loss {
  PF_DAMAGED,
  PF_STATELESS,
  PF_TIMELESS,
  PF_LATE,
  PF_TOO_DEEP,
  PF_PACKET_GAPS,
  PF_KERNEL_GAPS,
  PF_SAMPLES_LOST,
  PF_STRAY_ENDS,
  PF_STRAY_FLOW_ENDS,
  PF_TYPED_ARGS,
  PF_THREAD_COUNTERS,
  PF_OTHER_PHASES,
  PF_OTHER_MARKERS,
  PF_EARLY_KERNEL_EVENTS,
  PF_STACKLESS_SAMPLES,
  PF_OTHER_MACHINES,
  PF_LOSS_COUNT
} pf_loss;

typedef struct pf_trace {
  td_heap *heap;
  td_sink *sink;
  td_strings *strings;
  const td_input *input;
  td_buffer text;

  TD_VECTOR(pf_process *) processes;
  TD_VECTOR(pf_thread *) threads;
  TD_VECTOR(pf_track *) tracks;
  TD_VECTOR(pf_cpu *) cpus;
  TD_VECTOR(pf_span) spans;
  /* These lead to an index plus 1. */
  td_map process_by_pid;
  td_map thread_by_ids;
  td_map thread_by_tid;
  td_map track_by_uuid;
  td_map track_by_name;
  td_map cpu_by_number;
  td_map innermost_span;
  uint32_t free_span;

  uint32_t descriptor_count; /* From 1. */
  td_map counter_namesakes;
  td_map open_flows;
  pf_backlog backlog;
  td_string sched;
  td_string flow;
  size_t next_span_slot; /* These two are for td_pf_finish. */
  size_t next_cpu;
  uint64_t losses[PF_LOSS_COUNT];
} pf_trace;

/* trace.c */

pf_trace *td_pf_trace_new(td_heap *heap, td_sink *sink, const td_input *input);

/* Gives all that is held or open, names the tracks and reports the losses. Returns false if the batch filled
 * up first. */
bool td_pf_finish(pf_trace *trace);

/* Makes `*held` hold `text` in place of what it had. */
void td_pf_keep(pf_trace *trace, td_string *held, td_string text);

/* Slices left open end at the latest time noted. */
TD_INLINE void pf_note_time(pf_trace *trace, int64_t ts) {
  trace->sink->latest = TD_MAX(trace->sink->latest, ts);
}

/* threads.c */

pf_process *td_pf_process(pf_trace *trace, int64_t pid);
pf_thread *td_pf_thread(pf_trace *trace, int64_t pid, int64_t tid);

/* For the kernel's events, which have no pid. */
pf_thread *td_pf_task(pf_trace *trace, int64_t tid);
void td_pf_place_task(pf_trace *trace, pf_thread *task, int64_t pid, pf_source source);

void td_pf_rename(pf_trace *trace, pf_name *name, td_bytes text, pf_source source);

/* These give the sink's track, which is made on first use. `process` is NULL for what is global. */
uint32_t td_pf_show_process(pf_trace *trace, pf_process *process);
uint32_t td_pf_show_thread(pf_trace *trace, pf_thread *thread);

void td_pf_name_threads(pf_trace *trace);

/* tracks.c */

pf_track *td_pf_add_track(pf_trace *trace, uint64_t uuid);

TD_INLINE pf_track *pf_track_of(pf_trace *trace, uint64_t uuid) {
  uint32_t found = td_map_get(&trace->track_by_uuid, 0, uuid);
  return found ? trace->tracks.at[found - 1] : td_pf_add_track(trace, uuid);
}

/* Takes a descriptor, whose `name` is not held. */
void td_pf_describe(pf_trace *trace, uint64_t uuid, const pf_track *description);

pf_track *td_pf_named_track(pf_trace *trace, pf_process *process, td_bytes name);

/* Whether the track is described, and those above it are, as far as its process. */
bool td_pf_is_settled(const pf_track *track);

/* The sink's track for a track that is no thread. One without a name is called after its first event. */
uint32_t td_pf_show_track(pf_trace *trace, pf_track *track, td_string first_name);

/* events.c. Both take the args in td_sink_args. */

void td_pf_add(pf_trace *trace, const pf_event *event);
void td_pf_give(pf_trace *trace, const pf_event *event);

/* Where the begins and ends of a track go at once; NULL if they have to wait. */
td_stack *td_pf_open_stack(pf_trace *trace, pf_track *track);

/* Returns false if the batch filled up first. */
bool td_pf_end_spans(pf_trace *trace);

/* backlog.c */

void td_pf_hold(pf_trace *trace, const pf_event *event);

/* Gives all of the backlog, or its older half. Returns false if the batch filled up first. */
bool td_pf_release(pf_trace *trace, bool is_end);

/* kernel.c */

#define PF_NO_STATE (-1)

typedef struct pf_waking {
  const char *name;
  int64_t tid;
  td_bytes comm;
  int64_t target_cpu;
  bool is_in_interrupt;
} pf_waking;

/* NULL for a number that no machine has. */
pf_cpu *td_pf_cpu(pf_trace *trace, uint64_t number);

void td_pf_switch(pf_trace *trace, pf_cpu *cpu, int64_t ts, int64_t end_state, int64_t next_tid,
                  td_bytes next_comm);
void td_pf_wake(pf_trace *trace, pf_cpu *cpu, int64_t ts, const pf_waking *waking);
void td_pf_set_frequency(pf_trace *trace, int64_t ts, uint64_t cpu, uint64_t khz);

/* Ends what runs on the CPU at its last event, since those that followed are lost. */
void td_pf_note_gap(pf_trace *trace, pf_cpu *cpu);

/* Returns false if the batch filled up first. */
bool td_pf_finish_cpus(pf_trace *trace);

/* atrace.c */

void td_pf_read_marker(pf_trace *trace, int64_t ts, int64_t tid, td_bytes text);

/* Takes what precedes `separator`, or all, off the front of `text`; and the separator. */
td_bytes td_pf_take_until(td_bytes *text, uint8_t separator);

#endif
