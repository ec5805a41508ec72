/* An extent is a difference of local labels, which the assembler resolves without a relocation as
   long as both are in one section.  So the cold part of a function has none, and nor has a function
   with inline assembly, which may switch sections. */
#include "gcc/rtl/extents.h"

#include "gcc/rtl/assembly.h"
#include "gcc/common/state.h"

#include "emit-rtl.h"

extern "C" {
#include "note/note.h"
}

namespace {

struct extent {
  uint32_t nest, index, version;
  const rtx_insn *first, *last; /* used within one pass */
};

PM_ARRAY(extent) extents;

/* Returns the function's first instruction, or NULL if labels are not safe in it.  Marks in HOT
   the instructions of its first section. */
const rtx_insn *survey(pm_map *hot) {
  const rtx_insn *first = nullptr;
  bool switched = false;
  for (const rtx_insn *insn = get_insns(); insn; insn = NEXT_INSN(insn)) {
    switched |= NOTE_P(insn) && NOTE_KIND(insn) == NOTE_INSN_SWITCH_TEXT_SECTIONS;
    if (!NONDEBUG_INSN_P(insn))
      continue;
    if (GET_CODE(PATTERN(insn)) == ASM_INPUT || asm_noperands(PATTERN(insn)) >= 0)
      return nullptr;
    if (!switched && pm_start_of_code(insn)) {
      first = first ? first : insn;
      pm_map_set(&pm_state.arena, hot, INSN_UID(insn), 1);
    }
  }
  return first;
}

} // namespace

void pm_clear_extents() {
  extents = {};
}

void pm_add_extent(uint32_t nest, uint32_t index, uint32_t version, const rtx_insn *first,
                   const rtx_insn *last) {
  if (index <= UINT16_MAX)
    *PM_PUSH(&pm_state.arena, extents) = {nest, index, version, first, last};
}

size_t pm_extent_directives(pm_text *out) {
  pm_map hot = {};
  const rtx_insn *entry = extents.count ? survey(&hot) : nullptr;
  const char *origin = entry ? pm_label_at(pm_start_of_code(entry)) : nullptr;
  size_t bytes = 0;
  PM_EACH(each, extents) {
    if (!origin || !pm_map_get(&hot, INSN_UID(each->first)) ||
        !pm_map_get(&hot, INSN_UID(each->last)))
      continue;
    const char *start = pm_label_at(pm_start_of_code(each->first));
    pm_text_format(out, "\t.4byte %u, %u, %s-%s, %s-%s\n", each->nest,
                   each->index << 16 | each->version, start, origin,
                   pm_label_at(pm_assembly_of(each->last).end), start);
    bytes += sizeof(pm_extent);
  }
  return bytes;
}
