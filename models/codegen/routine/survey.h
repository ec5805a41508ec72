/* A survey is a loop without its work: it only finds the memory that the loop uses. */
#ifndef PM_CODEGEN_ROUTINE_SURVEY_H
#define PM_CODEGEN_ROUTINE_SURVEY_H

#include "codegen/routine/writer.h"

/* Returns a writer whose actions are calls of READS, WRITES and the like.  In CUDA it may read the
   data that the loop does not change; in C it reads none.  A condition that it cannot evaluate is
   taken to hold. */
pm_writer *pm_new_survey(pm_routine *routine, bool cuda);

#endif
