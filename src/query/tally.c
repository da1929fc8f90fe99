#include "query/tally.h"

void td_tally_run(const td_walk *walk, td_tally *tallies, td_string *callers) {
  for (const td_visit *next = walk->run, *end = next + walk->run_length; next < end; next++) {
    td_visit visit = *next;
    td_tally *own = &tallies[visit.name];
    uint32_t outer = own->outermost_depth;
    bool is_recursive = (outer - 1 < visit.depth - 1) & (callers[outer] == visit.name);
    own->outermost_depth = is_recursive ? outer : visit.depth;
    own->count++;
    own->total += visit.dur * !is_recursive;
    own->self += visit.dur;
    own->sum += visit.dur;
    own->max = TD_MAX(visit.dur, own->max);
    callers[visit.depth] = visit.name;
    tallies[callers[visit.depth - 1]].self -= visit.from_parent;
  }
}
