/* Reads the fields of a Protocol Buffers message. It never reads outside the bytes that it is given.
 *
 *   td_pb_reader reader = td_pb_read(message);
 *   for (td_pb_field field; td_pb_next(&reader, &field);) {
 *     if (field.tag == TD_PB_TAG(1, TD_PB_VARINT)) id = field.value;
 *   }
 *   if (reader.fault) ...
 *
 * Comparing whole tags passes over unknown fields, and over known ones of the wrong wire type. */
#ifndef TD_SYNTAX_PROTOBUF_H
#define TD_SYNTAX_PROTOBUF_H

#include "base/bytes.h"
#include "base/varint.h"

enum { TD_PB_VARINT = 0, TD_PB_FIXED64 = 1, TD_PB_COUNTED = 2, TD_PB_FIXED32 = 5 };

#define TD_PB_TAG(number, wire_type) ((uint32_t)(number) << 3 | (uint32_t)(wire_type))
#define TD_PB_NUMBER(tag) ((tag) >> 3)
#define TD_PB_WIRE_TYPE(tag) ((tag)&7)

typedef enum td_pb_fault {
  TD_PB_SOUND,
  TD_PB_CUT,    /* More bytes could complete the field. Inside a whole message, that is damage too. */
  TD_PB_INVALID /* Field 0, a group, an unknown wire type, or a varint of more than ten bytes. */
} td_pb_fault;

typedef struct td_pb_reader {
  const uint8_t *at; /* After a fault, the start of the field that has it. */
  const uint8_t *end;
  td_pb_fault fault;
} td_pb_reader;

typedef struct td_pb_field {
  uint32_t tag;
  uint64_t value; /* The number, its bits if it is fixed, or the stated length. */
  td_bytes bytes; /* What follows the tag and any length. */
} td_pb_field;

TD_INLINE td_pb_reader td_pb_read(td_bytes message) {
  return (td_pb_reader){message.data, message.size ? message.data + message.size : message.data, TD_PB_SOUND};
}

/* Moves `*at` only if the varint is sound. Padding is allowed, and bits beyond 64 are dropped. */
TD_INLINE td_pb_fault td_pb_take_varint(const uint8_t **at, const uint8_t *end, uint64_t *value) {
  const uint8_t *next = *at;
  if (TD_UNLIKELY(next == end)) return TD_PB_CUT;
  uint64_t byte = *next++;
  if (byte < 0x80) {
    *at = next;
    *value = byte;
    return TD_PB_SOUND;
  }
  uint64_t sum = byte & 0x7f;
  for (unsigned shift = 7; byte >= 0x80; shift += 7) {
    if (TD_UNLIKELY(shift == 7 * TD_MAX_VARINT_BYTES)) return TD_PB_INVALID;
    if (TD_UNLIKELY(next == end)) return TD_PB_CUT;
    byte = *next++;
    sum |= (byte & 0x7f) << shift;
  }
  *at = next;
  *value = sum;
  return TD_PB_SOUND;
}

TD_INLINE td_pb_fault td_pb_take_field(const uint8_t *at, const uint8_t *end, td_pb_field *field) {
  uint64_t tag;
  td_pb_fault fault = td_pb_take_varint(&at, end, &tag);
  if (TD_UNLIKELY(fault)) return fault;
  if (TD_UNLIKELY(TD_PB_NUMBER(tag) == 0 || tag > UINT32_MAX)) return TD_PB_INVALID;
  field->tag = (uint32_t)tag;
  const uint8_t *start = at;
  unsigned wire_type = TD_PB_WIRE_TYPE(field->tag);
  if (wire_type == TD_PB_VARINT || wire_type == TD_PB_COUNTED) {
    fault = td_pb_take_varint(&at, end, &field->value);
    if (TD_UNLIKELY(fault)) return fault;
    if (wire_type == TD_PB_COUNTED) {
      field->bytes = td_bytes_between(at, end);
      if (TD_UNLIKELY(field->value > field->bytes.size)) return TD_PB_CUT;
      field->bytes.size = (size_t)field->value;
    } else {
      field->bytes = td_bytes_between(start, at);
    }
    return TD_PB_SOUND;
  }
  if (TD_UNLIKELY(wire_type != TD_PB_FIXED64 && wire_type != TD_PB_FIXED32)) return TD_PB_INVALID;
  size_t size = wire_type == TD_PB_FIXED64 ? 8 : 4;
  if (TD_UNLIKELY((size_t)(end - at) < size)) return TD_PB_CUT;
  field->value = size == 8 ? td_load_u64(at) : td_load_u32(at);
  field->bytes = (td_bytes){at, size};
  return TD_PB_SOUND;
}

/* Returns false at the end and at a fault. A field that is cut has as much as is there, and 0 for the rest:
 * a sniffer can look into its `bytes`, and a format can wait for its `value`. */
TD_INLINE bool td_pb_next(td_pb_reader *reader, td_pb_field *field) {
  *field = (td_pb_field){0};
  if (reader->at == reader->end) return false;
  reader->fault = td_pb_take_field(reader->at, reader->end, field);
  if (TD_UNLIKELY(reader->fault)) return false;
  reader->at = field->bytes.data + field->bytes.size;
  return true;
}

/* Takes the next field if it is a sound varint of that number, which is below 16. Asking for fields in the
 * order that writers mostly have is several times as quick as td_pb_next. */
TD_INLINE bool td_pb_take_uint(td_pb_reader *reader, unsigned number, uint64_t *value) {
  if (reader->end - reader->at < 2 || reader->at[0] != TD_PB_TAG(number, TD_PB_VARINT)) return false;
  const uint8_t *at = reader->at + 1;
  if (TD_UNLIKELY(td_pb_take_varint(&at, reader->end, value))) return false;
  reader->at = at;
  return true;
}

/* The same for a field with a length. */
TD_INLINE bool td_pb_take_bytes(td_pb_reader *reader, unsigned number, td_bytes *bytes) {
  if (reader->end - reader->at < 2 || reader->at[0] != TD_PB_TAG(number, TD_PB_COUNTED)) return false;
  const uint8_t *at = reader->at + 1;
  uint64_t size;
  if (TD_UNLIKELY(td_pb_take_varint(&at, reader->end, &size) || size > (size_t)(reader->end - at)))
    return false;
  *bytes = (td_bytes){at, (size_t)size};
  reader->at = at + size;
  return true;
}

/* Takes the next of a repeated field's varints, from td_pb_read(field.bytes). That serves for both forms:
 * the bytes of an unpacked field are a packed list of one. */
TD_INLINE bool td_pb_next_varint(td_pb_reader *reader, uint64_t *value) {
  if (reader->at == reader->end) return false;
  reader->fault = td_pb_take_varint(&reader->at, reader->end, value);
  return !reader->fault;
}

/* The same for fixed numbers of 64 bits. */
TD_INLINE bool td_pb_next_fixed64(td_pb_reader *reader, uint64_t *value) {
  if (reader->end - reader->at < 8) return false;
  *value = td_load_u64(reader->at);
  reader->at += 8;
  return true;
}

/* Puts the last field of each number below `count` at that index, and zeros where there is none. Returns
 * false at a fault. */
bool td_pb_gather(td_bytes message, td_pb_field *fields, size_t count);

#define TD_PB_GATHER(message, array) td_pb_gather(message, array, TD_COUNT(array))

/* Whether `field` is `number` in either form of a repeated varint. */
TD_INLINE bool td_pb_has_varints(const td_pb_field *field, unsigned number) {
  return (field->tag | TD_PB_COUNTED) == TD_PB_TAG(number, TD_PB_COUNTED);
}

#endif
