/* The records that change processes and threads. */
#include "formats/perf/data.h"

/* Bits of `misc`, each for its own type. */
enum { IS_DATA = 0x2000, HAS_BUILD_ID = 0x4000, IS_EXEC = 0x2000, IS_MADE_UP = 0x2000 };
enum { MAPPING_BYTES = 32, FILE_IDENTITY_BYTES = 32, BUILD_ID_AT = 4, MAX_BUILD_ID_BYTES = 20 };
enum { SYMBOL_IS_GONE = 1 };

bool td_perf_is_sound_change(perf_record record) {
  static const uint8_t least_sizes[] = {[PERF_MMAP] = MAPPING_BYTES,
                                        [PERF_MMAP2] = MAPPING_BYTES + FILE_IDENTITY_BYTES,
                                        [PERF_COMM] = 8,
                                        [PERF_FORK] = 16,
                                        [PERF_KSYMBOL] = 16};
  return record.body.size >= least_sizes[record.type];
}

static void map(perf_data *data, uint32_t pid, uint64_t size, perf_mapping mapping) {
  mapping.end = mapping.start + TD_MIN(size, ~mapping.start);
  if (td_perf_map(&data->spaces, pid, mapping)) return;
  td_input_warn(data->profile.input, TD_CODE_LIMIT, TD_NO_OFFSET,
                "a process has more than %d mappings; frames in the earlier ones stay addresses",
                PERF_MAX_MAPPINGS);
}

/* The kernel's own mapping is called "[kernel.kallsyms]_text", and has that symbol's address as its offset.
 */
static uint32_t kernel_origin(perf_profile *profile, td_bytes path, uint64_t offset, td_string build_id) {
  td_bytes name = TD_LITERAL(PERF_KERNEL_NAME);
  if (!td_starts_with(path, name)) return td_perf_origin(profile, PERF_KERNEL_MODULE, path, build_id);
  td_bytes_advance(&path, name.size);
  if (path.size > 0 && offset != 0 && !profile->kernel_anchor) {
    profile->kernel_anchor = td_sink_pinned(profile->sink, path);
    profile->kernel_address = offset;
  }
  return td_perf_origin(profile, PERF_KERNEL, name, build_id);
}

static void apply_mapping(perf_data *data, perf_record record) {
  perf_profile *profile = &data->profile;
  perf_fields fields = {.rest = record.body};
  uint32_t pid = (uint32_t)perf_take_u64(&fields);
  perf_mapping mapping = {.start = perf_take_u64(&fields)};
  uint64_t size = perf_take_u64(&fields);
  uint64_t offset = perf_take_u64(&fields);
  td_string build_id = 0;
  if (record.type == PERF_MMAP2) {
    const uint8_t *identity = perf_take(&fields, FILE_IDENTITY_BYTES).data;
    if (identity && record.misc & HAS_BUILD_ID)
      build_id =
          td_perf_build_id(data, (td_bytes){identity + BUILD_ID_AT, TD_MIN(*identity, MAX_BUILD_ID_BYTES)});
  }
  td_bytes path = perf_rest_as_text(&fields);
  if ((record.misc & PERF_MODE_BITS) >= PERF_FIRST_GUEST_MODE) return;
  mapping.origin = pid == PERF_KERNEL_PID ? kernel_origin(profile, path, offset, build_id)
                                          : td_perf_user_origin(profile, (int32_t)pid, path, build_id);
  perf_origin *origin = &profile->origins.at[mapping.origin];
  if (origin->code == PERF_FILE) {
    mapping.shift = offset - mapping.start;
    if (!(record.misc & IS_DATA)) origin->code_offset = TD_MIN(origin->code_offset, offset);
  } else if (origin->code == PERF_GENERATED && record.misc & IS_DATA) {
    mapping.origin = PERF_UNKNOWN;
  }
  map(data, pid, size, mapping);
}

static void apply_kernel_symbol(perf_data *data, perf_record record) {
  perf_fields fields = {.rest = record.body};
  perf_mapping mapping = {.start = perf_take_u64(&fields)};
  uint32_t size = perf_take_u32(&fields);
  bool is_gone = perf_take_u32(&fields) >> 16 & SYMBOL_IS_GONE;
  td_bytes name = perf_rest_as_text(&fields);
  if (!is_gone && name.size > 0) mapping.origin = td_perf_origin(&data->profile, PERF_NAMED, name, 0);
  map(data, PERF_KERNEL_PID, size, mapping);
}

static void apply_name(perf_data *data, perf_record record) {
  perf_fields fields = {.rest = record.body};
  uint32_t pid = perf_take_u32(&fields);
  uint32_t tid = perf_take_u32(&fields);
  td_string name = td_sink_pinned(data->profile.sink, perf_rest_as_text(&fields));
  td_perf_thread(&data->profile, (int32_t)pid, tid)->name = name;
  if (record.misc & IS_EXEC && pid != PERF_KERNEL_PID) td_perf_share_space(&data->spaces, pid, NULL);
}

static void apply_fork(perf_data *data, perf_record record) {
  perf_fields fields = {.rest = record.body};
  uint32_t pid = perf_take_u32(&fields);
  uint32_t parent_pid = perf_take_u32(&fields);
  uint32_t tid = perf_take_u32(&fields);
  td_string name = td_perf_thread(&data->profile, (int32_t)parent_pid, perf_take_u32(&fields))->name;
  td_perf_new_thread(&data->profile, (int32_t)pid, tid)->name = name;
  /* perf makes one up for each process that was running already, and then lists all its mappings. */
  if (pid != parent_pid && pid != PERF_KERNEL_PID && !(record.misc & IS_MADE_UP))
    td_perf_share_space(&data->spaces, pid, td_perf_space(&data->spaces, parent_pid));
}

void td_perf_apply_change(perf_data *data, perf_record record) {
  if (record.type == PERF_MMAP || record.type == PERF_MMAP2) apply_mapping(data, record);
  if (record.type == PERF_KSYMBOL) apply_kernel_symbol(data, record);
  if (record.type == PERF_COMM) apply_name(data, record);
  if (record.type == PERF_FORK) apply_fork(data, record);
}
