/* seeds FOLDER BINARY...: writes a seed for the fuzzer of notes from each function. */
#include "section.h"

#include "tool/binary/binary.h"
#include "tool/common/tool.h"

#include <stdio.h>

enum { MAX_SEED_BYTES = 4096 };

void pm_report(const char *format, ...) {
  fprintf(stderr, "%s\n", format);
}

int main(int argc, char **argv) {
  pm_arena arena = {0};
  pm_binaries binaries = {.arena = &arena};
  for (int i = 2; i < argc; i++)
    pm_read_binary(&binaries, argv[i]);
  PM_EACH(stored, binaries.functions) {
    pm_text section = {.arena = &arena};
    if (stored->stripped)
      *PM_PUSH(&arena, stored->record.holders) =
          (pm_holder){.loops = stored->record.predictions.count};
    pm_text unit = pm_note_write(&arena, PM_NOTE_UNIT, stored->unit);
    pm_text function = pm_note_write(&arena, PM_NOTE_FUNCTION, &stored->record);
    fuzz_add_note(&section, PM_NOTE_UNIT, unit.bytes, unit.size);
    fuzz_add_note(&section, PM_NOTE_FUNCTION, function.bytes, function.size);
    fuzz_add_note(&section, PM_NOTE_EXTENTS, stored->extents.at,
                  stored->extents.count * sizeof(pm_extent));
    if (section.size > MAX_SEED_BYTES)
      continue;
    FILE *file = fopen(pm_format(&arena, "%s/%td", argv[1], stored - binaries.functions.at), "wb");
    if (!file || !fwrite(section.bytes, section.size, 1, file) || fclose(file) != 0)
      binaries.damaged = true;
  }
  pm_arena_release(&arena);
  return binaries.damaged;
}
