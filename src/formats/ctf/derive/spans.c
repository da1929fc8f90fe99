#include "formats/ctf/derive/spans.h"

/* These two bound the memory for spans that never end. Past either, the older half is dropped. */
#define MAX_OPEN_SPANS 131072
#define MAX_OPEN_BYTES ((size_t)32 << 20)
/* A key mostly comes again, so it stays in the map when its span ends, until there are this many such. */
#define MAX_IDLE_KEYS 16384
/* For a clock that stands still. Past it, equal slices no longer come outer first. */
#define MAX_DELAYED_SLICES 1024

#define WITHOUT_END "spans whose end was lost"

TD_INLINE void keep_args(ctf_spans *spans, ctf_span *span, const td_buffer *args, size_t start, size_t size) {
  span->args_size = (uint32_t)size;
  span->long_args = NULL;
  if (size > CTF_SHORT_ARGS_BYTES) {
    span->long_args = (uint8_t *)td_duplicate(spans->heap, (td_bytes){args->data + start, size});
    spans->long_bytes += size;
  } else if (size > 0) {
    memcpy(span->short_args, args->data + start, CTF_SHORT_ARGS_BYTES);
  }
}

TD_INLINE void free_args(ctf_spans *spans, const ctf_span *span) {
  if (TD_UNLIKELY(span->long_args)) {
    td_free(spans->heap, span->long_args);
    spans->long_bytes -= span->args_size;
  }
}

TD_INLINE void release(ctf_spans *spans, ctf_span *span) {
  free_args(spans, span);
  if (span->holds_name) td_strings_release(&spans->sink->tables.strings, span->name);
  span->thread = NULL;
  span->below = spans->first_free;
  spans->first_free = (uint32_t)(span - spans->pool.at) + 1;
  spans->open_count--;
}

/* Takes a span off the stack of its thread, with all that is inside it. */
TD_INLINE void unwind(const ctf_spans *spans, ctf_span *span) {
  ctf_thread *thread = span->thread;
  if (!span->is_on_stack) return;
  for (ctf_span *top; TD_UNLIKELY((top = &spans->pool.at[thread->innermost - 1]) != span);) {
    thread->innermost = top->outer;
    top->is_on_stack = false;
  }
  thread->innermost = span->outer;
  span->is_on_stack = false;
}

static TD_NOINLINE void drop(ctf_spans *spans, ctf_span *span, const char *loss) {
  td_sink_lose(spans->sink, TD_LOSS_UNSHOWN, loss, 1);
  release(spans, span);
}

TD_INLINE bool is_older(const ctf_spans *spans, uint32_t entry, uint64_t serial) {
  return entry && spans->pool.at[entry - 1].serial <= serial;
}

/* Enters the keys of the open spans, and no others, in a new map. */
static TD_NOINLINE void index_keys(ctf_spans *spans) {
  td_map_release(&spans->innermost);
  for (uint32_t i = 0; i < spans->pool.count; i++) {
    const ctf_span *span = &spans->pool.at[i];
    if (!span->thread) continue;
    uint32_t other = td_map_get(&spans->innermost, span->kind, span->values);
    if (!other || spans->pool.at[other - 2].serial < span->serial)
      td_map_set(&spans->innermost, span->kind, span->values, i + 2);
  }
}

/* Leaves at most half of the open spans. */
static TD_NOINLINE void drop_oldest(ctf_spans *spans) {
  td_ctf_notice(spans->sink, "too many spans have begun and not ended, so the oldest are left out");
  uint64_t last_dropped = spans->serial - spans->open_count / 2;
  for (ctf_span *span = spans->pool.at; span < spans->pool.at + spans->pool.count; span++) {
    if (!span->thread) continue;
    if (is_older(spans, span->below, last_dropped)) span->below = 0;
    if (is_older(spans, span->outer, last_dropped)) span->outer = 0;
    if (is_older(spans, span->thread->innermost, last_dropped)) span->thread->innermost = 0;
    if (span->serial <= last_dropped) drop(spans, span, "spans that stayed open too long");
  }
  index_keys(spans);
}

static TD_NOINLINE td_map_slot *add_key(ctf_spans *spans, uint64_t kind, uint64_t values) {
  if (spans->innermost.count > spans->pool.count + MAX_IDLE_KEYS) index_keys(spans);
  td_map_set(&spans->innermost, kind, values, 1);
  return td_map_probe(&spans->innermost, kind, values);
}

TD_INLINE td_map_slot *find_key(const ctf_spans *spans, uint64_t kind, uint64_t values) {
  if (TD_UNLIKELY(spans->innermost.count == 0)) return NULL;
  td_map_slot *slot = td_map_probe(&spans->innermost, kind, values);
  return slot->value ? slot : NULL;
}

ctf_span *td_ctf_span_begin(ctf_spans *spans, uint64_t kind, uint64_t values, const ctf_rule *rule,
                            ctf_thread *thread, int64_t time, size_t args_start, size_t args_size) {
  if (TD_UNLIKELY(spans->open_count == MAX_OPEN_SPANS || spans->long_bytes > MAX_OPEN_BYTES))
    drop_oldest(spans);
  td_map_slot *slot = find_key(spans, kind, values);
  if (TD_UNLIKELY(!slot)) slot = add_key(spans, kind, values);
  uint32_t below = slot->value - 1;
  if (TD_UNLIKELY(below && !rule->nests)) {
    /* The end of the open one was missed. */
    unwind(spans, &spans->pool.at[below - 1]);
    drop(spans, &spans->pool.at[below - 1], WITHOUT_END);
    below = 0;
  }
  uint32_t entry = spans->first_free ? spans->first_free : (uint32_t)spans->pool.count + 1;
  TD_COVER(spans->heap, &spans->pool, entry - 1);
  ctf_span *span = &spans->pool.at[entry - 1];
  spans->first_free = span->below;
  spans->open_count++;
  slot->value = entry + 1;
  span->kind = kind;
  span->values = values;
  span->thread = thread;
  span->start = time;
  span->shares_start = thread->last_begin == time;
  span->serial = ++spans->serial;
  span->below = below;

  span->row_flags = 0;
  span->rule = rule;
  span->is_on_stack = rule->is_stacked;
  span->outer = thread->innermost;
  if (rule->is_stacked) thread->innermost = entry;
  thread->last_begin = time;
  keep_args(spans, span, td_sink_args(spans->sink), args_start, args_size);
  return span;
}

void td_ctf_span_amend(ctf_spans *spans, ctf_span *span, td_bytes args) {
  td_buffer joined = {.heap = spans->heap};
  td_join_args(&joined, (td_bytes){span->long_args ? span->long_args : span->short_args, span->args_size},
               args);
  free_args(spans, span);
  keep_args(spans, span, &joined, 0, joined.size);
  td_buffer_release(&joined);
}

TD_INLINE td_row row_of(ctf_spans *spans, const ctf_span *span, int64_t end) {
  uint32_t track = ctf_track_of(spans->threads, span->thread);
  return (td_row){.ph = 'X',
                  .flags = span->row_flags,
                  .track = track,
                  .name = span->name,
                  .cat = span->rule->category,
                  .ts = span->start,
                  .dur = TD_MAX(end - span->start, 0)};
}

static TD_NOINLINE void add_delayed(ctf_spans *spans) {
  while (spans->delayed.count > 0) {
    const ctf_delayed_slice *slice = &spans->delayed.at[--spans->delayed.count];
    td_bytes args = td_buffer_from(&spans->delayed_args, slice->args_start);
    td_buffer_add(td_sink_args(spans->sink), (td_bytes){args.data, slice->args_size});
    td_sink_add(spans->sink, slice->row);
    td_strings_release(&spans->sink->tables.strings, slice->row.name);
  }
  spans->delayed_args.size = 0;
}

static TD_NOINLINE void delay(ctf_spans *spans, const ctf_span *span, int64_t end) {
  td_row row = row_of(spans, span, end);
  uint64_t serial = span->serial;
  td_sink *sink = spans->sink;
  td_bytes args = td_sink_pending_args(sink);
  ctf_delayed_slice slice = {row, serial, spans->delayed_args.size, args.size};
  td_buffer_add(&spans->delayed_args, args);
  td_sink_drop_args(sink);
  td_strings_hold(&sink->tables.strings, row.name);
  size_t index = spans->delayed.count;
  TD_COVER(spans->heap, &spans->delayed, index);
  for (; index > 0 && spans->delayed.at[index - 1].serial < serial; index--)
    spans->delayed.at[index] = spans->delayed.at[index - 1];
  spans->delayed.at[index] = slice;
  if (spans->delayed.count == MAX_DELAYED_SLICES || spans->delayed_args.size > TD_BATCH_BYTES)
    add_delayed(spans);
}

static TD_NOINLINE void add_async_pair(ctf_spans *spans, const ctf_span *span, int64_t end) {
  td_row row = row_of(spans, span, end);
  int64_t times[] = {row.ts, row.ts + row.dur};
  row.dur = 0;
  for (size_t i = 0; i < TD_COUNT(times); i++) {
    row.ph = i == 0 ? 'b' : 'e';
    row.ts = times[i];
    td_args_uint(td_sink_args(spans->sink), TD_FIELD("id"), span->serial);
    td_sink_add(spans->sink, row);
  }
}

TD_INLINE void put_begin_args(td_buffer *out, const ctf_span *span) {
  if (TD_UNLIKELY(span->long_args)) {
    td_buffer_add(out, (td_bytes){span->long_args, span->args_size});
  } else {
    memcpy(td_buffer_room(out, CTF_SHORT_ARGS_BYTES), span->short_args, CTF_SHORT_ARGS_BYTES);
    out->size += span->args_size;
  }
}

/* Its args are in the sink already. */
TD_INLINE void add_slice(ctf_spans *spans, ctf_span *span, int64_t end) {
  if (TD_UNLIKELY(span->rule->is_async)) {
    add_async_pair(spans, span, end);
  } else if (TD_UNLIKELY(span->shares_start)) {
    delay(spans, span, end);
  } else {
    td_sink_add(spans->sink, row_of(spans, span, end));
  }
  release(spans, span);
}

bool td_ctf_span_end(ctf_spans *spans, uint64_t kind, uint64_t values, int64_t time, size_t args_start,
                     size_t args_size) {
  td_map_slot *slot = find_key(spans, kind, values);
  if (!slot || slot->value == 1) return false;
  ctf_span *span = &spans->pool.at[slot->value - 2];
  slot->value = span->below + 1;
  unwind(spans, span);
  if (TD_UNLIKELY(spans->delayed.count > 0 && time != spans->delayed_end)) add_delayed(spans);
  spans->delayed_end = time;

  td_buffer *out = td_sink_args(spans->sink);
  put_begin_args(out, span);
  if (args_size > 0) {
    uint8_t *to = TD_UNLIKELY(span->has_end_field)
                      ? td_args_start(out, TD_KEY("end event"), TD_ARG_OBJECT, args_size + 1)
                      : td_args_start(out, TD_KEY("end"), TD_ARG_OBJECT, args_size + 1);
    to = td_copy(to, (td_bytes){out->data + args_start, args_size});
    *to = TD_ARG_OBJECT_END;
    td_buffer_commit(out, to + 1);
  }
  add_slice(spans, span, time);
  return true;
}

/* Makes the links of other traces' spans, and of threads, lead past the spans of `trace`. */
static void unlink_trace(ctf_spans *spans, uint64_t trace) {
  ctf_span *pool = spans->pool.at;
  for (ctf_span *span = pool; span < pool + spans->pool.count; span++) {
    if (!span->thread) continue;
    uint32_t *top = &span->thread->innermost;
    while (*top && pool[*top - 1].trace == trace) *top = pool[*top - 1].outer;
    if (span->trace == trace) continue;
    while (span->below && pool[span->below - 1].trace == trace) span->below = pool[span->below - 1].below;
    while (span->is_on_stack && span->outer && pool[span->outer - 1].trace == trace)
      span->outer = pool[span->outer - 1].outer;
  }
}

bool td_ctf_spans_finish(ctf_spans *spans, uint64_t trace, int64_t end, int64_t end_of_loss) {
  if (spans->next_to_finish == 0 && spans->open_count > 0) unlink_trace(spans, trace);
  for (; spans->next_to_finish < spans->pool.count; spans->next_to_finish++) {
    if (td_sink_full(spans->sink)) return false;
    ctf_span *span = &spans->pool.at[spans->next_to_finish];
    if (!span->thread || span->trace != trace) continue;
    if (span->start <= end_of_loss || span->is_on_stack != span->rule->is_stacked) {
      drop(spans, span, WITHOUT_END);
      continue;
    }
    put_begin_args(td_sink_args(spans->sink), span);
    td_args_bool(td_sink_args(spans->sink), TD_KEY("unfinished"), true);
    span->row_flags = TD_ROW_UNFINISHED;
    add_slice(spans, span, span->thread->until >= span->start ? span->thread->until : end);
  }
  add_delayed(spans);
  index_keys(spans);
  spans->next_to_finish = 0;
  return true;
}
