/* Turns the operations on each lock into spans of waiting for it and of holding it. */
#include "formats/tracy/reader.h"

enum {
  NAME_AT = 4,
  LOCATION_AT = 7,
  IS_VALID_AT = 10,
  ANNOUNCED_AT = 11,
  TERMINATED_AT = 19,
  LOCK_SIZE = 27
};
enum { USER_AT = 10, OPERATION_AT = 11, EVENT_SIZE = 12 };
/* The same three follow for shared access. */
enum { WAIT, OBTAIN, RELEASE, OPERATION_COUNT };

static void read_lock(tracy_reader *reader, const uint8_t *record) {
  static const char *const prefixes[] = {"Wait: ", "Hold: ", "Shared wait: ", "Shared hold: "};
  tracy_lock *lock = &reader->lock;
  td_bytes name = td_tracy_indexed(reader, tracy_load_u24(record + NAME_AT));
  /* A lock that was never announced has no location. */
  td_label label =
      record[IS_VALID_AT] ? tracy_label(reader, td_load_u16(record + LOCATION_AT)) : (td_label){0};
  for (size_t state = 0; state < TRACY_LOCK_STATES; state++) {
    td_bytes from_location = label.name ? td_tables_string(&reader->sink->tables, label.name) : TRACY_UNKNOWN;
    lock->names[state] =
        td_tracy_join(reader, td_bytes_of(prefixes[state]), name.data ? name : from_location);
  }
  reader->label = (td_label){.cat = td_sink_pinned(reader->sink, TD_LITERAL("lock")), .site = label.site};
  lock->id = td_load_u32(record);
  int64_t terminated = td_clamp_time(td_load_i64(record + TERMINATED_AT));
  lock->end = terminated > 0 ? terminated : reader->last_time;
  lock->users.count = 0;
  lock->last_holder = 0;
  reader->time = td_clamp_time(td_load_i64(record + ANNOUNCED_AT));
}

static void read_user(tracy_reader *reader, const uint8_t *tid) {
  if (reader->lock.users.count > UINT8_MAX) return; /* No operation can name it. */
  TD_PUSH(reader->heap, &reader->lock.users,
          (tracy_lock_user){.track = td_tracy_thread(reader, td_load_u64(tid))});
}

static void end_span(tracy_reader *reader, tracy_lock_user *user, size_t state, int64_t time, uint8_t flags) {
  if (user->depth[state] == 0) return;
  user->depth[state] = 0;
  td_row row = {.flags = flags,
                .track = user->track,
                .name = reader->lock.names[state],
                .cat = reader->label.cat,
                .site = reader->label.site,
                .ts = user->since[state]};
  td_args_int(td_sink_args(reader->sink), TD_KEY("lock"), reader->lock.id);
  td_tracy_add_span(reader, row, time);
}

static void enter(tracy_lock_user *user, size_t state, int64_t time) {
  if (user->depth[state]++ == 0) user->since[state] = time;
}

static void read_operation(tracy_reader *reader, const uint8_t *record) {
  tracy_lock *lock = &reader->lock;
  int64_t time = td_tracy_advance_time(reader, record);
  if (record[USER_AT] >= lock->users.count || record[OPERATION_AT] >= 2 * OPERATION_COUNT)
    td_tracy_fail(reader, "an operation or its thread is unknown");
  tracy_lock_user *user = &lock->users.at[record[USER_AT]];
  bool is_shared = record[OPERATION_AT] >= OPERATION_COUNT;
  size_t wait = is_shared ? TRACY_SHARED_WAIT : TRACY_WAIT;
  size_t hold = is_shared ? TRACY_SHARED_HOLD : TRACY_HOLD;
  switch (record[OPERATION_AT] % OPERATION_COUNT) {
    case WAIT:
      enter(user, wait, time);
      break;
    case OBTAIN:
      end_span(reader, user, wait, time, 0);
      enter(user, hold, time);
      if (!is_shared) lock->last_holder = record[USER_AT];
      break;
    default:
      /* One thread may release what another has obtained. */
      if (!is_shared && user->depth[hold] == 0) user = &lock->users.at[lock->last_holder];
      if (user->depth[hold] == 0) {
        td_sink_lose(reader->sink, TD_LOSS_UNPAIRED, TD_STRAY_ENDS, 1);
      } else if (user->depth[hold] > 1) {
        user->depth[hold]--;
      } else {
        end_span(reader, user, hold, time, 0);
      }
      break;
  }
}

static bool end_open_spans(tracy_reader *reader) {
  tracy_lock *lock = &reader->lock;
  for (size_t i = 0; i < lock->users.count * TRACY_LOCK_STATES; i++)
    end_span(reader, &lock->users.at[i / TRACY_LOCK_STATES], i % TRACY_LOCK_STATES, lock->end,
             TD_ROW_UNFINISHED);
  return true;
}

const tracy_step td_tracy_locks[] = {LIST(READ(LOCK_SIZE, read_lock), LIST(READ(8, read_user)),
                                          LIST(READ(EVENT_SIZE, read_operation)), RUN(end_open_spans)),
                                     END};
