/* What the rows of a batch refer to: strings, tracks, sites and the call paths of samples. All but the
 * strings only grow. */
#ifndef TD_MODEL_TABLES_H
#define TD_MODEL_TABLES_H

#include <tracedrop/batch.h>

#include "base/map.h"
#include "base/string_table.h"

/* What an event is, apart from its times and args. */
typedef struct td_label {
  td_string name;
  td_string cat;
  uint32_t site;
} td_label;

/* What the library knows of a track, beyond what it tells. */
typedef struct td_track_traits {
  uint32_t sampled;    /* Where its slices are runs of samples: their thread, plus 1. That can be itself. */
  uint32_t first_home; /* Of a process that has moved: the track for its threads that have not, plus 1. */
  uint32_t moved_half; /* Of that track: the process that has moved, plus 1. */
  uint32_t parent;     /* Of an async track that the file has named: its thread or its process, plus 1. */
  td_id recorded_pid;  /* Of a process that has moved: the pid that an earlier recording had taken. */
  uint64_t true_id;    /* Of a thread whose tid was too wide. */
  bool is_renumbered;
  bool has_moved;
  bool is_nested;  /* The format records the nesting of slices on it. */
  bool is_untimed; /* Its samples have no times, and lie on an axis of their value. */
} td_track_traits;

/* The same of a recording. */
typedef struct td_recording_traits {
  bool counts_slices;  /* The time in its slices is part of the chosen value. */
  bool counts_samples; /* The weights of its samples are. */
  bool args_are_sites; /* It is tracedrop's own JSON, in which "file" and "line" were sites. */
} td_recording_traits;

/* What stands at one place in the stacks of samples. */
typedef struct td_path_frame {
  td_label label;
  int32_t line;      /* The one that ran; 0 where unknown. */
  uint32_t identity; /* Keeps the slices of functions apart that have the same label. Mostly 0. */
  uint32_t address;  /* For src/symbols, until the recording has ended. 0 if the name is final. */
} td_path_frame;

/* A stack of a sample, as its innermost frame and the path that called it. Path 0 is the empty stack. Equal
 * stacks need not share a path. A profile can have about as many paths as slices, so they are small. */
typedef struct td_path {
  uint32_t parent; /* Always an earlier one. */
  uint32_t frame;
} td_path;

typedef TD_VECTOR(td_path) td_paths;

struct td_tables {
  td_heap *heap;
  td_strings strings;
  TD_VECTOR(td_track) tracks;
  TD_VECTOR(td_site) sites;                  /* Site 0 is empty. */
  TD_VECTOR(td_track_traits) traits;         /* Beside `tracks`. */
  TD_VECTOR(td_recording_traits) recordings; /* New tracks belong to the last. */
  td_paths paths;
  TD_VECTOR(td_path_frame) path_frames; /* Frame 0 is empty. */
  td_map track_by_key;                  /* To the index plus 1. */
  td_map first_users; /* From a pid and a tid to the first recording that had them, plus 1. */
  td_map site_by_key;
  uint32_t made_up_ids;
  /* A filter's range. Loose slices are clipped to it only once their nesting is known. */
  int64_t window_start;
  int64_t window_end;
  uint32_t track_changes; /* Counts those to the names and traits of tracks. */
};

#define TD_NO_ID ((td_id){false, 0, 0})

TD_INLINE td_id td_number_id(int64_t number) {
  return (td_id){true, 0, number};
}

TD_INLINE td_id td_text_id(td_string text) {
  return (td_id){true, text, 0};
}

void td_tables_init(td_tables *tables, td_heap *heap);

TD_INLINE td_bytes td_tables_string(const td_tables *tables, td_string string) {
  return td_strings_get(&tables->strings, string);
}

TD_INLINE const td_path_frame *td_tables_frame_of(const td_tables *tables, uint32_t path) {
  return &tables->path_frames.at[tables->paths.at[path].frame];
}

/* These find a track of the current recording, or add it. Recordings share no track: a thread whose ids an
 * earlier one has used moves to a made-up pid, and so do the events of such a pid that have no thread. */
uint32_t td_tables_process(td_tables *tables, td_id pid);
uint32_t td_tables_thread(td_tables *tables, uint32_t process, td_id tid); /* Also the one with no tid. */
uint32_t td_tables_async(td_tables *tables, uint32_t process, td_string category);

/* A new thread with a small tid that no other thread of the process has. */
uint32_t td_tables_new_thread(td_tables *tables, uint32_t process);

/* Whether a tid is of those that td_tables_new_thread gives, here or in an export. A real one is only by rare
 * chance. */
bool td_id_is_made_up(td_id tid);

/* A new track for the slices that do not fit on `base`. */
uint32_t td_tables_new_spill(td_tables *tables, uint32_t base);

/* Appends a track as it is. */
uint32_t td_tables_add_track(td_tables *tables, td_track track);

/* For changing them. */
td_track_traits *td_tables_traits(td_tables *tables, uint32_t track);

TD_INLINE const td_recording_traits *td_tables_recording_of(const td_tables *tables, uint32_t track) {
  return &tables->recordings.at[tables->tracks.at[track].recording];
}

/* One track for all that the file has in one process, even if some of its threads have moved. */
TD_INLINE uint32_t td_tables_recorded_process(const td_tables *tables, uint32_t track) {
  uint32_t process = tables->tracks.at[track].process;
  return tables->traits.at[process].moved_half ? tables->traits.at[process].moved_half - 1 : process;
}

TD_INLINE bool td_tables_share_process(const td_tables *tables, uint32_t track, uint32_t other) {
  return td_tables_recorded_process(tables, track) == td_tables_recorded_process(tables, other);
}

void td_tables_rename(td_tables *tables, uint32_t track, td_string name);

/* Finds a site, or adds it. */
uint32_t td_tables_site(td_tables *tables, td_site site);

/* Takes the "file" and "line" that records show a site as off the front of `args`. */
uint32_t td_tables_site_in_args(td_tables *tables, td_bytes *args);

#endif
