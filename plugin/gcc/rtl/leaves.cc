/* The cost records of numeric functions without loops, for the loops that call them. */
#include "gcc/rtl/machine_loops.h"

#include "gcc/common/state.h"

#include "rtl-iter.h"

namespace {

const uint32_t max_insns = 2000;

pm_keyed<double> weights; /* by the uid of a block's note */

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
  PM_EACH_BLOCK(block)
    weights.at(&pm_state.arena, INSN_UID(bb_note(block))) =
        pm_min(1, round(pm_runs_per_call(block->count) * 1e3) / 1e3);
  pm_state.fn = cfun;
  return true;
}

void pm_read_cost_record(pm_version_reader *reader) {
  double weight = 1;
  for (rtx_insn *insn = get_insns(); insn; insn = NEXT_INSN(insn)) {
    if (const double *own = NOTE_INSN_BASIC_BLOCK_P(insn) ? weights.find(INSN_UID(insn)) : nullptr)
      weight = *own;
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
