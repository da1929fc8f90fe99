/* Reads Perfetto's packets.
 *
 * Each packet belongs to a sequence, which is one writer and mostly one thread. A sequence names texts by ids
 * that its earlier packets have interned, and can count time from its last packet. So once packets are lost,
 * those that need its state are skipped until it starts afresh. */
#ifndef TD_FORMATS_PERFETTO_READER_H
#define TD_FORMATS_PERFETTO_READER_H

#include "formats/perfetto/clocks.h"
#include "formats/perfetto/trace.h"
#include "syntax/protobuf.h"

#define PF_VARINT(number) TD_PB_TAG(number, TD_PB_VARINT)
#define PF_FIXED64(number) TD_PB_TAG(number, TD_PB_FIXED64)
#define PF_COUNTED(number) TD_PB_TAG(number, TD_PB_COUNTED)

typedef enum pf_table_kind {
  PF_CATEGORIES,
  PF_EVENT_NAMES,
  PF_ARG_NAMES,
  PF_ARG_VALUES,
  PF_LOG_BODIES,
  PF_FUNCTION_NAMES,
  PF_PATH_PARTS,
  PF_LOCATIONS,
  /* From here on, entries are kept as their messages. */
  PF_BUILD_IDS,
  PF_FRAMES,
  PF_STACKS,
  PF_MAPPINGS,
  PF_TABLE_COUNT
} pf_table_kind;

typedef struct pf_entry {
  bool is_present;
  td_string text;     /* Held. Of a location, its file. */
  td_string function; /* Held. */
  uint32_t line;
  uint32_t offset; /* Into the sequence's `messages`. */
  uint32_t size;
  uint32_t meaning; /* Once it has been used: the site, frame, stack or mapping that it stands for, plus 1. */
} pf_entry;

/* Ids mostly count up from 1, and are then indexes into `dense`. */
typedef struct pf_table {
  TD_VECTOR(pf_entry) dense;
  TD_VECTOR(pf_entry) sparse;
} pf_table;

/* What an incremental counter has added up to. */
typedef struct pf_sum {
  uint64_t integer;
  double real;
} pf_sum;

/* Perfetto reads no more than this many extra counters of each type. */
#define PF_MAX_EXTRAS 8

typedef struct pf_list {
  uint64_t at[PF_MAX_EXTRAS];
  uint32_t count;
} pf_list;

enum { PF_INTEGERS, PF_DOUBLES };

typedef struct pf_defaults {
  pf_clock *clock;
  uint64_t track;
  pf_list extra_tracks[2];
  /* While the trace has had this many descriptors: the stack of that track if its events need not wait, or
   * NULL; and whether the first extra track is a built-in counter. */
  uint32_t checked_at;
  td_stack *stack;
  bool starts_with_built_in;
} pf_defaults;

typedef struct pf_sequence {
  uint32_t id;
  bool is_valid;
  bool has_packets;
  bool has_legacy_deltas;
  uint64_t gap_count; /* The reader's, when it last read a packet of this sequence. */
  pf_defaults defaults;
  pf_thread *thread;     /* For events that name no track. */
  uint64_t reference_us; /* What legacy deltas add to. */
  pf_table tables[PF_TABLE_COUNT];
  td_map sparse_by_id; /* From a table and an id to the index plus 1. */
  td_buffer messages;
  TD_VECTOR(pf_sum) sums;
  td_map sum_by_track;
} pf_sequence;

typedef struct pf_profile pf_profile;

/* Fields with higher numbers are counted together. */
#define PF_COUNTED_FIELDS 512

typedef struct pf_reader {
  td_heap *heap;
  td_sink *sink;
  pf_trace *trace;
  pf_clocks clocks;
  TD_VECTOR(pf_sequence *) sequences;
  td_map sequence_by_id;
  uint64_t gap_count;    /* Of the stretches of the file that were skipped as damaged. */
  pf_sequence *sequence; /* That of the current packet. */

  bool has_time; /* The current packet has one, on the trace's clock. */
  int64_t ts;

  bool has_machine;
  uint64_t machine;
  int64_t started; /* When tracing did; older kernel events are left over from before. */
  bool keeps_early_events;
  TD_VECTOR(td_bytes) comms; /* Those of the current bundle. */
  pf_profile *profile;
  uint64_t unshown_packets[PF_COUNTED_FIELDS];
  uint64_t unshown_kernel_events[PF_COUNTED_FIELDS];
} pf_reader;

/* The functions that read a message return false if it is damaged. */

/* packet.c */

typedef enum pf_outcome { PF_READ, PF_READ_IN_PART, PF_NO_PACKET, PF_DEFLATED, PF_IN_ZSTD } pf_outcome;

/* For the last two outcomes, `compressed` is set. */
pf_outcome td_pf_read_packet(pf_reader *reader, td_bytes packet, td_bytes *compressed);

/* unshown.c */

/* Whether a packet's field only tells about the recording. */
bool td_pf_is_bookkeeping(uint32_t field);
void td_pf_report_unshown(const pf_reader *reader);

/* sequences.c */

pf_sequence *td_pf_sequence(pf_reader *reader, uint32_t id);
void td_pf_clear_sequence(pf_reader *reader, pf_sequence *sequence);

/* Makes the current sequence invalid if its times count from a packet that damage may have taken. */
void td_pf_mind_gaps(pf_reader *reader);

bool td_pf_read_defaults(pf_reader *reader, td_bytes message);
bool td_pf_read_interned(pf_reader *reader, td_bytes message);
pf_entry *td_pf_find_sparse(const pf_sequence *sequence, pf_table_kind kind, uint64_t id);
pf_sum *td_pf_sum(pf_reader *reader, const pf_track *counter);

/* Appends a repeated field in either of its forms. */
void td_pf_add_to_list(pf_list *list, const td_pb_field *field, bool is_fixed);

/* NULL if the sequence has none of that id. */
TD_INLINE pf_entry *pf_find(const pf_sequence *sequence, pf_table_kind kind, uint64_t id) {
  const pf_table *table = &sequence->tables[kind];
  if (id < table->dense.count && table->dense.at[id].is_present) return &table->dense.at[id];
  return td_pf_find_sparse(sequence, kind, id);
}

/* 0 if the sequence has none of that id. */
TD_INLINE td_string pf_text(const pf_sequence *sequence, pf_table_kind kind, uint64_t id) {
  const pf_entry *entry = pf_find(sequence, kind, id);
  return entry ? entry->text : 0;
}

/* descriptors.c */

bool td_pf_read_track(pf_reader *reader, td_bytes message);
pf_process *td_pf_read_process(pf_reader *reader, td_bytes message); /* These two give NULL for damage. */
pf_thread *td_pf_read_thread(pf_reader *reader, td_bytes message);
bool td_pf_read_process_tree(pf_reader *reader, td_bytes message);

/* track_event.c and legacy.c */

bool td_pf_read_track_event(pf_reader *reader, td_bytes message);

/* Completes an event that has its label, its args and any track of its own, by its legacy part. Leaves the
 * phase 0 where there is nothing to add. */
bool td_pf_read_legacy(pf_reader *reader, td_bytes message, pf_event *event);

/* annotations.c. These append to td_sink_args. */

bool td_pf_read_annotation(pf_reader *reader, td_bytes message);
bool td_pf_read_posted_task(pf_reader *reader, td_bytes message);
bool td_pf_read_log_message(pf_reader *reader, td_bytes message);

/* Reads a source location whose texts are not held. */
bool td_pf_read_location(pf_reader *reader, td_bytes message, pf_entry *location);

/* Gives the site, and appends the function. */
uint32_t td_pf_use_location(pf_reader *reader, pf_entry *location);

/* ftrace.c */

bool td_pf_read_bundle(pf_reader *reader, td_bytes message);

/* samples.c */

bool td_pf_read_sample(pf_reader *reader, td_bytes message);
bool td_pf_read_sample_defaults(pf_reader *reader, td_bytes message);
bool td_pf_read_symbols(pf_reader *reader, td_bytes message);
void td_pf_bind_samples(pf_reader *reader);

#endif
