/* The CPU profiles that Trace Event JSON holds: "Profile" and "ProfileChunk" events, or a whole "CpuProfile".
 */
#ifndef TD_FORMATS_V8_IN_TRACE_H
#define TD_FORMATS_V8_IN_TRACE_H

#include "syntax/json_source.h"

typedef struct td_v8_in_trace td_v8_in_trace;

td_v8_in_trace *td_v8_in_trace_new(td_heap *heap, td_json_source *source);

/* Takes in an event that has just been read, if it is one of those. Its text starts at `start`, and its args
 * are in td_sink_args. */
bool td_v8_in_trace_take(td_v8_in_trace *trace, const td_row *event, const uint8_t *start);

/* Adds the samples, and binds them. */
void td_v8_in_trace_finish(td_v8_in_trace *trace);

#endif
