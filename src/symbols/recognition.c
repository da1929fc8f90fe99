#include "symbols/recognition.h"

#include "base/decimal.h"
#include "base/paths.h"
#include "base/utf16.h"

/* Shorter words of hexadecimal digits are mostly words. */
#define MIN_ADDRESS_DIGITS 6

static bool is_blank(uint8_t character) {
  return character == ' ' || character == '\t';
}

size_t td_take_hex_word(td_bytes *text, uint64_t *value) {
  size_t first = td_starts_with(*text, TD_LITERAL("0x")) ? 2 : 0;
  size_t at = first;
  for (*value = 0; at < text->size && td_hex_digit(text->data[at]) >= 0; at++)
    *value = *value << 4 | (uint64_t)td_hex_digit(text->data[at]);
  size_t digits = at - first;
  if (digits == 0 || digits > 16 || at == text->size || !is_blank(text->data[at])) return 0;
  while (at < text->size && is_blank(text->data[at])) at++;
  td_bytes_advance(text, at);
  return digits;
}

bool td_is_jit_map_name(const char *path) {
  const char *name = (const char *)td_base_name(td_bytes_of(path)).data;
  if (strncmp(name, "perf-", 5) != 0) return false;
  size_t digits = strspn(name + 5, "0123456789");
  return digits > 0 && strncmp(name + 5 + digits, ".map", 4) == 0 &&
         (name[9 + digits] == 0 || name[9 + digits] == '.');
}

static bool may_start(td_bytes head, td_bytes mark) {
  return td_starts_with(head, mark) || td_starts_with(mark, head);
}

static bool is_all_numbers(td_bytes text) {
  for (size_t i = 0; i < text.size; i++) {
    if (td_hex_digit(text.data[i]) < 0 && text.data[i] != 'x' && !is_blank(text.data[i])) return false;
  }
  return true;
}

static td_symbol_file_kind kind_of_text(const char *path, td_bytes head, bool is_whole) {
  if (td_starts_with(head, TD_UTF8_BOM)) td_bytes_advance(&head, TD_UTF8_BOM.size);
  bool has_map_name = td_is_jit_map_name(path);
  if (!is_whole && is_all_numbers(head)) return TD_SYMBOLS_UNDECIDED;
  if (head.size == 0) return has_map_name ? TD_SYMBOLS_JIT_MAP : TD_SYMBOLS_NONE;
  uint64_t value;
  size_t digits = td_take_hex_word(&head, &value);
  if (digits < (has_map_name ? 1 : MIN_ADDRESS_DIGITS)) return TD_SYMBOLS_NONE;
  if (!has_map_name && (digits == 8 || digits == 16)) {
    if (head.size < 2) return is_whole ? TD_SYMBOLS_NONE : TD_SYMBOLS_UNDECIDED;
    if (head.data[0] >= 'A' && head.data[0] <= 'z' && head.data[1] == ' ') return TD_SYMBOLS_KALLSYMS;
  }
  if (!td_take_hex_word(&head, &value)) return TD_SYMBOLS_NONE;
  /* In the text of perf script, a time or a CPU follows a thread's name and id. */
  bool has_name = head.size > 0 && head.data[0] != '[' && (head.data[0] < '0' || head.data[0] > '9');
  return has_map_name || has_name ? TD_SYMBOLS_JIT_MAP : TD_SYMBOLS_NONE;
}

td_symbol_file_kind td_symbol_file_kind_of(const char *path, td_bytes head, bool is_whole) {
  td_bytes elf = TD_LITERAL("\177ELF");
  td_bytes saved = TD_LITERAL(TD_SAVED_NAMES_MARK);
  is_whole |= head.size >= TD_SYMBOL_HEAD_BYTES;
  head.size = TD_MIN(head.size, TD_SYMBOL_HEAD_BYTES);
  if (td_starts_with(head, elf)) return TD_SYMBOLS_ELF;
  if (td_starts_with(head, saved)) return TD_SYMBOLS_SAVED;
  if (!is_whole && (may_start(head, elf) || may_start(head, saved))) return TD_SYMBOLS_UNDECIDED;
  return kind_of_text(path, head, is_whole);
}
