/* A phone's cores, whose events reach a joined builder late and in heaps. */
#include "exchange/builder/pace.h"
#include "unit/exchange/imported.h"

#define MS G_GINT64_CONSTANT (1000000)
#define ZERO_NS (1000 * MS)
#define N_CORES 4
#define TURN_MS 50
#define ROUND_MS 250
#define LAG_MS 1500
#define LENGTH_MS 40000

/* Returns: whether the events of @core that are waiting on the device arrive at @now_ms */
typedef gboolean (*Link) (guint core, gint64 now_ms);

/* One thread hops from core to core. It begins a marker in one turn and ends it in the next. */
static void
add_turn (PlbBuilder *builder, gint64 turn)
{
  guint32 thread = plb_builder_get_thread (builder, 7, 7);
  gint64 time_ns = ZERO_NS + turn * TURN_MS * MS;

  plb_builder_switch (builder, time_ns, turn % N_CORES, PLB_LEFT_SLEEPING, thread);
  plb_builder_add_slice (builder, &(PlbSlice){ plb_builder_get_thread_track (builder, thread),
                                               turn % 2 == 0 ? PLB_SLICE_BEGIN : PLB_SLICE_END,
                                               .time_ns = time_ns + MS, .name = "m" });
  plb_builder_switch (builder, time_ns + 2 * MS, turn % N_CORES, PLB_LEFT_SLEEPING, 0);
}

/* The agents' data is always on time. Returns: how far behind it the last flush was, in ms */
static gint64
record (Imported *it, Link link)
{
  g_autoptr (PlbBuilder) builder = plb_builder_new (it->sink, 2, PLB_BUILD_JOINED, NULL);
  g_autoptr (PlbPace) pace = plb_pace_new (builder);
  gint64 turns[N_CORES] = { 0, 1, 2, 3 };
  gint64 mark_ns = 0;

  plb_builder_cover (it->builder, ZERO_NS, ZERO_NS + LENGTH_MS * MS);
  imported_finish (it);
  plb_builder_limit (builder, (PlbRange){ ZERO_NS, ZERO_NS + LENGTH_MS * MS });
  for (gint64 now_ms = ROUND_MS; now_ms <= LENGTH_MS; now_ms += ROUND_MS)
    for (guint core = 0; core < N_CORES; core++)
      {
        if (now_ms == LENGTH_MS || link (core, now_ms))
          {
            for (; turns[core] * TURN_MS < now_ms; turns[core] += N_CORES)
              add_turn (builder, turns[core]);
            plb_pace_note_arrival (pace, now_ms * 1000);
          }
        mark_ns = plb_pace_allow (pace, ZERO_NS + (now_ms - LAG_MS) * MS);
        g_assert_true (plb_builder_flush (builder, mark_ns, NULL));
      }
  g_assert_true (plb_builder_finish (builder, NULL, NULL, NULL));
  return LENGTH_MS - (mark_ns - ZERO_NS) / MS;
}

static gboolean
is_prompt (guint core, gint64 now_ms)
{
  return TRUE;
}

/* It stalls for 15 s between two cores, and then each core's backlog takes a round. */
static gboolean
stalls (guint core, gint64 now_ms)
{
  return now_ms < 5000 + (core < 2 ? ROUND_MS : 0) || now_ms >= 20000 + core * ROUND_MS;
}

static gboolean
has_a_slow_core (guint core, gint64 now_ms)
{
  return core != 3 || now_ms % 2750 == 0;
}

static gboolean
has_a_very_slow_core (guint core, gint64 now_ms)
{
  return core != 3 || now_ms % 6000 == 0;
}

static void
test_late_events_are_put_in_order (void)
{
  static const Link links[] = { stalls, has_a_slow_core };
  static const char *const tracks[]
      = { "thread.slices[7]", "sched.threads[7]", "sched.cores[0]", "sched.cores[3]" };
  g_auto (Imported) prompt = imported_begin ();

  g_assert_cmpint (record (&prompt, is_prompt), <=, PLB_PACE_HOLD_US / 1000 + 2 * ROUND_MS);
  for (guint i = 0; i < G_N_ELEMENTS (links); i++)
    {
      g_auto (Imported) it = imported_begin ();

      record (&it, links[i]);
      g_assert_null (imported_find_warning (&it, "trace-late"));
      for (guint k = 0; k < G_N_ELEMENTS (tracks); k++)
        {
          g_autofree char *expected = imported_describe_slices (&prompt, tracks[k]);

          g_assert_cmpuint (strlen (expected), >, LENGTH_MS / TURN_MS);
          assert_text (imported_describe_slices (&it, tracks[k]), expected);
        }
    }
}

static void
test_a_slower_core_loses_once_and_says_so (void)
{
  g_auto (Imported) it = imported_begin ();

  record (&it, has_a_very_slow_core);
  g_assert_true (g_str_has_prefix (imported_find_warning (&it, "trace-late"), "Events from 0.1 s to 2."));
  g_assert_nonnull (imported_find_warning (&it, "data-lost"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/pace/late-events-are-put-in-order", test_late_events_are_put_in_order);
  g_test_add_func ("/pace/a-slower-core-loses-once-and-says-so", test_a_slower_core_loses_once_and_says_so);
  return g_test_run ();
}
