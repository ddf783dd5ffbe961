#include "app/start/start-status.h"

#include "app/start/rehearsal.h"

struct _PlbStartStatus
{
  AdwBin parent_instance;

  GtkImage *icon;
  GtkLabel *summary;
  GtkWidget *details_button;
  GtkLabel *details;

  GtkWidget *button;
  PlbRehearsal *rehearsal;
  PlbDevice *device;
  PlbConfig *config;
  char *given_summary;
  char *given_details;
  gboolean is_amiss;
};

G_DEFINE_FINAL_TYPE (PlbStartStatus, plb_start_status, ADW_TYPE_BIN)

static void
update (gpointer data)
{
  PlbStartStatus *self = data;
  g_autoptr (GString) summary = g_string_new (self->given_summary);
  g_autoptr (GString) details = g_string_new (self->given_details);
  gboolean is_amiss = plb_rehearsal_explain (self->rehearsal, summary, details) || self->is_amiss;

  gtk_image_set_from_icon_name (self->icon, is_amiss               ? "dialog-warning-symbolic"
                                            : self->config != NULL ? "emblem-ok-symbolic"
                                                                   : "dialog-information-symbolic");
  gtk_label_set_text (self->summary, summary->str);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->summary), summary->str);
  gtk_widget_set_visible (self->details_button, details->len > 0);
  gtk_label_set_text (self->details, g_strchomp (details->str));
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->button), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  summary->str, -1);
}

/* A trial must not get in the way of a capture that is starting. */
static void
follow (PlbStartStatus *self)
{
  gboolean is_shown = gtk_widget_get_mapped (GTK_WIDGET (self));

  plb_rehearsal_follow (self->rehearsal, is_shown ? self->device : NULL, self->config);
  if (is_shown)
    update (self);
}

static void
on_check_again (PlbStartStatus *self)
{
  gtk_menu_button_popdown (GTK_MENU_BUTTON (self->details_button));
  plb_rehearsal_repeat (self->rehearsal);
}

/* The user may have been at work on the device. Root is not asked for again without a click. */
static void
on_window_active (PlbStartStatus *self)
{
  GtkRoot *window = gtk_widget_get_root (GTK_WIDGET (self));

  if (window != NULL && gtk_window_is_active (GTK_WINDOW (window)) && self->config != NULL
      && !self->config->root)
    plb_rehearsal_repeat (self->rehearsal);
}

static void
plb_start_status_root (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (plb_start_status_parent_class)->root (widget);
  g_signal_connect_object (gtk_widget_get_root (widget), "notify::is-active", G_CALLBACK (on_window_active),
                           widget, G_CONNECT_SWAPPED);
}

void
plb_start_status_describe (PlbStartStatus *self, GtkWidget *button)
{
  self->button = button;
}

void
plb_start_status_set (PlbStartStatus *self, PlbDevice *device, const PlbConfig *config, const char *summary,
                      const char *details, gboolean is_amiss)
{
  g_set_object (&self->device, device);
  plb_config_free (self->config);
  g_free (self->given_summary);
  g_free (self->given_details);
  self->config = config != NULL ? plb_config_copy (config) : NULL;
  self->given_summary = g_strdup (summary);
  self->given_details = g_strdup (details);
  self->is_amiss = is_amiss;
  follow (self);
}

static void
plb_start_status_finalize (GObject *object)
{
  PlbStartStatus *self = PLB_START_STATUS (object);

  plb_rehearsal_free (self->rehearsal);
  g_clear_object (&self->device);
  plb_config_free (self->config);
  g_free (self->given_summary);
  g_free (self->given_details);
  G_OBJECT_CLASS (plb_start_status_parent_class)->finalize (object);
}

static void
plb_start_status_class_init (PlbStartStatusClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = plb_start_status_finalize;
  widget_class->root = plb_start_status_root;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/plumbline/Plumbline/start/start-status.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbStartStatus, icon);
  gtk_widget_class_bind_template_child (widget_class, PlbStartStatus, summary);
  gtk_widget_class_bind_template_child (widget_class, PlbStartStatus, details_button);
  gtk_widget_class_bind_template_child (widget_class, PlbStartStatus, details);
  gtk_widget_class_bind_template_callback (widget_class, on_check_again);
}

static void
plb_start_status_init (PlbStartStatus *self)
{
  self->rehearsal = plb_rehearsal_new (update, self);
  gtk_widget_init_template (GTK_WIDGET (self));
  g_signal_connect_after (self, "map", G_CALLBACK (follow), NULL);
  g_signal_connect_after (self, "unmap", G_CALLBACK (follow), NULL);
}
