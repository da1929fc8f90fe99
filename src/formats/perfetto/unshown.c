/* The names of the packets and kernel events that are only counted. */
#include "formats/perfetto/reader.h"

typedef struct field_names {
  uint16_t first;
  uint16_t last;
  const char *name;
} field_names;

static const field_names packets[] = {{4, 4, "maps of inodes"},
                                      {7, 7, "system statistics"},
                                      {9, 9, "process statistics"},
                                      {37, 37, "heap profiles"},
                                      {38, 38, "battery counters"},
                                      {39, 39, "packets of Android's log"},
                                      {40, 40, "power rail readings"},
                                      {46, 46, "triggers"},
                                      {52, 52, "GPU counters"},
                                      {53, 53, "GPU render stages"},
                                      {54, 54, "packets of Chrome's stack samples"},
                                      {56, 56, "Java heap graphs"},
                                      {57, 57, "graphics frame events"},
                                      {62, 63, "Vulkan events and GPU logs"},
                                      {64, 64, "deobfuscation maps"},
                                      {65, 65, "Vulkan events and GPU logs"},
                                      {68, 68, "memory maps"},
                                      {71, 71, "GPU memory totals"},
                                      {73, 73, "memory dumps"},
                                      {74, 75, "heap profiles"},
                                      {76, 76, "frame timeline events"},
                                      {84, 84, "statsd atoms"},
                                      {88, 88, "network packets"},
                                      {92, 92, "network packets"},
                                      {95, 95, "bundles of ETW events"},
                                      {99, 103, "V8 code events"},
                                      {117, 118, "generic kernel events"},
                                      {135, 135, "generic stack samples"}};

static const field_names kernel_events[] = {{12, 12, "CPU frequency limits"},
                                            {13, 13, "CPU idle states"},
                                            {14, 16, "clock events"},
                                            {18, 18, "reasons for blocking"},
                                            {21, 23, "interrupts"},
                                            {24, 26, "soft interrupts"},
                                            {36, 37, "interrupts"},
                                            {45, 45, "block device events"},
                                            {46, 49, "memory reclaim events"},
                                            {50, 55, "binder events"},
                                            {56, 59, "work queue events"},
                                            {113, 113, "suspend events"},
                                            {115, 133, "block device events"},
                                            {134, 234, "ext4 events"},
                                            {237, 242, "process lifetime events"}};

bool td_pf_is_bookkeeping(uint32_t field) {
  static const uint8_t fields[] = {5, 33, 35, 36, 45, 47, 51, 67, 72, 89, 90, 124, 126};
  return field <= UINT8_MAX && memchr(fields, (int)field, sizeof fields);
}

static void report(td_sink *sink, const uint64_t *counts, const field_names *names, size_t name_count,
                   const char *others) {
  for (unsigned field = 0; field < PF_COUNTED_FIELDS; field++) {
    const char *name = others;
    for (size_t i = 0; counts[field] && i < name_count; i++) {
      if (field >= names[i].first && field <= names[i].last) name = names[i].name;
    }
    td_sink_lose(sink, TD_LOSS_UNSHOWN, name, counts[field]);
  }
}

void td_pf_report_unshown(const pf_reader *reader) {
  report(reader->sink, reader->unshown_packets, packets, TD_COUNT(packets), "packets of other kinds");
  report(reader->sink, reader->unshown_kernel_events, kernel_events, TD_COUNT(kernel_events),
         "kernel events of other kinds");
}
