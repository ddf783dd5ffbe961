#include "config.h"

#include "app/start/picker.h"

#include <glib/gi18n.h>

#include "app/start/fields.h"
#include "app/widgets.h"

#define SPINNER_DELAY_MS 300
/* About a screenful. */
#define LABELS_AT_ONCE 12

struct _PlbPicker
{
  AdwBin parent_instance;

  GtkEditable *search;
  GtkStack *pages;
  GtkListView *list;
  AdwStatusPage *status;
  GtkWidget *spinner;
  GtkWidget *retry;
  GtkWidget *reveal;
  GtkCheckButton *show_all;

  const PlbPickerKind *kind;
  PlbDevice *device;
  GStrv words;
  GCancellable *pending;
  GCancellable *pending_labels;
  guint spinner_delay;

  GPtrArray *items; /* NULL until the device has answered */
  char *failure;
  char *key;
  GtkSingleSelection *selection; /* over a GListStore of the items that are shown */
  gboolean refilling;
};

G_DEFINE_FINAL_TYPE (PlbPicker, plb_picker, ADW_TYPE_BIN)

static void
fill_row (GtkListItem *row)
{
  PlbListItem *item = gtk_list_item_get_item (row);
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 12));
  GtkBox *lines = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "hexpand", TRUE,
                                "valign", GTK_ALIGN_CENTER, NULL);
  GtkLabel *title = plb_list_label_new (NULL);
  g_autofree char *name = g_strjoin (", ", item->title, item->badge, NULL);

  if (item->icon != NULL)
    gtk_box_append (box, gtk_image_new_from_icon_name (item->icon));
  else
    {
      /* Only a picture: the style sheet fills it when the row is selected. */
      GtkWidget *radio = g_object_new (ADW_TYPE_BIN, "css-name", "radio", "valign", GTK_ALIGN_CENTER,
                                       "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);

      gtk_box_append (box, radio);
    }

  gtk_label_set_text (title, item->title);
  gtk_box_append (lines, GTK_WIDGET (title));
  if (item->subtitle != NULL && item->subtitle[0] != '\0')
    {
      GtkLabel *subtitle = plb_list_label_new ("dim-label");

      gtk_widget_add_css_class (GTK_WIDGET (subtitle), "caption");
      gtk_label_set_text (subtitle, item->subtitle);
      gtk_box_append (lines, GTK_WIDGET (subtitle));
    }
  gtk_box_append (box, GTK_WIDGET (lines));

  if (item->badge != NULL)
    {
      const char *styles[] = { "caption", "numeric", item->app != NULL ? "start-badge" : "dim-label", NULL };

      gtk_box_append (box, g_object_new (GTK_TYPE_LABEL, "label", item->badge, "valign", GTK_ALIGN_CENTER,
                                         "css-classes", styles, NULL));
    }
  gtk_list_item_set_child (row, GTK_WIDGET (box));
  plb_set_accessible_name (gtk_widget_get_parent (GTK_WIDGET (box)), name);
}

static void
on_row_bind (GtkListItemFactory *factory, GtkListItem *row)
{
  g_signal_connect_object (gtk_list_item_get_item (row), "changed", G_CALLBACK (fill_row), row,
                           G_CONNECT_SWAPPED);
  fill_row (row);
}

static void
on_row_unbind (GtkListItemFactory *factory, GtkListItem *row)
{
  g_signal_handlers_disconnect_by_data (gtk_list_item_get_item (row), row);
}

static void
show_status (PlbPicker *self, guint n_hidden)
{
  const char *query = gtk_editable_get_text (self->search);
  gboolean waiting = self->items == NULL && self->failure == NULL;
  gboolean spinning = waiting && self->pending != NULL && self->spinner_delay == 0;
  g_autofree char *no_results = g_strdup_printf (_ ("No Results for “%s”"), query);
  g_autofree char *hidden
      = g_strdup_printf (ngettext ("%u item is hidden.", "%u items are hidden.", n_hidden), n_hidden);

  if (self->failure != NULL)
    plb_status_page_set_text (self->status, _ (self->kind->failed), self->failure);
  else if (waiting)
    plb_status_page_set_text (self->status, "", _ (self->kind->loading));
  else
    plb_status_page_set_text (self->status, query[0] != '\0' ? no_results : _ (self->kind->empty),
                              n_hidden > 0 ? hidden : NULL);
  g_object_set (self->spinner, "visible", spinning, "spinning", spinning, NULL);
  gtk_widget_set_visible (self->retry, self->failure != NULL);
  gtk_widget_set_visible (self->reveal, n_hidden > 0);
}

static void
refill (PlbPicker *self)
{
  GListModel *store = gtk_single_selection_get_model (self->selection);
  const char *query = gtk_editable_get_text (self->search);
  g_autoptr (GPtrArray) shown = g_ptr_array_new ();
  guint position = GTK_INVALID_LIST_POSITION;
  guint n_hidden = 0;

  for (guint i = 0; self->items != NULL && i < self->items->len; i++)
    {
      PlbListItem *item = self->items->pdata[i];
      gboolean chosen = g_strcmp0 (item->key, self->key) == 0;

      if (!plb_field_search_matches (query,
                                     (const char *const[]){ item->key, item->title, item->subtitle, NULL }))
        continue;
      if (chosen)
        position = shown->len;
      if (item->is_extra && !chosen && !gtk_check_button_get_active (self->show_all))
        n_hidden++;
      else
        g_ptr_array_add (shown, item);
    }

  self->refilling = TRUE;
  g_list_store_splice (G_LIST_STORE (store), 0, g_list_model_get_n_items (store), shown->pdata, shown->len);
  gtk_single_selection_set_selected (self->selection, position);
  self->refilling = FALSE;
  if (shown->len > 0)
    gtk_widget_activate_action (GTK_WIDGET (self->list), "list.scroll-to-item", "u",
                                position != GTK_INVALID_LIST_POSITION ? position : 0);
  show_status (self, n_hidden);
  plb_stack_show_only (self->pages, shown->len > 0 ? "list" : "status");
}

static void
on_selected (PlbPicker *self)
{
  PlbListItem *item = gtk_single_selection_get_selected_item (self->selection);

  if (self->refilling || item == NULL)
    return;
  g_free (self->key);
  self->key = g_strdup (item->key);
  g_signal_emit_by_name (self, "changed");
}

static void
on_row_activated (PlbPicker *self, guint position)
{
  gtk_single_selection_set_selected (self->selection, position);
  g_signal_emit_by_name (self, "activated");
}

static void
on_search_activated (PlbPicker *self)
{
  guint selected = gtk_single_selection_get_selected (self->selection);

  if (g_list_model_get_n_items (G_LIST_MODEL (self->selection)) > 0)
    on_row_activated (self, selected != GTK_INVALID_LIST_POSITION ? selected : 0);
}

static void
on_search_stopped (PlbPicker *self)
{
  gtk_editable_set_text (self->search, "");
}

static void
on_reveal (PlbPicker *self)
{
  gtk_check_button_set_active (self->show_all, TRUE);
}

static void ask_for_labels (PlbPicker *self);

/* Rows change where they are, so that none moves from under the pointer. */
static void
on_labels (gpointer owner, GPtrArray *labels, const GError *error)
{
  PlbPicker *self = owner;

  if (labels == NULL)
    return;
  for (guint i = 0, n_used = 0; i < self->items->len && n_used < labels->len; i++)
    {
      PlbListItem *item = self->items->pdata[i];
      const char *label = item->awaits_title ? labels->pdata[n_used++] : NULL;

      item->awaits_title = FALSE;
      if (label != NULL)
        plb_list_item_retitle (item, label);
    }
  if (gtk_editable_get_text (self->search)[0] != '\0')
    refill (self);
  ask_for_labels (self);
}

static void
ask_for_labels (PlbPicker *self)
{
  const char *words[1 + LABELS_AT_ONCE + 1] = { NULL };
  char user[16];

  plb_ask_withdraw (&self->pending_labels);
  for (guint i = 0, count = 0; self->items != NULL && i < self->items->len && count < LABELS_AT_ONCE; i++)
    {
      PlbListItem *item = self->items->pdata[i];

      if (!item->awaits_title)
        continue;
      g_snprintf (user, sizeof user, "%d", plb_app_get_user (item->app));
      words[0] = user;
      words[++count] = item->key;
    }
  if (words[0] != NULL)
    plb_ask (&self->pending_labels, self->device, plb_listing_of_labels, words, on_labels, self);
}

static void
set_answer (gpointer owner, GPtrArray *items, const GError *error)
{
  PlbPicker *self = owner;

  g_clear_handle_id (&self->spinner_delay, g_source_remove);
  g_clear_pointer (&self->items, g_ptr_array_unref);
  g_free (self->failure);
  self->items = items != NULL ? g_ptr_array_ref (items) : NULL;
  self->failure = error != NULL ? g_strdup (error->message) : NULL;
  refill (self);
  ask_for_labels (self);
  g_signal_emit_by_name (self, "changed");
}

static void
on_slow_answer (gpointer data)
{
  PlbPicker *self = data;

  self->spinner_delay = 0;
  if (self->items == NULL)
    refill (self);
}

static void
plb_picker_dispose (GObject *object)
{
  PlbPicker *self = PLB_PICKER (object);

  plb_ask_withdraw (&self->pending);
  plb_ask_withdraw (&self->pending_labels);
  g_clear_handle_id (&self->spinner_delay, g_source_remove);
  g_clear_object (&self->device);
  g_clear_object (&self->selection);
  g_clear_pointer (&self->words, g_strfreev);
  g_clear_pointer (&self->items, g_ptr_array_unref);
  g_clear_pointer (&self->failure, g_free);
  g_clear_pointer (&self->key, g_free);
  G_OBJECT_CLASS (plb_picker_parent_class)->dispose (object);
}

static void
plb_picker_class_init (PlbPickerClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = plb_picker_dispose;
  plb_class_add_signal (klass, "changed");
  plb_class_add_signal (klass, "activated");
  gtk_widget_class_set_template_from_resource (widget_class, "/org/plumbline/Plumbline/start/picker.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbPicker, search);
  gtk_widget_class_bind_template_child (widget_class, PlbPicker, pages);
  gtk_widget_class_bind_template_child (widget_class, PlbPicker, list);
  gtk_widget_class_bind_template_child (widget_class, PlbPicker, status);
  gtk_widget_class_bind_template_child (widget_class, PlbPicker, spinner);
  gtk_widget_class_bind_template_child (widget_class, PlbPicker, retry);
  gtk_widget_class_bind_template_child (widget_class, PlbPicker, reveal);
  gtk_widget_class_bind_template_child (widget_class, PlbPicker, show_all);
  gtk_widget_class_bind_template_callback (widget_class, refill);
  gtk_widget_class_bind_template_callback (widget_class, on_search_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_search_stopped);
  gtk_widget_class_bind_template_callback (widget_class, plb_picker_refresh);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_reveal);
}

static void
plb_picker_init (PlbPicker *self)
{
  g_autoptr (GtkListItemFactory) factory = gtk_signal_list_item_factory_new ();
  g_autoptr (GListStore) store = g_list_store_new (PLB_TYPE_LIST_ITEM);

  gtk_widget_init_template (GTK_WIDGET (self));
  self->selection = g_object_new (GTK_TYPE_SINGLE_SELECTION, "autoselect", FALSE, "model", store, NULL);
  g_signal_connect_object (self->selection, "selection-changed", G_CALLBACK (on_selected), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect (factory, "bind", G_CALLBACK (on_row_bind), NULL);
  g_signal_connect (factory, "unbind", G_CALLBACK (on_row_unbind), NULL);
  gtk_list_view_set_factory (self->list, factory);
  gtk_list_view_set_model (self->list, GTK_SELECTION_MODEL (self->selection));
  plb_list_set_up_keys (self->list, GTK_WIDGET (self->search));
}

void
plb_picker_set_kind (PlbPicker *self, const PlbPickerKind *kind)
{
  self->kind = kind;
  g_object_set (self->search, "placeholder-text", _ (kind->search), NULL);
  plb_set_accessible_name (self->search, _ (kind->search));
  plb_set_accessible_name (self->list, _ (kind->name));
  gtk_check_button_set_label (self->show_all, _ (kind->show_extras));
  refill (self);
}

void
plb_picker_set_source (PlbPicker *self, PlbDevice *device, const char *const *words)
{
  plb_ask_withdraw (&self->pending);
  g_set_object (&self->device, device);
  g_strfreev (self->words);
  self->words = g_strdupv ((GStrv) words);
  set_answer (self, NULL, NULL);
}

void
plb_picker_refresh (PlbPicker *self)
{
  if (self->device == NULL)
    return;

  plb_ask (&self->pending, self->device, self->kind->question, (const char *const *) self->words, set_answer,
           self);
  g_clear_pointer (&self->failure, g_free);
  g_clear_handle_id (&self->spinner_delay, g_source_remove);
  self->spinner_delay = g_timeout_add_once (SPINNER_DELAY_MS, on_slow_answer, self);
  if (self->items == NULL)
    refill (self);
  g_signal_emit_by_name (self, "changed");
}

gboolean
plb_picker_is_busy (PlbPicker *self)
{
  return self->pending != NULL;
}

gboolean
plb_picker_has_failed (PlbPicker *self)
{
  return self->failure != NULL;
}

void
plb_picker_choose (PlbPicker *self, const char *key)
{
  g_free (self->key);
  self->key = g_strdup (key);
  gtk_editable_set_text (self->search, "");
  refill (self);
  g_signal_emit_by_name (self, "changed");
}

const char *
plb_picker_get_key (PlbPicker *self)
{
  return self->key;
}

PlbListItem *
plb_picker_get_chosen (PlbPicker *self)
{
  for (guint i = 0; self->items != NULL && i < self->items->len; i++)
    if (g_strcmp0 (PLB_LIST_ITEM (self->items->pdata[i])->key, self->key) == 0)
      return self->items->pdata[i];
  return NULL;
}

void
plb_picker_focus_search (PlbPicker *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self->search));
}
