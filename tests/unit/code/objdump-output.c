#include "symbols/objdump-output.h"

static const char listing[] = "\nx:\tfile format elf64-x86-64\n\nDisassembly of section .text:\n\n"
                              "0000000000001170 <work>:\n"
                              "    1170: 53                           \tpushq\t%rbx\n"
                              "    118c: 0f 84 ce fe ff ff            \tje\t0x1060 <work.cold>\n"
                              "    1192: 48 8b 05 8f 2e 00 00 \tmovq\t0x2e8f(%rip), %rax   # 0x4028 <count>\n"
                              "\t\t...\n"
                              "    2514: 06 dc        \tbgt\t0x2524 <f<a <b>>+0x1c>       @ imm = #12\n"
                              "    2518:\t38 1c 00 00\t.word\t0x00001c38\n"
                              "    251c: ff ff ff ff  \t<unknown>\r\n"
                              "ffffffff81000000: d65f03c0     \tret";

static void
test_lines_of_each_kind (void)
{
  static const PlbAssemblyLine expected[] = {
    { 0x1170, "pushq   %rbx" },
    { 0x118c, "je      0x1060", 0x1060, "work.cold" },
    { 0x1192, "movq    0x2e8f(%rip), %rax # 0x4028", 0x4028, "count" },
    { 0x2514, "bgt     0x2524", 0x2524, "f<a <b>>+0x1c" },
    { 0x2518, ".word   0x00001c38" },
    { 0x251c, "<unknown>" },
    { 0xffffffff81000000, "ret" },
  };
  g_autoptr (GArray) lines = plb_objdump_parse (listing, strlen (listing));

  g_assert_cmpuint (lines->len, ==, G_N_ELEMENTS (expected));
  for (guint i = 0; i < lines->len; i++)
    {
      const PlbAssemblyLine *line = &g_array_index (lines, PlbAssemblyLine, i);

      g_assert_cmphex (line->address, ==, expected[i].address);
      g_assert_cmpstr (line->text, ==, expected[i].text);
      g_assert_cmphex (line->target, ==, expected[i].target);
      g_assert_cmpstr (line->label, ==, expected[i].label);
    }
}

static void
test_random_instructions_come_back (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (GString) text = g_string_new (NULL);
  guint64 addresses[500];
  guint targets[G_N_ELEMENTS (addresses)];

  for (guint i = 0; i < G_N_ELEMENTS (addresses); i++)
    {
      addresses[i]
          = (i > 0 ? addresses[i - 1] : 0) + 1 + (g_rand_int (random) >> g_rand_int_range (random, 0, 32));
      targets[i] = g_rand_int (random);
      g_string_append_printf (text, "%8" G_GINT64_MODIFIER "x: 00 01%*s\tb\t0x%x <f%u>\n", addresses[i],
                              g_rand_int_range (random, 0, 20), "", targets[i], i);
      if (g_rand_boolean (random))
        g_string_append_printf (text, "\n%016" G_GINT64_MODIFIER "x <a:\tb>:\n", addresses[i] + 1);
    }

  g_autoptr (GArray) lines = plb_objdump_parse (text->str, text->len);

  g_assert_cmpuint (lines->len, ==, G_N_ELEMENTS (addresses));
  for (guint i = 0; i < lines->len; i++)
    {
      const PlbAssemblyLine *line = &g_array_index (lines, PlbAssemblyLine, i);

      g_assert_cmphex (line->address, ==, addresses[i]);
      g_assert_cmphex (line->target, ==, targets[i]);
      g_assert_cmpuint (g_ascii_strtoull (line->label + 1, NULL, 10), ==, i);
    }
}

static void
test_damaged_output_gives_clean_text (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (2);

  for (guint round = 0; round < 2000; round++)
    {
      gsize size = g_rand_int_range (random, 1, sizeof listing);
      g_autofree char *text = g_memdup2 (listing, size);

      for (guint i = 0; i < round % 16; i++)
        text[g_rand_int_range (random, 0, size)] = g_rand_boolean (random)
                                                       ? "\t\n <>:@0x"[g_rand_int_range (random, 0, 10)]
                                                       : (char) g_rand_int (random);

      g_autoptr (GArray) lines = plb_objdump_parse (text, size);

      for (guint i = 0; i < lines->len; i++)
        {
          const PlbAssemblyLine *line = &g_array_index (lines, PlbAssemblyLine, i);

          g_assert_true (i == 0 || line->address > line[-1].address);
          g_assert_true (line->text[0] != '\0' && g_utf8_validate (line->text, -1, NULL));
          g_assert_true (line->label == NULL || g_utf8_validate (line->label, -1, NULL));
          for (const char *at = line->text; *at != '\0'; at++)
            g_assert_false (g_ascii_iscntrl (*at));
        }
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/objdump-output/lines-of-each-kind", test_lines_of_each_kind);
  g_test_add_func ("/objdump-output/random-instructions-come-back", test_random_instructions_come_back);
  g_test_add_func ("/objdump-output/damaged-output-gives-clean-text", test_damaged_output_gives_clean_text);
  return g_test_run ();
}
