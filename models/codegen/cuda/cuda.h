/* Writes CUDA for some loops under a plan.  doc/cuda.md describes the result. */
#ifndef PM_CODEGEN_CUDA_CUDA_H
#define PM_CODEGEN_CUDA_CUDA_H

#include "gpu/offload/answer.h"
#include "program/stored.h"

/* Returns the text of the file for the best plan of ANSWER, or NULL and why it would not do what
   the loops do. */
const char *pm_emit_cuda(const pm_gpu_answer *answer, pm_demangler *demangle, pm_error *error);

#endif
