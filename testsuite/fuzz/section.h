/* The input of the fuzzer of notes, which is the contents of a section .note.perfmodel. */
#ifndef PM_FUZZ_SECTION_H
#define PM_FUZZ_SECTION_H

#include "note/note.h"

#include <elf.h>

static inline void fuzz_pad(pm_text *section) {
  pm_text_append(section, "\0\0\0", -section->size % 4);
}

static inline void fuzz_add_note(pm_text *section, uint32_t type, const void *bytes, size_t size) {
  Elf64_Nhdr header = {sizeof PM_NOTE_OWNER, (uint32_t)size, type};
  pm_text_append(section, &header, sizeof header);
  pm_text_append(section, PM_NOTE_OWNER, sizeof PM_NOTE_OWNER);
  fuzz_pad(section);
  pm_text_append(section, bytes, size);
  fuzz_pad(section);
}

#endif
