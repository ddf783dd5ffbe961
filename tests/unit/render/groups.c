#include "analysis/tracks.h"
#include "unit/render/scene.h"

static void
mark_imported (Scene *scene)
{
  scene_add_record (scene, (PlbRecord){ PLB_RECORD_NOTE, .note = { PLB_NOTE_IMPORT_FORMAT, "perfetto" } });
}

/* Its slices take turns from @from_ms on, each 0.1 ms long. */
static gint64
add_thread (Scene *scene, int pid, int tid, guint n_slices, double from_ms)
{
  g_autofree SceneSlice *slices = g_new (SceneSlice, n_slices);
  g_autofree char *group = g_strdup_printf ("p (%d)", pid);

  scene_add_record (scene, (PlbRecord){ PLB_RECORD_OWNER, .owner = { tid, 0, pid, tid, "t" } });

  gint64 track = scene_add_track (scene, (PlbTrackRecord){ .name = "thread.slices",
                                                           .kind = PLB_TRACK_SLICES,
                                                           .owner = tid,
                                                           .has_instance = TRUE,
                                                           .instance = tid,
                                                           .group = group });
  for (guint i = 0; i < n_slices; i++)
    slices[i] = (SceneSlice){ from_ms + i * 0.1, 0.1, "work" };
  scene_add_slices (scene, track, slices, n_slices);
  return track;
}

static void
add_memory (Scene *scene, int pid, double bytes)
{
  g_autofree char *group = g_strdup_printf ("p (%d)", pid);

  scene_add_record (scene, (PlbRecord){ PLB_RECORD_OWNER, .owner = { 1000 + pid, 0, pid, 0, "p" } });
  scene_add_points (scene,
                    scene_add_track (scene, (PlbTrackRecord){ .name = "process.counter.mem.rss",
                                                              .title = "Resident",
                                                              .kind = PLB_TRACK_GAUGE,
                                                              .owner = 1000 + pid,
                                                              .has_instance = TRUE,
                                                              .instance = pid,
                                                              .group = group }),
                    0, bytes);
}

static void
test_busiest_process_and_its_main_thread_lead (Scene *scene, gconstpointer unused)
{
  mark_imported (scene);
  add_memory (scene, 40, 1e6);
  add_memory (scene, 50, 2e6);
  add_memory (scene, 10, 1);
  add_thread (scene, 10, 11, 5, 0);
  add_thread (scene, 10, 10, 2, 0);
  add_thread (scene, 20, 20, 1, 0);
  add_thread (scene, 20, 21, 30, 0);
  scene_add_points (
      scene,
      scene_add_track (scene, (PlbTrackRecord){ .name = "load", .kind = PLB_TRACK_GAUGE, .group = "CPU" }), 0,
      1);
  scene_add_track (scene, (PlbTrackRecord){ .name = "empty", .kind = PLB_TRACK_SLICES });
  scene_end (scene, 1000);
  scene_show (scene, FALSE, 0);
  scene_assert_rows (scene, "[CPU]|load|[p (20)]|t (21)|t (20)|[p (10)]|t (10)|t (11)|Resident|"
                            "[p (50)]|Resident|[p (40)]|Resident|");
}

static void
test_crowd_starts_folded_but_can_be_reached (Scene *scene, gconstpointer unused)
{
  const PlbLayout *layout = &scene->timeline->layout;

  mark_imported (scene);
  for (int pid = 1; pid <= 50; pid++)
    add_thread (scene, pid, pid, (guint) pid, 0);
  scene_end (scene, 1000);
  g_assert_false (scene_show (scene, FALSE, 0)->folded);
  g_assert_null (plb_layout_lookup (layout, "thread.slices[3]"));

  plb_timeline_set_filter (scene->timeline, "t (3)");
  scene_assert_rows (scene, "[p (3)]|t (3)|");
  plb_timeline_set_filter (scene->timeline, "");
  plb_timeline_toggle_fold (scene->timeline, "group:p (2)");
  g_assert_nonnull (plb_layout_lookup (layout, "thread.slices[2]"));
  plb_timeline_reveal (scene->timeline, plb_capture_find_track (scene->capture, "thread.slices[3]"),
                       (PlbRange){ 0, 1 });
  g_assert_nonnull (plb_layout_lookup (layout, "thread.slices[3]"));
}

static void
test_stray_event_is_left_out_of_the_first_view (Scene *scene, gconstpointer unused)
{
  const PlbViewport *viewport = &scene->timeline->viewport;

  mark_imported (scene);
  add_thread (scene, 1, 1, 1, 0);
  add_thread (scene, 1, 2, 1000, 900);
  scene_end (scene, 1000);
  scene_show (scene, FALSE, 0);
  plb_timeline_show_first_view (scene->timeline);
  g_assert_cmpint (viewport->from_ns, >, 880 * MS);
  g_assert_cmpint (viewport->from_ns, <=, 900 * MS);
  g_assert_cmpint (viewport->from_ns + viewport->span_ns, ==, 1000 * MS);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  scene_add_test ("/groups/busiest-process-and-its-main-thread-lead",
                  test_busiest_process_and_its_main_thread_lead);
  scene_add_test ("/groups/crowd-starts-folded-but-can-be-reached",
                  test_crowd_starts_folded_but_can_be_reached);
  scene_add_test ("/groups/stray-event-is-left-out-of-the-first-view",
                  test_stray_event_is_left_out_of_the_first_view);
  return g_test_run ();
}
