/* A compact binary form for records, driven by a table of their fields.  doc/note.md specifies it.

   A record is its length, a bit for each field that is present, and those fields in order.  A
   field that has its default value is left out, and a reader skips the fields that it does not
   know, so tables may grow at their ends. */
#ifndef PM_NOTE_CODEC_H
#define PM_NOTE_CODEC_H

#include "base/text.h"

typedef enum pm_field_kind {
  PM_FIELD_BOOL,
  PM_FIELD_UINT,   /* uint32_t */
  PM_FIELD_INT,    /* int64_t */
  PM_FIELD_NUMBER, /* double, kept as pm_stored_value does */
  PM_FIELD_STRING,
  PM_FIELD_RECORD,
  PM_FIELD_BYTES, /* pm_bytes */
} pm_field_kind;

typedef struct pm_bytes {
  const unsigned char *at;
  size_t size;
} pm_bytes;

typedef struct pm_field {
  const char *name; /* NULL ends a table */
  size_t offset;
  pm_field_kind kind;
  bool list;                      /* a PM_ARRAY of the kind */
  double absent;                  /* the default of a number */
  const struct pm_schema *schema; /* of a record */
  const char *const *names;       /* of the values of an enumeration, for readers */
  uint32_t name_count;            /* a value without a name is refused */
} pm_field;

typedef struct pm_schema {
  size_t size;
  const pm_field *fields;
} pm_schema;

/* Returns the size of one value of FIELD's kind. */
size_t pm_field_size(const pm_field *field);
/* Whether the VALUE of FIELD differs from its default. */
bool pm_field_present_p(const pm_field *field, const void *value);

/* Appends a string table and RECORD to OUT. */
void pm_encode(pm_text *out, const pm_schema *schema, const void *record);

/* Reads what pm_encode wrote into RECORD.  Strings point into BYTES, which must outlive them.
   Returns the bytes used, or 0 on failure. */
size_t pm_decode(pm_arena *arena, const void *bytes, size_t size, const pm_schema *schema,
                 void *record);

/* Rounds the numbers in RECORD to what a reader would get back. */
void pm_round_record(const pm_schema *schema, void *record);

#endif
