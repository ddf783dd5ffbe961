/* A lane's slices must nest, so one that overlaps another is written as an asynchronous pair. */
#include "analysis/profile.h"
#include "exchange/builder/sorter.h"
#include "exchange/chrome/export-private.h"

#define SORTER_SIZE (16u << 20)
#define MAX_DEPTH 4096
/* A longer flow is drawn in pieces. */
#define MAX_STEPS 65536
#define HEX_SIZE 20

typedef struct
{
  gint64 time_ns;
  PlbChromePlace place;
} Step;

typedef struct
{
  PlbChromeExport *export;
  const PlbTrack *track;
  PlbChromePlace place;
  GArray *ends; /* of the slices around the next */
  guint64 last_id;
  PlbFrameNames *names;

  PlbSorter *sorter; /* Steps, by flow */
  PlbBuffer record;
  GArray *steps;
  gint64 flow;
} Slices;

static void
put_hex (GString *out, const char *key, guint64 value)
{
  char text[HEX_SIZE];

  g_snprintf (text, sizeof text, "0x%" G_GINT64_MODIFIER "x", value);
  plb_json_put_text (out, key, text);
}

static const char *
find_category (const Slices *self, const PlbSlice *slice)
{
  for (gsize i = 0; i < slice->n_arguments; i++)
    if (slice->arguments[i].type == PLB_ARGUMENT_STRING && g_str_equal (slice->arguments[i].name, "category"))
      return slice->arguments[i].string;
  return self->track->counter;
}

static gboolean
nests (Slices *self, const PlbSlice *slice)
{
  GArray *ends = self->ends;
  gint64 end_ns = slice->time_ns + slice->duration_ns;

  while (ends->len > 0 && g_array_index (ends, gint64, ends->len - 1) <= slice->time_ns)
    g_array_set_size (ends, ends->len - 1);
  if (slice->duration_ns == 0)
    return TRUE;
  if (ends->len >= MAX_DEPTH || (ends->len > 0 && g_array_index (ends, gint64, ends->len - 1) < end_ns))
    return FALSE;
  g_array_append_val (ends, end_ns);
  return TRUE;
}

static void
begin_async (Slices *self, const char *phase, const PlbSlice *slice, gint64 time_ns)
{
  plb_chrome_begin_event (self->export, phase, find_category (self, slice), slice->name, self->place,
                          time_ns);
  put_hex (self->export->out, "id", self->last_id);
}

/* Viewers get the functions. Ours is [file, line, image] for each of those, or null where it was cut off. */
static void
put_stack (GString *out, const GPtrArray *stack, gboolean is_own)
{
  plb_json_open (out, "stack", '[');
  for (guint i = 0; i < stack->len; i++)
    {
      const PlbWalkFrame *frame = stack->pdata[i];

      if (!is_own)
        plb_json_put_text (out, NULL, frame->function);
      else if (frame->place.image == NULL && g_str_equal (frame->function, PLB_CUT_OFF_FUNCTION))
        plb_json_put (out, NULL, "null");
      else
        {
          plb_json_open (out, NULL, '[');
          plb_json_put_text (out, NULL, frame->file);
          plb_json_put_integer (out, NULL, frame->line);
          plb_json_put_text (out, NULL, frame->place.image != NULL ? frame->place.image->path : "");
          g_string_append_c (out, ']');
        }
    }
  g_string_append_c (out, ']');
}

static void
put_own (Slices *self, const PlbSlice *slice, gboolean is_async)
{
  GString *out = self->export->out;
  const GPtrArray *stack
      = slice->stack.depth > 0 ? plb_frame_names_of_slice (self->names, self->track, slice) : NULL;

  if (stack != NULL)
    put_stack (out, stack, FALSE);
  plb_chrome_begin_own (self->export, self->track);
  if (stack != NULL)
    put_stack (out, stack, TRUE);
  if (is_async)
    plb_json_put_microseconds (out, "dur", slice->duration_ns);
  if (slice->phase == PLB_SLICE_BEGIN)
    plb_json_put (out, "open", "true");
  plb_chrome_put_non_finite (out, slice);
  if (slice->n_flows == 0)
    return;
  plb_json_open (out, "flows", '[');
  for (gsize i = 0; i < slice->n_flows; i++)
    put_hex (out, NULL, slice->flows[i]);
  g_string_append_c (out, ']');
}

/* Viewers bind a flow only to a slice that has a length and is in a lane. */
static void
add_steps (Slices *self, const PlbSlice *slice)
{
  for (gsize i = 0; i < slice->n_flows && self->export->error == NULL; i++)
    {
      plb_buffer_reset (&self->record);
      plb_buffer_put (&self->record, &(Step){ slice->time_ns, self->place }, sizeof (Step));
      plb_sorter_add (self->sorter, MIN ((gint64) slice->flows[i], G_MAXINT64 - 1), &self->record,
                      &self->export->error);
    }
}

static gboolean
write_slice (const PlbSlice *slice, gpointer user_data)
{
  Slices *self = user_data;
  PlbChromeExport *export = self->export;
  gboolean is_async = !nests (self, slice);

  self->last_id += is_async;
  if (is_async)
    begin_async (self, "b", slice, slice->time_ns);
  else
    plb_chrome_begin_event (export, slice->duration_ns > 0 ? "X" : "I", find_category (self, slice),
                            slice->name, self->place, slice->time_ns);
  if (slice->duration_ns == 0)
    plb_json_put_text (export->out, "s", "t");
  else if (!is_async)
    {
      plb_json_put_microseconds (export->out, "dur", slice->duration_ns);
      add_steps (self, slice);
    }
  plb_chrome_put_arguments (export->out, slice);
  put_own (self, slice, is_async);

  if (is_async && plb_chrome_end_event (export))
    {
      begin_async (self, "e", slice, slice->time_ns + slice->duration_ns);
      plb_json_put (export->out, "args", "{}");
      plb_chrome_begin_own (export, NULL);
    }
  export->n_done++;
  return plb_chrome_end_event (export);
}

static int
compare_steps (gconstpointer a, gconstpointer b)
{
  return PLB_COMPARE (((const Step *) a)->time_ns, ((const Step *) b)->time_ns);
}

static void
write_flow (Slices *self)
{
  PlbChromeExport *export = self->export;

  g_array_sort (self->steps, compare_steps);
  self->last_id++;
  for (guint i = 0; i < self->steps->len && self->steps->len > 1; i++)
    {
      const Step *step = &g_array_index (self->steps, Step, i);
      const char *phase = i == 0 ? "s" : i + 1 < self->steps->len ? "t" : "f";

      plb_chrome_begin_event (export, phase, "flow", "flow", step->place, step->time_ns);
      plb_json_put_integer (export->out, "id", (gint64) self->last_id);
      if (*phase == 'f')
        plb_json_put_text (export->out, "bp", "e");
      plb_json_put (export->out, "args", "{}");
      plb_chrome_begin_own (export, NULL);
      plb_chrome_end_event (export);
    }
  g_array_set_size (self->steps, 0);
}

static gboolean
take_step (gint64 flow, PlbCursor record, gpointer user_data)
{
  Slices *self = user_data;

  if (flow != self->flow || self->steps->len == MAX_STEPS)
    write_flow (self);
  self->flow = flow;
  g_array_append_vals (self->steps, record.at, 1);
  return self->export->error == NULL;
}

void
plb_chrome_write_slices (PlbChromeExport *export)
{
  g_autoptr (PlbSliceWalk) walk
      = plb_slice_walk_new (export->capture, export->range, export->request->cancellable, &export->error);
  g_autoptr (GArray) ends = g_array_new (FALSE, FALSE, sizeof (gint64));
  g_autoptr (GArray) steps = g_array_new (FALSE, FALSE, sizeof (Step));
  g_autoptr (PlbSorter) sorter = plb_sorter_new (SORTER_SIZE);
  g_autoptr (GError) error = NULL;
  g_autoptr (PlbFrameNames) names = plb_frame_names_new (export->capture);
  Slices self = { export, .ends = ends, .names = names, .sorter = sorter, .steps = steps };

  for (guint i = 0; i < export->tracks->len && export->error == NULL; i++)
    {
      self.track = export->tracks->pdata[i];
      if (self.track->kind != PLB_TRACK_SLICES || plb_slice_walk_count (walk, self.track) == 0)
        continue;
      self.place = plb_chrome_place_track (export, self.track);
      g_array_set_size (ends, 0);
      plb_walk_slices (walk, self.track, write_slice, &self, &error);
      plb_chrome_keep_error (export, &error);
    }
  if (export->error == NULL && plb_sorter_drain (sorter, G_MAXINT64, take_step, &self, &error))
    write_flow (&self);
  plb_chrome_keep_error (export, &error);
  plb_buffer_clear (&self.record);
}
