/* perfmodel machine: lists, prints and checks machine files. */
#include "tool.h"

#include "machine/machine.h"

#include <stdio.h>

#ifdef __aarch64__
#define HOST_ISA "aarch64"
#else
#define HOST_ISA "x86-64"
#endif

int pm_manage_machines(const pm_command *command) {
  const char *action = command->operands.at[0];
  if (pm_equal(action, "list") && command->operands.count == 1) {
    for (uint32_t i = 0; i < pm_shipped.machine_count; i++)
      printf("%-16s %s\n", pm_shipped.machines[i].name, pm_shipped.machines[i].description);
    return PM_EXIT_DONE;
  }
  if ((!pm_equal(action, "show") && !pm_equal(action, "check")) || command->operands.count != 2) {
    pm_report("usage: perfmodel machine list | show NAME | check FILE");
    return PM_EXIT_BAD_INPUT;
  }
  pm_error error;
  const char *name = command->operands.at[1];
  const pm_machine *machine = pm_machine_load(command->arena, &pm_shipped, name, HOST_ISA, &error);
  if (!machine) {
    pm_report("%s", error.message);
    return PM_EXIT_BAD_INPUT;
  }
  if (pm_equal(action, "show"))
    fputs(pm_machine_yaml(command->arena, machine), stdout);
  else
    printf("%s: a valid description of the machine '%s'\n", name, machine->name);
  return PM_EXIT_DONE;
}
