/* perfmodel show --format sarif: the findings, after OASIS's SARIF 2.1.0.  A memory-bound loop is a
   warning where the compiler gave one and else a note; each piece of advice is a note.  A source
   loop has each finding once, however often it was inlined. */
#include "tool/common/json_text.h"
#include "tool/show/show.h"
#include "tool/show/show_places.h"
#include "tool/binary/symbols.h"

#include "base/map.h"
#include "base/number.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* The rules are the kinds of advice, and then these. */
enum { MEMORY_RULE = PM_ADVICE_IDS, OFFLOADED_RULE, RULES };
static const pm_advice_name other_rules[] = {
    {"memory-bound", "The loop waits for main memory"},
    {"slow-offload", "A loop that a directive offloads makes poor use of the GPU"}};

typedef struct finding {
  uint32_t rule;
  bool warning;
  const char *text;
  double speedup; /* 0 unless it is advice */
} finding;

typedef struct results {
  pm_map seen;
  pm_places places;
} results;

static const pm_advice_name *rule_of(uint32_t rule) {
  return rule >= MEMORY_RULE ? &other_rules[rule - MEMORY_RULE] : &pm_advice_names[rule];
}

static void put_text(pm_text *out, const char *key, const char *text) {
  pm_put_open(out, key, '{');
  pm_put_string(out, "text", text);
  pm_put_close(out, '}');
}

/* In a message, braces mark arguments and brackets links. */
static const char *literal_message(pm_arena *arena, const char *text) {
  pm_text message = {.arena = arena};
  for (; *text; text++) {
    if (strchr("{}[]", *text))
      pm_text_append(&message, strchr("{}", *text) ? text : "\\", 1);
    pm_text_append(&message, text, 1);
  }
  return pm_text_string(&message);
}

static const char *uri_of(pm_arena *arena, const char *path) {
  pm_text uri = {.arena = arena};
  pm_text_add(&uri, *path == '/' ? "file://" : "");
  while (pm_starts_with(path, "./"))
    path += 1 + strspn(path + 1, "/");
  for (const unsigned char *c = (const unsigned char *)path; *c; c++)
    pm_text_format(&uri, isalnum(*c) || strchr("/-._~", *c) ? "%c" : "%%%02X", *c);
  return pm_text_string(&uri);
}

static void put_tool(pm_text *out) {
  pm_put_open(out, "tool", '{');
  pm_put_open(out, "driver", '{');
  pm_put_string(out, "name", "perfmodel");
  pm_put_string(out, "semanticVersion", PM_VERSION);
  pm_put_open(out, "rules", '[');
  for (uint32_t rule = 0; rule < RULES; rule++) {
    pm_put_open(out, NULL, '{');
    pm_put_string(out, "id", rule_of(rule)->id);
    put_text(out, "shortDescription", rule_of(rule)->summary);
    pm_put_close(out, '}');
  }
  pm_put_close(out, ']');
  pm_put_close(out, '}');
  pm_put_close(out, '}');
}

static const char *base_id(pm_arena *arena, uint32_t base) {
  return base == 1 ? "SRCROOT" : pm_format(arena, "SRCROOT%u", base);
}

static void put_bases(pm_text *out, const pm_strings *bases) {
  pm_put_open(out, "originalUriBaseIds", '{');
  for (uint32_t i = 0; i < bases->count; i++) {
    pm_put_open(out, base_id(out->arena, i + 1), '{');
    if (bases->at[i])
      pm_put_string(out, "uri", uri_of(out->arena, bases->at[i]));
    put_text(out, "description", "The folder in which the compiler ran");
    pm_put_close(out, '}');
  }
  pm_put_close(out, '}');
}

static void put_location(pm_text *out, const pm_place *place, pm_editor_place where) {
  pm_put_open(out, "physicalLocation", '{');
  pm_put_open(out, "artifactLocation", '{');
  pm_put_string(out, "uri", uri_of(out->arena, place->file));
  if (where.base)
    pm_put_string(out, "uriBaseId", base_id(out->arena, where.base));
  pm_put_close(out, '}');
  if (place->line) {
    pm_put_open(out, "region", '{');
    pm_put_number(out, "startLine", place->line);
    if (where.column)
      pm_put_number(out, "startColumn", where.column);
    pm_put_close(out, '}');
  }
  pm_put_close(out, '}');
  pm_put_open(out, "logicalLocations", '[');
  pm_put_open(out, NULL, '{');
  pm_put_string(out, "fullyQualifiedName", pm_demangle(out->arena, place->function, false));
  pm_put_string(out, "kind", "function");
  pm_put_close(out, '}');
  pm_put_close(out, ']');
}

/* Adds FOUND, about ROW, unless it is among those SO_FAR. */
static void put_result(pm_text *out, results *so_far, const pm_row *row, finding found) {
  const pm_prediction *loop = row->loop;
  uint32_t rule = found.rule;
  pm_editor_place where = pm_editor_place_of(&so_far->places, row);
  uint64_t key =
      pm_hash_mix(pm_hash_mix(pm_hash_string(loop->place.file), where.base), loop->place.line);
  key = pm_hash_mix(pm_hash_mix(key, loop->place.column), rule);
  key = rule == OFFLOADED_RULE ? pm_hash_mix(key, pm_hash_string(found.text)) : key;
  if (pm_map_get(&so_far->seen, key))
    return;
  pm_map_set(out->arena, &so_far->seen, key, 1);
  pm_put_open(out, NULL, '{');
  pm_put_string(out, "ruleId", rule_of(rule)->id);
  pm_put_number(out, "ruleIndex", rule);
  pm_put_string(out, "level", found.warning ? "warning" : "note");
  put_text(out, "message", literal_message(out->arena, found.text));
  pm_put_open(out, "locations", '[');
  pm_put_open(out, NULL, '{');
  put_location(out, &loop->place, where);
  pm_put_close(out, '}');
  pm_put_close(out, ']');
  pm_put_open(out, "properties", '{');
  pm_put_string(out, "machine", row->machine);
  pm_put_number(out, "cyclesPerIteration", loop->cycles);
  pm_put_string(out, "confidence", pm_confidence_names[loop->confidence]);
  if (found.speedup > 0)
    pm_put_number(out, "speedup", found.speedup);
  if (row->measured.known)
    pm_put_number(out, "measuredShare", pm_stored_value(row->measured.share));
  pm_put_close(out, '}');
  pm_put_close(out, '}');
}

static void put_memory_bound(pm_text *out, results *so_far, const pm_row *row) {
  put_result(out, so_far, row,
             (finding){MEMORY_RULE, row->loop->warns,
                       pm_warning_text(out->arena, row->loop, row->machine), 0});
}

static void put_warnings(pm_text *out, results *so_far, const pm_row *row) {
  if (row->loop->warns && row->loop->status != PM_SKIPPED)
    put_memory_bound(out, so_far, row);
  PM_EACH(verdict, row->loop->offload) {
    pm_strings texts = pm_offload_warnings(out->arena, verdict);
    PM_EACH(text, texts)
      put_result(out, so_far, row, (finding){OFFLOADED_RULE, true, *text, 0});
  }
}

static void put_results(pm_text *out, const pm_listing *listing) {
  const pm_rows *rows = &listing->rows;
  results so_far = {.places = {listing->command}};
  pm_put_open(out, "results", '[');
  PM_EACH(row, *rows)
    put_warnings(out, &so_far, row);
  PM_EACH(row, *rows) {
    const pm_prediction *loop = row->loop;
    if (loop->status != PM_SKIPPED && !loop->outer && loop->bound == PM_BOUND_MEMORY)
      put_memory_bound(out, &so_far, row);
    if (row->advice && !pm_small_tables_p(loop))
      PM_EACH(advice, *row->advice)
        put_result(out, &so_far, row, (finding){advice->id, false, advice->text, advice->speedup});
  }
  pm_put_close(out, ']');
  put_bases(out, &so_far.places.bases);
}

void pm_print_sarif(pm_arena *arena, const pm_listing *listing) {
  pm_text out = {.arena = arena};
  pm_put_open(&out, NULL, '{');
  pm_put_string(&out, "$schema", "https://json.schemastore.org/sarif-2.1.0.json");
  pm_put_string(&out, "version", "2.1.0");
  pm_put_open(&out, "runs", '[');
  pm_put_open(&out, NULL, '{');
  put_tool(&out);
  pm_put_string(&out, "columnKind", "unicodeCodePoints");
  put_results(&out, listing);
  pm_put_close(&out, '}');
  pm_put_close(&out, ']');
  pm_put_close(&out, '}');
  puts(out.bytes);
}
