/* Holds many similar runs of bytes compactly, and gives any of them back at the cost of its own length.
 *
 * Each is compressed alone, with LZ4, against a dictionary of earlier ones. So, unlike with blocks, the order
 * in which they are read does not matter. */
#ifndef TD_STORE_VAULT_H
#define TD_STORE_VAULT_H

#include "base/buffer.h"

typedef struct td_vault td_vault;
typedef uint32_t td_vault_ref;

td_vault *td_vault_new(td_heap *parent);
void td_vault_free(td_vault *vault);

/* Bytes that repeat recent ones get the same ref. */
td_vault_ref td_vault_put(td_vault *vault, td_bytes bytes);

/* Appends them to `out`. */
void td_vault_get(const td_vault *vault, td_vault_ref ref, td_buffer *out);

size_t td_vault_bytes(const td_vault *vault);

#endif
