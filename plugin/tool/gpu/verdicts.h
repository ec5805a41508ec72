/* The offload verdict in the other subcommands. */
#ifndef PM_TOOL_GPU_VERDICTS_H
#define PM_TOOL_GPU_VERDICTS_H

#include "tool/binary/binary.h"
#include "tool/common/json.h"

#include "machine/gpu.h"
#include "gpu/offload/rewrite.h"
#include "result/verdict.h"

/* Returns the GPU called NAME, or without a NAME the one that ENTRY was compiled for; else NULL
   with ERROR set. */
const pm_gpu *pm_gpu_of(const pm_binaries *binaries, const pm_entry *entry, const char *name,
                        pm_error *error);

/* Returns the regions that the function of ENTRY may launch. */
pm_outlined_list pm_outlined_beside(const pm_binaries *binaries, const pm_entry *entry);

/* Returns a new object with the keys that `perfmodel gpu --format json` starts with. */
json_t *pm_verdict_json(const pm_offload_verdict *verdict);

#endif
