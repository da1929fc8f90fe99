/* What happens to each event. */
#include "formats/ctf/derive/meaning.h"

static TD_NOINLINE ctf_meaning *work_out_meaning(ctf_deriver *deriver, ctf_event_class *class) {
  class->meaning = TD_NEW(deriver->heap, ctf_meaning);
  td_ctf_bind_rules(deriver, class, class->meaning);
  td_ctf_bind_facts(deriver, class, class->meaning);
  return class->meaning;
}

/* For an event that does not give both of its ids. */
static TD_NOINLINE ctf_thread *infer_thread(ctf_deriver *deriver, const ctf_stream *stream, ctf_cpu *cpu) {
  const ctf_event_class *class = stream->event;
  const uint64_t *slots = stream->machine.slots;
  if (class->tid) return td_ctf_thread_by_tid(&deriver->threads, stream->trace, (int64_t)slots[class->tid]);
  ctf_thread *stand_in = class->meaning->is_interrupt ? cpu->interrupts : cpu->own;
  ctf_thread *current = class->meaning->is_interrupt || class->meaning->is_switch ? NULL : cpu->current;
  if (!class->pid && !stream->trace->has_pid) return current ? current : stand_in;
  int64_t pid = class->pid ? (int64_t)slots[class->pid] : stream->trace->pid;
  return current && current->pid == pid ? current
                                        : td_ctf_named_track(&deriver->threads, pid, stand_in->name);
}

TD_INLINE ctf_thread *thread_of(ctf_deriver *deriver, ctf_stream *stream, ctf_cpu *cpu) {
  const ctf_event_class *class = stream->event;
  if (!class->pid || !class->tid) return infer_thread(deriver, stream, cpu);
  int64_t pid = (int64_t)stream->machine.slots[class->pid];
  int64_t tid = (int64_t)stream->machine.slots[class->tid];
  ctf_thread *last = stream->last_thread;
  if (last && last->tid == tid && last->pid == pid) return last;
  return stream->last_thread = td_ctf_thread(&deriver->threads, stream->trace, pid, tid);
}

/* Hashes what a begin and its end have in common, apart from their thread or CPU. */
static TD_NOINLINE uint64_t hash_values(const ctf_action *action, const ctf_event *event) {
  uint64_t values = action->rule->reach == CTF_IN_PROCESS ? td_hash_word(0, (uint64_t)event->thread->pid) : 0;
  for (size_t i = 0; i < action->match.count; i++) {
    const ctf_field *field = action->match.at[i];
    values = field->is_text ? td_ctf_hash(values, td_ctf_text_of(event, field))
                            : td_hash_word(values, td_ctf_number_of(event, field));
  }
  return values;
}

TD_INLINE td_string text_of(ctf_deriver *deriver, const ctf_template *template, const ctf_event *event) {
  return template->constant ? template->constant : td_ctf_expand(deriver, template, event);
}

/* Returns whether the event is now part of a span. */
TD_INLINE bool act(ctf_deriver *deriver, const ctf_action *action, const ctf_event *event, ctf_thread *thread,
                   int64_t time, size_t args_start, size_t args_size) {
  const ctf_rule *rule = action->rule;
  uint64_t kind = (uint64_t)action->kind << 32;
  uint64_t values = 0;
  if (action->is_plain) {
    kind |= thread->index;
  } else {
    if (rule->reach == CTF_IN_CPU) thread = event->cpu->interrupts;
    if (rule->reach <= CTF_IN_CPU) kind |= thread->index;
    values = hash_values(action, event);
  }
  if (action->side == CTF_END)
    return td_ctf_span_end(&deriver->spans, kind, values, time, args_start, args_size);

  if (TD_UNLIKELY(rule->track.size > 0))
    thread = td_ctf_named_track(&deriver->threads, thread->pid, text_of(deriver, &action->track, event));
  td_string name = text_of(deriver, &action->name, event);
  ctf_span *span =
      td_ctf_span_begin(&deriver->spans, kind, values, rule, thread, time, args_start, args_size);
  span->has_end_field = action->has_end_field;
  span->trace = event->stream->trace->identity;
  span->name = name;
  span->holds_name = !action->name.constant;
  if (!action->name.constant) td_strings_hold(&deriver->sink->tables.strings, name);
  return true;
}

TD_INLINE void put_packet_args(td_buffer *args, const td_buffer *packet) {
  enum { USUAL_BYTES = 16 };
  size_t size = packet->size;
  if (TD_UNLIKELY(size > USUAL_BYTES)) {
    td_buffer_add(args, td_buffer_bytes(packet));
    return;
  }
  /* The packet's program has made room in its buffer, so that has padding even when it is empty. */
  uint8_t *to = td_buffer_room(args, USUAL_BYTES);
  size_t end = args->size + size;
  memcpy(to, packet->data, USUAL_BYTES);
  args->size = end;
}

void td_ctf_deriver_add(ctf_deriver *deriver, ctf_stream *stream, size_t args_start) {
  td_sink *sink = deriver->sink;
  ctf_event_class *class = stream->event;
  const ctf_meaning *meaning =
      TD_UNLIKELY(!class->meaning) ? work_out_meaning(deriver, class) : class->meaning;
  ctf_event event = {.stream = stream, .cpu = stream->cpu};
  if (TD_UNLIKELY(class->cpu))
    event.cpu = td_ctf_cpu(&deriver->threads, stream->trace, stream->machine.slots[class->cpu]);
  if (TD_UNLIKELY(event.cpu->since == INT64_MAX)) event.cpu->since = stream->time;
  ctf_thread *thread = event.thread = thread_of(deriver, stream, event.cpu);
  if (class->has_thread_name && !thread->is_made_up)
    td_ctf_rename(&deriver->threads, thread, stream->machine.role_text);

  td_buffer *args = td_sink_args(sink);
  uint32_t row = sink->rows.batch.length;
  size_t args_size = args->size - args_start;
  const ctf_action *actions = meaning->actions.at;
  size_t action_count = meaning->actions.count;
  td_row instant = {
      .ph = 'i', .flags = meaning->is_switch ? TD_ROW_IN_SPAN : 0, .name = class->name, .ts = stream->time};
  instant.track = ctf_track_of(&deriver->threads, thread);
  deriver->latest = TD_MAX(deriver->latest, instant.ts);
  if (class->shows_packet_args) put_packet_args(args, &stream->packet.args);
  td_sink_add(sink, instant);

  for (size_t i = 0; i < action_count; i++) {
    if (act(deriver, &actions[i], &event, thread, instant.ts, args_start, args_size))
      sink->rows.batch.flags[row] = TD_ROW_IN_SPAN;
  }
  /* A begin is always part of a span. */
  if (TD_UNLIKELY(action_count > 0 && !sink->rows.batch.flags[row]))
    td_sink_lose(sink, TD_LOSS_UNPAIRED, TD_STRAY_ENDS, 1);
  for (size_t i = 0; i < meaning->facts.count; i++) {
    event.fields = meaning->facts.at[i].fields;
    event.args_start = args_start;
    meaning->facts.at[i].learn(deriver, &event);
  }
}
