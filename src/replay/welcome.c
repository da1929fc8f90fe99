/* The answer to the handshake, which also fixes the clock. */

#include "decoder/registry.h"
#include "model/args.h"
#include "model/clock.h"
#include "replay/state.h"

#define MINUTE_NS (INT64_C(60) * 1000000000)
/* Room for earlier events that are still to come. */
#define STREAM_SLACK_NS (60 * MINUTE_NS)

/* Outside of these, ticks could not be exact in a double, or would overflow Tracy's clock. */
#define MIN_NS_PER_TICK 0x1p-5
#define MAX_NS_PER_TICK 1e6

enum { WELCOME = 1 };

bool td_replay_is_native(const td_decoder *decoder) {
  const td_info *info = td_decoder_info(decoder);
  for (const td_format *const *format = td_formats; *format; format++) {
    if ((*format)->name == info->format) return (*format)->is_tracy_native;
  }
  return false;
}

/* Tracy shows a trace from its time 0, and its clock lasts only 39 hours. So a late start is moved. */
static int64_t choose_zero(const td_replay_options *options) {
  int64_t earliest = options->earliest;
  int64_t slack = options->is_earliest_final ? 0 : STREAM_SLACK_NS;
  bool is_near = earliest >= 0 && earliest <= MINUTE_NS + slack;
  return is_near || earliest == INT64_MAX ? 0 : td_clamp_time(earliest - slack);
}

static uint64_t integer_in(td_bytes header, const char *key, int64_t otherwise) {
  td_arg arg;
  return (uint64_t)(td_args_find(&header, key, &arg) && arg.type == TD_ARG_INT ? arg.integer : otherwise);
}

static void add_integer(td_buffer *out, uint64_t value, size_t size) {
  uint8_t bytes[8];
  td_store_u64(bytes, value);
  td_buffer_add(out, (td_bytes){bytes, size});
}

/* A field of `size` bytes, of which the text may take `limit`. */
static void add_text(td_buffer *out, td_bytes header, const char *key, const char *otherwise, size_t limit,
                     size_t size) {
  td_arg arg;
  bool is_found = td_args_find(&header, key, &arg) && arg.type == TD_ARG_TEXT;
  uint8_t *field = memset(td_buffer_room(out, size), 0, size);
  td_copy(field, td_utf8_truncate(is_found ? arg.text : td_bytes_of(otherwise), limit));
  td_buffer_commit(out, field + size);
}

static double tick_length(td_bytes header) {
  td_arg arg;
  double ns = 1;
  if (td_args_find(&header, "nsPerTick", &arg)) td_arg_number(&arg, &ns);
  return ns >= MIN_NS_PER_TICK && ns <= MAX_NS_PER_TICK ? ns : 1;
}

void td_replay_welcome(td_replay *replay, const td_replay_options *options) {
  const td_info *info = td_decoder_info(replay->decoder);
  bool is_native = td_replay_is_native(replay->decoder);
  td_bytes header = is_native ? info->metadata : (td_bytes){0};
  replay->zero = is_native ? -info->origin_ns : choose_zero(options);
  replay->zero_ticks = integer_in(header, "initBegin", 0);
  replay->ns_per_tick = tick_length(header);

  /* Tracy takes the end of the start-up for a frame mark. */
  uint64_t ready_ticks = integer_in(header, "initEnd", 0);
  int64_t ready =
      td_time_from_double((double)(int64_t)(ready_ticks - replay->zero_ticks) * replay->ns_per_tick);
  td_string frame =
      td_strings_pin(&replay->tables->strings, td_intern(&replay->tables->strings, TD_LITERAL("Frame")));
  TD_PUSH(replay->heap, &replay->frame_sets, (td_replay_frame_set){frame, ready});

  td_buffer *out = &replay->out;
  td_buffer_add_byte(out, WELCOME);
  td_buffer_commit(out, td_store_f64(td_buffer_room(out, 8), replay->ns_per_tick));
  add_integer(out, replay->zero_ticks, 8);
  add_integer(out, ready_ticks, 8);
  if (replay->protocol->number < TD_PROTOCOL_NO_DELAY) add_integer(out, integer_in(header, "delay", 0), 8);
  add_integer(out, integer_in(header, "resolution", 1), 8);
  add_integer(out, integer_in(header, "epoch", options->epoch), 8);
  add_integer(out, integer_in(header, "execTime", 0), 8);
  add_integer(out, integer_in(header, "pid", 0), 8);
  add_integer(out, integer_in(header, "samplingPeriod", 0), 8);
  add_integer(out, 0, 1); /* Each flag would promise something that a replay cannot give. */
  add_integer(out, integer_in(header, "cpuArch", 0), 1);
  add_text(out, header, "cpuManufacturer", "", 12, 12);
  add_integer(out, integer_in(header, "cpuId", 0), 4);
  add_text(out, header, "program", options->program, 63, 64);
  add_text(out, header, "hostInfo", "Replayed by tracedrop", 1023, 1024);
}
