/* What the events of one class do, and the state that the parts of the deriver share. */
#ifndef TD_FORMATS_CTF_DERIVE_MEANING_H
#define TD_FORMATS_CTF_DERIVE_MEANING_H

#include "formats/ctf/derive/deriver.h"
#include "formats/ctf/derive/rules.h"
#include "formats/ctf/derive/spans.h"
#include "formats/ctf/derive/symbols.h"

#define CTF_FACT_FIELDS 5

struct ctf_deriver {
  td_heap *heap;
  td_sink *sink;
  ctf_rules rules;
  td_map known_names; /* Of the event classes of all traces. */
  TD_VECTOR(td_string) names;
  td_map kinds; /* Numbers each rule, with each text that its star stands for. */
  ctf_threads threads;
  ctf_spans spans;
  ctf_symbols symbols;
  td_buffer scratch;
  td_string sched;
  int64_t latest;
  size_t next_cpu_to_finish;
};

typedef struct ctf_piece {
  ctf_piece_kind kind;
  td_bytes literal;
  const ctf_field *field;
} ctf_piece;

/* A rule's template, for one class of events. */
typedef struct ctf_template {
  td_string constant; /* Where it has no field. */
  TD_VECTOR(ctf_piece) pieces;
} ctf_template;

/* Begins or ends a span. */
typedef struct ctf_action {
  const ctf_rule *rule;
  ctf_side side;
  bool is_plain; /* It pairs by thread alone. */
  bool has_end_field;
  uint32_t kind;
  TD_VECTOR(const ctf_field *) match;
  ctf_template name;
  ctf_template track;
} ctf_action;

/* The event that is being added. */
typedef struct ctf_event {
  const ctf_stream *stream;
  ctf_cpu *cpu;
  ctf_thread *thread;
  const ctf_field *const *fields; /* Those of the fact that is being learned. */
  size_t args_start;              /* Likewise; in the sink's args. */
} ctf_event;

/* Something that an event tells about the traced system. */
typedef struct ctf_fact {
  void (*learn)(ctf_deriver *deriver, const ctf_event *event);
  const ctf_field *fields[CTF_FACT_FIELDS]; /* NULL where one is missing. */
} ctf_fact;

typedef struct ctf_meaning {
  TD_VECTOR(ctf_action) actions; /* Ends come first. */
  TD_VECTOR(ctf_fact) facts;
  /* These two belong to the CPU, and not to the thread that happens to run there. */
  bool is_switch;
  bool is_interrupt;
} ctf_meaning;

/* binding.c */
void td_ctf_survey_rules(ctf_deriver *deriver);
void td_ctf_bind_rules(ctf_deriver *deriver, const ctf_event_class *class, ctf_meaning *meaning);

/* templates.c */
/* Returns the name of a field that the class lacks, or nothing. */
td_bytes td_ctf_bind_template(ctf_deriver *deriver, const ctf_event_class *class, td_bytes text,
                              td_bytes star, ctf_template *template);
td_string td_ctf_expand(ctf_deriver *deriver, const ctf_template *template, const ctf_event *event);
/* These give 0 and nothing for a missing field, and for one of the other kind. */
uint64_t td_ctf_number_of(const ctf_event *event, const ctf_field *field);
td_bytes td_ctf_text_of(const ctf_event *event, const ctf_field *field);

/* facts.c */
void td_ctf_bind_facts(ctf_deriver *deriver, const ctf_event_class *class, ctf_meaning *meaning);
/* Ends the slice of what runs on a CPU. Args that are in the sink go to it. */
void td_ctf_switch_out(ctf_deriver *deriver, ctf_cpu *cpu, int64_t time);

#endif
