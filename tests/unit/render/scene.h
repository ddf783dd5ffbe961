/* A capture that a test fills, and a timeline of it whose plot has one pixel for each millisecond of its
 * first second. */
#pragma once

#include <math.h>

#include "render/timeline.h"

#define MS G_GINT64_CONSTANT (1000000)
#define SCENE_PLOT_WIDTH 1000
#define SCENE_HEIGHT 400
#define GAP NAN

typedef struct
{
  PlbCapture *capture;
  PlbTimeline *timeline;
  guint32 sequence;
  gint64 n_tracks;
} Scene;

/* Registers a test that takes a Scene. */
void scene_add_test (const char *path, void (*test) (Scene *scene, gconstpointer unused));

/* Times in @record count from the capture's start. */
void scene_add_record (Scene *self, PlbRecord record);
/* Returns: the id that it was given */
gint64 scene_add_track (Scene *self, PlbTrackRecord track);
/* Takes pairs of a time in milliseconds and a value, which may be GAP. */
#define scene_add_points(self, track, ...)                                                                   \
  scene_add_point_array (self, track, (const double[]){ __VA_ARGS__ },                                       \
                         sizeof ((double[]){ __VA_ARGS__ }) / sizeof (double) / 2)
void scene_add_point_array (Scene *self, gint64 track, const double *pairs, gsize n_pairs);
/* A slice that lasts @length_ms, is an instant if that is 0, or stays open if it is negative. */
typedef struct
{
  double start_ms;
  double length_ms;
  const char *name;
} SceneSlice;

/* Each gets the argument “index”. */
void scene_add_slices (Scene *self, gint64 track, const SceneSlice *slices, gsize n_slices);
void scene_add_plain_slices (Scene *self, const PlbSlice *slices, gsize n_slices);
void scene_add_line (Scene *self, gint64 track, double time_ms, PlbLogLevel level, const char *text);
/* Ends the stream, so that nothing is waited for. */
void scene_end (Scene *self, double time_ms);
/* Adds memory.free and swap.used in Memory, cpu.usage with two cores in CPU, and odd.one; asked for in that
 * order. */
void scene_add_machine (Scene *self);
/* Adds a thread that used @cpu_ms in the first second. */
void scene_add_thread (Scene *self, const char *name, int tid, double cpu_ms);

/* Brings the timeline up to date. Returns: its row @index, which must exist */
const PlbRow *scene_show (Scene *self, gboolean live, int index);
/* Compares the rows' titles, each followed by "|", with groups in brackets and a "^" before what is pinned.
 */
void scene_assert_rows (Scene *self, const char *expected);
/* Looks for @line among those of the description. */
void scene_assert_says (Scene *self, const char *line);
void scene_point_at (Scene *self, double plot_x, double y);
