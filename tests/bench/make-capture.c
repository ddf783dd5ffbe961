/* Writes a capture of made-up data, of any size. synthesis.h describes it. */
#include "bench/synthesis.h"

int
main (int argc, char **argv)
{
  Synthesis plan = { .n_tracks = 30, .n_slice_tracks = 10 };
  double seconds = 0;
  const GOptionEntry entries[] = {
    { "points", 0, 0, G_OPTION_ARG_INT64, &plan.n_points, "Counter points in all", "N" },
    { "slices", 0, 0, G_OPTION_ARG_INT64, &plan.n_slices, "Slices in all", "N" },
    { "lines", 0, 0, G_OPTION_ARG_INT64, &plan.n_lines, "Log lines", "N" },
    { "switches", 0, 0, G_OPTION_ARG_INT64, &plan.n_switches, "Turns of 16 threads on 8 cores", "N" },
    { "tracks", 0, 0, G_OPTION_ARG_INT, &plan.n_tracks, "Counter tracks (30)", "N" },
    { "slice-tracks", 0, 0, G_OPTION_ARG_INT, &plan.n_slice_tracks, "Slice tracks, of three lanes each (10)",
      "N" },
    { "names", 0, 0, G_OPTION_ARG_INT, &plan.n_names, "Distinct slice names (8)", "N" },
    { "seconds", 0, 0, G_OPTION_ARG_DOUBLE, &seconds, "The capture's length", "SECONDS" },
    { NULL },
  };
  g_autoptr (GOptionContext) options = g_option_context_new ("FILE");
  g_autoptr (GError) error = NULL;

  g_option_context_add_main_entries (options, entries, NULL);
  if (!g_option_context_parse (options, &argc, &argv, &error) || argc != 2)
    {
      g_printerr ("%s\n", error != NULL ? error->message : "Name one file to write. See --help.");
      return 2;
    }

  plan.duration_ns = (gint64) (seconds * 1e9);
  if (!synthesis_write (&plan, argv[1], &error))
    {
      g_printerr ("%s\n", error->message);
      return 1;
    }
  return 0;
}
