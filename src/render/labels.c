/* The label column: titles, legends and their values. */
#include "config.h"

#include "render/drawing.h"

#include <glib/gi18n.h>
#include <math.h>

#define INDENT 30
#define MARK_X (PLB_LABEL_MARGIN + 5) /* of arrows and swatches */
#define GAP 6

static const char *const readings[] = {
  [PLB_READING_CURSOR] = N_ ("At cursor"),
  [PLB_READING_LATEST] = N_ ("Latest"),
  [PLB_READING_IN_VIEW] = N_ ("Mean"),
};

typedef struct
{
  const PlbDrawing *drawing;
  PlbPainter *painter;
  const PlbPalette *palette;
  const PlbRow *row;
  const PlbChart *chart;
  int right;
} Label;

/* Exact figures need the points at both ends of a range, which a moving view would have to decode in every
 * frame. Returns: (nullable): the trace to take figures from instead */
static const PlbTrace *
get_stand_in (const Label *self, guint index)
{
  const PlbDrawing *drawing = self->drawing;

  index -= drawing->first_traced;
  return (drawing->is_moving || plb_chart_is_activity (self->chart)) && index < drawing->n_traced
             ? plb_drawing_get_trace (drawing, index)
             : NULL;
}

static PlbStats
read_in_view (const Label *self, guint index)
{
  const PlbDrawing *drawing = self->drawing;
  const PlbTrace *trace = get_stand_in (self, index);

  if (trace != NULL)
    return trace->stats;
  return plb_capture_measure (drawing->timeline->capture, plb_chart_get_series (self->chart, index)->track,
                              drawing->measured.start_ns, drawing->measured.end_ns);
}

static PlbStats
read_series (const Label *self, guint index)
{
  const PlbDrawing *drawing = self->drawing;
  const PlbTrace *trace = get_stand_in (self, index);

  if (drawing->reading == PLB_READING_IN_VIEW)
    return read_in_view (self, index);
  /* Stacking has changed the traces' columns. */
  if (drawing->reading == PLB_READING_CURSOR && drawing->is_moving && trace != NULL
      && self->chart->style != PLB_STYLE_STACKED)
    {
      float mean = trace->mean[((int) drawing->timeline->pointer_x - drawing->left) * drawing->scale];

      return (PlbStats){ .covered_ns = !isnan (mean), .mean = mean };
    }
  return plb_timeline_read (drawing->timeline, plb_chart_get_series (self->chart, index)->track);
}

/* Returns: where it begins */
static int
write_reading (const Label *self, guint index, int right, int middle)
{
  PlbStats stats = read_series (self, index);
  g_autofree char *value = plb_reading_format (self->chart, &stats, stats.mean);

  return plb_painter_write_before (self->painter, self->palette->text, right, middle, value);
}

/* A value is never cut short; its name takes what is left. */
static void
write_name (const Label *self, PlbColor color, int value_x, int middle, const char *name)
{
  plb_painter_write (self->painter, PLB_FONT_SMALL, color, INDENT, middle, value_x - GAP - INDENT, name);
}

static void
draw_series (const Label *self, guint index, int middle)
{
  const PlbChartSeries *series = plb_chart_get_series (self->chart, index);
  gboolean is_marked = series->track == self->drawing->timeline->marked_track && self->chart->series->len > 1;

  if (!plb_chart_has_series_lanes (self->chart))
    plb_painter_stamp (self->painter, PLB_SHAPE_SWATCH, self->palette->series[series->color], MARK_X, middle);
  else if (is_marked)
    plb_painter_stamp (self->painter, PLB_SHAPE_SWATCH, self->palette->accent, MARK_X, middle);
  write_name (self, is_marked ? self->palette->accent : self->palette->secondary_text,
              write_reading (self, index, self->right, middle), middle,
              series->name[0] != '\0' ? series->name : _ (readings[self->drawing->reading]));
}

static void
draw_peak (const Label *self, int middle)
{
  PlbStats stats = read_in_view (self, 0);
  g_autofree char *value = plb_timeline_lacks_peaks (self->drawing->timeline, self->chart)
                               ? g_strdup ("…")
                               : plb_reading_format (self->chart, &stats, stats.max);
  PlbColor color = self->palette->secondary_text;

  write_name (self, color, plb_painter_write_before (self->painter, color, self->right, middle, value),
              middle, _ ("Peak"));
}

static void
draw_legend (const Label *self, int top)
{
  const PlbTimeline *timeline = self->drawing->timeline;
  const PlbLayout *layout = self->drawing->layout;
  int first = plb_layout_get_series_offset (layout, self->row, 0);
  int pitch = plb_layout_get_series_offset (layout, self->row, 1) - first;
  int n_lines = MIN ((self->row->height - first) / pitch, (int) self->chart->series->len);
  /* Of lanes too thin for a name each, every so many have one, and so has the one under the pointer. */
  int stride = (layout->line_height + pitch - 1) / pitch;
  int pointed = timeline->has_pointer ? plb_layout_find_series (layout, self->row, timeline->pointer_y) : -1;

  for (int i = 0; i < n_lines; i++)
    {
      int middle = MAX (first + i * pitch + pitch / 2, first + layout->line_height / 2 - 2);

      if (i != pointed && (i % stride != 0 || (pointed >= 0 && ABS (i - pointed) < stride)))
        continue;
      if (middle + layout->line_height / 2 <= self->row->height
          && plb_painter_sees (self->painter, top + middle - pitch / 2, pitch))
        draw_series (self, i, top + middle);
    }
  if (plb_chart_is_counter (self->chart) && self->chart->series->len == 1
      && first + 2 * pitch <= self->row->height)
    draw_peak (self, top + first + pitch + pitch / 2);
}

/* Returns: where it begins */
static int
write_frame_time (const Label *self, int right, int middle)
{
  g_autofree char *value = plb_timeline_read_frames (self->drawing->timeline, self->chart);

  return plb_painter_write_before (self->painter, self->palette->text, right, middle, value);
}

static void
draw_frames_legend (const Label *self, int top, int middle)
{
  int line_height = self->drawing->layout->line_height;
  g_autofree char *count
      = g_strdup_printf ("%'u", plb_timeline_count_janks (self->drawing->timeline, self->chart));
  PlbColor color = self->palette->secondary_text;

  plb_painter_stamp (self->painter, PLB_SHAPE_SWATCH, self->palette->series[0], MARK_X, middle);
  write_name (self, color, write_frame_time (self, self->right, middle), middle,
              _ (readings[self->drawing->reading]));
  middle += line_height;
  if (middle + line_height / 2 > top + self->row->height)
    return;
  plb_painter_stamp (self->painter, PLB_SHAPE_WARNING, self->palette->error, MARK_X, middle);
  write_name (self, color, plb_painter_write_before (self->painter, color, self->right, middle, count),
              middle, _ ("Janks"));
}

/* Returns: where it begins */
static int
write_count (const Label *self, int right, int middle)
{
  const PlbTrack *track = self->chart->track;
  g_autofree char *count
      = plb_format_count (track, plb_capture_count (self->drawing->timeline->capture, track));

  return plb_painter_write_before (self->painter, self->palette->secondary_text, right, middle, count);
}

void
plb_draw_label (const PlbDrawing *drawing, const PlbRow *row, int top)
{
  Label self
      = { drawing, drawing->painter, drawing->palette, row, row->chart, drawing->left - PLB_LABEL_MARGIN };
  gboolean has_series = plb_chart_has_legend (row->chart);
  int line_height = drawing->layout->line_height;
  gboolean has_legend = !row->is_group && row->height >= PLB_ROW_PADDING + 2 * line_height + 2;
  int middle = top
               + (has_legend || (!row->is_group && plb_chart_has_series_lanes (row->chart))
                      ? PLB_ROW_PADDING + 1 + line_height / 2
                      : row->height / 2);
  int right = self.right;

  if (row->is_part)
    plb_painter_fill (self.painter, self.palette->edge, 4, top, 2, row->height);
  if (row->can_fold)
    plb_painter_stamp (self.painter, row->folded ? PLB_SHAPE_FOLDED : PLB_SHAPE_UNFOLDED,
                       row->is_group ? self.palette->text : self.palette->secondary_text, MARK_X, middle);
  if (row->pinned && !row->is_part)
    {
      plb_painter_stamp (self.painter, PLB_SHAPE_PIN, self.palette->secondary_text, right - 5, middle);
      right -= PLB_SHAPE_SIZE;
    }

  if (has_legend && has_series)
    draw_legend (&self, top);
  else if (has_legend && row->chart->frames != NULL)
    draw_frames_legend (&self, top, middle + line_height + 1);
  else if (!row->is_group && row->chart->frames != NULL)
    right = write_frame_time (&self, right, middle) - GAP;
  else if (has_legend)
    write_count (&self, self.right, middle + line_height + 1);
  else if (!row->is_group && has_series && row->chart->series->len == 1)
    right = write_reading (&self, 0, right, middle) - GAP;
  else if (!row->is_group && !has_series
           && plb_painter_measure (self.painter, PLB_FONT_TITLE, row->title) < (right - INDENT) * 3 / 5)
    right = write_count (&self, right, middle) - GAP;

  plb_painter_write (self.painter, row->is_group ? PLB_FONT_HEADING : PLB_FONT_TITLE, self.palette->text,
                     INDENT, middle, right - INDENT, row->title);
}
