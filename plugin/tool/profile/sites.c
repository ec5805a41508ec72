/* Says for every sample of a profile where it lies: in which file, function and machine loop.  The
   symbols are those of the files as they are on this host now, and of their debug files. */
#include "tool/profile/images.h"

#include "tool/binary/sections.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* What the ranges of an image stand for. */
typedef struct chart {
  pm_sampled_file file;
  const pm_image *image;   /* NULL if the file is not here */
  PM_KEYED(pm_site) sites; /* the owners of the ranges; those of functions by their address */
  pm_site elsewhere;
} chart;

typedef struct sampler {
  pm_arena *arena;
  const pm_binaries *binaries;
  pm_images images;
  PM_KEYED(chart *) charts;     /* by pm_mapped_file */
  PM_KEYED(pm_site_tally) bins; /* without their tallies */
  bool matched;
} sampler;

/* ---- Charts ---- */

static void add_range(pm_arena *arena, const chart *c, pm_image *image, uint64_t start,
                      uint64_t bytes) {
  *PM_PUSH(arena, image->ranges) = (pm_code_range){start, start + bytes, c->sites.count - 1, 0};
}

/* The symbol of an indirect function is that of the code which chooses it. */
static void add_symbol(pm_arena *arena, chart *c, pm_image *image, const GElf_Sym *symbol,
                       const char *name) {
  int type = GELF_ST_TYPE(symbol->st_info);
  if (!name || symbol->st_shndx == SHN_UNDEF || (type != STT_FUNC && type != STT_GNU_IFUNC))
    return;
  name = pm_copy_bytes(arena, name, strcspn(name, "@"));
  pm_map_add(arena, &c->file.defines, pm_hash_string(name));
  pm_site *site = PM_FIND(c->sites, symbol->st_value);
  if (!site && symbol->st_size) {
    site = PM_INSERT(arena, c->sites, symbol->st_value);
    site->file = &c->file;
    add_range(arena, c, image, symbol->st_value, symbol->st_size);
  }
  if (site)
    pm_add_name(arena, &site->symbols, name);
}

static void read_sections(pm_arena *arena, chart *c, pm_image *image, Elf *elf) {
  size_t names = 0;
  GElf_Shdr header;
  GElf_Sym symbol;
  elf_getshdrstrndx(elf, &names);
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
    if (!gelf_getshdr(section, &header))
      continue;
    if (pm_starts_with(elf_strptr(elf, names, header.sh_name), ".plt")) {
      pm_site *stubs = PM_PUSH(arena, c->sites);
      *stubs = (pm_site){.file = &c->file, .stub = true};
      *PM_PUSH(arena, stubs->symbols) = ".plt";
      add_range(arena, c, image, header.sh_addr, header.sh_size);
    }
    bool table = header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM;
    Elf_Data *data = table ? elf_getdata(section, NULL) : NULL;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++)
      add_symbol(arena, c, image, &symbol, elf_strptr(elf, header.sh_link, symbol.st_name));
  }
}

/* Reads the open FILE and closes it.  With a PATH, also reads its debug file. */
static void read_symbols(pm_arena *arena, chart *c, pm_image *image, int file, const char *path) {
  if (file < 0)
    return;
  Elf *elf = elf_begin(file, ELF_C_READ, NULL);
  if (elf)
    read_sections(arena, c, image, elf);
  if (elf && path)
    read_symbols(arena, c, image, pm_open_debug_file(arena, elf, path, &path), NULL);
  elf_end(elf);
  close(file);
}

static int outer_first(const void *left, const void *right) {
  const pm_extent *a = *(const pm_extent *const *)left;
  const pm_extent *b = *(const pm_extent *const *)right;
  return PM_ORDER(a->loop, b->loop);
}

static void add_function(pm_arena *arena, chart *c, pm_image *image,
                         const pm_stored_function *stored) {
  pm_site *found = PM_FIND(c->sites, stored->address);
  if (found && found->stored)
    return;
  if (found)
    found->stored = stored;
  pm_site site = found ? *found : (pm_site){.file = &c->file, .stored = stored};
  PM_ARRAY(const pm_extent *) extents = {0};
  PM_EACH(extent, stored->extents)
    *PM_PUSH(arena, extents) = extent;
  PM_SORT(extents, outer_first);
  PM_EACH(extent, extents) {
    site.extent = *extent;
    *PM_PUSH(arena, c->sites) = site;
    add_range(arena, c, image, stored->address + site.extent->offset, site.extent->bytes);
  }
}

/* The cold part of a function has its symbol with ".cold" after it. */
static void add_functions(const sampler *s, chart *c, pm_image *image) {
  PM_KEYED(const pm_stored_function *) named = {0};
  PM_EACH(stored, s->binaries->functions)
    if (stored->address && pm_equal(stored->path, image->path)) {
      add_function(s->arena, c, image, stored);
      *PM_INSERT(s->arena, named, pm_hash_string(stored->record.symbol)) = stored;
    }
  PM_EACH(site, c->sites) {
    const char *name = site->symbols.count ? *site->symbols.at : "";
    const char *cold = strstr(name, ".cold");
    const pm_stored_function **stored =
        cold ? PM_FIND(named, pm_hash_bytes(PM_HASH_SEED, name, (size_t)(cold - name))) : NULL;
    site->stored = stored ? *stored : site->stored;
  }
}

static const chart *chart_of(sampler *s, const pm_mapped_file *file) {
  chart **known = PM_FIND(s->charts, (uintptr_t)file);
  if (known)
    return *known;
  chart *c = *PM_INSERT(s->arena, s->charts, (uintptr_t)file) = PM_NEW(s->arena, chart, 1);
  const pm_image *own = pm_image_of(&s->images, file);
  c->file = (pm_sampled_file){.path = own ? own->path : file->path, .own = own != NULL};
  c->elsewhere.file = &c->file;
  struct stat status;
  if (stat(c->file.path, &status) != 0 || !S_ISREG(status.st_mode))
    return c;
  pm_image *image = PM_NEW(s->arena, pm_image, 1);
  *image = own ? *own : pm_read_image(s->arena, file->path);
  if (!pm_may_be_build_p(image, file))
    return c;
  read_symbols(s->arena, c, image, open(image->path, O_RDONLY | O_CLOEXEC), image->path);
  if (own)
    add_functions(s, c, image);
  pm_order_ranges(image);
  c->image = image;
  return c;
}

/* ---- Samples ---- */

static const pm_site *site_of(sampler *s, const pm_sampled_frame *frame) {
  static const pm_site kernel = {0};
  if (!frame->file)
    return &kernel;
  const chart *c = chart_of(s, frame->file);
  const pm_code_range *range = NULL;
  if (c->image && pm_find_range(c->image, frame->offset, &range))
    s->matched |= c->file.own;
  return range ? &c->sites.at[range->owner] : &c->elsewhere;
}

/* A bin is a thread and a site, and for one without a note also the first caller that has one. */
static bool find_bin(void *context, const pm_sampled_frame *frame, uint32_t *bin) {
  sampler *s = context;
  const pm_site *site = site_of(s, frame);
  if (*bin && !site->stored)
    return false;
  pm_site_tally own = {.site = *bin ? s->bins.at[*bin - 1].site : site,
                       .caller = *bin ? site : NULL,
                       .thread = frame->thread};
  uint64_t key =
      pm_hash_mix(pm_hash_mix((uintptr_t)own.site, (uintptr_t)own.caller), (uint64_t)own.thread);
  if (!PM_FIND(s->bins, key))
    *PM_INSERT(s->arena, s->bins, key) = own;
  *bin = pm_map_get(&s->bins.numbers, key);
  return site->stored != NULL;
}

bool pm_sample_program(pm_arena *arena, const char *path, const pm_binaries *binaries,
                       pm_sampled_run *run) {
  sampler s = {.arena = arena, .binaries = binaries, .images = {.arena = arena}};
  pm_map paths = {0};
  PM_EACH(stored, binaries->functions)
    if (stored->address && pm_map_add(arena, &paths, pm_hash_string(stored->path)))
      *PM_PUSH(arena, s.images.all) = pm_read_image(arena, stored->path);
  if (!s.images.all.count)
    return PM_COMPLAIN("--perf needs the addresses of the functions: give the executable, and not "
                       "its objects");
  pm_histogram histogram;
  if (pm_lacks_code_p(&s.images) || !pm_read_samples(arena, path, find_bin, &s, &histogram) ||
      s.images.stale)
    return false;
  if (!s.matched)
    return PM_COMPLAIN("%s has no samples in %s%s", path, s.images.all.at->path,
                       s.images.all.count > 1 ? " or the other files" : "");
  *run = (pm_sampled_run){.timer = histogram.timer};
  for (uint32_t i = 0; i < histogram.bins.count; i++)
    if (histogram.bins.at[i].samples > 0) {
      s.bins.at[i].tally = histogram.bins.at[i];
      *PM_PUSH(arena, run->tallies) = s.bins.at[i];
    }
  return true;
}
