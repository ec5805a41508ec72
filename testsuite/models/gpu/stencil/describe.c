/* Prints, for each nest of a binary, the stencil that it is or why it is none.  After the
   description come the arrays, each as NAME:ROLE:LOADED_OFFSETS. */
#include "tool/binary/binary.h"
#include "tool/common/tool.h"

#include "gpu/stencil/shapes.h"
#include "gpu/stencil/stencil.h"

#include <stdio.h>

void pm_report(const char *format, ...) {
  fprintf(stderr, "%s\n", format);
}

static const char *role_of(const pm_stencil_array *array) {
  if (array->field)
    return array->live ? "field" : "scratch";
  return array->per_step ? "per-step" : "coefficient";
}

static void describe(pm_arena *arena, const pm_nest *nest) {
  const char *why;
  pm_equalities equalities = {0};
  pm_study study = {.arena = arena, .nest = nest};
  const pm_stencil *stencil = pm_find_stencil(
      pm_values_of(arena, pm_estimate_of(pm_study_as_stencil(&study, 0, &equalities))), 0, &why);
  if (!stencil) {
    printf("no: %s\n", why);
    return;
  }
  printf("%s;", pm_describe_stencil(arena, stencil));
  PM_EACH(array, stencil->arrays)
    printf(" %s:%s:%u", array->name, role_of(array), array->offsets.count);
  if (stencil->no_ghost_zones && stencil->form != PM_STENCIL_SINGLE)
    printf("; depth 1: %s", stencil->no_ghost_zones);
  PM_EACH(pair, equalities)
    printf("; %s = %s", pair->other, pair->name);
  printf("\n");
}

int main(int argc, char **argv) {
  pm_arena arena = {0};
  pm_binaries binaries = {.arena = &arena};
  for (int i = 1; i < argc; i++)
    pm_read_binary(&binaries, argv[i]);
  PM_EACH(stored, binaries.functions)
    PM_EACH(nest, stored->record.facts.nests)
      if (!nest->skipped) {
        printf("%s: ", stored->record.symbol);
        describe(&arena, nest);
      }
  pm_arena_release(&arena);
  return binaries.damaged;
}
