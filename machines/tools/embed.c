/* Turns the shipped machines and instruction tables into C, with the product's own reader.

   usage: embed TABLE.yaml... -- CPU.yaml... -- GPU.yaml... > shipped.c */
#include "machine/gpu.h"

#include <inttypes.h>
#include <stdio.h>

static void print_string(const char *text) {
  if (!text) {
    fputs("0, ", stdout);
    return;
  }
  putchar('"');
  for (const unsigned char *c = (const unsigned char *)text; *c; c++)
    if (*c < ' ' || *c > '~' || *c == '"' || *c == '\\' || *c == '?')
      printf("\\%03o", *c);
    else
      putchar(*c);
  fputs("\", ", stdout);
}

static void print_arrays(const pm_table *table, uint32_t number) {
  printf("static const uint64_t hashes%u[] = {\n", number);
  for (uint32_t i = 0; i < table->form_count; i++)
    printf("0x%" PRIx64 "u,\n", table->form_hashes[i]);
  printf("};\nstatic const uint16_t rows%u[] = {\n", number);
  for (uint32_t i = 0; i < table->form_count; i++)
    printf("%u,\n", table->form_costs[i]);
  printf("};\nstatic const pm_cost costs%u[] = {\n", number);
  for (const pm_cost *cost = table->costs; cost < table->costs + table->cost_count; cost++) {
    printf("{%af, %af, {", cost->slots, cost->latency);
    for (const pm_demand *demand = cost->demands; demand->ports; demand++)
      printf("{%uu, %af}, ", demand->ports, demand->cycles);
    puts("{0, 0}}},");
  }
  puts("};");
}

static void print_tables(const pm_table *tables, uint32_t count) {
  for (uint32_t i = 0; i < count; i++)
    print_arrays(&tables[i], i);
  puts("static const pm_table tables[] = {");
  for (uint32_t i = 0; i < count; i++) {
    putchar('{');
    print_string(tables[i].name);
    print_string(tables[i].isa);
    print_string(tables[i].port_names);
    printf("%uu, %uu, %u, %u, hashes%u, rows%u, costs%u, {", tables[i].lacks, tables[i].load_ports,
           tables[i].form_count, tables[i].cost_count, i, i, i);
    for (int kind = 0; kind < PM_TYPICAL_COSTS; kind++)
      printf("%u, ", tables[i].typical[kind]);
    puts("}},");
  }
  puts("};");
}

static void print_entry(pm_shipped_machine entry) {
  const char *fields[] = {entry.name, entry.isa,         entry.aliases,
                          entry.host, entry.description, entry.yaml};
  putchar('{');
  for (size_t i = 0; i < PM_COUNT_OF(fields); i++)
    print_string(fields[i]);
  puts("},");
}

static bool embed(pm_arena *arena, char **paths, int count, pm_error *error) {
  pm_table *tables = PM_NEW(arena, pm_table, (size_t)count);
  pm_catalogue catalogue = {.tables = tables};
  for (; *paths && !pm_equal(*paths, "--"); paths++)
    if (!pm_table_read(arena, *paths, &tables[catalogue.table_count++], error))
      return false;
  puts("/* Generated from machines/ by machines/tools/embed.c. */\n#include \"machine/machine.h\"");
  print_tables(tables, catalogue.table_count);

  puts("static const pm_shipped_machine machines[] = {");
  for (paths += *paths != NULL; *paths && !pm_equal(*paths, "--"); paths++) {
    const pm_machine *machine = pm_machine_load(arena, &catalogue, *paths, NULL, error);
    if (!machine)
      return false;
    print_entry((pm_shipped_machine){machine->name, machine->isa, machine->aliases, machine->host,
                                     machine->description, pm_machine_yaml(arena, machine)});
  }
  if (!*paths)
    return PM_FAIL(error, "usage: embed TABLE.yaml... -- CPU.yaml... -- GPU.yaml...");

  puts("};\nstatic const pm_shipped_machine gpus[] = {");
  while (*++paths) {
    const pm_gpu *gpu = pm_gpu_load(arena, &catalogue, *paths, error);
    if (!gpu)
      return false;
    print_entry((pm_shipped_machine){gpu->name, gpu->architecture, gpu->aliases, NULL,
                                     gpu->description, pm_gpu_yaml(arena, gpu)});
  }
  puts("};\nconst pm_catalogue pm_shipped = {machines, PM_COUNT_OF(machines), tables, "
       "PM_COUNT_OF(tables), gpus, PM_COUNT_OF(gpus)};");
  return fflush(stdout) == 0 || PM_FAIL(error, "cannot write the output");
}

int main(int argc, char **argv) {
  pm_arena arena = {0};
  pm_error error;
  bool done = embed(&arena, argv + 1, argc, &error);
  if (!done)
    fprintf(stderr, "%s\n", error.message);
  pm_arena_release(&arena);
  return done ? 0 : 1;
}
