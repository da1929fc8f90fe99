/* Reads one Trace Event object. What fits no column of a row is kept with the args, as a field. */
#ifndef TD_FORMATS_JSON_EVENT_H
#define TD_FORMATS_JSON_EVENT_H

#include "formats/json/source.h"

typedef struct td_json_record {
  td_row row; /* With no track yet, and with a `dur` whatever its phase. */
  td_id pid;
  td_id tid;
  bool has_phase;
  const uint8_t *clamped_time; /* Where the text has a time beyond TD_MAX_TIME, if it does. */
} td_json_record;

/* Reads the object whose '{' is at the reader's position. Its args go to td_sink_args. Returns its last
 * token, or the fault that stopped it. */
td_json_token td_json_read_record(td_json_source *source, td_json_record *record);

/* Reads the value of "args", which `token` starts, and adds to the row's `flags`. Returns likewise. */
td_json_token td_json_read_args(td_json_source *source, td_json_token token, uint8_t *flags);

#endif
