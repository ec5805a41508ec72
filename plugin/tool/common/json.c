#include "tool/common/json.h"

#include <math.h>

/* An arena is faster than malloc, and jansson would leave out what it had no memory for. */
static pm_arena trees;

static void *allocate(size_t bytes) {
  return pm_reserve(&trees, 1, bytes);
}

static void keep(void *memory) {
  (void)memory;
}

void pm_start_json(const pm_arena *parent) {
  trees = pm_arena_scratch(parent);
  json_set_alloc_funcs(allocate, keep);
}

void pm_release_json(void) {
  pm_arena_release(&trees);
}

json_t *pm_put(json_t *parent, const char *key, json_t *value) {
  if (key)
    json_object_set_new_nocheck(parent, pm_as_utf8(&trees, key), value);
  else
    json_array_append_new(parent, value);
  return value;
}

json_t *pm_put_array(json_t *parent, const char *key) {
  return pm_put(parent, key, json_array());
}

json_t *pm_put_object(json_t *parent, const char *key) {
  return pm_put(parent, key, json_object());
}

json_t *pm_put_object_if(json_t *parent, const char *key, bool present) {
  json_t *value = pm_put(parent, key, present ? json_object() : json_null());
  return present ? value : NULL;
}

void pm_put_string(json_t *parent, const char *key, const char *text) {
  pm_put(parent, key, text ? json_string_nocheck(pm_as_utf8(&trees, text)) : json_null());
}

void pm_put_number(json_t *parent, const char *key, double value) {
  if (fabs(value) < 0x1p53 && value == floor(value))
    pm_put(parent, key, json_integer((json_int_t)value));
  else
    pm_put(parent, key, isfinite(value) ? json_real(value) : json_null());
}

void pm_put_bool(json_t *parent, const char *key, bool value) {
  pm_put(parent, key, json_boolean(value));
}

void pm_put_strings(json_t *parent, const char *key, pm_strings list) {
  json_t *array = pm_put_array(parent, key);
  PM_EACH(text, list)
    pm_put_string(array, NULL, *text);
}

void pm_put_numbers(json_t *parent, const char *key, const double *numbers, uint32_t count) {
  json_t *array = pm_put_array(parent, key);
  for (uint32_t i = 0; i < count; i++)
    pm_put_number(array, NULL, numbers[i]);
}

void pm_put_counts(json_t *parent, const char *key, const uint32_t *counts, uint32_t count) {
  json_t *array = pm_put_array(parent, key);
  for (uint32_t i = 0; i < count; i++)
    pm_put_number(array, NULL, counts[i]);
}

void pm_put_sizes(json_t *parent, const pm_size *sizes, uint32_t count) {
  json_t *array = pm_put_array(parent, "sizes");
  for (uint32_t i = 0; i < count; i++) {
    json_t *size = pm_put_object(array, NULL);
    pm_put_string(size, "name", sizes[i].name);
    pm_put_number(size, "value", sizes[i].value);
    pm_put_string(size, "origin", pm_origin_names[sizes[i].origin]);
  }
}

void pm_json_print(const char *before, json_t *value, size_t flags) {
  fputs(before, stdout);
  fputs(json_dumps(value, flags), stdout);
  pm_release_json();
}

void pm_json_begin(const char *key) {
  printf("{\"format\": %d, \"%s\": [", PM_JSON_FORMAT, key);
}

void pm_json_item(json_t *item, bool first) {
  pm_json_print(first ? "\n" : ",\n", item, JSON_REAL_PRECISION(PM_JSON_DIGITS));
}

void pm_json_end(void) {
  puts("\n]}");
}
