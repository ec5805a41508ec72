/* What the plugin does besides reading loops: pragmas, predictions, messages and dependencies. */
#ifndef PM_GCC_DRIVER_DRIVER_H
#define PM_GCC_DRIVER_DRIVER_H

#include "gcc/driver/notes.h"

/* pragmas.cc */
/* The callback for PLUGIN_PRAGMAS. */
void pm_register_pragmas(void *, void *);

/* Flags the loops of the current function that a pragma silences.  At link time, also puts the
   sizes that pragmas give it among the inputs. */
void pm_apply_pragmas();

/* carried_pragmas.cc */
/* Those of this unit; at link time, of all units, with their files named as locations name them. */
typedef PM_ARRAY(pm_pragma) pm_pragma_list;
extern pm_pragma_list pm_pragmas;

void pm_carry_pragmas(const char *plugin);

/* predictions.cc */
/* The results live in the function's arena. */
pm_predictions pm_predict_function();
/* What the last of those were made from. */
extern struct pm_advice_request pm_predicted;
/* What recorded runs have told of that function, or NULL. */
extern const struct pm_told_function *pm_told;
/* Reports a size from a file that leaves one of their loops no iterations. */
void pm_check_given_sizes();

/* diagnostics.cc */
/* Turns the plugin's warnings on, unless the command line has decided about them. */
void pm_enable_warnings();

/* Reports the PREDICTIONS of the current function, once for each loop of the source. */
void pm_diagnose(const pm_predictions &predictions);

/* dependencies.cc */
/* Covers the plugin itself and each file that is read into pm_unit_arena from now on. */
void pm_track_dependencies(const char *plugin);

#endif
