/* Call-stack samples. A thread lists its own by the numbers of their stacks, the stacks come several sections
 * later, and the names of their frames after those. */
#include "base/decimal.h"
#include "formats/tracy/reader.h"

enum { STACK_AT = 8 };
enum { ID_SIZE = 8, CALL_COUNT_AT = 8, IMAGE_AT = 9 };
enum { FILE_AT = 3, LINE_AT = 6, CALL_SIZE = 18 };

/* In `nodes`, until the stack is read. */
#define SAMPLED UINT32_MAX

typedef struct held_sample {
  int64_t time;
  uint32_t track;
  uint32_t stack;
} held_sample;

void td_tracy_read_switch_sample(tracy_reader *reader, const uint8_t *record) {
  int64_t time = td_tracy_advance_time(reader, record);
  if (time != 0) td_map_set(&reader->sampling.switch_times, (uint64_t)time, reader->track, 1);
}

void td_tracy_read_sample(tracy_reader *reader, const uint8_t *record) {
  tracy_sampling *sampling = &reader->sampling;
  held_sample sample = {td_tracy_advance_time(reader, record), reader->track,
                        tracy_load_u24(record + STACK_AT)};
  /* These show where a thread waited, and not where it ran. Tracy's statistics leave them out too. */
  if (td_map_get(&sampling->switch_times, (uint64_t)sample.time, sample.track)) {
    td_sink_lose(reader->sink, TD_LOSS_UNSHOWN, "samples at context switches", 1);
    return;
  }
  *(held_sample *)td_tracy_pages_add(&sampling->held, reader->heap, sizeof sample) = sample;
  TD_COVER(reader->heap, &sampling->nodes, sample.stack);
  if (sample.stack != 0) sampling->nodes.at[sample.stack] = SAMPLED;
}

/* Sets `count` to the size of the stack's ids. */
static void read_depth(tracy_reader *reader, const uint8_t *record) {
  reader->count = (uint64_t)td_load_u16(record) * ID_SIZE;
}

/* Stacks are numbered from 1, and run from the leaf outwards. */
static void read_stack(tracy_reader *reader, const uint8_t *ids) {
  tracy_sampling *sampling = &reader->sampling;
  uint64_t number = ++sampling->stack_count;
  if (number >= sampling->nodes.count || sampling->nodes.at[number] != SAMPLED) {
    td_sink_lose(reader->sink, TD_LOSS_UNSHOWN, "call stacks of zones, messages and allocations", 1);
    return;
  }
  td_samples *samples = td_sink_samples(reader->sink);
  uint32_t node = TD_EMPTY_STACK;
  for (size_t at = (size_t)reader->count; at > 0; at -= ID_SIZE)
    node = td_samples_child(samples, node, td_load_u64(ids + at - ID_SIZE));
  sampling->nodes.at[number] = node;
}

/* Sets `count` to the size of its calls: the real function, behind those that were inlined into it. */
static void read_frame(tracy_reader *reader, const uint8_t *record) {
  memcpy(reader->sampling.frame, record, TRACY_FRAME_SIZE);
  reader->count = (uint64_t)record[CALL_COUNT_AT] * CALL_SIZE;
}

static void read_calls(tracy_reader *reader, const uint8_t *calls) {
  tracy_sampling *sampling = &reader->sampling;
  if (sampling->held.count == 0 || reader->count == 0) return;
  td_sink *sink = reader->sink;
  uint32_t first = (uint32_t)sampling->calls.count;
  for (size_t at = (size_t)reader->count; at > 0; at -= CALL_SIZE) {
    const uint8_t *call = calls + at - CALL_SIZE;
    td_bytes name = td_tracy_indexed(reader, tracy_load_u24(call));
    td_bytes file = td_tracy_indexed(reader, tracy_load_u24(call + FILE_AT));
    if (file.size == 0 || td_bytes_equal(file, TD_LITERAL("[unknown]")))
      file = td_tracy_indexed(reader, tracy_load_u24(sampling->frame + IMAGE_AT));
    td_site site = {.file = file.size > 0 ? td_sink_string(sink, file) : 0, .color = TD_NO_COLOR};
    TD_PUSH(reader->heap, &sampling->calls,
            (td_frame_name){.name = td_sink_pinned(sink, name.data ? name : TRACY_UNKNOWN),
                            .site = td_tables_site(&sink->tables, site),
                            .line = (int32_t)TD_MIN(td_load_u32(call + LINE_AT), INT32_MAX)});
  }
  TD_PUSH(reader->heap, &sampling->calls, (td_frame_name){0});
  td_map_set(&sampling->calls_by_id, td_load_u64(sampling->frame), 0, first + 1);
}

/* An id has the low 62 bits of an address, whose last two repeat the two before them. */
static uint64_t address_of(uint64_t id) {
  return td_low_bits(id, 62) | (id >> 60 & 3) << 62;
}

static void name_frame(void *context, td_samples *samples, uint64_t id) {
  const tracy_reader *reader = context;
  uint32_t first = td_map_get(&reader->sampling.calls_by_id, id, 0);
  if (first) {
    for (const td_frame_name *call = &reader->sampling.calls.at[first - 1]; call->name; call++)
      td_samples_name_frame(samples, *call);
    return;
  }
  /* The program left before it was asked about this one. */
  uint8_t text[2 + TD_NUMBER_ROOM] = "0x";
  td_bytes name = td_bytes_between(text, td_format_hex(text + 2, address_of(id), 1));
  td_samples_name_frame(samples, (td_frame_name){.name = td_sink_string(reader->sink, name)});
}

bool td_tracy_give_samples(tracy_reader *reader) {
  tracy_sampling *sampling = &reader->sampling;
  if (sampling->held.count == 0) return true;
  td_samples *samples = td_sink_samples(reader->sink);
  td_samples_traits(samples)->period_ns = sampling->period_ns > 0 ? sampling->period_ns : TD_MEDIAN_PERIOD;
  for (size_t i = 0; i < sampling->held.count; i++) {
    const held_sample *sample = tracy_pages_at(&sampling->held, i, sizeof *sample);
    uint32_t node = sampling->nodes.at[sample->stack];
    if (node == SAMPLED) {
      sampling->stackless_count++;
    } else if (sample->time == 0) {
      /* The kernel could not put it on Tracy's clock, as in some virtual machines. */
      td_samples_add_untimed(samples, sample->track, node, (td_bytes){0});
    } else {
      td_samples_add(samples, sample->track, node, sample->time, TD_UNTIL_NEXT, (td_bytes){0});
    }
  }
  td_tracy_pages_release(&sampling->held, reader->heap);
  td_sink_lose(reader->sink, TD_LOSS_UNREADABLE, "samples", sampling->stackless_count);
  td_samples_bind(samples, name_frame, reader);
  return true;
}

static bool check_stacks(tracy_reader *reader) {
  if (reader->sampling.stackless_count == 0) return true;
  td_input_warn(reader->body.input, TD_CODE_DAMAGED, tracy_body_offset(&reader->body),
                "samples whose call stack is not in the file are left out: %llu",
                (unsigned long long)reader->sampling.stackless_count);
  return true;
}

const tracy_step td_tracy_call_stacks[] = {LIST(READ(2, read_depth), READ_COUNTED(read_stack)),
                                           LIST(READ(TRACY_FRAME_SIZE, read_frame), READ_COUNTED(read_calls)),
                                           RUN(td_tracy_give_samples),
                                           RUN(check_stacks),
                                           LOSE_LIST("texts about the application", TRACY_REF_SIZE),
                                           END};
