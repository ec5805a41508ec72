/* Polynomials as expressions, and addresses as subscripts.

   GCC turns a[j * n + i - 1] into a + ((size_t)(j * n + i) * 4 + -4).  Arithmetic in 64 bits is a
   ring, so that part can be multiplied out exactly, with whatever else it is made of as atoms.
   Dividing by the size of an element gives the subscript back. */
#include "codegen/routine/writer.h"

#include <math.h>

enum { MAX_DENOMINATOR = 64, MAX_FORM_DEPTH = 64 };

const pm_poly *pm_word(pm_routine *routine, const char *text) {
  const pm_poly *word =
      pm_poly_shared(routine->algebra, pm_hash_string(text), &(pm_atom){.name = text});
  if (!word->varies) /* else the atoms have run out */
    pm_map_add(routine->arena, &routine->words, pm_poly_as_atom(word));
  return word;
}

const char *pm_enclosed(pm_arena *arena, pm_pattern pattern, pm_strength strength) {
  return pattern.text && pattern.strength < strength ? pm_format(arena, "(%s)", pattern.text)
                                                     : pattern.text;
}

static const pm_poly *counter_of(pm_algebra *algebra, pm_atom atom, const void *writer) {
  (void)algebra;
  return atom.kind == PM_ATOM_COUNTER ? ((const pm_writer *)writer)->counters[atom.level] : NULL;
}

static pm_atom opposite(pm_atom comparison) {
  static const pm_op opposites[] = {PM_OP_LE, PM_OP_LT, PM_OP_NE, PM_OP_EQ};
  bool ordered = comparison.op <= PM_OP_LE;
  return (pm_atom){.op = opposites[comparison.op - PM_OP_LT],
                   .operands = {comparison.operands[ordered], comparison.operands[!ordered]}};
}

static const char *function_text(pm_writer *writer, pm_atom atom) {
  pm_arena *arena = writer->arena;
  bool compares = atom.op >= PM_OP_LT && atom.op <= PM_OP_NE;
  pm_atom inner = writer->routine->algebra->atoms.at[pm_poly_as_atom(atom.operands[0])];
  if ((atom.op == PM_OP_EQ || atom.op == PM_OP_NE) && !atom.operands[1]->count &&
      inner.kind == PM_ATOM_FUNCTION && inner.op >= PM_OP_LT && inner.op <= PM_OP_NE)
    return function_text(writer, atom.op == PM_OP_NE ? inner : opposite(inner));
  const char *parts[3] = {0};
  for (int i = 0; i < 3 && atom.operands[i]; i++) {
    parts[i] = pm_enclosed(arena, pm_formula(writer, atom.operands[i]),
                           pm_infix[atom.op] && !compares ? PM_BINDS_PREFIX : PM_BINDS_SUM);
    if (!parts[i])
      return NULL;
  }
  /* A formula is worked out also where the source would not have come to it. */
  if ((atom.op == PM_OP_DIV || atom.op == PM_OP_MOD) && parts[1] && !pm_number_p(atom.operands[1]))
    return pm_format(arena, "(%s == 0 ? 0 : %s %s %s)", parts[1], parts[0], pm_infix[atom.op],
                     parts[1]);
  if (pm_infix[atom.op])
    return pm_format(arena, "(%s%s %s %s)", atom.op == PM_OP_SHL ? "(long long)" : "", parts[0],
                     pm_infix[atom.op], parts[1]);
  if (atom.op == PM_OP_SELECT)
    return pm_format(arena, "((%s) != 0 ? %s : %s)", parts[0], parts[1], parts[2]);
  if (atom.op == PM_OP_ABS)
    return pm_format(arena, "greatest_of(%s, -(%s))", parts[0], parts[0]);
  if (atom.op == PM_OP_MIN || atom.op == PM_OP_MAX)
    return pm_format(arena, "%s_of(%s, %s)", atom.op == PM_OP_MIN ? "least" : "greatest", parts[0],
                     parts[1]);
  return NULL;
}

/* Returns the text of the atom INDEX.  If it is a narrow value of the source's, WIDEN casts it. */
static const char *atom_text(pm_writer *writer, uint32_t index, bool widen, pm_strength strength) {
  pm_routine *routine = writer->routine;
  pm_atom atom = routine->algebra->atoms.at[index];
  pm_ref leaf = pm_map_get(&routine->leaves, index);
  if (leaf) {
    pm_type type = pm_node_of(routine, leaf)->type;
    if (PM_TYPE_KIND(type) == PM_POINTER)
      return NULL;
    widen = type != PM_TYPE(PM_INT, 8) && (widen || PM_TYPE_KIND(type) == PM_UINT);
    return pm_format(writer->arena, "%s@%u%c", widen ? "(long long)" : "", leaf,
                     widen ? PM_BINDS_PREFIX : strength);
  }
  if (pm_map_get(&routine->words, index))
    return atom.name;
  if (atom.kind == PM_ATOM_COUNTER)
    return pm_format(writer->arena, "$k%u", atom.level);
  return atom.kind == PM_ATOM_FUNCTION ? function_text(writer, atom) : NULL;
}

/* Whether the atom INDEX is sure to be a 64-bit value. */
static bool wide_p(const pm_writer *writer, uint32_t index) {
  pm_ref leaf = pm_map_get(&writer->routine->leaves, index);
  return leaf ? PM_TYPE_BYTES(pm_node_of(writer->routine, leaf)->type) == 8
              : writer->routine->algebra->atoms.at[index].kind != PM_ATOM_FUNCTION;
}

/* Adds TERM without its sign.  WIDEN asks for 64 bits even if it has one factor. */
static bool add_term(pm_writer *writer, pm_text *text, const pm_term *term, bool widen,
                     pm_strength strength) {
  double size = fabs(term->coefficient);
  bool product = term->atoms[1] || size != 1;
  if (size != 1 || !term->atoms[0])
    pm_text_format(text, "%.0f%s", size,
                   !term->atoms[0]                  ? ""
                   : wide_p(writer, term->atoms[0]) ? " * "
                                                    : "LL * ");
  widen = size == 1 && (widen || product) && !(term->atoms[1] && wide_p(writer, term->atoms[1]));
  for (int i = 0; i < PM_MAX_DEGREE && term->atoms[i]; i++) {
    const char *factor =
        atom_text(writer, term->atoms[i], widen && !i, product ? PM_BINDS_PREFIX : strength);
    if (!factor)
      return false;
    pm_text_format(text, "%s%s", i ? " * " : "", factor);
  }
  return true;
}

static pm_pattern whole_formula(pm_writer *writer, const pm_poly *poly) {
  pm_text text = {.arena = writer->arena};
  uint32_t moving = 0;
  for (uint32_t t = 0; t < poly->count; t++)
    moving += poly->terms[t].atoms[0] != 0;
  /* First what is added, then what is taken away, then the constant. */
  for (int round = 0; round < 3; round++)
    for (uint32_t t = 0; t < poly->count; t++) {
      const pm_term *term = &poly->terms[t];
      bool negative = term->coefficient < 0;
      bool first = !text.size;
      if (round != (term->atoms[0] ? negative : 2))
        continue;
      pm_text_add(&text, first ? (negative ? "-" : "") : negative ? " - " : " + ");
      if (!add_term(writer, &text, term, first && (moving > 1 || !writer->cuda),
                    !first     ? PM_BINDS_PRODUCT
                    : negative ? PM_BINDS_WHOLE
                               : PM_BINDS_SUM))
        return (pm_pattern){0};
    }
  bool plain = poly->count == 1 && poly->terms[0].coefficient > 0 &&
               (!moving || (pm_poly_as_atom(poly) &&
                            !pm_map_get(&writer->routine->leaves, pm_poly_as_atom(poly))));
  return (pm_pattern){poly->count ? text.bytes : "0",
                      plain || !poly->count ? PM_BINDS_WHOLE : PM_BINDS_SUM};
}

pm_pattern pm_formula(pm_writer *writer, const pm_poly *poly) {
  if (!poly)
    return (pm_pattern){0};
  poly = pm_poly_replace(writer->routine->algebra, poly, counter_of, writer);
  for (int denominator = 1; denominator <= MAX_DENOMINATOR; denominator *= 2) {
    if (!pm_whole_p(poly, denominator))
      continue;
    pm_pattern sum =
        whole_formula(writer, pm_poly_scale(writer->routine->algebra, poly, denominator));
    if (denominator == 1 || !sum.text)
      return sum;
    return (pm_pattern){pm_format(writer->arena, "(%s) / %d", sum.text, denominator),
                        PM_BINDS_PRODUCT};
  }
  return (pm_pattern){0};
}

const char *pm_formula_text(pm_writer *writer, const pm_poly *poly) {
  const char *text = pm_formula(writer, poly).text;
  if (!text)
    (void)PM_REFUSE(writer->routine, "a bound or subscript does not follow from its parameters");
  return text ? text : "0";
}

static const pm_poly *leaf_of(pm_routine *routine, pm_ref ref) {
  const pm_poly *leaf =
      pm_poly_shared(routine->algebra, pm_hash_mix(pm_hash_string("@"), ref),
                     &(pm_atom){.pointer = pm_kind_of(routine, ref) == PM_POINTER});
  if (!leaf->varies) /* else the atoms have run out */
    pm_map_set(routine->arena, &routine->leaves, pm_poly_as_atom(leaf), ref);
  return leaf;
}

static const pm_poly *exact_form(pm_routine *routine, pm_ref ref, int loop, int depth);

/* Returns NODE in terms of its operands' forms, or NULL if it is no operation of the ring. */
static const pm_poly *ring_form(pm_routine *routine, const pm_node *node, int loop, int depth) {
  pm_algebra *algebra = routine->algebra;
  const pm_node *right = pm_node_of(routine, node->b);
  bool sum = node->op == PM_OP_ADD || node->op == PM_OP_SUB;
  bool exact_quotient = node->op == PM_OP_DIV && node->flags & PM_NODE_EXACT &&
                        right->op == PM_OP_CONST && right->value > 0;
  bool pointer = PM_TYPE_KIND(node->type) == PM_POINTER;
  if ((!sum && !exact_quotient && node->op != PM_OP_MUL && node->op != PM_OP_INDEX &&
       node->op != PM_OP_CONVERT && node->op != PM_OP_NEG) ||
      !pm_integral_p(pm_node_of(routine, node->a)) ||
      pointer != (pm_kind_of(routine, node->a) == PM_POINTER))
    return NULL;
  const pm_poly *a = exact_form(routine, node->a, loop, depth);
  if (node->op == PM_OP_CONVERT || node->op == PM_OP_NEG)
    return pm_poly_scale(algebra, a, node->op == PM_OP_NEG ? -1 : 1);
  if (exact_quotient)
    return pm_whole_p(a, 1.0 / (double)right->value)
               ? pm_poly_scale(algebra, a, 1.0 / (double)right->value)
               : NULL;
  const pm_poly *b = exact_form(routine, node->b, loop, depth);
  if (node->op == PM_OP_INDEX)
    return pm_poly_add(algebra, a, 1,
                       pm_poly_multiply(algebra, b, exact_form(routine, node->c, loop, depth)));
  return sum ? pm_poly_add(algebra, a, node->op == PM_OP_ADD ? 1 : -1, b)
             : pm_poly_multiply(algebra, a, b);
}

/* Returns REF, for a user in LOOP, as a polynomial whose atoms are nodes. */
static const pm_poly *exact_form(pm_routine *routine, pm_ref ref, int loop, int depth) {
  const pm_node *node = pm_node_of(routine, ref);
  int home = pm_loop_of(routine->analysis, ref);
  bool wide = PM_TYPE_BYTES(node->type) == 8;
  if (node->op == PM_OP_CONST && PM_TYPE_KIND(node->type) != PM_POINTER &&
      (wide || node->value >= 0 || PM_TYPE_KIND(node->type) == PM_INT) &&
      fabs((double)node->value) < 0x1p40)
    return pm_poly_constant(routine->algebra, (double)node->value);
  if (!wide || !pm_within_p(routine->analysis, loop, home) || depth > MAX_FORM_DEPTH)
    return leaf_of(routine, ref);
  if (!routine->offsets[ref]) {
    const pm_poly *form = ring_form(routine, node, home, depth + 1);
    routine->offsets[ref] = form && pm_whole_p(form, 1) ? form : leaf_of(routine, ref);
  }
  return routine->offsets[ref];
}

/* Returns the pattern of BASE plus BYTES, of the type of POINTER. */
static pm_pattern offset_pointer(pm_writer *writer, pm_ref base, pm_ref pointer,
                                 const pm_poly *bytes) {
  pm_routine *routine = writer->routine;
  double size = fmax(1, PM_TYPE_BYTES(pm_family_at(routine, pointer)->element));
  bool elements = pm_whole_p(bytes, 1 / size);
  pm_pattern offset =
      pm_formula(writer, pm_poly_scale(routine->algebra, bytes, elements ? 1 / size : 1));
  const char *text = pm_enclosed(writer->arena, offset, PM_BINDS_PRODUCT);
  if (!bytes->count)
    return (pm_pattern){pm_format(writer->arena, "@%uf", base), PM_BINDS_PREFIX};
  if (!text)
    return (pm_pattern){0};
  if (elements)
    return (pm_pattern){pm_format(writer->arena, "@%ud + %s", base, text), PM_BINDS_SUM};
  return (pm_pattern){pm_format(writer->arena, "(%s)((char *)@%uf + %s)",
                                pm_declared_type(writer, pointer), base, text),
                      PM_BINDS_PREFIX};
}

/* Splits the pointer REF into the node that is returned and *BYTES. */
static pm_ref split_pointer(pm_writer *writer, pm_ref ref, int loop, const pm_poly **bytes) {
  pm_routine *routine = writer->routine;
  const pm_poly *form = exact_form(routine, ref, loop, 0);
  uint32_t base = pm_poly_base(routine->algebra, form);
  *bytes = pm_poly_add(routine->algebra, form, -1, pm_poly_of_atom(routine->algebra, base));
  return pm_map_get(&routine->leaves, base);
}

pm_pattern pm_pointer_sum(pm_writer *writer, pm_ref ref) {
  const pm_poly *bytes;
  pm_ref base = split_pointer(writer, ref, pm_loop_of(writer->routine->analysis, ref), &bytes);
  return base && base != ref ? offset_pointer(writer, base, ref, bytes) : (pm_pattern){0};
}

pm_pattern pm_value_formula(pm_writer *writer, pm_ref ref, int loop) {
  pm_routine *routine = writer->routine;
  pm_values *values = routine->values;
  if (!pm_integral_p(pm_node_of(routine, ref)))
    return (pm_pattern){0};
  const pm_poly *value = pm_value_in(values, ref, loop);
  if (pm_kind_of(routine, ref) == PM_POINTER) {
    pm_ref root = pm_pointer_root(routine->analysis, ref);
    if (root == ref || !pm_within_p(routine->analysis, loop, pm_loop_of(routine->analysis, root)))
      return (pm_pattern){0};
    return offset_pointer(
        writer, root, ref,
        pm_poly_add(routine->algebra, value, -1, pm_value_in(values, root, loop)));
  }
  const char *text = pm_enclosed(writer->arena, pm_formula(writer, value), PM_BINDS_PREFIX);
  if (!text)
    return (pm_pattern){0};
  return (pm_pattern){pm_format(writer->arena, "(%s)%s",
                                pm_type_name(writer, pm_node_of(routine, ref)->type), text),
                      PM_BINDS_PREFIX};
}

const char *pm_place_at(pm_writer *writer, const char *base, pm_ref pointer, const pm_poly *bytes,
                        pm_type type) {
  pm_routine *routine = writer->routine;
  const pm_pointer_family *family = pm_family_at(routine, pointer);
  double size = fmax(1, PM_TYPE_BYTES(type));
  if (family->element == type && pm_whole_p(bytes, 1 / size))
    return pm_format(writer->arena, "%s[%s]", base,
                     pm_formula_text(writer, pm_poly_scale(routine->algebra, bytes, 1 / size)));
  const char *element = PM_TYPE_KIND(type) == PM_POINTER ? pm_declared_type(writer, family->rows)
                                                         : pm_type_name(writer, type);
  return pm_format(writer->arena, "AT_BYTE(%s, %s, %s)", element, base,
                   pm_formula_text(writer, bytes));
}

const char *pm_place_of(pm_writer *writer, pm_ref ref) {
  pm_routine *routine = writer->routine;
  const pm_node *node = pm_node_of(routine, ref);
  const pm_poly *bytes;
  pm_ref base = split_pointer(writer, node->a, pm_loop_of(routine->analysis, ref), &bytes);
  if (!base || fabs((double)node->value) >= 0x1p52) {
    (void)PM_REFUSE(routine, "the address at line %u is no offset from a pointer", node->line);
    return "0";
  }
  return pm_place_at(writer, pm_format(writer->arena, "@%ug", base), node->a,
                     pm_poly_offset(routine->algebra, bytes, (double)node->value), node->type);
}
