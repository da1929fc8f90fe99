#include "formats/ctf/streams/merge.h"

#include "formats/ctf/streams/events.h"

/* The files of one lane can meet at the same time, and then the earlier packet goes first. */
TD_INLINE bool precedes(const ctf_stream *a, const ctf_stream *b) {
  if (a->time != b->time) return a->time < b->time;
  if (a->packet.sequence != b->packet.sequence) return a->packet.sequence < b->packet.sequence;
  if (a->packet.begin_time != b->packet.begin_time) return a->packet.begin_time < b->packet.begin_time;
  return a->input < b->input;
}

/* Puts `stream` where the first one was, and lets it sink to its place. */
TD_INLINE void replace_first(ctf_merge *merge, ctf_stream *stream) {
  ctf_stream **queue = merge->queue.at;
  size_t hole = 0;
  for (size_t child = 1; child < merge->queue.count; hole = child, child = 2 * child + 1) {
    if (child + 1 < merge->queue.count && precedes(queue[child + 1], queue[child])) child++;
    if (!precedes(queue[child], stream)) break;
    queue[hole] = queue[child];
  }
  queue[hole] = stream;
}

static void check_clock(ctf_merge *merge, const ctf_stream *stream) {
  const ctf_clock *clock = &stream->class->clock;
  if (clock->frequency == 0) return;
  if (!merge->first_clock) merge->first_clock = clock;
  /* Times have the clock's offset in them. */
  if (clock->origin == 0 && (clock->seconds != 0 || clock->cycles != 0)) td_sink_state_zero(merge->sink, 0);
  const ctf_clock *first = merge->first_clock;
  if (clock->origin != first->origin && (!clock->identity || clock->identity != first->identity))
    td_ctf_notice(merge->sink,
                  "the streams' clocks have no common origin, so their events may be out of step");
}

static TD_NOINLINE void enter_packet(ctf_merge *merge, ctf_stream *stream) {
  stream->starts_packet = false;
  check_clock(merge, stream);
  if (stream->event) td_sink_set_origin(merge->sink, stream->time);
  int64_t gap_start = td_ctf_lanes_enter(&merge->lanes, stream);
  td_ctf_deriver_enter(merge->deriver, stream, gap_start);
  if (!stream->event) stream->stage = CTF_AT_PADDING;
}

/* The earliest time of the other streams. */
TD_INLINE int64_t time_of_second(const ctf_merge *merge) {
  ctf_stream *const *queue = merge->queue.at;
  int64_t time = merge->queue.count > 1 ? queue[1]->time : INT64_MAX;
  return merge->queue.count > 2 ? TD_MIN(time, queue[2]->time) : time;
}

/* Takes events for as long as the stream stays the first. Returns false if it needs more input. */
TD_INLINE bool take_turn(ctf_merge *merge, ctf_stream *stream) {
  if (TD_UNLIKELY(stream->starts_packet)) {
    enter_packet(merge, stream);
    if (!stream->event) return true;
  }
  td_sink *sink = merge->sink;
  ctf_deriver *deriver = merge->deriver;
  bool is_new = ctf_lane_takes(stream);
  int64_t until = is_new ? time_of_second(merge) : INT64_MIN;
  ctf_body body;
  ctf_show_window(stream);
  do {
    size_t args_start = td_sink_args(sink)->size;
    body = ctf_read_body(stream);
    if (TD_UNLIKELY(body != CTF_BODY_READ)) break;
    if (is_new) {
      td_ctf_deriver_add(deriver, stream, args_start);
    } else {
      td_sink_drop_args(sink);
    }
    if (TD_UNLIKELY(!ctf_read_short_header(stream))) {
      stream->stage = CTF_AT_HEADER;
      break;
    }
  } while (stream->time < until && !td_sink_full(sink));
  if (is_new) ctf_lane_note_taken(stream);
  ctf_commit(stream);
  return body != CTF_BODY_WAITS;
}

void td_ctf_merge_add(ctf_merge *merge, ctf_stream *stream) {
  uint64_t trace = stream->trace->identity;
  td_map_set(&merge->live_streams, trace, 0, td_map_get(&merge->live_streams, trace, 0) + 1);
  TD_PUSH(merge->live_streams.heap, &merge->queue, stream);
}

static TD_NOINLINE void end_stream(ctf_merge *merge, const ctf_stream *stream) {
  uint64_t trace = stream->trace->identity;
  uint32_t left = td_map_get(&merge->live_streams, trace, 0) - 1;
  td_map_set(&merge->live_streams, trace, 0, left);
  if (left == 0) merge->ended_trace = trace;
  td_input_close(stream->input);
}

td_step td_ctf_merge(ctf_merge *merge) {
  for (;;) {
    if (TD_UNLIKELY(merge->ended_trace)) {
      if (!td_ctf_deriver_end_trace(merge->deriver, merge->ended_trace, merge->lanes.end_of_loss))
        return TD_STEP_YIELD;
      merge->ended_trace = 0;
    }
    if (merge->queue.count == 0) return TD_STEP_DONE;
    if (td_sink_full(merge->sink)) return TD_STEP_YIELD;
    ctf_stream *stream = merge->queue.at[0];
    if (stream->stage == CTF_AT_BODY && !take_turn(merge, stream)) return td_input_wait(stream->input);
    if (TD_UNLIKELY(stream->stage != CTF_AT_BODY) && !td_ctf_stream_advance(stream))
      return td_input_wait(stream->input);
    if (TD_UNLIKELY(stream->stage == CTF_AT_END)) {
      end_stream(merge, stream);
      stream = merge->queue.at[--merge->queue.count];
    }
    replace_first(merge, stream);
  }
}
