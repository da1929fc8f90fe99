/* Every difference between the versions of the file. For a new Tracy release, raise TRACY_NEWEST, add a
 * line here for each change, and put IF or UNLESS around the steps that it concerns. */
#ifndef TD_FORMATS_TRACY_VERSIONS_H
#define TD_FORMATS_TRACY_VERSIONS_H

#define TRACY_VERSION(major, minor, patch) ((major) << 16 | (minor) << 8 | (patch))
#define TRACY_VERSION_PARTS(version) (version) >> 16, (version) >> 8 & 255, (version)&255

/* Builds from between two releases carry numbers of their own, so these are not all releases. */
enum {
  TRACY_OLDEST = TRACY_VERSION(0, 8, 0),
  TRACY_PLOT_STYLES = TRACY_VERSION(0, 8, 3),
  TRACY_NO_CODE_LOCATIONS = TRACY_VERSION(0, 8, 5),
  TRACY_ON_DEMAND_BYTE = TRACY_VERSION(0, 9, 2),
  TRACY_THREAD_GROUPS = TRACY_VERSION(0, 11, 1),
  TRACY_CPU_DIES = TRACY_VERSION(0, 11, 2),
  TRACY_WAKEUP_CPU = TRACY_VERSION(0, 11, 3),
  TRACY_NO_DELAY = TRACY_VERSION(0, 12, 3),
  TRACY_GPU_NOTES = TRACY_VERSION(0, 12, 4),
  TRACY_SEVERITIES = TRACY_VERSION(0, 13, 2),
  TRACY_USER_SECTIONS = TRACY_VERSION(0, 13, 4),
  TRACY_SECTION_CATEGORIES = TRACY_VERSION(0, 13, 5),
  TRACY_NEWEST = TRACY_VERSION(0, 14, 255),
  TRACY_NEWEST_TRIED = TRACY_NEWEST + TRACY_VERSION(0, 2, 0) /* See trial.h. */
};

#endif
