/* The lanes of threads and of cores. A column is filled as far as its time was spent in each state, so the
 * picture is true at any zoom: blocks when close, and a bar chart of the load from afar. */
#include "config.h"

#include "render/drawing.h"

#include <float.h>
#include <glib/gi18n.h>
#include <math.h>
#include <stdlib.h>

#define FOLD_PIXELS 2
/* However brief, a turn or a wait still shows. */
#define LEAST_BAR 2
#define MIN_LABELLED_WIDTH 40
#define LABEL_PADDING 4
#define MAX_NAME_BYTES 100
#define KEY_SIZE 10

typedef struct
{
  int from;
  int to;
  gsize name; /* an offset into the names */
} Label;

typedef struct
{
  const PlbDrawing *drawing;
  int top; /* logical */
  int height;
  float *shares; /* of each column's time, for the track in hand */
  /* Of a core's lane; NULL for a thread's. */
  PlbColor *colors;
  float *loudest; /* the share of the run that gave each column its colour */
  GArray *labels;
  PlbColor fills[2][PLB_N_TINTS]; /* of thin bars, and the paler ones of blocks that may bear a name */
} Lane;

static PlbColor
get_state_color (const PlbPalette *palette, PlbThreadState state)
{
  if (state == PLB_THREAD_SLEEPING)
    return plb_color_mix (palette->ground, palette->text, palette->line_width > 1 ? 25 : 10);
  /* Paler, so that the two differ in more than hue. */
  if (state == PLB_THREAD_WAITING)
    return plb_color_mix (palette->ground, palette->series[1], 55);
  return palette->series[2];
}

/* A turn is named "NAME (TID)". Threads that work together have numbers in a row, and so get different
 * colours. */
static guint
get_tint (const PlbRun *run)
{
  const char *bracket = strrchr (run->name, '(');

  return bracket != NULL ? (guint) (strtoul (bracket + 1, NULL, 10) % PLB_N_TINTS)
                         : plb_tint_for_hash (run->name_hash);
}

static void
color_run (Lane *self, const PlbRun *run, int from, int to, float density)
{
  const PlbDrawing *drawing = self->drawing;
  guint tint = get_tint (run);
  gboolean is_wide = run->count == 1 && to - from > 2 * FOLD_PIXELS * drawing->scale;

  for (int x = from; x < to; x++)
    if (density >= self->loudest[x])
      {
        self->loudest[x] = density;
        self->colors[x] = self->fills[is_wide][tint];
      }
  /* An edge tells one turn from the next. */
  for (int x = from; is_wide && run->start_ns >= drawing->range.start_ns && x < from + drawing->scale; x++)
    self->colors[x] = drawing->palette->series[tint % PLB_N_SERIES_COLORS];

  if (is_wide && to - from >= MIN_LABELLED_WIDTH * drawing->scale)
    {
      GString *names = drawing->cache->names;

      g_array_append_vals (self->labels, &(Label){ from, to, names->len }, 1);
      g_string_append_len (names, run->name, (gssize) strnlen (run->name, MAX_NAME_BYTES));
      g_string_append_c (names, '\0');
    }
}

static void
take_run (const PlbRun *run, gpointer user_data)
{
  Lane *self = user_data;
  const PlbDrawing *drawing = self->drawing;
  double left = MAX ((double) (run->start_ns - drawing->range.start_ns) * drawing->columns_per_ns, 0);
  double right
      = MIN ((double) (run->end_ns - drawing->range.start_ns) * drawing->columns_per_ns, drawing->n_columns);

  if (right <= left)
    return;

  float density = (float) run->busy_ns / (float) (run->end_ns - run->start_ns);
  int from = (int) left;
  int to = (int) ceil (right);

  for (int x = from; x < to; x++)
    self->shares[x] += density;
  self->shares[from] -= density * (float) (left - from);
  self->shares[to - 1] -= density * (float) (to - right);
  if (self->colors != NULL)
    color_run (self, run, from, to, density * (float) MIN (right - left, 1));
}

static void
find_shares (Lane *self, const PlbTrack *track, float *shares)
{
  const PlbDrawing *drawing = self->drawing;

  self->shares = memset (shares, 0, drawing->n_columns * sizeof *shares);
  if (track != NULL)
    plb_capture_fold (drawing->timeline->capture, track, 0, drawing->range.start_ns, drawing->range.end_ns,
                      (gint64) (FOLD_PIXELS * drawing->scale / drawing->columns_per_ns),
                      plb_drawing_get_haste (drawing), take_run, self);
}

/* Stands bars of @shares, out of @wholes or else of 1, on @bases. */
static void
stack_shares (const Lane *self, const float *restrict shares, const float *restrict wholes,
              const int *restrict bases, int *restrict tops)
{
  int scale = self->drawing->scale;
  int ceiling = self->top * scale;
  int least = LEAST_BAR * scale;
  float full = (float) (self->height * scale);

  for (int x = 0, count = self->drawing->n_columns; x < count; x++)
    {
      float whole = wholes != NULL ? MAX (wholes[x], FLT_MIN) : 1;
      int height = (int) (CLAMP (shares[x] / whole, 0, 1) * full + 0.5f);

      tops[x] = MAX (bases[x] - (shares[x] > 0 ? MAX (height, least) : 0), ceiling);
    }
}

static void
fill (const Lane *self, PlbThreadState state, const int *tops, const int *bottoms)
{
  const PlbDrawing *drawing = self->drawing;

  plb_painter_fill_band (drawing->painter, get_state_color (drawing->palette, state), 100,
                         &(PlbBand){ drawing->left * drawing->scale, drawing->n_columns, tops, bottoms });
}

/* Each state is folded on its own, so a column's shares need not add up to 1. They are scaled until they do.
 */
static void
draw_thread (Lane *self, const PlbChartSeries *series, float *running, const int *floors)
{
  const PlbDrawing *drawing = self->drawing;
  float *waiting = (float *) drawing->rows[1];
  float *wholes = (float *) drawing->rows[2];
  int *running_tops = drawing->rows[3];
  int *waiting_tops = drawing->rows[4];
  int *sleeping_tops = drawing->rows[5];
  int ceiling = self->top * drawing->scale;
  int count = drawing->n_columns;

  find_shares (self, series->activity.states[PLB_THREAD_RUNNING], running);
  find_shares (self, series->activity.states[PLB_THREAD_WAITING], waiting);
  find_shares (self, series->activity.states[PLB_THREAD_SLEEPING], wholes);
  for (int x = 0; x < count; x++)
    {
      wholes[x] += running[x] + waiting[x];
      waiting[x] += waiting[x] > 0 ? running[x] : 0;
    }

  stack_shares (self, running, wholes, floors, running_tops);
  stack_shares (self, waiting, wholes, floors, waiting_tops);
  for (int x = 0, least = LEAST_BAR * drawing->scale; x < count; x++)
    {
      waiting_tops[x] = MAX (MIN (waiting_tops[x], running_tops[x] - (waiting[x] > 0 ? least : 0)), ceiling);
      sleeping_tops[x] = wholes[x] > 0 ? ceiling : waiting_tops[x];
    }
  fill (self, PLB_THREAD_RUNNING, running_tops, floors);
  fill (self, PLB_THREAD_WAITING, waiting_tops, running_tops);
  fill (self, PLB_THREAD_SLEEPING, sleeping_tops, waiting_tops);
}

static void
draw_core (Lane *self, const PlbTrack *track, float *running, const int *floors)
{
  const PlbDrawing *drawing = self->drawing;
  g_autoptr (GArray) labels = self->labels = g_array_new (FALSE, FALSE, sizeof (Label));
  GString *names = g_string_truncate (drawing->cache->names, 0);
  int *tops = drawing->rows[1];

  self->colors = memset (drawing->rows[2], 0, drawing->n_columns * sizeof (PlbColor));
  self->loudest = memset (drawing->rows[3], 0, drawing->n_columns * sizeof (float));
  for (guint i = 0; i < PLB_N_TINTS; i++)
    {
      PlbColor color = drawing->palette->series[i % PLB_N_SERIES_COLORS];

      self->fills[FALSE][i]
          = plb_color_mix (drawing->palette->ground, color, i < PLB_N_SERIES_COLORS ? 85 : 60);
      self->fills[TRUE][i]
          = plb_color_mix (drawing->palette->ground, color, i < PLB_N_SERIES_COLORS ? 48 : 32);
    }
  find_shares (self, track, running);
  stack_shares (self, running, NULL, floors, tops);
  plb_painter_fill_bars (drawing->painter, &(PlbBars){ drawing->left * drawing->scale, drawing->n_columns,
                                                       tops, floors[0], self->colors });

  for (guint i = 0; i < labels->len && self->height >= drawing->layout->line_height - 2; i++)
    {
      const Label *label = &g_array_index (labels, Label, i);

      plb_painter_write (
          drawing->painter, PLB_FONT_SMALL, drawing->palette->text,
          drawing->left + label->from / drawing->scale + LABEL_PADDING, self->top + self->height / 2,
          (label->to - label->from) / drawing->scale - 2 * LABEL_PADDING + 1, names->str + label->name);
    }
}

/* The legend reads the share of the time spent running from the trace. */
static void
sum_up (PlbTrace *trace, int n_columns)
{
  float sum = 0;
  int n_known = 0;

  for (int x = 0; x < n_columns; x++)
    {
      float percent = 100 * CLAMP (trace->mean[x], 0, 1);

      sum += trace->missing[x] ? 0 : percent;
      n_known += !trace->missing[x];
      trace->mean[x] = trace->missing[x] ? NAN : percent;
    }
  trace->stats = (PlbStats){ .covered_ns = n_known > 0, .mean = sum / (float) MAX (n_known, 1) };
}

void
plb_draw_activity_lane (const PlbDrawing *drawing, const PlbChartSeries *series, guint trace_index, int top,
                        int height)
{
  PlbTrace *trace = plb_drawing_get_trace (drawing, trace_index);
  Lane self = { drawing, top, height };
  int *floors = drawing->rows[0];

  plb_drawing_trace (drawing, trace_index, series->track);
  for (int x = 0, count = drawing->n_columns, floor = (top + height) * drawing->scale; x < count; x++)
    floors[x] = floor;
  if (series->activity.states[PLB_THREAD_RUNNING] != NULL)
    draw_thread (&self, series, trace->mean, floors);
  else
    draw_core (&self, series->track, trace->mean, floors);
  sum_up (trace, drawing->n_columns);
  if (trace->has_missing)
    plb_drawing_hatch (drawing, trace->missing, plb_drawing_get_hatch_color (drawing), top, height);
}

void
plb_draw_load (const PlbDrawing *drawing, const PlbChart *chart, int top, int height)
{
  Lane self = { drawing, top, height };
  int count = drawing->n_columns;
  int *floors = drawing->rows[0];
  int *tops = drawing->rows[1];
  float *shares = (float *) drawing->rows[2];
  float *means = memset (drawing->rows[3], 0, count * sizeof (float));

  for (guint i = 0; i < chart->series->len; i++)
    {
      const PlbTrack *track = plb_chart_get_series (chart, i)->track;
      const PlbTrace *trace = plb_drawing_trace (drawing, 0, track);

      if (trace->has_missing)
        plb_drawing_hatch (drawing, trace->missing, plb_drawing_get_hatch_color (drawing), top, height);
      find_shares (&self, track, shares);
      for (int x = 0; x < count; x++)
        means[x] += MIN (shares[x], 1) / (float) chart->series->len;
    }
  for (int x = 0; x < count; x++)
    floors[x] = (top + height) * drawing->scale;
  stack_shares (&self, means, NULL, floors, tops);
  fill (&self, PLB_THREAD_RUNNING, tops, floors);
}

static void
draw_key (const PlbDrawing *drawing, const PlbChart *chart, int middle)
{
  gboolean has_threads = plb_chart_get_series (chart, 0)->activity.states[PLB_THREAD_RUNNING] != NULL;
  int x = drawing->left;

  for (PlbThreadState state = 0; has_threads && state < PLB_N_THREAD_STATES; state++)
    {
      plb_painter_fill (drawing->painter, get_state_color (drawing->palette, state), x + PLB_TEXT_GAP,
                        middle - KEY_SIZE / 2, KEY_SIZE, KEY_SIZE);
      x = plb_drawing_write_tag (drawing, x + PLB_TEXT_GAP + KEY_SIZE, middle,
                                 plb_timeline_name_state (drawing->timeline, state));
    }
  if (!has_threads)
    x = plb_drawing_write_tag (drawing, x, middle, _ ("Coloured by thread; the height is the load"));
  plb_drawing_write_left_out (drawing, chart, x, middle);
}

void
plb_draw_activity (PlbDrawing *drawing, const PlbRow *row, int top)
{
  draw_key (drawing, row->chart, top + PLB_ROW_PADDING + drawing->layout->line_height / 2);
  for (guint i = 0; i < row->chart->series->len; i++)
    {
      int offset = plb_layout_get_series_offset (drawing->layout, row, i);
      int height = plb_layout_get_series_offset (drawing->layout, row, i + 1) - offset;

      if (!plb_painter_sees (drawing->painter, top + offset, height))
        continue;
      if (drawing->n_traced == 0)
        drawing->first_traced = i;
      plb_draw_activity_lane (drawing, plb_chart_get_series (row->chart, i), drawing->n_traced++,
                              top + offset, height - (height > 4 ? 2 : 0));
    }
}
