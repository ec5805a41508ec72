/* The loops of the final code, and the source loops that they are versions of. */
#include "gcc/rtl/machine_loops.h"

#include "gcc/common/body.h"
#include "gcc/common/guard.h"
#include "gcc/common/options.h"
#include "gcc/common/state.h"

#include "sreal.h"

namespace {

struct machine_block {
  double weight;
  uint32_t position; /* among the steps of its loop */
  uint64_t reached_by;
  PM_ARRAY(rtx_insn *) insns; /* filled and used within one pass */
};

/* Instructions that follow each other in the output; used within one pass. */
struct code_run {
  const rtx_insn *first, *last;
};

struct machine_loop {
  pm_copy copy;
  double frequency;
  double entries; /* in a pass of the loop around it, or in a call */
  PM_ARRAY(machine_block *) blocks;
  pm_indices widened; /* its inner machine loops that leave a remainder */
  uint32_t remainder_insns;
  uint32_t outer;          /* 1 + the loop around it, or 0 */
  PM_ARRAY(code_run) runs; /* its inner loops included */
};

PM_ARRAY(machine_loop) machine_loops;
pm_indices outermost_widened;
bool has_cost_record;             /* it is numeric, and all its loops were unrolled away */
pm_keyed<machine_block *> blocks; /* by the uid of their notes */
pm_map loop_of_note;              /* likewise, 1 + position in machine_loops; remainders included */

/* Returns the number of the loop that most of BODY's own instructions were in, or 0.  VOTES has a
   zero for each loop, and is left so. */
uint32_t vote(const pm_body *body, uint32_t *votes) {
  const pm_indices &loop_of = pm_state.loop_of_insn;
  uint32_t winner = 0;
  for (int counting = 1; counting >= 0; counting--)
    PM_EACH(step, body->steps) {
      if (step->inner)
        continue;
      PM_EACH_INSN(insn, step->block) {
        uint32_t uid = INSN_UID(insn), number = uid < loop_of.count ? loop_of.at[uid] : 0;
        votes[number] = counting && number ? votes[number] + 1 : 0;
        winner = counting && votes[number] > votes[winner] ? number : winner;
      }
    }
  return winner;
}

/* Returns 1 + the source loop that INSN comes from, or 0. */
uint32_t source_of(const rtx_insn *insn) {
  return pm_state.source_at.get(INSN_LOCATION(insn));
}

/* Whether INSN computes or moves data, rather than counting or spilling. */
bool works_p(rtx_insn *insn) {
  rtx set = NONJUMP_INSN_P(insn) ? single_set(insn) : nullptr;
  if (!set || reg_mentioned_p(stack_pointer_rtx, set))
    return false;
  bool real = FLOAT_MODE_P(GET_MODE(SET_DEST(set))) && ARITHMETIC_P(SET_SRC(set));
  return real || MEM_P(SET_DEST(set));
}

/* If BLOCK, which runs WEIGHT times beside the WIDENED loops, is a conditional part of the
   remainder of one, counts it for that loop and returns true.  GCC can only guess how often it
   runs, where the models know the trip count. */
bool claim_remainder(basic_block block, double weight, const pm_indices &widened) {
  machine_loop *owner = nullptr;
  uint32_t count = 0;
  if (!widened.count)
    return false;
  PM_EACH_INSN(insn, block) {
    count++;
    uint32_t source = !owner && works_p(insn) ? source_of(insn) : 0;
    PM_EACH(each, widened) {
      machine_loop *loop = &machine_loops.at[*each];
      if (source && loop->copy.source == source && weight < 0.95 * loop->entries &&
          (!owner || loop->copy.factor > owner->copy.factor))
        owner = loop;
    }
  }
  if (owner)
    owner->remainder_insns += count;
  return owner;
}

/* Tells the loop OUTER that the next one to be added leaves a remainder; and the loops around it
   that jump threading has split from the same source loop, since the remainder may be theirs. */
void announce_widened(uint32_t outer) {
  pm_arena *arena = &pm_state.arena;
  if (!outer)
    *PM_PUSH(arena, outermost_widened) = machine_loops.count;
  for (uint32_t at = outer;
       at && machine_loops.at[at - 1].copy.source == machine_loops.at[outer - 1].copy.source;
       at = machine_loops.at[at - 1].outer)
    *PM_PUSH(arena, machine_loops.at[at - 1].widened) = machine_loops.count;
}

/* Adds BODY.  If it is a piece of the loop OUTER, which came from loop OUTER_NUMBER, as jump
   threading can make one, its blocks go to that loop with the weight SCALE. */
void add_loop(uint32_t *votes, const pm_body *body, uint32_t outer, uint32_t outer_number,
              double scale) {
  pm_arena *arena = &pm_state.arena;
  uint32_t number = vote(body, votes);
  uint32_t own = outer;
  if (number && number != outer_number) {
    if (pm_copy_of(number).factor > 1)
      announce_widened(outer);
    *PM_PUSH(arena, machine_loops) = {pm_copy_of(number),
                                      pm_runs_per_call(body->loop->header->count),
                                      scale,
                                      {},
                                      {},
                                      0,
                                      outer,
                                      {}};
    own = machine_loops.count;
    scale = 1;
  }
  PM_EACH(step, body->steps) {
    if (own && !step->inner)
      pm_map_set(arena, &loop_of_note, INSN_UID(bb_note(step->block)), own);
    if (step->inner) {
      add_loop(votes, step->inner, own, number ? number : outer_number, scale * step->weight);
    } else if (own && !claim_remainder(step->block, scale * step->weight,
                                       machine_loops.at[own - 1].widened)) {
      machine_block *block = PM_NEW(arena, machine_block, 1);
      *block = {
          scale * step->weight, static_cast<uint32_t>(step - body->steps.at), step->reached_by, {}};
      *PM_PUSH(arena, machine_loops.at[own - 1].blocks) = block;
      blocks.at(arena, INSN_UID(bb_note(step->block))) = block;
    }
  }
}

/* Counts the instructions of BLOCK, which is in no loop, for the nests that they come from.  One
   without a location goes with the one before it. */
void count_setup(basic_block block) {
  double weight = pm_min(1, pm_runs_per_call(block->count));
  uint32_t source = 0;
  if (claim_remainder(block, weight, outermost_widened))
    return;
  PM_EACH_INSN(insn, block) {
    source = INSN_HAS_LOCATION(insn) ? source_of(insn) : source;
    if (source)
      pm_state.facts.nests.at[pm_state.sources.at[source - 1].nest].setup_insns += weight;
  }
}

double entries_per_call(const class loop *loop) {
  double entries = 0;
  for (edge e : loop->header->preds)
    entries += flow_bb_inside_loop_p(loop, e->src) ? 0 : pm_runs_per_call(e->count());
  return entries;
}

void add_all_loops() {
  pm_arena scratch = pm_arena_scratch(&pm_state.arena);
  uint32_t *votes = PM_NEW(&scratch, uint32_t, pm_state.copies.count + 1);
  PM_EACH_BLOCK(block)
    if (block->loop_father->header == block && loop_depth(block->loop_father) == 1)
      add_loop(votes, pm_order_body(&scratch, block->loop_father), 0, 0,
               pm_min(1, entries_per_call(block->loop_father)));
  PM_EACH_BLOCK(block)
    if (!loop_outer(block->loop_father))
      count_setup(block);
  bool calls_library = false;
  PM_EACH(nest, pm_state.facts.nests) {
    nest->setup_insns = round(nest->setup_insns);
    PM_EACH(loop, nest->loops)
      calls_library |= loop->versions.count > 0;
  }
  has_cost_record = !current_loops->tree_root->inner && !calls_library &&
                    pm_options.note == PM_NOTE_FULL && pm_find_leaf();
  pm_arena_release(&scratch);
}

/* Adds INSN, which follows PREVIOUS, to the code of machine loop NUMBER and of those around it. */
void extend_runs(uint32_t number, const rtx_insn *previous, const rtx_insn *insn) {
  for (; number; number = machine_loops.at[number - 1].outer) {
    auto &runs = machine_loops.at[number - 1].runs;
    if (!runs.count || runs.at[runs.count - 1].last != previous)
      PM_PUSH(&pm_state.arena, runs)->first = insn;
    runs.at[runs.count - 1].last = insn;
  }
}

void add_extents(const machine_loop &loop, uint32_t version) {
  const pm_source_loop &source = pm_state.sources.at[loop.copy.source - 1];
  PM_EACH(run, loop.runs)
    *PM_PUSH(&pm_state.arena, pm_state.extents) = {source.nest, source.index, version,
                                                   pm_start_of_code(run->first),
                                                   pm_assembly_of(run->last).end};
}

void add_version(pm_version_reader *reader, const machine_loop &loop) {
  pm_source_loop &source = pm_state.sources.at[loop.copy.source - 1];
  /* What is left beside a main loop that was fully unrolled does not stand for it. */
  if (loop.copy.factor < source.unrolled_factor || pm_state.facts.nests.at[source.nest].skipped) {
    add_extents(loop, UINT16_MAX); /* no version of the facts */
    return;
  }
  add_extents(loop, pm_facts_of(source).versions.count);
  PM_EACH(each, loop.blocks) {
    const machine_block &block = **each;
    /* An instruction whose location does not tell its guard has that of most in its block. */
    pm_majority usual = {};
    if (block.weight < 1)
      PM_EACH(insn, block.insns)
        usual.vote(pm_state.guard_at.get(INSN_LOCATION(*insn)));
    PM_EACH(insn, block.insns) {
      uint32_t own = pm_state.guard_at.get(INSN_LOCATION(*insn));
      reader->add(*insn, {block.weight, (own ? own : MAX(1, usual.leader)) - 1, block.position,
                          block.reached_by});
    }
  }
  pm_version version = reader->finish();
  version.iterations_per_pass = loop.copy.factor;
  version.frequency = loop.frequency;
  version.transforms = loop.copy.transforms;
  version.remainder_insns = loop.remainder_insns;
  version.part = loop.copy.part;
  version.lanes = loop.copy.lanes;
  *PM_PUSH(&pm_state.arena, pm_facts_of(source).versions) = version;
}

/* Returns the outermost source loop around SOURCE if neither it nor any between has code. */
uint32_t unrolled_root(uint32_t source) {
  for (; source; source = pm_state.sources.at[source - 1].parent) {
    const pm_source_loop &loop = pm_state.sources.at[source - 1];
    if (!(pm_facts_of(loop).transforms & PM_FULLY_UNROLLED))
      return 0;
    if (!loop.parent)
      return source;
  }
  return 0;
}

/* A nest that was unrolled altogether is the instructions that have its locations. */
void add_straight_code(pm_version_reader *reader, const machine_block &outside) {
  bool any = false;
  PM_EACH(nest, pm_state.facts.nests)
    any |= nest->loops.at[0].transforms & PM_FULLY_UNROLLED;
  if (!any)
    return;
  machine_block *by_source = PM_NEW(&pm_state.arena, machine_block, pm_state.sources.count);
  PM_EACH(insn, outside.insns)
    if (uint32_t root = unrolled_root(source_of(*insn)))
      *PM_PUSH(&pm_state.arena, by_source[root - 1].insns) = *insn;
  for (uint32_t i = 0; i < pm_state.sources.count; i++) {
    machine_block *block = &by_source[i];
    if (!block->insns.count)
      continue;
    block->weight = 1;
    uint32_t factor = pm_state.sources.at[i].unrolled_factor;
    add_version(
        reader,
        {{i + 1, factor, 0, 0, PM_FULLY_UNROLLED, false}, 1, 1, {&block, 1, 1}, {}, 0, 0, {}});
  }
}

void summarise(pm_source_loop *source) {
  pm_loop &loop = pm_facts_of(*source);
  uint32_t part = 0;
  PM_EACH(version, loop.versions) {
    loop.transforms |= version->part && part && version->part != part ? PM_DISTRIBUTED : 0;
    loop.transforms |= version->transforms & PM_FALLBACK ? PM_VERSIONED : 0;
    part = version->part ? version->part : part;
  }
  uint32_t step = MAX(source->unrolled_factor, source->remainder_factor);
  loop.remainder_step = loop.versions.count && step > 1 ? step : 0;
  if (!loop.versions.count && source->unrolled_factor)
    loop.transforms |= PM_FULLY_UNROLLED | (source->unrolled_factor > 1 ? PM_VECTORISED : 0);
}

} // namespace

double pm_runs_per_call(profile_count count) {
  profile_count entry = ENTRY_BLOCK_PTR_FOR_FN(cfun)->count;
  bool counted = entry.nonzero_p() && count.initialized_p() && count.compatible_p(entry);
  return counted ? count.to_sreal_scale(entry).to_double() : 1;
}

void pm_find_machine_loops() {
  machine_loops = {};
  blocks = {};
  outermost_widened = {};
  has_cost_record = false;
  loop_of_note = {};
  if (current_loops)
    return;
  bool had_dominators = dom_info_available_p(CDI_DOMINATORS);
  loop_optimizer_init(AVOID_CFG_MODIFICATIONS);
  pm_guarded(add_all_loops);
  loop_optimizer_finalize();
  if (!had_dominators)
    free_dominance_info(CDI_DOMINATORS);
}

uint32_t pm_count_outside_insns() {
  bool has_loops = pm_state.sources.count > 0, within = false;
  uint32_t count = 0;
  for (const rtx_insn *insn = get_insns(); insn; insn = NEXT_INSN(insn))
    if (NONDEBUG_INSN_P(insn))
      count += !within && GET_CODE(PATTERN(insn)) != USE && GET_CODE(PATTERN(insn)) != CLOBBER;
    else if (NOTE_P(insn) && NOTE_KIND(insn) == NOTE_INSN_SWITCH_TEXT_SECTIONS)
      break;
    else if (has_loops && NOTE_INSN_BASIC_BLOCK_P(insn))
      within = pm_map_get(&loop_of_note, INSN_UID(insn));
  return count;
}

void pm_read_machine_loops(pm_version_reader *reader) {
  machine_block outside = {};
  machine_block *block = &outside;
  uint32_t owner = 0;
  const rtx_insn *previous = nullptr;
  for (rtx_insn *insn = get_insns(); insn; insn = NEXT_INSN(insn)) {
    if (NOTE_INSN_BASIC_BLOCK_P(insn)) {
      block = blocks.get(INSN_UID(insn));
      block = block ? block : &outside;
      owner = pm_map_get(&loop_of_note, INSN_UID(insn));
    } else if (NONDEBUG_INSN_P(insn)) {
      *PM_PUSH(&pm_state.arena, block->insns) = insn;
      if (pm_start_of_code(insn)) {
        extend_runs(owner, previous, insn);
        previous = insn;
      }
    }
  }
  PM_EACH(loop, machine_loops)
    add_version(reader, *loop);
  PM_EACH(source, pm_state.sources)
    summarise(source);
  add_straight_code(reader, outside);
  if (has_cost_record)
    pm_read_cost_record(reader);
}
