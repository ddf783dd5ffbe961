#pragma once

#include <stddef.h>
#include <stdint.h>

/* The Castagnoli CRC, as in iSCSI. Safe on any thread. */
uint32_t plb_crc32c (const void *data, size_t size);
