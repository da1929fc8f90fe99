/* Takes a `metadata` file out of its packets, if it is in any, and picks the parser for its text. */
#include "base/utf16.h"
#include "formats/ctf/metadata/model.h"

enum { CONTENT_BITS_AT = 24, TOTAL_BITS_AT = 28, SCHEMES_AT = 32, HEADER_BYTES = 37 };
/* CTF2-PMETA-1.0 has a longer header, which ends with its own size in bits. */
enum { LONG_HEADER_BYTES = 44 };

static uint32_t load(const ctf_model *model, const uint8_t *at) {
  uint32_t value = td_load_u32(at);
  return model->byte_order == CTF_BIG_ENDIAN ? (uint32_t)td_swap_bytes(value, 4) : value;
}

static void unpack(const ctf_model *model, td_buffer *file) {
  size_t text_size = 0;
  for (size_t at = 0; file->size - at >= HEADER_BYTES;) {
    const uint8_t *packet = file->data + at;
    size_t header = load(model, packet + LONG_HEADER_BYTES - 4) == 8 * LONG_HEADER_BYTES ? LONG_HEADER_BYTES
                                                                                         : HEADER_BYTES;
    size_t content = load(model, packet + CONTENT_BITS_AT) / 8;
    size_t total = load(model, packet + TOTAL_BITS_AT) / 8;
    const char *fault = NULL;
    if (load(model, packet) != CTF_METADATA_MAGIC || content < header || total < content) {
      fault = "has a damaged header";
    } else if (packet[SCHEMES_AT] || packet[SCHEMES_AT + 1]) {
      fault = "is compressed or encrypted";
    } else if (content > file->size - at) {
      fault = "is cut short";
    }
    if (fault) td_fail(model->heap, TD_CODE_DAMAGED, "the CTF metadata packet at byte %zu %s", at, fault);
    memmove(file->data + text_size, packet + header, content - header);
    text_size += content - header;
    at += TD_MIN(total, file->size - at);
  }
  file->size = text_size;
}

static void pad(td_buffer *file) {
  memset(td_buffer_room(file, 0), 0, TD_PADDING);
}

void td_ctf_parse_metadata(ctf_model *model, td_buffer *file) {
  model->environment.heap = model->lasting_heap;
  model->clock_by_name.heap = model->member_names.heap = model->heap;
  pad(file);
  uint32_t magic = td_load_u32(file->data);
  if (magic == CTF_METADATA_MAGIC || td_swap_bytes(magic, 4) == CTF_METADATA_MAGIC) {
    model->byte_order = magic == CTF_METADATA_MAGIC ? CTF_LITTLE_ENDIAN : CTF_BIG_ENDIAN;
    unpack(model, file);
    pad(file);
  }
  model->text = td_buffer_bytes(file);
  if (td_starts_with(model->text, TD_UTF8_BOM)) td_bytes_advance(&model->text, TD_UTF8_BOM.size);
  if (model->text.size == 0) {
    td_fail(model->heap, TD_CODE_DAMAGED,
            "the CTF metadata is empty, and the streams cannot be read without it; stop the recording, then "
            "open its folder");
  }
  model->is_ctf2 = model->text.data[0] == CTF_FRAGMENT_START;
  if (model->is_ctf2) {
    td_ctf_parse_ctf2(model);
  } else {
    td_ctf_parse_tsdl(model);
  }
}
