/* Kerncraft's machine files.  The machine here is invented; its spellings are those of real files.
 */
#include "../test.h"

static const char example[] =
    "kerncraft version: 0.8.11.dev0\n"
    "model name: Example X1\n"
    "model type: An example\n"
    "clock: 2.0 GHz\n"
    "cores per socket: 4\n"
    "cores per NUMA domain: 2\n"
    "in-core model: !!omap\n"
    "  - IACA: SKX\n"
    "  - OSACA: ZEN2\n"
    "isa: x86\n"
    "FLOPs per cycle: {SP: {total: 8}, DP: {total: 12, FMA: 6}}\n"
    "cacheline size: 64 B\n"
    "memory hierarchy:\n"
    "- level: L1\n"
    "  cache per group: {sets: 32, ways: 8, cl_size: 64 B, load_from: L2}\n"
    "  upstream throughput: [architecture code analyzer, ['2', 3D]]\n"
    "  transfers overlap: true\n"
    "- level: L2\n"
    "  cache per group: {sets: 256, ways: 8, cl_size: 64, load_from: ~, victims_to: L3}\n"
    "  size per group: 131.07 kB\n"
    "  upstream throughput: [48 B/cy, full-duplex]\n"
    "  transfers overlap: True\n"
    "- {level: L3, cache per group: {sets: 4096, ways: 12}, cores per group: 2.0,\n"
    "   upstream throughput: [12 B/cy, half-duplex], transfers overlap: false}\n"
    "- level: MEM\n"
    "  cores per group: 8\n"
    "  upstream throughput: [full socket memory bandwidth, half-duplex]\n"
    "  penalty cycles per cacheline load: 2\n"
    "  size per group:\n"
    "benchmarks:\n"
    "  kernels:\n"
    "    copy:\n"
    "      read streams: {bytes: 8.00 B, streams: 1}\n"
    "      read+write streams: {bytes: 0.00 B, streams: 0}\n"
    "      write streams: {bytes: 8.00 B, streams: 1}\n"
    "  measurements:\n"
    "    MEM:\n"
    "      1:\n"
    "        cores: [1, 2, 3, 4]\n"
    "        results:\n"
    "          copy: [8.00 GB/s, 12.00\n"
    "              GB/s, 18.00 GB/s, 24.00 GB/s]\n"
    "          triad: [12.00 GB/s, 8000 MB/s]\n"
    "          load:\n"
    "          - 10.00 GB/s\n"
    "          - 20.00 GB/s\n"
    "machine state: \"\\n# Topology\\n\\\n"
    "  \\ CPU name:\\t[none]\"\n";

static pm_error error;

static const pm_machine *parse(const char *yaml) {
  return pm_machine_parse(&arena, &pm_shipped, yaml, strlen(yaml), "x1.yml", &error);
}

static const char *replace(const char *text, const char *old, const char *new) {
  const char *at = strstr(text, old);
  assert_non_null(at);
  return pm_format(&arena, "%.*s%s%s", (int)(at - text), text, new, at + strlen(old));
}

static const pm_machine *variant(const char *old, const char *new) {
  const pm_machine *machine = parse(replace(example, old, new));
  assert_string_equal(machine ? "" : error.message, "");
  return machine;
}

TEST(the_hierarchy_is_that_of_the_file) {
  const pm_machine *machine = variant("", "");
  assert_string_equal(machine->name, "x1");
  assert_string_equal(machine->description, "Example X1");
  assert_near(machine->clock_hertz, 2e9, 0);
  assert_near(machine->cores_per_domain, 2, 0);
  assert_near(machine->flops_per_cycle, 12, 0);
  assert_near(machine->caches[0].size_bytes, 16 << 10, 0);
  assert_near(machine->caches[1].size_bytes, 128 << 10, 0);
  assert_near(machine->caches[1].store.per_cycle, 48, 0);
  assert_near(machine->caches[2].size_bytes, 3 << 20, 0);
  assert_near(machine->caches[2].shared_by, 2, 0);
  assert_near(machine->caches[2].exceeded_bytes, 0, 0);
  assert_true(machine->caches[1].full_duplex && !machine->caches[2].full_duplex);
  assert_true(machine->caches[2].victim);
  assert_string_equal(machine->overlap.text, "max(T_OL, T_nOL, L2, L3 + memory)");
}

TEST(bandwidth_is_of_one_domain_with_write_allocates) {
  const pm_machine *machine = variant("", "");
  assert_near(machine->saturated[PM_MIX_LOAD].per_second, 20e9, 0);
  assert_near(machine->saturated[PM_MIX_COPY].per_second, 12e9 * 3 / 2, 0);
  assert_near(machine->saturated[PM_MIX_TRIAD].per_second, 12e9 * 5 / 4, 0);
  assert_near(machine->saturated[PM_MIX_UPDATE].per_second, 0, 0);
  assert_near(machine->single_core[PM_MIX_COPY].per_second, 8e9 * 3 / 2, 0);
  assert_near(pm_cycles(machine, machine->stream_delay), 0, 0);
  machine = variant("cores per group: 8", "cores per group: 1");
  assert_near(machine->saturated[PM_MIX_LOAD].per_second, 10e9, 0);
  machine = variant("full socket memory bandwidth", "7 B/cy");
  assert_near(pm_mix_bandwidth(machine, machine->saturated, 0.5), 7, 0);
}

TEST(the_core_is_the_nearest_shipped_one) {
  assert_string_equal(variant("", "")->instructions, "znver2");
  assert_string_equal(variant("OSACA: ZEN2", "OSACA: NEW")->instructions, "skylake-avx512");
  assert_string_equal(variant("OSACA: ZEN2", "LLVM-MCA: -mcpu=broadwell")->instructions, "haswell");
  assert_string_equal(
      variant("  - OSACA: ZEN2", "compiler: {gcc: -O3 -march=znver4 -lm}")->instructions, "znver4");
  assert_string_equal(variant("isa: x86", "isa: AArch64")->instructions, "neoverse-v1");
  /* The shipped machine has no L3 to take a latency from. */
  const pm_machine *machine = variant("ZEN2\nisa: x86", "A64FX\nisa: aarch64");
  assert_string_equal(machine->instructions, "a64fx");
  assert_int_equal(pm_cache_count(machine), 3);
}

TEST(gaps_are_filled) {
  assert_string_equal(variant("Example X1", "null")->description, "An example");
  assert_string_equal(variant("Example X1", "# unknown")->description, "An example");
  assert_near(variant("total: 12", "total: INFORMATION_REQUIRED")->flops_per_cycle, 16, 0);
  assert_near(
      variant("  upstream throughput: [48 B/cy, full-duplex]\n", "")->caches[1].load.per_cycle, 32,
      0);
  assert_near(variant("cache per group: {sets: 4096, ways: 12}", "size per group: 2.50 MB")
                  ->caches[2]
                  .size_bytes,
              5 << 19, 0);
  assert_near(variant("cores per group: 2.0", "cores per group: 8")->caches[2].shared_by, 4, 0);
  assert_true(variant("load_from: ~", "load_from: L3")->caches[2].victim);
  assert_false(variant("victims_to: L3", "victims_to: null")->caches[2].victim);
}

TEST(two_caches_and_full_duplex_memory) {
  const char *text = replace(example, "- {level: L3", "#");
  text = replace(text, "   upstream throughput: [12", "#");
  text = replace(text, ", victims_to: L3", "");
  const pm_machine *machine = parse(replace(text, "bandwidth, half", "bandwidth, full"));
  assert_non_null(machine);
  assert_int_equal(pm_cache_count(machine), 2);
  assert_string_equal(machine->overlap.text,
                      "max(T_OL, T_nOL, L2, max(memory.load, memory.store))");
}

TEST(errors_name_the_line_and_the_key) {
  static const char *const cases[][3] = {
      {"2.0 GHz", "fast", "x1.yml:4: clock: expected a frequency such as '2.7 GHz', found 'fast'"},
      {"2.0 GHz", "INFORMATION_REQUIRED (e.g., 2.7 GHz)", "x1.yml:4: clock: missing; expected"},
      {"isa: x86", "isa: power", "x1.yml:10: isa: expected x86 or aarch64, found 'power'"},
      {"sets: 256", "sets: 0", "x1.yml:19: memory hierarchy[1].cache per group.sets: expected a"},
      {"sets: 256", "sets: 1e15", "x1.yml:19: memory hierarchy[1].cache per group.sets: expected"},
      {"sets: 256, ways: 8", "sets: 2e9, ways: 2e9",
       "x1.yml:19: memory hierarchy[1].cache per group: too large"},
      {"sets: 256", "sets: 2", "x1.yml:18: memory hierarchy[1]: expected a cache larger than"},
      {"load_from: L2", "victims_to: L2", "x1.yml:15: memory hierarchy[0].cache per group.victims"},
      {"48 B/cy", "48", "x1.yml:21: memory hierarchy[1].upstream throughput[0]: expected a band"},
      {"full-duplex", "both", "expected half-duplex or full-duplex, found 'both'"},
      {"overlap: True", "overlap: maybe", "x1.yml:22: memory hierarchy[1].transfers overlap"},
      {"memory hierarchy:", "hierarchy:", "x1.yml:1: memory hierarchy: missing"},
      {"- level: MEM", "- 4\n- level: MEM", "expected a list of two or three caches"},
      {"- 20.00 GB/s", "- []", "x1.yml:46: benchmarks.measurements.MEM.1.results.load[1]: expec"},
      {"    MEM:", "    L1:", "x1.yml:37: benchmarks.measurements.MEM.1.results: missing"}};
  for (size_t i = 0; i < PM_COUNT_OF(cases); i++) {
    assert_null(parse(replace(example, cases[i][0], cases[i][1])));
    assert_contains(error.message, cases[i][2]);
  }
}

TEST(a_cut_file_is_refused_or_reads_back_the_same) {
  for (size_t size = 0; size < sizeof example; size++) {
    const pm_machine *machine = parse(pm_copy_bytes(&arena, example, size));
    if (!machine) {
      assert_contains(error.message, "x1.yml:");
      continue;
    }
    const char *yaml = pm_machine_yaml(&arena, machine);
    assert_non_null(machine = parse(yaml));
    assert_string_equal(pm_machine_yaml(&arena, machine), yaml);
  }
}

RUN(T(the_hierarchy_is_that_of_the_file), T(bandwidth_is_of_one_domain_with_write_allocates),
    T(the_core_is_the_nearest_shipped_one), T(gaps_are_filled),
    T(two_caches_and_full_duplex_memory), T(errors_name_the_line_and_the_key),
    T(a_cut_file_is_refused_or_reads_back_the_same))
