#include "config.h"

#include "app/capture/symbol-bar.h"

#include <glib/gi18n.h>

#include "app/widgets.h"
#include "capture/images.h"

/* What ends sooner should not push the charts down and up again. */
#define PROGRESS_MS 300

typedef enum
{
  SHOW_PROGRESS = 1 << 0,
  SHOW_DOWNLOAD = 1 << 1,
  SHOW_ADD = 1 << 2,
  SHOW_IMAGES = 1 << 3,
} Parts;

struct _PlbSymbolBar
{
  AdwBin parent_instance;

  GtkInfoBar *bar;
  GtkLabel *label;
  GtkProgressBar *progress;
  GtkWidget *cancel;
  GtkWidget *download;
  GtkWidget *add;
  GtkWidget *images;

  PlbDocument *document;
  gboolean has_offered;
  guint progress_source;
};

G_DEFINE_FINAL_TYPE (PlbSymbolBar, plb_symbol_bar, ADW_TYPE_BIN)

static void
say (PlbSymbolBar *self, GtkMessageType type, const char *text, Parts parts)
{
  gtk_label_set_text (self->label, text);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->label), parts & SHOW_PROGRESS ? NULL : text);
  gtk_label_set_lines (self->label, parts & SHOW_PROGRESS ? 1 : 3);
  gtk_widget_set_visible (GTK_WIDGET (self->progress), parts & SHOW_PROGRESS);
  gtk_widget_set_visible (self->cancel, parts & SHOW_PROGRESS);
  gtk_widget_set_visible (self->download,
                          (parts & SHOW_DOWNLOAD) && plb_document_knows_device (self->document));
  gtk_widget_set_visible (self->add, parts & SHOW_ADD);
  gtk_widget_set_visible (self->images, parts & SHOW_IMAGES);
  gtk_info_bar_set_show_close_button (self->bar, !(parts & SHOW_PROGRESS));
  gtk_info_bar_set_message_type (self->bar, type);
  gtk_widget_set_visible (GTK_WIDGET (self), TRUE);
}

static void
hide (PlbSymbolBar *self)
{
  gtk_widget_set_visible (GTK_WIDGET (self), FALSE);
}

static gboolean
show_progress (gpointer user_data)
{
  PlbSymbolBar *self = user_data;
  double fraction;
  g_autofree char *step = plb_document_dup_symbol_step (self->document, &fraction);
  /* Translators: a step, such as “Downloading libc.so”. */
  g_autofree char *text = g_strdup_printf (_ ("%s…"), step);

  gtk_progress_bar_set_fraction (self->progress, fraction);
  say (self, GTK_MESSAGE_INFO, text, SHOW_PROGRESS);
  return G_SOURCE_CONTINUE;
}

static void
offer (PlbSymbolBar *self)
{
  const char *device = plb_document_get_device_name (self->document);
  g_autofree char *text = g_strdup_printf (
      /* Translators: a device's name. */
      _ ("To name the functions, Plumbline needs the programs and libraries that ran on %s."),
      device[0] != '\0' ? device : _ ("the device"));

  say (self, GTK_MESSAGE_QUESTION, text, SHOW_DOWNLOAD | SHOW_ADD);
}

/* Asking again would not help with what the device hides, or with code that is in no file. */
static gboolean
lacks_images (PlbCapture *capture)
{
  g_autoptr (GArray) states = plb_capture_dup_image_states (capture);
  static const char *const curable[] = { "image-missing", "symbols-unfinished", NULL };

  for (guint i = 0; i < states->len; i++)
    if (g_strv_contains (curable, g_array_index (states, PlbImageState, i).problem.code))
      return TRUE;
  return states->len == 0;
}

static void
on_document_changed (PlbSymbolBar *self)
{
  if (!plb_document_is_symbolizing (self->document))
    g_clear_handle_id (&self->progress_source, g_source_remove);
  else if (self->progress_source == 0)
    {
      self->has_offered = TRUE;
      self->progress_source = g_timeout_add (PROGRESS_MS, show_progress, self);
      /* A recording on this computer is offered its symbols and given them in one go, with no frame between.
       */
      if (gtk_widget_get_visible (GTK_WIDGET (self)) && gtk_widget_get_width (GTK_WIDGET (self)) > 0)
        show_progress (self);
      else
        hide (self);
    }

  if (!self->has_offered && plb_document_can_symbolize (self->document))
    {
      self->has_offered = TRUE;
      if (lacks_images (plb_document_get_capture (self->document)))
        offer (self);
    }
}

static void
tell_of_missing (PlbSymbolBar *self, Parts remedy)
{
  g_autoptr (GArray) states = plb_capture_dup_image_states (plb_document_get_capture (self->document));
  const PlbImageState *first = NULL;
  g_autofree char *text = NULL;
  guint n_missing = 0;

  for (guint i = 0; i < states->len; i++)
    if (g_array_index (states, PlbImageState, i).detail == PLB_DETAIL_NONE && n_missing++ == 0)
      first = &g_array_index (states, PlbImageState, i);
  if (first == NULL)
    {
      hide (self);
      return;
    }
  /* Translators: two numbers of programs and libraries, then a sentence on why one of them has none. */
  text = g_strdup_printf (
      ngettext ("%u of %u images has no symbols. %s", "%u of %u images have no symbols. %s", n_missing),
      n_missing, states->len, first->problem.message);
  say (self, GTK_MESSAGE_INFO, text, SHOW_IMAGES | remedy);
}

static void
toast_outcome (PlbSymbolBar *self, guint n_improved)
{
  g_autofree char *text = g_strdup_printf (
      ngettext ("Added the symbols of %u image", "Added the symbols of %u images", n_improved), n_improved);

  if (gtk_widget_get_mapped (gtk_widget_get_parent (GTK_WIDGET (self))))
    plb_show_toast (self, n_improved > 0 ? text : _ ("Found no new symbols"));
}

static void
on_symbolized (PlbSymbolBar *self, const PlbSymbolOutcome *outcome)
{
  if (g_error_matches (outcome->error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    offer (self);
  else if (outcome->error != NULL)
    {
      g_autofree char *cause = g_utf8_make_valid (outcome->error->message, -1);
      /* Translators: sentences on the cause and the fix. */
      g_autofree char *text = g_strdup_printf (_ ("Could not add symbols. %s"), cause);

      say (self, GTK_MESSAGE_WARNING, text, SHOW_DOWNLOAD | SHOW_ADD);
    }
  else
    {
      gboolean may_retry = outcome->source == PLB_SYMBOLS_FROM_DEVICE
                           && lacks_images (plb_document_get_capture (self->document));

      tell_of_missing (self, may_retry ? SHOW_DOWNLOAD : SHOW_ADD);
      if (outcome->source != PLB_SYMBOLS_UNASKED)
        toast_outcome (self, outcome->n_improved);
    }
}

static void
plb_symbol_bar_dispose (GObject *object)
{
  PlbSymbolBar *self = PLB_SYMBOL_BAR (object);

  g_clear_handle_id (&self->progress_source, g_source_remove);
  g_clear_object (&self->document);
  G_OBJECT_CLASS (plb_symbol_bar_parent_class)->dispose (object);
}

static void
plb_symbol_bar_class_init (PlbSymbolBarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = plb_symbol_bar_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, "/org/plumbline/Plumbline/symbol-bar.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbSymbolBar, bar);
  gtk_widget_class_bind_template_child (widget_class, PlbSymbolBar, label);
  gtk_widget_class_bind_template_child (widget_class, PlbSymbolBar, progress);
  gtk_widget_class_bind_template_child (widget_class, PlbSymbolBar, cancel);
  gtk_widget_class_bind_template_child (widget_class, PlbSymbolBar, download);
  gtk_widget_class_bind_template_child (widget_class, PlbSymbolBar, add);
  gtk_widget_class_bind_template_child (widget_class, PlbSymbolBar, images);
  gtk_widget_class_bind_template_callback (widget_class, hide);
}

static void
plb_symbol_bar_init (PlbSymbolBar *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  plb_name_controls (self);
}

GtkWidget *
plb_symbol_bar_new (PlbDocument *document)
{
  PlbSymbolBar *self = g_object_new (PLB_TYPE_SYMBOL_BAR, NULL);

  self->document = g_object_ref (document);
  g_signal_connect_object (document, "changed", G_CALLBACK (on_document_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (document, "symbolized", G_CALLBACK (on_symbolized), self, G_CONNECT_SWAPPED);
  on_document_changed (self);
  return GTK_WIDGET (self);
}
