#include "kernels/answer.h"

#include <string.h>

#define SEED 20270102

static const char transcript[]
    = "Welcome to the board\nplb:hello \nplb:loading libOpenCL.so\nplb:device G%C3%A9 100%25\r\nplb:type "
      "gpu\n"
      "plb:ready \nplb:built 0\nplb:log a%0Ab%FF\nplb:kernel blur\nplb:work-group 256\nplb:required 8 4 1\n"
      "plb:local 0\nplb:arguments 1\nplb:argument in\nplb:argument-type float*\nplb:argument-qualifiers 3\n"
      "plb:argument-space global\nplb:argument-access none\nplb:binary 5000000000\nplb:done \nplb:exit 0\n";

static void
assert_cell (const PlbKernel *kernel, guint column, const char *expected)
{
  g_autofree char *text = plb_kernel_format (kernel, column);

  g_assert_cmpstr (text, ==, expected);
}

static void
test_any_pieces_give_the_same_report (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (SEED);

  for (guint round = 0; round < 200; round++)
    {
      g_autoptr (PlbKernelReport) report = plb_kernel_report_new ();
      g_auto (PlbAnswer) answer = { .report = report };

      for (gsize done = 0, size; done < strlen (transcript); done += size)
        {
          size = g_rand_int_range (random, 1, 40);
          size = MIN (size, strlen (transcript) - done);
          plb_answer_feed (&answer, transcript + done, size);
        }
      g_assert_true (answer.is_ready && answer.is_built && answer.is_done && answer.has_ended);
      g_assert_cmpstr (((PlbClDevice *) report->devices->pdata[0])->name, ==, "Gé 100%");
      g_assert_cmpstr (report->build_log, ==, "a\nb\uFFFD");
      g_assert_cmpint (report->binary_size, ==, 5000000000);
      assert_cell (report->kernels->pdata[0], PLB_KERNEL_REQUIRED, "8×4×1");
      assert_cell (report->kernels->pdata[0], PLB_KERNEL_LOCAL, "0 B");
      assert_cell (report->kernels->pdata[0], PLB_KERNEL_PRIVATE, "unknown");
      assert_cell (report->kernels->pdata[0], PLB_KERNEL_ARGUMENTS, "global const float* restrict in");
    }
}

static void
test_a_damaged_answer_can_still_be_shown (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (SEED);
  g_auto (GStrv) lines = g_strsplit (transcript, "\n", -1);
  guint n_cells = 0;

  for (guint round = 0; round < 2000; round++)
    {
      g_autoptr (PlbKernelReport) report = plb_kernel_report_new ();
      g_auto (PlbAnswer) answer = { .report = report };

      for (guint i = 0; i < 20; i++)
        {
          g_autofree char *line
              = g_strconcat (lines[g_rand_int_range (random, 0, (int) g_strv_length (lines))], "\n", NULL);
          int size = (int) strlen (line);

          if (g_rand_int_range (random, 0, 4) == 0)
            line[g_rand_int_range (random, 0, size)] = (char) g_rand_int (random);
          plb_answer_feed (&answer, line, size);
        }
      for (guint i = 0; i < report->kernels->len * PLB_KERNEL_N_COLUMNS; i++, n_cells++)
        {
          g_autofree char *text = plb_kernel_format (report->kernels->pdata[i / PLB_KERNEL_N_COLUMNS],
                                                     i % PLB_KERNEL_N_COLUMNS);

          g_assert_true (g_utf8_validate (text, -1, NULL));
        }
    }
  g_assert_cmpuint (n_cells, >, 1000);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/kernels/answer/any-pieces-give-the-same-report", test_any_pieces_give_the_same_report);
  g_test_add_func ("/kernels/answer/a-damaged-answer-can-still-be-shown",
                   test_a_damaged_answer_can_still_be_shown);
  return g_test_run ();
}
