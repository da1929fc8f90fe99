#include "filter/selection.h"

#include "base/decimal.h"

static bool is_tid(const char *thread) {
  thread += *thread == '-';
  size_t digits = 0;
  while (thread[digits] >= '0' && thread[digits] <= '9') digits++;
  return digits > 0 && !thread[digits];
}

bool td_filter_needs_thread_names(const td_filter *filter) {
  for (uint32_t i = 0; i < filter->thread_count; i++) {
    if (!is_tid(filter->threads[i])) return true;
  }
  return false;
}

/* Only the last `*` is ever tried again: whatever an earlier one could take, that one can take instead. */
static bool matches(const char *pattern, td_bytes text) {
  const char *after_star = NULL;
  size_t star_end = 0;
  for (size_t at = 0; at < text.size;) {
    if (*pattern == '*') {
      after_star = ++pattern;
      star_end = at;
    } else if (*pattern && (uint8_t)*pattern == text.data[at]) {
      pattern++;
      at++;
    } else if (after_star) {
      pattern = after_star;
      at = ++star_end;
    } else {
      return false;
    }
  }
  while (*pattern == '*') pattern++;
  return !*pattern;
}

static const char *whole_name_pattern(td_heap *heap, td_bytes part) {
  bool is_at_start = td_starts_with(part, TD_LITERAL("^"));
  bool is_at_end = td_ends_with(part, TD_LITERAL("$"));
  td_buffer pattern = {.heap = heap};
  td_buffer_add(&pattern, (td_bytes){(const uint8_t *)"*", !is_at_start});
  td_buffer_add(&pattern, td_bytes_between(part.data + is_at_start, part.data + part.size - is_at_end));
  td_buffer_add(&pattern, is_at_end ? TD_LITERAL("\0") : TD_LITERAL("*\0"));
  return (const char *)pattern.data;
}

void td_selection_init(td_selection *selection, td_heap *heap, td_sink *sink, const td_filter *filter) {
  *selection = (td_selection){.heap = heap, .sink = sink, .surveyed_threads = {.heap = heap}};
  for (uint32_t i = 0; i < filter->name_count; i++)
    TD_PUSH(heap, &selection->names, whole_name_pattern(heap, td_bytes_of(filter->names[i])));
  for (uint32_t i = 0; i < filter->thread_count; i++)
    TD_PUSH(heap, &selection->threads, td_duplicate(heap, td_bytes_of(filter->threads[i])));
}

static bool is_thread(const char *wanted, const td_sink *sink, uint32_t index) {
  const td_track *track = &sink->tables.tracks.at[index];
  if (track->kind != TD_TRACK_THREAD) return false;
  if (track->tid.text && matches(wanted, td_tables_string(&sink->tables, track->tid.text))) return true;
  if (!is_tid(wanted)) return track->name && matches(wanted, td_tables_string(&sink->tables, track->name));
  const td_track_state *state = index < sink->track_states.count ? &sink->track_states.at[index] : NULL;
  uint8_t id[TD_NUMBER_ROOM];
  return matches(wanted, td_bytes_between(id, td_format_int(id, track->tid.number))) ||
         (state && state->is_renumbered &&
          matches(wanted, td_bytes_between(id, td_format_uint(id, state->true_id))));
}

static bool is_any_thread(const td_patterns *threads, const td_sink *sink, uint32_t track) {
  for (size_t i = 0; i < threads->count; i++) {
    if (is_thread(threads->at[i], sink, track)) return true;
  }
  return false;
}

void td_selection_use_survey(td_selection *selection, const td_sink *surveyed) {
  selection->is_surveyed = true;
  for (uint32_t i = 0; i < surveyed->tables.tracks.count; i++) {
    const td_track *track = &surveyed->tables.tracks.at[i];
    if (is_any_thread(&selection->threads, surveyed, i))
      td_map_set(&selection->surveyed_threads, (uint64_t)track->pid.number, (uint64_t)track->tid.number, 1);
  }
}

void td_selection_sync(td_selection *selection) {
  const td_tables *tables = &selection->sink->tables;
  td_string_cache_sync(&selection->name_verdicts, selection->heap, &tables->strings);
  TD_COVER(selection->heap, &selection->track_verdicts, tables->tracks.count);
}

bool td_selection_judge_name(td_selection *selection, td_string name) {
  bool is_chosen = false;
  for (size_t i = 0; !is_chosen && i < selection->names.count; i++)
    is_chosen = matches(selection->names.at[i], td_tables_string(&selection->sink->tables, name));
  selection->name_verdicts.values.at[name] = is_chosen ? TD_CHOSEN : TD_REFUSED;
  return is_chosen;
}

bool td_selection_judge_track(td_selection *selection, uint32_t index) {
  const td_track *track = &selection->sink->tables.tracks.at[index];
  bool is_chosen = track->kind == TD_TRACK_THREAD;
  if (selection->is_surveyed) {
    is_chosen &= td_map_get(&selection->surveyed_threads, (uint64_t)track->pid.number,
                            (uint64_t)track->tid.number) != 0;
  } else {
    is_chosen &= is_any_thread(&selection->threads, selection->sink, index);
  }
  selection->track_verdicts.at[index] = is_chosen ? TD_CHOSEN : TD_REFUSED;
  return is_chosen;
}
