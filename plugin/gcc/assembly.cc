#include "assembly.h"

#include "state.h"

#include "output.h"

namespace {

FILE *real_output;
char *captured;
size_t captured_size;
decltype(targetm.asm_out.final_postscan_insn) target_postscan;
pm_indices ends;    /* of the text of each instruction in turn */
pm_map position_of; /* uid -> position in ends */

void after_insn(FILE *file, rtx_insn *insn, rtx *operands, int count) {
  if (target_postscan)
    target_postscan(file, insn, operands, count);
  pm_map_set(&pm_state.arena, &position_of, INSN_UID(insn), ends.count);
  *PM_PUSH(&pm_state.arena, ends) = ftell(asm_out_file);
}

} // namespace

void pm_capture_assembly() {
  free(captured);
  captured = nullptr;
  ends = {};
  position_of = {};
  FILE *memory = open_memstream(&captured, &captured_size);
  if (!memory)
    return;
  *PM_PUSH(&pm_state.arena, ends) = 0;
  real_output = asm_out_file;
  asm_out_file = memory;
  target_postscan = targetm.asm_out.final_postscan_insn;
  targetm.asm_out.final_postscan_insn = after_insn;
}

void pm_release_assembly() {
  if (!real_output)
    return;
  bool failed = ferror(asm_out_file);
  failed |= fclose(asm_out_file) != 0;
  asm_out_file = real_output;
  real_output = nullptr;
  targetm.asm_out.final_postscan_insn = target_postscan;
  if (failed)
    fatal_error(UNKNOWN_LOCATION, "perfmodel: out of memory");
  fwrite(captured, 1, captured_size, asm_out_file);
}

pm_span pm_assembly_of(const rtx_insn *insn) {
  static const char asm_end[] = "#NO_APP\n";
  uint32_t position = pm_map_get(&position_of, INSN_UID(insn));
  if (!position)
    return {};
  pm_span text = {captured + ends.at[position - 1], captured + ends.at[position]};
  /* Inline assembly is not announced, so it lands in front of the next instruction. */
  while (const void *found = memmem(text.start, text.end - text.start, asm_end, strlen(asm_end)))
    text.start = static_cast<const char *>(found) + strlen(asm_end);
  return text;
}
