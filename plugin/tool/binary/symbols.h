/* What the symbol table and the section headers say of the functions in a file. */
#ifndef PM_TOOL_BINARY_SYMBOLS_H
#define PM_TOOL_BINARY_SYMBOLS_H

#include "base/arrays.h"

#include <gelf.h>

typedef struct pm_elf_symbol {
  const char *name; /* lasts as long as the Elf */
  uint64_t address;
  bool ambiguous; /* another function goes by the same name or tag */
} pm_elf_symbol;

typedef struct pm_symbols {
  bool linked;
  bool complete;     /* it is linked and its table whole, so a public name that it lacks is gone */
  bool has_files;    /* the table names source files */
  bool keeps_locals; /* and their private functions */
  PM_KEYED(pm_elf_symbol) functions; /* also by their pm_symbol_tag */
  PM_ARRAY(GElf_Shdr) code;          /* the sections with instructions */
} pm_symbols;

pm_symbols pm_read_symbols(pm_arena *arena, Elf *elf);

/* Returns a function, or NULL.  SOURCE is the file that a private one is from. */
const pm_elf_symbol *pm_find_symbol(const pm_symbols *symbols, const char *name,
                                    const char *source);

/* Whether the table has the private functions of the file SOURCE, as far as they are left. */
bool pm_has_locals_of_p(const pm_symbols *symbols, const char *source);

bool pm_in_code_p(const pm_symbols *symbols, uint64_t address);

/* Returns the name that the user knows for the symbol NAME, with or without its PARAMETERS. */
const char *pm_demangle(pm_arena *arena, const char *name, bool parameters);

#endif
