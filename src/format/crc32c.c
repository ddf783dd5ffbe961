#include "format/crc32c.h"

#include "format/bytes.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

#define POLYNOMIAL 0x82f63b78u

/* tables[k][b] is the CRC of byte b followed by k zero bytes, which lets one step take four bytes. */
static uint32_t tables[4][256];

#ifdef __x86_64__
static bool has_instruction;
#endif

/* Runs before any thread can exist. */
__attribute__ ((constructor)) static void
fill_tables (void)
{
#ifdef __x86_64__
  unsigned a, b, c, d;

  has_instruction = __get_cpuid (1, &a, &b, &c, &d) && (c & bit_SSE4_2) != 0;
#endif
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

#ifdef __x86_64__
__attribute__ ((target ("sse4.2"))) static uint32_t
add_words (uint32_t start, const uint8_t *at, size_t n_words)
{
  uint64_t crc = start;

  for (; n_words > 0; n_words--, at += 8)
    crc = __builtin_ia32_crc32di (crc, plb_load_le64 (at));
  return (uint32_t) crc;
}
#endif

uint32_t
plb_crc32c (const void *data, size_t size)
{
  const uint8_t *at = data;
  uint32_t crc = UINT32_MAX;

#ifdef __x86_64__
  if (has_instruction && size >= 8)
    {
      crc = add_words (crc, at, size / 8);
      at += size / 8 * 8;
      size %= 8;
    }
#endif
  for (; size >= 4; size -= 4, at += 4)
    crc = tables[3][(crc ^ at[0]) & 0xff] ^ tables[2][((crc >> 8) ^ at[1]) & 0xff]
          ^ tables[1][((crc >> 16) ^ at[2]) & 0xff] ^ tables[0][(crc >> 24) ^ at[3]];
  for (; size > 0; size--, at++)
    crc = tables[0][(crc ^ *at) & 0xff] ^ (crc >> 8);
  return ~crc;
}
