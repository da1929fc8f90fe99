#include "model/ids.h"

static const char *const id_keys[] = {"id", "id2", "scope"};

bool td_is_id_field(const td_arg *arg) {
  for (size_t i = 0; arg->is_field && i < TD_COUNT(id_keys); i++) {
    if (td_bytes_equal(arg->key, td_bytes_of(id_keys[i]))) return true;
  }
  return false;
}

static uint64_t hash_field(td_bytes args, const char *key, bool *is_local) {
  td_arg arg;
  if (!td_args_find_field(&args, key, &arg)) return 0;
  if (arg.type == TD_ARG_OBJECT && td_args_next(&args, &arg)) {
    *is_local = !td_bytes_equal(arg.key, TD_LITERAL("global"));
  }
  if (arg.type == TD_ARG_TEXT || arg.type == TD_ARG_NUMBER) return td_hash_bytes(arg.text);
  bool is_number = arg.type == TD_ARG_INT || arg.type == TD_ARG_UINT || arg.type == TD_ARG_DOUBLE;
  return is_number ? td_hash_word(1, (uint64_t)arg.integer) : 0;
}

uint64_t td_hash_id(const td_tables *tables, uint32_t track, td_bytes args) {
  bool is_local = false;
  uint64_t hash = td_hash_word(0, tables->tracks.at[track].recording);
  for (size_t i = 0; i < TD_COUNT(id_keys); i++)
    hash = td_hash_word(hash, hash_field(args, id_keys[i], &is_local));
  return is_local ? td_hash_word(hash, td_tables_recorded_process(tables, track)) : hash;
}

uint64_t td_hash_field(td_bytes args, const char *key) {
  bool is_local;
  return hash_field(args, key, &is_local);
}
