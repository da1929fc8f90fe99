#include "query/listing.h"

#include "base/json_text.h"
#include "query/walk.h"
#include "store/inspect.h"

struct td_listing {
  td_walk walk;
};

td_listing *td_listing_new(td_heap *heap, td_scope *scope) {
  td_listing *listing = TD_NEW(heap, td_listing);
  listing->walk.heap = heap;
  listing->walk.scope = scope;
  return listing;
}

bool td_listing_step(td_listing *listing, td_buffer *reply) {
  td_walk *walk = &listing->walk;
  if (!td_walk_on(walk)) {
    TD_PUT(reply, "null");
    return true;
  }
  td_buffer_add_byte(reply, '[');
  for (uint32_t i = 0; walk->run.kind != TD_RUN_OF_FRAMES && i < walk->run.length; i++) {
    const td_visit *visit = &walk->run.visits[i];
    if (!td_visit_is_chosen(walk, visit)) continue;
    td_json_comma(reply);
    td_timeline_describe(walk->scope->timeline,
                         (td_place){walk->next_shelf - 1, visit->depth - 1, visit->index}, TD_DESCRIBE_ITSELF,
                         reply);
  }
  td_buffer_add_byte(reply, ']');
  return true;
}
