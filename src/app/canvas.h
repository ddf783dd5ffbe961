/* What the widgets that src/render draws have in common. */
#pragma once

#include <adwaita.h>

#include "render/palette.h"

/* The renderer holds on to the last frame while the next is drawn. */
#define PLB_CANVAS_N_IMAGES 2

/* All zeros is a valid one. */
typedef struct
{
  cairo_surface_t *images[PLB_CANVAS_N_IMAGES]; /* nullable: lent to textures */
} PlbCanvas;

void plb_canvas_clear (PlbCanvas *self);
/* Returns: (transfer full) (nullable): an image of @widget's size and scale; NULL if that has no pixels */
cairo_surface_t *plb_canvas_begin (PlbCanvas *self, GtkWidget *widget);
/* Takes @image, and shows it. */
void plb_canvas_end (cairo_surface_t *image, GtkWidget *widget, GtkSnapshot *snapshot);

PlbPalette plb_canvas_look_up_palette (GtkWidget *widget);
/* Puts @text in @tooltip, beside a point. */
void plb_canvas_set_tooltip (GtkTooltip *tooltip, const char *text, int x, int y);
/* Returns: the factor by which a scroll of @dy zooms */
double plb_canvas_get_zoom (GtkEventControllerScroll *controller, double dy);
