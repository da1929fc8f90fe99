/* The slices that a scope chooses, one by one and with all that is known of them. */
#ifndef TD_QUERY_LISTING_H
#define TD_QUERY_LISTING_H

#include "query/scope.h"

typedef struct td_listing td_listing;

td_listing *td_listing_new(td_heap *heap, td_scope *scope);

/* Each task gives the next ones, a slice before its children, or `null` when there are no more. */
bool td_listing_step(td_listing *listing, td_buffer *reply);

#endif
