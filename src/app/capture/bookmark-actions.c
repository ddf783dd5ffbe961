#include "config.h"

#include <glib/gi18n.h>

#include "app/capture/bookmark-list.h"
#include "app/capture/capture-view-private.h"
#include "app/messages.h"
#include "app/widgets.h"

#define MAX_NAME_CHARS 200

/* The name lives as long as @bookmarks. Returns: (nullable) */
static const PlbBookmark *
find (const GArray *bookmarks, guint64 id)
{
  for (guint i = 0; id != 0 && i < bookmarks->len; i++)
    if (g_array_index (bookmarks, PlbBookmark, i).id == id)
      return &g_array_index (bookmarks, PlbBookmark, i);
  return NULL;
}

static char *
dup_free_name (PlbCapture *capture)
{
  g_autoptr (GArray) bookmarks = plb_capture_dup_bookmarks (capture);
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
  guint number = 0;
  char *name = NULL;

  for (guint i = 0; i < bookmarks->len; i++)
    if (g_array_index (bookmarks, PlbBookmark, i).id != 0)
      {
        g_hash_table_add (names, (gpointer) g_array_index (bookmarks, PlbBookmark, i).name);
        number++;
      }
  do
    {
      g_free (name);
      name = g_strdup_printf (_ ("Bookmark %u"), ++number);
    }
  while (g_hash_table_contains (names, name));
  return name;
}

static void
on_name_accepted (PlbCaptureView *self, const char *response, AdwMessageDialog *dialog)
{
  PlbCapture *capture = plb_document_get_capture (self->document);
  g_autoptr (GArray) bookmarks = plb_capture_dup_bookmarks (capture);
  const PlbBookmark *bookmark
      = find (bookmarks, g_variant_get_uint64 (g_object_get_data (G_OBJECT (dialog), "plb-id")));
  g_autofree char *name = plb_editable_dup_stripped (adw_message_dialog_get_extra_child (dialog));

  if (bookmark == NULL || name == NULL)
    return;
  plb_capture_set_bookmark (capture, bookmark->id, bookmark->time_ns, name);
  plb_document_commit (self->document);
}

static void
on_name_changed (GtkEditable *entry, AdwMessageDialog *dialog)
{
  g_autofree char *name = plb_editable_dup_stripped (entry);

  adw_message_dialog_set_response_enabled (dialog, "accept", name != NULL);
}

static void
ask_for_name (PlbCaptureView *self, guint64 id)
{
  g_autoptr (GArray) bookmarks = plb_capture_dup_bookmarks (plb_document_get_capture (self->document));
  const PlbBookmark *bookmark = find (bookmarks, id);
  AdwMessageDialog *dialog;
  GtkWidget *entry;

  if (bookmark == NULL)
    return;

  gtk_menu_button_popdown (self->bookmarks);
  dialog = plb_question_new (GTK_WIDGET (self), _ ("Name the Bookmark"), NULL, _ ("_Cancel"), _ ("_Rename"),
                             ADW_RESPONSE_SUGGESTED);
  entry = g_object_new (GTK_TYPE_ENTRY, "text", bookmark->name, "max-length", MAX_NAME_CHARS,
                        "activates-default", TRUE, NULL);
  plb_set_accessible_name (entry, _ ("Bookmark name"));
  adw_message_dialog_set_extra_child (dialog, entry);
  adw_message_dialog_set_default_response (dialog, "accept");
  g_object_set_data_full (G_OBJECT (dialog), "plb-id", g_variant_ref_sink (g_variant_new_uint64 (id)),
                          (GDestroyNotify) g_variant_unref);
  g_signal_connect_object (entry, "changed", G_CALLBACK (on_name_changed), dialog, 0);
  g_signal_connect_object (dialog, "response::accept", G_CALLBACK (on_name_accepted), self,
                           G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
  gtk_widget_grab_focus (entry);
}

static void
name_current (PlbCaptureView *self)
{
  ask_for_name (self, self->current_bookmark);
}

static void
add (PlbCaptureView *self, GVariant *time)
{
  PlbTimeline *timeline = plb_capture_view_get_timeline (self);
  g_autofree char *name = dup_free_name (timeline->capture);
  /* Translators: a bookmark's name. */
  g_autofree char *text = g_strdup_printf (_ ("“%s” added"), name);
  gint64 time_ns = time != NULL ? g_variant_get_int64 (time) : plb_timeline_get_bookmark_time (timeline);
  gint64 end_ns = plb_capture_get_info (timeline->capture).duration_ns;
  AdwToast *toast;

  /* While recording the key means "now", wherever the view or the pointer is. */
  if (time == NULL && plb_document_is_live (self->document))
    time_ns = end_ns;
  self->current_bookmark = plb_capture_set_bookmark (timeline->capture, 0, CLAMP (time_ns, 0, end_ns), name);
  plb_document_commit (self->document);

  toast = plb_capture_view_toast (self, text);
  adw_toast_set_button_label (toast, _ ("Name…"));
  g_signal_connect_object (toast, "button-clicked", G_CALLBACK (name_current), self, G_CONNECT_SWAPPED);
}

/* Without an @id it is the bookmark last added or gone to. */
static guint64
choose (PlbCaptureView *self, GVariant *id)
{
  const PlbBookmark *visited = plb_timeline_get_bookmark (plb_capture_view_get_timeline (self));

  if (id != NULL)
    return g_variant_get_uint64 (id);
  return self->current_bookmark == 0 && visited != NULL ? visited->id : self->current_bookmark;
}

static void
name_bookmark (PlbCaptureView *self, GVariant *id)
{
  ask_for_name (self, choose (self, id));
}

static void
remove_bookmark (PlbCaptureView *self, GVariant *id)
{
  PlbCapture *capture = plb_document_get_capture (self->document);
  g_autoptr (GArray) bookmarks = plb_capture_dup_bookmarks (capture);
  const PlbBookmark *bookmark = find (bookmarks, choose (self, id));
  g_autofree char *name = bookmark != NULL ? g_strdup (bookmark->name) : NULL;

  if (bookmark == NULL)
    return;
  plb_capture_remove_bookmark (capture, bookmark->id);
  plb_document_commit (self->document);
  plb_capture_view_offer_undo (self, _ ("“%s” removed"), name);
}

static void
step (PlbCaptureView *self, int direction)
{
  if (plb_timeline_go_to_bookmark (plb_capture_view_get_timeline (self), direction))
    self->current_bookmark = 0;
  else
    gtk_widget_error_bell (GTK_WIDGET (self));
  plb_timeline_view_refresh (self->view);
}

static void
go_to_previous (PlbCaptureView *self, GVariant *unused)
{
  step (self, -1);
}

static void
go_to_next (PlbCaptureView *self, GVariant *unused)
{
  step (self, 1);
}

static void
show_list (PlbCaptureView *self, GVariant *unused)
{
  gtk_menu_button_popup (self->bookmarks);
}

static void
on_jump (PlbCaptureView *self, const PlbBookmark *bookmark)
{
  self->current_bookmark = bookmark->id;
  plb_capture_view_reveal (self, NULL, (PlbRange){ bookmark->time_ns, bookmark->end_ns });
  gtk_menu_button_popdown (self->bookmarks);
}

void
plb_bookmark_actions_set_up (PlbCaptureView *self)
{
  static const PlbCaptureAction actions[] = {
    { "add-bookmark", add },
    { "add-bookmark-at", add, "x" },
    { "name-bookmark", name_bookmark, "t" },
    { "name-current-bookmark", name_bookmark },
    { "remove-bookmark", remove_bookmark, "t" },
    { "remove-current-bookmark", remove_bookmark },
    { "previous-bookmark", go_to_previous },
    { "next-bookmark", go_to_next },
    { "bookmarks", show_list },
  };
  PlbBookmarkList *list = plb_bookmark_list_new (self->document);

  plb_capture_view_add_actions (self, actions, G_N_ELEMENTS (actions));
  gtk_menu_button_set_popover (self->bookmarks, GTK_WIDGET (list));
  plb_capture_view_focus_after (self, list);
  g_signal_connect_object (list, "jump", G_CALLBACK (on_jump), self, G_CONNECT_SWAPPED);
}
