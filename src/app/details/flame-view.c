#include "config.h"

#include "app/details/flame-view.h"

#include <glib/gi18n.h>

#include "app/canvas.h"
#include "app/details/flame-input.h"
#include "app/widgets.h"
#include "render/flame-draw.h"

#define TEXT_MARGIN 3

struct _PlbFlameView
{
  GtkWidget parent_instance;

  PlbFlame *flame;
  PlbCanvas canvas;
  GtkAdjustment *scroll;
  /* What was asked for before it had a size. */
  int owed_row;
  gboolean owes_cursor;
};

G_DEFINE_FINAL_TYPE (PlbFlameView, plb_flame_view, GTK_TYPE_WIDGET)

static int
get_top (PlbFlameView *self)
{
  return (int) gtk_adjustment_get_value (self->scroll);
}

/* A zoom that leaves fewer rows does not move the box from under the pointer. */
static void
configure_scroll (PlbFlameView *self)
{
  int page = gtk_widget_get_height (GTK_WIDGET (self));
  int length = self->flame->n_rows * self->flame->row_height;
  int top = get_top (self) <= length - self->flame->row_height ? get_top (self) : MAX (length - page, 0);

  gtk_adjustment_configure (self->scroll, top, 0, MAX (length, top + page), 3 * self->flame->row_height,
                            page * 0.9, page);
}

void
plb_flame_view_refresh (PlbFlameView *self)
{
  g_autofree char *description = plb_flame_describe_node (self->flame, self->flame->cursor);

  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, description,
                                  -1);
  configure_scroll (self);
  gtk_widget_queue_draw (GTK_WIDGET (self));
  g_signal_emit_by_name (self, "changed");
}

static void
scroll_to_row (PlbFlameView *self, int row)
{
  int height = self->flame->row_height;
  int top = row * height;

  self->owed_row = self->flame->width == 0 ? row : 0;
  if (self->flame->width > 0)
    gtk_adjustment_clamp_page (self->scroll, top - height, top + 3 * height);
}

void
plb_flame_view_scroll_to (PlbFlameView *self, guint node)
{
  scroll_to_row (self, (int) plb_call_tree_get_depth (self->flame->tree, node));
}

void
plb_flame_view_reveal_cursor (PlbFlameView *self)
{
  self->owes_cursor = self->flame->width == 0;
  plb_flame_view_refresh (self);
  plb_flame_view_scroll_to (self, self->flame->cursor);
}

static void
plb_flame_view_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  PlbFlameView *self = PLB_FLAME_VIEW (widget);
  PlbFlame *flame = self->flame;

  flame->row_height = MAX (plb_painter_measure_line (gtk_widget_get_pango_context (widget)) + TEXT_MARGIN,
                           PLB_FLAME_ROW_HEIGHT);
  plb_flame_set_width (flame, width);
  if (self->owes_cursor)
    {
      self->owes_cursor = FALSE;
      plb_flame_set_cursor (flame, flame->cursor);
      g_signal_emit_by_name (self, "changed");
    }
  configure_scroll (self);
  if (self->owed_row != 0)
    scroll_to_row (self, self->owed_row);
}

static void
plb_flame_view_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  PlbFlameView *self = PLB_FLAME_VIEW (widget);
  PlbPalette palette = plb_canvas_look_up_palette (widget);
  cairo_surface_t *image = plb_canvas_begin (&self->canvas, widget);

  if (image == NULL)
    return;
  self->flame->show_cursor = gtk_widget_has_focus (widget) || self->flame->cursor != 0;
  plb_flame_draw (self->flame, image, get_top (self), gtk_widget_get_height (widget), NULL,
                  gtk_widget_get_pango_context (widget), &palette);
  plb_canvas_end (image, widget, snapshot);
}

static gboolean
plb_flame_view_query_tooltip (GtkWidget *widget, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  PlbFlameView *self = PLB_FLAME_VIEW (widget);
  const PlbFlameBox *box = plb_flame_hit (self->flame, x, y + get_top (self));
  g_autofree char *text = box != NULL ? plb_flame_describe_box (self->flame, box) : NULL;

  if (text != NULL)
    plb_canvas_set_tooltip (tooltip, text, x, y);
  return text != NULL;
}

static void
plb_flame_view_unmap (GtkWidget *widget)
{
  plb_canvas_clear (&PLB_FLAME_VIEW (widget)->canvas);
  GTK_WIDGET_CLASS (plb_flame_view_parent_class)->unmap (widget);
}

static void
plb_flame_view_finalize (GObject *object)
{
  plb_flame_free (PLB_FLAME_VIEW (object)->flame);
  g_object_unref (PLB_FLAME_VIEW (object)->scroll);
  G_OBJECT_CLASS (plb_flame_view_parent_class)->finalize (object);
}

static void
plb_flame_view_class_init (PlbFlameViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = plb_flame_view_finalize;
  widget_class->size_allocate = plb_flame_view_size_allocate;
  widget_class->snapshot = plb_flame_view_snapshot;
  widget_class->query_tooltip = plb_flame_view_query_tooltip;
  widget_class->unmap = plb_flame_view_unmap;
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
  plb_class_add_signal_with (klass, "chosen", G_TYPE_UINT);
  plb_class_add_signal (klass, "activated");
  plb_class_add_signal (klass, "changed");
}

static void
plb_flame_view_init (PlbFlameView *self)
{
  self->flame = plb_flame_new ();
  self->scroll = g_object_ref_sink (gtk_adjustment_new (0, 0, 0, 0, 0, 0));
  g_object_set (self, "focusable", TRUE, "has-tooltip", TRUE, "hexpand", TRUE, NULL);
  plb_set_accessible_name (self, _ ("Flame graph"));
  g_signal_connect (self, "notify::has-focus", G_CALLBACK (gtk_widget_queue_draw), NULL);
  g_signal_connect_object (self->scroll, "value-changed", G_CALLBACK (gtk_widget_queue_draw), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (adw_style_manager_get_default (), "notify", G_CALLBACK (gtk_widget_queue_draw),
                           self, G_CONNECT_SWAPPED);
  plb_flame_input_attach (self);
}

PlbFlameView *
plb_flame_view_new (void)
{
  return g_object_new (PLB_TYPE_FLAME_VIEW, NULL);
}

PlbFlame *
plb_flame_view_get_flame (PlbFlameView *self)
{
  return self->flame;
}

GtkAdjustment *
plb_flame_view_get_scroll (PlbFlameView *self)
{
  return self->scroll;
}
