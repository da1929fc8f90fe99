#include "writers/json_event.h"

#include "base/json_text.h"
#include "model/args_json.h"

/* Whether the record has an "args" object: fields such as "id" are packed with the args, but are not in it.
 */
static bool has_args(const td_tables *tables, const td_row *row, td_bytes args) {
  const td_site *site = &tables->sites.at[row->site];
  if (site->file || site->line || row->flags & TD_ROW_EMPTY_ARGS) return true;
  for (td_arg arg; args.size > 0 && args.data[0] & TD_TAG_FIELD; td_args_skip(&args, &arg))
    td_args_next(&args, &arg);
  return args.size > 0;
}

#define MEMBER(out, key) (td_json_comma(out), TD_PUT(out, "\"" key "\":"))

void td_json_event(td_buffer *out, const td_tables *tables, const td_row *row, td_bytes args) {
  const td_track *track = &tables->tracks.at[row->track];
  td_buffer_add_byte(out, '{');
  if (row->ph) {
    MEMBER(out, "ph");
    td_json_string(out, (td_bytes){&row->ph, 1});
  }
  if (row->name) {
    MEMBER(out, "name");
    td_json_string(out, td_tables_string(tables, row->name));
  }
  if (row->cat) {
    MEMBER(out, "cat");
    td_json_string(out, td_tables_string(tables, row->cat));
  }
  if (track->pid.present) {
    MEMBER(out, "pid");
    td_json_id(out, tables, track->pid);
  }
  if (track->tid.present) {
    MEMBER(out, "tid");
    td_json_id(out, tables, track->tid);
  }
  if (!(row->flags & TD_ROW_NO_TS)) {
    MEMBER(out, "ts");
    td_json_micros(out, row->ts);
  }
  if (row->ph == 'X' && !(row->flags & TD_ROW_NO_DUR)) {
    MEMBER(out, "dur");
    td_json_micros(out, row->dur);
  }
  bool has_fields = args.size > 0;
  if (has_args(tables, row, args)) {
    MEMBER(out, "args");
    has_fields = td_json_event_args(out, tables, row->site, args);
  }
  if (has_fields) td_json_members(out, args, true);
  td_buffer_add_byte(out, '}');
}
