#include "formats/tracy/body.h"

/* For ZSTD_insertBlock, the only way to tell a decoder that its history has moved. */
#define ZSTD_DISABLE_DEPRECATE_WARNINGS
#include <lz4.h>
#include <zstd.h>

#include "codecs/codec.h"

#define BLOCK_BYTES ((size_t)64 << 10)
#define MAX_PACKED_BYTES (2 * BLOCK_BYTES)
/* What Tracy's highest level asks for, and the most that its own reader accepts. */
#define MAX_WINDOW_BYTES ((size_t)128 << 20)

enum { MAGIC_SIZE = 4, CODEC_AT = 4, STREAMS_AT = 5, LENGTH_SIZE = 4 };

#define MAGIC TD_LITERAL("tr\xfdP")
#define OLD_LZ4_MAGIC TD_LITERAL("tlZ\x04")
#define OLD_ZSTD_MAGIC TD_LITERAL("tZst")

/* Blocks are inflated one behind the other into `history`. It grows to `full_size`, and is then a ring. */
typedef struct tracy_stream {
  uint8_t *history;
  size_t used;
  size_t capacity;
  size_t full_size;
  ZSTD_DCtx *zstd;
} tracy_stream;

bool td_tracy_sniff(td_bytes head) {
  return td_starts_with(head, MAGIC) || td_starts_with(head, OLD_LZ4_MAGIC) ||
         td_starts_with(head, OLD_ZSTD_MAGIC);
}

/* Sniffing has waited for these bytes, so they are all there unless the file is cut. */
static void read_container_header(tracy_body *body) {
  td_input *input = body->input;
  td_bytes head = td_bytes_between(input->at, input->end);
  body->is_zstd = td_starts_with(head, OLD_ZSTD_MAGIC);
  body->stream_count = 1;
  size_t size = MAGIC_SIZE;
  if (td_starts_with(head, MAGIC)) {
    size = STREAMS_AT + 1;
    if (head.size < size) td_input_wait_inside(input, "the header");
    if (head.data[CODEC_AT] > 1) {
      td_input_fail(input, TD_CODE_VERSION, CODEC_AT,
                    "this Tracy capture uses compression method %u; tracedrop reads LZ4 and zstd",
                    head.data[CODEC_AT]);
    }
    body->is_zstd = head.data[CODEC_AT];
    body->stream_count = head.data[STREAMS_AT];
    if (body->stream_count == 0)
      td_input_fail(input, TD_CODE_DAMAGED, STREAMS_AT, "the header says that the file has no streams");
  }
  input->at += size;
  body->streams = td_alloc(body->window.heap, body->stream_count, sizeof *body->streams);
}

/* Each of the two gives the inflated block, or a NULL view for a damaged one. */

static td_bytes inflate_lz4(td_heap *heap, tracy_stream *stream, td_bytes packed) {
  bool is_first = !stream->history;
  if (is_first) stream->history = td_resize(heap, NULL, 2, BLOCK_BYTES);
  const uint8_t *previous = stream->history + stream->used;
  stream->used ^= BLOCK_BYTES;
  uint8_t *to = stream->history + stream->used;
  int size = LZ4_decompress_safe_usingDict((const char *)packed.data, (char *)to, (int)packed.size,
                                           BLOCK_BYTES, (const char *)previous, is_first ? 0 : BLOCK_BYTES);
  return size < 0 ? (td_bytes){0} : (td_bytes){to, (size_t)size};
}

static bool open_zstd(td_heap *heap, tracy_stream *stream, td_bytes packed) {
  ZSTD_frameHeader header;
  if (ZSTD_getFrameHeader(&header, packed.data, packed.size) != 0 || header.frameType != ZSTD_frame ||
      header.windowSize > MAX_WINDOW_BYTES) {
    return false;
  }
  /* At the turn of the ring, a block is written while a whole window stands behind it. */
  stream->full_size = (size_t)header.windowSize + 2 * BLOCK_BYTES;
  stream->zstd = ZSTD_createDCtx_advanced((ZSTD_customMem){td_codec_alloc, td_codec_dealloc, heap});
  if (!stream->zstd) td_fail_out_of_memory(heap);
  ZSTD_decompressBegin(stream->zstd);
  return true;
}

static void make_room(td_heap *heap, tracy_stream *stream) {
  if (stream->capacity - stream->used >= BLOCK_BYTES) return;
  if (stream->capacity == stream->full_size) {
    stream->used = 0;
    return;
  }
  stream->capacity = TD_MIN(stream->full_size, 4 * stream->capacity + 2 * BLOCK_BYTES);
  stream->history = td_resize(heap, stream->history, stream->capacity, 1);
  if (stream->used == 0) return;
  /* zstd remembers two runs of history. Both have to leave the memory that was just freed. */
  ZSTD_insertBlock(stream->zstd, stream->history, 1);
  ZSTD_insertBlock(stream->zstd, stream->history, stream->used);
  make_room(heap, stream);
}

/* The streaming API would allocate the whole window at once, however small the file. */
static td_bytes inflate_zstd(td_heap *heap, tracy_stream *stream, td_bytes packed) {
  if (!stream->zstd && !open_zstd(heap, stream, packed)) return (td_bytes){0};
  make_room(heap, stream);
  uint8_t *to = stream->history + stream->used;
  size_t size = 0;
  while (packed.size > 0) {
    size_t piece = ZSTD_nextSrcSizeToDecompress(stream->zstd);
    if (piece == 0 || piece > packed.size) return (td_bytes){0};
    size_t added = ZSTD_decompressContinue(stream->zstd, to + size, BLOCK_BYTES - size, packed.data, piece);
    if (ZSTD_isError(added)) return (td_bytes){0};
    size += added;
    td_bytes_advance(&packed, piece);
  }
  stream->used += size;
  return (td_bytes){to, size};
}

static bool end_body(tracy_body *body, const char *damage) {
  body->has_ended = true;
  body->damage = damage;
  return true;
}

static void append(tracy_body *body, td_bytes block) {
  td_buffer *window = &body->window;
  td_buffer_drop(window, window->size - tracy_body_size(body));
  td_buffer_add(window, block);
  body->at = window->data;
  body->end = window->data + window->size;
  body->end_offset += block.size;
}

bool td_tracy_body_grow(tracy_body *body) {
  td_input *input = body->input;
  if (!body->streams) read_container_header(body);
  size_t size = td_input_size(input) < LENGTH_SIZE ? 0 : td_load_u32(input->at);
  if (size > MAX_PACKED_BYTES) return end_body(body, "a compressed block has an impossible size");
  if (td_input_size(input) < LENGTH_SIZE + size) {
    if (input->is_last) return end_body(body, NULL);
    td_input_wait_for(input, LENGTH_SIZE + size);
    return false;
  }
  if (body->had_short_block) return end_body(body, "a compressed block lacks some of its bytes");

  tracy_stream *stream = &body->streams[body->next_stream];
  td_bytes packed = {input->at + LENGTH_SIZE, size};
  td_bytes block = (body->is_zstd ? inflate_zstd : inflate_lz4)(body->window.heap, stream, packed);
  if (!block.data) return end_body(body, "a compressed block is corrupt");
  input->at += LENGTH_SIZE + size;
  body->next_stream = (body->next_stream + 1) % body->stream_count;
  body->had_short_block = block.size < BLOCK_BYTES;
  append(body, block);
  return true;
}
