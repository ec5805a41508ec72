/* Where in the source a loop is, and in which functions. */
#include "gcc/common/names.h"

#include "langhooks.h"

namespace {

int inline_depth(const gimple *statement) {
  int depth = 0;
  for (tree scope = pm_inlined_scope(statement); scope; scope = pm_caller_scope(scope))
    depth++;
  return depth;
}

/* Keeps in *BEST the statement that is in the outermost function, and first in it. */
void consider(gimple *statement, gimple **best) {
  if (!statement || !pm_located_p(gimple_location(statement)))
    return;
  int order = *best ? inline_depth(statement) - inline_depth(*best) : -1;
  if (order < 0 || (order == 0 && LOCATION_LINE(gimple_location(statement)) <
                                      LOCATION_LINE(gimple_location(*best))))
    *best = statement;
}

const char *file_of(pm_arena *arena, const expanded_location &where) {
  return pm_copy_string(arena, where.file ? where.file : "<unknown>");
}

/* Asking for an assembler name that is not set yet would run the front end's mangler. */
const char *symbol_of(tree function) {
  return DECL_ASSEMBLER_NAME_SET_P(function) ? IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME_RAW(function))
                                             : nullptr;
}

const char *mangled_name(tree function) {
  return pm_starts_with(symbol_of(function), "_Z") ? symbol_of(function) : nullptr;
}

/* Returns the name of SCOPE, a type or a declaration, or NULL. */
const char *scope_name(tree scope) {
  tree name = TYPE_P(scope) ? TYPE_IDENTIFIER(scope) : DECL_NAME(scope);
  return name && !IDENTIFIER_ANON_P(name) ? IDENTIFIER_POINTER(name) : nullptr;
}

/* Returns the class of FUNCTION if that is a constructor or a destructor. */
tree constructed_class(tree function) {
  tree type = TREE_TYPE(DECL_ORIGIN(function));
  bool special =
      DECL_CXX_CONSTRUCTOR_P(DECL_ORIGIN(function)) || DECL_CXX_DESTRUCTOR_P(DECL_ORIGIN(function));
  return special && TREE_CODE(type) == METHOD_TYPE ? TYPE_METHOD_BASETYPE(type) : NULL_TREE;
}

/* Adds the mangled names of SCOPE, a class or a namespace, and of those around it. */
void add_scopes(pm_text *out, tree scope) {
  if (!scope || !(TYPE_P(scope) || TREE_CODE(scope) == NAMESPACE_DECL) ||
      pm_equal(scope_name(scope), "::"))
    return;
  add_scopes(out, TYPE_P(scope) ? TYPE_CONTEXT(scope) : DECL_CONTEXT(scope));
  const char *name = scope_name(scope);
  name = name ? name : TYPE_P(scope) ? "{unnamed}" : "_GLOBAL__N_1";
  pm_text_format(out, "%zu%s", strlen(name), name);
}

/* A constructor or destructor as written has no symbol.  The front end makes copies of it, for a
   whole object and for a base, and lists them after it.  That list is lost by link time; then the
   name is made up from the class, without parameters and template arguments. */
const char *constructor_name(pm_arena *arena, tree function) {
  if (DECL_ORIGIN(current_function_decl) == function && mangled_name(current_function_decl))
    return mangled_name(current_function_decl);
  for (tree copy = DECL_CHAIN(function);
       copy && TREE_CODE(copy) == FUNCTION_DECL && DECL_ABSTRACT_ORIGIN(copy) == function;
       copy = DECL_CHAIN(copy))
    if (mangled_name(copy))
      return mangled_name(copy);
  pm_text scopes = {arena, nullptr, 0, 0};
  add_scopes(&scopes, constructed_class(function));
  return pm_format(arena, "_ZN%s%c1E", pm_text_string(&scopes),
                   DECL_CXX_CONSTRUCTOR_P(function) ? 'C' : 'D');
}

} // namespace

tree pm_enclosing_scope(tree block) {
  for (; block && TREE_CODE(block) == BLOCK; block = BLOCK_SUPERCONTEXT(block))
    if (inlined_function_outer_scope_p(block) && BLOCK_ABSTRACT_ORIGIN(block) &&
        TREE_CODE(BLOCK_ABSTRACT_ORIGIN(block)) == FUNCTION_DECL)
      return block;
  return NULL_TREE;
}

const char *pm_module_of(pm_arena *arena, tree function) {
  for (; function; function = decl_function_context(function)) {
    const char *name = symbol_of(function);
    if (const char *end = pm_starts_with(name, "__") ? strstr(name + 2, "_MOD_") : nullptr)
      return pm_copy_bytes(arena, name + 2, end - name - 2);
  }
  return nullptr;
}

tree pm_inlined_scope(const gimple *statement) {
  return pm_enclosing_scope(gimple_block(statement));
}

tree pm_caller_scope(tree scope) {
  return pm_enclosing_scope(BLOCK_SUPERCONTEXT(scope));
}

tree pm_function_of(tree scope) {
  return DECL_ORIGIN(scope ? BLOCK_ABSTRACT_ORIGIN(scope) : current_function_decl);
}

bool pm_fortran_p() {
  if (!in_lto_p)
    return lang_GNU_Fortran();
  const_tree unit = get_ultimate_context(DECL_ORIGIN(current_function_decl));
  return unit && TREE_CODE(unit) == TRANSLATION_UNIT_DECL &&
         pm_starts_with(TRANSLATION_UNIT_LANGUAGE(unit), "GNU Fortran");
}

const char *pm_member_name(pm_arena *arena, tree function) {
  if (tree type = constructed_class(function))
    return pm_format(arena, "%s%s", DECL_CXX_DESTRUCTOR_P(DECL_ORIGIN(function)) ? "~" : "",
                     scope_name(type) ? scope_name(type) : "{unnamed}");
  if (!pm_starts_with(pm_decl_name(function), "__conv_op "))
    return pm_decl_name(function);
  const char *result = scope_name(TREE_TYPE(TREE_TYPE(function)));
  return pm_format(arena, "operator %s", result ? result : "{unnamed}");
}

const char *pm_function_name(pm_arena *arena, tree function) {
  const char *name = mangled_name(function);
  if (!name)
    name = constructed_class(function) ? constructor_name(arena, function)
                                       : pm_member_name(arena, function);
  if (!name)
    return "<unnamed>";
  size_t length = strcspn(name, ".");
  if (strstr(name, "._omp_fn.") && !pm_starts_with(name, "_Z")) {
    /* An outlined region is named after the symbol, which Fortran decorates. */
    const char *member = pm_starts_with(name, "__") ? strstr(name, "_MOD_") : nullptr;
    name = member ? member + strlen("_MOD_") : name;
    length = strcspn(name, ".");
    length -= !member && pm_fortran_p() && length > 1 && name[length - 1] == '_';
  }
  return pm_copy_bytes(arena, name, length ? length : strlen(name));
}

gimple *pm_loop_test(const pm_body *body) {
  gimple *best = nullptr;
  PM_EACH(e, body->exits)
    if ((*e)->src->loop_father == body->loop)
      consider(gsi_stmt(gsi_last_nondebug_bb((*e)->src)), &best);
  return best;
}

gimple *pm_first_statement(const pm_body *body) {
  gimple *best = nullptr;
  pm_any_statement_p(body, [&](gimple *statement) {
    consider(statement, &best);
    return false;
  });
  return best;
}

location_t pm_find_place(pm_arena *arena, location_t location, tree scope, pm_place *place) {
  if (!pm_located_p(location))
    location = DECL_SOURCE_LOCATION(current_function_decl);
  tree user_scope = scope;
  location_t user_location = location;
  while (user_scope && expand_location(user_location).sysp) {
    user_location = BLOCK_SOURCE_LOCATION(user_scope);
    user_scope = pm_caller_scope(user_scope);
  }
  if (!expand_location(user_location).sysp) {
    scope = user_scope;
    location = user_location;
  }

  expanded_location where = expand_location(location);
  place->file = file_of(arena, where);
  place->line = where.line;
  place->column = where.column;
  place->function = pm_function_name(arena, pm_function_of(scope));
  place->module = pm_module_of(arena, pm_function_of(scope));
  const char *callee = place->function;
  while (scope) {
    where = expand_location(BLOCK_SOURCE_LOCATION(scope));
    scope = pm_caller_scope(scope);
    const char *caller = pm_function_name(arena, pm_function_of(scope));
    if (!pm_equal(caller, callee)) /* GCC splits functions and inlines the parts back */
      *PM_PUSH(arena, place->inlined_into) = {caller, file_of(arena, where),
                                              static_cast<uint32_t>(where.line),
                                              pm_module_of(arena, pm_function_of(scope))};
    callee = caller;
  }
  return LOCATION_LOCUS(location);
}
