/* The formats that the decoder knows. */
#ifndef TD_DECODER_REGISTRY_H
#define TD_DECODER_REGISTRY_H

#include "formats/format.h"

/* Ends with NULL. No two have the same signature, so their order does not matter. */
extern const td_format *const td_formats[];

/* Fails, listing the known names, if there is no such format. */
const td_format *td_format_named(td_heap *heap, const char *name);

/* The format that starts with these bytes, or NULL. */
const td_format *td_format_sniff(td_bytes head);

#endif
