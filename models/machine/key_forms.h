/* Shorthands for the tables of keys in keys.c and gpu_keys.c. */
#ifndef PM_MACHINE_KEY_FORMS_H
#define PM_MACHINE_KEY_FORMS_H

#include "machine/keys.h"

#define A_BANDWIDTH "a positive bandwidth such as '32 B/cy' or '40 GB/s'"
#define A_SIZE "a positive size in B, KiB, MiB or GiB, such as '32 KiB'"
#define A_TIME "a positive time such as '12 cy' or '80 ns'"

#define KEY(name_, kind_, type, member, ...)                                                       \
  { .name = (name_), .kind = (kind_), .offset = offsetof(type, member), __VA_ARGS__ }
#define TEXT_OF(name, type, member, required_)                                                     \
  KEY(name, PM_KEY_TEXT, type, member, .required = (required_), .expected = "text")
#define FIGURE(name, type, member, dimension_, expected_)                                          \
  KEY(name, PM_KEY_FIGURE, type, member, .required = true, .dimension = (dimension_),              \
      .expected = (expected_))
#define COUNT(name, type, member)                                                                  \
  FIGURE(name, type, member, PM_COUNT, "a positive whole number below 2^31")
#define DURATION(name, type, member)                                                               \
  KEY(name, PM_KEY_DURATION, type, member, .required = true, .expected = A_TIME)
#define OPTIONAL_TIME(name, type, member)                                                          \
  KEY(name, PM_KEY_DURATION, type, member, .expected = A_TIME)
#define OPTIONAL(name, type, member, dimension_, expected_)                                        \
  KEY(name, PM_KEY_FIGURE, type, member, .dimension = (dimension_), .expected = (expected_))
#define FLAG(name, type, member)                                                                   \
  KEY(name, PM_KEY_CHOICE, type, member, .words = {"false", "true"}, .expected = "true or false")
#define GROUP(name_, members_)                                                                     \
  { .name = (name_), .kind = PM_KEY_GROUP, .required = true, .members = (members_) }

#endif
