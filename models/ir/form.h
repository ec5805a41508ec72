/* Reduces a line of assembly to its form, the key of the instruction tables. */
#ifndef PM_IR_FORM_H
#define PM_IR_FORM_H

#include "base/text.h"

typedef enum pm_syntax { PM_SYNTAX_ATT, PM_SYNTAX_INTEL, PM_SYNTAX_AARCH64 } pm_syntax;

enum { PM_FORM_BYTES = 96 };

/* Whether the SIZE bytes at LINE are an instruction: no label, directive, comment or empty line. */
static inline bool pm_instruction_line_p(const char *line, size_t size) {
  size_t blanks = 0;
  while (blanks < size && (line[blanks] == '\t' || line[blanks] == ' '))
    blanks++;
  return blanks && blanks < size && (line[blanks] | ' ') >= 'a' && (line[blanks] | ' ') <= 'z';
}

/* Writes the form of the SIZE bytes at LINE to FORM: "addsd 8(%rax), %xmm0" gives
   "addsd mem,xmm".  Mnemonics that differ only in a condition, a sign or an operand order share a
   form, and Intel syntax gives the same forms as AT&T.  Returns false if the line is no
   instruction. */
bool pm_form_of_line(const char *line, size_t size, pm_syntax syntax, char form[PM_FORM_BYTES]);

#endif
