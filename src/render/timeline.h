/* A capture's charts against time: what is in view, and what they read. Use it on one thread. */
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

  /*< private >*/
  char *filter;
  char *focus_key;
  gboolean focus_is_group;
  guint revision;
  guint n_tracks;
  gint64 listed_at_ns;
  GHashTable *live_extremes;
} PlbTimeline;

/* What the legends' values stand for. */
typedef enum
{
  PLB_READING_CURSOR,
  PLB_READING_LATEST,
  PLB_READING_IN_VIEW,
} PlbReading;

PlbTimeline *plb_timeline_new (PlbCapture *capture);
void plb_timeline_free (PlbTimeline *self);

/* Takes in what the capture has gained; cheap when that is nothing. Returns: whether anything changed */
gboolean plb_timeline_update (PlbTimeline *self, gboolean live);
void plb_timeline_set_filter (PlbTimeline *self, const char *filter);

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
PlbStats plb_timeline_read (const PlbTimeline *self, const PlbTrack *track);
/* Returns: the axis for what @chart has in view. While recording it only grows. */
PlbAxis plb_timeline_get_axis (PlbTimeline *self, const PlbChart *chart);
/* Returns: (nullable) (transfer none): why @chart looks empty, if it does from end to end */
const char *plb_timeline_get_hint (const PlbTimeline *self, const PlbChart *chart);

/* Returns: (transfer full): @value for @chart's legend; a dash when nothing is known in @stats */
char *plb_reading_format (const PlbChart *chart, const PlbStats *stats, double value);
/* Returns: (transfer full): the range and each row's values, a line each, for screen readers */
char *plb_timeline_describe (const PlbTimeline *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbTimeline, plb_timeline_free)
