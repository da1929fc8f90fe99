#include "filter/survey.h"

#include "filter/choice.h"

td_needs td_needs_of(const td_filter *filter) {
  return (td_needs){td_filter_needs_start(filter), filter->frame_count > 0,
                    td_filter_needs_thread_names(filter)};
}

const char *td_survey_reason(td_needs needs, bool is_in_order, bool names_threads_first) {
  if (needs.start && !is_in_order) return "its start (absolute times need none)";
  if (needs.frames && !is_in_order) return "its frames";
  if (needs.thread_names && !names_threads_first) return "its threads' names (a tid needs none)";
  return NULL;
}

bool td_filter_may_need_survey(const td_filter *filter) {
  return td_survey_reason(td_needs_of(filter), false, false) != NULL;
}

td_survey *td_survey_new(td_heap *heap, td_sink *sink, const td_filter *filter) {
  td_survey *survey = TD_NEW(heap, td_survey);
  survey->sink = sink;
  td_range_init(&survey->range, heap, filter);
  return survey;
}

void td_survey_take(td_survey *survey, const td_batch *batch) {
  td_tables *tables = &survey->sink->tables;
  td_heap *heap = tables->heap;
  for (uint32_t i = 0; survey->range.wish.frame_count > 0 && i < batch->length; i++) {
    td_mark_kind kind = td_mark_kind_of(batch, i);
    if (kind == TD_NO_MARK) continue;
    if (batch->name[i] != survey->mark_name) {
      /* The first set that is met counts, until the main one turns up. */
      if (survey->mark_name && kind != TD_MAIN_MARK) continue;
      for (td_piled mark; td_pile_take(&survey->marks, heap, &mark);) continue;
      survey->mark_name = td_strings_pin(&tables->strings, batch->name[i]);
    }
    td_pile_add(&survey->marks, heap,
                (td_piled){.ts = batch->ts[i] + survey->sink->clock.origin,
                           .track = tables->tracks.at[batch->track[i]].recording});
  }
}

void td_survey_finish(td_survey *survey, const td_recording_clock *clocks, size_t count) {
  td_heap *heap = survey->sink->tables.heap;
  int64_t start = INT64_MAX;
  for (size_t i = 0; i < count; i++) {
    if (clocks[i].earliest != INT64_MAX) start = TD_MIN(start, clocks[i].earliest - clocks[i].origin);
  }
  if (start != INT64_MAX) td_range_set_start(&survey->range, start);
  td_pile placed = {0};
  for (td_piled mark; td_pile_take(&survey->marks, heap, &mark);)
    td_pile_add(&placed, heap,
                (td_piled){.ts = td_clamp_time(td_clamp_time(mark.ts) - clocks[mark.track].origin)});
  for (td_piled mark; td_pile_take(&placed, heap, &mark);) td_range_add_frame(&survey->range, mark.ts);
  td_range_require_frames(&survey->range, heap);
  survey->is_complete = true;
}
