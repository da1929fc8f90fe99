/* The functions of a profile, and their names: "language:function:line:file". */
#include "base/decimal.h"
#include "formats/vmprof/profile.h"

uint32_t td_vmprof_function(vmprof_profile *profile, uint64_t id) {
  uint32_t known = td_map_get(&profile->function_by_id, 0, id);
  if (known) return known - 1;
  TD_PUSH(profile->heap, &profile->functions, (vmprof_function){.id = id});
  td_map_set(&profile->function_by_id, 0, id, (uint32_t)profile->functions.count);
  return (uint32_t)profile->functions.count - 1;
}

void td_vmprof_add_name(vmprof_profile *profile, uint64_t id, td_bytes stored) {
  uint32_t index = td_vmprof_function(profile, id);
  vmprof_function *function = &profile->functions.at[index];
  /* The greatest wins, as in vmprof's reader. So "py:" beats the placeholder "n:" that every id gets. */
  if (function->stored_name) {
    int order = memcmp(stored.data, function->stored_name, TD_MIN(stored.size, function->name_size));
    if (order < 0 || (order == 0 && stored.size <= function->name_size)) return;
    td_free(profile->heap, function->stored_name);
  }
  function->stored_name = td_duplicate(profile->heap, stored);
  function->name_size = stored.size;
}

/* Returns the end of ":line:" at `at`, or NULL. A line that is negative or too large counts as unknown. */
static const uint8_t *match_line(const uint8_t *at, uint32_t *line) {
  if (*at++ != ':') return NULL;
  bool is_negative = *at == '-';
  const uint8_t *digits = at + is_negative;
  uint64_t value = 0;
  for (at = digits; *at >= '0' && *at <= '9'; at++)
    value = TD_MIN(value * 10 + (*at - (uint64_t)'0'), UINT32_MAX);
  if (at == digits || *at != ':') return NULL;
  *line = is_negative || value == UINT32_MAX ? 0 : (uint32_t)value;
  return at + 1;
}

static td_label make_label(td_sink *sink, const vmprof_function *function) {
  if (!function->stored_name) {
    uint8_t text[TD_NUMBER_ROOM + 2] = "0x";
    return (td_label){
        .name = td_sink_pinned(sink, td_bytes_between(text, td_format_hex(text + 2, function->id, 1)))};
  }
  const uint8_t *start = (const uint8_t *)function->stored_name;
  const uint8_t *end = start + function->name_size;
  const uint8_t *colon = memchr(start, ':', function->name_size);
  if (colon) start = colon + 1;

  /* Both the function and the file can have colons, and a long name is stored without line and file. */
  td_site site = {.color = TD_NO_COLOR};
  const uint8_t *name_end = start;
  const uint8_t *file = NULL;
  while (name_end < end && !(file = match_line(name_end, &site.line))) name_end++;
  if (file && file < end && !td_bytes_equal(td_bytes_between(file, end), TD_LITERAL("-")))
    site.file = td_sink_string(sink, td_bytes_between(file, end));
  return (td_label){.name = td_sink_pinned(sink, td_bytes_between(start, name_end)),
                    .site = td_tables_site(&sink->tables, site)};
}

void td_vmprof_name_frame(void *context, td_samples *samples, uint64_t key) {
  vmprof_profile *profile = context;
  uint32_t index = profile->has_lines ? (uint32_t)key : td_vmprof_function(profile, key);
  int32_t line = profile->has_lines ? (int32_t)(key >> 32) : 0;
  const vmprof_function *function = &profile->functions.at[index];
  profile->lacks_names |= !function->stored_name;
  td_label label = make_label(profile->sink, function);
  td_samples_name_frame(
      samples, (td_frame_name){.name = label.name, .site = label.site, .line = line, .identity = index});
}
