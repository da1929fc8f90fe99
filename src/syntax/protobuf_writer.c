#include "syntax/protobuf_writer.h"

TD_INLINE uint8_t *start_field(td_buffer *out, unsigned field, unsigned wire_type) {
  return td_store_varint(td_buffer_room(out, TD_PB_FIELD_ROOM), TD_PB_TAG(field, wire_type));
}

void td_pb_uint(td_buffer *out, unsigned field, uint64_t value) {
  td_buffer_commit(out, td_pb_put_uint(td_buffer_room(out, TD_PB_FIELD_ROOM), field, value));
}

void td_pb_fixed64(td_buffer *out, unsigned field, uint64_t value) {
  td_buffer_commit(out, td_store_u64(start_field(out, field, TD_PB_FIXED64), value));
}

void td_pb_double(td_buffer *out, unsigned field, double value) {
  td_buffer_commit(out, td_store_f64(start_field(out, field, TD_PB_FIXED64), value));
}

void td_pb_bytes(td_buffer *out, unsigned field, td_bytes value) {
  td_buffer_commit(out, td_store_varint(start_field(out, field, TD_PB_COUNTED), value.size));
  td_buffer_add(out, value);
}

size_t td_pb_open(td_buffer *out, unsigned field) {
  td_buffer_commit(out, td_pb_put_open(td_buffer_room(out, TD_PB_FIELD_ROOM), field));
  return out->size;
}

void td_pb_close(td_buffer *out, size_t opened) {
  size_t size = out->size - opened;
  if (TD_UNLIKELY(size >= 0x80)) {
    size_t more = td_highest_bit(size) / 7;
    td_buffer_room(out, more);
    memmove(out->data + opened + more, out->data + opened, size);
    out->size += more;
  }
  td_store_varint(out->data + opened - 1, size);
}
