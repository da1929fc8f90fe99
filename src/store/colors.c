#include "store/colors.h"

#include "model/args.h"

/* The Trace Event Format's reserved colour names, by what they stand for. */
static uint32_t named_color(td_bytes name) {
  enum {
    GREEN = 0x6fbf73,
    YELLOW = 0xe6c74c,
    ORANGE = 0xf0954a,
    RED = 0xe0605a,
    BLUE = 0x6ea3e0,
    PURPLE = 0xb58ad8,
    GREY = 0xb4b8bf
  };
  static const struct {
    const char *ending;
    uint32_t rgb;
  } meanings[] = {{"good", GREEN},     {"running", GREEN}, {"passed", GREEN},   {"load", GREEN},
                  {"bad", ORANGE},     {"iowait", ORANGE}, {"terrible", RED},   {"failed", RED},
                  {"animation", RED},  {"runnable", BLUE}, {"response", BLUE},  {"uninterruptible", PURPLE},
                  {"yellow", YELLOW},  {"idle", YELLOW},   {"startup", YELLOW}, {"olive", 0x8f9140},
                  {"grey", GREY},      {"sleeping", GREY}, {"unknown", GREY},   {"work", GREY},
                  {"black", 0x303030}, {"white", 0xf4f4f4}};
  for (size_t i = 0; i < TD_COUNT(meanings); i++) {
    if (td_ends_with(name, td_bytes_of(meanings[i].ending))) return meanings[i].rgb;
  }
  return TD_NO_COLOR;
}

uint32_t td_own_color(const td_tables *tables, const td_detail *detail) {
  td_bytes args = td_detail_args(detail);
  if (args.size > 0) {
    uint32_t rgb = td_args_find_color(args);
    td_arg name;
    if (rgb == TD_NO_COLOR && td_args_find_field(&args, "cname", &name) && name.type == TD_ARG_TEXT)
      rgb = named_color(name.text);
    if (rgb != TD_NO_COLOR) return rgb;
  }
  const td_site *site = &tables->sites.at[detail->label.site];
  return site->has_stock_color ? TD_NO_COLOR : site->color;
}
