/* Facts and names are as revealing as the source, so they go with the debug information, and only
   briefs go where `strip` leaves them.  The notes of a COMDAT function join the function's group,
   so that the linker keeps one of each.

   Only an anchor has relocations.  Outside debug information they would make one linker or another
   keep dead code or fail. */
#include "gcc/driver/notes.h"

#include "gcc/rtl/insns.h"
#include "gcc/rtl/machine_loops.h"
#include "gcc/common/isa.h"
#include "gcc/common/options.h"
#include "gcc/driver/code_flags.h"
#include "gcc/common/state.h"
#include "gcc/skeleton/skeleton.h"

#include "file-prefix-map.h"
#include "version.h"

namespace {

/* A unit whose note has been written.  Functions differ in their units by a `target` attribute, or
   under -flto by the files that they come from. */
struct written_unit {
  int64_t id;
  bool briefed;
};

/* This keeps a note below PM_MAX_NOTE_BYTES. */
const uint32_t variables_per_note = 200;

pm_keyed<written_unit> units; /* by key_of */

pm_note_home home_in(const char *group) {
  return {!pm_options.keep_facts, group, true};
}

/* ---- Prefix maps ---- */

const char *mapped(const char *path) {
  const char *result = remap_debug_filename(path);
  return result == path ? path : pm_copy_string(&pm_state.arena, result);
}

/* The file of a size such as trips@FILE:LINE must still match those of the loops. */
pm_inputs mapped_inputs() {
  pm_inputs inputs = pm_options.inputs;
  inputs.sizes = {};
  PM_EACH(given, pm_options.inputs.sizes) {
    pm_size_input &size = *PM_PUSH(&pm_state.arena, inputs.sizes) = *given;
    if (pm_located_size_p(size.symbol)) {
      int prefix = strcspn(size.symbol, "@") + 1;
      size.symbol =
          pm_format(&pm_state.arena, "%.*s%s", prefix, size.symbol, mapped(size.symbol + prefix));
    }
  }
  return inputs;
}

void map_place(pm_place *place) {
  auto frames = place->inlined_into;
  place->file = mapped(place->file);
  place->inlined_into = {};
  PM_EACH(frame, frames)
    (*PM_PUSH(&pm_state.arena, place->inlined_into) = *frame).file = mapped(frame->file);
}

template <typename array> void unshare(array *items) {
  array shared = *items;
  *items = {};
  PM_EACH(item, shared)
    *PM_PUSH(&pm_state.arena, *items) = *item;
}

/* The messages that follow still go by the paths as they are. */
void map_record(pm_record *record) {
  unshare(&record->predictions);
  PM_EACH(prediction, record->predictions)
    map_place(&prediction->place);
  unshare(&record->facts.nests);
  PM_EACH(nest, record->facts.nests) {
    unshare(&nest->loops);
    PM_EACH(loop, nest->loops)
      map_place(&loop->place);
  }
}

/* ---- Units ---- */

/* Returns the hash of MACHINE, a CPU or GPU that PRINT turns into YAML, and stores it unless it is
   the SHIPPED one.  One that is stored is given by an argument, so it is the same for all units. */
template <typename T>
int64_t add_machine(pm_note_writer *out, const T *machine, const pm_shipped_machine *shipped,
                    const char *(*print)(pm_arena *, const T *)) {
  if (shipped && shipped->machine == machine)
    return shipped->hash;
  const char *yaml = print(out->arena, machine);
  pm_stored_machine stored = {pm_yaml_hash(yaml), yaml};
  if (!units.list.count && (!shipped || shipped->hash != stored.hash))
    out->add(home_in(pm_format(out->arena, ".perfmodel.machine.%" PRIx64, stored.hash)),
             PM_NOTE_MACHINE, &stored);
  return stored.hash;
}

/* Returns a hash of what may differ between the units of one output. */
uint64_t key_of(const pm_unit &unit) {
  uint64_t key = pm_hash_mix(pm_hash_string(unit.flags), pm_hash_string(unit.machine));
  if (in_lto_p)
    PM_EACH(size, unit.inputs.sizes)
      if (size->line) {
        key = pm_hash_bytes(pm_hash_mix(key, size->line), &size->value, sizeof size->value);
        for (const char *text : {size->symbol, size->function, size->text})
          key = pm_hash_mix(key, pm_hash_string(text ? text : ""));
      }
  return key;
}

/* Returns a hash that tells this output from others whose main file has the same name.  It becomes
   part of ids that `strip` leaves, so it holds no name that is private. */
int64_t object_id(const char *source) {
  static uint64_t id;
  if (id)
    return id >> 32;
  id = pm_hash_mix(pm_hash_string(source), pm_state.outline);
  symtab_node *node;
  FOR_EACH_DEFINED_SYMBOL(node)
  if (pm_exportable_p(node->decl) && DECL_ASSEMBLER_NAME_SET_P(node->decl))
    id += pm_hash_string(IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME_RAW(node->decl)));
  else
    id += pm_scramble(DECL_SOURCE_LINE(node->decl) + 1);
  return id >> 32;
}

/* Adds the notes that describe the unit whose FIRST function this is, and returns its id. */
int64_t add_unit(pm_note_writer *out, pm_unit unit, const pm_predictions &first) {
  const pm_machine *machine = pm_chosen_machine();
  unit.plugin_version = PM_VERSION;
  unit.compiler = version_string;
  unit.source = in_lto_p || !main_input_filename ? "" : pm_base_name(main_input_filename);
  unit.object = object_id(unit.source);
  unit.machine_hash =
      add_machine(out, machine, pm_catalogue_find(&pm_shipped, machine->name), pm_machine_yaml);
  unit.inputs = mapped_inputs();
  unit.from_runs = pm_options.problem != nullptr;
  if (const pm_gpu *gpu = pm_options.gpu) {
    unit.gpu = gpu->name;
    unit.gpu_hash =
        add_machine(out, gpu, pm_catalogue_find_gpu(&pm_shipped, gpu->name), pm_gpu_yaml);
  }
  pm_unit_identify(out->arena, &unit, &first);
  out->add(home_in(nullptr), PM_NOTE_UNIT, &unit);
  return unit.id;
}

/* ---- Functions ---- */

/* Returns the section that the current function shares with others, or NULL. */
const char *shared_section() {
  tree function = current_function_decl;
  if (flag_function_sections || DECL_COMDAT_GROUP(function) || DECL_SECTION_NAME(function) ||
      DECL_PRESERVE_P(function))
    return nullptr;
  const section *home = function_section(function);
  return home == text_section                   ? ".text"
         : SECTION_STYLE(home) == SECTION_NAMED ? home->named.name
                                                : nullptr;
}

/* For code that it has dropped, a linker writes 0 into debug information.  gold writes the offset
   within the section, which could pass for an address, so the section's own is there too. */
void add_anchor(pm_note_writer *out, const pm_record &record, const pm_text &descriptor,
                const char *group) {
  const char *definition = pm_definition_of(record.symbol);
  if (!definition)
    return;
  const char *label = pm_format(out->arena, PM_LABEL, pm_label_at(definition));
  const char *section = shared_section();
  out->open({true, group, true}, PM_NOTE_ANCHOR, sizeof(pm_anchor));
  out->add_word(pm_note_checksum(descriptor.bytes, descriptor.size));
  out->add_word(descriptor.size);
  const char *padding = POINTER_SIZE == 64 ? "" : ",0";
  for (const char *part : {POINTER_SIZE == 64 ? "\t.8byte " : "\t.4byte ", label, padding, ",",
                           section ? section : label, padding, "\n"})
    out->add_directives(part);
}

void add_function(pm_note_writer *out, pm_record record, const char *group) {
  map_record(&record);
  pm_text descriptor = out->add(home_in(group), PM_NOTE_FUNCTION, &record);
  pm_text extents = {out->arena, nullptr, 0, 0};
  if (size_t bytes = pm_options.note == PM_NOTE_FULL ? pm_extent_directives(&extents) : 0) {
    out->open(home_in(group), PM_NOTE_EXTENTS, bytes);
    out->add_directives(extents.bytes);
  }
  add_anchor(out, record, descriptor, group);
}

const char *comdat_group() {
  tree group = DECL_COMDAT_GROUP(current_function_decl);
  return group ? pm_symbol_name(DECL_P(group) ? DECL_ASSEMBLER_NAME(group) : group) : nullptr;
}

pm_unit current_unit() {
  pm_unit unit = {};
  unit.flags = pm_code_flags(&pm_state.arena);
  unit.isa = pm_target_isa;
  unit.machine = pm_chosen_machine()->name;
  unit.inputs = pm_options.inputs;
  return unit;
}

void add_thunks(pm_note_writer *out, int64_t unit) {
  PM_EACH(thunk, pm_state.thunks) {
    pm_record record = {};
    record.unit = unit;
    record.symbol = thunk->symbol;
    record.local = thunk->local;
    record.skeleton = thunk->skeleton;
    out->add(home_in(comdat_group()), PM_NOTE_FUNCTION, &record);
  }
}

} // namespace

const char *pm_variable_directives() {
  pm_note_writer out(&pm_state.arena);
  pm_variables all = pm_defined_variables();
  if (!all.count)
    return "";
  int64_t unit = units.list.count ? units.list.at[0].id : add_unit(&out, current_unit(), {});
  for (uint32_t first = 0; first < all.count; first += variables_per_note) {
    pm_variables some = {all.at + first, MIN(variables_per_note, all.count - first), 0};
    pm_packed_variables packed = {unit, pm_pack_variables(out.arena, &some)};
    out.add(home_in(nullptr), PM_NOTE_VARIABLES, &packed);
  }
  return out.finish();
}

const char *pm_note_directives(const pm_predictions &predictions) {
  pm_note_writer out(&pm_state.arena);
  pm_unit unit = current_unit();
  uint64_t key = key_of(unit);
  written_unit own =
      units.find(key) ? units.get(key) : written_unit{add_unit(&out, unit, predictions), false};

  pm_record record = {};
  record.unit = unit.id = own.id;
  record.symbol = pm_symbol_name(DECL_ASSEMBLER_NAME(current_function_decl));
  record.local = !TREE_PUBLIC(current_function_decl);
  record.predictions = predictions;
  if (pm_options.note == PM_NOTE_FULL) {
    record.facts = pm_state.facts;
    record.skeleton = pm_state.skeleton;
    record.outside_insns = pm_state.outside_insns;
  }
  add_function(&out, record, comdat_group());
  if (pm_options.note == PM_NOTE_FULL)
    add_thunks(&out, record.unit);
  if (!pm_options.keep_facts && predictions.count) {
    if (!own.briefed)
      pm_add_brief_unit(&out, unit);
    own.briefed = true;
    pm_add_brief(&out, record, comdat_group());
  }

  /* After a fault above, nothing of OUT is written. */
  units.at(&pm_unit_arena, key) = own;
  return out.finish();
}
