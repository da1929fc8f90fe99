#include "fuzz/case.h"

#include "base/bytes.h"
#include "c/check.h"

#define TRACY_BLOCK_BYTES ((size_t)64 << 10)

/* An LZ4 block that has only literals, behind its size. */
static uint8_t *put_literal_block(uint8_t *to, td_bytes literals) {
  uint8_t *at = to + 4;
  *at++ = (uint8_t)(TD_MIN(literals.size, 15) << 4);
  if (literals.size >= 15) {
    size_t rest = literals.size - 15;
    for (; rest >= 255; rest -= 255) *at++ = 255;
    *at++ = (uint8_t)rest;
  }
  at = td_copy(at, literals);
  td_store_u32(to, (uint32_t)(at - to - 4));
  return at;
}

static td_bytes contain_tracy_body(fuzz_case *owner, td_bytes body) {
  owner->container = malloc(body.size + body.size / 100 + 32);
  CHECK(owner->container);
  uint8_t *at = td_copy(owner->container, TD_LITERAL("tr\xfdP\0\1"));
  while (body.size > 0) {
    td_bytes block = {body.data, TD_MIN(body.size, TRACY_BLOCK_BYTES)};
    at = put_literal_block(at, block);
    td_bytes_advance(&body, block.size);
  }
  return td_bytes_between(owner->container, at);
}

bool fuzz_case_read(fuzz_case *to, td_bytes input) {
  *to = (fuzz_case){0};
  if (input.size < sizeof to->plan) return false;
  memcpy(&to->plan, input.data, sizeof to->plan);
  td_bytes rest = {input.data + sizeof to->plan, input.size - sizeof to->plan};
  while (to->file_count + to->symbol_count < FUZZ_MAX_FILES) {
    td_bytes name = td_bytes_until_nul(rest.data, rest.size);
    if (rest.size < name.size + 5) break;
    size_t size = td_load_u32(rest.data + name.size + 1);
    td_bytes_advance(&rest, name.size + 5);
    td_bytes part = {rest.data, TD_MIN(size, rest.size)};
    td_bytes_advance(&rest, part.size);
    to->last_part_at = (size_t)(part.data - input.data);
    if (td_bytes_equal(name, TD_LITERAL("@spans"))) {
      to->spans = part;
      continue;
    }
    if (name.data[0] == '+') {
      to->symbols[to->symbol_count++] = (td_symbol_file){(const char *)name.data + 1, part};
      continue;
    }
    if (td_bytes_equal(name, TD_LITERAL("@tracy")) && !to->container) part = contain_tracy_body(to, part);
    to->paths[to->file_count] = (const char *)name.data;
    to->files[to->file_count++] = part;
  }
  return to->file_count > 0;
}

void fuzz_case_release(fuzz_case *read) {
  free(read->container);
}
