#include "analysis/tracks.h"
#include "described.h"

#define SLICES(imported, track) imported_describe_slices (&(imported), track)

/* In the texts below, ' stands for ". */
static char *
requote (const char *text)
{
  return g_strdelimit (g_strdup (text), "'", '"');
}

static Imported
import (const char *text)
{
  g_autofree char *json = requote (text);

  g_assert_true (plb_chrome_json_importer.recognises ((guint8 *) json, strlen (json)));
  return imported_from (&plb_chrome_json_importer, json, strlen (json));
}

static gboolean
is_complete (const Imported *imported)
{
  return plb_capture_get_info (imported->capture).complete;
}

static void
assert_skipped (const Imported *imported, const char *list)
{
  g_autofree char *message
      = list != NULL ? g_strdup_printf ("Some of the trace was left out: %s.", list) : NULL;

  g_assert_cmpstr (imported_find_warning (imported, "import-skipped"), ==, message);
}

#define A "{'ph':'X','pid':1,'tid':2,'name':'a','ts':10,'dur':1.5}"
#define B "{'ph':'X','pid':1,'tid':2,'name':'b','ts':12.001,'dur':2}"

static void
test_forms_read_alike (void)
{
  static const char *const texts[] = {
    "[" A "," B "]",
    "[" B ",\r\n" A ",\r\n]\r\n",
    " [\n" A ",\n" B ",\n",
    "[" A "," B,
    "[," A "\n" B ",{}]",
    "[" A "][" B "]",
    "{'traceEvents':[" A "," B "]}",
    "{'meta':{'a':['}\\'',{'traceEvents':1}]},'n':1,'traceEvents' : [" A "," B "],'unit':'ms',}",
    "[" A ",{'ph':'X','pid':'1','tid':'2','name':'\\u0062','ts':'1.2001e1','dur':'2',},]",
  };
  static const char *const charsets[] = { "UTF-8", "UTF-16LE", "UTF-16BE" };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    for (guint k = 0; k <= (i < 3 ? G_N_ELEMENTS (charsets) : 0); k++)
      {
        g_autofree char *json = requote (texts[i]);
        g_autofree char *marked = g_strconcat (k > 0 ? "\xef\xbb\xbf" : "", json, NULL);
        gsize size = 0;
        g_autofree char *bytes = g_convert (marked, -1, charsets[MAX (k, 1) - 1], "UTF-8", NULL, &size, NULL);
        g_auto (Imported) imported = imported_from (&plb_chrome_json_importer, bytes, size);

        g_assert_true (plb_chrome_json_importer.recognises ((guint8 *) bytes, size));
        g_assert_no_error (imported.error);
        assert_text (SLICES (imported, "thread.slices[2]"), "a@0+1500 b@2001+2000");
        g_assert_true (is_complete (&imported));
        g_assert_cmpint (imported_find_warning (&imported, "import-unterminated") != NULL, ==,
                         i == 2 || i == 3);
        assert_skipped (&imported, NULL);
      }
}

static void
test_every_cut_keeps_whole_events (void)
{
  static const char whole[] = "{'traceEvents':[" A "," B "]}";

  for (gsize size = 2; size < strlen (whole); size += size % 4 + 1)
    {
      g_autofree char *text = g_strndup (whole, size);
      g_auto (Imported) imported = import (text);

      g_assert_cmpint (imported.error != NULL, ==, strstr (text, A) == NULL);
      if (imported.error != NULL)
        g_assert_nonnull (strstr (imported.error->message, "cut off"));
      else
        {
          assert_text (SLICES (imported, "thread.slices[2]"),
                       strstr (text, B) != NULL ? "a@0+1500 b@2001+2000" : "a@0+1500");
          g_assert_false (is_complete (&imported));
        }
    }
}

static void
test_a_broken_event_costs_only_itself (void)
{
  g_auto (Imported) imported = import ("[" A ",\n{'ph':'X' 'ts'},\n" B "]");

  assert_text (SLICES (imported, "thread.slices[2]"), "a@0+1500 b@2001+2000");
  g_assert_false (is_complete (&imported));
  g_assert_nonnull (strstr (imported_find_warning (&imported, "import-incomplete"), "line 2"));
}

static void
test_other_json_is_refused_by_cause (void)
{
  static const char *const cases[][2] = {
    { "{'name':'cpu','counters':['cpu.usage'],'samples':[1,2]}", "JSON, but not a trace" },
    { "[{'id':1}]", "JSON, but not a trace" },
    { "{'traceEvents':[]}", "no event with a time" },
    { "[{'ph':'M','name':'thread_name','args':{'name':'a'}}]", "no event with a time" },
    { "[\n{ph:X}]", "Line 2 is not valid JSON" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_auto (Imported) imported = import (cases[i][0]);

      g_assert_nonnull (strstr (imported.error->message, cases[i][1]));
    }

  g_auto (Imported) wide = imported_from (&plb_chrome_json_importer, "[\0{\0}\0]\0", 8);
  g_assert_nonnull (strstr (wide.error->message, "UTF-16"));
  g_assert_false (plb_chrome_json_importer.recognises ((guint8 *) "[unknown];main 3\n", 17));
}

static void
test_thread_slices (void)
{
  g_auto (Imported) imported
      = import ("[{'ph':'E','pid':1,'tid':2,'ts':1700000000000004.001,'args':{'r':2}},"
                "{'ph':'E','pid':1,'tid':2,'ts':1700000000000000},"
                "{'ph':'B','pid':1,'tid':2,'ts':1700000000000000,'name':'open'},"
                "{'ph':'B','pid':1,'tid':2,'ts':1700000000000001,'name':'pair','cat':'c','args':{'q':1}},"
                "{'ph':'X','pid':1,'tid':2,'ts':1700000000000002,'name':'endless'},"
                "{'ph':'i','pid':1,'tid':2,'ts':1700000000000003,'name':'mine'},"
                "{'ph':'I','pid':1,'tid':2,'ts':1700000000000003,'name':'ours','s':'p'},"
                "{'ph':'i','pid':1,'tid':2,'ts':1700000000000003,'name':'all','s':'g'},"
                "{'ph':'R','pid':1,'tid':2,'ts':0,'name':'stray'},"
                "{'ph':'M','pid':1,'tid':2,'ts':0,'name':'thread_name','args':{'name':'worker'}},"
                "{'ph':'M','pid':1,'name':'process_name','args':{'name':'game'}},"
                "{'ph':'v','pid':1,'ts':5}]");
  const PlbTrack *track = plb_capture_find_track (imported.capture, "thread.slices[2]");

  assert_text (SLICES (imported, "thread.slices[2]"),
               "open@0+4001... pair@1000+3001{category=c}{q=1}{r=2} endless@2000+2001... mine@3000+0");
  assert_text (SLICES (imported, "process.instants[1]"), "ours@3000+0");
  assert_text (SLICES (imported, "instants"), "all@3000+0");
  g_assert_cmpstr (track->group, ==, "game (1)");
  g_assert_cmpstr (plb_capture_get_label (imported.capture, track), ==, "worker");
  assert_skipped (
      &imported,
      "ends of slices that began before the trace (1); events without a time (1); memory dumps (1)");
}

/* PyTorch has names for ids, Ninja and TensorFlow count from 0, and Python's thread ids take 47 bits. */
static void
test_ids_stay_apart (void)
{
  g_auto (Imported) imported = import ("[{'ph':'X','ts':1,'dur':1,'pid':1,'tid':0},"
                                       "{'ph':'X','ts':1,'dur':1,'pid':0,'tid':0},"
                                       "{'ph':'X','ts':1,'dur':1,'pid':'Spans','tid':'stream 7'},"
                                       "{'ph':'X','ts':1,'dur':1,'pid':1,'tid':140737353971520},"
                                       "{'ph':'X','ts':1,'dur':1,'pid':1,'tid':140741648938816},"
                                       "{'ph':'X','ts':3,'dur':1,'pid':'Spans','tid':'stream 7'}]");
  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (imported.capture);
  const PlbTrack *named = tracks->pdata[2];

  g_assert_cmpuint (tracks->len, ==, 5);
  g_assert_true (g_str_has_prefix (named->group, "Spans"));
  g_assert_cmpstr (plb_capture_get_label (imported.capture, named), ==, "stream 7");
  g_assert_cmpuint (plb_capture_count (imported.capture, named), ==, 2);
}

static void
test_labels_tell_processes_apart (void)
{
  g_auto (Imported) imported
      = import ("[{'ph':'M','name':'process_labels','pid':1,'args':{'labels':'GPU 1'}},"
                "{'ph':'M','name':'process_name','pid':1,'args':{'name':'python'}},"
                "{'ph':'M','name':'process_labels','pid':2,'args':{'labels':'GPU 2'}},"
                "{'ph':'i','ts':1,'pid':1,'tid':7},{'ph':'i','ts':1,'pid':2,'tid':8}]");

  g_assert_cmpstr (plb_capture_find_track (imported.capture, "thread.slices[7]")->group, ==,
                   "python: GPU 1 (1)");
  g_assert_cmpstr (plb_capture_find_track (imported.capture, "thread.slices[8]")->group, ==, "GPU 2 (2)");
  assert_skipped (&imported, NULL);
}

static void
test_arguments (void)
{
  g_autofree char *opening = g_strnfill (100000, '[');
  g_autofree char *closing = g_strnfill (100000, ']');
  g_autofree char *text = g_strconcat (
      "[{'ph':'X','ts':1,'dur':1,'pid':1,'name':'a\xff','args':{'deep':", opening, "1", closing,
      ",'d':{'f':[{'u':'x'},2.5],'none':null},'ok':true,'big':18446744073709551615}},"
      "{'ph':'X','ts':3,'dur':1,'pid':1,'name':'C:\\Users\\tom','args':{'loss':NaN,'m':-Infinity,'s':'a\tb'}}"
      "]",
      NULL);
  g_auto (Imported) imported = import (text);

  assert_text (SLICES (imported, "thread.slices[1]"),
               "a\xef\xbf\xbd@0+1000{d.f[0].u=x}{d.f[1]=2.5}{ok=true}{big=18446744073709551615} "
               "C:\\Users\\tom@2000+1000{loss=NaN}{m=-Infinity}{s=a\tb}");
  assert_skipped (&imported, "arguments past an event's limit of 256, or 32 levels deep (1)");
}

static void
test_counters (void)
{
  g_auto (Imported) imported
      = import ("[{'ph':'C','pid':1,'ts':2,'name':'pets','args':{'cats':'4','dogs':null}},"
                "{'ph':'C','pid':1,'ts':1,'name':'pets','args':{'cats':3,'dogs':0.5}},"
                "{'ph':'C','pid':1,'ts':1,'name':'heap','id':7,'args':{'value':9,'k':'x'}}]");

  assert_text (imported_describe_points (&imported, "process.counter.pets.cats[1]"), "0=3 1000=4");
  assert_text (imported_describe_points (&imported, "process.counter.pets.dogs[1]"), "0=0.5 1000=nan");
  assert_text (imported_describe_points (&imported, "process.counter.heap.7[1]"), "0=9");
  assert_skipped (&imported, "counter values that are not numbers (1)");
}

static void
test_async_slices (void)
{
  g_auto (Imported) imported = import ("[{'ph':'b','pid':1,'ts':0,'name':'load','id':1},"
                                       "{'ph':'b','pid':1,'ts':1,'name':'load','id':1,'scope':'s'},"
                                       "{'ph':'b','pid':1,'ts':2,'name':'part','id':1},"
                                       "{'ph':'n','pid':1,'ts':3,'name':'note','id':1},"
                                       "{'ph':'e','pid':1,'ts':4,'id':1},"
                                       "{'ph':'e','pid':2,'ts':5,'name':'load','id2':{'global':1}},"
                                       "{'ph':'e','pid':1,'ts':7,'name':'load','id':1,'scope':'s'},"
                                       "{'ph':'b','pid':1,'ts':1,'name':'own','id2':{'local':'0x1'}},"
                                       "{'ph':'e','pid':2,'ts':2,'name':'own','id2':{'local':'0x1'}},"
                                       "{'ph':'e','pid':1,'ts':3,'name':'own','id2':{'local':'0x1'}},"
                                       "{'ph':'S','pid':1,'ts':1,'name':'old','id':1},"
                                       "{'ph':'T','pid':1,'ts':2,'name':'old','id':1,'args':{'step':'mid'}},"
                                       "{'ph':'F','pid':1,'ts':3,'name':'old','id':1}]");

  assert_text (SLICES (imported, "process.async.load[1]"),
               "load@0+5000 load@1000+6000 part@2000+2000 note@3000+0");
  assert_text (SLICES (imported, "process.async.own[1]"), "own@1000+2000");
  assert_text (SLICES (imported, "process.async.old[1]"), "old@1000+2000 mid@2000+0{step=mid}");
  assert_skipped (&imported, "ends of slices that began before the trace (1)");
}

static void
test_flows (void)
{
  g_auto (Imported) imported = import (
      "[{'ph':'s','pid':1,'ts':2,'id':5},{'ph':'t','pid':1,'ts':6,'id':5},{'ph':'f','pid':2,'ts':7,'id':5},"
      "{'ph':'s','pid':1,'ts':9,'id':5},{'ph':'f','pid':2,'ts':20,'id':5,'bp':'e'},"
      "{'ph':'s','pid':1,'ts':50,'id':6},"
      "{'ph':'X','pid':1,'ts':2,'dur':2,'name':'inner'},{'ph':'X','pid':1,'ts':2,'dur':8,'name':'outer'},"
      "{'ph':'X','pid':2,'ts':6,'dur':2,'name':'around'},{'ph':'X','pid':2,'ts':9,'dur':11,'name':'next'},"
      "{'ph':'B','pid':2,'ts':20,'name':'last','bind_id':'0x1','flow_out':true},{'ph':'E','pid':2,'ts':21},"
      "{'ph':'X','pid':1,'ts':30,'dur':1,'name':'bound','bind_id':'0x1','flow_in':true}]");

  assert_text (describe_flows (&imported, "thread.slices[1]"), "outer#1#2 inner#1 bound#3");
  assert_text (describe_flows (&imported, "thread.slices[2]"), "around next#1 last#3#2");
  assert_skipped (&imported, "flow events outside any slice (1)");
}

static const char profile[]
    = "{'traceEvents':[{'ph':'P','name':'ProfileChunk','pid':1,'tid':9,'id':'0x1','ts':9,'args':{'data':{"
      "'cpuProfile':{'nodes':[{'id':1,'callFrame':{'functionName':'(root)'},'children':[2]},"
      "{'id':2,'callFrame':{'functionName':'main'}},{'id':3,'parent':2,'callFrame':{'functionName':''}},"
      "{'id':4,'parent':1,'callFrame':{'functionName':'(idle)'}}],'samples':[2,4,3]},'timeDeltas':[1,2,3]}}},"
      "{'ph':'P','name':'Profile','pid':1,'tid':2,'id':'0x1','ts':1,'args':{'data':{'startTime':0}}},"
      "{'ph':'B','pid':1,'tid':3,'ts':1,'name':'a','args':{'b':[1.5]}},{'ph':'s','pid':1,'tid':3,'ts':2,'id':"
      "1},"
      "{'ph':'b','pid':1,'ts':1,'id':1},{'ph':'C','pid':1,'ts':1,'args':{'v':1}}],"
      "'samples':[{'tid':3,'ts':2,'sf':8,'weight':5,'name':'cycles'},{'tid':3,'ts':3,'sf':'x'}],"
      "'stackFrames':{'8':{'name':'leaf','parent':'7'},'7':{'name':'top'}}}";

static void
test_samples (void)
{
  g_auto (Imported) imported = import (profile);
  g_auto (Imported) loop
      = import ("{'samples':[{'ts':1,'sf':1}],'stackFrames':{'1':{'name':'a','parent':1}}}");
  g_autofree char *endless = describe_samples (loop.capture, EVERYTHING, FALSE);

  assert_text (describe_samples (imported.capture, EVERYTHING, FALSE),
               "2@0*2000 main\n2@5000*3000 main;(anonymous)\n3@1000*5 top;leaf");
  assert_skipped (&imported, "samples of idle threads (1); samples whose stack is not in the file (1)");
  g_assert_nonnull (strstr (endless, " [cut off];a;a;"));
}

static void
test_system_trace (void)
{
  g_auto (Imported) imported
      = import ("{'systemTraceEvents':'# tracer: nop\\n"
                " app-7 (7) [000] ...1 0.000010: tracing_mark_write: B|7|a\\\\n \\'b\\'\\n"
                " app-7 (7) [000] ...1 0.000013: tracing_mark_write: E|7','traceEvents':[" B "]}");

  assert_text (SLICES (imported, "thread.slices[7]"), "a\\n \"b\"@0+3000");
  assert_text (SLICES (imported, "thread.slices[2]"), "b@2001+2000");
  g_assert_true (is_complete (&imported));
}

/* More are open than the importer holds, and the text is longer than its buffer. */
static void
test_deep_nesting (void)
{
  g_autoptr (GString) text = g_string_new ("[");
  const int depth = 1500;

  for (int i = 0; i < 2 * depth; i++)
    g_string_append_printf (text, "{'ph':'%c','pid':1,'ts':%d,'name':'%*s\\\\\\']'},", i < depth ? 'B' : 'E',
                            i, 50 + i % 7, "");

  g_auto (Imported) imported = import (text->str);
  g_autoptr (GArray) slices = plb_capture_dup_slices (
      imported.capture, plb_capture_find_track (imported.capture, "thread.slices[1]"));

  g_assert_cmpint (slices->len, ==, depth);
  for (int i = 0; i < depth; i++)
    g_assert_cmpint (g_array_index (slices, PlbSlice, i).duration_ns, ==, (2 * (depth - i) - 1) * 1000L);
}

static void
test_damage (void)
{
  g_autofree char *json = requote (profile);

  imported_try_damage (&plb_chrome_json_importer, json, strlen (json), 150);
}

/* Its 3,108 events are 2,456 X, 234 each of b and e, 97 I, 28 M, 17 P, 13 each of R, s and f, 2 O and 1 N. */
static void
test_a_real_trace (void)
{
  const char *shared = g_getenv ("PLB_SHARED_DIR");
  g_autofree char *path = g_build_filename (shared != NULL ? shared : "", "traces/chrome-116.json", NULL);
  g_autofree char *json = NULL;
  gsize size = 0;
  guint n_async = 0;
  gsize n_flows = 0;

  if (!g_file_get_contents (path, &json, &size, NULL))
    {
      g_test_skip ("The reference traces are not here");
      return;
    }

  g_auto (Imported) imported = imported_from (&plb_chrome_json_importer, json, size);
  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (imported.capture);

  for (guint i = 0; i < tracks->len; i++)
    {
      const PlbTrack *track = tracks->pdata[i];
      g_autoptr (GArray) slices = plb_capture_dup_slices (imported.capture, track);

      n_async += g_str_has_prefix (track->id, "process.async.") ? slices->len : 0;
      for (guint k = 0; k < slices->len; k++)
        {
          g_assert_cmpint (g_array_index (slices, PlbSlice, k).phase, ==, PLB_SLICE_WHOLE);
          n_flows += g_array_index (slices, PlbSlice, k).n_flows;
        }
    }
  g_assert_cmpuint (plb_tracks_count (imported.capture, PLB_TRACK_SLICES), ==, 2456 + 234 + 97 + 13);
  g_assert_cmpuint (n_async, ==, 234);
  g_assert_cmpuint (n_flows, ==, 13 + 13);
  /* The P hold 1,600 samples, and their "(idle)" node has a hit count of 1,376. */
  g_assert_cmpuint (plb_capture_get_info (imported.capture).samples, ==, 1600 - 1376);
  /* The other 21 M name threads and processes, and count the cores. */
  assert_skipped (&imported,
                  "samples of idle threads (1376); metadata events “process_sort_index” (3); metadata events "
                  "“process_uptime_seconds” (3); object events (3); metadata events “thread_sort_index” (1)");
  g_assert_true (is_complete (&imported));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/chrome/import/forms-read-alike", test_forms_read_alike);
  g_test_add_func ("/chrome/import/every-cut-keeps-whole-events", test_every_cut_keeps_whole_events);
  g_test_add_func ("/chrome/import/broken-event-costs-only-itself", test_a_broken_event_costs_only_itself);
  g_test_add_func ("/chrome/import/other-json-is-refused-by-cause", test_other_json_is_refused_by_cause);
  g_test_add_func ("/chrome/import/thread-slices", test_thread_slices);
  g_test_add_func ("/chrome/import/ids-stay-apart", test_ids_stay_apart);
  g_test_add_func ("/chrome/import/labels-tell-processes-apart", test_labels_tell_processes_apart);
  g_test_add_func ("/chrome/import/arguments", test_arguments);
  g_test_add_func ("/chrome/import/counters", test_counters);
  g_test_add_func ("/chrome/import/async-slices", test_async_slices);
  g_test_add_func ("/chrome/import/flows", test_flows);
  g_test_add_func ("/chrome/import/samples", test_samples);
  g_test_add_func ("/chrome/import/system-trace", test_system_trace);
  g_test_add_func ("/chrome/import/deep-nesting", test_deep_nesting);
  g_test_add_func ("/chrome/import/damage", test_damage);
  g_test_add_func ("/chrome/import/real-trace", test_a_real_trace);
  return g_test_run ();
}
