/* huge-pages, for a loop: a walk with long strides, or at random, needs an entry of the TLB for
   each page that it comes back to.  A column of 6000 rows has 6000 pages of 4 KiB; with rows of
   48 KB it has 138 of 2 MiB.

   The loop is timed again on a machine with such pages.  Their lines also keep their order in the
   physical caches, so a pitch that is a power of two may now meet fewer sets there, and lose.

   Limits: the TLB is taken to hold as many huge pages as small ones.  A guest whose host has small
   pages gains less. */
#include "advice/pages/huge.h"

#include "advice/change/recode.h"
#include "base/arrays.h"
#include "base/number.h"

#include <math.h>

/* Of the gain, what is left if not all pages are huge, or the TLB holds fewer of them. */
static const double sure_share = 0.5;

/* A huge page stands for one whole table of small ones. */
double pm_huge_page_bytes(const pm_machine *machine) {
  double page = machine->base_page_bytes;
  return machine->system.huge_page_bytes > 0 || machine->tlb.page_bytes > page
             ? 0
             : page * page / sizeof(uint64_t);
}

const char *pm_huge_page_action(pm_arena *arena, const pm_machine *machine, const char *what,
                                pm_strings *conditions) {
  pm_add_name(arena, conditions, "transparent huge pages are set to madvise");
  return pm_format(
      arena,
      "put %s on huge pages (run with GLIBC_TUNABLES=glibc.malloc.hugetlb=1, or before "
      "glibc 2.35 align to %.0f MiB and call madvise with MADV_HUGEPAGE)",
      what, pm_huge_page_bytes(machine) / (1 << 20));
}

/* Lists the arrays in which the subject leaves a page at once, and those that are not the heap's.
 */
static void list_arrays(const pm_subject *subject, pm_strings *all, pm_strings *declared) {
  PM_EACH(each, subject->shape->accesses) {
    const pm_algebra *algebra = &subject->analysis->algebra;
    double stride = fabs(each->strides[subject->level]);
    if (!each->access->address->irregular && stride <= subject->machine->line_bytes)
      continue;
    pm_add_array_name(subject->arena, all, each->access->array);
    if (algebra->atoms.at[pm_poly_base(algebra, each->access->address)].object_bytes > 0)
      pm_add_array_name(subject->arena, declared, each->access->array);
  }
}

static void price(const pm_subject *subject, pm_proposal *out) {
  pm_machine *paged = pm_duplicate(subject->arena, subject->machine, 1, sizeof *paged);
  paged->tlb.page_bytes = paged->system.huge_page_bytes = pm_huge_page_bytes(subject->machine);
  pm_variant *variant = pm_unchanged(subject);
  variant->machine = paged;
  out->after = variant;
  out->speedup = subject->cycles / pm_variant_cycles(variant);
  out->least = pm_min(out->speedup, 1 / (1 - sure_share + sure_share / out->speedup));
}

void pm_propose_huge_pages(const pm_subject *subject, pm_proposal *out) {
  if (!(subject->timing.page_misses > 0) || pm_huge_page_bytes(subject->machine) == 0 ||
      !pm_waits_for_data_p(subject))
    return;
  pm_strings arrays = {0}, declared = {0};
  list_arrays(subject, &arrays, &declared);
  if (!arrays.count)
    return;
  price(subject, out);
  out->action = pm_huge_page_action(subject->arena, subject->machine,
                                    pm_name_list(subject->arena, &arrays), &out->conditions);
  if (declared.count)
    out->action = pm_format(subject->arena, "allocate %s on the heap, and %s",
                            pm_name_list(subject->arena, &declared), out->action);
}

void pm_apply_huge_pages(const pm_subject *subject, const pm_wide_change *change,
                         pm_proposal *out) {
  (void)change;
  if (!(subject->timing.page_misses > 0) || pm_huge_page_bytes(subject->machine) == 0)
    return;
  pm_strings arrays = {0}, declared = {0};
  list_arrays(subject, &arrays, &declared);
  if (!declared.count)
    price(subject, out);
}
