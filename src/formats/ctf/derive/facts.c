/* The events that tell what runs on a CPU, what threads are called, what lies at an address, and how a
 * garbage collector is doing. */
#include "formats/ctf/derive/meaning.h"

static int64_t number_at(const ctf_event *event, size_t index) {
  return (int64_t)td_ctf_number_of(event, event->fields[index]);
}

static td_bytes text_at(const ctf_event *event, size_t index) {
  return td_ctf_text_of(event, event->fields[index]);
}

/* The thread whose id and name are the fields from `index` on. */
static ctf_thread *thread_at(ctf_deriver *deriver, const ctf_event *event, size_t index) {
  ctf_thread *thread = td_ctf_thread_by_tid(&deriver->threads, event->stream->trace, number_at(event, index));
  /* Each CPU has its own idle task, and all have id 0. */
  td_ctf_rename(&deriver->threads, thread, thread->tid == 0 ? TD_LITERAL("idle") : text_at(event, index + 1));
  return thread;
}

void td_ctf_switch_out(ctf_deriver *deriver, ctf_cpu *cpu, int64_t time) {
  td_sink *sink = deriver->sink;
  const ctf_thread *thread = cpu->current;
  if (!thread) {
    td_sink_drop_args(sink);
    return;
  }
  td_args_int(td_sink_args(sink), TD_KEY("tid"), thread->tid);
  if (!thread->is_pid_guessed) td_args_int(td_sink_args(sink), TD_KEY("pid"), thread->pid);
  td_row row = {.ph = 'X', .name = cpu->running, .cat = deriver->sched, .ts = cpu->since};
  row.track = ctf_track_of(&deriver->threads, cpu->own);
  row.dur = TD_MAX(time - cpu->since, 0);
  td_sink_add(sink, row);
  td_strings_release(&sink->tables.strings, cpu->running);
  cpu->current = NULL;
}

static void switch_in(ctf_deriver *deriver, ctf_cpu *cpu, ctf_thread *thread, int64_t time) {
  if (thread->tid == 0) return;
  td_string name =
      thread->name ? thread->name : td_ctf_numbered(deriver->sink, "thread ", (uint64_t)thread->tid);
  cpu->running = td_strings_hold(&deriver->sink->tables.strings, name);
  cpu->current = thread;
  cpu->since = time;
}

/* Only at a CPU's first switch does it come out what has been running there. */
static void note_switch(ctf_deriver *deriver, const ctf_event *event, ctf_thread *previous) {
  ctf_cpu *cpu = event->cpu;
  if (cpu->scheduler) return;
  cpu->scheduler = event->stream->lane;
  cpu->own->until = event->stream->time;
  if (previous && cpu->since < event->stream->time) switch_in(deriver, cpu, previous, cpu->since);
}

static void learn_switch(ctf_deriver *deriver, const ctf_event *event) {
  note_switch(deriver, event, thread_at(deriver, event, 0));
  ctf_thread *next = thread_at(deriver, event, 2);
  if (event->fields[4]) td_args_int(td_sink_args(deriver->sink), TD_KEY("end_state"), number_at(event, 4));
  td_ctf_switch_out(deriver, event->cpu, event->stream->time);
  switch_in(deriver, event->cpu, next, event->stream->time);
}

static void learn_switch_out(ctf_deriver *deriver, const ctf_event *event) {
  note_switch(deriver, event, thread_at(deriver, event, 0));
  td_ctf_switch_out(deriver, event->cpu, event->stream->time);
}

static void learn_switch_in(ctf_deriver *deriver, const ctf_event *event) {
  note_switch(deriver, event, NULL);
  ctf_thread *next = thread_at(deriver, event, 0);
  td_ctf_switch_out(deriver, event->cpu, event->stream->time);
  switch_in(deriver, event->cpu, next, event->stream->time);
}

static void learn_thread(ctf_deriver *deriver, const ctf_event *event) {
  if (event->fields[2])
    td_ctf_thread(&deriver->threads, event->stream->trace, number_at(event, 2), number_at(event, 0));
  thread_at(deriver, event, 0);
}

static void learn_exit(ctf_deriver *deriver, const ctf_event *event) {
  thread_at(deriver, event, 0)->until = event->stream->time;
}

static void learn_symbol(ctf_deriver *deriver, const ctf_event *event) {
  td_ctf_add_symbol(&deriver->symbols, event->thread->pid, (uint64_t)number_at(event, 0), text_at(event, 1));
}

static void learn_binary(ctf_deriver *deriver, const ctf_event *event) {
  ctf_binary binary = {.start = (uint64_t)number_at(event, 0),
                       .size = (uint64_t)number_at(event, 2),
                       .is_relocatable = !event->fields[3] || number_at(event, 3)};
  td_ctf_add_binary(&deriver->symbols, event->thread->pid, binary, text_at(event, 1));
}

/* By its begin, since a rule of the user's may have given it another name. */
static bool is_collection(const ctf_span *span) {
  return td_ctf_equals(span->rule->sides[CTF_BEGIN].patterns.at[0].prefix, "whippet:mutator_cause_gc");
}

/* Whippet tells the kind of a collection only once that is under way, in the event that begins `trace`. */
static void learn_collection_kind(ctf_deriver *deriver, const ctf_event *event) {
  ctf_span *pool = deriver->spans.pool.at;
  uint32_t entry = event->thread->innermost;
  if (entry && !is_collection(&pool[entry - 1])) entry = pool[entry - 1].outer;
  if (!entry || !is_collection(&pool[entry - 1])) return;
  td_buffer *args = td_sink_args(deriver->sink);
  td_buffer *label = &deriver->scratch;
  const ctf_labels *labels = event->fields[0]->labels;
  label->size = 0;
  td_args_int(args, TD_KEY("gc_kind"), number_at(event, 0));
  if (labels &&
      td_ctf_add_labels(label, &deriver->sink->tables.strings, labels, (uint64_t)number_at(event, 0)))
    td_args_text(args, TD_KEY("gc_kind_label"), td_buffer_bytes(label));
  td_ctf_span_amend(&deriver->spans, &pool[entry - 1], td_sink_pending_args(deriver->sink));
  td_sink_drop_args(deriver->sink);
}

static void plot_bytes(ctf_deriver *deriver, const ctf_event *event, td_bytes name) {
  td_sink *sink = deriver->sink;
  td_row point = {.ph = 'C', .track = td_sink_process(sink, event->thread->pid), .ts = event->stream->time};
  point.name = td_sink_string(sink, name);
  point.cat = td_sink_string(sink, TD_LITERAL("memory"));
  td_args_uint(td_sink_args(sink), TD_KEY("bytes"), (uint64_t)number_at(event, 0));
  td_sink_add(sink, point);
}

static void learn_heap_size(ctf_deriver *deriver, const ctf_event *event) {
  plot_bytes(deriver, event, TD_LITERAL("Heap size"));
}

static void learn_live_size(ctf_deriver *deriver, const ctf_event *event) {
  plot_bytes(deriver, event, TD_LITERAL("Live heap size"));
}

static void learn_build_id(ctf_deriver *deriver, const ctf_event *event) {
  td_bytes args = td_buffer_from(td_sink_args(deriver->sink), event->args_start);
  td_arg arg;
  if (!td_args_find(&args, "build_id", &arg) || arg.type != TD_ARG_ARRAY) return;
  td_buffer *id = &deriver->scratch;
  for (id->size = 0; td_args_next(&args, &arg) && arg.type == TD_ARG_INT;)
    td_buffer_add_byte(id, (uint8_t)arg.integer);
  td_ctf_set_build_id(&deriver->symbols, event->thread->pid, (uint64_t)number_at(event, 0),
                      td_buffer_bytes(id));
}

void td_ctf_bind_facts(ctf_deriver *deriver, const ctf_event_class *class, ctf_meaning *meaning) {
  static const struct {
    const char *event;
    void (*learn)(ctf_deriver *deriver, const ctf_event *event);
    const char *fields[CTF_FACT_FIELDS]; /* The first has to be there. */
  } facts[] = {
      {"sched_switch", learn_switch, {"prev_tid", "prev_comm", "next_tid", "next_comm", "prev_state"}},
      {"sched:sched_switch", learn_switch, {"prev_pid", "prev_comm", "next_pid", "next_comm", "prev_state"}},
      {"lttng_statedump_process_state", learn_thread, {"tid", "name", "pid"}},
      {"sched_process_fork", learn_thread, {"child_tid", "child_comm", "child_pid"}},
      {"sched_process_fork", learn_thread, {"parent_tid", "parent_comm", "parent_pid"}},
      {"sched:sched_process_fork", learn_thread, {"child_pid", "child_comm"}},
      {"perf_comm", learn_thread, {"tid", "comm", "pid"}},
      {"sched_process_exit", learn_exit, {"tid", "comm"}},
      {"sched:sched_process_exit", learn_exit, {"pid", "comm"}},
      {"thread_switched_out", learn_switch_out, {"thread_id", "name"}},
      {"thread_switched_in", learn_switch_in, {"thread_id", "name"}},
      {"thread_create", learn_thread, {"thread_id", "name"}},
      {"thread_name_set", learn_thread, {"thread_id", "name"}},
      {"whippet:prepare_gc", learn_collection_kind, {"gc_kind"}},
      {"whippet:init", learn_heap_size, {"size"}},
      {"whippet:heap_resized", learn_heap_size, {"size"}},
      {"whippet:live_data_size", learn_live_size, {"size"}},
      {"ros2:rclcpp_callback_register", learn_symbol, {"callback", "symbol"}},
      {"lttng_ust_statedump:bin_info", learn_binary, {"baddr", "path", "memsz", "is_pic"}},
      {"lttng_ust_lib:load", learn_binary, {"baddr", "path", "memsz"}},
      {"lttng_ust_dl:dlopen", learn_binary, {"baddr", "path", "memsz"}},
      {"lttng_ust_dl:dlmopen", learn_binary, {"baddr", "path", "memsz"}},
      {"lttng_ust_statedump:build_id", learn_build_id, {"baddr"}},
      {"lttng_ust_lib:build_id", learn_build_id, {"baddr"}},
      {"lttng_ust_dl:build_id", learn_build_id, {"baddr"}}};
  td_sink *sink = deriver->sink;
  for (size_t i = 0; i < TD_COUNT(facts); i++) {
    if (!td_ctf_equals(td_ctf_text(sink, class->name), facts[i].event)) continue;
    ctf_fact fact = {.learn = facts[i].learn};
    for (size_t j = 0; j < CTF_FACT_FIELDS && facts[i].fields[j]; j++)
      fact.fields[j] = td_ctf_field(class, td_sink_string(sink, td_bytes_of(facts[i].fields[j])));
    if (!fact.fields[0]) continue;
    TD_PUSH(deriver->heap, &meaning->facts, fact);
    meaning->is_switch =
        fact.learn == learn_switch || fact.learn == learn_switch_in || fact.learn == learn_switch_out;
  }
}
