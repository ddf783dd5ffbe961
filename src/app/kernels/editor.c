#include "config.h"

#include "app/kernels/editor.h"

#include <gtksourceview/gtksource.h>

#include "app/widgets.h"

/* A gutter with more is slow to make, and tells nothing new. */
#define MAX_MARKS 1000

typedef struct
{
  PlbSeverity severity;
  const char *icon;
  const char *color;
} Kind;

static const Kind kinds[] = {
  { PLB_SEVERITY_WARNING, "dialog-warning-symbolic", "#E5A50A" },
  { PLB_SEVERITY_ERROR, "dialog-error-symbolic", "#E01B24" },
};

struct _PlbKernelEditor
{
  GtkBox parent_instance;

  GtkSourceView *view;
  GtkSearchBar *search_bar;
  GtkWidget *search_entry;

  GtkTextBuffer *buffer; /* the view's */
  GtkSourceSearchContext *search;
  GHashTable *marks; /* a PlbBuildLine, which is never followed -> the GtkTextMark at its column */
};

G_DEFINE_FINAL_TYPE (PlbKernelEditor, plb_kernel_editor, GTK_TYPE_BOX)

void
plb_kernel_editor_set_text (PlbKernelEditor *self, const char *text)
{
  GtkTextIter start;

  plb_kernel_editor_mark (self, NULL);
  gtk_text_buffer_begin_irreversible_action (self->buffer);
  gtk_text_buffer_set_text (self->buffer, text, -1);
  gtk_text_buffer_end_irreversible_action (self->buffer);
  gtk_text_buffer_get_start_iter (self->buffer, &start);
  gtk_text_buffer_place_cursor (self->buffer, &start);
}

char *
plb_kernel_editor_dup_text (PlbKernelEditor *self)
{
  GtkTextIter start;
  GtkTextIter end;

  gtk_text_buffer_get_bounds (self->buffer, &start, &end);
  return gtk_text_buffer_get_text (self->buffer, &start, &end, TRUE);
}

GtkTextBuffer *
plb_kernel_editor_get_buffer (PlbKernelEditor *self)
{
  return self->buffer;
}

static GtkTextIter
locate (PlbKernelEditor *self, const PlbBuildLine *line)
{
  GtkTextIter place;

  gtk_text_buffer_get_iter_at_line (self->buffer, &place, (int) line->line - 1);
  /* A column counts bytes, and after an edit may fall inside a character. */
  for (guint column = 1; column < line->column && !gtk_text_iter_ends_line (&place);)
    {
      column += g_unichar_to_utf8 (gtk_text_iter_get_char (&place), NULL);
      gtk_text_iter_forward_char (&place);
    }
  return place;
}

static gboolean
is_outside_name (gunichar c, gpointer unused)
{
  return !g_unichar_isalnum (c) && c != '_';
}

static void
add_mark (PlbKernelEditor *self, const PlbBuildLine *line)
{
  const char *word = plb_severity_get_word (line->severity);
  GtkTextIter start = locate (self, line);
  GtkTextIter end = start;
  GtkTextIter margin = start;

  /* The gutter shows only the marks that begin a line. */
  gtk_text_iter_set_line_offset (&margin, 0);
  g_object_set_data_full (
      G_OBJECT (gtk_source_buffer_create_source_mark (GTK_SOURCE_BUFFER (self->buffer), NULL, word, &margin)),
      "message", g_strdup (line->message), g_free);
  g_hash_table_insert (self->marks, (gpointer) line,
                       gtk_text_buffer_create_mark (self->buffer, NULL, &start, FALSE));
  if (gtk_text_iter_ends_line (&start))
    gtk_text_iter_backward_char (&start);
  else
    gtk_text_iter_forward_find_char (&end, is_outside_name, NULL, NULL);
  if (line->column > 0)
    gtk_text_buffer_apply_tag_by_name (self->buffer, word, &start, &end);
}

static gboolean
delete_mark (gpointer line, gpointer mark, gpointer buffer)
{
  gtk_text_buffer_delete_mark (buffer, mark);
  return TRUE;
}

void
plb_kernel_editor_mark (PlbKernelEditor *self, const GPtrArray *lines)
{
  GtkTextIter start;
  GtkTextIter end;

  gtk_text_buffer_get_bounds (self->buffer, &start, &end);
  g_hash_table_foreach_remove (self->marks, delete_mark, self->buffer);
  gtk_source_buffer_remove_source_marks (GTK_SOURCE_BUFFER (self->buffer), &start, &end, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++)
    gtk_text_buffer_remove_tag_by_name (self->buffer, plb_severity_get_word (kinds[i].severity), &start,
                                        &end);

  for (PlbSeverity severity = PLB_SEVERITY_ERROR; lines != NULL && severity >= PLB_SEVERITY_WARNING;
       severity--)
    for (guint i = 0; i < lines->len && g_hash_table_size (self->marks) < MAX_MARKS; i++)
      {
        const PlbBuildLine *line = lines->pdata[i];

        if (line->severity == severity && plb_build_line_is_in_source (line))
          add_mark (self, line);
      }
}

static void
reveal (PlbKernelEditor *self, const GtkTextIter *start, const GtkTextIter *end)
{
  gtk_text_buffer_select_range (self->buffer, start, end);
  gtk_text_view_scroll_to_mark (GTK_TEXT_VIEW (self->view), gtk_text_buffer_get_insert (self->buffer), 0.25,
                                FALSE, 0, 0);
}

void
plb_kernel_editor_go_to (PlbKernelEditor *self, const PlbBuildLine *line)
{
  GtkTextMark *mark = g_hash_table_lookup (self->marks, line);
  GtkTextIter place = locate (self, line);

  if (mark != NULL)
    gtk_text_buffer_get_iter_at_mark (self->buffer, &place, mark);
  reveal (self, &place, &place);
  plb_kernel_editor_focus (self);
}

void
plb_kernel_editor_go_to_next_mark (PlbKernelEditor *self)
{
  int length = gtk_text_buffer_get_char_count (self->buffer) + 1;
  int cursor = 0;
  int nearest = G_MAXINT;
  GHashTableIter marks;
  GtkTextIter place;

  if (g_hash_table_size (self->marks) == 0)
    return;
  g_object_get (self->buffer, "cursor-position", &cursor, NULL);
  g_hash_table_iter_init (&marks, self->marks);
  for (gpointer mark; g_hash_table_iter_next (&marks, NULL, &mark);)
    {
      gtk_text_buffer_get_iter_at_mark (self->buffer, &place, mark);

      int offset = gtk_text_iter_get_offset (&place);
      nearest = MIN (nearest, offset > cursor ? offset : offset + length);
    }
  gtk_text_buffer_get_iter_at_offset (self->buffer, &place, nearest % length);
  reveal (self, &place, &place);
  plb_kernel_editor_focus (self);
}

void
plb_kernel_editor_focus (PlbKernelEditor *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self->view));
}

void
plb_kernel_editor_search (PlbKernelEditor *self)
{
  gtk_search_bar_set_search_mode (self->search_bar, TRUE);
  gtk_widget_grab_focus (self->search_entry);
}

static void
find_from (PlbKernelEditor *self, const GtkTextIter *from)
{
  GtkTextIter start;
  GtkTextIter end;

  if (gtk_source_search_context_forward (self->search, from, &start, &end, NULL))
    reveal (self, &start, &end);
}

static void
find_next (PlbKernelEditor *self)
{
  GtkTextIter from;

  gtk_text_buffer_get_selection_bounds (self->buffer, NULL, &from);
  find_from (self, &from);
}

static void
on_search_changed (PlbKernelEditor *self)
{
  g_autofree char *text = plb_editable_dup_stripped (self->search_entry);
  GtkTextIter from;

  gtk_source_search_settings_set_search_text (gtk_source_search_context_get_settings (self->search), text);
  gtk_text_buffer_get_selection_bounds (self->buffer, &from, NULL);
  find_from (self, &from);
}

static void
on_search_toggled (PlbKernelEditor *self)
{
  if (!gtk_search_bar_get_search_mode (self->search_bar))
    plb_kernel_editor_focus (self);
}

static char *
dup_tooltip (GtkSourceMarkAttributes *attributes, GtkSourceMark *mark)
{
  return g_strdup (g_object_get_data (G_OBJECT (mark), "message"));
}

static void
add_kind (PlbKernelEditor *self, const Kind *kind)
{
  g_autoptr (GtkSourceMarkAttributes) attributes = gtk_source_mark_attributes_new ();
  const char *word = plb_severity_get_word (kind->severity);
  GdkRGBA color;

  gdk_rgba_parse (&color, kind->color);
  gtk_text_buffer_create_tag (self->buffer, word, "underline", PANGO_UNDERLINE_ERROR, "underline-rgba",
                              &color, NULL);
  color.alpha = 0.18f;
  gtk_source_mark_attributes_set_background (attributes, &color);
  gtk_source_mark_attributes_set_icon_name (attributes, kind->icon);
  g_signal_connect (attributes, "query-tooltip-text", G_CALLBACK (dup_tooltip), NULL);
  gtk_source_view_set_mark_attributes (self->view, word, attributes, (int) kind->severity);
}

static void
follow_style (PlbKernelEditor *self)
{
  const char *name
      = adw_style_manager_get_dark (adw_style_manager_get_default ()) ? "Adwaita-dark" : "Adwaita";

  gtk_source_buffer_set_style_scheme (
      GTK_SOURCE_BUFFER (self->buffer),
      gtk_source_style_scheme_manager_get_scheme (gtk_source_style_scheme_manager_get_default (), name));
}

static void
plb_kernel_editor_dispose (GObject *object)
{
  PlbKernelEditor *self = PLB_KERNEL_EDITOR (object);

  g_clear_object (&self->search);
  g_clear_pointer (&self->marks, g_hash_table_unref);
  G_OBJECT_CLASS (plb_kernel_editor_parent_class)->dispose (object);
}

static void
plb_kernel_editor_class_init (PlbKernelEditorClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = plb_kernel_editor_dispose;

  gtk_source_init ();
  g_type_ensure (GTK_SOURCE_TYPE_VIEW);
  gtk_widget_class_set_template_from_resource (widget_class, "/org/plumbline/Plumbline/kernels/editor.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbKernelEditor, view);
  gtk_widget_class_bind_template_child (widget_class, PlbKernelEditor, search_bar);
  gtk_widget_class_bind_template_child (widget_class, PlbKernelEditor, search_entry);
  gtk_widget_class_bind_template_callback (widget_class, find_next);
  gtk_widget_class_bind_template_callback (widget_class, on_search_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_search_toggled);
}

static void
plb_kernel_editor_init (PlbKernelEditor *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->marks = g_hash_table_new (NULL, NULL);
  self->buffer = gtk_text_view_get_buffer (GTK_TEXT_VIEW (self->view));
  self->search = gtk_source_search_context_new (GTK_SOURCE_BUFFER (self->buffer), NULL);
  gtk_source_search_settings_set_wrap_around (gtk_source_search_context_get_settings (self->search), TRUE);
  gtk_search_bar_connect_entry (self->search_bar, GTK_EDITABLE (self->search_entry));
  gtk_source_buffer_set_language (
      GTK_SOURCE_BUFFER (self->buffer),
      gtk_source_language_manager_get_language (gtk_source_language_manager_get_default (), "opencl"));
  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++)
    add_kind (self, &kinds[i]);
  follow_style (self);

  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark", G_CALLBACK (follow_style), self,
                           G_CONNECT_SWAPPED);
}
