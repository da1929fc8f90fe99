/* What the parts of the CVF decoder share. */
#ifndef TD_FORMATS_CVF_READER_H
#define TD_FORMATS_CVF_READER_H

#include "codecs/codec.h"
#include "formats/json/event_list.h"
#include "formats/json/extra.h"

typedef struct cvf_reader cvf_reader;

/* Reads a part of a record, and sets `part` to the one that follows. TD_STEP_DONE means only that. */
typedef td_step cvf_part(cvf_reader *reader);

/* Deflated JSON. Its text goes through the source's spool. */
typedef struct cvf_block {
  td_json_pause (*read_text)(cvf_reader *reader);
  cvf_part *next; /* What follows the block; NULL for the next record. */
  const char *what;
  int64_t offset;
  uint64_t stored_left;
  td_codec *codec;
  td_codec_result result;
  bool has_ended;  /* No more text will come. */
  bool is_entered; /* The first token has been read. */
  bool is_read;    /* The rest of the text is not wanted. */
} cvf_block;

typedef struct cvf_calls {
  uint64_t left;
  int64_t start; /* Of the last call, in the file's unit. */
  bool is_first;
  td_buffer held; /* The pairs of a record whose args are still to come. */
  size_t held_taken;
} cvf_calls;

typedef struct cvf_series {
  td_bytes key;   /* In `keys`. */
  td_buffer last; /* Its value as a packed arg; empty while it has none. */
} cvf_series;

typedef struct cvf_counter {
  uint64_t points_left;
  td_buffer keys;
  size_t key_count;
  TD_VECTOR(cvf_series) series; /* Kept from record to record, so there may be more than keys. */
} cvf_counter;

struct cvf_reader {
  td_json_source source; /* First, so that `offset_of` finds the reader. */
  td_heap *heap;
  td_sink *sink;
  td_input *input;
  cvf_part *part; /* NULL between records. */
  td_row row;     /* What the events of the current record share. It holds the name. */
  td_string call_category;
  bool has_event_block;

  cvf_calls calls;
  cvf_counter counter;
  cvf_block block;
  td_json_events events;
  td_json_extra file_info;
};

/* The start of most records. */
typedef struct cvf_head {
  int64_t pid;
  int64_t tid;
  td_bytes name;
} cvf_head;

/* Each _take_ function returns false if the value is not all there. */

TD_INLINE bool td_cvf_take_u64(td_bytes *rest, uint64_t *value) {
  if (rest->size < 8) return false;
  *value = td_load_u64(rest->data);
  td_bytes_advance(rest, 8);
  return true;
}

bool td_cvf_take_string(td_bytes *rest, td_bytes *text);

/* `rest` is set to the window behind the head of the record at its front. */
bool td_cvf_take_head(const cvf_reader *reader, td_bytes *rest, cvf_head *head);

/* Sets `row` for a record's events, and moves the window to `body`. */
void td_cvf_start_record(cvf_reader *reader, const cvf_head *head, uint8_t ph, const uint8_t *body);

/* These start at the record's tag. */
td_step td_cvf_read_calls(cvf_reader *reader);
td_step td_cvf_read_counter(cvf_reader *reader);

/* Makes a block the next part. Fill in `read_text`, `next` and `what`. */
void td_cvf_expect_block(cvf_reader *reader, cvf_block block);

/* For a `read_text` whose text is an array: steps into it. Returns TD_JSON_FINISHED once it has. */
td_json_pause td_cvf_enter_array(cvf_reader *reader);

/* Warns that the file ends inside `what`, and drops the rest of it. */
void td_cvf_warn_of_cut(cvf_reader *reader, const char *what);

#endif
