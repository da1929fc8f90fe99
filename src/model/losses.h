/* Counts what an input holds and its events do not, under a name. `{.heap = heap}` has none. */
#ifndef TD_MODEL_LOSSES_H
#define TD_MODEL_LOSSES_H

#include <tracedrop/decoder.h>

#include "base/buffer.h"
#include "base/vector.h"

#define TD_STRAY_ENDS "ends with no begin"

typedef struct td_losses {
  td_heap *heap;
  TD_VECTOR(td_loss) list;
} td_losses;

/* `name` is a plural such as "context switches", and is copied. Only counting warns of nothing: whoever finds
 * events unreadable says so too, with the file and the offset. */
void td_losses_add(td_losses *losses, td_loss_kind kind, const char *name, uint64_t count);

uint64_t td_losses_count(const td_losses *losses, td_loss_kind kind, const char *name);

/* Appends those of a kind, as "context switches (12), frame images (1)". */
void td_losses_list(const td_losses *losses, td_loss_kind kind, td_buffer *text);

#endif
