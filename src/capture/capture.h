/* A capture, being recorded or read from a file. Any thread may read it while one thread feeds it.
 *
 * All times here are nanoseconds from the capture's start, and ranges are half-open. All text is valid UTF-8,
 * never NULL unless marked, and lives as long as the capture; so do tracks. */
#pragma once

#include <gio/gio.h>

#include "format/events.h"
#include "format/records.h"

#define PLB_CAPTURE_SUFFIX ".plumb"

#define PLB_CAPTURE_ERROR (plb_capture_error_quark ())
GQuark plb_capture_error_quark (void);

typedef enum
{
  PLB_CAPTURE_ERROR_NOT_A_CAPTURE,
  PLB_CAPTURE_ERROR_TOO_NEW,
} PlbCaptureError;

/* Keys of notes. */
#define PLB_NOTE_CONFIG "config" /* a PlbConfig as JSON */
#define PLB_NOTE_DEVICE_ID "device.id"
#define PLB_NOTE_DEVICE_NAME "device.name"
#define PLB_NOTE_DEVICE_SYSTEM "device.system"
#define PLB_NOTE_TARGET_NAME "target.name" /* the package, the program's name, or the process's */
#define PLB_NOTE_TARGET_ACTIVITY "target.activity"
#define PLB_NOTE_COUNTERS "counters" /* the ids asked for, in the templates' order, joined by commas */
#define PLB_NOTE_DATE "date"         /* ISO 8601, by the host's clock */

typedef struct PlbTrack PlbTrack;

/* Never changes. */
struct PlbTrack
{
  const char *id;      /* "cpu.usage[3]" */
  const char *counter; /* "cpu.usage" */
  PlbTrackKind kind;
  const PlbTrack *parent; /* nullable */
  gboolean has_instance;
  gint64 instance;
  guint64 owner; /* for plb_capture_get_owner(); 0 for none */
  const char *label;
  /* These three are translated. */
  const char *title;
  const char *description;
  const char *group;
  const char *unit;
  gint64 period_ns;
};

typedef struct
{
  int pid;
  int tid; /* 0 for a process */
  const char *name;
  guint64 process; /* a thread's owner */
  gint64 start_ns;
  gint64 end_ns; /* G_MAXINT64 if it outlived the capture */
} PlbOwner;

typedef struct
{
  const char *code;
  const char *message;
  const char *fix;
} PlbWarning;

typedef struct
{
  gint64 start_ns;
  gint64 end_ns;
} PlbRange;

typedef struct
{
  gint64 realtime_ns;
  const char *text;
} PlbJournalLine;

typedef struct
{
  guint format_version;
  gboolean started;  /* time zero is known */
  gboolean complete; /* FALSE while recording, too */
  gint64 duration_ns;
  const char *arch;
  guint64 samples;
  guint64 lost_samples;
  guint64 lost_points;
  guint64 lost_lines;
  /* How the target ended. */
  gboolean target_ended; /* by itself, before the capture did */
  gboolean target_crashed;
  gint64 target_end_ns; /* or when one of its processes crashed */
  int exit_status;      /* -1 when unknown; 128 + the signal, if one ended it */
} PlbCaptureInfo;

/* A counter over a range. For an accumulating counter min, mean and max are per second. With covered_ns 0
 * nothing is known there: draw a gap, not a zero. */
typedef struct
{
  guint64 count; /* of points */
  gint64 covered_ns;
  double min;
  double mean;
  double max;
  double total; /* of an accumulating counter */
} PlbStats;

#define PLB_TYPE_CAPTURE (plb_capture_get_type ())
G_DECLARE_FINAL_TYPE (PlbCapture, plb_capture, PLB, CAPTURE, GObject)

/* Returns: (transfer full): an empty capture, to feed */
PlbCapture *plb_capture_new (void);

/* Returns: a number that changes whenever the capture does; poll it to follow a recording */
guint plb_capture_get_revision (PlbCapture *self);
PlbCaptureInfo plb_capture_get_info (PlbCapture *self);
/* Returns: (nullable) */
const char *plb_capture_get_note (PlbCapture *self, const char *key);

/* These return snapshots: (transfer full) arrays that later ones only add to. */
GPtrArray *plb_capture_dup_tracks (PlbCapture *self); /* const PlbTrack * */
GArray *plb_capture_dup_warnings (PlbCapture *self);  /* PlbWarning */
GArray *plb_capture_dup_journal (PlbCapture *self);   /* PlbJournalLine: the Capture Log */
/* Returns: (transfer full) (element-type PlbRange): where @track's data was dropped or damaged */
GArray *plb_capture_dup_losses (PlbCapture *self, const PlbTrack *track);

/* Returns: (nullable): the first track with this id */
const PlbTrack *plb_capture_find_track (PlbCapture *self, const char *id);
gboolean plb_capture_get_owner (PlbCapture *self, guint64 owner, PlbOwner *out_owner);
/* Returns: what tells an instance from the others: its owner's latest name, else its label */
const char *plb_capture_get_label (PlbCapture *self, const PlbTrack *track);
/* Returns: how many points, slices, samples or lines @track holds */
guint64 plb_capture_count (PlbCapture *self, const PlbTrack *track);

gboolean plb_track_is_counter (const PlbTrack *track);

/* The cost of these grows with the logarithm of the number of points. */
PlbStats plb_capture_measure (PlbCapture *self, const PlbTrack *track, gint64 from_ns, gint64 to_ns);
/* Cuts the range into @n_columns equal parts, and measures each. A part narrower than 1 ns is widened. */
void plb_capture_measure_columns (PlbCapture *self, const PlbTrack *track, gint64 from_ns, gint64 to_ns,
                                  guint n_columns, PlbStats *out_columns);
/* Returns: from when to when @track has values; empty if it has none. While recording, the end lags the
 * capture's by up to one period of the track. */
PlbRange plb_capture_get_span (PlbCapture *self, const PlbTrack *track);

/* Returns: (transfer full) (element-type PlbLogLine): lines of all log tracks, in order of arrival, from
 * number @first on. Their `track` is not set. */
GArray *plb_capture_dup_log (PlbCapture *self, guint64 first);

/* Returns: (transfer full) (element-type PlbSlice): @track's slices, by start. One that never ended keeps
 * PLB_SLICE_BEGIN and lasts to the capture's end. What they point to lives as long as the capture. */
GArray *plb_capture_dup_slices (PlbCapture *self, const PlbTrack *track);

typedef struct
{
  gint64 time_ns;
  guint64 owner;
  int core;
  const char *event;
  guint64 weight;
  PlbStack stack;
} PlbStackSample;

/* Returns: (transfer full) (element-type PlbStackSample): by time */
GArray *plb_capture_dup_samples (PlbCapture *self, const PlbTrack *track);

typedef struct
{
  const char *path;
  const char *build_id;
  guint64 file_offset;
} PlbFrame;

/* Finds the image that @owner's process had mapped at @address at @time_ns. */
gboolean plb_capture_resolve_frame (PlbCapture *self, guint64 owner, gint64 time_ns, guint64 address,
                                    PlbFrame *out_frame);
