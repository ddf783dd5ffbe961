#include "config.h"

#include "exchange/export.h"

#include <glib/gi18n.h>

#include "exchange/csv/csv.h"
#include "exchange/output.h"
#include "exchange/walk/excerpt.h"

#define GZIP_SUFFIX ".gz"
/* Twice as quick as the default, for a file a tenth larger. */
#define GZIP_LEVEL 3
#define GZIP_BUFFER_SIZE (64u << 10)
#define EVERYTHING (PLB_HOLDS_COUNTERS | PLB_HOLDS_EVENTS | PLB_HOLDS_SAMPLES)

static gboolean
write_csv (const PlbExport *export, GError **error)
{
  return plb_csv_export (export->capture, export->range, export->stream, export->progress, export->user_data,
                         export->cancellable, error);
}

const PlbExporter plb_exporters[PLB_N_EXPORT_FORMATS] = {
  { PLB_EXPORT_PERFETTO,
    "perfetto",
    N_ ("Perfetto Trace"),
    N_ ("Every kind of data, for ui.perfetto.dev"),
    { ".pftrace", ".perfetto-trace" },
    EVERYTHING,
    TRUE,
    plb_perfetto_export },
  { PLB_EXPORT_JSON,
    "json",
    N_ ("Chrome JSON"),
    N_ ("Trace events, for most trace viewers"),
    { ".json" },
    EVERYTHING,
    FALSE,
    plb_chrome_json_export },
  { PLB_EXPORT_CSV,
    "csv",
    N_ ("CSV"),
    N_ ("Every point of every counter"),
    { ".csv" },
    PLB_HOLDS_COUNTERS,
    FALSE,
    write_csv },
  { PLB_EXPORT_FOLDED,
    "folded",
    N_ ("Folded Stacks"),
    N_ ("Stack samples, for flame graph tools"),
    { ".folded" },
    PLB_HOLDS_SAMPLES,
    FALSE,
    plb_folded_export },
  { PLB_EXPORT_PPROF,
    "pprof",
    N_ ("pprof"),
    N_ ("Stack samples with their lines and threads"),
    { ".pb.gz", ".pprof" },
    PLB_HOLDS_SAMPLES,
    TRUE,
    plb_pprof_export },
  { PLB_EXPORT_PNG,
    "png",
    N_ ("PNG"),
    N_ ("A picture of the tracks as they are arranged"),
    { ".png" },
    0,
    TRUE },
  { PLB_EXPORT_SVG, "svg", N_ ("SVG"), N_ ("The same picture, at any size"), { ".svg" }, 0, FALSE },
  { PLB_EXPORT_CAPTURE,
    "plumb",
    N_ ("Capture"),
    N_ ("Everything, to open in Plumbline"),
    { PLB_CAPTURE_SUFFIX },
    0,
    TRUE,
    plb_excerpt_export },
};

const PlbExporter *
plb_exporter_find (const char *name)
{
  for (guint i = 0; i < PLB_N_EXPORT_FORMATS; i++)
    if (g_str_equal (plb_exporters[i].name, name))
      return &plb_exporters[i];
  return NULL;
}

/* Returns: whether the first @length bytes of @path end so; @length then leaves that out */
static gboolean
cut_suffix (const char *path, gsize *length, const char *suffix)
{
  gsize size = strlen (suffix);
  gboolean has_it = *length >= size && g_ascii_strncasecmp (path + *length - size, suffix, size) == 0;

  *length -= has_it ? size : 0;
  return has_it;
}

static const PlbExporter *
split_path (const char *path, gsize *out_stem_length)
{
  *out_stem_length = strlen (path);
  for (guint round = 0; round == 0 || (round == 1 && cut_suffix (path, out_stem_length, GZIP_SUFFIX));
       round++)
    for (guint i = 0; i < PLB_N_EXPORT_FORMATS; i++)
      for (const char *const *suffix = plb_exporters[i].suffixes; *suffix != NULL; suffix++)
        if (cut_suffix (path, out_stem_length, *suffix))
          return &plb_exporters[i];
  *out_stem_length = strlen (path);
  return NULL;
}

const PlbExporter *
plb_exporter_find_for_path (const char *path)
{
  return split_path (path, &(gsize){ 0 });
}

char *
plb_export_dup_stem (const char *path)
{
  gsize length = 0;

  split_path (path, &length);
  return g_strndup (path, length);
}

PlbHolds
plb_export_survey (PlbCapture *capture, PlbRange range)
{
  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (capture);
  PlbHolds holds = plb_capture_get_info (capture).samples > 0 ? PLB_HOLDS_SAMPLES : 0;

  for (guint i = 0; i < tracks->len; i++)
    {
      const PlbTrack *track = tracks->pdata[i];
      PlbRange span = plb_capture_get_span (capture, track);

      if (track->kind != PLB_TRACK_SAMPLES && plb_capture_count (capture, track) > 0
          && span.start_ns < range.end_ns && span.end_ns >= range.start_ns)
        holds |= plb_track_is_counter (track) ? PLB_HOLDS_COUNTERS : PLB_HOLDS_EVENTS;
    }
  return holds;
}

const char *
plb_exporter_explain (const PlbExporter *self, PlbHolds holds)
{
  if (self->needs == 0 || (self->needs & holds) != 0)
    return NULL;
  return self->needs == PLB_HOLDS_COUNTERS  ? _ ("There are no counters to export.")
         : self->needs == PLB_HOLDS_SAMPLES ? _ ("There are no stack samples to export.")
                                            : _ ("There is no data to export.");
}

gboolean
plb_exporter_check (const PlbExporter *self, PlbCapture *capture, PlbRange range, GError **error)
{
  const char *cause = plb_exporter_explain (self, plb_export_survey (capture, range));

  if (cause == NULL)
    return TRUE;

  PlbHolds holds = plb_export_survey (capture, (PlbRange){ G_MININT64, G_MAXINT64 });
  const char *fix
      = (holds & self->needs) != 0 ? _ ("Widen the range.")
        : self->needs == PLB_HOLDS_SAMPLES
            ? _ ("That format holds nothing else: choose perfetto or json, or record with -t cpu.")
        : holds != 0 ? _ ("That format holds nothing else: choose perfetto or json.")
                     : _ ("The capture's warnings may say why it is empty.");
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND, "%s %s", cause, fix);
  return FALSE;
}

gboolean
plb_export_gzipped (const PlbExport *export,
                    gboolean (*write) (const PlbExport *export, gpointer user_data, GError **error),
                    gpointer user_data, GError **error)
{
  g_autoptr (GZlibCompressor) compressor = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP, GZIP_LEVEL);
  /* The converter writes 4 KiB at a time. */
  g_autoptr (GOutputStream) buffer = g_buffered_output_stream_new_sized (export->stream, GZIP_BUFFER_SIZE);
  g_autoptr (GOutputStream) stream = g_converter_output_stream_new (buffer, G_CONVERTER (compressor));
  PlbExport inner = *export;

  g_filter_output_stream_set_close_base_stream (G_FILTER_OUTPUT_STREAM (buffer), FALSE);
  inner.stream = stream;
  return write (&inner, user_data, error) && g_output_stream_close (stream, export->cancellable, error);
}

gboolean
plb_export_to_stream (const PlbExporter *self, const PlbExport *export, GBytes *picture, GError **error)
{
  if (picture == NULL)
    return self->write (export, error);
  return g_output_stream_write_all (export->stream, g_bytes_get_data (picture, NULL),
                                    g_bytes_get_size (picture), NULL, export->cancellable, error);
}

typedef struct
{
  const PlbExporter *exporter;
  GBytes *picture;
} Contents;

static gboolean
write_contents (const PlbExport *export, gpointer user_data, GError **error)
{
  const Contents *contents = user_data;

  return plb_export_to_stream (contents->exporter, export, contents->picture, error);
}

gboolean
plb_export_to_file (const PlbExporter *self, const PlbExport *export, GBytes *picture, const char *path,
                    gboolean overwrite, GError **error)
{
  /* pprof is gzipped whatever its name. */
  gboolean is_gzipped
      = self->format != PLB_EXPORT_PPROF && cut_suffix (path, &(gsize){ strlen (path) }, GZIP_SUFFIX);

  if (self->format == PLB_EXPORT_CAPTURE && !is_gzipped
      && (g_file_test (path, G_FILE_TEST_IS_REGULAR) || !g_file_test (path, G_FILE_TEST_EXISTS)))
    return plb_excerpt_save (export, path, overwrite, error);

  g_autoptr (PlbOutputFile) output = plb_output_file_new (path, error);
  Contents contents = { self, picture };
  PlbExport to_file = *export;

  if (output == NULL)
    return FALSE;
  to_file.stream = plb_output_file_get_stream (output);
  return (is_gzipped ? plb_export_gzipped (&to_file, write_contents, &contents, error)
                     : write_contents (&to_file, &contents, error))
         && !g_cancellable_set_error_if_cancelled (export->cancellable, error)
         && plb_output_file_finish (output, error);
}
