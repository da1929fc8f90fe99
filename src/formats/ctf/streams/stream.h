/* Reads one stream file: its packets, and each event as far as its time, so that streams can be merged. */
#ifndef TD_FORMATS_CTF_STREAMS_STREAM_H
#define TD_FORMATS_CTF_STREAMS_STREAM_H

#include "formats/ctf/program/machine.h"
#include "formats/format.h"

/* A folder with a `metadata` file. */
typedef struct ctf_trace {
  td_input *metadata;
  const ctf_schema *schema; /* NULL if the metadata could not be read. */
  uint64_t identity;        /* The same for the chunks and snapshots of one recording. */
  uint32_t recording;       /* The first trace of its recording. */
  td_string host;
  bool is_kernel;
  bool has_pid; /* All of it is from one process. */
  int64_t pid;
} ctf_trace;

typedef struct ctf_packet {
  uint32_t roles; /* Those that its header and context have. */
  uint64_t content_bits;
  uint64_t total_bits;
  uint64_t stream_id;
  uint64_t sequence;
  uint64_t discarded;
  uint8_t sequence_bits;
  uint8_t discarded_bits;
  int64_t begin_time;
  int64_t end_time;
  td_string name; /* Held. */
  td_buffer args; /* The fields that each of its events shows. */
} ctf_packet;

typedef enum ctf_stage {
  CTF_AT_PACKET,
  CTF_AT_HEADER,
  CTF_AT_PADDING,
  CTF_AT_ZEROS, /* The unused end of a buffer that was dumped whole. */
  CTF_AT_BODY,  /* `time` is known, so it waits for its turn. */
  CTF_AT_END
} ctf_stage;

typedef struct ctf_stream {
  ctf_machine machine;
  td_input *input;
  const ctf_trace *trace;
  ctf_stage stage;
  const ctf_stream_class *class;
  ctf_packet packet;
  bool starts_packet;
  bool has_event_times;
  uint64_t plain_cycles; /* Fewer cycles than this are nanoseconds from `clock_zero`. */
  int64_t clock_zero;

  ctf_event_class *event; /* NULL in a packet without events. */
  int64_t time;
  int64_t last_event_time;
  uint64_t event_start;
  uint64_t event_count;
  int64_t zeros_end; /* The offset of a byte ahead that is known not to be 0. */

  struct ctf_lane *lane;
  bool is_in_copy; /* Another file had the same packet first. */

  /* For those who derive events. */
  struct ctf_cpu *cpu;
  struct ctf_thread *last_thread;
} ctf_stream;

void td_ctf_stream_init(ctf_stream *stream, td_heap *heap, td_buffer *scratch);

/* On damage the next two warn, and go to CTF_AT_END. */

/* Reads on to CTF_AT_BODY or CTF_AT_END. Returns false if it needs more input. */
bool td_ctf_stream_advance(ctf_stream *stream);

typedef enum ctf_body { CTF_BODY_READ, CTF_BODY_WAITS, CTF_BODY_DAMAGED } ctf_body;

/* Goes on at `op`, which may be NULL, with the body that began at `start`. */
ctf_body td_ctf_stream_resume_body(ctf_stream *stream, const ctf_op *op, uint64_t start);

TD_INLINE bool ctf_packet_has(const ctf_packet *packet, ctf_role role) {
  return packet->roles & CTF_BIT(role);
}

/* Nanoseconds from the clock's origin, rounded down. */
int64_t td_ctf_clock_time(const ctf_clock *clock, uint64_t cycles);

#endif
