/* Assembly text to instruction forms, and the dependencies among instructions. */
#include "../test.h"

#include "ir/edges.h"
#include "ir/form.h"

static void assert_form(pm_syntax syntax, const char *line, const char *wanted) {
  char form[PM_FORM_BYTES];
  assert_true(pm_form_of_line(line, strlen(line), syntax, form));
  assert_string_equal(form, wanted);
  const char *machine = syntax == PM_SYNTAX_AARCH64 ? "generic-aarch64" : "generic-x86-64";
  assert_string_equal(pm_table_find(shipped(machine)->table, form) ? form : "not in the table",
                      form);
}

TEST(both_x86_syntaxes_give_one_form) {
  static const char *const cases[][3] = {
      {"\tvfnmadd213pd\t8(%rax,%rcx,8), %ymm1, %ymm2",
       "\tvfnmadd213pd\tymm2, ymm1, YMMWORD PTR 8[rax+rcx*8]", "vfmaddpd mem,ymm,ymm"},
      {"\taddq\t$32, %r8\t# tmp, i", "\tadd\tr8, 32\t# i, tmp", "addq imm,r64"},
      {"\tmovzbl\t(%rdi), %r9d", "\tmovzx\tr9d, BYTE PTR [rdi]", "movzbl mem,r32"},
      {"\tcmovl\t%esi, %eax", "\tcmovl\teax, esi", "cmovcc r32,r32"},
      {"\tvmovupd\t%zmm0, a(%rip){%k1}", "\tvmovupd\tZMMWORD PTR a[rip]{k1}, zmm0",
       "vmovupd zmm,mem"},
      {"\tjne\t.L3", "\tjne\t.L3", "jcc"}};
  for (size_t i = 0; i < PM_COUNT_OF(cases); i++) {
    assert_form(PM_SYNTAX_ATT, cases[i][0], cases[i][2]);
    assert_form(PM_SYNTAX_INTEL, cases[i][1], cases[i][2]);
  }
}

TEST(aarch64_forms) {
  assert_form(PM_SYNTAX_AARCH64, "\tldr\td0, [x1, x3, lsl 3]", "ldr d,mem");
  assert_form(PM_SYNTAX_AARCH64, "\tstr\tq0, [x0], 16", "str q,mem!");
  assert_form(PM_SYNTAX_AARCH64, "\tfmla\tv0.2d, v1.2d, v2.d[0]", "fmla v.2d,v.2d,v.d[]");
  assert_form(PM_SYNTAX_AARCH64, "\tld1d\tz0.d, p0/z, [x1, x3, lsl 3]", "ld1d z.d,p,mem");
  assert_form(PM_SYNTAX_AARCH64, "\tadd\tx0, x1, w2, sxtw 3", "add x,x,w,shift");
  assert_form(PM_SYNTAX_AARCH64, "\tbne\t.L3", "bcc");
}

TEST(labels_and_directives_have_no_form) {
  static const char *const lines[] = {".L3:", "\t.p2align 4", "# 7 \"a.c\"", ""};
  char form[PM_FORM_BYTES];
  for (size_t i = 0; i < PM_COUNT_OF(lines); i++)
    assert_false(pm_form_of_line(lines[i], strlen(lines[i]), PM_SYNTAX_ATT, form));
}

/* load x, [p - 16]; store [p], x; p += 8 */
TEST(a_load_meets_the_store_of_two_passes_before) {
  enum { P = 1, X = 2 };
  const pm_registers p = {1, {P}};
  const pm_registers x = {1, {X}};
  const pm_dataflow flows[] = {
      {.address_reads = p, .writes = x, .address = {true, p, {1}, -16, 0}, .load_bytes = 8},
      {.address_reads = p, .reads = x, .address = {true, p, {1}, 0, 0}, .store_bytes = 8},
      {.reads = p, .writes = p, .result = {true, p, {1}, 8, 0}}};
  const pm_placed_flow placed[] = {{.flow = flows}, {.flow = flows + 1}, {.flow = flows + 2}};
  pm_insn insns[3] = {0};
  pm_find_edges(&arena, &(pm_version){.insns = {insns, 3, 3}}, placed);
  assert_int_equal(insns[0].edges.count, 2);
  assert_int_equal(insns[0].edges.at[0], PM_EDGE(2, 1, PM_EDGE_ADDRESS));
  assert_int_equal(insns[0].edges.at[1], PM_EDGE(1, 2, PM_EDGE_MEMORY));
  assert_int_equal(insns[1].edges.at[0], PM_EDGE(0, 0, PM_EDGE_DATA));
}

RUN(T(both_x86_syntaxes_give_one_form), T(aarch64_forms), T(labels_and_directives_have_no_form),
    T(a_load_meets_the_store_of_two_passes_before))
