/* A sample is a line, and perhaps lines of frames, innermost first, which a blank line ends. */
#include "formats/perf/script.h"

#include "base/simd.h"
#include "base/utf16.h"
#include "formats/perf/script_lines.h"
#include "syntax/lines.h"

/* A sample's line has its event within these. */
#define TELLING_LINE_BYTES 1024

/* A sample whose lines are still coming. */
typedef struct open_sample {
  bool is_open;
  bool has_chain;
  bool has_fields;
  bool is_whole; /* Even if no line follows. */
  uint32_t track;
  uint32_t event;
  int64_t time;
  uint64_t period;
  int64_t pid;
  int64_t offset;
} open_sample;

typedef struct chain_frame {
  perf_frame frame;
  uint64_t address;
  bool is_inlined;
} chain_frame;

struct perf_script {
  perf_profile profile;
  td_lines lines;
  int64_t spare_pid;    /* For all threads, where the text has no pids. */
  td_map event_by_name; /* Plus 1. */
  open_sample sample;
  TD_VECTOR(chain_frame) chain;
  td_buffer last_file; /* Neighbouring frames mostly share it. */
  uint32_t last_origin;
  uint64_t fields_count;
  uint64_t source_line_count;
};

static bool is_ignored(td_bytes line) {
  return line.size == 0 || line.data[0] == '#' || td_starts_with(line, TD_LITERAL("PERF_RECORD_"));
}

td_sniff td_perf_sniff_script(const td_head *head) {
  td_bytes text = head->bytes;
  if (td_starts_with(text, TD_UTF8_BOM)) td_bytes_advance(&text, TD_UTF8_BOM.size);
  td_bytes line = {0};
  bool is_whole = true;
  while (is_whole && is_ignored(line)) {
    is_whole = td_take_line(&text, head->is_last, &line);
    line = td_trimmed(is_whole ? line : text);
  }
  if (!is_whole && (is_ignored(line) || line.size < TELLING_LINE_BYTES))
    return td_is_text(head->bytes) ? TD_SNIFF_NEED_MORE : TD_SNIFF_NO;
  perf_sample_line sample;
  return td_perf_parse_sample_line(line, &sample) && td_is_text(line) ? TD_SNIFF_POSSIBLE : TD_SNIFF_NO;
}

perf_script *td_perf_open_script(const td_format_context *context) {
  perf_script *script = TD_NEW(context->heap, perf_script);
  script->spare_pid = td_sink_spare_pid(context->sink);
  script->event_by_name.heap = script->last_file.heap = context->heap;
  td_perf_profile_init(&script->profile, context);
  td_lines_open(&script->lines, context);
  td_sink_set_version(context->sink, "script");
  return script;
}

static uint32_t origin_of(perf_script *script, td_bytes file) {
  if (file.size == 0 || td_bytes_equal(file, TD_LITERAL("[unknown]"))) return PERF_UNKNOWN;
  if (td_bytes_equal(file, td_buffer_bytes(&script->last_file))) return script->last_origin;
  uint32_t origin = td_starts_with(file, TD_LITERAL("[kernel"))
                        ? td_perf_origin(&script->profile, PERF_KERNEL, file, 0)
                        : td_perf_user_origin(&script->profile, script->sample.pid, file, 0);
  script->last_file.size = 0;
  /* What "//anon" stands for depends on the process. */
  if (script->profile.origins.at[origin].code != PERF_GENERATED) td_buffer_add(&script->last_file, file);
  return script->last_origin = origin;
}

static void add_frame(perf_script *script, const perf_frame_line *line) {
  perf_profile *profile = &script->profile;
  td_strings *strings = &profile->sink->tables.strings;
  chain_frame added = {.address = line->address,
                       .is_inlined = td_bytes_equal(line->file, TD_LITERAL("inlined"))};
  if (!added.is_inlined) added.frame.origin = origin_of(script, line->file);
  perf_code code = profile->origins.at[added.frame.origin].code;
  if (line->symbol.size > 0) {
    added.frame.name = td_strings_pin(strings, td_intern_inline(strings, line->symbol));
  } else {
    added.frame.address = line->address;
    added.frame.is_return = script->chain.count > 0;
    /* Only a chain has offsets in files, and nothing says where the kernel was. */
    if (code == PERF_KERNEL || (code == PERF_FILE && (!script->sample.has_chain || line->address >> 63)))
      added.frame.origin = PERF_UNKNOWN;
  }
  TD_PUSH(profile->heap, &script->chain, added);
}

static void close_sample(perf_script *script) {
  perf_profile *profile = &script->profile;
  const open_sample *sample = &script->sample;
  if (!sample->is_open) return;
  uint32_t node = TD_EMPTY_STACK;
  for (size_t i = script->chain.count; i-- > 0;) {
    chain_frame *own = &script->chain.at[i];
    if (own->is_inlined && own->frame.name && i + 1 < script->chain.count && own[1].address == own->address)
      own->frame.origin = own[1].frame.origin;
    node = td_samples_child(profile->samples, node, td_perf_frame_key(profile, own->frame));
  }
  uint32_t index =
      td_samples_add(profile->samples, sample->track, node, sample->time, TD_UNTIL_NEXT, (td_bytes){0});
  td_perf_weigh(profile, index, sample->event, sample->period);
  script->fields_count += sample->has_fields;
  script->sample.is_open = false;
}

/* Such as "cpu-clock:u" or "task-clock/period=1000/". */
static bool is_clock(td_bytes event) {
  event.size = TD_MIN(td_find_byte(event, ':'), td_find_byte(event, '/'));
  return td_bytes_equal(event, TD_LITERAL("cpu-clock")) || td_bytes_equal(event, TD_LITERAL("task-clock"));
}

static uint32_t event_of(perf_script *script, const perf_sample_line *line) {
  perf_profile *profile = &script->profile;
  td_bytes text = line->event.size > 0 ? line->event
                  : line->has_period   ? TD_LITERAL("period")
                                       : TD_LITERAL("samples");
  td_string name = td_sink_pinned(profile->sink, text);
  uint32_t known = td_map_get(&script->event_by_name, name, line->has_period);
  if (known) return known - 1;
  TD_PUSH(profile->heap, &profile->events,
          (perf_event){name, .is_clock = line->has_period && is_clock(text)});
  td_map_set(&script->event_by_name, name, line->has_period, (uint32_t)profile->events.count);
  return (uint32_t)profile->events.count - 1;
}

static void open_sample_at(perf_script *script, const perf_sample_line *line) {
  perf_profile *profile = &script->profile;
  perf_thread *thread = td_perf_thread(profile, line->has_pid ? line->pid : script->spare_pid, line->tid);
  if (line->thread_name.size > 0) thread->name = td_sink_pinned(profile->sink, line->thread_name);
  script->chain.count = 0;
  script->sample = (open_sample){.is_open = true,
                                 .is_whole = line->rest.size > 0,
                                 .track = td_perf_track(profile, thread, line->cpu),
                                 .event = event_of(script, line),
                                 .time = line->time,
                                 .period = line->period,
                                 .pid = line->has_pid ? line->pid : line->tid,
                                 .offset = td_lines_offset(&script->lines)};
  perf_frame_line frame;
  if (td_perf_parse_frame_line(line->rest, &frame) && (line->has_period || frame.file.size > 0)) {
    add_frame(script, &frame);
  } else {
    script->sample.has_fields = line->rest.size > 0;
  }
}

static void read_other_record(perf_script *script, perf_sample_line line) {
  uint64_t count;
  td_bytes lost = TD_LITERAL("lost ");
  if (!td_bytes_equal(line.event, TD_LITERAL("PERF_RECORD_LOST")) || !td_starts_with(line.rest, lost)) return;
  td_bytes_advance(&line.rest, lost.size);
  if (td_perf_parse_number(line.rest, &count)) script->profile.lost_count += count;
}

static void read_line(perf_script *script, td_bytes whole) {
  open_sample *sample = &script->sample;
  td_bytes line = td_trimmed(whole);
  perf_frame_line frame;
  perf_sample_line start;
  if (line.size > 0 && whole.data[0] == '\t' && sample->is_open && td_perf_parse_frame_line(line, &frame)) {
    if (!sample->has_chain) script->chain.count = 0;
    sample->has_chain = true;
    sample->is_whole = false;
    add_frame(script, &frame);
  } else if (td_perf_parse_sample_line(line, &start) && whole.data[0] != '\t') {
    close_sample(script);
    if (td_starts_with(start.event, TD_LITERAL("PERF_RECORD_"))) {
      read_other_record(script, start);
    } else {
      open_sample_at(script, &start);
    }
  } else if (is_ignored(line)) {
    close_sample(script);
  } else if (sample->is_open && script->chain.count > 0 && td_starts_with(whole, TD_LITERAL("  ")) &&
             whole.data[2] != ' ') {
    script->source_line_count++;
  } else {
    /* A stack with a hole would show calls that were never made. */
    if (sample->is_whole) close_sample(script);
    sample->is_open = false;
    td_perf_note_unreadable(&script->profile, td_lines_offset(&script->lines));
  }
}

void td_perf_finish_script(perf_script *script) {
  td_sink *sink = script->profile.sink;
  td_sink_lose(sink, TD_LOSS_UNSHOWN, "fields of tracepoints", script->fields_count);
  td_sink_lose(sink, TD_LOSS_UNSHOWN, "source lines of frames", script->source_line_count);
  td_perf_finish(&script->profile, "lines");
}

td_step td_perf_read_script(perf_script *script) {
  const open_sample *sample = &script->sample;
  td_lines *lines = &script->lines;
  for (td_bytes line; td_lines_next(lines, &line) && !lines->lacks_end;) read_line(script, line);
  if (!lines->input->is_last) return td_lines_wait(lines);
  bool is_inside_sample =
      sample->is_open && (!sample->is_whole || (lines->lacks_end && *lines->start == '\t'));
  if (is_inside_sample || lines->lacks_end) {
    td_input_warn(lines->input, TD_CODE_DAMAGED, is_inside_sample ? sample->offset : td_lines_offset(lines),
                  "the file is cut short: it ends inside a sample, which is left out");
  }
  if (!is_inside_sample) close_sample(script);
  td_perf_finish_script(script);
  return TD_STEP_DONE;
}
