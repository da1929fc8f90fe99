/* Calls the toolchain's C++ demangler. None has a limit on its output, so it is left by a jump where it can
 * be. */
#include <setjmp.h>
#include <stdlib.h>

#include "symbols/demangle.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): the names are the toolchain's. */
#ifdef TD_GNU_DEMANGLER

/* Weak, so that a program which links without libsupc++ still does, and keeps the mangled names. */
__attribute__((weak)) int __gcclibcxx_demangle_callback(const char *name,
                                                        void (*take)(const char *, size_t, void *),
                                                        void *context);

typedef struct output {
  td_buffer *buffer;
  jmp_buf too_long;
} output;

static void take_piece(const char *text, size_t size, void *context) {
  output *to = context;
  if (to->buffer->size + size > TD_MAX_DEMANGLED_BYTES) longjmp(to->too_long, 1);
  td_buffer_add(to->buffer, (td_bytes){(const uint8_t *)text, size});
}

static bool demangle(td_buffer *out, const char *name) {
  output to = {.buffer = out};
  if (!__gcclibcxx_demangle_callback) return false;
  if (setjmp(to.too_long)) return false;
  return __gcclibcxx_demangle_callback(name, take_piece, &to) == 0;
}

#elif defined(TD_ABI_DEMANGLER)

char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

#ifdef __EMSCRIPTEN__
/* The module is linked with --wrap=realloc, by which the output grows. It has one thread. */
static jmp_buf *too_long;

void *__real_realloc(void *memory, size_t size);

void *__wrap_realloc(void *memory, size_t size) {
  if (!too_long || size <= (size_t)4 * TD_MAX_DEMANGLED_BYTES) return __real_realloc(memory, size);
  free(memory);
  longjmp(*too_long, 1);
}

static char *call_demangler(const char *name) {
  jmp_buf exit;
  char *volatile text = NULL;
  too_long = &exit;
  if (!setjmp(exit)) text = __cxa_demangle(name, NULL, NULL, NULL);
  too_long = NULL;
  return text;
}
#else
static char *call_demangler(const char *name) {
  return __cxa_demangle(name, NULL, NULL, NULL);
}
#endif

static bool demangle(td_buffer *out, const char *name) {
  td_buffer_room(out, TD_MAX_DEMANGLED_BYTES); /* So that nothing fails while the text is held. */
  char *text = call_demangler(name);
  bool fits = text && strlen(text) <= TD_MAX_DEMANGLED_BYTES;
  if (fits) td_buffer_add(out, td_bytes_of(text));
  free(text);
  return fits;
}

#else

static bool demangle(td_buffer *out, const char *name) {
  (void)out;
  (void)name;
  return false;
}

#endif
/* NOLINTEND(bugprone-reserved-identifier) */

bool td_demangle_cxx(td_buffer *out, td_bytes name) {
  char terminated[TD_MAX_MANGLED_BYTES + 1];
  if (name.size > TD_MAX_MANGLED_BYTES) return false;
  *td_copy((uint8_t *)terminated, name) = 0;
  return demangle(out, terminated);
}
