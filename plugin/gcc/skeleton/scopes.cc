/* The scopes and lines of statements.  Every block and call has a line, so the last line map is
   kept, where expand_location would search for it again. */
#include "gcc/skeleton/sketcher.h"

#include "gcc/common/names.h"

#include "file-prefix-map.h"

pm_locator::pm_locator(pm_arena *arena, pm_skeleton *skeleton) : arena(arena), skeleton(skeleton) {
  add_scope(pm_function_of(NULL_TREE), 0, line_at(DECL_SOURCE_LOCATION(current_function_decl)));
  in_system_header = map && LINEMAP_SYSP(map);
}

uint32_t pm_locator::line_at(location_t location) {
  location = LOCATION_LOCUS(location);
  if (!map || location < map->start_location || location >= map_end) {
    if (location <= BUILTINS_LOCATION)
      return 0;
    location = LOCATION_LOCUS(
        linemap_resolve_location(line_table, location, LRK_MACRO_EXPANSION_POINT, &map));
    if (!map)
      return 0;
    map_end = map == LINEMAPS_LAST_ORDINARY_MAP(line_table) ? line_table->highest_location + 1
                                                            : map[1].start_location;
  }
  return SOURCE_LINE(map, location);
}

uint32_t pm_locator::line_of(const gimple *statement) {
  uint32_t line = line_at(gimple_location(statement));
  bool foreign = line && LINEMAP_SYSP(map) && !in_system_header;
  uint32_t of_call = line ? spot_of(gimple_block(statement)).line : 0;
  /* GCC does not note all that it inlines, as into a thunk. */
  return of_call ? of_call : foreign ? 0 : line;
}

uint32_t pm_locator::add_scope(tree function, uint32_t parent, uint32_t line) {
  pm_scope &known = functions.at(arena, pm_key(function));
  if (!known.function) {
    const char *file = DECL_SOURCE_FILE(function);
    const char *&mapped = files.at(arena, pm_key(file));
    mapped = mapped ? mapped : file ? remap_debug_filename(file) : "<unknown>";
    known.function = pm_function_name(arena, function);
    known.module = pm_module_of(arena, function);
    known.file = mapped;
    known.start = DECL_SOURCE_LINE(function);
    known.stamp = pm_stamp_of(function);
  }
  pm_scope &made = *PM_PUSH(arena, skeleton->scopes) = known;
  made.parent = parent;
  made.line = line;
  return skeleton->scopes.count - 1;
}

/* Returns the spot within the inlined CALL, which is made at CALLER. */
pm_spot pm_locator::enter(tree call, pm_spot caller) {
  tree function = pm_function_of(call);
  location_t location = BLOCK_SOURCE_LOCATION(call);
  /* GCC splits functions and inlines the parts back.  Their calls have no place of their own. */
  if (function == pm_function_of(pm_caller_scope(call)) &&
      (!pm_located_p(location) || pm_locus(location) == pm_locus(DECL_SOURCE_LOCATION(function))))
    return caller;
  uint32_t line = caller.line ? caller.line : line_at(location);
  if (line_at(DECL_SOURCE_LOCATION(function)) && LINEMAP_SYSP(map))
    return {caller.scope, line};
  return {add_scope(function, caller.scope, line), 0};
}

pm_spot pm_locator::find_spot(tree block) {
  PM_ARRAY(tree) calls = {};
  pm_spot spot = {};
  for (tree call = pm_enclosing_scope(block); call; call = pm_caller_scope(call)) {
    if (const pm_spot *known = spots.find(pm_key(call))) {
      spot = *known;
      break;
    }
    *PM_PUSH(arena, calls) = call;
  }
  while (calls.count--) {
    spot = enter(calls.at[calls.count], spot);
    spots.at(arena, pm_key(calls.at[calls.count])) = spot;
  }
  return spot;
}
