#include "workload/given/expression.h"

#include "base/number.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { MAX_NESTING = 32 };

typedef struct parser {
  const char *text, *at;
  pm_lookup *lookup;
  void *context;
  pm_error *error;
  int depth;
} parser;

static bool read_sum(parser *p, double *value);

static bool take(parser *p, char token) {
  p->at += strspn(p->at, " \t");
  bool found = *p->at == token;
  p->at += found && token;
  return found;
}

static bool expected(const parser *p, const char *what) {
  return PM_FAIL(p->error, "expected %s at column %d of '%s'", what, (int)(p->at - p->text) + 1,
                 p->text);
}

static bool read_operand(parser *p, double *value) {
  if (p->depth > MAX_NESTING)
    return expected(p, "less nesting");
  if (take(p, '-') || take(p, '(')) {
    bool negated = p->at[-1] == '-';
    p->depth++;
    bool valid = negated ? read_operand(p, value)
                         : read_sum(p, value) && (take(p, ')') || expected(p, "')'"));
    p->depth--;
    *value = valid && negated ? -*value : *value;
    return valid;
  }
  const char *name = p->at;
  if (!isalpha((unsigned char)*name) && *name != '_') {
    const char *rest = pm_scan_number(p->at, value);
    p->at = rest ? rest : p->at;
    return rest || expected(p, "a number or the name of a size");
  }
  while (isalnum((unsigned char)*p->at) || *p->at == '_' || *p->at == '.')
    p->at++;
  *value = NAN;
  return !p->lookup || p->lookup(p->context, name, (size_t)(p->at - name), value, p->error);
}

static bool read_product(parser *p, double *value) {
  bool valid = read_operand(p, value);
  while (valid && (take(p, '*') || take(p, '/'))) {
    bool divides = p->at[-1] == '/';
    double operand = 1;
    valid = read_operand(p, &operand) &&
            (!divides || operand != 0 || PM_FAIL(p->error, "'%s' divides by zero", p->text));
    *value = valid && divides ? *value / operand : *value * operand;
  }
  return valid;
}

static bool read_sum(parser *p, double *value) {
  bool valid = read_product(p, value);
  while (valid && (take(p, '+') || take(p, '-'))) {
    double sign = p->at[-1] == '-' ? -1 : 1;
    double operand = 0;
    valid = read_product(p, &operand);
    *value += sign * operand;
  }
  return valid;
}

bool pm_evaluate(const char *text, pm_lookup *lookup, void *context, double *value,
                 pm_error *error) {
  parser p = {text, text, lookup, context, error, 0};
  *value = NAN;
  return read_sum(&p, value) && (take(&p, '\0') || expected(&p, "an operator"));
}
