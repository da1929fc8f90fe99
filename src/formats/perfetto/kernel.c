/* What runs on each CPU, and what wakes threads. */
#include <stdio.h>

#include "formats/perfetto/trace.h"

#define MAX_CPUS 4096

pf_cpu *td_pf_cpu(pf_trace *trace, uint64_t number) {
  if (number >= MAX_CPUS) return NULL;
  uint32_t found = td_map_get(&trace->cpu_by_number, 0, number);
  if (found) return trace->cpus.at[found - 1];
  pf_cpu *cpu = TD_NEW(trace->heap, pf_cpu);
  *cpu = (pf_cpu){.number = (uint32_t)number, .latest = INT64_MIN};
  TD_PUSH(trace->heap, &trace->cpus, cpu);
  td_map_set(&trace->cpu_by_number, 0, number, (uint32_t)trace->cpus.count);
  return cpu;
}

static uint32_t show_kernel(pf_trace *trace) {
  pf_process *kernel = td_pf_process(trace, 0);
  td_pf_rename(trace, &kernel->name, TD_LITERAL("Kernel"), PF_FROM_TREE);
  return td_pf_show_process(trace, kernel);
}

static uint32_t show_cpu(pf_trace *trace, pf_cpu *cpu) {
  if (!cpu->shown) {
    char name[32];
    snprintf(name, sizeof name, "CPU %u", cpu->number);
    cpu->shown = td_sink_new_thread_in(trace->sink, show_kernel(trace), td_bytes_of(name)) + 1;
  }
  return cpu->shown - 1;
}

static void switch_out(pf_trace *trace, pf_cpu *cpu, int64_t ts, int64_t end_state) {
  const pf_thread *thread = cpu->running;
  if (!thread) return;
  td_buffer *args = td_sink_args(trace->sink);
  if (end_state != PF_NO_STATE) td_args_int(args, TD_KEY("end_state"), end_state);
  td_args_int(args, TD_KEY("tid"), thread->tid);
  if (thread->process) td_args_int(args, TD_KEY("pid"), thread->process->pid);
  td_sink_add(trace->sink, (td_row){.ph = 'X',
                                    .flags = end_state == PF_NO_STATE ? TD_ROW_UNFINISHED : 0,
                                    .track = show_cpu(trace, cpu),
                                    .name = cpu->comm,
                                    .cat = trace->sched,
                                    .ts = cpu->since,
                                    .dur = TD_MAX(ts - cpu->since, 0)});
  td_pf_keep(trace, &cpu->comm, 0);
  cpu->running = NULL;
}

static pf_thread *scheduled_task(pf_trace *trace, int64_t tid, td_bytes comm) {
  pf_thread *task = td_pf_task(trace, tid);
  task->is_scheduled = true;
  td_pf_rename(trace, &task->name, comm, PF_FROM_EVENT);
  return task;
}

/* What runs is known again only from a switch on. */
static void end_gap(pf_trace *trace, pf_cpu *cpu, int64_t ts) {
  if (!cpu->is_in_gap) return;
  cpu->is_in_gap = false;
  td_sink *sink = trace->sink;
  if (cpu->gap_start != INT64_MIN)
    td_args_int(td_sink_args(sink), TD_KEY("gap_ns"), TD_MAX(ts - cpu->gap_start, 0));
  td_sink_add(sink, (td_row){.ph = 'i',
                             .track = show_cpu(trace, cpu),
                             .name = td_sink_string(sink, TD_LITERAL("Events were lost")),
                             .cat = td_sink_string(sink, TD_LITERAL("loss")),
                             .ts = ts});
}

void td_pf_switch(pf_trace *trace, pf_cpu *cpu, int64_t ts, int64_t end_state, int64_t next_tid,
                  td_bytes next_comm) {
  end_gap(trace, cpu, ts);
  switch_out(trace, cpu, ts, end_state);
  /* Each CPU has an idle task, and all have id 0. */
  if (next_tid == 0) return;
  cpu->running = scheduled_task(trace, next_tid, next_comm);
  cpu->since = ts;
  td_pf_keep(trace, &cpu->comm, td_intern(trace->strings, next_comm));
}

/* It lies on its CPU, whose slice then tells who woke the thread. */
void td_pf_wake(pf_trace *trace, pf_cpu *cpu, int64_t ts, const pf_waking *waking) {
  if (waking->tid != 0) scheduled_task(trace, waking->tid, waking->comm);
  td_buffer *args = td_sink_args(trace->sink);
  td_args_text(args, TD_KEY("comm"), waking->comm);
  td_args_int(args, TD_KEY("pid"), waking->tid);
  td_args_int(args, TD_KEY("target_cpu"), waking->target_cpu);
  if (waking->is_in_interrupt) td_args_bool(args, TD_KEY("in_interrupt"), true);
  td_sink_add(trace->sink, (td_row){.ph = 'i',
                                    .flags = TD_ROW_IN_SPAN,
                                    .track = show_cpu(trace, cpu),
                                    .name = td_intern(trace->strings, td_bytes_of(waking->name)),
                                    .cat = trace->sched,
                                    .ts = ts});
}

void td_pf_set_frequency(pf_trace *trace, int64_t ts, uint64_t cpu, uint64_t khz) {
  char name[48];
  snprintf(name, sizeof name, "CPU %llu frequency", (unsigned long long)cpu);
  td_args_uint(td_sink_args(trace->sink), TD_KEY("value"), khz);
  td_sink_add(trace->sink, (td_row){.ph = 'C',
                                    .track = show_kernel(trace),
                                    .name = td_intern(trace->strings, td_bytes_of(name)),
                                    .ts = ts});
}

void td_pf_note_gap(pf_trace *trace, pf_cpu *cpu) {
  trace->losses[PF_KERNEL_GAPS]++;
  switch_out(trace, cpu, cpu->latest, PF_NO_STATE);
  if (!cpu->is_in_gap) cpu->gap_start = cpu->latest;
  cpu->is_in_gap = true;
}

bool td_pf_finish_cpus(pf_trace *trace) {
  td_sink *sink = trace->sink;
  for (; trace->next_cpu < trace->cpus.count; trace->next_cpu++) {
    if (td_sink_full(sink)) return false;
    pf_cpu *cpu = trace->cpus.at[trace->next_cpu];
    switch_out(trace, cpu, sink->latest, PF_NO_STATE);
    if (!cpu->shown) continue;
    end_gap(trace, cpu, sink->latest);
    td_args_int(td_sink_args(sink), TD_KEY("sort_index"), cpu->number);
    td_string name = td_sink_string(sink, TD_LITERAL("thread_sort_index"));
    td_sink_add(sink, (td_row){.ph = 'M', .flags = TD_ROW_NO_TS, .track = cpu->shown - 1, .name = name});
  }
  return true;
}
