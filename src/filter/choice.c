#include "filter/choice.h"

#include "base/decimal.h"

static bool is_tid(const char *thread) {
  thread += *thread == '-';
  size_t digits = 0;
  while (thread[digits] >= '0' && thread[digits] <= '9') digits++;
  return digits > 0 && !thread[digits];
}

/* "*" passes everything, also what is on no thread. */
static uint32_t count_threads(const td_filter *filter) {
  for (uint32_t i = 0; i < filter->thread_count; i++) {
    if (strcmp(filter->threads[i], "*") == 0) return 0;
  }
  return filter->thread_count;
}

bool td_filter_needs_thread_names(const td_filter *filter) {
  for (uint32_t i = 0, count = count_threads(filter); i < count; i++) {
    if (!is_tid(filter->threads[i])) return true;
  }
  return false;
}

void td_choice_init(td_choice *choice, td_heap *heap, const td_tables *tables, const td_filter *filter) {
  *choice = (td_choice){.heap = heap, .tables = tables, .surveyed_threads = {.heap = heap}};
  choice->names = td_name_rules_of(heap, filter);
  for (uint32_t i = 0, count = count_threads(filter); i < count; i++)
    TD_PUSH(heap, &choice->threads, td_duplicate(heap, td_bytes_of(filter->threads[i])));
}

static bool is_thread(const char *wanted, const td_tables *tables, uint32_t index) {
  const td_track *track = &tables->tracks.at[index];
  const td_track_traits *traits = &tables->traits.at[index];
  if (track->kind != TD_TRACK_THREAD) return false;
  if (track->tid.text && td_pattern_matches(wanted, td_tables_string(tables, track->tid.text))) return true;
  if (!is_tid(wanted)) return td_pattern_matches(wanted, td_tables_string(tables, track->name));
  uint8_t id[TD_NUMBER_ROOM];
  return td_pattern_matches(wanted, td_bytes_between(id, td_format_int(id, track->tid.number))) ||
         (traits->is_renumbered &&
          td_pattern_matches(wanted, td_bytes_between(id, td_format_uint(id, traits->true_id))));
}

static bool is_any_thread(const td_patterns *threads, const td_tables *tables, uint32_t track) {
  uint32_t sampled = tables->traits.at[track].sampled;
  for (size_t i = 0; i < threads->count; i++) {
    if (is_thread(threads->at[i], tables, track) ||
        (sampled && is_thread(threads->at[i], tables, sampled - 1)))
      return true;
  }
  return false;
}

void td_choice_use_survey(td_choice *choice, const td_tables *surveyed) {
  choice->is_surveyed = true;
  for (uint32_t i = 0; i < surveyed->tracks.count; i++) {
    const td_track *track = &surveyed->tracks.at[i];
    if (is_any_thread(&choice->threads, surveyed, i))
      td_map_set(&choice->surveyed_threads, (uint64_t)track->pid.number, (uint64_t)track->tid.number, 1);
  }
}

void td_choice_sync(td_choice *choice) {
  const td_tables *tables = choice->tables;
  td_string_cache_sync(&choice->name_verdicts, choice->heap, &tables->strings);
  TD_COVER(choice->heap, &choice->track_verdicts, tables->tracks.count);
}

bool td_choice_judge_name(td_choice *choice, td_string name) {
  bool is_chosen = td_name_passes(&choice->names, td_tables_string(choice->tables, name));
  choice->name_verdicts.values.at[name] = is_chosen ? TD_CHOSEN : TD_REFUSED;
  return is_chosen;
}

bool td_choice_judge_track(td_choice *choice, uint32_t index) {
  const td_track *track = &choice->tables->tracks.at[index];
  bool is_chosen = track->kind == TD_TRACK_THREAD;
  if (choice->is_surveyed) {
    is_chosen &=
        td_map_get(&choice->surveyed_threads, (uint64_t)track->pid.number, (uint64_t)track->tid.number) != 0;
  } else {
    is_chosen &= is_any_thread(&choice->threads, choice->tables, index);
  }
  choice->track_verdicts.at[index] = is_chosen ? TD_CHOSEN : TD_REFUSED;
  return is_chosen;
}
