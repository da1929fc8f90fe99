#include "base/heap.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/bytes.h"

/* Precedes each allocation, and links it into the ring of its heap. */
typedef struct block {
  _Alignas(max_align_t) struct block *previous;
  struct block *next;
  size_t size;
} block;

struct td_heap {
  block ring;
  td_heap *root;
  td_heap *parent;
  td_heap *first_child;
  td_heap *next_sibling;

  /* Used in the root only. */
  td_allocator allocator;
  size_t used;
  jmp_buf *escape;
  td_problem failure;
  char message[TD_MESSAGE_SIZE];
};

static void *resize_with_libc(void *context, void *memory, size_t size) {
  (void)context;
  if (size > 0) return realloc(memory, size);
  free(memory);
  return NULL;
}

td_heap *td_heap_new(const td_allocator *allocator) {
  td_allocator chosen = allocator && allocator->resize ? *allocator : (td_allocator){resize_with_libc, NULL};
  td_heap *heap = chosen.resize(chosen.context, NULL, sizeof *heap);
  if (heap) *heap = (td_heap){.ring = {&heap->ring, &heap->ring, 0}, .root = heap, .allocator = chosen};
  return heap;
}

td_heap *td_heap_child(td_heap *parent) {
  td_heap *child = td_heap_new(&parent->root->allocator);
  if (!child) td_fail_out_of_memory(parent);
  child->root = parent->root;
  child->parent = parent;
  child->next_sibling = parent->first_child;
  parent->first_child = child;
  return child;
}

void td_heap_destroy(td_heap *heap) {
  if (!heap) return;
  for (td_heap *child = heap->first_child, *next; child; child = next) {
    next = child->next_sibling;
    td_heap_destroy(child);
  }
  for (block *at = heap->ring.next, *next; at != &heap->ring; at = next) {
    next = at->next;
    td_free(heap, at + 1);
  }
  if (heap->parent) {
    td_heap **link = &heap->parent->first_child;
    while (*link != heap) link = &(*link)->next_sibling;
    *link = heap->next_sibling;
  }
  heap->allocator.resize(heap->allocator.context, heap, 0);
}

size_t td_heap_used(const td_heap *heap) {
  return heap->root->used;
}

void *td_try_resize(td_heap *heap, void *memory, size_t size) {
  if (size > SIZE_MAX / 2) return NULL;
  block *old = memory ? (block *)memory - 1 : NULL;
  block links = old ? *old : (block){&heap->ring, heap->ring.next, 0};
  block *moved = heap->allocator.resize(heap->allocator.context, old, sizeof(block) + size);
  if (!moved) return NULL;
  *moved = (block){links.previous, links.next, sizeof(block) + size};
  links.previous->next = moved;
  links.next->previous = moved;
  heap->root->used += moved->size - links.size;
  return moved + 1;
}

void *td_try_alloc(td_heap *heap, size_t size) {
  void *memory = td_try_resize(heap, NULL, size);
  return memory ? memset(memory, 0, size) : NULL;
}

void *td_resize(td_heap *heap, void *memory, size_t count, size_t size) {
  void *moved = size > 0 && count > SIZE_MAX / size ? NULL : td_try_resize(heap, memory, count * size);
  if (!moved) td_fail_out_of_memory(heap);
  return moved;
}

void *td_alloc(td_heap *heap, size_t count, size_t size) {
  return memset(td_resize(heap, NULL, count, size), 0, count * size);
}

void td_free(td_heap *heap, void *memory) {
  if (!memory) return;
  block *freed = (block *)memory - 1;
  freed->previous->next = freed->next;
  freed->next->previous = freed->previous;
  heap->root->used -= freed->size;
  heap->allocator.resize(heap->allocator.context, freed, 0);
}

char *td_duplicate(td_heap *heap, td_bytes text) {
  uint8_t *copy = td_resize(heap, NULL, text.size + 1, 1);
  *td_copy(copy, text) = 0;
  return (char *)copy;
}

bool td_guard(td_heap *heap, void (*work)(void *context), void *context) {
  td_heap *const root = heap->root;
  jmp_buf *const outer = root->escape;
  jmp_buf escape;
  if (setjmp(escape)) {
    root->escape = outer;
    return false;
  }
  root->escape = &escape;
  work(context);
  root->escape = outer;
  return true;
}

const td_problem *td_heap_failure(const td_heap *heap) {
  return &heap->root->failure;
}

void td_raise(td_heap *heap, td_problem problem) {
  td_heap *root = heap->root;
  if (problem.message != root->message) snprintf(root->message, sizeof root->message, "%s", problem.message);
  root->failure = problem;
  root->failure.message = root->message;
  if (!root->escape) abort(); /* The caller has used a heap outside its guard. */
  longjmp(*root->escape, 1);
}

void td_fail(td_heap *heap, td_code code, const char *format, ...) {
  char message[TD_MESSAGE_SIZE];
  va_list values;
  va_start(values, format);
  vsnprintf(message, sizeof message, format, values);
  va_end(values);
  td_raise(heap, (td_problem){code, "", TD_NO_OFFSET, message});
}

void td_fail_out_of_memory(td_heap *heap) {
  td_fail(heap, TD_CODE_OUT_OF_MEMORY, "out of memory");
}
