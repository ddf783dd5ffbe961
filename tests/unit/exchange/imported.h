/* Importing from memory into a capture that has no file. */
#pragma once

#include "exchange/formats.h"

typedef struct
{
  PlbSink *sink;
  PlbCapture *capture;
  PlbBuilder *builder;
  GError *error; /* the importer's */
} Imported;

/* To fill through its builder. */
Imported imported_begin (void);
void imported_finish (Imported *self);
Imported imported_from (const PlbImporter *importer, gconstpointer data, gsize size);
void imported_clear (Imported *self);

/* Returns: (transfer full): the track's slices, as "name@start+duration{key=value}", joined by spaces, with
 * "..." after the duration of one that is open */
char *imported_describe_slices (const Imported *self, const char *track);
/* Appends " <function(file:line)" for each frame, from the outermost. */
void imported_describe_stack (PlbCapture *capture, const PlbTrack *track, const PlbSlice *slice,
                              GString *text);
/* Returns: (transfer full): the track's points, as "time=value", joined by spaces; a gap is "nan" */
char *imported_describe_points (const Imported *self, const char *track);
/* Returns: (transfer none) (nullable): the message of the warning */
const char *imported_find_warning (const Imported *self, const char *code);
/* Returns: how many the Capture Log says were left out, of the kinds that begin with @what; NULL for all */
guint64 imported_count_skipped (const Imported *self, const char *what);

/* Imports @rounds seeded cuts, changes and splices of @data. Each must give a capture or an error. */
void imported_try_damage (const PlbImporter *importer, gconstpointer data, gsize size, guint rounds);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Imported, imported_clear)

#define assert_text(owned, expected)                                                                         \
  G_STMT_START                                                                                               \
  {                                                                                                          \
    g_autofree char *text_ = (owned);                                                                        \
    g_assert_cmpstr (text_, ==, (expected));                                                                 \
  }                                                                                                          \
  G_STMT_END
