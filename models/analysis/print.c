/* Polynomials as text. */
#include "analysis/poly.h"

#include "base/number.h"

#include <math.h>

const char *const pm_infix[PM_OP_COUNT] = {
    [PM_OP_ADD] = "+", [PM_OP_MUL] = "*", [PM_OP_DIV] = "/",  [PM_OP_MOD] = "%",  [PM_OP_AND] = "&",
    [PM_OP_OR] = "|",  [PM_OP_XOR] = "^", [PM_OP_SHL] = "<<", [PM_OP_SHR] = ">>", [PM_OP_LT] = "<",
    [PM_OP_LE] = "<=", [PM_OP_EQ] = "==", [PM_OP_NE] = "!="};

static void print_operand(const pm_algebra *algebra, const pm_poly *poly, pm_text *text) {
  bool simple = pm_poly_as_atom(poly) || pm_number_p(poly);
  pm_text_add(text, simple ? "" : "(");
  pm_poly_print(algebra, poly, text);
  pm_text_add(text, simple ? "" : ")");
}

static void print_function(const pm_algebra *algebra, const pm_atom *atom, pm_text *text) {
  if (pm_infix[atom->op]) {
    pm_text_add(text, "(");
    print_operand(algebra, atom->operands[0], text);
    pm_text_format(text, " %s ", pm_infix[atom->op]);
    print_operand(algebra, atom->operands[1], text);
  } else {
    pm_text_format(text, "%s(", pm_op_names[atom->op]);
    for (int i = 0; i < 3 && atom->operands[i]; i++) {
      pm_text_add(text, i ? ", " : "");
      pm_poly_print(algebra, atom->operands[i], text);
    }
  }
  pm_text_add(text, ")");
}

/* Writes the factors of TERM: the symbols, and then the counters. */
static void print_factors(const pm_algebra *algebra, const pm_term *term, pm_text *text) {
  const char *separator = "";
  for (int counters = 0; counters <= 1; counters++)
    for (int i = PM_MAX_DEGREE - 1; i >= 0; i--) {
      const pm_atom *atom = &algebra->atoms.at[term->atoms[i]];
      if (!term->atoms[i] || (atom->kind == PM_ATOM_COUNTER) != counters)
        continue;
      pm_text_add(text, separator);
      separator = "*";
      if (atom->kind == PM_ATOM_FUNCTION)
        print_function(algebra, atom, text);
      else if (counters)
        pm_text_format(text, "I%u", atom->level);
      else
        pm_text_add(text, atom->name && (atom->kind == PM_ATOM_SYMBOL || !atom->pointer)
                              ? atom->name
                              : "?");
    }
}

void pm_poly_print(const pm_algebra *algebra, const pm_poly *poly, pm_text *text) {
  bool first = true;
  if (!poly->count)
    pm_text_add(text, "0");
  for (int negative = 0; negative <= 1; negative++)
    for (uint32_t t = 0; t < poly->count; t++) {
      const pm_term *term = &poly->terms[t];
      double size = fabs(term->coefficient);
      if ((term->coefficient < 0) != negative)
        continue;
      if (first)
        pm_text_add(text, negative ? "-" : "");
      else
        pm_text_add(text, negative ? " - " : " + ");
      first = false;
      if (size != 1 || !term->atoms[0])
        pm_text_format(text, "%s%s", pm_show_number(text->arena, size), term->atoms[0] ? "*" : "");
      print_factors(algebra, term, text);
    }
}
