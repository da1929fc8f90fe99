/* tracedrop decodes profiler traces as a stream. Start with decoder.h.
 *
 * The library does no I/O and has no global state. Objects are independent of each other, and each may be
 * used by one thread at a time. Later releases may add members to structs and values to enums, so
 * initialise options with {0} or with designated initialisers. */
#ifndef TRACEDROP_TRACEDROP_H
#define TRACEDROP_TRACEDROP_H

#include <tracedrop/args.h>
#include <tracedrop/batch.h>
#include <tracedrop/common.h>
#include <tracedrop/decoder.h>
#include <tracedrop/filter.h>
#include <tracedrop/writer.h>

#endif
