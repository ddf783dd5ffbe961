#include "format/crc32c.h"

#define POLYNOMIAL 0x82f63b78u

/* tables[k][b] is the CRC of byte b followed by k zero bytes, which lets one step take four bytes. */
static uint32_t tables[4][256];

/* Runs before any thread can exist. */
__attribute__ ((constructor)) static void
fill_tables (void)
{
  for (uint32_t byte = 0; byte < 256; byte++)
    {
      uint32_t crc = byte;

      for (int k = 0; k < 4; k++)
        {
          for (int bit = 0; bit < 8; bit++)
            crc = (crc >> 1) ^ ((crc & 1) != 0 ? POLYNOMIAL : 0);
          tables[k][byte] = crc;
        }
    }
}

uint32_t
plb_crc32c (const void *data, size_t size)
{
  const uint8_t *at = data;
  uint32_t crc = UINT32_MAX;

  for (; size >= 4; size -= 4, at += 4)
    crc = tables[3][(crc ^ at[0]) & 0xff] ^ tables[2][((crc >> 8) ^ at[1]) & 0xff]
          ^ tables[1][((crc >> 16) ^ at[2]) & 0xff] ^ tables[0][(crc >> 24) ^ at[3]];
  for (; size > 0; size--, at++)
    crc = tables[0][(crc ^ *at) & 0xff] ^ (crc >> 8);
  return ~crc;
}
