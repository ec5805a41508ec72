/* Machine files. */
#include "test.h"

static pm_error error;

static const pm_machine *parse(const char *yaml) {
  return pm_machine_parse(&arena, &pm_shipped, yaml, strlen(yaml), "my.yaml", &error);
}

static const pm_machine *derive(const char *lines) {
  return parse(pm_format(&arena, "format: 1\ninherits: haswell\n%s\n", lines));
}

TEST(every_shipped_machine_reads_back_the_same) {
  assert_true(pm_shipped.machine_count >= 5);
  for (uint32_t i = 0; i < pm_shipped.machine_count; i++) {
    const pm_machine *machine = shipped(pm_shipped.machines[i].name);
    assert_string_equal(pm_machine_yaml(&arena, machine), pm_shipped.machines[i].yaml);
    assert_true(machine->sources.caches && machine->sources.memory && machine->sources.core);
  }
}

TEST(a_file_overrides_what_it_inherits) {
  const pm_machine *machine =
      derive("caches: {L2: {size: 1 MiB}, L3: none}\nmemory: {saturated: 46 GB/s}");
  assert_non_null(machine);
  assert_string_equal(machine->name, "my");
  assert_int_equal(pm_cache_count(machine), 2);
  assert_near(machine->caches[1].size_bytes, 1 << 20, 0);
  assert_near(machine->caches[1].load.per_cycle, 64, 0);
  assert_near(pm_mix_bandwidth(machine, machine->saturated, 0.3), 20, 0);
}

TEST(spellings_of_a_figure_agree) {
  const char *plain =
      pm_machine_yaml(&arena, derive("processor: {clock: 2.7 GHz}\ncaches: {L1: {size: 48 KiB}}"));
  assert_string_equal(
      plain, pm_machine_yaml(&arena,
                             derive("processor: {clock: 2700MHz}\ncaches: {L1: {size: '49152'}}")));
}

TEST(errors_have_file_line_key_and_expectation) {
  static const char *const cases[][2] = {
      {"processor:\n  clock: fast", "my.yaml:4: processor.clock: expected a positive frequency"},
      {"processor: {clock: 2.7}", "such as '2.7 GHz', found '2.7'"},
      {"processor: {clock: '2,7 GHz'}", "found '2,7 GHz'"},
      {"processor: {clock: 0 GHz}", "expected a positive"},
      {"processor: {cores: 1.5}", "expected a positive whole number"},
      {"processor: {clok: 2 GHz}", "my.yaml:3: processor.clok: unknown key; did you mean 'clock'?"},
      {"caches: {L1: {size: 32 kB}}", "caches.L1.size: expected a positive size in B, KiB"},
      {"caches: {L2: {size: 16 KiB}}", "expected more than the size of L1"},
      {"caches: 3", "caches: expected keys with values, found '3'"},
      {"name: a\nname: b", "my.yaml:4: name: given twice; first on line 3"},
      {"core: {instructions: neoverse-v1}", "core.instructions: expected one of haswell"},
      {"model: {overlap: 'max(T_OL, T_nOL + L2 + L3)'}", "expected memory in the rule"},
      {"model: {overlap: 'max(T_OL'}", "expected ',' or ')'"},
      {"a: [", "my.yaml:4: not valid YAML"}};
  for (size_t i = 0; i < PM_COUNT_OF(cases); i++) {
    assert_null(derive(cases[i][0]));
    assert_contains(error.message, cases[i][1]);
  }
  assert_null(parse("format: 2"));
  assert_contains(error.message, "my.yaml:1: format: version 2 is newer");
  assert_null(parse("format: 1\nisa: x86-64"));
  assert_contains(error.message, "processor.clock: missing");
  assert_null(parse("format: 1\ninherits: my.yaml"));
  assert_contains(error.message, "my.yaml:2: inherits: 'my.yaml' inherits from itself");
}

TEST(overlap_rules_nest) {
  pm_overlap rule;
  double terms[PM_TERMS] = {[PM_TERM_OL] = 5,
                            [PM_TERM_NOL] = 1,
                            [PM_TERM_LINK(PM_LINK_L2, PM_LINK_LOAD)] = 2,
                            [PM_TERM_LINK(PM_LINK_L2, PM_LINK_STORE)] = 3,
                            [PM_TERM_LINK(PM_LINK_MEMORY, PM_LINK_BOTH)] = 4};
  assert_null(pm_overlap_parse("max(T_OL, T_nOL + max(L2.load, L2.store) + memory)", &rule));
  assert_near(pm_overlap_apply(&rule, terms), 8, 0);
}

TEST(native_is_the_nearest_machine) {
  static const char *const hosts[][3] = {
      {"x86-64", "vendor_id : GenuineIntel\nflags : sse avx\n", "sandybridge"},
      {"x86-64", "vendor_id : AuthenticAMD\nflags : avx avx2\n", "znver3"},
      {"x86-64", "vendor_id : Other\n", "generic-x86-64"},
      {"aarch64", "vendor_id : AuthenticAMD\nflags : avx avx2\n", "generic-aarch64"}};
  for (size_t i = 0; i < PM_COUNT_OF(hosts); i++)
    assert_string_equal(pm_catalogue_nearest(&arena, &pm_shipped, hosts[i][0], hosts[i][1]),
                        hosts[i][2]);
}

RUN(T(every_shipped_machine_reads_back_the_same), T(a_file_overrides_what_it_inherits),
    T(spellings_of_a_figure_agree), T(errors_have_file_line_key_and_expectation),
    T(overlap_rules_nest), T(native_is_the_nearest_machine))
