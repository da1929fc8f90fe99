#include "decoder/sniffing.h"

#include "decoder/feed.h"
#include "decoder/foreign.h"
#include "decoder/registry.h"

/* Up to here the head grows in small steps, so that a live stream is not held up. Then it doubles. */
#define SMALL_HEAD_BYTES 1024

static size_t next_size(size_t size) {
  return size < SMALL_HEAD_BYTES ? size + TD_FIRST_HEAD_BYTES : 2 * size;
}

/* Whether the window has `size` bytes, or all that there are. */
static bool has_arrived(td_input *input, size_t size) {
  if (td_input_size(input) >= size || input->is_last) return true;
  td_input_wait_for(input, size);
  return false;
}

static int rank_of(const td_format *format, td_sniff answer) {
  if (answer == TD_SNIFF_NO) return 0;
  if (answer == TD_SNIFF_NEED_MORE) return 3;
  return (answer == TD_SNIFF_CERTAIN ? 5 : 2) - format->is_text;
}

/* Gives the best answer, and in `best` whose it is. */
static td_sniff ask_formats(td_sniffing *sniffing, td_head *head, const td_format *only,
                            const td_format **best) {
  td_sniff best_answer = TD_SNIFF_NO;
  for (unsigned i = 0; td_formats[i]; i++) {
    const td_format *format = td_formats[i];
    if (sniffing->refusals >> i & 1) continue;
    head->is_asked_for = format == only;
    td_sniff answer = format->sniff(head);
    if (answer == TD_SNIFF_NEED_MORE && head->is_last) answer = TD_SNIFF_NO;
    if (answer == TD_SNIFF_NO) sniffing->refusals |= UINT64_C(1) << i;
    /* Only another format's certainty speaks against the one that was asked for. */
    if (only && format != only && answer != TD_SNIFF_CERTAIN) continue;
    if (rank_of(format, answer) <= rank_of(*best, best_answer)) continue;
    best_answer = answer;
    *best = format;
  }
  return best_answer;
}

static _Noreturn void refuse(const td_input *input, td_heap *heap) {
  const char *foreign =
      td_describe_foreign((td_bytes){input->at, TD_MIN(td_input_size(input), TD_FOREIGN_BYTES)});
  if (foreign) td_input_fail(input, TD_CODE_UNKNOWN_FORMAT, TD_NO_OFFSET, "%s", foreign);
  td_input_fail(input, TD_CODE_UNKNOWN_FORMAT, TD_NO_OFFSET, "this is not a trace that tracedrop reads (%s)",
                td_format_titles(heap));
}

const td_format *td_sniff_input(td_sniffing *sniffing, td_input *input, const td_format *only,
                                td_heap *heap) {
  if (sniffing->head_size == 0) {
    if (!has_arrived(input, TD_FIRST_HEAD_BYTES)) return NULL;
    if (td_feed_unwrap(input) && !has_arrived(input, TD_FIRST_HEAD_BYTES)) return NULL;
    if (td_input_size(input) == 0) td_input_fail(input, TD_CODE_EMPTY, TD_NO_OFFSET, "the file is empty");
  }
  const td_format *format = NULL;
  td_sniff answer = sniffing->refusals == UINT64_MAX ? TD_SNIFF_NO : TD_SNIFF_NEED_MORE;
  while (answer == TD_SNIFF_NEED_MORE) {
    size_t size = next_size(sniffing->head_size);
    if (!has_arrived(input, size)) return NULL;
    sniffing->head_size = size;
    td_heap *scratch = td_heap_child(heap);
    td_head head = {.bytes.size = TD_MIN(size, td_input_size(input)),
                    .is_whole = td_input_size(input) < size,
                    .heap = scratch};
    head.is_last = head.is_whole || size == TD_LAST_HEAD_BYTES;
    head.bytes.data = memcpy(td_alloc(scratch, head.bytes.size + TD_PADDING, 1), input->at, head.bytes.size);
    answer = td_is_cprofile(head.bytes) ? TD_SNIFF_NO : ask_formats(sniffing, &head, only, &format);
    td_heap_destroy(scratch);
  }
  if (answer == TD_SNIFF_NO) format = NULL;
  if (only && format != only)
    td_input_fail(input, TD_CODE_UNKNOWN_FORMAT, TD_NO_OFFSET, "this is not a %s trace", only->name);
  if (format) return format;
  sniffing->refusals = UINT64_MAX;
  if (has_arrived(input, TD_FOREIGN_BYTES)) refuse(input, heap);
  return NULL;
}
