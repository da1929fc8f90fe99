/* Reads a run of Trace Event objects into the sink, and finds its way back to them after damage. */
#ifndef TD_FORMATS_JSON_EVENT_LIST_H
#define TD_FORMATS_JSON_EVENT_LIST_H

#include "formats/json/stack_samples.h"
#include "formats/v8/in_trace.h"

typedef struct td_json_events {
  td_json_source *source;
  bool renumbers_threads; /* As binary formats do. */
  bool is_unproven;       /* Nothing says yet that this is a trace, so objects with no phase are skipped. */
  bool has_skipped_unproven;
  uint32_t inner_lists; /* Runs that append to one file each open an array, and need not close it. */
  bool is_lost;         /* Behind damage, and looking for the next event. */
  size_t fault_ahead;   /* While lost, between two calls: from the reader's place to the last fault. */
  uint64_t lost_count;
  uint64_t mended_count;

  /* These take the events that hold samples. NULL lets those pass as they are. */
  td_v8_in_trace *v8;
  td_stack_samples *stacks;

  bool has_track; /* That of the last event with a number for both ids. */
  uint32_t track;
  int64_t pid;
  int64_t tid;
} td_json_events;

/* Reads up to the list's ']', and past it. Commas are optional, as in JSON Lines. */
td_json_pause td_json_read_events(td_json_events *events);

/* Tells how many events were lost or mended. Call it once, when no more will be read. */
void td_json_finish_events(const td_json_events *events);

/* The track for a pair of ids. */
uint32_t td_json_track(td_json_events *events, td_id pid, td_id tid);

#endif
