/* The ids that link records: the ends of an async span, the points of a flow, the values of a counter. */
#ifndef TD_MODEL_IDS_H
#define TD_MODEL_IDS_H

#include "model/args.h"
#include "model/tables.h"

/* Tells records apart by their "id", "id2" and "scope". An id holds in all of the recording of `track`; only
 * a local id2 is confined to its process. */
uint64_t td_hash_id(const td_tables *tables, uint32_t track, td_bytes args);

bool td_is_id_field(const td_arg *arg);

/* As td_hash_id, for one field. 0 if the record does not have it. */
uint64_t td_hash_field(td_bytes args, const char *key);

#endif
