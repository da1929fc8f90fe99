/* Holds events until they can be given in the order of time. */
#include "formats/perfetto/trace.h"

/* Whoever asks for nested order holds all slices anyway, to sort them. */
#define MAX_BYTES ((size_t)40 << 20)
#define MAX_BYTES_IF_NESTED ((size_t)512 << 20)

/* An event as it is stored. Its args follow. */
typedef struct held_event {
  pf_event event;
  uint32_t args_size;
} held_event;

static void store(pf_backlog *backlog, const held_event *held, td_bytes args) {
  td_buffer *events = &backlog->events;
  td_pile_add(&backlog->order, events->heap,
              (td_piled){.ts = held->event.ts, .detail = (uint32_t)events->size});
  uint8_t *to = td_buffer_room(events, sizeof *held + args.size);
  memcpy(to, held, sizeof *held);
  td_buffer_commit(events, td_copy(to + sizeof *held, args));
}

void td_pf_hold(pf_trace *trace, const pf_event *event) {
  td_bytes args = td_sink_pending_args(trace->sink);
  td_strings_hold(trace->strings, event->label.name);
  td_strings_hold(trace->strings, event->label.cat);
  store(&trace->backlog, &(held_event){*event, (uint32_t)args.size}, args);
  td_sink_drop_args(trace->sink);
  size_t bytes = trace->backlog.events.size + trace->backlog.order.count * sizeof(td_piled);
  trace->backlog.is_full = bytes > (trace->sink->order == TD_ORDER_NESTED ? MAX_BYTES_IF_NESTED : MAX_BYTES);
}

/* Returns false once the backlog is empty. */
static bool take(pf_backlog *backlog, held_event *held, td_bytes *args) {
  td_piled item;
  if (!td_pile_take(&backlog->order, backlog->events.heap, &item)) return false;
  const uint8_t *at = backlog->events.data + item.detail;
  memcpy(held, at, sizeof *held);
  *args = (td_bytes){at + sizeof *held, held->args_size};
  return true;
}

/* An edge is late if a later one of its track went out in an earlier round. */
static void check_order(pf_trace *trace, const pf_event *event) {
  if (event->ph != 'B' && event->ph != 'E') return;
  int64_t *latest = event->track ? &event->track->latest : &event->thread->latest;
  trace->losses[PF_LATE] += event->ts < *latest;
  *latest = TD_MAX(*latest, event->ts);
}

static void keep_the_rest(pf_backlog *backlog) {
  pf_backlog rest = {.events.heap = backlog->events.heap};
  held_event held;
  for (td_bytes args; take(backlog, &held, &args);) store(&rest, &held, args);
  td_buffer_release(&backlog->events);
  *backlog = rest;
}

bool td_pf_release(pf_trace *trace, bool is_end) {
  pf_backlog *backlog = &trace->backlog;
  if (backlog->due == 0) backlog->due = is_end ? backlog->order.count : (backlog->order.count + 1) / 2;
  held_event held;
  for (td_bytes args; backlog->due > 0; backlog->due--) {
    if (td_sink_full(trace->sink)) return false;
    if (!take(backlog, &held, &args)) break;
    const pf_event *event = &held.event;
    if (!is_end && event->track && event->track->kind == PF_UNDESCRIBED) {
      td_input_warn(
          trace->input, TD_CODE_NOTICE, TD_NO_OFFSET,
          "some tracks are described too long after their events, which lack their process and thread");
    }
    check_order(trace, event);
    td_buffer_put(td_sink_args(trace->sink), args);
    td_pf_give(trace, event);
    td_strings_release(trace->strings, event->label.name);
    td_strings_release(trace->strings, event->label.cat);
  }
  keep_the_rest(backlog);
  return true;
}
