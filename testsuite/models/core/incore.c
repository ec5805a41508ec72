/* The in-core model against figures worked out by hand.  Haswell issues 4 instructions a cycle, 2
   of them loads, and adds in 3 cycles on one port. */
#include "../test.h"

#include "core/versions.h"

enum { ADD, LOAD, MOVE };

static pm_form forms[] = {{.text = "addsd xmm,xmm", .kind = PM_CLASS_ADD},
                          {.text = "movq mem,r64", .kind = PM_CLASS_MOVE, .load_bytes = 8},
                          {.text = "movq r64,r64", .kind = PM_CLASS_MOVE}};
static const pm_function function = {.forms = {forms, 3, 3}};

/* Has none of the limits that a test does not set. */
static pm_machine haswell(void) {
  pm_machine machine = *shipped("haswell");
  machine.window = machine.scheduler = machine.loop_history = 0;
  machine.misprediction = (pm_duration){.cycles = 15};
  return machine;
}

static pm_version independent(uint32_t form, uint32_t count) {
  pm_version version = {.iterations_per_pass = 1};
  while (version.insns.count < count)
    *PM_PUSH(&arena, version.insns) = (pm_insn){.form = form, .weight = 1};
  return version;
}

/* Each instruction waits for the one before, and the first for the last of the pass before. */
static pm_version ring(uint32_t form, uint32_t count) {
  pm_version version = independent(form, count);
  for (uint32_t i = 0; i < count; i++)
    *PM_PUSH(&arena, version.insns.at[i].edges) = PM_EDGE(
        (i + count - 1) % count, i ? 0U : 1U, form == LOAD ? PM_EDGE_ADDRESS : PM_EDGE_DATA);
  return version;
}

static pm_core_time pass(pm_machine machine, pm_version version, uint32_t threads,
                         pm_numbers load_cycles) {
  return pm_core_time_of(&arena, &function, &version, &machine,
                         (pm_core_use){true, threads, load_cycles}, NULL);
}

static const pm_numbers in_l1;

TEST(the_cause_is_the_slowest_part) {
  assert_int_equal(pass(haswell(), ring(ADD, 1), 1, in_l1).cause, PM_CAUSE_CHAIN);
  assert_int_equal(pass(haswell(), independent(ADD, 4), 1, in_l1).cause, PM_CAUSE_PORTS);
  assert_int_equal(pass(haswell(), independent(LOAD, 4), 1, in_l1).cause, PM_CAUSE_LOADS);
  assert_int_equal(pass(haswell(), independent(MOVE, 8), 1, in_l1).cause, PM_CAUSE_FRONT_END);
}

TEST(threads_share_all_but_their_chains) {
  assert_near(pass(haswell(), independent(ADD, 4), 2, in_l1).ports, 2 * 4, 0);
  assert_near(pass(haswell(), independent(LOAD, 4), 2, in_l1).loads, 2 * 4 / 2.0, 0);
  assert_near(pass(haswell(), independent(MOVE, 8), 2, in_l1).front_end, 2 * 8 / 4.0, 0);
  pm_core_time two = pass(haswell(), ring(ADD, 1), 2, in_l1);
  pm_core_time four = pass(haswell(), ring(ADD, 1), 4, in_l1);
  assert_near(pm_overlapping_time(&two), 3, 0);
  assert_near(pm_overlapping_time(&four), 4, 0);
  assert_int_equal(four.cause, PM_CAUSE_PORTS);
}

TEST(a_chain_of_loads_takes_their_latencies) {
  pm_machine machine = haswell();
  double l1 = pm_cycles(&machine, machine.caches[0].latency);
  assert_near(pass(machine, ring(LOAD, 2), 1, in_l1).chain, 2 * l1, 0);
  assert_near(pass(machine, ring(LOAD, 2), 1, (pm_numbers){(double[]){40, 12}, 2, 2}).chain, 52, 0);
  assert_near(pass(machine, ring(LOAD, 2), 1, (pm_numbers){(double[]){40}, 1, 1}).chain, 80, 0);
}

/* Little's law: 100 loads of 200 cycles in flight finish one every 2 cycles. */
TEST(the_window_limits_the_loads_in_flight) {
  pm_machine machine = haswell();
  pm_numbers in_memory = {(double[]){200}, 1, 1};
  machine.window = 100;
  assert_near(pass(machine, independent(LOAD, 1), 1, in_memory).crowding, 2, 0.02);
  assert_near(pass(machine, independent(LOAD, 1), 2, in_memory).crowding, 4, 0.02);
}

static pm_code code(pm_machine machine, pm_version *versions, uint32_t count, pm_run run) {
  run.use.innermost = true;
  return pm_time_code(&arena, &function, &(pm_loop){.versions = {versions, count, count}}, &machine,
                      &run);
}

/* A pass of either takes a cycle, so 23 iterations take 5 + 3. */
TEST(trips_decide_the_version_and_the_remainder) {
  pm_version versions[] = {independent(ADD, 1), independent(ADD, 1)};
  versions[0].iterations_per_pass = versions[0].lanes = 4;
  pm_code odd = code(haswell(), versions, 2, (pm_run){.trips = 23});
  assert_near(23 * (odd.core.ports + odd.entry.remainder), 8, 1e-6);
  assert_near(code(haswell(), versions, 2, (pm_run){.trips = 24}).entry.remainder, 0, 0);
  assert_ptr_equal(code(haswell(), versions, 2, (pm_run){.trips = 3}).main, &versions[1]);
}

TEST(the_end_of_a_long_or_erratic_loop_is_mispredicted) {
  pm_machine machine = haswell();
  pm_version version = independent(MOVE, 8);
  machine.loop_history = 32;
  assert_near(code(machine, &version, 1, (pm_run){.trips = 100}).entry.exit, 15.0 / 100, 1e-6);
  assert_near(code(machine, &version, 1, (pm_run){.trips = 20}).entry.exit, 0, 0);
  assert_near(code(machine, &version, 1, (pm_run){.trips = 20, .surprises = 0.5}).entry.exit,
              15.0 / 2 / 20, 1e-6);
}

/* The next sum starts when this one has as many passes left as the window holds. */
TEST(short_chains_overlap_within_the_window) {
  pm_machine machine = haswell();
  pm_version sum = ring(ADD, 1);
  pm_run run = {.trips = 100};
  machine.window = 50;
  assert_near(code(machine, &sum, 1, run).entry.hidden_chain, 0, 0);
  run.restarts = true;
  assert_near(code(machine, &sum, 1, run).entry.hidden_chain, 3 * 50.0 / 100, 1e-6);
  run.use.threads = 2;
  assert_near(code(machine, &sum, 1, run).entry.hidden_chain, 3 * 25.0 / 100, 1e-6);
}

RUN(T(the_cause_is_the_slowest_part), T(threads_share_all_but_their_chains),
    T(a_chain_of_loads_takes_their_latencies), T(the_window_limits_the_loads_in_flight),
    T(trips_decide_the_version_and_the_remainder),
    T(the_end_of_a_long_or_erratic_loop_is_mispredicted), T(short_chains_overlap_within_the_window))
