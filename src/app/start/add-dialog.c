#include "config.h"

#include "app/start/add-dialog.h"

#include <glib/gi18n.h>

#include "app/widgets.h"
#include "device/saved.h"

typedef enum
{
  KIND_ADB,
  KIND_PAIRING,
  KIND_SSH,
  KIND_AGENT,
  KIND_SERVER,
} Kind;

static const struct
{
  const char *title;
  const char *prefix;
  const char *hint;
} kinds[] = {
  [KIND_ADB]
  = { N_ ("adb address"), "adb:",
      N_ ("The address on the phone’s Wireless debugging page, as in 192.168.1.20:37099, or that of a device "
          "after “adb tcpip”. For wireless debugging, pair by code first.") },
  [KIND_PAIRING]
  = { N_ ("Pair by code"), "",
      N_ ("On the phone, open Wireless debugging and tap “Pair device with pairing code”. Type the "
          "address and the code that it shows. This needs adb to be installed.") },
  [KIND_SSH] = { N_ ("ssh"), "ssh:",
                 N_ ("As in pi@board.local, or a name from your ssh configuration. Logging in must need no "
                     "password. The agent is copied over.") },
  [KIND_AGENT]
  = { N_ ("Agent server"), "tcp:",
      N_ ("The address and the token that “plumbline-agent --start-server” printed on the device. The "
          "stream is not encrypted: on a network that you do not trust, use adb or ssh.") },
  [KIND_SERVER]
  = { N_ ("Remote adb server"), "server:",
      N_ ("Another computer’s adb server, as in lab.example:5037. All of its devices are listed.") },
};

struct _PlbAddDialog
{
  AdwWindow parent_instance;

  GtkWidget *fields;
  AdwComboRow *kind;
  GtkEditable *address;
  GtkEditable *code;
  GtkEditable *token;
  GtkLabel *hint;
  GtkLabel *problem;
  GtkWidget *busy;
  GtkLabel *status;
  GtkButton *add;

  GCancellable *pending;
};

G_DEFINE_FINAL_TYPE (PlbAddDialog, plb_add_dialog, ADW_TYPE_WINDOW)

static Kind
get_kind (PlbAddDialog *self)
{
  return (Kind) MIN (adw_combo_row_get_selected (self->kind), KIND_SERVER);
}

static void
update (PlbAddDialog *self)
{
  Kind kind = get_kind (self);
  g_autofree char *address = plb_editable_dup_stripped (self->address);
  const char *action = kind == KIND_PAIRING ? _ ("_Pair") : _ ("_Add");

  gtk_widget_set_visible (GTK_WIDGET (self->code), kind == KIND_PAIRING);
  gtk_widget_set_visible (GTK_WIDGET (self->token), kind == KIND_AGENT);
  gtk_label_set_text (self->hint, _ (kinds[kind].hint));
  gtk_widget_hide (GTK_WIDGET (self->problem));
  gtk_widget_set_visible (self->busy, self->pending != NULL);
  gtk_widget_set_sensitive (self->fields, self->pending == NULL);
  gtk_button_set_label (self->add, action);
  plb_name_controls (self->add);
  gtk_widget_set_sensitive (GTK_WIDGET (self->add), address != NULL && self->pending == NULL);
}

/* A task's data. */
typedef struct
{
  Kind kind;
  char *address;
  char *secret;
} Wish;

static void
wish_free (gpointer data)
{
  g_free (((Wish *) data)->address);
  g_free (((Wish *) data)->secret);
  g_free (data);
}

static gboolean
ask_for_consent (gpointer task)
{
  if (!g_cancellable_is_cancelled (g_task_get_cancellable (task)))
    gtk_label_set_text (PLB_ADD_DIALOG (g_task_get_source_object (task))->status,
                        _ ("Tap Allow on the device"));
  return G_SOURCE_REMOVE;
}

static void
on_waiting (PlbDevice *device, gpointer task)
{
  g_idle_add_full (G_PRIORITY_DEFAULT, ask_for_consent, g_object_ref (task), g_object_unref);
}

static void
add_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Wish *wish = data;
  const char *prefix = kinds[wish->kind].prefix;
  g_autofree char *typed
      = g_strconcat (g_str_has_prefix (wish->address, prefix) ? "" : prefix, wish->address, NULL);
  GError *error = NULL;
  char *id = NULL;

  if (wish->kind == KIND_PAIRING)
    plb_saved_pair (wish->address, wish->secret != NULL ? wish->secret : "", cancellable, &error);
  else
    id = plb_saved_add (typed, &(PlbReach){ wish->secret, on_waiting, task }, cancellable, &error);
  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_return_pointer (task, id, g_free);
}

/* The port for debugging is another, which only the phone shows. */
static void
go_on_from_pairing (PlbAddDialog *self, const char *address)
{
  g_autofree char *host = g_strndup (address, strrchr (address, ':') + 1 - address);

  adw_combo_row_set_selected (self->kind, KIND_ADB);
  gtk_editable_set_text (self->address, host);
  gtk_editable_set_text (self->code, "");
  gtk_label_set_text (self->hint,
                      _ ("Paired. If the phone is not in the list yet, add the port that its Wireless "
                         "debugging page shows under “IP address & Port”."));
}

static void
on_done (GObject *source, GAsyncResult *result, gpointer unused)
{
  PlbAddDialog *self = PLB_ADD_DIALOG (source);
  const Wish *wish = g_task_get_task_data (G_TASK (result));
  g_autoptr (GError) error = NULL;
  g_autofree char *id = g_task_propagate_pointer (G_TASK (result), &error);

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  g_clear_object (&self->pending);
  if (id != NULL)
    {
      g_signal_emit_by_name (self, "added", id);
      gtk_window_close (GTK_WINDOW (self));
      return;
    }

  update (self);
  if (error == NULL)
    go_on_from_pairing (self, wish->address);
  plb_label_show_text (self->problem, error != NULL ? error->message : NULL);
  gtk_widget_grab_focus (GTK_WIDGET (
      g_error_matches (error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_TOKEN) ? self->token : self->address));
  gtk_editable_set_position (self->address, -1);
}

static void
on_add (PlbAddDialog *self)
{
  if (!gtk_widget_get_sensitive (GTK_WIDGET (self->add)))
    return;

  Wish wish = { get_kind (self), plb_editable_dup_stripped (self->address),
                plb_editable_dup_stripped (get_kind (self) == KIND_PAIRING ? self->code : self->token) };
  g_autoptr (GTask) task = g_task_new (self, self->pending = g_cancellable_new (), on_done, NULL);

  gtk_label_set_text (self->status, wish.kind == KIND_PAIRING ? _ ("Pairing…") : _ ("Connecting…"));
  /* An entry that loses the focus by going insensitive makes GTK warn. */
  gtk_root_set_focus (GTK_ROOT (self), NULL);
  update (self);
  g_task_set_task_data (task, g_memdup2 (&wish, sizeof wish), wish_free);
  g_task_run_in_thread (task, add_in_thread);
}

static void
plb_add_dialog_unmap (GtkWidget *widget)
{
  g_cancellable_cancel (PLB_ADD_DIALOG (widget)->pending);
  g_clear_object (&PLB_ADD_DIALOG (widget)->pending);
  GTK_WIDGET_CLASS (plb_add_dialog_parent_class)->unmap (widget);
  /* The worker may keep the dialog for longer than its parent lasts. */
  gtk_window_set_transient_for (GTK_WINDOW (widget), NULL);
}

static void
plb_add_dialog_class_init (PlbAddDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->unmap = plb_add_dialog_unmap;
  plb_class_add_signal_with (klass, "added", G_TYPE_STRING);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
  gtk_widget_class_set_template_from_resource (widget_class, "/org/plumbline/Plumbline/start/add-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbAddDialog, fields);
  gtk_widget_class_bind_template_child (widget_class, PlbAddDialog, kind);
  gtk_widget_class_bind_template_child (widget_class, PlbAddDialog, address);
  gtk_widget_class_bind_template_child (widget_class, PlbAddDialog, code);
  gtk_widget_class_bind_template_child (widget_class, PlbAddDialog, token);
  gtk_widget_class_bind_template_child (widget_class, PlbAddDialog, hint);
  gtk_widget_class_bind_template_child (widget_class, PlbAddDialog, problem);
  gtk_widget_class_bind_template_child (widget_class, PlbAddDialog, busy);
  gtk_widget_class_bind_template_child (widget_class, PlbAddDialog, status);
  gtk_widget_class_bind_template_child (widget_class, PlbAddDialog, add);
  gtk_widget_class_bind_template_callback (widget_class, update);
  gtk_widget_class_bind_template_callback (widget_class, on_add);
}

static void
plb_add_dialog_init (PlbAddDialog *self)
{
  g_autoptr (GtkStringList) titles = gtk_string_list_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    gtk_string_list_append (titles, _ (kinds[i].title));
  gtk_widget_init_template (GTK_WIDGET (self));
  adw_combo_row_set_model (self->kind, G_LIST_MODEL (titles));
  plb_name_controls (self);
  update (self);
  g_signal_connect_swapped (self, "map", G_CALLBACK (gtk_widget_grab_focus), self->address);
}

GtkWindow *
plb_add_dialog_new (void)
{
  return g_object_new (PLB_TYPE_ADD_DIALOG, NULL);
}
