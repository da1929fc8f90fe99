#include "model/warnings.h"

#include <stdio.h>

#include "base/utf8.h"
#include "model/bounds.h"

const char *td_code_name(td_code code) {
  static const char *const names[] = {
      "notice", "empty",         "unknown-format",   "unsupported-version", "damaged",
      "limit",  "out-of-memory", "invalid-argument", "invalid-span-rules"};
  return (size_t)code < TD_COUNT(names) ? names[code] : "unknown";
}

bool td_warnings_would_add(const td_warnings *warnings, const void *kind, const char *file) {
  if (warnings->list.count > TD_MAX_WARNINGS) return false;
  for (size_t i = warnings->list.count; kind && i-- > 0;) {
    if (warnings->kinds.at[i] == kind && warnings->list.at[i].file == file) return false;
  }
  return true;
}

void td_warnings_add(td_warnings *warnings, const void *kind, td_problem problem) {
  if (!td_warnings_would_add(warnings, kind, problem.file)) return;
  if (warnings->list.count == TD_MAX_WARNINGS) {
    problem = (td_problem){TD_CODE_NOTICE, "", TD_NO_OFFSET, "there are more warnings, which are not listed"};
  }
  /* A message can quote the trace, or be cut inside a character. */
  td_buffer message = {.heap = warnings->heap};
  td_utf8_repair(&message, td_bytes_of(problem.message));
  td_buffer_add_byte(&message, 0);
  problem.message = (const char *)message.data;
  TD_PUSH(warnings->heap, &warnings->kinds, kind);
  TD_PUSH(warnings->heap, &warnings->list, problem);
}

void td_warnings_format(td_warnings *warnings, td_problem problem, va_list values) {
  const char *format = problem.message;
  if (!td_warnings_would_add(warnings, format, problem.file)) return;
  char message[TD_MESSAGE_SIZE];
  vsnprintf(message, sizeof message, format, values);
  problem.message = message;
  td_warnings_add(warnings, format, problem);
}

void td_warnings_notice(td_warnings *warnings, const char *format, ...) {
  static const char no_file[] = "";
  va_list values;
  va_start(values, format);
  td_warnings_format(warnings, (td_problem){TD_CODE_NOTICE, no_file, TD_NO_OFFSET, format}, values);
  va_end(values);
}
