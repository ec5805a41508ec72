/* Internal to note/: signed numbers as varints hold them. */
#ifndef PM_NOTE_VARINT_H
#define PM_NOTE_VARINT_H

#include <stdint.h>

enum { PM_MAX_VARINT_BYTES = 10 };

static inline uint64_t pm_zigzag(int64_t value) {
  return (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0);
}

static inline int64_t pm_unzigzag(uint64_t code) {
  return (int64_t)(code >> 1 ^ (code & 1 ? UINT64_MAX : 0));
}

#endif
