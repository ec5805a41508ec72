/* Names the differences between two builds of a loop: in what the optimiser did, in the data, in
   the work, and in how it was built.  A figure is named if it differs by more than 5% of the larger
   value, so 16 -> 24 bytes is, and 20 -> 21 flops is not.  A penalty is named if it accounts for
   more than half of the change.  These are differences, and no proof that one caused the change. */
#include "compare/compare.h"

#include "base/number.h"

#include <math.h>

/* A figure must change by this share to be named. */
static const double notable_share = 0.05;

typedef struct inquiry {
  pm_arena *arena;
  const pm_prediction *old, *new;
  pm_strings causes;
} inquiry;

#define ADD(q, ...) PM_PUSH_FORMAT((q)->arena, (q)->causes, __VA_ARGS__)

static bool differs_p(double old, double new) {
  return fabs(new - old) > notable_share * pm_max(fabs(old), fabs(new));
}

static void add_figure(inquiry *q, const char *what, double old, double new) {
  if (differs_p(old, new))
    ADD(q, "%s %s -> %s", what, pm_figure(q->arena, old), pm_figure(q->arena, new));
}

/* Returns those of WORDS that OTHERS lacks. */
static pm_strings missing_from(pm_arena *arena, pm_strings words, pm_strings others) {
  pm_strings missing = {0};
  PM_EACH(word, words)
    if (pm_find_name(others.at, others.count, *word) < 0)
      *PM_PUSH(arena, missing) = *word;
  return missing;
}

static void add_transforms(inquiry *q) {
  pm_strings old = pm_transform_names(q->arena, q->old);
  pm_strings new = pm_transform_names(q->arena, q->new);
  pm_strings lost = missing_from(q->arena, old, new);
  pm_strings gained = missing_from(q->arena, new, old);
  /* Versions come and go with vectors and library calls. */
  bool implied = (q->old->transforms ^ q->new->transforms) & (PM_VECTORISED | PM_LIBRARY_CALL);
  PM_EACH(name, lost)
    if (!implied || !pm_equal(*name, "versioned"))
      ADD(q, "no longer %s", *name);
  PM_EACH(name, gained)
    if (!implied || !pm_equal(*name, "versioned"))
      ADD(q, "now %s", *name);
  if (!q->causes.count && !q->new->outer)
    add_figure(q, "iterations a pass", q->old->iterations_per_pass, q->new->iterations_per_pass);
}

static const char *name_of(const pm_stream *access) {
  return access->array ? access->array : "an unnamed array";
}

/* Lists the arrays that LOOP moves through, or only those that it WRITES. */
static pm_strings streams_of(pm_arena *arena, const pm_prediction *loop, bool writes) {
  pm_strings names = {0};
  PM_EACH(access, loop->accesses)
    if (access->stride_bytes != 0 && (access->write || !writes) &&
        pm_find_name(names.at, names.count, name_of(access)) < 0)
      *PM_PUSH(arena, names) = name_of(access);
  return names;
}

static bool add_streams(inquiry *q, bool writes) {
  pm_strings old = streams_of(q->arena, q->old, writes);
  pm_strings new = streams_of(q->arena, q->new, writes);
  bool more = new.count > old.count;
  uint32_t count = more ? new.count - old.count : old.count - new.count;
  pm_strings names = missing_from(q->arena, more ? new : old, more ? old : new);
  if (count)
    ADD(q, "%s %s %sstream%s (%s)", count == 1 ? "one" : pm_format(q->arena, "%u", count),
        more ? "more" : "fewer", writes ? "store " : "", count == 1 ? "" : "s",
        pm_join(q->arena, names, ", "));
  return count;
}

/* Returns the access of LOOP to the array NAME that has the longest stride, or NULL. */
static const pm_stream *widest_access(const pm_prediction *loop, const char *name) {
  const pm_stream *widest = NULL;
  PM_EACH(access, loop->accesses)
    if (pm_equal(name_of(access), name) &&
        (!widest || isnan(access->stride_bytes) ||
         fabs(access->stride_bytes) > fabs(widest->stride_bytes)))
      widest = access;
  return widest;
}

static const char *stride_of(pm_arena *arena, const pm_stream *access) {
  return isnan(access->stride_bytes) ? "irregular"
         : access->stride            ? pm_format(arena, "%s B", access->stride)
                          : pm_format(arena, "%s B", pm_figure(arena, access->stride_bytes));
}

static void add_strides(inquiry *q) {
  pm_strings names = streams_of(q->arena, q->new, false);
  PM_EACH(name, names) {
    const pm_stream *old = widest_access(q->old, *name);
    const pm_stream *new = widest_access(q->new, *name);
    if (!old || !new)
      continue;
    if (old->element_bytes != new->element_bytes)
      ADD(q, "%s has elements of %u B, from %u", *name, new->element_bytes, old->element_bytes);
    else if (!pm_equal(stride_of(q->arena, old), stride_of(q->arena, new)))
      ADD(q, "the stride of %s is %s, from %s", *name, stride_of(q->arena, new),
          stride_of(q->arena, old));
  }
}

static void add_sizes(inquiry *q) {
  PM_EACH(new, q->new->sizes)
    PM_EACH(old, q->old->sizes)
      if (new->origin == PM_DERIVED && old->origin == PM_DERIVED &&pm_equal(old->name, new->name))
        add_figure(q, new->name, old->value, new->value);
}

static void add_traffic(inquiry *q) {
  uint32_t caches = q->new->links.count;
  for (uint32_t level = caches; caches == q->old->links.count && level-- > 0;) {
    double old = q->old->links.at[level].load_bytes + q->old->links.at[level].store_bytes;
    double new = q->new->links.at[level].load_bytes + q->new->links.at[level].store_bytes;
    add_figure(q, pm_format(q->arena, "bytes on %s", pm_link_name(q->arena, level, caches)), old,
               new);
    if (differs_p(old, new))
      return;
  }
}

static double slow_flops(const pm_row *row) {
  double count = 0;
  PM_EACH(flops, row->nest->loops.at[row->index].flops)
    count += flops->kind == PM_FLOP_DIVIDE || flops->kind == PM_FLOP_SQRT ? flops->count : 0;
  return count;
}

static double penalty_of(const pm_prediction *loop, uint32_t kind) {
  return kind < loop->penalties.count ? loop->penalties.at[kind] : 0;
}

static void add_limits(inquiry *q) {
  double change = q->new->cycles - q->old->cycles;
  if ((q->old->assumptions ^ q->new->assumptions) & PM_ASSUMES_LIBRARY_COST)
    ADD(q, "%s calls a function",
        q->new->assumptions &PM_ASSUMES_LIBRARY_COST ? "now" : "no longer");
  if (q->old->bound != q->new->bound && q->new->bound == PM_BOUND_LATENCY)
    ADD(q, "now limited by a chain of dependencies");
  for (uint32_t kind = 0; kind < PM_PENALTIES && differs_p(q->old->cycles, q->new->cycles); kind++)
    if ((penalty_of(q->new, kind) - penalty_of(q->old, kind)) / change > 0.5)
      add_figure(q, pm_format(q->arena, "cycles of %s", pm_penalty_names[kind]),
                 penalty_of(q->old, kind), penalty_of(q->new, kind));
}

/* Lists the flags of UNIT that OTHER lacks. */
static const char *own_flags(pm_arena *arena, const pm_unit *unit, const pm_unit *other) {
  enum { MAX_NAMED_FLAGS = 4 };
  pm_strings flags =
      missing_from(arena, pm_split(arena, unit->flags), pm_split(arena, other->flags));
  if (flags.count > MAX_NAMED_FLAGS) {
    flags.at[MAX_NAMED_FLAGS] = "...";
    flags.count = MAX_NAMED_FLAGS + 1;
  }
  return pm_join(arena, flags, " ");
}

static void add_build(inquiry *q, const pm_unit *old, const pm_unit *new) {
  const char *gained = own_flags(q->arena, new, old);
  const char *lost = own_flags(q->arena, old, new);
  if (*gained)
    ADD(q, "built with %s%s%s", gained, *lost ? " in place of " : "", lost);
  else if (*lost)
    ADD(q, "built without %s", lost);
  if (new->compiler && !pm_equal(old->compiler, new->compiler))
    ADD(q, "built by GCC %s", new->compiler);
}

pm_strings pm_causes_of_change(pm_arena *arena, const pm_row *old, const pm_row *new) {
  inquiry q = {arena, old->loop, new->loop, {0}};
  add_transforms(&q);
  add_figure(&q, "cores", pm_max(1, q.old->cores), pm_max(1, q.new->cores));
  add_sizes(&q);
  uint32_t before_data = q.causes.count;
  if (!add_streams(&q, false))
    add_streams(&q, true);
  add_strides(&q);
  if (q.causes.count == before_data)
    add_traffic(&q);
  if (old->nest && new->nest)
    add_figure(&q, "divisions and roots", slow_flops(old), slow_flops(new));
  add_figure(&q, "flops", q.old->flops, q.new->flops);
  add_limits(&q);
  if (!q.causes.count) {
    add_figure(&q, "cycles of instructions", q.old->t_ol, q.new->t_ol);
    add_figure(&q, "cycles of loads", q.old->t_nol, q.new->t_nol);
  }
  add_build(&q, old->stored->unit, new->stored->unit);
  if (!pm_equal(old->machine, new->machine))
    ADD(&q, "predicted for %s, from %s", new->machine, old->machine);
  return q.causes;
}
