/* What the Mali driver hands over, whole and damaged. tests/system/test_mali.py has the conversation. */
#include "sources/mali/reader.h"

#include <glib.h>

#define ITEM_SIZE 56
#define N_VALUES 64
#define N_CORES 3
#define VALUES_AT 512
#define RING_SIZE (VALUES_AT + N_CORES * N_VALUES * 8)

static void
put (uint8_t *at, uint64_t value, size_t width)
{
  memcpy (at, &value, width);
}

static void
add_property (GByteArray *list, unsigned id, unsigned width_log2, uint64_t value)
{
  uint32_t key = id << 2 | width_log2;

  g_byte_array_append (list, (const guint8 *) &key, sizeof key);
  g_byte_array_append (list, (const guint8 *) &value, 1u << width_log2);
}

static GByteArray *
make_properties (uint64_t max_khz)
{
  GByteArray *list = g_byte_array_new ();

  add_property (list, 1000, 1, 7);
  add_property (list, 6, 2, max_khz);
  add_property (list, 15, 0, 4);
  add_property (list, 29, 2, 0x07120206);
  add_property (list, 62, 2, 2);
  add_property (list, 64, 3, 0x5);
  add_property (list, 65, 3, 0x50000);
  add_property (list, 66, 3, 0xff00);
  add_property (list, 55, 3, 0xa8670000);
  return list;
}

static void
test_properties (void)
{
  g_autoptr (GByteArray) list = make_properties (850000);
  g_autoptr (GByteArray) clockless = make_properties (5000);
  PlbKbase kbase;

  g_assert_true (plb_kbase_parse_properties (&kbase, list->data, list->len));
  g_assert_cmphex (kbase.core_mask, ==, 0x50005);
  g_assert_cmpuint (kbase.bus_bytes, ==, 16);
  g_assert_cmpuint (kbase.n_slices, ==, 4);
  g_assert_cmpuint (kbase.max_hz, ==, 850000000);
  g_assert_true (plb_kbase_parse_properties (&kbase, clockless->data, clockless->len));
  g_assert_cmpuint (kbase.max_hz, ==, 0);

  for (guint size = 0; size < list->len; size++)
    {
      g_autofree uint8_t *cut = g_memdup2 (list->data, size);

      g_assert_false (plb_kbase_parse_properties (&kbase, cut, size));
    }
}

static void
test_damaged_properties (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  PlbKbase kbase;

  for (int i = 0; i < 5000; i++)
    {
      g_autoptr (GByteArray) list = make_properties (850000);

      list->data[g_rand_int_range (rand, 0, (int) list->len)] = (guint8) g_rand_int (rand);

      g_autofree uint8_t *exact = g_memdup2 (list->data, list->len);
      if (plb_kbase_parse_properties (&kbase, exact, list->len))
        g_assert_true (kbase.core_mask != 0 && kbase.n_slices > 0 && kbase.n_slices < 256);
    }
}

static void
test_products (void)
{
  g_assert_cmphex (plb_kbase_get_product (0x90910010), ==, 0x9001);
  g_assert_cmphex (plb_kbase_get_product (0xa8670000), ==, 0xa007);
  g_assert_cmphex (plb_kbase_get_product (0x0e080003f0000010), ==, 0xe003);
  g_assert_cmphex (plb_kbase_get_product (0x0f080005f0000010), ==, 0xf005);
  /* Its low bits alone would be a G1-Ultra's. */
  g_assert_cmphex (plb_kbase_get_product (0x0e080010f0000000), ==, 0xe010);
  g_assert_cmphex (plb_kbase_get_product (0x08600020), ==, 0);
  g_assert_cmphex (plb_kbase_get_product (0x69560001), ==, 0);
}

/* One sample of three cores, in which core N counted N + 1 at index 4. */
static void
fill_ring (uint8_t *ring, uint32_t state)
{
  memset (ring, 0, RING_SIZE);
  put (ring, 0x2000, 2);
  put (ring + 8, 100, 8);
  put (ring + 16, 200, 8);
  for (size_t core = 0; core < N_CORES; core++)
    {
      uint8_t *item = ring + (core + 1) * ITEM_SIZE;
      size_t offset = VALUES_AT + core * N_VALUES * 8;

      put (item, 0x2002, 2);
      put (item + 8, PLB_MALI_SHADER_CORE, 1);
      put (item + 12, state, 4);
      put (item + 16, offset, 4);
      put (ring + offset + 32, core + 1, 8);
    }
}

static PlbMaliVerdict
decode (const uint8_t *ring, uint64_t offset, uint64_t *out_sum)
{
  g_autofree PlbMaliReader *reader = g_new (PlbMaliReader, 1);
  PlbMaliSample sample;

  *reader = (PlbMaliReader){ .ring = ring, .ring_size = RING_SIZE, .stride = ITEM_SIZE };
  reader->blocks[PLB_MALI_SHADER_CORE]
      = (PlbMaliBlockState){ N_CORES, N_VALUES, .n_picked = 2, .picked = { 4, N_VALUES - 1 } };
  plb_kinstr_decode (reader, offset, &sample);
  *out_sum = reader->blocks[PLB_MALI_SHADER_CORE].sums[0];
  return sample.verdict;
}

static void
test_samples (void)
{
  g_autofree uint8_t *ring = g_malloc (RING_SIZE);
  uint64_t sum;

  fill_ring (ring, 1 | 4 | 16 | 32);
  g_assert_cmpint (decode (ring, 0, &sum), ==, PLB_SAMPLE_COUNTED);
  g_assert_cmpuint (sum, ==, 6);
  g_assert_cmpint (decode (ring, UINT64_MAX - 8, &sum), ==, PLB_SAMPLE_FAULTY);
  put (ring + ITEM_SIZE + 16, RING_SIZE - 8, 4);
  g_assert_cmpint (decode (ring, 0, &sum), ==, PLB_SAMPLE_FAULTY);

  fill_ring (ring, 1 | 4 | 32);
  g_assert_cmpint (decode (ring, 0, &sum), ==, PLB_SAMPLE_HIDDEN);
  fill_ring (ring, 8);
  g_assert_cmpint (decode (ring, 0, &sum), ==, PLB_SAMPLE_HIDDEN);
}

/* The sanitizers see any read outside the ring. */
static void
test_damaged_samples (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (2);
  g_autofree uint8_t *ring = g_malloc (RING_SIZE);
  guint n_faulty = 0;
  uint64_t sum;

  for (int i = 0; i < 5000; i++)
    {
      fill_ring (ring, 0);
      for (int k = 0; k < 8; k++)
        ring[g_rand_int_range (rand, 0, (N_CORES + 2) * ITEM_SIZE)] = (uint8_t) g_rand_int (rand);
      n_faulty += decode (ring, i % 4 == 0 ? g_rand_int_range (rand, 0, RING_SIZE + 8) : 0, &sum)
                  == PLB_SAMPLE_FAULTY;
    }
  g_assert_cmpuint (n_faulty, >, 500);
  g_assert_cmpuint (n_faulty, <, 4000);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/mali/properties", test_properties);
  g_test_add_func ("/mali/damaged-properties", test_damaged_properties);
  g_test_add_func ("/mali/products", test_products);
  g_test_add_func ("/mali/samples", test_samples);
  g_test_add_func ("/mali/damaged-samples", test_damaged_samples);
  return g_test_run ();
}
