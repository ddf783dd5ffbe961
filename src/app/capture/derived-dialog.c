#include "config.h"

#include "app/capture/derived-dialog.h"

#include <glib/gi18n.h>

#include "analysis/derived.h"
#include "app/capture/counter-finder.h"
#include "app/widgets.h"

#define ID_PREFIX "derived."
#define MAX_SLUG_BYTES 40

struct _PlbDerivedDialog
{
  AdwWindow parent_instance;

  GtkButton *accept;
  GtkWidget *remove;
  GtkEditable *name;
  GtkEditable *expression;
  GtkEditable *unit;
  GtkLabel *message;
  PlbCounterFinder *finder;

  PlbDocument *document;
  PlbDefinition *edited; /* nullable */
};

G_DEFINE_FINAL_TYPE (PlbDerivedDialog, plb_derived_dialog, ADW_TYPE_WINDOW)

/* "Faults per Second" gives "derived.faults_per_second". */
static char *
dup_free_id (PlbCapture *capture, const char *name)
{
  g_autofree char *ascii = g_str_to_ascii (name != NULL ? name : "", "C");
  g_autoptr (GPtrArray) definitions = plb_derived_list (capture);
  g_autoptr (GString) slug = g_string_new (NULL);
  char *id;

  for (const char *at = ascii; *at != '\0' && slug->len < MAX_SLUG_BYTES; at++)
    if (g_ascii_isalnum (*at))
      g_string_append_printf (slug, "%s%c", slug->len > 0 && !g_ascii_isalnum (at[-1]) ? "_" : "",
                              g_ascii_tolower (*at));
  if (slug->len == 0)
    g_string_append (slug, "counter");

  id = g_strconcat (ID_PREFIX, slug->str, NULL);
  for (guint n = 2;
       plb_definitions_find (definitions, id) != NULL || plb_capture_find_track (capture, id) != NULL; n++)
    {
      g_free (id);
      id = g_strdup_printf (ID_PREFIX "%s_%u", slug->str, n);
    }
  return id;
}

/* An edited counter keeps its id, which other expressions and the layout refer to. */
static PlbDefinition *
dup_definition (PlbDerivedDialog *self)
{
  g_autofree char *name = plb_editable_dup_stripped (self->name);
  g_autofree char *unit = plb_editable_dup_stripped (self->unit);
  g_autofree char *id = self->edited != NULL ? g_strdup (self->edited->id)
                                             : dup_free_id (plb_document_get_capture (self->document), name);
  g_autofree char *expression = g_strdup (gtk_editable_get_text (self->expression));

  return plb_definition_copy (
      &(PlbDefinition){ .id = id,
                        .expression = expression,
                        .title = name == NULL && self->edited == NULL ? expression : name,
                        .unit = unit,
                        .description = self->edited != NULL ? self->edited->description : NULL,
                        .group = self->edited != NULL ? self->edited->group : NULL,
                        .chart = self->edited != NULL ? self->edited->chart : NULL });
}

static void
underline (PlbDerivedDialog *self, PlbSpot spot)
{
  const char *text = gtk_editable_get_text (self->expression);
  glong length = g_utf8_strlen (text, -1);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();

  if (spot.start >= 0 && length > 0)
    {
      /* A fault at the very end is shown on the last character. */
      glong start = MIN (spot.start, length - 1);
      PangoAttribute *line = pango_attr_underline_new (PANGO_UNDERLINE_ERROR);

      line->start_index = g_utf8_offset_to_pointer (text, start) - text;
      line->end_index = g_utf8_offset_to_pointer (text, MIN (start + MAX (spot.length, 1), length)) - text;
      pango_attr_list_insert (attributes, line);
    }
  adw_entry_row_set_attributes (ADW_ENTRY_ROW (self->expression), attributes);
}

static void
show_verdict (PlbDerivedDialog *self, const char *text, gboolean is_wrong)
{
  gtk_label_set_text (self->message, text);
  gtk_widget_set_css_classes (GTK_WIDGET (self->message),
                              (const char *[]){ is_wrong ? "error" : "dim-label", NULL });
  plb_field_set_invalid (self->expression, is_wrong);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->expression), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  text, -1);
}

static void
check (PlbDerivedDialog *self)
{
  g_autoptr (PlbDefinition) definition = dup_definition (self);
  g_autofree char *typed = plb_editable_dup_stripped (self->expression);
  g_autofree char *id_text = g_strdup_printf (_ ("Its id in reports and expressions is %s"), definition->id);
  g_autoptr (GError) error = NULL;
  PlbSpot spot = { -1, 0 };
  gboolean is_good = typed != NULL
                     && plb_derived_check (plb_document_get_capture (self->document), definition,
                                           self->edited != NULL ? self->edited->id : NULL, &spot, &error);

  if (typed == NULL)
    show_verdict (self, _ ("Combine counters and numbers with + - * /, brackets, min(a, b) and max(a, b)."),
                  FALSE);
  else
    show_verdict (self, is_good ? id_text : error->message, !is_good);
  underline (self, is_good ? (PlbSpot){ -1, 0 } : spot);
  gtk_widget_set_sensitive (GTK_WIDGET (self->accept), is_good);
}

static void
on_counter_chosen (PlbDerivedDialog *self, const char *id)
{
  g_autofree char *quoted = plb_expression_quote (id);
  int position;

  gtk_editable_delete_selection (self->expression);
  position = gtk_editable_get_position (self->expression);
  gtk_editable_insert_text (self->expression, quoted, -1, &position);
  gtk_widget_grab_focus (GTK_WIDGET (self->expression));
  gtk_editable_set_position (self->expression, position);
}

static void
on_accept (PlbDerivedDialog *self)
{
  g_autoptr (PlbDefinition) definition = dup_definition (self);
  g_autoptr (GError) error = NULL;

  if (!plb_derived_set (plb_document_get_capture (self->document), definition,
                        self->edited != NULL ? self->edited->id : NULL, &error))
    {
      show_verdict (self, error->message, TRUE);
      return;
    }
  g_signal_emit_by_name (self, "saved", definition->id);
  gtk_window_destroy (GTK_WINDOW (self));
}

static void
on_remove (PlbDerivedDialog *self)
{
  g_signal_emit_by_name (self, "remove", self->edited->id);
  gtk_window_destroy (GTK_WINDOW (self));
}

static void
plb_derived_dialog_finalize (GObject *object)
{
  PlbDerivedDialog *self = PLB_DERIVED_DIALOG (object);

  g_clear_pointer (&self->edited, plb_definition_free);
  g_object_unref (self->document);
  G_OBJECT_CLASS (plb_derived_dialog_parent_class)->finalize (object);
}

static void
plb_derived_dialog_class_init (PlbDerivedDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = plb_derived_dialog_finalize;
  plb_class_add_signal_with (klass, "saved", G_TYPE_STRING);
  plb_class_add_signal_with (klass, "remove", G_TYPE_STRING);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
  g_type_ensure (PLB_TYPE_COUNTER_FINDER);
  gtk_widget_class_set_template_from_resource (widget_class, "/org/plumbline/Plumbline/derived-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbDerivedDialog, accept);
  gtk_widget_class_bind_template_child (widget_class, PlbDerivedDialog, remove);
  gtk_widget_class_bind_template_child (widget_class, PlbDerivedDialog, name);
  gtk_widget_class_bind_template_child (widget_class, PlbDerivedDialog, expression);
  gtk_widget_class_bind_template_child (widget_class, PlbDerivedDialog, unit);
  gtk_widget_class_bind_template_child (widget_class, PlbDerivedDialog, message);
  gtk_widget_class_bind_template_child (widget_class, PlbDerivedDialog, finder);
  gtk_widget_class_bind_template_callback (widget_class, check);
  gtk_widget_class_bind_template_callback (widget_class, on_accept);
  gtk_widget_class_bind_template_callback (widget_class, on_remove);
  gtk_widget_class_bind_template_callback (widget_class, on_counter_chosen);
}

static void
plb_derived_dialog_init (PlbDerivedDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

PlbDerivedDialog *
plb_derived_dialog_new (PlbDocument *document, const char *id)
{
  PlbDerivedDialog *self = g_object_new (PLB_TYPE_DERIVED_DIALOG, NULL);
  g_autoptr (GPtrArray) definitions = plb_derived_list (plb_document_get_capture (document));
  const PlbDefinition *edited = id != NULL ? plb_definitions_find (definitions, id) : NULL;

  self->document = g_object_ref (document);
  if (edited != NULL)
    {
      self->edited = plb_definition_copy (edited);
      gtk_window_set_title (GTK_WINDOW (self), _ ("Edit Derived Counter"));
      gtk_button_set_label (self->accept, _ ("_Save"));
      gtk_widget_set_visible (self->remove, TRUE);
      plb_editable_set_text (self->name, edited->title);
      plb_editable_set_text (self->unit, edited->unit);
      plb_editable_set_text (self->expression, edited->expression);
      gtk_editable_set_position (self->expression, -1);
    }
  plb_counter_finder_set_capture (self->finder, plb_document_get_capture (document));
  plb_name_controls (self);
  check (self);
  gtk_widget_grab_focus (GTK_WIDGET (self->name));
  return self;
}
