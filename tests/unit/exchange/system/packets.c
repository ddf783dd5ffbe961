#include "feed.h"

#define TREE "1{2{1{1:10 3:'/system/bin/game' 3:'-v'} 2{1:11 2:'Render' 3:10}}} "

static const char compact[] = TREE
    "1{1{1:2 4{5:'main' 5:'Render' 5:'swapper/2' 1:[100 50 50 100] 2:[0 256 1 16] 3:[10 11 10 0] 6:[0 1 0 2] "
    "7:[230] 8:[11] 11:[1]}}} "
    "1{1{1:3 2{1:260 2:0 4{1:'swapper/3' 2:0 4:0 5:'Render' 6:11}} 2{1:400 2:11 4{2:11 4:2 6:0}}}} ";

static void
test_compact_and_plain_scheduling (void)
{
  g_auto (Imported) imported = import_packets (compact);

  assert_slices (&imported, "sched.cores[2]", "main (10)@100+50 Render (11)@150+50 main (10)@200+100");
  assert_slices (&imported, "sched.threads[11]", "Running@150+50{core=2} Running@260+140{core=3}");
  assert_slices (&imported, "sched.threads.sleeping[11]", "Sleeping@200+30");
  assert_slices (&imported, "sched.threads.waiting[11]", "Waiting@230+30");
  assert_slices (&imported, "sched.threads.waiting[10]", "Waiting@150+50");
  assert_text (describe_owner (&imported, "sched.threads[11]"), "Render 10/11");
  g_assert_null (plb_capture_find_track (imported.capture, "sched.threads.sleeping[10]"));
  g_assert_cmpuint (imported_count_skipped (&imported, NULL), ==, 0);
}

static void
test_compact_columns_unpacked_or_uneven (void)
{
  g_autoptr (GBytes) trace = encode ("1{1{1:0 4{1:10 1:[5] 1:5 2:0 2:0 2:[0] 3:[7 8] 3:0}}} "
                                     "1{1{1:1 4{1:[10 5] 2:[0] 3:[9 0]}}} 1{1{1:4096}}");
  g_auto (Imported) imported
      = imported_from (&packets_importer, g_bytes_get_data (trace, NULL), g_bytes_get_size (trace));

  assert_slices (&imported, "sched.cores[0]", " (7)@10+5  (8)@15+5");
  g_assert_cmpuint (imported_count_skipped (&imported, "malformed packets"), ==, 2);
}

static void
test_lost_events_leave_a_marked_gap (void)
{
  g_auto (Imported) imported
      = import_packets ("1{34{1:1 2{3:5}}} 1{1{1:0 4{1:[100 100] 2:[0 1] 3:[7 8]}}} "
                        "1{1{1:0 3:1 2{1:500 13{1:0 2:0}} 4{1:[600 100] 2:[1 1] 3:[9 0]}}} "
                        "1{34{1:2 2{3:40} 2{8:2} 5:'no such category' 6:'a/b' 6:'c/d' 7:'e/f'}}");
  g_autoptr (GArray) losses
      = plb_capture_dup_losses (imported.capture, get_track (&imported, "cpu.idle_depth[0]"));

  assert_slices (&imported, "sched.cores[0]", " (7)@100+100  (9)@600+100");
  g_assert_cmpuint (losses->len, ==, 1);
  g_assert_cmpint (g_array_index (losses, PlbRange, 0).start_ns, ==, 200);
  g_assert_cmpint (g_array_index (losses, PlbRange, 0).end_ns, ==, 500);
  assert_warns (&imported, "ftrace-lost", "37 events");
  assert_warns (&imported, "ftrace-unknown-events", "a/b, c/d.");
  assert_warns (&imported, "ftrace-failed-events", "e/f.");
  assert_warns (&imported, "atrace-failed", "no such category");
}

static void
test_bundle_clocks (void)
{
  g_auto (Imported) imported = import_packets ("1{1{1:0 5:3 6:1000 7:1200 2{1:10 11{1:1 2:0}}}} "
                                               "1{1{1:1 5:3 2{1:20 11{1:2 2:0}}}} "
                                               "1{1{1:1 5:4 2{1:30 11{1:3 2:0}}}} "
                                               "1{1{1:1 2{1:600 11{1:4 2:0}}}}");

  assert_points (&imported, "cpu.frequency[0]", "210=1000 220=2000 530=3000 600=4000");
}

/* Core 1's events come after core 0 has told of the end, and of the id's next thread. */
static void
test_reused_id_is_told_by_time (void)
{
  g_auto (Imported) imported = import_packets (
      TREE
      "1{1{1:0 2{1:10 2:11 3{2:'B|10|old'}} 2{1:100 240{1:'Render' 2:11}} "
      "2{1:200 2:10 235{1:11 2:'child' 3:0}} 2{1:210 2:11 3{2:'I|11|new'}} 2{1:220 2:11 236{3:'late'}}}} "
      "1{1{1:1 2{1:50 2:11 3{2:'E|10'}} 2{1:215 20{1:'stale' 2:11}}}}");

  assert_slices (&imported, "thread.slices[11]", "old@10+40");
  assert_text (describe_owner (&imported, "thread.slices[11]"), "Render 10/11");

  g_autoptr (GPtrArray) tracks = plb_capture_dup_tracks (imported.capture);
  GString *owners = g_string_new (NULL);
  PlbOwner owner;

  for (guint i = 0; i < tracks->len; i++)
    {
      const PlbTrack *track = tracks->pdata[i];

      if (g_str_equal (track->counter, "thread.slices")
          && plb_capture_get_owner (imported.capture, track->owner, &owner))
        g_string_append_printf (owners, "%s of %d;", owner.name, owner.pid);
    }
  assert_text (g_string_free (owners, FALSE), "Render of 10;late of 11;");
}

static const char drivers[] = TREE
    "1{1{1:1 2{1:1 2:11 348{1:99 4:'commit' 5:66}} 2{1:2 2:11 331{1:1 2:'dvfs' 3:99}} 2{1:3 2:11 331{1:2}} "
    "2{1:4 2:11 348{5:69}} 2{1:5 2:0 80{2:'kick' 3:1}} 2{1:6 2:0 80{3:0}} 2{1:7 2:11 350{1:'jobs' 2:10 3:67 "
    "4:-3}} "
    "2{1:8 333{1:0 2:'TE' 3:67 4:1}} 2{1:9 350{3:63}} 2{1:10 50{}} 2{1:11 50{}} 2{1:12 1000{}} 2{1:13 "
    "65540{}} "
    "11{1:65540 2{1:'vendor_event'}} 2{1:14 327{1:'other'}} "
    "2{1:15 327{1:'cdev_update' 2{1:'type' 3:'fan'} 2{1:'target' 5:2}}} "
    "2{1:16 341{1:3 2:-1500 4:'skin'}} 2{1:17 332{1:0 2:434000}} 2{1:18 340{2:0 3:4096}} 2{1:19 340{2:10 "
    "3:512}} "
    "2{1:20 113{1:'machine_suspend' 2:3 3:1}} 2{1:30 113{1:'machine_suspend' 2:3 3:0}}}} ";

static void
test_driver_markers_and_counters (void)
{
  g_auto (Imported) imported = import_packets (drivers);

  assert_slices (&imported, "thread.slices[11]", "commit@1+3 dvfs@2+1");
  assert_text (describe_owner (&imported, "thread.slices[11]"), "Render 10/11");
  assert_slices (&imported, "cpu.idle_slices[1]", "kick@5+1");
  assert_points (&imported, "process.counter.jobs[10]", "7=-3");
  assert_points (&imported, "kernel.counter.te", "8=1");
  assert_points (&imported, "thermal.cooling.fan", "15=2");
  assert_points (&imported, "thermal.temperature[3]", "16=-1.5");
  assert_points (&imported, "gpu.frequency[0]", "17=434000000");
  assert_points (&imported, "gpu.memory[0]", "18=4096");
  assert_points (&imported, "process.counter.gpu_memory[10]", "19=512");
  assert_slices (&imported, "power.suspend", "machine_suspend@20+10");
  g_assert_cmpstr (
      imported_find_warning (&imported, "import-skipped"), ==,
      "Some of the trace was left out: binder_transaction events (2); kernel events of unknown kinds (1); "
      "other events (1); unreadable mali_tracing_mark_write events (1); vendor_event events (1).");
}

static void
test_memory_waits_for_its_process (void)
{
  g_auto (Imported) imported = import_packets (
      "1{1{1:0 2{1:1 2:11 313{1:1 2:100 3:1 4:77}} 2{1:2 2:50 359{1:0 2:1 3:77 4:200}} 2{1:3 2:50 313{1:1 "
      "2:1 3:0 4:78}} "
      "2{1:4 2:60 313{1:0 2:300}}}} " TREE
      "1{8:5 9{1{1:10 3:8 4:1 10:-900 21:1000}}} 1{1{1:0 2{1:5 2:11 313{1:2 2:0 3:1 4:79}}}} 1{8:6 9{1{1:10 "
      "21:1500}}} 1{1{1:0 2{1:9 240{2:10}} 2{1:12 2:50 313{1:1 2:1 3:0 4:79}}}}");

  assert_points (&imported, "process.counter.rss_anon[10]", "1=100 2=200 5=1024 9=nan");
  assert_points (&imported, "process.counter.oom_score_adj[10]", "5=-900 9=nan");
  assert_points (&imported, "process.counter.user_time[10]", "5=nan 6=500");
  assert_text (describe_owner (&imported, "process.counter.rss[10]"), "game 10/0");
  assert_text (describe_owner (&imported, "process.counter.rss_file[60]"), " 0/60");
  g_assert_cmpuint (imported_count_skipped (&imported, "counter values of unknown processes"), ==, 2);
}

static const char statistics[]
    = "1{8:100 7{1{1:1 2:10} 1{1:3 2:4} 1{1:9 2:2} 1{1:999} 2{1:1 2:7} 2{1:49 2:1000} 3{1:0 2:10 5:10} 3{1:1 "
      "2:0 5:20} "
      "11:[300 0] 14{1:5 2:0} 15{1:'thermal_zone4' 2:41 3:'gpu'} 13{1:'sda' 2:1 4:1} 6{1:1}}} "
      "1{8:200 7{2{1:49 2:1030} 3{1:0 2:70 4:15 5:25 6:10} 3{1:1 2:25 5:95} 14{1:5 2:20} 13{1:'sda' 2:3 "
      "4:1}}} "
      "1{8:300 7{2{1:49 2:5} 3{1:0 2:70 4:15 5:125 6:10}}} ";

static void
test_system_statistics (void)
{
  g_auto (Imported) imported = import_packets (statistics);

  assert_points (&imported, "memory.available", "100=4096");
  assert_points (&imported, "memory.used", "100=6144");
  assert_points (&imported, "memory.info.active_anon", "100=2048");
  assert_points (&imported, "memory.vmstat.nr_free_pages", "100=7");
  assert_points (&imported, "memory.vmstat.pgfault", "100=nan 200=30 300=nan");
  assert_points (&imported, "cpu.usage[0]", "100=75 200=0 300=nan");
  assert_points (&imported, "cpu.usage", "100=50 200=nan");
  g_assert_true (get_track (&imported, "cpu.usage[1]")->parent == get_track (&imported, "cpu.usage"));
  assert_points (&imported, "cpu.frequency[0]", "100=300000");
  assert_points (&imported, "cpu.frequency[1]", "100=nan");
  assert_points (&imported, "kernel.pressure.memory_some", "100=20 200=nan");
  assert_points (&imported, "thermal.temperature[4]", "100=41");
  assert_points (&imported, "disk.read.sda", "100=nan 200=1024");
  g_assert_cmpuint (imported_count_skipped (&imported, NULL), ==, 2);
}

/* 2 J a second. The meter repeats itself once, and is reset once. */
static const char power[]
    = "1{8:1000000000 40{2{1:3 2:1000 3:5000000}}} 1{40{1{1:3 2:'S2M_VDD' 3:'CPU(BIG)'}}} "
      "1{8:1600000000 40{2{1:3 2:1500 3:6000000}}} 1{8:1700000000 40{2{1:3 2:1500 3:6000000}}} "
      "1{8:2000000000 40{2{1:3 2:2000 3:10}}} 1{8:3000000000 40{2{1:3 3:2000010}}} "
      "1{8:10 38{1:4430000 2:f50.5 3:-500000 7:4000000}} 1{8:20 38{3:250000 7:4000000}} 1{8:30 "
      "38{3:-2147483648}} ";

static void
test_energy_becomes_power (void)
{
  g_auto (Imported) imported = import_packets (power);

  assert_points (&imported, "power.rail.s2m_vdd", "1000000000=2 1500000000=nan 2000000000=2 3000000000=nan");
  g_assert_cmpstr (get_track (&imported, "power.rail.s2m_vdd")->label, ==, "CPU(BIG), S2M_VDD");
  assert_points (&imported, "battery.level", "10=50.5");
  assert_points (&imported, "battery.charge", "10=4430");
  assert_points (&imported, "battery.current", "10=0.5 20=0.25 30=nan");
  assert_points (&imported, "battery.power", "10=2 20=nan");
}

static const char gpu_counters[]
    = "1{8:100 52{2{1:1 2:5}}} 1{52{1{1{1:1 2:'Read Total' 7:7 8:22} 1{1:2 2:'% Busy' 7:37 11:2} 1{1:3 "
      "2:'Unused'}}}} "
      "1{8:200 52{2{1:1 2:6} 2{1:2 3:d0.5}}} 1{8:300 52{2{1:1 2:7} 2{1:9 2:1}}} "
      "1{10:4 8:100 12{47{1:1 2{1{1:1 2:'Warps'}} 3:1}} 52{4:1 2{1:1 2:10}}} "
      "1{10:4 13:1 8:200 12{47{1:2 2{1{1:1 2:'Warps'}} 3:1}} 52{4:2 2{1:1 2:20}}} 1{52{2{1:1 2:1}}} ";

static void
test_gpu_counters_cover_the_interval_before (void)
{
  g_auto (Imported) imported = import_packets (gpu_counters);

  assert_points (&imported, "gpu.counter.read_total", "99=5 100=6 200=7 300=nan");
  g_assert_cmpstr (get_track (&imported, "gpu.counter.read_total")->unit, ==, "bytes/s");
  assert_points (&imported, "gpu.counter.percent_busy", "200=0.5");
  assert_points (&imported, "gpu.counter.9", "299=1 300=nan");
  assert_points (&imported, "gpu.counter.warps[1]", "99=10 100=20 200=nan");
  g_assert_null (plb_capture_find_track (imported.capture, "gpu.counter.unused"));
  g_assert_cmpuint (imported_count_skipped (&imported, "events without a time"), ==, 1);
}

static const char stages[]
    = "1{53{7{1{1:255 2:10} 2{1:'Gfx'} 3{1:'Binning'} 3{1:'Render'}}}} "
      "1{8:10 53{1:1 2:20 3:0 4:1 5:255 10:7 6{1:'width' 2:'1080'}}} "
      "1{10:4 12{23{1:1 2:10 3:2} 24{1:2 2:'Fragment Queue'} 24{1:3 2:'fragment'}}} "
      "1{10:4 8:15 53{1:2 2:30 13:2 14:3 5:1 9:16 17:'Shadows'}} 1{10:4 8:20 53{1:3 2:40 13:2 14:3}} "
      "1{10:4 13:1 8:70 53{1:4 2:5 13:2 14:3}} ";

static void
test_render_stages (void)
{
  g_auto (Imported) imported = import_packets (stages);

  assert_slices (&imported, "gpu.stage.gfx", "Render@10+20{pid=10}{submission=7}{context=0xff}{width=1080}");
  assert_slices (
      &imported, "gpu.stage.fragment_queue",
      "Shadows@15+30{stage=fragment}{pid=10}{api=Vulkan}{context=0x1}{render_pass=0x10} fragment@20+40");
  assert_slices (&imported, "gpu.stage.queue_2", "Stage 3@70+5");
}

static const char frames[]
    = "1{8:10 76{3{1:1 2:5 3:6 4:10 5:'Main'}}} 1{8:26 76{5{1:1}}} "
      "1{8:11 76{4{1:2 2:5 4:10 6:2 7:0 9:192}}} 1{8:20 76{4{1:3 2:7 4:10 6:4}}} 1{8:40 76{5{1:2}}} 1{8:45 "
      "76{5{1:3}}} "
      "1{8:30 76{2{1:4 2:6 3:513 4:1 6:1 7:1 8:1}}} 1{8:50 76{5{1:99}}} 1{8:0 76{1{1:5 3:513}}} ";

static void
test_frame_timeline (void)
{
  g_auto (Imported) imported = import_packets (frames);

  assert_slices (&imported, "frame.expected[10]",
                 "Expected Frame@10+16{layer=Main}{token=5}{display_token=6}");
  assert_slices (
      &imported, "frame.actual[10]",
      "Janky Frame@11+29{jank=App deadline missed, Buffer stuffing}{present=Late}{finished_on_time=no}"
      "{token=5} Dropped Frame@20+25{present=Dropped}{token=7}");
  assert_slices (
      &imported, "frame.actual[513]",
      "Frame@30+15...{jank=None}{present=On time}{gpu_composition=yes}{prediction=Valid}{token=6}");
  g_assert_cmpuint (imported_count_skipped (&imported, NULL), ==, 2);
}

static void
test_events_reach_the_builder_at_once (void)
{
  const char *const traces[] = { compact, drivers, statistics, power, gpu_counters, stages, frames };

  for (guint i = 0; i < G_N_ELEMENTS (traces); i++)
    {
      g_auto (Imported) imported = imported_begin ();
      g_autoptr (GBytes) trace = encode (traces[i]);
      PlbSystemReader *reader = reader_new (imported.builder);

      feed (reader, trace);

      guint64 early = plb_builder_count_events (imported.builder);
      plb_system_reader_finish (reader);
      plb_system_reader_free (reader);
      /* All that waits is the gap that ends each series of means, of which these have three at most. */
      g_assert_cmpuint (plb_builder_count_events (imported.builder) - early, <=, 3);
      g_assert_cmpuint (early, >, 0);
    }
}

static void
test_damage (void)
{
  g_autofree char *text
      = g_strconcat (compact, drivers, statistics, power, gpu_counters, stages, frames, NULL);
  g_autoptr (GBytes) trace = encode (text);

  imported_try_damage (&packets_importer, g_bytes_get_data (trace, NULL), g_bytes_get_size (trace),
                       g_test_thorough () ? 20000 : 100);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/system-packets/compact-and-plain-scheduling", test_compact_and_plain_scheduling);
  g_test_add_func ("/system-packets/compact-columns-unpacked-or-uneven",
                   test_compact_columns_unpacked_or_uneven);
  g_test_add_func ("/system-packets/lost-events-leave-a-marked-gap", test_lost_events_leave_a_marked_gap);
  g_test_add_func ("/system-packets/bundle-clocks", test_bundle_clocks);
  g_test_add_func ("/system-packets/reused-id-is-told-by-time", test_reused_id_is_told_by_time);
  g_test_add_func ("/system-packets/driver-markers-and-counters", test_driver_markers_and_counters);
  g_test_add_func ("/system-packets/memory-waits-for-its-process", test_memory_waits_for_its_process);
  g_test_add_func ("/system-packets/system-statistics", test_system_statistics);
  g_test_add_func ("/system-packets/energy-becomes-power", test_energy_becomes_power);
  g_test_add_func ("/system-packets/gpu-counters-cover-the-interval-before",
                   test_gpu_counters_cover_the_interval_before);
  g_test_add_func ("/system-packets/render-stages", test_render_stages);
  g_test_add_func ("/system-packets/frame-timeline", test_frame_timeline);
  g_test_add_func ("/system-packets/events-reach-the-builder-at-once", test_events_reach_the_builder_at_once);
  g_test_add_func ("/system-packets/damage", test_damage);
  return g_test_run ();
}
