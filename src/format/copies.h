/* The payload of PLB_CHUNK_COPIES: samples that carry the thread's registers and the top of its stack, for
 * the host to unwind. */
#pragma once

#include "format/events.h"

/* The sampled thread's, which may be a 32-bit one under a 64-bit kernel. */
typedef enum
{
  PLB_MACHINE_X86_64,
  PLB_MACHINE_AARCH64,
  PLB_MACHINE_ARM,
} PlbMachine;

#define PLB_MAX_REGISTERS 33
/* The kernel copies no more than this. */
#define PLB_MAX_COPY_SIZE 65536

typedef struct
{
  /* Its stack is what is known so far: the kernel's frames, at least the program counter, and then
   * PLB_FRAME_NOT_UNWOUND. */
  PlbSample sample;
  size_t n_kernel_frames;
  PlbMachine machine;
  /* By DWARF number. The program counter is 16 on x86-64, 32 on AArch64 and 15 on Arm. */
  uint64_t registers[PLB_MAX_REGISTERS];
  const uint8_t *data; /* from the stack pointer up */
  size_t size;
} PlbStackCopy;

/* Gathers the rows of one chunk, as a PlbEventEncoder does. */
typedef struct PlbCopyEncoder PlbCopyEncoder;

/* Returns: NULL when memory runs out */
PlbCopyEncoder *plb_copy_encoder_new (void);
void plb_copy_encoder_free (PlbCopyEncoder *self);
void plb_copy_encoder_add (PlbCopyEncoder *self, const PlbStackCopy *copy);
size_t plb_copy_encoder_get_size (const PlbCopyEncoder *self);
PlbExtent plb_copy_encoder_finish (PlbCopyEncoder *self, PlbBuffer *out);

typedef void (*PlbCopyFunc) (const PlbStackCopy *copy, void *user_data);

/* These return false if the payload is malformed; the rows before the fault have been delivered. */
bool plb_copies_decode (const uint8_t *data, size_t size, PlbCopyFunc func, void *user_data);
/* Much quicker, since it skips the registers and the bytes. */
bool plb_copies_decode_samples (const uint8_t *data, size_t size, PlbSampleFunc func, void *user_data);
