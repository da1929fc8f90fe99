/* The kernel's trace as text, which Trace Event JSON carries in "systemTraceEvents":
 *
 *   surfaceflinger-598   (  598) [001] d..3  1043.531274: sched_switch: prev_comm=... ==> next_comm=...
 */
#ifndef TD_FORMATS_PERFETTO_SYSTRACE_H
#define TD_FORMATS_PERFETTO_SYSTRACE_H

#include "formats/format.h"

typedef struct td_systrace td_systrace;

td_systrace *td_systrace_new(td_heap *heap, td_sink *sink, const td_input *input);

/* Takes the next piece of the text, cut anywhere. */
void td_systrace_add(td_systrace *systrace, td_bytes piece, bool is_last);

/* Reads the whole lines that it has. With `is_end` it then gives all that it holds, and is used up. Returns
 * false if the batch filled up first. */
bool td_systrace_read(td_systrace *systrace, bool is_end);

#endif
