#include "tool/common/json.h"

#include "base/map.h"
#include "base/number.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <yajl/yajl_gen.h>
#include <yajl/yajl_parse.h>

enum { MAX_DEPTH = 100 };

struct pm_json {
  bool array, item_lines;
};

static struct writer {
  yajl_gen generator;
  pm_text *page;
  int digits;
  pm_json open[MAX_DEPTH];
  ptrdiff_t depth;
} writer;

/* Moves what the generator holds to the output, with GAP before its last byte. */
static void flush(const char *gap) {
  const unsigned char *buffer;
  size_t size;
  yajl_gen_get_buf(writer.generator, &buffer, &size);
  const char *text = (const char *)buffer;
  if (writer.page) {
    for (const char *sign; (sign = strchr(text, '<')); text = sign + 1)
      pm_text_format(writer.page, "%.*s\\u003c", (int)(sign - text), text);
    pm_text_add(writer.page, text);
  } else {
    fwrite(text, 1, size - 1, stdout);
    printf("%s%c", gap, text[size - 1]);
  }
  yajl_gen_clear(writer.generator);
}

/* A key may be a user's name too.  Nearly all text is ASCII, and needs no further check. */
static void add_string(const char *text) {
  size_t size = 0;
  while ((signed char)text[size] > 0)
    size++;
  if (!text[size]) {
    yajl_gen_string(writer.generator, (const unsigned char *)text, size);
    return;
  }
  pm_arena scratch = {0};
  yajl_gen_string(writer.generator, (const unsigned char *)pm_as_utf8(&scratch, text),
                  strlen(text));
  pm_arena_release(&scratch);
}

static void close_to(ptrdiff_t depth) {
  while (writer.depth > depth)
    (writer.open[--writer.depth].array ? yajl_gen_array_close
                                       : yajl_gen_map_close)(writer.generator);
}

static void start_member(const pm_json *parent, const char *key) {
  close_to(parent - writer.open + 1);
  if (key)
    add_string(key);
}

static pm_json *open_value(bool array) {
  (array ? yajl_gen_array_open : yajl_gen_map_open)(writer.generator);
  writer.open[writer.depth] = (pm_json){.array = array};
  return &writer.open[writer.depth++];
}

pm_json *pm_json_start(pm_text *page, int digits) {
  writer = (struct writer){.generator = yajl_gen_alloc(NULL), .page = page, .digits = digits};
  return open_value(false);
}

pm_json *pm_json_start_list(const char *key) {
  pm_json *root = pm_json_start(NULL, PM_JSON_DIGITS);
  pm_put_number(root, "format", PM_JSON_FORMAT);
  return pm_put_list(root, key);
}

pm_json *pm_json_root(void) {
  return writer.open;
}

void pm_json_end(void) {
  close_to(0);
  flush("");
  yajl_gen_free(writer.generator);
  if (!writer.page)
    putchar('\n');
}

pm_json *pm_put_array(pm_json *parent, const char *key) {
  start_member(parent, key);
  return open_value(true);
}

pm_json *pm_put_list(pm_json *parent, const char *key) {
  pm_json *list = pm_put_array(parent, key);
  list->item_lines = true;
  return list;
}

pm_json *pm_put_object(pm_json *parent, const char *key) {
  start_member(parent, key);
  pm_json *object = open_value(false);
  if (parent->item_lines)
    flush("\n");
  return object;
}

pm_json *pm_put_object_if(pm_json *parent, const char *key, bool present) {
  if (!present)
    pm_put_literal(parent, key, NULL);
  return present ? pm_put_object(parent, key) : NULL;
}

void pm_put_literal(pm_json *parent, const char *key, const char *text) {
  text = text ? text : "null";
  start_member(parent, key);
  yajl_gen_number(writer.generator, text, strlen(text)); /* which copies its text */
}

void pm_put_string(pm_json *parent, const char *key, const char *text) {
  start_member(parent, key);
  if (text)
    add_string(text);
  else
    yajl_gen_null(writer.generator);
}

/* Writes the digits of WHOLE, with a point before the last PLACES, so that they stop at END. */
static const char *digits_before(char *end, uint64_t whole, int places) {
  for (int place = 0; whole || place <= places; place++, whole /= 10) {
    if (place == places && place)
      *--end = '.';
    *--end = (char)('0' + whole % 10);
  }
  return end;
}

/* Most figures are whole or as short as a note stores them, and printf is slow. */
void pm_put_number(pm_json *parent, const char *key, double value) {
  char text[32] = "", *end = text + sizeof text - 1;
  const char *number = isfinite(value) ? text : NULL;
  bool whole = fabs(value) < 0x1p53 && value == floor(value);
  pm_decimal stored =
      !whole && value >= 1e-4 && value < 1e3 ? pm_to_decimal(value) : (pm_decimal){0};
  if (whole && value >= 0)
    number = digits_before(end, (uint64_t)value, 0);
  else if (pm_from_decimal(stored) == value)
    number = digits_before(end, (uint64_t)stored.mantissa, -stored.exponent);
  else if (number)
    snprintf(text, sizeof text, "%.*g", whole ? DBL_DECIMAL_DIG : writer.digits, value);
  pm_put_literal(parent, key, number);
}

void pm_put_bool(pm_json *parent, const char *key, bool value) {
  pm_put_literal(parent, key, value ? "true" : "false");
}

void pm_put_strings(pm_json *parent, const char *key, pm_strings list) {
  pm_json *array = pm_put_array(parent, key);
  PM_EACH(text, list)
    pm_put_string(array, NULL, *text);
}

void pm_put_numbers(pm_json *parent, const char *key, const double *numbers, uint32_t count) {
  pm_json *array = pm_put_array(parent, key);
  for (uint32_t i = 0; i < count; i++)
    pm_put_number(array, NULL, numbers[i]);
}

void pm_put_counts(pm_json *parent, const char *key, const uint32_t *counts, uint32_t count) {
  pm_json *array = pm_put_array(parent, key);
  for (uint32_t i = 0; i < count; i++)
    pm_put_number(array, NULL, counts[i]);
}

void pm_put_plan(pm_json *out, const pm_offload_verdict *verdict) {
  pm_json *plan = pm_put_object_if(out, "plan", verdict && !verdict->reason);
  if (!plan)
    return;
  pm_put_counts(plan, "block", verdict->block.at, verdict->block.count);
  pm_put_counts(plan, "cells", verdict->cells.at, verdict->cells.count);
  pm_put_number(plan, "depth", verdict->depth);
  pm_put_string(plan, "ghost", verdict->ghost);
  pm_json *storage = pm_put_object(plan, "storage");
  PM_EACH(choice, verdict->storage) {
    bool last = true; /* of the arrays with its name */
    PM_EACH(other, verdict->storage)
      last &= other <= choice || !pm_equal(other->array, choice->array);
    if (last)
      pm_put_string(storage, choice->array, choice->strategy);
  }
}

void pm_put_sizes(pm_json *parent, const pm_size *sizes, uint32_t count) {
  pm_json *array = pm_put_array(parent, "sizes");
  for (uint32_t i = 0; i < count; i++) {
    pm_json *size = pm_put_object(array, NULL);
    pm_put_string(size, "name", sizes[i].name);
    pm_put_number(size, "value", sizes[i].value);
    pm_put_string(size, "origin", pm_origin_names[sizes[i].origin]);
  }
}

/* yajl's trees take a key twice, nest without limit, and do not tell where they end or fail.  So a
   first pass checks the text. */
typedef struct checker {
  pm_arena arena;
  pm_map keys;
  uint32_t open[MAX_DEPTH], depth, count; /* the numbers of the objects and arrays */
} checker;

static int enter(void *context) {
  checker *c = context;
  c->open[c->depth++] = c->count++;
  return c->depth < MAX_DEPTH;
}

static int leave(void *context) {
  ((checker *)context)->depth--;
  return true;
}

static int take_key(void *context, const unsigned char *key, size_t size) {
  checker *c = context;
  return pm_map_add(&c->arena, &c->keys,
                    pm_hash_bytes(pm_hash_mix(0, c->open[c->depth - 1]), key, size));
}

yajl_val pm_json_read(const pm_arena *arena, const char **text, const char *end, pm_error *error) {
  static const yajl_callbacks callbacks = {.yajl_start_map = enter,
                                           .yajl_map_key = take_key,
                                           .yajl_end_map = leave,
                                           .yajl_start_array = enter,
                                           .yajl_end_array = leave};
  checker c = {.arena = pm_arena_scratch(arena)};
  yajl_handle parser = yajl_alloc(&callbacks, NULL, &c);
  yajl_config(parser, yajl_allow_trailing_garbage, 1);
  yajl_status status = yajl_parse(parser, (const unsigned char *)*text, (size_t)(end - *text));
  size_t size = yajl_get_bytes_consumed(parser);
  yajl_val value = NULL;
  if (status == yajl_status_client_canceled) {
    pm_error_set(error, c.depth == MAX_DEPTH ? "it is nested too deeply" : "duplicate key");
  } else if (status != yajl_status_ok || yajl_complete_parse(parser) != yajl_status_ok) {
    char *message = (char *)yajl_get_error(parser, false, NULL, 0);
    pm_error_set(error, "%.*s", (int)strcspn(message, "\n"), message);
    yajl_free_error(parser, (unsigned char *)message);
  } else {
    value = yajl_tree_parse(pm_copy_bytes(&c.arena, *text, size), error->message,
                            sizeof error->message);
  }
  *text += size;
  yajl_free(parser);
  pm_arena_release(&c.arena);
  return value;
}

yajl_val pm_json_get(yajl_val object, const char *key) {
  return yajl_tree_get(object, (const char *[]){key, NULL}, yajl_t_any);
}
