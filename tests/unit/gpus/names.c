#include "gpus/metrics.h"

#include <glib.h>
#include <string.h>

static const char *
find_key (const char *name)
{
  const PlbGpuFamily *family = plb_gpu_find_by_name (name);

  return family != NULL ? family->key : NULL;
}

static void
test_names_are_taken_as_people_and_drivers_write_them (void)
{
  static const char *const cases[][2] = {
    { "G610", "mali-g710" },
    { "g71", "mali-g71" },
    { "  mali g2", "mali-g2" },
    { "MALI_G1_ULTRA", "mali-g1" },
    { "Mali-G78 MP14", "mali-g78" },
    { "Mali-G52MC2", "mali-g52" },
    { "MaliG31", "mali-g31" },
    { "Mali-G310", "mali-g710" },
    { "ARM Mali-G57 5 cores r0p1 0x9091", "mali-g77" },
    { "Mali-G715-Immortalis MC11", "mali-g715" },
    { "Mali Immortalis-G720", "mali-g720" },
    { "Immortalis-G925", "mali-g725" },
    { "immortalis", "mali-g725" },
    { "Adreno (TM) 740", "adreno-7xx" },
    { "Qualcomm Adreno(TM) 642L", "adreno-6xx" },
    { "Adreno730v3", "adreno-7xx" },
    { "Adreno 702", "adreno-6xx" },
    { "a6xx", "adreno-6xx" },
    { "FD618", "adreno-6xx" },
    { "750", "adreno-7xx" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    g_assert_cmpstr (find_key (cases[i][0]), ==, cases[i][1]);
}

static void
test_other_gpus_are_not_guessed_at (void)
{
  static const char *const names[] = {
    "",       "Mali",       "Mali-T860",       "Mali-400",      "Mali-G7",        "Mali-G7100",
    "Mali-6", "Adreno",     "Adreno (TM) 540", "Adreno 830",    "Adreno67510v2",  "Adreno G71",
    "gpu",    "Intel G31",  "PowerVR G6200",   "Immortalis-G9", "Immortalis Foo", "7",
    "a6",     "Adreno 7 x",
  };

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    if (find_key (names[i]) != NULL)
      g_error ("\"%s\" was taken for %s", names[i], find_key (names[i]));
}

static void
test_each_product_finds_its_own_family (void)
{
  for (size_t i = 0; i < plb_gpu_n_products; i++)
    {
      const PlbGpuProduct *product = &plb_gpu_products[i];
      const PlbGpuFamily *family = product->family;

      g_assert_cmpstr (find_key (product->name), ==, family->key);
      g_assert_cmpstr (find_key (family->key), ==, family->key);
      g_assert_cmpstr (find_key (family->title), ==, family->key);
      g_assert_true (plb_gpu_find_by_id (family->vendor, product->id)->family == family);
      if (family->vendor == PLB_GPU_MALI)
        g_assert_nonnull (strstr (plb_gpu_templates[family - plb_gpu_families].description, product->name));
    }
}

static void
test_an_id_gives_the_usual_name (void)
{
  g_assert_cmpstr (plb_gpu_find_by_id (PLB_GPU_MALI, 0xd000)->name, ==, "Mali-G725");
  g_assert_cmpstr (plb_gpu_find_by_id (PLB_GPU_MALI, 0xf005)->family->title, ==,
                   "Mali G2-Ultra - 5th Generation");
  g_assert_cmpstr (plb_gpu_find_by_id (PLB_GPU_ADRENO, 6)->name, ==, "Adreno 6xx");
  g_assert_null (plb_gpu_find_by_id (PLB_GPU_MALI, 6));
  g_assert_null (plb_gpu_find_by_id (PLB_GPU_MALI, 0x16000));
  g_assert_null (plb_gpu_find_by_id (PLB_GPU_ADRENO, 8));
}

static void
test_blocks_have_their_drivers_numbers (void)
{
  g_assert_cmpstr (plb_gpu_name_block (PLB_GPU_MALI, PLB_MALI_FRONT_END), ==, "GPU Front-end");
  g_assert_cmpstr (plb_gpu_name_block (PLB_GPU_MALI, PLB_MALI_TILER), ==, "Tiler");
  g_assert_cmpstr (plb_gpu_name_block (PLB_GPU_MALI, PLB_MALI_MEMORY), ==, "Memory System");
  g_assert_cmpstr (plb_gpu_name_block (PLB_GPU_MALI, PLB_MALI_SHADER_CORE), ==, "Shader Core");
  g_assert_cmpstr (plb_gpu_name_block (PLB_GPU_MALI, PLB_MALI_NEURAL), ==, "Neural Accelerator");
  g_assert_cmpstr (plb_gpu_name_block (PLB_GPU_MALI, 4), ==, "");
  g_assert_cmpstr (plb_gpu_name_block (PLB_GPU_ADRENO, 0x0a), ==, "SP");
  g_assert_cmpstr (plb_gpu_name_block (PLB_GPU_ADRENO, 0x19), ==, "LRZ");
}

/* Each name is on the heap, so that a read past its end is caught. */
static void
test_case_never_matters_in_any_jumble (void)
{
  static const char *const pieces[] = { "mali", "immortalis", "adreno", "(tm)", "fd", "a",  "g",   "-",
                                        " ",    "7",          "1",      "0",    "6",  "xx", "\xff" };
  g_autoptr (GRand) rand = g_rand_new_with_seed (7);
  guint n_found = 0;

  for (guint i = 0; i < 20000; i++)
    {
      g_autoptr (GString) text = g_string_new (NULL);

      for (int n = g_rand_int_range (rand, 0, 7); n > 0; n--)
        g_string_append (text, pieces[g_rand_int_range (rand, 0, G_N_ELEMENTS (pieces))]);

      g_autofree char *lower = g_strdup (text->str);
      g_autofree char *upper = g_ascii_strup (text->str, -1);
      g_assert_cmpstr (find_key (lower), ==, find_key (upper));
      n_found += find_key (lower) != NULL;
    }
  g_assert_cmpuint (n_found, >, 100);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/gpus/names/are-taken-as-people-and-drivers-write-them",
                   test_names_are_taken_as_people_and_drivers_write_them);
  g_test_add_func ("/gpus/names/other-gpus-are-not-guessed-at", test_other_gpus_are_not_guessed_at);
  g_test_add_func ("/gpus/names/each-product-finds-its-own-family", test_each_product_finds_its_own_family);
  g_test_add_func ("/gpus/names/an-id-gives-the-usual-name", test_an_id_gives_the_usual_name);
  g_test_add_func ("/gpus/names/blocks-have-their-drivers-numbers", test_blocks_have_their_drivers_numbers);
  g_test_add_func ("/gpus/names/case-never-matters-in-any-jumble", test_case_never_matters_in_any_jumble);
  return g_test_run ();
}
