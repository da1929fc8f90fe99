#include "base/utf8.h"

#include "c/check.h"

#define BAD "\xef\xbf\xbd"

static void check_repair(td_heap *heap, td_bytes text, td_bytes expected) {
  td_buffer out = {.heap = heap};
  td_utf8_repair(&out, text);
  CHECK(td_bytes_equal(td_buffer_bytes(&out), expected));
  CHECK(td_utf8_is_valid(text) == td_bytes_equal(text, expected));
  td_buffer_release(&out);
}

/* One replacement for each maximal invalid subsequence. */
static void test_repair(td_heap *heap) {
  static const char *const cases[][2] = {{"\x80", BAD},
                                         {"\xc0\xaf", BAD BAD},
                                         {"\xe0\x9f\xbf", BAD BAD BAD},
                                         {"\xed\xa0\x80", BAD BAD BAD},
                                         {"\xf0\x8f\xbf\xbf", BAD BAD BAD BAD},
                                         {"\xf4\x90\x80\x80", BAD BAD BAD BAD},
                                         {"\xf5\x80", BAD BAD},
                                         {"\xf0\x9f\x98", BAD},
                                         {"\xe2\x82z\xf1\x80\x80\xe1\x80\xc2", BAD "z" BAD BAD BAD}};
  for (size_t i = 0; i < TD_COUNT(cases); i++)
    check_repair(heap, td_bytes_of(cases[i][0]), td_bytes_of(cases[i][1]));
}

static uint32_t code_point_of(td_bytes character) {
  uint32_t value = character.data[0] & (character.size == 1 ? 0x7fU : 0x7fU >> character.size);
  for (size_t i = 1; i < character.size; i++) value = value << 6 | (character.data[i] & 0x3fU);
  return value;
}

static void test_every_code_point(void) {
  for (uint32_t value = 0; value < 0x110010; value++) {
    uint8_t bytes[4];
    td_bytes character = td_bytes_between(bytes, td_utf8_encode(bytes, value));
    bool is_scalar = value < 0xd800 || (value > 0xdfff && value < 0x110000);
    CHECK(td_utf8_is_valid(character) && code_point_of(character) == (is_scalar ? value : 0xfffd));
    CHECK(td_utf8_truncate(character, character.size - 1).size == 0);
    CHECK(td_utf8_truncate(character, character.size).size == character.size);
  }
}

/* The check for ASCII reads words. Each text has an allocation of its own size, so ASan sees any overrun. */
static void test_a_bad_byte_at_every_place(void) {
  for (size_t size = 1; size <= 40; size++) {
    uint8_t *bytes = malloc(size);
    CHECK(bytes);
    for (size_t at = 0; at <= size; at++) {
      memset(bytes, 'a', size);
      if (at < size) bytes[at] = 0x80;
      CHECK(td_utf8_is_valid((td_bytes){bytes, size}) == (at == size));
    }
    free(bytes);
  }
}

static void test_all(void *heap) {
  test_repair(heap);
  test_every_code_point();
  test_a_bad_byte_at_every_place();
}

int main(void) {
  td_heap *heap = td_heap_new(NULL);
  CHECK(td_guard(heap, test_all, heap));
  td_heap_destroy(heap);
  return 0;
}
