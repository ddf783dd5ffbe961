#include "config.h"

#include "app/details/code-margin.h"

#include <glib/gi18n.h>

#define PADDING 6
/* Of the hottest row's tint, so that a row with one sample still shows. */
#define LEAST_HEAT 0.12

typedef enum
{
  COLUMN_SAMPLES,
  COLUMN_SELF,
  COLUMN_TOTAL,
  COLUMN_LINE,
  N_COLUMNS,
} Column;

static const struct
{
  const char *title;
  const char *tooltip;
  int n_chars;
} columns[N_COLUMNS] = {
  { N_ ("Samples"), N_ ("Samples taken here, in inlined code too"), 6 },
  { N_ ("Self"), N_ ("Their share of all the samples in the range"), 6 },
  { N_ ("Total"), N_ ("The share with what was called from here"), 6 },
  { N_ ("Line"), N_ ("The line in the source"), 5 },
};

struct _PlbCodeColumn
{
  GtkSourceGutterRenderer parent_instance;

  Column column;
  GtkWidget *title;
  /* weak: the text view of a tab that closes at once outlives it */ /* it gives the width and the font */
  const PlbCodeFigures *figures;
};

G_DEFINE_FINAL_TYPE (PlbCodeColumn, plb_code_column, GTK_SOURCE_TYPE_GUTTER_RENDERER)

/* One decimal throughout, so that the column lines up. */
static char *
format_share (const PlbCodeFigures *figures, PlbCost cost)
{
  double percent = 100.0 * (double) cost.weight / (double) MAX (figures->whole, 1);

  if (cost.samples > 0 && percent < 0.05)
    return g_strdup_printf ("<%.1f %%", 0.1);
  return g_strdup_printf ("%.*f %%", percent < 99.95, percent);
}

/* Returns: (transfer full) (nullable): NULL for a zero */
static char *
format_cell (const PlbCodeFigures *figures, const PlbCodeRow *row, Column column)
{
  switch (column)
    {
    case COLUMN_SAMPLES:
      return row->self.samples > 0 ? g_strdup_printf ("%" G_GUINT64_FORMAT, row->self.samples) : NULL;
    case COLUMN_SELF:
      return row->self.samples > 0 ? format_share (figures, row->self) : NULL;
    case COLUMN_TOTAL:
      return row->total.samples > 0 ? format_share (figures, row->total) : NULL;
    default:
      return row->line > 0 ? g_strdup_printf ("%u", row->line) : NULL;
    }
}

static void
plb_code_column_snapshot_line (GtkSourceGutterRenderer *renderer, GtkSnapshot *snapshot,
                               GtkSourceGutterLines *lines, guint index)
{
  PlbCodeColumn *self = PLB_CODE_COLUMN (renderer);
  const PlbCodeFigures *figures = self->figures;

  if (index >= figures->rows->len)
    return;

  const PlbCodeRow *row = &g_array_index (figures->rows, PlbCodeRow, index);
  g_autofree char *text = format_cell (figures, row, self->column);
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (self->title, text);
  g_autoptr (PangoAttrList) tabular = pango_attr_list_new ();
  int width = gtk_widget_get_width (GTK_WIDGET (self));
  GdkRGBA color = figures->heat;
  int text_width, text_height, y, height;

  gtk_source_gutter_lines_get_line_yrange (lines, index, GTK_SOURCE_GUTTER_RENDERER_ALIGNMENT_MODE_CELL, &y,
                                           &height);
  if (row->total.weight > 0)
    {
      color.alpha
          *= (float) (LEAST_HEAT + (1 - LEAST_HEAT) * (double) row->total.weight / (double) figures->peak);
      gtk_snapshot_append_color (snapshot, &color, &GRAPHENE_RECT_INIT (0, y, width, height));
    }
  gtk_style_context_get_color (gtk_widget_get_style_context (GTK_WIDGET (self)), &color);
  pango_attr_list_insert (tabular, pango_attr_font_features_new ("tnum"));
  pango_layout_set_attributes (layout, tabular);
  pango_layout_get_pixel_size (layout, &text_width, &text_height);
  gtk_snapshot_save (snapshot);
  gtk_snapshot_translate (
      snapshot, &GRAPHENE_POINT_INIT (width - PADDING - text_width, y + ((height - text_height) >> 1)));
  gtk_snapshot_append_layout (snapshot, layout, &color);
  gtk_snapshot_restore (snapshot);
}

/* Not by a size group: the gutter asks for a resize while it is being allocated, and that would spread. */
static void
plb_code_column_measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum,
                         int *natural, int *minimum_baseline, int *natural_baseline)
{
  *minimum = *natural = 0;
  if (orientation == GTK_ORIENTATION_HORIZONTAL && PLB_CODE_COLUMN (widget)->title != NULL)
    gtk_widget_measure (PLB_CODE_COLUMN (widget)->title, orientation, -1, minimum, natural, NULL, NULL);
}

static void
plb_code_column_finalize (GObject *object)
{
  g_clear_weak_pointer (&PLB_CODE_COLUMN (object)->title);
  G_OBJECT_CLASS (plb_code_column_parent_class)->finalize (object);
}

static void
plb_code_column_class_init (PlbCodeColumnClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = plb_code_column_finalize;
  GTK_WIDGET_CLASS (klass)->measure = plb_code_column_measure;
  GTK_SOURCE_GUTTER_RENDERER_CLASS (klass)->snapshot_line = plb_code_column_snapshot_line;
}

static void
plb_code_column_init (PlbCodeColumn *self)
{
}

void
plb_code_margin_set_up (GtkSourceView *view, GtkBox *titles, const PlbCodeFigures *figures)
{
  GtkSourceGutter *gutter = gtk_source_view_get_gutter (view, GTK_TEXT_WINDOW_LEFT);

  for (int i = 0; i < N_COLUMNS; i++)
    {
      PlbCodeColumn *column = g_object_new (PLB_TYPE_CODE_COLUMN, NULL);
      GtkWidget *title = g_object_new (
          GTK_TYPE_LABEL, "label", _ (columns[i].title), "tooltip-text", _ (columns[i].tooltip), "xalign",
          1.0f, "width-chars", columns[i].n_chars, "margin-start", PADDING / 2, "margin-end", PADDING, NULL);

      column->column = i;
      g_set_weak_pointer (&column->title, title);
      column->figures = figures;
      gtk_widget_add_css_class (title, "dim-label");
      gtk_widget_add_css_class (GTK_WIDGET (column), i == COLUMN_LINE ? "line" : "figure");
      gtk_source_gutter_insert (gutter, GTK_SOURCE_GUTTER_RENDERER (column), i);
      gtk_box_append (titles, title);
    }
}

void
plb_code_margin_redraw (GtkSourceView *view)
{
  GtkWidget *gutter = GTK_WIDGET (gtk_source_view_get_gutter (view, GTK_TEXT_WINDOW_LEFT));

  for (GtkWidget *at = gtk_widget_get_first_child (gutter); at != NULL; at = gtk_widget_get_next_sibling (at))
    gtk_widget_queue_draw (at);
}

char *
plb_code_margin_describe (const PlbCodeFigures *figures, guint row)
{
  const PlbCodeRow *at = &g_array_index (figures->rows, PlbCodeRow, row);
  g_autofree char *self = format_share (figures, at->self);
  g_autofree char *total = format_share (figures, at->total);
  g_autofree char *samples = g_strdup_printf ("%" G_GUINT64_FORMAT, at->self.samples);

  if (at->line == 0)
    return g_strdup_printf (_ ("Samples %s, self %s, total %s"), samples, self, total);
  return g_strdup_printf (_ ("Line %u: samples %s, self %s, total %s"), at->line, samples, self, total);
}
