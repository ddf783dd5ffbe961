/* Track events, stack samples and logs. */
#include "capture/edits.h"
#include "traces.h"

#define THREAD                                                                                               \
  "1{10:1 13:1 59{11{11:2}}} 1{10:1 60{1:1 3{1:10 6:'game'}}} 1{10:1 60{1:2 4{1:10 2:11 5:'render'}}} "
#define SLICES "thread.slices[11]"

static const char nested[]
    = THREAD "1{8:100 10:1 13:2 12{1{1:1 2:'gfx'} 2{1:1 2:'draw'} 3{1:1 2:'n'} 29{1:1 2:'hi'} 4{1:1 2:'a.c' "
             "3:'f' 4:3}}"
             "  11{9:1 10:1 3:1 22:'ui' 47=9 4{1:1 4:-3} 4{10:'s' 17:1} 5{1:1}}}"
             "1{8:110 10:1 11{9:1 23:'inner' 4{10:'d' 11{10:'x' 5:1.5} 11{10:'l' 12{2:1} 12{7:255}}}"
             "  4{10:'o' 8{1:1 2:'k' 3{4{8:'v'} 4{5:2}}}} 4{10:'u' 3:18446744073709551615}}}"
             "1{8:120 10:1 11{9:2 4{10:'e' 4:1}}} 1{8:130 10:1 11{9:2}} 1{8:140 10:1 11{9:1 23:'open' 48=9}} "
             "1{8:150 10:1 11{9:3 23:'last'}}";

static void
test_slices_and_arguments (void)
{
  g_auto (Imported) imported = trace_import ("%s", nested);
  const PlbTrack *track = plb_capture_find_track (imported.capture, SLICES);
  g_autoptr (GArray) slices = plb_capture_dup_slices (imported.capture, track);

  assert_text (
      imported_describe_slices (&imported, SLICES),
      "draw@0+30{n=-3}{s=hi}{posted_from=a.c:3}{posted_by=f}{category=gfx,ui} "
      "inner@10+10{d.x=1.5}{d.l[0]=true}{d.l[1]=0xff}{o.k[0]=v}{o.k[1]=2}{u=18446744073709551615}{e=1} "
      "open@40+11... last@50+0");
  g_assert_cmpstr (track->group, ==, "game (10)");
  g_assert_cmpstr (plb_capture_get_label (imported.capture, track), ==, "render");
  g_assert_cmpuint (g_array_index (slices, PlbSlice, 0).flows[0], ==, 9);
  g_assert_cmpuint (g_array_index (slices, PlbSlice, 2).flows[0], ==, 9);
}

static void
test_deep_arguments_are_counted (void)
{
  g_autoptr (GString) inner = g_string_new ("4:1");

  for (guint i = 0; i < 200; i++)
    g_string_append_c (g_string_prepend (inner, "12{"), '}');

  g_auto (Imported) imported = trace_import (THREAD "1{8:1 10:1 11{9:3 23:'a' 4{%s}}}", inner->str);
  assert_text (imported_describe_slices (&imported, SLICES), "a@0+0");
  g_assert_cmpuint (
      imported_count_skipped (&imported, "arguments that are damaged, too many or nested too deeply"), ==, 1);
}

static void
test_lost_packets_void_the_state (void)
{
  g_auto (Imported) imported = trace_import (
      THREAD "1{8:10 10:1 13:2 12{2{1:1 2:'a'}} 11{9:3 10:1}} 1{8:20 10:1 13:2 42:1 11{9:3 10:1}}"
             "1{8:30 10:1 13:3 12{2{1:1 2:'b'}} 11{9:3 10:1 11:2}} 1{8:40 10:2 13:3 42:1 12{2{1:1 2:'c'}} "
             "11{9:3 10:1 11:2}}");
  g_autoptr (GArray) losses
      = plb_capture_dup_losses (imported.capture, plb_capture_find_track (imported.capture, SLICES));

  assert_text (imported_describe_slices (&imported, SLICES), "a@0+0 b@20+0 c@30+0");
  g_assert_cmpuint (imported_count_skipped (&imported, "track events that depend on lost packets"), ==, 1);
  g_assert_cmpstr (imported_find_warning (&imported, "data-lost"), ==,
                   "The trace lacks some events. The timeline marks where.");
  g_assert_cmpuint (losses->len, ==, 1);
  g_assert_cmpint (g_array_index (losses, PlbRange, 0).end_ns, ==, 20);
}

static void
test_tracks_described_late_or_twice (void)
{
  g_auto (Imported) imported = trace_import (
      "1{8:10 10:1 11{9:1 11:5 23:'a'}} 1{8:11 10:1 11{9:4 11:6 30:2}} 1{10:1 60{1:5 5:4 2:'io'}} 1{10:1 "
      "60{1:4 5:1 2:'net'}}" THREAD
      "1{10:2 60{1:6 5:1 2:'heap' 8{3:3 4:1024}}} 1{10:1 60{1:5 5:4 2:'io'}} 1{8:20 10:1 11{9:2 11:5}}"
      "1{10:1 60{1:5 5:1 2:'disk'}} 1{8:30 10:1 11{9:3 11:5 23:'b'}}"
      "1{8:50 10:2 11{9:2 11:99}} 1{8:40 10:1 11{9:1 11:99 23:'never described'}}");

  assert_text (imported_describe_slices (&imported, "process.async.net / io[10]"), "a@0+10");
  assert_text (imported_describe_slices (&imported, "process.async.disk[10]"), "b@20+0");
  assert_text (imported_describe_slices (&imported, "trace.async.never described"), "never described@30+10");
  assert_text (imported_describe_points (&imported, "process.counter.heap[10]"), "1=2048");
  g_assert_cmpstr (plb_capture_find_track (imported.capture, "process.counter.heap[10]")->unit, ==, "bytes");
}

static void
test_short_lived_tracks_merge (void)
{
  g_autoptr (GString) text = g_string_new (THREAD);

  for (guint i = 100; i < 3100; i++)
    g_string_append_printf (
        text, "1{10:1 60{1:%u 5:1 2:'fetch'}} 1{8:%u 10:1 11{9:1 11:%u 23:'get'}} 1{8:%u 10:1 11{9:2 11:%u}}",
        i, i, i, i + 7, i);

  g_auto (Imported) imported = trace_import ("%s", text->str);
  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (imported.capture);
  g_autoptr (GArray) slices = plb_capture_dup_slices (imported.capture, tracks->pdata[0]);

  g_assert_cmpuint (tracks->len, ==, 1);
  g_assert_cmpuint (slices->len, ==, 3000);
  for (guint i = 0; i < slices->len; i++)
    g_assert_cmpint (g_array_index (slices, PlbSlice, i).duration_ns, ==, 7);
}

static const char counters[] = THREAD
    "1{10:1 60{1:3 2:'sum' 8{5:1 6:'kg'}}} 1{10:1 60{1:4 5:2 8{1:1 4:1000 5:1}}} 1{10:1 60{1:5 2:'load' 8{}}}"
    "1{10:1 59{11{11:2 31:4}}} 1{8:1000000 10:1 11{9:4 11:3 30:5}} 1{8:1000001 10:1 11{9:4 11:3 44:-1.5}}"
    "1{8:1000000 10:1 11{9:1 12:700 45:5 46:0.25}} 1{8:1000010 10:1 11{9:3 12:1}} 1{8:2000000 10:1 11{9:2 "
    "12:299}}"
    "1{8:3000000 10:1 13:1 11{9:3 11:2 31:4 12:1500}} 1{8:3000000 10:1 11{9:4 11:3 30:2}}";

static void
test_counters (void)
{
  g_auto (Imported) imported = trace_import ("%s", counters);

  assert_text (imported_describe_points (&imported, "trace.counter.sum"), "0=5 1=3.5 2000000=2");
  assert_text (imported_describe_points (&imported, "trace.counter.load"), "0=0.25");
  assert_text (imported_describe_points (&imported, "thread.cpu_time[11]"),
               "0=nan 1000000=300000 2000000=500000");
  g_assert_cmpstr (plb_capture_find_track (imported.capture, "trace.counter.sum")->unit, ==, "kg");
}

static const char legacy[] = "1{10:1 41:1 44{1:10 2:11 6:1000 7:50}} 1{10:1 11{1:1 2:0 23:'b' 6{2:66}}} "
                             "1{10:1 11{1:1 23:'x' 6{2:88 3:2}}}"
                             "1{10:1 11{1:4 2:3 6{2:69}}} 1{10:1 11{16:1002 23:'job' 6{2:98 10:1}}} 1{10:1 "
                             "11{16:1003 23:'job' 6{2:98 10:2}}}"
                             "1{10:1 11{16:1004 6{2:101 10:1}}} 1{10:1 11{16:1009 6{2:101 10:2}}} 1{10:1 "
                             "11{1:1 23:'c' 4{10:'value' 4:8} 6{2:67}}}"
                             "1{10:1 11{1:0 23:'g' 6{2:105 14:1}}} 1{10:1 11{1:0 23:'thread_name' "
                             "4{10:'name' 6:'io'} 6{2:77}}} 1{10:1 11{1:0 6{2:79}}}";

static void
test_legacy_events (void)
{
  g_auto (Imported) imported = trace_import ("%s", legacy);

  assert_text (imported_describe_slices (&imported, SLICES), "b@0+5000 x@1000+2000");
  assert_text (imported_describe_slices (&imported, "process.async.job[10]"), "job@1000+2000 job@2000+6000");
  assert_text (imported_describe_slices (&imported, "trace.async.Events"), "g@6000+0");
  assert_text (imported_describe_points (&imported, "process.counter.c[10]"), "6000=8");
  assert_text (imported_describe_points (&imported, "thread.cpu_time[11]"), "0=nan 5000=3000");
  g_assert_cmpstr (
      plb_capture_get_label (imported.capture, plb_capture_find_track (imported.capture, SLICES)), ==, "io");
  g_assert_cmpuint (imported_count_skipped (&imported, "object events"), ==, 1);
}

#define STACKS                                                                                               \
  "12{16{1:1 2:'AB'} 17{1:1 2:'lib'} 17{1:2 2:'a.so'} 17{1:3 2:'kernel'} 5{1:1 2:'_Z4mainv'} 5{1:2 "         \
  "2:'read'} 5{1:3 2:'ERROR 3'}"                                                                             \
  "19{1:1 2:1 6:4096 7:1 7:2} 19{1:2 7:3} 19{1:3} 6{1:1 2:1 3:1 4:4112} 6{1:2 3:1 4:4128} 6{1:3 2:2 3:2} "   \
  "6{1:4 2:3 3:3}"                                                                                           \
  "7{1:1 2:1 2:2 2:3} 7{1:2 2:4 2:1}}"
#define MAIN "main()@/lib/a.so#4142:10"

static const char samples[]
    = "1{10:1 13:1 59{12{1{2:1000 4:1}}}" STACKS "} 1{8:100 10:1 13:2 66{1:2 2:10 3:11 4:1 6:5000000}}"
      "1{8:200 10:1 13:2 66{1:2 2:10 3:11 4:2 6:9000000 16:3}} 1{8:300 10:1 66{1:2 17:4}} 1{8:310 10:1 "
      "66{1:2 2:9 3:9 18:4}}"
      "1{8:320 10:1 66{1:2 2:10 3:11 18:3}} 1{10:2 13:1 59{12{1{2:99 4:10}}}} 1{8:400 10:2 66{1:0 2:10 3:12 "
      "6:70}}"
      "1{8:410 10:2 66{1:1 2:10 3:12 6:5}} 1{8:420 10:2 66{1:0 2:10 3:12 6:100}}"
      "1{10:3 61{1:'/lib/a.so' 2:'AB' 3{1:4128 2{1:'in' 2:'a.h' 3:4} 2{1:'out' 2:'a.c' 3:9}}}}";

static void
test_samples (void)
{
  g_auto (Imported) imported = trace_import ("%s", samples);

  assert_text (trace_describe_samples (imported.capture, EVERYTHING),
               "0 11/2 cpu-clock*1000000 " MAIN
               ";out(a.c:9)@/lib/a.so#4142:20+in(a.h:4)@/lib/a.so#4142:20;read@[kernel]\n"
               "100 11/2 cpu-clock*1000000 [cut off];" MAIN "\n"
               "300 12/0 cycles*70 [unknown]\n310 12/1 cycles*5 [unknown]\n320 12/0 cycles*30 [unknown]");
  g_assert_cmpuint (plb_capture_get_info (imported.capture).lost_samples, ==, 5);
}

static void
test_chrome_samples (void)
{
  g_auto (Imported) imported
      = trace_import ("1{10:1 13:1 44{1:10 2:11 6:1000}" STACKS "} 1{10:1 13:2 54{1:2 1:2 2:1 2:5}}");

  assert_text (trace_describe_samples (imported.capture, (PlbRange){ 1, G_MAXINT64 }),
               "4999 11/-1 samples*1 ERROR 3@[imported];" MAIN);
}

static const char logs[] = THREAD "1{10:1 39{1{2:10 3:11 5:1700000000000000020 6:'tag' 7:5 8:'low'} "
                                  "1{5:1700000000000000030 6:'am' 9{1:'n' 2:4} 9{1:'s' 4:'x'}}}}"
                                  "1{10:1 6{1{1:6 2:100} 1{1:1 2:1700000000000000000}}} 1{8:110 10:1 "
                                  "12{20{1:1 2:'hello'} 4{1:1 2:'a.c' 4:3}} 11{9:3 21{1:1 2:1 3:6}}}"
                                  "1{8:115 10:1 46{1:'jank'}} 1{10:1 45{1{1:'Linux' 3:'5.10' 4:'aarch64'} "
                                  "2:'google/bluejay/bluejay:13/TQ1A/1:user/keys'}}";

static void
test_logs_and_facts (void)
{
  g_auto (Imported) imported = trace_import ("%s", logs);
  g_autoptr (GArray) bookmarks = plb_capture_dup_bookmarks (imported.capture);

  assert_text (
      trace_describe_log (imported.capture, EVERYTHING),
      "0 log.messages 6 10/11 a.c:3: hello\n10 log.logcat 5 10/11 tag: low\n20 log.logcat 4 0/0 am: n=4 s=x");
  g_assert_cmpstr (g_array_index (bookmarks, PlbBookmark, 0).name, ==, "jank");
  g_assert_cmpstr (plb_capture_get_info (imported.capture).arch, ==, "aarch64");
  g_assert_cmpstr (plb_capture_get_note (imported.capture, PLB_NOTE_DEVICE_SYSTEM), ==, "Android 13");
}

static void
test_damage (gconstpointer text)
{
  g_autoptr (GByteArray) bytes = trace_encode (text);

  imported_try_damage (&plb_perfetto_importer, bytes->data, bytes->len, g_test_slow () ? 1500 : 60);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/perfetto/slices-and-arguments", test_slices_and_arguments);
  g_test_add_func ("/perfetto/deep-arguments-are-counted", test_deep_arguments_are_counted);
  g_test_add_func ("/perfetto/lost-packets-void-the-state", test_lost_packets_void_the_state);
  g_test_add_func ("/perfetto/tracks-described-late-or-twice", test_tracks_described_late_or_twice);
  g_test_add_func ("/perfetto/short-lived-tracks-merge", test_short_lived_tracks_merge);
  g_test_add_func ("/perfetto/counters", test_counters);
  g_test_add_func ("/perfetto/legacy-events", test_legacy_events);
  g_test_add_func ("/perfetto/samples", test_samples);
  g_test_add_func ("/perfetto/chrome-samples", test_chrome_samples);
  g_test_add_func ("/perfetto/logs-and-facts", test_logs_and_facts);
  g_test_add_data_func ("/perfetto/damage/slices", nested, test_damage);
  g_test_add_data_func ("/perfetto/damage/counters", counters, test_damage);
  g_test_add_data_func ("/perfetto/damage/legacy", legacy, test_damage);
  g_test_add_data_func ("/perfetto/damage/samples", samples, test_damage);
  g_test_add_data_func ("/perfetto/damage/logs", logs, test_damage);
  return g_test_run ();
}
