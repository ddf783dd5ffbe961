#include "config.h"

#include "exchange/front/import.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

#include "capture/writer.h"
#include "exchange/csv/csv.h"
#include "exchange/front/input-private.h"
#include "exchange/front/source.h"

#define IMPORT_STREAM 1
#define CSV_NAME "csv"
#define CSV_TITLE "CSV"
/* Of a trace's progress; the rest is for sorting and writing. */
#define READING_SHARE 0.6

typedef struct
{
  const PlbImportOptions *options;
  const char *capture_path;
  GCancellable *cancellable;
  PlbSource *source;
  double fraction;
} Import;

static void
report (Import *self, double fraction)
{
  self->fraction = MAX (self->fraction, fraction);
  if (self->options->progress != NULL)
    self->options->progress (self->fraction, self->options->user_data);
}

static void
report_reading (double fraction, gpointer user_data)
{
  Import *self = user_data;

  report (self, fraction * (self->source->content.importer != NULL ? READING_SHARE : 1));
}

static void
report_writing (double fraction, gpointer user_data)
{
  report (user_data, READING_SHARE + fraction * (1 - READING_SHARE));
}

static void
describe (const PlbSource *source, PlbSink *sink)
{
  const PlbImporter *importer = source->content.importer;
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autofree char *date = g_date_time_format_iso8601 (now);
  PlbCapture *capture = plb_sink_get_capture (sink);

  if (plb_capture_get_note (capture, PLB_NOTE_TARGET_NAME) == NULL)
    plb_sink_note (sink, PLB_NOTE_TARGET_NAME, source->name);
  if (plb_capture_get_note (capture, PLB_NOTE_DATE) == NULL)
    plb_sink_note (sink, PLB_NOTE_DATE, date);
  plb_sink_note (sink, PLB_NOTE_IMPORT_FILE, source->name);
  plb_sink_note (sink, PLB_NOTE_IMPORT_FORMAT, importer != NULL ? importer->name : CSV_NAME);
  plb_sink_log (sink, _ ("Imported %s (%s)."), source->name, plb_import_get_format_title (capture));
}

/* The warnings tell what the file held instead. */
static gboolean
refuse_empty (const PlbImporter *importer, PlbCapture *capture, GError **error)
{
  g_autoptr (GArray) warnings = plb_capture_dup_warnings (capture);
  g_autoptr (GString) message = g_string_new (NULL);

  g_string_printf (message, _ ("It was read as “%s”, but has no events that Plumbline shows."),
                   _ (importer->title));
  for (guint i = 0; i < warnings->len; i++)
    g_string_append_printf (message, " %s", g_array_index (warnings, PlbWarning, i).message);
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, "%s %s", message->str,
               _ ("Check what the tracer was asked to record, and that the whole file was copied."));
  return FALSE;
}

static gboolean
read_trace (Import *self, PlbSink *sink, GError **error)
{
  g_autoptr (PlbBuilder) builder = plb_builder_new (sink, IMPORT_STREAM, PLB_BUILD_WHOLE, self->cancellable);
  const PlbImporter *importer = self->source->content.importer;
  PlbInput *input = self->source->input;
  g_autoptr (GError) refusal = NULL;

  plb_builder_chart_samples (builder);
  importer->read (input, builder, &refusal);
  /* A checksum comes last, and a reader may stop at its format's own end. */
  if (refusal == NULL && (plb_input_is_packed (input) || self->source->archive != NULL))
    plb_input_skip (input, G_MAXUINT64);
  /* A failed read is the cause of whatever the importer made of it. */
  if (!plb_input_check (input, error))
    return FALSE;
  if (refusal != NULL)
    {
      g_propagate_error (error, g_steal_pointer (&refusal));
      return FALSE;
    }
  if (plb_input_is_cut (input) || (self->source->archive != NULL && plb_input_is_cut (self->source->archive)))
    plb_builder_mark_cut (builder, _ ("The compressed file or the archive is cut off or damaged."));

  return plb_builder_finish (builder, report_writing, self, error)
         && (plb_builder_count_events (builder) > 0
             || refuse_empty (importer, plb_sink_get_capture (sink), error));
}

static gboolean
read_csv (Import *self, PlbSink *sink, GError **error)
{
  gboolean is_sink_at_fault = FALSE;

  if (plb_csv_read (self->source->input, sink, self->options->decimal_mark, &is_sink_at_fault, error))
    return TRUE;
  if (self->source->content.is_guess && !is_sink_at_fault && plb_input_check (self->source->input, NULL))
    g_prefix_error (error, "%s ",
                    _ ("It is not a Plumbline capture or a known trace, so it was read as CSV."));
  return FALSE;
}

static gboolean
build (Import *self, GError **error)
{
  PlbSink *sink = plb_sink_new ();
  gboolean ok
      = plb_sink_open (sink, self->capture_path, self->options->overwrite, error)
        && (self->source->content.kind == PLB_CONTENT_CSV ? read_csv : read_trace) (self, sink, error);

  if (ok)
    describe (self->source, sink);
  ok = ok && !g_cancellable_set_error_if_cancelled (self->cancellable, error)
       && plb_sink_close_and_keep (sink, FALSE, error);
  plb_sink_free (sink);
  return ok;
}

/* Whoever opens the copy finds out whether it is whole. */
static gboolean
copy_capture (Import *self, GError **error)
{
  PlbInput *input = self->source->input;
  gsize size = 0;
  const guint8 *data = plb_input_peek (input, PLB_FILE_HEADER_SIZE, &size);
  guint32 version = 0;

  /* A writer begins its file with today's header. */
  plb_file_header_parse (data, size, &version);
  if (version != PLB_FORMAT_VERSION)
    {
      g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                   _ ("It holds a capture from another version of Plumbline, in format %u. Unpack it first."),
                   version);
      return FALSE;
    }

  g_autoptr (PlbWriter) writer = plb_writer_new (self->capture_path, self->options->overwrite, error);
  if (writer == NULL)
    return FALSE;
  for (size = PLB_FILE_HEADER_SIZE; size > 0;)
    {
      plb_input_skip (input, size);
      data = plb_input_peek (input, 1, &size);
      if (!plb_writer_add_bytes (writer, &(PlbBuffer){ .data = (guint8 *) data, .size = size }, error))
        return FALSE;
    }
  return plb_input_check (input, error) && plb_writer_close (writer, error)
         && plb_writer_keep (writer, error);
}

static gboolean
check_not_same (const char *path, const char *capture_path, GError **error)
{
  struct stat input;
  struct stat output;

  if (stat (path, &input) != 0 || stat (capture_path, &output) != 0 || input.st_dev != output.st_dev
      || input.st_ino != output.st_ino)
    return TRUE;

  g_autofree char *name = g_filename_display_name (capture_path);
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
               _ ("%s is the file being imported. Choose another name for the capture."), name);
  return FALSE;
}

static gboolean
is_plain_capture (const PlbSource *source)
{
  return source->content.kind == PLB_CONTENT_CAPTURE && source->archive == NULL
         && !plb_input_is_packed (source->input);
}

gboolean
plb_import_file (const char *path, const char *capture_path, const PlbImportOptions *options,
                 GCancellable *cancellable, GError **error)
{
  g_auto (PlbSource) source = { 0 };
  Import self = { options, capture_path, cancellable, &source };

  if (!plb_source_open (&source, path, cancellable, error))
    return FALSE;
  if (is_plain_capture (&source) && g_file_test (path, G_FILE_TEST_IS_REGULAR))
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                           _ ("It is a capture already. Open it as it is."));
      return FALSE;
    }
  plb_input_watch (source.input, report_reading, &self);
  return check_not_same (source.path, capture_path, error)
         && (source.content.kind == PLB_CONTENT_CAPTURE ? copy_capture (&self, error) : build (&self, error));
}

static gboolean
is_foreign (const char *path, GCancellable *cancellable)
{
  /* A pipe can be read only once. */
  g_autoptr (PlbInput) input
      = g_file_test (path, G_FILE_TEST_IS_REGULAR) ? plb_input_open (path, cancellable, NULL) : NULL;
  if (input == NULL)
    return FALSE;

  PlbContentKind kind = plb_recognise (input, path).kind;
  if (plb_input_is_packed (input) || kind == PLB_CONTENT_CAPTURE)
    return plb_input_is_packed (input);
  if (kind != PLB_CONTENT_UNKNOWN)
    return TRUE;

  /* It may be a capture whose header is damaged. */
  g_autoptr (PlbCapture) capture = plb_capture_open (path, PLB_OPEN_OUTLINE, NULL, NULL, cancellable, NULL);
  return capture == NULL && !g_str_has_suffix (path, PLB_CAPTURE_SUFFIX);
}

char *
plb_import_locate (const char *path, gboolean *out_is_foreign, GCancellable *cancellable, GError **error)
{
  g_auto (PlbSource) source = { 0 };

  if (!g_file_test (path, G_FILE_TEST_IS_DIR))
    {
      *out_is_foreign = is_foreign (path, cancellable);
      return g_strdup (path);
    }
  if (!plb_source_open (&source, path, cancellable, error))
    return NULL;
  *out_is_foreign = !is_plain_capture (&source);
  return g_steal_pointer (&source.path);
}

static gboolean
drop_suffix (char *name, const char *suffix)
{
  gsize length = strlen (name);
  gboolean has_it
      = length > strlen (suffix) && g_ascii_strcasecmp (name + length - strlen (suffix), suffix) == 0;

  if (has_it)
    name[length - strlen (suffix)] = '\0';
  return has_it;
}

char *
plb_import_suggest_name (const char *path)
{
  static const char *const wrappers[] = { ".gz", ".xz", ".zst", ".zip", ".tgz", ".tar" };
  g_autofree char *whole = g_canonicalize_filename (path, NULL);
  g_autofree char *name = g_path_get_basename (whole);

  for (guint i = 0; i < G_N_ELEMENTS (wrappers); i++)
    drop_suffix (name, wrappers[i]);

  char *dot = strrchr (name, '.');
  if (!drop_suffix (name, ".perf.data") && dot != NULL && dot != name && !g_ascii_isdigit (dot[1]))
    *dot = '\0';
  return g_strconcat (g_str_equal (name, "/") ? "capture" : name, PLB_CAPTURE_SUFFIX, NULL);
}

const char *
plb_import_get_format_title (PlbCapture *capture)
{
  const char *name = plb_capture_get_note (capture, PLB_NOTE_IMPORT_FORMAT);
  const PlbImporter *importer = plb_importer_find (name);

  return importer != NULL ? _ (importer->title) : g_strcmp0 (name, CSV_NAME) == 0 ? CSV_TITLE : name;
}
