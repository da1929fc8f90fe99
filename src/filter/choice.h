/* The names and threads that a filter keeps. Each is judged once, and looked up after that. Samples go
 * with the thread that they were taken of. */
#ifndef TD_FILTER_CHOICE_H
#define TD_FILTER_CHOICE_H

#include "filter/patterns.h"
#include "model/tables.h"

enum { TD_UNJUDGED, TD_REFUSED, TD_CHOSEN };

typedef struct td_choice {
  td_heap *heap;
  const td_tables *tables;
  td_name_rules names;
  td_patterns threads;
  td_string_cache name_verdicts;
  TD_VECTOR(uint8_t) track_verdicts;
  bool is_surveyed;
  td_map surveyed_threads; /* The chosen ones, by pid and tid. */
} td_choice;

bool td_filter_needs_thread_names(const td_filter *filter);

void td_choice_init(td_choice *choice, td_heap *heap, const td_tables *tables, const td_filter *filter);

/* Chooses the threads now, by the names that they have at the end of an earlier pass. */
void td_choice_use_survey(td_choice *choice, const td_tables *surveyed);

/* Call before each batch. */
void td_choice_sync(td_choice *choice);

bool td_choice_judge_name(td_choice *choice, td_string name);
bool td_choice_judge_track(td_choice *choice, uint32_t track);

TD_INLINE bool td_choice_has_name(td_choice *choice, td_string name) {
  if (!td_name_rules_exist(&choice->names)) return true;
  uint32_t verdict = choice->name_verdicts.values.at[name];
  return verdict == TD_UNJUDGED ? td_choice_judge_name(choice, name) : verdict == TD_CHOSEN;
}

TD_INLINE bool td_choice_has_track(td_choice *choice, uint32_t track) {
  if (choice->threads.count == 0) return true;
  uint8_t verdict = choice->track_verdicts.at[track];
  return verdict == TD_UNJUDGED ? td_choice_judge_track(choice, track) : verdict == TD_CHOSEN;
}

#endif
