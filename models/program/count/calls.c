/* Calls of the program's own functions.  Each is interpreted with its arguments, so recursion over
   levels ends where the program's does. */
#include "program/count/counter.h"

#include <string.h>

enum {
  MAX_CALL_DEPTH = 600,
  MAX_GUESSED_RANK = 6,  /* of a recursion that only unknown tests can end */
  GUESSED_FUEL = 100000, /* that a function gets for calls that rest on guesses */
  THRIFTY_FUEL = 100000,
};

static pm_value symbol_value(pm_counter *c, const pm_linked *function, const pm_statement *symbol) {
  int64_t unit = pm_scope_of(function->stored);
  if (symbol->storage == PM_GLOBAL || symbol->storage == PM_CODE)
    return pm_symbol_address(c, unit, symbol->name);
  if (symbol->storage == PM_LITERAL)
    return pm_literal_address(c, unit, &function->skeleton.literals.at[symbol->value], NULL);
  pm_object variable = {PM_OBJECT_STACK, symbol->name,
                        .bytes = symbol->value > 0 ? (double)symbol->value : NAN};
  return pm_pointer(pm_new_object(c, variable), 0);
}

static pm_activation *new_activation(pm_counter *c, pm_unit_function *function, uint32_t rank) {
  const pm_skeleton *skeleton = &function->linked.skeleton;
  pm_activation *made = PM_NEW(c->work, pm_activation, 1);
  made->function = function;
  made->rank = rank;
  made->values = PM_NEW(c->work, pm_value, 2 * (size_t)skeleton->statements.count);
  made->incoming = made->values + skeleton->statements.count;
  c->fuel += skeleton->statements.count / 4;
  pm_outlooks_of(c->linkage, function);
  for (uint32_t at = 1; at < skeleton->blocks.at->first; at++) {
    const pm_statement *statement = &skeleton->statements.at[at];
    if (statement->op == PM_OP_CONST)
      made->values[at] = pm_constant(statement->type, statement->value);
    else if (statement->storage == PM_PARAMETER)
      *PM_PUSH(c->work, made->parameters) = at;
    else
      made->values[at] = symbol_value(c, &function->linked, statement);
    if (statement->op == PM_OP_SYMBOL && statement->storage == PM_AUTOMATIC)
      *PM_PUSH(c->work, made->automatics) = made->values[at].object;
  }
  return made;
}

static pm_activation *activate(pm_counter *c, pm_unit_function *function, const pm_call *call) {
  pm_callee_state *state = &c->functions[function->linked.number];
  pm_activation **link = &state->activations;
  for (uint32_t rank = 0; rank < state->active; rank++)
    link = &(*link)->deeper;
  pm_activation *own = *link = *link ? *link : new_activation(c, function, state->active);
  own->arguments = pm_hash_arguments(call);
  own->sites = call->sites;
  own->thrifty = state->fuel > THRIFTY_FUEL;
  PM_EACH(at, own->parameters) {
    int64_t position = function->linked.skeleton.statements.at[*at].value;
    own->values[*at] = position < 0             ? call->chain
                       : position < call->count ? call->arguments[position]
                                                : pm_unknown_value(PM_IS_DATA);
  }
  PM_EACH(object, own->automatics) {
    pm_clear_object(c, *object);
    c->holdings.at[*object] =
        (pm_holding){.born_at = ++c->clock, .last_visit = c->holdings.at[*object].last_visit};
  }
  return own;
}

/* The parameters of an entry other than main are those of the program. */
static void receive_arguments(pm_counter *c, pm_activation *own) {
  const pm_skeleton *skeleton = &own->function->linked.skeleton;
  bool is_main = pm_equal(own->function->linked.stored->record.symbol, "main");
  PM_EACH(at, own->parameters) {
    const pm_statement *parameter = &skeleton->statements.at[*at];
    pm_kind kind = PM_TYPE_KIND(parameter->type);
    c->statement = *at;
    if (kind == PM_POINTER || kind == PM_AGGREGATE) {
      own->values[*at] = pm_pointer(
          pm_new_object(c, (pm_object){PM_OBJECT_STATIC, parameter->name, .bytes = NAN}), 0);
      c->holdings.at[own->values[*at].object].fed = true;
      c->holdings.at[own->values[*at].object].foreign = !is_main;
    } else {
      own->values[*at] =
          is_main ? pm_some_input()
                  : pm_receive(c, pm_raw_input(c, NULL), parameter->name, parameter->type);
    }
  }
}

/* A function that reads a number and returns it, or a default, leaves the name to its caller. */
static void leave_unnamed(pm_counter *c, pm_value *result) {
  const pm_named_gap *parameter = pm_parameter_of(c, result);
  if (!parameter || parameter->origin == PM_PARAMETER_GIVEN || parameter->named_at < c->called_at)
    return;
  if (parameter->origin == PM_PARAMETER_ASSUMED) {
    *result = pm_raw_input(c, NULL);
    return;
  }
  result->traits = PM_IS_RAW | PM_IS_USUAL;
  result->doubts = 0;
}

static bool interpret(pm_counter *c, pm_unit_function *function, const pm_call *call,
                      pm_action *action, pm_value *result) {
  pm_callee_state *state = &c->functions[function->linked.number];
  pm_activation *caller = c->activation;
  pm_action **tail = c->tail;
  pm_path end;
  bool ended = c->ended;
  pm_memo_start memo = pm_start_memo(c, function, call);
  pm_activation *own = c->activation = activate(c, function, call);
  if (!call->statement)
    receive_arguments(c, own);
  pm_path *caller_path = c->path;
  c->path = &(pm_path){.weight = 1};
  PM_EACH(at, own->parameters)
    own->values[*at] = pm_checked_value(c, *at, own->values[*at]);
  c->path = caller_path;
  pm_trie *entered_with = pm_keep_memory(c);
  c->tail = &action->within;
  c->ended = false;
  state->active++;
  c->call_depth++;
  bool returns = pm_walk(c, &end, result);
  c->call_depth--;
  state->active--;
  if (returns || !c->ended) { /* else it was only given up on */
    c->memory = returns ? end.memory : entered_with;
    *result = returns ? *result : pm_unknown_value(PM_IS_DATA);
    c->path->weight = c->ended && end.weight == 0 ? 0 : c->path->weight;
    returns = true;
  }
  c->ended = ended || ((!returns || c->path->weight == 0) && c->ended && action->weight > 0);
  PM_EACH(object, own->automatics)
    if (*object != result->object)
      pm_clear_object(c, *object);
  if (returns)
    leave_unnamed(c, result);
  c->activation = caller;
  c->tail = tail;
  pm_end_memo(c, &memo, action, returns ? result : NULL);
  state->fuel += state->active ? 0 : c->fuel - memo.fuel;
  return returns;
}

/* Whether a call of FUNCTION would only go round in circles. */
static bool circles_p(const pm_counter *c, const pm_unit_function *function, const pm_call *call) {
  const pm_callee_state *state = &c->functions[function->linked.number];
  if (!c->guesses || !state->active)
    return false;
  uint32_t same = 0;
  uint64_t arguments = pm_hash_arguments(call);
  for (const pm_activation *own = state->activations; own && own->rank < state->active;
       own = own->deeper)
    same += own->arguments == arguments;
  /* Trips that are only assumed would be raised to the power of the depth. */
  const pm_course *course = c->activation->course;
  return same > 1 || function->dismantles || (state->active > 1 && course && course->unsure) ||
         (state->active > MAX_GUESSED_RANK && c->guesses > state->active);
}

/* Between asides, aside_fuel is what is left; within them, it is where the fuel ends. */
void pm_step_aside(pm_counter *c) {
  c->aside_fuel += c->asides++ ? 0 : (int64_t)c->fuel;
}

void pm_step_back(pm_counter *c) {
  c->aside_fuel -= --c->asides ? 0 : (int64_t)c->fuel;
}

static bool spent_p(const pm_counter *c) {
  return c->fuel > PM_LAST_FUEL || (c->asides && (int64_t)c->fuel > c->aside_fuel);
}

static bool call_function(pm_counter *c, pm_unit_function *function, const pm_call *call,
                          uint32_t recorded_doubts, pm_value *result) {
  const char *symbol = function->linked.stored->record.symbol;
  const pm_callee_state *state = &c->functions[function->linked.number];
  pm_action *action = pm_act(c, PM_ACTION_CALL, c->statement);
  action->callee = &function->linked;
  action->sites = call->sites;
  action->doubts = pm_unite(&c->tables, action->doubts, recorded_doubts);
  action->flags = call->flags |
                  (strchr(symbol, '.') && (strstr(symbol, ".part.") || strstr(symbol, "._omp_fn."))
                       ? PM_ACTION_PART
                       : 0);
  if (!call->statement)
    return interpret(c, function, call, action, result);
  if (pm_replay(c, function, call, action, result))
    return true;
  const pm_course *course = c->activation->course;
  bool guessed = c->path->by_data || c->path->by_input || (course && course->unsure);
  c->guesses += guessed;
  bool circles = circles_p(c, function, call);
  bool weightless = c->path->weight == 0;
  if (c->vets && (circles || c->call_depth >= MAX_CALL_DEPTH) && call->sites &&
      call->sites->scopes->calls)
    call->sites->scopes->calls->overrides = 1;
  c->weightless += weightless;
  if (weightless)
    pm_step_aside(c);
  bool spent = spent_p(c), stops = circles || c->call_depth >= MAX_CALL_DEPTH || spent;
  bool returns = true;
  uint32_t doubts = 0;
  if (!stops && pm_unsampled_p(c, function, call) && pm_imitate(c, action, result)) {
    doubts = pm_gap_of_call(c, PM_GAP_SAMPLED, "its calls are many and alike, and were sampled");
  } else if ((c->fuel > PM_FUEL ||
              (c->guesses > 2 && state->fuel > GUESSED_FUEL + (PM_FUEL - c->fuel) / 8)) &&
             !stops && pm_imitate(c, action, result)) {
    doubts = pm_gap_of_call(
        c, call->sites && call->sites->scopes->function ? PM_GAP_TYPICAL : PM_GAP_TRIPS,
        "there are too many calls to follow; an earlier one stands for this");
  } else if (circles && function->dismantles) {
    *result = pm_unknown_value(PM_IS_DATA);
    doubts = pm_gap_of_call(c, PM_GAP_TYPICAL, "how much it frees depends on data");
  } else if (stops) {
    *result = weightless ? (pm_value){0} : pm_unknown_value(PM_IS_DATA);
    c->trace.cut_short |= spent && !c->weightless;
    doubts = pm_gap_of_call(c, PM_GAP_CODE,
                            circles ? "the depth of this recursion depends on data"
                            : spent ? "the program is too intricate to count it all"
                                    : "calls are nested too deeply to follow");
  } else {
    returns = interpret(c, function, call, action, result);
  }
  action->doubts = pm_unite(&c->tables, action->doubts, doubts);
  c->guesses -= guessed;
  c->weightless -= weightless;
  if (weightless)
    pm_step_back(c);
  return returns;
}

/* The calls of a recursion that data ends are taken from the recorded runs.  Its outermost call is
   interpreted as a mean one, which stands for all and is scaled to their number later. */
bool pm_call_function(pm_counter *c, pm_unit_function *function, const pm_call *call,
                      pm_value *result) {
  pm_call own = *call;
  own.sites = pm_sites_of_call(c, function, call);
  const pm_bound_scope *scope = own.sites ? own.sites->scopes : NULL;
  if (!scope || !scope->calls || scope->calls->overrides == 0 || !call->statement)
    return call_function(c, function, &own, 0, result);
  if (c->functions[function->linked.number].active) {
    *result = pm_unknown_value(PM_IS_DATA);
    return true;
  }
  if (pm_nearest_run(c->problem, scope->calls, "recursive") >= 0) {
    pm_value *arguments = PM_NEW(c->work, pm_value, call->count);
    for (uint32_t i = 0; i < call->count; i++) {
      bool code = c->trace.objects.at[call->arguments[i].object].kind == PM_OBJECT_CODE;
      arguments[i] = code ? call->arguments[i] : pm_blurred(call->arguments[i], PM_IS_DATA);
    }
    own.arguments = arguments;
  }
  return call_function(c, function, &own, pm_gap_of_recorded_calls(c, own.sites), result);
}
