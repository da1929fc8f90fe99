#include "writers/track_ids.h"

#include "base/decimal.h"
#include "syntax/perfetto_fields.h"

/* Far from real ids, and from those that decoders make up. Adding TD_MAX_TRACKS stays within 31 bits. */
#define FIRST_MADE_UP_ID 2100000001U

td_named td_named_by(const td_batch *batch, uint32_t index) {
  if (batch->ph[index] != 'M') return TD_NAMES_NOTHING;
  td_bytes name = td_batch_string(batch, batch->name[index]);
  if (td_bytes_equal(name, TD_LITERAL("process_name"))) return TD_NAMES_PROCESS;
  return td_bytes_equal(name, TD_LITERAL("thread_name")) ? TD_NAMES_THREAD : TD_NAMES_NOTHING;
}

static bool fits(td_id id) {
  return id.number >= 0 && id.number <= UINT32_MAX;
}

uint32_t td_output_pid(const td_tables *tables, uint32_t track) {
  const td_track *of = &tables->tracks.at[track];
  return fits(of->pid) ? (uint32_t)of->pid.number : FIRST_MADE_UP_ID + of->process;
}

uint32_t td_output_tid(const td_tables *tables, uint32_t track) {
  const td_track *of = &tables->tracks.at[track];
  bool is_own = of->kind == TD_TRACK_THREAD && of->base == track && fits(of->tid);
  return is_own ? (uint32_t)of->tid.number : FIRST_MADE_UP_ID + track;
}

static void set_name(td_buffer *name, const td_tables *tables, td_string own, td_id id, bool id_is_replaced) {
  name->size = 0;
  if (own || id.text) {
    td_buffer_add(name, td_tables_string(tables, own ? own : id.text));
  } else if (id.present && id_is_replaced) {
    td_buffer_commit(name, td_format_int(td_buffer_room(name, TD_NUMBER_ROOM), id.number));
  }
}

td_bytes td_output_process_name(td_buffer *name, const td_tables *tables, uint32_t track) {
  const td_track *process = &tables->tracks.at[tables->tracks.at[track].process];
  set_name(name, tables, process->name, process->pid, !fits(process->pid));
  return td_buffer_bytes(name);
}

td_bytes td_output_thread_name(td_buffer *name, const td_tables *tables, uint32_t track) {
  uint32_t base = tables->tracks.at[track].base;
  const td_track *of = &tables->tracks.at[base];
  set_name(name, tables, of->kind == TD_TRACK_PROCESS ? 0 : of->name, of->tid,
           base != track || !fits(of->tid));
  if (name->size == 0 && of->kind != TD_TRACK_THREAD)
    td_buffer_add(name, td_bytes_of(of->kind == TD_TRACK_ASYNC ? "async" : "no thread"));
  if (base != track && of->kind == TD_TRACK_THREAD) td_buffer_add(name, TD_LITERAL(TD_OVERLAPPING_SUFFIX));
  return td_buffer_bytes(name);
}
