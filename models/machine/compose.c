/* Builds a document from libyaml's events.  Its own loader has no limits, knows no merge keys, and
   lets an alias stand within its anchor.

   An alias shares its anchor's node, so nothing is copied; but it counts as if it were, since a
   reader walks it each time.  A finished mapping has distinct scalar keys, and the pairs of the
   mappings under "<<" that it does not give itself. */
#include "machine/document.h"

#include "base/arrays.h"
#include "base/number.h"

#include <ctype.h>
#include <string.h>

enum { MAX_DEPTH = 32, MAX_NODES = 200000, MAX_TAG_DIRECTIVES = 64 };

typedef struct amount {
  size_t nodes, bytes;
} amount;

typedef struct anchor {
  int node; /* 0 until it is finished */
  amount size;
} anchor;

typedef struct composer {
  pm_document *document;
  const char *text;
  yaml_parser_t parser;
  yaml_event_t event; /* the first that has not been used */
  amount total;
  pm_cursor cursor;
  PM_KEYED(anchor) anchors; /* by name */
} composer;

static bool fail_at(const composer *c, size_t line, const char *problem) {
  return PM_FAIL(c->document->error, "%s:%zu: %s", c->document->path, line, problem);
}

static bool fail(const composer *c, const char *problem) {
  return fail_at(c, c->event.start_mark.line + 1, problem);
}

/* Names the usual causes that libyaml's words hide, for a fault after so many LINES. */
static const char *syntax_hint(const char *text, size_t lines) {
  const char *line = text;
  for (; lines && strchr(line, '\n'); lines--)
    line = strchr(line, '\n') + 1;
  if (line[strspn(line, " ")] == '\t')
    return "; indent with spaces, not tabs";
  if (pm_starts_with(line, "```"))
    return "; remove Markdown's fence";
  return strstr(text, ":\u00a0") || strstr(text, "\n\u00a0")
             ? "; the file has no-break spaces, as text from a web page does"
             : "";
}

static bool advance(composer *c) {
  const yaml_parser_t *parser = &c->parser;
  pm_arena *arena = c->document->arena;
  yaml_event_delete(&c->event);
  if (yaml_parser_parse(&c->parser, &c->event))
    return true;
  if (parser->error == YAML_READER_ERROR)
    return fail_at(c, pm_line_at(c->text, parser->problem_offset),
                   pm_format(arena, "%s; save the file as text in UTF-8", parser->problem));
  if (pm_equal(parser->problem, "could not find expected ':'") &&
      !*syntax_hint(c->text, parser->context_mark.line))
    return fail_at(c, parser->context_mark.line + 1,
                   "not valid YAML: expected a key, and a colon and a space after it");
  return fail_at(c, parser->problem_mark.line + 1,
                 pm_format(arena, "not valid YAML: %s%s%s%s",
                           parser->problem ? parser->problem : "out of memory",
                           parser->context ? " " : "", parser->context ? parser->context : "",
                           syntax_hint(c->text, parser->problem_mark.line)));
}

static bool count(composer *c, amount more) {
  c->total.nodes += more.nodes;
  c->total.bytes += more.bytes;
  return (c->total.nodes <= MAX_NODES && c->total.bytes <= PM_MAX_FILE_BYTES) ||
         fail(c, pm_format(c->document->arena,
                           "more than the limit of %d keys and values, or of %d MiB, once aliases "
                           "are expanded",
                           MAX_NODES, PM_MAX_FILE_BYTES >> 20));
}

/* These return the number of a node, or 0 with the error set. */
static int compose(composer *c, int depth);

static int follow_alias(composer *c) {
  const char *name = (const char *)c->event.data.alias.anchor;
  const anchor *found = PM_FIND(c->anchors, pm_hash_string(name));
  if (!found || !found->node)
    return fail(c, pm_format(c->document->arena, "the alias '*%.60s' %s", name,
                             found ? "is within its own anchor" : "has no anchor before it"));
  return count(c, found->size) && advance(c) ? found->node : 0;
}

static bool fill_list(composer *c, int list, int depth) {
  while (c->event.type != YAML_SEQUENCE_END_EVENT) {
    int item = compose(c, depth + 1);
    if (!item)
      return false;
    if (!yaml_document_append_sequence_item(&c->document->yaml, list, item))
      return fail(c, "out of memory");
  }
  return true;
}

typedef struct mapping {
  int node;
  pm_map lines; /* hash of a key -> its line */
} mapping;

static bool add_pair(composer *c, mapping *m, yaml_node_pair_t pair, bool merged) {
  pm_document *document = c->document;
  const yaml_node_t *key = pm_document_node(document, pair.key);
  const char *name = pm_scalar(key);
  if (!name)
    return pm_expected(document, key, NULL, "a word as the key");
  uint32_t first = pm_map_get(&m->lines, pm_hash_string(name));
  if (first)
    return merged ||
           pm_complain(document, key, name,
                       pm_format(document->arena, "given twice; first on line %u", first));
  pm_map_set(document->arena, &m->lines, pm_hash_string(name), (uint32_t)key->start_mark.line + 1);
  bool holds_anchors = m->node == 1 && pm_starts_with(name, "x-");
  return pm_equal(name, "<<") || holds_anchors ||
         yaml_document_append_mapping_pair(&document->yaml, m->node, pair.key, pair.value) ||
         fail(c, "out of memory");
}

static bool merge(composer *c, mapping *m, const yaml_node_t *source) {
  if (!pm_check_mapping(c->document, source, "<<"))
    return false;
  PM_EACH_PAIR(pair, source)
    if (!add_pair(c, m, *pair, true))
      return false;
  return true;
}

/* In "{n: 1,5}" the comma ends the value, and what follows is a key. */
static bool check_comma(const composer *c, int value, int next_key) {
  const yaml_node_t *left = pm_document_node(c->document, value);
  const yaml_node_t *right = pm_document_node(c->document, next_key);
  const char *whole = pm_scalar(left);
  const char *part = pm_scalar(right);
  if (!whole || !*whole || !part || !isdigit((unsigned char)whole[strlen(whole) - 1]) ||
      !isdigit((unsigned char)*part) || right->start_mark.index != left->end_mark.index + 1 ||
      right->start_mark.line != left->end_mark.line ||
      c->event.start_mark.index != c->event.end_mark.index)
    return true;
  return fail(c, pm_format(c->document->arena, "found '%.30s,%.30s'%s", whole, part,
                           pm_number_hint("1,5")));
}

/* In "{n:5}" and "{n=5}" all is the key, and the value is missing. */
static bool check_colon(composer *c, int key) {
  const yaml_node_t *node = pm_document_node(c->document, key);
  const char *name = pm_scalar(node);
  if (!name || !strpbrk(name, ":=") || node->data.scalar.style != YAML_PLAIN_SCALAR_STYLE ||
      c->event.type != YAML_SCALAR_EVENT || c->event.start_mark.index != c->event.end_mark.index)
    return true;
  const char *after = c->text + pm_offset_of(c->text, &c->cursor, node->end_mark);
  return after[strspn(after, " \t\n")] == ':' ||
         fail_at(c, node->start_mark.line + 1,
                 pm_format(c->document->arena,
                           "'%.60s' has no value; put a colon and a space after the key", name));
}

static bool fill_mapping(composer *c, int node, int depth) {
  mapping m = {.node = node};
  yaml_node_pair_t pair = {0};
  int merged = 0;
  while (c->event.type != YAML_MAPPING_END_EVENT) {
    if (!(pair.key = compose(c, depth + 1)) || !check_comma(c, pair.value, pair.key) ||
        !check_colon(c, pair.key) || !(pair.value = compose(c, depth + 1)) ||
        !add_pair(c, &m, pair, false))
      return false;
    if (pm_equal(pm_scalar(pm_document_node(c->document, pair.key)), "<<"))
      merged = pair.value;
  }
  const yaml_node_t *sources = pm_document_node(c->document, merged);
  if (!sources || sources->type != YAML_SEQUENCE_NODE)
    return !sources || merge(c, &m, sources);
  PM_EACH_ITEM(item, sources)
    if (!merge(c, &m, pm_document_node(c->document, *item)))
      return false;
  return true;
}

/* Blanks around a value are dropped, also within quotes. */
static int add_scalar(composer *c) {
  static const char blanks[] = " \t\n";
  const char *text = (const char *)c->event.data.scalar.value;
  if (strlen(text) != c->event.data.scalar.length)
    return fail(c, "a value holds a NUL character");
  text += strspn(text, blanks);
  size_t length = strlen(text);
  while (length && strchr(blanks, text[length - 1]))
    length--;
  if (!count(c, (amount){0, length}))
    return 0;
  int node = yaml_document_add_scalar(&c->document->yaml, NULL, (yaml_char_t *)text, (int)length,
                                      c->event.data.scalar.style);
  return node ? node : fail(c, "out of memory");
}

static int add_node(composer *c, const char *tag) {
  yaml_document_t *yaml = &c->document->yaml;
  if (tag && !pm_equal(tag, "!") &&
      (!pm_starts_with(tag, "tag:yaml.org,") || pm_equal(tag, "tag:yaml.org,2002:binary")))
    return fail(c, pm_format(c->document->arena, "the tag '%.60s' is not supported", tag));
  if (c->event.type == YAML_SCALAR_EVENT)
    return add_scalar(c);
  int node = c->event.type == YAML_MAPPING_START_EVENT
                 ? yaml_document_add_mapping(yaml, NULL, c->event.data.mapping_start.style)
                 : yaml_document_add_sequence(yaml, NULL, YAML_ANY_SEQUENCE_STYLE);
  return node ? node : fail(c, "out of memory");
}

static int compose(composer *c, int depth) {
  pm_arena *arena = c->document->arena;
  yaml_event_type_t type = c->event.type;
  if (type == YAML_ALIAS_EVENT)
    return follow_alias(c);
  if (depth > MAX_DEPTH)
    return fail(c, pm_format(arena, "nested deeper than the limit of %d levels", MAX_DEPTH));
  /* The events of all three kinds of node start with these two members. */
  const char *name = (const char *)c->event.data.scalar.anchor;
  const char *tag = (const char *)c->event.data.scalar.tag;
  uint32_t number = name ? c->anchors.count + 1 : 0;
  if (name)
    PM_INSERT(arena, c->anchors, pm_hash_string(name));
  amount before = c->total;
  int node = count(c, (amount){1, 0}) ? add_node(c, tag) : 0;
  if (!node)
    return 0;
  pm_document_node(c->document, node)->start_mark = c->event.start_mark;
  if (type != YAML_SCALAR_EVENT &&
      !(advance(c) &&
        (type == YAML_MAPPING_START_EVENT ? fill_mapping : fill_list)(c, node, depth)))
    return 0;
  pm_document_node(c->document, node)->end_mark = c->event.end_mark;
  if (number)
    c->anchors.at[number - 1] =
        (anchor){node, {c->total.nodes - before.nodes, c->total.bytes - before.bytes}};
  return advance(c) ? node : 0;
}

/* libyaml takes a time for these that grows with their square, before it gives any event. */
static bool check_directives(const composer *c) {
  const char *at = c->text;
  for (int seen = 0; (at = strchr(at, '%')); at++)
    if (pm_starts_with(at, "%TAG") && ++seen > MAX_TAG_DIRECTIVES)
      return fail_at(c, pm_line_at(c->text, (size_t)(at - c->text)),
                     pm_format(c->document->arena, "more than the limit of %d %%TAG directives",
                               MAX_TAG_DIRECTIVES));
  return true;
}

static bool skip(composer *c, int events) {
  while (events-- > 0 && c->event.type != YAML_STREAM_END_EVENT)
    if (!advance(c))
      return false;
  return true;
}

static bool compose_stream(composer *c) {
  if (!check_directives(c) ||
      !skip(c, 3)) /* to the first after the starts of stream and document */
    return false;
  if (c->event.type == YAML_STREAM_END_EVENT)
    return fail_at(c, 1, "the file is empty");
  if (!compose(c, 1) || !pm_check_mapping(c->document, pm_document_root(c->document), NULL) ||
      !skip(c, 2))
    return false;
  /* A last "---" starts a document that is empty. */
  if (c->event.type == YAML_SCALAR_EVENT && !c->event.data.scalar.length && !skip(c, 2))
    return false;
  return c->event.type == YAML_STREAM_END_EVENT || fail(c, "expected one YAML document only");
}

bool pm_document_open(pm_document *document, const char *text, size_t size) {
  composer c = {.document = document, .text = pm_copy_bytes(document->arena, text, size)};
  document->yaml = (yaml_document_t){0};
  bool valid = (yaml_parser_initialize(&c.parser) &&
                yaml_document_initialize(&document->yaml, NULL, NULL, NULL, 1, 1)) ||
               fail(&c, "out of memory");
  if (valid) {
    yaml_parser_set_input_string(&c.parser, (const unsigned char *)c.text, size);
    valid = compose_stream(&c);
  }
  if (!valid)
    pm_document_close(document);
  yaml_event_delete(&c.event);
  yaml_parser_delete(&c.parser);
  return valid;
}
