#include "gcc/rtl/assembly.h"

#include "gcc/common/isa.h"
#include "gcc/common/state.h"

#include "output.h"

extern "C" {
#include "ir/form.h"
}

namespace {

FILE *real_output;
char *captured;
size_t captured_size;
decltype(targetm.asm_out.final_postscan_insn) target_postscan;
pm_indices ends;    /* of the text of each instruction in turn */
pm_map position_of; /* uid -> position in ends */

struct label {
  size_t position;
  unsigned number;
};
PM_ARRAY(label) labels;
bool unwritten;

int by_position(const void *a, const void *b) {
  const label *left = static_cast<const label *>(a), *right = static_cast<const label *>(b);
  if (left->position != right->position)
    return left->position < right->position ? -1 : 1;
  return (left->number > right->number) - (left->number < right->number);
}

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
  labels = {};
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
  unwritten = true;
}

void pm_write_assembly(bool with_labels) {
  size_t written = 0;
  if (!unwritten)
    return;
  if (with_labels && labels.count) {
    qsort(labels.at, labels.count, sizeof *labels.at, by_position);
    PM_EACH(each, labels) {
      fwrite(captured + written, 1, each->position - written, asm_out_file);
      fprintf(asm_out_file, ".Lperfmodel%u:\n", each->number);
      written = each->position;
    }
  }
  fwrite(captured + written, 1, captured_size - written, asm_out_file);
  unwritten = false;
}

const char *pm_label_at(const char *line) {
  static unsigned count;
  *PM_PUSH(&pm_state.arena, labels) = {static_cast<size_t>(line - captured), ++count};
  return pm_format(&pm_state.arena, ".Lperfmodel%u", count);
}

const char *pm_definition_of(const char *symbol) {
  const char *line = pm_format(&pm_state.arena, "\n%s:", symbol);
  const void *found = captured ? memmem(captured, captured_size, line, strlen(line)) : nullptr;
  return found ? static_cast<const char *>(found) + 1 : nullptr;
}

const char *pm_start_of_code(const rtx_insn *insn) {
  pm_span text = pm_assembly_of(insn);
  for (const char *line = text.start, *end; line < text.end; line = end + 1) {
    end = static_cast<const char *>(memchr(line, '\n', text.end - line));
    char form[PM_FORM_BYTES];
    if (!end || text.end[-1] != '\n')
      break;
    if (pm_form_of_line(line, end - line, pm_target_syntax(), form))
      return line;
  }
  return nullptr;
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
