#include "model/trimming.h"

#include "model/ids.h"

#define MAX_KEYS_NOTED 256

struct td_arg_keys {
  TD_VECTOR(td_bytes) list;
  bool notes_keys;
  td_map noted;
};

td_arg_keys *td_arg_keys_new(td_heap *heap, const char *const *keys, uint32_t count) {
  static const char *const always[] = {"file", "line", TD_SUMMARY_ARG};
  td_arg_keys *all = TD_NEW(heap, td_arg_keys);
  all->notes_keys = count > 0;
  all->noted.heap = heap;
  for (size_t i = 0; i < TD_COUNT(always); i++) TD_PUSH(heap, &all->list, td_bytes_of(always[i]));
  for (uint32_t i = 0; i < count; i++)
    TD_PUSH(heap, &all->list, td_bytes_of(td_duplicate(heap, td_bytes_of(keys[i]))));
  return all;
}

/* The first arg of each name on a slice stays too, so that a mistaken key can be answered with those that
 * there are. */
static bool is_kept(td_arg_keys *keys, td_bytes key, bool is_of_slice) {
  if (keys->notes_keys && is_of_slice && keys->noted.count < MAX_KEYS_NOTED &&
      !td_map_get(&keys->noted, td_hash_bytes(key), 0)) {
    td_map_set(&keys->noted, td_hash_bytes(key), 0, 1);
    return true;
  }
  for (size_t i = 0; i < keys->list.count; i++) {
    if (td_bytes_equal(keys->list.at[i], key)) return true;
  }
  return false;
}

void td_rows_trim_args(td_rows *rows, td_arg_keys *keys) {
  td_batch *batch = &rows->batch;
  uint8_t *data = rows->args.data;
  size_t size = 0;
  size_t start = 0;
  uint32_t *ends = batch->args_offset + 1;
  for (uint32_t i = 0, count = rows->args.size > 0 ? batch->length : 0; i < count; i++) {
    size_t end = ends[i];
    ends[i] = (uint32_t)size;
    if (end == start) continue;
    bool is_trimmed = batch->ph[i] != 'M';
    if (is_trimmed && !keys->notes_keys && !td_is_slice_phase(batch->ph[i])) start = end;
    td_bytes rest = {data + start, end - start};
    for (td_arg arg; is_trimmed && rest.size > 0 && td_args_next(&rest, &arg);
         start = (size_t)(rest.data - data)) {
      td_args_skip(&rest, &arg);
      if (!td_is_id_field(&arg) && !is_kept(keys, arg.key, td_is_slice_phase(batch->ph[i]))) continue;
      size_t length = (size_t)(rest.data - data) - start;
      memmove(data + size, data + start, length);
      size += length;
    }
    if (size != start && start < end) memmove(data + size, data + start, end - start);
    ends[i] = (uint32_t)(size += end - start);
    start = end;
  }
  rows->args.size = size;
}
