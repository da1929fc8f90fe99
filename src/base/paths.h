/* The paths that traces record, from any system. */
#ifndef TD_BASE_PATHS_H
#define TD_BASE_PATHS_H

#include "base/bytes.h"

TD_INLINE bool td_is_separator(uint8_t byte) {
  return byte == '/' || byte == '\\';
}

TD_INLINE td_bytes td_base_name(td_bytes path) {
  size_t start = path.size;
  while (start > 0 && !td_is_separator(path.data[start - 1])) start--;
  td_bytes_advance(&path, start);
  return path;
}

/* The number of bytes at their ends that two paths have in common. */
TD_INLINE size_t td_shared_ending(td_bytes a, td_bytes b) {
  size_t size = 0;
  while (size < a.size && size < b.size && a.data[a.size - 1 - size] == b.data[b.size - 1 - size]) size++;
  return size;
}

#endif
