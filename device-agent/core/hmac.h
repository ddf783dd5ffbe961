/* HMAC-SHA256, as RFC 2104 and FIPS 180-4 define them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define PLB_HMAC_SIZE 32

void plb_hmac (const char *key, const void *message, size_t size, uint8_t out[PLB_HMAC_SIZE]);
