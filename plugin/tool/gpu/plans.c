/* Reads plans: from the options, and from a file of candidates.  That file has a plan on each line,

       32x8 cells=1x4 depth=2 ghost=fixed registers=40 storage=a=shared,b=global

   or is JSON: objects like the "plan" of the output, in a list or one after another. */
#include "tool/gpu/gpu.h"

#include "tool/common/json.h"

#include "base/file.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_COUNT = 1 << 16, MAX_PLANS = 50000, MAX_JSON_VALUES = 500000 };
enum { KEY_BLOCK, KEY_CELLS, KEY_DEPTH, KEY_GHOST, KEY_STORAGE, KEY_REGISTERS, KEYS };
static const char *const keys[KEYS] = {"block", "cells", "depth", "ghost", "storage", "registers"};

typedef struct reader {
  pm_arena *arena;
  const pm_gpu_program *program;
  pm_gpu_plan plan;
  uint8_t *storage; /* that of the plan, once it has its own */
  bool *fixed;      /* by array; may be NULL */
  pm_error error;
} reader;

/* Reads up to COUNT positive whole numbers, joined by x. */
static bool read_counts(reader *r, const char *text, uint32_t *numbers, int count) {
  const char *at = text;
  for (int i = 0; i < count; i++) {
    size_t digits = *at || !i ? strspn(at, "0123456789") : 0;
    unsigned long value = *at || !i ? strtoul(at, NULL, 10) * (digits > 0) : 1;
    numbers[i] = value <= MAX_COUNT && *at != '0' ? (uint32_t)value : 0; /* nor 1,024 */
    at += digits;
    at += pm_equal(at, ".0") ? 2 : 0;
    at += i + 1 < count && (*at == 'x' || *at == 'X' || *at == ',') && at[1];
    if (!numbers[i] || (i + 1 == count && *at))
      return PM_FAIL(&r->error, "expected %s from 1 to %d, found '%s'",
                     count > 1 ? "X, XxY or XxYxZ with numbers" : "a number", MAX_COUNT, text);
  }
  return true;
}

static bool read_name(reader *r, const char *const *names, uint32_t count, const char *text,
                      uint32_t *position) {
  pm_text choices = {.arena = r->arena};
  for (uint32_t i = 0; i < count; i++)
    pm_text_format(&choices, "%s%s", i ? "|" : "", names[i]);
  return pm_read_choice(choices.bytes, text, position, &r->error);
}

static bool set_strategy(reader *r, const char *name, const char *value) {
  uint32_t count = r->program->arrays.count;
  uint32_t strategy;
  if (!read_name(r, pm_gpu_strategy_names, PM_GPU_STRATEGY_COUNT, value, &strategy))
    return false;
  if (!r->storage) {
    r->storage = PM_NEW(r->arena, uint8_t, count);
    for (uint32_t array = 0; array < count; array++)
      r->storage[array] = (uint8_t)pm_gpu_storage(&r->plan, array);
    r->plan.storage = r->storage;
  }
  pm_strings known = {0};
  bool found = !count; /* nothing is offloaded, which the user is about to hear */
  /* An exact name wins over one in another case, which Fortran allows. */
  for (int loosely = 0; loosely <= 1 && !found; loosely++)
    for (uint32_t array = 0; array < count; array++) {
      const char *own = r->program->arrays.at[array].name;
      if (loosely ? strcasecmp(own, name) != 0 && !pm_equal(name, "*") : !pm_equal(own, name))
        continue;
      found = true;
      r->storage[array] = (uint8_t)strategy;
      if (r->fixed)
        r->fixed[array] = true;
    }
  for (uint32_t array = 0; array < count && !found; array++)
    *PM_PUSH(r->arena, known) = r->program->arrays.at[array].name;
  return found || PM_FAIL(&r->error, "no array is called '%s'; there are: %s", name,
                          pm_join(r->arena, known, ", "));
}

static bool read_storage(reader *r, const char *text) {
  char *rest = pm_copy_string(r->arena, text);
  for (char *item; (item = strsep(&rest, ","));) {
    char *equals = strchr(item, '=');
    if (!equals)
      return PM_FAIL(&r->error, "expected ARRAY=STRATEGY, found '%s'", item);
    *equals = '\0';
    if (!set_strategy(r, item, equals + 1))
      return false;
  }
  return true;
}

static bool set_key(reader *r, const char *key, const char *value) {
  switch (pm_find_name(keys, KEYS, key)) {
  case KEY_BLOCK:
    return read_counts(r, value, r->plan.block, PM_GPU_AXES);
  case KEY_CELLS:
    return read_counts(r, value, r->plan.cells, PM_GPU_AXES);
  case KEY_DEPTH:
    return read_counts(r, value, &r->plan.depth, 1);
  case KEY_GHOST:
    return read_name(r, pm_gpu_ghost_names, PM_GPU_GHOST_COUNT, value, &r->plan.ghost);
  case KEY_STORAGE:
    return read_storage(r, value);
  case KEY_REGISTERS:
    return read_counts(r, value, &r->plan.registers, 1);
  default:
    return PM_FAIL(&r->error, "unknown key '%s'; %s", key,
                   pm_suggestion(r->arena, keys, KEYS, key));
  }
}

bool pm_read_plan_options(const pm_command *command, const pm_gpu_program *program,
                          pm_gpu_constraints *constraints) {
  reader r = {.arena = command->arena, .program = program, .plan = constraints->given};
  r.fixed = PM_NEW(r.arena, bool, program->arrays.count);
  for (uint32_t array = 0; constraints->fixes_storage && array < program->arrays.count; array++)
    r.fixed[array] = constraints->fixes_storage[array];
  PM_EACH(given, command->given)
    if (pm_find_name(keys, KEYS, given->name) >= 0 && !set_key(&r, given->name, given->value))
      return PM_COMPLAIN("--%s: %s", given->name, r.error.message);
  constraints->given = r.plan;
  constraints->fixes_block |= pm_option_value(command, "block") != NULL;
  constraints->fixes_cells |= pm_option_value(command, "cells") != NULL;
  constraints->fixes_depth |= pm_option_value(command, "depth") != NULL;
  constraints->fixes_ghost |= pm_option_value(command, "ghost") != NULL;
  constraints->fixes_storage = r.storage ? r.fixed : constraints->fixes_storage;
  return true;
}

static const char *text_of(pm_arena *arena, yajl_val value) {
  pm_text text = {.arena = arena};
  if (YAJL_IS_STRING(value))
    return value->u.string;
  if (YAJL_IS_NUMBER(value))
    return pm_format(arena, "%g", value->u.number.d);
  for (size_t i = 0; YAJL_IS_ARRAY(value) && i < value->u.array.len; i++) {
    yajl_val item = value->u.array.values[i];
    pm_text_separate(&text, "x");
    pm_text_add(&text, YAJL_IS_NUMBER(item) || YAJL_IS_STRING(item) ? text_of(arena, item) : "?");
  }
  return pm_text_string(&text);
}

/* Other keys, such as the figures of an earlier run, are passed over, unless one looks like a
   misspelling of a key that is missing. */
static bool read_object(reader *r, yajl_val object) {
  if (!pm_json_get(object, "block"))
    return PM_FAIL(&r->error, "expected an object with the key \"block\"");
  for (size_t i = 0; i < object->u.object.len; i++) {
    const char *own = object->u.object.keys[i];
    const char *nearest = pm_nearest_name(keys, KEYS, own);
    if (nearest && strncasecmp(nearest, own, 1) == 0 && !pm_json_get(object, nearest))
      return set_key(r, own, "");
  }
  for (int key = 0; key < KEYS; key++) {
    yajl_val value = pm_json_get(object, keys[key]);
    if (key == KEY_STORAGE && YAJL_IS_OBJECT(value)) {
      for (size_t i = 0; i < value->u.object.len; i++)
        if (!set_strategy(r, value->u.object.keys[i], text_of(r->arena, value->u.object.values[i])))
          return false;
    } else if (value && !YAJL_IS_NULL(value) && !set_key(r, keys[key], text_of(r->arena, value))) {
      return false;
    }
  }
  return true;
}

static bool add_plan(reader *r, pm_gpu_plans *plans) {
  *PM_PUSH(r->arena, *plans) = r->plan;
  return plans->count <= MAX_PLANS ||
         PM_FAIL(&r->error, "more than the limit of %d plans", MAX_PLANS);
}

/* A tree takes up to a hundred times the memory of its text, so the values are counted first. */
static bool few_values_p(const char *text) {
  size_t count = 0;
  for (; (text = strpbrk(text, "[{,")); text++)
    count++;
  return count <= MAX_JSON_VALUES;
}

static bool read_json(const reader *blank, const char *text, const char *path,
                      pm_gpu_plans *plans) {
  bool valid = few_values_p(text) ||
               PM_COMPLAIN("%s: more than the limit of %d values", path, MAX_JSON_VALUES);
  const char *end = text + strlen(text);
  for (const char *at = text; valid && *(at += strspn(at, " \t\n"));) {
    pm_error error;
    yajl_val whole = pm_json_read(blank->arena, &at, end, &error);
    if (!whole)
      return PM_COMPLAIN("%s:%zu: not valid JSON: %s", path, pm_line_at(text, (size_t)(at - text)),
                         error.message);
    yajl_val list = YAJL_IS_ARRAY(whole) ? whole : pm_json_get(whole, "plans");
    size_t count = YAJL_IS_ARRAY(list) ? list->u.array.len : !list;
    for (size_t i = 0; valid && i < count; i++) {
      reader r = *blank;
      uint32_t number = plans->count + 1;
      valid = (read_object(&r, list ? list->u.array.values[i] : whole) && add_plan(&r, plans)) ||
              PM_COMPLAIN("%s: plan %u: %s", path, number, r.error.message);
    }
    yajl_tree_free(whole);
  }
  return valid;
}

/* Reads the words of LINE: a block, KEY=VALUE, or --KEY VALUE as on the command line. */
static bool read_line(reader *r, char *line) {
  static const char blanks[] = " \t\r\n";
  bool seen[KEYS] = {false};
  char *state;
  for (char *word = strtok_r(line, blanks, &state); word; word = strtok_r(NULL, blanks, &state)) {
    bool dashed = pm_starts_with(word, "--");
    char *value = strchr(word, '=');
    if (value)
      *value++ = '\0';
    else if (dashed)
      value = strtok_r(NULL, blanks, &state);
    const char *name = dashed ? word + 2 : value ? word : "block";
    int key = pm_find_name(keys, KEYS, name);
    if (key >= 0 && key != KEY_STORAGE && seen[key])
      return PM_FAIL(&r->error, "%s is given twice; a line has one plan", name);
    if (!set_key(r, name, value ? value : dashed ? "" : word))
      return false;
    seen[key < 0 ? 0 : key] = true;
  }
  return true;
}

static bool read_lines(const reader *blank, char *text, const char *path, pm_gpu_plans *plans) {
  unsigned number = 1;
  for (char *line; (line = strsep(&text, "\n")); number++) {
    line[strcspn(line, "#")] = '\0';
    if (!line[strspn(line, " \t")])
      continue;
    reader r = *blank;
    if (!read_line(&r, line) || !add_plan(&r, plans))
      return PM_COMPLAIN("%s:%u: %s", path, number, r.error.message);
  }
  return true;
}

bool pm_read_candidates(pm_arena *arena, const char *path, const pm_gpu_program *program,
                        const pm_gpu_plan *base, pm_gpu_plans *plans) {
  reader blank = {.arena = arena, .program = program, .plan = *base};
  pm_text text = {.arena = arena};
  if (!pm_read_text(path, &text, &blank.error))
    return PM_COMPLAIN("%s", blank.error.message);
  char sign = text.bytes[strspn(text.bytes, " \t\n")];
  bool valid = sign == '[' || sign == '{' ? read_json(&blank, text.bytes, path, plans)
                                          : read_lines(&blank, text.bytes, path, plans);
  return valid && (plans->count || PM_COMPLAIN("%s: there is no plan in it", path));
}
