/* A block: its inflated size, its stored size, and that much zlib, which holds JSON. */
#include "formats/cvf/reader.h"

#define HEAD_SIZE 16
#define INFLATE_BYTES ((size_t)128 << 10)

/* Adds some text to the spool. Returns false if that has to wait for the file. */
static bool inflate_more(cvf_reader *reader) {
  cvf_block *block = &reader->block;
  td_input *input = reader->input;
  td_json_source *source = &reader->source;
  td_json_spool_compact(source);
  size_t size_before = source->spool.size;
  td_bytes stored = {input->at, (size_t)TD_MIN(td_input_size(input), block->stored_left)};
  block->result = td_codec_run(block->codec, &stored, &source->spool, INFLATE_BYTES);
  td_json_spool_show(source);
  bool has_moved = stored.data != input->at || source->spool.size != size_before;
  block->stored_left -= (size_t)(stored.data - input->at);
  input->at = stored.data;
  block->has_ended =
      block->result != TD_CODEC_MORE || (!has_moved && (block->stored_left == 0 || input->is_last));
  return has_moved || block->has_ended;
}

/* Steps over what is left of the stored bytes. */
static td_step leave_block(cvf_reader *reader) {
  cvf_block *block = &reader->block;
  td_input *input = reader->input;
  size_t size = (size_t)TD_MIN(td_input_size(input), block->stored_left);
  input->at += size;
  block->stored_left -= size;
  if (block->stored_left > 0 && !input->is_last) return td_input_wait(input);

  const char *cause = block->result == TD_CODEC_CORRUPT ? block->codec->error
                      : block->result == TD_CODEC_MORE  ? "its compressed data is not whole"
                      : !block->is_read                 ? "its JSON is not whole"
                                                        : NULL;
  if (block->stored_left > 0) {
    td_cvf_warn_of_cut(reader, block->what);
  } else if (cause) {
    td_input_warn(input, TD_CODE_DAMAGED, block->offset, "%s cannot be read to its end: %s", block->what,
                  cause);
  }
  td_codec_free(block->codec);
  reader->part = block->next;
  return TD_STEP_DONE;
}

static td_step read_block(cvf_reader *reader) {
  cvf_block *block = &reader->block;
  td_json_source *source = &reader->source;
  if (!block->is_read && (block->has_ended || td_json_spool_is_due(source))) {
    source->wanted_size = 0;
    td_json_pause pause = block->read_text(reader);
    if (pause == TD_JSON_SINK_FULL) return TD_STEP_YIELD;
    block->is_read = pause != TD_JSON_NEEDS_TEXT || !td_json_want_more(source);
  }
  if (block->is_read || block->has_ended) {
    td_json_extra_close(&reader->file_info);
    source->reader.place.at = source->reader.end;
  }
  if (block->has_ended) {
    reader->part = leave_block;
    return TD_STEP_DONE;
  }
  /* Even unwanted text is inflated, for the checksum behind it. */
  if (!inflate_more(reader)) return td_input_wait(reader->input);
  return td_json_pending(source) >= INFLATE_BYTES ? TD_STEP_YIELD : TD_STEP_DONE;
}

static td_step open_block(cvf_reader *reader) {
  cvf_block *block = &reader->block;
  td_input *input = reader->input;
  if (td_input_size(input) < HEAD_SIZE) {
    if (!input->is_last) return td_input_wait(input);
    td_cvf_warn_of_cut(reader, block->what);
    reader->part = block->next;
    return TD_STEP_DONE;
  }
  block->offset = td_input_offset(input, input->at);
  block->stored_left = td_load_u64(input->at + 8);
  block->codec = td_codec_new(reader->heap, &td_zlib_codec);
  input->at += HEAD_SIZE;
  reader->source.reader.place = (td_json_place){.at = reader->source.reader.end};
  reader->source.wanted_size = 1;
  reader->part = read_block;
  return TD_STEP_DONE;
}

void td_cvf_expect_block(cvf_reader *reader, cvf_block block) {
  reader->block = block;
  reader->part = open_block;
}

td_json_pause td_cvf_enter_array(cvf_reader *reader) {
  if (reader->block.is_entered) return TD_JSON_FINISHED;
  td_json_token token = td_json_next(&reader->source.reader);
  if (token == TD_JSON_MORE) return TD_JSON_NEEDS_TEXT;
  reader->block.is_entered = token == TD_JSON_ARRAY;
  if (reader->block.is_entered) return TD_JSON_FINISHED;
  td_json_warn(&reader->source, TD_CODE_DAMAGED, NULL, "%s is not a JSON array", reader->block.what);
  return TD_JSON_STUCK;
}
