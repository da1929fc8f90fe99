/* Memory, and the way out when something fails.
 *
 * Every allocation belongs to a heap, and destroying the heap frees it. That makes it safe to leave any
 * depth of calls at once: td_fail jumps to the innermost td_guard. So td_alloc never returns NULL, and
 * code below a guard needs neither error returns nor destructors. Each public function is a guard. */
#ifndef TD_BASE_HEAP_H
#define TD_BASE_HEAP_H

#include <stdarg.h>
#include <tracedrop/common.h>

#include "base/compiler.h"

#define TD_MESSAGE_SIZE 512

typedef struct td_heap td_heap;

/* Returns NULL when out of memory. `allocator` may be NULL. */
td_heap *td_heap_new(const td_allocator *allocator);

/* A heap that can be destroyed before its parent, and otherwise goes with it. The two share their guards,
 * their failure and their count of bytes. */
td_heap *td_heap_child(td_heap *parent);

void td_heap_destroy(td_heap *heap);

/* The bytes allocated now, over the whole family of heaps. */
size_t td_heap_used(const td_heap *heap);

void *td_alloc(td_heap *heap, size_t count, size_t size); /* Filled with zeros. */
void *td_resize(td_heap *heap, void *memory, size_t count, size_t size);
void td_free(td_heap *heap, void *memory);
char *td_duplicate(td_heap *heap, td_bytes text); /* Adds a NUL. */

#define TD_NEW(heap, type) ((type *)td_alloc(heap, 1, sizeof(type)))

/* For callers outside a guard, and for other libraries: NULL when out of memory. */
void *td_try_alloc(td_heap *heap, size_t size);
void *td_try_resize(td_heap *heap, void *memory, size_t size);

/* Runs `work`. Returns false if it was left through td_fail. */
bool td_guard(td_heap *heap, void (*work)(void *context), void *context);

/* Why the last guard failed. The next failure overwrites it. */
const td_problem *td_heap_failure(const td_heap *heap);

TD_PRINTF(3) _Noreturn void td_fail(td_heap *heap, td_code code, const char *format, ...);
_Noreturn void td_fail_out_of_memory(td_heap *heap);

/* Fails with a problem that is already worded, such as one caught by an inner guard. */
_Noreturn void td_raise(td_heap *heap, td_problem problem);

#endif
