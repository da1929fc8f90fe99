/* Finds the rules that apply to a class of events. */
#include <stdio.h>

#include "formats/ctf/derive/meaning.h"

/* A rule gives one notice at most. */
TD_PRINTF(3) static void notify(const ctf_deriver *deriver, const ctf_rule *rule, const char *format, ...) {
  if (rule->tier != CTF_TIER_USER) return;
  char message[TD_MESSAGE_SIZE];
  int size = snprintf(message, sizeof message, "span rule %d (\"%.*s\") ",
                      (int)(rule - deriver->rules.at) + 1, CTF_QUOTE(rule->name));
  va_list values;
  va_start(values, format);
  vsnprintf(message + size, sizeof message - (size_t)size, format, values);
  va_end(values);
  td_warnings_add(&deriver->sink->warnings, rule, (td_problem){TD_CODE_NOTICE, "", TD_NO_OFFSET, message});
}

/* `star` gets what the star stands for. */
static bool matches(const ctf_rule *rule, ctf_side side, td_bytes name, td_bytes *star) {
  for (size_t i = 0; i < rule->sides[side].patterns.count; i++) {
    const ctf_pattern *pattern = &rule->sides[side].patterns.at[i];
    size_t fixed = pattern->prefix.size + pattern->suffix.size;
    if (name.size < fixed || (name.size > fixed && !pattern->has_star)) continue;
    if (!td_starts_with(name, pattern->prefix) || !td_ends_with(name, pattern->suffix)) continue;
    *star = (td_bytes){name.data + pattern->prefix.size, name.size - fixed};
    return true;
  }
  return false;
}

void td_ctf_survey_rules(ctf_deriver *deriver) {
  bool is_any_used = false;
  for (ctf_rule *rule = deriver->rules.at; rule < deriver->rules.at + deriver->rules.count; rule++) {
    for (ctf_side side = CTF_BEGIN; side <= CTF_END; side++) {
      td_bytes star;
      for (size_t i = 0; i < deriver->names.count && !rule->sides[side].occurs; i++)
        rule->sides[side].occurs =
            matches(rule, side, td_ctf_text(deriver->sink, deriver->names.at[i]), &star);
      is_any_used |= rule->tier == CTF_TIER_USER && rule->sides[side].occurs;
    }
    /* One file may hold rules for many programs, but half a match is a mistake. */
    if (rule->sides[CTF_BEGIN].occurs != rule->sides[CTF_END].occurs)
      notify(deriver, rule, "is not used: no event matches its \"%s\"",
             rule->sides[CTF_END].occurs ? "begin" : "end");
  }
  if (deriver->rules.at[0].tier == CTF_TIER_USER && !is_any_used)
    td_ctf_notice(deriver->sink, "no event of this trace matches any of the span rules");
}

/* Whether some trace has an event for that side of the span. */
static bool occurs(ctf_deriver *deriver, const ctf_rule *rule, ctf_side side, td_bytes star) {
  if (!rule->pairs_by_star || !rule->sides[side].occurs) return rule->sides[side].occurs;
  td_buffer *name = &deriver->scratch;
  for (size_t i = 0; i < rule->sides[side].patterns.count; i++) {
    name->size = 0;
    td_buffer_add(name, rule->sides[side].patterns.at[i].prefix);
    td_buffer_add(name, star);
    td_buffer_add(name, rule->sides[side].patterns.at[i].suffix);
    if (td_map_get(&deriver->known_names, td_sink_string(deriver->sink, td_buffer_bytes(name)), 0))
      return true;
  }
  return false;
}

static uint32_t kind_of(ctf_deriver *deriver, const ctf_rule *rule, td_bytes star) {
  td_string stem = rule->pairs_by_star ? td_sink_pinned(deriver->sink, star) : 0;
  if (!td_map_get(&deriver->kinds, (uintptr_t)rule, stem))
    td_map_set(&deriver->kinds, (uintptr_t)rule, stem, (uint32_t)deriver->kinds.count + 1);
  return td_map_get(&deriver->kinds, (uintptr_t)rule, stem);
}

/* Returns the name of a field that the class lacks, or nothing. */
static td_bytes bind_fields(ctf_deriver *deriver, const ctf_event_class *class, td_bytes star,
                            ctf_action *action) {
  const ctf_rule *rule = action->rule;
  for (size_t i = 0; i < rule->sides[action->side].match.count; i++) {
    td_string key = rule->sides[action->side].match.at[i];
    const ctf_field *field = td_ctf_field(class, key);
    if (!field) return td_ctf_text(deriver->sink, key);
    TD_PUSH(deriver->heap, &action->match, field);
  }
  if (action->side == CTF_END) return (td_bytes){0};
  td_bytes missing = td_ctf_bind_template(deriver, class, rule->name, star, &action->name);
  return missing.data ? missing : td_ctf_bind_template(deriver, class, rule->track, star, &action->track);
}

static bool bind_rule(ctf_deriver *deriver, const ctf_event_class *class, td_bytes name, ctf_action *action) {
  const ctf_rule *rule = action->rule;
  td_bytes star;
  if (!matches(rule, action->side, name, &star)) return false;
  if (!occurs(deriver, rule, action->side == CTF_BEGIN ? CTF_END : CTF_BEGIN, star)) return false;
  action->is_plain = rule->reach == CTF_IN_THREAD && rule->sides[CTF_BEGIN].match.count == 0;
  action->kind = kind_of(deriver, rule, star);
  td_bytes missing = bind_fields(deriver, class, star, action);
  if (missing.data) {
    notify(deriver, rule, "skips %.*s, which has no integer or string called \"%.*s\"", CTF_QUOTE(name),
           CTF_QUOTE(missing));
  }
  return !missing.data;
}

void td_ctf_bind_rules(ctf_deriver *deriver, const ctf_event_class *class, ctf_meaning *meaning) {
  /* Templates point into this copy. */
  td_bytes name = td_ctf_text(deriver->sink, class->name);
  name.data = (const uint8_t *)td_duplicate(deriver->heap, name);
  ctf_tier last_tier = CTF_TIER_CONVENTION;
  for (int side = CTF_END; side >= CTF_BEGIN; side--) {
    for (size_t i = 0; i < deriver->rules.count && deriver->rules.at[i].tier <= last_tier; i++) {
      ctf_action action = {.rule = &deriver->rules.at[i], .side = (ctf_side)side};
      if (!bind_rule(deriver, class, name, &action)) continue;
      action.has_end_field = td_ctf_field(class, td_sink_string(deriver->sink, TD_LITERAL("end"))) != NULL;
      TD_PUSH(deriver->heap, &meaning->actions, action);
      meaning->is_interrupt |= action.rule->reach == CTF_IN_CPU;
      if (side == CTF_BEGIN) last_tier = action.rule->tier;
    }
  }
}
