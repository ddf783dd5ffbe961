/* A capture, being recorded or read from a file. Any thread may read it while one thread feeds it.
 *
 * All times here are nanoseconds from the capture's start, and ranges are half-open. All text is valid UTF-8,
 * never NULL unless marked, and lives as long as the capture; so do tracks. */
#pragma once

#include <gio/gio.h>

#include "format/events.h"
#include "format/records.h"

#define PLB_CAPTURE_SUFFIX ".plumb"

#define PLB_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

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
#define PLB_NOTE_INPUTS "inputs"     /* the ids recorded only for derived counters' sake, likewise */
#define PLB_NOTE_DATE "date"         /* ISO 8601, by the host's clock */
#define PLB_NOTE_END_DATE "date.end"
#define PLB_NOTE_HOST "host"       /* tells the recording computer from others */
#define PLB_NOTE_DERIVED "derived" /* the definitions of derived counters, as JSON */
#define PLB_NOTE_LAYOUT "layout"   /* how the timeline's tracks are arranged, as JSON */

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
  const char *expression; /* of a derived counter; else NULL */
  gboolean has_own_group; /* a derived counter's definition names it */
  const char *chart;      /* nullable: the title of a chart that a derived counter shares with others */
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

/* These return snapshots: (transfer full) arrays that later ones only add to, except that an image's warning
 * goes once it has its symbols. */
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
/* Returns: 100, unless the counter took turns on the hardware and is scaled up from this share of the time.
 * Of a derived counter, the least of its inputs'. */
double plb_capture_get_counted_percent (PlbCapture *self, const PlbTrack *track);

/* The cost of these grows with the logarithm of the number of points. */
PlbStats plb_capture_measure (PlbCapture *self, const PlbTrack *track, gint64 from_ns, gint64 to_ns);
/* Cuts the range into @n_columns equal parts, and measures each. A part narrower than 1 ns is widened. */
void plb_capture_measure_columns (PlbCapture *self, const PlbTrack *track, gint64 from_ns, gint64 to_ns,
                                  guint n_columns, PlbStats *out_columns);
/* Returns: from when to when @track has values or events; empty if it has none. While recording, the end
 * lags the capture's by up to one period of the track. */
PlbRange plb_capture_get_span (PlbCapture *self, const PlbTrack *track);

/* One pixel column of a chart. With covered_ns 0 nothing is known there, and the values are 0. */
typedef struct
{
  double min;
  double mean;
  double max;
  float covered_ns;
  gboolean has_gap; /* some of the column, however little, lies in a gap between points */
} PlbSketch;

typedef enum
{
  PLB_SHARP,
  /* For a view that is moving: where the detail is not in memory yet, it may be five times as coarse. Nothing
   * is left out, and each call brings it closer to twice. */
  PLB_HURRIED,
} PlbHaste;

/* plb_capture_measure_columns() for drawing: its cost follows @n_columns alone. The price is that a value may
 * also show in the column next to its own; it is never left out of its own. */
void plb_capture_sketch (PlbCapture *self, const PlbTrack *track, gint64 from_ns, gint64 to_ns,
                         guint n_columns, PlbHaste haste, PlbSketch *out_columns);

typedef struct
{
  gint64 time_ns;
  double value; /* as recorded: a count, not a rate. NAN for a gap point */
} PlbCounterPoint;

/* Reads points from @from_ns on, in order. Go on from 1 ns after the last. A derived counter's points are
 * those of a gauge, whatever its kind: each holds until the next, and a count is already per second.
 * Returns: how many were put in @out_points; fewer than @max_points only at the end */
guint plb_capture_read_points (PlbCapture *self, const PlbTrack *track, gint64 from_ns, guint max_points,
                               PlbCounterPoint *out_points);

/* The text, arguments and stacks in the arrays below live as long as their array. */

/* Log lines are numbered from 0 in order of arrival, over all log tracks. Their `track` is not set.
 * An array stops short at a line that cannot be read.
 * Returns: (transfer full) (element-type PlbLogLine): all lines from number @first on */
GArray *plb_capture_dup_log (PlbCapture *self, guint64 first);
/* Returns: (transfer full) (element-type PlbLogLine): at most @n_lines lines from number @first on */
GArray *plb_capture_dup_lines (PlbCapture *self, guint64 first, guint64 n_lines);
/* Returns: (transfer full) (element-type guint64): the numbers of the lines in the range, by time */
GArray *plb_capture_find_lines (PlbCapture *self, gint64 from_ns, gint64 to_ns);

/* Returns: (transfer full) (element-type PlbSlice): all of @track's slices, by start. One that never ended
 * keeps PLB_SLICE_BEGIN and lasts to the capture's end. */
GArray *plb_capture_dup_slices (PlbCapture *self, const PlbTrack *track);
