/* YAML documents, read with libyaml, and errors that name the file, the line and the key. */
#ifndef PM_MACHINE_DOCUMENT_H
#define PM_MACHINE_DOCUMENT_H

#include "base/text.h"

#include <yaml.h>

typedef struct pm_document {
  pm_arena *arena;
  const char *path;
  yaml_document_t yaml;
  pm_error *error;
} pm_document;

enum { PM_MAX_FILE_BYTES = 4 << 20 };

/* Reads the file PATH into CONTENTS. */
bool pm_read_file(const char *path, pm_text *contents, pm_error *error);

/* Parses SIZE bytes of TEXT, which must be one mapping.  On success, close the document. */
bool pm_document_open(pm_document *document, const char *text, size_t size);
void pm_document_close(pm_document *document);

yaml_node_t *pm_document_root(pm_document *document);
yaml_node_t *pm_document_node(pm_document *document, int index);

/* Returns the text of a scalar, which lives as long as the document; NULL for other nodes. */
const char *pm_scalar(const yaml_node_t *node);
/* Returns the value of KEY in MAPPING, or NULL. */
yaml_node_t *pm_member(pm_document *document, const yaml_node_t *mapping, const char *key);

/* These set the error and return false. */
bool pm_complain(pm_document *document, const yaml_node_t *node, const char *key,
                 const char *problem);
bool pm_expected(pm_document *document, const yaml_node_t *node, const char *key,
                 const char *expected);

/* Checks that NODE is a mapping whose keys are distinct scalars. */
bool pm_check_mapping(pm_document *document, const yaml_node_t *node, const char *key);
/* Checks the top-level key `format` against the newest version that this program reads. */
bool pm_check_format(pm_document *document, int newest);

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared */
#define PM_EACH_PAIR(pair, node)                                                                   \
  for (const yaml_node_pair_t *pair = (node)->data.mapping.pairs.start;                            \
       pair < (node)->data.mapping.pairs.top; pair++)
#define PM_EACH_ITEM(item, node)                                                                   \
  for (const yaml_node_item_t *item = (node)->data.sequence.items.start;                           \
       item < (node)->data.sequence.items.top; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
