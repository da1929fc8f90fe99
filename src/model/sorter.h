/* Supplies TD_ORDER_NESTED for slices that come with no nesting: the 'X' and 'b' rows of TD_PAIRS_JOINED.
 *
 * Each track's slices go on a pile until the trace is over. They come off it by start, the longest first, so
 * that every slice follows those around it. It is then opened in the first lane in which it fits: there, what
 * has ended by its start is closed, and what stays open has to last at least as long. The first lane is the
 * track itself, and each further one a spill track.
 *
 *   a [0, 10)  b [2, 6)  c [8, 12)    the track: B a, B b, E b, E a    a spill track: B c, E c
 *
 * Async spans go to a track of their process and category, unless the format has given them one, and nest
 * only with others of their id. */
#ifndef TD_MODEL_SORTER_H
#define TD_MODEL_SORTER_H

#include "model/args.h"
#include "model/clock.h"
#include "model/pile.h"

typedef struct td_sorter td_sorter;

td_sorter *td_sorter_new(td_heap *heap, td_tables *tables);

/* From now on, an async span that leaves its thread gets the field "tid". */
void td_sorter_keep_threads(td_sorter *sorter);

/* Takes the slices out of a batch. Returns the other rows, in a batch that is valid until the next
 * call. */
const td_batch *td_sorter_take(td_sorter *sorter, const td_batch *batch);

/* After the last batch: the next part of what is held, or NULL when all has been given. */
const td_batch *td_sorter_drain(td_sorter *sorter);

/* Looks at a held slice, and says whether to keep it. */
typedef bool td_slice_judge(void *context, const td_piled *slice, const td_detail *detail);

/* Adds the detail of a slice that stays to `to`. */
typedef td_detail_ref td_slice_mover(void *context, td_details *to, const td_piled *slice,
                                     const td_detail *detail);

/* Drops the held slices that `keep` turns down, and frees their memory. */
void td_sorter_thin(td_sorter *sorter, td_slice_judge *keep, td_slice_mover *move, void *context);

/* Shows every held slice to `look`, and keeps them all. */
void td_sorter_visit(td_sorter *sorter, td_slice_judge *look, void *context);

/* The memory that thinning could free. */
size_t td_sorter_bytes(const td_sorter *sorter);
size_t td_sorter_arg_bytes(const td_sorter *sorter);

#endif
