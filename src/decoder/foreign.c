#include "decoder/foreign.h"

#define MARSHAL_REF_FLAG 0x80
#define TAR_MAGIC_AT 257

bool td_is_cprofile(td_bytes head) {
  if (head.size < 3 || (head.data[0] & ~MARSHAL_REF_FLAG) != '{') return false;
  /* The first key is a tuple of three: file, line and function. */
  int tuple = head.data[1] & ~MARSHAL_REF_FLAG;
  return (tuple == ')' || tuple == '(') && head.data[2] == 3;
}

static bool take_varint(td_bytes *bytes, uint64_t *value) {
  *value = 0;
  for (unsigned shift = 0; shift < 64 && bytes->size > 0; shift += 7) {
    uint8_t byte = bytes->data[0];
    td_bytes_advance(bytes, 1);
    *value |= (uint64_t)(byte & 0x7f) << shift;
    if (byte < 0x80) return true;
  }
  return false;
}

/* The numbers of the protobuf fields that `head` starts with, as bits; 0 if it is not protobuf. The
 * contents of the first field that has any go to `first`. */
static uint64_t protobuf_fields(td_bytes head, td_bytes *first) {
  uint64_t fields = 0;
  for (uint64_t tag, value; take_varint(&head, &tag) && take_varint(&head, &value);) {
    if (tag >> 3 == 0 || ((tag & 7) != 0 && (tag & 7) != 2)) return 0;
    fields |= UINT64_C(1) << TD_MIN(tag >> 3, 63);
    size_t size = (tag & 7) == 2 ? (size_t)TD_MIN(value, head.size) : 0;
    if (!first->data && size > 0) *first = (td_bytes){head.data, size};
    td_bytes_advance(&head, size);
  }
  return fields;
}

/* Its first field is a plane, which has a name such as "/host:CPU" where a Perfetto packet has a message. */
static bool is_xplane(td_bytes head) {
  td_bytes plane = {0};
  td_bytes name = {0};
  protobuf_fields(head, &plane);
  protobuf_fields(plane, &name);
  return td_starts_with(name, TD_LITERAL("/host:")) || td_starts_with(name, TD_LITERAL("/device:")) ||
         td_bytes_equal(name, TD_LITERAL("Task Environment"));
}

static const char *describe_protobuf(td_bytes head) {
  if (is_xplane(head))
    return "this is an XLA profile of TensorFlow or JAX; open it with XProf, or open the .trace.json.gz "
           "beside it";
  enum { FIELD_1 = 1 << 1, VALUE_TYPE_FIELDS = 0x6 };
  td_bytes first = {0};
  td_bytes unused = {0};
  uint64_t fields = protobuf_fields(head, &first);
  uint64_t inner = protobuf_fields(first, &unused);
  if (fields == FIELD_1 && (inner & ~(uint64_t)VALUE_TYPE_FIELDS))
    return "this is a Perfetto protobuf trace; open it at ui.perfetto.dev";
  return NULL;
}

const char *td_describe_foreign(td_bytes head) {
  static const struct {
    uint16_t offset;
    const char *magic;
    const char *description;
  } known[] = {
      {0,
       "\xfd"
       "7zXZ",
       "this is an xz file; unpack it with `xz -d` first"},
      {0, "BZh", "this is a bzip2 file; unpack it with `bzip2 -d` first"},
      {0, "7z\xbc\xaf\x27\x1c", "this is a 7-Zip archive; unpack it first"},
      {0, "\x02\x21\x4c\x18", "this is an LZ4 file in the legacy layout; unpack it with `lz4 -d` first"},
      {0, "PERFILE2",
       "this is a perf.data file; open it with `perf report`, or make it readable here with `perf data "
       "convert --to-ctf DIR`"},
      {0, "\x17\x08\x44tracing",
       "this is a trace-cmd recording; open it with KernelShark or `trace-cmd report`"},
      {0,
       "\x7f"
       "ELF",
       "this is a program, not a trace"},
      {0, "{\"snapshot\":{\"meta\"",
       "this is a heap snapshot of V8; open it in Chrome's DevTools, or record a sampled one with `node "
       "--heap-prof`"},
      {0, "PK\x03\x04", "this is a zip archive; pass the files in it, or give it to decode()"},
      {TAR_MAGIC_AT, "ustar", "this is a tar archive; pass the files in it, or give it to decode()"},
  };
  for (size_t i = 0; i < TD_COUNT(known); i++) {
    td_bytes rest = head;
    td_bytes_advance(&rest, TD_MIN(known[i].offset, head.size));
    if (td_starts_with(rest, td_bytes_of(known[i].magic))) return known[i].description;
  }
  if (td_is_cprofile(head)) return "this is a cProfile file; open it with `python -m pstats` or SnakeViz";
  return describe_protobuf(head);
}
