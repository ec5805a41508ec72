/* Parameters, the other things that a count had to assume, and what the user gives for them.

   Input becomes a parameter where a variable first receives it, and has that variable's name.  One
   that is neither given nor has a default is taken to be large, so that what grows fastest with it
   takes the most time. */
#include "program/count/counter.h"

#include "workload/given/runs.h"

#include "workload/given/matching.h"

#include <math.h>
#include <string.h>

enum { ASSUMED_PARAMETER = 1000 };
static const double no_limit = 1e30; /* a real default from here on stands for none */

static pm_loop place_of(const pm_counter *c, uint32_t scope, uint32_t line) {
  const pm_scope *own = &pm_present_skeleton(c)->scopes.at[scope];
  return (pm_loop){
      .place = {.file = own->file, .line = line, .function = own->function, .module = own->module}};
}

static uint32_t add_gap(pm_counter *c, uint64_t key, pm_named_gap made, uint32_t scope,
                        uint32_t line) {
  if (!PM_FIND(c->gaps, key)) {
    pm_place place = place_of(c, scope, line).place;
    made.gap.file = place.file;
    made.gap.function = place.function;
    made.gap.line = line;
    *PM_INSERT(c->work, c->gaps, key) = made;
  }
  return pm_set_of(&c->tables, pm_map_get(&c->gaps.numbers, key) - 1);
}

uint32_t pm_gap_at(pm_counter *c, pm_gap_kind kind, const char *name, uint32_t scope, uint32_t line,
                   double value, const char *reason) {
  const char *file = pm_present_skeleton(c)->scopes.at[scope].file;
  uint64_t key =
      pm_hash_mix(pm_hash_string(file) + pm_hash_string(name), (uint64_t)line << 8 | kind);
  if (!PM_FIND(c->gaps, key) && name[strlen(name) - 1] == '@')
    name = pm_format(c->arena, "%s%s:%u", name, pm_base_name(file), line);
  pm_gap gap = {.kind = kind, .name = name, .reason = reason, .value = value};
  return add_gap(c, key, (pm_named_gap){.gap = gap}, scope, line);
}

uint32_t pm_gap_of_call(pm_counter *c, pm_gap_kind kind, const char *reason) {
  const pm_statement *call = &pm_present_skeleton(c)->statements.at[c->statement];
  return pm_gap_at(c, kind, "call@", call->scope, call->line, NAN, reason);
}

static double use(pm_counter *c, int position) {
  if (position < 0)
    return NAN;
  c->used[position] = true;
  return c->sizes->at[position].value;
}

double pm_given_at(pm_counter *c, const char *prefix, uint32_t scope, uint32_t first,
                   uint32_t last) {
  if (!c->sizes->count)
    return NAN;
  const pm_scope *own = &pm_present_skeleton(c)->scopes.at[scope];
  uint64_t key = pm_hash_mix((uintptr_t)own + (unsigned char)*prefix, (uint64_t)first << 32 | last);
  int *answer = PM_FIND(c->answers, key);
  if (!answer) {
    pm_loop here = place_of(c, scope, first);
    *(answer = PM_INSERT(c->work, c->answers, key)) = -1;
    PM_EACH(size, *c->sizes)
      if (pm_starts_with(size->symbol, prefix) && pm_input_line(size) >= first &&
          pm_input_line(size) <= last && pm_input_names_file_p(size, &here))
        *answer = (int)(size - c->sizes->at);
  }
  return use(c, *answer);
}

/* Returns the position of the size that is given for the variable NAME here, or -1.  A skeleton
   knows a member by its last name. */
static int size_for(pm_counter *c, const char *name) {
  const pm_skeleton *skeleton = pm_present_skeleton(c);
  uint32_t scope = skeleton->statements.at[c->statement].scope;
  uint64_t key = pm_hash_mix((uintptr_t)&skeleton->scopes.at[scope], pm_hash_string(name));
  int *answer = PM_FIND(c->answers, key);
  if (answer)
    return *answer;
  pm_loop here = place_of(c, scope, UINT32_MAX);
  pm_nest nest = {.loops = {&here, 1, 1}, .fortran = c->activation->function->fortran};
  *(answer = PM_INSERT(c->work, c->answers, key)) = -1;
  PM_EACH(size, *c->sizes) {
    pm_size_input last = *size;
    last.symbol = strrchr(size->symbol, '.') ? strrchr(size->symbol, '.') + 1 : size->symbol;
    if (!strchr(size->symbol, '@') && pm_input_names_symbol_p(&last, &nest, name) &&
        (*answer < 0 || size->function || !c->sizes->at[*answer].function))
      *answer = (int)(size - c->sizes->at);
  }
  return *answer;
}

static uint32_t parameter(pm_counter *c, const char *name, pm_parameter_origin origin,
                          double value) {
  const pm_skeleton *skeleton = pm_present_skeleton(c);
  const pm_statement *statement = &skeleton->statements.at[c->statement];
  pm_gap gap = {PM_GAP_PARAMETER, name, "it comes from the program's input", .value = value};
  uint32_t set =
      add_gap(c, pm_hash_mix(pm_hash_string(name), origin), (pm_named_gap){gap, .origin = origin},
              statement->scope,
              statement->line ? statement->line : skeleton->blocks.at[c->path->block].line);
  pm_named_gap *own = &c->gaps.at[*c->tables.sets.at[set].at];
  own->named_at = ++c->clock;
  own->read_at = origin == PM_PARAMETER_DEFAULT ? 0 : own->named_at;
  return set;
}

pm_value pm_raw_input(pm_counter *c, const char *name) {
  pm_value value = pm_unknown_value(PM_IS_INPUT | PM_IS_RAW | (name ? 0 : PM_IS_NAMELESS));
  value.doubts = name ? parameter(c, name, PM_PARAMETER_ASSUMED, ASSUMED_PARAMETER) : 0;
  return value;
}

const pm_named_gap *pm_parameter_of(const pm_counter *c, const pm_value *value) {
  pm_indices set = c->tables.sets.at[value->doubts];
  const pm_named_gap *last = set.count ? &c->gaps.at[set.at[set.count - 1]] : NULL;
  return last && value->traits & (PM_IS_FRESH | PM_IS_RAW) && last->gap.kind == PM_GAP_PARAMETER
             ? last
             : NULL;
}

const pm_named_gap *pm_latest_input(const pm_counter *c, const pm_value *value) {
  const pm_named_gap *latest = NULL;
  PM_EACH(member, c->tables.sets.at[value->doubts])
    if (c->gaps.at[*member].read_at > (latest ? latest->read_at : 0))
      latest = &c->gaps.at[*member];
  return latest;
}

static pm_value given_value(pm_counter *c, int position, const char *name, pm_type type) {
  double number = use(c, position);
  pm_value value = PM_TYPE_KIND(type) == PM_FLOAT
                       ? pm_real(PM_TYPE_BYTES(type) == sizeof(float) ? (float)number : number)
                       : pm_int(pm_wrapped(pm_nearest_whole(floor(number)), type));
  value.traits = PM_IS_GIVEN | PM_IS_FRESH;
  value.doubts = parameter(c, name, PM_PARAMETER_GIVEN, number);
  return value;
}

pm_value pm_given_for(pm_counter *c, const char *name, pm_type type) {
  int position = size_for(c, name);
  return position >= 0 && !pm_gives_parameter_p(c->problem, &c->sizes->at[position])
             ? given_value(c, position, name, type)
             : (pm_value){0};
}

static bool number_p(pm_type type) {
  return PM_TYPE_KIND(type) != PM_POINTER && PM_TYPE_KIND(type) != PM_VOID &&
         PM_TYPE_KIND(type) < PM_COMPLEX;
}

pm_value pm_receive(pm_counter *c, pm_value value, const char *name, pm_type type) {
  const pm_named_gap *meant = pm_known_p(&value) ? NULL : pm_parameter_of(c, &value);
  name = meant ? meant->gap.name : name;
  if (!name || !*name || !number_p(type) || value.object)
    return value;
  int position = size_for(c, name);
  if (position >= 0)
    return given_value(c, position, name, type);
  if (pm_known_p(&value) && !(value.kind == PM_REAL && fabs(value.real) >= no_limit) &&
      pm_find_name(c->lessons->no_default.at, c->lessons->no_default.count, name) < 0) {
    value.traits = (value.traits & (PM_IS_GIVEN | PM_IS_ASSUMED)) | PM_IS_FRESH;
    value.doubts = pm_unite(&c->tables, value.doubts,
                            parameter(c, name, PM_PARAMETER_DEFAULT, pm_amount(&value)));
    return value;
  }
  /* No value suits a real, or a flag. */
  bool size =
      PM_TYPE_KIND(type) != PM_FLOAT && PM_TYPE_KIND(type) != PM_BOOL && PM_TYPE_BYTES(type) > 1;
  value = size ? pm_int(ASSUMED_PARAMETER) : pm_unknown_value(0);
  value.traits = PM_IS_FRESH | (size ? PM_IS_ASSUMED : PM_IS_INPUT);
  value.doubts = parameter(c, name, PM_PARAMETER_ASSUMED, ASSUMED_PARAMETER);
  c->gaps.at[c->tables.sets.at[value.doubts].at[0]].gap.value = size ? ASSUMED_PARAMETER : NAN;
  return value;
}

pm_value pm_override(pm_counter *c, pm_value value, const char *name, pm_type type) {
  if (!number_p(type) || value.object ||
      (pm_known_p(&value) && !(value.traits & (PM_IS_ESTIMATE | PM_IS_ASSUMED))))
    return value;
  int position = size_for(c, name);
  return position >= 0 && c->lessons->loose[position] ? given_value(c, position, name, type)
                                                      : value;
}

void pm_note_decision(pm_counter *c, uint32_t doubts, bool fails) {
  PM_EACH(member, c->tables.sets.at[doubts]) {
    pm_named_gap *own = &c->gaps.at[*member];
    own->decides |= own->origin == PM_PARAMETER_DEFAULT;
    if (fails && own->origin == PM_PARAMETER_DEFAULT && own->gap.value <= 0)
      pm_add_name(c->arena, &c->lessons->no_default, own->gap.name);
  }
}

void pm_note_length(pm_counter *c, uint32_t doubts, double iterations) {
  if (iterations >= INT32_MAX - 1)
    PM_EACH(member, c->tables.sets.at[doubts]) {
      const pm_named_gap *own = &c->gaps.at[*member];
      if (own->origin == PM_PARAMETER_DEFAULT &&
          (own->gap.value == INT32_MAX || own->gap.value == UINT32_MAX || own->gap.value >= 0x1p63))
        pm_add_name(c->arena, &c->lessons->no_default, own->gap.name);
    }
}

/* ---- The trace's own ---- */

/* Notes which sets of doubts the actions from FIRST on have. */
static void find_doubts(pm_counter *c, const pm_action *first, bool *found) {
  PM_ARRAY(const pm_action *) lists = {0};
  pm_map seen = {0};
  *PM_PUSH(c->work, lists) = first;
  while (lists.count)
    for (const pm_action *action = lists.at[--lists.count]; action; action = action->next) {
      found[action->doubts] = true;
      PM_EACH(tie, action->ties)
        found[tie->doubts] |= c->vets;
      if (action->within &&
          (action->kind != PM_ACTION_CALL || pm_map_add(c->work, &seen, (uintptr_t)action->within)))
        *PM_PUSH(c->work, lists) = action->within;
    }
}

static void list_parameter(pm_counter *c, const pm_named_gap *own) {
  pm_parameter *listed = NULL;
  PM_EACH(other, c->trace.parameters)
    listed = pm_equal(other->name, own->gap.name) ? other : listed;
  if (!listed || own->origin == PM_PARAMETER_ASSUMED)
    *(listed ? listed : PM_PUSH(c->arena, c->trace.parameters)) =
        (pm_parameter){own->gap.name, own->gap.value,    own->origin,
                       own->gap.file, own->gap.function, own->gap.line};
}

void pm_finish_gaps(pm_counter *c) {
  bool *found = PM_NEW(c->work, bool, c->tables.sets.count);
  uint32_t *numbers = PM_NEW(c->work, uint32_t, c->gaps.count);
  find_doubts(c, c->trace.actions, found);
  for (uint32_t set = 0; set < c->tables.sets.count; set++)
    if (found[set])
      PM_EACH(member, c->tables.sets.at[set])
        c->gaps.at[*member].decides = true;
  PM_EACH(own, c->watched)
    own->site->idle = !c->gaps.at[own->gap].decides;
  PM_EACH(own, c->gaps) {
    bool is_parameter = own->gap.kind == PM_GAP_PARAMETER;
    if (is_parameter && (own->decides || own->origin == PM_PARAMETER_GIVEN))
      list_parameter(c, own);
    if (own->decides && (!is_parameter || own->origin == PM_PARAMETER_ASSUMED)) {
      *PM_PUSH(c->arena, c->trace.gaps) = own->gap;
      numbers[own - c->gaps.at] = c->trace.gaps.count;
    }
  }
  PM_EACH(set, c->tables.sets) {
    pm_indices *kept = PM_PUSH(c->arena, c->trace.doubts);
    PM_EACH(member, *set)
      if (numbers[*member])
        *PM_PUSH(c->arena, *kept) = numbers[*member] - 1;
  }
}
