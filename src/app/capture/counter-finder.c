#include "config.h"

#include "app/capture/counter-finder.h"

#include <glib/gi18n.h>

#include "analysis/tracks.h"
#include "app/start/fields.h"
#include "app/widgets.h"

struct _PlbCounterFinder
{
  GtkBox parent_instance;

  GtkWidget *search;
  GtkStack *stack;
  GtkListView *list;
  GtkStringList *ids;
  GtkLabel *empty;

  PlbCapture *capture;
};

G_DEFINE_FINAL_TYPE (PlbCounterFinder, plb_counter_finder, GTK_TYPE_BOX)

static void
fill (PlbCounterFinder *self)
{
  const char *search = gtk_editable_get_text (GTK_EDITABLE (self->search));
  g_autoptr (GPtrArray) tracks = plb_tracks_dup_ordered (self->capture);
  g_autoptr (GPtrArray) ids = g_ptr_array_new ();
  g_autofree char *no_results = g_strdup_printf (_ ("No Results for “%s”"), search);

  for (guint i = 0; i < tracks->len; i++)
    {
      const PlbTrack *track = tracks->pdata[i];
      g_autofree char *name = plb_track_dup_full_name (self->capture, track);

      if (plb_track_is_counter (track)
          && plb_field_search_matches (search, (const char *[]){ name, track->id, NULL }))
        g_ptr_array_add (ids, (gpointer) track->id);
    }
  gtk_label_set_text (self->empty, search[0] != '\0' ? no_results : _ ("No Counters"));
  plb_stack_show_only (self->stack, ids->len > 0 ? "list" : "empty");
  g_ptr_array_add (ids, NULL);
  gtk_string_list_splice (self->ids, 0, g_list_model_get_n_items (G_LIST_MODEL (self->ids)),
                          (const char *const *) ids->pdata);
}

static void
on_bind (PlbCounterFinder *self, GtkListItem *item)
{
  const char *id = gtk_string_object_get_string (gtk_list_item_get_item (item));
  const PlbTrack *track = plb_capture_find_track (self->capture, id);
  g_autofree char *name = track != NULL ? plb_track_dup_full_name (self->capture, track) : g_strdup (id);
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12));
  GtkLabel *name_label = plb_list_label_new (NULL);
  GtkLabel *id_label = plb_list_label_new ("dim-label");

  g_object_set (name_label, "label", name, "hexpand", TRUE, NULL);
  gtk_label_set_text (id_label, id);
  gtk_box_append (box, GTK_WIDGET (name_label));
  gtk_box_append (box, GTK_WIDGET (id_label));
  gtk_widget_set_tooltip_text (GTK_WIDGET (box), track != NULL ? track->description : NULL);
  gtk_list_item_set_child (item, GTK_WIDGET (box));
  plb_set_accessible_name (gtk_widget_get_parent (GTK_WIDGET (box)), name);
}

static void
on_activate (PlbCounterFinder *self, guint position)
{
  const char *id = gtk_string_list_get_string (self->ids, position);

  if (id != NULL)
    g_signal_emit_by_name (self, "chosen", id);
}

/* The entry reports its text only after a pause, which Enter may not leave it. */
static void
on_search_activated (PlbCounterFinder *self)
{
  fill (self);
  on_activate (self, 0);
}

static void
on_search_stopped (PlbCounterFinder *self)
{
  if (gtk_editable_get_text (GTK_EDITABLE (self->search))[0] != '\0')
    gtk_editable_set_text (GTK_EDITABLE (self->search), "");
  else
    gtk_widget_activate_action (GTK_WIDGET (self), "window.close", NULL);
}

static void
plb_counter_finder_finalize (GObject *object)
{
  g_clear_object (&PLB_COUNTER_FINDER (object)->capture);
  G_OBJECT_CLASS (plb_counter_finder_parent_class)->finalize (object);
}

static void
plb_counter_finder_class_init (PlbCounterFinderClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = plb_counter_finder_finalize;
  plb_class_add_signal_with (klass, "chosen", G_TYPE_STRING);
  gtk_widget_class_set_template_from_resource (widget_class, "/org/plumbline/Plumbline/counter-finder.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbCounterFinder, search);
  gtk_widget_class_bind_template_child (widget_class, PlbCounterFinder, stack);
  gtk_widget_class_bind_template_child (widget_class, PlbCounterFinder, list);
  gtk_widget_class_bind_template_child (widget_class, PlbCounterFinder, ids);
  gtk_widget_class_bind_template_child (widget_class, PlbCounterFinder, empty);
  gtk_widget_class_bind_template_callback (widget_class, fill);
  gtk_widget_class_bind_template_callback (widget_class, on_bind);
  gtk_widget_class_bind_template_callback (widget_class, on_activate);
  gtk_widget_class_bind_template_callback (widget_class, on_search_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_search_stopped);
}

static void
plb_counter_finder_init (PlbCounterFinder *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  plb_list_set_up_keys (self->list, self->search);
}

void
plb_counter_finder_set_capture (PlbCounterFinder *self, PlbCapture *capture)
{
  self->capture = g_object_ref (capture);
  fill (self);
}
