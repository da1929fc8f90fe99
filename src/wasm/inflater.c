/* Decompresses the contents of archives for web/lib/input/archives. It keeps no buffers, since thousands of
 * zip entries can be open at once. */
#include "codecs/wrapper.h"
#include "wasm/export.h"

typedef struct td_inflater {
  /* What a call of td_inflate has done. */
  uint32_t taken;
  uint32_t given;
  const char *damage;
  const char *codec;
  uint32_t may_end;

  td_heap *heap;
  td_wrapper wrapper;
  td_bytes input;
  uint8_t *output;
  size_t room;
} td_inflater;

bool TD_EXPORT(td_is_compressed)(const uint8_t *head, size_t size) {
  return td_starts_wrapper((td_bytes){head, size});
}

td_inflater *TD_EXPORT(td_create_inflater)(void) {
  td_heap *heap = td_heap_new(NULL);
  td_inflater *inflater = heap ? td_try_alloc(heap, sizeof *inflater) : NULL;
  if (inflater) {
    inflater->heap = heap;
  } else {
    td_heap_destroy(heap);
  }
  return inflater;
}

void TD_EXPORT(td_free_inflater)(td_inflater *inflater) {
  td_heap_destroy(inflater->heap);
}

static void inflate_some(void *context) {
  td_inflater *inflater = context;
  td_wrapper *wrapper = &inflater->wrapper;
  uint8_t *to = inflater->output;
  uint8_t *limit = to + inflater->room;
  bool has_moved = true;
  while (has_moved && !wrapper->damage && to == inflater->output)
    has_moved = td_wrapper_run(wrapper, inflater->heap, &inflater->input, &to, limit);
  inflater->given = (uint32_t)(to - inflater->output);
  inflater->damage = wrapper->damage;
  inflater->codec = td_wrapper_name(wrapper);
  inflater->may_end = td_wrapper_may_end(wrapper);
}

/* Returns false when out of memory. Having neither taken nor given, it needs more input. */
bool TD_EXPORT(td_inflate)(td_inflater *inflater, const uint8_t *input, size_t size, uint8_t *output,
                           size_t room) {
  inflater->input = (td_bytes){input, size};
  inflater->output = output;
  inflater->room = room;
  inflater->given = 0;
  if (!td_guard(inflater->heap, inflate_some, inflater)) return false;
  inflater->taken = (uint32_t)(size - inflater->input.size);
  return true;
}
