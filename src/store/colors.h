/* The colours that a trace asks for, and those of threads. */
#ifndef TD_STORE_COLORS_H
#define TD_STORE_COLORS_H

#include "model/details.h"

#define TD_PALETTE_SIZE 32

TD_INLINE uint32_t td_thread_palette_index(uint32_t track) {
  return (uint32_t)(td_hash_word(0, track) >> 32) % TD_PALETTE_SIZE;
}

/* 0xRRGGBB from the event's "color" arg, its "cname" or its site; or TD_NO_COLOR. */
uint32_t td_own_color(const td_tables *tables, const td_detail *detail);

#endif
