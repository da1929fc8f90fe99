#include "model/nesting.h"

static td_stack *new_stack(td_heap *heap, uint32_t track) {
  td_stack *stack = TD_NEW(heap, td_stack);
  *stack = (td_stack){.track = track, .args.heap = heap};
  TD_PUSH(heap, &stack->frames, (td_frame){.start = INT64_MIN, .latest = INT64_MIN, .depth = -1});
  return stack;
}

static td_stack *activate(td_sink *sink, td_stack *stack) {
  if (!stack->is_active) TD_PUSH(sink->tables.heap, &sink->active_stacks, stack);
  stack->is_active = true;
  return stack;
}

td_stack *td_sink_stack(td_sink *sink, uint32_t track) {
  td_track_state *state = td_sink_track_state(sink, track);
  if (!state->stack) {
    state->stack = new_stack(sink->tables.heap, track);
    state->stack->gives_edges = sink->order == TD_ORDER_NESTED;
    td_tables_traits(&sink->tables, track)->is_nested = true;
  }
  return activate(sink, state->stack);
}

td_stack *td_sink_loose_stack(td_sink *sink, uint32_t track) {
  td_stack *stack = new_stack(sink->tables.heap, track);
  stack->hidden_depth = -1;
  return activate(sink, stack);
}

void td_stack_grow(td_sink *sink, td_stack *stack) {
  td_heap *heap = sink->tables.heap;
  if (td_stack_depth(stack) >= TD_MAX_DEPTH) {
    td_fail(heap, TD_CODE_LIMIT, "slices nest more than %d deep", TD_MAX_DEPTH);
  }
  /* The capacity runs out no later than the limit does, so that a begin has one thing to check. */
  size_t room = TD_MIN(stack->frames.count + 8, TD_MAX_DEPTH - td_stack_depth(stack));
  stack->frames.at = td_resize(heap, stack->frames.at, stack->frames.count + room, sizeof(td_frame));
  stack->frames.capacity = stack->frames.count + room;
}

TD_INLINE td_bytes frame_args(const td_stack *stack, const td_frame *frame) {
  return (td_bytes){stack->args.data + frame->args_start, frame->args_size};
}

TD_INLINE void copy_pending_args(td_sink *sink, td_stack *stack, td_frame *frame) {
  td_bytes pending = td_sink_pending_args(sink);
  if (pending.size == 0) return;
  if (TD_UNLIKELY(stack->args.size > INT32_MAX)) td_fail_out_of_memory(stack->args.heap);
  if (frame->args_size == 0) frame->args_start = (uint32_t)stack->args.size;
  frame->args_size += (uint32_t)pending.size;
  td_buffer_put(&stack->args, pending);
}

void td_sink_amend(td_sink *sink, td_stack *stack) {
  td_frame *frame = &stack->frames.at[stack->top];
  if (frame->args_size > 0 && frame->args_start + frame->args_size != stack->args.size) {
    /* Held children have put their args behind this frame's. */
    td_buffer_room(&stack->args, frame->args_size);
    td_buffer_add(&stack->args, frame_args(stack, frame));
    frame->args_start = (uint32_t)stack->args.size - frame->args_size;
  }
  copy_pending_args(sink, stack, frame);
  td_sink_drop_args(sink);
}

void td_stack_finish_begin(td_sink *sink, td_stack *stack) {
  td_frame *frame = &stack->frames.at[stack->top];
  copy_pending_args(sink, stack, frame);
  if (stack->gives_edges) {
    td_rows_add(&sink->rows, td_frame_row(stack, frame, 'B', frame->start, 0));
  } else {
    td_sink_drop_args(sink);
  }
}

void td_stack_give_args(td_sink *sink, const td_stack *stack, const td_frame *frame) {
  td_buffer_put(&sink->rows.args, frame_args(stack, frame));
}

void td_stack_give_held(td_sink *sink, const td_stack *stack, uint32_t parent) {
  const td_frame *end = stack->frames.at + stack->frames.count;
  for (const td_frame *frame = &stack->frames.at[parent + 1]; frame < end; frame++) {
    if (frame->args_size > 0) td_stack_give_args(sink, stack, frame);
    td_row row = td_frame_row(stack, frame, 'X', frame->start, frame->dur);
    row.flags = frame->flags;
    td_rows_add(&sink->rows, row);
  }
}

/* The number of rows at the end of the batch that are a leaf with a parent: 2, 1 while it is open, or 0. */
static uint32_t count_last_leaf_rows(const td_sink *sink) {
  const td_batch *batch = &sink->rows.batch;
  uint32_t count = batch->length > 0 && batch->ph[batch->length - 1] == 'E' ? 2 : 1;
  uint32_t begin = batch->length - count;
  /* Rows cannot go back from the longer columns to the usual ones. */
  if (batch->length < count || (sink->rows.longer && begin < TD_USUAL_ROWS)) return 0;
  bool is_leaf = batch->ph[begin] == 'B' && batch->depth[begin] > 0 &&
                 batch->track[begin] == batch->track[batch->length - 1];
  return is_leaf ? count : 0;
}

static void take_leaf(td_sink *sink, uint32_t row_count) {
  td_leaf *leaf = &sink->last_leaf;
  const td_batch *batch = td_rows_batch(&sink->rows);
  uint32_t begin = batch->length - row_count;
  for (uint32_t i = 0; i < row_count; i++) {
    leaf->rows[i] = td_row_at(batch, begin + i);
    leaf->args[i].size = 0;
    td_buffer_add(&leaf->args[i], td_row_args(batch, begin + i));
  }
  td_strings_hold(&sink->tables.strings, leaf->rows[0].name);
  td_strings_hold(&sink->tables.strings, leaf->rows[0].cat);
  leaf->row_count = row_count;
  sink->rows.batch.length = begin;
  td_sink_drop_args(sink);
}

static void take_late_leaf(td_sink *sink, const td_stack *stack, int64_t end) {
  const td_batch *batch = &sink->rows.batch;
  uint32_t begin = batch->length - 2;
  if (count_last_leaf_rows(sink) != 2 || batch->track[begin] != stack->track || batch->ts[begin] < end)
    return;
  /* An end before its own begin is a step of the clock instead. */
  if (end < TD_LAST(&stack->frames).start) return;
  take_leaf(sink, 2);
  sink->last_leaf.rows[0].depth--;
  sink->last_leaf.rows[1].depth--;
}

void td_nesting_hold_back(td_sink *sink) {
  uint32_t row_count = sink->order == TD_ORDER_NESTED ? count_last_leaf_rows(sink) : 0;
  if (row_count > 0) take_leaf(sink, row_count);
}

void td_nesting_give_leaf(td_sink *sink) {
  td_leaf *leaf = &sink->last_leaf;
  uint32_t row_count = leaf->row_count;
  if (row_count == 0) return;
  leaf->row_count = 0;
  for (size_t i = 0; i < row_count; i++)
    td_rows_add_with_args(&sink->rows, leaf->rows[i], td_buffer_bytes(&leaf->args[i]));
  td_strings_release(&sink->tables.strings, leaf->rows[0].name);
  td_strings_release(&sink->tables.strings, leaf->rows[0].cat);
}

bool td_stack_end_irregular(td_sink *sink, td_stack *stack, int64_t ts, uint8_t flags) {
  if (stack->top == 0) {
    td_sink_lose(sink, TD_LOSS_UNPAIRED, TD_STRAY_ENDS, 1);
    return false;
  }
  const td_frame *frame = &stack->frames.at[stack->top];
  td_frame *parent = &stack->frames.at[frame->parent];
  bool gives_depth = !stack->gives_edges && stack->hidden_depth == 0;
  if (gives_depth && frame->start + TD_NESTING_SLACK_NS < parent->latest) flags |= TD_ROW_STEPS_BACK;
  if (stack->gives_edges && ts < frame->latest) take_late_leaf(sink, stack, ts);
  parent->latest = TD_MAX(parent->latest, TD_MAX(frame->latest, ts));
  td_stack_pop(sink, stack, TD_MAX(ts - frame->start, 0), flags);
  td_nesting_give_leaf(sink);
  return true;
}

void td_stack_begin_and_end(td_sink *sink, td_stack *stack, int64_t start, int64_t end,
                            const td_label *label) {
  td_sink_begin_without_args(sink, stack, start, *label);
  td_sink_end(sink, stack, end);
}

bool td_nesting_close_all(td_sink *sink) {
  for (; sink->active_stacks.count > 0; sink->active_stacks.count--) {
    td_stack *stack = TD_LAST(&sink->active_stacks);
    while (stack->top != 0) {
      if (td_sink_full(sink)) return false;
      td_sink_end_as(sink, stack, sink->latest, TD_ROW_UNFINISHED);
    }
    stack->is_active = false;
  }
  return true;
}

void td_nesting_hold_strings(td_sink *sink, bool hold) {
  td_strings *strings = &sink->tables.strings;
  for (size_t i = 0; i < sink->active_stacks.count; i++) {
    const td_stack *stack = sink->active_stacks.at[i];
    for (size_t j = 1; j < stack->frames.count; j++) {
      td_label label = stack->frames.at[j].label;
      if (hold) {
        td_strings_hold(strings, label.name);
        td_strings_hold(strings, label.cat);
      } else {
        td_strings_release(strings, label.name);
        td_strings_release(strings, label.cat);
      }
    }
  }
}
