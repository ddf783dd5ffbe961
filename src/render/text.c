#include "render/text.h"

#define MIN_POINTS 9
#define MAX_CACHE_BYTES (8 << 20)
/* More than fits across a screen. */
#define MAX_PIECE_BYTES 600
/* Around a piece, for ink that reaches beyond its box. */
#define BLEED 2

struct PlbTextCache
{
  PangoContext *context;
  guint serial;
  int scale;
  gsize size;
  struct
  {
    PangoLayout *layout;
    int height;
    GHashTable *pieces;
    const PlbTextPiece *digits[10];
  } fonts[PLB_N_FONTS];
};

PangoLayout *
plb_text_create_layout (PangoContext *context, PlbFont font)
{
  static const double sizes[PLB_N_FONTS] = { 0.82, 0.9, 0.9 };
  PangoFontDescription *description
      = pango_font_description_copy (pango_context_get_font_description (context));
  double size = pango_font_description_get_size (description) * sizes[font];
  PangoAttrList *attributes = pango_attr_list_new ();
  PangoLayout *layout = pango_layout_new (context);

  /* GTK gives its fonts in pixels, of which 4 make 3 points. */
  if (pango_font_description_get_size_is_absolute (description))
    pango_font_description_set_absolute_size (description, MAX (size, MIN_POINTS * PANGO_SCALE * 4 / 3.0));
  else
    pango_font_description_set_size (description, MAX ((int) size, MIN_POINTS * PANGO_SCALE));
  if (font == PLB_FONT_HEADING)
    pango_font_description_set_weight (description, PANGO_WEIGHT_BOLD);
  pango_attr_list_insert (attributes, pango_attr_font_features_new ("tnum"));

  pango_layout_set_font_description (layout, description);
  pango_layout_set_attributes (layout, attributes);
  pango_layout_set_ellipsize (layout, PANGO_ELLIPSIZE_END);
  pango_layout_set_single_paragraph_mode (layout, TRUE);
  pango_layout_set_auto_dir (layout, FALSE);
  pango_attr_list_unref (attributes);
  pango_font_description_free (description);
  return layout;
}

PlbMask
plb_mask_take (cairo_surface_t *image, int origin_x, int origin_y)
{
  int stride = cairo_image_surface_get_stride (image);
  int width = cairo_image_surface_get_width (image);
  int height = cairo_image_surface_get_height (image);
  int left = width;
  int top = height;
  int right = 0;
  int bottom = 0;
  PlbMask self = { 0 };
  const guint8 *data;

  cairo_surface_flush (image);
  data = cairo_image_surface_get_data (image);
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++)
      if (data[y * stride + x] != 0)
        {
          left = MIN (left, x);
          top = MIN (top, y);
          right = MAX (right, x + 1);
          bottom = y + 1;
        }

  if (right > 0)
    self = (PlbMask){ left - origin_x, top - origin_y, right - left, bottom - top, (right - left + 3) & ~3 };
  self.data = g_malloc0_n (self.height, self.stride);
  for (int y = 0; y < self.height; y++)
    memcpy (self.data + y * self.stride, data + (top + y) * stride + left, self.width);
  cairo_surface_destroy (image);
  return self;
}

static void
free_piece (gpointer data)
{
  PlbTextPiece *piece = data;

  g_free (piece->mask.data);
  g_free (piece->cuts);
  g_free (piece);
}

PlbTextCache *
plb_text_cache_new (PangoContext *context, int scale)
{
  PlbTextCache *self = g_new0 (PlbTextCache, 1);

  self->context = g_object_ref (context);
  self->scale = scale;
  for (int font = 0; font < PLB_N_FONTS; font++)
    {
      self->fonts[font].layout = plb_text_create_layout (context, font);
      self->fonts[font].pieces = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_piece);
      pango_layout_get_pixel_size (self->fonts[font].layout, NULL, &self->fonts[font].height);
    }
  self->serial = pango_context_get_serial (context);
  return self;
}

void
plb_text_cache_free (PlbTextCache *self)
{
  for (int font = 0; font < PLB_N_FONTS; font++)
    {
      g_object_unref (self->fonts[font].layout);
      g_hash_table_unref (self->fonts[font].pieces);
    }
  g_object_unref (self->context);
  g_free (self);
}

gboolean
plb_text_cache_is_good (const PlbTextCache *self, PangoContext *context, int scale)
{
  return self->context == context && self->serial == pango_context_get_serial (context)
         && self->scale == scale && self->size < MAX_CACHE_BYTES;
}

int
plb_text_cache_get_height (const PlbTextCache *self, PlbFont font)
{
  return self->fonts[font].height;
}

PangoLayout *
plb_text_cache_get_layout (const PlbTextCache *self, PlbFont font)
{
  return self->fonts[font].layout;
}

static void
find_cuts (PlbTextPiece *piece, PangoLayout *layout, int left)
{
  PangoLayoutIter *iter = pango_layout_get_iter (layout);
  GArray *cuts = g_array_new (FALSE, FALSE, sizeof (int));

  do
    {
      PangoRectangle cluster;
      int cut;

      pango_layout_iter_get_cluster_extents (iter, NULL, &cluster);
      cut = PANGO_PIXELS (cluster.x) - left;
      g_array_append_val (cuts, cut);
    }
  while (pango_layout_iter_next_cluster (iter));
  pango_layout_iter_free (iter);
  piece->n_cuts = (int) cuts->len;
  piece->cuts = (int *) (void *) g_array_free (cuts, FALSE);
}

static PlbTextPiece *
make_piece (PlbTextCache *self, PlbFont font, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  PangoLayout *layout = self->fonts[font].layout;
  PlbTextPiece *piece = g_new0 (PlbTextPiece, 1);
  PangoRectangle extents;
  cairo_surface_t *image;
  cairo_t *cr;
  int baseline;

  /* A fallback font may be taller, and its pieces must still share the line's baseline. */
  pango_layout_set_width (layout, -1);
  pango_layout_set_text (layout, "", 0);
  baseline = pango_layout_get_baseline (layout);
  pango_layout_set_text (layout, valid, -1);
  pango_layout_get_pixel_extents (layout, NULL, &extents);

  image = cairo_image_surface_create (CAIRO_FORMAT_A8, (extents.width + 2 * BLEED) * self->scale,
                                      (self->fonts[font].height + 2 * BLEED) * self->scale);
  cairo_surface_set_device_scale (image, self->scale, self->scale);
  cr = cairo_create (image);
  cairo_move_to (cr, BLEED - extents.x, BLEED + PANGO_PIXELS (baseline));
  pango_cairo_show_layout_line (cr, pango_layout_get_line_readonly (layout, 0));
  cairo_destroy (cr);

  piece->mask = plb_mask_take (image, BLEED * self->scale, BLEED * self->scale);
  piece->width = extents.width;
  find_cuts (piece, layout, extents.x);
  self->size += (gsize) piece->mask.stride * piece->mask.height + 6 * strlen (text) + sizeof *piece;
  return piece;
}

static const PlbTextPiece *
look_up (PlbTextCache *self, PlbFont font, const char *text, gsize length)
{
  char key[MAX_PIECE_BYTES + 1];
  PlbTextPiece *piece;

  memcpy (key, text, length);
  key[length] = '\0';
  if ((piece = g_hash_table_lookup (self->fonts[font].pieces, key)) == NULL)
    {
      piece = make_piece (self, font, key);
      g_hash_table_insert (self->fonts[font].pieces, g_strdup (key), piece);
    }
  return piece;
}

/* In UTF-8, Hebrew, Arabic and their neighbours begin with these bytes. */
static gboolean
begins_right_to_left (char byte)
{
  return (guchar) byte >= 0xd6 && (guchar) byte <= 0xdf;
}

const PlbTextPiece *
plb_text_cache_next (PlbTextCache *self, PlbFont font, const char **text)
{
  const char *start = *text;
  gboolean whole = FALSE;
  gsize length = 0;

  if (g_ascii_isdigit (*start))
    {
      const PlbTextPiece **digit = &self->fonts[font].digits[*start - '0'];

      *text = start + 1;
      return *digit != NULL ? *digit : (*digit = look_up (self, font, start, 1));
    }

  /* Pieces are laid from left to right, so text that runs the other way stays in one. */
  while (start[length] != '\0' && length < MAX_PIECE_BYTES && (whole || !g_ascii_isdigit (start[length])))
    whole |= begins_right_to_left (start[length++]);
  *text = start + (length == MAX_PIECE_BYTES ? strlen (start) : length);
  return look_up (self, font, start, length);
}
