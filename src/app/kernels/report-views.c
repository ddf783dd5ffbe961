#include "config.h"

#include "app/kernels/report-views.h"

#include <glib/gi18n.h>

#include "app/messages.h"
#include "app/widgets.h"

/* Generated source can be one line of megabytes, which the log quotes. */
#define MAX_LINE_CHARS 1000

static void
set_rows (gpointer view, gpointer rows)
{
  g_autoptr (GtkNoSelection) selection = gtk_no_selection_new (g_object_ref (rows));

  g_object_set (view, "model", selection, NULL);
}

static void
set_up_cell (gpointer column, GtkListItem *item)
{
  gboolean wraps = GPOINTER_TO_UINT (column) == PLB_KERNEL_ARGUMENTS;
  gboolean is_figure = !wraps && GPOINTER_TO_UINT (column) != PLB_KERNEL_NAME;
  GtkWidget *label = plb_paragraph_new (NULL, is_figure ? "numeric" : NULL);

  g_object_set (label, "xalign", is_figure ? 1.0f : 0.0f, "yalign", 0.0f, "wrap", wraps, NULL);
  if (wraps)
    g_object_set (label, "max-width-chars", 24, "width-chars", 24, NULL);
  gtk_list_item_set_activatable (item, FALSE);
  gtk_list_item_set_child (item, label);
}

static void
bind_cell (gpointer column, GtkListItem *item)
{
  gtk_label_set_text (GTK_LABEL (gtk_list_item_get_child (item)),
                      gtk_string_list_get_string (gtk_list_item_get_item (item), GPOINTER_TO_UINT (column)));
}

void
plb_kernel_table_set_up (GtkColumnView *view)
{
  for (guint i = 0; i < PLB_KERNEL_N_COLUMNS; i++)
    {
      GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
      g_autoptr (GtkColumnViewColumn) column
          = gtk_column_view_column_new (plb_kernel_column_get_title (i), factory);

      g_signal_connect_swapped (factory, "setup", G_CALLBACK (set_up_cell), GUINT_TO_POINTER (i));
      g_signal_connect_swapped (factory, "bind", G_CALLBACK (bind_cell), GUINT_TO_POINTER (i));
      gtk_column_view_column_set_expand (column, i == PLB_KERNEL_ARGUMENTS);
      gtk_column_view_append_column (view, column);
    }
}

void
plb_kernel_table_fill (GtkColumnView *view, const GPtrArray *kernels)
{
  g_autoptr (GListStore) rows = g_list_store_new (GTK_TYPE_STRING_LIST);

  for (guint i = 0; i < kernels->len; i++)
    {
      g_autoptr (GtkStringList) cells = gtk_string_list_new (NULL);

      for (guint column = 0; column < PLB_KERNEL_N_COLUMNS; column++)
        gtk_string_list_take (cells, plb_kernel_format (kernels->pdata[i], column));
      g_list_store_append (rows, cells);
    }
  set_rows (view, rows);
}

static void
set_up_line (gpointer unused, GtkListItem *item)
{
  GtkWidget *box = g_object_new (GTK_TYPE_BOX, "spacing", 6, "margin-start", 6, "margin-end", 6, NULL);

  gtk_box_append (GTK_BOX (box),
                  g_object_new (GTK_TYPE_IMAGE, "valign", GTK_ALIGN_START, "margin-top", 1, NULL));
  gtk_box_append (GTK_BOX (box), plb_paragraph_new (NULL, NULL));
  gtk_list_item_set_child (item, box);
}

static void
bind_line (gpointer unused, GtkListItem *item)
{
  GObject *row = gtk_list_item_get_item (item);
  PlbSeverity severity = GPOINTER_TO_UINT (g_object_get_data (row, "severity"));
  const char *word = severity >= PLB_SEVERITY_WARNING ? plb_severity_get_word (severity) : NULL;
  g_autofree char *icon = word != NULL ? g_strdup_printf ("dialog-%s-symbolic", word) : NULL;
  GtkWidget *image = gtk_widget_get_first_child (gtk_list_item_get_child (item));

  gtk_image_set_from_icon_name (GTK_IMAGE (image), icon);
  gtk_widget_set_css_classes (image, (const char *[]){ word, NULL });
  gtk_label_set_text (GTK_LABEL (gtk_widget_get_next_sibling (image)),
                      gtk_string_object_get_string (GTK_STRING_OBJECT (row)));
  gtk_list_item_set_activatable (item, g_object_get_data (row, "in-source") != NULL);
}

void
plb_log_list_set_up (GtkListView *view)
{
  g_autoptr (GtkListItemFactory) factory = gtk_signal_list_item_factory_new ();

  g_signal_connect_swapped (factory, "setup", G_CALLBACK (set_up_line), NULL);
  g_signal_connect_swapped (factory, "bind", G_CALLBACK (bind_line), NULL);
  gtk_list_view_set_factory (view, factory);
  plb_list_set_up_keys (view, NULL);
}

/* Returns: (transfer none) */
static GObject *
add_line (GListStore *rows, const char *text)
{
  g_autofree char *start
      = g_utf8_strlen (text, -1) > MAX_LINE_CHARS ? g_utf8_substring (text, 0, MAX_LINE_CHARS) : NULL;
  g_autofree char *shortened = start != NULL ? g_strconcat (start, "…", NULL) : NULL;
  g_autoptr (GtkStringObject) row = gtk_string_object_new (shortened != NULL ? shortened : text);

  g_list_store_append (rows, row);
  return G_OBJECT (row);
}

guint
plb_log_list_fill (GtkListView *view, const PlbKernelReport *report, const char *source_name)
{
  g_autoptr (GListStore) rows = g_list_store_new (GTK_TYPE_STRING_OBJECT);

  for (guint i = 0; i < report->lines->len; i++)
    {
      const PlbBuildLine *line = report->lines->pdata[i];
      g_autofree char *text = plb_build_line_format (line, source_name);
      GObject *row = add_line (rows, text);

      g_object_set_data (row, "severity", GUINT_TO_POINTER (line->severity));
      g_object_set_data (row, "in-source", GINT_TO_POINTER (plb_build_line_is_in_source (line)));
    }
  if (plb_kernel_report_needs_output (report))
    {
      g_auto (GStrv) lines = g_strsplit (report->driver_output, "\n", -1);

      add_line (rows, _ ("The driver printed:"));
      for (GStrv line = lines; *line != NULL; line++)
        add_line (rows, *line);
    }
  set_rows (view, rows);
  return g_list_model_get_n_items (G_LIST_MODEL (rows));
}
