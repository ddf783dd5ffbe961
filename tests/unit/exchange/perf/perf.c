/* perf's own files. tests/system/test_perf_data.py compares real ones with "perf report". */
#include "made.h"

#define KERNEL_AT G_GUINT64_CONSTANT (0xffffffff81000000)
#define EXEC 0x2000

static void
name_thread (Made *made, int pid, int tid, guint64 time, guint misc, const char *name)
{
  made_stamped (made, 3, misc, tid, time, name, WORDS (PAIR (pid, tid)));
}

static void
add_task (Made *made, guint32 type, int pid, int tid, int parent, guint64 time)
{
  made_stamped (made, type, 0, tid, time, NULL, WORDS (PAIR (pid, parent), PAIR (tid, parent), time));
}

static void
make_app (Made *made)
{
  made_init (made);
  name_thread (made, 7, 7, 0, 0, "app");
  made_map (made, 7, 0, 0x1000, 0x1000, 0x500, "/none/app");
}

/* A thread, a child that runs another program, and a later process with the child's id. */
static void
make_family (Made *made)
{
  make_app (made);
  made_string_feature (made, 6, "x86_64");
  made_map (made, -1, 0, KERNEL_AT, 0x1000, 0, "[kernel.kallsyms]_text");
  made_sample (made, 7, 7, 100, WORDS (KERNEL, KERNEL_AT + 8, KERNEL_AT + 0x21, USER, 0x1010, 0x1021));
  add_task (made, 7, 7, 8, 7, 110);
  made_sample (made, 7, 8, 120, WORDS (USER, 0x1010, 0x1031, 0));
  add_task (made, 7, 9, 9, 7, 130);
  made_sample (made, 9, 9, 140, WORDS (USER, 0x1010, 0x1021));
  name_thread (made, 9, 9, 150, EXEC, "child");
  made_map (made, 9, 151, 0x1400, 0x100, 0, "/none/child");
  made_sample (made, 9, 9, 160, WORDS (USER, 0x1410, 0x1601));
  made_sample (made, 7, 7, 170, WORDS (USER, 0x1410, 0x77777, 0x1021));
  add_task (made, 4, 9, 9, 7, 180);
  made_sample (made, 9, 9, 181, WORDS (KERNEL, KERNEL_AT));
  add_task (made, 7, 9, 9, 7, 190);
  made_sample (made, 9, 9, 200, WORDS (USER, 0x1410));
}

#define FAMILY                                                                                               \
  "app*10:app+520;app+510;[kernel]+ffffffff81000020;[kernel]+ffffffff81000008 app*10:app+530;app+510 "       \
  "child*10:app+520;app+510 child*10:app+b00;child+10 app*10:cut;app+910 "                                   \
  "child*10:[kernel]+ffffffff81000000 "                                                                      \
  "app*10:cut;app+910"

static void
test_forms (void)
{
  for (guint form = 0; form < 6; form++)
    {
      g_auto (Made) made;

      make_family (&made);
      if (form >= 2)
        made_compress (&made, form >= 4 ? 83 : 81, 37);

      g_auto (Imported) imported = import_perf (form % 2 == 0 ? made_file (&made) : made_pipe (&made));
      assert_text (describe_samples (&imported), FAMILY);
      g_assert_true (plb_capture_get_info (imported.capture).complete);
      g_assert_null (imported_find_warning (&imported, "import-skipped"));
    }
}

static void
test_rounds (void)
{
  g_auto (Made) made;

  make_app (&made);
  made_sample (&made, 7, 7, 300, WORDS (USER, 0x1010, 0x1021));
  made_sample (&made, 7, 7, 100, WORDS (USER, 0x1010, 0x1021));
  made_record (&made, 68, 0, NULL, 0);
  made_map (&made, 7, 200, 0x1000, 0x1000, 0, "/none/new");
  made_record (&made, 68, 0, NULL, 0);

  g_auto (Imported) imported = import_perf (made_file (&made));
  assert_text (describe_samples (&imported), "app*10:app+520;app+510 app*10:new+20;new+10");
}

/* Mappings overlap at random, and a plain array says which is on top. */
static void
test_overlaps (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (3);
  g_autoptr (GString) expected = g_string_new (NULL);
  guint starts[64] = { 0 };
  guint owners[64] = { 0 };
  g_auto (Made) made;

  made_init (&made);
  made_map (&made, 7, 0, 0x1000, 64, 0, "/none/0");
  for (guint i = 1; i < 300; i++)
    {
      guint start = (guint) g_rand_int_range (rand, 0, 64);
      guint size = (guint) g_rand_int_range (rand, 1, MIN (65 - (int) start, 20));
      guint probe = (guint) g_rand_int_range (rand, 0, 64);
      g_autofree char *path = g_strdup_printf ("/none/%u", i);

      made_map (&made, 7, 2 * (guint64) i, 0x1000 + start, size, 0, path);
      for (guint at = start; at < start + size; at++)
        {
          starts[at] = start;
          owners[at] = i;
        }
      made_sample (&made, 7, 7, 2 * i + 1, WORDS (USER, 0x1000 + probe));
      g_string_append_printf (expected, "%s*10:cut;%u+%x", i > 1 ? " " : "", owners[probe],
                              probe - starts[probe]);
    }

  g_auto (Imported) imported = import_perf (made_file (&made));
  assert_text (describe_samples (&imported), expected->str);
}

/* Each field that may come before the user's stack is there or not, in a file of two events. */
static void
test_fields (void)
{
  static const struct
  {
    guint bit;
    gsize count;
    guint64 words[5];
  } fields[] = {
    { 16, 1, { 2 } },
    { 0, 1, { 0x1010 } },
    { 1, 1, { PAIR (7, 7) } },
    { 2, 1, { 100 } },
    { 3, 1, { 0xdead } },
    { 6, 1, { 2 } },
    { 9, 1, { 99 } },
    { 7, 1, { 3 } },
    { 8, 1, { 55 } },
    { 4, 3, { 5, 6, 7 } },
    { 5, 4, { 3, USER, 0x1010, 0x1021 } },
    { 10, 2, { PAIR (12, 1), 2 } },
    { 11, 5, { 1, 0, 0x1030, 0x1040, 0 } },
    { 12, 3, { 2, 11, 12 } },
    { 14, 1, { 9 } },
    { 15, 1, { 9 } },
  };
  g_autoptr (GRand) rand = g_rand_new_with_seed (4);

  for (guint round = 0; round < 40; round++)
    {
      guint64 type = (g_rand_int (rand) & 0x1dfff) | 2 | 1 << 5 | (round % 2 == 0 ? 1 << 16 : 1 << 6);
      gsize n_trailing = (gsize) __builtin_popcountll (type & 0x102c6);
      guint64 map[11] = { PAIR (7, 7), 0x1000, 0x1000, 0, 'a' };
      g_autoptr (GArray) words = g_array_new (FALSE, FALSE, sizeof (guint64));
      g_auto (Made) made = { { { 1, 0, 1, type }, { 0, 1, 77, type, 3, 1 << 17, 3 } }, 2 };

      for (guint i = 0; i < G_N_ELEMENTS (fields); i++)
        if ((type >> fields[i].bit & 1) != 0)
          g_array_append_vals (words, fields[i].words, (guint) fields[i].count);
      made_record (&made, 1, 2, map, 5 + n_trailing);
      made_record (&made, 9, 2, (guint64 *) words->data, words->len);

      g_auto (Imported) imported = import_perf (made_file (&made));
      assert_text (describe_samples (&imported), (type & 1 << 8) != 0 ? "*55:a+20;a+10" : "*77:a+20;a+10");
      g_assert_true ((imported_find_warning (&imported, "samples-untimed") != NULL) == ((type & 4) == 0));
    }
}

static void
test_group (void)
{
  g_auto (Made) made;

  make_app (&made);
  made.events[0] = (MadeEvent){ 0, 0, 1000, USUAL_FIELDS | 1 << 4, 4 | 8 };
  made.events[made.n_events++] = (MadeEvent){ 0, 1, 0, USUAL_FIELDS | 1 << 4, 4 | 8 };
  name_thread (&made, 7, 7, 50, EXEC, "app");
  made_record (&made, 9, 2, WORDS (0x1010, PAIR (7, 7), 100, 1, 0, 1000, 2, 1010, 1, 400, 2, 0));
  made_record (&made, 9, 2, WORDS (0x1010, PAIR (7, 7), 200, 1, 0, 1000, 2, 2030, 1, 1000, 2, 0));

  g_auto (Imported) imported = import_perf (made_file (&made));
  assert_text (describe_samples (&imported), "app*1010:cut;app+510 app*1020:cut;app+510");
  assert_text (imported_describe_points (&imported, "perf.instructions[0]"), "0=nan 50=400 150=600");
}

static void
test_events (void)
{
  g_auto (Made) made;

  make_app (&made);
  made.events[made.n_events++] = (MadeEvent){ 0, PAIR (0, 4), 1, USUAL_FIELDS };
  made.events[made.n_events++] = (MadeEvent){ 0, PAIR (0, 8), 1, USUAL_FIELDS };
  for (guint id = 1; id <= 4; id++)
    made_record (&made, 9, 2, WORDS (0x1010, PAIR (7, 7), 100 + id, id, 0, 5, 0));

  g_auto (Imported) imported = import_perf (made_file (&made));
  g_assert_cmpuint (count_samples (&imported).n_samples, ==, 3);
  g_assert_nonnull (plb_capture_find_track (imported.capture, "cpu.samples.cycles"));
  g_assert_nonnull (strstr (imported_find_warning (&imported, "several-events"), "cpu-clock and cycles"));
  g_assert_cmpuint (imported_count_skipped (&imported, "samples of events"), ==, 1);
}

static void
test_branch_stack (void)
{
  g_auto (Made) made;

  make_app (&made);
  made.events[0].fields |= 1 << 11;
  made.events[0].branch_type = 1 << 11;
  made_record (&made, 9, 2,
               WORDS (0x1010, PAIR (7, 7), 100, 1, 0, 5, 0, 2, 0x1100, 0x1000, 0, 0x1200, 0x10f0, 0));

  g_auto (Imported) imported = import_perf (made_file (&made));
  assert_text (describe_samples (&imported), "app*5:app+700;app+600;app+510");
}

static void
list_build_id (Made *made, guint misc, guint64 first, guint64 second, guint64 third, char name)
{
  PlbBuffer body = { 0 };

  put_u32 (&body, G_MAXUINT32);
  put_words (&body, WORDS (first, second, third, (guint64) name));
  put_record (&made->features[2], 0, misc, body.data, body.size);
  plb_buffer_clear (&body);
}

static void
test_build_ids (void)
{
  g_autoptr (GString) ids = g_string_new (NULL);
  g_auto (Made) made;

  made_init (&made);
  list_build_id (&made, 0, 1, 2, 3, 'a');
  list_build_id (&made, 0, 1, 2, 0, 'b');
  list_build_id (&made, 0x8000, 1, 2, PAIR (0, 20), 'c');
  made_map (&made, 7, 0, 0x1000, 0x100, 0, "a");
  made_map (&made, 7, 0, 0x2000, 0x100, 0, "b");
  made_map (&made, 7, 0, 0x3000, 0x100, 0, "c");
  made_stamped (&made, 10, 0x4002, 7, 0, "d",
                WORDS (PAIR (7, 7), 0x4000, 0x100, 0, PAIR (4, 0xddccbbaa), 9, 9, 5));
  made_map (&made, 7, 0, 0x5000, 0x100, 0, "//anon");
  made_sample (&made, 7, 7, 100, WORDS (USER, 0x1001, 0x2001, 0x3001, 0x4001, 0x5001));

  g_auto (Imported) imported = import_perf (made_file (&made));
  g_autoptr (GArray) uses = plb_capture_dup_image_uses (imported.capture, NULL);
  for (guint i = 0; i < uses->len; i++)
    g_string_append_printf (ids, "%s=%s ", g_array_index (uses, PlbImageUse, i).image->path,
                            g_array_index (uses, PlbImageUse, i).image->build_id);
  g_assert_cmpstr (
      ids->str, ==,
      "/tmp/perf-7.map= a=0100000000000000020000000000000003000000 b=01000000000000000200000000000000 "
      "c=0100000000000000020000000000000000000000 d=aabbccdd ");
  assert_text (describe_samples (&imported), "*10:perf-7.map+5000;d+0;c+0;b+0;a+1");
}

static void
test_bpf_program (void)
{
  g_auto (Made) made;

  make_app (&made);
  made_stamped (&made, 17, 0, 0, 10, "bpf_first", WORDS (KERNEL_AT, PAIR (0x100, 1)));
  made_sample (&made, 7, 7, 20, WORDS (KERNEL, KERNEL_AT + 4));
  made_stamped (&made, 17, 0, 0, 30, "bpf_second", WORDS (KERNEL_AT, PAIR (0x100, 1)));
  made_sample (&made, 7, 7, 40, WORDS (KERNEL, KERNEL_AT + 4));

  g_auto (Imported) imported = import_perf (made_file (&made));
  assert_text (describe_samples (&imported), "app*10:bpf_first app*10:bpf_second");
}

static void
test_switches_and_losses (void)
{
  g_auto (Made) made;

  make_app (&made);
  made_stamped (&made, 14, 0, 7, 100, NULL, NULL, 0);
  made_sample (&made, 7, 7, 105, WORDS (USER, 0x1010));
  made_stamped (&made, 14, 0x6000, 7, 110, NULL, NULL, 0);
  made_stamped (&made, 15, 0, 7, 130, NULL, WORDS (0));
  made_stamped (&made, 2, 0, 7, 140, NULL, WORDS (1, 30));
  made_stamped (&made, 15, 0x2000, 7, 160, NULL, WORDS (0));
  add_task (&made, 4, 7, 7, 1, 200);
  /* perf's sum includes the 30. */
  made_stamped (&made, 13, 0, 0, 0, NULL, WORDS (42));

  g_auto (Imported) imported = import_perf (made_file (&made));
  assert_text (imported_describe_slices (&imported, "sched.cores[0]"), "app (7)@0+10 app (7)@30+30");
  assert_text (imported_describe_slices (&imported, "sched.threads.waiting[7]"), "Waiting@10+20");
  assert_text (imported_describe_slices (&imported, "sched.threads.sleeping[7]"), "Sleeping@60+40");
  g_assert_cmpuint (plb_capture_get_info (imported.capture).lost_samples, ==, 42);
}

static void
make_copies (Made *made)
{
  make_app (made);
  made_string_feature (made, 6, "aarch64");
  made->events[0].fields |= 3 << 12;
  made->events[0].registers = G_GUINT64_CONSTANT (7) << 30;
  made_record (made, 9, 1,
               WORDS (KERNEL_AT, PAIR (7, 7), 100, 1, 0, 5, 2, KERNEL, KERNEL_AT, 2, 0x1020, 0x9000, 0x1010,
                      16, 1, 2, 8));
  made_record (made, 9, 1, WORDS (KERNEL_AT, PAIR (7, 7), 110, 1, 0, 5, 2, KERNEL, KERNEL_AT, 0, 0));
}

static void
test_copies (void)
{
  g_auto (Made) made;

  make_copies (&made);

  g_auto (Imported) imported = import_perf (made_file (&made));
  assert_text (describe_samples (&imported),
               "app*5:copy;app+510;[kernel]+ffffffff81000000 app*5:[kernel]+ffffffff81000000");
}

static void
test_killed (void)
{
  g_auto (Made) made;

  make_family (&made);
  plb_buffer_clear (&made.features[6]);

  g_autoptr (GByteArray) file = g_bytes_unref_to_array (made_file (&made));
  memset (file->data + 48, 0, 8);

  g_auto (Imported) imported = imported_from (&plb_perf_data_importer, file->data, file->len);
  assert_text (describe_samples (&imported), FAMILY);
  g_assert_nonnull (strstr (imported_find_warning (&imported, "import-incomplete"), "killed"));
}

static void
test_cuts (void)
{
  guint64 n_before = 0;
  g_auto (Made) made;

  make_family (&made);

  g_autoptr (GBytes) file = made_file (&made);
  for (gsize size = 256; size < g_bytes_get_size (file); size += 13)
    {
      g_auto (Imported) imported = import_perf (g_bytes_new_from_bytes (file, 0, size));
      guint64 n_samples = count_samples (&imported).n_samples;

      g_assert_false (plb_capture_get_info (imported.capture).complete);
      g_assert_cmpuint (n_samples - n_before, <=, 1);
      n_before = n_samples;
    }
  g_assert_cmpuint (n_before, ==, 7);
}

static void
assert_refused (GBytes *file, const char *words)
{
  g_assert_true (plb_perf_data_importer.recognises (g_bytes_get_data (file, NULL), g_bytes_get_size (file)));

  g_auto (Imported) imported = import_perf (file);
  g_assert_nonnull (imported.error);
  g_assert_nonnull (strstr (imported.error->message, words));
}

static void
test_refusals (void)
{
  g_auto (Made) made;

  make_app (&made);
  put_words (&made.features[24], WORDS (1));
  assert_refused (made_file (&made), "perf record --threads");
  assert_refused (g_bytes_new_static ("2ELIFREP\0\0\0\0\0\0\0\x68", 16), "big-endian");
  assert_refused (g_bytes_new_static ("PERFFILE", 8), "newer perf");
  assert_refused (g_bytes_new_static ("PERFILE2\x68", 9), "header is cut off");
}

static void
test_damage (void)
{
  for (guint form = 0; form < 4; form++)
    {
      g_auto (Made) made;

      (form == 3 ? make_copies : make_family) (&made);
      if (form == 2)
        made_compress (&made, 81, 100);

      g_autoptr (GBytes) file = form == 1 ? made_pipe (&made) : made_file (&made);
      imported_try_damage (&plb_perf_data_importer, g_bytes_get_data (file, NULL), g_bytes_get_size (file),
                           g_test_thorough () ? 5000 : 50);
    }
}

static void
test_real (void)
{
  GBytes *file = read_shared_trace ("linux-callgraph.perf.data");

  if (file == NULL)
    return;
  if (g_test_thorough ())
    imported_try_damage (&plb_perf_data_importer, g_bytes_get_data (file, NULL), g_bytes_get_size (file),
                         200);

  g_auto (Imported) imported = import_perf (file);
  Totals totals = count_samples (&imported);

  g_assert_cmpuint (totals.n_samples, ==, 1768);
  g_assert_cmpuint (totals.n_processes, ==, 16);
  g_assert_cmpuint (totals.weight, ==, 291177942);
  g_assert_true (plb_capture_get_info (imported.capture).complete);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/exchange/perf/forms", test_forms);
  g_test_add_func ("/exchange/perf/rounds", test_rounds);
  g_test_add_func ("/exchange/perf/overlaps", test_overlaps);
  g_test_add_func ("/exchange/perf/fields", test_fields);
  g_test_add_func ("/exchange/perf/group", test_group);
  g_test_add_func ("/exchange/perf/events", test_events);
  g_test_add_func ("/exchange/perf/branch-stack", test_branch_stack);
  g_test_add_func ("/exchange/perf/build-ids", test_build_ids);
  g_test_add_func ("/exchange/perf/bpf-program", test_bpf_program);
  g_test_add_func ("/exchange/perf/switches-and-losses", test_switches_and_losses);
  g_test_add_func ("/exchange/perf/copies", test_copies);
  g_test_add_func ("/exchange/perf/killed", test_killed);
  g_test_add_func ("/exchange/perf/cuts", test_cuts);
  g_test_add_func ("/exchange/perf/refusals", test_refusals);
  g_test_add_func ("/exchange/perf/damage", test_damage);
  g_test_add_func ("/exchange/perf/real", test_real);
  return g_test_run ();
}
