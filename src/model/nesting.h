/* Pairs the begins and ends of formats that record nesting, and gives them in the order that the consumer
 * asked for: whole slices, or 'B' and 'E' rows.
 *
 * A slice ends after its children, yet of two with the same extent the outer has to come first. So a slice
 * that starts together with its parent stays on the stack when it ends, and is emitted behind the parent.
 *
 * A producer that notes the time of an end, and then flushes its buffer in a zone of its own, writes that
 * zone inside one that it follows. In nested order such a leaf is moved behind the end, where its time lies.
 */
#ifndef TD_MODEL_NESTING_H
#define TD_MODEL_NESTING_H

#include "model/sink.h"

/* Bounds the memory for a clock that stands still. Past it, equal slices no longer come outer first. */
#define TD_MAX_HELD_FRAMES 65536

typedef struct td_frame {
  int64_t start;
  union {
    int64_t latest; /* While it is open: the latest time so far, of its begin and of what lies in it. */
    int64_t dur;    /* Once it has ended. */
  };
  td_label label;
  int32_t depth;
  union {
    uint32_t parent; /* While it is open: its index in `frames`. */
    uint8_t flags;   /* Once it has ended. */
  };
  uint32_t args_mark; /* The size of the stack's args before this frame began. */
  uint32_t args_start;
  uint32_t args_size;
} td_frame;

/* The slices of one track that are open or held, in the order of their begins. */
struct td_stack {
  TD_VECTOR(td_frame) frames; /* The first is a root that no slice starts with. */
  uint32_t top;               /* The innermost open frame; 0 when none is open. */
  uint32_t track;
  bool gives_edges; /* 'B' and 'E' rows, and not whole slices. */
  bool is_active;
  int32_t hidden_depth; /* -1 in a loose stack, or 0. */
  td_buffer args;
};

/* The pointer stays valid. Ask again in each recording. */
td_stack *td_sink_stack(td_sink *sink, uint32_t track);

/* A new stack for the current recording that only pairs. Its slices go out with no depth, and nest by their
 * times among all such slices of the track. */
td_stack *td_sink_loose_stack(td_sink *sink, uint32_t track);

/* The number of open slices. */
TD_INLINE uint32_t td_stack_depth(const td_stack *stack) {
  return (uint32_t)(stack->frames.at[stack->top].depth + 1);
}

/* Gives what is in td_sink_args to the innermost open slice, in addition to its own. One has to be open. */
void td_sink_amend(td_sink *sink, td_stack *stack);

/* Removes the args of the innermost open slice. */
TD_INLINE void td_stack_clear_args(td_stack *stack) {
  td_frame *frame = &stack->frames.at[stack->top];
  if (stack->top + 1 == stack->frames.count) stack->args.size = frame->args_mark;
  frame->args_size = 0;
}

void td_stack_grow(td_sink *sink, td_stack *stack);
void td_stack_finish_begin(td_sink *sink, td_stack *stack);
void td_stack_give_args(td_sink *sink, const td_stack *stack, const td_frame *frame);
void td_stack_give_held(td_sink *sink, const td_stack *stack, uint32_t parent);
void td_stack_begin_and_end(td_sink *sink, td_stack *stack, int64_t start, int64_t end,
                            const td_label *label);
bool td_stack_end_irregular(td_sink *sink, td_stack *stack, int64_t ts, uint8_t flags);

TD_INLINE td_row td_frame_row(const td_stack *stack, const td_frame *frame, uint8_t ph, int64_t ts,
                              int64_t dur) {
  return (td_row){ph,
                  0,
                  stack->track,
                  frame->depth | stack->hidden_depth,
                  frame->label.name,
                  frame->label.cat,
                  frame->label.site,
                  ts,
                  dur};
}

TD_INLINE td_frame *td_stack_push(td_sink *sink, td_stack *stack, int64_t ts, td_label label) {
  if (TD_UNLIKELY(ts < sink->clock.earliest)) td_sink_note_earliest(sink, ts);
  if (TD_UNLIKELY(stack->frames.count == stack->frames.capacity)) td_stack_grow(sink, stack);
  /* All loads come first. Between stores, each would have to wait for the address of the store before it. */
  int64_t latest = TD_MAX(sink->latest, ts);
  uint32_t parent = stack->top;
  uint32_t index = (uint32_t)stack->frames.count;
  uint32_t args_mark = (uint32_t)stack->args.size;
  td_frame *frame = &stack->frames.at[index];
  int32_t depth = stack->frames.at[parent].depth + 1;
  sink->latest = latest;
  stack->frames.count = index + 1;
  stack->top = index;
  frame->start = frame->latest = ts;
  frame->label = label;
  frame->depth = depth;
  frame->parent = parent;
  frame->args_mark = args_mark;
  frame->args_size = 0;
  return frame;
}

/* Opens a slice, with what is in td_sink_args. */
TD_INLINE void td_sink_begin(td_sink *sink, td_stack *stack, int64_t ts, td_label label) {
  bool has_args = sink->rows.args.size != td_rows_next_args(&sink->rows);
  td_stack_push(sink, stack, ts, label);
  if (has_args || stack->gives_edges) td_stack_finish_begin(sink, stack);
}

/* The same, a little quicker, where td_sink_args is known to be empty. */
TD_INLINE void td_sink_begin_without_args(td_sink *sink, td_stack *stack, int64_t ts, td_label label) {
  td_frame *frame = td_stack_push(sink, stack, ts, label);
  if (stack->gives_edges) td_rows_add(&sink->rows, td_frame_row(stack, frame, 'B', ts, 0));
}

TD_INLINE void td_stack_pop(td_sink *sink, td_stack *stack, int64_t dur, uint8_t flags) {
  uint32_t index = stack->top;
  size_t count = stack->frames.count;
  td_frame *frame = &stack->frames.at[index];
  td_row row = td_frame_row(stack, frame, 'X', frame->start, dur);
  row.flags = flags;
  bool starts_with_parent = stack->frames.at[frame->parent].start == row.ts;
  stack->top = frame->parent;
  if (stack->gives_edges) {
    row.ph = 'E';
    row.ts += dur;
  } else if (starts_with_parent && count - (size_t)frame->depth < TD_MAX_HELD_FRAMES) {
    frame->dur = dur;
    frame->flags = flags;
    return;
  }
  if (frame->args_size > 0) td_stack_give_args(sink, stack, frame);
  td_rows_add(&sink->rows, row);
  if (index + 1 < count) td_stack_give_held(sink, stack, index);
  stack->args.size = frame->args_mark;
  stack->frames.count = index;
}

/* Closes the innermost slice; an end before its begin gives a duration of 0. If none is open, it counts that
 * and returns false. `flags` is TD_ROW_UNFINISHED where the file has no end for it. */
TD_INLINE bool td_sink_end_as(td_sink *sink, td_stack *stack, int64_t ts, uint8_t flags) {
  sink->latest = TD_MAX(sink->latest, ts);
  const td_frame *frame = &stack->frames.at[stack->top];
  td_frame *parent = &stack->frames.at[frame->parent];
  if (TD_UNLIKELY(stack->top == 0 || ts < frame->latest || frame->start < parent->latest))
    return td_stack_end_irregular(sink, stack, ts, flags);
  parent->latest = ts;
  td_stack_pop(sink, stack, ts - frame->start, flags);
  return true;
}

TD_INLINE bool td_sink_end(td_sink *sink, td_stack *stack, int64_t ts) {
  return td_sink_end_as(sink, stack, ts, 0);
}

/* A begin without args and the end right behind it. Most slices are such, and need no frame. */
TD_INLINE void td_sink_leaf(td_sink *sink, td_stack *stack, int64_t start, int64_t end, td_label label) {
  td_frame *parent = &stack->frames.at[stack->top];
  if (TD_UNLIKELY(stack->top == 0 || start == parent->start || start < parent->latest || end < start ||
                  stack->frames.count == stack->frames.capacity)) {
    td_stack_begin_and_end(sink, stack, start, end, &label);
    return;
  }
  sink->latest = TD_MAX(sink->latest, end);
  parent->latest = end;
  td_frame leaf = {.label = label, .depth = parent->depth + 1};
  bool as_edges = stack->gives_edges;
  if (as_edges) td_rows_add(&sink->rows, td_frame_row(stack, &leaf, 'B', start, 0));
  td_rows_add(&sink->rows,
              td_frame_row(stack, &leaf, as_edges ? 'E' : 'X', as_edges ? end : start, end - start));
}

/* The rest is for the decoder and the sink. */

/* Keeps a leaf at the end of the batch for the next one, since its parent's end may come before it. */
void td_nesting_hold_back(td_sink *sink);
void td_nesting_give_leaf(td_sink *sink);

/* Ends what the current recording left open. Returns false if the batch filled up first. */
bool td_nesting_close_all(td_sink *sink);

/* Holds or releases the strings of every frame, around a sweep. */
void td_nesting_hold_strings(td_sink *sink, bool hold);

#endif
