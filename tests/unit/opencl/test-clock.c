#include <glib.h>
#include <time.h>

#include "layers/opencl/clock.h"

#define N_COMMANDS 2000
#define BATCH 10

/* A device whose clock is made from the CPU's. */
typedef struct
{
  guint64 offset;
  double drift;
  guint64 tick;
  gint64 jump_ns; /* halfway, as after a suspend */
  gboolean is_terse;
  gint64 tolerance_ns;
} Device;

static guint64
stamp (const Device *device, gint64 time_ns, gboolean has_jumped)
{
  guint64 time = (guint64) (time_ns + (gint64) ((double) time_ns * device->drift));

  return time - time % device->tick + device->offset + (has_jumped ? (guint64) device->jump_ns : 0);
}

/* Batches are enqueued, run back to back, and are then waited for. */
static void
test_commands_lie_where_they_ran (gconstpointer data)
{
  const Device *device = data;
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  PlbClClock clock = { 0 };
  gint64 now_ns = 1000000;
  gint64 last_end_ns = 0;

  for (int first = 0; first < N_COMMANDS; first += BATCH)
    {
      gboolean has_jumped = first >= N_COMMANDS / 2;
      PlbClTimes batch[BATCH] = { 0 };
      gint64 starts_ns[BATCH];
      gint64 free_ns = 0;

      for (int i = 0; i < BATCH; i++)
        {
          batch[i].called_ns = now_ns;
          now_ns += g_rand_int_range (random, 100, 5000);
          batch[i].queued = device->is_terse ? 0 : stamp (device, now_ns, has_jumped);
          starts_ns[i] = MAX (free_ns, now_ns + 20000);
          free_ns = starts_ns[i] + g_rand_int_range (random, 0, 100000);
          batch[i].start = stamp (device, starts_ns[i], has_jumped);
          batch[i].end = stamp (device, free_ns, has_jumped);
          batch[i].returned_ns = now_ns += g_rand_int_range (random, 100, 5000);
        }
      now_ns = MAX (now_ns, free_ns) + 30000;

      for (int i = 0; i < BATCH; i++)
        {
          batch[i].seen_ns = now_ns;

          gint64 start_ns = plb_cl_clock_place (&clock, &batch[i]);
          g_assert_cmpint (start_ns, >=, MAX (batch[i].called_ns, last_end_ns));
          last_end_ns = start_ns + (gint64) (batch[i].end - batch[i].start);
          g_assert_cmpint (last_end_ns, <=, now_ns);
          g_assert_cmpint (ABS (start_ns - starts_ns[i]), <=, device->tolerance_ns);
        }
    }
}

static void
test_kernels_clock_is_recognised_despite_a_slow_enqueue (void)
{
  const gint64 second_ns = 1000000000;
  PlbClClock clock = { 0 };
  gint64 now_ns = g_get_monotonic_time () * 1000;
  guint64 wall_ns = (guint64) g_get_real_time () * 1000;
  PlbClTimes times = { wall_ns,
                       wall_ns,
                       wall_ns,
                       wall_ns,
                       now_ns - 600 * second_ns,
                       now_ns + 600 * second_ns,
                       now_ns + 600 * second_ns };

  g_assert_cmpint (ABS (plb_cl_clock_place (&clock, &times) - now_ns), <, 60 * second_ns);
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *name;
    Device device;
  } devices[] = {
    { "far", { G_MAXUINT64 / 3 * 2, 0, 1, 0, FALSE, 5000 } },
    { "fast", { 77, 1e-4, 1, 0, FALSE, 5000 } },
    { "slow", { 77, -1e-4, 1, 0, FALSE, 5000 } },
    { "coarse", { 77, 0, 1000, 0, FALSE, 6000 } },
    { "jumping-ahead", { 77, 0, 1, 3600000000000, FALSE, 5000 } },
    { "jumping-back", { G_MAXUINT64 / 2, 0, 1, -3600000000000, FALSE, 5000 } },
    { "terse", { 77, 0, 1, 0, TRUE, 25000 } },
  };

  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (devices); i++)
    {
      g_autofree char *path
          = g_strconcat ("/opencl/clock/commands-lie-where-they-ran/", devices[i].name, NULL);

      g_test_add_data_func (path, &devices[i].device, test_commands_lie_where_they_ran);
    }
  g_test_add_func ("/opencl/clock/kernels-clock-is-recognised-despite-a-slow-enqueue",
                   test_kernels_clock_is_recognised_despite_a_slow_enqueue);
  return g_test_run ();
}
