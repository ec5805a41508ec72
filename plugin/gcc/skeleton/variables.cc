/* Variables and literals as they start, and the symbols and constants that they hold. */
#include "gcc/skeleton/sketcher.h"

#include "gcc/common/names.h"
#include "gcc/common/operations.h"

#include "file-prefix-map.h"
#include "tree-dfa.h"

namespace {

/* A longer initialiser is a table of data, which tells no size. */
const uint32_t max_data = 1024;
const size_t max_text_bytes = 1024, max_string_bytes = 32 << 10; /* of one; of all in a variable */
const int max_nesting = 32, max_classes = 256;

pm_keyed<pm_variable> noted; /* by uid */

/* __FILE__ and the messages of Fortran's runtime hold paths, at their start or after other words.
 */
const char *with_mapped_path(pm_arena *arena, const char *text) {
  const char *slash = strchr(text, '/');
  if (!slash)
    return text;
  const char *whole = remap_debug_filename(text);
  const char *rest = whole == text && slash != text ? remap_debug_filename(slash) : slash;
  return rest == slash ? whole : pm_format(arena, "%.*s%s", int(slash - text), text, rest);
}

/* Returns the string CONSTANT, if it is short, of bytes, and has only zeros after its first. */
const char *text_of(pm_arena *arena, tree constant) {
  const char *text = TREE_STRING_POINTER(constant);
  size_t bytes = TREE_STRING_LENGTH(constant), length = strnlen(text, bytes);
  tree element = TREE_TYPE(constant) ? TREE_TYPE(TREE_TYPE(constant)) : NULL_TREE;
  if (length > max_text_bytes || !element || pm_integer_or(TYPE_SIZE_UNIT(element), 0) != 1)
    return nullptr;
  for (size_t i = length; i < bytes; i++)
    if (text[i])
      return nullptr;
  return with_mapped_path(arena, text); /* GCC ends it with a NUL of its own */
}

class initialiser_reader {
public:
  initialiser_reader(pm_arena *arena, pm_variable *variable) : arena(arena), variable(variable) {}
  void run(tree initial);

private:
  bool add(pm_datum datum);
  bool read_address(tree initial, pm_datum datum);
  bool read_elements(tree initial, int64_t offset, int depth);
  bool read_members(tree initial, int64_t offset, int depth);
  bool read(tree initial, int64_t offset, int depth);

  pm_arena *arena;
  pm_variable *variable;
  int64_t next = 0; /* past the last datum */
  size_t string_bytes = 0;
};

bool initialiser_reader::add(pm_datum datum) {
  if (datum.offset < next || variable->data.count == max_data)
    return false;
  next = datum.offset + PM_TYPE_BYTES(datum.type);
  *PM_PUSH(arena, variable->data) = datum;
  return true;
}

bool initialiser_reader::read_address(tree initial, pm_datum datum) {
  for (;; initial = TREE_OPERAND(initial, 0))
    if (TREE_CODE(initial) == POINTER_PLUS_EXPR &&
        TREE_CODE(TREE_OPERAND(initial, 1)) == INTEGER_CST)
      datum.value += TREE_INT_CST_LOW(TREE_OPERAND(initial, 1));
    else if (!CONVERT_EXPR_P(initial) && TREE_CODE(initial) != VIEW_CONVERT_EXPR &&
             TREE_CODE(initial) != NON_LVALUE_EXPR)
      break;
  int64_t number;
  if (TREE_CODE(initial) == INTEGER_CST && pm_constant_value(initial, &number)) {
    datum.value += number;
    return add(datum);
  }
  poly_int64 offset;
  tree base = TREE_CODE(initial) == ADDR_EXPR
                  ? get_addr_base_and_unit_offset(TREE_OPERAND(initial, 0), &offset)
                  : NULL_TREE;
  if (base && TREE_CODE(base) == COMPOUND_LITERAL_EXPR)
    base = COMPOUND_LITERAL_EXPR_DECL(base);
  if (!base)
    return false;
  datum.value += estimated_poly_value(offset);
  if (TREE_CODE(base) == STRING_CST)
    datum.text = pm_copy_string(arena, text_of(arena, base));
  else if (VAR_OR_FUNCTION_DECL_P(base))
    datum.symbol = pm_copy_string(arena, pm_target_symbol(base));
  const char *target = datum.text ? datum.text : datum.symbol;
  return target && (string_bytes += strlen(target)) <= max_string_bytes && add(datum);
}

bool initialiser_reader::read_elements(tree initial, int64_t offset, int depth) {
  tree type = TREE_TYPE(initial);
  int64_t bytes = pm_integer_or(TYPE_SIZE_UNIT(TREE_TYPE(type)), 0);
  int64_t first = TYPE_DOMAIN(type) ? pm_integer_or(TYPE_MIN_VALUE(TYPE_DOMAIN(type)), 0) : 0;
  int64_t last = first - 1;
  unsigned i;
  tree index, element;
  FOR_EACH_CONSTRUCTOR_ELT(CONSTRUCTOR_ELTS(initial), i, index, element) {
    bool range = index && TREE_CODE(index) == RANGE_EXPR;
    int64_t from = pm_integer_or(range ? TREE_OPERAND(index, 0) : index, last + 1);
    last = range ? pm_integer_or(TREE_OPERAND(index, 1), from) : from;
    uint32_t before = variable->data.count;
    for (int64_t at = from; at <= last && (at == from || variable->data.count > before); at++)
      if (!read(element, offset + (at - first) * bytes, depth))
        return false;
  }
  return true;
}

bool initialiser_reader::read_members(tree initial, int64_t offset, int depth) {
  unsigned i;
  tree field, member;
  FOR_EACH_CONSTRUCTOR_ELT(CONSTRUCTOR_ELTS(initial), i, field, member) {
    if (!field || TREE_CODE(field) != FIELD_DECL || !tree_fits_shwi_p(DECL_FIELD_OFFSET(field)))
      return false;
    /* No statement reads a bit field. */
    if (!DECL_BIT_FIELD(field) && !read(member, offset + pm_field_offset(field), depth))
      return false;
  }
  return true;
}

bool initialiser_reader::read(tree initial, int64_t offset, int depth) {
  if (!initial || !TREE_TYPE(initial) || depth > max_nesting)
    return false;
  tree type = TREE_TYPE(initial);
  pm_datum datum = {offset, pm_statement_type(type), 0, nullptr, nullptr};
  if (pm_constant_value(initial, &datum.value))
    return (!datum.value && depth) || add(datum); /* `= 0` gives a scalar a default */
  switch (TREE_CODE(initial)) {
  case CONSTRUCTOR:
    return TREE_CODE(type) == ARRAY_TYPE ? read_elements(initial, offset, depth + 1)
                                         : read_members(initial, offset, depth + 1);
  case COMPLEX_CST:
    return read(TREE_REALPART(initial), offset, depth) &&
           read(TREE_IMAGPART(initial), offset + PM_TYPE_BYTES(datum.type) / 2, depth);
  case STRING_CST:
    for (int i = 0; i < TREE_STRING_LENGTH(initial); i++)
      if (unsigned char byte = TREE_STRING_POINTER(initial)[i])
        if (!add({offset + i, PM_TYPE(PM_UINT, 1), byte, nullptr, nullptr}))
          return false;
    return true;
  default:
    return read_address(initial, datum);
  }
}

void initialiser_reader::run(tree initial) {
  if (TREE_CODE(initial) == STRING_CST && (variable->text = text_of(arena, initial))) {
    int64_t spare = variable->bytes - strlen(TREE_STRING_POINTER(initial));
    if (spare == 0 || spare == 1) /* its size follows that of a path in it */
      variable->bytes = strlen(variable->text) + spare;
  } else if (initial == error_mark_node || !read(initial, 0, 0)) {
    variable->data = {};
    variable->unread = true;
  }
}

/* Returns the table that BINFO starts in, and sets *OFFSET to that of its slot 0. */
tree table_of(tree binfo, int64_t *offset) {
  tree table = binfo ? BINFO_VTABLE(binfo) : NULL_TREE;
  *offset = 0;
  if (table && TREE_CODE(table) == POINTER_PLUS_EXPR) {
    *offset = pm_integer_or(TREE_OPERAND(table, 1), 0);
    table = TREE_OPERAND(table, 0);
  }
  table = table && TREE_CODE(table) == ADDR_EXPR ? TREE_OPERAND(table, 0) : table;
  return table && VAR_P(table) ? table : NULL_TREE;
}

/* A base without a table of its own starts where the class at OFFSET does. */
void add_classes(pm_variable *variable, tree binfo, int64_t offset) {
  const char *name = pm_class_symbol(BINFO_TYPE(binfo));
  if (!name || variable->classes.count >= max_classes)
    return;
  int64_t own;
  offset = table_of(binfo, &own) ? own : offset;
  *PM_PUSH(&pm_unit_arena, variable->classes) = pm_copy_string(&pm_unit_arena, name);
  *PM_PUSH(&pm_unit_arena, variable->class_offsets) = offset;
  tree base;
  for (unsigned i = 0; BINFO_BASE_ITERATE(binfo, i, base); i++)
    add_classes(variable, base, offset);
}

int64_t bytes_of(tree size) {
  return MIN(MAX(pm_integer_or(size, 0), 0), PM_MAX_VARIABLE_BYTES);
}

void add_variable(tree decl, tree initial) {
  pm_arena *arena = &pm_unit_arena;
  pm_variable made = {};
  made.symbol = pm_copy_string(arena, pm_target_symbol(decl));
  made.name = pm_copy_string(arena, pm_label_of(arena, DECL_NAME(decl), decl));
  made.name = pm_equal(made.name, made.symbol) ? made.symbol : made.name;
  made.bytes = bytes_of(DECL_SIZE_UNIT(decl));
  made.local = !TREE_PUBLIC(decl);
  made.tentative = !made.local && ((DECL_COMMON(decl) && !initial) ||
                                   (DECL_WEAK(decl) && !DECL_COMDAT_GROUP(decl)));
  if (initial)
    initialiser_reader(arena, &made).run(initial);
  made.text = pm_copy_string(arena, made.text);
  tree owner = DECL_VIRTUAL_P(decl) ? DECL_CONTEXT(decl) : NULL_TREE;
  int64_t offset;
  if (owner && TREE_CODE(owner) == RECORD_TYPE && table_of(TYPE_BINFO(owner), &offset) == decl)
    add_classes(&made, TYPE_BINFO(owner), offset);
  if (made.symbol)
    noted.at(arena, DECL_UID(decl)) = made;
}

bool new_variable_p(const varpool_node *node) {
  return node && node->definition && !node->alias && !node->in_other_partition &&
         !DECL_EXTERNAL(node->decl) && !noted.find(DECL_UID(node->decl));
}

} // namespace

/* Asking for a symbol that is not set yet would run the front end's mangler. */
const char *pm_target_symbol(tree decl) {
  symtab_node *node = symtab_node::get(decl);
  while (node && node->alias && node->analyzed && !node->ifunc_resolver)
    decl = (node = node->get_alias_target())->decl;
  return DECL_ASSEMBLER_NAME_SET_P(decl)    ? pm_symbol_name(DECL_ASSEMBLER_NAME_RAW(decl))
         : TREE_CODE(decl) == FUNCTION_DECL ? pm_plain_name(pm_decl_name(decl))
                                            : nullptr;
}

const char *pm_class_symbol(tree type) {
  int64_t offset;
  tree table = type && TREE_CODE(type) == RECORD_TYPE
                   ? table_of(TYPE_BINFO(TYPE_MAIN_VARIANT(type)), &offset)
                   : NULL_TREE;
  return table && DECL_ASSEMBLER_NAME_SET_P(table) ? pm_symbol_name(DECL_ASSEMBLER_NAME_RAW(table))
                                                   : nullptr;
}

pm_type pm_statement_type(const_tree type) {
  pm_type plain = pm_type_of(type);
  uint32_t bytes = PM_TYPE_BYTES(plain);
  if (TREE_CODE(type) == COMPLEX_TYPE ||
      (VECTOR_TYPE_P(type) && (PM_TYPE_KIND(plain) != PM_FLOAT || bytes <= 8)))
    return PM_TYPE(PM_COMPLEX, bytes);
  return TREE_CODE(type) == NULLPTR_TYPE  ? PM_TYPE(PM_POINTER, bytes)
         : TREE_CODE(type) == OFFSET_TYPE ? PM_TYPE(PM_INT, bytes)
                                          : plain;
}

bool pm_constant_value(const_tree constant, int64_t *value) {
  if (TREE_CODE(constant) == REAL_CST && !DECIMAL_FLOAT_TYPE_P(TREE_TYPE(constant)))
    *value = pm_pack_real(pm_host_double(TREE_REAL_CST_PTR(constant)));
  else if (TREE_CODE(constant) == INTEGER_CST && TREE_INT_CST_NUNITS(constant) == 1)
    *value = TREE_INT_CST_LOW(constant);
  else
    return false;
  return true;
}

pm_variable pm_literal_of(pm_arena *arena, tree initial) {
  pm_variable made = {};
  made.bytes = TREE_TYPE(initial) ? bytes_of(TYPE_SIZE_UNIT(TREE_TYPE(initial))) : 0;
  initialiser_reader(arena, &made).run(initial);
  return made;
}

/* At link time an initialiser is read on demand, which must not happen sooner for our sake. */
void pm_note_variable(tree variable) {
  if (!TREE_PUBLIC(variable) && DECL_INITIAL(variable) != error_mark_node &&
      new_variable_p(varpool_node::get(variable)))
    add_variable(variable, DECL_INITIAL(variable));
}

pm_variables pm_defined_variables() {
  varpool_node *node;
  FOR_EACH_VARIABLE(node)
  if (TREE_ASM_WRITTEN(node->decl) && new_variable_p(node))
    add_variable(node->decl, DECL_INITIAL(node->decl));
  return {noted.list.at, noted.list.count, noted.list.count};
}
