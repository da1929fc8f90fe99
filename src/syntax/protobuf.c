#include "syntax/protobuf.h"

bool td_pb_gather(td_bytes message, td_pb_field *fields, size_t count) {
  for (size_t i = 0; i < count; i++) fields[i] = (td_pb_field){0};
  td_pb_reader reader = td_pb_read(message);
  for (td_pb_field field; td_pb_next(&reader, &field);) {
    if (TD_PB_NUMBER(field.tag) < count) fields[TD_PB_NUMBER(field.tag)] = field;
  }
  return !reader.fault;
}
