/* What a frame of the flame graph costs, beside the size of its tree. Usage: bench-flame CAPTURE...
 *
 * Each frame zooms by a step of the wheel, lays the boxes out and draws 1920 by 1080 pixels. It gives this
 * thread's CPU time. */
#include <stdio.h>
#include <time.h>

#include "analysis/views.h"
#include "capture/reader.h"
#include "render/flame-draw.h"

#define WIDTH 1920
#define HEIGHT 1080
#define FRAMES 200
#define STEPS_IN 25
#define STEP 1.4

static double
get_ms (void)
{
  struct timespec now;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
  return (double) now.tv_sec * 1e3 + (double) now.tv_nsec / 1e6;
}

static int
compare_times (gconstpointer a, gconstpointer b)
{
  return PLB_COMPARE (*(const double *) a, *(const double *) b);
}

static void
measure (PlbCapture *capture, cairo_surface_t *image, PangoContext *context)
{
  g_autoptr (PlbProfile) profile = plb_profile_new (capture, PLB_WHOLE_CAPTURE, NULL, NULL);
  g_autoptr (PlbCallTree) tree = plb_call_tree_new (profile, NULL);
  double began = get_ms ();
  g_autoptr (PlbTreeSearch) search = plb_tree_search_new (tree, "get", NULL);
  double search_ms = get_ms () - began;
  g_autoptr (PlbFlame) flame = plb_flame_new ();
  PlbPalette palette = plb_palette_get_stock (FALSE);
  double times[FRAMES];
  guint most_boxes = 0;

  plb_flame_set_width (flame, WIDTH);
  plb_flame_set_search (flame, search);
  for (int frame = 0; frame < FRAMES; frame++)
    {
      int dive = frame / (2 * STEPS_IN);

      began = get_ms ();
      plb_flame_zoom (flame, frame / STEPS_IN % 2 == 0 ? STEP : 1 / STEP, WIDTH * (0.1 + 0.25 * dive));
      plb_flame_draw (flame, image, 0, HEIGHT, NULL, context, &palette);
      times[frame] = get_ms () - began;
      most_boxes = MAX (most_boxes, flame->boxes->len);
    }
  qsort (times, FRAMES, sizeof (double), compare_times);
  printf ("%u nodes, at most %u boxes: a frame %.1f ms (worst %.1f), a search %.0f ms\n",
          plb_call_tree_get_n_nodes (tree), most_boxes, times[FRAMES / 2], times[FRAMES - 1], search_ms);
}

int
main (int argc, char **argv)
{
  cairo_surface_t *image = cairo_image_surface_create (CAIRO_FORMAT_RGB24, WIDTH, HEIGHT);
  PangoContext *context = pango_font_map_create_context (pango_cairo_font_map_get_default ());
  g_autoptr (GError) error = NULL;

  for (int i = 1; i < argc && error == NULL; i++)
    {
      g_autoptr (PlbCapture) capture = plb_capture_open (argv[i], PLB_OPEN_QUICK, NULL, NULL, NULL, &error);

      if (capture != NULL)
        measure (capture, image, context);
      else
        fprintf (stderr, "%s\n", error->message);
    }
  g_object_unref (context);
  cairo_surface_destroy (image);
  return error != NULL;
}
