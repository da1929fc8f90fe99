/* The crash, frames and user sections. They come before the strings, so they are held until after those. */
#include "base/decimal.h"
#include "formats/tracy/reader.h"

#define VSYNC_KEY_BIT (UINT64_C(1) << 63)

static void read_crash(tracy_reader *reader, const uint8_t *record) {
  memcpy(reader->early.crash, record, sizeof reader->early.crash);
}

static void read_set(tracy_reader *reader, const uint8_t *record) {
  tracy_early *early = &reader->early;
  TD_PUSH(reader->heap, &early->sets, (tracy_frame_set){td_load_u64(record), record[8], early->times.count});
  reader->time = 0;
}

/* Sets `count` to the number of times that follow. */
static void read_frame_time(tracy_reader *reader, const uint8_t *record) {
  tracy_early *early = &reader->early;
  TD_PUSH(reader->heap, &early->times, td_tracy_advance_time(reader, record));
  TD_LAST(&early->sets).end++;
  reader->count = !TD_LAST(&early->sets).is_continuous;
}

static int64_t load_i48(const uint8_t *at) {
  return (int16_t)td_load_u16(at + 4) * (INT64_C(1) << 32) + td_load_u32(at);
}

static void read_category(tracy_reader *reader, const uint8_t *record) {
  reader->early.category = td_load_u16(record);
}

static void read_section(tracy_reader *reader, const uint8_t *record) {
  tracy_early *early = &reader->early;
  TD_PUSH(reader->heap, &early->sections,
          (tracy_user_section){load_i48(record), load_i48(record + 6), tracy_load_u24(record + 12),
                               early->category});
}

static void read_category_name(tracy_reader *reader, const uint8_t *record) {
  td_map_set(&reader->early.category_names, td_load_u16(record), 0, tracy_load_u24(record + 2));
}

#define USER_SECTIONS LIST(READ(12 + TRACY_INDEX_SIZE, read_section))

const tracy_step td_tracy_crash_and_frames[] = {
    READ(TRACY_CRASH_SIZE, read_crash),
    LIST(READ(9, read_set), LIST(READ(8, read_frame_time), REPEAT(READ(8, read_frame_time)), SKIP(4))),
    IF(TRACY_USER_SECTIONS, UNLESS(TRACY_SECTION_CATEGORIES, USER_SECTIONS)),
    IF(TRACY_SECTION_CATEGORIES, LIST(READ(2, read_category), USER_SECTIONS),
       LIST(READ(2 + TRACY_INDEX_SIZE, read_category_name))),
    END};

static bool add_crash(tracy_reader *reader) {
  const uint8_t *crash = reader->early.crash;
  if (td_load_u64(crash) == 0) return true;
  td_row row = {.ph = 'i',
                .track = td_tracy_thread(reader, td_load_u64(crash)),
                .name = td_sink_string(reader->sink, TD_LITERAL("Crash")),
                .ts = td_clamp_time(td_load_i64(crash + 8))};
  td_args_text(td_sink_args(reader->sink), TD_KEY("message"),
               td_tracy_keyed(reader, td_load_u64(crash + 16)));
  td_sink_add(reader->sink, row);
  return true;
}

static td_string set_name(tracy_reader *reader, uint64_t key) {
  if (key & VSYNC_KEY_BIT) {
    uint8_t digits[TD_NUMBER_ROOM];
    return td_tracy_join(reader, TD_LITERAL("Vsync "),
                         td_bytes_between(digits, td_format_uint(digits, (uint32_t)key)));
  }
  return td_sink_pinned(reader->sink, key ? td_tracy_keyed(reader, key) : TD_LITERAL("Frame"));
}

static void start_set(tracy_reader *reader) {
  td_sink *sink = reader->sink;
  tracy_early *early = &reader->early;
  early->set = early->sets.at[early->next_set++];
  reader->label = (td_label){set_name(reader, early->set.key), td_sink_pinned(sink, TD_LITERAL("frame")), 0};
  reader->track = td_sink_process(sink, reader->pid);
  if (!early->set.is_continuous) {
    reader->text.size = 0;
    td_buffer_add(&reader->text, td_tables_string(&sink->tables, reader->label.name));
    reader->stack =
        td_sink_stack(sink, td_sink_new_thread(sink, reader->pid, td_buffer_bytes(&reader->text)));
  } else if (early->next_set == 1) {
    /* Tracy itself adds the program's start, the end of its start-up and, on demand, the connection. */
    early->next_time = TD_MIN(early->set.end, reader->is_on_demand ? 3U : 2U);
  }
}

static bool add_frames(tracy_reader *reader) {
  td_sink *sink = reader->sink;
  tracy_early *early = &reader->early;
  while (early->next_time < early->times.count) {
    if (td_sink_full(sink)) return false;
    if (early->next_time == early->set.end) {
      start_set(reader);
    } else if (early->set.is_continuous) {
      td_args_text(td_sink_args(sink), TD_FIELD("s"), TD_LITERAL("p"));
      td_sink_add(sink, (td_row){.ph = 'i',
                                 .track = reader->track,
                                 .name = reader->label.name,
                                 .cat = reader->label.cat,
                                 .ts = early->times.at[early->next_time++]});
    } else {
      td_tracy_begin(reader, early->times.at[early->next_time++], reader->label);
      td_tracy_end(reader, early->times.at[early->next_time++]);
    }
  }
  TD_RELEASE(reader->heap, &early->times);
  return true;
}

static bool add_user_sections(tracy_reader *reader) {
  td_sink *sink = reader->sink;
  tracy_early *early = &reader->early;
  for (; early->next_section < early->sections.count; early->next_section++) {
    if (td_sink_full(sink)) return false;
    tracy_user_section section = early->sections.at[early->next_section];
    td_row row = {.track = td_sink_process(sink, reader->pid),
                  .name = td_sink_string(sink, td_tracy_indexed(reader, section.text)),
                  .cat = td_sink_string(sink, TD_LITERAL("section")),
                  .ts = section.start};
    td_bytes category = td_tracy_indexed(reader, td_map_get(&early->category_names, section.category, 0));
    if (category.data) td_args_text(td_sink_args(sink), TD_KEY("category"), category);
    td_tracy_add_span(reader, row, section.end);
  }
  TD_RELEASE(reader->heap, &early->sections);
  return true;
}

const tracy_step td_tracy_early_events[] = {RUN(add_crash), RUN(add_frames), RUN(add_user_sections), END};
