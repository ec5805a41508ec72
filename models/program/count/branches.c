/* Which ways a branch takes.

   A known test takes one.  Otherwise the ways for errors are dropped, and a way out of the loop is
   left to the loop.  Among the rest, a test of data shares the weight as the user or GCC says.  A
   test of input goes the same way all through a run, so the way with the most work gets all the
   weight, and the others are followed only for the parameters that they set. */
#include "program/count/counter.h"

#include "workload/given/matching.h"

#include <math.h>

typedef struct branch {
  pm_counter *c;
  const pm_unit_function *function;
  const pm_skeleton *skeleton;
  const pm_basic_block *block;
  const pm_path *path;
  pm_value test;
  pm_course *course; /* if some way leaves its loop */
} branch;

static bool leaves_p(const branch *b, uint32_t to) {
  return b->course && !pm_in_cycle_p(&b->skeleton->cycles.at[b->course->loop], to);
}

static void add_turn(const branch *b, uint32_t to, double weight) {
  PM_EACH(turn, b->c->turns)
    if (turn->block == to) {
      turn->weight += weight;
      return;
    }
  pm_path *turn = PM_PUSH(b->c->work, b->c->turns);
  *turn = *b->path;
  turn->block = to;
  turn->weight = weight;
}

static bool error_p(const branch *b, const pm_way *way, pm_ground ground) {
  return pm_error_way_p(b->function, b->path->block, way, ground);
}

static double work_of(const branch *b, uint32_t to) {
  return b->function->outlooks[to].work;
}

/* Returns the line by which the user names the way to TO, or 0 if other ways lead there too. */
static uint32_t line_of(const branch *b, uint32_t to) {
  const pm_basic_block *arm = &b->skeleton->blocks.at[to];
  return b->function->outlooks[to].ways_in > 1                         ? 0
         : arm->scope == b->block->scope && arm->line > b->block->line ? arm->line
                                                                       : b->block->line;
}

/* Returns the turn that the branch is named after. */
static pm_path *named_turn(const branch *b) {
  pm_path *best = b->c->turns.at;
  PM_EACH(turn, b->c->turns) {
    uint32_t line = line_of(b, turn->block), least = line_of(b, best->block);
    if (line && (!least || (line > b->block->line && (line < least || least == b->block->line))))
      best = turn;
  }
  return best;
}

/* The weights of the turns add up to 1.  Returns whether the user has given one of them. */
static bool take_given_share(const branch *b) {
  const pm_path *first = named_turn(b);
  PM_EACH(turn, b->c->turns) {
    uint32_t line = line_of(b, turn->block);
    if (turn != first && line <= b->block->line)
      continue;
    line = line ? line : b->block->line;
    uint32_t from = turn != first || line == b->block->line      ? line
                    : line > b->block->line + PM_MAX_LINES_BELOW ? line - PM_MAX_LINES_BELOW
                                                                 : b->block->line + 1;
    double share = pm_given_at(b->c, PM_BRANCH, b->block->scope, from, line);
    if (isnan(share))
      continue;
    share = fmax(0, fmin(1, b->path->weight > 0 ? share / b->path->weight : share));
    double rest = 1 - turn->weight;
    PM_EACH(other, b->c->turns)
      other->weight = other == turn ? share
                                    : (1 - share) * (rest > 0 ? other->weight / rest
                                                              : 1.0 / (b->c->turns.count - 1));
    return true;
  }
  return false;
}

/* Makes paths of the turns, whose weights add up to 1. */
static void part(const branch *b, uint32_t doubts, bool input) {
  pm_counter *c = b->c;
  PM_EACH(turn, c->turns) {
    turn->weight *= b->path->weight;
    turn->doubts = pm_unite(&c->tables, turn->doubts, doubts);
    turn->parted_at = turn->by_data || turn->by_input ? turn->parted_at : c->clock;
    turn->unusual |= c->turns.count > 1 && !(pm_known_p(&b->test) && b->test.traits & PM_IS_USUAL);
    turn->by_data |= c->turns.count > 1 && !input;
    turn->by_input |= c->turns.count > 1 && input;
  }
  pm_keep_memory(c);
}

/* ---- Known tests ---- */

static const pm_way *way_of(const branch *b) {
  const pm_way *last = &b->block->ways.at[b->block->ways.count - 1];
  const pm_value *test = &b->test;
  for (const pm_way *way = b->block->ways.at; way < last && !test->object; way++) {
    if (test->slopes) {
      pm_hold(b->c, (double)test->whole - (double)way->low, test->slopes, PM_BELOW_ZERO, -1);
      pm_hold(b->c, (double)test->whole - (double)way->high - 1, test->slopes, PM_BELOW_ZERO, -1);
    }
    if (test->whole >= way->low && test->whole <= way->high)
      return way;
  }
  return last;
}

static void note_known_exit(const branch *b) {
  pm_counter *c = b->c;
  const pm_cycle *cycle = &b->skeleton->cycles.at[b->course->loop];
  b->course->traits |= b->test.traits & PM_INHERITED;
  b->course->bounded |= b->test.rough >> b->course->depth != 0;
  b->course->doubts = pm_unite(&c->tables, b->course->doubts, b->test.doubts);
  if (b->test.traits & PM_IS_ESTIMATE)
    b->course->doubts =
        pm_unite(&c->tables, b->course->doubts,
                 pm_gap_at(c, PM_GAP_TYPICAL, PM_TRIPS, cycle->scope, cycle->line, NAN,
                           "it depends on data, of which a typical value was found"));
}

/* What the other ways set, the user may give; or say that one of them is taken. */
static void add_unusual_turns(const branch *b) {
  pm_counter *c = b->c;
  c->turns.at->weight = 1;
  PM_EACH(way, b->block->ways)
    if (!error_p(b, way, PM_ON_INPUT))
      add_turn(b, way->to, 0);
  if (c->turns.count > 1)
    take_given_share(b);
  part(b, 0, true);
}

/* Returns false if the test is not to be trusted. */
static bool follow_p(const branch *b) {
  pm_counter *c = b->c;
  const pm_way *way = way_of(b);
  bool checks = true, matters = false;
  PM_EACH(other, b->block->ways)
    if (other->to != way->to && !error_p(b, other, PM_ON_KNOWN)) {
      checks = false;
      matters |= work_of(b, other->to) != work_of(b, way->to);
    }
  bool doubtful = b->test.traits & (PM_IS_ASSUMED | PM_IS_ESTIMATE);
  if (error_p(b, way,
              doubtful && !b->course ? PM_ON_INPUT
              : b->test.doubts       ? PM_ON_PARAMETER
                                     : PM_ON_KNOWN)) {
    pm_note_decision(c, b->test.doubts, true);
    /* Only what the user has given is sure enough to stop the program. */
    if (doubtful || !(b->test.traits & PM_IS_GIVEN) || b->test.rough || c->guesses ||
        b->path->by_data)
      return false;
    pm_act(c, PM_ACTION_BLOCK, b->path->block)->doubts =
        pm_gap_at(c, PM_GAP_CODE, "code@", b->block->scope, b->block->line, 0,
                  "with these parameters, the program stops here with an error");
  } else if (!checks) {
    if (doubtful && (b->course ? !isnan(b->course->given)
                               : matters && !b->c->activation->rank && !b->test.rough))
      return false;
    c->irregular |= b->test.rough;
    if (b->test.doubts && matters)
      pm_note_decision(c, b->test.doubts, false);
    if (b->course)
      note_known_exit(b);
  }
  add_turn(b, way->to, b->path->weight);
  if (b->test.traits & PM_IS_USUAL && !b->course && !checks && !b->test.rough)
    add_unusual_turns(b);
  return true;
}

/* ---- Unknown tests ---- */

void pm_note_possible_exit(pm_counter *c, pm_exit exit, const pm_value *test) {
  pm_course *course = c->activation->course;
  if (!course->unsure && !isnan(course->given))
    course->passes = pm_passes_for(c, course->given, exit.from);
  course->unsure |= (test->traits & PM_INHERITED) | (pm_by_input_p(test) ? 0 : PM_IS_DATA);
  course->unsure_doubts = pm_unite(&c->tables, course->unsure_doubts, test->doubts);
  PM_EACH(known, course->possible)
    if (known->from == exit.from && known->path.block == exit.path.block)
      return;
  *PM_PUSH(c->work, course->possible) = exit;
}

/* Whether the last pass leaves from this block, as most recorded entries have. */
static bool usual_exit_p(const branch *b) {
  pm_exits exits = b->course->recorded ? pm_recorded_exits(b->c, b->course->loop) : (pm_exits){0};
  const pm_exit *usual = exits.at;
  PM_EACH(exit, exits)
    usual = exit->path.weight > usual->path.weight ? exit : usual;
  return !usual || usual->from == b->path->block;
}

/* Keeps the turns that stay in the loop; or in its last pass, the first that leaves. */
static void settle_exits(const branch *b) {
  pm_counter *c = b->c;
  uint32_t staying = 0;
  PM_EACH(turn, c->turns)
    staying += !leaves_p(b, turn->block);
  if (!staying || staying == c->turns.count)
    return;
  PM_EACH(turn, c->turns)
    if (leaves_p(b, turn->block))
      pm_note_possible_exit(c, (pm_exit){b->path->block, *turn}, &b->test);
  bool last = b->course->done >= b->course->passes && usual_exit_p(b);
  uint32_t kept = 0;
  PM_EACH(turn, c->turns)
    if (leaves_p(b, turn->block) == last && !(last && kept))
      c->turns.at[kept++] = *turn;
  c->turns.count = kept;
}

/* Returns the doubts that the turns rest on. */
static uint32_t guess_shares(const branch *b, bool input) {
  pm_counter *c = b->c;
  pm_path *heaviest = c->turns.at;
  bool differ = false;
  PM_EACH(turn, c->turns) {
    differ |= work_of(b, turn->block) != work_of(b, heaviest->block);
    heaviest = work_of(b, turn->block) > work_of(b, heaviest->block) ? turn : heaviest;
  }
  /* The loop that reads the options or the input deck takes each way in turn. */
  if (input && differ && !pm_parsing_p(c))
    PM_EACH(turn, c->turns)
      turn->weight = turn == heaviest;
  if (input && b->test.doubts && !(b->test.traits & PM_IS_NAMELESS))
    return b->test.doubts;
  const pm_path *named = named_turn(b);
  uint32_t line = line_of(b, named->block);
  return pm_gap_at(c, input && differ ? PM_GAP_CHOICE : PM_GAP_BRANCH, PM_BRANCH, b->block->scope,
                   line ? line : b->block->line, named->weight * b->path->weight,
                   input ? "it depends on the program's input" : "it depends on data");
}

static void part_ways(const branch *b) {
  static const double least_probability = 1e-4;
  pm_counter *c = b->c;
  bool input = pm_by_input_p(&b->test);
  pm_ground ground = input || (pm_known_p(&b->test) && !b->course) ? PM_ON_INPUT : PM_ON_DATA;
  uint32_t recorded_doubts = 0;
  const double *recorded = pm_recorded_shares(c, b->path->block, b->course, &recorded_doubts);
  for (uint32_t way = 0; recorded && way < b->block->ways.count; way++)
    if (recorded[way] > 0 || !b->course)
      add_turn(b, b->block->ways.at[way].to, recorded[way]);
  if (recorded && b->course)
    pm_recorded_exits(c, b->course->loop);
  for (int all = 0; all <= 1 && !c->turns.count; all++)
    PM_EACH(way, b->block->ways)
      if (all || !error_p(b, way, ground))
        add_turn(b, way->to,
                 way->probability > least_probability ? fmin(way->probability, 1)
                                                      : least_probability);
  settle_exits(b);
  double total = 0;
  PM_EACH(turn, c->turns)
    total += turn->weight;
  PM_EACH(turn, c->turns)
    turn->weight /= total;
  bool given = c->turns.count == 1 || take_given_share(b);
  uint32_t doubts = given || recorded ? 0 : guess_shares(b, input), kept = 0;
  pm_path *rarest = c->turns.at;
  PM_EACH(turn, c->turns)
    rarest =
        turn->weight > 0 && (turn->weight < rarest->weight || rarest->weight == 0) ? turn : rarest;
  rarest->doubts = pm_unite(&c->tables, rarest->doubts, given ? 0 : recorded_doubts);
  PM_EACH(turn, c->turns)
    if (!(given || recorded) || turn->weight > 0)
      c->turns.at[kept++] = *turn;
  c->turns.count = kept;
  part(b, doubts, input);
}

void pm_branch_out(pm_counter *c, const pm_path *path) {
  pm_activation *own = c->activation;
  const pm_skeleton *skeleton = &own->function->linked.skeleton;
  const pm_basic_block *block = &skeleton->blocks.at[path->block];
  branch b = {c, own->function, skeleton, block, path, own->values[block->test], own->course};
  c->turns.count = 0;
  if (block->ways.count <= 1) {
    PM_EACH(way, block->ways)
      add_turn(&b, way->to, path->weight);
    return;
  }
  bool leaves = false;
  PM_EACH(way, block->ways)
    leaves |= leaves_p(&b, way->to) && !error_p(&b, way, PM_ON_KNOWN);
  b.course = leaves ? b.course : NULL;
  /* A size that was assumed says nothing about a mode. */
  bool mode = b.test.traits & PM_IS_FRESH && b.test.traits & PM_IS_ASSUMED;
  if (own->thrifty && own->function->uses[block->test].minor && pm_varies(&b.test))
    b.test = pm_unknown_value(PM_IS_DATA);
  uint32_t doubts = 0;
  if (b.test.kind != PM_WHOLE || mode ||
      pm_overridden_p(c, path->block, leaves, &b.test, &doubts) || !follow_p(&b))
    part_ways(&b);
  PM_EACH(turn, c->turns)
    turn->doubts = pm_unite(&c->tables, turn->doubts, doubts);
}
