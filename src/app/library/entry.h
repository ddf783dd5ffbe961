/* What the sidebar knows of one capture file. It never changes, so any thread may read it. */
#pragma once

#include <gio/gio.h>

typedef enum
{
  PLB_ENTRY_COMPLETE,
  PLB_ENTRY_INCOMPLETE,
  PLB_ENTRY_RECORDING,
  PLB_ENTRY_UNREADABLE,
  PLB_ENTRY_MISSING,
} PlbEntryState;

#define PLB_TYPE_ENTRY (plb_entry_get_type ())
G_DECLARE_FINAL_TYPE (PlbEntry, plb_entry, PLB, ENTRY, GObject)

struct _PlbEntry
{
  GObject parent_instance;

  GFile *file;
  PlbEntryState state;
  char *title;
  char *target; /* this and the device are "" when unknown */
  char *device;
  GDateTime *date; /* local; NULL when the file is missing or unreadable */
  gint64 duration_ns;
  /*< private >*/
  char *fingerprint;
};

/* Blocks. @known: (nullable): an earlier entry for @file.
 * Returns: (transfer full): @known itself if the file has not changed since */
PlbEntry *plb_entry_read (GFile *file, gboolean recording, PlbEntry *known);
/* Whether every word of @search is in the entry's name, target or device. */
gboolean plb_entry_matches (PlbEntry *self, const char *search);
/* Newest first; those without a date last. */
int plb_entry_compare (gconstpointer a, gconstpointer b, gpointer unused);
