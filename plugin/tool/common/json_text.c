#include "tool/common/json_text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DECIMALS = 12 };

static void start_value(pm_text *json, const char *key) {
  char text[128];
  char *end = text;
  const char *last = json->size ? &json->bytes[json->size - 1] : "[";
  if (*last != '[' && *last != '{')
    end = stpcpy(end, ", ");
  if (key)
    end = stpcpy(mempcpy(stpcpy(end, "\""), key, strnlen(key, sizeof text / 2)), "\": ");
  pm_text_append(json, text, (size_t)(end - text));
}

void pm_put_literal(pm_text *json, const char *key, const char *literal) {
  start_value(json, key);
  pm_text_add(json, literal);
}

void pm_put_open(pm_text *json, const char *key, char bracket) {
  start_value(json, key);
  pm_text_append(json, &bracket, 1);
}

void pm_put_close(pm_text *json, char bracket) {
  pm_text_append(json, &bracket, 1);
}

void pm_put_tree(pm_text *json, const char *key, json_t *value) {
  char *quoted = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(MAX_DECIMALS));
  start_value(json, key);
  for (const char *c = quoted ? quoted : "null"; *c; c++)
    pm_text_append(json, *c == '<' ? "\\u003c" : c, *c == '<' ? strlen("\\u003c") : 1);
  free(quoted);
  json_decref(value);
}

void pm_put_string(pm_text *json, const char *key, const char *text) {
  if (!text) {
    pm_put_null(json, key);
    return;
  }
  const unsigned char *end = (const unsigned char *)text;
  while (*end >= ' ' && *end <= '~' && *end != '"' && *end != '\\' && *end != '<')
    end++;
  if (*end) {
    pm_put_tree(json, key, pm_json_string(text));
    return;
  }
  start_value(json, key);
  pm_text_append(json, "\"", 1);
  pm_text_append(json, text, (size_t)((const char *)end - text));
  pm_text_append(json, "\"", 1);
}

/* Adds DIGITS with a point before the last DECIMALS of them. */
static void add_decimal(pm_text *json, int64_t digits, int decimals) {
  char text[32];
  char *start = text + sizeof text;
  for (int64_t rest = llabs(digits); rest || decimals >= 0; rest /= 10) {
    *--start = (char)('0' + rest % 10);
    if (--decimals == 0)
      *--start = '.';
  }
  if (digits < 0)
    *--start = '-';
  pm_text_append(json, start, (size_t)(text + sizeof text - start));
}

void pm_put_number(pm_text *json, const char *key, double value) {
  if (!isfinite(value)) {
    pm_put_null(json, key);
    return;
  }
  start_value(json, key);
  double scale = 1;
  for (int decimals = 0; decimals <= MAX_DECIMALS && fabs(value) * scale < 0x1p53; decimals++) {
    if (round(value * scale) / scale == value) {
      add_decimal(json, llround(value * scale), decimals);
      return;
    }
    scale *= 10;
  }
  pm_text_format(json, "%.12g", value);
}

void pm_put_bool(pm_text *json, const char *key, bool value) {
  pm_put_literal(json, key, value ? "true" : "false");
}

void pm_put_null(pm_text *json, const char *key) {
  pm_put_literal(json, key, "null");
}

void pm_put_strings(pm_text *json, const char *key, pm_strings list) {
  pm_put_open(json, key, '[');
  PM_EACH(text, list)
    pm_put_string(json, NULL, *text);
  pm_put_close(json, ']');
}

void pm_put_numbers(pm_text *json, const char *key, const double *numbers, uint32_t count) {
  pm_put_open(json, key, '[');
  for (uint32_t i = 0; i < count; i++)
    pm_put_number(json, NULL, numbers[i]);
  pm_put_close(json, ']');
}
