/* Reads a sizes file; doc/sizes.md describes it.  An entry without a value says nothing. */
#include "sizes/input.h"

#include "base/number.h"
#include "machine/document.h"

#include <string.h>
#include <strings.h>

enum { SIZES_FORMAT = 1 };
enum { FORMAT, SIZES, SAME, BRANCHES, LOCALITY, SECTIONS };
static const char *const section_names[SECTIONS] = {"format", "sizes", "same", "branches",
                                                    "locality"};
static const char *const section_prefixes[SECTIONS] = {"", "", PM_SAME, PM_BRANCH, PM_LOCALITY};

static bool read_scalar(pm_document *document, const yaml_node_t *node, const char *key,
                        pm_size_input *input) {
  const char *text = pm_scalar(node);
  pm_error problem;
  if (!text)
    return pm_expected(document, node, key, "a single value");
  bool plain = !strchr(input->symbol, '@');
  if (plain && (strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0))
    text = pm_truth(text) ? "1" : "0";
  if (!pm_read_size_value(document->arena, text, input, &problem))
    return pm_complain(document, node, key, problem.message);
  input->doubtful = plain && !input->text && input->value <= 0 && *text != '(';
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

static bool read_list(pm_document *document, const yaml_node_t *node, const char *key,
                      pm_size_input *input) {
  bool weighted = false;
  ptrdiff_t count = node->data.sequence.items.top - node->data.sequence.items.start;
  if (count < 1 || count > PM_MAX_CASES)
    return pm_complain(document, node, key,
                       pm_format(document->arena, "expected 1 to %d values", PM_MAX_CASES));
  PM_EACH_ITEM(item, node)
    if (!read_case(document, pm_document_node(document, *item), key, input, &weighted))
      return false;
  input->weights.count = weighted ? input->weights.count : 0;
  return true;
}

static bool read_entry(pm_document *document, int section, const yaml_node_pair_t *pair,
                       pm_size_inputs *inputs) {
  const yaml_node_t *name = pm_document_node(document, pair->key);
  const yaml_node_t *value = pm_document_node(document, pair->value);
  const char *given = pm_scalar(name);
  const char *key = pm_format(document->arena, "%s.%s", section_names[section], given);
  /* The prefix goes after the function, which a branch's FILE:LINE never has. */
  const char *colon = section == BRANCHES ? NULL : strrchr(given, ':');
  int scope = colon ? (int)(colon + 1 - given) : 0;
  pm_size_input input = {0};
  pm_error problem;
  if (!pm_read_size_name(document->arena,
                         pm_format(document->arena, "%.*s%s%s", scope, given,
                                   section_prefixes[section], given + scope),
                         &input, &problem))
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
  int section = pm_find_name(section_names, SECTIONS, pm_scalar(name));
  if (section == FORMAT || pm_null_p(entries))
    return true;
  if (!pm_check_mapping(document, entries, section_names[section]))
    return false;
  PM_EACH_PAIR(entry, entries)
    if (!read_entry(document, section, entry, inputs))
      return false;
  return true;
}

bool pm_read_sizes_file(pm_arena *arena, const char *path, pm_size_inputs *inputs,
                        pm_error *error) {
  pm_document document = {.arena = arena, .path = path, .error = error};
  if (!pm_document_load(&document))
    return false;
  const yaml_node_t *root = pm_document_root(&document);
  bool valid = pm_check_format(&document, SIZES_FORMAT) &&
               pm_check_keys(&document, root, NULL, section_names, SECTIONS);
  PM_EACH_PAIR(pair, root)
    valid = valid && read_section(&document, pair, inputs);
  pm_document_close(&document);
  return valid;
}
