/* Drops the args that a consumer will not look at, before anything holds them. */
#ifndef TD_MODEL_TRIMMING_H
#define TD_MODEL_TRIMMING_H

#include "model/rows.h"

/* Marks the slices in which Clang sums up its others. */
#define TD_SUMMARY_ARG "avg ms"

/* The top-level args to keep. Those that pairing and functions rest on are always among them. */
typedef struct td_arg_keys td_arg_keys;
td_arg_keys *td_arg_keys_new(td_heap *heap, const char *const *keys, uint32_t count);

void td_rows_trim_args(td_rows *rows, td_arg_keys *keys);

#endif
