/* Where the machine loops lie within their function, which only the assembler can work out.  An
   extent is a difference of local labels, which the assembler resolves without a relocation as long
   as both are in one section.  So the cold part of a function has none, and nor has a function with
   inline assembly, which may switch sections. */
#include "gcc/rtl/machine_loops.h"

#include "gcc/common/state.h"

extern "C" {
#include "note/note.h"
}

namespace {

/* Returns the code in the function's first section; without a start if labels are not safe in it,
   and without an end if there is no other section. */
pm_span hot_code() {
  const rtx_insn *first = nullptr, *cold = nullptr;
  bool switched = false;
  for (const rtx_insn *insn = get_insns(); insn; insn = NEXT_INSN(insn)) {
    switched |= NOTE_P(insn) && NOTE_KIND(insn) == NOTE_INSN_SWITCH_TEXT_SECTIONS;
    if (!NONDEBUG_INSN_P(insn))
      continue;
    if (pm_inline_assembly_p(insn))
      return {};
    const rtx_insn *&start = switched ? cold : first;
    start = !start && pm_start_of_code(insn) ? insn : start;
  }
  return {first ? pm_start_of_code(first) : nullptr, cold ? pm_start_of_code(cold) : nullptr};
}

} // namespace

size_t pm_extent_directives(pm_text *out) {
  pm_span hot = pm_state.extents.count ? hot_code() : pm_span();
  if (!hot.start)
    return 0;
  unsigned origin = pm_label_at(hot.start);
  size_t bytes = 0;
  PM_EACH(each, pm_state.extents) {
    if ((hot.end && each->end > hot.end) || each->index > UINT16_MAX)
      continue;
    unsigned start = pm_label_at(each->start);
    pm_text_format(out, "\t.4byte %u, %u, " PM_LABEL "-" PM_LABEL ", " PM_LABEL "-" PM_LABEL "\n",
                   each->nest, each->index << 16 | each->version, start, origin,
                   pm_label_at(each->end), start);
    bytes += sizeof(pm_extent);
  }
  return bytes;
}
