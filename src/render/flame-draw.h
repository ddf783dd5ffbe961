/* How a flame graph looks, and what it says. It must have a search. */
#pragma once

#include "render/flame.h"

/* Between a box's edge and its text. */
#define PLB_FLAME_PADDING 4

typedef struct
{
  PlbColor fill;
  PlbColor text;
  const char *label; /* nullable: it is too narrow for one */
  int width;         /* less the gap to the next box */
  int lit_width;     /* of a box of narrow calls: the part that stands for matches, in the accent */
} PlbFlameLook;

PlbFlameLook plb_flame_get_look (const PlbFlame *self, const PlbFlameBox *box, const PlbPalette *palette);

/* Fills @surface, which is @height tall, with the rows from the height @scroll on.
 * @heading: (nullable): a line for the room that a negative @scroll leaves above the root */
void plb_flame_draw (PlbFlame *self, cairo_surface_t *surface, int scroll, int height, const char *heading,
                     PangoContext *context, const PlbPalette *palette);
/* Returns: (transfer full): the same as SVG, with real text and a tooltip for each box */
GBytes *plb_flame_write_svg (const PlbFlame *self, int scroll, int height, const char *heading,
                             const PlbPalette *palette);

/* These return (transfer full): lines of plain text, for a tooltip or a screen reader. */
char *plb_flame_describe_node (const PlbFlame *self, guint node);
char *plb_flame_describe_box (const PlbFlame *self, const PlbFlameBox *box);
/* Returns: (transfer full): @title, then the number of samples, the direction and what the search found */
char *plb_flame_dup_heading (const PlbFlame *self, const char *title);
