#include "sources/frames/dumps.h"
#include "unit/agent/fixture.h"

#define NOW (INT64_C (1) << 55)

static const char list[] = "ActivityRecord{a6 u0 com.a.b/.Main t3}#1\n"
                           "com.a.b2/com.a.b2.Main#2\n"
                           "org.com.a.b/x.Main#3\n"
                           "SurfaceView - com.a.b/com.a.b.Main#0\r\n"
                           "RequestedLayerState{Background for SurfaceView[com.a.b/M]#5 parentId=3}\n"
                           "RequestedLayerState{1f SurfaceView[com.a.b/M](BLAST) 11-19 19:36:02.082#75049 "
                           "parentId=52 !handle z=6}\n"
                           "RequestedLayerState{com.a.b/M z=1#8}\n"
                           "com.a.b/com.a.b.Snapshot";
static const char latency[] = "8333333\n0\t0\t0\n1\t100\t1\n2\t100\t2\n3\t-1\t3\n4\t300\t4\n"
                              "5\t9223372036854775807\t5\n\n";
static const char framestats[]
    = "Stats since: 5ns\n---PROFILEDATA---\nFlags,IntendedVsync,FrameCompleted,\n"
      "0,10,20,\n---PROFILEDATA---\n7,7,7,\n---PROFILEDATA---\n"
      "Flags,Vsync,IntendedVsync,FrameCompleted,Other,\n"
      "0,1,100,110,\n8,1,120,130,\n0,1,140,0,\n0,1,160,190,-2,\n---PROFILEDATA---\n";

static char *
list_layers (const char *text, const char *package)
{
  GString *names = g_string_new (NULL);
  char name[PLB_LAYER_NAME_SIZE];

  while (plb_layers_next (&text, package, name))
    g_string_append_printf (names, "%s%s|", plb_layer_is_surface_view (name) ? "*" : "", name);
  return g_string_free (names, FALSE);
}

static void
test_layers_are_the_apps_own_by_their_exact_names (void)
{
  g_autofree char *names = list_layers (list, "com.a.b");

  g_assert_cmpstr (names, ==,
                   "*SurfaceView - com.a.b/com.a.b.Main#0|"
                   "*1f SurfaceView[com.a.b/M](BLAST) 11-19 19:36:02.082#75049|com.a.b/M z=1#8|"
                   "com.a.b/com.a.b.Snapshot|");
}

static void
test_latency_leaves_out_what_was_not_shown (void)
{
  PlbDump dump;

  plb_parse_latency (latency, NOW, &dump);
  g_assert_cmpint (dump.refresh_ns, ==, 8333333);
  g_assert_cmpuint (dump.n_frames, ==, 2);
  g_assert_cmpint (dump.frames[1].present_ns, ==, 300);
  g_assert_false (dump.is_full);

  plb_parse_latency ("16666666\n1\t500\t1\n\n1\t400\t1\n1\t600\t1\n\n1\t550\t1\n\n", NOW, &dump);
  g_assert_cmpuint (dump.n_frames, ==, 2);
  g_assert_cmpint (dump.frames[0].present_ns, ==, 400);
}

static void
test_framestats_keeps_the_window_that_drew_last (void)
{
  PlbDump dump;

  plb_parse_framestats (framestats, NOW, &dump);
  g_assert_cmpuint (dump.n_frames, ==, 2);
  g_assert_cmpint (dump.frames[1].intended_ns, ==, 160);
  g_assert_cmpint (dump.frames[1].present_ns, ==, 190);
  g_assert_cmpint (dump.refresh_ns, ==, 0);
}

static char *
read_shared (const char *name)
{
  g_autofree char *path = g_strdup_printf (
      "%s/android-outputs/%s",
      g_getenv ("PLB_SHARED_DIR") != NULL ? g_getenv ("PLB_SHARED_DIR") : "../shared", name);
  char *text = NULL;

  g_file_get_contents (path, &text, NULL, NULL);
  return text;
}

static void
test_real_phones (void)
{
  g_autofree char *layers = read_shared ("sf-list-blast.txt");
  g_autofree char *game = read_shared ("sf-latency-game.txt");
  g_autofree char *views = read_shared ("gfxinfo-framestats.txt");
  PlbDump dump;

  if (layers == NULL || game == NULL || views == NULL)
    {
      g_test_skip ("../shared is absent");
      return;
    }

  g_autofree char *names = list_layers (layers, "com.example.game");
  g_assert_nonnull (
      strstr (names, "|*SurfaceView[com.example.game/com.example.engine.GamePlayerActivity](BLAST)#0|"));
  g_assert_null (strstr (names, " for "));

  plb_parse_latency (game, NOW, &dump);
  g_assert_cmpuint (dump.n_frames, ==, 25);
  g_assert_cmpint (dump.frames[1].present_ns - dump.frames[0].present_ns, ==, 49685308);

  plb_parse_framestats (views, NOW, &dump);
  g_assert_cmpuint (dump.n_frames, ==, 3);
  g_assert_cmpint (dump.refresh_ns, ==, 16653763);
  g_assert_cmpint (dump.frames[1].present_ns - dump.frames[1].intended_ns, ==, 2992952);
  g_assert_cmpint (dump.frames[1].deadline_ns, ==, 268911853193);
}

static void
assert_sound (const PlbDump *dump)
{
  g_assert_cmpint (dump->refresh_ns, >=, 0);
  for (size_t i = 0; i < dump->n_frames; i++)
    {
      g_assert_cmpint (dump->frames[i].present_ns, >, i > 0 ? dump->frames[i - 1].present_ns : 0);
      g_assert_cmpint (dump->frames[i].present_ns, >, dump->frames[i].intended_ns);
      g_assert_cmpint (dump->frames[i].present_ns, <=, NOW);
    }
}

static void
test_mangled_dumps_give_frames_in_order (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (8);
  PlbDump dump;

  for (int i = 0; i < 2000; i++)
    {
      g_autofree char *text = fixture_mangle (rand, (const char *[]){ list, latency, framestats }[i % 3]);
      g_autofree char *names = list_layers (text, "com.a.b");

      g_assert_null (strchr (names, '\n'));
      plb_parse_latency (text, NOW, &dump);
      assert_sound (&dump);
      plb_parse_framestats (text, NOW, &dump);
      assert_sound (&dump);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/frames/dumps/layers", test_layers_are_the_apps_own_by_their_exact_names);
  g_test_add_func ("/frames/dumps/latency", test_latency_leaves_out_what_was_not_shown);
  g_test_add_func ("/frames/dumps/framestats", test_framestats_keeps_the_window_that_drew_last);
  g_test_add_func ("/frames/dumps/real-phones", test_real_phones);
  g_test_add_func ("/frames/dumps/mangled", test_mangled_dumps_give_frames_in_order);
  return g_test_run ();
}
