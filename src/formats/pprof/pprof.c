/* pprof profiles: one protocol buffer message, read a field at a time.
 *
 * Nothing has a name before the end. Until then stacks are made of location ids, and the args of a sample are
 * its label fields as they came. Damage is therefore warned of, since failing would drop the samples. */
#include "base/decimal.h"
#include "formats/format.h"
#include "formats/pprof/tables.h"

/* The format has no signature. It is known by this many fields that fit, or by fewer if no more are there. */
#define SNIFFED_FIELDS 8
#define FEWEST_FIELDS 3

typedef struct pprof_type {
  uint64_t name;
  uint64_t unit;
} pprof_type;

typedef struct pprof_reader {
  td_input *input;
  td_samples *samples;
  uint32_t track;
  pprof_tables tables;

  pprof_numbers facts; /* The profile's own varints. */
  TD_VECTOR(pprof_type) types;
  pprof_type period_type;
  TD_VECTOR(uint64_t) comments;
  uint64_t main_mapping; /* The first is the program. */
  uint32_t last_tag;
  bool has_stopped_early;

  size_t value_count; /* Of the first sample; the types may come later. */
  uint64_t bad_sample_count;
  int64_t first_bad_offset;

  /* Of the sample that is being read. */
  TD_VECTOR(uint64_t) locations;
  TD_VECTOR(uint64_t) values;
  td_buffer labels;
} pprof_reader;

/* `to` has room for a number for each of the bytes. Returns NULL if they are damaged. */
static uint64_t *unpack(uint64_t *to, td_bytes varints) {
  td_pb_reader reader = td_pb_read(varints);
  while (reader.at < reader.end) {
    /* Ids take one byte or two, in no order that the processor could predict. The window is padded. */
    uint32_t pair = td_load_u16(reader.at);
    if (TD_UNLIKELY((pair & 0x8080) == 0x8080)) {
      if (!td_pb_next_varint(&reader, to++)) return NULL;
      continue;
    }
    uint32_t has_second = pair >> 7 & 1;
    *to++ = (pair & 0x7f) | (pair >> 1 & 0x3f80 & -has_second);
    reader.at += 1 + has_second;
  }
  return reader.at == reader.end ? to : NULL;
}

static bool parse_sample(pprof_reader *reader, td_bytes message) {
  TD_RESERVE(reader->tables.heap, &reader->locations, message.size + 1);
  TD_RESERVE(reader->tables.heap, &reader->values, message.size + 1);
  uint64_t *location = reader->locations.at;
  uint64_t *value = reader->values.at;
  reader->labels.size = 0;
  td_pb_reader fields = td_pb_read(message);
  const uint8_t *start = fields.at;
  for (td_pb_field field; td_pb_next(&fields, &field); start = fields.at) {
    if (td_pb_has_varints(&field, PPROF_SAMPLE_LOCATIONS)) location = unpack(location, field.bytes);
    if (td_pb_has_varints(&field, PPROF_SAMPLE_VALUES)) value = unpack(value, field.bytes);
    if (!location || !value) return false;
    if (field.tag == TD_PB_TAG(PPROF_SAMPLE_LABEL, TD_PB_COUNTED))
      td_buffer_put(&reader->labels, td_bytes_between(start, fields.at));
  }
  reader->locations.count = (size_t)(location - reader->locations.at);
  reader->values.count = (size_t)(value - reader->values.at);
  return !fields.fault;
}

static bool has_fitting_values(pprof_reader *reader) {
  size_t count = reader->values.count;
  if (count == 0 || count > TD_MAX_COLUMNS) return false;
  if (reader->value_count == 0 && count >= reader->types.count) reader->value_count = count;
  return count == reader->value_count || count == reader->types.count;
}

static void read_sample(pprof_reader *reader, td_bytes message) {
  if (!parse_sample(reader, message) || !has_fitting_values(reader)) {
    if (reader->bad_sample_count++ == 0)
      reader->first_bad_offset = td_input_offset(reader->input, reader->input->at);
    return;
  }
  td_samples *samples = reader->samples;
  uint32_t node = td_samples_stack(samples, reader->locations.at, reader->locations.count);
  uint32_t sample = td_samples_add_untimed(samples, reader->track, node, td_buffer_bytes(&reader->labels));
  for (uint32_t i = 0; i < reader->values.count; i++) {
    if (reader->values.at[i]) td_samples_weigh(samples, sample, i, (double)(int64_t)reader->values.at[i]);
  }
}

static pprof_type type_of(td_bytes message) {
  pprof_numbers numbers = td_pprof_numbers(message);
  return (pprof_type){numbers.of[PPROF_TYPE_NAME], numbers.of[PPROF_TYPE_UNIT]};
}

static void read_comments(pprof_reader *reader, td_bytes varints) {
  td_pb_reader list = td_pb_read(varints);
  for (uint64_t index; td_pb_next_varint(&list, &index);)
    TD_PUSH(reader->tables.heap, &reader->comments, index);
}

static void read_field(pprof_reader *reader, const td_pb_field *field) {
  pprof_tables *tables = &reader->tables;
  unsigned number = TD_PB_NUMBER(field->tag);
  if (td_pb_has_varints(field, PPROF_COMMENT)) read_comments(reader, field->bytes);
  if (TD_PB_WIRE_TYPE(field->tag) == TD_PB_VARINT && number < PPROF_FIELD_LIMIT)
    reader->facts.of[number] = field->value;
  if (TD_PB_WIRE_TYPE(field->tag) != TD_PB_COUNTED) return;
  switch (number) {
    case PPROF_SAMPLE:
      read_sample(reader, field->bytes);
      break;
    case PPROF_STRING:
      td_pprof_add_string(tables, field->bytes);
      break;
    case PPROF_MAPPING:
    case PPROF_LOCATION:
    case PPROF_FUNCTION: {
      uint64_t id = td_pprof_add_entry(tables, number, field->bytes);
      if (number == PPROF_MAPPING && !reader->main_mapping) reader->main_mapping = id;
      break;
    }
    case PPROF_SAMPLE_TYPE:
      if (reader->types.count == TD_MAX_COLUMNS)
        td_fail(tables->heap, TD_CODE_LIMIT, "the profile has more than %d sample types", TD_MAX_COLUMNS);
      TD_PUSH(tables->heap, &reader->types, type_of(field->bytes));
      break;
    case PPROF_PERIOD_TYPE:
      reader->period_type = type_of(field->bytes);
      break;
    default:
      break;
  }
}

/* Profiles that are joined end to end parse as one, in which the ids of the second mean other things. */
static bool starts_another_profile(const pprof_reader *reader, uint32_t tag) {
  if (tag == TD_PB_TAG(PPROF_TIME_NANOS, TD_PB_VARINT)) return reader->facts.of[PPROF_TIME_NANOS] != 0;
  return tag == TD_PB_TAG(PPROF_SAMPLE_TYPE, TD_PB_COUNTED) && reader->last_tag != tag &&
         reader->types.count > 0 && reader->types.count >= reader->value_count && reader->value_count > 0 &&
         reader->tables.strings.count > 0;
}

static void name_values(pprof_reader *reader) {
  pprof_tables *tables = &reader->tables;
  td_sample_traits *traits = td_samples_traits(reader->samples);
  td_bytes stated_default = td_pprof_string(tables, reader->facts.of[PPROF_DEFAULT_SAMPLE_TYPE]);
  bool has_stated_default = false;
  if (reader->types.count == 0) tables->missing_count += reader->value_count;
  for (uint32_t i = 0; i < (reader->types.count > 0 ? reader->types.count : reader->value_count); i++) {
    pprof_type type = i < reader->types.count ? reader->types.at[i] : (pprof_type){0};
    uint8_t made_up[sizeof "value" + TD_NUMBER_ROOM] = "value";
    td_bytes name = td_pprof_string(tables, type.name);
    if (name.size == 0) name = td_bytes_between(made_up, td_format_uint(made_up + strlen("value"), i + 1));
    const char *kept = td_samples_name_column(reader->samples, i, name, td_pprof_string(tables, type.unit));
    if (!has_stated_default) traits->default_value = kept;
    has_stated_default |= td_bytes_equal(name, stated_default);
    /* The agents for Node.js count in the singular. */
    if (td_bytes_equal(name, TD_LITERAL("sample"))) traits->count_value = kept;
  }
}

static void add_text_fact(pprof_tables *tables, td_key key, uint64_t index) {
  if (index) td_args_text(&tables->sink->metadata, key, td_pprof_string(tables, index));
}

static void add_metadata(pprof_reader *reader) {
  pprof_tables *tables = &reader->tables;
  td_buffer *metadata = &tables->sink->metadata;
  const uint64_t *facts = reader->facts.of;
  if (facts[PPROF_TIME_NANOS]) td_args_int(metadata, TD_KEY("startTimeNs"), (int64_t)facts[PPROF_TIME_NANOS]);
  if (facts[PPROF_DURATION_NANOS])
    td_args_int(metadata, TD_KEY("durationNs"), (int64_t)facts[PPROF_DURATION_NANOS]);
  if (facts[PPROF_PERIOD]) td_args_int(metadata, TD_KEY("period"), (int64_t)facts[PPROF_PERIOD]);
  add_text_fact(tables, TD_KEY("periodType"), reader->period_type.name);
  add_text_fact(tables, TD_KEY("periodUnit"), reader->period_type.unit);
  add_text_fact(tables, TD_KEY("docUrl"), facts[PPROF_DOC_URL]);
  if (reader->comments.count == 0) return;
  td_args_mark(metadata, TD_KEY("comments"), TD_ARG_ARRAY);
  for (size_t i = 0; i < reader->comments.count; i++)
    add_text_fact(tables, TD_NO_KEY, reader->comments.at[i]);
  td_args_mark(metadata, TD_NO_KEY, TD_ARG_ARRAY_END);
}

static void warn_of_damage(const pprof_reader *reader) {
  td_sink_lose(reader->tables.sink, TD_LOSS_UNREADABLE, "samples", reader->bad_sample_count);
  if (reader->bad_sample_count > 0) {
    td_input_warn(
        reader->input, TD_CODE_DAMAGED, reader->first_bad_offset,
        "samples that are damaged or have the wrong number of values are left out: %llu, from here on",
        (unsigned long long)reader->bad_sample_count);
  }
  if (reader->types.count > 0 && reader->value_count > 0 && reader->value_count != reader->types.count) {
    td_input_warn(reader->input, TD_CODE_DAMAGED, TD_NO_OFFSET,
                  "the profile has %zu sample types, and samples with %zu values", reader->types.count,
                  reader->value_count);
  }
  if (reader->tables.missing_count > 0 && !reader->has_stopped_early) {
    td_input_warn(
        reader->input, TD_CODE_DAMAGED, TD_NO_OFFSET,
        "the file is cut short or damaged: it refers to strings, locations or functions that it does not "
        "have, so some names are missing");
  }
}

static void finish_reading(void *state) {
  pprof_reader *reader = state;
  pprof_tables *tables = &reader->tables;
  if (tables->strings.count == 0) return;
  name_values(reader);
  add_metadata(reader);
  td_bytes program = td_pprof_mapped_file(tables, reader->main_mapping);
  if (program.size > 0)
    td_sink_name_track(tables->sink, tables->sink->tables.tracks.at[reader->track].process, program);
  td_samples_translate_args(reader->samples, td_pprof_translate_labels, tables);
  td_samples_bind(reader->samples, td_pprof_name_location, tables);
}

/* `problem` is NULL at the end of the file. */
static td_step end_profile(pprof_reader *reader, const char *problem) {
  td_input *input = reader->input;
  int64_t offset = td_input_offset(input, input->at);
  if (reader->tables.strings.count == 0) {
    td_input_fail(input, TD_CODE_DAMAGED, offset, "%s, and without its string table nothing has a name",
                  problem ? problem : "the file is cut short");
  }
  if (problem) td_input_warn(input, TD_CODE_DAMAGED, offset, "%s", problem);
  reader->has_stopped_early = problem != NULL;
  finish_reading(reader);
  warn_of_damage(reader);
  return TD_STEP_DONE;
}

static td_step read_pprof(void *state) {
  pprof_reader *reader = state;
  td_input *input = reader->input;
  td_pb_reader fields = td_pb_read(td_bytes_between(input->at, input->end));
  td_pb_field field;
  for (; td_pb_next(&fields, &field); input->at = fields.at, reader->last_tag = field.tag) {
    if (starts_another_profile(reader, field.tag))
      return end_profile(reader, "a second profile follows the first, and is left out");
    read_field(reader, &field);
  }
  if (fields.fault == TD_PB_INVALID)
    return end_profile(reader, "a field is damaged, so the rest cannot be read");
  if (field.value >= (uint64_t)TD_MAX_RECORD_MIB << 20)
    return end_profile(reader, "a field has an impossible size, so the rest cannot be read");
  if (!input->is_last) return td_input_wait(input);
  return end_profile(reader, fields.fault ? "the file is cut short: it ends inside a field" : NULL);
}

static void *open_pprof(const td_format_context *context) {
  td_heap *heap = context->heap;
  td_sink *sink = context->sink;
  pprof_reader *reader = TD_NEW(heap, pprof_reader);
  *reader = (pprof_reader){.input = context->input,
                           .samples = td_sink_samples(sink),
                           .track = td_sink_thread(sink, td_sink_spare_pid(sink), 1),
                           .tables = {heap, sink, .kept.heap = heap, .by_id.heap = heap, .text.heap = heap},
                           .labels.heap = heap};
  td_samples_traits(reader->samples)->has_threads_to_itself = true;
  return reader;
}

static bool is_value_type(td_bytes message) {
  td_pb_reader reader = td_pb_read(message);
  for (td_pb_field field; td_pb_next(&reader, &field);) {
    if (field.tag != TD_PB_TAG(PPROF_TYPE_NAME, TD_PB_VARINT) &&
        field.tag != TD_PB_TAG(PPROF_TYPE_UNIT, TD_PB_VARINT))
      return false;
  }
  return !reader.fault;
}

static bool is_known_tag(uint32_t tag) {
  unsigned number = TD_PB_NUMBER(tag);
  bool is_counted = number <= PPROF_STRING || number == PPROF_PERIOD_TYPE;
  if (number == PPROF_COMMENT && TD_PB_WIRE_TYPE(tag) == TD_PB_COUNTED) return true;
  return number < PPROF_FIELD_LIMIT && TD_PB_WIRE_TYPE(tag) == (is_counted ? TD_PB_COUNTED : TD_PB_VARINT);
}

static bool has_fitting_content(const td_pb_field *field, bool has_string) {
  unsigned number = TD_PB_NUMBER(field->tag);
  if (number == PPROF_STRING) return has_string || field->bytes.size == 0;
  if (number == PPROF_SAMPLE_TYPE || number == PPROF_PERIOD_TYPE) return is_value_type(field->bytes);
  return number > PPROF_STRING || !td_pprof_numbers(field->bytes).is_damaged;
}

static td_sniff sniff_pprof(const td_head *head) {
  td_pb_reader reader = td_pb_read(head->bytes);
  td_pb_field field = {0};
  unsigned count = 0;
  bool has_string = false;
  bool has_message = false; /* Ordinary text can pass for a list of varints. */
  for (; count < SNIFFED_FIELDS && td_pb_next(&reader, &field); count++) {
    if (!is_known_tag(field.tag) || !has_fitting_content(&field, has_string)) return TD_SNIFF_NO;
    if (head->is_asked_for) return TD_SNIFF_POSSIBLE;
    has_string |= TD_PB_NUMBER(field.tag) == PPROF_STRING;
    has_message |= TD_PB_WIRE_TYPE(field.tag) == TD_PB_COUNTED && TD_PB_NUMBER(field.tag) != PPROF_COMMENT;
  }
  if (reader.fault == TD_PB_INVALID || (field.tag && !is_known_tag(field.tag))) return TD_SNIFF_NO;
  if (count < SNIFFED_FIELDS && !head->is_last) return TD_SNIFF_NEED_MORE;
  return count >= FEWEST_FIELDS && has_message ? TD_SNIFF_POSSIBLE : TD_SNIFF_NO;
}

const td_format td_pprof_format = {.name = "pprof",
                                   .title = "pprof",
                                   .file_names = ".pb.gz .pprof",
                                   .is_sampled = true,
                                   .sniff = sniff_pprof,
                                   .open = open_pprof,
                                   .read = read_pprof,
                                   .stop = finish_reading};
