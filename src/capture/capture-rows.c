/* Whole log lines and slices, read back from their chunks. */
#include "capture/capture-private.h"

typedef struct
{
  PlbCapture *capture;
  gint64 zero_ns;
  guint64 first;
  guint64 end;
  guint64 number; /* of the row being decoded */
  guint32 stream; /* of its chunk */
  GArray *rows;

  const PlbEventPlace *next_place;
  const PlbEventPlace *places_end;
  PlbSliceFunc func;
  gpointer user_data;
} Reading;

static GArray *
find_chunks (Reading *self, PlbChunkType type)
{
  PLB_CAPTURE_LOCK (self->capture);

  self->zero_ns = self->capture->zero_ns;
  return plb_shelf_find (plb_capture_get_shelf (self->capture, type), self->first, self->end);
}

/* Returns: (transfer full) (nullable) */
static GBytes *
fetch_chunk (Reading *self, const PlbShelved *chunk, PlbChunkType type)
{
  PLB_CAPTURE_LOCK (self->capture);

  self->number = chunk->first_row;
  self->stream = chunk->stream;
  return plb_store_read (self->capture->store, chunk->ref, type);
}

static gboolean
is_wanted (Reading *self)
{
  guint64 number = self->number++;

  return number >= self->first && number < self->end;
}

static void
take_line (const PlbLogLine *line, void *user_data)
{
  Reading *self = user_data;
  PlbLogLine copy = *line;

  if (!is_wanted (self) || self->number - 1 != self->first + self->rows->len)
    return;
  copy.track = 0;
  copy.time_ns = plb_clamp_time (line->time_ns) - self->zero_ns;
  copy.tag = g_utf8_make_valid (line->tag, -1);
  copy.text = g_utf8_make_valid (line->text, -1);
  g_array_append_val (self->rows, copy);
}

static void
take_slice (const PlbSlice *slice, void *user_data)
{
  Reading *self = user_data;
  PlbSlice copy = *slice;

  copy.time_ns = plb_clamp_time (slice->time_ns) - self->zero_ns;
  if (is_wanted (self))
    self->func (&copy, self->user_data);
}

static PlbStack
copy_stack (PlbStack stack)
{
  return (PlbStack){ g_memdup2 (stack.frames, stack.depth * sizeof *stack.frames), stack.depth };
}

/* Returns: FALSE if no chunk holds the rows, or one is damaged */
static gboolean
read_rows (Reading *self, PlbChunkType type)
{
  g_autoptr (GArray) chunks = find_chunks (self, type);
  gboolean ok = chunks->len > 0;

  for (guint i = 0; i < chunks->len; i++)
    {
      g_autoptr (GBytes) payload = fetch_chunk (self, &g_array_index (chunks, PlbShelved, i), type);
      gsize size = 0;
      const guint8 *data = payload != NULL ? g_bytes_get_data (payload, &size) : NULL;

      if (data == NULL)
        ok = FALSE;
      else if (type == PLB_CHUNK_LOGS)
        plb_logs_decode (data, size, take_line, self);
      else
        plb_slices_decode (data, size, take_slice, self);
    }
  return ok;
}

static GArray *
make_rows (guint row_size, GDestroyNotify clear)
{
  GArray *rows = g_array_new (FALSE, FALSE, row_size);

  g_array_set_clear_func (rows, clear);
  return rows;
}

static void
clear_line (gpointer data)
{
  g_free ((char *) ((PlbLogLine *) data)->tag);
  g_free ((char *) ((PlbLogLine *) data)->text);
}

GArray *
plb_capture_dup_lines (PlbCapture *self, guint64 first, guint64 n_lines)
{
  Reading reading = { self, .first = first, .end = first + MIN (n_lines, G_MAXUINT64 - first),
                      .rows = make_rows (sizeof (PlbLogLine), clear_line) };

  read_rows (&reading, PLB_CHUNK_LOGS);
  return reading.rows;
}

GArray *
plb_capture_dup_log (PlbCapture *self, guint64 first)
{
  return plb_capture_dup_lines (self, first, G_MAXUINT64);
}

static int
compare_numbers (gconstpointer a, gconstpointer b)
{
  return PLB_COMPARE (((const PlbEventPlace *) a)->number, ((const PlbEventPlace *) b)->number);
}

static int
compare_places (gconstpointer a, gconstpointer b)
{
  int order = PLB_COMPARE (((const PlbEventPlace *) a)->start_ns, ((const PlbEventPlace *) b)->start_ns);

  return order != 0 ? order : compare_numbers (a, b);
}

/* Lines are kept even when damage took their track's definition. */
static GPtrArray *
dup_tracks_with_lines (PlbCapture *self)
{
  PLB_CAPTURE_LOCK (self);
  GPtrArray *tracks = g_ptr_array_new ();
  GHashTableIter iter;
  PlbTrackState *state;

  g_hash_table_iter_init (&iter, self->track_states);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &state))
    if (state->has_lines)
      g_ptr_array_add (tracks, state);
  return tracks;
}

GArray *
plb_capture_find_lines (PlbCapture *self, gint64 from_ns, gint64 to_ns)
{
  g_autoptr (GPtrArray) tracks = dup_tracks_with_lines (self);
  g_autoptr (GArray) places = g_array_new (FALSE, FALSE, sizeof (PlbEventPlace));

  for (guint i = 0; i < tracks->len; i++)
    plb_capture_find_events (self, tracks->pdata[i], from_ns, to_ns, places);
  g_array_sort (places, compare_places);

  GArray *numbers = g_array_sized_new (FALSE, FALSE, sizeof (guint64), places->len);
  for (guint i = 0; i < places->len; i++)
    g_array_append_vals (numbers, &(guint64){ g_array_index (places, PlbEventPlace, i).number }, 1);
  return numbers;
}

gboolean
plb_capture_visit_slice (PlbCapture *self, guint64 number, PlbSliceFunc func, gpointer user_data)
{
  Reading reading = { self, .first = number, .end = number + 1, .func = func, .user_data = user_data };

  return read_rows (&reading, PLB_CHUNK_SLICES);
}

typedef struct
{
  Reading reading;
  PlbNumberedSliceFunc func;
  gpointer user_data;
} Numbering;

static void
number_slice (const PlbSlice *slice, void *user_data)
{
  const Numbering *self = user_data;

  self->func (self->reading.number - 1, (guint64) self->reading.stream << 32 | slice->track, slice,
              self->user_data);
}

void
plb_capture_visit_slices (PlbCapture *self, guint64 first, guint64 end, PlbNumberedSliceFunc func,
                          gpointer user_data)
{
  Numbering numbering = { { self, .first = first, .end = end, .func = number_slice, .user_data = &numbering },
                          func,
                          user_data };

  read_rows (&numbering.reading, PLB_CHUNK_SLICES);
}

static void
clear_slice (gpointer data)
{
  PlbSlice *slice = data;

  for (size_t i = 0; i < slice->n_arguments; i++)
    {
      g_free ((char *) slice->arguments[i].name);
      if (slice->arguments[i].type == PLB_ARGUMENT_STRING)
        g_free ((char *) slice->arguments[i].string);
    }
  g_free ((char *) slice->name);
  g_free ((PlbArgument *) slice->arguments);
  g_free ((guint64 *) slice->flows);
  g_free ((guint64 *) slice->stack.frames);
}

static void
copy_slice (const PlbSlice *slice, void *user_data)
{
  Reading *self = user_data;

  while (self->next_place < self->places_end && self->next_place->number < self->number - 1)
    self->next_place++;
  if (self->next_place == self->places_end || self->next_place->number != self->number - 1)
    return;

  PlbArgument *arguments = g_memdup2 (slice->arguments, slice->n_arguments * sizeof *arguments);
  for (size_t i = 0; i < slice->n_arguments; i++)
    {
      arguments[i].name = g_utf8_make_valid (arguments[i].name, -1);
      if (arguments[i].type == PLB_ARGUMENT_STRING)
        arguments[i].string = g_utf8_make_valid (arguments[i].string, -1);
    }

  PlbSlice copy = *slice;
  copy.phase = self->next_place->is_open ? PLB_SLICE_BEGIN : PLB_SLICE_WHOLE;
  copy.duration_ns = self->next_place->end_ns - self->next_place->start_ns;
  copy.name = g_utf8_make_valid (slice->name, -1);
  copy.arguments = arguments;
  copy.flows = g_memdup2 (slice->flows, slice->n_flows * sizeof *slice->flows);
  copy.stack = copy_stack (slice->stack);
  g_array_append_val (self->rows, copy);
}

static int
compare_slices (gconstpointer a, gconstpointer b)
{
  return PLB_COMPARE (((const PlbSlice *) a)->time_ns, ((const PlbSlice *) b)->time_ns);
}

GArray *
plb_capture_dup_slices (PlbCapture *self, const PlbTrack *track)
{
  g_autoptr (GArray) places = g_array_new (FALSE, FALSE, sizeof (PlbEventPlace));
  Reading reading = { self, .rows = make_rows (sizeof (PlbSlice), clear_slice), .func = copy_slice,
                      .user_data = &reading };

  if (track->kind == PLB_TRACK_SLICES)
    plb_capture_find_events (self, track, G_MININT64, G_MAXINT64, places);
  if (places->len == 0)
    return reading.rows;

  g_array_sort (places, compare_numbers);
  reading.next_place = (const PlbEventPlace *) places->data;
  reading.places_end = reading.next_place + places->len;
  reading.first = reading.next_place->number;
  reading.end = reading.places_end[-1].number + 1;
  read_rows (&reading, PLB_CHUNK_SLICES);
  g_array_sort (reading.rows, compare_slices);
  return reading.rows;
}
