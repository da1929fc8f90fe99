#include "fuzz/digest.h"

#include "base/utf8.h"
#include "c/check.h"
#include "model/bounds.h"

/* Coverage of the harness would only slow the fuzzer down. */
#if defined(__clang__)
#pragma clang attribute push(__attribute__((no_sanitize("coverage"))), apply_to = function)
#endif

static void add_number(uint64_t *sum, uint64_t number) {
  *sum = (*sum ^ number ^ *sum >> 29) * 0x9e3779b97f4a7c15U + 1;
}

static void add_bytes(uint64_t *sum, td_bytes bytes) {
  for (size_t i = 0; i < bytes.size; i++) add_number(sum, bytes.data[i]);
}

static void add_text(uint64_t *sum, td_bytes text) {
  CHECK(text.size == 0 || td_utf8_is_valid(text));
  add_number(sum, text.size);
  add_bytes(sum, text);
}

static void add_string(uint64_t *sum, const td_batch *batch, td_string string) {
  add_number(sum, string != 0);
  add_text(sum, td_batch_string(batch, string));
}

static void add_args(uint64_t *sum, td_bytes args) {
  add_bytes(sum, args);
  int depth = 0;
  for (td_arg arg; td_args_next(&args, &arg);) {
    add_text(sum, arg.key);
    if (arg.type == TD_ARG_TEXT || arg.type == TD_ARG_NUMBER) add_text(sum, arg.text);
    depth += (arg.type == TD_ARG_OBJECT || arg.type == TD_ARG_ARRAY) -
             (arg.type == TD_ARG_OBJECT_END || arg.type == TD_ARG_ARRAY_END);
    CHECK(depth >= 0);
  }
  CHECK(depth == 0 && args.size == 0);
}

static void add_id(uint64_t *sum, const td_batch *batch, td_id id) {
  add_number(sum, id.present ? (uint64_t)id.number : UINT64_MAX);
  add_string(sum, batch, id.text);
}

static void add_row(uint64_t *sum, const td_batch *batch, uint32_t row) {
  CHECK(batch->track[row] < td_batch_track_count(batch));
  CHECK(batch->ts[row] >= -TD_MAX_TIME && batch->ts[row] <= TD_MAX_TIME);
  const td_track *track = td_batch_track(batch, batch->track[row]);
  add_id(sum, batch, track->pid);
  add_id(sum, batch, track->tid);
  add_number(sum, batch->ph[row] | (uint64_t)batch->flags[row] << 8);
  add_number(sum, (uint64_t)batch->ts[row]);
  add_number(sum, (uint64_t)batch->dur[row]);
  add_number(sum, (uint64_t)batch->depth[row]);
  add_string(sum, batch, batch->name[row]);
  add_string(sum, batch, batch->cat[row]);
  add_args(sum, td_batch_args(batch, row));
  if (!batch->site[row]) return;
  const td_site *site = td_batch_site(batch, batch->site[row]);
  add_string(sum, batch, site->file);
  add_number(sum, site->line | (uint64_t)site->color << 32);
}

static void check_nesting(fuzz_depths *depths, const td_batch *batch) {
  size_t count = td_batch_track_count(batch);
  if (count > depths->count) {
    depths->at = realloc(depths->at, count * sizeof *depths->at);
    CHECK(depths->at);
    while (depths->count < count) depths->at[depths->count++] = 0;
  }
  for (uint32_t row = 0; row < batch->length; row++) {
    if (batch->depth[row] < 0) continue;
    int32_t *depth = &depths->at[batch->track[row]];
    if (batch->ph[row] == 'B') CHECK(batch->depth[row] == (*depth)++);
    if (batch->ph[row] == 'E') CHECK(batch->depth[row] == --*depth);
  }
}

void fuzz_digest_batch(fuzz_digest *digest, fuzz_depths *depths, const td_batch *batch) {
  digest->row_count += batch->length;
  for (uint32_t row = 0; row < batch->length; row++) add_row(&digest->rows, batch, row);
  add_bytes(&digest->extras, batch->extras);
  if (depths) check_nesting(depths, batch);
}

static void add_problem(fuzz_digest *digest, const td_problem *problem) {
  size_t used = strlen(digest->first_problems);
  snprintf(digest->first_problems + used, sizeof digest->first_problems - used, "  %s: %s (at %lld)\n",
           problem->file, problem->message, (long long)problem->offset);
  uint64_t *sum = &digest->problems;
  CHECK(problem->message[0] && problem->offset >= TD_NO_OFFSET);
  add_number(sum, problem->code);
  add_number(sum, (uint64_t)problem->offset);
  add_bytes(sum, td_bytes_of(problem->file));
  add_bytes(sum, td_bytes_of(problem->message));
}

void fuzz_digest_end(fuzz_digest *digest, const td_decoder *decoder) {
  const td_info *info = td_decoder_info(decoder);
  add_number(&digest->facts, (uint64_t)info->origin_ns);
  add_args(&digest->facts, info->metadata);
  for (uint32_t i = 0; i < info->warning_count; i++) add_problem(digest, &info->warnings[i]);
  if (td_decoder_error(decoder)) add_problem(digest, td_decoder_error(decoder));
}

#if defined(__clang__)
#pragma clang attribute pop
#endif
