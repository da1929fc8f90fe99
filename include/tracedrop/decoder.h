/* Turns the bytes of a trace, pushed in chunks of any size, into batches of events.
 *
 *   td_decoder *decoder = td_decoder_new(NULL);
 *   while ((size = fread(buffer, 1, sizeof buffer, file)) > 0) {
 *     td_bytes chunk = {buffer, size};
 *     while (td_decoder_push(decoder, 0, &chunk) == TD_OUTPUT) use(td_decoder_batch(decoder));
 *   }
 *   while (td_decoder_end(decoder, 0) == TD_OUTPUT) use(td_decoder_batch(decoder));
 *   if (td_decoder_error(decoder)) puts(td_decoder_error(decoder)->message);
 *   td_decoder_free(decoder);
 *
 * How the bytes are split never changes the events. Damaged input gives every whole event and a warning;
 * it is an error only when no event is whole. */
#ifndef TRACEDROP_DECODER_H
#define TRACEDROP_DECODER_H

#include <tracedrop/batch.h>
#include <tracedrop/filter.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum td_order {
  /* Records as the Trace Event Format has them. A slice is one 'X' row, given once its end is known. */
  TD_ORDER_WHOLE,
  /* Every slice, async ones too, is a 'B' row and an 'E' row with its depth, properly nested on their
   * track. Both have its name and site. The 'E' row has its `dur` and all of its args, the 'B' row those
   * known at the begin. Formats that record nesting stream in file order, with any backward steps of their
   * clock; only a childless slice that lies wholly after the end of its parent comes behind that. The slices
   * of the others are held, and follow sorted at the end, track after track. */
  TD_ORDER_NESTED
} td_order;

typedef struct td_decoder td_decoder;

/* A program, a library, a debug file, a copy of /proc/kallsyms or a JIT compiler's perf-PID.map. Only the
 * parts that are needed are touched, so map a large file into memory. */
typedef struct td_symbol_file {
  const char *path;
  td_bytes contents; /* They have to outlast the decoder. */
} td_symbol_file;

/* The decoder copies what it needs of these. */
typedef struct td_decoder_options {
  const char *format;       /* Accept only this format, such as "spall". NULL: any. */
  const char *const *paths; /* The trace's files, with '/' between folders. */
  uint32_t path_count;      /* 0: one input without a name. */
  td_order order;
  td_bytes spans; /* Span rules for CTF, as JSON text. */
  td_allocator allocator;
  const td_filter *filter;  /* NULL: every event. */
  bool is_survey;           /* Give no events, and only learn what `filter` needs. See filter.h. */
  const td_decoder *survey; /* One that is done, for the same options and inputs; or NULL. */
  const char *value;        /* What samples are weighed by: one of td_info's `values`. NULL: the default. */
  bool aligns_starts;       /* Several recordings all start at 0. It needs a survey. */
  const td_symbol_file *symbols; /* They name the trace's addresses. */
  uint32_t symbol_count;
} td_decoder_options;

/* What one run of a profiler wrote, in one file or several. */
typedef struct td_recording {
  const char *const *paths;
  uint32_t path_count;
  const char *format;
  const char *version; /* Of the format; "" where it has none. */
  int64_t origin_ns;   /* The time on its own clock at which `ts` is 0. */
  td_bytes metadata;   /* Facts from its header. Read them with args.h. */
} td_recording;

typedef enum td_loss_kind {
  TD_LOSS_UNREADABLE, /* Events that are damaged. */
  TD_LOSS_UNPAIRED,   /* Ends whose begin is not in the trace. */
  TD_LOSS_UNSHOWN     /* Data that is sound, and that tracedrop does not show. */
} td_loss_kind;

/* Something that the input holds, and the events do not. */
typedef struct td_loss {
  td_loss_kind kind;
  const char *name; /* In the plural, such as "context switches". */
  uint64_t count;
} td_loss;

/* What an answer can be about: "time" in slices, the number of "samples", or a value of the file's own. */
typedef struct td_value {
  const char *name;
  const char *unit; /* "nanoseconds", "bytes", "count", or the file's own word. */
} td_value;

/* A module with addresses that a further symbol file would name. */
typedef struct td_missing_symbols {
  const char *path;     /* As the trace has it. */
  const char *build_id; /* In hexadecimal; "" where the trace has none. */
  const char *needs;    /* What to give, in words. */
  double share;         /* From 0 to 1: of the samples by their innermost frame, or of the traced calls. */
} td_missing_symbols;

/* What is known of the trace so far. It is final after TD_DONE. The first four members describe the first
 * recording. */
typedef struct td_info {
  const char *format;  /* NULL until it is known. */
  const char *version; /* Of the format; "" where it has none. */
  int64_t origin_ns;   /* The time on the file's own clock at which `ts` is 0. */
  td_bytes metadata;   /* Facts from the file's header. Read them with args.h. */
  const td_problem *warnings;
  uint32_t warning_count;
  const td_recording *recordings;
  uint32_t recording_count;
  const td_loss *losses;
  uint32_t loss_count;
  const td_value *values;
  uint32_t value_count;
  td_value value;                            /* The one that was chosen. */
  const td_missing_symbols *missing_symbols; /* The largest share first. */
  uint32_t missing_symbol_count;
} td_info;

/* `options` may be NULL. Returns NULL only when out of memory; wrong options make the first call fail. */
td_decoder *td_decoder_new(const td_decoder_options *options);
void td_decoder_free(td_decoder *decoder);

#define TD_NO_INPUT UINT32_MAX

/* The index of the input that the decoder needs more of, or TD_NO_INPUT once it is done or has failed.
 * Ask at the start and after TD_NEED_INPUT. Bytes pushed to another input are held until their turn. */
uint32_t td_decoder_wants(const td_decoder *decoder);

/* Decodes from the front of `chunk` and advances it. After TD_OUTPUT, call again with what is left, even
 * if that is nothing. TD_DONE means that the rest of the input is not needed. */
td_status td_decoder_push(td_decoder *decoder, uint32_t input, td_bytes *chunk);

/* Says that `input` has no more bytes, and decodes on. After TD_OUTPUT, call again. */
td_status td_decoder_end(td_decoder *decoder, uint32_t input);

/* The same as pushing, without a copy: write up to `size` bytes to the space that td_decoder_reserve gives
 * (NULL on failure), commit those written, and call td_decoder_next until it stops giving TD_OUTPUT. */
uint8_t *td_decoder_reserve(td_decoder *decoder, uint32_t input, size_t size);
void td_decoder_commit(td_decoder *decoder, uint32_t input, size_t size);
td_status td_decoder_next(td_decoder *decoder);

/* The batch after TD_OUTPUT. It and all that it refers to are valid until the decoder decodes again. */
const td_batch *td_decoder_batch(const td_decoder *decoder);

/* Valid until the decoder decodes again. */
const td_info *td_decoder_info(const td_decoder *decoder);

/* NULL unless the decoder has failed. */
const td_problem *td_decoder_error(const td_decoder *decoder);

#ifdef __cplusplus
}
#endif

#endif
