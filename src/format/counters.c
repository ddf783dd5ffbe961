#include "format/counters.h"

#include <stdlib.h>
#include <string.h>

enum
{
  SERIES_DOUBLE = 1,
  SERIES_HAS_PREVIOUS = 2,
  SERIES_SAME_TIMES = 4, /* count, previous time and time column are those of the series before */
};

static void
add_time (PlbSeries *self, int64_t time_ns)
{
  if (self->count++ == 0)
    {
      self->first_ns = time_ns;
      plb_buffer_put_signed (&self->times, time_ns);
    }
  else
    {
      int64_t step = plb_wrapping_sub (time_ns, self->last_ns);

      plb_buffer_put_signed (&self->times, plb_wrapping_sub (step, self->last_step_ns));
      self->last_step_ns = step;
    }
  self->last_ns = time_ns;
}

void
plb_series_add_int (PlbSeries *self, int64_t time_ns, int64_t value)
{
  add_time (self, time_ns);
  plb_buffer_put_signed (&self->values, plb_wrapping_sub (value, self->last_value));
  self->last_value = value;
}

void
plb_series_add_double (PlbSeries *self, int64_t time_ns, double value)
{
  add_time (self, time_ns);
  plb_buffer_put_double (&self->values, value);
  self->is_double = true;
}

void
plb_series_add_gap (PlbSeries *self, int64_t time_ns)
{
  add_time (self, time_ns);
  plb_buffer_put_varint (&self->gaps, self->count - self->last_gap);
  self->last_gap = self->count;
}

void
plb_series_clear (PlbSeries *self)
{
  plb_buffer_clear (&self->times);
  plb_buffer_clear (&self->gaps);
  plb_buffer_clear (&self->values);
  *self = (PlbSeries){ .track = self->track };
}

static bool
have_same_times (const PlbSeries *a, const PlbSeries *b)
{
  return a->count == b->count && a->has_previous == b->has_previous && a->previous_ns == b->previous_ns
         && !a->times.failed && !b->times.failed && a->times.size == b->times.size
         && memcmp (a->times.data, b->times.data, a->times.size) == 0;
}

static uint32_t
count_gaps (const PlbSeries *self)
{
  uint32_t count = 0;

  for (size_t i = 0; i < self->gaps.size; i++)
    count += self->gaps.data[i] < 0x80;
  return count;
}

static void
write_series (PlbBuffer *out, const PlbSeries *self, bool same_times)
{
  plb_buffer_put_varint (out, self->track);
  plb_buffer_put_varint (out, (self->is_double ? SERIES_DOUBLE : 0) | (same_times ? SERIES_SAME_TIMES : 0)
                                  | (self->has_previous ? SERIES_HAS_PREVIOUS : 0));
  if (!same_times)
    {
      plb_buffer_put_varint (out, self->count);
      if (self->has_previous)
        plb_buffer_put_signed (out, plb_wrapping_sub (self->first_ns, self->previous_ns));
      plb_buffer_put_block (out, &self->times);
    }
  plb_buffer_put_block (out, &self->gaps);
  plb_buffer_put_block (out, &self->values);
}

static void
begin_next_chunk (PlbSeries *self)
{
  self->has_previous = true;
  self->previous_ns = self->last_ns;
  self->count = self->last_gap = 0;
  self->last_step_ns = self->last_value = 0;
  plb_buffer_reset (&self->times);
  plb_buffer_reset (&self->gaps);
  plb_buffer_reset (&self->values);
}

PlbExtent
plb_counters_encode (PlbBuffer *out, PlbSeries *const *series, size_t n_series)
{
  const PlbSeries *before = NULL;
  PlbExtent extent = { 0 };
  uint64_t n_values = 0;

  for (size_t i = 0; i < n_series; i++)
    if (series[i]->count > 0)
      {
        write_series (out, series[i], before != NULL && have_same_times (before, series[i]));
        plb_extent_add (&extent, series[i]->first_ns, series[i]->last_ns);
        n_values += series[i]->count - count_gaps (series[i]);
        before = series[i];
      }

  for (size_t i = 0; i < n_series; i++)
    if (series[i]->count > 0)
      begin_next_chunk (series[i]);

  extent.count = n_values;
  return extent;
}

typedef struct
{
  uint64_t count;
  bool has_previous;
  int64_t lead;
  PlbCursor times;
  bool is_decoded;
} TimeColumn;

static TimeColumn
find_times (PlbCursor *in, bool has_previous)
{
  TimeColumn column = { .count = plb_cursor_varint (in), .has_previous = has_previous };

  column.lead = has_previous ? plb_cursor_signed (in) : 0;
  column.times = plb_cursor_block (in);
  return column;
}

/* Replaces *@points with the series' points, only their times filled in. */
static bool
read_times (TimeColumn *column, PlbSeriesView *view, PlbPoint **points)
{
  uint64_t count = column->count;
  PlbCursor times = column->times;

  /* A time takes at least one byte, which bounds the allocation. */
  if (count == 0 || count > times.left)
    return false;

  free (*points);
  *points = count <= SIZE_MAX / sizeof **points ? malloc ((size_t) count * sizeof **points) : NULL;
  if (*points == NULL)
    return false;

  int64_t time = plb_cursor_signed (&times);
  int64_t step = 0;

  (*points)[0].time_ns = time;
  for (size_t i = 1; i < count; i++)
    {
      step = plb_wrapping_add (step, plb_cursor_signed (&times));
      time = plb_wrapping_add (time, step);
      (*points)[i].time_ns = time;
    }

  column->is_decoded = true;
  view->has_previous = column->has_previous;
  view->previous_ns = column->has_previous ? plb_wrapping_sub ((*points)[0].time_ns, column->lead) : 0;
  view->points = *points;
  view->n_points = (size_t) count;
  return !times.failed;
}

static bool
read_values (PlbCursor gaps, PlbCursor values, bool is_double, PlbPoint *points, size_t n_points)
{
  uint64_t to_gap = gaps.left > 0 ? plb_cursor_varint (&gaps) : UINT64_MAX;
  int64_t value = 0;

  for (PlbPoint *point = points; point < points + n_points; point++)
    if (--to_gap == 0)
      {
        point->type = PLB_POINT_GAP;
        point->integer = 0;
        to_gap = gaps.left > 0 ? plb_cursor_varint (&gaps) : UINT64_MAX;
      }
    else if (is_double)
      {
        point->type = PLB_POINT_DOUBLE;
        point->real = plb_cursor_double (&values);
      }
    else
      {
        point->type = PLB_POINT_INT;
        point->integer = value = plb_wrapping_add (value, plb_cursor_signed (&values));
      }
  return !gaps.failed && !values.failed;
}

/* @only: (nullable): the one track that is wanted */
static bool
decode (PlbCursor in, const uint32_t *only, PlbSeriesFunc func, void *user_data)
{
  PlbSeriesView view = { 0 };
  TimeColumn column = { 0 };
  PlbPoint *points = NULL;
  bool ok = true;

  while (ok && in.left > 0)
    {
      view.track = (uint32_t) plb_cursor_varint (&in);

      uint64_t flags = plb_cursor_varint (&in);
      if ((flags & SERIES_SAME_TIMES) == 0)
        column = find_times (&in, (flags & SERIES_HAS_PREVIOUS) != 0);

      PlbCursor gaps = plb_cursor_block (&in);
      PlbCursor values = plb_cursor_block (&in);
      if (only != NULL && view.track != *only)
        continue;

      ok = (column.is_decoded || read_times (&column, &view, &points))
           && read_values (gaps, values, (flags & SERIES_DOUBLE) != 0, points, view.n_points);
      if (ok)
        func (&view, user_data);
      if (only != NULL)
        break;
    }

  free (points);
  return ok && !in.failed;
}

bool
plb_counters_decode (const uint8_t *data, size_t size, PlbSeriesFunc func, void *user_data)
{
  return decode (plb_cursor_over (data, size), NULL, func, user_data);
}

bool
plb_counters_decode_track (const uint8_t *data, size_t size, uint32_t track, PlbSeriesFunc func,
                           void *user_data)
{
  return decode (plb_cursor_over (data, size), &track, func, user_data);
}
