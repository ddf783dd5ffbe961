#include "imported.h"

#include <math.h>

#include "exchange/walk/walk.h"

Imported
imported_begin (void)
{
  PlbSink *sink = plb_sink_new ();

  return (Imported){ sink, plb_sink_get_capture (sink), plb_builder_new (sink, 1, PLB_BUILD_WHOLE, NULL) };
}

void
imported_finish (Imported *self)
{
  g_autoptr (GError) error = NULL;

  plb_builder_finish (self->builder, NULL, NULL, &error);
  g_assert_no_error (error);
  g_assert_true (plb_sink_close (self->sink, FALSE, NULL));
}

Imported
imported_from (const PlbImporter *importer, gconstpointer data, gsize size)
{
  Imported self = imported_begin ();
  g_autoptr (GInputStream) stream = g_memory_input_stream_new_from_data (data, (gssize) size, NULL);
  g_autoptr (PlbInput) input = plb_input_new (stream, NULL);
  gboolean is_read = importer->read (input, self.builder, &self.error);

  g_assert_true (is_read == (self.error == NULL));
  if (is_read)
    imported_finish (&self);
  return self;
}

void
imported_clear (Imported *self)
{
  g_clear_error (&self->error);
  g_clear_pointer (&self->builder, plb_builder_free);
  g_clear_pointer (&self->sink, plb_sink_free);
}

static const PlbTrack *
find_track (const Imported *self, const char *id)
{
  const PlbTrack *track = plb_capture_find_track (self->capture, id);

  if (track == NULL)
    g_error ("there is no track %s", id);
  return track;
}

static void
describe_argument (GString *text, const PlbArgument *argument)
{
  if (argument->type == PLB_ARGUMENT_STRING)
    g_string_append_printf (text, "{%s=%s}", argument->name, argument->string);
  else if (argument->type == PLB_ARGUMENT_INT)
    g_string_append_printf (text, "{%s=%" G_GINT64_FORMAT "}", argument->name, argument->integer);
  else
    g_string_append_printf (text, "{%s=%g}", argument->name, argument->real);
}

char *
imported_describe_slices (const Imported *self, const char *track)
{
  g_autoptr (GArray) slices = plb_capture_dup_slices (self->capture, find_track (self, track));
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < slices->len; i++)
    {
      const PlbSlice *slice = &g_array_index (slices, PlbSlice, i);

      g_string_append_printf (text, "%s%s@%" G_GINT64_FORMAT "+%" G_GINT64_FORMAT "%s", i > 0 ? " " : "",
                              slice->name, slice->time_ns, slice->duration_ns,
                              slice->phase == PLB_SLICE_BEGIN ? "..." : "");
      for (gsize k = 0; k < slice->n_arguments; k++)
        describe_argument (text, &slice->arguments[k]);
    }
  return g_string_free (text, FALSE);
}

void
imported_describe_stack (PlbCapture *capture, const PlbTrack *track, const PlbSlice *slice, GString *text)
{
  g_autoptr (PlbFrameNames) names = slice->stack.depth > 0 ? plb_frame_names_new (capture) : NULL;
  const GPtrArray *stack = names != NULL ? plb_frame_names_of_slice (names, track, slice) : NULL;

  for (guint i = 0; stack != NULL && i < stack->len; i++)
    {
      const PlbWalkFrame *frame = stack->pdata[i];

      g_string_append_printf (text, " <%s(%s:%u)", frame->function, frame->file, frame->line);
    }
}

char *
imported_describe_points (const Imported *self, const char *track)
{
  GString *text = g_string_new (NULL);
  PlbCounterPoint point = { -1 };

  while (plb_capture_read_points (self->capture, find_track (self, track), point.time_ns + 1, 1, &point) > 0)
    g_string_append_printf (text, "%s%" G_GINT64_FORMAT "=%.15g", text->len > 0 ? " " : "", point.time_ns,
                            isnan (point.value) ? NAN : point.value);
  return g_string_free (text, FALSE);
}

const char *
imported_find_warning (const Imported *self, const char *code)
{
  g_autoptr (GArray) warnings = plb_capture_dup_warnings (self->capture);

  for (guint i = 0; i < warnings->len; i++)
    if (g_str_equal (g_array_index (warnings, PlbWarning, i).code, code))
      return g_array_index (warnings, PlbWarning, i).message;
  return NULL;
}

guint64
imported_count_skipped (const Imported *self, const char *what)
{
  g_autoptr (GArray) journal = plb_capture_dup_journal (self->capture);
  g_autofree char *prefix = g_strconcat ("Left out: ", what, NULL);
  guint64 total = 0;

  for (guint i = 0; i < journal->len; i++)
    {
      const char *text = g_array_index (journal, PlbJournalLine, i).text;

      if (g_str_has_prefix (text, prefix))
        total += g_ascii_strtoull (strrchr (text, '(') + 1, NULL, 10);
    }
  return total;
}

static void
damage (GByteArray *bytes, GRand *rand)
{
  guint at = (guint) g_rand_int_range (rand, 0, (gint32) bytes->len);
  guint from = (guint) g_rand_int_range (rand, 0, (gint32) bytes->len);
  guint length = (guint) g_rand_int_range (rand, 1, 17);

  length = MIN (length, bytes->len - MAX (at, from));
  switch (g_rand_int_range (rand, 0, 6))
    {
    case 0:
      g_byte_array_set_size (bytes, at);
      break;
    case 1:
      g_byte_array_remove_range (bytes, at, length);
      break;
    case 2:
      memmove (bytes->data + at, bytes->data + from, length);
      break;
    case 3:
      memset (bytes->data + at, g_rand_boolean (rand) ? 0xff : 0, length);
      break;
    default:
      bytes->data[at] ^= 1 << g_rand_int_range (rand, 0, 8);
    }
}

void
imported_try_damage (const PlbImporter *importer, gconstpointer data, gsize size, guint rounds)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (5);

  for (guint round = 0; round < rounds; round++)
    {
      g_autoptr (GByteArray) bytes = g_byte_array_append (g_byte_array_new (), data, (guint) size);

      for (guint i = 0; i <= round % 3 && bytes->len > 0; i++)
        damage (bytes, rand);
      importer->recognises (bytes->data, MIN (bytes->len, PLB_SNIFF_SIZE));

      g_auto (Imported) imported = imported_from (importer, bytes->data, bytes->len);
      if (imported.error != NULL)
        g_assert_cmpstr (imported.error->message, !=, "");
      else
        g_assert_null (imported_find_warning (&imported, "capture-damaged"));
    }
}
