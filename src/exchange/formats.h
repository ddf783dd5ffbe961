/* What each outside format provides. docs/exchange.md says what is read and written. */
#pragma once

#include "exchange/builder/builder.h"
#include "exchange/front/input.h"

/* How much of a file's start is looked at, unless the file is shorter. */
#define PLB_SNIFF_SIZE (64u << 10)

typedef struct
{
  const char *name;  /* stable: "perfetto" */
  const char *title; /* to translate: "Perfetto trace" */
  gboolean (*recognises) (const guint8 *head, gsize size);
  /* Adds everything to @builder, and leaves finishing it to the caller. A file that is cut off or damaged is
   * no failure: the builder is told. A message gives the cause and the fix, but does not name the file. */
  gboolean (*read) (PlbInput *input, PlbBuilder *builder, GError **error);
} PlbImporter;

typedef struct
{
  PlbCapture *capture; /* with its derived counters synced */
  PlbRange range;      /* G_MININT64 to G_MAXINT64 is everything */
  const char *thread;  /* (nullable): narrows the samples, as for plb_profile_new() */
  GOutputStream *stream;
  PlbProgressFunc progress; /* (nullable) */
  gpointer user_data;
  GCancellable *cancellable;
} PlbExport;

/* It blocks, and streams. It leaves the stream open. */
typedef gboolean (*PlbExportFunc) (const PlbExport *export, GError **error);

extern const PlbImporter plb_perfetto_importer;
extern const PlbImporter plb_chrome_json_importer;
extern const PlbImporter plb_ftrace_text_importer;
extern const PlbImporter plb_perf_data_importer;
extern const PlbImporter plb_simpleperf_report_importer;
extern const PlbImporter plb_folded_importer;

gboolean plb_perfetto_export (const PlbExport *export, GError **error);
gboolean plb_chrome_json_export (const PlbExport *export, GError **error);
gboolean plb_folded_export (const PlbExport *export, GError **error);
gboolean plb_pprof_export (const PlbExport *export, GError **error);
