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

typedef void td_drop_listener(void *context, uint32_t track, const td_detail *detail, int64_t dur);

/* Frees memory by dropping the slices shorter than `min_dur` that are held now. Tells `on_drop` of each. */
void td_sorter_thin(td_sorter *sorter, int64_t min_dur, td_drop_listener *on_drop, void *context);

/* Counts the held slices by duration: entry i gets those whose duration has i binary digits. */
void td_sorter_count_durations(td_sorter *sorter, uint64_t counts[64]);

#endif
