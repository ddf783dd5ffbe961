/* The lanes of slices and of log lines. */
#include "render/drawing.h"

#include <stdlib.h>

#define MIN_LABELLED_WIDTH 40
#define LABEL_PADDING 4
/* Folded runs this near each other are one block, with one count. */
#define BLOCK_GAP 2
/* Fewer runs than this make no profile to compare heights in, and are drawn as slices. */
#define MIN_BLOCK_RUNS 3
#define MIN_BAR_HEIGHT 3
#define DASH 4
#define MAX_NAME_BYTES 600

typedef struct
{
  int from; /* columns, half-open and never empty */
  int to;
  int name; /* an offset into the names, or -1 if it is too narrow for one */
  guint8 tint;
  guint8 level;
  guint8 is_open;
  guint8 is_small; /* it could have been folded */
  guint64 count;
  gint64 longest_ns;
} Run;

typedef struct
{
  const PlbDrawing *drawing;
  gint64 resolution_ns;
  GArray *runs; /* as long as it ever had to be */
  guint n_runs;
  GString *names;
  gboolean in_order;
  int top; /* logical */
  int height;
  gint64 longest_ns; /* among the small runs */
  int *tops;         /* of the bar in each column */
  PlbColor *colors;
  PlbColor fills[PLB_N_TINTS];
  PlbColor pales[PLB_N_TINTS];
} Lane;

static void
take_run (const PlbRun *given, gpointer user_data)
{
  Lane *self = user_data;
  const PlbDrawing *drawing = self->drawing;
  int from = plb_drawing_get_column (drawing, given->start_ns);
  int to = plb_drawing_get_column (drawing, given->end_ns);
  Run *run;

  if (given->end_ns < drawing->range.start_ns || given->start_ns > drawing->range.end_ns
      || (given->longest_ns > 0
          && (given->end_ns == drawing->range.start_ns || given->start_ns == drawing->range.end_ns)))
    return;

  from = CLAMP (from, 0, drawing->n_columns - 1);
  if (self->n_runs == self->runs->len)
    g_array_set_size (self->runs, 2 * self->n_runs + 64);
  run = &g_array_index (self->runs, Run, self->n_runs++);
  *run = (Run){
    .from = from,
    .to = CLAMP (to, from + 1, drawing->n_columns),
    .name = -1,
    .tint = (guint8) plb_tint_for_hash (given->name_hash),
    .level = given->level,
    .is_open = given->is_open,
    .is_small = given->end_ns - given->start_ns <= self->resolution_ns,
    .count = given->count,
    .longest_ns = given->longest_ns,
  };
  if (run->is_small)
    self->longest_ns = MAX (self->longest_ns, run->longest_ns);
  if (self->n_runs > 1 && run->from < run[-1].from)
    self->in_order = FALSE;
  if (run->to - run->from >= MIN_LABELLED_WIDTH * drawing->scale)
    {
      run->name = (int) self->names->len;
      g_string_append_len (self->names, given->name, (gssize) strnlen (given->name, MAX_NAME_BYTES));
      g_string_append_c (self->names, '\0');
    }
}

static int
compare_runs (gconstpointer a, gconstpointer b)
{
  return ((const Run *) a)->from - ((const Run *) b)->from;
}

static Run *
get_run (const Lane *self, guint index)
{
  return &g_array_index (self->runs, Run, index);
}

static PlbColor
strong_color (const Lane *self, const Run *run)
{
  return self->drawing->palette->series[run->tint % PLB_N_SERIES_COLORS];
}

static void
fill_columns (const Lane *self, PlbColor color, int from, int to, int top, int height)
{
  int scale = self->drawing->scale;

  plb_painter_fill_pixels (self->drawing->painter, color, 100, self->drawing->left * scale + from,
                           top * scale, to - from, height * scale);
}

static void
stamp (const Lane *self, PlbShape shape, PlbColor color, int column)
{
  const PlbDrawing *drawing = self->drawing;
  int x = CLAMP (column / drawing->scale, PLB_SHAPE_SIZE / 2 - 2, drawing->width - PLB_SHAPE_SIZE / 2 + 1);

  plb_painter_stamp (drawing->painter, shape, color, drawing->left + x, self->top + self->height / 2);
}

static gboolean
has_room_for_text (const Lane *self)
{
  return self->height >= self->drawing->layout->line_height - 2;
}

static void
write_label (const Lane *self, int from, int to, const char *text)
{
  const PlbDrawing *drawing = self->drawing;

  if (has_room_for_text (self))
    plb_painter_write (drawing->painter, PLB_FONT_SMALL, drawing->palette->text,
                       drawing->left + from / drawing->scale + LABEL_PADDING, self->top + self->height / 2,
                       (to - from) / drawing->scale - 2 * LABEL_PADDING + 1, text);
}

/* Returns: the index after the block that begins at @first, which is one run unless some are folded */
static guint
find_block_end (const Lane *self, guint first, gboolean *out_folded)
{
  int reach = get_run (self, first)->to;
  guint end = first;

  *out_folded = FALSE;
  while (end < self->n_runs && get_run (self, end)->is_small
         && get_run (self, end)->from <= reach + BLOCK_GAP * self->drawing->scale)
    {
      *out_folded |= get_run (self, end)->count > 1;
      reach = MAX (reach, get_run (self, end)->to);
      end++;
    }
  *out_folded &= end - first >= MIN_BLOCK_RUNS;
  return MAX (end, first + 1);
}

/* Its edges are dashed, which shows even when its end is out of view. */
static void
draw_open_edges (const Lane *self, const Run *run)
{
  int dash = DASH * self->drawing->scale;

  for (int x = run->from; x < run->to; x += 2 * dash)
    {
      fill_columns (self, strong_color (self, run), x, MIN (x + dash, run->to), self->top, 1);
      fill_columns (self, strong_color (self, run), x, MIN (x + dash, run->to), self->top + self->height - 1,
                    1);
    }
}

static inline void
put_bar (const Lane *self, int from, int to, int top, PlbColor color)
{
  int *tops = self->tops;
  PlbColor *colors = self->colors;

  for (int x = from; x < to; x++)
    if (top <= tops[x])
      {
        tops[x] = top;
        colors[x] = color;
      }
}

static void
put_slice (const Lane *self, const Run *run)
{
  int top = self->top * self->drawing->scale;
  int edge = run->from > 0 || run->is_small ? MIN (run->from + self->drawing->scale, run->to) : 0;

  put_bar (self, run->from, edge, top, strong_color (self, run));
  put_bar (self, edge, run->to, top, (run->is_open ? self->pales : self->fills)[run->tint]);
}

/* Whether a run's longest slice is over twice as long as its neighbours'. The next ones may hold that hitch's
 * aftermath. */
static gboolean
stands_out (const Run *run, const Run *first, const Run *last)
{
  gint64 before_ns = run > first ? run[-MIN (run - first, 2)].longest_ns : 0;
  gint64 after_ns = run < last ? run[MIN (last - run, 2)].longest_ns : 0;

  return first < last && run->longest_ns / 2 > MAX (before_ns, after_ns);
}

/* A bar is as tall as its run's longest slice is long, so that one slow slice shows among thousands. */
static void
put_block (const Lane *self, const Run *first, const Run *last)
{
  int scale = self->drawing->scale;
  int lowest = (self->top + self->height - 1) * scale;
  float pixels_per_ns = (float) ((self->height - 1) * scale) / (float) MAX (self->longest_ns, 1);

  for (const Run *run = first; run <= last; run++)
    put_bar (
        self, run->from, run < last ? MAX (run->to, run[1].from) : run->to,
        lowest - MAX ((int) ((float) run->longest_ns * pixels_per_ns + 0.5f), (MIN_BAR_HEIGHT - 1) * scale),
        run->longest_ns > self->longest_ns / 2 && stands_out (run, first, last) ? strong_color (self, run)
                                                                                : self->fills[run->tint]);
}

static gboolean
has_marker (const Lane *self, const Run *run)
{
  return run->longest_ns == 0 && !run->is_open && self->height >= PLB_HEAT_LANE_HEIGHT;
}

static void
finish_slice (const Lane *self, const Run *run)
{
  if (run->is_open)
    draw_open_edges (self, run);
  if (run->name >= 0)
    write_label (self, run->from, run->to, self->names->str + run->name);
  if (has_marker (self, run))
    stamp (self, PLB_SHAPE_INSTANT, strong_color (self, run), run->from);
}

/* Instants have no length to give their bars a height, so as many as fit keep their shape. */
static void
mark_block (const Lane *self, const Run *first, const Run *last)
{
  int free_from = 0;

  for (const Run *run = first; run <= last; run++)
    if (run->from >= free_from && has_marker (self, run))
      {
        stamp (self, PLB_SHAPE_INSTANT, strong_color (self, run), run->from);
        free_from = run->from + PLB_SHAPE_SIZE * self->drawing->scale;
      }
}

static void
label_block (const Lane *self, const PlbTrack *track, guint first, guint end)
{
  const PlbDrawing *drawing = self->drawing;
  int from = get_run (self, first)->from;
  int to = get_run (self, end - 1)->to;
  int room = (to - from) / drawing->scale;
  g_autofree char *text = NULL;
  guint64 count = 0;
  int width;

  if (room < MIN_LABELLED_WIDTH || !has_room_for_text (self))
    return;

  for (guint i = first; i < end; i++)
    count += get_run (self, i)->count;
  text = plb_format_count (track, count);
  if (plb_painter_measure (drawing->painter, PLB_FONT_SMALL, text) + 2 * LABEL_PADDING > room)
    {
      g_free (text);
      text = g_strdup_printf ("×%" G_GUINT64_FORMAT, count);
    }
  /* Part of a number would be a wrong one. */
  width = plb_painter_measure (drawing->painter, PLB_FONT_SMALL, text) + 2 * LABEL_PADDING;
  if (width > room)
    return;

  /* The bars are only dimmed behind it, so that a slow slice there still shows. */
  plb_painter_tint (drawing->painter, drawing->palette->ground, 55, drawing->left + from / drawing->scale,
                    self->top, width, self->height);
  write_label (self, from, to, text);
}

static void
draw_slices (Lane *self, const PlbTrack *track)
{
  const PlbDrawing *drawing = self->drawing;
  int scale = drawing->scale;
  int bottom = (self->top + self->height) * scale;
  gboolean folded;

  for (int i = 0; i < PLB_N_TINTS; i++)
    {
      PlbColor color = drawing->palette->series[i % PLB_N_SERIES_COLORS];

      self->fills[i] = plb_color_mix (drawing->palette->ground, color, i < PLB_N_SERIES_COLORS ? 44 : 30);
      self->pales[i] = plb_color_mix (drawing->palette->ground, color, 14);
    }
  memset (self->colors, 0, drawing->n_columns * sizeof (PlbColor));
  for (int x = 0, count = drawing->n_columns, *tops = self->tops; x < count; x++)
    tops[x] = bottom;

  for (guint first = 0, end; first < self->n_runs; first = end)
    {
      end = find_block_end (self, first, &folded);
      if (folded)
        put_block (self, get_run (self, first), get_run (self, end - 1));
      for (guint i = first; !folded && i < end; i++)
        put_slice (self, get_run (self, i));
    }
  plb_painter_fill_bars (drawing->painter, &(PlbBars){ drawing->left * scale, drawing->n_columns, self->tops,
                                                       bottom, self->colors });

  for (guint first = 0, end; first < self->n_runs; first = end)
    {
      end = find_block_end (self, first, &folded);
      if (folded)
        {
          mark_block (self, get_run (self, first), get_run (self, end - 1));
          label_block (self, track, first, end);
        }
      for (guint i = first; !folded && i < end; i++)
        finish_slice (self, get_run (self, i));
    }
}

static void
put_line (const Lane *self, const Run *run, PlbColor color, int inset)
{
  int scale = self->drawing->scale;
  int from = MIN (run->from, MAX (self->drawing->n_columns - 2 * scale, 0));
  int to = MAX (run->to, from + (run->level >= PLB_LOG_WARNING ? 1 : 2) * scale);

  /* A sliver between two folded runs would look like a pause. */
  if (run->count > 1 && run < get_run (self, self->n_runs - 1) && run[1].from - to <= BLOCK_GAP * scale)
    to = MAX (to, run[1].from);
  fill_columns (self, color, from, to, self->top + inset, self->height - 2 * inset);
}

/* Graver lines have taller marks, and the gravest have shapes, so that no level depends on its colour. */
static void
draw_lines (const Lane *self)
{
  const PlbDrawing *drawing = self->drawing;
  const PlbPalette *palette = drawing->palette;
  PlbColor faint = plb_color_mix (palette->ground, palette->text, 28);
  PlbColor plain = plb_color_mix (palette->ground, palette->text, 45);
  int scale = drawing->scale;

  for (guint i = 0; i < self->n_runs; i++)
    {
      const Run *run = get_run (self, i);
      int inset = run->level >= PLB_LOG_WARNING ? 0 : self->height * (run->level == PLB_LOG_INFO ? 2 : 3) / 8;
      PlbColor color = run->level >= PLB_LOG_ERROR     ? palette->error
                       : run->level == PLB_LOG_WARNING ? palette->warning
                       : run->level == PLB_LOG_INFO    ? plain
                                                       : faint;

      put_line (self, run, color, inset);
    }

  for (int pass = 0; pass < 2 && self->height >= PLB_HEAT_LANE_HEIGHT; pass++)
    for (int i = 0, free_from = 0; i < (int) self->n_runs; i++)
      {
        const Run *run = get_run (self, i);

        if (run->from < free_from || (pass == 0 ? run->level != PLB_LOG_WARNING : run->level < PLB_LOG_ERROR))
          continue;
        stamp (self, PLB_SHAPE_SWATCH, palette->ground, run->from);
        stamp (self, pass == 0 ? PLB_SHAPE_WARNING : PLB_SHAPE_ERROR,
               pass == 0 ? palette->warning : palette->error, run->from);
        free_from = run->from + (PLB_SHAPE_SIZE - 2) * scale;
      }
}

void
plb_draw_lane (const PlbDrawing *drawing, const PlbTrack *track, guint lane, int top, int height)
{
  PlbDrawCache *cache = drawing->cache;
  Lane self = {
    .drawing = drawing,
    .resolution_ns = plb_get_fold_resolution (drawing->scale / drawing->columns_per_ns, height + 1),
    .in_order = TRUE,
    .top = top,
    .height = height,
    .tops = drawing->rows[0],
    .colors = (PlbColor *) drawing->rows[1],
  };

  if (cache->runs == NULL)
    cache->runs = g_array_new (FALSE, FALSE, sizeof (Run));
  self.runs = cache->runs;
  self.names = g_string_truncate (cache->names, 0);
  plb_capture_fold (drawing->timeline->capture, track, lane, drawing->range.start_ns,
                    drawing->range.end_ns + 1, self.resolution_ns, plb_drawing_get_haste (drawing), take_run,
                    &self);
  if (!self.in_order)
    qsort (self.runs->data, self.n_runs, sizeof (Run), compare_runs);

  if (track->kind == PLB_TRACK_LOG)
    draw_lines (&self);
  else if (self.n_runs > 0)
    draw_slices (&self, track);
}

void
plb_draw_lanes (const PlbDrawing *drawing, const PlbRow *row, int top)
{
  const PlbTrace *trace = plb_drawing_trace (drawing, 0, row->chart->track);
  const char *hint = plb_timeline_get_hint (drawing->timeline, row->chart);

  if (hint != NULL)
    plb_drawing_write_tag (drawing, drawing->left, top + row->height / 2, hint);
  if (trace->has_missing)
    plb_drawing_hatch (drawing, trace->missing, plb_drawing_get_hatch_color (drawing), top, row->height - 1);

  for (guint lane = 0; lane < plb_row_count_lanes (row); lane++)
    {
      int offset = plb_layout_get_series_offset (drawing->layout, row, lane);
      int height = plb_layout_get_series_offset (drawing->layout, row, lane + 1) - offset;

      if (plb_painter_sees (drawing->painter, top + offset, height))
        plb_draw_lane (drawing, row->chart->track, lane, top + offset, height - 1);
    }
}
