/* Processes and threads. Each gets a track of the sink only once something is on it. */
#include "formats/perfetto/trace.h"

static void check_count(const pf_trace *trace, size_t count) {
  if (count == TD_MAX_TRACKS)
    td_fail(trace->heap, TD_CODE_LIMIT, "the trace has more than %d processes or threads", TD_MAX_TRACKS);
}

pf_process *td_pf_process(pf_trace *trace, int64_t pid) {
  uint32_t found = td_map_get(&trace->process_by_pid, 0, (uint64_t)pid);
  if (found) return trace->processes.at[found - 1];
  check_count(trace, trace->processes.count);
  pf_process *process = TD_NEW(trace->heap, pf_process);
  process->pid = pid;
  TD_PUSH(trace->heap, &trace->processes, process);
  td_map_set(&trace->process_by_pid, 0, (uint64_t)pid, (uint32_t)trace->processes.count);
  return process;
}

static uint32_t add_thread(pf_trace *trace, int64_t tid) {
  check_count(trace, trace->threads.count);
  pf_thread *thread = TD_NEW(trace->heap, pf_thread);
  *thread = (pf_thread){.tid = tid, .latest = INT64_MIN};
  TD_PUSH(trace->heap, &trace->threads, thread);
  td_map_set(&trace->thread_by_tid, 0, (uint64_t)tid, (uint32_t)trace->threads.count);
  return (uint32_t)trace->threads.count;
}

pf_thread *td_pf_task(pf_trace *trace, int64_t tid) {
  uint32_t link = td_map_get(&trace->thread_by_tid, 0, (uint64_t)tid);
  if (!link) link = add_thread(trace, tid);
  return trace->threads.at[link - 1];
}

void td_pf_place_task(pf_trace *trace, pf_thread *task, int64_t pid, pf_source source) {
  if (pid == 0 || task->shown || (task->process && source <= task->process_source)) return;
  task->process = td_pf_process(trace, pid);
  task->process_source = source;
}

pf_thread *td_pf_thread(pf_trace *trace, int64_t pid, int64_t tid) {
  uint32_t link = td_map_get(&trace->thread_by_ids, (uint64_t)pid, (uint64_t)tid);
  if (link) return trace->threads.at[link - 1];
  link = td_map_get(&trace->thread_by_tid, 0, (uint64_t)tid);
  const pf_process *known = link ? trace->threads.at[link - 1]->process : NULL;
  /* Sandboxed processes can share tids. */
  if (!link || (known && known->pid != pid)) link = add_thread(trace, tid);
  td_map_set(&trace->thread_by_ids, (uint64_t)pid, (uint64_t)tid, link);
  pf_thread *thread = trace->threads.at[link - 1];
  thread->process = td_pf_process(trace, pid);
  thread->process_source = PF_FROM_DESCRIPTOR;
  return thread;
}

void td_pf_rename(pf_trace *trace, pf_name *name, td_bytes text, pf_source source) {
  if (text.size == 0 || source < name->source) return;
  name->source = source;
  if (!td_bytes_equal(td_strings_get(trace->strings, name->text), text))
    td_pf_keep(trace, &name->text, td_intern(trace->strings, text));
}

uint32_t td_pf_show_process(pf_trace *trace, pf_process *process) {
  if (!process) return td_tables_process(&trace->sink->tables, TD_NO_ID);
  if (!process->shown) process->shown = td_sink_process(trace->sink, process->pid) + 1;
  return process->shown - 1;
}

uint32_t td_pf_show_thread(pf_trace *trace, pf_thread *thread) {
  if (thread->shown) return thread->shown - 1;
  /* A thread whose process is never told counts as one. */
  if (!thread->process) thread->process = td_pf_process(trace, thread->tid);
  td_pf_show_process(trace, thread->process);
  thread->shown = td_sink_thread(trace->sink, thread->process->pid, (uint64_t)thread->tid) + 1;
  return thread->shown - 1;
}

/* JSON's own names go before those in its systrace text. */
static void name_track(pf_trace *trace, uint32_t shown, pf_name *name) {
  if (shown && name->text &&
      (name->source == PF_FROM_DESCRIPTOR || !trace->sink->tables.tracks.at[shown - 1].name)) {
    trace->text.size = 0;
    td_buffer_add(&trace->text, td_strings_get(trace->strings, name->text));
    td_sink_name_track(trace->sink, shown - 1, td_buffer_bytes(&trace->text));
  }
  td_pf_keep(trace, &name->text, 0);
}

void td_pf_name_threads(pf_trace *trace) {
  for (size_t i = 0; i < trace->threads.count; i++) {
    pf_thread *thread = trace->threads.at[i];
    if (thread->is_scheduled) td_pf_show_thread(trace, thread);
    pf_process *process = thread->process;
    if (process && process->pid == thread->tid && !process->name.text &&
        thread->name.source != PF_FROM_DESCRIPTOR)
      td_pf_keep(trace, &process->name.text, thread->name.text);
    name_track(trace, thread->shown, &thread->name);
  }
  for (size_t i = 0; i < trace->processes.count; i++)
    name_track(trace, trace->processes.at[i]->shown, &trace->processes.at[i]->name);
}
