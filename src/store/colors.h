/* The colours that a trace asks for. */
#ifndef TD_STORE_COLORS_H
#define TD_STORE_COLORS_H

#include "model/details.h"

/* 0xRRGGBB from the event's "color" arg, its "cname" or its site; or TD_NO_COLOR. */
uint32_t td_own_color(const td_tables *tables, const td_detail *detail);

#endif
