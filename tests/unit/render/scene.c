#include "unit/render/scene.h"

#include "capture/feed.h"
#include "format/counters.h"

static void
feed (Scene *self, PlbChunkType type, PlbBuffer *payload, PlbExtent extent)
{
  g_autoptr (GError) error = NULL;
  PlbChunk chunk = {
    .type = type,
    .stream = 1,
    .sequence = self->sequence++,
    .size = payload->size,
    .raw_size = payload->size,
    .start_ns = extent.start_ns,
    .end_ns = extent.end_ns,
    .payload = payload->data,
  };

  plb_capture_feed (self->capture, &chunk, &error);
  g_assert_no_error (error);
  plb_buffer_clear (payload);
}

void
scene_add_record (Scene *self, PlbRecord record)
{
  PlbBuffer payload = { 0 };

  plb_record_encode (&payload, &record);
  feed (self, PLB_CHUNK_RECORDS, &payload, (PlbExtent){ 0 });
}

gint64
scene_add_track (Scene *self, PlbTrackRecord track)
{
  track.id = ++self->n_tracks;
  scene_add_record (self, (PlbRecord){ PLB_RECORD_TRACK, .track = track });
  return track.id;
}

void
scene_add_point_array (Scene *self, gint64 track, const double *pairs, gsize n_pairs)
{
  PlbSeries series = { .track = track };
  PlbSeries *all[] = { &series };
  PlbBuffer payload = { 0 };

  for (const double *pair = pairs; pair < pairs + 2 * n_pairs; pair += 2)
    if (isnan (pair[1]))
      plb_series_add_gap (&series, llround (pair[0] * MS));
    else
      plb_series_add_double (&series, llround (pair[0] * MS), pair[1]);
  feed (self, PLB_CHUNK_COUNTERS, &payload, plb_counters_encode (&payload, all, 1));
  plb_series_clear (&series);
}

void
scene_add_thread (Scene *self, const char *name, int tid, double cpu_ms)
{
  PlbTrackRecord track = {
    .name = "thread.cpu_time",
    .title = "Threads",
    .kind = PLB_TRACK_ACCUMULATING,
    .unit = "ns",
    .owner = tid,
    .has_instance = TRUE,
    .instance = tid,
  };

  scene_add_record (
      self, (PlbRecord){ PLB_RECORD_OWNER, .owner = { .id = tid, .pid = 1, .tid = tid, .name = name } });
  scene_add_points (self, scene_add_track (self, track), 0, GAP, 1000, cpu_ms * MS);
}

const PlbRow *
scene_show (Scene *self, gboolean live, int index)
{
  plb_timeline_update (self->timeline, live);
  g_assert_cmpint (index, <, self->timeline->layout.rows->len);
  return plb_layout_get_row (&self->timeline->layout, index);
}

void
scene_assert_rows (Scene *self, const char *expected)
{
  g_autoptr (GString) titles = g_string_new (NULL);
  const PlbRow *row;

  plb_timeline_update (self->timeline, FALSE);
  for (int i = 0; (row = plb_layout_get_row (&self->timeline->layout, i)) != NULL; i++)
    g_string_append_printf (titles, row->is_group ? "[%s]|" : row->pinned ? "^%s|" : "%s|", row->title);
  g_assert_cmpstr (titles->str, ==, expected);
}

void
scene_assert_says (Scene *self, const char *line)
{
  g_autofree char *description = plb_timeline_describe (self->timeline);
  g_auto (GStrv) lines = g_strsplit (description, "\n", -1);

  if (!g_strv_contains ((const char *const *) lines, line))
    g_assert_cmpstr (description, ==, line);
}

void
scene_add_machine (Scene *self)
{
  PlbTrackRecord usage = { .name = "cpu.usage", .title = "Usage", .group = "CPU", .unit = "%" };

  scene_add_record (
      self, (PlbRecord){ PLB_RECORD_NOTE, .note = { PLB_NOTE_COUNTERS, "memory.*,cpu.usage,swap.used" } });
  scene_add_track (self, (PlbTrackRecord){ .name = "odd.one", .title = "Odd" });
  scene_add_track (self, (PlbTrackRecord){ .name = "swap.used", .title = "Swap", .group = "Memory" });
  usage.parent = scene_add_track (self, usage);
  usage.has_instance = TRUE;
  usage.label = "Little";
  scene_add_points (self, scene_add_track (self, usage), 0, 10, 1000, 10);
  usage.label = "Big";
  usage.instance = 1;
  scene_add_points (self, scene_add_track (self, usage), 0, 80, 1000, 80);
  scene_add_track (self, (PlbTrackRecord){ .name = "memory.free", .title = "Free", .group = "Memory" });
  scene_add_track (self, (PlbTrackRecord){ .name = "log.output", .kind = PLB_TRACK_LOG });
}

static void
feed_events (Scene *self, PlbChunkType type, PlbEventEncoder *encoder)
{
  PlbBuffer payload = { 0 };

  feed (self, type, &payload, plb_event_encoder_finish (encoder, &payload));
  plb_event_encoder_free (encoder);
}

void
scene_add_slices (Scene *self, gint64 track, const SceneSlice *slices, gsize n_slices)
{
  PlbEventEncoder *encoder = plb_event_encoder_new ();

  for (gsize i = 0; i < n_slices; i++)
    plb_event_encoder_add_slice (
        encoder, &(PlbSlice){
                     .track = track,
                     .phase = slices[i].length_ms < 0 ? PLB_SLICE_BEGIN : PLB_SLICE_WHOLE,
                     .cookie = i + 1,
                     .time_ns = llround (slices[i].start_ms * MS),
                     .duration_ns = llround (MAX (slices[i].length_ms, 0) * MS),
                     .name = slices[i].name,
                     .arguments = &(PlbArgument){ "index", PLB_ARGUMENT_INT, .integer = (gint64) i },
                     .n_arguments = 1,
                 });
  feed_events (self, PLB_CHUNK_SLICES, encoder);
}

void
scene_add_plain_slices (Scene *self, const PlbSlice *slices, gsize n_slices)
{
  PlbEventEncoder *encoder = plb_event_encoder_new ();

  for (gsize i = 0; i < n_slices; i++)
    plb_event_encoder_add_slice (encoder, &slices[i]);
  feed_events (self, PLB_CHUNK_SLICES, encoder);
}

void
scene_add_line (Scene *self, gint64 track, double time_ms, PlbLogLevel level, const char *text)
{
  PlbEventEncoder *encoder = plb_event_encoder_new ();

  plb_event_encoder_add_log (
      encoder,
      &(PlbLogLine){
          .track = track, .time_ns = llround (time_ms * MS), .level = level, .tag = "app", .text = text });
  feed_events (self, PLB_CHUNK_LOGS, encoder);
}

void
scene_end (Scene *self, double time_ms)
{
  PlbBuffer payload = { 0 };

  plb_record_encode (&payload,
                     &(PlbRecord){ PLB_RECORD_END, .end = { llround (time_ms * MS), PLB_END_STOPPED } });
  feed (self, PLB_CHUNK_END, &payload, (PlbExtent){ 0 });
}

void
scene_point_at (Scene *self, double plot_x, double y)
{
  self->timeline->has_pointer = TRUE;
  self->timeline->pointer_x = PLB_LABEL_WIDTH + plot_x;
  self->timeline->pointer_y = y;
}

static void
set_up (Scene *self, gconstpointer unused)
{
  self->capture = plb_capture_new ();
  scene_add_record (self, (PlbRecord){ PLB_RECORD_START });
  self->timeline = plb_timeline_new (self->capture);
  self->timeline->layout.width = PLB_LABEL_WIDTH + SCENE_PLOT_WIDTH;
  self->timeline->layout.height = SCENE_HEIGHT;
}

static void
tear_down (Scene *self, gconstpointer unused)
{
  plb_timeline_free (self->timeline);
  g_object_unref (self->capture);
}

void
scene_add_test (const char *path, void (*test) (Scene *scene, gconstpointer unused))
{
  g_test_add (path, Scene, NULL, set_up, test, tear_down);
}
