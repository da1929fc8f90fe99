/* Writes rows as Trace Event objects. The text of each name, track and site is made once, and then copied. */
#ifndef TD_WRITERS_JSON_EVENT_H
#define TD_WRITERS_JSON_EVENT_H

#include "model/rows.h"

/* `{.texts = {.heap = heap}}` is a new one. The vectors hold offsets into `texts`, or 0. */
typedef struct td_json_events {
  const td_tables *tables;
  td_buffer texts; /* Each is a u32 size and that many bytes. */
  td_string_cache strings;
  TD_VECTOR(uint32_t) tracks;
  TD_VECTOR(uint32_t) sites;
} td_json_events;

/* Call whenever the tables may have changed. */
void td_json_events_sync(td_json_events *events, const td_tables *tables);

void td_json_event(td_json_events *events, td_buffer *out, const td_batch *batch, uint32_t index);

/* Appends the "args" object alone. `args` lies in a td_buffer. Returns whether it has fields too. */
bool td_json_args(td_json_events *events, td_buffer *out, uint32_t site, td_bytes args);

#endif
