/* The advice for a program, in words and as JSON. */
#include "tool/program/program.h"
#include "tool/loops/standing.h"

#include "base/number.h"

#include <math.h>
#include <string.h>

enum { LISTED_CHANGES = 5, LISTED_RIVALS = 1, LISTED_LOOPS = 4, SPEEDUP_DIGITS = 3 };
/* A short screen tells of no loop with less of the time. */
static const double notable_share = 0.05;

static const char *factor_text(pm_arena *arena, double factor) {
  return pm_format(arena, factor < 9.995 ? "%.2f" : factor < 99.95 ? "%.1f" : "%.0f", factor);
}

static const char *range_text(pm_arena *arena, const pm_gain *gain) {
  return pm_format(arena, "%s to %s", factor_text(arena, gain->range[0]),
                   factor_text(arena, gain->range[1]));
}

/* Says how many loops feel CHANGE, if that is news. */
static const char *reach_text(pm_arena *arena, const pm_ranked_change *change) {
  if (change->slower)
    return pm_format(arena, "; %u loop%s faster, %u slower", change->faster,
                     change->faster == 1 ? "" : "s", change->slower);
  return change->faster > 1 ? pm_format(arena, "; %u loops faster", change->faster) : "";
}

static const char *change_text(pm_arena *arena, const pm_ranked_change *change) {
  return pm_format(arena, "%s: %s%s", pm_loop_label(arena, &change->place), change->text,
                   reach_text(arena, change));
}

#define COLUMNS "%6s  %-13s %8s  "

static void print_change(pm_arena *arena, const pm_ranked_change *change) {
  bool rival = change->instead_of >= 0;
  const char *head = pm_format(
      arena, COLUMNS, pm_format(arena, "%sx", factor_text(arena, change->gain.speedup)),
      range_text(arena, &change->gain),
      rival ? "or" : pm_format(arena, "%sx", factor_text(arena, change->together.speedup)));
  pm_print_wrapped(
      arena, head, (int)strlen(head) + 2,
      pm_format(arena, "%s [%s]", change_text(arena, change), pm_advice_names[change->id].id));
}

/* Prints the change at POSITION and at MOST so many that stand instead of it.  Returns how many it
   has printed. */
static uint32_t print_with_rivals(pm_arena *arena, const pm_ranked_changes *changes,
                                  uint32_t position, uint32_t most) {
  uint32_t rivals = 0;
  print_change(arena, &changes->at[position]);
  PM_EACH(other, *changes)
    if (other->instead_of == (int)position && rivals < most) {
      print_change(arena, other);
      rivals++;
    }
  return 1 + rivals;
}

static void print_changes(pm_arena *arena, const pm_program_time *time,
                          const pm_program_advice *advice, uint32_t lines) {
  const pm_ranked_changes *changes = &advice->changes;
  const pm_ranked_change *last = NULL;
  uint32_t made = 0, printed = 0;
  pm_print_line(PM_BOLD, isnan(time->seconds)
                             ? "Changes, with the speedup of the time that the shares are of:"
                             : "Changes, with the speedup of the whole run:");
  pm_printf(COLUMNS "%s\n", "alone", "range", "together", "where and what");
  for (uint32_t at = 0; at < changes->count; at++) {
    if (changes->at[at].instead_of >= 0)
      continue;
    last = &changes->at[at];
    if (made++ < (lines ? lines : LISTED_CHANGES))
      printed += print_with_rivals(arena, changes, at, lines ? lines : LISTED_RIVALS);
  }
  if (printed < changes->count)
    printf("        and %u more, which --lines all shows\n", changes->count - printed);
  if (advice->followups.count)
    puts("Once those are made:");
  PM_EACH(change, advice->followups) {
    print_change(arena, last = change);
    made++;
  }
  if (last && made > 1)
    pm_printf("All %u together: %sx faster (%s), in %s\n", made,
              factor_text(arena, last->together.speedup), range_text(arena, &last->together),
              pm_time_text(arena, time->assumed_seconds / last->together.speedup));
}

/* Returns what there is to say of HOT beside its advice; NULL if nothing. */
static const char *standing_text(pm_arena *arena, const pm_hot_loop *hot) {
  pm_strings parts = {0};
  if (hot->standing.untried)
    PM_PUSH_FORMAT(arena, parts, "no change was tried, as %s", hot->standing.untried);
  if (!hot->advised && hot->standing.limit.id)
    *PM_PUSH(arena, parts) = pm_format(
        arena, "%s%s", hot->standing.untried ? "" : "no change pays; ", hot->standing.limit.brief);
  if (hot->standing.scalar.text)
    *PM_PUSH(arena, parts) = hot->standing.scalar.brief;
  return parts.count ? pm_join(arena, parts, "; ") : NULL;
}

static void print_hot_loops(pm_arena *arena, const pm_program_time *time,
                            const pm_program_advice *advice, uint32_t lines) {
  uint32_t printed = 0;
  PM_EACH(hot, advice->hot) {
    const pm_loop_time *loop = &time->loops.at[hot->loop];
    double share = hot->seconds / time->assumed_seconds;
    const char *text = standing_text(arena, hot);
    if (!text || (lines ? printed >= lines : printed >= LISTED_LOOPS || share < notable_share))
      continue;
    if (!printed++) {
      putchar('\n');
      pm_print_line(PM_BOLD, "What holds the hot loops back:");
    }
    const char *head = pm_format(arena, "%5s  ", pm_share_text(arena, share));
    pm_print_wrapped(arena, head, (int)strlen(head) + 2,
                     pm_format(arena, "%s: %s", pm_loop_label(arena, &loop->place), text));
  }
}

void pm_print_advice(pm_arena *arena, const pm_program_time *time, const pm_program_advice *advice,
                     uint32_t lines) {
  print_hot_loops(arena, time, advice, lines);
  putchar('\n');
  if (advice->changes.count)
    print_changes(arena, time, advice, lines);
  else
    puts("No change that was tried makes the whole run 1% faster.");
}

static void put_gain(pm_json *parent, const char *key, const char *range_key, const pm_gain *gain) {
  double range[2] = {pm_round_digits(gain->range[0], SPEEDUP_DIGITS + 1, floor),
                     pm_round_digits(gain->range[1], SPEEDUP_DIGITS + 1, ceil)};
  bool known = gain->speedup > 0;
  pm_put_number(parent, key,
                known ? pm_round_digits(gain->speedup, SPEEDUP_DIGITS + 1, round) : NAN);
  if (known)
    pm_put_numbers(parent, range_key, range, 2);
  else
    pm_put_literal(parent, range_key, NULL);
}

static void put_changes(pm_arena *arena, pm_json *list, const pm_ranked_changes *changes) {
  PM_EACH(change, *changes) {
    pm_json *item = pm_put_object(list, NULL);
    pm_put_string(item, "id", pm_advice_names[change->id].id);
    pm_put_string(item, "file", change->place.file);
    pm_put_number(item, "line", change->place.line);
    pm_put_function(arena, item, "function", change->place.function);
    pm_put_string(item, "text", change->text);
    put_gain(item, "program_speedup", "range", &change->gain);
    put_gain(item, "together", "together_range", &change->together);
    pm_put_number(item, "instead_of", change->instead_of < 0 ? NAN : (double)change->instead_of);
    pm_put_number(item, "faster_loops", change->faster);
    pm_put_number(item, "slower_loops", change->slower);
  }
}

void pm_put_program_advice(pm_arena *arena, pm_json *root, const pm_program_advice *advice) {
  put_changes(arena, pm_put_list(root, "advice"), &advice->changes);
  put_changes(arena, pm_put_list(root, "followups"), &advice->followups);
}

void pm_put_hot_loop(pm_json *item, const pm_program_advice *advice, uint32_t loop) {
  pm_hot_loop found = {0};
  PM_EACH(hot, advice->hot)
    found = hot->loop == loop ? *hot : found;
  pm_put_standing(item, true, &found.standing);
}
