#include "fuzz/run.h"

#include "base/bytes.h"
#include "c/check.h"
#include "fuzz/memory.h"

/* A few bytes can stand for any number of events. Past these, a run is stopped as a user would cancel it. */
#define MAX_ROWS 50000
#define MAX_OUTPUTS_WITHOUT_INPUT 64

/* The first two are the orders, with no writer. */
static const char *const OUTPUTS[] = {NULL,    NULL,       "json", "jsonl",  "perfetto",
                                      "spall", "spall-v1", "cvf",  "folded", "pprof"};

typedef struct run {
  const fuzz_case *given;
  fuzz_run_options options;
  fuzz_memory memory;
  fuzz_outcome outcome;
  fuzz_depths depths;
  uint32_t random;
  td_writer *writer;
  bool has_told_of_memory;
} run;

static td_filter filter_of(const fuzz_plan *plan) {
  static const char *const threads[] = {"*a*", "1", "101", "main", "0"};
  static const char *const names[] = {"e", "^*_*$", "^m", "t$"};
  enum { FROM = 1, UNTIL = 2, ABSOLUTE = 4, FRAMES = 8, DURATION = 16, THREADS = 32, NAMES = 64 };
  const uint8_t *numbers = plan->numbers;
  unsigned scale = numbers[0] % 56;
  return (td_filter){.from_ns = (int64_t)(numbers[1] % 128) << scale,
                     .until_ns = (int64_t)(numbers[1] % 128 + 1 + numbers[2] % 128) << scale,
                     .has_from = plan->criteria & FROM,
                     .has_until = plan->criteria & UNTIL,
                     .is_absolute = plan->criteria & ABSOLUTE,
                     .first_frame = numbers[3] % 8,
                     .frame_count = plan->criteria & FRAMES ? 1 + numbers[3] / 8U % 4 : 0,
                     .min_duration_ns = plan->criteria & DURATION ? (int64_t)1 << numbers[4] % 32 : 0,
                     .threads = threads,
                     .thread_count = plan->criteria & THREADS ? 1 + numbers[4] % TD_COUNT(threads) : 0,
                     .names = names + numbers[3] % TD_COUNT(names),
                     .name_count = plan->criteria & NAMES ? 1 : 0};
}

static size_t next_chunk_size(run *self) {
  if (!self->options.is_split) return SIZE_MAX;
  self->random = self->random * 1664525U + 1013904223U;
  return 1 + (self->random >> 8) % (1U << self->given->plan.chunk_scale % 14);
}

static void note_error(run *self, const td_problem *error) {
  self->has_told_of_memory |= error && error->code == TD_CODE_OUT_OF_MEMORY;
}

static void drain_writer(run *self, td_status expected) {
  td_bytes piece;
  td_status status;
  while ((status = td_writer_next(self->writer, &piece)) == TD_OUTPUT) CHECK(piece.data || piece.size == 0);
  CHECK(status == (td_writer_error(self->writer) ? TD_FAILED : expected));
}

static void use_batch(run *self, const td_decoder_options *options, const td_batch *batch) {
  fuzz_digest_batch(&self->outcome.digest, options->order == TD_ORDER_NESTED ? &self->depths : NULL, batch);
  if (!self->writer || options->is_survey) return;
  td_writer_give(self->writer, batch);
  drain_writer(self, TD_NEED_INPUT);
}

/* Gives TD_OUTPUT if the run was stopped. */
static td_status push_all(run *self, td_decoder *decoder, const td_decoder_options *options) {
  td_bytes rests[FUZZ_MAX_FILES];
  memcpy(rests, self->given->files, sizeof rests);
  bool has_ended[FUZZ_MAX_FILES] = {0};
  for (uint32_t input; (input = td_decoder_wants(decoder)) != TD_NO_INPUT;) {
    CHECK(input < self->given->file_count && !has_ended[input]);
    size_t size = next_chunk_size(self);
    td_bytes chunk = {rests[input].data, TD_MIN(size, rests[input].size)};
    td_bytes_advance(&rests[input], chunk.size);
    has_ended[input] = chunk.size == 0;
    for (size_t outputs = 0; (has_ended[input] ? td_decoder_end(decoder, input)
                                               : td_decoder_push(decoder, input, &chunk)) == TD_OUTPUT;) {
      const td_batch *batch = td_decoder_batch(decoder);
      use_batch(self, options, batch);
      outputs += batch->length == 0;
      if (self->outcome.digest.row_count > MAX_ROWS || outputs > MAX_OUTPUTS_WITHOUT_INPUT) return TD_OUTPUT;
    }
  }
  return td_decoder_error(decoder) ? TD_FAILED : TD_DONE;
}

/* Returns the decoder, or NULL if there was no memory for it. */
static td_decoder *decode(run *self, const td_decoder_options *options, td_status *status) {
  td_decoder *decoder = td_decoder_new(options);
  *status = decoder ? push_all(self, decoder, options) : TD_FAILED;
  self->has_told_of_memory |= !decoder;
  if (decoder) note_error(self, td_decoder_error(decoder));
  /* A survey stops as soon as it knows enough, so how many warnings it has seen means nothing. */
  bool counts = *status == TD_FAILED || (*status == TD_DONE && !options->is_survey);
  if (decoder && counts) fuzz_digest_end(&self->outcome.digest, decoder);
  return decoder;
}

static td_order open_writer(run *self) {
  const fuzz_plan *plan = &self->given->plan;
  size_t output = plan->output % TD_COUNT(OUTPUTS);
  if (!OUTPUTS[output]) return output == 0 ? TD_ORDER_WHOLE : TD_ORDER_NESTED;
  td_writer_options options = {.format = OUTPUTS[output]};
  td_writer *probe = td_writer_new(&options);
  CHECK(probe && !td_writer_error(probe));
  td_order order = td_writer_order(probe);
  td_writer_free(probe);
  if (!self->options.writes) return order;
  options.gzip = plan->switches & FUZZ_GZIP;
  options.allocator = fuzz_allocator(&self->memory);
  self->writer = td_writer_new(&options);
  self->has_told_of_memory |= !self->writer;
  return order;
}

fuzz_outcome fuzz_run(const fuzz_case *given, fuzz_run_options options) {
  run self = {.given = given,
              .options = options,
              .memory.failing_call = options.failing_allocation,
              .random = given->plan.chunk_seed};
  td_filter filter = filter_of(&given->plan);
  td_decoder_options decoding = {.paths = given->paths,
                                 .path_count = given->file_count,
                                 .order = open_writer(&self),
                                 .spans = given->spans,
                                 .symbols = given->symbols,
                                 .symbol_count = given->symbol_count,
                                 .allocator = fuzz_allocator(&self.memory),
                                 .filter = given->plan.switches & FUZZ_FILTER ? &filter : NULL};
  td_status status = TD_DONE;
  decoding.is_survey = decoding.filter && td_filter_may_need_survey(&filter);
  td_decoder *survey = decoding.is_survey ? decode(&self, &decoding, &status) : NULL;
  decoding.is_survey = false;
  decoding.survey = survey;
  td_decoder *decoder = status == TD_DONE ? decode(&self, &decoding, &status) : NULL;

  for (size_t i = 0; status == TD_DONE && i < self.depths.count; i++) CHECK(self.depths.at[i] == 0);
  if (self.writer && status == TD_DONE) {
    td_writer_end(self.writer, td_decoder_info(decoder));
    drain_writer(&self, TD_DONE);
  }
  if (self.writer) note_error(&self, td_writer_error(self.writer));
  td_writer_free(self.writer);
  td_decoder_free(decoder);
  td_decoder_free(survey);
  free(self.depths.at);
  CHECK(self.memory.live_blocks == 0);
  CHECK(self.has_told_of_memory || !self.memory.has_refused);
  self.outcome.allocations = self.memory.calls;
  self.outcome.is_complete = status != TD_OUTPUT && !self.memory.has_refused;
  return self.outcome;
}
