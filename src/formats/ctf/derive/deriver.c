#include "formats/ctf/derive/meaning.h"
#include "formats/ctf/json.h"

ctf_deriver *td_ctf_deriver_new(td_heap *heap, td_sink *sink, td_bytes user_rules) {
  ctf_deriver *deriver = TD_NEW(heap, ctf_deriver);
  deriver->heap = deriver->known_names.heap = deriver->kinds.heap = deriver->scratch.heap = heap;
  deriver->sink = sink;
  deriver->latest = INT64_MIN;
  deriver->sched = td_sink_pinned(sink, TD_LITERAL("sched"));
  td_ctf_threads_init(&deriver->threads, heap, sink);
  deriver->spans = (ctf_spans){.heap = heap,
                               .sink = sink,
                               .threads = &deriver->threads,
                               .innermost.heap = heap,
                               .delayed_args.heap = heap};
  deriver->symbols =
      (ctf_symbols){.heap = heap, .sink = sink, .by_address.heap = heap, .latest_binary.heap = heap};
  if (user_rules.size > 0) td_ctf_parse_rules(heap, sink, user_rules, CTF_TIER_USER, &deriver->rules);
  td_ctf_parse_rules(heap, sink, td_bytes_of(td_ctf_specific_rules), CTF_TIER_SPECIFIC, &deriver->rules);
  td_ctf_parse_rules(heap, sink, td_bytes_of(td_ctf_conventions), CTF_TIER_CONVENTION, &deriver->rules);
  return deriver;
}

void td_ctf_deriver_learn(ctf_deriver *deriver, const ctf_trace *trace) {
  td_sink *sink = deriver->sink;
  const ctf_schema *schema = trace->schema;
  for (size_t i = 0; i < schema->streams.count; i++) {
    for (size_t j = 0; j < schema->streams.at[i].events.count; j++) {
      td_string name = schema->streams.at[i].events.at[j].name;
      if (td_map_get(&deriver->known_names, name, 0)) continue;
      td_map_set(&deriver->known_names, name, 0, 1);
      TD_PUSH(deriver->heap, &deriver->names, name);
      if (td_ctf_equals(td_ctf_text(sink, name), "thread_switched_in"))
        deriver->threads.stream_cpu_name = td_sink_pinned(sink, TD_LITERAL("CPU"));
    }
  }
  if (trace->is_kernel) {
    deriver->threads.title = td_sink_pinned(sink, TD_LITERAL("Kernel"));
  } else if (!deriver->threads.title) {
    td_bytes tracer = td_ctf_json_get(&(ctf_json){.contents = schema->environment}, "tracer_name").arg.text;
    deriver->threads.title = td_sink_pinned(sink, tracer.size > 0 ? tracer : TD_LITERAL("CTF trace"));
  }
}

void td_ctf_deriver_start(ctf_deriver *deriver) {
  td_ctf_survey_rules(deriver);
}

void td_ctf_deriver_enter(ctf_deriver *deriver, ctf_stream *stream, int64_t gap_start) {
  ctf_cpu *cpu = stream->cpu = td_ctf_cpu_of_stream(&deriver->threads, stream);
  if (gap_start == INT64_MAX || cpu->scheduler != stream->lane) return;
  /* Switches are missing, so what runs is no longer known. */
  td_ctf_switch_out(deriver, cpu, gap_start);
  cpu->scheduler = NULL;
  cpu->since = INT64_MAX;
}

static TD_NOINLINE ctf_meaning *work_out_meaning(ctf_deriver *deriver, ctf_event_class *class) {
  class->meaning = TD_NEW(deriver->heap, ctf_meaning);
  td_ctf_bind_rules(deriver, class, class->meaning);
  td_ctf_bind_facts(deriver, class, class->meaning);
  return class->meaning;
}

/* For an event that does not give both of its ids. */
static ctf_thread *infer_thread(ctf_deriver *deriver, const ctf_stream *stream, ctf_cpu *cpu) {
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

TD_INLINE ctf_span_key key_of(const ctf_action *action, const ctf_event *event) {
  ctf_reach reach = action->rule->reach;
  uint32_t owner = reach == CTF_IN_THREAD ? event->thread->index
                   : reach == CTF_IN_CPU  ? event->cpu->own->index
                                          : 0;
  uint64_t values = reach == CTF_IN_PROCESS ? td_hash_word(0, (uint64_t)event->thread->pid) : 0;
  for (size_t i = 0; i < action->match.count; i++) {
    const ctf_field *field = action->match.at[i];
    values = field->is_text ? td_ctf_hash(values, td_ctf_text_of(event, field))
                            : td_hash_word(values, td_ctf_number_of(event, field));
  }
  return (ctf_span_key){(uint64_t)action->kind << 32 | owner, values};
}

TD_INLINE td_string text_of(ctf_deriver *deriver, const ctf_template *template, const ctf_event *event) {
  return template->constant ? template->constant : td_ctf_expand(deriver, template, event);
}

TD_INLINE void begin_span(ctf_deriver *deriver, const ctf_action *action, const ctf_event *event,
                          ctf_span_key key, ctf_extent args) {
  const ctf_rule *rule = action->rule;
  ctf_thread *thread = rule->reach == CTF_IN_CPU ? event->cpu->interrupts : event->thread;
  if (TD_UNLIKELY(rule->track.size > 0))
    thread = td_ctf_named_track(&deriver->threads, thread->pid, text_of(deriver, &action->track, event));
  td_string name = td_strings_hold(&deriver->sink->tables.strings, text_of(deriver, &action->name, event));
  ctf_span *span = td_ctf_span_begin(&deriver->spans, key, rule->nests, thread, event->stream->time, args);
  span->name = name;
  span->category = rule->category;
  span->is_async = rule->is_async;
  span->has_end_field = event->stream->event->meaning->has_end_field;
}

void td_ctf_deriver_add(ctf_deriver *deriver, ctf_stream *stream) {
  td_sink *sink = deriver->sink;
  ctf_event_class *class = stream->event;
  const ctf_meaning *meaning =
      TD_UNLIKELY(!class->meaning) ? work_out_meaning(deriver, class) : class->meaning;
  ctf_event event = {.stream = stream, .cpu = stream->cpu};
  if (TD_UNLIKELY(class->cpu))
    event.cpu = td_ctf_cpu(&deriver->threads, stream->trace, stream->machine.slots[class->cpu]);
  if (TD_UNLIKELY(event.cpu->since == INT64_MAX)) event.cpu->since = stream->time;
  event.thread = thread_of(deriver, stream, event.cpu);
  if (class->has_thread_name && !event.thread->is_made_up)
    td_ctf_rename(&deriver->threads, event.thread, stream->machine.role_text);
  deriver->latest = TD_MAX(deriver->latest, stream->time);

  td_buffer *args = td_sink_args(sink);
  uint32_t row = sink->rows.batch.length;
  ctf_extent fields = {sink->rows.batch.args_offset[row], args->size - sink->rows.batch.args_offset[row]};
  if (class->shows_packet_args) td_buffer_put(args, td_buffer_bytes(&stream->packet.args));
  uint32_t track = ctf_track_of(&deriver->threads, event.thread);
  td_sink_add(
      sink,
      (td_row){
          .ph = 'i', .flags = meaning->row_flags, .track = track, .name = class->name, .ts = stream->time});

  for (size_t i = 0; i < meaning->actions.count; i++) {
    const ctf_action *action = &meaning->actions.at[i];
    ctf_span_key key = key_of(action, &event);
    if (action->side == CTF_BEGIN) {
      begin_span(deriver, action, &event, key, fields);
    } else if (td_ctf_span_end(&deriver->spans, key, stream->time, fields)) {
      sink->rows.batch.flags[row] = TD_ROW_IN_SPAN;
    }
  }
  for (size_t i = 0; i < meaning->facts.count; i++) {
    event.fields = meaning->facts.at[i].fields;
    meaning->facts.at[i].learn(deriver, &event);
  }
}

bool td_ctf_deriver_finish(ctf_deriver *deriver, int64_t end_of_loss) {
  for (; deriver->next_cpu_to_finish < deriver->threads.cpus.count; deriver->next_cpu_to_finish++) {
    if (td_sink_full(deriver->sink)) return false;
    td_ctf_switch_out(deriver, deriver->threads.cpus.at[deriver->next_cpu_to_finish], deriver->latest);
  }
  return td_ctf_spans_finish(&deriver->spans, deriver->latest, end_of_loss) &&
         td_ctf_add_sort_records(&deriver->threads);
}
