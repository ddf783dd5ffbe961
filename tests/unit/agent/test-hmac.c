#include <glib.h>

#include "core/hmac.h"

/* Every length of key and message around the block's edges. */
static void
test_agrees_with_glib (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (gsize size = 0; size < 200; size++)
    for (gsize key_size = size % 7; key_size < 140; key_size += 7)
      {
        char key[140] = { 0 };
        guint8 message[200], ours[PLB_HMAC_SIZE], theirs[PLB_HMAC_SIZE];

        for (gsize i = 0; i < key_size; i++)
          key[i] = (char) g_rand_int_range (rand, 1, 256);
        for (gsize i = 0; i < sizeof message; i++)
          message[i] = (guint8) g_rand_int (rand);

        g_autoptr (GHmac) hmac = g_hmac_new (G_CHECKSUM_SHA256, (guchar *) key, key_size);
        g_hmac_update (hmac, message, (gssize) size);
        g_hmac_get_digest (hmac, theirs, &(gsize){ sizeof theirs });
        plb_hmac (key, message, size, ours);
        g_assert_cmpmem (ours, sizeof ours, theirs, sizeof theirs);
      }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/hmac/agrees-with-glib", test_agrees_with_glib);
  return g_test_run ();
}
