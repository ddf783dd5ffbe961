/* The formats that a capture can be exported in, for the command line and the app alike. docs/export.md says
 * what each holds. */
#pragma once

#include "exchange/formats.h"

typedef enum
{
  PLB_EXPORT_PERFETTO,
  PLB_EXPORT_JSON,
  PLB_EXPORT_CSV,
  PLB_EXPORT_FOLDED,
  PLB_EXPORT_PPROF,
  PLB_EXPORT_PNG,
  PLB_EXPORT_SVG,
  PLB_EXPORT_CAPTURE,
  PLB_N_EXPORT_FORMATS,
} PlbExportFormat;

typedef enum
{
  PLB_HOLDS_COUNTERS = 1 << 0,
  PLB_HOLDS_EVENTS = 1 << 1, /* slices and log lines */
  PLB_HOLDS_SAMPLES = 1 << 2,
} PlbHolds;

typedef struct
{
  PlbExportFormat format;
  const char *name; /* for --format */
  /* These two are to translate. */
  const char *title;
  const char *summary;
  const char *suffixes[3]; /* the usual one first; ends with NULL */
  PlbHolds needs;          /* any one of these; 0 for nothing */
  gboolean is_binary;
  PlbExportFunc write; /* NULL for a picture, which render/picture.h draws */
} PlbExporter;

extern const PlbExporter plb_exporters[PLB_N_EXPORT_FORMATS];

/* These return NULL if there is none. A path may end in a further ".gz", and case does not matter. */
const PlbExporter *plb_exporter_find (const char *name);
const PlbExporter *plb_exporter_find_for_path (const char *path);
/* Returns: (transfer full): @path without the suffixes that plb_exporter_find_for_path() went by */
char *plb_export_dup_stem (const char *path);

/* Quick, so stack samples count wherever in the capture they are. Returns: what @range has */
PlbHolds plb_export_survey (PlbCapture *capture, PlbRange range);
/* Returns: (nullable): why @self does not suit something that has only @holds, as a short sentence */
const char *plb_exporter_explain (const PlbExporter *self, PlbHolds holds);
/* Fails, with the cause and the fix, if @range has nothing that @self can hold. */
gboolean plb_exporter_check (const PlbExporter *self, PlbCapture *capture, PlbRange range, GError **error);

/* These block. With @picture (nullable) they write just that. */
gboolean plb_export_to_stream (const PlbExporter *self, const PlbExport *export, GBytes *picture,
                               GError **error);
/* The file appears whole or not at all, and is compressed if @path ends in ".gz". @export's stream is not
 * used. A capture is replaced only by another, with @overwrite; without that it is G_IO_ERROR_EXISTS. */
gboolean plb_export_to_file (const PlbExporter *self, const PlbExport *export, GBytes *picture,
                             const char *path, gboolean overwrite, GError **error);

/* Calls @write with a stream that gzips into @export's. */
gboolean plb_export_gzipped (const PlbExport *export,
                             gboolean (*write) (const PlbExport *export, gpointer user_data, GError **error),
                             gpointer user_data, GError **error);
