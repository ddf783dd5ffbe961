#include "board.h"
#include "sources/drm/fdinfo.h"

#define KIB 1024
#define MIB (1024 * 1024)

static const struct
{
  const char *keys;
  int64_t memory_bytes, hz;
  const char *engines; /* those with usage, as NAME/CAPACITY */
} samples[] = {
  { PANFROST (1, 2), 36496 * KIB, 400000000, "fragment/1 vertex-tiler/1 " },
  { PANFROST_OFF, 36496 * KIB, 400000000, "" },
  { PANTHOR (1), 16480 * KIB, 300000000, "panthor/1 " },
  { MSM (1), 2 * MIB, -1, "gpu/1 " },
  { AMDGPU_IDLE "drm-engine-gfx:\t5 ns\ndrm-engine-enc_1:\t6 ns\n", MIB, -1, "gfx/1 enc_1/1 " },
  { I915 (1, 2), 5 * MIB, -1, "render/1 copy/1 video/2 video-enhance/1 " },
  { XE (1, 2, 3), (192 + 23992) * KIB, -1, "rcs/1 ccs/4 " },
  { V3D (1), 12 * KIB, -1, "bin/1 render/1 " },
  { AMDXDNA (1), 64 * MIB, -1, "npu-amdxdna/1 " },
  /* A region under both its names counts once. */
  { "drm-total-vram:\t9 MiB\ndrm-resident-vram:\t7 MiB\ndrm-memory-vram:\t7168 KiB\n", 7 * MIB, -1, "" },
  { "drm-curfreq-a:\t600 MHz\ndrm-curfreq-b:\t700000 KHz\ndrm-total-x:\t4097\n", 4097, 700000000, "" },
  /* Units that the format does not have. */
  { "drm-engine-a:\t5 ms\ndrm-total-x:\t5 GiB\ndrm-curfreq-a:\t5\ndrm-engine-b:\t-5 ns\n", -1, -1, "" },
};

static void
test_drivers (void)
{
  for (size_t i = 0; i < G_N_ELEMENTS (samples); i++)
    {
      g_autofree char *text = board_dup_fdinfo ("some_gpu", 14, samples[i].keys);
      g_autoptr (GString) engines = g_string_new ("");
      PlbDrmInfo info;

      g_assert_true (plb_drm_parse (text, &info));
      for (const PlbDrmEngine *engine = info.engines; engine < info.engines + info.n_engines; engine++)
        if (plb_drm_engine_has_usage (engine))
          g_string_append_printf (engines, "%s/%d ", engine->name, (int) engine->capacity);
      g_assert_cmpstr (info.driver, ==, "some_gpu");
      g_assert_cmpint (info.client_id, ==, 14);
      g_assert_cmpint (info.memory_bytes, ==, samples[i].memory_bytes);
      g_assert_cmpint (info.hz, ==, samples[i].hz);
      g_assert_cmpstr (engines->str, ==, samples[i].engines);
    }
}

static void
test_other_files_are_no_clients (void)
{
  PlbDrmInfo info;

  g_assert_false (plb_drm_parse (NULL, &info));
  g_assert_false (plb_drm_parse ("pos:\t0\ndrm-engine-gpu:\t1 ns\n", &info));
}

static void
test_random_values_come_back_in_any_order (void)
{
  static const char *const units[] = { "", " KiB", " MiB" };
  g_autoptr (GRand) rand = g_rand_new_with_seed (7);

  for (int round = 0; round < 500; round++)
    {
      g_autoptr (GPtrArray) lines = g_ptr_array_new_with_free_func (g_free);
      int n_engines = g_rand_int_range (rand, 1, PLB_DRM_MAX_ENGINES + 1);
      int64_t base = (int64_t) g_rand_int (rand) << 20, bytes = 0;
      PlbDrmInfo info;

      g_ptr_array_add (lines, g_strdup ("drm-driver:\tx"));
      for (int i = 0; i < n_engines; i++)
        {
          int size = g_rand_int_range (rand, 0, 1 << 20), unit = g_rand_int_range (rand, 0, 3);
          char *own[] = {
            g_strdup_printf ("drm-engine-%c:\t%" G_GINT64_FORMAT " ns", 'a' + i, base + i),
            g_strdup_printf ("drm-engine-capacity-%c: %d", 'a' + i, i + 1),
            g_strdup_printf ("drm-total-cycles-%c: \t%d", 'a' + i, i + 100),
            g_strdup_printf ("drm-total-%c:\t%d MiB", 'a' + i, size + 1),
            g_strdup_printf ("drm-resident-%c:\t%d%s", 'a' + i, size, units[unit]),
          };

          bytes += (int64_t) size << (10 * unit);
          for (size_t k = 0; k < G_N_ELEMENTS (own); k++)
            g_ptr_array_insert (lines, g_rand_int_range (rand, 0, (int) lines->len + 1), own[k]);
        }
      g_ptr_array_add (lines, NULL);

      g_autofree char *text = g_strjoinv ("\n", (char **) lines->pdata);
      g_assert_true (plb_drm_parse (text, &info));
      g_assert_cmpint (info.memory_bytes, ==, bytes);
      g_assert_cmpint (info.n_engines, ==, n_engines);
      for (const PlbDrmEngine *engine = info.engines; engine < info.engines + n_engines; engine++)
        {
          g_assert_cmpint (engine->busy_ns, ==, base + (engine->name[0] - 'a'));
          g_assert_cmpint (engine->capacity, ==, 1 + (engine->name[0] - 'a'));
          g_assert_cmpint (engine->total_cycles, ==, 100 + (engine->name[0] - 'a'));
        }
    }
}

static void
test_mangled_text_stays_in_range (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (8);
  g_autoptr (GString) crowded = g_string_new ("");

  for (int i = 0; i < 60; i++)
    g_string_append_printf (crowded, "drm-engine-%0*d:\t1 ns\ndrm-total-%0*d:\t60000000000 MiB\n", i, i, i,
                            i);
  for (guint round = 0; round < 5000; round++)
    {
      guint sample = round % (G_N_ELEMENTS (samples) + 1);
      g_autofree char *whole
          = board_dup_fdinfo ("x", 1, sample > 0 ? samples[sample - 1].keys : crowded->str);
      g_autofree char *text = fixture_mangle (rand, whole);
      PlbDrmInfo info;

      plb_drm_parse (text, &info);
      g_assert_cmpint (info.memory_bytes, >=, PLB_DRM_ABSENT);
      g_assert_cmpint (info.n_engines, <=, PLB_DRM_MAX_ENGINES);
      for (const PlbDrmEngine *engine = info.engines; engine < info.engines + info.n_engines; engine++)
        {
          g_assert_nonnull (strstr (text, engine->name));
          g_assert_cmpint (engine->busy_ns, >=, PLB_DRM_ABSENT);
          g_assert_cmpint (engine->capacity, >=, 1);
        }
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/fdinfo/drivers", test_drivers);
  g_test_add_func ("/fdinfo/other-files-are-no-clients", test_other_files_are_no_clients);
  g_test_add_func ("/fdinfo/random-values-come-back-in-any-order", test_random_values_come_back_in_any_order);
  g_test_add_func ("/fdinfo/mangled-text-stays-in-range", test_mangled_text_stays_in_range);
  return g_test_run ();
}
