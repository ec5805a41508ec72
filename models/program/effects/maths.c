/* The functions of libm, where their arguments are known. */
#include "program/effects/library.h"

#include <string.h>
#include <strings.h>

static double power_of_two(double x, double exponent) {
  return x * exp2(exponent);
}

/* Those that sizes and time steps are computed with. */
static const struct function {
  const char *name;
  double (*unary)(double), (*binary)(double, double);
} functions[] = {
    {"abs", fabs, NULL},          {"acos", acos, NULL},
    {"asin", asin, NULL},         {"atan", atan, NULL},
    {"cbrt", cbrt, NULL},         {"ceil", ceil, NULL},
    {"copysign", NULL, copysign}, {"cos", cos, NULL},
    {"exp", exp, NULL},           {"exp2", exp2, NULL},
    {"fabs", fabs, NULL},         {"floor", floor, NULL},
    {"fmax", NULL, fmax},         {"fmin", NULL, fmin},
    {"fmod", NULL, fmod},         {"ldexp", NULL, power_of_two},
    {"log", log, NULL},           {"log10", log10, NULL},
    {"log2", log2, NULL},         {"nearbyint", rint, NULL},
    {"pow", NULL, pow},           {"powi", NULL, pow},
    {"rint", rint, NULL},         {"round", round, NULL},
    {"sin", sin, NULL},           {"sqrt", sqrt, NULL},
    {"tan", tan, NULL},           {"trunc", trunc, NULL},
};

/* Finds NAME in any precision, with a whole result as in lround, or as GCC's own .SQRT. */
static const struct function *function_named(const char *name) {
  name += *name == '.';
  if (pm_starts_with(name, "_gfortran_pow_") || pm_starts_with(name, "__powi"))
    name = "pow";
  for (size_t skipped = 0; skipped <= 2 && skipped <= strspn(name, "il"); skipped++)
    for (const struct function *own = functions; own < functions + PM_COUNT_OF(functions); own++) {
      size_t length = strlen(own->name);
      const char *rest = name + skipped + length;
      if (strncasecmp(name + skipped, own->name, length) == 0 &&
          (!*rest || (strchr("fl", *rest) && !rest[1])))
        return own;
    }
  return NULL;
}

bool pm_computable_p(const char *name) {
  return function_named(name);
}

void pm_compute_maths(pm_errand *errand) {
  pm_value x = pm_argument(errand, 0), y = pm_argument(errand, 1), *result = &errand->result;
  const struct function *function =
      pm_known_p(&x) || pm_by_input_p(&x) ? function_named(errand->record->name) : NULL;
  if (!function)
    return;
  y = function->binary ? y : pm_int(0);
  double found = function->binary ? function->binary(pm_plain_number(&x), pm_plain_number(&y))
                                  : function->unary(pm_plain_number(&x));
  pm_type type = errand->call->statement->type;
  *result = !isfinite(found) ? pm_unknown_value(pm_known_p(&x) && pm_known_p(&y) ? PM_IS_DATA : 0)
            : PM_TYPE_KIND(type) != PM_FLOAT
                ? pm_int(pm_wrapped(pm_nearest_whole(trunc(found)), type))
                : pm_real(found);
  result->rough = pm_known_p(result) ? pm_varies(&x) | pm_varies(&y) : 0;
  pm_inherit(errand->c, result, &x);
  pm_inherit(errand->c, result, &y);
}
