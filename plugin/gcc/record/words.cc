/* The places that probes count in: words of the context, registers, and rings of events. */
#include "gcc/record/counter.h"

#include "calls.h"

const uint32_t most_ring_bytes = 1 << 26; /* of one function */
/* Keeps rings that fill alike in different sets of a cache. */
const uint32_t ring_gap_bytes = 64;

uint32_t pm_counter::add_probe(pm_probe_kind kind, uint32_t index, uint32_t other, uint32_t size) {
  *PM_PUSH(&arena, probes) = {kind, index, words, other};
  return (words += size) - size;
}

/* GCC has found that some functions store nothing, and would move a count across their calls. */
tree pm_counter::word_in(const class loop *loop, uint32_t word) const {
  return pm_writer::memory(
      context, word * sizeof(uint64_t), PM_WORD_POINTER,
      !state_of(loop).closed ||
          (makes_calls && flags_from_decl_or_type(current_function_decl) & (ECF_PURE | ECF_CONST)));
}

/* Returns a new probe's word, or the register that holds it while LOOP runs. */
tree pm_counter::place_for(class loop *loop, pm_probe_kind kind, uint32_t index, uint32_t other) {
  uint32_t word = add_probe(kind, index, other);
  const class loop *keeper = state_of(loop).keeper;
  if (!keeper || state_of(keeper).held.count >= pm_most_held_words)
    return word_in(loop, word);
  tree variable = create_tmp_reg(uint64_type_node);
  *PM_PUSH(&arena, state_of(keeper).held) = {variable, word, false};
  return variable;
}

/* A loop that is declared free of dependences must stay so. */
bool pm_counter::may_log_p(const class loop *loop) const {
  for (; loop; loop = loop_outer(loop))
    if (loop->safelen || loop->force_vectorize)
      return false;
  return ring_bytes < most_ring_bytes;
}

void pm_counter::log(pm_writer *out, class loop *loop, pm_probe_kind kind, uint32_t index,
                     tree event) {
  bool addresses = kind == PM_PROBE_ADDRESSES;
  ring_bytes += PM_BURSTS * pm_burst_events(kind) * pm_event_bytes(kind) + ring_gap_bytes;
  tree &ring = rings[addresses];
  ring = ring ? ring : create_tmp_reg(ptr_type_node);
  tree place = place_for(loop, kind, index, ring_bytes), events = out->read(place);
  tree offset = out->operate_on(BIT_AND_EXPR, events, out->number(pm_burst_events(kind) - 1));
  offset = out->operate_on(MULT_EXPR, offset, out->number(pm_event_bytes(kind)));
  tree slot =
      out->memory(out->operate(POINTER_PLUS_EXPR, ptr_type_node, ring,
                               out->operate(NOP_EXPR, sizetype, offset)),
                  -int64_t(ring_bytes), addresses ? PM_ADDRESS_POINTER : PM_OUTCOME_POINTER, false);
  out->write(slot, out->operate(NOP_EXPR, TREE_TYPE(slot), event));
  out->write(place, out->operate_on(PLUS_EXPR, events, out->number(1)));
}

/* The bursts change at the calls 16, 256 and 4096, so the last one has the end of the run. */
void pm_counter::choose_burst(pm_writer *out, tree calls) {
  tree burst = out->number(0);
  for (int i = 1; (rings[0] || rings[1]) && i < PM_BURSTS; i++)
    burst = out->operate_on(
        PLUS_EXPR, burst,
        out->as_word(out->operate(GE_EXPR, boolean_type_node, calls, out->number(1 << 4 * i))));
  for (uint32_t kind : {PM_PROBE_OUTCOMES, PM_PROBE_ADDRESSES})
    if (tree ring = rings[kind == PM_PROBE_ADDRESSES]) {
      tree bytes = out->operate_on(MULT_EXPR, burst,
                                   out->number(pm_burst_events(kind) * pm_event_bytes(kind)));
      out->write(ring, out->operate(POINTER_PLUS_EXPR, ptr_type_node, context,
                                    out->operate(NOP_EXPR, sizetype, bytes)));
    }
}
