/* The reader of protobuf fields, on what the writer makes and on what no writer should. */
#include "syntax/protobuf.h"

#include "c/check.h"
#include "c/random.h"
#include "syntax/protobuf_writer.h"

enum { FIELDS = 200 };

static td_pb_fault fault_of(td_bytes message) {
  td_pb_reader reader = td_pb_read(message);
  for (td_pb_field field; td_pb_next(&reader, &field);) continue;
  return reader.fault;
}

/* Wherever a message is cut, the fields before the cut are read and the reader stops at the next. */
static void test_every_cut(void *heap) {
  static const uint8_t filler[300] = {0};
  td_buffer out = {.heap = heap};
  td_pb_field written[FIELDS];
  size_t ends[FIELDS + 1] = {0};
  uint64_t state = 1;
  for (size_t i = 0; i < FIELDS; i++) {
    unsigned number = 1 + (unsigned)(next_random(&state) % 3000);
    uint64_t value = (uint64_t)next_random(&state) >> i % 64;
    size_t wire_type = i % 3;
    if (wire_type == TD_PB_VARINT) td_pb_uint(&out, number, value);
    if (wire_type == TD_PB_FIXED64) td_pb_fixed64(&out, number, value);
    if (wire_type == TD_PB_COUNTED) td_pb_bytes(&out, number, (td_bytes){filler, value %= sizeof filler});
    written[i] = (td_pb_field){.tag = TD_PB_TAG(number, wire_type), .value = value};
    ends[i + 1] = out.size;
  }
  for (size_t size = 0; size <= out.size; size++) {
    td_pb_reader reader = td_pb_read((td_bytes){out.data, size});
    size_t count = 0;
    for (td_pb_field field; td_pb_next(&reader, &field); count++)
      CHECK(field.tag == written[count].tag && field.value == written[count].value);
    CHECK(reader.at == out.data + ends[count] && (count == FIELDS || ends[count + 1] > size));
    CHECK(reader.fault == (ends[count] == size ? TD_PB_SOUND : TD_PB_CUT));
  }
}

static void test_repeats_in_both_forms(void) {
  td_pb_reader reader =
      td_pb_read(TD_LITERAL("\x08\x01\x0a\x83\x80\x80\x00\x02\xac\x02\x0d\x09\0\0\0\x08\x04"));
  uint64_t digits = 0;
  for (td_pb_field field; td_pb_next(&reader, &field);) {
    if (!td_pb_has_varints(&field, 1)) continue;
    td_pb_reader list = td_pb_read(field.bytes);
    for (uint64_t value; td_pb_next_varint(&list, &value);) digits = digits * 1000 + value;
  }
  CHECK(!reader.fault && digits == 1002300004);
}

static void test_faults(void) {
  CHECK(fault_of((td_bytes){0}) == TD_PB_SOUND);
  CHECK(fault_of(TD_LITERAL("\x08\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01")) == TD_PB_SOUND);
  CHECK(fault_of(TD_LITERAL("\x08\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff")) == TD_PB_INVALID);
  CHECK(fault_of(TD_LITERAL("\x0a\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01")) == TD_PB_CUT);
  CHECK(fault_of(TD_LITERAL("\x88\x80\x80\x80\x10\x01")) == TD_PB_INVALID);
  CHECK(fault_of(TD_LITERAL("\x02\x00")) == TD_PB_INVALID);
  CHECK(fault_of(TD_LITERAL("\x0b\x0c")) == TD_PB_INVALID);
}

int main(void) {
  td_heap *heap = td_heap_new(NULL);
  CHECK(td_guard(heap, test_every_cut, heap));
  td_heap_destroy(heap);
  test_repeats_in_both_forms();
  test_faults();
  return 0;
}
