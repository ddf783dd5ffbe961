/* A capture's charts against time: what is in view, how it is arranged and what is selected. Use it on one
 * thread. Positions are logical pixels from its top left corner.
 *
 * Any function that takes a timeline that is not const may replace the rows, and so end the life of a PlbRow,
 * PlbChart or PlbHit. It is safe to pass one of these a row's own key, and a key that names no row does
 * nothing. */
#pragma once

#include "render/axes.h"
#include "render/layout.h"
#include "render/viewport.h"

typedef struct
{
  PlbCapture *capture;
  PlbViewport viewport;
  PlbLayout layout;
  /* The pointer, when there is one over the timeline. */
  gboolean has_pointer;
  double pointer_x;
  double pointer_y;
  gboolean show_focus;
  /* Until plb_capture_catch_up() is through, derived counters have only means, and their charts say so. */
  gboolean awaits_peaks;
  /* While a row is dragged to the pointer: its key, which you own. A line shows where it would land. */
  const char *dragged_key;
  PlbRange selection; /* read only; { 0, 0 } for none */

  /*< private >*/
  char *focus_key;
  guint revision;
  GPtrArray *tracks; /* as they were when the charts were listed */
  gint64 listed_at_ns;
  GHashTable *live_extremes;
  GArray *bookmarks;
  PlbBookmark visited; /* its name is NULL if there is none; otherwise it is not valid */
  gboolean start_moved_last;
  gboolean has_mark;
  PlbRange mark;
  const PlbTrack *marked_track;
  struct PlbDrawCache *draw_cache;
} PlbTimeline;

/* What the legends' values stand for. */
typedef enum
{
  PLB_READING_CURSOR,
  PLB_READING_LATEST,
  PLB_READING_IN_VIEW,
} PlbReading;

/* It is arranged as the capture's PLB_NOTE_LAYOUT says. */
PlbTimeline *plb_timeline_new (PlbCapture *capture);
void plb_timeline_free (PlbTimeline *self);
/* Zooms in on an import's events, if a few strays make it much longer than they are. */
void plb_timeline_show_first_view (PlbTimeline *self);

/* Takes in what the capture has gained, bookmarks and derived counters too; cheap when that is nothing.
 * Returns: whether anything changed */
gboolean plb_timeline_update (PlbTimeline *self, gboolean live);
void plb_timeline_set_filter (PlbTimeline *self, const char *filter);

/* Arranging. Call plb_timeline_save_layout() once a change, or a drag, is over. */

/* Folds or unfolds a row that can_fold. For any other chart it folds its total, or else its group. */
void plb_timeline_toggle_fold (PlbTimeline *self, const char *key);
void plb_timeline_fold_groups (PlbTimeline *self, gboolean folded);
/* For charts, not groups. */
void plb_timeline_set_pinned (PlbTimeline *self, const char *key, gboolean pinned);
void plb_timeline_set_style (PlbTimeline *self, const char *key, PlbStyle style);
/* A @height of 0 is the chart's natural one. */
void plb_timeline_resize (PlbTimeline *self, const char *key, int height);
/* Hiding a group hides each of its charts. */
void plb_timeline_hide (PlbTimeline *self, const char *key);
/* A NULL @key shows all. */
void plb_timeline_unhide (PlbTimeline *self, const char *key);
/* Returns: (transfer container) (element-type PlbChart): for their keys and titles */
GPtrArray *plb_timeline_list_hidden (const PlbTimeline *self);
/* A group moves among the groups, a chart within its group, a pinned one among the pinned. Down is positive.
 */
gboolean plb_timeline_can_move (const PlbTimeline *self, const char *key, int steps);
void plb_timeline_move (PlbTimeline *self, const char *key, int steps);
/* Moves the row to the place nearest the height @y. */
void plb_timeline_drop (PlbTimeline *self, const char *key, double y);
/* Shows the counters that @patterns (ids or globs) name, in that order, and hides the other counters. Slices
 * and logs stay as they are unless named. Returns: how many charts were named; with none, nothing changes */
guint plb_timeline_apply_template (PlbTimeline *self, const char *const *patterns);
void plb_timeline_reset_layout (PlbTimeline *self);
/* Returns: (transfer full): the arrangement as JSON; "{}" when nothing was changed. Keep one for Undo. */
char *plb_timeline_dup_layout (const PlbTimeline *self);
/* Takes what it understands of @json (nullable), and ignores the rest. */
void plb_timeline_set_layout (PlbTimeline *self, const char *json);
/* Sets the capture's PLB_NOTE_LAYOUT, if that would change anything. plb_capture_save_edits() is up to you.
 */
void plb_timeline_save_layout (PlbTimeline *self);

/* Selecting. */

/* Selects between the two, in either order, within the capture. Equal times clear the selection. For a drag
 * on a handle, give the other end as @anchor_ns. */
void plb_timeline_select (PlbTimeline *self, gint64 anchor_ns, gint64 moving_ns);
gboolean plb_timeline_has_selection (const PlbTimeline *self);
/* Moves the end that moved last by a part of the plot's width, and keeps it in view. With no selection it
 * starts one at the bookmark last gone to if that is in view, or else at the middle. */
void plb_timeline_extend_selection (PlbTimeline *self, double widths);
void plb_timeline_fit_selection (PlbTimeline *self);
/* Makes @track (nullable) visible and the focus: it unhides, unfolds and scrolls. It frames @range, or with
 * an empty one reveals its start, or with a negative start leaves the time alone. The place is marked until
 * the next plb_timeline_select(); the selection stays. Returns: FALSE if it had to clear the filter, which
 * you then should */
gboolean plb_timeline_reveal (PlbTimeline *self, const PlbTrack *track, PlbRange range);

/* Bookmarks. Edit them with capture/edits.h, then call plb_timeline_update(). */

/* Goes to the next bookmark, or with a negative @direction the previous. Returns: whether there is one */
gboolean plb_timeline_go_to_bookmark (PlbTimeline *self, int direction);
/* Returns: (nullable): the bookmark last gone to, while it is in view: the one for keys to rename or remove
 */
const PlbBookmark *plb_timeline_get_bookmark (const PlbTimeline *self);
/* Returns: where a key should drop a bookmark: the newest time while following; else the cursor, the
 * selection's start if in view, or the middle */
gint64 plb_timeline_get_bookmark_time (const PlbTimeline *self);

/* Pointing. */

PlbHit plb_timeline_hit (const PlbTimeline *self, double x, double y);
/* These go on beyond the plot's edges. */
gint64 plb_timeline_get_time_at (const PlbTimeline *self, double x);
double plb_timeline_get_x (const PlbTimeline *self, gint64 time_ns);
/* The time under @x in the overview, for plb_viewport_move_to() and plb_viewport_show(). */
gint64 plb_timeline_get_overview_time_at (const PlbTimeline *self, double x);
/* Finds the slice, the log line or the folded run of them at a point. A line's range is empty. */
gboolean plb_timeline_pick (const PlbTimeline *self, double x, double y, PlbRange *out_range);
/* Returns: (transfer full) (nullable): plain text for the label, bookmark, slice, line or lane at a point */
char *plb_timeline_dup_tooltip (const PlbTimeline *self, double x, double y);

/* Returns: (nullable): the row that the keys act on */
const PlbRow *plb_timeline_get_focus (const PlbTimeline *self);
void plb_timeline_set_focus (PlbTimeline *self, const PlbRow *row);
/* Goes @steps rows down, or up, and scrolls there. */
void plb_timeline_move_focus (PlbTimeline *self, int steps);

/* Returns: the time that the plot covers. While following it moves by whole pixels, so that charts slide
 * without shimmering. */
PlbRange plb_timeline_get_range (const PlbTimeline *self);
/* Returns: the time covered by the column under the pointer; empty when there is none */
PlbRange plb_timeline_get_cursor (const PlbTimeline *self);
PlbReading plb_timeline_get_reading (const PlbTimeline *self);
/* For a lane of activity, the mean is the percentage of the time spent running. */
PlbStats plb_timeline_read (const PlbTimeline *self, const PlbTrack *track);
/* Returns: the axis for @chart, whose values in view span @min to @max. While recording it only grows. */
PlbAxis plb_timeline_fit_axis (PlbTimeline *self, const PlbChart *chart, double min, double max);
gboolean plb_timeline_lacks_peaks (const PlbTimeline *self, const PlbChart *chart);
/* Returns: (nullable) (transfer none): why @chart looks empty, if it does from end to end */
const char *plb_timeline_get_hint (const PlbTimeline *self, const PlbChart *chart);

/* Returns: (transfer full): @value for @chart's legend; a dash when nothing is known in @stats */
char *plb_reading_format (const PlbChart *chart, const PlbStats *stats, double value);
/* Returns: (transfer full): the range and each row's values, a line each, for screen readers */
char *plb_timeline_describe (const PlbTimeline *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbTimeline, plb_timeline_free)
