/* perfmodel machine: lists, prints, checks and imports machine files. */
#include "tool/output/output.h"
#include "tool/common/tool.h"

#include "base/file.h"
#include "machine/gpu.h"
#include "machine/kerncraft.h"

#include <unistd.h>

static const char *list_machines(pm_arena *arena) {
  pm_text list = {.arena = arena};
  for (uint32_t i = 0; i < pm_shipped.machine_count; i++)
    pm_text_format(&list, "%-16s %s\n", pm_shipped.machines[i].name,
                   pm_shipped.machines[i].description);
  for (uint32_t i = 0; i < pm_shipped.gpu_count; i++)
    pm_text_format(&list, "%-16s GPU: %s\n", pm_shipped.gpus[i].name,
                   pm_shipped.gpus[i].description);
  return pm_text_string(&list);
}

static const char *show_cpu(pm_arena *arena, const pm_machine *machine, const char *checked) {
  return !machine  ? NULL
         : checked ? pm_format(arena, "%s: a valid description of the machine '%s'\n", checked,
                               machine->name)
                   : pm_machine_yaml(arena, machine);
}

static const char *show_gpu(pm_arena *arena, const pm_gpu *gpu, const char *checked) {
  return !gpu ? NULL
         : checked
             ? pm_format(arena, "%s: a valid description of the GPU '%s'\n", checked, gpu->name)
             : pm_gpu_yaml(arena, gpu);
}

/* A file is read only once, since it may be a pipe. */
static const char *show(pm_arena *arena, const char *name, const char *checked, pm_error *error) {
  const pm_catalogue *all = &pm_shipped;
  pm_text text = {.arena = arena};
  if (pm_catalogue_find_gpu(all, name))
    return show_gpu(arena, pm_gpu_load(arena, all, name, error), checked);
  if (pm_catalogue_find(all, name) || pm_equal(name, "native") || access(name, F_OK) != 0)
    return show_cpu(arena, pm_machine_load(arena, all, name, PM_HOST_ISA, error), checked);
  if (!pm_read_text(name, &text, error))
    return NULL;
  return pm_gpu_text_p(arena, all, text.bytes, name)
             ? show_gpu(arena, pm_gpu_parse(arena, all, text.bytes, text.size, name, error),
                        checked)
             : show_cpu(arena, pm_machine_parse(arena, all, text.bytes, text.size, name, error),
                        checked);
}

/* Returns what the COMMAND prints, or NULL with ERROR set. */
static const char *run(const pm_command *command, pm_error *error) {
  pm_arena *arena = command->arena;
  const char *action = command->operands.at[0];
  bool check = pm_equal(action, "check");
  bool import = pm_equal(action, "import");
  if (pm_equal(action, "list") && command->operands.count == 1)
    return list_machines(arena);
  if (!(check || import || pm_equal(action, "show")) || command->operands.count != 2) {
    pm_error_set(error, "usage: perfmodel machine list | show NAME | check FILE | "
                        "import KERNCRAFT.yml -o FILE");
    return NULL;
  }
  const char *name = command->operands.at[1];
  return import ? show_cpu(arena, pm_machine_import(arena, &pm_shipped, name, error), NULL)
                : show(arena, name, check ? name : NULL, error);
}

static int manage_machines(const pm_command *command) {
  pm_error error;
  const char *text = run(command, &error);
  if (!text)
    pm_report("%s", error.message);
  return text && pm_write_output(command, text) ? PM_EXIT_DONE : PM_EXIT_BAD_INPUT;
}

const pm_subcommand pm_machine_command = {
    .name = "machine",
    .usage = "list | show NAME | check FILE | import KERNCRAFT.yml -o FILE",
    .purpose = "work with machine files",
    .run = manage_machines,
    .least_operands = 1,
    .most_operands = PM_ANY_NUMBER,
    .writes_file = true};
