#include "store/stowing.h"

#include "model/ids.h"
#include "model/trimming.h"
#include "store/scheduling.h"
#include "store/thinning.h"

/* Compressing takes time, so it starts only when events have taken this share of the budget. */
#define BUDGET_PER_UNSTOWED_BYTE 64
/* Shorter args would not shrink by as much as a ref and the vault's entry take. */
#define MIN_STOWED_BYTES 48

/* A row's flag, beside the public ones: its args have a field with no name, whose value is the ref. */
#define IS_STOWED 128
enum { REF_BYTES = 2 + sizeof(td_vault_ref) };

td_stowage *td_stowage_new(td_heap *heap) {
  td_stowage *stowage = TD_NEW(heap, td_stowage);
  stowage->heap = stowage->essential.heap = stowage->rest.heap = heap;
  stowage->joined.heap = stowage->batch_args.heap = heap;
  return stowage;
}

#define IS(key, literal) td_bytes_equal(key, TD_LITERAL(literal))

static bool is_essential(const td_arg *arg, bool is_in_front) {
  td_bytes key = arg->key;
  if (arg->is_field)
    return td_is_id_field(arg) || IS(key, "bp") || IS(key, "bind_id") || IS(key, "flow_in") ||
           IS(key, "flow_out") || IS(key, "cname") || IS(key, "tid");
  return IS(key, "color") || IS(key, TD_SUMMARY_ARG) || td_is_scheduling_arg(key) ||
         (is_in_front && (IS(key, "file") || IS(key, "line")));
}

static void split(td_stowage *stowage, td_bytes args) {
  stowage->essential.size = stowage->rest.size = 0;
  const uint8_t *start = args.data;
  for (td_arg arg; td_args_next(&args, &arg); start = args.data) {
    td_args_skip(&args, &arg);
    td_buffer_add(is_essential(&arg, stowage->rest.size == 0) ? &stowage->essential : &stowage->rest,
                  td_bytes_between(start, args.data));
  }
}

/* Gives what stays with the event, and may add to its flags. */
static td_bytes stow(td_timeline *timeline, td_bytes args, uint8_t *flags, int64_t start, int64_t dur) {
  td_stowage *stowage = timeline->stowage;
  bool keeps = stowage->kept == TD_ALL_ARGS || (stowage->kept == TD_ARGS_IN_FOCUS &&
                                                td_thinning_is_in_focus(&timeline->thinning, start, dur));
  if (args.size == 0 || (keeps && args.size < MIN_STOWED_BYTES)) return args;
  split(stowage, args);
  if (!keeps) return td_buffer_bytes(&stowage->essential);
  if (stowage->rest.size < MIN_STOWED_BYTES) return args;
  if (!stowage->vault) stowage->vault = td_vault_new(stowage->heap);
  td_vault_ref ref = td_vault_put(stowage->vault, td_buffer_bytes(&stowage->rest));
  uint8_t *value = td_args_start(&stowage->essential, TD_FIELD(""), TD_TAG_INT32, sizeof ref);
  td_buffer_commit(&stowage->essential, td_store_u32(value, ref));
  *flags |= IS_STOWED;
  return td_buffer_bytes(&stowage->essential);
}

const td_batch *td_timeline_stow(td_timeline *timeline, const td_batch *batch) {
  td_stowage *stowage = timeline->stowage;
  size_t held = td_timeline_arg_bytes(timeline);
  if (batch->args_offset[batch->length] == 0 || (stowage->kept == TD_ALL_ARGS && !stowage->vault &&
                                                 held < timeline->thinning.budget / BUDGET_PER_UNSTOWED_BYTE))
    return batch;
  TD_COVER(stowage->heap, &stowage->offsets, batch->length);
  TD_COVER(stowage->heap, &stowage->flags, batch->length);
  td_buffer *out = &stowage->batch_args;
  out->size = 0;
  td_buffer_room(out, 1);
  for (uint32_t i = 0; i < batch->length; i++) {
    td_row row = td_row_at(batch, i);
    td_bytes args = td_row_args(batch, i);
    /* No detail is made of these: a slice gets that of its end. */
    if (row.ph != 'B' && row.ph != 'C' && row.ph != 'M' && !(row.flags & TD_ROW_NO_TS)) {
      bool is_end = row.ph == 'E';
      args = stow(timeline, args, &row.flags, is_end ? row.ts - row.dur : row.ts,
                  is_end ? row.dur : td_row_length(&row));
    }
    td_buffer_add(out, args);
    stowage->flags.at[i] = row.flags;
    stowage->offsets.at[i + 1] = (uint32_t)out->size;
  }
  stowage->batch = *batch;
  stowage->batch.flags = stowage->flags.at;
  stowage->batch.args = out->data;
  stowage->batch.args_offset = stowage->offsets.at;
  return &stowage->batch;
}

static td_bytes args_from(td_stowage *stowage, const td_vault *vault, const td_detail *detail) {
  td_bytes args = td_detail_args(detail);
  if (!(detail->flags & IS_STOWED)) return args;
  stowage->joined.size = 0;
  td_bytes behind = args;
  td_arg ref;
  td_args_find_field(&behind, "", &ref);
  td_buffer_add(&stowage->joined, td_bytes_between(args.data, behind.data - REF_BYTES));
  td_buffer_add(&stowage->joined, behind);
  td_vault_get(vault, (td_vault_ref)ref.integer, &stowage->joined);
  return td_buffer_bytes(&stowage->joined);
}

td_bytes td_timeline_args(const td_timeline *timeline, const td_detail *detail) {
  return args_from(timeline->stowage, timeline->stowage->vault, detail);
}

bool td_timeline_has_args(const td_timeline *timeline, int64_t start, int64_t end) {
  td_kept_args kept = timeline->stowage->kept;
  return kept == TD_ALL_ARGS || (kept == TD_ARGS_IN_FOCUS && start >= timeline->thinning.focus_start &&
                                 end <= timeline->thinning.focus_end);
}

void td_stowage_start_moving(td_stowage *stowage) {
  stowage->old_vault = stowage->vault;
  stowage->vault = NULL;
}

td_detail_ref td_timeline_move_detail(td_timeline *timeline, td_details *to, const td_detail *detail,
                                      int64_t start, int64_t dur) {
  td_row row = td_detail_row(detail);
  row.flags &= (uint8_t)~IS_STOWED;
  td_bytes args = args_from(timeline->stowage, timeline->stowage->old_vault, detail);
  args = stow(timeline, args, &row.flags, start, dur);
  return td_details_add(to, &row, args);
}

void td_stowage_end_moving(td_stowage *stowage) {
  td_vault_free(stowage->old_vault);
  stowage->old_vault = NULL;
}
