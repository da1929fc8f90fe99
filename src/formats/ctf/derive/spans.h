/* Keeps the spans that have begun, and turns each into a slice when it ends. */
#ifndef TD_FORMATS_CTF_DERIVE_SPANS_H
#define TD_FORMATS_CTF_DERIVE_SPANS_H

#include "formats/ctf/derive/rules.h"
#include "formats/ctf/derive/threads.h"

/* Args of up to this size need no allocation, and are copied whole: a buffer's padding has room for them. */
#define CTF_SHORT_ARGS_BYTES 64

typedef struct ctf_span {
  /* The key. An end closes the latest open span that has the same. */
  uint64_t kind;
  uint64_t values;
  int64_t start;
  uint64_t serial;
  uint64_t trace;     /* The identity of the one that has its begin. */
  ctf_thread *thread; /* NULL in a free entry. */
  const ctf_rule *rule;
  td_string name;
  bool holds_name;   /* Otherwise it is pinned. */
  bool is_on_stack;  /* Of its thread. It leaves early if a span around it ends. */
  bool shares_start; /* With the span that began before it on its track. */
  bool has_end_field;
  uint8_t row_flags;
  uint32_t below; /* The next outer span with the same key, or the next free entry; plus 1. */
  uint32_t outer; /* The next one on the stack, plus 1. */
  uint32_t args_size;
  uint8_t *long_args;
  uint8_t short_args[CTF_SHORT_ARGS_BYTES];
} ctf_span;

typedef struct ctf_delayed_slice {
  td_row row;
  uint64_t serial;
  size_t args_start;
  size_t args_size;
} ctf_delayed_slice;

typedef struct ctf_spans {
  td_heap *heap;
  td_sink *sink;
  ctf_threads *threads;
  TD_VECTOR(ctf_span) pool;
  uint32_t first_free; /* Plus 1. */
  td_map innermost; /* From a key to the index plus 2. A key that has no open span keeps a 1 for a while. */
  size_t open_count;
  size_t long_bytes;
  uint64_t serial;
  size_t next_to_finish;

  /* Of two slices with the same extent the outer has to come first, so one that may be the inner waits. */
  TD_VECTOR(ctf_delayed_slice) delayed; /* The last to begin comes first. */
  td_buffer delayed_args;
  int64_t delayed_end;
} ctf_spans;

/* For both of these, `args_start` and `args_size` say where the event's fields lie in the sink's args. */

/* The caller then sets `trace`, `name`, `holds_name` and `has_end_field`. */
ctf_span *td_ctf_span_begin(ctf_spans *spans, uint64_t kind, uint64_t values, const ctf_rule *rule,
                            ctf_thread *thread, int64_t time, size_t args_start, size_t args_size);

/* Returns false if no span with this key is open. */
bool td_ctf_span_end(ctf_spans *spans, uint64_t kind, uint64_t values, int64_t time, size_t args_start,
                     size_t args_size);

/* Gives an open span more args, in place of any with the same keys. */
void td_ctf_span_amend(ctf_spans *spans, ctf_span *span, td_bytes args);

/* Ends a trace's open spans, but for those whose end seems to be lost. Returns false if the batch filled up
 * first. */
bool td_ctf_spans_finish(ctf_spans *spans, uint64_t trace, int64_t end, int64_t end_of_loss);

#endif
