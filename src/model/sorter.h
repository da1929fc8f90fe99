/* Supplies TD_ORDER_NESTED for slices that a format gives with no nesting: 'X' rows, 'B' and 'E' rows of
 * unknown depth, and async pairs. It holds them to the end of the trace, and then gives each track's in
 * order. A slice that overlaps another without fitting inside it goes to a spill track. */
#ifndef TD_MODEL_SORTER_H
#define TD_MODEL_SORTER_H

#include "model/pile.h"
#include "model/sink.h"

/* Producers round starts and durations separately, so a callee can seem to outlast its caller by this much.
 * It still nests: the time of its 'E' row is moved, and its `dur` is not. */
#define TD_NESTING_SLACK_NS 10

typedef struct td_sorter td_sorter;

td_sorter *td_sorter_new(td_heap *heap, td_sink *sink);

/* Takes the slices out of a sealed batch. Returns the other rows, in a batch that is valid until the next
 * call. */
const td_batch *td_sorter_take(td_sorter *sorter, const td_batch *batch);

/* After the last batch: the next part of what is held, or NULL when all has been given. */
const td_batch *td_sorter_drain(td_sorter *sorter);

/* Looks at a held slice, and says whether to keep it. */
typedef bool td_slice_judge(void *context, const td_piled *slice, const td_detail *detail);

/* Drops the held slices that `keep` turns down, and frees their memory. */
void td_sorter_thin(td_sorter *sorter, td_slice_judge *keep, void *context);

/* Shows every held slice to `look`, and keeps them all. */
void td_sorter_visit(td_sorter *sorter, td_slice_judge *look, void *context);

/* The memory that thinning could free. */
size_t td_sorter_bytes(const td_sorter *sorter);

#endif
