/* Ids and names for formats that know only threads, with 32 bits for a pid or a tid. */
#ifndef TD_WRITERS_TRACK_IDS_H
#define TD_WRITERS_TRACK_IDS_H

#include "model/tables.h"

typedef enum td_named { TD_NAMES_NOTHING, TD_NAMES_PROCESS, TD_NAMES_THREAD } td_named;

/* What a row gives a name to. The track in the tables gets that name too. */
td_named td_named_by(const td_batch *batch, uint32_t index);

/* The track's own ids where they fit. Other ids, and tracks that are no thread, get made-up ones. */
uint32_t td_output_pid(const td_tables *tables, uint32_t track);
uint32_t td_output_tid(const td_tables *tables, uint32_t track);

/* These replace the contents of `name`, and return them. With no name of its own, a track is called after an
 * id that was replaced, and otherwise nothing. */
td_bytes td_output_process_name(td_buffer *name, const td_tables *tables, uint32_t track);
td_bytes td_output_thread_name(td_buffer *name, const td_tables *tables, uint32_t track);

#endif
