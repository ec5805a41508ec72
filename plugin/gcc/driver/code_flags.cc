/* GCC sets its option variables anew for each function, so they show attributes and pragmas too.

   Without -flto the flags are the words of the command line.  With it, that is the link line, while
   each function brings along the state of the options that it was compiled with, and which of them
   were given.  The words are then made up from that state. */
#include "gcc/driver/code_flags.h"

#include "gcc/common/isa.h"
#include "gcc/common/state.h"

#include "flags.h"
#include "opts.h"
#include "toplev.h"

namespace {

/* Options with paths would tie the note to a folder, and those that icecc adds to a host. */
void add_flag(pm_text *flags, const char *flag) {
  static const char *const kept[] = {"-O", "-m", "-f", "-std=", "--param"};
  static const char *const dropped[] = {
      "-fplugin",          "-fdump",           "-fopt-info",  "-fdiagnostics",   "-fltrans",
      "-fresolution",      "-frandom-seed",    "-fsave-opt",  "-fcompare-debug", "-fpreprocessed",
      "-fdirectives-only", "-fpch-preprocess", "--param=ggc-"};
  bool keep = false;
  for (const char *prefix : kept)
    keep |= pm_starts_with(flag, prefix) && !strchr(flag, '/') && !strstr(flag, "-prefix-map=");
  for (const char *prefix : dropped)
    keep &= !pm_starts_with(flag, prefix);
  if (keep) {
    pm_text_separate(flags, " ");
    pm_text_add(flags, flag);
  }
}

bool per_function_p(size_t index) {
  return index < cl_options_count && (cl_options[index].flags & (CL_OPTIMIZATION | CL_TARGET) ||
                                      pm_starts_with(cl_options[index].opt_text, "-O"));
}

const char *switched(pm_arena *arena, const char *flag, bool on) {
  return on ? flag : pm_format(arena, "%.2sno-%s", flag, flag + 2);
}

int64_t value_of(size_t index, gcc_options *options) {
  const cl_option &option = cl_options[index];
  const void *variable = option_flag_var(index, options);
  if (option.var_type == CLVC_ENUM)
    return cl_enums[option.var_enum].get(variable);
  return option.cl_host_wide_int ? *static_cast<const HOST_WIDE_INT *>(variable)
                                 : *static_cast<const int *>(variable);
}

/* Returns the option INDEX as it was given for the current function, or NULL.  Those that take
   strings are not marked as given; the CPU is the one of them that matters. */
const char *given_flag(pm_arena *arena, size_t index) {
  const cl_option &option = cl_options[index];
  if (!option_flag_var(index, &global_options) || option.alias_target != N_OPTS ||
      option.var_type == CLVC_STRING || option.var_type == CLVC_DEFER)
    return nullptr;
  bool masked = option.var_type == CLVC_BIT_SET || option.var_type == CLVC_BIT_CLEAR;
  if (!(value_of(index, &global_options_set) & (masked ? option.var_value : -1)))
    return nullptr;
  int64_t value = value_of(index, &global_options);
  const char *name = nullptr;
  if (option.var_type == CLVC_ENUM) {
    enum_value_to_arg(cl_enums[option.var_enum].values, &name, value, 0);
    return name ? pm_format(arena, "%s%s", option.opt_text, name) : nullptr;
  }
  if (option.flags & CL_JOINED)
    return pm_format(arena, "%s%" PRId64, option.opt_text, value);
  bool on = option_enabled(index, ~0U, &global_options) > 0;
  return on || !(option.cl_reject_negative || option.var_type == CLVC_EQUAL)
             ? switched(arena, option.opt_text, on)
             : nullptr;
}

/* -Ofast, -ffast-math, -ftree-vectorize, -std and the language set options without marking them. */
void add_implied(pm_text *flags) {
  const struct {
    const char *flag;
    bool on, usual;
  } arithmetic[] = {{"-funsafe-math-optimizations", flag_unsafe_math_optimizations != 0, false},
                    {"-fassociative-math", flag_associative_math != 0, false},
                    {"-freciprocal-math", flag_reciprocal_math != 0, false},
                    {"-ffinite-math-only", flag_finite_math_only != 0, false},
                    {"-fmath-errno", flag_errno_math != 0, true},
                    {"-fsigned-zeros", flag_signed_zeros != 0, true},
                    {"-ftrapping-math", flag_trapping_math != 0, true}};
  bool fast = fast_math_flags_set_p(&global_options);
  if (fast)
    add_flag(flags, "-ffast-math");
  for (const auto &each : arithmetic)
    if (!fast && each.on != each.usual)
      add_flag(flags, switched(flags->arena, each.flag, each.on));
  if (flag_fp_contract_mode == FP_CONTRACT_OFF && !global_options_set.x_flag_fp_contract_mode)
    add_flag(flags, "-ffp-contract=off");
  bool unusual = flag_tree_loop_vectorize
                     ? optimize < 3 && flag_vect_cost_model != VECT_COST_MODEL_VERY_CHEAP
                     : optimize >= 2 && !optimize_size;
  if (unusual && !global_options_set.x_flag_tree_loop_vectorize)
    add_flag(flags, switched(flags->arena, "-ftree-loop-vectorize", flag_tree_loop_vectorize));
}

void add_function_flags(pm_text *flags) {
  pm_arena *arena = flags->arena;
  add_flag(flags, optimize_size    ? "-Os"
                  : optimize_debug ? "-Og"
                                   : pm_format(arena, "-O%d", MIN(optimize, 3)));
  const char *target = pm_target_cpu(arena, 1), *tuned = pm_target_cpu(arena, 0);
  if (target)
    add_flag(flags, pm_format(arena, "-march=%s", target));
  if (tuned && !pm_equal(tuned, target))
    add_flag(flags, pm_format(arena, "-mtune=%s", tuned));
  add_implied(flags);
  for (size_t index = 0; index < cl_options_count; index++)
    if (const char *flag = per_function_p(index) ? given_flag(arena, index) : nullptr)
      add_flag(flags, flag);
}

pm_vectoriser vectoriser() {
  if (!flag_tree_loop_vectorize || !flag_tree_loop_optimize || optimize_size)
    return PM_VECTORISES_NOTHING;
  return flag_vect_cost_model == VECT_COST_MODEL_VERY_CHEAP ? PM_VECTORISES_WHOLE
                                                            : PM_VECTORISES_ALL;
}

} // namespace

pm_code_options pm_resolved_options() {
  pm_code_options options = {};
  options.gcc = BUILDING_GCC_MAJOR;
  options.optimises = optimize && !optimize_debug;
  options.vectoriser = options.optimises ? vectoriser() : PM_VECTORISES_NOTHING;
  options.overlap_checks = param_vect_max_version_for_alias_checks;
  if (flag_vect_cost_model == VECT_COST_MODEL_CHEAP)
    options.overlap_checks = options.overlap_checks * 6 / 10;
  options.reorders = flag_associative_math;
  /* The pass that fuses is one of the expensive ones, which -O1 leaves out. */
  options.contracts = flag_fp_contract_mode != FP_CONTRACT_OFF && flag_expensive_optimizations;
  options.sets_errno = flag_errno_math;
  options.ignores_traps = !flag_trapping_math;
  options.finite = flag_finite_math_only;
  options.fast_math = fast_math_flags_set_p(&global_options);
  options.simd = flag_openmp || flag_openmp_simd;
  options.peels = optimize >= 3 || flag_peel_loops || flag_unroll_loops;
  options.unswitches = flag_unswitch_loops;
#ifdef TARGET_AVX
  options.x86_level = TARGET_AVX512VL ? 4 : TARGET_AVX2 ? 3 : TARGET_SSE4_2 ? 2 : 0;
  if (TARGET_AVX)
    options.avx_bytes = GET_MODE_SIZE(targetm.vectorize.preferred_simd_mode(DFmode)).to_constant();
  const char *march = pm_target_cpu(nullptr, 1), *tune = pm_target_cpu(nullptr, 0);
  options.march = pm_equal(march, "x86-64") ? nullptr : march;
  options.tune = pm_equal(tune, "generic") || pm_equal(tune, march) ? nullptr : tune;
#endif
  return options;
}

const char *pm_code_flags(pm_arena *arena) {
  static const char *of_unit;
  if (of_unit)
    return of_unit;
  pm_text flags = {in_lto_p ? arena : &pm_unit_arena, nullptr, 0, 0};
  if (in_lto_p && current_function_decl)
    add_function_flags(&flags);
  for (unsigned i = 0; i < save_decoded_options_count; i++)
    if (!in_lto_p || !per_function_p(save_decoded_options[i].opt_index))
      add_flag(&flags, save_decoded_options[i].orig_option_with_args_text);
  return in_lto_p ? pm_text_string(&flags) : of_unit = pm_text_string(&flags);
}
