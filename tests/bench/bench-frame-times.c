/* What a million frames cost, against a thousand.
 *
 *   bench-frame-times
 *
 * Times are this thread's CPU time. The exit status is 1 if drawing the long capture's Frame Time chart takes
 * over twice as long as the short one's. */
#include <time.h>

#include "analysis/views.h"
#include "render/draw.h"
#include "unit/frames/game.h"

#define WIDTH 1920
#define HEIGHT 1080
#define N_DRAWS 200
#define HZ_60 16666667
#define SIZE_TARGET 2

static double
get_cpu_ms (void)
{
  struct timespec now;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &now);
  return (double) now.tv_sec * 1e3 + (double) now.tv_nsec / 1e6;
}

/* Each frame has a jittery length and one GPU workload, and the GPU's counter has a point every 100 frames.
 */
static void
play (Scene *scene, guint n_frames)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  Game game = game_new (scene, "vulkan", HZ_60);
  gint64 queue = game_add_track (scene, "gpu.workload", "Queue");
  gint64 counter
      = scene_add_track (scene, (PlbTrackRecord){ .kind = PLB_TRACK_ACCUMULATING, .name = "gpu.reads" });
  PlbSlice work[100];

  for (guint i = 0; i < n_frames; i += G_N_ELEMENTS (work))
    {
      double from_ms = (double) game.at_ns / MS;

      for (guint k = 0; k < G_N_ELEMENTS (work); k++)
        work[k] = (PlbSlice){ (guint32) queue, .time_ns = game.at_ns + (gint64) k * HZ_60, 5 * MS, "pass" };
      scene_add_plain_slices (scene, work, G_N_ELEMENTS (work));
      for (guint k = 0; k < 9; k++)
        game_present (&game, 11, HZ_60 + g_rand_int_range (rand, 0, MS));
      game_present (&game, 1, g_rand_int_range (rand, HZ_60, 4 * HZ_60));
      scene_add_points (scene, counter, from_ms, GAP, (double) game.at_ns / MS - 1, 1000);
    }
  scene_end (scene, (double) game.at_ns / MS);
}

static double
time_drawing (PlbCapture *capture)
{
  g_autoptr (PlbTimeline) timeline = plb_timeline_new (capture);
  PangoContext *context = pango_font_map_create_context (pango_cairo_font_map_get_default ());
  cairo_surface_t *image = cairo_image_surface_create (CAIRO_FORMAT_RGB24, WIDTH, HEIGHT);
  PlbPalette palette = plb_palette_get_stock (FALSE);

  timeline->layout.width = WIDTH;
  timeline->layout.height = HEIGHT;
  plb_timeline_set_filter (timeline, "Frame Time");
  plb_timeline_draw (timeline, image, context, &palette);

  double start_ms = get_cpu_ms ();
  for (int i = 0; i < N_DRAWS; i++)
    plb_timeline_draw (timeline, image, context, &palette);
  cairo_surface_destroy (image);
  g_object_unref (context);
  return (get_cpu_ms () - start_ms) / N_DRAWS;
}

static double
measure (guint n_frames)
{
  g_autoptr (PlbCapture) capture = plb_capture_new ();
  Scene scene = { capture };

  scene_add_record (&scene, (PlbRecord){ PLB_RECORD_START });
  play (&scene, n_frames);

  double start_ms = get_cpu_ms ();
  plb_frames_catch_up (plb_frames_get (capture, plb_frames_choose_track (capture)), NULL);
  g_print ("%u frames\n  read once     %8.1f ms\n", n_frames, get_cpu_ms () - start_ms);

  for (const char *const *name
       = (const char *[]){ "frame-stats", "worst-frames", "per-frame", "gpu-timeline", NULL };
       *name != NULL; name++)
    {
      start_ms = get_cpu_ms ();
      g_object_unref (plb_view_build (plb_view_find (*name), capture, PLB_WHOLE_CAPTURE, NULL));
      g_print ("  %-13s %8.1f ms\n", *name, get_cpu_ms () - start_ms);
    }

  double draw_ms = time_drawing (capture);
  g_print ("  draw all      %8.2f ms\n", draw_ms);
  return draw_ms;
}

int
main (void)
{
  double short_ms = measure (1000);
  double ratio = measure (1000000) / short_ms;

  g_print ("Drawing a million takes %.2f times as long; the target is %d\n", ratio, SIZE_TARGET);
  return ratio > SIZE_TARGET;
}
