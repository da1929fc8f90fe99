#include "filter/patterns.h"

#include "base/buffer.h"

/* Only the last `*` is ever tried again: whatever an earlier one could take, that one can take instead. */
bool td_pattern_matches(const char *pattern, td_bytes text) {
  const char *after_star = NULL;
  size_t star_end = 0;
  for (size_t at = 0; at < text.size;) {
    if (*pattern == '*') {
      after_star = ++pattern;
      star_end = at;
    } else if (*pattern && (uint8_t)*pattern == text.data[at]) {
      pattern++;
      at++;
    } else if (after_star) {
      pattern = after_star;
      at = ++star_end;
    } else {
      return false;
    }
  }
  while (*pattern == '*') pattern++;
  return !*pattern;
}

static const char *whole_name_pattern(td_heap *heap, td_bytes part) {
  bool is_at_start = td_starts_with(part, TD_LITERAL("^"));
  bool is_at_end = td_ends_with(part, TD_LITERAL("$"));
  td_buffer pattern = {.heap = heap};
  td_buffer_add(&pattern, (td_bytes){(const uint8_t *)"*", !is_at_start});
  td_buffer_add(&pattern, td_bytes_between(part.data + is_at_start, part.data + part.size - is_at_end));
  td_buffer_add(&pattern, is_at_end ? TD_LITERAL("\0") : TD_LITERAL("*\0"));
  return (const char *)pattern.data;
}

static td_patterns name_patterns(td_heap *heap, const char *const *parts, uint32_t count) {
  td_patterns patterns = {0};
  for (uint32_t i = 0; i < count; i++)
    TD_PUSH(heap, &patterns, whole_name_pattern(heap, td_bytes_of(parts[i])));
  return patterns;
}

td_name_rules td_name_rules_of(td_heap *heap, const td_filter *filter) {
  return (td_name_rules){name_patterns(heap, filter->names, filter->name_count),
                         name_patterns(heap, filter->excluded_names, filter->excluded_name_count)};
}

static bool any_matches(const td_patterns *patterns, td_bytes text) {
  for (size_t i = 0; i < patterns->count; i++) {
    if (td_pattern_matches(patterns->at[i], text)) return true;
  }
  return false;
}

bool td_name_passes(const td_name_rules *rules, td_bytes name) {
  return (rules->wanted.count == 0 || any_matches(&rules->wanted, name)) &&
         !any_matches(&rules->excluded, name);
}
