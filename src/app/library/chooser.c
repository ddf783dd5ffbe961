#include "app/library/chooser.h"

/* Until it has read its folder, the path bar of GTK 4.8 lays out nothing, yet draws its two arrows, with a
 * warning for each. Its layout brings them back when it needs them. */
static void
hide_path_arrows (GtkWidget *widget)
{
  gboolean is_path_bar = g_str_equal (G_OBJECT_TYPE_NAME (widget), "GtkPathBar");

  for (GtkWidget *at = gtk_widget_get_first_child (widget); at != NULL; at = gtk_widget_get_next_sibling (at))
    if (!is_path_bar)
      hide_path_arrows (at);
    else if (G_OBJECT_TYPE (at) == GTK_TYPE_BUTTON && gtk_widget_get_width (at) == 0)
      gtk_widget_set_child_visible (at, FALSE);
}

void
plb_chooser_show (GtkFileChooserNative *chooser)
{
  g_autoptr (GList) windows = gtk_window_list_toplevels ();

  /* It has made a dialog of its own, in case the desktop has none to offer. */
  for (GList *at = windows; at != NULL; at = at->next)
    if (GTK_IS_FILE_CHOOSER_DIALOG (at->data))
      hide_path_arrows (at->data);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
}
