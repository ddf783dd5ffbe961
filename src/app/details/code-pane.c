#include "app/details/code-pane.h"

#include "app/details/code-margin.h"
#include "app/widgets.h"

/* Where in the view a row is put, from the top. */
#define REVEAL_AT 0.4

struct _PlbCodePane
{
  GtkBox parent_instance;

  GtkBox *titles;
  AdwBin *title;
  GtkWidget *next_hottest;
  GtkToggleButton *expand;
  GtkWidget *notice;
  GtkLabel *message;
  GtkButton *remedy;
  GtkWidget *scroller;
  GtkSourceView *view;

  GtkTextBuffer *buffer;
  GtkTextTag *marked;
  GtkTextTag *dim;
  GtkSourceSearchContext *search;
  PlbCodeFigures figures;
  char *text;
  guint cursor;
  guint layout_source; /* while the text is new */
  gboolean is_moving;  /* the cursor, not for the user */
};

G_DEFINE_FINAL_TYPE (PlbCodePane, plb_code_pane, GTK_TYPE_BOX)

static guint64
weight_at (PlbCodePane *self, guint row)
{
  return g_array_index (self->figures.rows, PlbCodeRow, row).total.weight;
}

static void
tag_row (PlbCodePane *self, GtkTextTag *tag, guint row)
{
  GtkTextIter start;
  GtkTextIter end;

  gtk_text_buffer_get_iter_at_line (self->buffer, &start, (int) row);
  end = start;
  gtk_text_iter_forward_line (&end);
  gtk_text_buffer_apply_tag (self->buffer, tag, &start, &end);
}

static void
clear_tag (PlbCodePane *self, GtkTextTag *tag)
{
  GtkTextIter start;
  GtkTextIter end;

  gtk_text_buffer_get_bounds (self->buffer, &start, &end);
  gtk_text_buffer_remove_tag (self->buffer, tag, &start, &end);
}

static void
dim_bytes (PlbCodePane *self, int row, gsize from, gsize to)
{
  GtkTextIter start;
  GtkTextIter end;

  gtk_text_buffer_get_iter_at_line_index (self->buffer, &start, row, (int) from);
  gtk_text_buffer_get_iter_at_line_index (self->buffer, &end, row, (int) to);
  gtk_text_buffer_apply_tag (self->buffer, self->dim, &start, &end);
}

/* GtkSourceView knows no assembly language. This dims each row's address, and what follows a semicolon. */
static void
paint_assembly (PlbCodePane *self)
{
  g_auto (GStrv) rows = g_strsplit (self->text, "\n", -1);

  for (int i = 0; rows[i] != NULL; i++)
    {
      dim_bytes (self, i, 0, strspn (rows[i], "0123456789abcdef"));
      dim_bytes (self, i, strcspn (rows[i], ";"), strlen (rows[i]));
    }
}

static void
describe_cursor (PlbCodePane *self)
{
  guint row = plb_code_pane_get_cursor (self);
  g_autofree char *text = row != PLB_NO_ROW ? plb_code_margin_describe (&self->figures, row) : g_strdup ("");

  gtk_accessible_update_property (GTK_ACCESSIBLE (self->view), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text, -1);
}

static void
on_cursor_moved (PlbCodePane *self)
{
  GtkTextIter at;

  gtk_text_buffer_get_iter_at_mark (self->buffer, &at, gtk_text_buffer_get_insert (self->buffer));
  if (self->cursor == (guint) gtk_text_iter_get_line (&at))
    return;
  self->cursor = gtk_text_iter_get_line (&at);
  describe_cursor (self);
  if (!self->is_moving)
    g_signal_emit_by_name (self, "row-chosen");
}

/* It scrolls unless the row and both its neighbours are in sight. New text has not been laid out yet. */
static void
reveal_cursor (PlbCodePane *self)
{
  GtkTextView *view = GTK_TEXT_VIEW (self->view);
  GdkRectangle visible;
  GdkRectangle row;

  gtk_text_view_get_visible_rect (view, &visible);
  gtk_text_view_get_cursor_locations (view, NULL, &row, NULL);

  gboolean is_in_sight = self->layout_source == 0 && row.y - row.height >= visible.y
                         && row.y + 2 * row.height <= visible.y + visible.height;

  gtk_text_view_scroll_to_mark (view, gtk_text_buffer_get_insert (self->buffer), 0, !is_in_sight, 1,
                                REVEAL_AT);
}

/* GTK measures the lines in idles of a higher priority, and a scroll made before that can miss. */
static void
on_laid_out (gpointer user_data)
{
  PlbCodePane *self = user_data;

  reveal_cursor (self);
  self->layout_source = 0;
}

static void
go_to (PlbCodePane *self, guint row)
{
  GtkTextIter at;

  gtk_text_buffer_get_iter_at_line (self->buffer, &at, (int) row);
  gtk_text_buffer_place_cursor (self->buffer, &at);
  reveal_cursor (self);
}

void
plb_code_pane_go_to_hottest (PlbCodePane *self, const GtkBitset *rows)
{
  guint best = PLB_NO_ROW;

  for (guint row = 0; row < self->figures.rows->len; row++)
    if ((rows == NULL || gtk_bitset_contains (rows, row))
        && (best == PLB_NO_ROW || weight_at (self, row) > weight_at (self, best)))
      best = row;
  if (best == PLB_NO_ROW)
    return;
  self->is_moving = TRUE;
  go_to (self, best);
  self->is_moving = FALSE;
}

/* After the coolest comes the hottest again. */
static void
on_next_hottest (PlbCodePane *self)
{
  g_autoptr (GtkBitset) cooler = gtk_bitset_new_empty ();
  guint cursor = plb_code_pane_get_cursor (self);
  guint64 weight = cursor != PLB_NO_ROW ? weight_at (self, cursor) : 0;

  for (guint row = 0; row < self->figures.rows->len; row++)
    if (weight_at (self, row) > 0 && weight_at (self, row) < weight + (row > cursor))
      gtk_bitset_add (cooler, row);
  plb_code_pane_go_to_hottest (self, gtk_bitset_is_empty (cooler) ? NULL : cooler);
  g_signal_emit_by_name (self, "row-chosen");
}

gboolean
plb_code_pane_set_rows (PlbCodePane *self, const char *text, const char *file, GArray *rows, guint64 whole)
{
  gboolean is_new = g_strcmp0 (text, self->text) != 0;

  g_array_unref (self->figures.rows);
  self->figures = (PlbCodeFigures){ g_array_ref (rows), whole, 0, self->figures.heat };
  for (guint row = 0; row < rows->len; row++)
    self->figures.peak = MAX (self->figures.peak, weight_at (self, row));
  if (is_new)
    {
      g_autofree char *type = file != NULL ? g_content_type_guess (file, NULL, 0, NULL) : NULL;
      GtkSourceLanguageManager *languages = gtk_source_language_manager_get_default ();

      g_free (self->text);
      self->text = g_strdup (text);
      if (self->layout_source == 0)
        self->layout_source = g_idle_add_once (on_laid_out, self);
      self->is_moving = TRUE;
      gtk_source_buffer_set_language (
          GTK_SOURCE_BUFFER (self->buffer),
          file != NULL ? gtk_source_language_manager_guess_language (languages, file, type) : NULL);
      gtk_text_buffer_set_text (self->buffer, text, -1);
      self->is_moving = FALSE;
      if (file == NULL)
        paint_assembly (self);
    }
  plb_code_margin_redraw (self->view);
  describe_cursor (self);
  gtk_widget_set_visible (self->scroller, rows->len > 0);
  gtk_widget_set_visible (GTK_WIDGET (self->titles), rows->len > 0);
  gtk_widget_set_visible (self->next_hottest, rows->len > 0);
  gtk_widget_set_vexpand (self->notice, rows->len == 0);
  gtk_label_set_lines (self->message, rows->len > 0 ? 2 : 4);
  return is_new;
}

void
plb_code_pane_set_problem (PlbCodePane *self, const PlbWarning *problem, const char *button_label,
                           const char *action)
{
  g_autofree char *text = g_strjoin (" ", problem->message, problem->fix, NULL);

  gtk_widget_set_visible (self->notice, problem->code[0] != '\0');
  gtk_label_set_text (self->message, text);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->message), text);
  gtk_widget_set_visible (GTK_WIDGET (self->remedy), button_label != NULL);
  if (button_label == NULL)
    return;
  g_object_set (self->remedy, "label", button_label, "action-name", action, NULL);
  plb_name_controls (self->remedy);
}

const GArray *
plb_code_pane_get_rows (PlbCodePane *self)
{
  return self->figures.rows;
}

guint
plb_code_pane_get_cursor (PlbCodePane *self)
{
  return self->cursor < self->figures.rows->len ? self->cursor : PLB_NO_ROW;
}

void
plb_code_pane_mark (PlbCodePane *self, const GtkBitset *rows)
{
  GtkBitsetIter iter;
  guint row;

  clear_tag (self, self->marked);
  for (gboolean more = gtk_bitset_iter_init_first (&iter, rows, &row); more;
       more = gtk_bitset_iter_next (&iter, &row))
    tag_row (self, self->marked, row);
}

gboolean
plb_code_pane_is_expanded (PlbCodePane *self)
{
  return gtk_toggle_button_get_active (self->expand);
}

void
plb_code_pane_search (PlbCodePane *self, const char *text)
{
  gtk_source_search_settings_set_search_text (gtk_source_search_context_get_settings (self->search),
                                              text[0] != '\0' ? text : NULL);
}

guint
plb_code_pane_count_matches (PlbCodePane *self)
{
  return MAX (gtk_source_search_context_get_occurrences_count (self->search), 0);
}

gboolean
plb_code_pane_find_next (PlbCodePane *self)
{
  GtkTextIter from;
  GtkTextIter start;
  GtkTextIter end;

  gtk_text_buffer_get_selection_bounds (self->buffer, NULL, &from);
  if (!gtk_source_search_context_forward (self->search, &from, &start, &end, NULL))
    return FALSE;
  gtk_text_buffer_select_range (self->buffer, &start, &end);
  reveal_cursor (self);
  return TRUE;
}

/* These are the second and the first of the charts' colours. */
static void
follow_style (PlbCodePane *self)
{
  gboolean is_dark = adw_style_manager_get_dark (adw_style_manager_get_default ());
  GdkRGBA color;

  gtk_source_buffer_set_style_scheme (
      GTK_SOURCE_BUFFER (self->buffer),
      gtk_source_style_scheme_manager_get_scheme (gtk_source_style_scheme_manager_get_default (),
                                                  is_dark ? "Adwaita-dark" : "Adwaita"));
  gdk_rgba_parse (&self->figures.heat, is_dark ? "#F5924E" : "#D55E00");
  self->figures.heat.alpha = 0.45f;
  plb_code_margin_redraw (self->view);
  gdk_rgba_parse (&color, is_dark ? "#56B4E9" : "#0072B2");
  color.alpha = 0.18f;
  g_object_set (self->marked, "paragraph-background-rgba", &color, NULL);
  g_object_set (self->dim, "foreground", is_dark ? "#A3A2A8" : "#5E5C64", NULL);
}

static void
on_expand_toggled (PlbCodePane *self)
{
  g_signal_emit_by_name (self, "expand-toggled");
}

static void
on_matches_counted (PlbCodePane *self)
{
  g_signal_emit_by_name (self, "matches-changed");
}

static gboolean
plb_code_pane_grab_focus (GtkWidget *widget)
{
  PlbCodePane *self = PLB_CODE_PANE (widget);

  return gtk_widget_grab_focus (gtk_widget_get_visible (self->scroller) ? GTK_WIDGET (self->view)
                                                                        : GTK_WIDGET (self->expand));
}

static void
plb_code_pane_dispose (GObject *object)
{
  g_clear_handle_id (&PLB_CODE_PANE (object)->layout_source, g_source_remove);
  g_clear_object (&PLB_CODE_PANE (object)->search);
  G_OBJECT_CLASS (plb_code_pane_parent_class)->dispose (object);
}

static void
plb_code_pane_finalize (GObject *object)
{
  g_array_unref (PLB_CODE_PANE (object)->figures.rows);
  g_free (PLB_CODE_PANE (object)->text);
  G_OBJECT_CLASS (plb_code_pane_parent_class)->finalize (object);
}

static void
plb_code_pane_class_init (PlbCodePaneClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = plb_code_pane_dispose;
  G_OBJECT_CLASS (klass)->finalize = plb_code_pane_finalize;
  widget_class->grab_focus = plb_code_pane_grab_focus;
  plb_class_add_signal (klass, "row-chosen");
  plb_class_add_signal (klass, "matches-changed");
  plb_class_add_signal (klass, "expand-toggled");

  gtk_source_init ();
  g_type_ensure (GTK_SOURCE_TYPE_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class, "/org/plumbline/Plumbline/code-pane.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbCodePane, titles);
  gtk_widget_class_bind_template_child (widget_class, PlbCodePane, title);
  gtk_widget_class_bind_template_child (widget_class, PlbCodePane, next_hottest);
  gtk_widget_class_bind_template_child (widget_class, PlbCodePane, expand);
  gtk_widget_class_bind_template_child (widget_class, PlbCodePane, notice);
  gtk_widget_class_bind_template_child (widget_class, PlbCodePane, message);
  gtk_widget_class_bind_template_child (widget_class, PlbCodePane, remedy);
  gtk_widget_class_bind_template_child (widget_class, PlbCodePane, scroller);
  gtk_widget_class_bind_template_child (widget_class, PlbCodePane, view);
  gtk_widget_class_bind_template_callback (widget_class, on_next_hottest);
  gtk_widget_class_bind_template_callback (widget_class, on_expand_toggled);
}

static void
plb_code_pane_init (PlbCodePane *self)
{
  self->figures.rows = g_array_new (FALSE, FALSE, sizeof (PlbCodeRow));
  gtk_widget_init_template (GTK_WIDGET (self));
  plb_code_margin_set_up (self->view, self->titles, &self->figures);

  self->buffer = gtk_text_view_get_buffer (GTK_TEXT_VIEW (self->view));
  g_object_set (self->buffer, "enable-undo", FALSE, "highlight-matching-brackets", FALSE, NULL);
  self->marked = gtk_text_buffer_create_tag (self->buffer, NULL, NULL);
  self->dim = gtk_text_buffer_create_tag (self->buffer, NULL, NULL);
  self->search = gtk_source_search_context_new (GTK_SOURCE_BUFFER (self->buffer), NULL);
  gtk_source_search_settings_set_wrap_around (gtk_source_search_context_get_settings (self->search), TRUE);
  follow_style (self);

  g_signal_connect_object (self->buffer, "cursor-moved", G_CALLBACK (on_cursor_moved), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (self->search, "notify::occurrences-count", G_CALLBACK (on_matches_counted), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark", G_CALLBACK (follow_style), self,
                           G_CONNECT_SWAPPED);
}

void
plb_code_pane_set_up (PlbCodePane *self, const char *name, GtkWidget *title)
{
  plb_set_accessible_name (self->view, name);
  adw_bin_set_child (self->title, title);
}
