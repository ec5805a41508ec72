/* Machine files of Kerncraft (Hammer, Eitzinger, Hager and Wellein), read as ours. */
#ifndef PM_MACHINE_KERNCRAFT_H
#define PM_MACHINE_KERNCRAFT_H

#include "machine/machine.h"

struct pm_document;

/* Like pm_machine_load, but PATH must be a file of Kerncraft's. */
const pm_machine *pm_machine_import(pm_arena *arena, const pm_catalogue *catalogue,
                                    const char *path, pm_error *error);

bool pm_kerncraft_p(struct pm_document *document);
/* Returns the machine, called NAME and still unchecked, or NULL with the error set. */
pm_machine *pm_kerncraft_convert(struct pm_document *document, const pm_catalogue *catalogue,
                                 const char *name);

#endif
