#include "app/start/capture-settings.h"

static const PlbSampling samplings[] = {
  { FALSE, 0, PLB_STACKS_DEFAULT }, { TRUE, 1000, PLB_STACKS_DEFAULT }, { TRUE, 99, PLB_STACKS_DWARF },
  { TRUE, 1000, PLB_STACKS_NONE },  { TRUE, 0, PLB_STACKS_FP },         { FALSE, 0, PLB_STACKS_DWARF },
};
#define N_IN_TEMPLATES 4

static void
assert_same (PlbSampling actual, PlbSampling expected)
{
  g_assert_cmpuint (actual.rate_hz, ==, expected.rate_hz);
  if (expected.rate_hz > 0)
    g_assert_cmpint (actual.call_stacks, ==, expected.call_stacks);
}

/* @own: (nullable): the counters that stand in for the template's */
static void
check (const PlbSampling *of_template, const PlbSampling *chosen, const char *const *own)
{
  const char *const listed[] = { "cpu.usage", of_template->has_rate ? PLB_SAMPLES_ID : NULL, NULL };
  PlbTemplate template = { .sampling = *of_template };
  PlbCaptureSettings defaults = plb_capture_settings_get_defaults (&template, own != NULL ? own : listed);
  PlbCaptureSettings settings = { .sampling = *chosen };
  PlbSampling shown = plb_capture_settings_resolve (&settings, &defaults).sampling;
  PlbCaptureSettings named = { 0 };
  PlbConfig config = { .counters = (GStrv) own, .templates = own == NULL ? (char *[]){ "t", NULL } : NULL };

  if (own == NULL)
    named.sampling = *of_template;
  plb_capture_settings_store (&settings, &defaults, &config);
  assert_same (plb_sampling_resolve (&config.sampling, own, &named.sampling), shown);

  /* A selection comes back beside the default template. */
  if (own != NULL)
    defaults = plb_capture_settings_get_defaults (&(PlbTemplate){ 0 }, own);
  settings = plb_capture_settings_load (&config, &named, &defaults);
  assert_same (plb_capture_settings_resolve (&settings, &defaults).sampling, shown);
}

static void
test_what_is_shown_is_recorded_and_restored (void)
{
  for (guint t = 0; t < N_IN_TEMPLATES; t++)
    for (guint c = 0; c < G_N_ELEMENTS (samplings); c++)
      {
        g_test_message ("template %u, chosen %u", t, c);
        check (&samplings[t], &samplings[c], NULL);
        check (&samplings[t], &samplings[c], (const char *[]){ "memory.used", NULL });
        check (&samplings[t], &samplings[c], (const char *[]){ PLB_SAMPLES_ID, NULL });
      }
}

static void
test_call_stacks_flag_alone_comes_back_with_a_rate (void)
{
  PlbConfig config = { .sampling.call_stacks = PLB_STACKS_DWARF };
  PlbCaptureSettings defaults
      = plb_capture_settings_get_defaults (&(PlbTemplate){ 0 }, (const char *[]){ NULL });
  PlbCaptureSettings settings = plb_capture_settings_load (&config, &(PlbCaptureSettings){ 0 }, &defaults);
  PlbCaptureSettings resolved = plb_capture_settings_resolve (&settings, &defaults);
  g_autofree char *text = plb_capture_settings_describe (&resolved);

  assert_same (resolved.sampling, (PlbSampling){ TRUE, 1000, PLB_STACKS_DWARF });
  g_assert_cmpstr (text, ==, "1 kHz, stacks at 1 kHz, no limit");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/capture-settings/what-is-shown-is-recorded-and-restored",
                   test_what_is_shown_is_recorded_and_restored);
  g_test_add_func ("/capture-settings/call-stacks-flag-alone-comes-back-with-a-rate",
                   test_call_stacks_flag_alone_comes_back_with_a_rate);
  return g_test_run ();
}
