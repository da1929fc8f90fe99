/* JSON text on its way from a file to the sink. It is read in place, or from a spool where the file has it
 * in another form: as UTF-16, or deflated. */
#ifndef TD_SYNTAX_JSON_SOURCE_H
#define TD_SYNTAX_JSON_SOURCE_H

#include "formats/format.h"
#include "syntax/json_reader.h"

#define TD_JSON_MAX_PENDING ((size_t)TD_MAX_RECORD_MIB << 20)
#define TD_JSON_LONGEST_CHARACTER 4

/* Why a reader of JSON text has returned. */
typedef enum td_json_pause {
  TD_JSON_NEEDS_TEXT,
  TD_JSON_SINK_FULL,
  TD_JSON_FINISHED,
  TD_JSON_NEXT_TRACE, /* The reader is at its '{'. See `may_be_joined`. */
  TD_JSON_STUCK       /* On a fault that has been reported. */
} td_json_pause;

typedef struct td_json_source td_json_source;

/* The offset in the file to report for a position in the text. */
typedef int64_t td_json_locator(const td_json_source *source, const uint8_t *at);

struct td_json_source {
  td_sink *sink;
  td_input *input;
  td_buffer spool;
  size_t wanted_size; /* Of the spool, before it is worth reading again. */
  td_json_locator *offset_of;
  bool may_be_joined; /* Another trace's outermost object can stand where an event should. */
  td_json_reader reader;
};

void td_json_source_init(td_json_source *source, const td_format_context *context,
                         td_json_locator *offset_of);

TD_INLINE size_t td_json_pending(const td_json_source *source) {
  return (size_t)(source->reader.end - source->reader.place.at);
}

/* Whether the spool has grown enough for another try, or holds all that a damaged wrapper will give. */
bool td_json_spool_is_due(const td_json_source *source);

/* Drops what has been read from the spool. Append to it, and then show it. */
void td_json_spool_compact(td_json_source *source);
void td_json_spool_show(td_json_source *source);

/* Call when the text needs more. Returns false, with a warning, if the value at its front is too large. */
bool td_json_want_more(td_json_source *source);

/* As td_input_warn, for a position in the text. `format` has one %s, or none. */
void td_json_warn(const td_json_source *source, td_code code, const uint8_t *at, const char *format,
                  const char *detail);

/* Reports the reader's fault, which `token` stands for. */
void td_json_warn_of_fault(const td_json_source *source, td_json_token token);

/* Counts things as unreadable, and warns: "2 `thing`s are left out, since they have `cause`". */
void td_json_lose(const td_json_source *source, uint64_t count, const char *thing, const char *cause);

#endif
