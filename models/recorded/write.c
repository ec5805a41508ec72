/* Writes the `runs` and `recorded` of a sizes file anew, each in its place.  The rest of its text
   stays as it is.  A comment within those two goes above the run, function or site that it was
   above or beside. */
#include "recorded/recording.h"

#include "machine/document.h"

#include <string.h>

enum { LONGEST_SIMPLE_KEY = 1000 }; /* YAML needs a "?" before one of 1024 characters */

static const char heading[] =
    "# Written by perfmodel record. A list has a number for each run; ~ is none.\n";

typedef struct line {
  const char *text;
  size_t bytes;
  bool starts_entry;
  pm_strings comments; /* of that entry, until they are written */
} line;

typedef PM_ARRAY(line) lines;

/* ---- Writing ---- */

/* Adds the comments of the entry that was WRITTEN_AT a line of ALL. */
static void add_comments(pm_text *out, lines all, uint32_t written_at, const char *indent) {
  if (!written_at || written_at > all.count)
    return;
  PM_EACH(comment, all.at[written_at - 1].comments)
    pm_text_format(out, "%s%.*s\n", indent, (int)strcspn(*comment, "\n"), *comment);
  all.at[written_at - 1].comments.count = 0;
}

/* INDENT is NULL within braces. */
static void add_key(pm_text *out, const char *indent, const char *key) {
  static const char plain[] =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.+- :";
  pm_text scalar = {.arena = out->arena};
  if (key[strspn(key, plain)] || strchr("- :", *key) || strstr(key, ": ") || pm_truth(key) >= 0)
    pm_add_quoted(&scalar, key);
  else
    pm_text_add(&scalar, key);
  bool marked = scalar.size > LONGEST_SIMPLE_KEY;
  pm_text_format(out, "%s%s%s", indent ? indent : "", marked ? "? " : "", scalar.bytes);
  if (marked && indent)
    pm_text_format(out, "\n%s", indent);
  pm_text_add(out, ":");
}

static void add_number(pm_text *out, double number) {
  if (!isfinite(number))
    pm_text_add(out, isnan(number) ? "~" : "varies");
  else
    pm_text_format(out, number == floor(number) ? "%.0f" : "%.12g", number);
}

static void add_series(pm_text *out, const pm_series *series, uint32_t runs) {
  bool alike = true;
  for (uint32_t run = 0; run < runs; run++)
    alike &= pm_in_run(series, run) == pm_in_run(series, 0);
  for (uint32_t run = 0; run < (alike ? 1 : runs); run++) {
    pm_text_add(out, alike ? " " : run ? ", " : " [");
    add_number(out, pm_in_run(series, run));
  }
  pm_text_add(out, alike ? "" : "]");
}

static void add_line(pm_text *out, const char *before, const pm_recorded_site *site,
                     uint32_t first_line) {
  pm_text_format(out, "%s%ld", before, (long)first_line + site->key.line);
  if (site->key.ordinal)
    pm_text_format(out, ".%u", site->key.ordinal + 1);
}

/* Other programs would take 904.10 for a number, and write it back as 904.1. */
static void add_to_list(pm_text *list, const pm_recorded_site *site, uint32_t first_line) {
  const char *quote = (site->key.ordinal + 1) % 10 ? "" : "\"";
  pm_text_separate(list, ", ");
  add_line(list, quote, site, first_line);
  pm_text_add(list, quote);
}

/* Returns the way that SITE has gone in all runs, if that is all it has; or -1. */
static int only_way(const pm_recorded_site *site) {
  int way = -1;
  if (site->series.count != 1 || !pm_equal(site->series.at->name, PM_ONLY_WAY) || site->all ||
      site->overrides > 0)
    return -1;
  PM_EACH(value, site->series.at->values)
    if (!isnan(*value) && way == (*value == 0))
      return -1;
    else if (!isnan(*value))
      way = *value > 0;
  return way;
}

static void add_site(pm_text *out, const pm_recorded_site *site, uint32_t first_line,
                     uint32_t runs) {
  pm_text key = {.arena = out->arena};
  pm_text_add(&key, pm_site_words[site->key.kind]);
  if (site->key.name)
    pm_text_format(&key, " %s", site->key.name);
  if (site->key.kind != PM_SITE_CALLS)
    add_line(&key, " ", site, first_line);
  if (site->caller.function)
    pm_text_format(&key, " from %s%+d", site->caller.function, site->caller.line);
  add_key(out, "    ", key.bytes);
  if (site->series.count == 1 && site->overrides == 0 &&
      (pm_equal(site->series.at->name, "all") || pm_equal(site->series.at->name, "value"))) {
    add_series(out, site->series.at, runs);
    pm_text_add(out, "\n");
    return;
  }
  pm_text_add(out, " {");
  PM_EACH(series, site->series) {
    pm_text_add(out, series == site->series.at ? "" : ", ");
    add_key(out, NULL, series->name);
    add_series(out, series, runs);
  }
  if (site->overrides > 0)
    pm_text_format(out, "%soverride: %.2g", site->series.count ? ", " : "", site->overrides);
  pm_text_add(out, "}\n");
}

static int order_of_names(const char *a, const char *b) {
  return a && b ? strcmp(a, b) : PM_ORDER(a != NULL, b != NULL);
}

static int by_place(const void *left, const void *right) {
  const pm_recorded_site *a = *(pm_recorded_site *const *)left;
  const pm_recorded_site *b = *(pm_recorded_site *const *)right;
  int orders[] = {PM_ORDER(a->key.kind != PM_SITE_CALLS, b->key.kind != PM_SITE_CALLS),
                  PM_ORDER(a->key.line, b->key.line),
                  PM_ORDER(a->key.kind, b->key.kind),
                  order_of_names(a->key.name, b->key.name),
                  PM_ORDER(a->key.ordinal, b->key.ordinal),
                  order_of_names(a->caller.function, b->caller.function)};
  for (size_t i = 0; i < PM_COUNT_OF(orders); i++)
    if (orders[i])
      return orders[i];
  return PM_ORDER(a->caller.line, b->caller.line);
}

static int by_file(const void *left, const void *right) {
  const pm_recorded_function *a = *(pm_recorded_function *const *)left;
  const pm_recorded_function *b = *(pm_recorded_function *const *)right;
  int order = strcmp(a->file, b->file);
  order = order ? order : PM_ORDER(a->line, b->line);
  order = order ? order : strcmp(a->name, b->name);
  return order ? order : PM_ORDER(a->stamp, b->stamp);
}

static void add_run(pm_text *out, const pm_recording *recording, const pm_recorded_run *run) {
  bool any = false;
  pm_text_add(out, "  - {");
  for (uint32_t i = 0; i < recording->parameters.count; i++)
    if (!isnan(run->at[i])) {
      pm_text_add(out, any ? ", " : "at: {");
      add_key(out, NULL, recording->parameters.at[i]);
      pm_text_add(out, " ");
      add_number(out, run->at[i]);
      any = true;
    }
  pm_text_format(out, "%swork: %.0f", any ? "}, " : "", run->work);
  if (run->ranks > 1)
    pm_text_format(out, ", ranks: %.0f", run->ranks);
  if (run->threads > 1)
    pm_text_format(out, ", threads: %.0f", run->threads);
  pm_text_add(out, run->unused ? ", use: false}\n" : "}\n");
}

static void add_runs(pm_text *out, lines all, const pm_recording *recording) {
  pm_text_format(out, "runs:\n  %s", heading);
  PM_EACH(run, recording->runs) {
    add_comments(out, all, run->written_at, "  ");
    add_run(out, recording, run);
  }
}

static void add_function(pm_text *out, lines all, const pm_recorded_function *function,
                         uint32_t runs) {
  pm_arena *arena = out->arena;
  PM_ARRAY(pm_recorded_site *) sites = {0};
  PM_APPEND(arena, sites, function->sites);
  PM_SORT(sites, by_place);
  add_comments(out, all, function->written_at, "  ");
  add_key(out, "  ",
          pm_format(arena, "%s:%u %s %x", function->file, function->line, function->name,
                    function->stamp));
  pm_text_add(out, "\n");
  PM_EACH(site, sites) {
    if (only_way(*site) >= 0)
      continue;
    add_comments(out, all, (*site)->written_at, "    ");
    if ((*site)->series.count || (*site)->overrides > 0)
      add_site(out, *site, function->line, runs);
  }
  for (int way = 1; way >= 0; way--) {
    pm_text list = {.arena = arena};
    PM_EACH(site, sites)
      if (only_way(*site) == way) {
        add_comments(out, all, (*site)->written_at, "    ");
        add_to_list(&list, *site, function->line);
      }
    if (list.size)
      pm_text_format(out, "    %s: [%s]\n", way ? "always" : "never", list.bytes);
  }
}

static void add_functions(pm_text *out, lines all, const pm_recording *recording) {
  PM_ARRAY(pm_recorded_function *) functions = {0};
  PM_APPEND(out->arena, functions, recording->functions);
  PM_SORT(functions, by_file);
  pm_text_add(out, "recorded:\n");
  PM_EACH(function, functions)
    add_function(out, all, *function, recording->runs.count);
}

/* ---- The text around it ---- */

/* Returns the comment of LINE, with its newline; or NULL. */
static const char *comment_of(const char *line) {
  char quote = 0;
  for (const char *at = line; *at && *at != '\n'; at++)
    if (quote == '"' && *at == '\\' && at[1])
      at++;
    else if (quote ? *at == quote : strchr("\"'", *at) && (at == line || strchr(" {[,", at[-1])))
      quote = quote ? 0 : *at;
    else if (!quote && *at == '#' && (at == line || at[-1] == ' ' || at[-1] == '\t'))
      return at;
  return NULL;
}

static void mark_entry(lines all, uint32_t written_at) {
  if (written_at && written_at <= all.count)
    all.at[written_at - 1].starts_entry = true;
}

static lines lines_of(pm_arena *arena, const char *text, const pm_recording *recording) {
  lines all = {0};
  while (*text) {
    size_t bytes = strcspn(text, "\n");
    *PM_PUSH(arena, all) = (line){text, bytes, .starts_entry = false};
    text += bytes + (text[bytes] != 0);
  }
  PM_EACH(run, recording->runs)
    mark_entry(all, run->written_at);
  PM_EACH(function, recording->functions) {
    mark_entry(all, (*function)->written_at);
    PM_EACH(site, (*function)->sites)
      mark_entry(all, (*site)->written_at);
  }
  return all;
}

typedef struct section {
  size_t first, end; /* its lines */
} section;

/* Comments at the margin after a section belong to what follows.  One that is absent is put at the
   end of the document. */
static section find_section(pm_document *document, lines all, const char *name) {
  const yaml_node_t *root = pm_document_root(document);
  size_t last = root->end_mark.line < all.count ? root->end_mark.line : all.count;
  PM_EACH_PAIR(pair, root) {
    const yaml_node_t *key = pm_document_node(document, pair->key);
    yaml_mark_t after = pm_document_node(document, pair->value)->end_mark;
    if (!pm_equal(pm_scalar(key), name) || key->start_mark.line >= last)
      continue;
    section own = {key->start_mark.line, after.line + (after.column > 0)};
    own.end = own.end > last ? last : own.end > own.first ? own.end : own.first + 1;
    while (own.end > own.first + 1 && strchr("#\n", *all.at[own.end - 1].text))
      own.end--;
    return own;
  }
  return (section){last, last};
}

/* Gives each comment in OWN to an entry, or to the first line. */
static void share_comments(pm_arena *arena, lines all, section own) {
  size_t owner = own.first;
  pm_strings waiting = {0};
  for (size_t at = own.first; at < own.end && at < all.count; at++) {
    const char *text = all.at[at].text + strspn(all.at[at].text, " \t"),
               *comment = comment_of(text);
    if (comment && !pm_starts_with(comment, heading))
      *PM_PUSH(arena, waiting) = comment;
    owner = all.at[at].starts_entry ? at : owner;
    if (!strchr("#\n", *text) || at + 1 == own.end) {
      PM_APPEND(arena, all.at[owner].comments, waiting);
      waiting.count = 0;
    }
  }
}

const char *pm_write_recording(pm_document *document, const char *text,
                               const pm_recording *recording) {
  const yaml_node_t *root = pm_document_root(document);
  if (root->data.mapping.style == YAML_FLOW_MAPPING_STYLE || root->start_mark.column) {
    pm_complain(document, root, NULL,
                "to take runs, it must have each of its keys at the start of a line");
    return NULL;
  }
  lines all = lines_of(document->arena, text, recording);
  section sections[] = {find_section(document, all, "runs"),
                        find_section(document, all, "recorded")};
  pm_text out = {.arena = document->arena};
  for (size_t at = 0; at <= all.count; at++) {
    bool replaced = false;
    for (size_t i = 0; i < PM_COUNT_OF(sections); i++) {
      replaced |= at >= sections[i].first && at < sections[i].end;
      if (at != sections[i].first)
        continue;
      share_comments(out.arena, all, sections[i]);
      add_comments(&out, all, (uint32_t)at + 1, "");
      (i ? add_functions : add_runs)(&out, all, recording);
    }
    if (!replaced && at < all.count)
      pm_text_format(&out, "%.*s\n", (int)all.at[at].bytes, all.at[at].text);
  }
  return out.bytes;
}
