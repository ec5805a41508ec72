/* Captures the assembly that GCC writes for each instruction.  Asking an instruction for its
   template again can write to the output, so the text is taken as it goes by. */
#include "gcc/rtl/insns.h"

#include "gcc/common/isa.h"
#include "gcc/common/state.h"

namespace {

FILE *real_output;
FILE *memory; /* serves every function in turn */
char *captured;
size_t captured_size;
decltype(targetm.asm_out.final_postscan_insn) target_postscan;
/* By uid, where the text of an instruction lies in what was captured. */
struct slice {
  uint32_t start, end;
};
PM_ARRAY(slice) slices;
uint32_t last_end;

struct label {
  size_t position;
  unsigned number;
};
PM_ARRAY(label) labels;
bool unwritten;

int by_position(const void *a, const void *b) {
  const label *left = static_cast<const label *>(a), *right = static_cast<const label *>(b);
  return (left->position > right->position) - (left->position < right->position);
}

void after_insn(FILE *file, rtx_insn *insn, rtx *operands, int count) {
  if (target_postscan)
    target_postscan(file, insn, operands, count);
  while (slices.count <= static_cast<uint32_t>(INSN_UID(insn)))
    PM_PUSH(&pm_state.arena, slices);
  fflush(asm_out_file); /* which sets captured_size */
  slices.at[INSN_UID(insn)] = {last_end, static_cast<uint32_t>(captured_size)};
  last_end = captured_size;
}

/* Moves the start of each slice past labels and directives. */
void find_instructions() {
  static const char asm_end[] = "#NO_APP\n";
  bool has_asm = strstr(captured, asm_end);
  PM_EACH(each, slices) {
    pm_span text = {captured + each->start, captured + each->end};
    /* Inline assembly is not announced, so it lands in front of the next instruction. */
    while (const void *found =
               has_asm ? memmem(text.start, text.end - text.start, asm_end, strlen(asm_end))
                       : nullptr)
      text.start = static_cast<const char *>(found) + strlen(asm_end);
    while (text.start < text.end && !pm_instruction_line_p(text.start, text.end - text.start))
      pm_take_line(&text);
    each->start = text.start - captured;
  }
}

} // namespace

void pm_capture_assembly() {
  if (!pm_state_active_p() && !pm_sketched_p())
    return;
  uint32_t uids = pm_state_active_p() ? get_max_uid() : 0;
  slices = {static_cast<slice *>(pm_reserve(&pm_state.arena, uids, sizeof(slice))), 0, uids};
  last_end = 0;
  labels = {};
  if (!memory && (memory = open_memstream(&captured, &captured_size)))
    unlock_stream(memory);
  if (!memory)
    return;
  rewind(memory);
  real_output = asm_out_file;
  asm_out_file = memory;
  target_postscan = targetm.asm_out.final_postscan_insn;
  if (pm_state_active_p())
    targetm.asm_out.final_postscan_insn = after_insn;
}

void pm_release_assembly() {
  if (!real_output)
    return;
  putc('\0', memory); /* over what is left of a longer function */
  bool failed = fflush(memory) != 0 || ferror(memory);
  captured_size--;
  asm_out_file = real_output;
  real_output = nullptr;
  targetm.asm_out.final_postscan_insn = target_postscan;
  if (failed)
    fatal_error(UNKNOWN_LOCATION, "perfmodel: out of memory");
  if (slices.count)
    find_instructions();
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
      fprintf(asm_out_file, PM_LABEL ":\n", each->number);
      written = each->position;
    }
  }
  fwrite(captured + written, 1, captured_size - written, asm_out_file);
  unwritten = false;
}

unsigned pm_label_at(const char *line) {
  static unsigned count;
  *PM_PUSH(&pm_state.arena, labels) = {static_cast<size_t>(line - captured), ++count};
  return count;
}

const char *pm_definition_of(const char *symbol) {
  const char *line = pm_format(&pm_state.arena, "\n%s:", symbol);
  const char *found = captured ? strstr(captured, line) : nullptr;
  return found ? found + 1 : nullptr;
}

pm_span pm_take_line(pm_span *text) {
  const void *end = memchr(text->start, '\n', text->end - text->start);
  pm_span line = {text->start, end ? static_cast<const char *>(end) : text->end};
  text->start = line.end + (end != nullptr);
  return line;
}

pm_span pm_assembly_of(const rtx_insn *insn) {
  uint32_t uid = INSN_UID(insn);
  slice own = uid < slices.count ? slices.at[uid] : slice();
  return {captured + own.start, captured + own.end};
}

const char *pm_start_of_code(const rtx_insn *insn) {
  pm_span text = pm_assembly_of(insn);
  return text.start < text.end && text.end[-1] == '\n' ? text.start : nullptr;
}
