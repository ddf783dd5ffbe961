/* Every counter is written as a gauge: a cell's value holds from its row's time to the column's next cell. */
#include <math.h>

#include "analysis/tracks.h"
#include "catalog/decimal.h"
#include "exchange/csv/csv-header.h"
#include "exchange/csv/csv.h"

#define NEVER G_MAXINT64
#define POINTS_AT_HAND (1 << 19) /* in all columns together */
#define WRITE_SIZE (1 << 16)

typedef struct
{
  const PlbTrack *track;
  gint64 span_end_ns;
  /* The next cell. */
  gint64 time_ns;
  double value;
  gboolean is_known; /* the last cell had a value */
  /* The points after it. */
  PlbCounterPoint *points;
  guint n_points;
  guint next;
  gint64 unread_ns; /* where to read on from */
} Column;

typedef struct
{
  PlbCapture *capture;
  PlbRange range;
  gint64 end_ns; /* of the range or of the capture */
  guint batch;
  Column *columns;
  guint n_columns;
  GString *text;
} Export;

static const PlbCounterPoint *
peek_point (const Export *self, Column *column)
{
  if (column->next == column->n_points && column->unread_ns != NEVER)
    {
      column->n_points = plb_capture_read_points (self->capture, column->track, column->unread_ns,
                                                  self->batch, column->points);
      column->next = 0;
      column->unread_ns
          = column->n_points == self->batch ? column->points[self->batch - 1].time_ns + 1 : NEVER;
    }
  return column->next < column->n_points ? &column->points[column->next] : NULL;
}

static void
advance (const Export *self, Column *column)
{
  const PlbCounterPoint *point = peek_point (self, column);

  if (point == NULL)
    {
      /* A gauge may end before the capture does. */
      column->time_ns = column->time_ns < column->span_end_ns ? column->span_end_ns : NEVER;
      column->value = NAN;
      return;
    }

  column->next++;
  column->time_ns = point->time_ns;
  column->value = point->value;
  /* A count belongs to the time before its point, so this one's cell is the next one's rate. A derived
   * counter's points are rates already. */
  if (column->track->kind == PLB_TRACK_ACCUMULATING && column->track->expression == NULL)
    {
      point = peek_point (self, column);
      column->value = point != NULL ? point->value * 1e9 / (double) (point->time_ns - column->time_ns) : NAN;
    }
}

/* The first cell is the value in force when the range begins. */
static void
begin_column (Export *self, const PlbTrack *track)
{
  gint64 start_ns = self->range.start_ns;
  PlbStats stats = plb_capture_measure (self->capture, track, start_ns, start_ns + 1);
  gboolean is_known = stats.covered_ns > 0 || (track->kind == PLB_TRACK_GAUGE && stats.count > 0);

  self->columns[self->n_columns++] = (Column){
    .track = track,
    .span_end_ns = plb_capture_get_span (self->capture, track).end_ns,
    .time_ns = start_ns,
    .value = is_known ? stats.max : NAN,
    .points = g_new (PlbCounterPoint, self->batch),
    .unread_ns = start_ns + 1,
  };
}

static void
append_text (GString *out, const char *text)
{
  g_autoptr (GString) field = g_string_new (text);
  const char *quote = strpbrk (text, ",;|\"\t\r\n") != NULL ? "\"" : "";

  if (*text != '\0' && strchr (PLB_CSV_FORMULA_STARTS, *text) != NULL)
    g_string_prepend_c (field, '\'');
  g_string_replace (field, "\"", "\"\"", 0);
  g_string_append_printf (out, ",%s%s%s", quote, field->str, quote);
}

static void
append_header (Export *self)
{
  g_autoptr (GHashTable) uses = g_hash_table_new (g_str_hash, g_str_equal);

  g_string_append (self->text, "time");
  for (guint i = 0; i < self->n_columns; i++)
    {
      /* Two threads can have had one id. */
      const char *id = self->columns[i].track->id;
      guint n_uses = GPOINTER_TO_UINT (g_hash_table_lookup (uses, id)) + 1;
      g_autofree char *name = n_uses > 1 ? g_strdup_printf ("%s (%u)", id, n_uses) : g_strdup (id);

      g_hash_table_insert (uses, (char *) id, GUINT_TO_POINTER (n_uses));
      append_text (self->text, name);
    }
  g_string_append_c (self->text, '\n');
}

/* Returns: the time of the row after this one */
static gint64
append_row (Export *self, gint64 time_ns)
{
  char digits[PLB_DECIMAL_SIZE];
  gint64 next_ns = NEVER;
  gboolean has_value = FALSE;

  g_string_append_len (self->text, digits, (gssize) plb_print_seconds (digits, time_ns));
  for (guint i = 0; i < self->n_columns; i++)
    {
      Column *column = &self->columns[i];

      g_string_append_c (self->text, ',');
      if (column->time_ns == time_ns && time_ns < self->range.end_ns)
        {
          if (isfinite (column->value))
            g_string_append_len (self->text, digits, (gssize) plb_print_real (digits, column->value));
          else if (column->is_known && time_ns < self->end_ns)
            g_string_append (self->text, "NaN");
          column->is_known = isfinite (column->value);
          has_value |= column->is_known;
          advance (self, column);
        }
      /* A gap that goes on needs no row. */
      while (column->time_ns < self->end_ns && !column->is_known && !isfinite (column->value))
        advance (self, column);
      next_ns = MIN (next_ns, column->time_ns);
    }
  g_string_append_c (self->text, '\n');

  /* The last row is at the end, if only to say how long the values before it hold. An import ends 1 ns after
   * its last value without being told. */
  if (has_value && time_ns + 1 == self->end_ns && next_ns >= self->end_ns)
    return NEVER;
  return time_ns < self->end_ns ? MIN (next_ns, self->end_ns) : NEVER;
}

static void
begin (Export *self, GPtrArray *tracks)
{
  gint64 first_ns = 0;

  for (guint i = 0; i < tracks->len; i++)
    if (plb_track_is_counter (tracks->pdata[i]))
      first_ns = MIN (first_ns, plb_capture_get_span (self->capture, tracks->pdata[i]).start_ns);

  self->range.start_ns = CLAMP (self->range.start_ns, first_ns, NEVER - 2);
  self->end_ns = MIN (self->range.end_ns, plb_capture_get_info (self->capture).duration_ns);
  self->batch = CLAMP (POINTS_AT_HAND / (tracks->len + 1), 32, 4096);
  for (guint i = 0; i < tracks->len; i++)
    if (plb_track_is_counter (tracks->pdata[i]))
      begin_column (self, tracks->pdata[i]);
}

gboolean
plb_csv_export (PlbCapture *capture, PlbRange range, GOutputStream *stream, PlbProgressFunc progress,
                gpointer user_data, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) tracks = plb_tracks_dup_ordered (capture);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree Column *columns = g_new0 (Column, tracks->len + 1);
  Export self = { capture, range, .columns = columns, .text = text };
  gboolean ok = TRUE;

  begin (&self, tracks);
  append_header (&self);

  gint64 start_ns = self.range.start_ns;
  gint64 time_ns = start_ns <= self.end_ns && start_ns < range.end_ns ? start_ns : NEVER;

  while (ok && (time_ns != NEVER || text->len > 0))
    {
      while (time_ns != NEVER && text->len < WRITE_SIZE)
        time_ns = append_row (&self, time_ns);
      ok = !g_cancellable_set_error_if_cancelled (cancellable, error)
           && g_output_stream_write_all (stream, text->str, text->len, NULL, cancellable, error);
      g_string_truncate (text, 0);
      if (progress != NULL)
        progress (time_ns < self.end_ns ? (double) (time_ns - start_ns) / (double) (self.end_ns - start_ns)
                                        : 1,
                  user_data);
    }

  for (guint i = 0; i < self.n_columns; i++)
    g_free (columns[i].points);
  return ok;
}
