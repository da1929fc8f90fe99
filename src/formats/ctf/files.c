#include "formats/ctf/files.h"

#include "base/paths.h"
#include "formats/ctf/text.h"

static ctf_file_kind kind_by_name(const char *path) {
  td_bytes name = td_base_name(td_bytes_of(path));
  const char *forks = strstr(path, "__MACOSX/");
  if (name.data[0] == '.' || td_ends_with(name, TD_LITERAL(".idx")) ||
      (forks && (forks == path || forks[-1] == '/')))
    return CTF_FILE_UNNEEDED;
  return td_ctf_equals(name, "metadata") ? CTF_FILE_METADATA : CTF_FILE_FOREIGN;
}

static uint64_t folder_of(const td_input *input) {
  td_bytes path = td_bytes_of(input->path);
  path.size -= td_base_name(path).size;
  while (td_starts_with(path, TD_LITERAL("./"))) td_bytes_advance(&path, 2);
  return td_ctf_hash(0, path);
}

ctf_files td_ctf_sort_files(td_heap *heap, const td_input_set *set) {
  ctf_files files = {.by_input = td_alloc(heap, set->count, sizeof(ctf_file))};
  td_map trace_by_folder = {.heap = heap};
  for (uint32_t i = 0; i < set->count; i++) {
    ctf_file *file = &files.by_input[i];
    file->kind = kind_by_name(set->inputs[i].path);
    if (file->kind != CTF_FILE_METADATA) continue;
    file->trace = files.trace_count++;
    td_map_set(&trace_by_folder, folder_of(&set->inputs[i]), 0, files.trace_count);
  }
  for (uint32_t i = 0; i < set->count; i++) {
    uint32_t found = td_map_get(&trace_by_folder, folder_of(&set->inputs[i]), 0);
    if (!found || files.by_input[i].kind != CTF_FILE_FOREIGN) continue;
    files.by_input[i] = (ctf_file){CTF_FILE_STREAM, found - 1};
    files.stream_count++;
  }
  /* Zephyr and barectf keep their metadata with the sources, apart from what was recorded. */
  bool is_apart = files.trace_count == 1 && files.stream_count == 0;
  for (uint32_t i = 0; is_apart && i < set->count; i++) {
    if (files.by_input[i].kind != CTF_FILE_FOREIGN) continue;
    files.by_input[i].kind = CTF_FILE_STREAM;
    files.stream_count++;
  }
  td_map_release(&trace_by_folder);
  return files;
}
