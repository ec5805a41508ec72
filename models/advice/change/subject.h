/* Internal to advice/: the loop that is being advised, and what a kind of advice answers. */
#ifndef PM_ADVICE_CHANGE_SUBJECT_H
#define PM_ADVICE_CHANGE_SUBJECT_H

#include "advice/change/request.h"
#include "advice/change/variant.h"
#include "dependence/study.h"
#include "result/advice_ids.h"

/* Less than this is not worth the user's time, nor within the models' accuracy. */
#define PM_LEAST_SPEEDUP 1.1

typedef struct pm_subject {
  pm_arena *arena; /* released after each kind */
  const pm_advice_request *request;
  pm_study *study;
  uint32_t position, loop; /* of the nest in its function, and of the loop in that */
  const pm_prediction *prediction;
  /* The rest is for a loop with machine code and no machine loop inside. */
  const pm_code_options *options;
  const pm_inputs *inputs; /* that it was timed for, before their cases were resolved */
  const pm_timed_nest *timed;
  /* These are short ways into that. */
  const pm_machine *machine;
  const pm_workload *workload;
  const pm_analysis *analysis;
  const pm_nest *nest;
  const pm_code *code;
  const pm_shape *shape;
  uint32_t level; /* that its machine loop runs along */
  pm_timing timing;
  double cycles;  /* of an iteration */
  bool unaliased; /* an earlier change has ruled out overlaps */
  bool committed; /* the change is made for the sake of other sizes, so a loss is wanted too */
  pm_dependences **tests; /* where they are kept once they have been asked for */
} pm_subject;

/* An object of the program's trace, and what a change does to it. */
typedef struct pm_changed_object {
  uint32_t object;  /* 0 if it is not known; then the array's name stands for it */
  const char *name; /* may be NULL */
  uint64_t array;   /* that of its accesses in the loop where the change was proposed */
  double bytes[3];  /* as its kind means them */
} pm_changed_object;

/* A change that other loops feel too: of flags, of the layout of data, or of its pages. */
typedef struct pm_wide_change {
  uint32_t flags; /* as its kind means them */
  PM_ARRAY(pm_changed_object) objects;
} pm_wide_change;

typedef struct pm_proposal {
  double speedup;
  double least; /* the speedup if what this kind cannot be sure of goes badly; 0 if there is none */
  double most;  /* likewise if it goes well, for advice about a whole nest */
  /* The speedup is of the subject's own time; or of all within the loop `covers` - 1 of its nest.
   */
  uint32_t covers;
  const pm_place *joined;  /* another innermost loop of the function that it is also of, or NULL */
  const pm_variant *after; /* the subject once it is changed; NULL if it is no longer one loop */
  pm_wide_change wide;
  const char *action;    /* an order to the user, with its figures */
  const char *scope;     /* what becomes faster, if not just the loop: "for both loops" */
  pm_strings conditions; /* each completes "if ..." */
  pm_strings derived;    /* running variables that the change has to compute from the counters */
  bool attained;
} pm_proposal;

/* Each kind fills in a zeroed proposal, or leaves it so if it has nothing to say. */
typedef void pm_proposer(const pm_subject *subject, pm_proposal *out);
#define PM_DECLARE_PROPOSER(id, propose, ...) pm_proposer propose;
PM_ALL_ADVICE(PM_DECLARE_PROPOSER)

/* Sets the `speedup`, `least` and `after` of OUT for a CHANGE that was proposed at another loop.
   The speedup may be a loss.  It stays 0 if the loop does not feel the change. */
typedef void pm_applier(const pm_subject *subject, const pm_wide_change *change, pm_proposal *out);
pm_applier pm_apply_march, pm_apply_vector_flags, pm_apply_padding, pm_apply_staggering,
    pm_apply_member_arrays, pm_apply_huge_pages;

/* Completes SUBJECT, which has its loop and inputs, for the times of its nest. */
void pm_time_subject(const pm_arena *arena, pm_subject *subject, const pm_timed_nest *timed);
/* Gives SUBJECT, which is timed, a prediction of its own body, in ARENA. */
void pm_predict_subject(pm_arena *arena, pm_subject *subject);
/* Returns SUBJECT as it is AFTER a change, in ARENA. */
pm_subject pm_subject_after(pm_arena *arena, const pm_subject *subject, const pm_variant *after);

/* Adds the array of ACCESS to CHANGE, unless it is there, and returns it. */
pm_changed_object *pm_change_object(pm_arena *arena, pm_wide_change *change,
                                    const pm_access_shape *access);
/* Returns what CHANGE does to the array of ACCESS, or NULL. */
const pm_changed_object *pm_changed_object_of(const pm_wide_change *change,
                                              const pm_access_shape *access);

/* Whether the loop, or one that is unrolled into it, uses an array of CHANGE. */
bool pm_feels_change_p(const pm_subject *subject, const pm_wide_change *change);

/* Sets RANGE to that of the speedup of PROPOSAL (range.c).  FELT says that it is from an applier.
 */
void pm_speedup_range(const pm_subject *subject, const pm_proposal *proposal, bool felt,
                      double range[2]);

/* Returns the dependences of the subject's nest. */
pm_dependences *pm_subject_dependences(const pm_subject *subject);

/* Whether the loop has no loop inside it, not even an unrolled one. */
bool pm_leaf_p(const pm_subject *subject);
/* Whether its machine code has an instruction of this KIND. */
bool pm_has_class_p(const pm_subject *subject, pm_class kind);
/* Returns the cycles of an iteration if its instructions took no time. */
double pm_transfer_time(const pm_subject *subject);
/* These two hold for any committed subject.  Whether the loop would gain enough if all its data
 * were in L1. */
bool pm_waits_for_data_p(const pm_subject *subject);
/* Whether the loop would gain enough if its instructions took no time. */
bool pm_waits_for_core_p(const pm_subject *subject);

/* The rest is in words.c. */

/* Adds the CONDITIONS that are not evident to OUT. */
void pm_state_conditions(pm_arena *arena, const pm_dependences *tests,
                         const pm_conditions *conditions, pm_proposal *out);
/* Adds the condition that the order of a floating-point reduction may change, unless the flags
   already allow that. */
void pm_state_reordering(const pm_subject *subject, pm_proposal *out);

/* Adds the array NAME, which may be NULL, to NAMES unless it is there. */
void pm_add_array_name(pm_arena *arena, pm_strings *names, const char *name);
/* Returns "a, b and c", cut short if there are many. */
const char *pm_name_list(pm_arena *arena, const pm_strings *names);
/* Returns "the loop at line 7", or the like, for LOOP of the subject's nest. */
const char *pm_loop_words(const pm_subject *subject, uint32_t loop);

/* Returns what PROPOSAL asks for, and the whole text with its speedup and RANGE, in ARENA. */
const char *pm_proposal_action(pm_arena *arena, const pm_subject *subject,
                               const pm_proposal *proposal);
const char *pm_proposal_text(pm_arena *arena, const pm_subject *subject,
                             const pm_proposal *proposal, const double range[2]);
/* Adds ", if A, and if B" to TEXT. */
void pm_word_conditions(pm_text *text, const pm_strings *conditions);

#endif
