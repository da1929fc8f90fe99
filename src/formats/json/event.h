/* Reads one Trace Event object. What fits no column of a row is kept with the args, as a field. */
#ifndef TD_FORMATS_JSON_EVENT_H
#define TD_FORMATS_JSON_EVENT_H

#include "syntax/json_source.h"

/* No larger than it has to be: past 64 bytes, clearing it is a call out of the WebAssembly module. */
typedef struct td_json_record {
  int64_t ts;
  int64_t dur; /* Whatever the phase. */
  td_id pid;
  td_id tid;
  td_string name;
  td_string cat;
  uint8_t ph;
  uint8_t flags;
  bool has_phase; /* Even one that does not fit `ph`. */
  bool is_time_clamped : 1;
  bool has_bare_quotes : 1; /* In its name. */
  const uint8_t *odd_time;  /* Where the text has a time that is words, or beyond TD_MAX_TIME. */
} td_json_record;

/* Reads the object whose '{' is at the reader's position. Its args go to td_sink_args. Returns its last
 * token, or the fault that stopped it; or TD_JSON_ARRAY if it is no event, but has "traceEvents". */
td_json_token td_json_read_record(td_json_source *source, td_json_record *record);

/* Reads a pid or a tid from the last token. Returns false, and leaves it absent, if that is none. */
bool td_json_take_id(td_json_source *source, td_json_token token, td_id *id);

/* Reads the value of "args", which `token` starts, and adds to the row's `flags`. Returns likewise. */
td_json_token td_json_read_args(td_json_source *source, td_json_token token, uint8_t *flags);

#endif
