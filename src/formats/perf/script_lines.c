#include "formats/perf/script_lines.h"

#include "base/decimal.h"
#include "base/simd.h"
#include "model/bounds.h"
#include "syntax/lines.h"

#define NS_PER_SECOND 1000000000
/* The kernel cuts a thread's name to 15 bytes, so the time is never far into a line. */
#define MAX_BYTES_BEFORE_TIME 256

bool td_perf_parse_number(td_bytes digits, uint64_t *number) {
  *number = 0;
  for (size_t i = 0; i < digits.size; i++) {
    if (digits.data[i] < '0' || digits.data[i] > '9') return false;
    *number = *number * 10 + (uint64_t)(digits.data[i] - '0');
  }
  return digits.size > 0 && digits.size < 20;
}

static td_bytes take_first_word(td_bytes *text) {
  td_bytes word = {text->data, td_find_byte(*text, ' ')};
  td_bytes_advance(text, word.size);
  *text = td_trimmed(*text);
  return word;
}

static td_bytes take_last_word(td_bytes *text) {
  td_bytes word = *text;
  while (text->size > 0 && text->data[text->size - 1] != ' ') text->size--;
  td_bytes_advance(&word, text->size);
  *text = td_trimmed(*text);
  return word;
}

/* Returns false, and leaves `before` empty, if the mark is not there. */
static bool take_before(td_bytes *text, uint8_t mark, td_bytes *before) {
  size_t size = td_find_byte(*text, mark);
  *before = (td_bytes){text->data, size < text->size ? size : 0};
  if (size == text->size) return false;
  td_bytes_advance(text, size + 1);
  return true;
}

static bool parse_time(td_bytes word, int64_t *time) {
  td_bytes whole;
  uint64_t seconds;
  uint64_t fraction;
  if (!take_before(&word, '.', &whole) || (word.size != 6 && word.size != 9) ||
      !td_perf_parse_number(whole, &seconds) || !td_perf_parse_number(word, &fraction) ||
      seconds >= TD_MAX_TIME / NS_PER_SECOND)
    return false;
  *time = (int64_t)(seconds * NS_PER_SECOND + fraction * (word.size == 6 ? 1000 : 1));
  return true;
}

/* A task that is ending has the id -1. */
static bool parse_id(td_bytes word, uint32_t *id) {
  uint64_t number = UINT32_MAX;
  if (!td_bytes_equal(word, TD_LITERAL("-1")) && !td_perf_parse_number(word, &number)) return false;
  *id = (uint32_t)number;
  return number <= UINT32_MAX;
}

/* A thread's name can hold anything, so this reads leftwards from the time. */
static bool parse_start(td_bytes text, perf_sample_line *sample) {
  if (!parse_time(take_last_word(&text), &sample->time)) return false;
  td_bytes word = take_last_word(&text);
  sample->cpu = PERF_NO_CPU;
  if (word.size > 2 && word.data[0] == '[' && word.data[word.size - 1] == ']') {
    bool is_unknown = word.data[1] == '-';
    if (!is_unknown && !parse_id((td_bytes){word.data + 1, word.size - 2}, &sample->cpu)) return false;
    word = take_last_word(&text);
  }
  td_bytes pid_word;
  uint32_t pid = 0;
  sample->has_pid = take_before(&word, '/', &pid_word);
  if (sample->has_pid && !parse_id(pid_word, &pid)) return false;
  sample->pid = (int32_t)pid;
  sample->thread_name = text;
  return parse_id(word, &sample->tid);
}

static bool parse_end(td_bytes text, perf_sample_line *sample) {
  td_bytes word = take_first_word(&text);
  sample->has_period = td_perf_parse_number(word, &sample->period);
  if (sample->has_period) {
    word = take_first_word(&text);
  } else {
    sample->period = 1;
  }
  bool has_colon = td_ends_with(word, TD_LITERAL(":"));
  sample->event = (td_bytes){word.data, word.size - has_colon};
  sample->rest = text;
  return has_colon || word.size == 0 || td_starts_with(word, TD_LITERAL("PERF_RECORD_"));
}

bool td_perf_parse_sample_line(td_bytes line, perf_sample_line *sample) {
  for (size_t at = 0; at < TD_MIN(line.size, MAX_BYTES_BEFORE_TIME); at++) {
    if (line.data[at] != ':' || (at + 1 < line.size && line.data[at + 1] != ' ')) continue;
    if (parse_start((td_bytes){line.data, at}, sample) &&
        parse_end(td_trimmed((td_bytes){line.data + at + 1, line.size - at - 1}), sample))
      return true;
  }
  return false;
}

/* Symbols have spaces and brackets too, and a path can end in " (deleted)". */
static td_bytes take_file(td_bytes *text) {
  if (text->size < 3 || text->data[text->size - 1] != ')') return (td_bytes){0};
  for (size_t at = text->size - 2; at-- > 0;) {
    if (text->data[at] != '(' || (at > 0 && text->data[at - 1] != ' ')) continue;
    td_bytes file = {text->data + at + 1, text->size - at - 2};
    if (file.data[0] != '/' && file.data[0] != '[' && !td_bytes_equal(file, TD_LITERAL("inlined"))) continue;
    *text = td_trimmed((td_bytes){text->data, at});
    return file;
  }
  return (td_bytes){0};
}

static td_bytes without_offset(td_bytes symbol) {
  td_bytes start = symbol;
  while (start.size > 0 && td_hex_digit(start.data[start.size - 1]) >= 0) start.size--;
  bool has_offset = start.size < symbol.size && td_ends_with(start, TD_LITERAL("+0x"));
  return has_offset ? (td_bytes){start.data, start.size - 3} : symbol;
}

bool td_perf_parse_frame_line(td_bytes line, perf_frame_line *frame) {
  size_t digits = 0;
  for (frame->address = 0; digits < line.size && td_hex_digit(line.data[digits]) >= 0; digits++)
    frame->address = frame->address << 4 | (uint64_t)td_hex_digit(line.data[digits]);
  if (digits == 0 || digits > 16 || (digits < line.size && line.data[digits] != ' ')) return false;
  line = td_trimmed((td_bytes){line.data + digits, line.size - digits});
  frame->file = take_file(&line);
  frame->symbol = td_bytes_equal(line, TD_LITERAL("[unknown]")) ? (td_bytes){0} : without_offset(line);
  return true;
}
