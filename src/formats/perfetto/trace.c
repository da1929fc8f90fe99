#include "formats/perfetto/trace.h"

pf_trace *td_pf_trace_new(td_heap *heap, td_sink *sink, const td_input *input) {
  pf_trace *trace = TD_NEW(heap, pf_trace);
  *trace = (pf_trace){.heap = heap,
                      .sink = sink,
                      .strings = &sink->tables.strings,
                      .input = input,
                      .text.heap = heap,
                      .descriptor_count = 1,
                      .process_by_pid.heap = heap,
                      .thread_by_ids.heap = heap,
                      .thread_by_tid.heap = heap,
                      .track_by_uuid.heap = heap,
                      .track_by_name.heap = heap,
                      .cpu_by_number.heap = heap,
                      .innermost_span.heap = heap,
                      .counter_namesakes.heap = heap,
                      .open_flows.heap = heap,
                      .backlog.events.heap = heap,
                      .sched = td_sink_pinned(sink, TD_LITERAL("sched")),
                      .flow = td_sink_pinned(sink, TD_LITERAL("flow"))};
  return trace;
}

void td_pf_keep(pf_trace *trace, td_string *held, td_string text) {
  if (text) td_strings_hold(trace->strings, text);
  if (*held) td_strings_release(trace->strings, *held);
  *held = text;
}

static void report_losses(pf_trace *trace) {
  static const struct {
    td_loss_kind kind;
    const char *name;
  } losses[PF_LOSS_COUNT] = {
      [PF_DAMAGED] = {TD_LOSS_UNREADABLE, "damaged packets"},
      [PF_STATELESS] = {TD_LOSS_UNREADABLE, "packets that depend on lost ones"},
      [PF_TIMELESS] = {TD_LOSS_UNREADABLE, "events with no time on a known clock"},
      [PF_LATE] = {TD_LOSS_UNREADABLE, "events that came too late to be put in order"},
      [PF_TOO_DEEP] = {TD_LOSS_UNREADABLE, "arguments that nest too deeply"},
      [PF_PACKET_GAPS] = {TD_LOSS_UNREADABLE, "gaps where the recorder dropped packets"},
      [PF_KERNEL_GAPS] = {TD_LOSS_UNREADABLE, "gaps where the kernel dropped events"},
      [PF_SAMPLES_LOST] = {TD_LOSS_UNREADABLE, "samples that the kernel dropped"},
      [PF_STRAY_ENDS] = {TD_LOSS_UNPAIRED, "ends with no begin"},
      [PF_STRAY_FLOW_ENDS] = {TD_LOSS_UNPAIRED, "ends of flows with no start"},
      [PF_TYPED_ARGS] = {TD_LOSS_UNSHOWN, "typed arguments"},
      [PF_THREAD_COUNTERS] = {TD_LOSS_UNSHOWN, "thread times and instruction counts"},
      [PF_OTHER_PHASES] = {TD_LOSS_UNSHOWN, "object, state and profile events"},
      [PF_OTHER_MARKERS] = {TD_LOSS_UNSHOWN, "markers that are not atrace's"},
      [PF_EARLY_KERNEL_EVENTS] = {TD_LOSS_UNSHOWN, "kernel events from before the start of tracing"},
      [PF_STACKLESS_SAMPLES] = {TD_LOSS_UNSHOWN, "samples without a stack"},
      [PF_OTHER_MACHINES] = {TD_LOSS_UNSHOWN, "packets of other machines"}};
  td_losses missing = {.heap = trace->heap};
  for (size_t i = 0; i < PF_LOSS_COUNT; i++) {
    td_sink_lose(trace->sink, losses[i].kind, losses[i].name, trace->losses[i]);
    td_losses_add(&missing, losses[i].kind, losses[i].name, trace->losses[i]);
  }
  trace->text.size = 0;
  td_losses_list(&missing, TD_LOSS_UNREADABLE, &trace->text);
  if (trace->text.size == 0) return;
  td_input_warn(trace->input, TD_CODE_NOTICE, TD_NO_OFFSET, "the trace is incomplete: %.*s",
                (int)trace->text.size, (const char *)trace->text.data);
}

bool td_pf_finish(pf_trace *trace) {
  if (!td_pf_release(trace, true) || !td_pf_end_spans(trace) || !td_pf_finish_cpus(trace)) return false;
  td_pf_name_threads(trace);
  report_losses(trace);
  return true;
}
