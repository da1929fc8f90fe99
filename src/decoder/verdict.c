#include "decoder/verdict.h"

#include "model/pairing.h"

/* Stray files beside a trace come last. */
static const td_problem *worst_of(const td_warnings *warnings) {
  const td_problem *first_stray = NULL;
  for (size_t i = 0; i < warnings->list.count; i++) {
    const td_problem *problem = &warnings->list.at[i];
    if (problem->code == TD_CODE_NOTICE) continue;
    if (problem->code != TD_CODE_UNKNOWN_FORMAT && problem->code != TD_CODE_EMPTY) return problem;
    if (!first_stray) first_stray = problem;
  }
  return first_stray;
}

static void warn_of_misnamed_ends(td_sink *sink) {
  unsigned long long count = td_losses_count(&sink->losses, TD_LOSS_UNPAIRED, TD_MISNAMED_ENDS);
  if (count == 0) return;
  td_warnings_notice(
      &sink->warnings, "%llu %s none of the slices that were open on %s thread, and %s left out", count,
      count == 1 ? "end names" : "ends name", count == 1 ? "its" : "their", count == 1 ? "is" : "are");
}

static void warn_of_unshown_data(td_sink *sink) {
  td_buffer list = {.heap = sink->tables.heap};
  td_losses_list(&sink->losses, TD_LOSS_UNSHOWN, &list);
  if (list.size == 0) td_losses_list(&sink->losses, TD_LOSS_UNPAIRED, &list);
  if (list.size > 0) {
    td_warnings_notice(&sink->warnings,
                       "the trace has no slices or samples, only data that tracedrop does not show: %.*s",
                       (int)list.size, (const char *)list.data);
  }
}

void td_judge_trace(td_sink *sink, bool has_timed_event) {
  const td_problem *worst = has_timed_event ? NULL : worst_of(&sink->warnings);
  if (worst) td_raise(sink->tables.heap, *worst);
  warn_of_misnamed_ends(sink);
  /* Every slice and every sample offers a value. */
  if (sink->values.list.count == 0) warn_of_unshown_data(sink);
}
