#include "config.h"

#include "app/start/profile-chooser.h"

#include <glib/gi18n.h>

#include "app/start/ask.h"
#include "app/widgets.h"
#include "device/android/users.h"

struct _PlbProfileChooser
{
  AdwBin parent_instance;

  GtkDropDown *choice;
  GArray *ids; /* int, for each of its items */
  GCancellable *pending;
  int user;
  gboolean syncing;
};

G_DEFINE_FINAL_TYPE (PlbProfileChooser, plb_profile_chooser, ADW_TYPE_BIN)

void
plb_profile_chooser_set_user (PlbProfileChooser *self, int user)
{
  guint position = self->ids->len > 0 ? self->ids->len - 1 : 0;

  while (position > 0 && g_array_index (self->ids, int, position) != user)
    position--;
  if (self->ids->len > 0)
    user = g_array_index (self->ids, int, position);
  self->syncing = TRUE;
  gtk_drop_down_set_selected (self->choice, position);
  self->syncing = FALSE;
  if (user == self->user)
    return;
  self->user = user;
  g_signal_emit_by_name (self, "changed");
}

int
plb_profile_chooser_get_user (PlbProfileChooser *self)
{
  return self->user;
}

static void
on_selected (PlbProfileChooser *self)
{
  guint position = gtk_drop_down_get_selected (self->choice);

  if (!self->syncing && position < self->ids->len)
    plb_profile_chooser_set_user (self, g_array_index (self->ids, int, position));
}

static GPtrArray *
ask_users (PlbDevice *device, const char *const *unused, GCancellable *cancellable, GError **error)
{
  return plb_android_list_users (device, cancellable, error);
}

/* Another full user cannot be on the screen, so only profiles are offered. */
static void
on_users (gpointer owner, GPtrArray *users, const GError *error)
{
  PlbProfileChooser *self = owner;
  g_autoptr (GtkStringList) names = gtk_string_list_new (NULL);

  g_array_set_size (self->ids, 0);
  for (guint i = 0; users != NULL && i < users->len; i++)
    {
      const PlbAndroidUser *user = users->pdata[i];
      int id = user->is_current ? PLB_CURRENT_USER : user->id;

      if (!user->is_current && !user->is_profile)
        continue;
      gtk_string_list_append (names, user->name);
      g_array_append_val (self->ids, id);
    }
  self->syncing = TRUE;
  gtk_drop_down_set_model (self->choice, G_LIST_MODEL (names));
  plb_profile_chooser_set_user (self, self->user);
  gtk_widget_set_visible (GTK_WIDGET (self), self->ids->len > 1);
}

void
plb_profile_chooser_set_device (PlbProfileChooser *self, PlbDevice *device)
{
  plb_ask_withdraw (&self->pending);
  on_users (self, NULL, NULL);
  if (device != NULL)
    plb_ask (&self->pending, device, ask_users, NULL, on_users, self);
}

static void
plb_profile_chooser_dispose (GObject *object)
{
  PlbProfileChooser *self = PLB_PROFILE_CHOOSER (object);

  self->syncing = TRUE;
  plb_ask_withdraw (&self->pending);
  g_clear_pointer (&self->ids, g_array_unref);
  G_OBJECT_CLASS (plb_profile_chooser_parent_class)->dispose (object);
}

static void
plb_profile_chooser_class_init (PlbProfileChooserClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = plb_profile_chooser_dispose;
  plb_class_add_signal (klass, "changed");
}

static void
plb_profile_chooser_init (PlbProfileChooser *self)
{
  self->user = PLB_CURRENT_USER;
  self->ids = g_array_new (FALSE, FALSE, sizeof (int));
  self->choice = g_object_new (GTK_TYPE_DROP_DOWN, "tooltip-text", _ ("Whose applications to list"), NULL);
  plb_set_accessible_name (self->choice, _ ("Profile"));
  g_signal_connect_object (self->choice, "notify::selected", G_CALLBACK (on_selected), self,
                           G_CONNECT_SWAPPED);
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->choice));
  gtk_widget_hide (GTK_WIDGET (self));
}
