/* Folded stacks: a call path a line, with its weight, or with two for the runs before and after a change.
 *
 *   main;parse;read_token 31
 */
#include "base/decimal.h"
#include "base/simd.h"
#include "base/utf16.h"
#include "model/samples.h"
#include "syntax/lines.h"

/* Of the lines that are sniffed, at most one in this many may be something else. */
#define LINES_PER_STRAY 10
/* A whole number of up to this many digits is exact in a double. */
#define EXACT_DIGITS 15

typedef struct folded_frame {
  size_t end; /* In its line. */
  uint32_t node;
} folded_frame;

typedef struct folded_reader {
  td_heap *heap;
  td_sink *sink;
  td_lines lines;
  td_samples *samples;
  uint32_t track;
  uint32_t column_count; /* 0 until it is known. */

  /* Neighbouring lines mostly start alike. */
  td_buffer last_stack;
  TD_VECTOR(folded_frame) last_frames;

  uint64_t stray_count;
  int64_t first_stray_offset;
} folded_reader;

static bool is_blank_or_comment(td_bytes line) {
  return line.size == 0 || (line.data[0] == '#' && (line.size == 1 || td_is_space(line.data[1])));
}

static size_t start_of_digits(td_bytes text, size_t end) {
  while (end > 0 && text.data[end - 1] >= '0' && text.data[end - 1] <= '9') end--;
  return end;
}

/* Takes the last word off a trimmed line, if that is a weight. */
static bool take_weight(td_bytes *line, double *weight) {
  size_t start = start_of_digits(*line, line->size);
  if (start == line->size) return false;
  bool has_fraction =
      start > 1 && line->data[start - 1] == '.' && start_of_digits(*line, start - 1) < start - 1;
  if (has_fraction) start = start_of_digits(*line, start - 1);
  if (start > 0 && !td_is_space(line->data[start - 1])) return false;
  td_bytes digits = {line->data + start, line->size - start};
  if (has_fraction || digits.size > EXACT_DIGITS) {
    *weight = td_parse_double(digits);
  } else {
    *weight = 0;
    for (size_t i = 0; i < digits.size; i++) *weight = *weight * 10 + (digits.data[i] - '0');
  }
  *line = td_trimmed((td_bytes){line->data, start});
  return isfinite(*weight);
}

/* What the lines at the start of a file look like. */
typedef struct folded_survey {
  size_t stacks;
  size_t with_two_weights;
  size_t strays;
  bool has_call; /* A list of names and numbers has none. */
} folded_survey;

static bool has_call(td_bytes stack) {
  for (size_t i = 1; i + 1 < stack.size; i++) {
    uint8_t before = stack.data[i - 1];
    uint8_t after = stack.data[i + 1];
    if (stack.data[i] == ';' && !td_is_space(before) && before != ';' && !td_is_space(after) && after != ';')
      return true;
  }
  return false;
}

static folded_survey survey(td_bytes text, bool is_whole) {
  folded_survey found = {0};
  for (td_bytes line; td_take_line(&text, is_whole, &line);) {
    double weight;
    line = td_trimmed(line);
    if (is_blank_or_comment(line)) continue;
    /* With CR alone as their end, all lines would pass for one. */
    if (memchr(line.data, '\r', line.size)) return (folded_survey){0};
    if (!take_weight(&line, &weight) || td_ends_with(line, TD_LITERAL(";"))) {
      found.strays += text.data[-1] == '\n'; /* The last line may be cut. */
    } else if (line.size > 0) {
      found.stacks++;
      found.has_call = found.has_call || has_call(line);
      found.with_two_weights += take_weight(&line, &weight) && line.size > 0;
    }
  }
  return found;
}

/* A name can end in a space and digits, so no single line tells whether there are two columns. */
static void name_columns(folded_reader *reader) {
  const td_input *input = reader->lines.input;
  size_t size = TD_MIN(td_input_size(input), TD_LAST_HEAD_BYTES);
  folded_survey found = survey((td_bytes){input->at, size}, size < TD_LAST_HEAD_BYTES);
  reader->column_count = found.stacks > 0 && found.with_two_weights == found.stacks ? 2 : 1;
  if (reader->column_count == 1) {
    td_samples_name_column(reader->samples, 0, TD_LITERAL("samples"), (td_bytes){0});
    return;
  }
  td_sample_traits *traits = td_samples_traits(reader->samples);
  const char *before = td_samples_name_column(reader->samples, 0, TD_LITERAL("before"), (td_bytes){0});
  traits->default_value = td_samples_name_column(reader->samples, 1, TD_LITERAL("after"), (td_bytes){0});
  const char *wanted = reader->sink->values.wanted;
  traits->count_value = wanted && strcmp(wanted, before) == 0 ? before : traits->default_value;
}

static size_t common_prefix(td_bytes a, td_bytes b) {
  size_t size = TD_MIN(a.size, b.size);
  size_t at = 0;
  while (size - at >= 8 && td_load_u64(a.data + at) == td_load_u64(b.data + at)) at += 8;
  while (at < size && a.data[at] == b.data[at]) at++;
  return at;
}

static uint32_t node_of(folded_reader *reader, td_bytes stack) {
  td_strings *strings = &reader->sink->tables.strings;
  size_t shared = common_prefix(stack, td_buffer_bytes(&reader->last_stack));
  while (reader->last_frames.count > 0 && TD_LAST(&reader->last_frames).end >= shared)
    reader->last_frames.count--;
  bool has_callers = reader->last_frames.count > 0;
  uint32_t node = has_callers ? TD_LAST(&reader->last_frames).node : TD_EMPTY_STACK;
  for (size_t at = has_callers ? TD_LAST(&reader->last_frames).end + 1 : 0; at <= stack.size; at++) {
    td_bytes name = {stack.data + at, stack.size - at};
    name.size = td_find_byte(name, ';');
    at += name.size;
    node = td_samples_child(reader->samples, node, td_strings_pin(strings, td_intern_inline(strings, name)));
    TD_PUSH(reader->heap, &reader->last_frames, (folded_frame){at, node});
  }
  reader->last_stack.size = shared;
  td_bytes_advance(&stack, shared);
  td_buffer_put(&reader->last_stack, stack);
  return node;
}

static void read_line(folded_reader *reader, td_bytes line) {
  if (is_blank_or_comment(line)) return;
  double weights[2] = {0, 0};
  for (uint32_t column = reader->column_count; column-- > 0;) {
    if (take_weight(&line, &weights[column])) continue;
    if (reader->stray_count++ == 0) reader->first_stray_offset = td_lines_offset(&reader->lines);
    return;
  }
  if (weights[0] == 0 && weights[1] == 0) return;
  if (line.size == 0) {
    td_sink_lose(reader->sink, TD_LOSS_UNSHOWN, "lines without a stack", 1);
    return;
  }
  uint32_t sample =
      td_samples_add_untimed(reader->samples, reader->track, node_of(reader, line), (td_bytes){0});
  td_samples_weigh(reader->samples, sample, 0, weights[0]);
  if (reader->column_count == 2) td_samples_weigh(reader->samples, sample, 1, weights[1]);
}

static void name_frame(void *context, td_samples *samples, uint64_t key) {
  (void)context;
  td_samples_name_frame(samples, (td_frame_name){.name = (td_string)key});
}

static void finish_reading(void *state) {
  folded_reader *reader = state;
  td_samples_bind(reader->samples, name_frame, NULL);
  if (reader->stray_count == 0) return;
  td_sink_lose(reader->sink, TD_LOSS_UNREADABLE, "lines", reader->stray_count);
  td_input_warn(reader->lines.input, TD_CODE_DAMAGED, reader->first_stray_offset,
                "%llu %s not end in %s, and %s left out", (unsigned long long)reader->stray_count,
                reader->stray_count == 1 ? "line does" : "lines do",
                reader->column_count == 1 ? "a weight" : "two weights",
                reader->stray_count == 1 ? "is" : "are");
}

static td_step read_folded(void *state) {
  folded_reader *reader = state;
  td_input *input = reader->lines.input;
  if (reader->column_count == 0) {
    if (td_input_size(input) < TD_LAST_HEAD_BYTES && !input->is_last)
      return td_input_wait_for(input, TD_LAST_HEAD_BYTES);
    name_columns(reader);
  }
  for (td_bytes line; td_lines_next(&reader->lines, &line);) read_line(reader, td_trimmed(line));
  if (input->is_last) finish_reading(reader);
  return td_lines_wait(&reader->lines);
}

static void *open_folded(const td_format_context *context) {
  td_sink *sink = context->sink;
  folded_reader *reader = TD_NEW(context->heap, folded_reader);
  *reader = (folded_reader){.heap = context->heap,
                            .sink = sink,
                            .samples = td_sink_samples(sink),
                            .track = td_sink_thread(sink, td_sink_spare_pid(sink), 1),
                            .last_stack.heap = context->heap};
  td_samples_traits(reader->samples)->has_threads_to_itself = true;
  td_lines_open(&reader->lines, context);
  return reader;
}

static td_sniff sniff_folded(const td_head *head) {
  td_bytes text = head->bytes;
  if (!td_is_text(text)) return TD_SNIFF_NO;
  if (head->is_asked_for) return TD_SNIFF_POSSIBLE;
  if (!head->is_last) return TD_SNIFF_NEED_MORE;
  if (td_starts_with(text, TD_UTF8_BOM)) td_bytes_advance(&text, TD_UTF8_BOM.size);
  folded_survey found = survey(text, head->is_whole);
  bool fits = found.has_call && found.strays * LINES_PER_STRAY <= found.stacks + found.strays;
  return fits ? TD_SNIFF_POSSIBLE : TD_SNIFF_NO;
}

const td_format td_folded_format = {.name = "folded",
                                    .title = "Folded stacks",
                                    .file_names = ".folded .collapsed",
                                    .is_text = true,
                                    .is_sampled = true,
                                    .sniff = sniff_folded,
                                    .open = open_folded,
                                    .read = read_folded,
                                    .stop = finish_reading};
