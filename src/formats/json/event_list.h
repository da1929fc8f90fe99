/* Reads a run of Trace Event objects into the sink, and finds its way back to them after damage. */
#ifndef TD_FORMATS_JSON_EVENT_LIST_H
#define TD_FORMATS_JSON_EVENT_LIST_H

#include "syntax/json_source.h"

typedef struct td_json_events {
  td_json_source *source;
  bool renumbers_threads; /* As binary formats do. */
  bool is_unproven;       /* Nothing says yet that this is a trace, so objects with no phase are skipped. */
  bool has_skipped_unproven;
  uint32_t inner_lists; /* Runs that append to one file each open an array, and need not close it. */
  bool is_lost;         /* Behind damage, and looking for the next event. */

  bool has_track; /* That of the last event with a number for both ids. */
  uint32_t track;
  int64_t pid;
  int64_t tid;
} td_json_events;

/* Reads up to the list's ']', and past it. Commas are optional, as in JSON Lines. */
td_json_pause td_json_read_events(td_json_events *events);

/* The track for a pair of ids. */
uint32_t td_json_track(td_json_events *events, td_id pid, td_id tid);

/* Steps over white space and commas. */
TD_INLINE const uint8_t *td_json_skip_separators(const uint8_t *at) {
  for (at = td_json_skip_space(at); *at == ',';) at = td_json_skip_space(at + 1);
  return at;
}

#endif
