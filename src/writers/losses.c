#include "writers/losses.h"

#include "base/decimal.h"
#include "base/utf8.h"
#include "writers/track_ids.h"

#define MAX_NAMED_MEMBERS 5

static td_omission loss_of(const td_batch *batch, uint32_t index) {
  switch (batch->ph[index]) {
    case 'C':
      return TD_LOST_COUNTER;
    case 'i':
    case 'I':
      return TD_LOST_INSTANT;
    case 's':
    case 't':
    case 'f':
      return TD_LOST_FLOW;
    case 'M':
      return td_named_by(batch, index) == TD_NAMES_NOTHING ? TD_LOST_METADATA : TD_LOST_TRACK_NAME;
    default:
      return TD_LOST_EVENT;
  }
}

void td_lose_row(td_omissions *losses, const td_batch *batch, uint32_t index) {
  losses->counts[loss_of(batch, index)]++;
}

void td_lose_weights(td_omissions *losses, const td_batch *batch) {
  for (uint32_t i = 0; i < batch->sample_count; i++)
    losses->counts[TD_LOST_WEIGHT] += batch->samples[i].weight != (double)batch->samples[i].dur;
  const td_tables *tables = batch->tables;
  for (uint32_t i = 0; tables->paths.count > 1 && i < batch->length; i++) {
    losses->counts[TD_LOST_SAMPLING] += (batch->ph[i] == 'X' || batch->ph[i] == 'B') &&
                                        tables->traits.at[batch->track[i]].sampled &&
                                        !td_tables_recording_of(tables, batch->track[i])->counts_samples;
  }
}

void td_lose_nesting(td_omissions *losses, const td_batch *batch) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < batch->length; i++) count += (batch->flags[i] & TD_ROW_STEPS_BACK) != 0;
  losses->counts[TD_LOST_NESTING] += count;
}

void td_lose_member(td_omissions *losses, td_bytes name) {
  uint64_t earlier = losses->counts[TD_LOST_MEMBER]++;
  if (earlier > MAX_NAMED_MEMBERS) return;
  td_buffer_add(&losses->member_names, td_bytes_of(earlier ? ", " : " ("));
  td_utf8_repair(&losses->member_names, earlier < MAX_NAMED_MEMBERS ? name : TD_LITERAL("..."));
}

/* In `wording`, # is the count and ~ the plural's ending. */
static void add_count(td_buffer *text, const char *wording, uint64_t count) {
  for (; *wording; wording++) {
    uint8_t *to = td_buffer_room(text, TD_NUMBER_ROOM);
    *to = *wording == '~' ? 's' : (uint8_t)*wording;
    td_buffer_commit(text,
                     *wording == '#' ? td_format_uint(to, count) : to + (*wording != '~' || count != 1));
  }
}

const char *td_omissions_describe(const td_omissions *losses, td_heap *heap, const char *format) {
  static const char *const wordings[TD_OMISSION_KINDS] = {
      [TD_LOST_COUNTER] = "# counter value~",
      [TD_LOST_INSTANT] = "# instant~",
      [TD_LOST_FLOW] = "# flow event~",
      [TD_LOST_ASYNC_SPAN] = "# async span~",
      [TD_LOST_EVENT] = "# event~ of other kinds",
      [TD_LOST_METADATA] = "# metadata record~",
      [TD_LOST_TRACK_NAME] = "# track name~",
      [TD_LOST_CATEGORY] = "the category of # slice~",
      [TD_LOST_NAME_END] = "the end of # name~ over 255 bytes",
      [TD_LOST_NAME_CHARACTERS] = "semicolons or control characters in the name of # slice~",
      [TD_LOST_ARGS_END] = "args past 255 bytes in # slice~",
      [TD_LOST_LATE_ARGS] = "args that came after the begin of # slice~",
      [TD_LOST_TIME] = "the true value of # negative or backward time~",
      [TD_LOST_NESTING] = "the nesting of # slice~ at a backward step of the clock",
      [TD_LOST_FRACTION] = "the fraction of # value~",
      [TD_LOST_WEIGHT] = "the value of # sample~, other than the time taken",
      [TD_LOST_SAMPLING] = "what keeps # sampled frame~ out of the time in slices",
      [TD_LOST_MEMBER] = "# top-level member~"};
  td_buffer text = {.heap = heap};
  for (size_t kind = 0; kind < TD_OMISSION_KINDS; kind++) {
    if (losses->counts[kind] == 0) continue;
    bool is_first = text.size == 0;
    if (is_first) td_buffer_add(&text, td_bytes_of(format));
    td_buffer_add(&text, td_bytes_of(is_first ? " output cannot hold everything; left out: " : ", "));
    add_count(&text, wordings[kind], losses->counts[kind]);
  }
  if (text.size == 0) return NULL;
  td_buffer_add(&text, td_buffer_bytes(&losses->member_names));
  td_buffer_add(&text, losses->member_names.size > 0 ? TD_LITERAL(")\0") : TD_LITERAL("\0"));
  return (const char *)text.data;
}
