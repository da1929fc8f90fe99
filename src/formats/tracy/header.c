/* The version, and the facts about the capture. */
#include "formats/tracy/reader.h"

#define SIGNATURE TD_LITERAL("tracy")

uint32_t td_tracy_version(const uint8_t *record) {
  if (!td_starts_with((td_bytes){record, TRACY_VERSION_SIZE}, SIGNATURE)) return 0;
  const uint8_t *parts = record + SIGNATURE.size;
  return (uint32_t)TRACY_VERSION(parts[0], parts[1], parts[2]);
}

void td_tracy_refuse_version(const td_input *input, uint32_t version, const char *more) {
  td_input_fail(input, TD_CODE_VERSION, (int64_t)SIGNATURE.size,
                "this is a capture of Tracy %u.%u.%u; tracedrop reads those of 0.%d to 0.%d%s",
                TRACY_VERSION_PARTS(version), TRACY_OLDEST >> 8, TRACY_NEWEST >> 8, more);
}

static void read_version(tracy_reader *reader, const uint8_t *record) {
  uint32_t version = reader->version = td_tracy_version(record);
  const td_input *input = reader->body.input;
  if (!version) td_tracy_fail(reader, "its signature is missing");
  if (version < TRACY_OLDEST)
    td_tracy_refuse_version(input, version, ", and Tracy's update tool converts older ones");
  if (version > TRACY_NEWEST_TRIED) td_tracy_refuse_version(input, version, "");
  td_sink_set_version(reader->sink, "%u.%u.%u", TRACY_VERSION_PARTS(version));
}

static void read_facts(tracy_reader *reader, const uint8_t *record) {
  td_buffer *metadata = &reader->sink->metadata;
  reader->last_time = td_clamp_time(td_load_i64(record + 16));
  reader->pid = td_load_i64(record + 32);
  reader->sampling.period_ns = td_clamp_time(td_load_i64(record + 40));
  td_args_int(metadata, TD_KEY("resolutionNs"), td_load_i64(record));
  td_args_int(metadata, TD_KEY("lastTimeNs"), reader->last_time);
  td_args_uint(metadata, TD_KEY("frameOffset"), td_load_u64(record + 24));
  td_args_int(metadata, TD_KEY("pid"), reader->pid);
  td_args_int(metadata, TD_KEY("samplingPeriod"), td_load_i64(record + 40));
  td_args_int(metadata, TD_KEY("cpuArch"), record[48]);
  td_args_int(metadata, TD_KEY("cpuId"), td_load_u32(record + 49));
  td_args_text(metadata, TD_KEY("cpuManufacturer"), td_bytes_until_nul(record + 53, 12));
  /* Where no byte says so, this is how Tracy tells. */
  reader->is_on_demand = td_load_u64(record + 24) != 0;
}

static void read_on_demand(tracy_reader *reader, const uint8_t *record) {
  reader->is_on_demand = *record;
}

static td_bytes keep_text(tracy_reader *reader, td_key key, const uint8_t *text) {
  td_bytes bytes = {text, (size_t)reader->count};
  td_args_text(&reader->sink->metadata, key, bytes);
  return bytes;
}

static void read_capture_name(tracy_reader *reader, const uint8_t *text) {
  keep_text(reader, TD_KEY("captureName"), text);
}

static void read_program(tracy_reader *reader, const uint8_t *text) {
  td_bytes program = keep_text(reader, TD_KEY("program"), text);
  if (program.size > 0) td_sink_name_track(reader->sink, td_sink_process(reader->sink, reader->pid), program);
}

static void read_dates(tracy_reader *reader, const uint8_t *record) {
  td_args_uint(&reader->sink->metadata, TD_KEY("epoch"), td_load_u64(record));
  td_args_uint(&reader->sink->metadata, TD_KEY("execTime"), td_load_u64(record + 8));
}

static void read_host(tracy_reader *reader, const uint8_t *text) {
  keep_text(reader, TD_KEY("hostInfo"), text);
}

const tracy_step td_tracy_header[] = {READ(TRACY_VERSION_SIZE, read_version),
                                      UNLESS(TRACY_NO_DELAY, SKIP(8)),
                                      READ(65, read_facts),
                                      IF(TRACY_ON_DEMAND_BYTE, READ(1, read_on_demand)),
                                      TEXT(read_capture_name),
                                      TEXT(read_program),
                                      READ(16, read_dates),
                                      TEXT(read_host),
                                      END};
