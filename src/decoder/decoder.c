/* The public decoder: the push loop, and what it tells of the trace. */
#include "decoder/feed.h"
#include "decoder/pipeline.h"

/* How much of a chunk td_decoder_push takes at a time. */
#define PUSH_BYTES ((size_t)256 << 10)

struct td_decoder {
  td_heap *heap;
  td_pipeline pipeline;
  const td_batch *batch;
  td_info info;
  td_status status;
  td_problem error;
};

bool td_decoder_guard(td_decoder *decoder, void (*work)(void *context), void *context) {
  if (decoder->error.message) return false;
  if (td_guard(decoder->heap, work, context)) return true;
  decoder->error = *td_heap_failure(decoder->heap);
  decoder->status = TD_FAILED;
  return false;
}

static void update_info(td_decoder *decoder) {
  const td_sink *sink = &decoder->pipeline.sink;
  td_recordings *recordings = &decoder->pipeline.reading.recordings;
  td_recordings_refresh(recordings);
  /* A failed allocation can leave it half written. */
  if (decoder->error.code == TD_CODE_OUT_OF_MEMORY && recordings->is_open)
    TD_LAST(&recordings->list).metadata.size = 0;
  /* Until there is an event, a warning may still turn out to be the error. */
  bool shows_warnings = decoder->pipeline.has_timed_event || decoder->status == TD_DONE;
  td_recording first = recordings->list.count > 0 ? *recordings->list.at : (td_recording){.version = ""};
  decoder->info = (td_info){.format = first.format,
                            .version = first.version,
                            .origin_ns = first.origin_ns,
                            .metadata = first.metadata,
                            .warnings = sink->warnings.list.at,
                            .warning_count = shows_warnings ? (uint32_t)sink->warnings.list.count : 0,
                            .recordings = recordings->list.at,
                            .recording_count = (uint32_t)recordings->list.count,
                            .losses = sink->losses.list.at,
                            .loss_count = (uint32_t)sink->losses.list.count,
                            .values = sink->values.list.at,
                            .value_count = (uint32_t)sink->values.list.count,
                            .value = sink->values.chosen.name ? sink->values.chosen : TD_TIME_VALUE};
  if (sink->symbols)
    decoder->info.missing_symbols = td_symbols_missing(sink->symbols, &decoder->info.missing_symbol_count);
}

static void decode(void *context) {
  td_decoder *decoder = context;
  decoder->batch = td_pipeline_next(&decoder->pipeline);
  decoder->status = decoder->batch ? TD_OUTPUT : decoder->pipeline.is_done ? TD_DONE : TD_NEED_INPUT;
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
  const td_decoder_tuning *tuning;
  uint32_t input;
  size_t size;
  uint8_t *space;
} call;

static void set_up(void *context) {
  const call *with = context;
  const td_decoder *survey = with->options->survey;
  if (survey && (!survey->pipeline.survey || survey->status != TD_DONE))
    td_fail(with->decoder->heap, TD_CODE_ARGUMENT, "the survey is not done");
  td_pipeline_init(&with->decoder->pipeline, with->decoder->heap, with->options, with->tuning,
                   survey ? &survey->pipeline : NULL);
}

td_decoder *td_decoder_new(const td_decoder_options *options) {
  return td_decoder_new_tuned(options, &(td_decoder_tuning){0});
}

td_decoder *td_decoder_new_tuned(const td_decoder_options *options, const td_decoder_tuning *tuning) {
  static const td_decoder_options defaults = {0};
  if (!options) options = &defaults;
  td_heap *heap = td_heap_new(&options->allocator);
  td_decoder *decoder = heap ? td_try_alloc(heap, sizeof *decoder) : NULL;
  if (!decoder) {
    td_heap_destroy(heap);
    return NULL;
  }
  decoder->heap = heap;
  td_decoder_guard(decoder, set_up, &(call){.decoder = decoder, .options = options, .tuning = tuning});
  /* With no bytes yet there is no event to lose, and this finds the input that is wanted first. */
  while (td_decoder_next(decoder) == TD_OUTPUT) continue;
  return decoder;
}

void td_decoder_free(td_decoder *decoder) {
  if (decoder) td_heap_destroy(decoder->heap);
}

uint32_t td_decoder_wants(const td_decoder *decoder) {
  if (decoder->status == TD_DONE || decoder->status == TD_FAILED) return TD_NO_INPUT;
  const td_input_set *set = &decoder->pipeline.reading.set;
  return set->awaited ? (uint32_t)(set->awaited - set->inputs) : 0;
}

static td_input *input_of(const call *with) {
  const td_input_set *set = &with->decoder->pipeline.reading.set;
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
  if (!decoder->error.message) td_feed_commit(&decoder->pipeline.reading.set.inputs[input], size);
}

static void mark_end(void *context) {
  td_feed_end(input_of(context));
}

void td_decoder_mark_end(td_decoder *decoder, uint32_t input) {
  td_decoder_guard(decoder, mark_end, &(call){.decoder = decoder, .input = input});
}

bool td_decoder_unwraps(const td_decoder *decoder, uint32_t input) {
  return !decoder->pipeline.reading.set.inputs[input].is_claimed;
}

void td_decoder_note_wrapper(td_decoder *decoder, uint32_t input, const char *codec, const char *damage) {
  td_feed_note_wrapper(&decoder->pipeline.reading.set.inputs[input], codec, damage);
}

bool td_decoder_inputs_are_apart(const td_decoder *decoder) {
  return td_reading_inputs_are_apart(&decoder->pipeline.reading);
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
  if (!decoder->error.message) td_reading_stop(&decoder->pipeline.reading);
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
  return &decoder->pipeline.sink.tables;
}

td_symbols *td_decoder_symbols(td_decoder *decoder) {
  return decoder->pipeline.sink.symbols;
}

uint64_t td_decoder_event_count(const td_decoder *decoder) {
  return decoder->pipeline.event_count;
}
