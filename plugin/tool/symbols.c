#include "symbols.h"

#include <libiberty/demangle.h>
#include <stdlib.h>

/* A symbol is filed under its name alone, and a local one under its source file too; a source file
   itself under the empty name. */
static uint64_t key_of(const char *name, const char *source) {
  return pm_hash_mix(pm_hash_string(name), source ? pm_hash_string(source) : 0);
}

static void file_under(pm_arena *arena, pm_symbols *symbols, uint64_t key, uint64_t address) {
  uint32_t known = pm_map_get(&symbols->present, key);
  if (known && symbols->places.at) {
    symbols->places.at[known - 1].ambiguous |= symbols->places.at[known - 1].address != address;
    return;
  }
  PM_PUSH(arena, symbols->places)->address = address;
  pm_map_set(arena, &symbols->present, key, symbols->places.count);
}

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
      file_under(arena, symbols, key_of("", source), 0);
    } else if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC) {
      symbols->complete |= local;
      file_under(arena, symbols, key_of(name, NULL), symbol.st_value);
      if (local)
        file_under(arena, symbols, key_of(name, source), symbol.st_value);
    }
  }
}

pm_symbols pm_read_symbols(pm_arena *arena, Elf *elf) {
  pm_symbols symbols = {0};
  GElf_Ehdr file;
  if (!gelf_getehdr(elf, &file) || file.e_type == ET_REL)
    return symbols;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) &&
        (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM))
      read_table(arena, elf, section, &header, &symbols);
  }
  return symbols;
}

static const pm_symbol_place *find(const pm_symbols *symbols, const char *name,
                                   const char *source) {
  bool by_source = source && *source && pm_map_get(&symbols->present, key_of("", source));
  uint32_t number = pm_map_get(&symbols->present, key_of(name, by_source ? source : NULL));
  return number ? &symbols->places.at[number - 1] : NULL;
}

bool pm_symbol_alive_p(const pm_symbols *symbols, const char *name, const char *source) {
  return !symbols->complete || find(symbols, name, source);
}

uint64_t pm_symbol_address(const pm_symbols *symbols, const char *name, const char *source) {
  const pm_symbol_place *place = find(symbols, name, source);
  return place && !place->ambiguous ? place->address : 0;
}

const char *pm_demangle(pm_arena *arena, const char *name, bool parameters) {
  char *plain = pm_starts_with(name, "_Z")
                    ? cplus_demangle_v3(name, DMGL_ANSI | (parameters ? DMGL_PARAMS : 0))
                    : NULL;
  name = plain ? pm_copy_string(arena, plain) : name;
  free(plain);
  return name;
}
