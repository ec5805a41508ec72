/* #pragma perfmodel size(NAME=VALUE, ...) and #pragma perfmodel ignore, in C and C++.  Pragmas
   leave nothing on the trees, where it could change the code.  A size joins the plugin's inputs,
   scoped by its function and line, and an `ignore` is kept by its place.  At link time those of all
   units are at hand, and each function takes the ones from the files that its loops are in.

   Only the C and C++ compilers have these functions, or raise the event; references to GCC are
   weak. */
#include "gcc/driver/driver.h"

#include "gcc/common/options.h"
#include "gcc/common/state.h"

#include "c-family/c-pragma.h"
#include "langhooks.h"
#include "real.h"

extern "C" {
#include "workload/sizes/sizes.h"
}

namespace {

/* Each is named ignore@FILE:LINE, and matched as a size would be. */
pm_size_inputs silencers;

/* Returns the name by which sizes know the function being parsed; NULL outside one.  A lambda goes
   by the function around it, and an operator or constructor by its class. */
const char *scope_name() {
  tree decl = current_function_decl;
  while (decl && decl_function_context(decl))
    decl = decl_function_context(decl);
  const char *name = decl && DECL_NAME(decl) ? IDENTIFIER_POINTER(DECL_NAME(decl)) : nullptr;
  bool plain = name && !name[strcspn(name, " ()[]<>=+-*/%&|^!~,")];
  tree owner = name && !plain ? DECL_CONTEXT(decl) : NULL_TREE;
  if (owner && TYPE_P(owner) && TYPE_IDENTIFIER(owner))
    return pm_copy_string(&pm_unit_arena, IDENTIFIER_POINTER(TYPE_IDENTIFIER(owner)));
  return plain ? pm_copy_string(&pm_unit_arena, name) : nullptr;
}

const char *spelling_of(cpp_ttype type, tree value) {
  static const struct {
    cpp_ttype type;
    const char *text;
  } operators[] = {{CPP_EQ, "="},    {CPP_PLUS, "+"},       {CPP_MINUS, "-"},
                   {CPP_MULT, "*"},  {CPP_DIV, "/"},        {CPP_DOT, "."},
                   {CPP_DEREF, "."}, {CPP_OPEN_PAREN, "("}, {CPP_CLOSE_PAREN, ")"}};
  for (const auto &each : operators)
    if (each.type == type)
      return each.text;
  if (type == CPP_NAME)
    return IDENTIFIER_POINTER(value);
  if (type == CPP_STRING && TREE_CODE(value) == STRING_CST)
    return TREE_STRING_POINTER(value);
  if (type == CPP_NUMBER && tree_fits_shwi_p(value))
    return pm_format(&pm_unit_arena, "%" PRId64, static_cast<int64_t>(tree_to_shwi(value)));
  if (type != CPP_NUMBER || TREE_CODE(value) != REAL_CST)
    return nullptr;
  char digits[64];
  real_to_decimal(digits, TREE_REAL_CST_PTR(value), sizeof digits, 15, 1);
  return pm_copy_string(&pm_unit_arena, digits);
}

bool add_size(const pm_pragma &pragma, pm_arena *arena, pm_error *problem) {
  pm_size_inputs &sizes = pm_options.inputs.sizes;
  pm_size_inputs one = {};
  if (!pm_add_size_input(arena, &one, pragma.size, problem))
    return false;
  one.at->line = pragma.line;
  one.at->function = one.at->function ? one.at->function : pragma.function;
  *PM_PUSH(&pm_unit_arena, sizes) = *one.at;
  if (pm_check_sizes(arena, &sizes, problem))
    return true;
  sizes.count--;
  return false;
}

void add_silencer(const pm_pragma &pragma, pm_arena *arena) {
  pm_size_input *silencer = PM_PUSH(&pm_unit_arena, silencers);
  silencer->symbol = pm_format(arena, "ignore@%s:%u", pragma.file, pragma.line);
  silencer->function = pragma.function;
}

/* Records the pragma at LOCATION that gives SIZE, or else silences a loop. */
const pm_pragma &record_pragma(const char *size, location_t location) {
  expanded_location place = expand_location(location);
  return *PM_PUSH(&pm_unit_arena, pm_pragmas) = {
             size, scope_name(), pm_copy_string(&pm_unit_arena, place.file ? place.file : ""),
             main_input_filename, static_cast<uint32_t>(MAX(1, place.line))};
}

bool read_sizes(location_t location, pm_error *problem) {
  static const char usage[] = "expected (NAME=VALUE, ...)";
  tree value;
  if (pragma_lex(&value) != CPP_OPEN_PAREN)
    return PM_FAIL(problem, "%s", usage);
  pm_text text = {&pm_unit_arena, nullptr, 0, 0};
  cpp_ttype before = CPP_EOF;
  for (int depth = 1; depth > 0;) {
    cpp_ttype type = pragma_lex(&value);
    depth += (type == CPP_OPEN_PAREN) - (type == CPP_CLOSE_PAREN);
    if (depth == 0 || (type == CPP_COMMA && depth == 1)) {
      if (!add_size(record_pragma(pm_text_string(&text), location), &pm_unit_arena, problem))
        return false;
      text = {&pm_unit_arena, nullptr, 0, 0};
    } else if (const char *spelling = spelling_of(type, value)) {
      bool words =
          (type == CPP_NAME || type == CPP_NUMBER) && (before == CPP_NAME || before == CPP_NUMBER);
      pm_text_format(&text, "%s%s", words ? " " : "", spelling);
    } else {
      return PM_FAIL(problem, "%s", usage);
    }
    before = type;
  }
  return pragma_lex(&value) == CPP_EOF || PM_FAIL(problem, "expected nothing after ')'");
}

void handle_size(cpp_reader *) {
  location_t location = input_location;
  pm_error problem;
  if (!read_sizes(location, &problem))
    error_at(location, "%<#pragma perfmodel size%>: %s", problem.message);
}

void handle_ignore(cpp_reader *) {
  location_t location = input_location;
  tree value;
  if (pragma_lex(&value) != CPP_EOF)
    error_at(location, "%<#pragma perfmodel ignore%>: expected nothing after it");
  else if (!current_function_decl)
    error_at(location, "%<#pragma perfmodel ignore%>: expected it before a loop, in a function");
  else
    add_silencer(record_pragma(nullptr, location), &pm_unit_arena);
}

/* ---- At link time ---- */

/* Takes up the pragmas that reach FUNCTION of FILE: if SCOPED those in functions, else the others,
   which must not reach the loops of other units that were inlined beside it.  TAKEN holds those so
   far, since each unit that includes a header brings its pragmas. */
void take_pragmas(const char *function, const char *file, bool scoped, pm_map *taken) {
  uint64_t place = pm_hash_mix(pm_hash_mix(pm_hash_string(function), pm_hash_string(file)), scoped);
  if (pm_map_get(taken, place))
    return;
  pm_map_set(&pm_state.arena, taken, place, 1);
  PM_EACH(carried, pm_pragmas) {
    pm_pragma pragma = *carried;
    if ((pragma.function != nullptr) != scoped ||
        !(pm_equal(pragma.file, file) || (!scoped && pm_equal(pragma.main_file, file))))
      continue;
    pragma.function = scoped ? pragma.function : function;
    uint64_t key = pragma.line;
    for (const char *text : {pragma.size ? pragma.size : "", pragma.function, pragma.file})
      key = pm_hash_mix(key, pm_hash_string(text));
    if (pm_map_get(taken, key))
      continue;
    pm_map_set(&pm_state.arena, taken, key, 1);
    pm_error problem;
    if (!pragma.size)
      add_silencer(pragma, &pm_state.arena);
    else if (!add_size(pragma, &pm_state.arena, &problem))
      inform(UNKNOWN_LOCATION, "perfmodel: %s:%u: the pragma is ignored at link time: %s",
             pragma.file, pragma.line, problem.message);
  }
}

/* Those in functions come last, and so override the others. */
void take_carried_pragmas() {
  static const uint32_t given_sizes = pm_options.inputs.sizes.count;
  pm_options.inputs.sizes.count = given_sizes;
  silencers.count = 0;
  pm_map taken = {};
  for (bool scoped : {false, true})
    PM_EACH(source, pm_state.sources) {
      const pm_place &place = pm_facts_of(*source).place;
      take_pragmas(place.function, place.file, scoped, &taken);
      PM_EACH(frame, place.inlined_into)
        take_pragmas(frame->function, frame->file, scoped, &taken);
    }
}

/* ---- Silencing ---- */

/* Returns the line of the first loop below PRAGMA, or 0. */
uint32_t line_of_loop_below(const pm_size_input *pragma) {
  uint32_t first = 0;
  PM_EACH(source, pm_state.sources) {
    const pm_loop &loop = pm_facts_of(*source);
    if (loop.place.line >= pm_input_line(pragma) && (!first || loop.place.line < first) &&
        pm_input_names_file_p(pragma, &loop))
      first = loop.place.line;
  }
  return first;
}

} // namespace

void pm_register_pragmas(void *, void *) {
  if (!pm_c_pragmas_are_safe && !lang_GNU_CXX())
    return;
  /* There GCC drops the line of a pragma that it knows, which would change __LINE__. */
  if (flag_preprocess_only && cpp_get_options(parse_in)->directives_only)
    return;
  c_register_pragma_with_expansion("perfmodel", "size", handle_size);
  c_register_pragma_with_expansion("perfmodel", "ignore", handle_ignore);
}

void pm_apply_pragmas() {
  if (in_lto_p && pm_pragmas.count)
    take_carried_pragmas();
  PM_EACH(pragma, silencers) {
    uint32_t line = line_of_loop_below(pragma);
    PM_EACH(source, pm_state.sources) {
      pm_loop &loop = pm_facts_of(*source);
      bool named = line && loop.place.line == line && pm_input_names_file_p(pragma, &loop);
      bool within = source->parent &&
                    pm_facts_of(pm_state.sources.at[source->parent - 1]).flags & PM_LOOP_IGNORED;
      loop.flags |= named || within ? PM_LOOP_IGNORED : 0;
    }
  }
}
