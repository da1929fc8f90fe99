/* JSON has slices in any order, as pairs or whole, and some that overlap. TD_ORDER_NESTED has to nest them.
 */
#include <string.h>
#include <tracedrop/decoder.h>

#include "c/check.h"

static const char trace[] =
    "[{\"ph\":\"X\",\"name\":\"leaf\",\"pid\":1,\"tid\":\"io\",\"ts\":3,\"dur\":1},"
    "{\"ph\":\"E\",\"pid\":1,\"tid\":\"io\",\"ts\":6},"
    "{\"ph\":\"X\",\"name\":\"across\",\"pid\":1,\"tid\":\"io\",\"ts\":8,\"dur\":5},"
    "{\"ph\":\"B\",\"name\":\"pair\",\"pid\":1,\"tid\":\"io\",\"ts\":2},"
    "{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":1,\"tid\":\"io\",\"args\":{\"name\":\"reader\"}},"
    "{\"ph\":\"X\",\"name\":\"root\",\"pid\":1,\"tid\":\"io\",\"ts\":1,\"dur\":9}]";

/* Adds "track/depth name duration;" for each slice that ends. A spill track has a "+" behind its base's name.
 */
static void describe(const td_batch *batch, char *text, size_t room) {
  for (uint32_t i = 0; i < batch->length; i++) {
    if (batch->ph[i] != 'E') continue;
    uint32_t base = td_batch_track(batch, batch->track[i])->base;
    td_bytes track = td_batch_string(batch, td_batch_track(batch, base)->name);
    td_bytes name = td_batch_string(batch, batch->name[i]);
    size_t size = strlen(text);
    snprintf(text + size, room - size, "%.*s%s/%d %.*s %d;", (int)track.size, (const char *)track.data,
             base == batch->track[i] ? "" : "+", batch->depth[i], (int)name.size, (const char *)name.data,
             (int)(batch->dur[i] / 1000));
  }
}

int main(void) {
  td_decoder *decoder = td_decoder_new(&(td_decoder_options){.order = TD_ORDER_NESTED});
  td_bytes chunk = {(const uint8_t *)trace, sizeof trace - 1};
  char text[256] = "";
  while (td_decoder_push(decoder, 0, &chunk) == TD_OUTPUT)
    describe(td_decoder_batch(decoder), text, sizeof text);
  while (td_decoder_end(decoder, 0) == TD_OUTPUT) describe(td_decoder_batch(decoder), text, sizeof text);
  CHECK(!td_decoder_error(decoder));
  CHECK(strcmp(text, "reader/2 leaf 1;reader/1 pair 4;reader+/0 across 5;reader/0 root 9;") == 0);
  td_decoder_free(decoder);
  return 0;
}
