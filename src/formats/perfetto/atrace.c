/* The markers that Android's programs write into the kernel's trace, such as "B|pid|name". */
#include "formats/perfetto/trace.h"
#include "syntax/json_args.h"

td_bytes td_pf_take_until(td_bytes *text, uint8_t separator) {
  const uint8_t *found = text->size > 0 ? memchr(text->data, separator, text->size) : NULL;
  td_bytes taken = found ? td_bytes_between(text->data, found) : *text;
  td_bytes_advance(text, taken.size + (found != NULL));
  return taken;
}

/* Takes what follows the last bar off the end of `text`, and the bar. Names can have bars of their own. */
static td_bytes take_last(td_bytes *text) {
  td_bytes last = *text;
  while (text->size > 0 && text->data[text->size - 1] != '|') text->size--;
  td_bytes_advance(&last, text->size);
  text->size -= text->size > 0;
  return last;
}

static bool read_counter(pf_trace *trace, pf_event *event, td_bytes text) {
  td_arg value = {.type = TD_ARG_TEXT, .text = take_last(&text)};
  double number;
  /* Chrome puts a category behind the value. */
  if (!td_counter_value(&value, &number)) value.text = take_last(&text);
  if (td_json_to_int(value.text, &value.integer)) {
    td_args_int(td_sink_args(trace->sink), TD_KEY("value"), value.integer);
  } else if (td_counter_value(&value, &number)) {
    td_args_double(td_sink_args(trace->sink), TD_KEY("value"), number);
  } else {
    return false;
  }
  event->ph = 'C';
  event->label.name = td_intern(trace->strings, text);
  return true;
}

/* "name|cookie" for S and F; "track|name|cookie" for G, and for H with or without the name. */
static bool read_async(pf_trace *trace, pf_event *event, uint8_t letter, td_bytes text) {
  int64_t cookie;
  if (!td_json_to_int(take_last(&text), &cookie)) return false;
  bool has_track = letter == 'G' || letter == 'H';
  event->track = td_pf_named_track(trace, event->process, has_track ? td_pf_take_until(&text, '|') : text);
  event->key = td_hash_word(td_hash_word(has_track, event->track->number), (uint64_t)cookie);
  event->ph = letter == 'S' || letter == 'G' ? 'b' : 'e';
  if (event->ph == 'b') event->label.name = td_intern(trace->strings, text);
  return true;
}

/* Returns false for a text that is no marker of atrace. */
static bool read_marker(pf_trace *trace, pf_event *event, int64_t tid, td_bytes text) {
  td_bytes kind = td_pf_take_until(&text, '|');
  if (kind.size != 1) return false;
  uint8_t letter = kind.data[0];
  int64_t pid = 0;
  if (!td_json_to_int(td_pf_take_until(&text, '|'), &pid) && letter != 'E') return false;
  if (letter == 'B' || letter == 'E' || letter == 'I') {
    event->ph = letter == 'I' ? 'i' : letter;
    event->thread = td_pf_task(trace, tid);
    if (letter == 'E') return true;
    td_pf_place_task(trace, event->thread, pid, PF_FROM_EVENT);
    event->label.name = td_intern(trace->strings, text);
    return true;
  }
  event->process = td_pf_process(trace, pid);
  if (letter == 'C') return read_counter(trace, event, text);
  if (letter == 'S' || letter == 'F' || letter == 'G' || letter == 'H')
    return read_async(trace, event, letter, text);
  if (letter != 'N') return false;
  event->ph = 'i';
  event->track = td_pf_named_track(trace, event->process, td_pf_take_until(&text, '|'));
  event->label.name = td_intern(trace->strings, text);
  return true;
}

void td_pf_read_marker(pf_trace *trace, int64_t ts, int64_t tid, td_bytes text) {
  while (text.size > 0 && (text.data[text.size - 1] == '\n' || text.data[text.size - 1] == 0)) text.size--;
  pf_event event = {.ts = ts, .is_marker = true};
  if (read_marker(trace, &event, tid, text)) {
    td_pf_add(trace, &event);
  } else if (!td_starts_with(text, TD_LITERAL("trace_event_clock_sync:"))) {
    trace->losses[PF_OTHER_MARKERS]++;
  }
}
