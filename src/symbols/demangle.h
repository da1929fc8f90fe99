/* The names of C++ and Rust functions, as their source has them. */
#ifndef TD_SYMBOLS_DEMANGLE_H
#define TD_SYMBOLS_DEMANGLE_H

#include "base/buffer.h"

/* The C++ demanglers recurse as deep as a name is long. */
#define TD_MAX_MANGLED_BYTES 4096
/* Both schemes can refer back, so a short name can stand for one of any length. */
#define TD_MAX_DEMANGLED_BYTES 65536

/* Gives `name` itself if it is not mangled, not valid or too long. Otherwise the result is in `scratch`. */
td_bytes td_demangle(td_buffer *scratch, td_bytes name);

/* These append to `out`, or return false. */
bool td_demangle_cxx(td_buffer *out, td_bytes name);
bool td_demangle_rust_v0(td_buffer *out, td_bytes name);
bool td_demangle_rust_legacy(td_buffer *out, td_bytes name);

#endif
