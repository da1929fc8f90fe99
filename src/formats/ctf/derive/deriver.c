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
      schema->streams.at[i].events.at[j].meaning =
          NULL; /* An earlier recording may have had the same schema. */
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

/* From `time` on, what runs is not known. */
static void forget_cpu(ctf_deriver *deriver, ctf_cpu *cpu, int64_t time) {
  td_batch *batch = &deriver->sink->rows.batch;
  uint32_t row = batch->length;
  td_ctf_switch_out(deriver, cpu, time);
  if (batch->length > row) batch->flags[row] |= TD_ROW_UNFINISHED;
  cpu->scheduler = NULL;
  cpu->since = INT64_MAX;
}

void td_ctf_deriver_enter(ctf_deriver *deriver, ctf_stream *stream, int64_t gap_start) {
  ctf_cpu *cpu = stream->cpu = td_ctf_cpu_of_stream(&deriver->threads, stream);
  if (gap_start != INT64_MAX && cpu->scheduler == stream->lane) forget_cpu(deriver, cpu, gap_start);
}

bool td_ctf_deriver_end_trace(ctf_deriver *deriver, uint64_t identity, int64_t end_of_loss) {
  for (; deriver->next_cpu_to_finish < deriver->threads.cpus.count; deriver->next_cpu_to_finish++) {
    if (td_sink_full(deriver->sink)) return false;
    ctf_cpu *cpu = deriver->threads.cpus.at[deriver->next_cpu_to_finish];
    if (!cpu->scheduler || cpu->scheduler->reader->trace->identity != identity) continue;
    forget_cpu(deriver, cpu, deriver->latest);
  }
  if (!td_ctf_spans_finish(&deriver->spans, identity, deriver->latest, end_of_loss)) return false;
  deriver->next_cpu_to_finish = 0;
  return true;
}

bool td_ctf_deriver_finish(ctf_deriver *deriver) {
  return td_ctf_add_sort_records(&deriver->threads);
}
