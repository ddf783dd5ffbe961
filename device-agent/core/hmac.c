#include "core/hmac.h"

#include <string.h>

#define BLOCK_SIZE 64

typedef struct
{
  uint32_t state[8];
  uint8_t block[BLOCK_SIZE];
  uint64_t size;
} Hash;

/* The fractions of the square roots of the first primes, and of their cube roots. */
static const Hash fresh
    = { { 0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19 } };
static const uint32_t rounds[64]
    = { 0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
        0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
        0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
        0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
        0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
        0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
        0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
        0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2 };

static uint32_t
rotate (uint32_t word, int bits)
{
  return word >> bits | word << (32 - bits);
}

static void
compress (Hash *self)
{
  uint32_t w[64] = { 0 };
  uint32_t v[8];

  for (int i = 0; i < BLOCK_SIZE; i++)
    w[i / 4] = w[i / 4] << 8 | self->block[i];
  for (int i = 16; i < 64; i++)
    w[i] = w[i - 16] + (rotate (w[i - 15], 7) ^ rotate (w[i - 15], 18) ^ w[i - 15] >> 3) + w[i - 7]
           + (rotate (w[i - 2], 17) ^ rotate (w[i - 2], 19) ^ w[i - 2] >> 10);

  memcpy (v, self->state, sizeof v);
  for (int i = 0; i < 64; i++)
    {
      uint32_t first = v[7] + (rotate (v[4], 6) ^ rotate (v[4], 11) ^ rotate (v[4], 25))
                       + ((v[4] & v[5]) ^ (~v[4] & v[6])) + rounds[i] + w[i];
      uint32_t second = (rotate (v[0], 2) ^ rotate (v[0], 13) ^ rotate (v[0], 22))
                        + ((v[0] & v[1]) ^ (v[0] & v[2]) ^ (v[1] & v[2]));

      memmove (v + 1, v, 7 * sizeof *v);
      v[4] += first;
      v[0] = first + second;
    }
  for (int i = 0; i < 8; i++)
    self->state[i] += v[i];
}

static void
add_byte (Hash *self, uint8_t byte)
{
  self->block[self->size++ % BLOCK_SIZE] = byte;
  if (self->size % BLOCK_SIZE == 0)
    compress (self);
}

/* Adds @data, and ends the hash. */
static void
finish (Hash self, const void *data, size_t size, uint8_t out[PLB_HMAC_SIZE])
{
  for (size_t i = 0; i < size; i++)
    add_byte (&self, ((const uint8_t *) data)[i]);

  uint64_t bits = self.size * 8;
  add_byte (&self, 0x80);
  while (self.size % BLOCK_SIZE != BLOCK_SIZE - sizeof bits)
    add_byte (&self, 0);
  for (int shift = 56; shift >= 0; shift -= 8)
    add_byte (&self, (uint8_t) (bits >> shift));
  for (int i = 0; i < PLB_HMAC_SIZE; i++)
    out[i] = (uint8_t) (self.state[i / 4] >> (24 - i % 4 * 8));
}

void
plb_hmac (const char *key, const void *message, size_t size, uint8_t out[PLB_HMAC_SIZE])
{
  uint8_t padded[BLOCK_SIZE] = { 0 };
  uint8_t digest[PLB_HMAC_SIZE];
  size_t key_size = strlen (key);
  Hash inner = fresh;
  Hash outer = fresh;

  if (key_size > BLOCK_SIZE)
    finish (fresh, key, key_size, padded);
  else
    for (size_t i = 0; i < key_size; i++)
      padded[i] = (uint8_t) key[i];
  for (int i = 0; i < BLOCK_SIZE; i++)
    {
      add_byte (&inner, padded[i] ^ 0x36);
      add_byte (&outer, padded[i] ^ 0x5c);
    }
  finish (inner, message, size, digest);
  finish (outer, digest, sizeof digest, out);
}
