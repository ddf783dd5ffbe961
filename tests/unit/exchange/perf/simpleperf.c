/* simpleperf's perf.data, and its report. */
#include "made.h"

#define KERNEL_AT G_GUINT64_CONSTANT (0xffffff8000000000)
#define APK_LIBRARY "/data/app/base.apk!/lib/arm64-v8a/libgame.so"
#define JIT_FILE "/data/local/tmp/x_jit_app_cache:0-99"

static void
put_number (PlbBuffer *out, guint field, guint64 value)
{
  plb_buffer_put_varint (out, field << 3);
  plb_buffer_put_varint (out, value);
}

static void
put_string (PlbBuffer *out, guint field, const char *text)
{
  plb_buffer_put_varint (out, field << 3 | 2);
  plb_buffer_put_block (out, &(PlbBuffer){ (guint8 *) text, strlen (text) });
}

/* These two clear @message. */
static void
put_message (PlbBuffer *out, guint field, PlbBuffer *message)
{
  plb_buffer_put_varint (out, field << 3 | 2);
  plb_buffer_put_block (out, message);
  plb_buffer_clear (message);
}

static void
put_sized (PlbBuffer *out, PlbBuffer *message)
{
  put_u32 (out, (guint32) message->size);
  plb_buffer_put (out, message->data, message->size);
  plb_buffer_clear (message);
}

/* A file with one symbol of 0x20 bytes. Its first code is at the address 0x8000 and the offset 0x3000. */
static void
list_file (Made *made, guint feature, const char *path, guint type, guint64 address, const char *name)
{
  PlbBuffer entry = { 0 };
  PlbBuffer part = { 0 };

  if (feature == 128)
    {
      put_text (&entry, path);
      put_u32 (&entry, type);
      put_words (&entry, WORDS (0x8000));
      put_u32 (&entry, 1);
      put_words (&entry, WORDS (address));
      put_u32 (&entry, 0x20);
      put_text (&entry, name);
      put_words (&entry, WORDS (0x3000));
    }
  else
    {
      put_string (&entry, 1, path);
      put_number (&entry, 2, type);
      put_number (&entry, 3, 0x8000);
      put_number (&part, 1, address);
      put_number (&part, 2, 0x20);
      put_string (&part, 3, name);
      put_message (&entry, 4, &part);
      put_number (&part, 1, 0x3000);
      put_message (&entry, type == 1 ? 7 : 6, &part);
    }
  put_sized (&made->features[feature], &entry);
}

static void
add_split_kallsyms (Made *made)
{
  static const char list[] = "ffffff8000000100 T listed\nffffff8000000200 T _etext\n";
  PlbBuffer record = { 0 };

  put_words (&record, WORDS (PAIR (32769, (12 + sizeof list) << 16)));
  put_u32 (&record, sizeof list);
  put_text (&record, list);
  put_record (&made->data, 32772, 0, record.data, 21);
  put_record (&made->data, 32772, 0, record.data + 21, record.size - 21);
  put_record (&made->data, 32773, 0, NULL, 0);
  plb_buffer_clear (&record);
}

static void
make_app (Made *made, guint feature)
{
  made_init (made);
  add_split_kallsyms (made);
  list_file (made, feature, "[kernel.kallsyms]", 0, KERNEL_AT, "kernel");
  list_file (made, feature, "/vendor/wifi.ko", 1, 0x8000, "module");
  list_file (made, feature, APK_LIBRARY, 2, 0x8100, "_ZN4game4drawEv");
  list_file (made, feature, "/data/app/base.vdex", 3, 0x440, "app.Main.run");
  list_file (made, feature, JIT_FILE, 2, 0x70000, "app.Main.hot");
  list_file (made, feature, "perf-7.map", 4, 0x90000, "script");
  made_map (made, -1, 0, KERNEL_AT + 0x10000, 0x8000, 0, "/vendor/wifi.ko");
  made_map (made, 7, 0, 0x10000, 0x1000, 0x3000, APK_LIBRARY);
  made_map (made, 7, 0, 0x20000, 0x1000, 0x400, "/data/app/base.vdex");
  /* Its time is later than that of the sample which follows it. */
  made_stamped (made, 10, 2, 7, 999, JIT_FILE, WORDS (PAIR (7, 7), 0x70000, 0x40, 0, 0, 0, 0, 0x4000));
  made_sample (made, 7, 7, 100,
               WORDS (KERNEL, KERNEL_AT + 0x13004, KERNEL_AT, KERNEL_AT + 0x100, USER, 0x10120, 0x10100,
                      0x70000, 0x70020, 0x20040, 0x90000));
}

static void
test_symbols (void)
{
  for (guint form = 0; form < 3; form++)
    {
      g_auto (Made) made;

      make_app (&made, form == 0 ? 128 : 132);
      if (form == 2)
        made_compress (&made, 81, 50);

      g_auto (Imported) imported = import_perf (made_file (&made));
      assert_text (describe_samples (&imported),
                   "*10:script;app.Main.run;[JIT app cache]+0;app.Main.hot;game::draw();"
                   "libgame.so+3120;listed;kernel;module");
      g_assert_true (plb_capture_get_info (imported.capture).complete);
    }
}

static void
add_meta_info (Made *made, const char *key, const char *value)
{
  put_text (&made->features[129], key);
  put_text (&made->features[129], value);
}

static void
test_off_cpu (void)
{
  g_auto (Made) made;

  made_init (&made);
  made.events[made.n_events++] = (MadeEvent){ 2, 91, 1, USUAL_FIELDS };
  add_meta_info (&made, "trace_offcpu", "true");
  add_meta_info (&made, "event_type_info", "cpu-clock,1,0\nsched:sched_switch,2,91");
  add_meta_info (&made, "app_package_name", "com.example");
  add_meta_info (&made, "record_stat", "sample_count=4,userspace_lost_samples=6");
  made_map (&made, 7, 0, 0x1000, 0x100, 0, "a");
  made_record (&made, 32774, 0, WORDS (1, 1, 50));
  made_record (&made, 9, 2, WORDS (0x1001, PAIR (7, 7), 100, 50, 0, 1, 0));
  made_stamped (&made, 14, 0, 7, 400, NULL, NULL, 0);
  made_record (&made, 9, 2, WORDS (0x1002, PAIR (7, 7), 500, 2, 0, 1, 0));
  made_sample (&made, 7, 7, 570, WORDS (USER, 0x1003));

  g_auto (Imported) imported = import_perf (made_file (&made));
  assert_text (describe_samples (&imported), "*300:cut;a+1 *70:cut;a+2 *10:cut;a+3");
  g_assert_nonnull (plb_capture_find_track (imported.capture, "cpu.samples.off_cpu"));
  g_assert_cmpstr (plb_capture_get_note (imported.capture, PLB_NOTE_TARGET_NAME), ==, "com.example");
  g_assert_cmpuint (plb_capture_get_info (imported.capture).lost_samples, ==, 6);
}

static void
put_report_record (PlbBuffer *out, guint field, PlbBuffer *message)
{
  PlbBuffer record = { 0 };

  put_message (&record, field, message);
  put_sized (out, &record);
}

static void
put_report_sample (PlbBuffer *out, guint64 time, guint event, gint64 symbol)
{
  PlbBuffer sample = { 0 };
  PlbBuffer frame = { 0 };

  put_number (&sample, 1, time);
  put_number (&sample, 2, 8);
  put_number (&frame, 3, (guint64) symbol);
  put_message (&sample, 3, &frame);
  put_number (&frame, 3, 0);
  put_message (&sample, 3, &frame);
  put_number (&sample, 4, 25);
  put_number (&sample, 5, event);
  put_report_record (out, 1, &sample);
}

static GBytes *
make_report (void)
{
  PlbBuffer out = { 0 };
  PlbBuffer message = { 0 };

  plb_buffer_put (&out, "SIMPLEPERF\1", 12);
  put_string (&message, 1, "cpu-clock:u");
  put_string (&message, 1, "sched:sched_switch");
  put_number (&message, 6, 1);
  put_report_record (&out, 5, &message);
  put_number (&message, 1, 1);
  put_number (&message, 2, 450);
  put_number (&message, 3, 8);
  put_report_record (&out, 6, &message);
  put_report_sample (&out, 100, 0, 1);
  put_report_sample (&out, 200, 1, -1);
  put_report_sample (&out, 500, 0, 77);
  put_number (&message, 2, 4);
  put_report_record (&out, 2, &message);
  put_string (&message, 2, "/system/lib64/libc.so");
  put_string (&message, 3, "main");
  put_string (&message, 3, "malloc");
  put_report_record (&out, 3, &message);
  put_number (&message, 1, 8);
  put_number (&message, 2, 7);
  put_string (&message, 3, "worker");
  put_report_record (&out, 4, &message);
  put_u32 (&out, 0);
  return g_bytes_new_with_free_func (out.data, out.size, free, out.data);
}

static Imported
import_report (GBytes *file, gsize n_missing)
{
  return imported_from (&plb_simpleperf_report_importer, g_bytes_get_data (file, NULL),
                        g_bytes_get_size (file) - n_missing);
}

static void
test_report (void)
{
  g_autoptr (GBytes) file = make_report ();
  g_auto (Imported) imported = import_report (file, 0);
  g_auto (Imported) cut = import_report (file, 30);

  assert_text (describe_samples (&imported),
               "worker*25:main;malloc worker*250:main;libc.so+0 worker*25:main;libc.so+0");
  assert_text (imported_describe_slices (&imported, "sched.threads[8]"), "Running@350+51");
  g_assert_cmpuint (plb_capture_get_info (imported.capture).lost_samples, ==, 4);
  g_assert_true (plb_capture_get_info (imported.capture).complete);
  g_assert_cmpuint (count_samples (&cut).n_samples, ==, 3);
  g_assert_false (plb_capture_get_info (cut.capture).complete);
}

static void
test_damage (void)
{
  guint rounds = g_test_thorough () ? 5000 : 60;
  g_autoptr (GBytes) report = make_report ();

  imported_try_damage (&plb_simpleperf_report_importer, g_bytes_get_data (report, NULL),
                       g_bytes_get_size (report), rounds);
  for (guint feature = 128; feature <= 132; feature += 4)
    {
      g_auto (Made) made;

      make_app (&made, feature);

      g_autoptr (GBytes) file = made_file (&made);
      imported_try_damage (&plb_perf_data_importer, g_bytes_get_data (file, NULL), g_bytes_get_size (file),
                           rounds);
    }
}

static void
test_real_small (void)
{
  GBytes *file = read_shared_trace ("simpleperf-small.perf.data");

  if (file == NULL)
    return;
  if (g_test_thorough ())
    imported_try_damage (&plb_perf_data_importer, g_bytes_get_data (file, NULL), g_bytes_get_size (file),
                         2000);

  g_auto (Imported) imported = import_perf (file);
  g_autofree char *samples = describe_samples (&imported);
  Totals totals = count_samples (&imported);

  g_assert_cmpuint (totals.n_samples, ==, 27);
  g_assert_cmpuint (totals.n_threads, ==, 1);
  g_assert_cmpuint (totals.weight, ==, 11927937);
  g_assert_nonnull (strstr (samples, ";malloc"));
}

static void
test_real_bitmaps (void)
{
  GBytes *file = read_shared_trace ("simpleperf-bitmaps.perf.data");

  if (file == NULL)
    return;

  g_auto (Imported) imported = import_perf (file);
  Totals totals = count_samples (&imported);

  g_assert_cmpuint (totals.n_samples, ==, 525);
  g_assert_cmpuint (totals.n_processes, ==, 1);
  g_assert_cmpuint (totals.n_threads, ==, 9);
  g_assert_cmpuint (totals.weight, ==, 131250000);
  g_assert_null (imported_find_warning (&imported, "import-skipped"));
}

static void
test_real_report (void)
{
  g_autoptr (GBytes) file = read_shared_trace ("simpleperf-cpu-clock.trace.gz");

  if (file == NULL)
    return;

  g_auto (Imported) imported = import_report (file, 0);
  Totals totals = count_samples (&imported);

  g_assert_cmpuint (totals.n_samples, ==, 1234);
  g_assert_cmpuint (totals.n_threads, ==, 14);
  /* Its switches, and the ends of three threads that exit while they run. */
  g_assert_cmpuint (plb_builder_count_events (imported.builder), ==, 1234 + 902 + 3);
  g_assert_cmpuint (plb_capture_get_info (imported.capture).lost_samples, ==, 0);
  g_assert_true (plb_capture_get_info (imported.capture).complete);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/exchange/simpleperf/symbols", test_symbols);
  g_test_add_func ("/exchange/simpleperf/off-cpu", test_off_cpu);
  g_test_add_func ("/exchange/simpleperf/report", test_report);
  g_test_add_func ("/exchange/simpleperf/damage", test_damage);
  g_test_add_func ("/exchange/simpleperf/real-small", test_real_small);
  g_test_add_func ("/exchange/simpleperf/real-bitmaps", test_real_bitmaps);
  g_test_add_func ("/exchange/simpleperf/real-report", test_real_report);
  return g_test_run ();
}
