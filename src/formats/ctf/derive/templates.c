/* Fills the fields of an event into the name of a span or a track. */
#include "base/decimal.h"
#include "formats/ctf/derive/meaning.h"
#include "symbols/symbols.h"

uint64_t td_ctf_number_of(const ctf_event *event, const ctf_field *field) {
  return field && !field->is_text ? event->stream->machine.slots[field->slot] : 0;
}

td_bytes td_ctf_text_of(const ctf_event *event, const ctf_field *field) {
  if (!field || !field->is_text) return TD_LITERAL("");
  const ctf_machine *machine = &event->stream->machine;
  const uint8_t *at = machine->args->data + machine->slots[field->slot] + 1;
  td_load_counted(&at); /* The key. */
  return td_load_counted(&at);
}

static void put_field(ctf_deriver *deriver, const ctf_piece *piece, const ctf_event *event) {
  static const char softirqs[][9] = {"HI",       "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
                                     "IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU"};
  td_buffer *out = &deriver->scratch;
  const ctf_field *field = piece->field;
  uint64_t value = td_ctf_number_of(event, field);
  if (field->is_text) {
    td_buffer_add(out, td_ctf_text_of(event, field));
  } else if (piece->kind == CTF_PIECE_HEX) {
    td_put_address(out, (td_bytes){0}, value);
  } else if (piece->kind == CTF_PIECE_SYMBOL) {
    td_ctf_put_symbol(&deriver->symbols, out, event->thread->pid, value);
  } else if (piece->kind == CTF_PIECE_SOFTIRQ && value < TD_COUNT(softirqs)) {
    td_buffer_add(out, td_bytes_of(softirqs[value]));
  } else if (!field->labels ||
             !td_ctf_add_labels(out, &deriver->sink->tables.strings, field->labels, value)) {
    uint8_t *to = td_buffer_room(out, TD_NUMBER_ROOM);
    td_buffer_commit(out, field->is_signed ? td_format_int(to, (int64_t)value) : td_format_uint(to, value));
  }
}

td_string td_ctf_expand(ctf_deriver *deriver, const ctf_template *template, const ctf_event *event) {
  deriver->scratch.size = 0;
  for (size_t i = 0; i < template->pieces.count; i++) {
    const ctf_piece *piece = &template->pieces.at[i];
    if (piece->field) {
      put_field(deriver, piece, event);
    } else {
      td_buffer_add(&deriver->scratch, piece->literal);
    }
  }
  return td_sink_string(deriver->sink, td_buffer_bytes(&deriver->scratch));
}

td_bytes td_ctf_bind_template(ctf_deriver *deriver, const ctf_event_class *class, td_bytes text,
                              td_bytes star, ctf_template *template) {
  bool is_constant = text.size > 0;
  deriver->scratch.size = 0;
  while (text.size > 0) {
    ctf_piece piece = {0};
    piece.kind = td_ctf_take_piece(&text, &piece.literal);
    if (piece.kind == CTF_PIECE_STAR) piece.literal = star;
    if (piece.kind < CTF_PIECE_STAR) {
      piece.field = td_ctf_field(class, td_sink_string(deriver->sink, piece.literal));
      if (!piece.field) return piece.literal;
      is_constant = false;
    }
    td_buffer_add(&deriver->scratch, piece.literal);
    TD_PUSH(deriver->heap, &template->pieces, piece);
  }
  if (is_constant) template->constant = td_sink_pinned(deriver->sink, td_buffer_bytes(&deriver->scratch));
  return (td_bytes){0};
}
