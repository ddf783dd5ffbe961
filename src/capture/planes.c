#include "capture/planes.h"

#include <stdlib.h>
#include <zstd.h>

#include "capture/capture.h"

#define COMPRESSION_LEVEL 12
#define MEDIAN_PROBES 255

static int
compare_values (const void *a, const void *b)
{
  return PLB_COMPARE (*(const gint64 *) a, *(const gint64 *) b);
}

static gint64
estimate_median (const GArray *values)
{
  gint64 probes[MEDIAN_PROBES] = { 0 };
  guint count = MIN (values->len, MEDIAN_PROBES);

  for (guint i = 0; i < count; i++)
    probes[i] = g_array_index (values, gint64, (gsize) i * values->len / count);
  qsort (probes, count, sizeof *probes, compare_values);
  return probes[count / 2];
}

/* A plane that does not shrink is stored as it is, and known by its size. */
static void
write_plane (PlbBuffer *out, const guint8 *plane, guint count, guint8 *scratch)
{
  gsize size = ZSTD_compress (scratch, count - 1, plane, count, COMPRESSION_LEVEL);

  plb_buffer_put_varint (out, ZSTD_isError (size) ? count : size);
  plb_buffer_put (out, ZSTD_isError (size) ? plane : scratch, ZSTD_isError (size) ? count : size);
}

void
plb_planes_write (PlbBuffer *out, GArray *values)
{
  guint count = values->len;
  guint64 *codes = (guint64 *) values->data;
  gint64 median = estimate_median (values);
  guint64 all_bits = 0;

  for (guint i = 0; i < count; i++)
    {
      guint64 distance = codes[i] - (guint64) median;

      all_bits |= codes[i] = distance << 1 ^ (0 - (distance >> 63));
    }

  guint n_planes = all_bits != 0 ? (guint) (71 - __builtin_clzll (all_bits)) / 8 : 0;
  g_autofree guint8 *plane = g_malloc (2 * (gsize) count);

  plb_buffer_put_varint (out, count);
  plb_buffer_put_signed (out, median);
  plb_buffer_put_varint (out, n_planes);
  for (guint k = 0; k < n_planes; k++)
    {
      for (guint i = 0; i < count; i++)
        plane[i] = (guint8) (codes[i] >> 8 * k);
      write_plane (out, plane, count, plane + count);
    }
  g_array_set_size (values, 0);
}

void
plb_planes_read (PlbCursor *in, guint max_count, GArray *values)
{
  guint64 count = plb_cursor_varint (in);
  guint64 median = (guint64) plb_cursor_signed (in);
  guint64 n_planes = plb_cursor_varint (in);

  if (count > max_count || n_planes > sizeof (guint64))
    plb_cursor_fail (in);
  g_array_set_size (values, 0);
  if (in->failed || count == 0)
    return;

  guint64 *codes = (guint64 *) g_array_set_size (values, (guint) count)->data;
  g_autofree guint8 *scratch = g_malloc (count);

  memset (codes, 0, count * sizeof *codes);
  for (guint k = 0; k < n_planes; k++)
    {
      PlbCursor stored = plb_cursor_block (in);
      const guint8 *plane = stored.left == count ? stored.at : scratch;

      if (plane == scratch && ZSTD_decompress (scratch, count, stored.at, stored.left) != count)
        {
          plb_cursor_fail (in);
          g_array_set_size (values, 0);
          return;
        }
      for (gsize i = 0; i < count; i++)
        codes[i] |= (guint64) plane[i] << 8 * k;
    }
  for (gsize i = 0; i < count; i++)
    codes[i] = (codes[i] >> 1 ^ (0 - (codes[i] & 1))) + median;
}
