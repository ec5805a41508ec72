/* OpenMP and OpenACC loop directives.  They are expanded into plain loops, without locations, long
   before the snapshot; so they are read beforehand, and matched to those loops by the statements in
   their bodies. */
#include "gcc/gimple/regions.h"

#include "gcc/common/names.h"
#include "gcc/common/state.h"

#include "attribs.h"

namespace {

/* What surrounds a statement. */
struct context {
  pm_region *region; /* the nearest loop directive */
  const char *words; /* the constructs since then */
  uint32_t flags;
  decltype(pm_nest::mappings) mappings;
  uint32_t launch_line;
  location_t *first;          /* the earliest statement seen in the region */
  const pm_region *construct; /* the nearest one that is outlined, if no loop directive is nearer */
  bool automatic;             /* within `acc kernels` */
  pm_strings reduced, lasting;
  uint32_t chunk; /* of the loop directive that is being read */
};

struct sighting {
  const pm_region *region, *construct;
  const char *function;
};

PM_ARRAY(sighting) sightings;
pm_map sighting_at; /* locus of a statement within a construct -> 1 + position in sightings */
const char *user_function;
/* Those of the current function: what is offloaded, and the directives that only move data. */
PM_ARRAY(pm_region *) offloaded;
decltype(pm_nest::mappings) standalone;

void read_sequence(gimple_seq sequence, context around);

const char *construct_word(const gimple *statement) {
  if (gimple_code(statement) == GIMPLE_OMP_PARALLEL)
    return "parallel";
  if (gimple_code(statement) == GIMPLE_OMP_TEAMS)
    return "teams";
  if (gimple_code(statement) == GIMPLE_OMP_TARGET) {
    int kind = gimple_omp_target_kind(statement);
    return kind == GF_OMP_TARGET_KIND_REGION          ? "target"
           : kind == GF_OMP_TARGET_KIND_OACC_PARALLEL ? "parallel"
           : kind == GF_OMP_TARGET_KIND_OACC_KERNELS  ? "kernels"
           : kind == GF_OMP_TARGET_KIND_OACC_SERIAL   ? "serial"
                                                      : nullptr;
  }
  if (gimple_code(statement) != GIMPLE_OMP_FOR)
    return nullptr;
  switch (gimple_omp_for_kind(statement)) {
  case GF_OMP_FOR_KIND_DISTRIBUTE:
    return "distribute";
  case GF_OMP_FOR_KIND_TASKLOOP:
    return "taskloop";
  case GF_OMP_FOR_KIND_OACC_LOOP:
    return "loop";
  case GF_OMP_FOR_KIND_SIMD:
    return "simd";
  default:
    return pm_fortran_p() ? "do" : "for";
  }
}

bool has_clause_p(const gimple *loop, omp_clause_code code) {
  for (tree clause = gimple_omp_for_clauses(loop); clause; clause = OMP_CLAUSE_CHAIN(clause))
    if (OMP_CLAUSE_CODE(clause) == code)
      return true;
  return false;
}

/* Returns the flags by which the clauses of LOOP leave it in order, or to the compiler. */
uint32_t order_flags(const gimple *loop, const context &around) {
  if (has_clause_p(loop, OMP_CLAUSE_SEQ))
    return PM_LOOP_SEQUENTIAL | PM_LOOP_ONE_THREAD;
  return has_clause_p(loop, OMP_CLAUSE_AUTO) || has_clause_p(loop, OMP_CLAUSE_ORDERED) ||
                 (around.automatic && !has_clause_p(loop, OMP_CLAUSE_INDEPENDENT))
             ? PM_LOOP_SEQUENTIAL
             : 0;
}

pm_region *new_region(const context &around, uint32_t flags) {
  pm_region *region = PM_NEW(&pm_unit_arena, pm_region, 1);
  region->flags = flags;
  region->mappings = around.mappings;
  region->launch_line = around.launch_line;
  region->reduced = around.reduced;
  if (flags & PM_LOOP_OFFLOADED)
    *PM_PUSH(&pm_unit_arena, offloaded) = region;
  return region;
}

/* Adds the schedule of LOOP to AROUND.  That of `runtime` is dynamic unless the user says more. */
void read_schedule(const gimple *loop, context *around) {
  for (tree clause = gimple_omp_for_clauses(loop); clause; clause = OMP_CLAUSE_CHAIN(clause)) {
    if (OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_SCHEDULE)
      continue;
    int kind = OMP_CLAUSE_SCHEDULE_KIND(clause) & OMP_CLAUSE_SCHEDULE_MASK;
    if (kind != OMP_CLAUSE_SCHEDULE_STATIC && kind != OMP_CLAUSE_SCHEDULE_AUTO)
      around->flags |= PM_LOOP_DYNAMIC | (kind == OMP_CLAUSE_SCHEDULE_GUIDED ? PM_LOOP_GUIDED : 0);
    if (tree chunk = OMP_CLAUSE_SCHEDULE_CHUNK_EXPR(clause))
      around->chunk =
          tree_fits_uhwi_p(chunk) ? MIN(tree_to_uhwi(chunk), PM_UNKNOWN_CHUNK) : PM_UNKNOWN_CHUNK;
  }
}

void keep_earlier(location_t *first, location_t location) {
  if (first && pm_located_p(location) &&
      (!pm_located_p(*first) || LOCATION_LINE(location) < LOCATION_LINE(*first)))
    *first = location;
}

pm_strings counters_of(const gimple *loop) {
  pm_strings names = {};
  for (size_t i = 0; i < gimple_omp_for_collapse(loop); i++)
    if (!(*PM_PUSH(&pm_unit_arena, names) =
              pm_counter_source_name(&pm_unit_arena, gimple_omp_for_index(loop, i))))
      return {};
  return names;
}

void read_loop(gimple *loop, context around) {
  int kind = gimple_omp_for_kind(loop);
  around.flags |= kind == GF_OMP_FOR_KIND_SIMD        ? PM_LOOP_SIMD
                  : kind == GF_OMP_FOR_KIND_OACC_LOOP ? PM_LOOP_OFFLOADED
                                                      : PM_LOOP_PARALLEL;
  around.flags |= order_flags(loop, around);
  read_schedule(loop, &around);
  if (gimple_omp_for_combined_p(loop)) { /* the loop within it is the same loop of the source */
    read_sequence(gimple_omp_body(loop), around);
    return;
  }
  pm_region *region = new_region(around, around.flags);
  size_t collapse = gimple_omp_for_collapse(loop);
  region->directive =
      pm_format(&pm_unit_arena, collapse > 1 ? "%s%s collapse(%zu)" : "%s%s",
                kind == GF_OMP_FOR_KIND_OACC_LOOP ? "acc" : "omp", around.words, collapse);
  if (kind == GF_OMP_FOR_KIND_FOR)
    region->lasting = around.lasting;
  region->chunk = around.chunk;
  region->parent = around.region;
  if (kind == GF_OMP_FOR_KIND_OACC_LOOP)
    region->counters = counters_of(loop);
  location_t first = UNKNOWN_LOCATION;
  read_sequence(gimple_omp_body(loop), {region,
                                        "",
                                        around.flags & PM_LOOP_OFFLOADED,
                                        around.mappings,
                                        around.launch_line,
                                        &first,
                                        nullptr,
                                        around.automatic,
                                        {},
                                        {},
                                        0});
  location_t directive = gimple_location(loop);
  region->location = pm_find_loop_header(&directive, first);
  keep_earlier(around.first, directive);
}

void note_statement(const gimple *statement, const context &around) {
  location_t location = gimple_location(statement);
  if (!around.words || !pm_located_p(location))
    return;
  keep_earlier(around.first, location);
  if (!sightings.count || sightings.at[sightings.count - 1].region != around.region ||
      sightings.at[sightings.count - 1].construct != around.construct ||
      sightings.at[sightings.count - 1].function != user_function)
    *PM_PUSH(&pm_unit_arena, sightings) = {around.region, around.construct, user_function};
  if (!pm_map_get(&sighting_at, pm_locus(location)) || around.region)
    pm_map_set(&pm_unit_arena, &sighting_at, pm_locus(location), sightings.count);
}

bool outlines_p(const gimple *statement) {
  return gimple_code(statement) == GIMPLE_OMP_PARALLEL ||
         (gimple_code(statement) == GIMPLE_OMP_TARGET && is_gimple_omp_offloaded(statement));
}

bool standalone_p(const gimple *target) {
  return !is_gimple_omp_offloaded(target) && !gimple_omp_body(target);
}

/* Sets up the context within STATEMENT, which GCC moves to a function of its own.  The parts of a
   combined construct count as one. */
void enter_outlined(const gimple *statement, context *around) {
  if (around->region && !around->construct)
    note_statement(statement, *around); /* the call that is left stands for the loop's body */
  if (!around->construct)
    around->launch_line = LOCATION_LINE(gimple_location(statement));
  around->automatic |= gimple_code(statement) == GIMPLE_OMP_TARGET &&
                       gimple_omp_target_kind(statement) == GF_OMP_TARGET_KIND_OACC_KERNELS;
  uint32_t flags = around->flags & PM_LOOP_OFFLOADED;
  around->construct =
      new_region(*around, flags && !around->automatic ? flags | PM_LOOP_ONE_THREAD : flags);
}

void add_name(pm_strings *names, const char *name) {
  names->capacity = names->count; /* the list of the context outside stays */
  if (name)
    *PM_PUSH(&pm_unit_arena, *names) = pm_copy_string(&pm_unit_arena, name);
}

void note_variables(tree clauses, context *around) {
  for (tree clause = clauses; clause; clause = OMP_CLAUSE_CHAIN(clause))
    if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_REDUCTION)
      add_name(&around->reduced, pm_decl_name(OMP_CLAUSE_DECL(clause)));
    else if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_LASTPRIVATE &&
             is_gimple_reg_type(TREE_TYPE(OMP_CLAUSE_DECL(clause))))
      add_name(&around->lasting, pm_counter_source_name(&pm_unit_arena, OMP_CLAUSE_DECL(clause)));
}

void read_statement(gimple *statement, context around) {
  if (gbind *scope = dyn_cast<gbind *>(statement)) {
    read_sequence(gimple_bind_body(scope), around);
  } else if (gimple_code(statement) == GIMPLE_TRY) {
    read_sequence(gimple_try_eval(statement), around);
  } else if (gcatch *handler = dyn_cast<gcatch *>(statement)) {
    read_sequence(gimple_catch_handler(handler), around);
  } else if (!is_gimple_omp(statement) || !gimple_has_substatements(statement)) {
    pm_note_temporary(statement);
    if (is_gimple_assign(statement) || is_gimple_call(statement) || is_a<gcond *>(statement))
      note_statement(statement, around);
  } else if (gimple_code(statement) == GIMPLE_OMP_TARGET && standalone_p(statement)) {
    pm_read_mappings(statement, &standalone);
  } else {
    const char *word = construct_word(statement);
    const char *words = around.words ? around.words : "";
    around.words =
        word && !strstr(words, word) ? pm_format(&pm_unit_arena, "%s %s", words, word) : words;
    if (gimple_code(statement) == GIMPLE_OMP_TARGET) {
      around.flags |= word ? PM_LOOP_OFFLOADED : 0;
      pm_read_mappings(statement, &around.mappings);
    }
    note_variables(gimple_code(statement) == GIMPLE_OMP_FOR ? gimple_omp_for_clauses(statement)
                   : gimple_code(statement) == GIMPLE_OMP_PARALLEL
                       ? gimple_omp_parallel_clauses(statement)
                       : NULL_TREE,
                   &around);
    if (outlines_p(statement))
      enter_outlined(statement, &around);
    if (gimple_code(statement) == GIMPLE_OMP_FOR)
      read_loop(statement, around);
    else
      read_sequence(gimple_omp_body(statement), around);
  }
}

void read_sequence(gimple_seq sequence, context around) {
  for (gimple_stmt_iterator at = gsi_start(sequence); !gsi_end_p(at); gsi_next(&at))
    read_statement(gsi_stmt(at), around);
}

/* Returns what is known of STATEMENT, or of the call that it was inlined at. */
const sighting *sighting_of(const gimple *statement) {
  uint32_t number = pm_map_get(&sighting_at, pm_locus(gimple_location(statement)));
  for (tree scope = pm_inlined_scope(statement); scope && !number; scope = pm_caller_scope(scope))
    number = pm_map_get(&sighting_at, pm_locus(BLOCK_SOURCE_LOCATION(scope)));
  return number ? &sightings.at[number - 1] : nullptr;
}

/* What the blocks of a loop itself hold. */
struct contents {
  const pm_region *region;
  bool works;         /* it has statements that the user wrote */
  bool calls_runtime; /* for its next piece of work */
  bool retries;
};

/* Whether STATEMENT loads or stores one of the arrays that hold a private variable for each lane.
 */
bool lane_array_p(const gimple *statement) {
  if (!gimple_assign_single_p(statement))
    return false;
  tree base = get_base_address(gimple_vdef(statement) ? gimple_assign_lhs(statement)
                                                      : gimple_assign_rhs1(statement));
  return base && VAR_P(base) && lookup_attribute("omp simd array", DECL_ATTRIBUTES(base));
}

void survey(const gimple *statement, contents *found) {
  if (const gcall *call = dyn_cast<const gcall *>(statement)) {
    const char *name = gimple_call_internal_p(call)
                           ? internal_fn_name(gimple_call_internal_fn(call))
                           : pm_decl_name(gimple_call_fndecl(call));
    name = name ? name : "";
    found->retries |= strcasestr(name, "compare_exchange") || strstr(name, "compare_and_swap");
    if (strstr(name, "GOMP_")) {
      found->calls_runtime |= strstr(name, "_next") || strstr(name, "GOMP_teams4");
      return;
    }
  }
  if (!pm_located_p(gimple_location(statement)))
    return;
  const sighting *seen = sighting_of(statement);
  if (seen && seen->region && !found->region)
    found->region = seen->region;
  /* GCC rewrites the loops of `acc kernels` that it finds parallel. */
  found->works |= seen && seen->construct && seen->construct->flags == PM_LOOP_OFFLOADED;
  /* With link-time optimisation the directives are gone, and any access counts. */
  found->works |=
      (seen && seen->region) || (in_lto_p && gimple_vuse(statement) && !lane_array_p(statement));
}

bool outlined_p() {
  const char *name = pm_decl_name(current_function_decl);
  return name && strstr(name, "._omp_fn.");
}

/* Whether the test of the loop is one that GCC wrote. */
bool generated_p(const pm_body *body) {
  PM_EACH(e, body->exits) {
    gimple *test = gsi_stmt(gsi_last_nondebug_bb((*e)->src));
    if ((*e)->src->loop_father == body->loop && test && is_a<gcond *>(test) &&
        !pm_located_p(gimple_location(test)))
      return true;
  }
  return outlined_p() && !pm_loop_test(body);
}

/* Returns the role of a generated loop with no statements of the user's, from its INNER loop's. */
pm_loop_role role_around(pm_loop_role inner, bool calls_runtime) {
  const pm_region *region = inner.region;
  if (!region && !(inner.flags & ~PM_LOOP_SYNTHETIC))
    return {nullptr, PM_LOOP_SYNTHETIC};
  bool helper = calls_runtime || !region || !region->parent ||
                (region->chunk && !(inner.flags & PM_LOOP_SYNTHETIC));
  if (helper)
    return {region, inner.flags | PM_LOOP_SYNTHETIC};
  return {region->parent, region->parent->flags};
}

/* Returns the region around the statements of an ordinary loop. */
const pm_region *region_around(const pm_body *body) {
  const gimple *test = pm_loop_test(body);
  const sighting *seen = test ? sighting_of(test) : nullptr;
  return seen ? seen->region : nullptr;
}

} // namespace

void pm_record_regions() {
  if (!flag_openmp && !flag_openmp_simd && !flag_openacc)
    return;
  user_function = pm_function_name(&pm_unit_arena, current_function_decl);
  read_sequence(gimple_body(current_function_decl), {});
  pm_forget_temporaries();
  PM_EACH(region, offloaded) {
    (*region)->mappings.capacity = (*region)->mappings.count;
    PM_EACH(mapping, standalone)
      *PM_PUSH(&pm_unit_arena, (*region)->mappings) = *mapping;
  }
  offloaded.count = standalone.count = 0;
}

const pm_region *pm_construct_of(const gimple *statement) {
  const sighting *seen = outlined_p() ? sighting_of(statement) : nullptr;
  return seen ? seen->construct : nullptr;
}

pm_loop_role pm_role_of(const pm_body *body) {
  if (!sightings.count && !outlined_p() && !cfun->has_simduid_loops)
    return {};
  contents own = {};
  pm_loop_role inner = {};
  PM_EACH(step, body->steps)
    if (!step->inner)
      PM_EACH_STATEMENT(at, step->block)
        survey(gsi_stmt(at), &own);
  if (own.retries && body->loops == 1 && body->steps.count <= 3)
    return {nullptr, PM_LOOP_SYNTHETIC}; /* an atomic update */
  if (!generated_p(body) && !own.calls_runtime)
    return {};
  PM_EACH(step, body->steps) {
    pm_loop_role role = step->inner ? pm_role_of(step->inner) : pm_loop_role();
    if (step->inner && !role.flags) {
      own.works = true;
      own.region = own.region ? own.region : region_around(step->inner);
    } else if (role.flags & ~PM_LOOP_SYNTHETIC) {
      inner = role;
    }
  }
  if (inner.flags && (inner.region || !own.works))
    return role_around(inner, own.calls_runtime);
  if (own.region && !own.calls_runtime)
    return {own.region, own.region->flags};
  if (own.works && !own.calls_runtime)
    return {nullptr, in_lto_p && outlined_p() ? static_cast<uint32_t>(PM_LOOP_PARALLEL) : 0};
  return {nullptr,
          outlined_p() || cfun->has_simduid_loops ? static_cast<uint32_t>(PM_LOOP_SYNTHETIC) : 0};
}

tree pm_scope_of_region(tree scope, const pm_region *region) {
  for (tree call = scope; call; call = pm_caller_scope(call)) {
    uint32_t number = pm_map_get(&sighting_at, pm_locus(BLOCK_SOURCE_LOCATION(call)));
    for (const pm_region *in = number ? sightings.at[number - 1].region : nullptr; in;
         in = in->parent)
      if (in == region)
        return pm_caller_scope(call);
  }
  return scope;
}

const char *pm_outlined_from(const gimple *statement) {
  const sighting *seen = outlined_p() ? sighting_of(statement) : nullptr;
  return seen ? seen->function : nullptr;
}
