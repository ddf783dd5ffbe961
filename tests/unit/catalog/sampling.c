/* What flags and templates together ask to be sampled. */
#include <glib/gstdio.h>

#include "catalog/template.h"
#include "record/plan.h"

#define NO_RATE (-1)

static char *folder;

static char *
write_template (guint number, const char *members)
{
  g_autofree char *text = g_strdup_printf ("{%s}", members);
  char *path = g_strdup_printf ("%s/%u.json", folder, number);

  g_assert_true (g_file_set_contents (path, text, -1, NULL));
  return path;
}

static void
test_flags_and_templates_combine (void)
{
  static const char plain[] = "\"counters\": [\"*\", \"cpu.*\"]";
  static const char named[] = "\"counters\": [\"cpu.samples\"]";
  static const char slow_dwarf[] = "\"sample_rate_hz\": 99, \"call_stacks\": \"dwarf\"";
  static const char fast_flat[] = "\"sample_rate_hz\": 4000, \"call_stacks\": \"none\"";
  static const char off[] = "\"counters\": [\"cpu.samples\", \"cpu.usage\"], \"sample_rate_hz\": 0";
  static const struct
  {
    const char *templates[3];
    const char *counter;
    int rate_hz;
    PlbCallStacks call_stacks;
    guint expected_hz;
    PlbCallStacks expected_stacks;
  } cases[] = {
    { { plain }, NULL, NO_RATE, PLB_STACKS_DEFAULT, 0, PLB_STACKS_DEFAULT },
    { { plain }, NULL, 250, PLB_STACKS_DEFAULT, 250, PLB_STACKS_DEFAULT },
    { { plain }, NULL, NO_RATE, PLB_STACKS_DWARF, 1000, PLB_STACKS_DWARF },
    { { plain }, NULL, NO_RATE, PLB_STACKS_NONE, 0, PLB_STACKS_NONE },
    { { NULL }, "cpu.*", NO_RATE, PLB_STACKS_DEFAULT, 0, PLB_STACKS_DEFAULT },
    { { NULL }, "cpu.samples", NO_RATE, PLB_STACKS_DEFAULT, 1000, PLB_STACKS_DEFAULT },
    { { named }, NULL, NO_RATE, PLB_STACKS_DEFAULT, 1000, PLB_STACKS_DEFAULT },
    { { named }, NULL, 0, PLB_STACKS_FP, 0, PLB_STACKS_FP },
    { { off }, NULL, NO_RATE, PLB_STACKS_DEFAULT, 0, PLB_STACKS_DEFAULT },
    { { slow_dwarf }, NULL, NO_RATE, PLB_STACKS_FP, 99, PLB_STACKS_FP },
    { { slow_dwarf }, NULL, 10000, PLB_STACKS_DEFAULT, 10000, PLB_STACKS_DWARF },
    { { slow_dwarf, fast_flat }, NULL, NO_RATE, PLB_STACKS_DEFAULT, 4000, PLB_STACKS_DWARF },
    { { fast_flat, slow_dwarf }, NULL, NO_RATE, PLB_STACKS_DEFAULT, 4000, PLB_STACKS_DWARF },
    { { fast_flat, plain }, NULL, NO_RATE, PLB_STACKS_DEFAULT, 4000, PLB_STACKS_NONE },
    { { fast_flat, named }, NULL, NO_RATE, PLB_STACKS_DEFAULT, 4000, PLB_STACKS_DEFAULT },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (PlbConfig) config = plb_config_new ();

      config->templates = g_new0 (char *, 3);
      for (guint t = 0; cases[i].templates[t] != NULL; t++)
        config->templates[t] = write_template (t, cases[i].templates[t]);
      config->counters = g_strdupv ((char *[]){ (char *) cases[i].counter, NULL });
      config->sampling
          = (PlbSampling){ cases[i].rate_hz != NO_RATE, MAX (cases[i].rate_hz, 0), cases[i].call_stacks };

      g_autofree char *json = plb_config_to_json (config);
      g_autoptr (PlbConfig) stored = plb_config_from_json (json, NULL);
      g_autoptr (PlbPlan) plan = plb_plan_new (stored, NULL);

      g_test_message ("%s", json);
      g_assert_cmpuint (plan->sampling.rate_hz, ==, cases[i].expected_hz);
      g_assert_cmpint (plan->sampling.call_stacks, ==, cases[i].expected_stacks);
    }
}

static void
test_bad_members_are_named (void)
{
  static const char *const cases[][2] = {
    { "\"sample_rate_hz\": 10001", "sample_rate_hz" },   { "\"sample_rate_hz\": -1", "sample_rate_hz" },
    { "\"sample_rate_hz\": \"1k\"", "sample_rate_hz" },  { "\"call_stacks\": true", "call_stacks" },
    { "\"call_stacks\": \"lbr\"", "fp, dwarf or none" }, { "\"sample_rate_hz\": 0", "no counters" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = write_template (0, cases[i][0]);
      g_autoptr (GError) error = NULL;

      g_assert_null (plb_template_load (path, &error));
      g_assert_nonnull (strstr (error->message, cases[i][1]));
    }
}

static void
test_saved_template_samples_only_if_it_has_the_counter (void)
{
  g_autofree char *path = write_template (0, "");
  PlbSampling sampling = { TRUE, 500, PLB_STACKS_DWARF };

  for (int has_it = 0; has_it <= 1; has_it++)
    {
      const char *counters[] = { "cpu.usage", has_it ? PLB_SAMPLES_ID : NULL, NULL };

      g_assert_true (plb_template_save (path, "Mine", counters, NULL, &sampling, TRUE, NULL));

      g_autoptr (PlbTemplate) template = plb_template_load (path, NULL);

      g_assert_cmpstrv (template->counters, counters);
      g_assert_cmpuint (template->sampling.rate_hz, ==, has_it ? 500 : 0);
      g_assert_cmpint (template->sampling.call_stacks, ==, has_it ? PLB_STACKS_DWARF : PLB_STACKS_DEFAULT);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  folder = g_dir_make_tmp ("plumbline-test-XXXXXX", NULL);
  g_test_add_func ("/sampling/flags-and-templates-combine", test_flags_and_templates_combine);
  g_test_add_func ("/sampling/bad-members-are-named", test_bad_members_are_named);
  g_test_add_func ("/sampling/saved-template-samples-only-if-it-has-the-counter",
                   test_saved_template_samples_only_if_it_has_the_counter);

  int status = g_test_run ();

  for (guint number = 0; number < 2; number++)
    {
      g_autofree char *path = write_template (number, "");

      g_remove (path);
    }
  g_rmdir (folder);
  g_free (folder);
  return status;
}
