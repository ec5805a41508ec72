/* YAML documents, read with libyaml, and errors that name the file, the line and the key. */
#ifndef PM_MACHINE_DOCUMENT_H
#define PM_MACHINE_DOCUMENT_H

#include "base/file.h"

#include <yaml.h>

typedef struct pm_document {
  pm_arena *arena;
  const char *path;
  yaml_document_t yaml;
  pm_error *error;
} pm_document;

/* Parses SIZE bytes of TEXT, which must be one mapping (compose.c).  On success, close the
   document.  Every mapping in it has distinct scalar keys, and every node its marks. */
bool pm_document_open(pm_document *document, const char *text, size_t size);
/* Likewise, for the file at the document's path. */
bool pm_document_load(pm_document *document);
void pm_document_close(pm_document *document);

yaml_node_t *pm_document_root(pm_document *document);
yaml_node_t *pm_document_node(pm_document *document, int index);

/* Returns the text of a scalar, which lives as long as the document; NULL for other nodes. */
const char *pm_scalar(const yaml_node_t *node);
bool pm_null_p(const yaml_node_t *node);
/* Returns 1 for "true", "Yes" and the like, 0 for their opposites, and else -1. */
int pm_truth(const char *text);
/* Returns the value of KEY in MAPPING, or NULL. */
yaml_node_t *pm_member(pm_document *document, const yaml_node_t *mapping, const char *key);

/* These set the error and return false. */
bool pm_complain(pm_document *document, const yaml_node_t *node, const char *key,
                 const char *problem);
bool pm_expected(pm_document *document, const yaml_node_t *node, const char *key,
                 const char *expected);

/* Passes a PROBLEM that is not sure to be one to pm_warn_of_file. */
void pm_doubt(pm_document *document, const yaml_node_t *node, const char *key, const char *problem);

bool pm_check_mapping(pm_document *document, const yaml_node_t *node, const char *key);
/* Checks that NODE is a mapping, and has no keys but the COUNT NAMES. */
bool pm_check_keys(pm_document *document, const yaml_node_t *node, const char *key,
                   const char *const *names, size_t count);
/* Checks the top-level key `format` against the newest version that this program reads. */
bool pm_check_format(pm_document *document, int newest);

/* A place in a text, in characters and in bytes.  A zeroed one is at the start. */
typedef struct pm_cursor {
  size_t characters, bytes;
} pm_cursor;

/* Moves CURSOR on to MARK, which is of a document read from TEXT, and returns its bytes. */
size_t pm_offset_of(const char *text, pm_cursor *cursor, yaml_mark_t mark);

/* Returns "PATH.NAME", or NAME if PATH is NULL. */
const char *pm_key_path(pm_document *document, const char *path, const char *name);

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is declared */
#define PM_EACH_PAIR(pair, node)                                                                   \
  for (const yaml_node_pair_t *pair = (node)->data.mapping.pairs.start;                            \
       pair < (node)->data.mapping.pairs.top; pair++)
#define PM_EACH_ITEM(item, node)                                                                   \
  for (const yaml_node_item_t *item = (node)->data.sequence.items.start;                           \
       item < (node)->data.sequence.items.top; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
