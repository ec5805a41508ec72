/* Finds out how loop interchange reordered a nest. */
#ifndef PM_GCC_GIMPLE_INTERCHANGE_H
#define PM_GCC_GIMPLE_INTERCHANGE_H

/* To be called before and after the pass. */
void pm_note_strides();
void pm_find_interchanges();

#endif
