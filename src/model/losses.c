#include "model/losses.h"

#include "base/decimal.h"
#include "base/utf8.h"

/* A name can come from the file, which could have one for each event. */
#define MAX_NAMES 100

static td_loss *find(const td_losses *losses, td_loss_kind kind, const char *name) {
  for (size_t i = 0; i < losses->list.count; i++) {
    if (losses->list.at[i].kind == kind && strcmp(losses->list.at[i].name, name) == 0)
      return &losses->list.at[i];
  }
  return NULL;
}

void td_losses_add(td_losses *losses, td_loss_kind kind, const char *name, uint64_t count) {
  if (count == 0) return;
  td_loss *loss = find(losses, kind, name);
  if (!loss && (losses->list.count >= MAX_NAMES || !td_utf8_is_valid(td_bytes_of(name)))) {
    name = "items of other kinds";
    loss = find(losses, kind, name);
  }
  if (loss) {
    loss->count += count;
  } else {
    TD_PUSH(losses->heap, &losses->list,
            (td_loss){kind, td_duplicate(losses->heap, td_bytes_of(name)), count});
  }
}

uint64_t td_losses_count(const td_losses *losses, td_loss_kind kind, const char *name) {
  const td_loss *loss = find(losses, kind, name);
  return loss ? loss->count : 0;
}

void td_losses_list(const td_losses *losses, td_loss_kind kind, td_buffer *text) {
  size_t start = text->size;
  for (size_t i = 0; i < losses->list.count; i++) {
    const td_loss *loss = &losses->list.at[i];
    if (loss->kind != kind) continue;
    if (text->size > start) TD_PUT(text, ", ");
    td_buffer_add(text, td_bytes_of(loss->name));
    TD_PUT(text, " (");
    td_buffer_commit(text, td_format_uint(td_buffer_room(text, TD_NUMBER_ROOM), loss->count));
    TD_PUT(text, ")");
  }
}
