/* Follows each source loop through the optimiser: its copies, and the source iterations that one
   iteration of each stands for.  GCC keeps the number of a loop through its passes, but leaves no
   trace of which loop a new one is a copy of, nor of how often it was unrolled.  Two of the hooks
   through which it edits the control-flow graph are therefore wrapped, to look on and change
   nothing:

   - duplicate_block tells where each new block comes from, and whether a loop's header is copied
     into that same loop, which is unrolling;
   - split_edge is the first thing that the vectoriser does to a loop that it will transform, and
     its vectorisation factor can be read then.

   What they saw is applied when the pass has ended, so that the copies made on the way, such as
   remainder loops, inherit the factor from before the pass.  A loop that GCC destroys and finds
   again is recognised by the locations of its statements. */
#include "gcc/gimple/snapshot.h"

#include "gcc/common/state.h"

#include "tree-data-ref.h"
#include "tree-vectorizer.h"

namespace {

struct block_origin {
  int loop;
  bool versioned; /* copied to stand beside the original, under a run-time test */
};

/* What the hooks have seen in the pass under way. */
struct sightings {
  const char *pass;
  pm_keyed<block_origin> origins; /* by block */
  pm_map extra_bodies;            /* loop number -> copies of its body made within it */
  pm_map lanes;                   /* loop number -> vectorisation factor */
  pm_map old_calls;               /* those from before loop distribution */
  pm_indices old_loops;           /* likewise */
  pm_location_map calls_at;       /* those that it made */
} seen;

decltype(cfg_hooks::duplicate_block) compiler_duplicate_block;
decltype(cfg_hooks::split_edge) compiler_split_edge;

bool in_pass_p(const char *name) {
  return pm_equal(seen.pass, name);
}

basic_block watch_duplicate_block(basic_block block, copy_bb_data *data) {
  basic_block copy = compiler_duplicate_block(block, data);
  class loop *home = block->loop_father;
  if (!pm_state_active_p() || !home || !loop_outer(home) || !original_copy_tables_initialized_p())
    return copy;
  class loop *target = get_loop_copy(home);
  block_origin origin = {home->num, target == loop_outer(home)};
  const block_origin *earlier = seen.origins.find(pm_key(block));
  if (earlier && static_cast<uint32_t>(home->num) >= pm_state.copies.count)
    origin = {earlier->loop, origin.versioned || earlier->versioned};
  seen.origins.at(&pm_state.arena, pm_key(copy)) = origin;
  if (target == home && block == home->header &&
      (in_pass_p("pcom") || in_pass_p("unrolljam") || in_pass_p("aprefetch")))
    pm_map_set(&pm_state.arena, &seen.extra_bodies, home->num,
               pm_map_get(&seen.extra_bodies, home->num) + 1);
  return copy;
}

basic_block watch_split_edge(edge e) {
  class loop *loop = e->dest->loop_father;
  if (pm_state_active_p() && in_pass_p("vect") && loop && loop->header == e->dest && loop->aux) {
    loop_vec_info info = loop_vec_info_for_loop(loop);
    if (LOOP_VINFO_VECTORIZABLE_P(info) && LOOP_VINFO_LOOP(info) == loop)
      pm_map_set(&pm_state.arena, &seen.lanes, loop->num,
                 MAX(1, estimated_poly_value(LOOP_VINFO_VECT_FACTOR(info))));
  }
  return compiler_split_edge(e);
}

class loop *live_loop(uint32_t number) {
  class loop *loop = number < number_of_loops(cfun) ? get_loop(cfun, number) : nullptr;
  return loop && loop->header ? loop : nullptr;
}

pm_source_loop &source_of(const pm_copy &copy) {
  return pm_state.sources.at[copy.source - 1];
}

/* Returns the source loop that the statements of a loop were in, preferring its tests. */
uint32_t source_by_locations(const pm_body *body) {
  pm_majority sources = {};
  for (int tests = 1; tests >= 0 && !sources.leader; tests--)
    PM_EACH(step, body->steps) {
      if (step->inner || (tests && !loop_exits_from_bb_p(body->loop, step->block)))
        continue;
      PM_EACH_STATEMENT(at, step->block)
        if (!tests || is_a<gcond *>(gsi_stmt(at)))
          sources.vote(pm_state.source_at.get(gimple_location(gsi_stmt(at))));
    }
  return sources.leader;
}

/* Marks a new COPY by the pass that made it. */
void classify(pm_copy *copy, bool versioned) {
  if (in_pass_p("vect")) {
    copy->transforms |= versioned ? PM_FALLBACK : PM_REMAINDER;
  } else if (in_pass_p("ifcvt")) {
    copy->transforms |= PM_SCALAR_COPY;
  } else if (in_pass_p("pcom") || in_pass_p("unrolljam") || in_pass_p("aprefetch")) {
    copy->transforms |= PM_REMAINDER;
  } else if (in_pass_p("ldist") && versioned) {
    copy->transforms |= PM_FALLBACK;
  } else if (in_pass_p("ldist")) {
    copy->part = ++source_of(*copy).parts;
  } else if (in_pass_p("lversion") || in_pass_p("unswitch")) {
    copy->transforms |= in_pass_p("lversion") ? PM_UNIT_STRIDE : 0;
    pm_facts_of(source_of(*copy)).transforms |= PM_VERSIONED;
  } else if (in_pass_p("lsplit")) {
    pm_facts_of(source_of(*copy)).transforms |= PM_SPLIT;
  }
}

/* Finds the original of the new loop of BODY, and those of the loops within it. */
void adopt(const pm_body *body, uint32_t known, bool versioned) {
  pm_majority originals = {};
  PM_EACH(step, body->steps)
    if (block_origin *found = step->inner ? nullptr : seen.origins.find(pm_key(step->block))) {
      originals.vote(found->loop);
      versioned |= found->versioned;
    }
  uint32_t number = body->loop->num;
  if (number >= known) {
    pm_copy copy =
        originals.leader && originals.leader < known ? pm_copy_of(originals.leader) : pm_copy();
    if (copy.source)
      classify(&copy, versioned);
    else if (current_ir_type() == IR_GIMPLE)
      copy = {source_by_locations(body), 1, 0, 0, 0, false};
    copy.gone = false;
    pm_copy_of(number) = copy;
  }
  PM_EACH(step, body->steps)
    if (step->inner)
      adopt(step->inner, known, versioned && number >= known);
}

void adopt_new_loops() {
  uint32_t known = pm_state.copies.count;
  pm_arena scratch = pm_arena_scratch(&pm_state.arena);
  for (uint32_t number = known; number < number_of_loops(cfun); number++) {
    class loop *loop = live_loop(number);
    if (loop && static_cast<uint32_t>(loop_outer(loop)->num) < known)
      adopt(pm_order_body(&scratch, loop), known, false);
  }
  pm_arena_release(&scratch);
  pm_copy_of(number_of_loops(cfun) - 1);
}

/* Multiplies the factor of LOOP, and of the loops whose iterations are interleaved inside it. */
void widen(class loop *loop, uint32_t factor, uint32_t transform, uint32_t inner_transform) {
  pm_copy &copy = pm_copy_of(loop->num);
  if (!copy.source)
    return;
  copy.factor *= factor;
  copy.transforms |= transform;
  if (transform & (PM_VECTORISED | PM_OUTER_VECTORISED))
    copy.lanes = factor;
  if (loop->inner && !(copy.transforms & PM_REMAINDER))
    pm_facts_of(source_of(copy)).jam = MAX(pm_facts_of(source_of(copy)).jam, copy.factor);
  for (class loop *inner = loop->inner; inner; inner = inner->next)
    widen(inner, factor, inner_transform, inner_transform);
}

void apply_factors() {
  for (uint32_t number = 1; number < pm_state.copies.count; number++) {
    class loop *loop = live_loop(number);
    if (!loop)
      continue;
    if (uint32_t lanes = pm_map_get(&seen.lanes, number))
      widen(loop, lanes, PM_VECTORISED, PM_OUTER_VECTORISED);
    if (uint32_t extra = pm_map_get(&seen.extra_bodies, number))
      widen(loop, extra + 1, loop->inner ? PM_JAMMED : PM_UNROLLED, PM_JAMMED);
  }
}

/* Notes the loops that the last pass did away with. */
void find_gone_loops() {
  for (uint32_t number = 1; number < pm_state.copies.count; number++) {
    pm_copy &copy = pm_state.copies.at[number];
    if (!copy.source || copy.gone || live_loop(number))
      continue;
    copy.gone = true;
    bool minor = copy.transforms & (PM_REMAINDER | PM_FALLBACK | PM_SCALAR_COPY);
    if (pm_starts_with(seen.pass, "cunroll") && !minor)
      source_of(copy).unrolled_factor = MAX(source_of(copy).unrolled_factor, copy.factor);
    if (pm_starts_with(seen.pass, "cunroll") && copy.transforms & PM_REMAINDER && copy.lanes)
      source_of(copy).remainder_factor = MAX(source_of(copy).remainder_factor, copy.factor);
  }
}

/* The loops of one array statement have one LOCATION.  Returns the source loop there that this pass
   has done away with, and that no call stands for yet; or 0. */
uint32_t replaced_at(location_t location) {
  PM_EACH(old, seen.old_loops) {
    const pm_copy &copy = pm_copy_of(*old);
    if (!live_loop(*old) && !source_of(copy).parts &&
        get_pure_location(source_of(copy).location) == get_pure_location(location))
      return copy.source;
  }
  return 0;
}

/* A block of a constant size up to this becomes a few moves, as if its loop had been unrolled. */
const unsigned inlined_bytes = 64;

bool gone_p(uint32_t source) {
  PM_EACH(old, seen.old_loops)
    if (pm_copy_of(*old).source == source && live_loop(*old))
      return false;
  return true;
}

void add_library_call(const gcall *call) {
  const char *name = gimple_call_builtin_p(call, BUILT_IN_MEMSET)    ? "memset"
                     : gimple_call_builtin_p(call, BUILT_IN_MEMCPY)  ? "memcpy"
                     : gimple_call_builtin_p(call, BUILT_IN_MEMMOVE) ? "memmove"
                     : gimple_call_builtin_p(call, BUILT_IN_STRLEN)  ? "strlen"
                                                                     : nullptr;
  if (!name || pm_map_get(&seen.old_calls, pm_key(call)))
    return;
  location_t location = gimple_location(call);
  uint32_t number = pm_state.stores_at.get(location);
  number = number ? number : pm_state.source_at.get(location);
  uint32_t twin = replaced_at(location);
  if (!twin && (!number || seen.calls_at.get(location))) /* it may be in another copy of the loop */
    return;
  number = twin ? twin : number;
  seen.calls_at.note(&pm_state.arena, location, 1);
  pm_source_loop &source = pm_state.sources.at[number - 1];
  tree bytes = gimple_call_num_args(call) == 3 ? gimple_call_arg(call, 2) : nullptr;
  if (bytes && tree_fits_uhwi_p(bytes) && tree_to_uhwi(bytes) <= inlined_bytes && gone_p(number)) {
    source.unrolled_factor = 1;
    return;
  }
  pm_version *version = PM_PUSH(&pm_state.arena, pm_facts_of(source).versions);
  version->iterations_per_pass = 1;
  version->transforms = PM_LIBRARY_CALL;
  version->part = ++source.parts;
  version->library = name;
}

template <typename Visitor> void each_call(Visitor visit) {
  PM_EACH_BLOCK(block)
    PM_EACH_STATEMENT(at, block)
      if (gcall *call = dyn_cast<gcall *>(gsi_stmt(at)))
        visit(call);
}

/* A loop that was distributed, and is still there, is one of the parts. */
void number_parts() {
  each_call(add_library_call);
  for (uint32_t number = 1; number < pm_state.copies.count; number++) {
    pm_copy &copy = pm_state.copies.at[number];
    if (copy.source && live_loop(number) && source_of(copy).parts && !copy.part &&
        !(copy.transforms & PM_FALLBACK))
      copy.part = PM_LAST_PART;
  }
}

void note_before_distribution() {
  each_call([](gcall *call) { pm_map_set(&pm_state.arena, &seen.old_calls, pm_key(call), 1); });
  for (uint32_t number = 1; number < pm_state.copies.count; number++)
    if (pm_state.copies.at[number].source && live_loop(number))
      *PM_PUSH(&pm_state.arena, seen.old_loops) = number;
}

void finish_pass() {
  if (number_of_loops(cfun) > pm_state.copies.count)
    adopt_new_loops();
  if (seen.lanes.count || seen.extra_bodies.count)
    apply_factors();
  if (in_pass_p("ldist"))
    number_parts();
  if (in_pass_p("linterchange"))
    pm_find_interchanges();
}

/* Ties each instruction to its loop while GCC still knows them. */
void record_instructions(bool unrolled) {
  pm_indices &loop_of = pm_state.loop_of_insn;
  while (loop_of.count < static_cast<uint32_t>(get_max_uid()))
    PM_PUSH(&pm_state.arena, loop_of);
  PM_EACH_BLOCK(block) {
    int number = block->loop_father ? block->loop_father->num : 0;
    if (number && pm_copy_of(number).source)
      PM_EACH_INSN(insn, block)
        loop_of.at[INSN_UID(insn)] = number;
  }
  for (uint32_t number = 1; unrolled && number < pm_state.copies.count; number++) {
    class loop *loop = live_loop(number);
    if (loop && loop->lpt_decision.decision != LPT_NONE)
      widen(loop, loop->lpt_decision.times + 1, PM_UNROLLED, 0);
  }
}

} // namespace

void pm_watch_loops() {
  compiler_duplicate_block = gimple_cfg_hooks.duplicate_block;
  compiler_split_edge = gimple_cfg_hooks.split_edge;
  gimple_cfg_hooks.duplicate_block = watch_duplicate_block;
  gimple_cfg_hooks.split_edge = watch_split_edge;
}

void pm_follow_loops(const opt_pass *next) {
  if (!pm_state.followed)
    seen = sightings();
  pm_state.followed = true;
  bool unrolling = pm_starts_with(seen.pass, "cunroll");
  bool unrolled_rtl = in_pass_p("loop2_unroll");
  if (current_loops)
    finish_pass();
  if (current_loops && (unrolling || pm_starts_with(next->name, "cunroll")))
    find_gone_loops();
  seen = sightings();
  seen.pass = next->name;
  if (!current_loops)
    return;
  if (in_pass_p("ldist"))
    note_before_distribution();
  else if (in_pass_p("linterchange"))
    pm_note_strides();
  else if (in_pass_p("vect"))
    pm_listen_to_vectoriser();
  else if (in_pass_p("vregs") || in_pass_p("loop2_done") || unrolled_rtl)
    record_instructions(unrolled_rtl);
}
