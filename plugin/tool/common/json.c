#include "tool/common/json.h"

#include <math.h>
#include <stdlib.h>

json_t *pm_json_string(const char *text) {
  json_t *string = text ? json_string(text) : json_null();
  pm_arena scratch = {0};
  string = string || !text ? string : json_string(pm_as_utf8(&scratch, text));
  pm_arena_release(&scratch);
  return string;
}

json_t *pm_json_number(double value) {
  if (!isfinite(value))
    return json_null();
  return fabs(value) < 0x1p53 && value == floor(value) ? json_integer((json_int_t)value)
                                                       : json_real(value);
}

void pm_json_begin(const char *key) {
  printf("{\"format\": %d, \"%s\": [", PM_JSON_FORMAT, key);
}

void pm_json_item(json_t *item, bool first) {
  char *text = json_dumps(item, JSON_REAL_PRECISION(12));
  printf("%s\n%s", first ? "" : ",", text ? text : "null");
  free(text);
  json_decref(item);
}

void pm_json_end(void) {
  puts("\n]}");
}
