#include "checks.h"
#include "exchange/system/ftrace-text.h"

#define MARK(time, text) " app-11 ( 10) [001] ...1 0.0000000" time ": tracing_mark_write: " text "\n"

static gboolean
recognises (const char *text)
{
  return plb_ftrace_text_importer.recognises ((const guint8 *) text, strlen (text));
}

static Imported
import_text (const char *text)
{
  g_assert_true (recognises (text));
  return imported_from (&plb_ftrace_text_importer, text, strlen (text));
}

static gboolean
is_complete (const Imported *imported)
{
  return plb_capture_get_info (imported->capture).complete;
}

static void
test_every_layout_of_columns (void)
{
  static const struct
  {
    const char *columns;
    const char *owner;
  } cases[] = {
    { "  app-11    (   10) [001] d..3   5.000002:", "app 10/11" },
    { "app-11 (-------) [001] d..2. 5.000002:", "app 0/11" },
    { "  app-11    [001] d..3   5.000002:", "app 0/11" },
    { "  app-11    [001]  5.000002000:", "app 0/11" },
    { "Jit thread pool-11 [001] .... 5.000002:", "Jit thread pool 0/11" },
    { "irq/7-a-1 [2] (3)-11 ( 10) [001] .... 5.000002:", "irq/7-a-1 [2] (3) 10/11" },
    { "a-1 [002] b-11 [001] .... 5.000002:", "a-1 [002] b 0/11" },
    { "#app-11 [001] .... 5.000002:", "#app 0/11" },
    { "<...>-11 (10) [001] .... 5.000002:", " 10/11" },
    { "boot_instance:      app-11 [001] 5.000002:", "app 0/11" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *text
          = g_strdup_printf ("\xef\xbb\xbf%s tracing_mark_write: hello: x\r\n", cases[i].columns);
      g_auto (Imported) imported = import_text (text);

      assert_slices (&imported, "thread.slices[11]", "hello: x@0+0");
      assert_text (describe_owner (&imported, "thread.slices[11]"), cases[i].owner);
      g_assert_cmpstr (plb_capture_get_note (imported.capture, PLB_NOTE_TIME_ORIGIN), ==, "5.000002000");
    }
}

/* clang-format off */
static const char markers[] =
  "capturing trace... done\nTRACE:\n# tracer: nop\n"
  MARK ("00", "B|10|outer|a=1")
  MARK ("01", "B|99|inner")
  MARK ("02", "E")
  MARK ("03", "C|10|queue|2")
  MARK ("04", "C|10|queue|2.5|category")
  MARK ("05", "C|10|a|b|-7")
  MARK ("06", "S|10|load|0")
  MARK ("07", "S|10|load|1")
  MARK ("08", "F|10|load|0")
  MARK ("09", "F|10|load|1")
  MARK ("10", "G|10|Track|one|5")
  MARK ("11", "G|10|Track|two|6")
  MARK ("12", "H|10|Track|5")
  MARK ("13", "H|10|Track|two|6")
  MARK ("14", "N|10|Track|now")
  MARK ("15", "I|10|here")
  MARK ("16", "E|10")
  MARK ("17", "E|10")
  MARK ("18", "C|10|queue")
  MARK ("19", "Q|10|x");
/* clang-format on */

static void
test_markers (void)
{
  g_auto (Imported) imported = import_text (markers);

  assert_slices (&imported, "thread.slices[11]", "outer|a=1@0+16 inner@1+1 here@15+0");
  assert_text (describe_owner (&imported, "thread.slices[11]"), "app 10/11");
  assert_points (&imported, "process.counter.queue[10]", "3=2 4=2.5");
  assert_points (&imported, "process.counter.a|b[10]", "5=-7");
  assert_slices (&imported, "process.async.load[10]", "load@6+2 load@7+2");
  assert_slices (&imported, "process.async.Track[10]", "one@10+2 two@11+2 now@14+0");
  g_assert_cmpuint (imported_count_skipped (&imported, "unreadable print events"), ==, 2);
  g_assert_cmpuint (imported_count_skipped (&imported, NULL), ==, 3);
}

static const char kernel_switches[]
    = "a b-7 [000] d..3 1.000000: sched_switch: prev_comm=a b prev_pid=7 prev_prio=120 prev_state=R+ ==> "
      "next_comm=k/1:2 [x] next_pid=8 next_prio=120\n"
      "x-8 [000] d..3 1.000001: sched_switch: prev_comm=k/1:2 [x] prev_pid=8 prev_prio=120 prev_state=D|K "
      "==> "
      "next_comm=a b next_pid=7 next_prio=120\n"
      "a b-7 [000] d..3 1.000003: sched_wakeup: comm=k/1:2 [x] pid=8 prio=120 success=1 target_cpu=000\n"
      "a b-7 [000] d..3 1.000004: print: tracing_mark_write: I|7|mark\n";
static const char trace_cmd_switches[]
    = "version = 6\nCPU 1 is empty\ncpus=2\n"
      "a b-7 [000] 1.000000: sched_switch:   a b:7 [120] R ==> k/1:2 [x]:8 [120]\n"
      "x-8 [000] 1.000001: sched_switch:   k/1:2 [x]:8 [120] D ==> a b:7 [120]\n"
      "a b-7 [000] 1.000003: sched_wakeup:   k/1:2 [x]:8 [120] success=1 CPU:000\n"
      "a b-7 [000] 1.000004: print:   0xffffffc0001a2b3c: I|7|mark\n";

static void
test_kernel_and_trace_cmd_agree (void)
{
  const char *const texts[] = { kernel_switches, trace_cmd_switches };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    {
      g_auto (Imported) imported = import_text (texts[i]);

      assert_slices (&imported, "sched.cores[0]", "k/1:2 [x] (8)@0+1000 a b (7)@1000+3001");
      assert_slices (&imported, "sched.threads.waiting[7]", "Waiting@0+1000");
      assert_slices (&imported, "sched.threads.sleeping[8]", "Sleeping@1000+2000");
      assert_slices (&imported, "thread.slices[7]", "mark@4000+0");
      g_assert_cmpuint (imported_count_skipped (&imported, NULL), ==, 0);
    }
}

#define EVENT(time, text) "k-5 (5) [002] .... 0.0000000" time ": " text "\n"

/* clang-format off */
static const char counters[] =
  EVENT ("00", "cpu_frequency: state=300000 cpu_id=4")
  EVENT ("01", "cpu_idle: state=2 cpu_id=1")
  EVENT ("02", "cpu_idle: state=4294967295 cpu_id=1")
  EVENT ("03", "clock_set_rate: gpu clk state=5 cpu_id=0")
  EVENT ("04", "clk_set_rate: uart0 24000000")
  EVENT ("05", "clk_disable: uart0")
  EVENT ("06", "gpu_frequency: gpu_freq=587000Khz gpu_id=0")
  EVENT ("07", "suspend_resume: CPU_OFF[1] begin")
  EVENT ("08", "suspend_resume: CPU_OFF[1] end")
  EVENT ("09", "rss_stat: mm_id=3 curr=1 member=1 size=8192B")
  EVENT ("10", "rss_stat: mm_id=3 curr=1 type=MM_ANONPAGES size=4096B")
  EVENT ("11", "thermal_power_cpu_get_power: cpus=00000001,00000002 freq=850000 "
               "load={0x24,0x31} dynamic_power=166")
  EVENT ("12", "thermal_power_allocator: thermal_zone_id=1 req_power={1498 428} total_req_power=1926")
  EVENT ("13", "task_newtask: pid=6 comm=k clone_flags=3d0f00 oom_score_adj=0")
  EVENT ("14", "irq_handler_entry: irq=3 name=arch_timer")
  EVENT ("15", "irq_handler_exit: irq=3 ret=handled")
  EVENT ("16", "cpu_frequency: cpu_id=4")
  EVENT ("17", "sys_read(fd: 3, count: 1)")
  EVENT ("18", "binder_lock: tag=x")
  "k-6 [000] 0.000000019: tracing_mark_write: x\nnonsense\n";
/* clang-format on */

static void
test_counters_have_their_units (void)
{
  g_auto (Imported) imported = import_text (counters);

  assert_points (&imported, "cpu.frequency[4]", "0=300000000");
  assert_points (&imported, "cpu.idle_depth[1]", "1=3 2=0");
  assert_points (&imported, "clock.rate.gpu_clk", "3=5");
  assert_points (&imported, "clock.frequency.uart0", "4=24000000");
  assert_points (&imported, "clock.enabled.uart0", "5=0");
  assert_points (&imported, "gpu.frequency[0]", "6=587000000");
  assert_slices (&imported, "power.suspend", "CPU_OFF@7+1");
  assert_points (&imported, "process.counter.rss_anon[5]", "9=8192 10=4096");
  assert_points (&imported, "thermal.actor.core_load[32]", "11=49");
  assert_points (&imported, "thermal.actor.dynamic_power.cores_1_32", "11=0.166");
  assert_points (&imported, "thermal.allocator.actor_requested.zone_1_2", "12=0.428");
  assert_points (&imported, "thermal.allocator.requested[1]", "12=1.926");
  assert_text (describe_owner (&imported, "thread.slices[6]"), "k 5/6");
  assert_slices (&imported, "cpu.interrupts[2]", "arch_timer@14+1");
  g_assert_cmpstr (imported_find_warning (&imported, "import-skipped"), ==,
                   "Some of the trace was left out: binder_lock events (1); lines that are not trace events "
                   "(1); syscall events (1); unreadable cpu_frequency events (1).");
}

static void
test_lost_events (void)
{
  g_auto (Imported) imported = import_text (
      MARK ("00", "C|10|n|1") "CPU:1 [LOST 120 EVENTS]\nCPU:1 [3 EVENTS DROPPED]\n" MARK ("50", "C|10|n|2"));
  g_auto (Imported) wrapped
      = import_text ("# tracer: nop\n# entries-in-buffer/entries-written: 1/11   #P:8\n" MARK ("00", "x"));
  g_autoptr (GArray) losses
      = plb_capture_dup_losses (imported.capture, get_track (&imported, "process.counter.n[10]"));

  g_assert_cmpuint (losses->len, ==, 1);
  g_assert_cmpint (g_array_index (losses, PlbRange, 0).end_ns, ==, 50);
  assert_warns (&imported, "ftrace-lost", " 123 events");
  assert_warns (&wrapped, "ftrace-lost", " 10 events");
}

static void
test_cut_line_is_not_believed (void)
{
  g_auto (Imported) imported = import_text (
      EVENT ("00", "cpu_frequency: cpu_id=0 state=300000") "k-5 [002] 1.0: cpu_frequency: cpu_id=0 state=3");

  assert_points (&imported, "cpu.frequency[0]", "0=300000000");
  g_assert_false (is_complete (&imported));
  assert_warns (&imported, "import-incomplete", "line 2");
}

static void
test_long_line_is_skipped (void)
{
  g_autofree char *name = g_strnfill (PLB_FTRACE_MAX_LINE * 3, 'x');
  g_autofree char *text = g_strdup_printf (MARK ("00", "I|10|%s") MARK ("01", "I|10|next"), name);
  g_auto (Imported) imported = import_text (text);

  assert_slices (&imported, "thread.slices[11]", "next@0+0");
  g_assert_cmpuint (imported_count_skipped (&imported, "lines longer than 16 KiB"), ==, 1);
  g_assert_true (is_complete (&imported));
}

static const char page[]
    = "<!DOCTYPE html>\n<html><head><title>Android System Trace</title>\n<script>\n" MARK (
        "00", "I|10|sample") "</script>\n"
                             "  <script class=\"trace-data\" type=\"application/text\">\nPROCESS DUMP\n"
                             "USER PID PPID VSZ RSS WCHAN PC S NAME COMM\nu0_a1 10 1 5 5 ep_poll 0 S "
                             "com.example.game example.game\n"
                             "USER PID TID CMD\nu0_a1 10 12 Jit thread pool\n  </script>\n"
                             "  <script class=\"trace-data\" type=\"application/text\">\n# tracer: nop\n"
                             "<...>-12 (-----) [000] ...1 0.000000001: tracing_mark_write: work\n" MARK (
                                 "02", "C|10|n|1") "  </script>\n"
                                                   "  <script class=\"trace-data\" "
                                                   "type=\"application/text\">\n{\"traceEvents\": []}  "
                                                   "</script>\n</html>";

static void
test_systrace_page (void)
{
  g_auto (Imported) imported = import_text (page);
  g_auto (Imported) cut
      = imported_from (&plb_ftrace_text_importer, page, (gsize) (strstr (page, "C|10") - page));
  g_auto (Imported) empty = import_text ("<!DOCTYPE html>\n<title>Android System Trace</title>\n");
  g_auto (Imported) old
      = import_text ("<!DOCTYPE HTML>\n<script>\n  var linuxPerfData = \"\\\n# tracer: nop\\n\\\n"
                     "a-11 [000] 1.0: 0: B|10|draw\\n\\\na-11 [000] 1.5: 0: E\\n\";\n</script>\n");
  g_auto (Imported) bare
      = import_text ("<!DOCTYPE HTML>\n<script>\n  var linuxPerfData = \"\\\n# tracer: nop\n"
                     "a-11 [000] 1.0: 0: B|10|draw\na-11 [000] 1.5: 0: E\n  </script>\n</html>\n");

  assert_slices (&bare, "thread.slices[11]", "draw@0+500000000");
  g_assert_true (is_complete (&bare));
  assert_text (describe_owner (&imported, "thread.slices[12]"), "Jit thread pool 10/12");
  assert_text (describe_owner (&imported, "process.counter.n[10]"), "com.example.game 10/0");
  g_assert_cmpuint (count_events (&imported, ""), ==, 2);
  g_assert_cmpuint (imported_count_skipped (&imported, NULL), ==, 1);
  g_assert_true (is_complete (&imported));
  g_assert_cmpuint (count_events (&cut, ""), ==, 1);
  g_assert_false (is_complete (&cut));
  g_assert_error (empty.error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA);
  assert_slices (&old, "thread.slices[11]", "draw@0+500000000");
  g_assert_cmpuint (imported_count_skipped (&old, NULL), ==, 0);
}

/* As `atrace -z` writes it. */
static GByteArray *
pack (const char *text)
{
  g_autoptr (GZlibCompressor) zlib = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_ZLIB, -1);
  static const char preamble[] = "capturing trace... done\nTRACE:\n";
  guint8 packed[8192];
  gsize n_read;
  gsize size;

  g_assert_cmpint (g_converter_convert (G_CONVERTER (zlib), text, strlen (text), packed, sizeof packed,
                                        G_CONVERTER_INPUT_AT_END, &n_read, &size, NULL),
                   ==, G_CONVERTER_FINISHED);
  return g_byte_array_append (
      g_byte_array_append (g_byte_array_new (), (const guint8 *) preamble, strlen (preamble)), packed,
      (guint) size);
}

static void
test_packed_by_atrace (void)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < 1000; i++)
    g_string_append_printf (text, "app-11 [001] %u.5: tracing_mark_write: I|10|tick\n", i);

  g_autoptr (GByteArray) packed = pack (text->str);
  g_auto (Imported) whole = imported_from (&plb_ftrace_text_importer, packed->data, packed->len);
  g_auto (Imported) cut = imported_from (&plb_ftrace_text_importer, packed->data, packed->len / 2);

  g_assert_true (plb_ftrace_text_importer.recognises (packed->data, packed->len));
  g_assert_cmpuint (count_events (&whole, "thread.slices"), ==, 1000);
  g_assert_true (is_complete (&whole));
  g_assert_cmpuint (count_events (&cut, "thread.slices"), >, 300);
  g_assert_false (is_complete (&cut));
}

static void
test_other_text_is_not_recognised (void)
{
  g_assert_false (recognises (""));
  g_assert_false (recognises ("time,fps\n0,60\n"));
  g_assert_false (recognises ("main;run-1 [2] 5\n"));
  g_assert_false (recognises ("<!DOCTYPE html>\n<p>Hello</p>\n"));
  g_assert_false (recognises ("{\"systemTraceEvents\": \"a-1 [000] 1.0: cpu_idle: state=1\"}\n"));
  /* perf script */
  g_assert_false (recognises ("app 11 [001] 5.000002: cpu-clock: ffff main\n"));
}

static void
test_damage (void)
{
  g_autofree char *text = g_strconcat (markers, kernel_switches, trace_cmd_switches, counters, NULL);
  g_autoptr (GByteArray) packed = pack (markers);
  guint rounds = g_test_thorough () ? 6000 : 30;

  imported_try_damage (&plb_ftrace_text_importer, text, strlen (text), rounds * 2);
  imported_try_damage (&plb_ftrace_text_importer, page, strlen (page), rounds);
  imported_try_damage (&plb_ftrace_text_importer, packed->data, packed->len, rounds / 2);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/ftrace-text/every-layout-of-columns", test_every_layout_of_columns);
  g_test_add_func ("/ftrace-text/markers", test_markers);
  g_test_add_func ("/ftrace-text/kernel-and-trace-cmd-agree", test_kernel_and_trace_cmd_agree);
  g_test_add_func ("/ftrace-text/counters-have-their-units", test_counters_have_their_units);
  g_test_add_func ("/ftrace-text/lost-events", test_lost_events);
  g_test_add_func ("/ftrace-text/cut-line-is-not-believed", test_cut_line_is_not_believed);
  g_test_add_func ("/ftrace-text/long-line-is-skipped", test_long_line_is_skipped);
  g_test_add_func ("/ftrace-text/systrace-page", test_systrace_page);
  g_test_add_func ("/ftrace-text/packed-by-atrace", test_packed_by_atrace);
  g_test_add_func ("/ftrace-text/other-text-is-not-recognised", test_other_text_is_not_recognised);
  g_test_add_func ("/ftrace-text/damage", test_damage);
  return g_test_run ();
}
