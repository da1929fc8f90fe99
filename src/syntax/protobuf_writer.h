/* Appends the fields of Protocol Buffers messages. */
#ifndef TD_SYNTAX_PROTOBUF_WRITER_H
#define TD_SYNTAX_PROTOBUF_WRITER_H

#include "base/buffer.h"
#include "syntax/protobuf.h"

/* For a field's tag and a varint or fixed value. */
#define TD_PB_FIELD_ROOM 12

/* The inline form of td_pb_uint, for the fields that every event has. */
TD_INLINE uint8_t *td_pb_put_uint(uint8_t *to, unsigned field, uint64_t value) {
  return td_store_varint(td_store_varint(to, TD_PB_TAG(field, TD_PB_VARINT)), value);
}

/* The same for td_pb_open. It leaves one byte for the size, which is enough for most messages. */
TD_INLINE uint8_t *td_pb_put_open(uint8_t *to, unsigned field) {
  return td_store_varint(to, TD_PB_TAG(field, TD_PB_COUNTED)) + 1;
}

void td_pb_uint(td_buffer *out, unsigned field, uint64_t value);
void td_pb_fixed64(td_buffer *out, unsigned field, uint64_t value);
void td_pb_double(td_buffer *out, unsigned field, double value);
void td_pb_bytes(td_buffer *out, unsigned field, td_bytes value);

/* Starts an inner message, and returns what td_pb_close takes once its fields are written. */
size_t td_pb_open(td_buffer *out, unsigned field);
void td_pb_close(td_buffer *out, size_t opened);

#endif
