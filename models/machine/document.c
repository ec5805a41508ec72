#include "machine/document.h"

#include "base/map.h"
#include "base/number.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

bool pm_read_file(const char *path, pm_text *contents, pm_error *error) {
  FILE *file = fopen(path, "rb");
  if (!file)
    return PM_FAIL(error, "%s: %s", path, strerror(errno));
  char block[4096];
  size_t size;
  while (contents->size <= PM_MAX_FILE_BYTES && (size = fread(block, 1, sizeof block, file)) > 0)
    pm_text_append(contents, block, size);
  int failure = ferror(file) ? errno : 0;
  fclose(file);
  if (failure)
    return PM_FAIL(error, "%s: %s", path, strerror(failure));
  if (contents->size > PM_MAX_FILE_BYTES)
    return PM_FAIL(error, "%s: larger than %d MiB", path, PM_MAX_FILE_BYTES >> 20);
  return true;
}

static bool load(pm_document *document, yaml_parser_t *parser, yaml_document_t *yaml,
                 const char *text) {
  if (yaml_parser_load(parser, yaml))
    return true;
  size_t line = parser->problem_mark.line;
  if (parser->error == YAML_READER_ERROR)
    for (size_t i = 0; i < parser->problem_offset; i++)
      line += text[i] == '\n';
  return PM_FAIL(document->error, "%s:%zu: not valid YAML: %s%s%s", document->path, line + 1,
                 parser->problem ? parser->problem : "out of memory", parser->context ? " " : "",
                 parser->context ? parser->context : "");
}

static bool check_single(pm_document *document, yaml_parser_t *parser, const char *text) {
  const yaml_node_t *root = pm_document_root(document);
  if (!root)
    return PM_FAIL(document->error, "%s:1: the file is empty", document->path);
  yaml_document_t second;
  if (!load(document, parser, &second, text))
    return false;
  const yaml_node_t *extra = yaml_document_get_root_node(&second);
  bool single = !extra || pm_complain(document, extra, NULL, "expected one YAML document only");
  yaml_document_delete(&second);
  return single && pm_check_mapping(document, root, NULL);
}

bool pm_document_open(pm_document *document, const char *text, size_t size) {
  yaml_parser_t parser;
  if (!yaml_parser_initialize(&parser))
    return PM_FAIL(document->error, "%s: out of memory", document->path);
  yaml_parser_set_input_string(&parser, (const unsigned char *)text, size);
  bool loaded = load(document, &parser, &document->yaml, text);
  bool valid = loaded && check_single(document, &parser, text);
  if (loaded && !valid)
    pm_document_close(document);
  yaml_parser_delete(&parser);
  return valid;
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

bool pm_expected(pm_document *document, const yaml_node_t *node, const char *key,
                 const char *expected) {
  const char *text = pm_scalar(node);
  const char *found = !node || (text && !*text) ? "nothing"
                      : text                    ? pm_format(document->arena, "'%.60s'", text)
                      : node->type == YAML_MAPPING_NODE ? "a mapping"
                                                        : "a list";
  return pm_complain(document, node, key,
                     pm_format(document->arena, "expected %s, found %s", expected, found));
}

bool pm_check_mapping(pm_document *document, const yaml_node_t *node, const char *key) {
  if (!node || node->type != YAML_MAPPING_NODE)
    return pm_expected(document, node, key, "keys with values");
  pm_map seen = {0};
  PM_EACH_PAIR(pair, node) {
    const yaml_node_t *name = pm_document_node(document, pair->key);
    if (!pm_scalar(name))
      return pm_expected(document, name, key, "a word as the key");
    uint64_t hash = pm_hash_string(pm_scalar(name));
    uint32_t first_line = pm_map_get(&seen, hash);
    if (first_line)
      return pm_complain(document, name, pm_scalar(name),
                         pm_format(document->arena, "given twice; first on line %u", first_line));
    pm_map_set(document->arena, &seen, hash, (uint32_t)name->start_mark.line + 1);
  }
  return true;
}

bool pm_check_format(pm_document *document, int newest) {
  const yaml_node_t *node = pm_member(document, pm_document_root(document), "format");
  double version = 0;
  const char *rest = pm_scalar(node) ? pm_scan_number(pm_scalar(node), &version) : NULL;
  if (!rest || *rest || version < 1)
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
