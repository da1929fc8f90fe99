#include "formats/vmprof/header.h"

enum { INTERPRETER_MARKER = 4, HEADER_MARKER = 5, LEADING_WORDS = 5 };

static uint64_t word_at(td_bytes head, const vmprof_header *header, size_t index) {
  return td_vmprof_load(head.data + index * header->word_size, header->word_size, header->is_big_endian);
}

/* The file starts with the words 0, 3, 0, the period and a flag. */
static bool read_words(td_bytes head, vmprof_header *header) {
  for (unsigned layout = 0; layout < 4; layout++) {
    header->word_size = layout < 2 ? 4 : 8;
    header->is_big_endian = layout % 2;
    if (head.size < LEADING_WORDS * (size_t)header->word_size) return false;
    if (word_at(head, header, 0) != 0 || word_at(head, header, 1) != 3 || word_at(head, header, 2) != 0)
      continue;
    header->period_us = word_at(head, header, 3);
    bool is_64_bit_windows = layout == 0 && word_at(head, header, 4) == 1;
    header->address_size = is_64_bit_windows ? 8 : header->word_size;
    return true;
  }
  return false;
}

static uint8_t implied_mode(const vmprof_header *header) {
  bool is_tagged = header->version == 2 || (header->version > 2 && strcmp(header->interpreter, "pypy") == 0);
  uint8_t mode = header->mode | (is_tagged ? VMPROF_TAGGED : 0) | (header->version == 3 ? VMPROF_MEMORY : 0);
  return mode & VMPROF_TAGGED ? mode & (uint8_t)~VMPROF_LINES : mode;
}

bool td_vmprof_read_header(td_bytes head, vmprof_header *header) {
  *header = (vmprof_header){0};
  if (!read_words(head, header)) return false;
  /* CPU profiles of gperftools start with the same words, so what follows has to fit as well. */
  size_t at = LEADING_WORDS * (size_t)header->word_size;
  if (at == head.size) return true;
  uint8_t marker = head.data[at++];
  if (marker == HEADER_MARKER) {
    if (head.size < at + 2) return true;
    if (head.data[at] != 0) return false;
    header->version = head.data[at + 1]; /* Big-endian in every file. */
    at += 2;
    if (header->version > VMPROF_LAST_VERSION) return true;
    if (header->version >= 4 && at < head.size) header->mode = head.data[at++];
  } else if (marker != INTERPRETER_MARKER) {
    return false;
  }
  if (at == head.size) return true;
  size_t length = head.data[at++];
  for (size_t i = 0; i < length; i++, at++) {
    if (at == head.size) return true;
    if (head.data[at] < ' ' || head.data[at] > '~') return false;
    header->interpreter[i] = (char)head.data[at];
  }
  header->mode = implied_mode(header);
  header->size = at;
  return length > 0;
}
