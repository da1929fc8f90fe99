/* The call stacks that traced_perf samples, and the names that a symbolizer appends for them. */
#include "model/samples.h"

#include "formats/perfetto/reader.h"
#include "symbols/symbols.h"

enum { SAMPLE_PID = 2, SAMPLE_TID, SAMPLE_STACK, SAMPLE_LOST = 17, SAMPLE_SKIPPED, SAMPLE_FIELDS };
enum { DEFAULT_TIMEBASE = 1, DEFAULT_FIELDS };
enum { TIMEBASE_FREQUENCY = 2, TIMEBASE_FIELDS };
enum { STACK_FRAME = 2 };
enum { FRAME_NAME = 2, FRAME_MAPPING, FRAME_OFFSET, FRAME_FIELDS };
enum { MAPPING_BUILD_ID = 2, MAPPING_PATH_PART = 7 };
enum { BUILD_ID_BYTES = 2, BUILD_ID_FIELDS };
enum { MODULE_PATH = 1, MODULE_ADDRESS = 3, MODULE_FIELDS };
enum { ADDRESS_OFFSET = 1, ADDRESS_LINE, ADDRESS_FIELDS };
enum { LINE_FUNCTION = 1, LINE_FILE, LINE_NUMBER, LINE_FIELDS };

#define MAX_PATH_BYTES 4096

/* A program or a library. The texts are pinned, here and below. */
typedef struct mapped_file {
  td_string path;
  uint32_t module;
} mapped_file;

typedef struct stack_frame {
  td_string name;
  mapped_file file;
  uint64_t offset; /* As the file's symbols count. */
} stack_frame;

struct pf_profile {
  td_samples *samples; /* NULL until the first. */
  int64_t period_ns;
  TD_VECTOR(mapped_file) files;
  td_map file_by_module;         /* Plus 1. */
  TD_VECTOR(stack_frame) frames; /* A frame's key is its index. */
  td_map frame_by_place;
  td_map symbols_by_place; /* To an offset into `symbols`, plus 1. */
  td_buffer symbols;       /* Counted messages. */
};

static pf_profile *profile_of(pf_reader *reader) {
  if (!reader->profile) {
    td_heap *heap = reader->heap;
    reader->profile = TD_NEW(heap, pf_profile);
    *reader->profile = (pf_profile){.period_ns = TD_MEDIAN_PERIOD,
                                    .file_by_module.heap = heap,
                                    .frame_by_place.heap = heap,
                                    .symbols_by_place.heap = heap,
                                    .symbols.heap = heap};
  }
  return reader->profile;
}

static td_bytes message_of(const pf_reader *reader, const pf_entry *entry) {
  td_bytes message = td_buffer_from(&reader->sequence->messages, entry->offset);
  message.size = entry->size;
  return message;
}

bool td_pf_read_sample_defaults(pf_reader *reader, td_bytes message) {
  td_pb_field defaults[DEFAULT_FIELDS];
  td_pb_field timebase[TIMEBASE_FIELDS];
  if (!TD_PB_GATHER(message, defaults) || !TD_PB_GATHER(defaults[DEFAULT_TIMEBASE].bytes, timebase))
    return false;
  uint64_t hertz = timebase[TIMEBASE_FREQUENCY].value;
  if (hertz > 0 && hertz <= 1000000000) profile_of(reader)->period_ns = 1000000000 / (int64_t)hertz;
  return true;
}

static td_bytes build_id_of(pf_reader *reader, uint64_t id) {
  const pf_entry *entry = pf_find(reader->sequence, PF_BUILD_IDS, id);
  td_pb_field fields[BUILD_ID_FIELDS];
  return entry && TD_PB_GATHER(message_of(reader, entry), fields) ? fields[BUILD_ID_BYTES].bytes
                                                                  : (td_bytes){0};
}

static mapped_file file_of(pf_reader *reader, uint64_t mapping_id) {
  pf_profile *profile = reader->profile;
  pf_entry *mapping = pf_find(reader->sequence, PF_MAPPINGS, mapping_id);
  if (!mapping) return (mapped_file){0};
  if (mapping->meaning) return profile->files.at[mapping->meaning - 1];
  td_module module = {.addressing = TD_BY_VALUE};
  td_buffer *path = &reader->trace->text;
  path->size = 0;
  td_pb_reader fields = td_pb_read(message_of(reader, mapping));
  for (td_pb_field field; td_pb_next(&fields, &field);) {
    if (field.tag == PF_VARINT(MAPPING_BUILD_ID)) module.build_id = build_id_of(reader, field.value);
    td_pb_reader ids = td_pb_read(td_pb_has_varints(&field, MAPPING_PATH_PART) ? field.bytes : (td_bytes){0});
    for (uint64_t id; path->size < MAX_PATH_BYTES && td_pb_next_varint(&ids, &id);) {
      td_bytes part = td_tables_string(&reader->sink->tables, pf_text(reader->sequence, PF_PATH_PARTS, id));
      if (part.size > 0 && part.data[0] != '/') TD_PUT(path, "/");
      td_buffer_add(path, part);
    }
  }
  mapped_file file = {0};
  if (path->size > 0) {
    module.path = td_buffer_bytes(path);
    file = (mapped_file){td_sink_pinned(reader->sink, module.path), td_symbols_module(reader->sink, &module)};
  }
  /* Each sequence, and each restart of one, lists the same files again. */
  mapping->meaning = td_map_get(&profile->file_by_module, file.module, 0);
  if (!mapping->meaning) {
    TD_PUSH(reader->heap, &profile->files, file);
    mapping->meaning = (uint32_t)profile->files.count;
    td_map_set(&profile->file_by_module, file.module, 0, mapping->meaning);
  }
  return file;
}

static uint32_t key_of(pf_reader *reader, pf_entry *entry) {
  if (entry->meaning) return entry->meaning - 1;
  pf_profile *profile = reader->profile;
  td_pb_field fields[FRAME_FIELDS];
  TD_PB_GATHER(message_of(reader, entry), fields);
  stack_frame frame = {0, file_of(reader, fields[FRAME_MAPPING].value), fields[FRAME_OFFSET].value};
  td_string name =
      fields[FRAME_NAME].tag ? pf_text(reader->sequence, PF_FUNCTION_NAMES, fields[FRAME_NAME].value) : 0;
  if (td_tables_string(&reader->sink->tables, name).size > 0)
    frame.name = td_strings_pin(reader->trace->strings, name);
  uint64_t texts = (uint64_t)frame.name << 32 | frame.file.module;
  entry->meaning = td_map_get(&profile->frame_by_place, texts, frame.offset);
  if (!entry->meaning) {
    TD_PUSH(reader->heap, &profile->frames, frame);
    entry->meaning = (uint32_t)profile->frames.count;
    td_map_set(&profile->frame_by_place, texts, frame.offset, entry->meaning);
  }
  return entry->meaning - 1;
}

/* Returns false if one of its frames is unknown. */
static bool build_stack(pf_reader *reader, pf_entry *stack) {
  uint32_t node = TD_EMPTY_STACK;
  td_pb_reader fields = td_pb_read(message_of(reader, stack));
  for (td_pb_field field; td_pb_next(&fields, &field);) {
    td_pb_reader ids = td_pb_read(td_pb_has_varints(&field, STACK_FRAME) ? field.bytes : (td_bytes){0});
    for (uint64_t id; td_pb_next_varint(&ids, &id);) {
      pf_entry *frame = pf_find(reader->sequence, PF_FRAMES, id);
      if (!frame) return false;
      node = td_samples_child(reader->profile->samples, node, key_of(reader, frame));
    }
  }
  stack->meaning = node + 1;
  return true;
}

bool td_pf_read_sample(pf_reader *reader, td_bytes message) {
  td_pb_field fields[SAMPLE_FIELDS];
  if (!TD_PB_GATHER(message, fields)) return false;
  pf_trace *trace = reader->trace;
  trace->losses[PF_SAMPLES_LOST] += (uint32_t)fields[SAMPLE_LOST].value;
  if (!fields[SAMPLE_STACK].tag) {
    trace->losses[PF_STACKLESS_SAMPLES] += fields[SAMPLE_TID].tag || fields[SAMPLE_SKIPPED].tag;
    return true;
  }
  pf_profile *profile = profile_of(reader);
  if (!profile->samples) profile->samples = td_sink_samples(reader->sink);
  pf_entry *stack = pf_find(reader->sequence, PF_STACKS, fields[SAMPLE_STACK].value);
  if (!reader->has_time || !stack || (!stack->meaning && !build_stack(reader, stack))) {
    trace->losses[reader->has_time ? PF_STATELESS : PF_TIMELESS]++;
    return true;
  }
  reader->clocks.is_own_fixed = true;
  pf_thread *thread =
      td_pf_thread(trace, (uint32_t)fields[SAMPLE_PID].value, (uint32_t)fields[SAMPLE_TID].value);
  td_samples_add(profile->samples, td_pf_show_thread(trace, thread), stack->meaning - 1, reader->ts,
                 TD_UNTIL_NEXT, (td_bytes){0});
  return true;
}

bool td_pf_read_symbols(pf_reader *reader, td_bytes message) {
  td_pb_field module[MODULE_FIELDS];
  if (!TD_PB_GATHER(message, module)) return false;
  pf_profile *profile = profile_of(reader);
  td_string path = td_sink_pinned(reader->sink, module[MODULE_PATH].bytes);
  td_pb_reader fields = td_pb_read(message);
  for (td_pb_field field; td_pb_next(&fields, &field);) {
    td_pb_field address[ADDRESS_FIELDS];
    if (field.tag != PF_COUNTED(MODULE_ADDRESS)) continue;
    if (!TD_PB_GATHER(field.bytes, address)) return false;
    td_map_set(&profile->symbols_by_place, path, address[ADDRESS_OFFSET].value,
               (uint32_t)profile->symbols.size + 1);
    td_buffer_commit(&profile->symbols,
                     td_store_counted(td_buffer_room(&profile->symbols, 5 + field.bytes.size), field.bytes));
  }
  return true;
}

/* Lines come innermost first. Returns whether any had a name. */
static bool name_lines(pf_reader *reader, td_pb_reader lines, int depth) {
  enum { MAX_INLINED = 128 };
  td_pb_field field;
  do {
    if (depth == MAX_INLINED || !td_pb_next(&lines, &field)) return false;
  } while (field.tag != PF_COUNTED(ADDRESS_LINE));
  bool has_outer = name_lines(reader, lines, depth + 1);
  td_pb_field line[LINE_FIELDS];
  if (!TD_PB_GATHER(field.bytes, line) || line[LINE_FUNCTION].bytes.size == 0) return has_outer;
  td_sink *sink = reader->sink;
  td_site site = {line[LINE_FILE].bytes.size > 0 ? td_sink_string(sink, line[LINE_FILE].bytes) : 0, 0,
                  TD_NO_COLOR, false};
  td_frame_name name = {td_sink_string(sink, line[LINE_FUNCTION].bytes), td_tables_site(&sink->tables, site),
                        (int32_t)(line[LINE_NUMBER].value & INT32_MAX), 0};
  td_samples_name_frame(reader->profile->samples, name);
  return true;
}

static void name_key(void *context, td_samples *samples, uint64_t key) {
  pf_reader *reader = context;
  const pf_profile *profile = reader->profile;
  const stack_frame *frame = &profile->frames.at[key];
  uint32_t symbols = td_map_get(&profile->symbols_by_place, frame->file.path, frame->offset);
  const uint8_t *message = symbols ? profile->symbols.data + symbols - 1 : NULL;
  if (message && name_lines(reader, td_pb_read(td_load_counted(&message)), 0)) return;
  if (frame->name) {
    td_samples_name_frame(samples, (td_frame_name){.name = frame->name});
    return;
  }
  td_buffer *text = &reader->trace->text;
  text->size = 0;
  td_put_address(text, td_tables_string(&reader->sink->tables, frame->file.path), frame->offset);
  td_symbols_name_frame(reader->sink,
                        (td_frame_name){.name = td_sink_string(reader->sink, td_buffer_bytes(text))},
                        frame->file.module, frame->offset);
}

void td_pf_bind_samples(pf_reader *reader) {
  const pf_profile *profile = reader->profile;
  if (!profile || !profile->samples) return;
  td_samples_traits(profile->samples)->period_ns = profile->period_ns;
  td_samples_bind(profile->samples, name_key, reader);
}
