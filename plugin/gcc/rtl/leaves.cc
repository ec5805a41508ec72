#include "gcc/rtl/leaves.h"

#include "gcc/rtl/insns.h"
#include "gcc/rtl/machine_loops.h"
#include "gcc/common/state.h"

#include "emit-rtl.h"
#include "rtl-iter.h"

namespace {

const uint32_t max_insns = 2000;

pm_numbers weights;
pm_map block_of_note; /* uid of a block's note -> 1 + position in weights */

bool computes_reals_p(const rtx_insn *insn) {
  subrtx_iterator::array_type array;
  FOR_EACH_SUBRTX(at, array, PATTERN(insn), NONCONST)
    if (*at && FLOAT_MODE_P(GET_MODE(*at)) &&
        (ARITHMETIC_P(*at) || GET_CODE(*at) == FMA || GET_CODE(*at) == SQRT))
      return true;
  return false;
}

bool numeric_p() {
  uint32_t count = 0;
  bool numeric = false;
  for (const rtx_insn *insn = get_insns(); insn && count <= max_insns; insn = NEXT_INSN(insn))
    if (NONDEBUG_INSN_P(insn)) {
      count++;
      numeric = numeric || computes_reals_p(insn);
    }
  return numeric && count <= max_insns;
}

} // namespace

bool pm_find_leaf() {
  if (!DECL_NAME(current_function_decl) || MAIN_NAME_P(DECL_NAME(current_function_decl)) ||
      !numeric_p())
    return false;
  weights = {};
  block_of_note = {};
  basic_block block;
  FOR_EACH_BB_FN(block, cfun) {
    *PM_PUSH(&pm_state.arena, weights) =
        pm_min(1, round(pm_runs_per_call(block->count) * 1e3) / 1e3);
    pm_map_set(&pm_state.arena, &block_of_note, INSN_UID(bb_note(block)), weights.count);
  }
  pm_state.fn = cfun;
  return true;
}

void pm_read_cost_record(pm_version_reader *reader) {
  double weight = 1;
  for (rtx_insn *insn = get_insns(); insn; insn = NEXT_INSN(insn)) {
    uint32_t number =
        NOTE_INSN_BASIC_BLOCK_P(insn) ? pm_map_get(&block_of_note, INSN_UID(insn)) : 0;
    weight = number ? weights.at[number - 1] : weight;
    if (NONDEBUG_INSN_P(insn))
      reader->add(insn, {weight, 0, 0, 0});
  }
  pm_state.facts.body = reader->finish();
  pm_state.facts.body.iterations_per_pass = 1;
  pm_state.facts.name = pm_copy_string(
      &pm_state.arena,
      pm_callee_name(current_function_decl,
                     IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(current_function_decl))));
}
