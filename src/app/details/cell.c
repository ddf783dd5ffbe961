#include "app/details/cell.h"

#include "app/widgets.h"

#define WIDE_CHARS 20
#define ARROW_GAP 4
/* No cell is wide enough for more, and Pango would lay out all of it. */
#define MAX_CHARS 500
#define LEAST_PERCENT 0.01

static gboolean
on_query_tooltip (GtkWidget *widget, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  const char *text = gtk_inscription_get_text (GTK_INSCRIPTION (widget));
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (widget, text);
  int width = 0;

  pango_layout_get_pixel_size (layout, &width, NULL);
  gtk_tooltip_set_text (tooltip, text);
  return width > gtk_widget_get_width (widget);
}

GtkWidget *
plb_cell_widget_new (const PlbColumn *column)
{
  gboolean is_text = column->type == PLB_COLUMN_TEXT;
  guint n_chars = column->n_chars > 0 ? column->n_chars : WIDE_CHARS;
  GtkWidget *widget = g_object_new (GTK_TYPE_INSCRIPTION, "min-chars", n_chars, "nat-chars", n_chars,
                                    "xalign", is_text ? 0.0f : 1.0f, "text-overflow",
                                    GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END, "has-tooltip", TRUE, NULL);

  if (!is_text)
    gtk_widget_add_css_class (widget, "numeric");
  g_signal_connect (widget, "query-tooltip", G_CALLBACK (on_query_tooltip), NULL);
  return widget;
}

GtkWidget *
plb_cell_widget_new_branch (const PlbColumn *column)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, ARROW_GAP);
  GtkWidget *text = plb_cell_widget_new (column);

  gtk_widget_set_hexpand (text, TRUE);
  gtk_box_append (GTK_BOX (box),
                  g_object_new (GTK_TYPE_IMAGE, "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL));
  gtk_box_append (GTK_BOX (box), text);
  return box;
}

static GtkInscription *
get_inscription (GtkWidget *widget)
{
  return GTK_INSCRIPTION (GTK_IS_BOX (widget) ? gtk_widget_get_last_child (widget) : widget);
}

/* One sample in a million would be “9.43e-05 %”, which is cut short to what reads as a large share. */
static char *
format_to_fit (const PlbCell *cell, PlbColumnType type)
{
  if (type == PLB_COLUMN_REAL && cell->is_set && g_strcmp0 (cell->unit, "%") == 0 && cell->real > 0
      && cell->real < LEAST_PERCENT)
    return g_strdup_printf ("<%g %%", LEAST_PERCENT);
  return plb_cell_format (cell, type);
}

void
plb_cell_widget_show (GtkWidget *widget, const PlbCell *cell, PlbColumnType type)
{
  GtkInscription *inscription = get_inscription (widget);
  g_autofree char *text = cell != NULL ? format_to_fit (cell, type) : g_strdup ("");

  if (g_utf8_strlen (text, -1) > MAX_CHARS)
    *g_utf8_offset_to_pointer (text, MAX_CHARS) = '\0';
  g_strdelimit (text, "\t\r\n", ' ');
  if (g_strcmp0 (text, gtk_inscription_get_text (inscription)) == 0)
    return;
  gtk_inscription_set_text (inscription, text);
  plb_set_accessible_name (inscription, text);
}

void
plb_cell_show_branch (GtkListItem *item, const PlbBranch *branch)
{
  GtkWidget *box = gtk_list_item_get_child (item);
  GtkImage *arrow = GTK_IMAGE (gtk_widget_get_first_child (box));
  GtkAccessible *row = GTK_ACCESSIBLE (plb_cell_get_row (item));
  const char *icon = !branch->can_open ? NULL : branch->is_open ? "pan-down-symbolic" : "pan-end-symbolic";

  if (g_strcmp0 (icon, gtk_image_get_icon_name (arrow)) != 0)
    gtk_image_set_from_icon_name (arrow, icon);
  if (branch->indent != gtk_widget_get_margin_start (GTK_WIDGET (arrow)))
    gtk_widget_set_margin_start (GTK_WIDGET (arrow), branch->indent);
  if (branch->is_match != gtk_widget_has_css_class (box, "match"))
    (branch->is_match ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (box, "match");
  if (row == NULL)
    return;
  gtk_accessible_update_property (row, GTK_ACCESSIBLE_PROPERTY_LEVEL, (int) branch->depth + 1, -1);
  if (branch->can_open)
    gtk_accessible_update_state (row, GTK_ACCESSIBLE_STATE_EXPANDED, branch->is_open, -1);
  else
    gtk_accessible_reset_state (row, GTK_ACCESSIBLE_STATE_EXPANDED);
}

GtkWidget *
plb_cell_get_row (GtkListItem *item)
{
  return gtk_widget_get_parent (gtk_widget_get_parent (gtk_list_item_get_child (item)));
}

void
plb_cell_name_row (GtkListItem *item)
{
  GtkWidget *cell = gtk_widget_get_parent (gtk_list_item_get_child (item));
  GtkWidget *row = plb_cell_get_row (item);
  g_autoptr (GString) name = NULL;

  if (row == NULL || gtk_widget_get_next_sibling (cell) != NULL)
    return;

  name = g_string_new (NULL);
  for (GtkWidget *at = gtk_widget_get_first_child (row); at != NULL; at = gtk_widget_get_next_sibling (at))
    {
      GtkWidget *child = gtk_widget_get_first_child (at);
      const char *text = child != NULL ? gtk_inscription_get_text (get_inscription (child)) : NULL;

      if (text != NULL && text[0] != '\0')
        g_string_append_printf (name, "%s%s", name->len > 0 ? ", " : "", text);
    }
  plb_set_accessible_name (row, name->str);
}
