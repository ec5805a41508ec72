/* CUDA for the best plan of an answer. */
#ifndef PM_CODEGEN_CUDA_EMIT_H
#define PM_CODEGEN_CUDA_EMIT_H

#include "gpu/offload/answer.h"
#include "program/entry.h"

/* Returns the text of the file, or NULL and why it would not do what the loops do. */
const char *pm_emit_answer(const pm_gpu_answer *answer, pm_demangler *demangle, pm_error *error);

#endif
