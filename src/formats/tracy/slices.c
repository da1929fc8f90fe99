/* Slices outside the hot loop of zones.c, which inlines its own. */
#include "formats/tracy/reader.h"

void td_tracy_begin(tracy_reader *reader, int64_t start, td_label label) {
  td_sink_begin(reader->sink, reader->stack, start, label);
}

void td_tracy_end(tracy_reader *reader, int64_t end) {
  td_sink_end_as(reader->sink, reader->stack, tracy_end_time(reader, end), tracy_end_flags(end));
}

void td_tracy_add_span(tracy_reader *reader, td_row row, int64_t end) {
  reader->span_count++;
  row.flags |= tracy_end_flags(end);
  for (const char *ph = "be"; *ph; ph++) {
    row.ph = (uint8_t)*ph;
    td_args_uint(td_sink_args(reader->sink), TD_FIELD("id"), reader->span_count);
    td_sink_add(reader->sink, row);
    row.ts = TD_MAX(row.ts, tracy_end_time(reader, end));
    row.site = 0;
  }
}
