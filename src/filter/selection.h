/* The names and threads that a filter keeps. Each is judged once, and looked up after that. */
#ifndef TD_FILTER_SELECTION_H
#define TD_FILTER_SELECTION_H

#include <tracedrop/filter.h>

#include "model/sink.h"

/* Patterns that have to match a whole text, with `*` for any part of it. */
typedef TD_VECTOR(const char *) td_patterns;

enum { TD_UNJUDGED, TD_REFUSED, TD_CHOSEN };

typedef struct td_selection {
  td_heap *heap;
  td_sink *sink;
  td_patterns names;
  td_patterns threads;
  td_string_cache name_verdicts;
  TD_VECTOR(uint8_t) track_verdicts;
  bool is_surveyed;
  td_map surveyed_threads; /* The chosen ones, by pid and tid. */
} td_selection;

bool td_filter_needs_thread_names(const td_filter *filter);

void td_selection_init(td_selection *selection, td_heap *heap, td_sink *sink, const td_filter *filter);

/* Chooses the threads now, by the names that they have at the end of an earlier pass. */
void td_selection_use_survey(td_selection *selection, const td_sink *surveyed);

/* Call before each batch. */
void td_selection_sync(td_selection *selection);

bool td_selection_judge_name(td_selection *selection, td_string name);
bool td_selection_judge_track(td_selection *selection, uint32_t track);

TD_INLINE bool td_selection_has_name(td_selection *selection, td_string name) {
  if (selection->names.count == 0) return true;
  uint32_t verdict = selection->name_verdicts.values.at[name];
  return verdict == TD_UNJUDGED ? td_selection_judge_name(selection, name) : verdict == TD_CHOSEN;
}

TD_INLINE bool td_selection_has_track(td_selection *selection, uint32_t track) {
  if (selection->threads.count == 0) return true;
  uint8_t verdict = selection->track_verdicts.at[track];
  return verdict == TD_UNJUDGED ? td_selection_judge_track(selection, track) : verdict == TD_CHOSEN;
}

#endif
