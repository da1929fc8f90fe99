/* Answers the profiler's queries. Events carry only keys, and it asks for what each one stands for. */
#include "base/decimal.h"
#include "base/utf8.h"
#include "replay/state.h"

enum { QUERY_SIZE = 13 };

/* For a key that was never sent. It is what Tracy shows until it has an answer. */
#define UNKNOWN TD_LITERAL("???")

static void add_text(td_replay *replay, uint8_t type, uint64_t key, td_bytes text, td_bytes suffix) {
  text = td_utf8_truncate(text, TD_REPLAY_MAX_TEXT - suffix.size);
  uint8_t *to = td_store_u64(td_replay_start_message(replay, type), key);
  td_buffer_commit(&replay->messages, td_store_u16(to, (uint16_t)(text.size + suffix.size)));
  td_buffer_add(&replay->messages, text);
  td_buffer_add(&replay->messages, suffix);
}

static void add_string(td_replay *replay, uint8_t type, uint64_t key, td_string string) {
  add_text(replay, type, key, string ? td_tables_string(replay->tables, string) : UNKNOWN, (td_bytes){0});
}

static void add_location(td_replay *replay, uint64_t key) {
  td_replay_location location = {0};
  if (key - 1 < replay->locations.count) location = replay->locations.at[key - 1];
  uint8_t *to = td_store_u64(td_replay_start_message(replay, replay->protocol->source_location), 0);
  to = td_store_u32(td_store_u64(td_store_u64(to, location.name), location.file), location.line);
  td_buffer_commit(&replay->messages, td_replay_store_color(to, location.color));
}

static const td_track *base_of(const td_replay *replay, uint32_t track) {
  return &replay->tables->tracks.at[replay->tables->tracks.at[track].base];
}

/* A thread with no name is called by its id in the trace, and a spill track by its base and a number. */
static void add_thread_name(td_replay *replay, uint32_t track) {
  const td_replay_thread *thread = &replay->threads.at[track];
  const td_track *base = base_of(replay, track);
  uint8_t digits[TD_NUMBER_ROOM];
  td_bytes name = TD_LITERAL("(no thread)");
  if (base->name || base->tid.text) {
    name = td_tables_string(replay->tables, base->name ? base->name : base->tid.text);
  } else if (base->tid.present) {
    name = td_bytes_between(digits, td_format_int(digits, base->tid.number));
  }
  uint8_t suffix[TD_NUMBER_ROOM + 3] = " (";
  uint8_t *end = suffix;
  if (thread->spill_number) {
    end = td_format_uint(suffix + 2, thread->spill_number + 1);
    *end++ = ')';
  }
  add_text(replay, replay->protocol->thread_name, thread->tid, name, td_bytes_between(suffix, end));
}

/* Tracy asks only once, and a name can come late in a trace. So the answer waits until there is one. */
static void owe_thread_name(td_replay *replay, uint64_t tid) {
  uint32_t found = td_map_get(&replay->track_by_tid, tid, 0);
  if (!found) {
    add_string(replay, replay->protocol->thread_name, tid, 0);
  } else if (!replay->threads.at[found - 1].is_name_owed) {
    replay->threads.at[found - 1].is_name_owed = true;
    TD_PUSH(replay->heap, &replay->owed_names, found - 1);
  }
}

static void add_owed_names(td_replay *replay) {
  size_t kept = 0;
  for (size_t i = 0; i < replay->owed_names.count; i++) {
    uint32_t track = replay->owed_names.at[i];
    if (td_replay_full(replay) || !(replay->has_ended || base_of(replay, track)->name)) {
      replay->owed_names.at[kept++] = track;
    } else {
      replay->threads.at[track].is_name_owed = false;
      add_thread_name(replay, track);
    }
  }
  replay->owed_names.count = kept;
}

static void refuse_source_code(td_replay *replay, uint64_t id) {
  uint8_t *to = td_replay_start_message(replay, replay->protocol->no_source_code);
  if (replay->protocol->number >= TD_PROTOCOL_SOURCE_CODE_IDS) to = td_store_u32(to, (uint32_t)id);
  td_buffer_commit(&replay->messages, to);
}

static void answer(td_replay *replay, uint8_t query, uint64_t key) {
  const td_protocol *protocol = replay->protocol;
  if (query == TD_ASK_FOR_STRING) {
    add_string(replay, protocol->string, key,
               td_map_get(&replay->known_strings, key, 0) ? (td_string)key : 0);
  } else if (query == TD_ASK_FOR_THREAD_NAME) {
    owe_thread_name(replay, key);
  } else if (query == TD_ASK_FOR_LOCATION) {
    add_location(replay, key);
  } else if (query == TD_ASK_FOR_PLOT_NAME) {
    add_string(replay, protocol->plot_name, key, 0);
  } else if (query == TD_ASK_FOR_FRAME_NAME) {
    uint64_t set = key - TD_REPLAY_FRAME_KEYS;
    add_string(replay, protocol->frame_name, key,
               set < replay->frame_sets.count ? replay->frame_sets.at[set].name : 0);
  } else if (query == TD_ASK_FOR_SYMBOL_CODE) {
    td_buffer_add_byte(&replay->messages, protocol->no_symbol_code);
  } else if (query == protocol->ask_for_source_code) {
    refuse_source_code(replay, key);
  } else if (query == protocol->ask_for_source_code + 1 || query == protocol->ask_for_source_code + 2) {
    td_buffer_add_byte(&replay->messages, protocol->acknowledge);
  } else if (query == TD_ASK_TO_TERMINATE || query == protocol->ask_to_disconnect) {
    replay->status = TD_REPLAY_OVER;
  } else {
    replay->status = TD_REPLAY_RUBBISH;
  }
}

void td_replay_add_answers(td_replay *replay) {
  while (replay->queries.size - replay->queries_taken >= QUERY_SIZE && replay->status == TD_REPLAY_IDLE &&
         !td_replay_full(replay)) {
    const uint8_t *query = replay->queries.data + replay->queries_taken;
    replay->queries_taken += QUERY_SIZE;
    answer(replay, query[0], td_load_u64(query + 1));
  }
  add_owed_names(replay);
}
