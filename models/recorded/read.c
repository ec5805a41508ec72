/* Reads the `runs` and `recorded` of a sizes file. */
#include "recorded/recording.h"

#include "base/number.h"
#include "machine/document.h"

#include <ctype.h>
#include <string.h>

enum { MAX_SERIES = 1024, MAX_LINE = 1 << 30 };
static const double most_count = 1e30;

/* The first series of each kind is also written without its name. */
static const char *const series_names[PM_SITE_KINDS][8] = {
    [PM_SITE_CALLS] = {"all", "recursive", "override"},
    [PM_SITE_LOOP] = {"iterations", "entries", "most", "deviation", "changes", "fallback",
                      "override"},
    [PM_SITE_BRANCH] = {"runs", "taken", "missed", PM_ONLY_WAY, "override"},
    [PM_SITE_CALL] = {"runs", "override"},
    [PM_SITE_SIZE] = {"value", "override"},
    [PM_SITE_ARRAY] = {"block", "offset"},
    [PM_SITE_ACCESS] = {"runs", "jumps", "repeats", "near", "middle", "far", "span"}};

static uint32_t line_of(const yaml_node_t *node) {
  return (uint32_t)node->start_mark.line + 1;
}

/* Reads a whole number in BASE at *TEXT, and moves that past it. */
static bool take_whole(const char **text, int base, long *value) {
  char *end;
  if (!isxdigit((unsigned char)(*text)[**text == '-' || **text == '+']))
    return false;
  *value = strtol(*text, &end, base);
  bool found = end != *text;
  *text = end;
  return found && labs(*value) < MAX_LINE;
}

/* A file's name may have spaces and colons, and a function's spaces. */
static bool read_function_key(pm_arena *arena, const char *key, pm_recorded_function *function) {
  const char *last = strrchr(key, ' '), *end = last ? last + 1 : NULL;
  long stamp, line;
  if (!last || !take_whole(&end, 16, &stamp) || *end || stamp < 0)
    return false;
  for (const char *colon = last; colon-- > key;) {
    const char *name = colon + 1;
    if (*colon == ':' && take_whole(&name, 10, &line) && line >= 0 && *name == ' ' &&
        name + 1 < last) {
      *function = (pm_recorded_function){pm_copy_bytes(arena, name + 1, (size_t)(last - name - 1)),
                                         pm_copy_bytes(arena, key, (size_t)(colon - key)),
                                         (uint32_t)line, (uint32_t)stamp, .sites = {0}};
      return true;
    }
  }
  return false;
}

/* TEXT is KIND [NAME] [LINE[.N]] [from FUNCTION+LINE].  The NAME may be "from" too. */
static bool read_site_key(pm_arena *arena, const char *text, uint32_t first_line, pm_site_key *key,
                          pm_caller *caller) {
  bool named = pm_starts_with(text, "size ") || pm_starts_with(text, "array ");
  const char *from = strstr(named ? strchr(text, ' ') + 1 : text, " from ");
  pm_strings words =
      pm_split(arena, from ? pm_copy_bytes(arena, text, (size_t)(from - text)) : text);
  int kind = words.count ? pm_find_name(pm_site_words, PM_SITE_KINDS, words.at[0]) : -1;
  if (kind < 0 || named != (kind == PM_SITE_SIZE || kind == PM_SITE_ARRAY) ||
      words.count != (kind == PM_SITE_CALLS ? 1U : 2U + named))
    return false;
  long line = first_line, number = 1, offset = 0;
  const char *rest = kind == PM_SITE_CALLS ? "" : words.at[words.count - 1];
  if (*rest && !take_whole(&rest, 10, &line))
    return false;
  if (*rest == '.' && (rest++, !take_whole(&rest, 10, &number)))
    return false;
  *key = (pm_site_key){(pm_site_kind)kind, (int32_t)(line - first_line), (uint32_t)number - 1,
                       named ? words.at[1] : NULL};
  *caller = (pm_caller){0};
  if (*rest || number < 1 || !from)
    return !*rest && number >= 1;
  from += strlen(" from ");
  const char *sign = from + strlen(from);
  while (sign > from && *sign != '+' && *sign != '-')
    sign--;
  caller->function = pm_copy_bytes(arena, from, (size_t)(sign - from));
  bool valid = sign > from && take_whole(&sign, 10, &offset) && !*sign;
  caller->line = (int32_t)offset;
  return valid;
}

static bool read_number(pm_document *document, const yaml_node_t *node, const char *key,
                        bool is_value, double *number) {
  const char *text = pm_scalar(node), *rest = text ? pm_scan_number(text, number) : NULL;
  if (pm_null_p(node) || (is_value && pm_equal(text, "varies")))
    *number = pm_null_p(node) ? NAN : PM_VARIES;
  else if (!rest || *rest || fabs(*number) > most_count || (*number < 0 && !is_value))
    return pm_expected(document, node, key, is_value ? "a number" : "a number from 0 up");
  return true;
}

static bool read_series(pm_document *document, const yaml_node_t *node, const char *key,
                        uint32_t runs, pm_recorded_site *site, const char *name) {
  bool listed = node->type == YAML_SEQUENCE_NODE;
  if (listed && node->data.sequence.items.top - node->data.sequence.items.start != runs)
    return pm_complain(document, node, key,
                       pm_format(document->arena,
                                 "expected a number for each of the %u runs, or one for all; to "
                                 "leave a run out, write `use: false` in it",
                                 runs));
  for (uint32_t run = 0; run < runs; run++)
    if (!read_number(
            document,
            listed ? pm_document_node(document, node->data.sequence.items.start[run]) : node, key,
            site->key.kind == PM_SITE_SIZE, pm_number_for(document->arena, site, name, run)))
      return false;
  return true;
}

static bool read_site(pm_document *document, const yaml_node_t *node, const char *key,
                      uint32_t runs, pm_recorded_site *site) {
  const char *const *names = series_names[site->key.kind];
  if (node->type != YAML_MAPPING_NODE)
    return read_series(document, node, key, runs, site, names[0]);
  size_t count = 0;
  while (names[count])
    count++;
  PM_EACH_PAIR(pair, node) {
    const yaml_node_t *name = pm_document_node(document, pair->key);
    const yaml_node_t *value = pm_document_node(document, pair->value);
    const char *text = pm_copy_string(document->arena, pm_scalar(name));
    const char *path = pm_key_path(document, key, text);
    bool open = site->key.kind == PM_SITE_CALL
                    ? pm_starts_with(text, PM_TARGET) || pm_starts_with(text, PM_ARGUMENT)
                    : site->key.kind == PM_SITE_BRANCH && pm_starts_with(text, PM_CASE);
    if (!open && pm_find_name(names, count, text) < 0)
      return pm_complain(document, name, path,
                         pm_format(document->arena, "unknown key; %s",
                                   pm_suggestion(document->arena, names, count, text)));
    if (site->series.count > MAX_SERIES)
      return pm_complain(document, name, path,
                         pm_format(document->arena, "more than the limit of %d keys", MAX_SERIES));
    int truth = pm_scalar(value) ? pm_truth(pm_scalar(value)) : -1;
    if (pm_equal(text, "override") && truth >= 0)
      site->overrides = truth;
    else if (pm_equal(text, "override")
                 ? !read_number(document, value, path, false, &site->overrides)
                 : !read_series(document, value, path, runs, site, text))
      return false;
    site->overrides = fmin(1, fmax(0, site->overrides));
  }
  return true;
}

/* NODE lists the lines of the branches whose tests have always, or never, HELD. */
static bool read_one_way(pm_document *document, const yaml_node_t *node, const char *key,
                         uint32_t runs, pm_recorded_function *function, uint32_t first_line,
                         bool held) {
  if (node->type != YAML_SEQUENCE_NODE)
    return pm_null_p(node) || pm_expected(document, node, key, "a list of lines");
  PM_EACH_ITEM(item, node) {
    const yaml_node_t *line = pm_document_node(document, *item);
    pm_site_key site_key;
    pm_caller caller;
    if (!pm_scalar(line) ||
        !read_site_key(document->arena, pm_format(document->arena, "branch %s", pm_scalar(line)),
                       first_line, &site_key, &caller))
      return pm_expected(document, line, key, "a line");
    pm_recorded_site *site = pm_site_for(document->arena, function, &site_key, caller);
    site->written_at = line_of(line);
    for (uint32_t run = 0; run < runs; run++)
      *pm_number_for(document->arena, site, PM_ONLY_WAY, run) = held;
  }
  return true;
}

static bool read_function(pm_document *document, const yaml_node_pair_t *pair,
                          pm_recording *recording) {
  pm_arena *arena = document->arena;
  const yaml_node_t *name = pm_document_node(document, pair->key);
  const yaml_node_t *sites = pm_document_node(document, pair->value);
  const char *key = pm_key_path(document, "recorded", pm_scalar(name));
  pm_recorded_function like;
  if (!read_function_key(arena, pm_scalar(name), &like))
    return pm_complain(document, name, key, "expected FILE:LINE FUNCTION STAMP");
  pm_recorded_function *function = pm_recorded_function_for(arena, recording, &like);
  function->written_at = line_of(name);
  if (pm_null_p(sites))
    return true;
  if (!pm_check_mapping(document, sites, key))
    return false;
  PM_EACH_PAIR(entry, sites) {
    const yaml_node_t *site = pm_document_node(document, entry->key);
    const char *path = pm_key_path(document, key, pm_scalar(site));
    pm_site_key site_key;
    pm_caller caller;
    if (pm_equal(pm_scalar(site), "always") || pm_equal(pm_scalar(site), "never")) {
      if (!read_one_way(document, pm_document_node(document, entry->value), path,
                        recording->runs.count, function, like.line,
                        pm_equal(pm_scalar(site), "always")))
        return false;
      continue;
    }
    if (!read_site_key(arena, pm_scalar(site), like.line, &site_key, &caller))
      return pm_complain(
          document, site, path,
          "expected calls, always or never; loop, branch, call or access and a line; or size or "
          "array, a name and a line");
    pm_recorded_site *own = pm_site_for(arena, function, &site_key, caller);
    own->written_at = line_of(site);
    if (!read_site(document, pm_document_node(document, entry->value), path, recording->runs.count,
                   own))
      return false;
  }
  return true;
}

static bool read_parameters(pm_document *document, const yaml_node_t *node, pm_recording *recording,
                            pm_recorded_run *run) {
  if (!pm_check_mapping(document, node, "runs.at"))
    return false;
  PM_EACH_PAIR(pair, node) {
    const yaml_node_t *name = pm_document_node(document, pair->key);
    const char *key = pm_key_path(document, "runs.at", pm_scalar(name));
    if (!*pm_scalar(name) || strpbrk(pm_scalar(name), ":@="))
      return pm_expected(document, name, key, "the plain name of a parameter");
    if (pm_equal(pm_scalar(name), "false") || pm_equal(pm_scalar(name), "true"))
      return pm_complain(document, name, key,
                         "some YAML programs make this of the names n and y; write \"n\" or \"y\"");
    pm_add_name(document->arena, &recording->parameters,
                pm_copy_string(document->arena, pm_scalar(name)));
    if (recording->parameters.count > PM_MAX_PARAMETERS)
      return pm_complain(
          document, name, key,
          pm_format(document->arena, "more than the limit of %d parameters", PM_MAX_PARAMETERS));
    int position =
        pm_find_name(recording->parameters.at, recording->parameters.count, pm_scalar(name));
    if (!read_number(document, pm_document_node(document, pair->value), key, false,
                     &run->at[position]))
      return false;
  }
  return true;
}

static bool read_run(pm_document *document, const yaml_node_t *node, pm_recording *recording) {
  static const char *const keys[] = {"work", "ranks", "threads", "at", "use"};
  pm_recorded_run *run = PM_PUSH(document->arena, recording->runs);
  double *numbers[] = {&run->work, &run->ranks, &run->threads};
  run->written_at = line_of(node);
  for (int i = 0; i < PM_MAX_PARAMETERS; i++)
    run->at[i] = NAN;
  if (!pm_check_keys(document, node, "runs", keys, PM_COUNT_OF(keys)))
    return false;
  for (size_t i = 0; i < PM_COUNT_OF(numbers); i++) {
    const yaml_node_t *value = pm_member(document, node, keys[i]);
    if (value &&
        !read_number(document, value, pm_key_path(document, "runs", keys[i]), false, numbers[i]))
      return false;
    *numbers[i] = *numbers[i] >= 1 ? floor(*numbers[i]) : 1;
  }
  const yaml_node_t *use = pm_member(document, node, "use"), *at = pm_member(document, node, "at");
  int truth = !use ? 1 : pm_scalar(use) ? pm_truth(pm_scalar(use)) : -1;
  run->unused = truth == 0;
  return (truth >= 0 || pm_expected(document, use, "runs.use", "true or false")) &&
         (!at || pm_null_p(at) || read_parameters(document, at, recording, run));
}

bool pm_read_recording(pm_document *document, pm_recording **recording) {
  const yaml_node_t *runs = pm_member(document, pm_document_root(document), "runs");
  const yaml_node_t *functions = pm_member(document, pm_document_root(document), "recorded");
  bool has_functions = functions && !pm_null_p(functions);
  *recording = NULL;
  if ((!runs || pm_null_p(runs)) && !has_functions)
    return true;
  if (!runs || runs->type != YAML_SEQUENCE_NODE ||
      runs->data.sequence.items.top == runs->data.sequence.items.start ||
      runs->data.sequence.items.top - runs->data.sequence.items.start > PM_MAX_RUNS)
    return pm_expected(document, runs, "runs",
                       pm_format(document->arena, "a list of 1 to %d runs", PM_MAX_RUNS));
  pm_recording *made = PM_NEW(document->arena, pm_recording, 1);
  made->path = pm_copy_string(document->arena, document->path);
  PM_EACH_ITEM(item, runs)
    if (!read_run(document, pm_document_node(document, *item), made))
      return false;
  if (has_functions && !pm_check_mapping(document, functions, "recorded"))
    return false;
  if (has_functions)
    PM_EACH_PAIR(pair, functions)
      if (!read_function(document, pair, made))
        return false;
  *recording = made;
  return true;
}
