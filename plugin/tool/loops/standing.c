#include "tool/loops/standing.h"

void pm_put_standing(pm_json *out, bool keyed, const pm_standing *known) {
  pm_standing standing = known ? *known : (pm_standing){0};
  pm_json *part;
  if ((part = pm_put_object_if(out, keyed ? "scalar" : NULL, standing.scalar.id))) {
    pm_put_string(part, "id", standing.scalar.id);
    pm_put_string(part, "text", standing.scalar.text);
    pm_put_string(part, "gcc", standing.scalar.gcc);
  }
  if ((part = pm_put_object_if(out, keyed ? "limit" : NULL, standing.limit.id))) {
    pm_put_string(part, "id", standing.limit.id);
    pm_put_number(part, "share", standing.limit.share);
    pm_put_string(part, "text", standing.limit.text);
  }
  pm_put_string(out, keyed ? "advice_untried" : NULL, standing.untried);
}
