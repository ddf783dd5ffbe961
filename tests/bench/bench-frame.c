/* What a frame of the timeline costs, against writing its pixels once.
 *
 *   bench-frame SMALL.plumb [LARGE.plumb]
 *
 * It draws 1920×1080 through the function that the window calls, with the first 30 tracks sized to fill that,
 * from the whole capture down to nanoseconds. At each zoom it draws the frame after the jump there, the sharp
 * one that follows when the view rests, and then pans. The view has a selection, and every other frame a
 * cursor. Last it zooms in smoothly, without a rest. Captures and the floor take turns, and times are this
 * thread's CPU time, so that a busy machine treats them alike. The exit status is 1 if a target is missed. */
#include <locale.h>
#include <stdlib.h>
#include <time.h>

#include "capture/reader.h"
#include "render/draw.h"

#define WIDTH 1920
#define HEIGHT 1080
#define N_TRACKS 30
#define N_FRAMES 61
/* Of the width, in each frame: a brisk drag, at which a view is all new in 50 frames. */
#define PAN_STEP 0.02
/* Summaries repeat with every fourfold zoom, so the steps between zooms are finer, while there are any. */
#define FINE_STEP 1.5
#define FINE_UNTIL 1e4
/* In each frame of a smooth zoom: fourfold in half a second, at 60 frames a second. */
#define ZOOM_STEP 1.047
#define N_ZOOM_FRAMES 200
#define MAX_CAPTURES 2
#define FLOOR_TARGET 10
#define SIZE_TARGET 2

typedef struct
{
  cairo_surface_t *image;
  PangoContext *context;
  PlbPalette palette;
  PlbTimeline *timelines[MAX_CAPTURES];
  int n_captures;
  double worst_over_floor;
  double worst_jump_ms;
  double worst_rest_ms;
  double worst_over_small;
} Bench;

static double
now_ms (void)
{
  struct timespec time;

  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &time);
  return (double) time.tv_sec * 1e3 + (double) time.tv_nsec / 1e6;
}

static int
compare_times (const void *a, const void *b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

static double
get_percentile (double *times, int count, int percent)
{
  qsort (times, (size_t) count, sizeof *times, compare_times);
  return times[(count - 1) * percent / 100];
}

/* Hides all but the first N_TRACKS charts, and shares the height out among those. Returns: how many there are
 */
static int
fill_screen (PlbTimeline *timeline)
{
  const PlbLayout *layout = &timeline->layout;
  int room = plb_layout_get_page_height (layout);
  int n_charts = 0;
  const PlbRow *row;

  for (int i = 0; (row = plb_layout_get_row (layout, i)) != NULL; i++)
    if (!row->is_group && ++n_charts > N_TRACKS)
      {
        plb_timeline_hide (timeline, row->key);
        n_charts = 0;
        i = -1;
      }
  for (int i = 0; (row = plb_layout_get_row (layout, i)) != NULL; i++)
    room -= row->is_group ? row->height : 0;
  for (int i = 0; (row = plb_layout_get_row (layout, i)) != NULL; i++)
    plb_timeline_resize (timeline, row->key, room / MAX (n_charts, 1));
  return n_charts;
}

static PlbTimeline *
open_timeline (const Bench *self, const char *path)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PlbCapture) capture = plb_capture_open (path, PLB_OPEN_QUICK, NULL, NULL, NULL, &error);
  PlbTimeline *timeline;

  if (capture == NULL)
    {
      g_printerr ("%s: %s\n", path, error->message);
      exit (EXIT_FAILURE);
    }

  timeline = plb_timeline_new (capture);
  timeline->layout.width = WIDTH;
  timeline->layout.height = HEIGHT;
  timeline->layout.line_height = plb_painter_measure_line (self->context);
  plb_timeline_reset_layout (timeline);
  g_print ("%s: %d tracks, %.1f s\n", path, fill_screen (timeline), (double) timeline->viewport.end_ns / 1e9);
  return timeline;
}

static double
time_floor (const Bench *self, int frame)
{
  double start_ms = now_ms ();

  memset (cairo_image_surface_get_data (self->image), frame,
          (gsize) cairo_image_surface_get_stride (self->image) * HEIGHT);
  return now_ms () - start_ms;
}

/* The whole capture cannot pan, so that zoom is a tenth short of it. */
static double
time_frame (const Bench *self, PlbTimeline *timeline, double zoom, int frame)
{
  PlbViewport *viewport = &timeline->viewport;
  gint64 span_ns = MAX ((gint64) (0.9 * (double) viewport->end_ns / zoom), PLB_VIEWPORT_MIN_SPAN_NS);
  gint64 room_ns = viewport->end_ns - span_ns;
  gint64 from_ns = (room_ns / 3 + frame * MAX ((gint64) (PAN_STEP * (double) span_ns), 1)) % MAX (room_ns, 1);
  double start_ms;

  plb_viewport_show (viewport, (PlbRange){ from_ns, from_ns + span_ns });
  plb_timeline_select (timeline, from_ns + span_ns * 2 / 5, from_ns + span_ns / 2);
  timeline->has_pointer = frame % 2 != 0;
  timeline->pointer_x = WIDTH * 0.7;
  timeline->pointer_y = HEIGHT / 2.0;
  start_ms = now_ms ();
  plb_timeline_draw (timeline, self->image, self->context, &self->palette);
  return now_ms () - start_ms;
}

static void
measure_zoom (Bench *self, double zoom)
{
  double times[MAX_CAPTURES][N_FRAMES] = { 0 };
  double floors[N_FRAMES];
  double jumps[MAX_CAPTURES] = { 0 };
  double rests[MAX_CAPTURES] = { 0 };
  double floor_ms;

  for (int i = 0; i < self->n_captures; i++)
    {
      jumps[i] = time_frame (self, self->timelines[i], zoom, 0);
      rests[i] = time_frame (self, self->timelines[i], zoom, 0);
    }
  for (int frame = 0; frame < N_FRAMES; frame++)
    {
      for (int i = 0; i < self->n_captures; i++)
        times[i][frame] = time_frame (self, self->timelines[i], zoom, frame + 1);
      floors[frame] = time_floor (self, frame);
    }

  floor_ms = get_percentile (floors, N_FRAMES, 50);
  g_print ("%7.1e %6.2f", zoom, floor_ms);
  for (int i = 0; i < self->n_captures; i++)
    {
      double median_ms = get_percentile (times[i], N_FRAMES, 50);

      g_print (" | %9.2e %6.1f %6.1f %6.2f %6.2f %6.1f", (double) self->timelines[i]->viewport.span_ns / 1e9,
               jumps[i], rests[i], median_ms, get_percentile (times[i], N_FRAMES, 95), median_ms / floor_ms);
      self->worst_over_floor = MAX (self->worst_over_floor, median_ms / floor_ms);
      self->worst_jump_ms = MAX (self->worst_jump_ms, jumps[i]);
      self->worst_rest_ms = MAX (self->worst_rest_ms, rests[i]);
    }
  if (self->n_captures > 1)
    {
      double ratio = get_percentile (times[1], N_FRAMES, 50) / get_percentile (times[0], N_FRAMES, 50);

      g_print (" | %6.2f", ratio);
      self->worst_over_small = MAX (self->worst_over_small, ratio);
    }
  g_print ("\n");
}

static void
measure_smooth_zoom (const Bench *self, const char *path)
{
  PlbTimeline *timeline = open_timeline (self, path);
  double times[N_ZOOM_FRAMES];
  double zoom = 1;

  g_print ("  its first frame, with nothing cached: %.1f ms\n", time_frame (self, timeline, 0.9, 0));
  for (int frame = 0; frame < N_ZOOM_FRAMES; frame++)
    times[frame] = time_frame (self, timeline, zoom *= ZOOM_STEP, 0);
  g_print ("  zooming in smoothly: median %.1f ms, 95%% %.1f ms, most %.1f ms\n",
           get_percentile (times, N_ZOOM_FRAMES, 50), get_percentile (times, N_ZOOM_FRAMES, 95),
           get_percentile (times, N_ZOOM_FRAMES, 100));
  plb_timeline_free (timeline);
}

static gboolean
report (const char *what, double ratio, int target)
{
  g_print ("%s: %.2f× at the worst zoom; the target of %d× is %s\n", what, ratio, target,
           ratio <= target ? "met" : "MISSED");
  return ratio <= target;
}

int
main (int argc, char **argv)
{
  PangoFontDescription *font;
  Bench self = { .palette = plb_palette_get_stock (FALSE), .n_captures = argc - 1 };
  gboolean met;
  double longest_ns = 0;

  setlocale (LC_CTYPE, "C.UTF-8");
  if (self.n_captures < 1 || self.n_captures > MAX_CAPTURES)
    {
      g_printerr ("Usage: %s SMALL.plumb [LARGE.plumb]\nmake-capture writes such files.\n", argv[0]);
      return 2;
    }

  self.image = cairo_image_surface_create (CAIRO_FORMAT_RGB24, WIDTH, HEIGHT);
  self.context = pango_font_map_create_context (pango_cairo_font_map_get_default ());
  font = pango_font_description_from_string ("Cantarell,Sans 11");
  pango_context_set_font_description (self.context, font);
  pango_font_description_free (font);
  time_floor (&self, 0);
  for (int i = 0; i < self.n_captures; i++)
    {
      self.timelines[i] = open_timeline (&self, argv[i + 1]);
      longest_ns = MAX (longest_ns, (double) self.timelines[i]->viewport.end_ns);
      time_frame (&self, self.timelines[i], 0.9, 0);
    }

  g_print ("\nMilliseconds. “jump” is the first frame at a zoom, and “rest” the second.\n%7s %6s", "zoom",
           "floor");
  for (int i = 0; i < self.n_captures; i++)
    g_print (" | %9s %6s %6s %6s %6s %6s", "view, s", "jump", "rest", "median", "95%", "/floor");
  g_print ("%s\n", self.n_captures > 1 ? " | /small" : "");
  for (double zoom = 1; longest_ns / zoom >= 1;)
    {
      measure_zoom (&self, zoom);
      zoom *= zoom < FINE_UNTIL ? FINE_STEP : 10;
    }

  g_print ("\n");
  for (int i = 0; i < self.n_captures; i++)
    measure_smooth_zoom (&self, argv[i + 1]);
  met = report ("A frame against writing its pixels", self.worst_over_floor, FLOOR_TARGET);
  if (self.n_captures > 1)
    met &= report ("The large capture against the small", self.worst_over_small, SIZE_TARGET);
  g_print ("After a jump in zoom: at worst %.0f ms, and %.0f ms for the sharp frame\n", self.worst_jump_ms,
           self.worst_rest_ms);

  for (int i = 0; i < self.n_captures; i++)
    plb_timeline_free (self.timelines[i]);
  g_object_unref (self.context);
  cairo_surface_destroy (self.image);
  return met ? EXIT_SUCCESS : EXIT_FAILURE;
}
