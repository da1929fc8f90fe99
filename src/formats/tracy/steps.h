/* The body has no tags and no lengths, so all of it has to be walked. Each section is written down as a list
 * of steps, which tracy.c runs; it can pause between any two. */
#ifndef TD_FORMATS_TRACY_STEPS_H
#define TD_FORMATS_TRACY_STEPS_H

#include "base/bytes.h"

typedef struct tracy_reader tracy_reader;

/* Several steps work with the reader's `count`, which a READ may set too. */
typedef enum tracy_op {
  TRACY_END,          /* Of a TRACY_REPEAT, or of the section. */
  TRACY_READ,         /* Passes `value` bytes to `read`, if there is one. */
  TRACY_READ_COUNTED, /* Passes `count` bytes to `read`. */
  TRACY_COUNT,        /* Sets `count` from an integer of `value` bytes. */
  TRACY_TIMES,        /* Sets `count` to `value`. */
  TRACY_SINCE,        /* Sets `count` to 1 if the file's version is at least `value`, and else to 0. */
  TRACY_BEFORE,       /* The opposite. */
  TRACY_REPEAT,    /* Runs the steps up to its TRACY_END `count` times. They have to take at least a byte. */
  TRACY_SKIP_EACH, /* Steps over `count` times `value` bytes. */
  TRACY_LOSE,      /* Notes that `count` things called `loss` give no events. */
  TRACY_RUN /* Calls `run` until that returns true. It may give up for a full sink or a short window. */
} tracy_op;

typedef struct tracy_step {
  tracy_op op;
  uint32_t value;
  union {
    void (*read)(tracy_reader *reader, const uint8_t *record);
    bool (*run)(tracy_reader *reader);
    const char *loss;
  };
} tracy_step;

#define TRACY_STEP(op, value) \
  {                           \
    op, value, {              \
      NULL                    \
    }                         \
  }

#define END TRACY_STEP(TRACY_END, 0)
#define READ(size, function) \
  {                          \
    TRACY_READ, size, {      \
      function               \
    }                        \
  }
#define RUN(function)   \
  {                     \
    TRACY_RUN, 0, {     \
      .run = (function) \
    }                   \
  }
#define READ_COUNTED(function) \
  {                            \
    TRACY_READ_COUNTED, 0, {   \
      function                 \
    }                          \
  }
#define LOSE(name)   \
  {                  \
    TRACY_LOSE, 0, { \
      .loss = (name) \
    }                \
  }
#define COUNT(size) TRACY_STEP(TRACY_COUNT, size)
#define SKIP(size) READ(size, NULL)
#define SKIP_EACH(size) TRACY_STEP(TRACY_SKIP_EACH, size)
#define REPEAT(...) TRACY_STEP(TRACY_REPEAT, 0), __VA_ARGS__, END
#define TIMES(count, ...) TRACY_STEP(TRACY_TIMES, count), REPEAT(__VA_ARGS__)
#define IF(version, ...) TRACY_STEP(TRACY_SINCE, version), REPEAT(__VA_ARGS__)
#define UNLESS(version, ...) TRACY_STEP(TRACY_BEFORE, version), REPEAT(__VA_ARGS__)

/* Lists and texts start with a 64-bit count. */
#define LIST(...) COUNT(8), REPEAT(__VA_ARGS__)
#define SKIP_LIST(size) COUNT(8), SKIP_EACH(size)
#define TEXT(function) COUNT(8), READ_COUNTED(function)
#define LOSE_LIST(name, size) COUNT(8), LOSE(name), SKIP_EACH(size)

#endif
