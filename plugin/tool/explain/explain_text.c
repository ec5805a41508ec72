/* A derivation as text, a section to a function. */
#include "tool/explain/derivation.h"

#include "tool/common/terminal.h"
#include "tool/loops/totals.h"
#include "tool/show/show.h"
#include "tool/loops/provenance.h"

#include "base/number.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { INDENT = 2, MAX_SOURCE_LINES = 30, PAGE_WIDTH = 100 };

static void heading(const char *text) {
  putchar('\n');
  pm_print_line(PM_BOLD, text);
}

/* Prints TEXT indented and wrapped. */
static void paragraph(pm_arena *arena, const char *text) {
  for (int indent = INDENT; *text; indent = 2 * INDENT) {
    size_t length = strlen(text);
    const char *space = length > PAGE_WIDTH ? memrchr(text, ' ', PAGE_WIDTH - indent) : NULL;
    length = space ? (size_t)(space - text) : length;
    pm_print_line(PM_PLAIN, pm_format(arena, "%*s%.*s", indent, "", (int)length, text));
    text += length + (space != NULL);
  }
}

#define SAY(d, ...) paragraph((d)->arena, pm_format((d)->arena, __VA_ARGS__))
#define FIGURE(d, value) pm_figure((d)->arena, (value))

static pm_grid start_grid(const pm_derivation *d, const char *headings) {
  pm_grid grid = {.arena = d->arena, .indent = INDENT};
  pm_grid_columns(&grid, headings);
  return grid;
}

/* Returns CYCLES per iteration in the unit of RATE.  GAP comes before the prefix of a speed. */
static const char *rate_figure(pm_arena *arena, pm_rate rate, double cycles, const char *gap) {
  double value = pm_convert_rate(&rate, cycles);
  const char *prefix = rate.unit != pm_additive_rate(rate).unit ? pm_take_prefix(&value) : "";
  return pm_format(arena, "%s%s%s", pm_figure(arena, value), gap, prefix);
}

static const char *speed(const pm_derivation *d, double cycles) {
  return rate_figure(d->arena, d->rate, cycles, "");
}

/* Such as "4.5 cy/it" or "3.2 Gflop/s". */
static const char *speed_with_unit(const pm_derivation *d, double cycles) {
  return pm_format(d->arena, "%s%s", rate_figure(d->arena, d->rate, cycles, " "),
                   pm_rate_names[d->rate.unit]);
}

static const char *term(const pm_derivation *d, double cycles) {
  return rate_figure(d->arena, pm_additive_rate(d->rate), cycles, "");
}

static const char *term_unit(const pm_derivation *d) {
  return pm_rate_names[pm_additive_rate(d->rate).unit];
}

uint32_t pm_print_source(pm_sources *sources, const pm_row *row) {
  pm_arena *arena = sources->command->arena;
  const pm_source *source = pm_source_of(sources, row);
  uint32_t first = row->loop->place.line;
  uint32_t last = pm_last_line_of_loop(source, first);
  size_t margin = SIZE_MAX;
  heading("Source");
  if (!last)
    paragraph(arena, "The file was not found; give its folder with --source-dir.");
  for (uint32_t line = first; last && line <= last; line++) {
    const char *text = source->lines.at[line - 1];
    margin = *text && strspn(text, " ") < margin ? strspn(text, " ") : margin;
  }
  for (uint32_t line = first; last && line <= last && line - first < MAX_SOURCE_LINES; line++) {
    const char *text = source->lines.at[line - 1];
    pm_print(PM_FAINT, pm_format(arena, "%7u | ", line));
    pm_print_line(PM_PLAIN, *text ? text + margin : text);
  }
  if (last && last - first >= MAX_SOURCE_LINES)
    pm_print_line(PM_FAINT, pm_format(arena, "    ... | to line %u", last));
  return last;
}

static void print_verdict(const pm_derivation *d) {
  const pm_prediction *loop = d->row->loop;
  bool reversed = d->rate.unit != pm_additive_rate(d->rate).unit;
  heading("Prediction");
  pm_print(PM_BOLD, pm_format(d->arena, "  %s%s",
                              loop->status != PM_PARTIAL ? ""
                              : reversed                 ? "at most "
                                                         : "at least ",
                              speed_with_unit(d, loop->cycles)));
  pm_print(PM_PLAIN, pm_format(d->arena, " on %s with %u core%s, ", d->row->machine,
                               loop->cores ? loop->cores : 1, loop->cores > 1 ? "s" : ""));
  pm_print_line(pm_style_of_bound(loop->bound),
                pm_format(d->arena, "%s-bound", pm_bottleneck_names[loop->bound]));
  if (loop->status == PM_PARTIAL)
    SAY(d, "Partial: %s.", loop->reason);
  else if (isnan(loop->range[1]))
    SAY(d, "Its callees rest on an assumed count, so all that is known is: %s %s.",
        reversed ? "at most" : "at least", speed_with_unit(d, loop->range[0]));
  else
    SAY(d, "Likely range: %s to %s.", speed_with_unit(d, loop->range[reversed]),
        speed_with_unit(d, loop->range[!reversed]));
  if (pm_machine_provenance(loop))
    SAY(d, "%s", pm_provenance_text(d->arena, d->row));
  if (d->row->alone)
    SAY(d, "The functions that it calls take %s %s of that; the terms below are of its own code.",
        term(d, loop->cycles - d->row->alone->cycles), term_unit(d));
  else
    SAY(d, "Flops: %s an iteration as written%s, %s executed.", FIGURE(d, loop->flops),
        loop->outer ? ", inner loops included" : "", FIGURE(d, loop->executed_flops));
  if (isfinite(loop->nest_seconds))
    SAY(d, "Time: %s in a run of its nest, with %s iterations at each entry.",
        pm_seconds_text(d->arena, loop->nest_seconds), FIGURE(d, loop->trip_count));
  if (d->rate.unit == PM_CYCLES_PER_LINE)
    SAY(d, "A cache line of work is %s iterations.", FIGURE(d, d->rate.iterations_per_line));
  pm_strings transforms = pm_transform_names(d->arena, loop);
  if (transforms.count)
    SAY(d, "Compiled: %s.", pm_join(d->arena, transforms, ", "));
}

/* Such as "main -> solve -> sweep". */
static const char *path_text(pm_arena *arena, const pm_way_in *way) {
  pm_strings names = {0};
  PM_EACH(name, way->functions)
    *PM_PUSH(arena, names) = pm_short_name(arena, *name);
  return pm_join(arena, names, " -> ");
}

static void print_origin(const pm_derivation *d, const char *path) {
  pm_strings sizes = {0};
  pm_strings parameters = {0};
  PM_EACH(size, d->row->loop->sizes)
    if (size->origin == PM_DERIVED)
      PM_PUSH_FORMAT(d->arena, sizes, "%s = %.12g", size->name, size->value);
  PM_EACH(parameter, d->row->part.run->parameters)
    if (!parameter->file || parameter->origin == PM_PARAMETER_RECORDED)
      PM_PUSH_FORMAT(d->arena, parameters, "%s = %.12g (%s)", parameter->name, parameter->value,
                     parameter->origin == PM_PARAMETER_GIVEN ? "given" : "recorded");
    else if (parameter->origin != PM_PARAMETER_ASSUMED)
      PM_PUSH_FORMAT(d->arena, parameters, "%s = %.12g (%s:%u, %s)", parameter->name,
                     parameter->value, pm_base_name(parameter->file), parameter->line,
                     parameter->origin == PM_PARAMETER_GIVEN ? "given" : "its default");
  if (sizes.count)
    SAY(d, "Derived: %s, from the code of %s%s%s.", pm_join(d->arena, sizes, ", "), path,
        parameters.count ? ", in a run with " : "", pm_join(d->arena, parameters, ", "));
}

void pm_print_part(const pm_derivation *d) {
  const pm_part *part = &d->row->part;
  if (part->reach == PM_UNFOLLOWED)
    return;
  heading("In the program");
  SAY(d, "%s", pm_run_text(d->arena, part->run));
  if (part->reach == PM_UNREACHED) {
    SAY(d, "The run does not reach this loop, so it is taken alone.");
    return;
  }
  pm_way_in way = pm_way_to(d->arena, part);
  const char *path = path_text(d->arena, &way);
  SAY(d, "Reached through %s%s.", path,
      way.paths > 1 ? pm_format(d->arena, ", the longest in time of %u paths", way.paths) : "");
  if (!isnan(part->entries))
    SAY(d, "Entries: %.12g, with %.12g iterations and %s in all.", part->entries, part->iterations,
        pm_seconds_text(d->arena, part->seconds));
  SAY(d, "Share: %s, and %s without inner loops and the functions that it calls.",
      pm_part_text(d->arena, part->run, part->share),
      pm_part_text(d->arena, part->run, part->own_share));
  print_origin(d, path);
  if (part->copy->workloads > 1)
    SAY(d,
        "It runs in %u ways, with other sizes or cache contents; this page is for the one that "
        "takes the most time.",
        part->copy->workloads);
  if (part->copy->workloads && !part->copy->assumed)
    SAY(d, "Most of its data starts in %s.", pm_bottleneck_names[part->copy->start]);
}

static void print_accesses(const pm_derivation *d) {
  pm_text counters = {.arena = d->arena};
  bool counted = false;
  if (!d->found->steps.accesses.count)
    return;
  heading("Accesses");
  pm_grid grid = start_grid(d, ">LINE|ACCESS|REFERENCE|>BYTES|STRIDE|SERVED BY");
  PM_EACH(access, d->found->steps.accesses) {
    const char *kind = pm_stride_class_names[access->stride_class];
    bool plain = access->stride_class == PM_STRIDE_INVARIANT || isnan(access->stride_bytes);
    /* The line of an inlined function may be of another file. */
    bool inlined = d->last_line && access->line &&
                   (access->line < d->row->loop->place.line || access->line > d->last_line);
    counted |= access->counted;
    if (inlined)
      pm_grid_add(&grid, PM_FAINT, "inlined");
    else
      pm_grid_number(&grid, access->line ? (double)access->line : NAN);
    pm_grid_add(&grid, PM_PLAIN, access->write ? "store" : "load");
    pm_grid_add(&grid, PM_PLAIN, access->text);
    pm_grid_number(&grid, access->element_bytes);
    pm_grid_add(&grid, access->stride_class >= PM_STRIDE_LONG ? PM_YELLOW : PM_PLAIN,
                plain ? kind
                      : pm_format(d->arena, "%s, %s B", kind, FIGURE(d, access->stride_bytes)));
    pm_grid_add(&grid, access->served[d->row->loop->links.count] >= 0.5 ? PM_RED : PM_PLAIN,
                pm_servers_text(d, access));
  }
  pm_grid_print(&grid);
  for (uint32_t level = 0; level < d->found->steps.counter_lines.count; level++)
    pm_text_format(&counters, "%sI%u at line %u", level ? ", " : "", level,
                   d->found->steps.counter_lines.at[level]);
  if (counted)
    SAY(d, "Iterations are counted from 0: %s.", pm_text_string(&counters));
}

static void add_condition(const pm_derivation *d, const pm_threshold *threshold, uint32_t level,
                          pm_grid *grid) {
  const pm_prediction *loop = d->row->loop;
  double limit = threshold->holds_up_to.at[level];
  double now = NAN;
  PM_EACH(size, loop->sizes)
    now = pm_equal(size->name, threshold->symbol) ? size->value : now;
  pm_grid_add(grid, PM_PLAIN, pm_level_name(level, loop->links.count));
  pm_grid_add(grid, PM_PLAIN, threshold->whole ? "all data" : "layers");
  PM_GRID_FORMAT(grid, "%s <= %.0f", threshold->footprint, d->found->steps.capacity_bytes[level]);
  PM_GRID_FORMAT(grid, "%s > %.0f", threshold->symbol, limit);
  pm_grid_add(grid, now <= limit ? PM_GREEN : PM_PLAIN,
              isnan(now)     ? "-"
              : now <= limit ? "holds"
                             : "broken");
}

static void print_conditions(const pm_derivation *d) {
  const pm_prediction *loop = d->row->loop;
  if (!loop->thresholds.count)
    return;
  heading("Layer conditions");
  pm_grid grid = start_grid(d, "CACHE|KEEPS|WHILE, IN BYTES|BREAKS AT|NOW");
  for (uint32_t level = 0; level < loop->links.count; level++)
    PM_EACH(threshold, loop->thresholds)
      if (level < threshold->holds_up_to.count && !isnan(threshold->holds_up_to.at[level]))
        add_condition(d, threshold, level, &grid);
  pm_grid_print(&grid);
}

static void print_limits(const pm_derivation *d) {
  const pm_pass *pass = &d->found->steps.pass;
  const pm_core_time *time = &pass->time;
  pm_grid grid = start_grid(d, "PORT PRESSURE|>CYCLES OF EACH");
  PM_EACH(load, pass->ports) {
    pm_grid_add(&grid, PM_PLAIN, load->ports);
    pm_grid_number(&grid, load->cycles);
  }
  putchar('\n');
  pm_grid_print(&grid);
  putchar('\n');
  SAY(d, "Cycles a pass: ports %s, front end %s, critical chain %s, loads %s, stores %s%s.",
      FIGURE(d, time->ports), FIGURE(d, time->front_end), FIGURE(d, time->chain),
      FIGURE(d, time->loads), FIGURE(d, time->stores),
      time->calls > 0 ? pm_format(d->arena, ", calls %s", FIGURE(d, time->calls)) : "");
  if (pass->chain_marked && time->chain > 0)
    SAY(d, "The critical chain, marked *, is carried from pass to pass; it %s the loop.",
        time->cause == PM_CAUSE_CHAIN ? "limits" : "does not limit");
}

static void print_instructions(const pm_derivation *d) {
  const pm_explanation *steps = &d->found->steps;
  const pm_loop *own = &d->row->nest->loops.at[d->row->index];
  if (!steps->pass.insns.count || (d->row->loop->outer && steps->carrier != own))
    return;
  heading("Instructions");
  SAY(d, "One pass is %s iteration%s%s%s.", FIGURE(d, steps->iterations_per_pass),
      steps->iterations_per_pass == 1 ? "" : "s",
      steps->carrier == own ? ""
                            : pm_format(d->arena, " of the loop at line %u, which holds this one",
                                        steps->carrier->place.line),
      d->row->loop->transforms & PM_DISTRIBUTED ? "; this is the first of its parts" : "");
  pm_grid grid = start_grid(d, " |INSTRUCTION|>RUNS|>SLOTS|>LATENCY|PORTS");
  PM_EACH(insn, steps->pass.insns) {
    pm_style style = insn->critical ? PM_CYAN : PM_PLAIN;
    pm_grid_add(&grid, style, insn->critical ? "*" : " ");
    pm_grid_add(&grid, style, insn->form);
    pm_grid_number(&grid, insn->weight);
    pm_grid_number(&grid, insn->slots);
    pm_grid_number(&grid, insn->latency_cycles);
    pm_grid_add(&grid, PM_PLAIN, insn->ports);
  }
  pm_grid_print(&grid);
  print_limits(d);
}

static void print_links(const pm_derivation *d) {
  const pm_prediction *loop = d->row->loop;
  pm_grid grid =
      start_grid(d, pm_format(d->arena, "LINK|>LOADS B/IT|>STORES B/IT|>%s", term_unit(d)));
  for (uint32_t level = 0; level < loop->links.count; level++) {
    pm_grid_add(&grid, PM_PLAIN, pm_link_name(d->arena, level, loop->links.count));
    pm_grid_number(&grid, loop->links.at[level].load_bytes);
    pm_grid_number(&grid, loop->links.at[level].store_bytes);
    pm_grid_add(&grid, PM_PLAIN, term(d, loop->links.at[level].cycles));
  }
  putchar('\n');
  pm_grid_print(&grid);
}

static void print_ecm(const pm_derivation *d) {
  const pm_prediction *loop = d->row->loop;
  uint32_t caches = loop->links.count;
  pm_text names = {.arena = d->arena}, terms = names, levels = names, times = names, extra = names;
  for (uint32_t level = 0; level < caches; level++) {
    pm_text_format(&names, " | T_%s%s", pm_level_name(level, caches),
                   level + 1 < caches ? pm_level_name(level + 1, caches) : "Mem");
    pm_text_format(&terms, " | %s", term(d, loop->links.at[level].cycles));
  }
  for (uint32_t level = 0; level <= caches; level++) {
    pm_text_format(&levels, "%s%s", level ? " ] " : "", pm_level_name(level, caches));
    pm_text_format(&times, "%s%s", level ? " ] " : "", speed(d, loop->by_level.at[level]));
  }
  for (uint32_t kind = 0; kind < loop->penalties.count && kind < PM_PENALTIES; kind++)
    if (loop->penalties.at[kind] != 0)
      pm_text_format(&extra, "%s%s %s", extra.size ? ", " : "", pm_penalty_names[kind],
                     term(d, loop->penalties.at[kind]));
  heading("ECM");
  SAY(d, "{T_OL || T_nOL%s} = {%s || %s%s} %s", names.bytes, term(d, loop->t_ol),
      term(d, loop->t_nol), terms.bytes, term_unit(d));
  SAY(d, "One core takes %s.",
      pm_overlap_of(d->row->cpu, d->row->inputs->traffic == PM_TRAFFIC_LC)->text);
  if (extra.size)
    SAY(d, "Penalties add, in %s: %s.", term_unit(d), extra.bytes);
  SAY(d, "With the data in {%s} = {%s} %s", levels.bytes, times.bytes, pm_rate_names[d->rate.unit]);
  print_links(d);
}

static void print_roofs(const pm_derivation *d) {
  const pm_prediction *loop = d->row->loop;
  heading("Roofline");
  pm_grid grid =
      start_grid(d, pm_format(d->arena, "ROOF|>%s|>FLOP/B|", pm_rate_names[d->rate.unit]));
  for (uint32_t roof = 0; roof < loop->roofs.count; roof++) {
    const pm_link *link = roof > 1 ? &loop->links.at[roof - 2] : NULL;
    bool lowest = loop->roofs.at[roof] > 0 && loop->roofs.at[roof] == pm_roofline_cycles(loop);
    pm_grid_add(&grid, PM_PLAIN, roof ? pm_level_name(roof - 1, loop->links.count) : "peak flops");
    pm_grid_add(&grid, PM_PLAIN, speed(d, loop->roofs.at[roof]));
    pm_grid_number(&grid, link ? loop->flops / (link->load_bytes + link->store_bytes) : NAN);
    pm_grid_add(&grid, PM_YELLOW, lowest ? "<- the limit" : "");
  }
  pm_grid_print(&grid);
}

static void print_scaling(const pm_derivation *d) {
  const pm_prediction *loop = d->row->loop;
  const pm_machine *machine = d->row->cpu;
  heading("Scaling over cores");
  pm_grid grid =
      start_grid(d, pm_format(d->arena, ">CORES|>%s|>SPEEDUP|BOUND", pm_rate_names[d->rate.unit]));
  PM_EACH(point, d->found->by_cores.points) {
    pm_grid_number(&grid, point->at);
    pm_grid_add(&grid, PM_PLAIN, speed(d, point->cycles));
    pm_grid_number(&grid, d->found->by_cores.points.at->cycles / point->cycles);
    pm_grid_add(&grid, pm_style_of_bound(point->bound), pm_bottleneck_names[point->bound]);
  }
  pm_grid_print(&grid);
  if (loop->saturation_cores <= machine->cores_per_domain)
    SAY(d, "Memory is saturated by %s of the %s cores of a domain.",
        FIGURE(d, loop->saturation_cores), FIGURE(d, machine->cores_per_domain));
  if (!d->found->steps.parallel)
    SAY(d, "The nest is serial; this is what it would take if cores could share its iterations.");
}

static void print_assumptions(const pm_derivation *d) {
  static const char *const origins[PM_ORIGINS] = {
      "given", "from the profile", "from a declared extent", "assumed", "derived from the program"};
  const pm_prediction *loop = d->row->loop;
  pm_strings doubts = pm_doubts(d->arena, loop);
  heading("Assumptions and confidence");
  PM_EACH(size, loop->sizes)
    SAY(d, "%s = %.12g, %s%s", size->name, size->value,
        size->origin == PM_DERIVED && d->row->part.reach == PM_UNFOLLOWED && d->row->inputs->derived
            ? "from the recorded runs"
            : origins[size->origin],
        pm_assumed_p(size->origin) ? pm_format(d->arena, "; give it with -D %s=VALUE", size->name)
                                   : "");
  for (int bit = 0; bit < PM_ASSUMPTIONS; bit++)
    if (loop->assumptions >> bit & 1)
      SAY(d, "- %s", pm_assumption_texts[bit]);
  SAY(d, "Confidence is %s%s%s.", pm_confidence_names[loop->confidence], doubts.count ? ": " : "",
      pm_join(d->arena, doubts, ", "));
}

static void print_offload(const pm_derivation *d) {
  PM_EACH(verdict, d->row->loop->offload) {
    heading("GPU");
    SAY(d, "%s", pm_offload_remark(d->arena, verdict));
    SAY(d, "'perfmodel gpu' has the details.");
  }
}

/* Prints the clause TEXT as a sentence.  It starts with a word of ours, not with a name. */
static void sentence(const pm_derivation *d, const char *text) {
  SAY(d, "%c%s.", toupper((unsigned char)*text), text + 1);
}

static void print_standing(const pm_derivation *d) {
  const pm_standing *standing = d->row->standing;
  if (!standing || (!standing->limit.id && !standing->scalar.id))
    return;
  heading("What limits it");
  if (standing->limit.id)
    sentence(d, standing->limit.text);
  if (standing->scalar.id)
    sentence(d, standing->scalar.text);
}

static void print_advice(const pm_derivation *d) {
  const pm_advice_list *list = d->row->advice;
  const pm_standing *standing = d->row->standing;
  if (!list || (!list->count && !standing->untried && !standing->limit.id))
    return;
  heading("Advice");
  if (standing->untried)
    SAY(d, "No change to the loop was tried: %s.", standing->untried);
  else if (!list->count)
    SAY(d, "No change that was tried is predicted to gain 10%% or more.  %s",
        standing->limit.share >= PM_NEAR_SHARE
            ? "To be faster, it must ask less of the limit above."
            : "A larger change still may.");
  PM_EACH(advice, *list) {
    pm_print_line(advice->attained ? PM_PLAIN : PM_GREEN,
                  pm_format(d->arena, "  %s", pm_advice_names[advice->id].id));
    SAY(d, "  %s", advice->text);
  }
}

void pm_print_derivation(const pm_derivation *d) {
  print_verdict(d);
  pm_print_part(d);
  print_accesses(d);
  print_conditions(d);
  print_instructions(d);
  print_ecm(d);
  if (!d->row->alone) {
    print_roofs(d);
    print_scaling(d);
  }
  print_offload(d);
  print_assumptions(d);
  print_standing(d);
  print_advice(d);
}

void pm_print_sweep(const pm_derivation *d) {
  uint32_t caches = d->row->loop->links.count;
  pm_grid grid = start_grid(
      d, pm_format(d->arena, ">%s|>%s|BOUND", d->found->by_size.name, pm_rate_names[d->rate.unit]));
  for (uint32_t level = 0; level < caches; level++)
    pm_grid_columns(&grid, pm_format(d->arena, ">%s B/it", pm_link_name(d->arena, level, caches)));
  PM_EACH(point, d->found->by_size.points) {
    PM_GRID_FORMAT(&grid, "%.0f", point->at);
    pm_grid_add(&grid, PM_PLAIN, rate_figure(d->arena, pm_rate_at(d, point), point->cycles, ""));
    pm_grid_add(&grid, pm_style_of_bound(point->bound), pm_bottleneck_names[point->bound]);
    for (uint32_t level = 0; level < caches; level++)
      pm_grid_number(&grid, point->links[level].load_bytes + point->links[level].store_bytes);
  }
  pm_grid_print(&grid);
}
