#include <glib.h>

#include "layers/vulkan/clock.h"
#include "layers/vulkan/formats.h"
#include "layers/vulkan/map.h"

#define SECOND 1000000000

static uint64_t
random_ticks (GRand *rand)
{
  return (uint64_t) g_rand_int (rand) << 32 | g_rand_int (rand);
}

static void
test_times_survive_a_wrap (void)
{
  static const double periods[] = { 0.5, 1, 38.4615, 52.0833 };
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (int i = 0; i < 10000; i++)
    {
      uint32_t bits = (uint32_t) g_rand_int_range (rand, 36, 65);
      PlbScale scale = plb_scale_make (periods[i % 4], bits);
      int32_t ticks = g_rand_int_range (rand, -SECOND, SECOND);
      /* Close to the wrap, on either side. */
      PlbAnchor anchor
          = { (uint64_t) g_rand_int_range (rand, -SECOND, SECOND) & scale.mask, 1000LL * SECOND };
      uint64_t stamp = ((anchor.ticks + (uint64_t) ticks) & scale.mask) | (random_ticks (rand) & ~scale.mask);

      g_assert_cmpfloat_with_epsilon (plb_anchor_convert (&anchor, &scale, stamp) - anchor.time_ns,
                                      ticks * scale.period_ns, 1);
    }
}

static void
test_work_may_start_most_of_a_wrap_later (void)
{
  PlbScale scale = plb_scale_make (1, 36);
  PlbAnchor anchor = { 50LL * SECOND, SECOND };

  g_assert_cmpint (plb_anchor_convert (&anchor, &scale, 110LL * SECOND & scale.mask), ==, 61LL * SECOND);
}

static void
test_estimates_stay_between_submit_and_fence (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (2);

  for (int drift = -1; drift <= 1; drift++)
    {
      PlbScale scale = plb_scale_make (1, 36);
      PlbAnchor anchor = { 0 };
      int64_t now_ns = SECOND;
      int64_t least_delay_ns = INT64_MAX;

      for (int i = 0; i < 5000; i++)
        {
          int64_t submit_ns = now_ns + g_rand_int_range (rand, 0, SECOND / 10);
          int64_t start_ns = submit_ns + g_rand_int_range (rand, 20000, 2000000);
          uint64_t first = (uint64_t) (start_ns + drift * start_ns / 10000 + 12345) & scale.mask;
          uint64_t last = (first + 500000) & scale.mask;

          now_ns = start_ns + 510000;
          least_delay_ns = MIN (least_delay_ns, start_ns - submit_ns);
          plb_anchor_estimate (&anchor, &scale, first, last, submit_ns, now_ns);

          g_assert_cmpint (plb_anchor_convert (&anchor, &scale, first), >=, submit_ns);
          g_assert_cmpint (plb_anchor_convert (&anchor, &scale, last), <=, now_ns);
          if (drift == 0)
            g_assert_cmpint (plb_anchor_convert (&anchor, &scale, first), ==, start_ns - least_delay_ns);
        }
    }
}

static void
test_formats_count_whole_blocks (void)
{
  VkExtent3D extent = { 13, 9, 2 };

  g_assert_cmpuint (plb_format_measure (VK_FORMAT_R8_UNORM, extent), ==, 13 * 9 * 2);
  g_assert_cmpuint (plb_format_measure (VK_FORMAT_R16G16B16A16_SFLOAT, extent), ==, 13 * 9 * 2 * 8);
  g_assert_cmpuint (plb_format_measure (VK_FORMAT_ETC2_R8G8B8_UNORM_BLOCK, extent), ==, 4 * 3 * 2 * 8);
  g_assert_cmpuint (plb_format_measure (VK_FORMAT_ASTC_10x5_UNORM_BLOCK, extent), ==, 2 * 2 * 2 * 16);
  g_assert_cmpuint (plb_format_measure (VK_FORMAT_D24_UNORM_S8_UINT, extent), ==, 0);
  g_assert_cmpuint (plb_format_measure (VK_FORMAT_G8_B8R8_2PLANE_420_UNORM, extent), ==, 0);
  g_assert_cmpuint (plb_format_measure (VK_FORMAT_UNDEFINED, extent), ==, 0);
}

static void
test_map_agrees_with_an_array (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (3);
  g_autofree PlbMap *map = g_new0 (PlbMap, 1);
  static void *values[20000];

  for (int i = 0; i < 200000; i++)
    {
      int index = g_rand_int_range (rand, 1, G_N_ELEMENTS (values));
      uint64_t key = (uint64_t) index * 4096;

      g_assert_true (plb_map_get (map, key) == values[index]);
      if (values[index] == NULL)
        g_assert_true (plb_map_set (map, key, values[index] = g_malloc (1)));
      else if (g_rand_boolean (rand))
        {
          g_assert_true (plb_map_remove (map, key) == values[index]);
          g_clear_pointer (&values[index], g_free);
        }
    }
  plb_map_clear (map, g_free);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/vulkan/clock/times-survive-a-wrap", test_times_survive_a_wrap);
  g_test_add_func ("/vulkan/clock/work-may-start-most-of-a-wrap-later",
                   test_work_may_start_most_of_a_wrap_later);
  g_test_add_func ("/vulkan/clock/estimates-stay-between-submit-and-fence",
                   test_estimates_stay_between_submit_and_fence);
  g_test_add_func ("/vulkan/formats/count-whole-blocks", test_formats_count_whole_blocks);
  g_test_add_func ("/vulkan/map/agrees-with-an-array", test_map_agrees_with_an_array);
  return g_test_run ();
}
