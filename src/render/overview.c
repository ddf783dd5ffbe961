/* The strip above the ruler: the first chart over the whole capture, and where the view is in that. */
#include "config.h"

#include "render/drawing.h"

#include <glib/gi18n.h>

#include "format/frames.h"

#define PADDING 4
#define HEIGHT (PLB_OVERVIEW_HEIGHT - 1)
#define MARK_HEIGHT 5
#define VEIL_PERCENT 55

static gboolean
is_of_cores (const PlbChart *chart)
{
  return plb_chart_is_activity (chart) && g_str_equal (chart->track->counter, PLB_SCHED_CORES);
}

/* One line stands for a chart only if that has one series. A group that starts folded is of little
 * interest. The cores' load says more about a system trace than the slices of one thread do, or the
 * frames of one app. */
static const PlbRow *
choose_row (const PlbLayout *layout)
{
  const PlbRow *cores = NULL;
  const PlbRow *row;

  for (int i = 0; (row = plb_layout_get_row (layout, i)) != NULL; i++)
    if (is_of_cores (row->chart))
      cores = row;
    else if (row->chart->frames != NULL && !g_str_equal (row->chart->track->counter, PLB_FRAME_INTERVAL_ID))
      continue;
    else if (row->chart->series->len == 1 && !row->chart->group_starts_folded)
      return cores != NULL && !plb_chart_is_counter (row->chart) ? cores : row;
  return cores != NULL ? cores : plb_layout_get_row (layout, 0);
}

static const char *
get_name (const PlbChart *chart)
{
  return chart->series->len > 1 && !is_of_cores (chart) ? plb_chart_get_series (chart, 0)->name
                                                        : chart->title;
}

static void
draw_caption (const PlbDrawing *drawing, const PlbRow *row)
{
  g_autofree char *length = plb_format_duration (drawing->timeline->viewport.end_ns);
  PlbColor color = drawing->palette->secondary_text;
  int right = plb_painter_write_before (drawing->painter, color, drawing->left - PLB_LABEL_MARGIN, HEIGHT / 2,
                                        length);
  /* Translators: the title of the chart that the strip above the ruler shows. */
  g_autofree char *title
      = row != NULL ? g_strdup_printf (_ ("Overview: %s"), get_name (row->chart)) : g_strdup (_ ("Overview"));

  plb_painter_write (drawing->painter, PLB_FONT_SMALL, color, PLB_LABEL_MARGIN, HEIGHT / 2,
                     right - PLB_LABEL_MARGIN - PLB_TEXT_GAP, title);
}

static void
draw_range (const PlbDrawing *whole, PlbRange range, PlbColor color, int y, int height)
{
  int left = CLAMP (plb_drawing_get_x (whole, range.start_ns), whole->left, whole->layout->width - 2);

  plb_painter_fill (whole->painter, color, left, y, MAX (plb_drawing_get_x (whole, range.end_ns) - left, 2),
                    height);
}

void
plb_draw_overview (const PlbDrawing *drawing)
{
  const PlbTimeline *timeline = drawing->timeline;
  const PlbPalette *palette = drawing->palette;
  const PlbRow *row = choose_row (drawing->layout);
  PlbPainter *painter = drawing->painter;
  PlbDrawing whole = *drawing;
  int left;
  int right;

  whole.is_moving = FALSE;
  plb_drawing_set_range (&whole, plb_timeline_get_whole (timeline));
  draw_caption (drawing, row);
  if (row != NULL && is_of_cores (row->chart))
    plb_draw_load (&whole, row->chart, PADDING, HEIGHT - 2 * PADDING);
  else if (row != NULL)
    plb_draw_sparkline (&whole, row->chart, PADDING, HEIGHT - 2 * PADDING);

  plb_timeline_get_overview_window (timeline, &left, &right);
  if (right - left < drawing->width)
    {
      PlbColor veil = plb_color_mix (palette->ground, palette->text, 10);

      plb_painter_tint (painter, veil, VEIL_PERCENT, drawing->left, 0, left - drawing->left, HEIGHT);
      plb_painter_tint (painter, veil, VEIL_PERCENT, right, 0, drawing->layout->width - right, HEIGHT);
    }
  for (guint i = 0; i < timeline->bookmarks->len; i++)
    {
      const PlbBookmark *bookmark = &g_array_index (timeline->bookmarks, PlbBookmark, i);

      draw_range (&whole, (PlbRange){ bookmark->time_ns, bookmark->end_ns },
                  bookmark->id != 0 ? palette->text : palette->error, 0, MARK_HEIGHT);
    }
  if (plb_timeline_has_selection (timeline))
    draw_range (&whole, timeline->selection, palette->accent, HEIGHT - 3, 3);
  if (right - left < drawing->width)
    {
      plb_painter_outline (painter, palette->secondary_text, 1, left, 0, right - left, HEIGHT);
      plb_painter_fill (painter, palette->secondary_text, left - 1, HEIGHT / 2 - 7, 3, 14);
      plb_painter_fill (painter, palette->secondary_text, right - 2, HEIGHT / 2 - 7, 3, 14);
    }

  plb_painter_fill (painter, palette->edge, drawing->left - 1, 0, 1, HEIGHT);
  plb_painter_fill (painter, palette->grid, 0, HEIGHT, drawing->layout->width, 1);
}
