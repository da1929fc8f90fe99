#include "decoder/feed.h"

#include "codecs/wrapper.h"

/* Small enough to be read while it is still in the processor's cache. */
#define INFLATE_BYTES ((size_t)128 << 10)

/* The caller fills the first layer. Each other one is what the wrapper in the layer before it holds. */
typedef struct layer {
  td_buffer bytes;
  size_t taken;
  uint64_t dropped; /* The offset of the buffer's start. */
  bool has_ended;
  td_wrapper wrapper; /* For every layer but the last. */
} layer;

typedef struct td_feed {
  layer *layers;
  size_t count;
  bool is_closed;
  bool has_outer_wrapper; /* One that the caller takes off. */
  /* Told only once the format has read all that came before it, so that chunking cannot reorder warnings. */
  td_problem damage;
  ptrdiff_t damaged_layer;
  const char *damage_codec;
} td_feed;

static layer *top_layer(const td_input *input) {
  return &input->feed->layers[input->feed->count - 1];
}

static td_bytes unread(const layer *from) {
  return td_buffer_from(&from->bytes, from->taken);
}

/* The format moves `at`. These two keep it and the top layer in step around any change of the buffer. */
static void take_window(const td_input *input) {
  layer *top = top_layer(input);
  top->taken = top->bytes.size - td_input_size(input);
}

static void show_window(td_input *input) {
  static const uint8_t nothing[TD_PADDING] = {0};
  const layer *top = top_layer(input);
  if (top->bytes.data) memset(top->bytes.data + top->bytes.size, 0, TD_PADDING);
  const uint8_t *start = top->bytes.data ? top->bytes.data : nothing;
  input->at = start + top->taken;
  input->end = start + top->bytes.size;
  input->end_offset = top->dropped + top->bytes.size;
}

/* Waits until the move costs no more than the reading did. */
static void compact(layer *from) {
  if (from->taken < from->bytes.size - from->taken) return;
  td_buffer_drop(&from->bytes, from->taken);
  from->dropped += from->taken;
  from->taken = 0;
}

static void add_layer(td_input *input, td_heap *heap) {
  td_feed *feed = input->feed;
  feed->layers = td_resize(heap, feed->layers, feed->count + 1, sizeof(layer));
  feed->layers[feed->count++] = (layer){.bytes = {.heap = heap}};
  show_window(input);
}

void td_feed_init(td_input *input, td_heap *heap) {
  input->feed = TD_NEW(heap, td_feed);
  add_layer(input, heap);
}

void td_input_close(td_input *input) {
  td_feed *feed = input->feed;
  for (size_t i = 0; i < feed->count; i++) {
    td_codec_free(feed->layers[i].wrapper.codec);
    td_buffer_release(&feed->layers[i].bytes);
    feed->layers[i] = (layer){.bytes = feed->layers[i].bytes};
  }
  feed->is_closed = true;
  show_window(input);
}

uint8_t *td_feed_reserve(td_input *input, size_t size) {
  layer *first = input->feed->layers;
  take_window(input);
  compact(first);
  uint8_t *space = td_buffer_room(&first->bytes, size);
  show_window(input);
  return space;
}

void td_feed_commit(td_input *input, size_t size) {
  layer *first = input->feed->layers;
  take_window(input);
  if (!input->feed->is_closed && !first->has_ended) first->bytes.size += size;
  show_window(input);
}

void td_feed_end(td_input *input) {
  input->feed->layers[0].has_ended = true;
}

bool td_feed_unwrap(td_input *input) {
  if (!td_starts_wrapper(td_bytes_between(input->at, input->end))) return false;
  if (input->feed->count + input->feed->has_outer_wrapper > TD_MAX_WRAPPERS) {
    td_input_fail(input, TD_CODE_LIMIT, TD_NO_OFFSET, "the file is compressed more than %d times over",
                  TD_MAX_WRAPPERS);
  }
  take_window(input);
  add_layer(input, top_layer(input)->bytes.heap);
  input->is_last = false;
  return true;
}

bool td_feed_is_wrapped(const td_input *input) {
  return input->feed->count > 1 || input->feed->has_outer_wrapper;
}

void td_feed_note_wrapper(td_input *input, const char *codec, const char *damage) {
  td_feed *feed = input->feed;
  const layer *first = feed->layers;
  feed->has_outer_wrapper = true;
  if (!damage || feed->damage.message) return;
  feed->damaged_layer = -1;
  feed->damage = (td_problem){TD_CODE_DAMAGED, "", (int64_t)(first->dropped + first->bytes.size), damage};
  feed->damage_codec = codec;
}

static const char CUT_SHORT[] = "it is cut short";

/* Ends the layer behind `outer`, because of `cause`. */
static bool give_up(td_feed *feed, layer *outer, const char *cause) {
  layer *inner = outer + 1;
  /* An inner wrapper's own damage lies before an outer one's, whichever is found first. */
  if (!feed->damage.message || (outer - feed->layers > feed->damaged_layer && cause != CUT_SHORT)) {
    feed->damaged_layer = outer - feed->layers;
    feed->damage = (td_problem){TD_CODE_DAMAGED, "", (int64_t)(inner->dropped + inner->bytes.size), cause};
    feed->damage_codec = td_wrapper_name(&outer->wrapper);
  }
  inner->has_ended = true;
  return true;
}

/* Moves some bytes from `outer` to the layer behind it. Returns false if it has run dry. */
static bool inflate_layer(td_feed *feed, layer *outer) {
  layer *inner = outer + 1;
  compact(inner);
  td_bytes rest = unread(outer);
  uint8_t *to = td_buffer_room(&inner->bytes, INFLATE_BYTES);
  bool has_moved = td_wrapper_run(&outer->wrapper, outer->bytes.heap, &rest, &to, to + INFLATE_BYTES);
  td_buffer_commit(&inner->bytes, to);
  outer->taken = outer->bytes.size - rest.size;
  if (outer->wrapper.damage) return give_up(feed, outer, outer->wrapper.damage);
  if (has_moved || !outer->has_ended) return has_moved;
  if (rest.size > 0 || !td_wrapper_may_end(&outer->wrapper)) return give_up(feed, outer, CUT_SHORT);
  inner->has_ended = true;
  return true;
}

td_refill td_feed_refill(td_input *input) {
  td_feed *feed = input->feed;
  if (td_input_size(input) >= input->wanted_size) return TD_REFILL_READY;
  if (top_layer(input)->has_ended) {
    if (feed->damage.message && !input->is_breaking_off) {
      input->is_breaking_off = true;
      return TD_REFILL_READY;
    }
    input->is_last = true;
    if (feed->damage.message) {
      td_input_warn(input, TD_CODE_DAMAGED, feed->damage.offset,
                    "the %s stream cannot be read to its end: %s", feed->damage_codec, feed->damage.message);
    }
    return TD_REFILL_READY;
  }
  take_window(input);
  bool has_moved = false;
  for (size_t i = feed->count - 1; !has_moved && i-- > 0;) has_moved = inflate_layer(feed, &feed->layers[i]);
  show_window(input);
  return has_moved ? TD_REFILL_BUSY : TD_REFILL_STARVED;
}
