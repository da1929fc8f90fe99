#include "query/search.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/json_text.h"
#include "model/args_json.h"
#include "query/matcher.h"
#include "store/inspect.h"

#define HISTOGRAM_BINS 1024
#define WORD_ITEMS 32
#define LANE_WORK 32

/* A detail takes more than four words, so no two refs are the same without their low bits. */
#define REF_SHIFT 2
_Static_assert(sizeof(td_detail) >= sizeof(uint32_t) << REF_SHIFT, "two details would share a verdict");

enum { UNJUDGED, MISS, HIT };

typedef struct hit_word {
  uint32_t bits;   /* One for each item. */
  uint32_t before; /* The lane's hits in earlier words. */
} hit_word;

typedef struct hit_lane {
  td_place place; /* Its index is that of the next item to look at. */
  uint32_t count;
  hit_word *words; /* They reach one item past the end. */
} hit_lane;

struct td_search {
  td_heap *heap;
  const td_timeline *timeline;
  td_matcher *matcher;
  uint8_t *string_verdicts;
  uint8_t *detail_verdicts;
  td_buffer number;
  bool seeks_address; /* The pattern has "0x", as the page shows them. */
  int32_t work;       /* Left in this step. */

  hit_lane current;
  TD_VECTOR(hit_lane) lanes; /* Those with hits. */
  uint32_t count;
  uint32_t histogram[HISTOGRAM_BINS];

  bool is_seeking;
  bool is_backward;
  td_place from; /* All zeros when it is only a time. */
  bool is_from_item;
  int64_t from_time;
  size_t next_lane;
  uint32_t hits_before;
  td_place nearest;
  const td_item *nearest_item;
};

td_search *td_search_new(td_heap *heap, const td_timeline *timeline, td_bytes text, bool is_regex) {
  td_search *search = TD_NEW(heap, td_search);
  search->heap = search->number.heap = heap;
  search->timeline = timeline;
  search->matcher = td_matcher_new(heap, td_pattern_compile(heap, text, is_regex));
  for (size_t i = 1; i < text.size; i++)
    search->seeks_address |= text.data[i - 1] == '0' && text.data[i] == 'x';
  search->string_verdicts = td_alloc(heap, timeline->tables->strings.entries.count, 1);
  search->detail_verdicts =
      td_alloc(heap, timeline->details.chunks.count, (size_t)1 << (TD_DETAIL_OFFSET_BITS - REF_SHIFT));
  return search;
}

static bool string_matches(td_search *search, td_string string) {
  uint8_t *verdict = &search->string_verdicts[string];
  if (*verdict == UNJUDGED && string) {
    td_bytes text = td_tables_string(search->timeline->tables, string);
    *verdict = td_matcher_finds(search->matcher, text, &search->work) ? HIT : MISS;
  }
  return *verdict == HIT;
}

/* Of what has been written to `search->number`. */
static bool number_matches(td_search *search) {
  td_bytes text = td_buffer_bytes(&search->number);
  search->number.size = 0;
  /* Integers past 2^53 come in quotes. */
  if (text.data[0] == '"') text = (td_bytes){text.data + 1, text.size - 2};
  return td_matcher_finds(search->matcher, text, &search->work);
}

static bool address_matches(td_search *search, const td_arg *arg) {
  if (!search->seeks_address || (arg->type != TD_ARG_INT && arg->type != TD_ARG_UINT)) return false;
  char text[sizeof "0x" + 16];
  snprintf(text, sizeof text, "0x%" PRIx64, arg->type == TD_ARG_INT ? (uint64_t)arg->integer : arg->natural);
  return td_matcher_finds(search->matcher, td_bytes_of(text), &search->work);
}

static bool args_match(td_search *search, td_bytes args) {
  for (td_arg arg; args.size > 0 && td_args_next(&args, &arg);) {
    search->work -= 2;
    bool is_scope_of_instant = arg.is_field && td_bytes_equal(arg.key, TD_LITERAL("s"));
    if (arg.type >= TD_ARG_OBJECT || is_scope_of_instant) continue;
    if (arg.type == TD_ARG_TEXT) {
      if (td_matcher_finds(search->matcher, arg.text, &search->work)) return true;
      continue;
    }
    td_json_arg(&search->number, &args, &arg);
    if (number_matches(search) || address_matches(search, &arg)) return true;
  }
  return false;
}

bool td_search_finds_label(td_search *search, td_label label) {
  const td_site *site = &search->timeline->tables->sites.at[label.site];
  if (string_matches(search, label.name) || string_matches(search, label.cat) ||
      string_matches(search, site->file))
    return true;
  if (!site->line) return false;
  td_json_int(&search->number, site->line);
  return number_matches(search);
}

static bool value_matches(td_search *search, const td_shelf *shelf, double value) {
  if (string_matches(search, shelf->name) || string_matches(search, shelf->series)) return true;
  td_json_double(&search->number, value);
  return number_matches(search);
}

static uint8_t judge(td_search *search, td_detail_ref ref) {
  const td_detail *detail = td_details_get(&search->timeline->details, ref);
  bool is_hit = td_search_finds_label(search, detail->label) ||
                args_match(search, td_timeline_args(search->timeline, detail));
  return search->detail_verdicts[ref >> REF_SHIFT] = is_hit ? HIT : MISS;
}

bool td_search_has_hit(void *search, td_detail_ref detail) {
  return ((const td_search *)search)->detail_verdicts[detail >> REF_SHIFT] == HIT;
}

/* Looks at the items of one word. Returns true at the end of the lane. */
static bool scan_word(td_search *search, const td_lane *lane) {
  _Static_assert((1 << TD_BLOCK_BITS) % WORD_ITEMS == 0, "a word's items have to lie in one block");
  const td_timeline *timeline = search->timeline;
  hit_lane *hits = &search->current;
  uint32_t first = hits->place.index;
  uint32_t count = TD_MIN(lane->items.count - first, WORD_ITEMS);
  const td_item *items = count > 0 ? td_lane_item(lane, first) : NULL;
  const uint8_t *verdicts = search->detail_verdicts;
  uint32_t bits = 0;
  for (uint32_t i = 0; i < count && lane->has_values; i++)
    bits |= (uint32_t)value_matches(search, &timeline->shelves.at[hits->place.shelf], items[i].value) << i;
  for (uint32_t i = 0; i < count && !lane->has_values; i++) {
    uint8_t verdict = verdicts[items[i].detail >> REF_SHIFT];
    if (TD_UNLIKELY(verdict == UNJUDGED)) verdict = judge(search, items[i].detail);
    bits |= (uint32_t)(verdict == HIT) << i;
  }
  hits->words[first / WORD_ITEMS] = (hit_word){bits, hits->count};
  double bins_per_ns = HISTOGRAM_BINS / ((double)(timeline->end - timeline->start) + 1);
  for (; bits; bits &= bits - 1, hits->count++) {
    double bin = (double)(items[td_lowest_bit(bits)].start - timeline->start) * bins_per_ns;
    search->histogram[TD_MIN((uint32_t)bin, HISTOGRAM_BINS - 1)]++;
  }
  hits->place.index += count;
  search->work -= WORD_ITEMS / 2;
  return count < WORD_ITEMS;
}

static void scan_lane(td_search *search, const td_lane *lane) {
  hit_lane *hits = &search->current;
  if (!hits->words)
    hits->words = td_resize(search->heap, NULL, lane->items.count / WORD_ITEMS + 1, sizeof *hits->words);
  while (!scan_word(search, lane)) {
    if (search->work <= 0) return;
  }
  if (hits->count > 0) {
    TD_PUSH(search->heap, &search->lanes, *hits);
  } else {
    td_free(search->heap, hits->words);
  }
  search->count += hits->count;
  *hits = (hit_lane){.place = {hits->place.shelf, hits->place.depth + 1, 0}};
}

static bool scan_on(td_search *search, td_buffer *reply) {
  const td_timeline *timeline = search->timeline;
  for (td_place *at = &search->current.place; at->shelf < timeline->shelves.count;
       search->work -= LANE_WORK) {
    if (search->work <= 0) return false;
    const td_shelf *shelf = &timeline->shelves.at[at->shelf];
    if (shelf->kind != TD_SHELF_FLOWS && at->depth < shelf->lanes.count) {
      scan_lane(search, &shelf->lanes.at[at->depth]);
    } else {
      *at = (td_place){at->shelf + 1, 0, 0};
    }
  }
  td_buffer_add(reply, TD_LITERAL("{\"histogram\":["));
  for (size_t i = 0; i < HISTOGRAM_BINS; i++) {
    td_json_comma(reply);
    td_json_int(reply, search->histogram[i]);
  }
  td_buffer_add_byte(reply, ']');
  td_json_number_member(reply, "count", search->count);
  td_buffer_add_byte(reply, '}');
  return true;
}

void td_search_ask_hit(td_search *search, td_place place, int64_t time, bool is_backward) {
  const td_lane *lane = td_timeline_lane(search->timeline, place.shelf, place.depth);
  search->is_seeking = true;
  search->is_backward = is_backward;
  search->is_from_item = lane && place.index < lane->items.count;
  search->from = search->is_from_item ? place : (td_place){0};
  search->from_time = search->is_from_item ? td_lane_item(lane, place.index)->start : time;
  search->next_lane = search->hits_before = 0;
  search->nearest_item = NULL;
}

/* The number of the lane's hits before the item at `index`. */
static uint32_t rank_of(const hit_lane *hits, uint32_t index) {
  hit_word word = hits->words[index / WORD_ITEMS];
  for (uint32_t bits = word.bits & ((1U << index % WORD_ITEMS) - 1); bits; bits &= bits - 1) word.before++;
  return word.before;
}

/* The index of the hit that has `rank` others before it. */
static uint32_t index_of(const hit_lane *hits, uint32_t rank) {
  uint32_t low = 0;
  for (uint32_t high = hits->place.index; low < high;) {
    uint32_t middle = low + (high - low) / 2;
    if (rank_of(hits, middle + 1) <= rank) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

static void seek_in_lane(td_search *search, const hit_lane *hits) {
  td_place place = hits->place;
  td_place from = search->from;
  const td_lane *lane = td_timeline_lane(search->timeline, place.shelf, place.depth);
  bool is_earlier_lane = place.shelf < from.shelf || (place.shelf == from.shelf && place.depth < from.depth);
  bool is_own_lane = search->is_from_item && place.shelf == from.shelf && place.depth == from.depth;
  uint32_t before = rank_of(hits, is_own_lane ? from.index + !search->is_backward
                                              : td_lane_find(lane, search->from_time + is_earlier_lane));
  search->hits_before += before;
  if (before == (search->is_backward ? 0 : hits->count)) return;
  place.index = index_of(hits, before - search->is_backward);
  const td_item *item = td_lane_item(lane, place.index);
  if (search->nearest_item && (item->start < search->nearest_item->start) == search->is_backward) return;
  search->nearest = place;
  search->nearest_item = item;
}

static bool seek_on(td_search *search, td_buffer *reply) {
  for (; search->next_lane < search->lanes.count; search->work -= LANE_WORK) {
    if (search->work <= 0) return false;
    seek_in_lane(search, &search->lanes.at[search->next_lane++]);
  }
  if (!search->nearest_item) {
    td_buffer_add(reply, TD_LITERAL("null"));
    return true;
  }
  td_buffer_add_byte(reply, '{');
  td_json_place(reply, search->timeline, search->nearest);
  td_json_number_member(reply, "rank", search->hits_before + !search->is_backward);
  td_buffer_add_byte(reply, '}');
  return true;
}

bool td_search_step(td_search *search, td_buffer *reply) {
  search->work = TD_STEP_WORK;
  return search->is_seeking ? seek_on(search, reply) : scan_on(search, reply);
}
