/* Writes the `runs` and `recorded` of a sizes file anew, at its end.  The rest of its text stays as
   it is, and a comment within those two goes before the function that it was in or above. */
#include "recorded/recording.h"

#include "machine/document.h"

#include <string.h>

static const char heading[] =
    "# Written by perfmodel record. A list has a number for each run; ~ is none.\n";

/* ---- Writing ---- */

static void add_key(pm_text *out, const char *key) {
  static const char plain[] =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.+- :";
  if (key[strspn(key, plain)] || strchr("- :", *key) || strstr(key, ": ") || pm_truth(key) >= 0)
    pm_add_quoted(out, key);
  else
    pm_text_add(out, key);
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
  pm_text_add(out, "    ");
  add_key(out, key.bytes);
  if (site->series.count == 1 && site->overrides == 0 &&
      (pm_equal(site->series.at->name, "all") || pm_equal(site->series.at->name, "value"))) {
    add_series(out, site->series.at, runs);
    pm_text_add(out, "\n");
    return;
  }
  pm_text_add(out, " {");
  PM_EACH(series, site->series) {
    pm_text_add(out, series == site->series.at ? "" : ", ");
    add_key(out, series->name);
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
      if (pm_equal(recording->parameters.at[i], "n") || pm_equal(recording->parameters.at[i], "y"))
        pm_text_format(out, "%s:", recording->parameters.at[i]);
      else
        add_key(out, recording->parameters.at[i]);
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

static void add_recording(pm_text *out, const pm_recording *recording) {
  pm_arena *arena = out->arena;
  pm_text_format(out, "runs:\n  %s%s", heading, recording->comments ? recording->comments : "");
  PM_EACH(run, recording->runs)
    add_run(out, recording, run);
  pm_text_add(out, "recorded:\n");
  PM_ARRAY(pm_recorded_function *) functions = {0};
  PM_APPEND(arena, functions, recording->functions);
  PM_SORT(functions, by_file);
  PM_EACH(each, functions) {
    const pm_recorded_function *function = *each;
    pm_text_format(out, "%s  ", function->comments ? function->comments : "");
    add_key(out, pm_format(arena, "%s:%u %s %x", function->file, function->line, function->name,
                           function->stamp));
    pm_text_add(out, "\n");
    PM_ARRAY(pm_recorded_site *) sites = {0};
    PM_APPEND(arena, sites, function->sites);
    PM_SORT(sites, by_place);
    pm_text one_way[2] = {{.arena = arena}, {.arena = arena}};
    PM_EACH(site, sites) {
      int way = only_way(*site);
      if (way >= 0)
        add_line(&one_way[way], one_way[way].size ? ", " : "", *site, function->line);
      else if ((*site)->series.count || (*site)->overrides > 0)
        add_site(out, *site, function->line, recording->runs.count);
    }
    for (int way = 1; way >= 0; way--)
      if (one_way[way].size)
        pm_text_format(out, "    %s: [%s]\n", way ? "always" : "never", one_way[way].bytes);
  }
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

typedef struct line {
  const char *text;
  size_t bytes;
  bool replaced;
  const char **comments; /* of the function whose key it has, or NULL */
} line;

typedef PM_ARRAY(line) lines;

static void find_functions(pm_document *document, const yaml_node_t *functions,
                           pm_recording *recording, lines all) {
  pm_recorded_function like;
  PM_EACH_PAIR(pair, functions) {
    const yaml_node_t *key = pm_document_node(document, pair->key);
    if (key->start_mark.line < all.count &&
        pm_read_function_key(document->arena, pm_scalar(key), &like))
      all.at[key->start_mark.line].comments =
          &pm_recorded_function_for(document->arena, recording, &like)->comments;
  }
}

/* Marks the lines of the two sections.  Comments at the end of one belong to what follows. */
static void find_sections(pm_document *document, pm_recording *recording, lines all) {
  const yaml_node_t *root = pm_document_root(document);
  PM_EACH_PAIR(pair, root) {
    const yaml_node_t *key = pm_document_node(document, pair->key);
    const yaml_node_t *value = pm_document_node(document, pair->value);
    bool functions = pm_equal(pm_scalar(key), "recorded");
    if (!functions && !pm_equal(pm_scalar(key), "runs"))
      continue;
    size_t end = pair + 1 < root->data.mapping.pairs.top
                     ? pm_document_node(document, pair[1].key)->start_mark.line
                     : all.count;
    while (end > key->start_mark.line + 1 && end <= all.count &&
           strchr("#\n", *all.at[end - 1].text))
      end--;
    for (size_t at = key->start_mark.line; at < end && at < all.count; at++)
      all.at[at].replaced = true;
    all.at[key->start_mark.line % all.count].comments = &recording->comments;
    if (functions && value->type == YAML_MAPPING_NODE)
      find_functions(document, value, recording, all);
  }
}

static void keep_comments(pm_arena *arena, pm_text *kept, const char **owner) {
  if (kept->size)
    *owner = pm_format(arena, "%s%s", *owner ? *owner : "", kept->bytes);
  *kept = (pm_text){.arena = arena};
}

const char *pm_write_recording(pm_document *document, const char *text, pm_recording *recording) {
  pm_arena *arena = document->arena;
  const yaml_node_t *root = pm_document_root(document);
  if (root->data.mapping.style == YAML_FLOW_MAPPING_STYLE || root->start_mark.column) {
    pm_complain(document, root, NULL,
                "to take runs, it must have each of its keys at the start of a line");
    return NULL;
  }
  lines all = {0};
  for (const char *at = text; *at; at += all.at[all.count - 1].bytes + (at[strcspn(at, "\n")] != 0))
    *PM_PUSH(arena, all) = (line){at, strcspn(at, "\n"), false, NULL};
  find_sections(document, recording, all);
  pm_text out = {.arena = arena}, kept = {.arena = arena};
  const char **owner = &recording->comments;
  PM_EACH(own, all) {
    const char *comment = own->replaced ? comment_of(own->text) : NULL;
    bool ends_document = pm_starts_with(own->text, "...") && own->bytes == strlen("...");
    if (!own->replaced && !ends_document)
      pm_text_format(&out, "%.*s\n", (int)own->bytes, own->text);
    if (comment && !pm_starts_with(comment, heading))
      pm_text_format(&kept, "  %.*s\n", (int)strcspn(comment, "\n"), comment);
    owner = own->comments ? own->comments : owner;
    if (comment != own->text + strspn(own->text, " \t"))
      keep_comments(arena, &kept, owner);
  }
  keep_comments(arena, &kept, owner);
  add_recording(&out, recording);
  return out.bytes;
}
