/* Types that the decoder and the writers share. */
#ifndef TRACEDROP_COMMON_H
#define TRACEDROP_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A view of bytes that someone else owns. Text is UTF-8 and has no terminator. */
typedef struct td_bytes {
  const uint8_t *data;
  size_t size;
} td_bytes;

typedef enum td_status {
  TD_NEED_INPUT, /* All that was given is used up. */
  TD_OUTPUT,     /* Take the output, which may be empty, and call again. */
  TD_DONE,       /* There will be no more output. */
  TD_FAILED      /* The object has an error to tell, and every later call fails too. */
} td_status;

typedef enum td_code {
  TD_CODE_NOTICE,         /* Only in warnings: nothing is broken, but the result needs a remark. */
  TD_CODE_EMPTY,          /* The input has no bytes. */
  TD_CODE_UNKNOWN_FORMAT, /* The input is not a trace that this library reads. */
  TD_CODE_VERSION,        /* The format is known, and this version of it is not. */
  TD_CODE_DAMAGED,        /* The input is cut short or corrupt. */
  TD_CODE_LIMIT,          /* The input goes past one of the documented limits. */
  TD_CODE_OUT_OF_MEMORY,
  TD_CODE_ARGUMENT,  /* The caller passed something wrong. */
  TD_CODE_SPAN_RULES /* The span rules are not valid. */
} td_code;

#define TD_NO_OFFSET (-1)

/* An error or a warning. Its strings live as long as the object that reported it. */
typedef struct td_problem {
  td_code code;
  const char *file;    /* The input's path; "" when no single input is at fault. */
  int64_t offset;      /* In bytes, after decompression; or TD_NO_OFFSET. */
  const char *message; /* The cause in words. It can quote the trace, control characters included. */
} td_problem;

/* A stable name for the code, such as "unknown-format". */
const char *td_code_name(td_code code);

/* Where an object gets its memory. With `resize` left NULL, it uses realloc and free. */
typedef struct td_allocator {
  /* Acts as realloc, and as free when `size` is 0. */
  void *(*resize)(void *context, void *memory, size_t size);
  void *context;
} td_allocator;

#ifdef __cplusplus
}
#endif

#endif
