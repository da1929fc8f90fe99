/* Finds the format of an input from its first bytes. */
#ifndef TD_DECODER_SNIFFING_H
#define TD_DECODER_SNIFFING_H

#include "formats/format.h"

/* All zeros is the start of an input. */
typedef struct td_sniffing {
  size_t head_size;  /* That the formats have seen. */
  uint64_t refusals; /* A bit for each that has said no. */
} td_sniffing;

/* Returns NULL if it waits for more of the input, and fails if that has no format. `only` may be NULL. */
const td_format *td_sniff_input(td_sniffing *sniffing, td_input *input, const td_format *only, td_heap *heap);

#endif
