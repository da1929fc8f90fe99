/* .tracy, as the Tracy profiler saves it: the order of the sections, and the loop that runs their steps. */
#include "formats/tracy/reader.h"
#include "formats/tracy/trial.h"

/* Much of a capture gives no events. Returning now and then lets the caller cancel. */
#define BLOCKS_BETWEEN_YIELDS 64

static void count_image_bytes(tracy_reader *reader, const uint8_t *image) {
  reader->count = (uint64_t)td_load_u16(image) * td_load_u16(image + 2) / 2;
}

/* These give no events. They are walked to count what they hold, and to tell a whole file from a cut one. */
#define CPU_CORES LIST(SKIP(4), SKIP_LIST(4))
#define SKIP_BYTES COUNT(4), SKIP_EACH(1)
static const tracy_step TOPOLOGY[] = {
    LIST(SKIP(4), IF(TRACY_CPU_DIES, LIST(SKIP(4), CPU_CORES)), UNLESS(TRACY_CPU_DIES, CPU_CORES)), END};
static const tracy_step IMAGES[] = {SKIP_BYTES, COUNT(8), LOSE("frame images"),
                                    REPEAT(READ(5, count_image_bytes), SKIP_EACH(1)), END};
static const tracy_step CONTEXT_SWITCHES[] = {
    LIST(SKIP(8), IF(TRACY_WAKEUP_CPU, LOSE_LIST("context switches", 36)),
         UNLESS(TRACY_WAKEUP_CPU, LOSE_LIST("context switches", 35))),
    SKIP(8),
    TIMES(256, LOSE_LIST("context switches of CPUs", 18)),
    SKIP_LIST(16),
    SKIP_LIST(24),
    END};
static const tracy_step SYMBOLS[] = {SKIP(16),
                                     SKIP_LIST(32),
                                     LIST(SKIP(8), SKIP_BYTES),
                                     UNLESS(TRACY_NO_CODE_LOCATIONS, LIST(SKIP(8), COUNT(2), SKIP_EACH(8))),
                                     SKIP_LIST(16),
                                     END};
static const tracy_step HARDWARE_SAMPLES[] = {LIST(SKIP(8), TIMES(6, LOSE_LIST("hardware samples", 8))), END};
static const tracy_step SOURCE_FILES[] = {COUNT(8), LOSE("source files"), REPEAT(SKIP_BYTES, SKIP_BYTES),
                                          END};

static const struct {
  const char *name;
  const tracy_step *steps;
} SECTIONS[] = {{"header", td_tracy_header},
                {"CPU topology", TOPOLOGY},
                {"frames", td_tracy_crash_and_frames},
                {"strings", td_tracy_strings},
                {"frames", td_tracy_early_events},
                {"source locations", td_tracy_locations},
                {"locks", td_tracy_locks},
                {"messages", td_tracy_messages},
                {"zones", td_tracy_threads},
                {"GPU zones", td_tracy_gpu},
                {"plots", td_tracy_plots},
                {"allocations", td_tracy_memory},
                {"call stacks", td_tracy_call_stacks},
                {"frame images", IMAGES},
                {"context switches", CONTEXT_SWITCHES},
                {"symbols", SYMBOLS},
                {"hardware samples", HARDWARE_SAMPLES},
                {"source files", SOURCE_FILES}};

static _Noreturn void give_up(tracy_reader *reader, const char *damage, const char *cause) {
  /* Open zones end at the last time of their own thread. */
  reader->sink->latest = reader->time;
  td_tracy_give_samples(reader);
  td_input_fail(reader->body.input, TD_CODE_DAMAGED, tracy_body_offset(&reader->body),
                "the file is %s inside the %s%s%s", damage, SECTIONS[reader->section].name,
                *cause ? ": " : "", cause);
}

void td_tracy_fail(tracy_reader *reader, const char *cause) {
  give_up(reader, "damaged", cause);
}

int64_t td_tracy_advance_time(tracy_reader *reader, const uint8_t *at) {
  int64_t time = (int64_t)((uint64_t)reader->time + td_load_u64(at));
  if (time != td_clamp_time(time)) td_tracy_fail(reader, "a time is out of range");
  return reader->time = time;
}

static const tracy_step *matching_end(const tracy_step *repeat) {
  for (int depth = 1; depth > 0;) {
    repeat++;
    depth += (repeat->op == TRACY_REPEAT) - (repeat->op == TRACY_END);
  }
  return repeat;
}

static bool read_record(tracy_reader *reader, const tracy_step *step, size_t size) {
  if (tracy_body_size(&reader->body) < size) return false;
  if (step->read) step->read(reader, reader->body.at);
  reader->body.at += size;
  return true;
}

static bool skip_each(tracy_reader *reader, size_t size) {
  size_t count = (size_t)TD_MIN(reader->count, tracy_body_size(&reader->body) / size);
  reader->body.at += count * size;
  reader->count -= count;
  return reader->count == 0;
}

/* Returns false if the step has to be run again. */
static bool run_step(tracy_reader *reader) {
  const tracy_step *step = reader->step;
  tracy_body *body = &reader->body;
  switch (step->op) {
    case TRACY_READ:
      return read_record(reader, step, step->value);
    case TRACY_READ_COUNTED:
      if (reader->count > (uint64_t)TD_MAX_RECORD_MIB << 20) {
        td_input_fail(body->input, TD_CODE_LIMIT, tracy_body_offset(body), "a string is larger than %d MiB",
                      TD_MAX_RECORD_MIB);
      }
      return read_record(reader, step, (size_t)reader->count);
    case TRACY_COUNT:
      if (tracy_body_size(body) < step->value) return false;
      reader->count = td_low_bits(td_load_u64(body->at), 8 * step->value);
      body->at += step->value;
      return true;
    case TRACY_TIMES:
      reader->count = step->value;
      return true;
    case TRACY_SINCE:
    case TRACY_BEFORE:
      reader->count = (reader->version >= step->value) == (step->op == TRACY_SINCE);
      return true;
    case TRACY_REPEAT:
      if (reader->count == 0) {
        reader->step = matching_end(step);
      } else {
        reader->loops[reader->loop_count++] = (tracy_loop){step, reader->count};
      }
      return true;
    case TRACY_END:
      if (--reader->loops[reader->loop_count - 1].left > 0) {
        reader->step = reader->loops[reader->loop_count - 1].start;
      } else {
        reader->loop_count--;
      }
      return true;
    case TRACY_SKIP_EACH:
      return skip_each(reader, step->value);
    case TRACY_LOSE:
      td_sink_lose(reader->sink, TD_LOSS_UNSHOWN, step->loss, reader->count);
      return true;
    default:
      return step->run(reader);
  }
}

/* Runs until the sink is full, the window is used up, or the last section is over. */
static void run_steps(tracy_reader *reader) {
  while (reader->step && !td_sink_full(reader->sink)) {
    if (reader->step->op == TRACY_END && reader->loop_count == 0) {
      reader->step = ++reader->section < TD_COUNT(SECTIONS) ? SECTIONS[reader->section].steps : NULL;
      reader->time = 0;
    } else if (run_step(reader)) {
      reader->step++;
    } else {
      return;
    }
  }
}

static td_step finish(tracy_reader *reader) {
  tracy_body *body = &reader->body;
  if (reader->step && body->damage) td_tracy_fail(reader, body->damage);
  if (reader->step) give_up(reader, "cut short", "");
  reader->has_surplus = tracy_body_size(body) > 0 || td_input_size(body->input) > 0;
  if (reader->has_surplus) {
    td_input_warn(body->input, TD_CODE_DAMAGED, tracy_body_offset(body),
                  "bytes follow the end of the capture, and are ignored");
  }
  return TD_STEP_DONE;
}

td_step td_tracy_read(tracy_reader *reader) {
  tracy_body *body = &reader->body;
  for (int blocks = 0; blocks < BLOCKS_BETWEEN_YIELDS; blocks++) {
    run_steps(reader);
    if (td_sink_full(reader->sink)) break;
    if (body->has_ended || (!reader->step && tracy_body_size(body) > 0)) return finish(reader);
    if (!td_tracy_body_grow(body)) return TD_STEP_WAIT;
  }
  return TD_STEP_YIELD;
}

tracy_reader *td_tracy_reader_new(td_heap *heap, td_sink *sink, td_input *input) {
  tracy_reader *reader = TD_NEW(heap, tracy_reader);
  *reader = (tracy_reader){.heap = heap,
                           .sink = sink,
                           .body = {.input = input, .window.heap = heap},
                           .step = SECTIONS[0].steps,
                           .text.heap = heap,
                           .strings.by_key.heap = heap,
                           .locations = {.records.heap = heap, .by_key.heap = heap},
                           .early.category_names.heap = heap,
                           .sampling = {.switch_times.heap = heap, .calls_by_id.heap = heap},
                           .gpu.context_name.heap = heap};
  return reader;
}

static void *open_tracy(const td_format_context *context) {
  tracy_reader *reader = td_tracy_reader_new(context->heap, context->sink, context->input);
  reader->trial = td_tracy_trial_new(context->heap, context->input);
  return reader;
}

static td_step read_tracy(void *state) {
  tracy_reader *reader = state;
  td_step step = reader->trial ? td_tracy_try(reader->trial) : TD_STEP_DONE;
  if (step != TD_STEP_DONE) return step;
  reader->trial = NULL;
  return td_tracy_read(reader);
}

static td_sniff sniff_tracy(const td_head *head) {
  return td_certain_if(td_tracy_sniff(head->bytes));
}

const td_format td_tracy_format = {.name = "tracy",
                                   .title = "Tracy",
                                   .file_names = ".tracy",
                                   .is_tracy_native = true,
                                   .sniff = sniff_tracy,
                                   .open = open_tracy,
                                   .read = read_tracy,
                                   .names_threads_first = true};
