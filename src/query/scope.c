#include "query/scope.h"

#include "filter/choice.h"
#include "filter/range.h"
#include "model/args.h"

/* The main set of frames, or else the first. */
static td_string frame_set_of(const td_timeline *timeline) {
  td_string name = 0;
  for (size_t i = 0; i < timeline->shelves.count; i++) {
    const td_shelf *shelf = &timeline->shelves.at[i];
    if (shelf->kind == TD_SHELF_FRAMES && (!name || td_is_main_frame_set(timeline->tables, shelf->name)))
      name = shelf->name;
  }
  return name;
}

static void add_frames(td_range *range, const td_timeline *timeline, td_heap *heap) {
  td_string name = frame_set_of(timeline);
  td_pile marks = {0};
  for (size_t i = 0; i < timeline->shelves.count; i++) {
    const td_shelf *shelf = &timeline->shelves.at[i];
    for (uint32_t j = 0;
         shelf->kind == TD_SHELF_FRAMES && shelf->name == name && j < shelf->lanes.at->items.count; j++)
      td_pile_add(&marks, heap, (td_piled){.ts = td_lane_item(shelf->lanes.at, j)->start});
  }
  for (td_piled mark; td_pile_take(&marks, heap, &mark);) td_range_add_frame(range, mark.ts);
  td_range_require_frames(range, heap);
}

static void apply_range(td_scope *scope, const td_filter *filter) {
  const td_timeline *timeline = scope->timeline;
  td_range range;
  td_range_init(&range, scope->heap, filter);
  if (timeline->start <= timeline->end) td_range_set_start(&range, timeline->start);
  if (filter->frame_count > 0) add_frames(&range, timeline, scope->heap);
  scope->start = TD_MAX(scope->start, td_clamp_time(range.from));
  if (range.until > scope->end) return;
  scope->end = td_clamp_time(range.until);
  scope->last_start = scope->end - 1;
}

static uint64_t thread_key(td_id tid) {
  return tid.text ? (uint64_t)INT64_MIN + tid.text : (uint64_t)tid.number;
}

static void choose_tracks(td_scope *scope, const td_scope_wish *wish, const td_filter *filter) {
  const td_tables *tables = scope->timeline->tables;
  bool *has_track = td_alloc(scope->heap, tables->tracks.count + 1, sizeof *has_track);
  for (uint32_t i = 0; i < wish->track_count; i++)
    has_track[TD_MIN(wish->tracks[i], tables->tracks.count)] = true;
  td_choice choice;
  td_choice_init(&choice, scope->heap, tables, filter);
  td_choice_sync(&choice);
  scope->chosen_threads.heap = choice.threads.count > 0 ? scope->heap : NULL;
  for (uint32_t i = 0; i < tables->tracks.count; i++) {
    const td_track *track = &tables->tracks.at[i];
    bool is_chosen = td_choice_has_track(&choice, i);
    if (is_chosen && scope->chosen_threads.heap)
      td_map_set(&scope->chosen_threads, track->process, thread_key(track->tid), 1);
    has_track[i] = (has_track[i] || !wish->tracks) && (is_chosen || track->kind == TD_TRACK_ASYNC);
  }
  scope->has_track = has_track;
}

static td_string string_of(td_timeline *timeline, td_bytes text) {
  return text.size > 0 ? td_intern(&timeline->tables->strings, text) : 0;
}

void td_require_whole(const td_timeline *timeline) {
  if (!timeline->is_whole) td_fail(timeline->heap, TD_CODE_ARGUMENT, "the trace has not finished loading");
}

td_scope *td_scope_new(td_heap *heap, td_timeline *timeline, const td_scope_wish *wish) {
  static const td_filter no_filter = {0};
  const td_filter *filter = wish->filter ? wish->filter : &no_filter;
  td_require_whole(timeline);
  td_scope *scope = TD_NEW(heap, td_scope);
  *scope = (td_scope){.heap = heap,
                      .timeline = timeline,
                      .start = wish->has_range ? td_clamp_time(wish->start) : -TD_MAX_TIME,
                      .end = wish->has_range ? td_clamp_time(wish->end) : TD_MAX_TIME,
                      .min_dur = filter->min_duration_ns,
                      .is_of_instants = wish->is_of_instants,
                      .search = wish->search,
                      .names = td_name_rules_of(heap, filter),
                      .has_name = wish->name.data != NULL,
                      .has_kind = wish->has_kind,
                      .has_place = wish->has_place,
                      .subject = {string_of(timeline, wish->name), string_of(timeline, wish->file),
                                  wish->line, .kind = wish->kind}};
  scope->last_start = scope->end;
  if (wish->has_root) {
    if (!td_timeline_lane(timeline, wish->root_shelf, wish->root_depth))
      td_fail(heap, TD_CODE_ARGUMENT, "the trace has no such call");
    scope->root_shelf = &timeline->shelves.at[wish->root_shelf];
    scope->root_depth = wish->root_depth;
  }
  apply_range(scope, filter);
  if (wish->tracks || filter->thread_count > 0) choose_tracks(scope, wish, filter);
  return scope;
}

bool td_scope_is_whole(const td_scope *scope) {
  const td_timeline *timeline = scope->timeline;
  return !scope->has_track && !scope->root_shelf && !scope->is_of_instants && scope->min_dur <= 0 &&
         scope->start <= timeline->start && scope->last_start >= timeline->end;
}

bool td_scope_has_shelf(const td_scope *scope, const td_shelf *shelf) {
  bool is_of_instants = shelf->kind == TD_SHELF_INSTANTS || shelf->kind == TD_SHELF_USED_INSTANTS;
  return (scope->is_of_instants ? is_of_instants : shelf->kind == TD_SHELF_SLICES) &&
         (!scope->has_track || scope->has_track[shelf->track]) &&
         (!scope->root_shelf || shelf == scope->root_shelf);
}

bool td_scope_has_thread_of(const td_scope *scope, const td_shelf *shelf, const td_item *item) {
  td_timeline *timeline = scope->timeline;
  const td_track *track = &timeline->tables->tracks.at[shelf->track];
  if (track->kind != TD_TRACK_ASYNC) return true;
  td_bytes args = td_detail_args(td_details_get(&timeline->details, item->detail));
  td_arg tid;
  if (!td_args_find_field(&args, "tid", &tid)) return false;
  td_id id = tid.type == TD_ARG_TEXT ? td_text_id(string_of(timeline, tid.text)) : td_number_id(tid.integer);
  return td_map_get(&scope->chosen_threads, track->process, thread_key(id)) != 0;
}

td_verdict td_scope_judge(td_scope *scope, uint32_t function) {
  const td_timeline *timeline = scope->timeline;
  const td_function *own = &timeline->totals.functions.list.at[function];
  const td_function *subject = &scope->subject;
  bool is_chosen = td_name_passes(&scope->names, td_tables_string(timeline->tables, own->name)) &&
                   (!scope->has_name || own->name == subject->name) &&
                   (!scope->has_kind || own->kind == subject->kind) &&
                   (!scope->has_place || (own->file == subject->file && own->line == subject->line));
  td_verdict verdict = is_chosen ? TD_VERDICT_CHOSEN : TD_VERDICT_NOT_CHOSEN;
  /* What is asked for by name is shown whatever the value. */
  if (!td_function_counts(own, timeline->tables) && !(scope->has_name && is_chosen))
    verdict = TD_VERDICT_OF_OTHER_VALUE;
  TD_COVER(scope->heap, &scope->verdicts, function);
  scope->verdicts.at[function] = (uint8_t)verdict;
  return verdict;
}
