/* A timeline or a flame graph as a PNG or an SVG, drawn by the code that draws the window. It needs no
 * display. */
#pragma once

#include "render/flame.h"
#include "render/palette.h"
#include "render/timeline.h"

#define PLB_PICTURE_WIDTH 1600
#define PLB_PICTURE_MIN_WIDTH 400
#define PLB_PICTURE_MIN_HEIGHT 100
/* Cairo's limit on each side, after scaling. */
#define PLB_PICTURE_MAX_SIZE 32767
#define PLB_PICTURE_MAX_SCALE 4

typedef enum
{
  PLB_PICTURE_PNG,
  PLB_PICTURE_SVG,
} PlbPictureFormat;

/* All zeros gives a light PNG with every track that is not hidden or folded away. */
typedef struct
{
  PlbPictureFormat format;
  int width;  /* in logical pixels; 0 for the timeline's own, or PLB_PICTURE_WIDTH if it has none */
  int height; /* 0 for as tall as the rows */
  int scale;  /* a PNG's pixels in a logical one; 0 for 1 */
  gboolean dark;
} PlbPictureOptions;

/* These block. A size out of range is G_IO_ERROR_INVALID_ARGUMENT, with the cause and the fix.
 *
 * Draws @timeline's range, arrangement, filter, selection and bookmarks, without its pointer and focus. It
 * leaves
 * @timeline as it was. Returns: (transfer full) (nullable): the file's contents */
GBytes *plb_picture_render (const PlbTimeline *timeline, const PlbPictureOptions *options, GError **error);

/* The same for @range of a capture, arranged as its saved layout says. An empty @range is all of it.
 * For a filter or a template, make a PlbTimeline. Returns: (transfer full) (nullable) */
GBytes *plb_picture_render_capture (PlbCapture *capture, PlbRange range, const PlbPictureOptions *options,
                                    GError **error);

/* Draws @flame as it is zoomed and searched, under a line that begins with @title. It changes @flame's width.
 * Returns: (transfer full) (nullable) */
GBytes *plb_picture_render_flame (PlbFlame *flame, const char *title, const PlbPictureOptions *options,
                                  GError **error);
