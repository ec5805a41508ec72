/* With -flto, takes the pragmas and stamps from the compiler to the link-time optimiser.  An
   attribute would reach the link too, but it can change the code.  So the pragmas go into a section
   of their own among GCC's, which a link without the plugin passes over.  It has the name of the
   body of a function that no program can have, and is written again for each partition.

   GCC applies the prefix maps to the files of locations as it writes them.  As it reads them, it
   puts the way to the compiler's folder before those that are relative.  To learn that way, the
   section starts with a record that only names one such file. */
#include "gcc/driver/driver.h"

#include "gcc/common/state.h"
#include "gcc/skeleton/skeleton.h"

#include "context.h"
#include "file-prefix-map.h"
#include "lto-streamer.h"

pm_pragma_list pm_pragmas;

namespace {

const char section_name[] = "perfmodel-pragmas", stamps_name[] = "perfmodel-stamps";

void put_pragma(pm_text *out, pm_pragma pragma) {
  for (const char **file : {&pragma.file, &pragma.main_file})
    *file = *file ? pm_copy_string(out->arena, remap_debug_filename(*file)) : nullptr;
  pm_encode(out, &pm_pragma_schema, &pragma);
}

void write_section(const char *section, const void *bytes, size_t size) {
  char *name = lto_get_section_name(LTO_section_function_body, section, 0, nullptr);
  lto_begin_section(name, false);
  lto_write_data(bytes, size);
  lto_end_section();
  free(name);
}

void write_pragmas() {
  if (pm_stamps.count && !lto_stream_offload_p)
    write_section(stamps_name, pm_stamps.at, pm_stamps.count * sizeof *pm_stamps.at);
  if (!pm_pragmas.count || lto_stream_offload_p)
    return;
  pm_arena scratch = {};
  pm_text bytes = {&scratch, nullptr, 0, 0};
  pm_pragma example = {};
  cgraph_node *node;
  FOR_EACH_FUNCTION(node) {
    const char *file = !example.file && node->definition ? DECL_SOURCE_FILE(node->decl) : nullptr;
    if (file && pm_located_p(DECL_SOURCE_LOCATION(node->decl)) &&
        !IS_ABSOLUTE_PATH(remap_debug_filename(file)))
      example.file = file;
  }
  put_pragma(&bytes, example);
  PM_EACH(pragma, pm_pragmas)
    put_pragma(&bytes, *pragma);
  write_section(section_name, bytes.bytes, bytes.size);
  pm_arena_release(&scratch);
}

/* Returns what GCC has put before the relative names of OBJECT, of which EXAMPLE is one. */
const char *way_to(const lto_file_decl_data *object, const char *example) {
  const char *shortest = nullptr;
  size_t length = example ? strlen(example) : 0;
  cgraph_node *node;
  FOR_EACH_FUNCTION(node) {
    const char *file = example && node->lto_file_data == object && node->definition
                           ? DECL_SOURCE_FILE(node->decl)
                           : nullptr;
    size_t way = file && strlen(file) >= length ? strlen(file) - length : SIZE_MAX;
    if (way != SIZE_MAX && pm_equal(file + way, example) && (!way || file[way - 1] == '/') &&
        (!shortest || way < strlen(shortest)))
      shortest = pm_copy_bytes(&pm_unit_arena, file, way);
  }
  return shortest ? shortest : "";
}

void read_section(const lto_file_decl_data *object, const char *bytes, size_t size) {
  const char *way = nullptr;
  pm_pragma pragma;
  for (size_t used; (used = pm_decode(&pm_unit_arena, bytes, size, &pm_pragma_schema, &pragma));
       bytes += used, size -= used) {
    if (!way) {
      /* A partition is read in the folder where it was written. */
      way = flag_ltrans ? "" : way_to(object, pragma.file);
    } else if (pragma.file && pragma.main_file) {
      for (const char **file : {&pragma.file, &pragma.main_file})
        *file = IS_ABSOLUTE_PATH(*file) ? *file : pm_format(&pm_unit_arena, "%s%s", way, *file);
      *PM_PUSH(&pm_unit_arena, pm_pragmas) = pragma;
    }
  }
}

/* Returns a copy of the SECTION of OBJECT, and sets *SIZE; to 0 if there is none. */
const char *contents_of(lto_file_decl_data *object, const char *section, size_t *size) {
  const char *bytes = lto_get_raw_section_data(object, LTO_section_function_body, section, 0, size);
  *size = bytes ? *size : 0;
  const char *copy = pm_copy_bytes(&pm_unit_arena, bytes ? bytes : "", *size);
  if (bytes)
    lto_free_raw_section_data(object, LTO_section_function_body, section, bytes, *size);
  return copy;
}

void read_pragmas() {
  for (lto_file_decl_data **object = lto_get_file_decl_data(); *object; object++) {
    size_t size;
    const char *bytes = contents_of(*object, section_name, &size);
    if (size)
      read_section(*object, bytes, size);
    bytes = contents_of(*object, stamps_name, &size);
    for (size_t at = 0; at + sizeof *pm_stamps.at <= size; at += sizeof *pm_stamps.at)
      memcpy(PM_PUSH(&pm_unit_arena, pm_stamps), bytes + at, sizeof *pm_stamps.at);
  }
}

class carrier : public ipa_opt_pass_d, public pm_malloced {
public:
  explicit carrier(const pass_data &data)
      : ipa_opt_pass_d(data, g, nullptr, write_pragmas, read_pragmas, write_pragmas, read_pragmas,
                       nullptr, 0, nullptr, nullptr) {}
  bool gate(function *) override {
    return flag_generate_lto || in_lto_p;
  }
};

} // namespace

void pm_carry_pragmas(const char *plugin) {
  pass_data data = {};
  data.type = IPA_PASS;
  data.name = "*perfmodel_pragmas";
  data.tv_id = TV_PLUGIN_RUN;
  register_pass_info info = {new carrier(data), "whole-program", 1, PASS_POS_INSERT_AFTER};
  register_callback(plugin, PLUGIN_PASS_MANAGER_SETUP, nullptr, &info);
}
