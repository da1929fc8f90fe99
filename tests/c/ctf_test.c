/* TD_ROW_IN_SPAN, which only the C API and the viewer can see. */
#include <string.h>
#include <tracedrop/tracedrop.h>

#include "check.h"

static const char metadata[] =
    "typealias integer { size = 8; } := u8; trace { byte_order = le; };"
    "stream { event.header := struct { u8 id; }; };"
    "event { name = tick; id = 0; }; event { name = a_begin; id = 1; }; event { name = a_end; id = 2; };"
    "event { name = thread_switched_in; id = 3; fields := struct { u8 thread_id; }; };";

int main(void) {
  static const char *const paths[] = {"metadata", "stream"};
  static const uint8_t events[] = {3, 7, 2, 1, 0, 2, 2};
  td_bytes files[] = {{(const uint8_t *)metadata, sizeof metadata - 1}, {events, sizeof events}};
  td_decoder *decoder = td_decoder_new(&(td_decoder_options){.paths = paths, .path_count = 2});
  char marks[16] = "";
  size_t count = 0;
  for (uint32_t input; (input = td_decoder_wants(decoder)) != TD_NO_INPUT;) {
    td_bytes *rest = &files[input];
    td_status status =
        rest->size > 0 ? td_decoder_push(decoder, input, rest) : td_decoder_end(decoder, input);
    for (; status == TD_OUTPUT; status = td_decoder_next(decoder)) {
      const td_batch *batch = td_decoder_batch(decoder);
      for (uint32_t i = 0; i < batch->length && count + 1 < sizeof marks; i++) {
        if (batch->ph[i] == 'i') marks[count++] = batch->flags[i] & TD_ROW_IN_SPAN ? 'y' : 'n';
      }
    }
  }
  CHECK(!td_decoder_error(decoder));
  CHECK(strcmp(marks, "ynynyn") == 0); /* An end without a begin stays in view. */
  td_decoder_free(decoder);
  return 0;
}
