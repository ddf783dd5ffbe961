#include "config.h"

#include "app/capture/bookmark-list.h"

#include <glib/gi18n.h>

#include "app/widgets.h"
#include "capture/edits.h"
#include "render/axes.h"

#define TIME_PRECISION_NS 1000000

struct _PlbBookmarkList
{
  GtkPopover parent_instance;

  GtkStack *stack;
  GtkListView *list;
  GtkSingleSelection *selection;
  GtkStringList *names;

  PlbDocument *document;
  GArray *bookmarks; /* PlbBookmark, in step with names, which hold their text */
};

G_DEFINE_FINAL_TYPE (PlbBookmarkList, plb_bookmark_list, GTK_TYPE_POPOVER)

static const PlbBookmark *
get_bookmark (PlbBookmarkList *self, guint position)
{
  return position < self->bookmarks->len ? &g_array_index (self->bookmarks, PlbBookmark, position) : NULL;
}

static gboolean
is_listed_at (PlbBookmarkList *self, guint position, const PlbBookmark *bookmark)
{
  const PlbBookmark *listed = get_bookmark (self, position);

  return listed->id == bookmark->id && listed->time_ns == bookmark->time_ns
         && g_str_equal (gtk_string_list_get_string (self->names, position), bookmark->name);
}

/* Only the rows that differ are replaced, so that the focus stays where it is. */
static void
fill (PlbBookmarkList *self)
{
  GArray *now = plb_capture_dup_bookmarks (plb_document_get_capture (self->document));
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  guint old_end = self->bookmarks->len;
  guint end = now->len;
  guint start = 0;

  while (start < MIN (old_end, end) && is_listed_at (self, start, &g_array_index (now, PlbBookmark, start)))
    start++;
  for (; start < MIN (old_end, end)
         && is_listed_at (self, old_end - 1, &g_array_index (now, PlbBookmark, end - 1));
       end--)
    old_end--;
  for (guint i = start; i < end; i++)
    g_ptr_array_add (names, (gpointer) g_array_index (now, PlbBookmark, i).name);
  g_ptr_array_add (names, NULL);

  g_array_unref (self->bookmarks);
  self->bookmarks = now;
  if (start < MAX (old_end, end))
    gtk_string_list_splice (self->names, start, old_end - start, (const char *const *) names->pdata);
  plb_stack_show_only (self->stack, now->len > 0 ? "list" : "empty");
}

static void
on_document_changed (PlbBookmarkList *self)
{
  if (gtk_widget_get_visible (GTK_WIDGET (self)))
    fill (self);
}

/* It takes no focus, so that Enter on a row always jumps. F2 and Delete do what it does. */
static GtkWidget *
button_new (const char *icon, const char *name, const char *tooltip)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", icon, "tooltip-text", tooltip, "focusable",
                                    FALSE, "has-frame", FALSE, NULL);

  plb_set_accessible_name (button, name);
  return button;
}

static void
aim_button (GtkWidget *button, const char *action, guint64 id)
{
  gtk_actionable_set_action_target (GTK_ACTIONABLE (button), "t", id);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (button), action);
}

static void
on_bind (PlbBookmarkList *self, GtkListItem *item)
{
  const PlbBookmark *bookmark = get_bookmark (self, gtk_list_item_get_position (item));
  const char *name = gtk_string_object_get_string (gtk_list_item_get_item (item));
  g_autofree char *time = plb_format_time (bookmark->time_ns, TIME_PRECISION_NS);
  g_autofree char *spoken = g_strdup_printf ("%s, %s", name, time);
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6));
  GtkLabel *name_label = plb_list_label_new (NULL);
  GtkWidget *time_label = gtk_label_new (time);

  g_object_set (name_label, "label", name, "tooltip-text", name, "hexpand", TRUE, "max-width-chars", 1, NULL);
  gtk_widget_add_css_class (time_label, "numeric");
  gtk_widget_add_css_class (time_label, "dim-label");
  gtk_box_append (box, GTK_WIDGET (name_label));
  gtk_box_append (box, time_label);
  if (bookmark->id != 0)
    {
      gtk_box_append (box, button_new ("document-edit-symbolic", _ ("Rename"), _ ("Rename (F2)")));
      aim_button (gtk_widget_get_last_child (GTK_WIDGET (box)), "capture.name-bookmark", bookmark->id);
      gtk_box_append (box, button_new ("user-trash-symbolic", _ ("Remove"), _ ("Remove (Delete)")));
      aim_button (gtk_widget_get_last_child (GTK_WIDGET (box)), "capture.remove-bookmark", bookmark->id);
    }
  else
    gtk_box_append (box, g_object_new (GTK_TYPE_IMAGE, "icon-name", "dialog-warning-symbolic", "tooltip-text",
                                       _ ("Marks lost data, and cannot be changed"), "css-classes",
                                       (const char *[]){ "warning", NULL }, NULL));
  gtk_list_item_set_child (item, GTK_WIDGET (box));
  plb_set_accessible_name (gtk_widget_get_parent (GTK_WIDGET (box)), spoken);
}

static void
on_activate (PlbBookmarkList *self, guint position)
{
  PlbBookmark bookmark = *get_bookmark (self, position);

  g_signal_emit_by_name (self, "jump", &bookmark);
}

static gboolean
act_on_selected (GtkWidget *widget, GVariant *action, gpointer unused)
{
  PlbBookmarkList *self = PLB_BOOKMARK_LIST (widget);
  const PlbBookmark *bookmark = get_bookmark (self, gtk_single_selection_get_selected (self->selection));

  return bookmark != NULL
         && gtk_widget_activate_action (widget, g_variant_get_string (action, NULL), "t", bookmark->id);
}

static void
plb_bookmark_list_show (GtkWidget *widget)
{
  fill (PLB_BOOKMARK_LIST (widget));
  GTK_WIDGET_CLASS (plb_bookmark_list_parent_class)->show (widget);
}

static void
plb_bookmark_list_finalize (GObject *object)
{
  g_array_unref (PLB_BOOKMARK_LIST (object)->bookmarks);
  g_object_unref (PLB_BOOKMARK_LIST (object)->document);
  G_OBJECT_CLASS (plb_bookmark_list_parent_class)->finalize (object);
}

static void
plb_bookmark_list_class_init (PlbBookmarkListClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = plb_bookmark_list_finalize;
  widget_class->show = plb_bookmark_list_show;
  plb_class_add_signal_with (klass, "jump", G_TYPE_POINTER);
  gtk_widget_class_add_binding (widget_class, GDK_KEY_F2, 0, act_on_selected, "s", "capture.name-bookmark");
  gtk_widget_class_add_binding (widget_class, GDK_KEY_Delete, 0, act_on_selected, "s",
                                "capture.remove-bookmark");
  gtk_widget_class_set_template_from_resource (widget_class, "/org/plumbline/Plumbline/bookmark-list.ui");
  gtk_widget_class_bind_template_child (widget_class, PlbBookmarkList, stack);
  gtk_widget_class_bind_template_child (widget_class, PlbBookmarkList, list);
  gtk_widget_class_bind_template_child (widget_class, PlbBookmarkList, selection);
  gtk_widget_class_bind_template_child (widget_class, PlbBookmarkList, names);
  gtk_widget_class_bind_template_callback (widget_class, on_bind);
  gtk_widget_class_bind_template_callback (widget_class, on_activate);
}

static void
plb_bookmark_list_init (PlbBookmarkList *self)
{
  self->bookmarks = g_array_new (FALSE, FALSE, sizeof (PlbBookmark));
  gtk_widget_init_template (GTK_WIDGET (self));
  plb_name_controls (self);
}

PlbBookmarkList *
plb_bookmark_list_new (PlbDocument *document)
{
  PlbBookmarkList *self = g_object_new (PLB_TYPE_BOOKMARK_LIST, NULL);

  self->document = g_object_ref (document);
  g_signal_connect_object (document, "edited", G_CALLBACK (on_document_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (document, "grown", G_CALLBACK (on_document_changed), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (document, "settled", G_CALLBACK (on_document_changed), self, G_CONNECT_SWAPPED);
  return self;
}
