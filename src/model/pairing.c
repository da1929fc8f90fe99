#include "model/pairing.h"

#include "model/args.h"

typedef struct open_begin {
  td_piled edge;
  uint32_t below; /* The next outer begin with the same key, or the next free entry; plus 1. */
} open_begin;

typedef struct matcher {
  const td_pairing *pairing;
  td_heap *heap;
  TD_VECTOR(open_begin) begins;
  uint32_t first_free;
  td_map innermost;
  td_buffer joined_args;
  /* The slices that ended at one time, innermost first. They go on in reverse, so that of two with the same
   * extent the outer comes first. */
  TD_VECTOR(td_piled) ended;
} matcher;

static uint64_t hash_field(td_bytes args, const char *key, bool *is_global) {
  td_arg arg;
  if (!td_args_find_field(&args, key, &arg)) return 0;
  if (arg.type == TD_ARG_OBJECT && td_args_next(&args, &arg)) {
    *is_global = td_bytes_equal(arg.key, TD_LITERAL("global"));
  }
  if (arg.type == TD_ARG_TEXT || arg.type == TD_ARG_NUMBER) return td_hash_bytes(arg.text);
  bool is_number = arg.type == TD_ARG_INT || arg.type == TD_ARG_UINT || arg.type == TD_ARG_DOUBLE;
  return is_number ? td_hash_word(1, (uint64_t)arg.integer) : 0;
}

uint64_t td_hash_id(td_bytes args, uint32_t process) {
  static const char *const parts[] = {"id", "id2", "scope"};
  bool is_global = false;
  uint64_t hash = 0;
  for (size_t i = 0; i < TD_COUNT(parts); i++)
    hash = td_hash_word(hash, hash_field(args, parts[i], &is_global));
  return is_global ? hash : td_hash_word(hash, process);
}

uint64_t td_hash_field(td_bytes args, const char *key) {
  bool is_global;
  return hash_field(args, key, &is_global);
}

td_bytes td_join_args(td_buffer *out, td_bytes earlier, td_bytes later) {
  enum { MAX_COMPARED_BYTES = 4096 };
  out->size = 0;
  const uint8_t *start = earlier.data;
  for (td_arg arg; td_args_next(&earlier, &arg); start = earlier.data) {
    td_args_skip(&earlier, &arg);
    bool is_repeated = false;
    td_bytes rest = later.size <= MAX_COMPARED_BYTES ? later : (td_bytes){0};
    for (td_arg other; !is_repeated && td_args_next(&rest, &other); td_args_skip(&rest, &other)) {
      is_repeated = other.is_field == arg.is_field && td_bytes_equal(other.key, arg.key);
    }
    if (!is_repeated) td_buffer_add(out, td_bytes_between(start, earlier.data));
  }
  td_buffer_add(out, later);
  return td_buffer_bytes(out);
}

static void emit(matcher *state, td_piled begin, int64_t end, td_bytes end_args) {
  const td_pairing *pairing = state->pairing;
  const td_detail *detail = td_details_get(pairing->details, begin.detail);
  td_row row = td_detail_row(detail);
  if (row.ph == 'b')
    begin.track = td_tables_async(pairing->tables, pairing->tables->tracks.at[begin.track].process, row.cat);
  if (end_args.size > 0)
    begin.detail = td_details_add(pairing->details, &row,
                                  td_join_args(&state->joined_args, td_detail_args(detail), end_args));
  begin.dur = TD_MAX(end - begin.ts, 0);
  TD_PUSH(state->heap, &state->ended, begin);
}

static void pass_on_ended(matcher *state) {
  while (state->ended.count > 0)
    state->pairing->on_slice(state->pairing->context, state->ended.at[--state->ended.count]);
}

static void match(matcher *state, td_piled edge) {
  const td_detail *detail = td_details_get(state->pairing->details, edge.detail);
  bool is_async = detail->ph == 'b' || detail->ph == 'e';
  uint32_t process = state->pairing->tables->tracks.at[edge.track].process;
  uint64_t kind = is_async ? (uint64_t)detail->label.cat << 32 | detail->label.name : UINT64_MAX;
  uint64_t id = is_async ? td_hash_id(td_detail_args(detail), process) : edge.track;
  uint32_t innermost = td_map_get(&state->innermost, kind, id);

  if (detail->ph == 'B' || detail->ph == 'b') {
    uint32_t entry = state->first_free ? state->first_free : (uint32_t)state->begins.count + 1;
    TD_COVER(state->heap, &state->begins, entry - 1);
    state->first_free = state->begins.at[entry - 1].below;
    state->begins.at[entry - 1] = (open_begin){edge, innermost};
    td_map_set(&state->innermost, kind, id, entry);
  } else if (innermost) {
    open_begin begin = state->begins.at[innermost - 1];
    td_map_set(&state->innermost, kind, id, begin.below);
    state->begins.at[innermost - 1] = (open_begin){.below = state->first_free};
    state->first_free = innermost;
    emit(state, begin.edge, edge.ts, td_detail_args(detail));
  }
}

void td_pair_edges(const td_pairing *pairing, td_pile *edges, const int64_t *close_at) {
  td_heap *heap = td_heap_child(pairing->details->heap);
  matcher state = {
      .pairing = pairing, .heap = heap, .innermost = {.heap = heap}, .joined_args = {.heap = heap}};
  int64_t now = INT64_MIN;
  for (td_piled edge; td_pile_take(edges, pairing->details->heap, &edge); now = edge.ts) {
    if (edge.ts != now) pass_on_ended(&state);
    match(&state, edge);
  }
  if (!close_at) pass_on_ended(&state);
  for (size_t i = 0; i < state.innermost.slot_count; i++) {
    for (uint32_t entry = state.innermost.slots[i].value; entry; entry = state.begins.at[entry - 1].below) {
      td_piled edge = state.begins.at[entry - 1].edge;
      if (close_at) {
        emit(&state, edge, *close_at, (td_bytes){0});
      } else {
        TD_PUSH(heap, &state.ended, edge);
      }
    }
  }
  if (close_at) pass_on_ended(&state);
  while (state.ended.count > 0)
    td_pile_add(edges, pairing->details->heap, state.ended.at[--state.ended.count]);
  td_heap_destroy(heap);
}
