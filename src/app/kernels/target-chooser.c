#include "config.h"

#include "app/kernels/target-chooser.h"

#include <glib/gi18n.h>

#include "app/kernels/inquiry.h"
#include "app/widgets.h"
#include "device/monitor.h"
#include "kernels/analyzer.h"

#define BUTTON_CHARS 20

struct _PlbTargetChooser
{
  GtkBox parent_instance;

  GtkDropDown *devices; /* the monitor's, then the picked one if it has left */
  GtkDropDown *cl_devices;

  PlbDeviceMonitor *monitor;
  PlbDevice *device;
  PlbDevice *picked;
  char *preferred_id;
  gboolean is_syncing;
  GCancellable *listing;
};

G_DEFINE_FINAL_TYPE (PlbTargetChooser, plb_target_chooser, GTK_TYPE_BOX)

static void
set_choices (GtkDropDown *chooser, GStrvBuilder *builder, guint selected)
{
  g_auto (GStrv) names = g_strv_builder_end (builder);
  g_autoptr (GtkStringList) model = gtk_string_list_new ((const char *const *) names);

  gtk_drop_down_set_model (chooser, G_LIST_MODEL (model));
  gtk_drop_down_set_selected (chooser, selected);
}

/* @devices: (nullable) */
static void
show_cl_devices (PlbTargetChooser *self, const GPtrArray *devices)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  guint count = devices != NULL ? devices->len : 0;

  for (guint i = 0; i < count; i++)
    g_strv_builder_add (names, ((const PlbClDevice *) devices->pdata[i])->name);
  if (count == 0)
    g_strv_builder_add (names, self->listing != NULL ? _ ("Looking…") : _ ("None found"));
  set_choices (self->cl_devices, names, count > 0 ? plb_kernels_choose_default (devices) : 0);
  gtk_widget_set_sensitive (GTK_WIDGET (self->cl_devices), count > 0);
}

static void
on_listed (gpointer owner, GPtrArray *answer, const GError *error)
{
  const PlbKernelReport *report = answer->pdata[0];

  show_cl_devices (owner, report->devices);
  g_signal_emit_by_name (owner, "listed", report);
}

static void
set_device (PlbTargetChooser *self, PlbDevice *device)
{
  if (!g_set_object (&self->device, device))
    return;
  plb_ask_withdraw (&self->listing);
  if (device != NULL)
    plb_ask (&self->listing, device, plb_inquire_cl_devices, NULL, on_listed, self);
  show_cl_devices (self, NULL);
}

/* Returns: how much @device deserves to be chosen; 0 for not at all */
static int
merit (PlbTargetChooser *self, PlbDevice *device)
{
  if (self->picked != NULL)
    return g_str_equal (plb_device_get_id (device), plb_device_get_id (self->picked));
  if (plb_device_is_local (device))
    return 1;

  /* Nothing is copied to an added device until it is picked. */
  if (plb_device_get_state (device) != PLB_DEVICE_READY
      || g_regex_match_simple ("^(tcp|ssh|server|adb):", plb_device_get_id (device), G_REGEX_RAW, 0))
    return 0;
  return device == self->device ? 3 : 2;
}

static void
add_name (GStrvBuilder *names, PlbDevice *device, const char *remark)
{
  g_autofree char *name
      = remark != NULL ? g_strdup_printf ("%s (%s)", plb_device_get_name (device), remark) : NULL;

  g_strv_builder_add (names, name != NULL ? name : plb_device_get_name (device));
}

static void
follow_monitor (PlbTargetChooser *self)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  g_autoptr (PlbDevice) best = NULL;
  guint count = g_list_model_get_n_items (G_LIST_MODEL (self->monitor));
  guint position = count;

  for (guint i = 0; i < count; i++)
    {
      g_autoptr (PlbDevice) device = g_list_model_get_item (G_LIST_MODEL (self->monitor), i);

      add_name (names, device, plb_device_get_state (device) != PLB_DEVICE_READY ? _ ("not ready") : NULL);
      if (merit (self, device) > (best != NULL ? merit (self, best) : 0))
        {
          g_set_object (&best, device);
          position = i;
        }
    }
  if (best == NULL && self->picked != NULL)
    add_name (names, self->picked, _ ("not connected"));

  self->is_syncing = TRUE;
  set_choices (self->devices, names, position);
  self->is_syncing = FALSE;
  set_device (self, best);
}

static void
on_device_picked (PlbTargetChooser *self)
{
  g_autoptr (PlbDevice) device = self->is_syncing || self->monitor == NULL
                                     ? NULL
                                     : g_list_model_get_item (G_LIST_MODEL (self->monitor),
                                                              gtk_drop_down_get_selected (self->devices));

  if (device == NULL)
    return;
  g_clear_pointer (&self->preferred_id, g_free);
  g_set_object (&self->picked, device);
  set_device (self, device);
}

/* The monitor may not have seen the device yet. */
static void
look_for_preferred (PlbTargetChooser *self)
{
  for (guint i = 0; self->preferred_id != NULL && i < g_list_model_get_n_items (G_LIST_MODEL (self->monitor));
       i++)
    {
      g_autoptr (PlbDevice) device = g_list_model_get_item (G_LIST_MODEL (self->monitor), i);

      if (g_str_equal (plb_device_get_id (device), self->preferred_id))
        {
          g_set_object (&self->picked, device);
          g_clear_pointer (&self->preferred_id, g_free);
        }
    }
  follow_monitor (self);
}

void
plb_target_chooser_prefer (PlbTargetChooser *self, const char *id)
{
  g_free (self->preferred_id);
  self->preferred_id = g_strdup (id);
  look_for_preferred (self);
}

PlbDevice *
plb_target_chooser_get_device (PlbTargetChooser *self)
{
  return self->device;
}

static gboolean
knows_cl_devices (PlbTargetChooser *self)
{
  return gtk_widget_get_sensitive (GTK_WIDGET (self->cl_devices));
}

char *
plb_target_chooser_dup_cl_device (PlbTargetChooser *self)
{
  return knows_cl_devices (self) ? g_strdup_printf ("%u", gtk_drop_down_get_selected (self->cl_devices))
                                 : g_strdup ("");
}

void
plb_target_chooser_learn (PlbTargetChooser *self, PlbDevice *device, const GPtrArray *devices)
{
  if (device != self->device || knows_cl_devices (self))
    return;
  plb_ask_withdraw (&self->listing);
  show_cl_devices (self, devices);
}

static void
set_up_label (gpointer max_chars, GtkListItem *item)
{
  GtkLabel *label = plb_list_label_new (NULL);

  gtk_label_set_max_width_chars (label, GPOINTER_TO_INT (max_chars));
  gtk_list_item_set_child (item, GTK_WIDGET (label));
}

static void
bind_label (gpointer unused, GtkListItem *item)
{
  gtk_label_set_text (GTK_LABEL (gtk_list_item_get_child (item)),
                      gtk_string_object_get_string (gtk_list_item_get_item (item)));
}

/* Drivers' names are long, and the stock button is as wide as its text. */
static void
shorten_names (GtkDropDown *chooser)
{
  g_autoptr (GtkListItemFactory) factory = gtk_signal_list_item_factory_new ();
  g_autoptr (GtkListItemFactory) stock = g_object_ref (gtk_drop_down_get_factory (chooser));

  g_signal_connect_swapped (factory, "setup", G_CALLBACK (set_up_label), GINT_TO_POINTER (BUTTON_CHARS));
  g_signal_connect_swapped (factory, "bind", G_CALLBACK (bind_label), NULL);
  gtk_drop_down_set_list_factory (chooser, stock);
  gtk_drop_down_set_factory (chooser, factory);
}

static void
plb_target_chooser_dispose (GObject *object)
{
  PlbTargetChooser *self = PLB_TARGET_CHOOSER (object);

  plb_ask_withdraw (&self->listing);
  if (self->monitor != NULL)
    g_signal_handlers_disconnect_by_data (self->monitor, self);
  g_clear_object (&self->monitor);
  g_clear_object (&self->device);
  g_clear_object (&self->picked);
  g_clear_pointer (&self->preferred_id, g_free);
  G_OBJECT_CLASS (plb_target_chooser_parent_class)->dispose (object);
}

static void
plb_target_chooser_class_init (PlbTargetChooserClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = plb_target_chooser_dispose;
  plb_class_add_signal_with (klass, "listed", G_TYPE_POINTER);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/plumbline/Plumbline/kernels/target-chooser.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbTargetChooser, devices);
  gtk_widget_class_bind_template_child (widget_class, PlbTargetChooser, cl_devices);
  gtk_widget_class_bind_template_callback (widget_class, on_device_picked);
}

static void
plb_target_chooser_init (PlbTargetChooser *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  shorten_names (self->devices);
  shorten_names (self->cl_devices);
  show_cl_devices (self, NULL);
  self->monitor = plb_device_monitor_new ();
  g_signal_connect_swapped (self->monitor, "items-changed", G_CALLBACK (look_for_preferred), self);
  follow_monitor (self);
}
