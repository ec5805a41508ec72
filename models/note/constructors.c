/* A place has "__ct " or "__dt ", and a call has a name like "Grid::__dt_comp ".  The outermost
   function of a place is the one whose symbol the record has.  Of one that was inlined, nothing
   tells the class. */
#include "note/constructors.h"

#include <string.h>

static const char *unknown_class_name(const char *name) {
  return pm_equal(name, "__ct ")   ? "(constructor)"
         : pm_equal(name, "__dt ") ? "(destructor)"
                                   : NULL;
}

static void name_frame(const char **name, const char *symbol) {
  const char *vague = unknown_class_name(*name);
  if (vague)
    *name = symbol ? symbol : vague;
}

static void name_place(pm_place *place, const char *symbol) {
  uint32_t outside = place->inlined_into.count;
  name_frame(&place->function, outside ? NULL : symbol);
  PM_EACH(frame, place->inlined_into)
    name_frame(&frame->function, --outside ? NULL : symbol);
}

/* Mends the callee that *TEXT is, or has among its words. */
static void name_callee(pm_arena *arena, const char **text) {
  const char *inner = *text ? strstr(*text, "::__") : NULL;
  if (!inner)
    return;
  bool destroys = pm_starts_with(inner, "::__dt_");
  const char *end = destroys || pm_starts_with(inner, "::__ct_") ? strchr(inner, ' ') : NULL;
  if (!end)
    return;
  const char *scope = inner;
  while (scope > *text && scope[-1] != ' ')
    scope--;
  *text = pm_format(arena, "%.*s::%s%.*s%s", (int)(inner - *text), *text, destroys ? "~" : "",
                    (int)(inner - scope), scope, end + 1);
}

void pm_name_constructors(pm_arena *arena, pm_record *record) {
  const char *symbol = pm_starts_with(record->symbol, "_Z")
                           ? pm_copy_bytes(arena, record->symbol, strcspn(record->symbol, "."))
                           : NULL;
  PM_EACH(prediction, record->predictions) {
    name_place(&prediction->place, symbol);
    name_callee(arena, &prediction->reason);
  }
  PM_EACH(nest, record->facts.nests)
    PM_EACH(loop, nest->loops)
      name_place(&loop->place, symbol);
  PM_EACH(form, record->facts.forms)
    name_callee(arena, &form->callee);
  name_callee(arena, &record->facts.name);
}
