/* A growing run of bytes. `{.heap = heap}` is an empty one. */
#ifndef TD_BASE_BUFFER_H
#define TD_BASE_BUFFER_H

#include "base/bytes.h"
#include "base/heap.h"

/* This many bytes behind a buffer's room can be read and overwritten, so wide loads and stores need no
 * loop for the tail. */
#define TD_PADDING 64

typedef struct td_buffer {
  uint8_t *data;
  size_t size;
  size_t capacity;
  td_heap *heap;
} td_buffer;

void td_buffer_grow(td_buffer *buffer, size_t room);
void td_buffer_release(td_buffer *buffer);

/* Removes the first `count` bytes. */
void td_buffer_drop(td_buffer *buffer, size_t count);

/* Space for `size` more bytes. Write there, then pass the end of what was written to td_buffer_commit. */
TD_INLINE uint8_t *td_buffer_room(td_buffer *buffer, size_t size) {
  if (TD_UNLIKELY(buffer->capacity - buffer->size <= size)) td_buffer_grow(buffer, size);
  return buffer->data + buffer->size;
}

TD_INLINE void td_buffer_commit(td_buffer *buffer, const uint8_t *end) {
  buffer->size = (size_t)(end - buffer->data);
}

TD_INLINE td_bytes td_buffer_bytes(const td_buffer *buffer) {
  return (td_bytes){buffer->data, buffer->size};
}

/* The bytes from `offset` on. */
TD_INLINE td_bytes td_buffer_from(const td_buffer *buffer, size_t offset) {
  td_bytes bytes = td_buffer_bytes(buffer);
  td_bytes_advance(&bytes, offset);
  return bytes;
}

void td_buffer_add(td_buffer *buffer, td_bytes bytes);

TD_INLINE void td_buffer_add_byte(td_buffer *buffer, uint8_t byte) {
  *td_buffer_room(buffer, 1) = byte;
  buffer->size++;
}

/* The inline form of td_buffer_add, for hot paths and for literals. */
TD_INLINE void td_buffer_put(td_buffer *buffer, td_bytes bytes) {
  td_buffer_commit(buffer, td_copy(td_buffer_room(buffer, bytes.size), bytes));
}

#define TD_PUT(buffer, literal) td_buffer_put(buffer, TD_LITERAL(literal))

#endif
