/* Turns events into rows. */
#include "base/decimal.h"
#include "formats/perfetto/trace.h"

/* Flows need not end. Past this many, a later point of one counts as a start. */
#define MAX_OPEN_FLOWS ((size_t)1 << 19)

static td_row row_of(const pf_event *event, uint8_t ph, uint32_t track) {
  return (td_row){ph,        0,         track, -1, event->label.name, event->label.cat, event->label.site,
                  event->ts, event->dur};
}

static void add_id(td_sink *sink, uint64_t key) {
  /* JSON output has one space of ids for all recordings. */
  key += (uint64_t)(sink->tables.recordings.count - 1) * 0x9e3779b97f4a7c15U;
  uint8_t text[TD_NUMBER_ROOM + 2] = "0x";
  td_args_counted(td_sink_args(sink), TD_FIELD("id"), TD_ARG_TEXT,
                  td_bytes_between(text, td_format_hex(text + 2, key, 1)));
}

static TD_NOINLINE td_stack *new_stack(pf_trace *trace, pf_thread *thread) {
  return td_sink_loose_stack(trace->sink, td_pf_show_thread(trace, thread));
}

TD_INLINE td_stack *stack_of(pf_trace *trace, const pf_event *event, pf_thread *thread) {
  td_stack **stack = event->is_marker                              ? &thread->marker_stack
                     : event->track && event->track->has_own_stack ? &event->track->stack
                                                                   : &thread->stack;
  if (TD_UNLIKELY(!*stack)) *stack = new_stack(trace, thread);
  return *stack;
}

/* The end's args win. */
static TD_NOINLINE void add_args_of_end(pf_trace *trace, td_stack *stack) {
  td_sink *sink = trace->sink;
  const td_frame *frame = &stack->frames.at[stack->top];
  if (frame->args_size > 0) {
    td_bytes own = {stack->args.data + frame->args_start, frame->args_size};
    td_bytes joined = td_join_args(&trace->text, own, td_sink_pending_args(sink));
    td_sink_drop_args(sink);
    td_buffer_add(td_sink_args(sink), joined);
    td_stack_clear_args(stack);
  }
  td_sink_amend(sink, stack);
}

TD_INLINE void end_slice(pf_trace *trace, const pf_event *event, td_stack *stack) {
  td_sink *sink = trace->sink;
  if (TD_UNLIKELY(stack->top == 0)) {
    trace->losses[PF_STRAY_ENDS]++;
    td_sink_drop_args(sink);
    return;
  }
  td_frame *frame = &stack->frames.at[stack->top];
  trace->losses[PF_LATE] += event->ts < frame->start;
  if (!frame->label.site) frame->label.site = event->label.site;
  if (td_sink_pending_args(sink).size > 0) add_args_of_end(trace, stack);
  td_sink_end(sink, stack, event->ts);
}

static void begin_span(pf_trace *trace, const pf_event *event, uint64_t key, uint32_t track) {
  uint32_t below = td_map_get(&trace->innermost_span, 0, key);
  /* atrace's cookies do not nest. */
  if (below && event->is_marker) return;
  if (!trace->free_span) {
    TD_PUSH(trace->heap, &trace->spans, (pf_span){0});
    trace->free_span = (uint32_t)trace->spans.count;
  }
  td_map_set(&trace->innermost_span, 0, key, trace->free_span);
  pf_span *span = &trace->spans.at[trace->free_span - 1];
  trace->free_span = span->below;
  span->below = below;
  span->track = track;
  td_pf_keep(trace, &span->label.name, event->label.name);
  td_pf_keep(trace, &span->label.cat, event->label.cat);
  add_id(trace->sink, key);
  td_sink_add(trace->sink, row_of(event, 'b', track));
}

/* Returns the span around it, plus 1. */
static uint32_t close_span(pf_trace *trace, uint32_t link, uint64_t key, int64_t ts, uint8_t flags) {
  pf_span *span = &trace->spans.at[link - 1];
  /* The pairing that follows in nested order ends it with the recording, and knows then that it is
   * unfinished. */
  if (!flags || trace->sink->order != TD_ORDER_NESTED) {
    add_id(trace->sink, key);
    td_sink_add(trace->sink,
                (td_row){'e', flags, span->track, -1, span->label.name, span->label.cat, .ts = ts});
  }
  td_pf_keep(trace, &span->label.name, 0);
  td_pf_keep(trace, &span->label.cat, 0);
  uint32_t below = span->below;
  span->below = trace->free_span;
  trace->free_span = link;
  return below;
}

static void end_span(pf_trace *trace, const pf_event *event, uint64_t key) {
  uint32_t link = td_map_get(&trace->innermost_span, 0, key);
  trace->losses[PF_STRAY_ENDS] += !link;
  if (link) td_map_set(&trace->innermost_span, 0, key, close_span(trace, link, key, event->ts, 0));
}

bool td_pf_end_spans(pf_trace *trace) {
  for (; trace->next_span_slot < trace->innermost_span.slot_count; trace->next_span_slot++) {
    td_map_slot *slot = &trace->innermost_span.slots[trace->next_span_slot];
    while (slot->value) {
      if (td_sink_full(trace->sink)) return false;
      slot->value = close_span(trace, slot->value, slot->second, trace->sink->latest, TD_ROW_UNFINISHED);
    }
  }
  return true;
}

static void give_flow_point(pf_trace *trace, const pf_event *event, uint32_t track) {
  bool is_open = td_map_get(&trace->open_flows, 0, event->key);
  bool is_end = event->ph == PF_FLOW_END;
  if (is_end && !is_open) {
    trace->losses[PF_STRAY_FLOW_ENDS]++;
    return;
  }
  if (!is_open && trace->open_flows.count == MAX_OPEN_FLOWS) td_map_release(&trace->open_flows);
  td_map_set(&trace->open_flows, 0, event->key, !is_end);
  add_id(trace->sink, event->key);
  if (is_end) td_args_text(td_sink_args(trace->sink), TD_FIELD("bp"), TD_LITERAL("e"));
  uint8_t ph = is_end ? 'f' : is_open ? 't' : 's';
  td_sink_add(trace->sink, (td_row){ph, 0, track, -1, trace->flow, trace->flow, .ts = event->ts});
}

/* The pending args are the one value. */
static void give_value(pf_trace *trace, const pf_event *event) {
  td_sink *sink = trace->sink;
  pf_track *track = event->track;
  if (track->is_built_in) {
    trace->losses[PF_THREAD_COUNTERS]++;
    return;
  }
  if (track->multiplier != 1) {
    td_bytes args = td_sink_pending_args(sink);
    td_arg value;
    td_args_next(&args, &value);
    td_sink_drop_args(sink);
    if (value.type == TD_ARG_INT) {
      td_args_int(td_sink_args(sink), TD_KEY("value"),
                  (int64_t)((uint64_t)value.integer * (uint64_t)track->multiplier));
    } else {
      td_args_double(td_sink_args(sink), TD_KEY("value"), value.real * (double)track->multiplier);
    }
  }
  uint32_t shown = td_pf_show_track(trace, track, 0);
  if (track->namesake_id)
    td_args_int(td_sink_args(sink), TD_FIELD("id"),
                track->namesake_id < 0 ? -track->namesake_id : track->namesake_id);
  td_string name = track->name         ? track->name
                   : event->label.name ? event->label.name
                                       : td_sink_string(sink, TD_LITERAL("counter"));
  td_sink_add(
      sink,
      (td_row){
          .ph = 'C', .track = trace->sink->tables.tracks.at[shown].process, .name = name, .ts = event->ts});
}

static uint32_t place_of(pf_trace *trace, const pf_event *event, pf_thread *thread) {
  if (thread) return td_pf_show_thread(trace, thread);
  pf_track *track = event->track;
  if (!track) return td_pf_show_process(trace, event->process);
  if (track->kind == PF_PROCESS && event->ph == 'i') return td_pf_show_process(trace, track->process);
  return td_pf_show_track(trace, track, event->label.name);
}

static TD_NOINLINE void give_other(pf_trace *trace, const pf_event *event, pf_thread *thread) {
  td_sink *sink = trace->sink;
  uint8_t ph = event->ph;
  uint64_t key = event->track && ph != 'b' && ph != 'e' ? event->track->number : event->key;
  if (ph == PF_VALUE) {
    give_value(trace, event);
  } else if (ph == 'E' || ph == 'e') {
    end_span(trace, event, key);
  } else if (ph == 'B' || ph == 'b' || (ph == 'X' && !thread)) {
    begin_span(trace, event, key, place_of(trace, event, thread));
    if (ph == 'X') end_span(trace, &(pf_event){.ts = event->ts + event->dur}, key);
  } else if (ph == PF_FLOW || ph == PF_FLOW_END) {
    give_flow_point(trace, event, place_of(trace, event, thread));
  } else {
    uint32_t track = place_of(trace, event, thread);
    if (ph == 'i' && !thread) {
      bool has_process = sink->tables.tracks.at[track].pid.present;
      td_args_text(td_sink_args(sink), TD_FIELD("s"), has_process ? TD_LITERAL("p") : TD_LITERAL("g"));
    }
    td_sink_add(sink, row_of(event, ph, track));
  }
  td_sink_drop_args(sink);
}

TD_INLINE pf_thread *thread_of(const pf_event *event) {
  return event->track ? event->track->thread : event->thread;
}

TD_INLINE void give(pf_trace *trace, const pf_event *event) {
  pf_thread *thread = thread_of(event);
  if (thread && event->ph == 'B') {
    td_sink_begin(trace->sink, stack_of(trace, event, thread), event->ts, event->label);
  } else if (thread && event->ph == 'E') {
    end_slice(trace, event, stack_of(trace, event, thread));
  } else {
    give_other(trace, event, thread);
  }
}

void td_pf_give(pf_trace *trace, const pf_event *event) {
  give(trace, event);
}

TD_INLINE bool has_to_wait(const pf_event *event) {
  uint8_t ph = event->ph;
  if (ph == PF_VALUE) return !td_pf_is_settled(event->track);
  if (ph == 'C') return false;
  if (ph == PF_FLOW || ph == PF_FLOW_END || event->is_marker || !thread_of(event)) return true;
  return event->track && event->track->is_held;
}

void td_pf_add(pf_trace *trace, const pf_event *event) {
  pf_note_time(trace, event->ts + event->dur);
  if (!has_to_wait(event)) {
    give(trace, event);
    return;
  }
  pf_track *track = event->track;
  if (track && !track->thread) track->is_held = track->has_own_stack = true;
  td_pf_hold(trace, event);
}

td_stack *td_pf_open_stack(pf_trace *trace, pf_track *track) {
  pf_event begin = {.ph = 'B', .track = track};
  return has_to_wait(&begin) ? NULL : stack_of(trace, &begin, track->thread);
}
