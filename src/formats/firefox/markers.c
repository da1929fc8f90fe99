/* Markers: instants, intervals, and the starts and ends of intervals. */
#include "formats/firefox/reader.h"

enum { INSTANT, INTERVAL, START, END };

/* In `below`, for a marker that is no open start. */
#define NOT_OPEN UINT32_MAX

static double cell_of(const firefox_reader *reader, firefox_column column, uint32_t marker) {
  return td_firefox_cell(&reader->thread->tables, column, marker);
}

/* Appends a marker's data, with its strings in place of their indexes, and without the indexes of its stack.
 */
static void add_data(firefox_reader *reader, td_buffer *args, uint32_t marker) {
  const firefox_tables *tables = &reader->thread->tables;
  td_bytes rest = td_firefox_text(&tables->payloads, td_index_of(cell_of(reader, FF_MARKER_DATA, marker)));
  td_bytes probed = rest;
  td_arg arg;
  uint64_t type =
      td_args_find(&probed, "type", &arg) && arg.type == TD_ARG_TEXT ? td_hash_bytes(arg.text) : 0;
  if (!td_map_get(&reader->string_fields, type, 0) && td_find_byte(rest, TD_ARG_OBJECT_END) == rest.size) {
    td_buffer_put(args, rest);
    return;
  }
  const uint8_t *copied = rest.data;
  for (const uint8_t *start = rest.data; td_args_next(&rest, &arg); start = rest.data) {
    td_args_skip(&rest, &arg);
    td_bytes string = {0};
    if (arg.type == TD_ARG_INT && td_map_get(&reader->string_fields, type, td_hash_bytes(arg.key)))
      string = td_firefox_string(reader, tables, (double)arg.integer);
    bool is_stack = arg.type == TD_ARG_OBJECT && (td_bytes_equal(arg.key, TD_LITERAL("stack")) ||
                                                  td_bytes_equal(arg.key, TD_LITERAL("cause")));
    if (!string.data && !is_stack) continue;
    td_buffer_add(args, td_bytes_between(copied, start));
    copied = rest.data;
    if (string.data) td_args_counted(args, td_key_of(arg.key), TD_ARG_TEXT, string);
    reader->marker_stacks += is_stack;
  }
  td_buffer_add(args, td_bytes_between(copied, rest.data));
}

/* With what is in td_sink_args. */
static void add_row(firefox_reader *reader, uint32_t marker, uint8_t ph, uint8_t flags, int64_t start,
                    int64_t end) {
  td_bytes name = td_firefox_string(reader, &reader->thread->tables, cell_of(reader, FF_MARKER_NAME, marker));
  uint32_t category = td_index_of(cell_of(reader, FF_MARKER_CATEGORY, marker));
  reader->has_interval |= ph == 'X';
  td_sink_add(reader->sink,
              (td_row){.ph = ph,
                       .flags = flags,
                       .track = reader->track,
                       .name = td_intern(&reader->sink->tables.strings, name),
                       .cat = category < reader->categories.count ? reader->categories.at[category] : 0,
                       .ts = start,
                       .dur = TD_MIN(TD_MAX(end - start, 0), TD_MAX_TIME)});
}

static int64_t start_of(const firefox_reader *reader, uint32_t marker) {
  return td_firefox_time(reader, cell_of(reader, FF_MARKER_START, marker));
}

static void end_interval(firefox_reader *reader, uint32_t marker, uint32_t name, int64_t end) {
  firefox_markers *markers = &reader->markers;
  uint32_t open = td_map_get(&markers->open_by_name, name, 0);
  if (!open) {
    td_sink_lose(reader->sink, TD_LOSS_UNPAIRED, "ends with no begin", 1);
    return;
  }
  uint32_t start = open - 1;
  td_map_set(&markers->open_by_name, name, 0, markers->below[start]);
  markers->below[start] = NOT_OPEN;
  td_buffer *parts = markers->args;
  parts[0].size = parts[1].size = 0;
  add_data(reader, &parts[0], start);
  add_data(reader, &parts[1], marker);
  td_buffer_add(td_sink_args(reader->sink),
                td_join_args(&reader->scratch, td_buffer_bytes(&parts[0]), td_buffer_bytes(&parts[1])));
  add_row(reader, start, 'X', 0, start_of(reader, start), end);
}

static void give_marker(firefox_reader *reader, uint32_t marker) {
  firefox_markers *markers = &reader->markers;
  uint32_t phase = td_index_of(cell_of(reader, FF_MARKER_PHASE, marker));
  double name = cell_of(reader, FF_MARKER_NAME, marker);
  double last = cell_of(reader, phase == INTERVAL || phase == END ? FF_MARKER_END : FF_MARKER_START, marker);
  markers->below[marker] = NOT_OPEN;
  if (phase > END || isnan(last) || (phase == INTERVAL && isnan(cell_of(reader, FF_MARKER_START, marker))) ||
      !td_firefox_string(reader, &reader->thread->tables, name).data) {
    reader->broken_markers++;
    return;
  }
  int64_t end = td_firefox_time(reader, last);
  reader->thread_end = TD_MAX(reader->thread_end, end);
  if (phase == START) {
    markers->below[marker] = td_map_get(&markers->open_by_name, td_index_of(name), 0);
    td_map_set(&markers->open_by_name, td_index_of(name), 0, marker + 1);
  } else if (phase == END) {
    end_interval(reader, marker, td_index_of(name), end);
  } else {
    add_data(reader, td_sink_args(reader->sink), marker);
    add_row(reader, marker, phase == INSTANT ? 'i' : 'X', 0, start_of(reader, marker), end);
  }
}

bool td_firefox_give_markers(firefox_reader *reader) {
  const firefox_tables *tables = &reader->thread->tables;
  firefox_markers *markers = &reader->markers;
  uint32_t count = tables->whole >> FF_MARKERS & 1 ? (uint32_t)tables->columns[FF_MARKER_NAME].count : 0;
  if (tables->columns[FF_MARKER_PHASE].count == 0) {
    td_sink_lose(reader->sink, TD_LOSS_UNSHOWN, "markers in the old form without a phase", count);
    return true;
  }
  if (!markers->below) {
    markers->below = td_alloc(tables->heap, count, sizeof *markers->below);
    markers->open_by_name.heap = markers->args[0].heap = markers->args[1].heap = tables->heap;
  }
  for (; markers->next < count; markers->next++) {
    if (td_sink_full(reader->sink)) return false;
    give_marker(reader, markers->next);
  }
  for (; markers->next_unended < count; markers->next_unended++) {
    uint32_t start = markers->next_unended;
    if (markers->below[start] == NOT_OPEN) continue;
    if (td_sink_full(reader->sink)) return false;
    add_data(reader, td_sink_args(reader->sink), start);
    add_row(reader, start, 'X', TD_ROW_UNFINISHED, start_of(reader, start), reader->thread_end);
  }
  return true;
}
