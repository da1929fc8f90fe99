/* Joins begins and ends that come in any order into slices, for the sorter. */
#ifndef TD_MODEL_PAIRING_H
#define TD_MODEL_PAIRING_H

#include "model/pile.h"

typedef struct td_pairing {
  td_tables *tables;
  td_details *details;
  void (*on_slice)(void *context, td_piled slice);
  void *context;
} td_pairing;

/* Empties `edges`, a pile of 'B', 'E', 'b' and 'e' rows, in time order. An end closes the latest open begin
 * of its thread, or for async ones of its category, name and id; an end with none is dropped. Begins that
 * stay open end at `*close_at`, or go back on the pile if that is NULL. */
void td_pair_edges(const td_pairing *pairing, td_pile *edges, const int64_t *close_at);

/* Fills `out` with the earlier args, less those that the later give again, and then the later. */
td_bytes td_join_args(td_buffer *out, td_bytes earlier, td_bytes later);

/* Tells apart the records that are linked by "id", "id2" and "scope". Only a global id2 reaches beyond its
 * process. */
uint64_t td_hash_id(td_bytes args, uint32_t process);

/* The same for one field. 0 if the record does not have it. */
uint64_t td_hash_field(td_bytes args, const char *key);

#endif
