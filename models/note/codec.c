#include "note/codec.h"

#include "base/map.h"
#include "base/number.h"
#include "note/varint.h"

#include <math.h>
#include <string.h>

/* A number is one varint: its zigzag mantissa above three bits for its exponent.  Codes 0 to 6
   stand for the exponents 0 to -6; after code 7 the exponent follows, and with it a mantissa of 0
   means unknown. */
enum { EXPONENT_BITS = 3, EXPONENT_FOLLOWS = 7, MAX_EXPONENT = 80 };

size_t pm_field_size(const pm_field *field) {
  static const size_t sizes[] = {sizeof(bool),    sizeof(uint32_t),     sizeof(int64_t),
                                 sizeof(double),  sizeof(const char *), 0,
                                 sizeof(pm_bytes)};
  return field->kind == PM_FIELD_RECORD ? field->schema->size : sizes[field->kind];
}

static pm_any_array array_at(const void *value) {
  pm_any_array array;
  memcpy(&array, value, sizeof array);
  return array;
}

static inline bool present_p(const pm_field *field, const void *value) {
  if (field->list)
    return array_at(value).count > 0;
  if (field->kind == PM_FIELD_NUMBER)
    return isnan(field->absent) ? isfinite(*(const double *)value)
                                : *(const double *)value != field->absent;
  switch (field->kind) {
  case PM_FIELD_UINT:
    return *(const uint32_t *)value != 0;
  case PM_FIELD_BOOL:
    return *(const bool *)value;
  case PM_FIELD_INT:
    return *(const int64_t *)value != 0;
  case PM_FIELD_STRING:
    return *(const char *const *)value != NULL;
  case PM_FIELD_BYTES:
    return ((const pm_bytes *)value)->size > 0;
  default:
    return true;
  }
}

bool pm_field_present_p(const pm_field *field, const void *value) {
  return present_p(field, value);
}

/* Writing */

/* A record has up to 64 fields and a head, each of at most two varints. */
enum { MAX_FLAT_BYTES = 65 * 2 * PM_MAX_VARINT_BYTES, BUFFER_BYTES = 24 << 10 };

typedef struct encoder {
  pm_text body;
  char *limit; /* MAX_FLAT_BYTES before its end */
  pm_strings strings;
  pm_map numbers; /* hash of a string -> 1 + its position */
  double last;    /* the last number, which the next often equals */
  pm_decimal decimal;
} encoder;

/* The functions that write take the place AT which they start, and return the one after. */
static char *put_varint(char *at, uint64_t value) {
  for (; value >= 0x80; value >>= 7)
    *at++ = (char)(value | 0x80);
  *at = (char)value;
  return at + 1;
}

static size_t varint_bytes(uint64_t value) {
  return value < 0x80 ? 1 : 1 + varint_bytes(value >> 7);
}

/* Makes room for all that a record can hold outside its lists and inner records. */
static char *with_room(encoder *e, char *at) {
  if (at < e->limit)
    return at;
  e->body.size = (size_t)(at - e->body.bytes);
  at = pm_text_room(&e->body, BUFFER_BYTES);
  e->limit = e->body.bytes + e->body.capacity - MAX_FLAT_BYTES;
  return at;
}

static pm_decimal stored_decimal(double value) {
  pm_decimal decimal = isfinite(value) ? pm_to_decimal(value) : (pm_decimal){0, 1};
  if (decimal.mantissa && decimal.exponent > 0 && decimal.exponent < 3)
    return (pm_decimal){decimal.mantissa * (decimal.exponent == 1 ? 10 : 100), 0};
  return decimal;
}

static inline char *put_number(encoder *e, char *at, double value) {
  pm_decimal decimal = e->decimal = value == e->last ? e->decimal : stored_decimal(value);
  e->last = value;
  bool brief = decimal.exponent <= 0 && decimal.exponent > -EXPONENT_FOLLOWS;
  at = put_varint(at, pm_zigzag(decimal.mantissa) << EXPONENT_BITS |
                          (uint64_t)(brief ? -decimal.exponent : EXPONENT_FOLLOWS));
  return brief ? at : put_varint(at, pm_zigzag(decimal.exponent));
}

static uint32_t position_of(encoder *e, const char *string) {
  uint64_t hash = pm_hash_string(string);
  uint32_t number = pm_map_get(&e->numbers, hash);
  if (!number || !pm_equal(e->strings.at[number - 1], string)) {
    *PM_PUSH(e->body.arena, e->strings) = string;
    number = e->strings.count;
    pm_map_set(e->body.arena, &e->numbers, hash, number);
  }
  return number - 1;
}

static char *put_bytes(encoder *e, char *at, const pm_bytes *bytes) {
  e->body.size = (size_t)(put_varint(at, bytes->size) - e->body.bytes);
  pm_text_append(&e->body, bytes->at, bytes->size);
  e->limit = e->body.bytes;
  return with_room(e, e->body.bytes + e->body.size);
}

static char *put_record(encoder *e, char *at, const pm_schema *schema, const char *record);

static char *put_value(encoder *e, char *at, const pm_field *field, const void *value) {
  switch (field->kind) {
  case PM_FIELD_INT:
    return put_varint(at, pm_zigzag(*(const int64_t *)value));
  case PM_FIELD_NUMBER:
    return put_number(e, at, *(const double *)value);
  case PM_FIELD_STRING:
    return put_varint(at, position_of(e, *(const char *const *)value));
  case PM_FIELD_RECORD:
    return put_record(e, at, field->schema, value);
  case PM_FIELD_BYTES:
    return put_bytes(e, at, value);
  default:
    return at;
  }
}

static inline char *put_list(encoder *e, char *at, const pm_field *field, pm_any_array array) {
  at = put_varint(at, array.count);
  if (field->kind == PM_FIELD_UINT)
    for (size_t i = 0; i < array.count; i++)
      at = with_room(e, put_varint(at, ((const uint32_t *)array.at)[i]));
  else if (field->kind == PM_FIELD_RECORD)
    for (size_t i = 0; i < array.count; i++)
      at = put_record(e, at, field->schema, (const char *)array.at + i * field->schema->size);
  else
    for (size_t i = 0; i < array.count; i++)
      at = with_room(e, put_value(e, at, field, (const char *)array.at + i * pm_field_size(field)));
  return at;
}

/* The length and the bits of most records take a byte each.  The fields of others are moved up. */
static char *put_record(encoder *e, char *at, const pm_schema *schema, const char *record) {
  size_t start = (size_t)(at - e->body.bytes);
  at = with_room(e, at) + 2;
  uint64_t present = 0;
  uint64_t bit = 1;
  for (const pm_field *field = schema->fields; field->name; field++, bit *= 2) {
    const char *value = record + field->offset;
    if (field->kind == PM_FIELD_UINT && !field->list) { /* as most are */
      if (!*(const uint32_t *)value)
        continue;
      at = put_varint(at, *(const uint32_t *)value);
    } else if (!present_p(field, value)) {
      continue;
    } else {
      at = field->list                      ? put_list(e, at, field, array_at(value))
           : field->kind == PM_FIELD_NUMBER ? put_number(e, at, *(const double *)value)
                                            : put_value(e, at, field, value);
    }
    present |= bit;
  }
  char *head = e->body.bytes + start;
  size_t size = (size_t)(at - head) - 2;
  if ((present | (size + 1)) < 0x80) {
    head[0] = (char)(size + 1);
    head[1] = (char)present;
    return with_room(e, at);
  }
  size_t length = varint_bytes(present) + size;
  size_t more = varint_bytes(length) + length - size - 2;
  memmove(head + 2 + more, head + 2, size);
  put_varint(put_varint(head, length), present);
  return with_room(e, at + more);
}

void pm_encode(pm_text *out, const pm_schema *schema, const void *record) {
  pm_arena scratch = pm_arena_scratch(out->arena);
  encoder e = {.body.arena = &scratch};
  e.limit = pm_text_room(&e.body, BUFFER_BYTES) + BUFFER_BYTES - MAX_FLAT_BYTES;
  const char *end = put_record(&e, e.body.bytes, schema, record);
  char count[PM_MAX_VARINT_BYTES];
  pm_text_append(out, count, (size_t)(put_varint(count, e.strings.count) - count));
  PM_EACH(string, e.strings)
    pm_text_append(out, *string, strlen(*string) + 1);
  pm_text_append(out, e.body.bytes, (size_t)(end - e.body.bytes));
  pm_arena_release(&scratch);
}

/* Reading */

/* A count that lies must not take all memory.  Real records grow about tenfold when read. */
enum { MAX_GROWTH = 64, MAX_DECODED_BYTES = 128 << 20 };

typedef struct decoder {
  pm_arena *arena;
  const unsigned char *at, *end;
  const char **strings;
  uint64_t string_count;
  size_t room; /* bytes that may still be allocated */
} decoder;

static bool get_varint(decoder *d, uint64_t *value) {
  *value = 0;
  for (int shift = 0; shift < 64 && d->at < d->end; shift += 7) {
    *value |= (uint64_t)(*d->at & 0x7f) << shift;
    if (!(*d->at++ & 0x80))
      return true;
  }
  return false;
}

/* Reads a number of items, each of which takes a byte or more. */
static bool get_count(decoder *d, uint64_t *count) {
  return get_varint(d, count) && *count <= (uint64_t)(d->end - d->at) && *count <= UINT32_MAX;
}

static void *allocate(decoder *d, uint64_t count, size_t size) {
  bool fits = count * size <= d->room;
  d->room = fits ? d->room - count * size : 0;
  return fits ? pm_alloc(d->arena, count, size) : NULL;
}

static bool get_number(decoder *d, uint64_t code, double *value) {
  pm_decimal decimal = {pm_unzigzag(code >> EXPONENT_BITS), -(int)(code & EXPONENT_FOLLOWS)};
  if (decimal.exponent == -EXPONENT_FOLLOWS) {
    if (!get_varint(d, &code) || code > 2 * (uint64_t)MAX_EXPONENT)
      return false;
    decimal.exponent = (int)pm_unzigzag(code);
  }
  *value = decimal.mantissa || !decimal.exponent ? pm_from_decimal(decimal) : NAN;
  return true;
}

static bool get_record(decoder *d, const pm_schema *schema, char *record);

static bool get_value(decoder *d, const pm_field *field, void *value) {
  uint64_t code;
  if (field->kind == PM_FIELD_BOOL)
    return *(bool *)value = true;
  if (field->kind == PM_FIELD_RECORD)
    return get_record(d, field->schema, value);
  if (!get_varint(d, &code))
    return false;
  switch (field->kind) {
  case PM_FIELD_UINT:
    *(uint32_t *)value = (uint32_t)code;
    return field->names ? code < field->name_count : code <= UINT32_MAX;
  case PM_FIELD_INT:
    *(int64_t *)value = pm_unzigzag(code);
    return true;
  case PM_FIELD_NUMBER:
    return get_number(d, code, value);
  case PM_FIELD_BYTES:
    if (code > (uint64_t)(d->end - d->at))
      return false;
    *(pm_bytes *)value = (pm_bytes){d->at, code};
    d->at += code;
    return true;
  default:
    *(const char **)value = code < d->string_count ? d->strings[code] : NULL;
    return code < d->string_count;
  }
}

static bool get_list(decoder *d, const pm_field *field, void *value) {
  uint64_t count;
  if (!get_count(d, &count))
    return false;
  size_t size = pm_field_size(field);
  pm_any_array array = {allocate(d, count, size), (uint32_t)count, (uint32_t)count};
  if (!array.at)
    return false;
  memcpy(value, &array, sizeof array);
  for (uint32_t i = 0; i < array.count; i++)
    if (!get_value(d, field, (char *)array.at + i * size))
      return false;
  return true;
}

static bool get_record(decoder *d, const pm_schema *schema, char *record) {
  uint64_t size;
  uint64_t present;
  if (!get_count(d, &size))
    return false;
  const unsigned char *outer_end = d->end;
  d->end = d->at + size;
  if (!get_varint(d, &present))
    return false;
  for (uint32_t i = 0; schema->fields[i].name; i++) {
    const pm_field *field = &schema->fields[i];
    if (present >> i & 1) {
      if (!(field->list ? get_list : get_value)(d, field, record + field->offset))
        return false;
    } else if (field->kind == PM_FIELD_NUMBER && !field->list) {
      memcpy(record + field->offset, &field->absent, sizeof(double));
    }
  }
  d->at = d->end;
  d->end = outer_end;
  return true;
}

size_t pm_decode(pm_arena *arena, const void *bytes, size_t size, const pm_schema *schema,
                 void *record) {
  decoder d = {.arena = arena, .at = bytes, .end = (const unsigned char *)bytes + size};
  d.room = size < MAX_DECODED_BYTES / MAX_GROWTH ? size * MAX_GROWTH : MAX_DECODED_BYTES;
  memset(record, 0, schema->size);
  if (!get_count(&d, &d.string_count) ||
      !(d.strings = allocate(&d, d.string_count, sizeof *d.strings)))
    return 0;
  for (uint64_t i = 0; i < d.string_count; i++) {
    const unsigned char *terminator = memchr(d.at, 0, (size_t)(d.end - d.at));
    if (!terminator)
      return 0;
    d.strings[i] = (const char *)d.at;
    d.at = terminator + 1;
  }
  return get_record(&d, schema, record) ? (size_t)(d.at - (const unsigned char *)bytes) : 0;
}

/* Goes through RECORDS a field at a time, since few fields hold numbers. */
static void round_records(const pm_schema *schema, pm_any_array records) {
  for (const pm_field *field = schema->fields; records.count && field->name; field++) {
    if (field->kind != PM_FIELD_NUMBER && field->kind != PM_FIELD_RECORD)
      continue;
    double last = 0, rounded = 0;
    for (size_t i = 0; i < records.count; i++) {
      char *value = (char *)records.at + i * schema->size + field->offset;
      pm_any_array items = field->list ? array_at(value) : (pm_any_array){value, 1, 0};
      double *numbers = items.at;
      if (field->kind == PM_FIELD_RECORD)
        round_records(field->schema, items);
      else
        for (uint32_t k = 0; k < items.count; k++) {
          rounded = numbers[k] == last ? rounded : pm_stored_value(numbers[k]);
          last = numbers[k];
          numbers[k] = rounded;
        }
    }
  }
}

void pm_round_record(const pm_schema *schema, void *record) {
  round_records(schema, (pm_any_array){record, 1, 0});
}
