/* Listens to the vectoriser.  It words its reasons only while something takes its messages, so they
   are led to a printer of the plugin's, through the outlet that GCC keeps for its own tests.  The
   user's dumps, -fopt-info and records have other outlets, and get what they would have got.

   GCC then also words hundreds of notes for each loop, which for a whole pass would add up to a
   third to a compilation.  So the outlet is open only for a hearing, between two of the target's
   hooks, which are wrapped for this pass and answer as before:

   - autovectorize_vector_modes is asked when the analysis of a loop starts;
   - related_mode is asked often, and again as soon as the first size of vector is done with.

   Under the very cheap cost model a hearing ends once GCC has looked at the calls and references,
   unless the user has messages printed, or asks about every loop.  Nearly every loop fails later on
   there, for reasons that the facts show.  From GCC 12 on, a loop of a bad form is refused before
   the first hook. */
#include "gcc/gimple/snapshot.h"

#include "gcc/common/guard.h"
#include "gcc/common/options.h"
#include "gcc/common/state.h"

#include "dump-context.h"
#include "predict.h"
#include "tree-data-ref.h"
#include "tree-vectorizer.h"

namespace {

/* A longer loop has the short hearing: GCC words each pair of its references. */
const uint32_t most_statements = 300;
/* GCC counts a scope of messages only if they are taken as it starts, and as it ends.  This is more
   than a hearing can leave without having entered them. */
const unsigned spare_scopes = 4;

/* These members are private, but an explicit instantiation may name any. */
pretty_printer *&outlet();
dump_flags_t &outlet_filter();
unsigned &scope_depth();
template <auto printer, auto filter, auto depth> struct opener {
  friend pretty_printer *&outlet() {
    return dump_context::get().*printer;
  }
  friend dump_flags_t &outlet_filter() {
    return dump_context::get().*filter;
  }
  friend unsigned &scope_depth() {
    return dump_context::get().*depth;
  }
};
template struct opener<&dump_context::m_test_pp, &dump_context::m_test_pp_flags,
                       &dump_context::m_scope_depth>;

/* A loop that the vectoriser will look at. */
struct candidate {
  class loop *loop;
  location_t location;
  pm_copy copy;
  const char *bad_form; /* what GCC has said, if it does not get to the first hook */
  bool innermost, reached;
  pm_text heard;
};

PM_ARRAY(candidate) candidates;
uint32_t last_reached;

struct hearing : pm_malloced {
  pretty_printer printer;
  candidate *asked; /* NULL while the outlet is shut */
  bool brief;
  bool alone; /* nothing else takes the messages */
} * now;

decltype(targetm.vectorize.autovectorize_vector_modes) compiler_modes;
decltype(targetm.vectorize.related_mode) compiler_related_mode;

void shut_outlet() {
  if (!now || !now->asked)
    return;
  now->asked = nullptr;
  outlet() = nullptr;
  if (now->alone)
    scope_depth() = 0;
  dump_context::get().refresh_dumps_are_enabled();
}

uint32_t count_statements(const class loop *loop) {
  uint32_t count = 0;
  PM_EACH_STATEMENT(at, loop->header)
    count++;
  return count;
}

void open_outlet(candidate *asked) {
  now = now ? now : new hearing;
  pp_clear_output_area(&now->printer);
  now->alone = !dump_enabled_p();
  bool routine = flag_vect_cost_model == VECT_COST_MODEL_VERY_CHEAP &&
                 !asked->loop->force_vectorize && pm_options.warn != PM_WARN_ALL;
  now->brief = now->alone && (routine || count_statements(asked->loop) > most_statements);
  now->asked = asked;
  outlet() = &now->printer;
  outlet_filter() = MSG_ALL_KINDS | MSG_ALL_PRIORITIES;
  if (now->alone)
    scope_depth() = spare_scopes;
  dump_context::get().refresh_dumps_are_enabled();
}

/* Takes what has been printed, and ends the hearing if that has a conclusion. */
void collect() {
  if (!now || !now->asked)
    return;
  const char *text = pp_formatted_text(&now->printer);
  pm_text_add(&now->asked->heard, text);
  if (pm_concludes_p(text))
    shut_outlet();
  pp_clear_output_area(&now->printer);
}

/* The loops of one array statement have one location, but not one count. */
void start_hearing() {
  collect();
  for (uint32_t i = 0; !(now && now->asked) && i < candidates.count; i++) {
    uint32_t position = (last_reached + i) % candidates.count;
    candidate &each = candidates.at[position];
    if (each.reached || each.location != vect_location.get_location_t() ||
        !(find_loop_location(each.loop).get_count() == vect_location.get_count()))
      continue;
    each.reached = true;
    last_reached = position;
    if (each.innermost && each.copy.source)
      open_outlet(&each);
    return;
  }
}

unsigned watch_modes(vector_modes *modes, bool all) {
  if (modes->length() == pm_own_vector_modes && pm_state_active_p())
    pm_guarded(start_hearing);
  return compiler_modes(modes, all);
}

opt_machine_mode watch_related_mode(machine_mode mode, scalar_mode element, poly_uint64 lanes) {
  if (now && now->asked && (now->brief || !pm_state_active_p() || !pm_attempt(collect)))
    shut_outlet();
  return compiler_related_mode(mode, element, lanes);
}

/* Returns what GCC says of the innermost LOOP if it refuses its form.  It tests the blocks, and
   then the count; but from GCC 14 on it takes some loops with several exits. */
const char *bad_form_of(const class loop *loop) {
  if (loop->num_nodes == 2 && empty_block_p(loop->latch))
    return "number of iterations cannot be computed";
  return loop->num_nodes > 2 && !pm_vectorises_early_exits ? "control flow in loop"
                                                           : "bad loop form";
}

/* Lists LOOP and those inside it, in the vectoriser's order. */
void add_candidates(class loop *loop) {
  class loop *outer = loop_outer(loop);
  bool cold = !optimize_loop_nest_for_speed_p(loop);
  pm_copy copy = pm_copy_of(loop->num);
  if (!loop->force_vectorize && (cold || !flag_tree_loop_vectorize)) {
    if (copy.source && cold)
      pm_facts_of(pm_state.sources.at[copy.source - 1]).refusal.cold = true;
  } else if (!loop->dont_vectorize && !(loop_outer(outer) && vect_loop_vectorized_call(outer))) {
    *PM_PUSH(&pm_state.arena, candidates) = {loop,
                                             find_loop_location(loop).get_location_t(),
                                             copy,
                                             loop->inner ? nullptr : bad_form_of(loop),
                                             !loop->inner,
                                             false,
                                             {&pm_state.arena, nullptr, 0, 0}};
  }
  for (class loop *inner = loop->inner; inner; inner = inner->next)
    add_candidates(inner);
}

/* Of several copies of a loop, that for unit strides is the likeliest to run. */
uint8_t rank_of(const pm_copy &copy) {
  return copy.transforms & PM_UNIT_STRIDE                 ? 3
         : copy.transforms & (PM_FALLBACK | PM_REMAINDER) ? 1
                                                          : 2;
}

} // namespace

void pm_listen_to_vectoriser() {
  candidates = {};
  last_reached = 0;
  for (class loop *loop = current_loops->tree_root->inner; loop; loop = loop->next)
    add_candidates(loop);
  if (!candidates.count || outlet() || compiler_modes)
    return;
  compiler_modes = targetm.vectorize.autovectorize_vector_modes;
  compiler_related_mode = targetm.vectorize.related_mode;
  targetm.vectorize.autovectorize_vector_modes = watch_modes;
  targetm.vectorize.related_mode = watch_related_mode;
}

bool pm_stop_listening() {
  if (!compiler_modes)
    return false;
  targetm.vectorize.autovectorize_vector_modes = compiler_modes;
  targetm.vectorize.related_mode = compiler_related_mode;
  compiler_modes = nullptr;
  if (pm_state_active_p())
    pm_guarded(collect);
  shut_outlet();
  return true;
}

void pm_read_refusals() {
  uint8_t *ranks = PM_NEW(&pm_state.arena, uint8_t, pm_state.sources.count + 1);
  PM_EACH(each, candidates) {
    uint32_t source = each->copy.source;
    if (!source || !each->innermost || rank_of(each->copy) <= ranks[source])
      continue;
    pm_loop &facts = pm_facts_of(pm_state.sources.at[source - 1]);
    pm_refusal refusal = each->reached ? pm_read_complaints(facts.place, each->heard.bytes)
                                       : pm_refusal{each->bad_form, nullptr, 0, false};
    facts.refusal = refusal.words || !ranks[source] ? refusal : facts.refusal;
    ranks[source] = refusal.words ? rank_of(each->copy) : ranks[source];
  }
}
