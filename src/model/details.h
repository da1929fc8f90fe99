/* Keeps all of an event but its times, for those who store events: the sorter and the timeline.
 *
 * Most events repeat a recent one, and then share its entry. Only a cache finds these, so events that are
 * all different cost their own bytes and no index. */
#ifndef TD_MODEL_DETAILS_H
#define TD_MODEL_DETAILS_H

#include "model/rows.h"

/* Its args follow it in memory. */
typedef struct td_detail {
  td_label label;
  uint32_t args_size;
  uint8_t ph;
  uint8_t flags;
  /* For the timeline: the function that it last stood for, on a track of this class. 0 at first. */
  uint16_t track_class;
  uint32_t function;
} td_detail;

typedef uint32_t td_detail_ref; /* Never 0. */

/* A ref is a chunk's index and an offset in it, in units of 4 bytes. */
#define TD_DETAIL_OFFSET_BITS 16
#define TD_DETAIL_CACHE_BITS 16

/* The hash spares a look at the entry, which is seldom in the processor's cache. */
typedef struct td_cached_detail {
  td_detail_ref ref;
  uint32_t hash;
} td_cached_detail;

#define TD_PLAIN_DETAILS 8192

/* Most events have no args, and differ by their name alone. They are found by that, with no hash. */
typedef struct td_plain_detail {
  td_label label;
  td_detail_ref ref;
  uint32_t ph_and_flags;
} td_plain_detail;

typedef struct td_details {
  td_heap *heap;
  td_strings *strings;
  TD_VECTOR(uint32_t *) chunks;
  size_t words_used; /* In the last chunk. */
  size_t bytes;      /* Of all entries. */
  size_t arg_bytes;  /* Their args' share of that. */
  td_cached_detail *cache;
  td_plain_detail *plain;
} td_details;

void td_details_init(td_details *details, td_heap *heap, td_strings *strings);
void td_details_release(td_details *details);

/* The pointer stays valid until the release. */
TD_INLINE const td_detail *td_details_get(const td_details *details, td_detail_ref ref) {
  const uint32_t *chunk = details->chunks.at[ref >> TD_DETAIL_OFFSET_BITS];
  return (const td_detail *)(chunk + (ref & ((1U << TD_DETAIL_OFFSET_BITS) - 1)));
}

TD_INLINE td_bytes td_detail_args(const td_detail *detail) {
  return (td_bytes){(const uint8_t *)(detail + 1), detail->args_size};
}

td_detail_ref td_details_look_up(td_details *details, const td_detail *head, const uint8_t *arg_bytes);

/* Takes the label, phase and flags of `row`, and pins its strings. */
TD_INLINE td_detail_ref td_details_add(td_details *details, const td_row *row, td_bytes args) {
  td_plain_detail *plain = &details->plain[row->name % TD_PLAIN_DETAILS];
  uint32_t ph_and_flags = 1U << 16 | (uint32_t)row->ph << 8 | row->flags; /* Never that of an unused entry. */
  if (args.size == 0 && plain->label.name == row->name && plain->label.cat == row->cat &&
      plain->label.site == row->site && plain->ph_and_flags == ph_and_flags)
    return plain->ref;
  td_detail head = {{row->name, row->cat, row->site}, (uint32_t)args.size, row->ph, .flags = row->flags};
  td_detail_ref ref = td_details_look_up(details, &head, args.data);
  if (args.size == 0) *plain = (td_plain_detail){head.label, ref, ph_and_flags};
  return ref;
}

/* A row with the label, phase and flags of `detail`. */
TD_INLINE td_row td_detail_row(const td_detail *detail) {
  td_label label = detail->label;
  return (td_row){
      .ph = detail->ph, .flags = detail->flags, .name = label.name, .cat = label.cat, .site = label.site};
}

#endif
