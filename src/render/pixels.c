#include "render/pixels.h"

#include <wchar.h>

#define OPAQUE 0xff000000u
#define QUAD 4
/* Bars are drawn this many at a time, so that most rows are either skipped or copied. */
#define BARS_AT_ONCE 64

G_STATIC_ASSERT (sizeof (wchar_t) == sizeof (guint32));

/* The compiler makes these SSE2 or NEON. */
typedef guint32 Quad __attribute__ ((vector_size (16)));
typedef gint32 Ints __attribute__ ((vector_size (16)));
typedef guint16 Halves __attribute__ ((vector_size (16)));

static inline Quad
load (const void *from)
{
  Quad quad;

  memcpy (&quad, from, sizeof quad);
  return quad;
}

static inline void
store (void *to, Quad quad)
{
  memcpy (to, &quad, sizeof quad);
}

static inline Quad
splat (guint32 value)
{
  return (Quad){ value, value, value, value };
}

static inline Quad
choose (Ints mask, Quad yes, Quad no)
{
  return ((Quad) mask & yes) | (~(Quad) mask & no);
}

/* Each @weight is from 0 to 256, in both halves of its pixel. */
static inline Quad
blend (Quad under, Quad over, Halves weight)
{
  Halves rest = 256 - weight;
  Halves even = ((Halves) under & 0xff) * rest + ((Halves) over & 0xff) * weight + 0x80;
  Halves odd = ((Halves) under >> 8) * rest + ((Halves) over >> 8) * weight + 0x80;

  return (Quad) (even >> 8 | (odd & 0xff00));
}

static inline Halves
weight_of (int percent)
{
  return (Halves) splat ((percent * 256 + 50) / 100 * 0x10001u);
}

static inline guint32 *
row_at (const PlbPixels *self, int y)
{
  return self->data + (gsize) y * self->stride;
}

static inline void
blend_one (guint32 *pixel, Quad over, Halves weight)
{
  *pixel = blend (splat (*pixel), over, weight)[0];
}

void
plb_pixels_fill (const PlbPixels *self, PlbColor color, int percent, int x, int y, int width, int height)
{
  Quad over = splat (OPAQUE | color);
  Halves weight = weight_of (percent);
  int left = MAX (x, 0);
  int right = MIN (x + width, self->width);
  int bottom = MIN (y + height, self->bottom);

  for (y = MAX (y, self->top); y < bottom; y++)
    {
      guint32 *row = row_at (self, y);

      /* The C library has the widest stores that this processor has. */
      if (percent == 100 && right - left >= 8 * QUAD)
        wmemset ((wchar_t *) row + left, (wchar_t) (OPAQUE | color), right - left);
      else if (percent == 100)
        for (x = left; x < right; x++)
          row[x] = OPAQUE | color;
      else
        {
          for (x = left; x + QUAD <= right; x += QUAD)
            store (row + x, blend (load (row + x), over, weight));
          for (; x < right; x++)
            blend_one (row + x, over, weight);
        }
    }
}

static inline int
least (Ints values)
{
  return MIN (MIN (values[0], values[1]), MIN (values[2], values[3]));
}

/* Inlined, so that each caller gets a loop without the cases that it does not need. */
static inline __attribute__ ((always_inline)) void
draw_band (const PlbPixels *self, const PlbBand *band, PlbColor color, int percent)
{
  const PlbPixels image = *self;
  int count = MIN (band->n_columns, image.width - band->x);
  Halves weight = weight_of (percent);
  Quad over = splat (OPAQUE | color);
  int i = MAX (-band->x, 0);

  for (; i + QUAD <= count; i += QUAD)
    {
      Ints tops = (Ints) load (band->tops + i);
      Ints bottoms = (Ints) load (band->bottoms + i);
      Ints used = bottoms > tops;

      int first = least ((Ints) choose (used, (Quad) tops, splat (G_MAXINT)));
      int end = -least (-bottoms & used);
      Ints ys;

      first = MAX (first, image.top);
      end = MIN (end, image.bottom);
      ys = (Ints) splat (first);
      for (int y = first; y < end; y++, ys += 1)
        {
          guint32 *pixels = row_at (&image, y) + band->x + i;
          Quad under = load (pixels);

          store (pixels, choose (~(tops > ys) & (bottoms > ys),
                                 percent == 100 ? over : blend (under, over, weight), under));
        }
    }
  for (; i < count; i++)
    plb_pixels_fill (self, color, percent, band->x + i, band->tops[i], 1, band->bottoms[i] - band->tops[i]);
}

void
plb_pixels_fill_band (const PlbPixels *self, PlbColor color, int percent, const PlbBand *band)
{
  if (percent == 100)
    draw_band (self, band, color, 100);
  else
    draw_band (self, band, color, percent);
}

static void
draw_bars (const PlbPixels *self, int x, int count, const int *restrict tops, int bottom,
           const PlbColor *given)
{
  guint32 colors[BARS_AT_ONCE];
  int highest = G_MAXINT;
  int lowest = G_MININT;

  for (int i = 0; i < count; i++)
    {
      highest = MIN (highest, tops[i]);
      lowest = MAX (lowest, tops[i]);
      colors[i] = OPAQUE | given[i];
    }
  for (int y = MAX (highest, self->top); y < bottom; y++)
    {
      guint32 *restrict row = row_at (self, y) + x;

      if (y >= lowest)
        memcpy (row, colors, count * sizeof *colors);
      else
        for (int i = 0; i < count; i++)
          {
            guint32 under = row[i];

            row[i] = tops[i] > y ? under : colors[i];
          }
    }
}

void
plb_pixels_fill_bars (const PlbPixels *self, const PlbBars *bars)
{
  int count = MIN (bars->n_columns, self->width - bars->x);

  for (int i = MAX (-bars->x, 0); i < count; i += BARS_AT_ONCE)
    draw_bars (self, bars->x + i, MIN (count - i, BARS_AT_ONCE), bars->tops + i,
               MIN (bars->bottom, self->bottom), bars->colors + i);
}

void
plb_pixels_hatch (const PlbPixels *self, PlbColor color, int scale, int x, int y, int width, int height)
{
  int pitch = PLB_HATCH_PITCH * scale;
  int left = MAX (x, 0);
  int right = MIN (x + width, self->width);
  int bottom = MIN (y + height, self->bottom);

  for (y = MAX (y, self->top); y < bottom; y++)
    {
      guint32 *row = row_at (self, y);

      for (int thick = 0; thick < scale; thick++)
        for (x = left + (pitch - (left + y + thick) % pitch) % pitch; x < right; x += pitch)
          row[x] = OPAQUE | color;
    }
}

void
plb_pixels_stamp (const PlbPixels *self, PlbColor color, const PlbMask *mask, int x, int y, int max_width)
{
  typedef guint8 Bytes __attribute__ ((vector_size (16)));
  Quad over = splat (OPAQUE | color);
  int left = x + mask->x;
  int top = y + mask->y;
  int count = MIN (MIN (mask->stride, max_width - mask->x), self->width - left);
  int end = MIN (mask->height, self->bottom - top);

  for (int line = MAX (self->top - top, 0); line < end; line++)
    {
      const guint8 *coverage = mask->data + line * mask->stride;
      guint32 *row = row_at (self, top + line) + left;
      int i = MAX (-left, 0);

      for (; i + QUAD <= count; i += QUAD)
        {
          guint32 four;
          Bytes bytes;
          Halves weight;

          memcpy (&four, coverage + i, sizeof four);
          bytes = (Bytes) (Quad){ four };
          bytes = __builtin_shufflevector (bytes, bytes, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7);
          weight = __builtin_shufflevector ((Halves) bytes, (Halves) bytes, 0, 0, 1, 1, 2, 2, 3, 3) >> 8;
          store (row + i, blend (load (row + i), over, weight + (weight >> 7)));
        }
      for (; i < count; i++)
        blend_one (row + i, over, (Halves) splat ((coverage[i] + (coverage[i] >> 7)) * 0x10001u));
    }
}
