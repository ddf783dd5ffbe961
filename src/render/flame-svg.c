/* Cairo's SVG has outlines for text and no tooltips, so a browser could not search it or name a narrow box.
 */
#include "render/flame-draw.h"

#define FONT_PIXELS 12
/* No letter is narrower, so the rest of a label could not be seen. */
#define MIN_CHAR_WIDTH 3

/* XML has no way to write most control characters. */
static void
append_text (GString *svg, const char *text, int max_chars)
{
  g_autoptr (GString) legal = g_string_new (NULL);
  g_autofree char *escaped = NULL;

  for (; *text != '\0' && max_chars > 0; text = g_utf8_next_char (text), max_chars--)
    {
      gunichar c = g_utf8_get_char (text);

      g_string_append_unichar (legal, (c < ' ' && c != '\n') || c == 0xfffe || c == 0xffff ? 0xfffd : c);
    }
  escaped = g_markup_escape_text (legal->str, -1);
  g_string_append (svg, escaped);
}

static void
append_rect (GString *svg, int width, int height, PlbColor color)
{
  g_string_append_printf (svg, "<rect width=\"%d\" height=\"%d\" fill=\"#%06x\"/>", width, height, color);
}

static void
append_label (GString *svg, const char *label, int width, int height, PlbColor color)
{
  g_string_append_printf (svg, "<text x=\"%d\" y=\"%d\" fill=\"#%06x\">", PLB_FLAME_PADDING,
                          height / 2 + FONT_PIXELS / 3, color);
  append_text (svg, label, width / MIN_CHAR_WIDTH);
  g_string_append (svg, "</text>");
}

/* An inner <svg> cuts off what does not fit. */
static void
append_box (const PlbFlame *self, GString *svg, const PlbFlameBox *box, int top, const PlbPalette *palette)
{
  PlbFlameLook look = plb_flame_get_look (self, box, palette);
  g_autofree char *tooltip = plb_flame_describe_box (self, box);
  int height = self->row_height - 1;

  g_string_append_printf (svg, "<svg x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"><title>", box->left, top,
                          look.width, height);
  append_text (svg, tooltip, G_MAXINT);
  g_string_append (svg, "</title>");
  append_rect (svg, look.width, height, look.fill);
  if (look.lit_width > 0)
    append_rect (svg, look.lit_width, height, palette->accent);
  if (look.label != NULL)
    append_label (svg, look.label, look.width, height, look.text);
  g_string_append (svg, "</svg>\n");
}

GBytes *
plb_flame_write_svg (const PlbFlame *self, int scroll, int height, const char *heading,
                     const PlbPalette *palette)
{
  GString *svg = g_string_new ("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");

  g_string_append_printf (svg,
                          "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%dpx\" height=\"%dpx\" "
                          "viewBox=\"0 0 %d %d\" font-family=\"Cantarell, sans-serif\" font-size=\"%d\">\n",
                          self->width, height, self->width, height, FONT_PIXELS);
  append_rect (svg, self->width, height, palette->ground);
  if (heading != NULL)
    append_label (svg, heading, self->width, -scroll, palette->text);
  g_string_append_c (svg, '\n');
  for (guint i = 0; i < self->boxes->len; i++)
    {
      const PlbFlameBox *box = &g_array_index (self->boxes, PlbFlameBox, i);
      int top = box->row * self->row_height - scroll;

      if (top < height)
        append_box (self, svg, box, top, palette);
    }
  g_string_append (svg, "</svg>\n");
  return g_string_free_to_bytes (svg);
}
