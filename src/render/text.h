/* Text as ready-made masks. Shaping and drawing a label through Pango takes as long as drawing a whole chart,
 * so each piece is drawn once and then copied. Digits are pieces of their own, since numbers change in every
 * frame. */
#pragma once

#include <pango/pangocairo.h>

typedef enum
{
  PLB_FONT_SMALL,
  PLB_FONT_TITLE,
  PLB_FONT_HEADING,
  PLB_N_FONTS,
} PlbFont;

/* Coverage in device pixels. Rows are padded with zeros to a multiple of 4. */
typedef struct
{
  int x; /* from where it is placed */
  int y;
  int width;
  int height;
  int stride;
  guint8 *data;
} PlbMask;

/* Takes the inked part of @image (A8), which it destroys. @origin is where in that image the mask is placed.
 */
PlbMask plb_mask_take (cairo_surface_t *image, int origin_x, int origin_y);

typedef struct
{
  PlbMask mask; /* placed at the line's top left */
  int width;    /* these are logical pixels */
  int *cuts;    /* the widths, rising, at which no character is cut */
  int n_cuts;
} PlbTextPiece;

typedef struct PlbTextCache PlbTextCache;

/* @context gives the system's font. */
PlbTextCache *plb_text_cache_new (PangoContext *context, int scale);
void plb_text_cache_free (PlbTextCache *self);
/* FALSE once the font or the scale has changed, or it has grown large. */
gboolean plb_text_cache_is_good (const PlbTextCache *self, PangoContext *context, int scale);

/* Returns: (transfer none): the piece that *@text begins with, which must not be empty. It moves *@text past
 * that. */
const PlbTextPiece *plb_text_cache_next (PlbTextCache *self, PlbFont font, const char **text);
int plb_text_cache_get_height (const PlbTextCache *self, PlbFont font);
/* Returns: (transfer none): for drawing without masks */
PangoLayout *plb_text_cache_get_layout (const PlbTextCache *self, PlbFont font);

/* Returns: (transfer full) */
PangoLayout *plb_text_create_layout (PangoContext *context, PlbFont font);
