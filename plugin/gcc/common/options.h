/* The plugin's arguments. */
#ifndef PM_GCC_COMMON_OPTIONS_H
#define PM_GCC_COMMON_OPTIONS_H

#include "gcc/common/gcc.h"

extern "C" {
#include "workload/given/inputs.h"
#include "machine/gpu.h"
}

enum pm_warn_level { PM_WARN_MEMORY, PM_WARN_NONE, PM_WARN_ALL };
enum pm_note_level { PM_NOTE_FULL, PM_NOTE_SUMMARY, PM_NOTE_NONE };

struct pm_plugin_options {
  pm_inputs inputs;
  const struct pm_problem *problem; /* of the recorded runs of a sizes file, or NULL */
  const pm_gpu *gpu;                /* or NULL */
  uint32_t warn;                    /* pm_warn_level */
  uint32_t note;                    /* pm_note_level */
  bool keep_facts;                  /* they go where strip leaves them */
  bool record;                      /* the code is to count what it does */
  bool linked;                      /* the link line is known to have the plugin */
};

extern pm_plugin_options pm_options;

/* Whether functions need skeletons: for the notes, or to find their counts in recorded runs. */
inline bool pm_sketches_p() {
  return pm_options.note == PM_NOTE_FULL || pm_options.problem;
}

/* Reads the arguments; a bad one is an error of the compilation. */
void pm_read_options(const plugin_name_args *plugin);

/* Returns the machine to predict the current function for. */
const pm_machine *pm_chosen_machine();

/* Whether the command that started this compiler has the QUOTED option, such as "'-c'", or is not
   known. */
bool pm_driver_may_have_p(const char *quoted);

#endif
