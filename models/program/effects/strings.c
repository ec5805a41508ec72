/* Strings of C and of libstdc++.  Programs choose their modes by them, so those that are known are
   followed.  What is not known of a string is taken to come from outside. */
#include "program/effects/library.h"

#include <ctype.h>

enum {
  LONGEST_STRING = 256,
  /* A std::string has a pointer, a length, and a capacity or the text itself. */
  LENGTH_OFFSET = 8,
  CAPACITY_OFFSET = 16,
  STRING_BYTES = 32,
};

typedef struct text {
  pm_value start, length;
} text;

static pm_value plus(pm_errand *errand, pm_value a, pm_value b) {
  return pm_offset(errand->c, a, 1, b);
}

/* Returns the byte AT of the string at START, and gives RESULT its doubts. */
static int byte_of(pm_errand *errand, pm_value start, int64_t at, pm_value *result) {
  pm_value byte = pm_load(errand->c, plus(errand, start, pm_int(at)), PM_TYPE(PM_UINT, 1), false);
  errand->c->fuel++;
  result->rough |= pm_varies(&byte);
  result->traits |= byte.traits & (PM_IS_USUAL | PM_IS_ESTIMATE);
  if (!pm_known_p(&byte) || at == LONGEST_STRING)
    *result = pm_some_input();
  return pm_known_p(result) ? (unsigned char)byte.whole : 0;
}

static text c_text(pm_errand *errand, int position) {
  text found = {pm_argument(errand, position), pm_int(0)};
  while (byte_of(errand, found.start, found.length.whole, &found.length))
    found.length.whole++;
  return found;
}

static text cxx_text(pm_errand *errand, int position) {
  pm_value length = plus(errand, pm_argument(errand, position), pm_int(LENGTH_OFFSET));
  return (text){pm_pointee(errand, position, PM_POINTER_TYPE),
                pm_load(errand->c, length, PM_LONG_TYPE, false)};
}

/* Compares at most LIMIT bytes; with ENDS, only up to a zero. */
static pm_value order_of(pm_errand *errand, pm_value a, pm_value b, pm_value limit, bool ends,
                         bool any_case) {
  pm_value order = limit.kind == PM_WHOLE ? pm_int(0) : pm_some_input();
  for (int64_t at = 0; at < limit.whole && pm_known_p(&order) && !order.whole; at++) {
    int first = byte_of(errand, a, at, &order), second = byte_of(errand, b, at, &order);
    if (pm_known_p(&order))
      order.whole = any_case ? tolower(first) - tolower(second) : first - second;
    if (ends && !first)
      break;
  }
  return order;
}

/* ---- C ---- */

static void measure(pm_errand *errand) {
  errand->result = c_text(errand, 0).length;
  pm_set_bytes(errand, errand->result);
}

/* `first` is the position of a greatest length; with `second`, case makes no difference. */
static void compare(pm_errand *errand) {
  int limit = errand->effect->first;
  errand->result = order_of(errand, pm_argument(errand, 0), pm_argument(errand, 1),
                            limit < 0 ? pm_int(INT64_MAX) : pm_argument(errand, limit), true,
                            errand->effect->second > 0);
}

static void compare_bytes(pm_errand *errand) {
  pm_set_bytes(errand, pm_argument(errand, 2));
  errand->result = order_of(errand, pm_argument(errand, 0), pm_argument(errand, 1),
                            pm_argument(errand, 2), false, false);
}

/* `first` is the position of the original.  If that is 0, the copy is a new block. */
static void copy(pm_errand *errand) {
  text original = c_text(errand, errand->effect->first);
  pm_value bytes = plus(errand, original.length, pm_int(1));
  errand->result = errand->effect->first ? pm_argument(errand, 0) : pm_allocate(errand, bytes);
  if (pm_known_p(&bytes))
    pm_copy(errand->c, errand->result, original.start, bytes);
  else
    pm_fill(errand->c, errand->result, pm_int(1), pm_some_input());
}

/* ---- C++ ---- */

/* `first` is the position of a string that changes in a way that is not followed. */
static void spoil(pm_errand *errand) {
  errand->result = pm_argument(errand, 0);
  pm_fill(errand->c, pm_argument(errand, errand->effect->first > 0), pm_int(STRING_BYTES),
          pm_some_input());
}

/* Returns room for a text.  Its allocation is part of the routine's cost, so it is no block. */
static pm_value new_room(pm_errand *errand) {
  return pm_pointer(pm_new_object(errand->c, (pm_object){PM_OBJECT_STACK, .bytes = 1}), 0);
}

/* Makes the first argument the COUNT PARTS in a row. */
static void set_text(pm_errand *errand, const text *parts, int count) {
  pm_counter *c = errand->c;
  pm_value length = pm_int(0), string = errand->result = pm_argument(errand, 0);
  for (int i = 0; i < count; i++)
    if (parts[i].length.kind != PM_WHOLE || (uint64_t)parts[i].length.whole > LONGEST_STRING) {
      spoil(errand);
      return;
    }
  pm_value room = new_room(errand);
  for (int i = 0; i < count; i++) {
    pm_copy(c, plus(errand, room, length), parts[i].start, parts[i].length);
    length = plus(errand, length, parts[i].length);
  }
  pm_store(c, plus(errand, room, length), PM_TYPE(PM_INT, 1), pm_int(0));
  pm_store(c, string, PM_POINTER_TYPE, room);
  pm_store(c, plus(errand, string, pm_int(LENGTH_OFFSET)), PM_LONG_TYPE, length);
  pm_store(c, plus(errand, string, pm_int(CAPACITY_OFFSET)), PM_LONG_TYPE, length);
}

/* With `second`, the other argument is a string of C. */
static text other_text(pm_errand *errand) {
  return errand->effect->second > 0 ? c_text(errand, 1) : cxx_text(errand, 1);
}

static void assign(pm_errand *errand) {
  text other = other_text(errand);
  set_text(errand, &other, 1);
}

static void append(pm_errand *errand) {
  text parts[] = {cxx_text(errand, 0), {pm_argument(errand, 1), pm_argument(errand, 2)}};
  set_text(errand, parts, PM_COUNT_OF(parts));
}

/* The arguments say from where, how many bytes, and by what. */
static void replace(pm_errand *errand) {
  text old = cxx_text(errand, 0);
  pm_value resumed = plus(errand, pm_argument(errand, 1), pm_argument(errand, 2));
  text parts[] = {
      {old.start, pm_argument(errand, 1)},
      {pm_argument(errand, 3), pm_argument(errand, 4)},
      {plus(errand, old.start, resumed), pm_offset(errand->c, old.length, -1, resumed)}};
  set_text(errand, parts, PM_COUNT_OF(parts));
}

static void compare_strings(pm_errand *errand) {
  text a = cxx_text(errand, 0), b = other_text(errand);
  pm_value longer = pm_offset(errand->c, a.length, -1, b.length);
  pm_value shorter = longer.whole < 0 ? a.length : b.length;
  errand->result =
      order_of(errand, a.start, b.start, pm_known_p(&longer) ? shorter : longer, false, false);
  if (pm_known_p(&errand->result) && !errand->result.whole)
    errand->result.whole = longer.whole;
}

static void create(pm_errand *errand) {
  errand->result = new_room(errand);
}

static void query(pm_errand *errand) {
  errand->result = pm_some_input();
}

#define STRING(member) "_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE" member
#define CONST_STRING(member) "_ZNKSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE" member

/* clang-format off */
const pm_effect pm_string_effects[] = {
  {"strlen", measure, -1, -1},
  {"strcmp", compare, -1, 0},
  {"strncmp", compare, 2, 0},
  {"strcasecmp", compare, -1, 1},
  {"strncasecmp", compare, 2, 1},
  {"memcmp bcmp", compare_bytes, -1, -1},
  {"strcpy strncpy __strcpy_chk __strncpy_chk", copy, 1, -1},
  {"strdup", copy, 0, -1},
  {STRING("9_M_assignERKS4_ ") STRING("C1ERKS4_ ") STRING("C2ERKS4_ ") STRING("aSERKS4_ ")
   STRING("C1EOS4_ ") STRING("aSEOS4_"), assign, 0, 0},
  {STRING("6assignEPKc ") STRING("aSEPKc"), assign, 0, 1},
  {STRING("9_M_appendEPKcm ") STRING("6appendEPKcm"), append, 0, -1},
  {STRING("10_M_replaceEmmPKcm"), replace, 0, -1},
  {STRING("9_M_create*"), create, -1, -1},
  {STRING("10_M_dispose* ") STRING("D* ") STRING("7reserve*"), pm_change_nothing, 0, -1},
  {STRING("*"), spoil, 0, -1},
  {"_ZSt7getline* _ZStrs*", spoil, 1, -1},
  {CONST_STRING("7compareERKS4_"), compare_strings, -1, 0},
  {CONST_STRING("7compareEPKc"), compare_strings, -1, 1},
  {CONST_STRING("6substr* ") "_ZNKSt7__cxx1115basic_stringbuf*", spoil, 0, -1},
  {CONST_STRING("* ") "strtok strtok_r strchr strrchr strstr strspn strcspn __ctype_* tolower "
   "toupper isalpha isdigit isspace _gfortran_compare_string _gfortran_string_* "
   "_gfortran_select_string", query, -1, -1},
  {0},
};
/* clang-format on */
