#include "machine/document.h"

#include "base/number.h"

#include <math.h>
#include <strings.h>

bool pm_document_load(pm_document *document) {
  pm_text text = {.arena = document->arena};
  return pm_read_text(document->path, &text, document->error) &&
         pm_document_open(document, text.bytes, text.size);
}

void pm_document_close(pm_document *document) {
  yaml_document_delete(&document->yaml);
}

yaml_node_t *pm_document_root(pm_document *document) {
  return yaml_document_get_root_node(&document->yaml);
}

yaml_node_t *pm_document_node(pm_document *document, int index) {
  return yaml_document_get_node(&document->yaml, index);
}

const char *pm_scalar(const yaml_node_t *node) {
  return node && node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : NULL;
}

bool pm_null_p(const yaml_node_t *node) {
  static const char *const words[] = {"", "~", "null", "Null", "NULL"};
  return pm_find_name(words, PM_COUNT_OF(words), pm_scalar(node)) >= 0;
}

int pm_truth(const char *text) {
  static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
  for (size_t i = 0; text && i < PM_COUNT_OF(words); i++)
    if (strcasecmp(text, words[i]) == 0)
      return (int)(i % 2);
  return -1;
}

yaml_node_t *pm_member(pm_document *document, const yaml_node_t *mapping, const char *key) {
  if (mapping && mapping->type == YAML_MAPPING_NODE)
    PM_EACH_PAIR(pair, mapping)
      if (pm_equal(pm_scalar(pm_document_node(document, pair->key)), key))
        return pm_document_node(document, pair->value);
  return NULL;
}

bool pm_complain(pm_document *document, const yaml_node_t *node, const char *key,
                 const char *problem) {
  return PM_FAIL(document->error, "%s:%zu: %s%s%s", document->path,
                 (node ? node : pm_document_root(document))->start_mark.line + 1, key ? key : "",
                 key ? ": " : "", problem);
}

void pm_doubt(pm_document *document, const yaml_node_t *node, const char *key,
              const char *problem) {
  pm_complain(document, node, key, problem);
  if (pm_warn_of_file)
    pm_warn_of_file(document->error->message);
}

bool pm_expected(pm_document *document, const yaml_node_t *node, const char *key,
                 const char *expected) {
  const char *text = pm_scalar(node);
  const char *found = !node || (text && !*text) ? "nothing"
                      : text                    ? pm_format(document->arena, "'%.60s'", text)
                      : node->type == YAML_MAPPING_NODE ? "a mapping"
                                                        : "a list";
  return pm_complain(
      document, node, key,
      pm_format(document->arena, "expected %s, found %s%s", expected, found, pm_number_hint(text)));
}

static bool unknown_key(pm_document *document, const yaml_node_t *node, const char *key,
                        const char *const *names, size_t count) {
  return pm_complain(document, node, key,
                     pm_format(document->arena, "unknown key; %s",
                               pm_suggestion(document->arena, names, count, pm_scalar(node))));
}

bool pm_check_mapping(pm_document *document, const yaml_node_t *node, const char *key) {
  const char *text = pm_scalar(node);
  return (node && node->type == YAML_MAPPING_NODE) ||
         pm_expected(document, node, key,
                     text && strpbrk(text, ":=")
                         ? "keys with values, and a colon and a space after each key"
                         : "keys with values");
}

bool pm_check_keys(pm_document *document, const yaml_node_t *node, const char *key,
                   const char *const *names, size_t count) {
  if (!pm_check_mapping(document, node, key))
    return false;
  PM_EACH_PAIR(pair, node) {
    const yaml_node_t *name = pm_document_node(document, pair->key);
    if (pm_find_name(names, count, pm_scalar(name)) < 0)
      return unknown_key(document, name, pm_key_path(document, key, pm_scalar(name)), names, count);
  }
  return true;
}

size_t pm_offset_of(const char *text, pm_cursor *cursor, yaml_mark_t mark) {
  if (mark.index < cursor->characters)
    *cursor = (pm_cursor){0};
  for (; cursor->characters < mark.index && text[cursor->bytes]; cursor->characters++)
    do
      cursor->bytes++;
    while ((text[cursor->bytes] & 0xc0) == 0x80);
  return cursor->bytes;
}

const char *pm_key_path(pm_document *document, const char *path, const char *name) {
  return path ? pm_format(document->arena, "%s.%s", path, name) : name;
}

bool pm_check_format(pm_document *document, int newest) {
  const yaml_node_t *root = pm_document_root(document);
  const yaml_node_t *node = pm_member(document, root, "format");
  PM_EACH_PAIR(pair, root) {
    const yaml_node_t *name = pm_document_node(document, pair->key);
    if (!node && pm_nearest_name(&(const char *){"format"}, 1, pm_scalar(name)))
      return unknown_key(document, name, pm_scalar(name), &(const char *){"format"}, 1);
  }
  double version = 0;
  const char *rest = pm_scalar(node) ? pm_scan_number(pm_scalar(node), &version) : NULL;
  if (!rest || *rest || version < 1 || (version < newest && version != floor(version)))
    return pm_expected(
        document, node, "format",
        pm_format(document->arena, "the format version, as in 'format: %d'", newest));
  if (version > newest)
    return pm_complain(document, node, "format",
                       pm_format(document->arena,
                                 "version %s is newer than this perfmodel, which reads up to %d",
                                 pm_scalar(node), newest));
  return true;
}
