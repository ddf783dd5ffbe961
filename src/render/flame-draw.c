#include "config.h"

#include "render/flame-draw.h"

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/tree-walk.h"
#include "catalog/units.h"

#define MIN_LABELLED_WIDTH 32
#define MIN_REST_LABELLED_WIDTH 100
#define N_SHADES 3
/* A C++ name can run to many thousands. */
#define MAX_NAME_CHARS 400

/* The low bits of g_str_hash() would give names that differ by one letter neighbouring colours. */
static PlbColor
choose_color (const char *name, const PlbPalette *palette)
{
  guint hash = g_str_hash (name) * 2654435761u >> 16;

  return plb_color_mix (palette->ground, palette->series[hash % PLB_N_SERIES_COLORS],
                        26 + 7 * (hash / PLB_N_SERIES_COLORS % N_SHADES));
}

PlbFlameLook
plb_flame_get_look (const PlbFlame *self, const PlbFlameBox *box, const PlbPalette *palette)
{
  int width = box->right - box->left;
  PlbFlameLook look = { plb_color_mix (palette->ground, palette->text, box->is_rest ? 20 : 12), palette->text,
                        .width = MAX (width - 1, 1) };

  if (box->is_rest)
    {
      double matched = (double) plb_tree_search_weigh (self->search, box->node, box->end);

      look.lit_width = (int) ceil (look.width * matched / (double) MAX (box->cost.weight, 1));
      look.label = look.lit_width == 0 && width >= MIN_REST_LABELLED_WIDTH ? _ ("Narrower calls") : NULL;
    }
  else if (box->node == 0)
    look.label = _ ("All samples");
  else
    {
      const PlbFunction *function = plb_call_tree_get_function (self->tree, box->node);

      look.label = function->name;
      if (plb_tree_search_matches (self->search, plb_call_tree_get (self->tree, box->node).function))
        {
          look.fill = palette->accent;
          look.text = palette->ground;
        }
      else if (!plb_tree_search_is_blank (self->search))
        look.text = palette->secondary_text;
      else if (function->is_named)
        look.fill = choose_color (function->name, palette);
    }
  if (width < MIN_LABELLED_WIDTH)
    look.label = NULL;
  return look;
}

static void
draw_box (PlbFlame *self, const PlbFlameBox *box, int top, const PlbPalette *palette)
{
  PlbFlameLook look = plb_flame_get_look (self, box, palette);
  int height = self->row_height - 1;

  plb_painter_fill (&self->painter, look.fill, box->left, top, look.width, height);
  plb_painter_fill (&self->painter, palette->accent, box->left, top, look.lit_width, height);
  if (look.label != NULL)
    plb_painter_write (&self->painter, PLB_FONT_SMALL, look.text, box->left + PLB_FLAME_PADDING,
                       top + height / 2, look.width - 2 * PLB_FLAME_PADDING, look.label);
  if (box->is_rest)
    return;
  if (self->show_cursor && box->node == self->cursor)
    plb_painter_outline (&self->painter, palette->text, palette->line_width + 1, box->left, top, look.width,
                         height);
  else if (box->node != 0 && plb_call_tree_get (self->tree, box->node).function == self->function)
    plb_painter_outline (&self->painter, palette->text, palette->line_width, box->left, top, look.width,
                         height);
}

void
plb_flame_draw (PlbFlame *self, cairo_surface_t *surface, int scroll, int height, const char *heading,
                PangoContext *context, const PlbPalette *palette)
{
  plb_painter_begin (&self->painter, surface, self->width, height, context);
  plb_painter_fill (&self->painter, palette->ground, 0, 0, self->width, height);
  if (heading != NULL)
    plb_painter_write (&self->painter, PLB_FONT_TITLE, palette->text, PLB_FLAME_PADDING, -scroll / 2,
                       self->width - 2 * PLB_FLAME_PADDING, heading);
  for (guint i = 0; i < self->boxes->len; i++)
    {
      const PlbFlameBox *box = &g_array_index (self->boxes, PlbFlameBox, i);
      int top = box->row * self->row_height - scroll;

      if (plb_painter_sees (&self->painter, top, self->row_height))
        draw_box (self, box, top, palette);
    }
  plb_painter_end (&self->painter);
}

static char *
describe_cost (const PlbFlame *self, PlbCost cost)
{
  g_autofree char *share
      = plb_format_value ("%", FALSE, plb_profile_get_percent (plb_call_tree_get_profile (self->tree), cost));

  return g_strdup_printf (ngettext ("%s, %'llu sample", "%s, %'llu samples", cost.samples), share,
                          (unsigned long long) cost.samples);
}

char *
plb_flame_describe_node (const PlbFlame *self, guint node)
{
  PlbCall call = plb_call_tree_get (self->tree, node);
  g_autofree char *total = describe_cost (self, call.total);
  g_autofree char *own = describe_cost (self, call.self);

  if (node == 0)
    return g_strconcat (_ ("All samples"), "\n", total, NULL);

  const PlbFunction *function = plb_call_tree_get_function (self->tree, node);
  GString *text = g_string_new (function->name);

  if (g_utf8_strlen (text->str, -1) > MAX_NAME_CHARS)
    g_string_append (
        g_string_truncate (text, g_utf8_offset_to_pointer (text->str, MAX_NAME_CHARS) - text->str), "…");
  if (function->image != NULL)
    g_string_append_printf (g_string_append_c (text, '\n'),
                            function->is_inlined ? _ ("Inlined, in %s") : _ ("In %s"), function->image->name);
  g_string_append_c (text, '\n');
  if (self->direction == PLB_BOTTOM_UP)
    g_string_append (text, total);
  else
    g_string_append_printf (text, _ ("Total: %s\nSelf: %s"), total, own);
  return g_string_free (text, FALSE);
}

char *
plb_flame_describe_box (const PlbFlame *self, const PlbFlameBox *box)
{
  if (!box->is_rest)
    return plb_flame_describe_node (self, box->node);

  g_autofree char *cost = describe_cost (self, box->cost);

  return g_strconcat (_ ("Calls too narrow to draw at this zoom"), "\n", cost, NULL);
}

char *
plb_flame_dup_heading (const PlbFlame *self, const char *title)
{
  unsigned long long n_samples = plb_call_tree_get (self->tree, 0).total.samples;
  g_autofree char *found = plb_tree_search_describe (self->search);
  GString *text = g_string_new (title);

  g_string_append (text, " · ");
  g_string_append_printf (text, ngettext ("%'llu sample", "%'llu samples", n_samples), n_samples);
  if (self->direction == PLB_BOTTOM_UP)
    g_string_append_printf (text, " · %s", _ ("Bottom-up"));
  if (found != NULL)
    g_string_append_printf (text, " · “%s”: %s", plb_tree_search_get_text (self->search), found);
  return g_string_free (text, FALSE);
}
