/* The colours of charts. */
#pragma once

#include <cairo.h>
#include <glib.h>

#define PLB_N_SERIES_COLORS 6
/* Slices take each of those in two strengths. */
#define PLB_N_TINTS (2 * PLB_N_SERIES_COLORS)

/* Opaque: 0xRRGGBB. */
typedef guint32 PlbColor;

typedef struct
{
  PlbColor ground;
  PlbColor text;
  PlbColor secondary_text;
  PlbColor grid;
  PlbColor band; /* behind a group's header */
  PlbColor edge; /* between the ruler, the labels and the plots */
  PlbColor accent;
  PlbColor warning;
  PlbColor error;
  const PlbColor *series; /* PLB_N_SERIES_COLORS of them */
  int line_width;
} PlbPalette;

/* Takes the theme's colours; the series follow how dark @ground is. */
PlbPalette plb_palette_for (PlbColor ground, PlbColor text, PlbColor accent, gboolean high_contrast);
/* Returns: the colours of the stock light or dark theme */
PlbPalette plb_palette_get_stock (gboolean dark);
/* Returns: the index of the colour for a chart that shows @counter alone */
guint plb_palette_index_for_counter (const char *counter);

/* The high bits of a product, since names that differ in their last letter have hashes close together. */
static inline guint
plb_tint_for_hash (guint32 name_hash)
{
  return (guint) ((guint64) (guint32) (name_hash * 0x9e3779b1u) * PLB_N_TINTS >> 32);
}

/* Returns: @over, at an opacity of @percent, on @under */
PlbColor plb_color_mix (PlbColor under, PlbColor over, guint percent);
/* Returns: viridis, from 0 to 1 */
PlbColor plb_color_heat (double fraction);
void plb_color_use (cairo_t *cr, PlbColor color, int percent);
