/* Internal to note/: how a table of fields is written, with TYPE defined as its struct. */
#ifndef PM_NOTE_FIELDS_H
#define PM_NOTE_FIELDS_H

#include "note/note.h"

#include <math.h>

#define FIELD(type, member, kind_, ...)                                                            \
  { .name = #member, .offset = offsetof(type, member), .kind = PM_FIELD_##kind_, __VA_ARGS__ }
/* A field whose documented name is not that of its member. */
#define NAMED(name_, member, kind_)                                                                \
  { .name = (name_), .offset = offsetof(TYPE, member), .kind = PM_FIELD_##kind_ }
#define BOOL(member) FIELD(TYPE, member, BOOL, .list = false)
#define UINT(member) FIELD(TYPE, member, UINT, .list = false)
#define ENUM(member, names_)                                                                       \
  FIELD(TYPE, member, UINT, .names = (names_), .name_count = PM_COUNT_OF(names_))
#define INT(member) FIELD(TYPE, member, INT, .list = false)
#define STRING(member) FIELD(TYPE, member, STRING, .list = false)
#define BYTES(member) FIELD(TYPE, member, BYTES, .list = false)
#define NUMBER(member, absent_) FIELD(TYPE, member, NUMBER, .absent = (absent_))
#define RECORD(member, schema_) FIELD(TYPE, member, RECORD, .schema = &(schema_))
#define LIST(member, kind) FIELD(TYPE, member, kind, .list = true)
#define RECORDS(member, schema_) FIELD(TYPE, member, RECORD, .list = true, .schema = &(schema_))
#define SCHEMA(...)                                                                                \
  {                                                                                                \
    sizeof(TYPE), (const pm_field[]) {                                                             \
      __VA_ARGS__, {                                                                               \
        0                                                                                          \
      }                                                                                            \
    }                                                                                              \
  }

extern const pm_schema pm_place_schema, pm_verdict_schema;

#endif
