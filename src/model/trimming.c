#include "model/trimming.h"

#include "model/args.h"

struct td_arg_keys {
  TD_VECTOR(td_bytes) list;
};

td_arg_keys *td_arg_keys_new(td_heap *heap, const char *const *keys, uint32_t count) {
  static const char *const always[] = {"id", "id2", "scope", "file", "line", TD_SUMMARY_ARG};
  td_arg_keys *all = TD_NEW(heap, td_arg_keys);
  for (size_t i = 0; i < TD_COUNT(always); i++) TD_PUSH(heap, &all->list, td_bytes_of(always[i]));
  for (uint32_t i = 0; i < count; i++)
    TD_PUSH(heap, &all->list, td_bytes_of(td_duplicate(heap, td_bytes_of(keys[i]))));
  return all;
}

static bool is_kept(const td_arg_keys *keys, td_bytes key) {
  for (size_t i = 0; i < keys->list.count; i++) {
    if (td_bytes_equal(keys->list.at[i], key)) return true;
  }
  return false;
}

void td_rows_trim_args(td_rows *rows, const td_arg_keys *keys) {
  td_batch *batch = &rows->batch;
  uint8_t *data = rows->args.data;
  size_t size = 0;
  size_t start = 0;
  for (uint32_t i = 0; i < batch->length; i++) {
    size_t end = batch->args_offset[i + 1];
    td_bytes rest = {data + start, end - start};
    bool is_held = batch->depth[i] < 0 && td_is_slice_phase(batch->ph[i]);
    for (td_arg arg; is_held && rest.size > 0 && td_args_next(&rest, &arg);
         start = (size_t)(rest.data - data)) {
      td_args_skip(&rest, &arg);
      if (!is_kept(keys, arg.key)) continue;
      size_t length = (size_t)(rest.data - data) - start;
      memmove(data + size, data + start, length);
      size += length;
    }
    if (size != start) memmove(data + size, data + start, end - start);
    batch->args_offset[i + 1] = (uint32_t)(size += end - start);
    start = end;
  }
  rows->args.size = size;
}
