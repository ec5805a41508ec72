#include "tool/binary/symbols.h"

#include "note/brief.h"

#include <libiberty/demangle.h>

/* A symbol is filed under its tag and its name alone, and a local one under its source file too;
   a source file itself under the empty name. */
static uint64_t key_of(const char *name, const char *source) {
  return pm_hash_mix(pm_hash_string(name), source ? pm_hash_string(source) : 0);
}

static void file_under(pm_arena *arena, pm_symbols *symbols, uint64_t key, pm_elf_symbol symbol) {
  pm_elf_symbol *first = PM_FIND(symbols->functions, key);
  if (first)
    first->ambiguous |= first->address != symbol.address;
  else
    *PM_INSERT(arena, symbols->functions, key) = symbol;
}

/* A linker makes hidden functions local, and keeps those even when it discards the private ones. */
static void read_table(pm_arena *arena, Elf *elf, Elf_Scn *section, const GElf_Shdr *header,
                       pm_symbols *symbols) {
  Elf_Data *data = elf_getdata(section, NULL);
  const char *source = "";
  GElf_Sym symbol;
  for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
    const char *name = elf_strptr(elf, header->sh_link, symbol.st_name);
    bool local = GELF_ST_BIND(symbol.st_info) == STB_LOCAL;
    if (!name || symbol.st_shndx == SHN_UNDEF)
      continue;
    if (GELF_ST_TYPE(symbol.st_info) == STT_FILE) {
      source = pm_base_name(name);
      symbols->has_files |= *source != '\0';
      file_under(arena, symbols, key_of("", source), (pm_elf_symbol){0});
    } else if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC) {
      pm_elf_symbol function = {.name = name, .address = symbol.st_value};
      symbols->complete |= local && symbols->linked;
      symbols->keeps_locals |=
          local && *source && GELF_ST_VISIBILITY(symbol.st_other) == STV_DEFAULT;
      file_under(arena, symbols, key_of(name, NULL), function);
      file_under(arena, symbols, pm_symbol_tag(name), function);
      if (local)
        file_under(arena, symbols, key_of(name, source), function);
    }
  }
}

pm_symbols pm_read_symbols(pm_arena *arena, Elf *elf) {
  GElf_Ehdr file;
  pm_symbols symbols = {.linked = gelf_getehdr(elf, &file) && file.e_type != ET_REL};
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header))
      continue;
    if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM)
      read_table(arena, elf, section, &header, &symbols);
    if (symbols.linked && header.sh_flags & SHF_EXECINSTR)
      *PM_PUSH(arena, symbols.code) = header;
  }
  return symbols;
}

static bool has_file_p(const pm_symbols *symbols, const char *source) {
  return source && *source && PM_FIND(symbols->functions, key_of("", source));
}

const pm_elf_symbol *pm_find_symbol(const pm_symbols *symbols, const char *name,
                                    const char *source) {
  return PM_FIND(symbols->functions, key_of(name, has_file_p(symbols, source) ? source : NULL));
}

bool pm_has_locals_of_p(const pm_symbols *symbols, const char *source) {
  return symbols->keeps_locals && has_file_p(symbols, source);
}

bool pm_in_code_p(const pm_symbols *symbols, uint64_t address) {
  PM_EACH(section, symbols->code)
    if (address - section->sh_addr < section->sh_size)
      return true;
  return false;
}

const char *pm_demangle(pm_arena *arena, const char *name, bool parameters) {
  char *plain = pm_starts_with(name, "_Z")
                    ? cplus_demangle_v3(name, DMGL_ANSI | (parameters ? DMGL_PARAMS : 0))
                    : NULL;
  name = plain ? pm_copy_string(arena, plain) : name;
  free(plain);
  return name;
}
