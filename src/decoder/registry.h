/* The formats that the decoder knows. */
#ifndef TD_DECODER_REGISTRY_H
#define TD_DECODER_REGISTRY_H

#include "formats/format.h"

/* Ends with NULL. Their order decides nothing, unless two sniffers give the same answer. */
extern const td_format *const td_formats[];

/* Fails, listing the known names, if there is no such format. */
const td_format *td_format_named(td_heap *heap, const char *name);

/* All titles, as "A, B or C". */
const char *td_format_titles(td_heap *heap);

#endif
