/* The compressions that an input takes off: gzip, zstd and xz. */
#pragma once

#include <gio/gio.h>

typedef enum
{
  PLB_UNPACK_MORE,
  PLB_UNPACK_FINISHED, /* another stream may follow */
  PLB_UNPACK_DAMAGED,
  PLB_UNPACK_TOO_WIDE, /* it needs more memory than it may have */
} PlbUnpackResult;

/* A call sets both sizes to how much it took and gave. */
typedef struct
{
  const guint8 *in;
  gsize in_size;
  guint8 *out;
  gsize out_size;
} PlbUnpackStep;

typedef struct
{
  const char *magic;
  gsize magic_size;
  gpointer (*begin) (void);
  PlbUnpackResult (*step) (gpointer state, PlbUnpackStep *step);
  GDestroyNotify end;
} PlbInputCodec;

/* Returns: (nullable): the codec whose magic agrees with @head, as far as the shorter of them goes */
const PlbInputCodec *plb_input_codec_find (const guint8 *head, gsize size);

/* What a ZIP archive's entries are packed with. It has no magic. */
extern const PlbInputCodec plb_deflate_codec;
