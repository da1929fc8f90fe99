#include "formats/perfetto/systrace.h"

#include <stdio.h>

#include "formats/perfetto/trace.h"
#include "model/clock.h"
#include "syntax/json_args.h"
#include "syntax/lines.h"

/* The kernel's lines are shorter than a page. */
#define MAX_LINE_BYTES ((size_t)1 << 16)

struct td_systrace {
  pf_trace *trace;
  td_buffer text;
  size_t read; /* How much of `text` is done with. */
  uint64_t other_lines;
};

typedef struct kernel_line {
  td_bytes comm;
  int64_t tid;
  int64_t pid; /* 0 where it is not given. */
  int64_t cpu;
  bool is_in_interrupt;
  int64_t ts;
  td_bytes name;
  td_bytes fields;
} kernel_line;

td_systrace *td_systrace_new(td_heap *heap, td_sink *sink, const td_input *input) {
  td_systrace *systrace = TD_NEW(heap, td_systrace);
  *systrace = (td_systrace){.trace = td_pf_trace_new(heap, sink, input), .text.heap = heap};
  return systrace;
}

void td_systrace_add(td_systrace *systrace, td_bytes piece, bool is_last) {
  td_buffer_drop(&systrace->text, systrace->read);
  systrace->read = 0;
  td_buffer_add(&systrace->text, piece);
  if (is_last) td_buffer_add_byte(&systrace->text, '\n');
}

static td_bytes trimmed(td_bytes text) {
  while (text.size > 0 && text.data[0] == ' ') td_bytes_advance(&text, 1);
  while (text.size > 0 && text.data[text.size - 1] == ' ') text.size--;
  return text;
}

/* Takes the digits off the front. Returns how many there were. */
static size_t take_digits(td_bytes *text, size_t at_most, int64_t *number) {
  size_t count = 0;
  for (*number = 0; count < TD_MIN(text->size, at_most) && td_json_is_digit(text->data[count]); count++)
    *number = *number * 10 + (text->data[count] - '0');
  td_bytes_advance(text, count);
  return count;
}

static bool take_prefix(td_bytes *text, td_bytes prefix) {
  if (!td_starts_with(*text, prefix)) return false;
  td_bytes_advance(text, prefix.size);
  return true;
}

static bool take_seconds(td_bytes *text, int64_t *ns) {
  int64_t seconds;
  if (!take_digits(text, 10, &seconds) || seconds > TD_MAX_TIME / 1000000000 - 1 ||
      !take_prefix(text, TD_LITERAL(".")))
    return false;
  for (size_t digits = take_digits(text, 9, ns); digits < 9; digits++) *ns *= 10;
  *ns += seconds * 1000000000;
  return take_prefix(text, TD_LITERAL(": "));
}

/* What follows the dash behind the thread's name. */
static bool parse_from_tid(td_bytes text, kernel_line *line) {
  if (!take_digits(&text, 10, &line->tid) || !take_prefix(&text, TD_LITERAL(" "))) return false;
  text = trimmed(text);
  line->pid = 0;
  if (take_prefix(&text, TD_LITERAL("("))) {
    td_bytes pid = trimmed(td_pf_take_until(&text, ')'));
    take_digits(&pid, 10, &line->pid);
    text = trimmed(text);
  }
  if (!take_prefix(&text, TD_LITERAL("[")) || !take_digits(&text, 6, &line->cpu) ||
      !take_prefix(&text, TD_LITERAL("] ")))
    return false;
  text = trimmed(text);
  td_bytes flags =
      text.size > 0 && !td_json_is_digit(text.data[0]) ? td_pf_take_until(&text, ' ') : (td_bytes){0};
  line->is_in_interrupt = flags.size > 2 && flags.data[2] != '.';
  text = trimmed(text);
  if (!take_seconds(&text, &line->ts)) return false;
  line->name = trimmed(td_pf_take_until(&text, ':'));
  line->fields = trimmed(text);
  return true;
}

/* A thread's name can have dashes, spaces and brackets. */
static bool parse_line(td_bytes text, kernel_line *line) {
  enum { MAX_COMM_BYTES = 64 };
  text = trimmed(text);
  for (size_t i = 0; i < TD_MIN(text.size, MAX_COMM_BYTES); i++) {
    line->comm = (td_bytes){text.data, i};
    if (text.data[i] == '-' && parse_from_tid((td_bytes){text.data + i + 1, text.size - i - 1}, line))
      return true;
  }
  return false;
}

static const uint8_t *find(td_bytes text, const char *word) {
  td_bytes wanted = td_bytes_of(word);
  for (; text.size >= wanted.size; td_bytes_advance(&text, 1)) {
    if (text.data[0] == wanted.data[0] && td_starts_with(text, wanted)) return text.data;
  }
  return NULL;
}

/* What lies between `key` and `next`, or the end. */
static td_bytes text_field(td_bytes fields, const char *key, const char *next) {
  const uint8_t *start = find(fields, key);
  if (!start) return (td_bytes){0};
  td_bytes_advance(&fields, (size_t)(start - fields.data) + strlen(key));
  const uint8_t *end = find(fields, next);
  return end ? td_bytes_between(fields.data, end) : fields;
}

/* -1 if there is none. */
static int64_t number_field(td_bytes fields, const char *key) {
  td_bytes text = text_field(fields, key, " ");
  int64_t number;
  return take_digits(&text, 18, &number) ? number : -1;
}

/* The bits of today's kernels, for letters such as "R+" and "D|K". */
static int64_t state_bits(td_bytes letters) {
  static const char by_bit[] = "SDTtXZPI";
  if (letters.size == 0) return PF_NO_STATE;
  const char *found = memchr(by_bit, letters.data[0] == 'x' ? 'X' : letters.data[0], sizeof by_bit - 1);
  return found ? 1 << (found - by_bit) : 0;
}

/* Returns false if it is of no kind that is shown. */
static bool read_event(pf_trace *trace, pf_cpu *cpu, const kernel_line *line) {
  static const char *const wakings[] = {"sched_waking", "sched_wakeup", "sched_wakeup_new"};
  td_bytes fields = line->fields;
  if (td_bytes_equal(line->name, TD_LITERAL("tracing_mark_write")) ||
      td_bytes_equal(line->name, TD_LITERAL("0")) || td_bytes_equal(line->name, TD_LITERAL("print"))) {
    take_prefix(&fields, TD_LITERAL("tracing_mark_write: "));
    td_pf_read_marker(trace, line->ts, line->tid, fields);
    return true;
  }
  if (td_bytes_equal(line->name, TD_LITERAL("sched_switch"))) {
    int64_t next = number_field(fields, " next_pid=");
    if (next < 0) return false;
    td_pf_switch(trace, cpu, line->ts, state_bits(text_field(fields, " prev_state=", " ")), next,
                 text_field(fields, " next_comm=", " next_pid="));
    return true;
  }
  if (td_bytes_equal(line->name, TD_LITERAL("cpu_frequency"))) {
    int64_t khz = number_field(fields, "state=");
    int64_t which = number_field(fields, "cpu_id=");
    if (khz >= 0 && which >= 0) td_pf_set_frequency(trace, line->ts, (uint64_t)which, (uint64_t)khz);
    return khz >= 0 && which >= 0;
  }
  for (size_t i = 0; i < TD_COUNT(wakings); i++) {
    if (!td_bytes_equal(line->name, td_bytes_of(wakings[i]))) continue;
    pf_waking waking = {wakings[i], number_field(fields, " pid="), text_field(fields, "comm=", " pid="),
                        number_field(fields, " target_cpu="), line->is_in_interrupt};
    if (waking.tid >= 0) td_pf_wake(trace, cpu, line->ts, &waking);
    return waking.tid >= 0;
  }
  return false;
}

/* "CPU:2 [LOST 123 EVENTS]" */
static bool read_gap(pf_trace *trace, td_bytes text) {
  int64_t number;
  if (!take_prefix(&text, TD_LITERAL("CPU:")) || !take_digits(&text, 6, &number) ||
      !td_starts_with(text, TD_LITERAL(" [LOST")))
    return false;
  pf_cpu *cpu = td_pf_cpu(trace, (uint64_t)number);
  if (cpu) td_pf_note_gap(trace, cpu);
  return true;
}

static void read_line(td_systrace *systrace, td_bytes text) {
  pf_trace *trace = systrace->trace;
  if (text.size == 0 || text.data[0] == '#' || read_gap(trace, text)) return;
  kernel_line line;
  pf_cpu *cpu = parse_line(text, &line) ? td_pf_cpu(trace, (uint64_t)line.cpu) : NULL;
  if (!cpu) {
    systrace->other_lines++;
    return;
  }
  pf_note_time(trace, line.ts);
  cpu->latest = line.ts;
  if (line.tid != 0) {
    pf_thread *task = td_pf_task(trace, line.tid);
    td_pf_place_task(trace, task, line.pid, PF_FROM_TREE);
    /* The kernel looks this name up as it prints, and can have forgotten it. */
    if (!task->name.text && !td_starts_with(line.comm, TD_LITERAL("<")))
      td_pf_rename(trace, &task->name, line.comm, PF_FROM_EVENT);
  }
  if (read_event(trace, cpu, &line)) return;
  char name[80];
  snprintf(name, sizeof name, "%.*s events", (int)TD_MIN(line.name.size, 64), (const char *)line.name.data);
  td_sink_lose(trace->sink, TD_LOSS_UNSHOWN, name, 1);
}

bool td_systrace_read(td_systrace *systrace, bool is_end) {
  pf_trace *trace = systrace->trace;
  for (;;) {
    if (trace->backlog.is_full && !td_pf_release(trace, false)) return false;
    td_bytes rest = td_buffer_from(&systrace->text, systrace->read);
    td_bytes part = {rest.data, TD_MIN(rest.size, MAX_LINE_BYTES)};
    size_t size = part.size;
    td_bytes line;
    if (size == 0 || !td_take_line(&part, size == MAX_LINE_BYTES, &line)) break;
    if (td_sink_full(trace->sink)) return false;
    systrace->read += size - part.size;
    read_line(systrace, line);
  }
  if (!is_end) return true;
  if (!td_pf_finish(trace)) return false;
  td_sink_lose(trace->sink, TD_LOSS_UNSHOWN, "other lines of \"systemTraceEvents\"", systrace->other_lines);
  return true;
}
