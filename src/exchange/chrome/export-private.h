/* What the parts of the exporter share. */
#pragma once

#include "exchange/chrome/chrome.h"
#include "exchange/chrome/json-text.h"
#include "exchange/formats.h"
#include "exchange/walk/walk.h"

/* Where viewers show something. */
typedef struct
{
  int pid;
  int tid;
} PlbChromePlace;

typedef struct
{
  const PlbExport *request;
  PlbCapture *capture;
  PlbRange range;
  gint64 end_ns; /* of the range or of the capture */
  GPtrArray *tracks;
  GString *out;
  GError *error;
  guint64 n_events;
  guint64 n_done;
  guint64 n_to_do;

  GHashTable *owner_numbers;
  GHashTable *track_numbers;
  GHashTable *group_pids;
  GHashTable *tids;          /* by track */
  GHashTable *taken_threads; /* the owners whose own lane has a track */
  int next_made_up_id;
} PlbChromeExport;

/* Leaves the event open for more members. */
void plb_chrome_begin_event (PlbChromeExport *self, const char *phase, const char *category, const char *name,
                             PlbChromePlace place, gint64 time_ns);
/* Opens the member PLB_CHROME_OWN, which comes last. @track: (nullable) */
void plb_chrome_begin_own (PlbChromeExport *self, const PlbTrack *track);
/* Both of the above, for an event that viewers pass over. */
void plb_chrome_begin_metadata (PlbChromeExport *self, const char *name, gint64 time_ns,
                                const PlbTrack *track);
/* Closes both. Returns: FALSE once the export has failed */
gboolean plb_chrome_end_event (PlbChromeExport *self);
void plb_chrome_flush (PlbChromeExport *self);
/* Takes a walk's error, if any, unless the export had failed before. */
void plb_chrome_keep_error (PlbChromeExport *self, GError **error);

/* Writes what @numbers has for @thing, if anything. */
void plb_chrome_put_number (PlbChromeExport *self, const char *key, GHashTable *numbers, gconstpointer thing);
void plb_chrome_put_owner (PlbChromeExport *self, guint64 owner);
/* @kind: "process_name" or "thread_name" */
void plb_chrome_write_name (PlbChromeExport *self, const char *kind, PlbChromePlace place, const char *name);

PlbChromePlace plb_chrome_place_owner (const PlbOwner *owner);
/* These may write events that name a process or a thread. */
int plb_chrome_place_counter (PlbChromeExport *self, const PlbTrack *track);
PlbChromePlace plb_chrome_place_track (PlbChromeExport *self, const PlbTrack *track);
/* Returns: that of @track (nullable), if the thread is unknown */
PlbChromePlace plb_chrome_place_thread (PlbChromeExport *self, guint64 owner, const PlbTrack *track);

void plb_chrome_put_arguments (GString *out, const PlbSlice *slice);
/* JSON has no such numbers, so they are strings. This lists which arguments they are. */
void plb_chrome_put_non_finite (GString *out, const PlbSlice *slice);

void plb_chrome_write_counter (PlbChromeExport *self, const PlbTrack *track);
void plb_chrome_write_slices (PlbChromeExport *self);
void plb_chrome_write_samples (PlbChromeExport *self);
