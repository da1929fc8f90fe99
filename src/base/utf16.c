#include "base/utf16.h"

#include "base/utf8.h"

td_encoding td_detect_encoding(td_bytes head) {
  if (td_starts_with(head, TD_UTF8_BOM)) return (td_encoding){.mark_size = 3};
  if (head.size < 2) return (td_encoding){0};
  uint16_t first = td_load_u16(head.data);
  if (first == 0xfeff || first == 0xfffe) return (td_encoding){true, first == 0xfffe, 2};
  return (td_encoding){head.data[0] == 0 || head.data[1] == 0, head.data[0] == 0, 0};
}

static uint32_t load_unit(const uint8_t *at, bool is_big_endian) {
  return (uint32_t)at[!is_big_endian] << 8 | at[is_big_endian];
}

size_t td_utf16_convert(uint8_t **to, td_bytes text, bool is_big_endian) {
  uint8_t *out = *to;
  size_t at = 0;
  for (; text.size - at >= 2; at += 2) {
    uint32_t unit = load_unit(text.data + at, is_big_endian);
    if (unit < 0x80) {
      *out++ = (uint8_t)unit;
      continue;
    }
    if (td_is_high_surrogate(unit)) {
      if (text.size - at < 4) break;
      uint32_t low = load_unit(text.data + at + 2, is_big_endian);
      if (td_is_low_surrogate(low)) {
        unit = td_join_surrogates(unit, low);
        at += 2;
      }
    }
    out = td_utf8_encode(out, unit);
  }
  *to = out;
  return at;
}

size_t td_utf16_size(td_bytes text) {
  size_t units = 0;
  for (size_t i = 0; i < text.size; i++)
    units += (size_t)((text.data[i] & 0xc0) != 0x80) + (text.data[i] >= 0xf0);
  return 2 * units;
}
