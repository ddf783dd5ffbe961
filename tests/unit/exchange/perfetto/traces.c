#include "traces.h"

#include <zstd.h>

#include "exchange/walk/walk.h"
#include "unit/exchange/perfetto/wire-writer.h"

static void
compress (PlbBuffer *block, char codec)
{
  gsize size = block->size + block->size / 8 + 1024;
  g_autofree guint8 *packed = g_malloc (size);
  g_autoptr (GZlibCompressor) zlib = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_ZLIB, 1);
  gsize n_read;

  if (codec == 's')
    size = ZSTD_compress (packed, size, block->data, block->size, 1);
  else
    g_converter_convert (G_CONVERTER (zlib), block->data, block->size, packed, size, G_CONVERTER_INPUT_AT_END,
                         &n_read, &size, NULL);
  plb_buffer_reset (block);
  plb_buffer_put (block, packed, size);
}

static char *
encode_value (PlbBuffer *out, guint number, char *at)
{
  if (at[1] == '\'')
    {
      char *end = strchr (at + 2, '\'');
      g_autofree char *text = g_strndup (at + 2, (gsize) (end - at - 2));

      plb_wire_put_text (out, number, text);
      return end + 1;
    }

  char *end;
  guint64 value = g_ascii_strtoull (at + 1, &end, 0);

  if (*at == ':' && *end != '.')
    {
      plb_wire_put_number (out, number, (gint64) value);
      return end;
    }
  plb_buffer_put_varint (out, number << 3 | 1);
  if (*at == '=')
    plb_store_le (plb_buffer_grow (out, 8), value, 8);
  else
    plb_buffer_put_double (out, g_ascii_strtod (at + 1, &end));
  return end;
}

static char *
encode (PlbBuffer *out, char *at)
{
  while (*(at += strspn (at, " ")) != '\0' && *at != '}')
    {
      guint number = (guint) g_ascii_strtoull (at, &at, 10);
      char codec = *at;
      PlbBuffer block = { 0 };

      if (*at == ':' || *at == '=')
        {
          at = encode_value (out, number, at);
          continue;
        }
      at = encode (&block, strchr (at, '{') + 1) + 1;
      if (codec != '{')
        compress (&block, codec);
      plb_wire_move_block (out, number, &block);
      plb_buffer_clear (&block);
    }
  return at;
}

GByteArray *
trace_encode (const char *text)
{
  PlbBuffer out = { 0 };

  g_assert_cmpint (*encode (&out, (char *) text), ==, '\0');

  GByteArray *bytes = g_byte_array_append (g_byte_array_new (), out.data, (guint) out.size);
  plb_buffer_clear (&out);
  return bytes;
}

Imported
trace_import (const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  g_autoptr (GByteArray) bytes = trace_encode (text);
  g_assert_true (plb_perfetto_importer.recognises (bytes->data, MIN (bytes->len, PLB_SNIFF_SIZE)));

  Imported imported = imported_from (&plb_perfetto_importer, bytes->data, bytes->len);
  g_assert_no_error (imported.error);
  return imported;
}

typedef struct
{
  PlbCapture *capture;
  gint64 zero_ns;
  GPtrArray *lines;
} Listing;

static int
compare_lines (gconstpointer a, gconstpointer b)
{
  const char *first = *(char *const *) a;
  const char *second = *(char *const *) b;
  int order = PLB_COMPARE (g_ascii_strtoll (first, NULL, 10), g_ascii_strtoll (second, NULL, 10));

  return order != 0 ? order : strcmp (first, second);
}

static char *
join (GPtrArray *lines)
{
  g_ptr_array_sort (lines, compare_lines);
  g_ptr_array_add (lines, NULL);
  return g_strjoinv ("\n", (char **) lines->pdata);
}

static gboolean
list_sample (const PlbWalkSample *sample, gpointer user_data)
{
  Listing *listing = user_data;
  GString *line = g_string_new (NULL);
  PlbOwner owner = { 0 };

  plb_capture_get_owner (listing->capture, sample->owner, &owner);
  g_string_printf (line, "%" G_GINT64_FORMAT " %d/%d %s*%" G_GUINT64_FORMAT " ",
                   sample->time_ns - listing->zero_ns, owner.tid, sample->core, sample->event,
                   sample->weight);
  for (guint i = 0; i < sample->n_frames; i++)
    {
      const PlbWalkFrame *frame = sample->frames[i];
      const PlbImage *image = frame->place.image;

      g_string_append_printf (line, "%s%s", i == 0 ? "" : frame->is_inlined ? "+" : ";", frame->function);
      if (frame->line != 0)
        g_string_append_printf (line, "(%s:%u)", frame->file, frame->line);
      if (image != NULL)
        g_string_append_printf (line, "@%s", image->path);
      if (image != NULL && !g_str_equal (image->build_id, PLB_BUILD_ID_NAMES_ONLY))
        g_string_append_printf (line, "#%s:%x", image->build_id, (guint) frame->place.offset);
    }
  g_ptr_array_add (listing->lines, g_string_free (line, FALSE));
  return TRUE;
}

char *
trace_describe_samples (PlbCapture *capture, PlbRange range)
{
  g_autoptr (GPtrArray) lines = g_ptr_array_new_with_free_func (g_free);

  g_assert_true (plb_walk_samples (capture, range, NULL, list_sample,
                                   &(Listing){ capture, MAX (range.start_ns, 0), lines }, NULL, NULL));
  return join (lines);
}

static gboolean
list_line (const PlbTrack *track, const PlbLogLine *line, gpointer user_data)
{
  Listing *listing = user_data;

  g_ptr_array_add (listing->lines,
                   g_strdup_printf ("%" G_GINT64_FORMAT " %s %d %d/%d %s: %s%s",
                                    line->time_ns - listing->zero_ns, track->id, line->level, line->pid,
                                    line->tid, line->tag, line->text, line->continues ? "…" : ""));
  return TRUE;
}

char *
trace_describe_log (PlbCapture *capture, PlbRange range)
{
  g_autoptr (GPtrArray) lines = g_ptr_array_new_with_free_func (g_free);

  g_assert_true (plb_walk_log (capture, range, list_line,
                               &(Listing){ capture, MAX (range.start_ns, 0), lines }, NULL, NULL));
  return join (lines);
}
