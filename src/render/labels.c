#include "config.h"

#include "render/labels.h"

#include <glib/gi18n.h>

#define INDENT 30
#define SWATCH 8
#define GAP 6

static void
draw_arrow (PlbPainter *painter, int middle, gboolean folded)
{
  cairo_t *cr = painter->cr;

  cairo_save (cr);
  cairo_translate (cr, PLB_LABEL_MARGIN + 5, middle);
  cairo_rotate (cr, folded ? -G_PI_2 : 0);
  cairo_move_to (cr, -4, -2);
  cairo_line_to (cr, 0, 2);
  cairo_line_to (cr, 4, -2);
  cairo_set_line_width (cr, 1.75);
  cairo_set_line_cap (cr, CAIRO_LINE_CAP_ROUND);
  cairo_set_line_join (cr, CAIRO_LINE_JOIN_ROUND);
  plb_color_use (cr, painter->palette->text);
  cairo_stroke (cr);
  cairo_restore (cr);
}

static int
right_edge (const PlbTimeline *timeline)
{
  return plb_layout_get_label_width (&timeline->layout) - PLB_LABEL_MARGIN;
}

void
plb_label_draw_group (PlbPainter *painter, const PlbTimeline *timeline, const PlbRow *row)
{
  int middle = plb_layout_get_row_top (&timeline->layout, row) + row->height / 2;

  draw_arrow (painter, middle, row->folded);
  plb_painter_write (painter, PLB_FONT_HEADING, painter->palette->text, INDENT, middle,
                     right_edge (timeline) - INDENT, plb_row_get_key (row));
}

/* The value is never cut short; the name takes what is left. */
static void
draw_line (PlbPainter *painter, const PlbTimeline *timeline, int middle, const char *name, const char *value,
           PlbColor value_color)
{
  int value_x = plb_painter_write_before (painter, value_color, right_edge (timeline), middle, value);

  plb_painter_write (painter, PLB_FONT_SMALL, painter->palette->secondary_text, INDENT, middle,
                     value_x - GAP - INDENT, name);
}

static void
draw_series (PlbPainter *painter, const PlbTimeline *timeline, const PlbRow *row,
             const PlbChartSeries *series, int middle)
{
  static const char *const readings[] = {
    [PLB_READING_CURSOR] = N_ ("At cursor"),
    [PLB_READING_LATEST] = N_ ("Latest"),
    [PLB_READING_IN_VIEW] = N_ ("Mean"),
  };
  PlbStats stats = plb_timeline_read (timeline, series->track);
  g_autofree char *value = plb_reading_format (row->chart, &stats, stats.mean);
  const char *name
      = series->name[0] != '\0' ? series->name : _ (readings[plb_timeline_get_reading (timeline)]);

  if (!plb_chart_is_heat_map (row->chart))
    plb_painter_fill_rounded (painter, painter->palette->series[series->color], PLB_LABEL_MARGIN + 1,
                              middle - SWATCH / 2, SWATCH, SWATCH, SWATCH / 2.0);
  draw_line (painter, timeline, middle, name, value, painter->palette->text);
}

static void
draw_peak (PlbPainter *painter, const PlbTimeline *timeline, const PlbChart *chart, int middle)
{
  PlbRange range = plb_timeline_get_range (timeline);
  PlbStats stats = plb_capture_measure (timeline->capture, plb_chart_get_series (chart, 0)->track,
                                        range.start_ns, range.end_ns);
  g_autofree char *value = plb_reading_format (chart, &stats, stats.max);

  draw_line (painter, timeline, middle, _ ("Peak"), value, painter->palette->secondary_text);
}

void
plb_label_draw_chart (PlbPainter *painter, const PlbTimeline *timeline, const PlbRow *row)
{
  const PlbLayout *layout = &timeline->layout;
  const PlbChart *chart = row->chart;
  int top = plb_layout_get_row_top (layout, row);
  int first = plb_layout_get_series_offset (layout, row, 0);
  int pitch = plb_layout_get_series_offset (layout, row, 1) - first;
  int n_lines = (row->height - first) / pitch;

  plb_painter_write (painter, PLB_FONT_TITLE, painter->palette->text, INDENT,
                     top + (PLB_ROW_PADDING + first) / 2, right_edge (timeline) - INDENT, chart->title);

  /* Lanes too thin for a name each: name the one under the pointer. */
  if (pitch < layout->line_height)
    {
      PlbHit hit = plb_layout_hit (layout, timeline->pointer_x, timeline->pointer_y);

      if (timeline->has_pointer && hit.row == row && hit.series != NULL
          && first + layout->line_height <= row->height)
        draw_series (painter, timeline, row, hit.series, top + first + layout->line_height / 2);
      return;
    }

  for (int i = 0; i < MIN (n_lines, (int) chart->series->len); i++)
    draw_series (painter, timeline, row, plb_chart_get_series (chart, i),
                 top + first + i * pitch + pitch / 2);
  if (chart->series->len == 1 && n_lines > 1)
    draw_peak (painter, timeline, chart, top + first + pitch + pitch / 2);
}

char *
plb_label_dup_tooltip (const PlbHit *hit)
{
  const PlbTrack *track;

  if (hit->zone != PLB_ZONE_LABEL)
    return NULL;
  if (hit->row->is_group)
    return g_strdup (plb_row_get_key (hit->row));
  if (hit->series != NULL && hit->series->name[0] != '\0')
    return g_strdup_printf ("%s\n%s", hit->series->name, hit->series->track->id);

  track = hit->row->chart->track;
  return g_strchomp (
      g_strdup_printf ("%s (%s)\n%s", hit->row->chart->title, track->counter, track->description));
}
