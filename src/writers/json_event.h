/* Writes one row as a Trace Event object. */
#ifndef TD_WRITERS_JSON_EVENT_H
#define TD_WRITERS_JSON_EVENT_H

#include "model/rows.h"

void td_json_event(td_buffer *out, const td_tables *tables, const td_row *row, td_bytes args);

#endif
