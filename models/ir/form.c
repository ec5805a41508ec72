#include "ir/form.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { MAX_OPERANDS = 6, WORD_BYTES = 24, LINE_BYTES = 256 };

typedef struct instruction {
  char mnemonic[WORD_BYTES];
  const char *operands[MAX_OPERANDS]; /* their text, and then their kinds */
  int count;
} instruction;

/* PREFIX and SUFFIX may be parts of the old mnemonic. */
static void set_mnemonic(instruction *insn, const char *prefix, const char *suffix) {
  char joined[WORD_BYTES];
  stpcpy(stpcpy(joined, prefix), suffix);
  memcpy(insn->mnemonic, joined, sizeof joined);
}

static bool word_in_p(const char *word, const char *list) {
  size_t length = strlen(word);
  for (const char *at = list; length && (at = strstr(at, word)); at++)
    if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
      return true;
  return false;
}

static bool blank_p(char c) {
  return c == ' ' || c == '\t';
}

static char *skip_blanks(char *text) {
  while (blank_p(*text))
    text++;
  return text;
}

/* Splits TEXT in place at the commas outside brackets. */
static void split_operands(char *text, instruction *insn) {
  static const signed char nesting[256] = {
      ['('] = 1, ['['] = 1, ['{'] = 1, [')'] = -1, [']'] = -1, ['}'] = -1};
  for (text = skip_blanks(text); *text && insn->count < MAX_OPERANDS; text = skip_blanks(text)) {
    char *start = text;
    for (int depth = 0; *text && (*text != ',' || depth); text++)
      depth += nesting[(unsigned char)*text];
    char *end = text;
    text += *text == ',';
    while (end > start && blank_p(end[-1]))
      end--;
    *end = '\0';
    insn->operands[insn->count++] = start;
  }
}

/* x86 */

/* Whether NAME starts with ax, bx, cx, dx, si, di, bp or sp. */
static bool x86_word_register_p(const char *name) {
  return name[1] == 'x'   ? name[0] >= 'a' && name[0] <= 'd'
         : name[1] == 'i' ? name[0] == 's' || name[0] == 'd'
                          : name[1] == 'p' && (name[0] == 'b' || name[0] == 's');
}

/* Returns the kind of the register whose name starts TEXT, or NULL. */
static const char *x86_register(const char *text) {
  static const char *const files[] = {"xmm", "ymm", "zmm", "mm", "st"};
  size_t length = 0;
  while (isalnum((unsigned char)text[length]))
    length++;
  if (length < 2)
    return NULL;
  char last = text[length - 1];
  if (length == 3 && (*text == 'r' || *text == 'e') && x86_word_register_p(text + 1))
    return *text == 'r' ? "r64" : "r32";
  if (*text == 'r' && isdigit((unsigned char)text[1]))
    return last == 'd' ? "r32" : last == 'w' ? "r16" : last == 'b' ? "r8" : "r64";
  for (size_t i = 0; i < PM_COUNT_OF(files); i++)
    if (pm_starts_with(text, files[i]) && !isalpha((unsigned char)text[files[i][2] ? 3 : 2]))
      return files[i];
  if (*text == 'k' && isdigit((unsigned char)text[1]))
    return "k";
  if (x86_word_register_p(text))
    return length == 2 ? "r16" : length == 3 && last == 'l' ? "r8" : NULL;
  return length == 2 && *text >= 'a' && *text <= 'd' && (last == 'l' || last == 'h') ? "r8" : NULL;
}

static const char *att_operand(const char *text) {
  if (*text == '$')
    return "imm";
  const char *kind = *text == '%' && !strchr(text, ':') ? x86_register(text + 1) : NULL;
  return kind ? kind : "mem";
}

static const char *intel_operand(const char *text) {
  if (strchr(text, '[') || strstr(text, "PTR"))
    return "mem";
  const char *kind = x86_register(text);
  return kind ? kind : "imm";
}

/* Returns the AT&T suffix for the size of an operand in Intel syntax. */
static const char *intel_suffix(const char *text) {
  static const char *const sizes[][3] = {{"r8", "BYTE", "b"},
                                         {"r16", "WORD", "w"},
                                         {"r32", "DWORD", "l"},
                                         {"r64", "QWORD", "q"},
                                         {"mem", "TBYTE", "t"}};
  const char *kind = x86_register(text);
  for (size_t i = 0; i < PM_COUNT_OF(sizes); i++)
    if (pm_equal(kind, sizes[i][0]) || pm_starts_with(text, sizes[i][1]))
      return sizes[i][2];
  return "";
}

static void intel_to_att(instruction *insn) {
  static const char *const renamed[][2] = {
      {"cdqe", "cltq"}, {"cdq", "cltd"}, {"cqo", "cqto"}, {"cwde", "cwtl"}};
  const char *first = insn->count ? intel_suffix(insn->operands[0]) : "";
  const char *second = insn->count > 1 ? intel_suffix(insn->operands[1]) : "";
  if (word_in_p(insn->mnemonic, "movzx movsx movsxd")) {
    set_mnemonic(insn, insn->mnemonic[3] == 'z' ? "movz" : "movs", second);
    set_mnemonic(insn, insn->mnemonic, first);
  } else if (word_in_p(insn->mnemonic, "mov movabs add sub adc sbb and or xor cmp test inc dec neg "
                                       "not lea mul imul div idiv sal shl sar shr rol ror shld "
                                       "shrd push pop bt bts btr btc bsf bsr popcnt lzcnt tzcnt "
                                       "xchg xadd cmpxchg")) {
    set_mnemonic(insn, insn->mnemonic, first);
  }
  for (size_t i = 0; i < PM_COUNT_OF(renamed); i++)
    if (pm_equal(insn->mnemonic, renamed[i][0]))
      set_mnemonic(insn, renamed[i][1], "");
  for (int i = 0, j = insn->count - 1; i < j; i++, j--) {
    const char *swapped = insn->operands[i];
    insn->operands[i] = insn->operands[j];
    insn->operands[j] = swapped;
  }
}

/* Merges the mnemonics that cost the same. */
static void x86_family(instruction *insn) {
  const char *name = insn->mnemonic;
  size_t length = strlen(name);
  const char *precision = name + (length > 2 ? length - 2 : 0);
  bool floating =
      (*precision == 'p' || *precision == 's') && (precision[1] == 's' || precision[1] == 'd');
  if (name[0] == 'j' || pm_starts_with(name, "call")) {
    set_mnemonic(insn, name[0] == 'c' ? "call" : pm_equal(name, "jmp") ? "jmp" : "jcc", "");
    insn->count = 0;
  } else if (pm_starts_with(name, "cmov")) {
    set_mnemonic(insn, "cmovcc", "");
  } else if (pm_starts_with(name, "fcmov")) {
    set_mnemonic(insn, "fcmovcc", "");
  } else if (pm_starts_with(name, "set")) {
    set_mnemonic(insn, "setcc", "");
  } else if (floating && (pm_starts_with(name, "vfm") || pm_starts_with(name, "vfnm")) &&
             isdigit((unsigned char)precision[-1])) {
    set_mnemonic(insn, "vfmadd", precision);
  } else if (floating && insn->count && pm_starts_with(name + (name[0] == 'v'), "cmp")) {
    set_mnemonic(insn, name[0] == 'v' ? "vcmp" : "cmp", precision);
    if (pm_equal(insn->operands[0], "imm"))
      memmove(insn->operands, insn->operands + 1, (size_t)--insn->count * sizeof *insn->operands);
  }
}

static void x86_form(instruction *insn, pm_syntax syntax) {
  if (syntax == PM_SYNTAX_INTEL)
    intel_to_att(insn);
  for (int i = 0; i < insn->count; i++)
    insn->operands[i] = (syntax == PM_SYNTAX_ATT ? att_operand : intel_operand)(insn->operands[i]);
  x86_family(insn);
}

/* AArch64 */

/* Returns the kind of the vector register at TEXT, such as "v.2d", "v.d[]" or "z.s". */
static const char *aarch64_vector(const char *text) {
  static const char *const kinds[] = {"v.8b", "v.16b", "v.4h",  "v.8h",  "v.2s",  "v.4s",
                                      "v.1d", "v.2d",  "v.b[]", "v.h[]", "v.s[]", "v.d[]",
                                      "z.b",  "z.h",   "z.s",   "z.d"};
  const char *shape = strchr(text, '.');
  if (!shape)
    return text[0] == 'z' ? "z" : "v";
  bool lane = text[0] == 'v' && strchr(shape, '[');
  for (shape++; lane && isdigit((unsigned char)*shape);)
    shape++;
  for (size_t i = 0; i < PM_COUNT_OF(kinds); i++)
    if (kinds[i][0] == text[0] && lane == (strchr(kinds[i], '[') != NULL) &&
        strncmp(kinds[i] + 2, shape, strcspn(kinds[i] + 2, "[")) == 0)
      return kinds[i];
  return "v";
}

static const char *aarch64_operand(const char *text) {
  static const char *const files[] = {"x", "w", "b", "h", "s", "d", "q", "p"};
  char word[4] = "";
  text += *text == '{';
  text += *text == ' ';
  if (*text == '[')
    return strchr(text, '!') ? "mem!" : strstr(text, ".d") || strstr(text, ".s") ? "vmem" : "mem";
  if ((*text == 'v' || *text == 'z') && isdigit((unsigned char)text[1]))
    return aarch64_vector(text);
  if (pm_equal(text, "sp"))
    return "x";
  for (size_t i = 0; i < PM_COUNT_OF(files); i++)
    if (*text == files[i][0] && (isdigit((unsigned char)text[1]) || pm_equal(text + 1, "zr")))
      return files[i];
  snprintf(word, sizeof word, "%.3s", text);
  if (word_in_p(word, "lsl lsr asr ror sxt uxt"))
    return "shift";
  return word_in_p(word, "eq ne cs cc hs lo mi pl vs vc hi ls ge lt gt le") ? "cc" : "imm";
}

static void aarch64_form(instruction *insn) {
  const char *name = insn->mnemonic;
  bool branch = name[0] == 'b' &&
                (name[1] == '.' || word_in_p(name + 1, "eq ne cs cc hs lo mi pl vs vc hi ls ge "
                                                       "lt gt le"));
  if (branch)
    set_mnemonic(insn, "bcc", "");
  if (branch || word_in_p(name, "b bl br blr cbz cbnz tbz tbnz ret"))
    insn->count = 0;
  for (int i = 0; i < insn->count; i++) {
    insn->operands[i] = aarch64_operand(insn->operands[i]);
    if (i && pm_equal(insn->operands[i - 1], "mem")) { /* post-indexed */
      insn->operands[i - 1] = "mem!";
      insn->count = i;
    }
  }
}

/* Moves the first word of TEXT to the mnemonic and returns the rest. */
static char *take_mnemonic(char *text, instruction *insn) {
  size_t kept = 0;
  for (; *text > ' ' && *text != ';'; text++)
    if (kept < WORD_BYTES - 1)
      insn->mnemonic[kept++] = *text;
  insn->mnemonic[kept] = '\0';
  return skip_blanks(text + (*text == ';'));
}

bool pm_form_of_line(const char *line, size_t size, pm_syntax syntax, char form[PM_FORM_BYTES]) {
  if (!pm_instruction_line_p(line, size))
    return false;
  char copy[LINE_BYTES];
  size = size < sizeof copy ? size : sizeof copy - 1;
  memcpy(copy, line, size);
  copy[size] = '\0';
  char *comment = syntax == PM_SYNTAX_AARCH64 ? strstr(copy, "//") : strchr(copy, '#');
  if (comment)
    *comment = '\0';

  instruction insn = {0};
  char *text = take_mnemonic(skip_blanks(copy), &insn);
  /* "rep bsf" is how GCC writes tzcnt; the other prefixes stay, and make the form unknown. */
  if (pm_equal(insn.mnemonic, "notrack") ||
      (pm_equal(insn.mnemonic, "rep") && pm_starts_with(text, "bsf")))
    text = take_mnemonic(text, &insn);
  if (pm_equal(insn.mnemonic, "lock") ||
      (*insn.mnemonic == 'r' && word_in_p(insn.mnemonic, "rep repz repnz"))) {
    snprintf(form, PM_FORM_BYTES, "%s %.*s", insn.mnemonic, (int)strcspn(text, " \t"), text);
    return true;
  }
  split_operands(text, &insn);
  if (syntax == PM_SYNTAX_AARCH64)
    aarch64_form(&insn);
  else
    x86_form(&insn, syntax);

  /* The mnemonic and the longest kinds fit in PM_FORM_BYTES. */
  char *end = stpcpy(form, insn.mnemonic);
  for (int i = 0; i < insn.count; i++) {
    *end = i ? ',' : ' ';
    end = stpcpy(end + 1, insn.operands[i]);
  }
  return true;
}
