/* The public decoder: the push loop, the way of a batch to the caller, and the final verdict. */
#include "decoder/feed.h"
#include "decoder/internal.h"
#include "decoder/reading.h"
#include "filter/sieve.h"

/* How much of a chunk td_decoder_push takes at a time. */
#define PUSH_BYTES ((size_t)256 << 10)

struct td_decoder {
  td_heap *heap;
  td_sink sink;
  td_reading reading;
  td_needs needs; /* What the filter depends on, and no survey has found. */
  td_survey *survey;
  td_sieve *sieve;
  td_sorter *sorter;
  const td_batch *batch;
  td_info info;
  td_status status;
  td_problem error;
  uint64_t event_count;
  bool has_timed_event;
  bool has_kept_event; /* The same, behind the filter. */
};

bool td_decoder_guard(td_decoder *decoder, void (*work)(void *context), void *context) {
  if (decoder->error.message) return false;
  if (td_guard(decoder->heap, work, context)) return true;
  decoder->error = *td_heap_failure(decoder->heap);
  decoder->status = TD_FAILED;
  return false;
}

static void update_info(td_decoder *decoder) {
  const td_sink *sink = &decoder->sink;
  const td_format *format = decoder->reading.first_format;
  /* Until there is an event, a warning may still turn out to be the error. */
  bool shows_warnings = decoder->has_timed_event || decoder->status == TD_DONE;
  /* A failed allocation can leave it half written. */
  bool has_metadata = decoder->error.code != TD_CODE_OUT_OF_MEMORY;
  decoder->info = (td_info){.format = format ? format->name : NULL,
                            .version = sink->version,
                            .origin_ns = sink->origin_ns + sink->stated_origin_ns,
                            .metadata = has_metadata ? td_buffer_bytes(&sink->metadata) : (td_bytes){0},
                            .warnings = sink->warnings.list.at,
                            .warning_count = shows_warnings ? (uint32_t)sink->warnings.list.count : 0};
}

static bool holds_timed_event(const td_batch *batch) {
  for (uint32_t i = 0; i < batch->length; i++) {
    if (batch->ph[i] != 'M') return true;
  }
  return false;
}

static void count_events(td_decoder *decoder, const td_batch *batch) {
  decoder->event_count += batch->length;
  for (uint32_t i = 0; decoder->sorter && i < batch->length; i++) {
    decoder->event_count -= (batch->ph[i] == 'E') & (batch->depth[i] >= 0);
  }
  decoder->has_timed_event |= holds_timed_event(batch);
}

/* With no event to show, the first real problem is the error. Stray files beside a trace come last. */
static void judge(td_decoder *decoder) {
  const td_warnings *warnings = &decoder->sink.warnings;
  const td_problem *worst = NULL;
  for (size_t i = 0; !decoder->has_timed_event && i < warnings->list.count; i++) {
    const td_problem *problem = &warnings->list.at[i];
    bool is_stray = problem->code == TD_CODE_UNKNOWN_FORMAT || problem->code == TD_CODE_EMPTY;
    if (problem->code == TD_CODE_NOTICE || (is_stray && worst)) continue;
    worst = problem;
    if (!is_stray) break;
  }
  if (worst) td_raise(decoder->heap, *worst);
}

/* What only a survey can find out; NULL if there is nothing, or the format is not known yet. */
static const char *survey_reason(const td_decoder *decoder) {
  const td_reading *reading = &decoder->reading;
  if (!reading->first_format) return NULL;
  const td_format *sole = reading->sole_format;
  return td_survey_reason(decoder->needs, sole && sole->time_order != TD_TIMES_UNORDERED,
                          sole && sole->names_threads_first);
}

static const td_batch *take_for_survey(td_decoder *decoder, const td_batch *batch) {
  if (decoder->reading.first_format && !survey_reason(decoder)) {
    decoder->status = TD_DONE;
    return NULL;
  }
  td_survey_take(decoder->survey, batch);
  td_rows_clear(&decoder->sink.rows);
  decoder->sink.rows.batch.extras.size = 0;
  return batch;
}

static const td_batch *filter(td_decoder *decoder, const td_batch *batch) {
  td_reading *reading = &decoder->reading;
  const char *reason = survey_reason(decoder);
  if (reason) {
    td_fail(
        decoder->heap, TD_CODE_ARGUMENT,
        "the filter needs a first pass over this %s trace to find %s, but standard input and other streams "
        "can be read only once",
        reading->first_format->name, reason);
  }
  batch = td_sieve_take(decoder->sieve, batch, reading->stage == TD_STAGE_DONE);
  decoder->has_kept_event |= holds_timed_event(batch);
  bool times_ascend = reading->sole_format && reading->sole_format->time_order == TD_TIMES_ASCENDING;
  if (times_ascend && td_sieve_is_past_range(decoder->sieve)) td_reading_stop(reading);
  return batch;
}

/* The next batch in the order that was asked for; or NULL, with the reason in `decoder->status`. */
static const td_batch *produce(td_decoder *decoder) {
  td_sink *sink = &decoder->sink;
  if (decoder->reading.stage == TD_STAGE_DONE) {
    judge(decoder);
    if (decoder->survey) td_survey_finish(decoder->survey);
    if (decoder->sieve) td_sieve_judge(decoder->sieve, decoder->has_timed_event && !decoder->has_kept_event);
    decoder->status = TD_DONE;
    return decoder->sorter ? td_sorter_drain(decoder->sorter) : NULL;
  }
  td_sink_start_batch(sink);
  td_step step = td_reading_advance(&decoder->reading);
  if (step == TD_STEP_WAIT && sink->rows.batch.length == 0 && sink->extras.size == 0) {
    decoder->status = TD_NEED_INPUT;
    return NULL;
  }
  const td_batch *batch = td_sink_seal(sink);
  count_events(decoder, batch);
  if (decoder->survey) return take_for_survey(decoder, batch);
  if (decoder->sieve) batch = filter(decoder, batch);
  return decoder->sorter ? td_sorter_take(decoder->sorter, batch) : batch;
}

static void decode(void *context) {
  td_decoder *decoder = context;
  decoder->batch = produce(decoder);
  if (decoder->batch) decoder->status = TD_OUTPUT;
}

td_status td_decoder_next(td_decoder *decoder) {
  decoder->batch = NULL;
  if (decoder->status != TD_DONE) td_decoder_guard(decoder, decode, decoder);
  update_info(decoder);
  return decoder->status;
}

typedef struct call {
  td_decoder *decoder;
  const td_decoder_options *options;
  uint32_t input;
  size_t size;
  uint8_t *space;
} call;

static void set_up_filter(td_decoder *decoder, const td_decoder_options *options) {
  const td_decoder *earlier = options->survey;
  if (earlier && (!earlier->survey || earlier->status != TD_DONE))
    td_fail(decoder->heap, TD_CODE_ARGUMENT, "the survey is not done");
  const td_survey *findings = earlier && earlier->survey->is_complete ? earlier->survey : NULL;
  if (!findings) decoder->needs = td_needs_of(options->filter);
  if (options->is_survey) {
    decoder->survey = td_survey_new(decoder->heap, &decoder->sink, options->filter);
  } else {
    decoder->sieve = td_sieve_new(decoder->heap, &decoder->sink, options->filter, findings);
  }
}

static void set_up(void *context) {
  const call *with = context;
  td_decoder *decoder = with->decoder;
  td_order order = with->options->is_survey ? TD_ORDER_WHOLE : with->options->order;
  td_sink_init(&decoder->sink, decoder->heap, order);
  td_reading_init(&decoder->reading, decoder->heap, &decoder->sink, with->options);
  if (with->options->filter) set_up_filter(decoder, with->options);
  if (order == TD_ORDER_NESTED) decoder->sorter = td_sorter_new(decoder->heap, &decoder->sink);
}

td_decoder *td_decoder_new(const td_decoder_options *options) {
  static const td_decoder_options defaults = {0};
  if (!options) options = &defaults;
  td_heap *heap = td_heap_new(&options->allocator);
  td_decoder *decoder = heap ? td_try_alloc(heap, sizeof *decoder) : NULL;
  if (!decoder) {
    td_heap_destroy(heap);
    return NULL;
  }
  decoder->heap = heap;
  td_decoder_guard(decoder, set_up, &(call){.decoder = decoder, .options = options});
  /* With no bytes yet there is no event to lose, and this finds the input that is wanted first. */
  while (td_decoder_next(decoder) == TD_OUTPUT) continue;
  return decoder;
}

void td_decoder_free(td_decoder *decoder) {
  if (decoder) td_heap_destroy(decoder->heap);
}

uint32_t td_decoder_wants(const td_decoder *decoder) {
  if (decoder->status == TD_DONE || decoder->status == TD_FAILED) return TD_NO_INPUT;
  const td_input_set *set = &decoder->reading.set;
  return set->awaited ? (uint32_t)(set->awaited - set->inputs) : 0;
}

static td_input *input_of(const call *with) {
  const td_input_set *set = &with->decoder->reading.set;
  if (with->input >= set->count)
    td_fail(with->decoder->heap, TD_CODE_ARGUMENT, "there is no input %u", with->input);
  return &set->inputs[with->input];
}

static void reserve(void *context) {
  call *with = context;
  with->space = td_feed_reserve(input_of(with), with->size);
}

uint8_t *td_decoder_reserve(td_decoder *decoder, uint32_t input, size_t size) {
  call with = {.decoder = decoder, .input = input, .size = size};
  td_decoder_guard(decoder, reserve, &with);
  return with.space;
}

void td_decoder_commit(td_decoder *decoder, uint32_t input, size_t size) {
  if (!decoder->error.message) td_feed_commit(&decoder->reading.set.inputs[input], size);
}

static void mark_end(void *context) {
  td_feed_end(input_of(context));
}

void td_decoder_mark_end(td_decoder *decoder, uint32_t input) {
  td_decoder_guard(decoder, mark_end, &(call){.decoder = decoder, .input = input});
}

td_status td_decoder_push(td_decoder *decoder, uint32_t input, td_bytes *chunk) {
  td_status status = decoder->status == TD_NEED_INPUT ? TD_NEED_INPUT : td_decoder_next(decoder);
  while (status == TD_NEED_INPUT && chunk->size > 0) {
    td_bytes piece = {chunk->data, TD_MIN(chunk->size, PUSH_BYTES)};
    uint8_t *space = td_decoder_reserve(decoder, input, piece.size);
    if (!space) return TD_FAILED;
    td_copy(space, piece);
    td_decoder_commit(decoder, input, piece.size);
    td_bytes_advance(chunk, piece.size);
    status = td_decoder_next(decoder);
  }
  return status;
}

td_status td_decoder_end(td_decoder *decoder, uint32_t input) {
  td_decoder_mark_end(decoder, input);
  return td_decoder_next(decoder);
}

void td_decoder_stop(td_decoder *decoder) {
  if (!decoder->error.message) td_reading_stop(&decoder->reading);
}

const td_batch *td_decoder_batch(const td_decoder *decoder) {
  return decoder->batch;
}

const td_info *td_decoder_info(const td_decoder *decoder) {
  return &decoder->info;
}

const td_problem *td_decoder_error(const td_decoder *decoder) {
  return decoder->error.message ? &decoder->error : NULL;
}

td_heap *td_decoder_heap(td_decoder *decoder) {
  return decoder->heap;
}

td_tables *td_decoder_tables(td_decoder *decoder) {
  return &decoder->sink.tables;
}

td_sorter *td_decoder_sorter(td_decoder *decoder) {
  return decoder->sorter;
}

uint64_t td_decoder_event_count(const td_decoder *decoder) {
  return decoder->event_count;
}
