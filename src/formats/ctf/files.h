/* Tells by their paths which inputs make up CTF traces. A trace is a folder with a file called `metadata`. */
#ifndef TD_FORMATS_CTF_FILES_H
#define TD_FORMATS_CTF_FILES_H

#include "formats/format.h"

typedef enum ctf_file_kind {
  CTF_FILE_FOREIGN,
  CTF_FILE_METADATA,
  CTF_FILE_STREAM,
  CTF_FILE_UNNEEDED /* An index, or what a file manager has left. */
} ctf_file_kind;

typedef struct ctf_file {
  ctf_file_kind kind;
  uint32_t trace; /* Traces are numbered in the order of their metadata files. */
} ctf_file;

typedef struct ctf_files {
  ctf_file *by_input;
  uint32_t trace_count;
  uint32_t stream_count;
} ctf_files;

ctf_files td_ctf_sort_files(td_heap *heap, const td_input_set *set);

#endif
