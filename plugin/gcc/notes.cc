/* Notes have no relocations: with them, one linker or another keeps dead code or fails.  A function
   is known by the name of its symbol.  The note of a COMDAT function joins the function's group, so
   that the linker keeps one of each. */
#include "notes.h"

#include "extents.h"
#include "isa.h"
#include "options.h"
#include "state.h"

#include "opts.h"
#include "toplev.h"
#include "version.h"

extern "C" {
#include "note/note.h"
}

namespace {

const size_t bytes_per_line = 256;

void add_bytes(pm_text *out, const pm_text &bytes) {
  for (size_t start = 0; start < bytes.size; start += bytes_per_line) {
    char line[4 * bytes_per_line];
    size_t length = 0;
    for (size_t i = start; i < bytes.size && i < start + bytes_per_line; i++) {
      unsigned char byte = bytes.bytes[i];
      if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\') {
        line[length++] = byte;
        continue;
      }
      line[length++] = '\\';
      for (int shift = 6; shift >= 0; shift -= 3)
        line[length++] = '0' + (byte >> shift & 7);
    }
    pm_text_add(out, "\t.ascii \"");
    pm_text_append(out, line, length);
    pm_text_add(out, "\"\n");
  }
}

/* Adds a note whose descriptor the DIRECTIVES give, in so many BYTES. */
void add_raw_note(pm_text *out, pm_note_type type, const pm_text &directives, size_t bytes,
                  const char *group) {
  if (group)
    pm_text_format(out, "\t.pushsection " PM_NOTE_SECTION ",\"G\",%%note,%s,comdat\n", group);
  else
    pm_text_add(out, "\t.pushsection " PM_NOTE_SECTION ",\"\",%note\n");
  pm_text_format(
      out, "\t.balign 4\n\t.4byte %zu, %zu, %d\n\t.asciz \"" PM_NOTE_OWNER "\"\n\t.balign 4\n",
      sizeof PM_NOTE_OWNER, bytes, type);
  pm_text_append(out, directives.bytes, directives.size);
  pm_text_add(out, "\t.balign 4\n\t.popsection\n");
}

void add_note(pm_text *out, pm_note_type type, const void *record, const char *group) {
  pm_text descriptor = pm_note_write(out->arena, type, record);
  pm_text directives = {out->arena, nullptr, 0, 0};
  add_bytes(&directives, descriptor);
  add_raw_note(out, type, directives, descriptor.size, group);
}

/* Stores the CPU or GPU with this YAML, unless it is the SHIPPED one. */
void add_machine(pm_text *out, const pm_shipped_machine *shipped, const char *yaml) {
  pm_stored_machine stored = {pm_machine_hash(yaml), yaml};
  if (!shipped || !pm_equal(shipped->yaml, yaml))
    add_note(out, PM_NOTE_MACHINE, &stored,
             pm_format(out->arena, ".perfmodel.machine.%" PRIx64, stored.hash));
}

/* Adds the notes that describe the unit, and returns its id. */
int64_t add_unit(pm_text *out) {
  const pm_machine *machine = pm_chosen_machine();
  const char *yaml = pm_machine_yaml(out->arena, machine);
  pm_unit unit = {};
  unit.plugin_version = PM_VERSION;
  unit.compiler = version_string;
  unit.flags = pm_code_flags(out->arena);
  unit.isa = pm_target_isa;
  unit.source = in_lto_p || !main_input_filename ? "" : pm_base_name(main_input_filename);
  unit.machine = machine->name;
  unit.machine_hash = pm_machine_hash(yaml);
  unit.inputs = pm_options.inputs;
  const pm_gpu *gpu = pm_options.gpu;
  const char *gpu_yaml = gpu ? pm_gpu_yaml(out->arena, gpu) : nullptr;
  unit.gpu = gpu ? gpu->name : nullptr;
  unit.gpu_hash = gpu ? pm_machine_hash(gpu_yaml) : 0;
  pm_unit_identify(out->arena, &unit);
  add_note(out, PM_NOTE_UNIT, &unit, nullptr);
  add_machine(out, pm_catalogue_find(&pm_shipped, machine->name), yaml);
  if (gpu)
    add_machine(out, pm_catalogue_find_gpu(&pm_shipped, gpu->name), gpu_yaml);
  return unit.id;
}

const char *symbol_name(tree identifier) {
  return IDENTIFIER_POINTER(identifier) + (IDENTIFIER_POINTER(identifier)[0] == '*');
}

} // namespace

/* Options with paths would tie the note to a folder, and those that icecc adds to a host. */
const char *pm_code_flags(pm_arena *arena) {
  static const char *const kept[] = {"-O", "-m", "-f", "-std=", "--param"};
  static const char *const dropped[] = {
      "-fplugin",          "-fdump",           "-fopt-info",  "-fdiagnostics",   "-fltrans",
      "-fresolution",      "-frandom-seed",    "-fsave-opt",  "-fcompare-debug", "-fpreprocessed",
      "-fdirectives-only", "-fpch-preprocess", "--param=ggc-"};
  pm_text flags = {arena, nullptr, 0, 0};
  for (unsigned i = 0; i < save_decoded_options_count; i++) {
    const char *text = save_decoded_options[i].orig_option_with_args_text;
    bool keep = false;
    for (const char *prefix : kept)
      keep |= pm_starts_with(text, prefix) && !strchr(text, '/');
    for (const char *prefix : dropped)
      keep &= !pm_starts_with(text, prefix);
    if (keep) {
      pm_text_separate(&flags, " ");
      pm_text_add(&flags, text);
    }
  }
  return pm_text_string(&flags);
}

pm_text pm_note_directives(const pm_predictions &predictions) {
  static int64_t unit;
  pm_text out = {&pm_state.arena, nullptr, 0, 0};
  int64_t id = unit ? unit : add_unit(&out);
  pm_record record = {id,
                      symbol_name(DECL_ASSEMBLER_NAME(current_function_decl)),
                      !TREE_PUBLIC(current_function_decl),
                      predictions,
                      {}};
  if (pm_options.note == PM_NOTE_FULL)
    record.facts = pm_state.facts;
  tree group = DECL_COMDAT_GROUP(current_function_decl);
  const char *group_name =
      group ? symbol_name(DECL_P(group) ? DECL_ASSEMBLER_NAME(group) : group) : nullptr;
  add_note(&out, PM_NOTE_FUNCTION, &record, group_name);
  pm_text extents = {out.arena, nullptr, 0, 0};
  if (size_t bytes = pm_options.note == PM_NOTE_FULL ? pm_extent_directives(&extents) : 0)
    add_raw_note(&out, PM_NOTE_EXTENTS, extents, bytes, group_name);
  unit = id;
  return out;
}
