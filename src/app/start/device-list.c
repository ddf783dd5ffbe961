#include "config.h"

#include "app/start/device-list.h"

#include <glib/gi18n.h>

#include "app/start/add-dialog.h"
#include "app/widgets.h"
#include "device/saved.h"

/* Two rows, one with a long remedy; four; and three and a half, where the cut shows that there are more. */
#define MIN_HEIGHT 160
#define MAX_HEIGHT 224
#define SCROLLING_HEIGHT 196

struct _PlbDeviceList
{
  AdwBin parent_instance;

  GtkListBox *box;
  GtkWidget *notice;      /* the first row: why there is no phone */
  GtkCheckButton *nobody; /* never shown: it keeps a lone button round, and is active when none is chosen */
  GPtrArray *radios;      /* borrowed from the rows, in the monitor's order */

  PlbDeviceMonitor *monitor;
  PlbDevice *device;
  char *wanted_id;
  gboolean pinned;
  gboolean syncing;
  gboolean must_reveal; /* the chosen row, once it has a place */
  guint reveal_idle;
};

G_DEFINE_FINAL_TYPE (PlbDeviceList, plb_device_list, ADW_TYPE_BIN)

/* Returns: (transfer none): the device of a radio button or a Copy Fix button */
static PlbDevice *
device_of (gpointer button)
{
  return g_object_get_data (G_OBJECT (gtk_widget_get_ancestor (button, ADW_TYPE_ACTION_ROW)), "device");
}

/* Returns: how much @device deserves to be chosen; 0 for not at all */
static int
merit (PlbDeviceList *self, PlbDevice *device)
{
  const char *id = plb_device_get_id (device);

  if (g_strcmp0 (id, self->wanted_id) == 0)
    return 6;
  /* A remote server stands for its devices. */
  if (self->wanted_id != NULL && g_str_has_prefix (id, self->wanted_id)
      && id[strlen (self->wanted_id)] == '/')
    return 5;
  if (self->pinned)
    return 0;
  if (plb_device_is_local (device))
    return 1;
  /* Nothing is copied to an added device until it is chosen. */
  if (g_str_has_prefix (id, "tcp:") || g_str_has_prefix (id, "ssh:") || g_str_has_prefix (id, "server:")
      || g_str_has_prefix (id, "adb:"))
    return 0;
  if (plb_device_get_state (device) != PLB_DEVICE_READY)
    return 2;
  return device == self->device ? 4 : 3;
}

static void
choose (PlbDeviceList *self)
{
  GtkCheckButton *best = self->nobody;
  int best_merit = 0;
  PlbDevice *device;

  for (guint i = 0; i < self->radios->len; i++)
    {
      int own_merit = merit (self, device_of (self->radios->pdata[i]));

      if (own_merit > best_merit)
        {
          best = self->radios->pdata[i];
          best_merit = own_merit;
        }
    }

  self->syncing = TRUE;
  gtk_check_button_set_active (best, TRUE);
  self->syncing = FALSE;
  device = best_merit > 0 ? device_of (best) : NULL;
  if (!g_set_object (&self->device, device))
    return;
  self->must_reveal = TRUE;
  gtk_widget_queue_allocate (GTK_WIDGET (self));
  g_signal_emit_by_name (self, "changed");
}

static void
on_toggled (GtkCheckButton *radio, PlbDeviceList *self)
{
  if (!self->syncing && gtk_check_button_get_active (radio))
    plb_device_list_pin (self, plb_device_get_id (device_of (radio)));
}

static void
on_copy_fix (GtkButton *button)
{
  plb_copy_text (button, plb_device_get_remedy_command (device_of (button)),
                 _ ("Fix copied. Run it in a terminal."));
}

static void
on_retry (PlbDeviceList *self, GtkButton *button)
{
  g_autoptr (PlbDevice) device = g_object_ref (device_of (button));

  plb_device_monitor_retry (self->monitor, plb_device_get_id (device));
}

static void
on_undo_forget (PlbDeviceList *self, AdwToast *toast)
{
  plb_saved_remember (g_object_get_data (G_OBJECT (toast), "entry"),
                      g_object_get_data (G_OBJECT (toast), "token"), NULL);
  plb_device_monitor_retry (self->monitor, NULL);
}

static void
on_forget (PlbDeviceList *self, GtkButton *button)
{
  g_autofree char *entry = plb_saved_dup_entry (device_of (button));
  g_autofree char *token = entry != NULL ? plb_saved_dup_token (entry) : NULL;
  g_autoptr (GError) error = NULL;

  if (entry != NULL && !plb_saved_forget (entry, &error))
    plb_show_error (self, _ ("Could Not Forget the Device"), error);
  if (entry == NULL || error != NULL)
    return;

  g_autofree char *text = g_strdup_printf (_ ("Forgot %s"), entry);
  AdwToast *toast = plb_show_toast (self, text);
  adw_toast_set_button_label (toast, _ ("_Undo"));
  g_object_set_data_full (G_OBJECT (toast), "entry", g_strdup (entry), g_free);
  g_object_set_data_full (G_OBJECT (toast), "token", g_strdup (token), g_free);
  g_signal_connect_object (toast, "button-clicked", G_CALLBACK (on_undo_forget), self, G_CONNECT_SWAPPED);
  if (self->device == device_of (button))
    self->pinned = FALSE;
  plb_device_monitor_retry (self->monitor, NULL);
}

static void
add_button (PlbDeviceList *self, AdwActionRow *row, const char *icon, const char *tooltip,
            GCallback on_clicked)
{
  GtkWidget *button = plb_row_button_new (icon, tooltip);

  g_signal_connect_swapped (button, "clicked", on_clicked, self);
  adw_action_row_add_suffix (row, button);
}

static const char *
choose_icon (PlbDevice *device)
{
  return plb_device_is_local (device)     ? "computer-symbolic"
         : plb_device_speaks_adb (device) ? "phone-symbolic"
                                          : "network-server-symbolic";
}

static GtkWidget *
icon_new (const char *name, const char *style)
{
  return g_object_new (GTK_TYPE_IMAGE, "icon-name", name, "css-classes", (const char *[]){ style, NULL },
                       "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
}

static void
insert_row (PlbDeviceList *self, PlbDevice *device, guint position)
{
  AdwActionRow *row
      = g_object_new (ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "title-lines", 1, "subtitle-lines", 2, NULL);
  GtkWidget *radio = g_object_new (GTK_TYPE_CHECK_BUTTON, "group", self->nobody, "valign", GTK_ALIGN_CENTER,
                                   "can-focus", FALSE, "accessible-role", GTK_ACCESSIBLE_ROLE_RADIO, NULL);
  const char *remedy = plb_device_get_remedy (device);
  g_autofree char *entry = plb_saved_dup_entry (device);
  /* An added device may have the same name as one that is attached. */
  g_autofree char *subtitle = remedy != NULL
                                  ? g_strdup (remedy)
                                  : g_strjoin (", ", plb_device_get_route (device),
                                               entry != NULL ? strchr (entry, ':') + 1 : NULL, NULL);
  g_autofree char *tooltip = g_strjoin ("\n", plb_device_get_id (device), remedy, NULL);

  g_object_set_data_full (G_OBJECT (row), "device", g_object_ref (device), g_object_unref);
  adw_preferences_row_set_title (ADW_PREFERENCES_ROW (row), plb_device_get_name (device));
  plb_row_set_subtitle (row, subtitle);
  gtk_widget_set_tooltip_text (GTK_WIDGET (row), tooltip);
  adw_action_row_add_prefix (row, radio);
  adw_action_row_set_activatable_widget (row, radio);

  g_signal_connect (radio, "toggled", G_CALLBACK (on_toggled), self);

  if (plb_device_get_remedy_command (device) != NULL)
    {
      GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "label", _ ("Copy Fix"), "valign", GTK_ALIGN_CENTER,
                                        "tooltip-text", plb_device_get_remedy_command (device), NULL);

      g_signal_connect (button, "clicked", G_CALLBACK (on_copy_fix), NULL);
      adw_action_row_add_suffix (row, button);
    }
  if (plb_device_is_absent (device))
    add_button (self, row, "view-refresh-symbolic", _ ("Try Again"), G_CALLBACK (on_retry));
  if (entry != NULL)
    add_button (self, row, "list-remove-symbolic", _ ("Forget Device"), G_CALLBACK (on_forget));
  if (plb_device_get_state (device) != PLB_DEVICE_READY)
    adw_action_row_add_suffix (row, icon_new ("dialog-warning-symbolic", "warning"));
  else
    adw_action_row_add_suffix (row, icon_new (choose_icon (device), "dim-label"));

  plb_name_controls (row);
  gtk_accessible_update_property (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, subtitle, -1);
  gtk_list_box_insert (self->box, GTK_WIDGET (row), (int) position + 1);
  g_ptr_array_insert (self->radios, (int) position, radio);
}

static void
update_notice (PlbDeviceList *self)
{
  const char *problem = plb_device_monitor_get_adb_problem (self->monitor);
  const char *title = _ ("No Android device found");
  const char *advice = _ ("Turn on USB debugging in Developer options and plug it in.");

  if (plb_device_monitor_get_saved_problem (self->monitor) != NULL)
    {
      title = _ ("Added devices cannot be listed");
      advice = problem = plb_device_monitor_get_saved_problem (self->monitor);
    }
  else if (problem != NULL)
    {
      title = _ ("Android devices cannot be listed");
      advice = problem;
    }
  else if (!plb_device_monitor_is_settled (self->monitor))
    title = _ ("Looking for Android devices…");

  adw_preferences_row_set_title (ADW_PREFERENCES_ROW (self->notice), title);
  plb_row_set_subtitle (self->notice, advice);
  plb_name_controls (self->notice);
  gtk_widget_set_visible (self->notice, problem != NULL || self->radios->len <= 1);
}

static void
on_devices_changed (PlbDeviceList *self, guint position, guint removed, guint added)
{
  GtkWidget *focus = gtk_widget_get_focus_child (GTK_WIDGET (self->box));
  PlbDevice *focused = focus != NULL ? g_object_get_data (G_OBJECT (focus), "device") : NULL;
  g_autofree char *focused_id = focused != NULL ? g_strdup (plb_device_get_id (focused)) : NULL;

  for (guint i = 0; i < removed; i++)
    {
      GtkWidget *radio = g_ptr_array_remove_index (self->radios, position);

      gtk_list_box_remove (self->box, gtk_widget_get_ancestor (radio, ADW_TYPE_ACTION_ROW));
    }
  for (guint i = position; i < position + added; i++)
    {
      g_autoptr (PlbDevice) device = g_list_model_get_item (G_LIST_MODEL (self->monitor), i);

      insert_row (self, device, i);
      if (g_strcmp0 (plb_device_get_id (device), focused_id) == 0)
        gtk_widget_grab_focus (gtk_widget_get_ancestor (self->radios->pdata[i], ADW_TYPE_ACTION_ROW));
    }
  update_notice (self);
  choose (self);
}

static GtkSizeRequestMode
get_request_mode (GtkWidget *widget)
{
  return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

/* A scrolled window would measure the rows as if their remedies never wrapped. */
static void
measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum, int *natural,
         int *minimum_baseline, int *natural_baseline)
{
  GtkWidget *scroller = adw_bin_get_child (ADW_BIN (widget));
  int rows;

  gtk_widget_measure (scroller, orientation, -1, minimum, natural, NULL, NULL);
  if (orientation == GTK_ORIENTATION_HORIZONTAL)
    return;
  gtk_widget_measure (GTK_WIDGET (PLB_DEVICE_LIST (widget)->box), orientation, for_size, &rows, NULL, NULL,
                      NULL);
  *minimum = MAX (*minimum, MIN (rows, MIN_HEIGHT));
  *natural = MAX (*minimum, rows <= MAX_HEIGHT ? rows : SCROLLING_HEIGHT);
}

static void
reveal (gpointer data)
{
  PlbDeviceList *self = data;
  GtkScrolledWindow *scroller = GTK_SCROLLED_WINDOW (adw_bin_get_child (ADW_BIN (self)));
  graphene_rect_t place;

  self->reveal_idle = 0;
  for (guint i = 0; i < self->radios->len; i++)
    if (device_of (self->radios->pdata[i]) == self->device
        && gtk_widget_compute_bounds (gtk_widget_get_ancestor (self->radios->pdata[i], ADW_TYPE_ACTION_ROW),
                                      GTK_WIDGET (self->box), &place))
      gtk_adjustment_clamp_page (gtk_scrolled_window_get_vadjustment (scroller), place.origin.y,
                                 place.origin.y + place.size.height);
}

static void
allocate (GtkWidget *widget, int width, int height, int baseline)
{
  PlbDeviceList *self = PLB_DEVICE_LIST (widget);

  gtk_widget_allocate (adw_bin_get_child (ADW_BIN (widget)), width, height, -1, NULL);
  if (self->must_reveal && self->reveal_idle == 0)
    self->reveal_idle = g_idle_add_once (reveal, self);
  self->must_reveal = FALSE;
}

static void
plb_device_list_dispose (GObject *object)
{
  PlbDeviceList *self = PLB_DEVICE_LIST (object);

  if (self->monitor != NULL)
    g_signal_handlers_disconnect_by_data (self->monitor, self);
  g_clear_handle_id (&self->reveal_idle, g_source_remove);
  g_clear_object (&self->monitor);
  g_clear_object (&self->device);
  g_clear_object (&self->nobody);
  g_clear_pointer (&self->radios, g_ptr_array_unref);
  g_clear_pointer (&self->wanted_id, g_free);
  G_OBJECT_CLASS (plb_device_list_parent_class)->dispose (object);
}

static void
plb_device_list_class_init (PlbDeviceListClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = plb_device_list_dispose;
  plb_class_add_signal (klass, "changed");
}

static void
plb_device_list_init (PlbDeviceList *self)
{
  self->radios = g_ptr_array_new ();
  self->nobody = g_object_ref_sink (GTK_CHECK_BUTTON (gtk_check_button_new ()));
  self->notice = adw_action_row_new ();
  adw_action_row_add_prefix (ADW_ACTION_ROW (self->notice), icon_new ("phone-symbolic", "dim-label"));
  self->box = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);
  plb_set_accessible_name (self->box, _ ("Devices"));
  gtk_list_box_append (self->box, self->notice);

  gtk_widget_add_css_class (GTK_WIDGET (self), "card");
  gtk_widget_add_css_class (GTK_WIDGET (self), "device-list");
  gtk_widget_set_overflow (GTK_WIDGET (self), GTK_OVERFLOW_HIDDEN);
  gtk_widget_set_layout_manager (GTK_WIDGET (self),
                                 gtk_custom_layout_new (get_request_mode, measure, allocate));
  adw_bin_set_child (ADW_BIN (self),
                     g_object_new (GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER,

                                   "child", self->box, NULL));
}

void
plb_device_list_start (PlbDeviceList *self, const char *preferred_id)
{
  self->wanted_id = g_strdup (preferred_id);
  self->monitor = plb_device_monitor_new ();
  g_signal_connect_swapped (self->monitor, "items-changed", G_CALLBACK (on_devices_changed), self);
  g_signal_connect_swapped (self->monitor, "notify", G_CALLBACK (update_notice), self);
  on_devices_changed (self, 0, 0, g_list_model_get_n_items (G_LIST_MODEL (self->monitor)));
}

void
plb_device_list_pin (PlbDeviceList *self, const char *id)
{
  char *copy = g_strdup (id);

  g_free (self->wanted_id);
  self->wanted_id = copy;
  self->pinned = TRUE;
  choose (self);
}

static void
on_added (PlbDeviceList *self, const char *id)
{
  plb_device_monitor_retry (self->monitor, id);
  plb_device_list_pin (self, id);
}

void
plb_device_list_add (PlbDeviceList *self)
{
  GtkWindow *dialog = plb_add_dialog_new ();

  g_signal_connect_object (dialog, "added", G_CALLBACK (on_added), self, G_CONNECT_SWAPPED);
  plb_present_over (dialog, self);
}

PlbDevice *
plb_device_list_get_device (PlbDeviceList *self)
{
  return self->device;
}
