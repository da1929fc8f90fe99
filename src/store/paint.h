/* Draws rows of the timeline. Each becomes a strip one pixel high, which the page stretches to the row's
 * height; so painting costs the same however many events there are. */
#ifndef TD_STORE_PAINT_H
#define TD_STORE_PAINT_H

#include "store/colors.h"
#include "store/timeline.h"

typedef struct td_viewport {
  int64_t start;
  double start_fraction; /* Of a nanosecond. */
  double pixels_per_ns;
  uint32_t width;
  uint32_t mark_width;     /* Of an instant, in pixels. */
  uint32_t label_width;    /* The least that is worth a label. */
  const uint32_t *palette; /* TD_PALETTE_SIZE colours, as bytes in the order red, green, blue, alpha. */
} td_viewport;

/* Lanes from `depth` on, painted over each other. */
typedef struct td_paint_row {
  uint32_t shelf;
  uint32_t depth;
  uint32_t lane_count;
} td_paint_row;

/* Fills `strip` with a colour for each pixel, or 0 where nothing is. For a counter a pixel is instead its
 * lowest value in the low 16 bits and its highest in the high 16, from 1 to 65535 over the series' range.
 *
 * Adds to `labels`, as elements of a JSON array, `[row, left, right, colour, dur, name]` for each wide item.
 */
void td_timeline_paint(const td_timeline *timeline, const td_viewport *view, td_paint_row row,
                       uint32_t row_number, uint32_t *strip, td_buffer *labels);

/* The colour of a name, which is the same in every trace. */
uint32_t td_palette_index(const td_tables *tables, td_string name);

#endif
