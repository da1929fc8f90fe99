#include "base/buffer.h"

void td_buffer_grow(td_buffer *buffer, size_t room) {
  if (room > SIZE_MAX / 2 - TD_PADDING - 1) td_fail_out_of_memory(buffer->heap);
  size_t capacity = TD_MAX(buffer->size + room + 1, buffer->capacity + buffer->capacity / 2);
  buffer->data = td_resize(buffer->heap, buffer->data, capacity + TD_PADDING, 1);
  buffer->capacity = capacity;
}

void td_buffer_release(td_buffer *buffer) {
  td_free(buffer->heap, buffer->data);
  *buffer = (td_buffer){.heap = buffer->heap};
}

void td_buffer_drop(td_buffer *buffer, size_t count) {
  if (count == 0) return;
  buffer->size -= count;
  memmove(buffer->data, buffer->data + count, buffer->size);
}

void td_buffer_add(td_buffer *buffer, td_bytes bytes) {
  td_buffer_put(buffer, bytes);
}
