#include "filter/range.h"

#include "model/clock.h"

static void update_edges(td_range *range) {
  const td_filter *wish = &range->wish;
  /* From the start on is all, also where a clock has stepped back behind the first event. */
  bool has_from = wish->has_from && (wish->is_absolute || wish->from_ns > 0);
  int64_t from = has_from ? range->start + td_clamp_time(wish->from_ns) : INT64_MIN;
  int64_t until = wish->has_until ? range->start + td_clamp_time(wish->until_ns) : INT64_MAX;
  range->from = TD_MAX(from, range->frames_from);
  range->until = TD_MIN(until, range->frames_until);
}

void td_range_init(td_range *range, td_heap *heap, const td_filter *filter) {
  if (filter->has_from && filter->has_until && filter->until_ns <= filter->from_ns)
    td_fail(heap, TD_CODE_ARGUMENT, "\"until\" has to be later than \"from\"");
  *range = (td_range){
      .wish = *filter, .frames_from = filter->frame_count ? INT64_MAX : INT64_MIN, .frames_until = INT64_MAX};
  range->wish.threads = range->wish.names = NULL;
  update_edges(range);
}

void td_range_set_start(td_range *range, int64_t start) {
  if (!range->wish.is_absolute) range->start = td_clamp_time(start);
  update_edges(range);
}

void td_range_add_frame(td_range *range, int64_t ts) {
  const td_filter *wish = &range->wish;
  if (range->frames_seen == wish->first_frame) range->frames_from = ts;
  if (range->frames_seen == (uint64_t)wish->first_frame + wish->frame_count) range->frames_until = ts;
  range->frames_seen++;
  update_edges(range);
}

void td_range_require_frames(const td_range *range, td_heap *heap) {
  if (range->wish.frame_count == 0 || range->frames_seen > range->wish.first_frame) return;
  if (range->frames_seen == 0) td_fail(heap, TD_CODE_ARGUMENT, "the trace has no frame marks");
  td_fail(heap, TD_CODE_ARGUMENT, "there is no frame %u; the trace has frames 0 to %u",
          range->wish.first_frame, (uint32_t)range->frames_seen - 1);
}

bool td_is_main_frame_set(const td_tables *tables, td_string name) {
  return td_bytes_equal(td_tables_string(tables, name), TD_LITERAL("Frame"));
}

td_mark_kind td_mark_kind_of(const td_batch *batch, uint32_t index) {
  if (!td_batch_has_frame_mark(batch, index)) return TD_NO_MARK;
  return td_is_main_frame_set(batch->tables, batch->name[index]) ? TD_MAIN_MARK : TD_OTHER_MARK;
}
