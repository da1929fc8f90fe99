#include "decoder/foreign.h"

#include "syntax/protobuf.h"

#define MARSHAL_REF_FLAG 0x80
#define TAR_MAGIC_AT 257

bool td_is_cprofile(td_bytes head) {
  if (head.size < 3 || (head.data[0] & ~MARSHAL_REF_FLAG) != '{') return false;
  /* The first key is a tuple of three: file, line and function. */
  int tuple = head.data[1] & ~MARSHAL_REF_FLAG;
  return (tuple == ')' || tuple == '(') && head.data[2] == 3;
}

/* As much as there is of the first field of that number. */
static td_bytes first_contents(td_bytes message, unsigned number) {
  td_pb_reader reader = td_pb_read(message);
  td_pb_field field;
  while (td_pb_next(&reader, &field) && field.tag != TD_PB_TAG(number, TD_PB_COUNTED)) continue;
  return field.tag == TD_PB_TAG(number, TD_PB_COUNTED) ? field.bytes : (td_bytes){0};
}

/* Its first field is a plane, which has a name such as "/host:CPU". */
static bool is_xplane(td_bytes head) {
  enum { SPACE_PLANE = 1, PLANE_NAME = 2 };
  td_bytes name = first_contents(first_contents(head, SPACE_PLANE), PLANE_NAME);
  return td_starts_with(name, TD_LITERAL("/host:")) || td_starts_with(name, TD_LITERAL("/device:")) ||
         td_bytes_equal(name, TD_LITERAL("Task Environment"));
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
  if (!is_xplane(head)) return NULL;
  return "this is an XLA profile of TensorFlow or JAX; open it with XProf, or open the .trace.json.gz beside "
         "it";
}
