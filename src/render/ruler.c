/* The ruler: ticks, bookmarks, the selection's handles and length, and the cursor's time. */
#include "config.h"

#include "render/drawing.h"

#include <glib/gi18n.h>

#define MIDDLE (PLB_OVERVIEW_HEIGHT + PLB_RULER_HEIGHT / 2)
#define PILL_HEIGHT 20
#define MARKER_REACH 7
#define MAX_NAME_WIDTH 160

/* Whatever matters most takes its room first, and the rest give way, so that no text overlaps. */
typedef struct
{
  const PlbDrawing *drawing;
  PlbPainter *painter;
  const PlbPalette *palette;
  guint8 *taken; /* for each logical pixel of the plot */
} Ruler;

static void
take (const Ruler *self, int x, int width)
{
  int from = CLAMP (x - self->drawing->left, 0, self->drawing->width);
  int to = CLAMP (x + width - self->drawing->left, from, self->drawing->width);

  memset (self->taken + from, TRUE, to - from);
}

/* Returns: how many pixels from @x on are free, up to @width */
static int
find_room (const Ruler *self, int x, int width)
{
  int from = x - self->drawing->left;
  int room = 0;

  while (from >= 0 && room < width && from + room < self->drawing->width && !self->taken[from + room])
    room++;
  return room;
}

static int
measure_pill (const Ruler *self, const char *text)
{
  return plb_painter_measure (self->painter, PLB_FONT_SMALL, text) + 2 * PLB_TEXT_GAP;
}

static void
draw_pill (const Ruler *self, PlbColor color, int x, const char *text)
{
  int width = measure_pill (self, text);

  plb_painter_fill_rounded (self->painter, color, x, MIDDLE - PILL_HEIGHT / 2, width, PILL_HEIGHT, 4);
  plb_painter_write_before (self->painter, self->palette->ground, x + width - PLB_TEXT_GAP, MIDDLE, text);
  take (self, x - 2, width + 4);
}

static gboolean
is_in_view (const Ruler *self, gint64 time_ns)
{
  return time_ns >= self->drawing->range.start_ns && time_ns <= self->drawing->range.end_ns;
}

static void
draw_handle (const Ruler *self, gint64 time_ns)
{
  int x = plb_drawing_get_x (self->drawing, time_ns);

  if (!is_in_view (self, time_ns))
    return;
  plb_painter_stamp (self->painter, PLB_SHAPE_HANDLE, self->palette->accent, x, MIDDLE);
  take (self, x - PLB_TEXT_GAP, 2 * PLB_TEXT_GAP + 1);
}

/* The length goes between the handles if it fits, and otherwise beside them. */
static void
draw_selection (const Ruler *self)
{
  const PlbDrawing *drawing = self->drawing;
  PlbRange selection = drawing->timeline->selection;
  g_autofree char *text = plb_format_duration (selection.end_ns - selection.start_ns);
  int width = measure_pill (self, text);
  int from = MAX (plb_drawing_get_x (drawing, selection.start_ns), drawing->left);
  int to = MIN (plb_drawing_get_x (drawing, selection.end_ns), drawing->layout->width);
  int middle = (from + to - width) / 2;
  const int places[] = { middle, from + MARKER_REACH, to - MARKER_REACH - width, to + MARKER_REACH,
                         from - MARKER_REACH - width };

  if (selection.end_ns < drawing->range.start_ns || selection.start_ns > drawing->range.end_ns)
    return;

  for (gsize i = 0; i < G_N_ELEMENTS (places); i++)
    if (find_room (self, places[i], width) == width)
      {
        draw_pill (self, self->palette->accent, places[i], text);
        return;
      }
}

/* A loss is a warning sign over a bar as long as it lasted; the user's own is a pointer. */
static void
draw_markers (const Ruler *self, gboolean automatic)
{
  const PlbDrawing *drawing = self->drawing;
  const PlbBookmark *visited = plb_timeline_get_bookmark (drawing->timeline);
  const GArray *bookmarks = drawing->timeline->bookmarks;
  int free_from = 0;

  for (guint i = 0; i < bookmarks->len; i++)
    {
      const PlbBookmark *bookmark = &g_array_index (bookmarks, PlbBookmark, i);
      int x = plb_drawing_get_x (drawing, bookmark->time_ns);
      int from = MAX (x, drawing->left);

      if ((bookmark->id == 0) != automatic || bookmark->end_ns < drawing->range.start_ns)
        continue;
      if (automatic)
        plb_painter_fill (self->painter, self->palette->error, from, PLB_HEADER_HEIGHT - 3,
                          plb_drawing_get_x (drawing, bookmark->end_ns) + 1 - from, 3);
      if (!is_in_view (self, bookmark->time_ns) || (x < free_from && bookmark != visited))
        continue;

      if (automatic)
        plb_painter_stamp (self->painter, PLB_SHAPE_WARNING, self->palette->error, x, MIDDLE);
      else
        {
          PlbColor color = bookmark == visited ? self->palette->accent : self->palette->text;

          plb_painter_stamp (self->painter, PLB_SHAPE_BOOKMARK, color, x, MIDDLE);
          plb_painter_fill (self->painter, color, x, MIDDLE, 1, PLB_RULER_HEIGHT / 2);
        }
      take (self, x - MARKER_REACH, 2 * MARKER_REACH + 1);
      free_from = x + (automatic ? 2 * MARKER_REACH : 2);
    }
}

/* Returns: the width that it took */
static int
write_name (const Ruler *self, const PlbBookmark *bookmark, PlbColor color)
{
  int x = plb_drawing_get_x (self->drawing, bookmark->time_ns) + MARKER_REACH + 2;
  int room = is_in_view (self, bookmark->time_ns) ? find_room (self, x, MAX_NAME_WIDTH) - 2 : 0;
  int whole = MIN (plb_painter_measure (self->painter, PLB_FONT_SMALL, bookmark->name), MAX_NAME_WIDTH - 2);
  int before = x - 2 * (MARKER_REACH + 2) - whole;
  int width;

  if (is_in_view (self, bookmark->time_ns) && x + whole > self->drawing->layout->width
      && find_room (self, before, whole) == whole)
    {
      x = before;
      room = whole;
    }
  if (room <= 0 || room < MIN (whole, MAX_NAME_WIDTH / 4))
    return 0;
  width = plb_painter_write (self->painter, PLB_FONT_SMALL, color, x, MIDDLE, room, bookmark->name);
  take (self, x, width + PLB_TEXT_GAP);
  return width;
}

static void
write_names (const Ruler *self)
{
  const PlbBookmark *visited = plb_timeline_get_bookmark (self->drawing->timeline);
  const GArray *bookmarks = self->drawing->timeline->bookmarks;
  /* The rest is for the ticks. */
  int allowance = self->drawing->width / 3;

  if (visited != NULL)
    write_name (self, visited, visited->id != 0 ? self->palette->accent : self->palette->error);
  for (int automatic = 0; automatic < 2; automatic++)
    for (guint i = 0; i < bookmarks->len && allowance > 0; i++)
      {
        const PlbBookmark *bookmark = &g_array_index (bookmarks, PlbBookmark, i);

        if (bookmark != visited && (bookmark->id == 0) == automatic)
          allowance -= write_name (self, bookmark, automatic ? self->palette->error : self->palette->text);
      }
}

/* Writes up to @count of the labels that there is room for. */
static void
write_ticks (const Ruler *self, int count)
{
  const PlbDrawing *drawing = self->drawing;

  for (gint64 time_ns = drawing->ticks.first_ns; time_ns < drawing->range.end_ns && count > 0;
       time_ns += drawing->ticks.step_ns)
    {
      g_autofree char *text = plb_ticks_format (&drawing->ticks, time_ns);
      int x = plb_drawing_get_x (drawing, time_ns) + PLB_TEXT_GAP;
      int width = plb_painter_measure (self->painter, PLB_FONT_SMALL, text);

      if (time_ns < drawing->range.start_ns || find_room (self, x, width) < width)
        continue;
      plb_painter_write (self->painter, PLB_FONT_SMALL, self->palette->secondary_text, x, MIDDLE, width,
                         text);
      take (self, x, width + PLB_TEXT_GAP);
      count--;
    }
}

static void
draw_corner (const PlbDrawing *drawing)
{
  static const char *const captions[] = {
    [PLB_READING_CURSOR] = N_ ("Values at the cursor"),
    [PLB_READING_LATEST] = N_ ("Latest values"),
    [PLB_READING_IN_VIEW] = N_ ("Mean values in view"),
  };
  const char *caption = _ (captions[drawing->reading]);
  int right = drawing->left - PLB_LABEL_MARGIN;

  if (drawing->ticks.base_ns > 0)
    {
      g_autofree char *base
          = plb_format_time (drawing->ticks.base_ns, drawing->ticks.step_ns < 1000 ? 1000 : 1000000);

      right = plb_painter_write_before (drawing->painter, drawing->palette->text, right, MIDDLE, base)
              - PLB_TEXT_GAP;
    }
  plb_painter_write (drawing->painter, PLB_FONT_SMALL, drawing->palette->secondary_text, PLB_LABEL_MARGIN,
                     MIDDLE, right - PLB_LABEL_MARGIN, caption);
}

void
plb_draw_ruler (const PlbDrawing *drawing)
{
  Ruler self
      = { drawing, drawing->painter, drawing->palette, memset (drawing->rows[0], FALSE, drawing->width) };
  const PlbTimeline *timeline = drawing->timeline;
  g_autofree char *time = NULL;
  int time_x = 0;

  plb_painter_fill (self.painter, self.palette->edge, 0, PLB_HEADER_HEIGHT - 1, drawing->layout->width, 1);
  draw_corner (drawing);
  /* The time would cover a bookmark that the pointer is on. */
  if (drawing->reading == PLB_READING_CURSOR
      && plb_timeline_hit (timeline, timeline->pointer_x, timeline->pointer_y).zone != PLB_ZONE_BOOKMARK)
    {
      int width;

      time = plb_timeline_format_time (timeline, plb_timeline_get_cursor (timeline).start_ns);
      width = measure_pill (&self, time);
      time_x
          = MAX (drawing->left, MIN ((int) timeline->pointer_x - width / 2, drawing->layout->width - width));
      take (&self, time_x - 2, width + 4);
    }

  if (plb_timeline_has_selection (timeline))
    {
      draw_handle (&self, timeline->selection.start_ns);
      draw_handle (&self, timeline->selection.end_ns);
    }
  draw_markers (&self, TRUE);
  draw_markers (&self, FALSE);
  if (plb_timeline_has_selection (timeline))
    draw_selection (&self);
  /* However narrow the ruler, it must still tell the time. */
  write_ticks (&self, 1);
  write_names (&self);
  write_ticks (&self, G_MAXINT);
  if (time != NULL)
    draw_pill (&self, self.palette->text, time_x, time);
}
