/* Writes sizes files.  A file is changed only by putting text into it: a value after an entry that
   has none, entries at the end of their section, sections at the end of all.  Each follows the
   style of what it joins, a block or braces.  A new file starts as one with empty sections. */
#include "workload/given/file.h"

#include "base/map.h"
#include "machine/document.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
  INDENT = 2,
  LONGEST_SIMPLE_KEY = 1000, /* YAML needs a "?" before one of 1024 characters */
  SPARE_BYTES = 256 << 10,   /* of the limit on a file, for the values that are yet to come */
};

static const char heading[] =
    "# What perfmodel had to assume, the most influential first. Fill in what you know; the rest "
    "stays\n"
    "# assumed. Read it with --sizes FILE, or -fplugin-arg-perfmodel-sizes=FILE.\nformat: 1\n";

static const char *const section_help[PM_SECTIONS] = {
    ("A number, an expression of other sizes, or a list of cases such as [256, 128, 64].\n# "
     "FUNCTION:NAME is for one function alone."),
    "Arguments that are one array, as in  axpy:w: y",
    "The share of its loop's iterations that run a line, from 0 to 1.",
    "Where an index leads: local, random, or at random within a size such as 4 MiB.",
    "How the branch to a line goes: regular, random, or random in a share of the time."};

/* TEXT takes the place of the bytes from START to END. */
typedef struct edit {
  size_t start, end;
  uint32_t order;
  const char *text;
} edit;

/* Where new entries go. */
typedef struct opening {
  bool braces;
  bool follows; /* other entries, within braces */
  int indent;
  pm_text added;
} opening;

typedef struct known_entry {
  const yaml_node_t *key;
  bool has_value;
  size_t start, end; /* of its value, if it has none */
} known_entry;

typedef struct editor {
  pm_arena *arena;
  pm_document document;
  const char *text;
  pm_cursor cursor;
  PM_ARRAY(known_entry) known;
  pm_map numbers; /* the hash of a name -> 1 + position in known */
  PM_ARRAY(edit) edits;
  opening sections[PM_SECTIONS];
  size_t bytes; /* of the result so far */
} editor;

/* ---- Entries ---- */

/* Names come from a binary, and must stay within their quotes. */
static const char *scalar_of(pm_arena *arena, const char *text, bool quoted) {
  static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.@:/";
  if (!quoted && *text && !text[strspn(text, plain)] && !strchr("@:", text[0]) &&
      text[strlen(text) - 1] != ':')
    return text;
  pm_text out = {.arena = arena};
  pm_add_quoted(&out, text);
  return out.bytes;
}

/* A size of 0 or less that was meant says so with parentheses. */
static void add_number(pm_text *out, const pm_size_input *input, double value) {
  bool marked = value <= 0 && !input->doubtful && !strchr(input->symbol, '@');
  pm_text_format(out, marked ? "(%.15g)" : "%.15g", value);
}

static const char *value_of(pm_arena *arena, const pm_size_input *input) {
  pm_text out = {.arena = arena};
  if (input->text)
    return scalar_of(arena,
                     strcasecmp(input->text, "null") ? input->text
                                                     : pm_format(arena, "(%s)", input->text),
                     false);
  if (pm_starts_with(input->symbol, PM_LOCALITY) &&
      (input->value == 0 || input->value >= PM_ANYWHERE))
    return input->value == 0 ? "local" : "random";
  if (pm_starts_with(input->symbol, PM_PATTERN) && (input->value == 0 || input->value == 1))
    return input->value == 0 ? "regular" : "random";
  if (!input->values.count)
    add_number(&out, input, input->value);
  for (uint32_t i = 0; i < input->values.count; i++) {
    pm_text_add(&out, i ? ", " : "[");
    pm_text_add(&out, i < input->weights.count ? "{value: " : "");
    add_number(&out, input, input->values.at[i]);
    if (i < input->weights.count)
      pm_text_format(&out, ", weight: %.15g}", input->weights.at[i]);
  }
  pm_text_add(&out, input->values.count ? "]" : "");
  return out.bytes;
}

/* Returns the key that reads back as the name of INPUT, and sets its section; NULL if none does. */
static const char *key_of(pm_arena *arena, const pm_size_input *input, pm_section *section) {
  for (int i = PM_SECTIONS - 1; i >= 0; i--) {
    pm_size_input bare = *input;
    pm_size_input read = {0};
    if (!pm_starts_with(input->symbol, pm_section_prefixes[i]))
      continue;
    bare.symbol += strlen(pm_section_prefixes[i]);
    const char *key = pm_as_utf8(arena, pm_size_name(arena, &bare));
    *section = (pm_section)i;
    if (*key && !strchr(" \t\n", *key) && !strchr(" \t\n", key[strlen(key) - 1]) &&
        !pm_equal(key, "<<") && pm_read_entry_name(arena, *section, key, &read, &(pm_error){{0}}) &&
        pm_replaces_p(&read, input))
      return key;
  }
  return NULL;
}

static void add_key(opening *to, const char *key) {
  const char *scalar = scalar_of(to->added.arena, key, to->braces);
  bool marked = strlen(scalar) > LONGEST_SIMPLE_KEY;
  if (to->braces)
    pm_text_format(&to->added, "%s%s%s:", to->follows ? ", " : "", marked ? "? " : "", scalar);
  else if (marked)
    pm_text_format(&to->added, "%*s? %s\n%*s:", to->indent, "", scalar, to->indent, "");
  else
    pm_text_format(&to->added, "%*s%s:", to->indent, "", scalar);
  to->follows = true;
}

static void add_entry(opening *to, const char *key, const pm_size_entry *entry) {
  if (entry->remark && !to->braces) {
    pm_text_format(&to->added, "%*s# ", to->indent, "");
    for (const unsigned char *c = (const unsigned char *)entry->remark; *c; c++)
      pm_text_format(&to->added, *c < ' ' || *c > '~' ? "<%02x>" : "%c", *c);
    pm_text_add(&to->added, "\n");
  }
  add_key(to, key);
  if (!entry->remark || to->braces)
    pm_text_format(&to->added, " %s",
                   entry->remark ? "null" : value_of(to->added.arena, &entry->input));
  pm_text_add(&to->added, to->braces ? "" : "\n");
}

/* ---- Places ---- */

static size_t offset_of(editor *e, yaml_mark_t mark) {
  return pm_offset_of(e->text, &e->cursor, mark);
}

static void replace(editor *e, size_t start, size_t end, const char *text) {
  edit own = {start, end, e->edits.count, text};
  *PM_PUSH(e->arena, e->edits) = own;
}

static bool braces_p(const yaml_node_t *node) {
  return node && node->type == YAML_MAPPING_NODE &&
         node->data.mapping.style == YAML_FLOW_MAPPING_STYLE;
}

static size_t start_of_line(const char *text, size_t offset) {
  while (offset && text[offset - 1] != '\n')
    offset--;
  return offset;
}

/* Returns the indentation of the keys of the block MAPPING.  Those that were merged in come last.
 */
static int indent_of(editor *e, const yaml_node_t *mapping) {
  size_t start = offset_of(e, mapping->start_mark);
  if (strchr("&!", e->text[start]) || e->text[start] == '\n')
    do
      start += strcspn(e->text + start, "\n") + 1;
    while (e->text[start] && strchr("#\n", e->text[start + strspn(e->text + start, " ")]));
  return (int)strspn(e->text + start_of_line(e->text, start), " ");
}

static opening opening_of(editor *e, const yaml_node_t *mapping) {
  opening own = {.braces = braces_p(mapping), .added = {.arena = e->arena}};
  own.indent = own.braces ? 0 : indent_of(e, mapping);
  return own;
}

/* Puts what was ADDED after the last line of a block that is neither blank nor a comment left of
   its entries.  END is where the next thing starts. */
static void end_block(editor *e, size_t end, const opening *added) {
  for (end = start_of_line(e->text, end); end;) {
    size_t line = start_of_line(e->text, end - 1);
    size_t blanks = strspn(e->text + line, " \t");
    char first = e->text[line + blanks];
    if (first != '\n' && !(first == '#' && blanks < (size_t)added->indent))
      break;
    end = line;
  }
  replace(e, end, end, added->added.bytes);
}

/* Within braces, they go before the other entries, where no comment or last comma is in the way. */
static void join(editor *e, const yaml_node_t *mapping, const opening *added) {
  if (!added->added.size)
    return;
  if (!added->braces) {
    end_block(e, offset_of(e, mapping->end_mark), added);
    return;
  }
  size_t start = offset_of(e, mapping->start_mark);
  start += strcspn(e->text + start, "{") + 1;
  bool alone = e->text[start + strspn(e->text + start, " \t\n")] == '}';
  replace(e, start, start, pm_format(e->arena, "%s%s", added->added.bytes, alone ? "" : ", "));
}

static const yaml_node_t *section_node(editor *e, int section) {
  return pm_member(&e->document, pm_document_root(&e->document), pm_section_names[section]);
}

static void survey_section(editor *e, pm_section section, const opening *root) {
  const yaml_node_t *node = section_node(e, section);
  if (!node || node->type != YAML_MAPPING_NODE) {
    e->sections[section] =
        (opening){root->braces, false, root->indent + INDENT, {.arena = e->arena}};
    return;
  }
  e->sections[section] = opening_of(e, node);
  PM_EACH_PAIR(pair, node) {
    const yaml_node_t *key = pm_document_node(&e->document, pair->key);
    const yaml_node_t *value = pm_document_node(&e->document, pair->value);
    pm_size_input name = {0};
    if (!pm_read_entry_name(e->arena, section, pm_scalar(key), &name, &(pm_error){{0}}))
      continue;
    known_entry own = {.key = key, .has_value = !pm_null_p(value)};
    uint64_t hash = pm_hash_string(pm_size_name(e->arena, &name));
    if (!own.has_value && pm_map_get(&e->numbers, hash))
      continue;
    own.start = own.has_value ? 0 : offset_of(e, value->start_mark);
    own.end = own.has_value ? 0 : offset_of(e, value->end_mark);
    *PM_PUSH(e->arena, e->known) = own;
    pm_map_set(e->arena, &e->numbers, hash, e->known.count);
  }
}

static void close_section(editor *e, pm_section section, opening *root) {
  const yaml_node_t *node = section_node(e, section);
  const opening *own = &e->sections[section];
  if (!own->added.size)
    return;
  if (!node) {
    pm_text_add(&root->added, root->braces ? "" : "\n");
    add_key(root, pm_section_names[section]);
    pm_text_format(&root->added, root->braces ? " {%s}" : "\n%s", own->added.bytes);
  } else if (node->type == YAML_MAPPING_NODE) {
    join(e, node, own);
  } else {
    size_t start = offset_of(e, node->start_mark);
    size_t end = offset_of(e, node->end_mark);
    size_t next = end + strcspn(e->text + end, "\n") + 1;
    replace(e, start, end, own->braces ? pm_format(e->arena, " {%s}", own->added.bytes) : "");
    if (!own->braces)
      replace(e, next, next, own->added.bytes);
  }
}

/* ---- The whole ---- */

/* Returns whether the file gains a value.  STORED are its statements. */
static bool take_entry(editor *e, const pm_size_entry *entry, const pm_map *stored,
                       uint32_t *dropped) {
  const char *name = pm_size_name(e->arena, &entry->input);
  const char *value = entry->remark ? NULL : value_of(e->arena, &entry->input);
  uint32_t number = pm_map_get(&e->numbers, pm_hash_string(name));
  known_entry *known = number && e->known.at ? &e->known.at[number - 1] : NULL;
  pm_section section;
  const char *key = known ? NULL : key_of(e->arena, &entry->input, &section);
  if (known && value && !known->has_value) {
    bool spaced = known->start && e->text[known->start - 1] == ' ';
    replace(e, known->start, known->end, pm_format(e->arena, "%s%s", spaced ? "" : " ", value));
    return true;
  }
  if (known && value &&
      !pm_map_get(stored, pm_hash_mix(pm_hash_string(name), pm_hash_string(value)))) {
    pm_doubt(&e->document, known->key, name,
             pm_format(e->arena, "its value is kept; edit the file to make it %s", value));
  } else if (!known && !key && value) {
    pm_doubt(&e->document, NULL, name, "this name cannot be written, and is left out");
  } else if (key && entry->remark &&
             (e->known.count >= PM_MAX_SIZES ||
              e->bytes + strlen(key) + strlen(entry->remark) > PM_MAX_FILE_BYTES - SPARE_BYTES)) {
    ++*dropped;
  } else if (key) {
    opening *to = &e->sections[section];
    e->bytes -= to->added.size;
    add_entry(to, key, entry);
    e->bytes += to->added.size;
    *PM_PUSH(e->arena, e->known) = (known_entry){.has_value = true};
    pm_map_set(e->arena, &e->numbers, pm_hash_string(name), e->known.count);
  }
  return key && value;
}

static int by_place(const void *a, const void *b) {
  const edit *left = a;
  const edit *right = b;
  return left->start != right->start ? (left->start > right->start) - (left->start < right->start)
                                     : (left->order > right->order) - (left->order < right->order);
}

static const char *edited_text(editor *e) {
  pm_text out = {.arena = e->arena};
  size_t done = 0;
  if (e->edits.count)
    qsort(e->edits.at, e->edits.count, sizeof *e->edits.at, by_place);
  PM_EACH(own, e->edits) {
    if (own->start < done)
      continue;
    pm_text_append(&out, e->text + done, own->start - done);
    pm_text_add(&out, own->text);
    done = own->end;
  }
  pm_text_add(&out, e->text + done);
  return out.bytes;
}

/* Returns a set of the hashes of each name with its value. */
static pm_map statements_of(pm_arena *arena, const pm_size_inputs *inputs) {
  pm_map all = {0};
  PM_EACH(input, *inputs)
    pm_map_set(arena, &all,
               pm_hash_mix(pm_hash_string(pm_size_name(arena, input)),
                           pm_hash_string(value_of(arena, input))),
               1);
  return all;
}

/* Anchors can make one place stand for several, so the result is read again. */
static bool check_result(editor *e, const char *text, uint32_t statements) {
  pm_error problem;
  pm_document again = {.arena = e->arena, .path = "the result", .error = &problem};
  pm_size_inputs inputs = {0};
  void (*warn)(const char *) = pm_warn_of_file;
  bool valid = pm_document_open(&again, text, strlen(text));
  pm_warn_of_file = NULL;
  if (valid) {
    valid = pm_read_sizes(&again, &inputs) &&
            ((inputs.count == statements && strlen(text) <= PM_MAX_FILE_BYTES) ||
             PM_FAIL(&problem, "it would grow too large, or other entries would change"));
    pm_document_close(&again);
  }
  pm_warn_of_file = warn;
  return valid ||
         PM_FAIL(e->document.error, "%s: cannot add to it: %s", e->document.path, problem.message);
}

static const char *extend(editor *e, const pm_size_entries *entries) {
  pm_size_inputs inputs = {0};
  if (!pm_read_sizes(&e->document, &inputs))
    return NULL;
  pm_map stored = statements_of(e->arena, &inputs);
  const yaml_node_t *root = pm_document_root(&e->document);
  opening top = opening_of(e, root);
  for (int section = 0; section < PM_SECTIONS; section++)
    survey_section(e, (pm_section)section, &top);
  uint32_t dropped = 0;
  uint32_t statements = inputs.count;
  PM_EACH(entry, *entries)
    statements += take_entry(e, entry, &stored, &dropped);
  for (int section = 0; section < PM_SECTIONS; section++)
    close_section(e, (pm_section)section, &top);
  join(e, root, &top);
  if (dropped)
    pm_doubt(&e->document, NULL, NULL,
             pm_format(e->arena,
                       "%u less influential sizes are left out, to keep within the limits",
                       dropped));
  const char *text = edited_text(e);
  return check_result(e, text, statements) ? text : NULL;
}

const char *pm_extend_sizes_file(pm_arena *arena, const char *path, const char *text,
                                 const pm_size_entries *entries, pm_error *error) {
  pm_text start = {.arena = arena};
  pm_text_add(&start, text ? text : heading);
  for (int section = 0; !text && section < PM_SECTIONS; section++)
    pm_text_format(&start, "\n# %s\n%s:\n", section_help[section], pm_section_names[section]);
  pm_text_add(&start, start.size && start.bytes[start.size - 1] == '\n' ? "" : "\n");
  editor e = {.arena = arena,
              .document = {.arena = arena, .path = path, .error = error},
              .text = start.bytes,
              .bytes = start.size};
  if (!pm_document_open(&e.document, start.bytes, start.size))
    return NULL;
  const char *result = extend(&e, entries);
  pm_document_close(&e.document);
  return result && text && !e.edits.count ? text : result;
}
