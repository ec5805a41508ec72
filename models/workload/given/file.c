/* Reads a sizes file; doc/sizes.md describes it.  An entry without a value says nothing. */
#include "workload/given/file.h"

#include "base/number.h"
#include "machine/document.h"
#include "recorded/recording.h"
#include "workload/given/inputs.h"

#include <stdlib.h>
#include <string.h>

enum { SIZES_FORMAT = 1, PAGE_BYTES = 4096 };

/* Neighbouring cases, as in [64,128], seldom differ by more. */
static const double usual_ratio = 8;

const char *const pm_section_names[PM_TOP_KEYS] = {"sizes",    "same",   "branches", "locality",
                                                   "patterns", "format", "runs",     "recorded"};
const char *const pm_section_prefixes[PM_SECTIONS] = {"", PM_SAME, PM_BRANCH, PM_LOCALITY,
                                                      PM_PATTERN};

static size_t digits_of(const char *text) {
  return text && !text[strspn(text, "0123456789")] ? strlen(text) : 0;
}

/* A figure that need not be whole may be 1.125, but nobody who means 1.5 writes 1.500. */
static void doubt_point(pm_document *document, const yaml_node_t *node, const char *key) {
  const char *text = pm_scalar(node);
  if (*text != '0' && pm_ambiguous_whole_p(text) && text[strlen(text) - 1] == '0')
    pm_doubt(
        document, node, key,
        pm_format(document->arena,
                  "the point in '%s' is read as a decimal one; write no separator of thousands",
                  text));
}

static bool read_scalar(pm_document *document, const yaml_node_t *node, const char *key,
                        pm_size_input *input) {
  const char *text = pm_scalar(node);
  pm_error problem;
  if (!text)
    return pm_expected(document, node, key, "a single value");
  if (!pm_read_size_value(document->arena, text, input, &problem))
    return pm_complain(document, node, key, problem.message);
  if (pm_starts_with(input->symbol, PM_TRIPS))
    doubt_point(document, node, key);
  if (pm_starts_with(input->symbol, PM_LOCALITY) && digits_of(text) && input->value < PAGE_BYTES)
    pm_doubt(document, node, key,
             pm_format(document->arena, "%s is read as bytes; give the unit, as in '%s MiB'", text,
                       text));
  return true;
}

/* Adds a value, or {value: V, weight: W}, to the list of INPUT. */
static bool read_case(pm_document *document, const yaml_node_t *node, const char *key,
                      pm_size_input *input, bool *weighted) {
  pm_size_input one = {.symbol = input->symbol};
  double weight = 1;
  if (node->type == YAML_MAPPING_NODE) {
    const yaml_node_t *value = pm_member(document, node, "value");
    const yaml_node_t *calls = pm_member(document, node, "weight");
    if (!pm_check_keys(document, node, key, (const char *[]){"value", "weight"}, 2))
      return false;
    if (!value || !calls)
      return pm_complain(document, node, key, "expected {value: V, weight: W}");
    const char *rest = pm_scalar(calls) ? pm_scan_number(pm_scalar(calls), &weight) : NULL;
    if (!rest || *rest || !(pm_stored_value(weight) > 0 && weight <= PM_ANYWHERE))
      return pm_expected(document, calls, key, "a positive weight");
    doubt_point(document, calls, key);
    *weighted = true;
    node = value;
  }
  if (!read_scalar(document, node, key, &one))
    return false;
  if (one.text)
    return pm_expected(document, node, key, "a number in a list");
  input->doubtful |= one.doubtful;
  *PM_PUSH(document->arena, input->values) = one.value;
  *PM_PUSH(document->arena, input->weights) = pm_stored_value(weight);
  return true;
}

/* Whether nothing but a comma is between the items LEFT and RIGHT. */
static bool tight_p(const yaml_node_t *left, const yaml_node_t *right) {
  return right->start_mark.index == left->end_mark.index + 1;
}

/* Whether they could be one number, which needs to be whole or not. */
static bool one_number_p(const yaml_node_t *left, const yaml_node_t *right, bool whole) {
  size_t before = digits_of(pm_scalar(left));
  size_t after = digits_of(pm_scalar(right));
  return tight_p(left, right) && left->data.scalar.style == YAML_PLAIN_SCALAR_STYLE && before &&
         after && (!whole || (before <= 3 && after == 3));
}

/* In [1,500, 2,500] the commas are of two kinds.  [1,500] may be a list, as [256,128] is. */
static bool check_commas(pm_document *document, const yaml_node_t *list, const char *key,
                         bool whole) {
  const yaml_node_item_t *items = list->data.sequence.items.start;
  const yaml_node_t *suspect = NULL;
  const char *found = NULL;
  bool spaced = false;
  bool leaps = false;
  for (ptrdiff_t i = 1; i < list->data.sequence.items.top - items; i++) {
    const yaml_node_t *left = pm_document_node(document, items[i - 1]);
    const yaml_node_t *right = pm_document_node(document, items[i]);
    spaced |= !tight_p(left, right);
    if (leaps || !one_number_p(left, right, whole))
      continue;
    suspect = left;
    found = pm_format(document->arena, "'%s,%s'", pm_scalar(left), pm_scalar(right));
    leaps = one_number_p(left, right, true) &&
            strtod(pm_scalar(right), NULL) > usual_ratio * strtod(pm_scalar(left), NULL);
  }
  const char *problem =
      pm_format(document->arena,
                "%s could be one number or two%s, and put a space after each comma of a list",
                found ? found : "", pm_number_hint("1,5"));
  if (suspect && !spaced && leaps)
    pm_doubt(document, suspect, key, problem);
  return !suspect || !spaced || pm_complain(document, suspect, key, problem);
}

static bool read_list(pm_document *document, const yaml_node_t *node, const char *key,
                      pm_size_input *input) {
  bool weighted = false;
  ptrdiff_t count = node->data.sequence.items.top - node->data.sequence.items.start;
  if (count < 1 || count > PM_MAX_CASES)
    return pm_complain(document, node, key,
                       pm_format(document->arena, "expected 1 to %d values", PM_MAX_CASES));
  if (!check_commas(document, node, key, !pm_starts_with(input->symbol, PM_TRIPS)))
    return false;
  PM_EACH_ITEM(item, node)
    if (!read_case(document, pm_document_node(document, *item), key, input, &weighted))
      return false;
  input->weights.count = weighted ? input->weights.count : 0;
  return true;
}

/* The prefix goes after the function, which a branch's FILE:LINE never has. */
bool pm_read_entry_name(pm_arena *arena, pm_section section, const char *key, pm_size_input *input,
                        pm_error *error) {
  const char *colon = pm_located_size_p(pm_section_prefixes[section]) ? NULL : strrchr(key, ':');
  int scope = colon ? (int)(colon + 1 - key) : 0;
  return pm_read_size_name(
      arena, pm_format(arena, "%.*s%s%s", scope, key, pm_section_prefixes[section], key + scope),
      input, error);
}

static bool read_entry(pm_document *document, pm_section section, const yaml_node_pair_t *pair,
                       pm_size_inputs *inputs) {
  const yaml_node_t *name = pm_document_node(document, pair->key);
  const yaml_node_t *value = pm_document_node(document, pair->value);
  const char *key = pm_key_path(document, pm_section_names[section], pm_scalar(name));
  pm_size_input input = {0};
  pm_error problem;
  /* Files of format 1 may hold an entry with neither a name nor a value. */
  if (!*pm_scalar(name) && pm_null_p(value))
    return true;
  if (!pm_read_entry_name(document->arena, section, pm_scalar(name), &input, &problem))
    return pm_complain(document, name, key, problem.message);
  if (pm_null_p(value))
    return true;
  bool numeric = !strchr(input.symbol, '@') || pm_starts_with(input.symbol, PM_TRIPS);
  if (!(numeric && value->type == YAML_SEQUENCE_NODE ? read_list : read_scalar)(document, value,
                                                                                key, &input))
    return false;
  input.place =
      pm_format(document->arena, "%s:%zu: %s: ", document->path, name->start_mark.line + 1, key);
  *PM_PUSH(document->arena, *inputs) = input;
  return inputs->count <= PM_MAX_SIZES ||
         pm_complain(document, name, key,
                     pm_format(document->arena, "more than the limit of %d entries with a value",
                               PM_MAX_SIZES));
}

static bool read_section(pm_document *document, const yaml_node_pair_t *pair,
                         pm_size_inputs *inputs) {
  const yaml_node_t *name = pm_document_node(document, pair->key);
  const yaml_node_t *entries = pm_document_node(document, pair->value);
  int section = pm_find_name(pm_section_names, PM_SECTIONS, pm_scalar(name));
  if (section < 0 || pm_null_p(entries))
    return true;
  if (!pm_check_mapping(document, entries, pm_section_names[section]))
    return false;
  PM_EACH_PAIR(entry, entries)
    if (!read_entry(document, (pm_section)section, entry, inputs))
      return false;
  return true;
}

bool pm_read_sizes(pm_document *document, pm_size_inputs *inputs) {
  const yaml_node_t *root = pm_document_root(document);
  bool valid = pm_check_format(document, SIZES_FORMAT) &&
               pm_check_keys(document, root, NULL, pm_section_names, PM_TOP_KEYS);
  PM_EACH_PAIR(pair, root)
    valid = valid && read_section(document, pair, inputs);
  return valid;
}

bool pm_read_sizes_file(pm_arena *arena, const char *path, pm_inputs *inputs, pm_error *error) {
  pm_recording *recording = NULL;
  pm_document document = {.arena = arena, .path = path, .error = error};
  if (!pm_document_load(&document))
    return false;
  bool valid = pm_read_sizes(&document, &inputs->sizes) && pm_read_recording(&document, &recording);
  pm_document_close(&document);
  if (recording && inputs->recording && !pm_equal(inputs->recording->path, path))
    return PM_FAIL(error, "%s and %s both have recorded runs; give one of them",
                   inputs->recording->path, path);
  inputs->recording = recording ? recording : inputs->recording;
  return valid;
}
