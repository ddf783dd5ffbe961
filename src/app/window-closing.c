/* Closing a tab or the window. It asks before it stops a recording, waits for edits to be saved, and asks
 * before it gives up any that could not be. */
#include "config.h"

#include <glib/gi18n.h>

#include "app/messages.h"
#include "app/widgets.h"
#include "app/window-private.h"

static void
on_answered (PlbWindow *self)
{
  self->question = NULL;
}

static AdwMessageDialog *
ask (PlbWindow *self, const char *heading, const char *body, const char *cancel_label,
     const char *accept_label)
{
  self->question = plb_question_new (GTK_WIDGET (self), heading, body, cancel_label, accept_label,
                                     ADW_RESPONSE_DESTRUCTIVE);
  g_signal_connect_object (self->question, "response", G_CALLBACK (on_answered), self, G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (self->question));
  return self->question;
}

static AdwMessageDialog *
ask_to_stop (PlbWindow *self)
{
  return ask (self, _ ("Stop the Capture?"), _ ("Everything recorded so far is kept."), _ ("_Keep Recording"),
              _ ("_Stop"));
}

static AdwMessageDialog *
ask_to_discard (PlbWindow *self, PlbDocument *document)
{
  g_autofree char *title = plb_file_dup_title (plb_document_get_file (document));
  g_autofree char *cause = g_utf8_make_valid (plb_document_get_save_error (document)->message, -1);
  /* Translators: a capture's name, then sentences on the cause and the fix. */
  g_autofree char *body = g_strdup_printf (
      _ ("Your changes to the bookmarks, layout and derived counters of “%s” will be lost. %s"), title,
      cause);

  return ask (self, _ ("Close Without Saving?"), body, _ ("_Keep Open"), _ ("_Discard"));
}

static gboolean
has_unsaved_source (AdwTabPage *page)
{
  return plb_page_get_kernels (page) != NULL && plb_kernel_page_is_modified (plb_page_get_kernels (page));
}

/* Its responses are "save" too. */
static AdwMessageDialog *
ask_to_save (PlbWindow *self, AdwTabPage *page)
{
  g_autofree char *body = g_strdup_printf (_ ("Your changes to “%s” will be lost unless you save them."),
                                           plb_kernel_page_get_name (plb_page_get_kernels (page)));

  adw_tab_view_set_selected_page (self->tabs, page);
  ask (self, _ ("Save the Source?"), body, _ ("_Keep Open"), _ ("_Discard"));
  adw_message_dialog_add_response (self->question, "save", _ ("_Save"));
  adw_message_dialog_set_response_appearance (self->question, "save", ADW_RESPONSE_SUGGESTED);
  plb_name_controls (self->question);
  return self->question;
}

static gboolean
could_not_save (PlbDocument *document)
{
  return plb_document_has_unsaved_edits (document) && plb_document_get_save_error (document) != NULL;
}

/* Returns: (nullable): NULL once the window has closed */
static PlbWindow *
window_of (AdwTabPage *page)
{
  GtkRoot *root = gtk_widget_get_root (adw_tab_page_get_child (page));

  return root != NULL && PLB_WINDOW (root)->start_page != NULL ? PLB_WINDOW (root) : NULL;
}

static void
finish_closing_tab (AdwTabPage *page, gboolean confirmed)
{
  if (window_of (page) == NULL)
    return;
  if (confirmed && plb_page_get_document (page) != NULL)
    plb_document_close (plb_page_get_document (page));
  adw_tab_view_close_page_finish (window_of (page)->tabs, page, confirmed);
}

static void
on_tab_answered (AdwTabPage *page, const char *response)
{
  gboolean confirmed = g_str_equal (response, "accept");

  if (confirmed && could_not_save (plb_page_get_document (page)))
    plb_document_discard_edits (plb_page_get_document (page));
  finish_closing_tab (page, confirmed);
}

static void
on_tab_flushed (GObject *document, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (AdwTabPage) page = user_data;

  if (window_of (page) != NULL && could_not_save (PLB_DOCUMENT (document)))
    g_signal_connect_object (ask_to_discard (window_of (page), PLB_DOCUMENT (document)), "response",
                             G_CALLBACK (on_tab_answered), page, G_CONNECT_SWAPPED);
  else
    finish_closing_tab (page, TRUE);
}

static void
close_saved_tab (PlbKernelPage *kernels)
{
  AdwTabView *tabs = PLB_WINDOW (gtk_widget_get_root (GTK_WIDGET (kernels)))->tabs;

  adw_tab_view_close_page (tabs, adw_tab_view_get_page (tabs, GTK_WIDGET (kernels)));
}

/* Saving may take a chooser, and may fail, so the tab stays until it has worked. */
static void
on_source_answered (AdwTabPage *page, const char *response)
{
  gboolean saves = g_str_equal (response, "save") && window_of (page) != NULL;

  finish_closing_tab (page, g_str_equal (response, "accept"));
  if (saves)
    plb_kernel_page_save (plb_page_get_kernels (page), close_saved_tab);
}

gboolean
plb_window_on_close_tab (PlbWindow *self, AdwTabPage *page)
{
  PlbDocument *document = plb_page_get_document (page);

  if (plb_page_is_recording (page))
    g_signal_connect_object (ask_to_stop (self), "response", G_CALLBACK (on_tab_answered), page,
                             G_CONNECT_SWAPPED);
  else if (document != NULL && plb_document_has_unsaved_edits (document))
    plb_document_flush (document, on_tab_flushed, g_object_ref (page));
  else if (has_unsaved_source (page))
    g_signal_connect_object (ask_to_save (self, page), "response", G_CALLBACK (on_source_answered), page,
                             G_CONNECT_SWAPPED);
  else
    finish_closing_tab (page, page != self->start_page);
  return GDK_EVENT_STOP;
}

/* Returns: (transfer full) (element-type PlbDocument): none once the window has closed */
static GPtrArray *
dup_documents (PlbWindow *self)
{
  GPtrArray *documents = g_ptr_array_new_with_free_func (g_object_unref);

  for (int i = 0; self->start_page != NULL && i < adw_tab_view_get_n_pages (self->tabs); i++)
    if (plb_page_get_document (adw_tab_view_get_nth_page (self->tabs, i)) != NULL)
      g_ptr_array_add (documents,
                       g_object_ref (plb_page_get_document (adw_tab_view_get_nth_page (self->tabs, i))));
  return documents;
}

void
plb_window_stop_and_close (PlbWindow *self)
{
  g_autoptr (GPtrArray) documents = dup_documents (self);

  if (self->start_page == NULL)
    return;
  plb_window_keep_drafts (self);
  for (guint i = 0; i < documents->len; i++)
    plb_document_close (documents->pdata[i]);
  gtk_window_destroy (GTK_WINDOW (self));
}

static gboolean close_or_ask (gpointer window);

/* The dialog is still answering, and would be left with a freed parent. */
static void
go_on_when_idle (PlbWindow *self)
{
  g_idle_add_full (G_PRIORITY_DEFAULT, close_or_ask, g_object_ref (self), g_object_unref);
}

static void
on_discard_accepted (PlbWindow *self)
{
  if (plb_window_get_document (self) != NULL)
    plb_document_discard_edits (plb_window_get_document (self));
  go_on_when_idle (self);
}

static void
on_stop_accepted (PlbWindow *self)
{
  self->may_stop = TRUE;
  go_on_when_idle (self);
}

static void
go_on_after_saving (PlbKernelPage *kernels)
{
  go_on_when_idle (PLB_WINDOW (gtk_widget_get_root (GTK_WIDGET (kernels))));
}

static void
on_last_source_answered (AdwTabPage *page, const char *response)
{
  PlbWindow *self = window_of (page);

  if (self != NULL && g_str_equal (response, "save"))
    plb_kernel_page_save (plb_page_get_kernels (page), go_on_after_saving);
  else if (self != NULL && g_str_equal (response, "accept"))
    {
      plb_kernel_page_forget_changes (plb_page_get_kernels (page));
      adw_tab_view_close_page (self->tabs, page);
      go_on_when_idle (self);
    }
}

static gboolean
close_or_ask (gpointer window)
{
  PlbWindow *self = window;
  int n_pages = self->start_page != NULL ? adw_tab_view_get_n_pages (self->tabs) : 0;

  for (int i = 0; i < n_pages; i++)
    {
      AdwTabPage *page = adw_tab_view_get_nth_page (self->tabs, i);
      PlbDocument *document = plb_page_get_document (page);

      if (plb_page_is_recording (page) && !self->may_stop)
        g_signal_connect_object (ask_to_stop (self), "response::accept", G_CALLBACK (on_stop_accepted), self,
                                 G_CONNECT_SWAPPED);
      else if (document != NULL && could_not_save (document))
        {
          adw_tab_view_set_selected_page (self->tabs, page);
          g_signal_connect_object (ask_to_discard (self, document), "response::accept",
                                   G_CALLBACK (on_discard_accepted), self, G_CONNECT_SWAPPED);
        }
      else if (has_unsaved_source (page))
        g_signal_connect_object (ask_to_save (self, page), "response", G_CALLBACK (on_last_source_answered),
                                 page, G_CONNECT_SWAPPED);
      else
        continue;
      return G_SOURCE_REMOVE;
    }
  plb_window_stop_and_close (self);
  return G_SOURCE_REMOVE;
}

static void
on_flushed (GObject *document, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (PlbWindow) self = user_data;

  if (--self->n_flushes == 0)
    close_or_ask (self);
}

gboolean
plb_window_close_request (GtkWindow *window)
{
  PlbWindow *self = PLB_WINDOW (window);
  g_autoptr (GPtrArray) documents = dup_documents (self);

  if (self->question != NULL || self->n_flushes > 0)
    return GDK_EVENT_STOP;

  self->may_stop = FALSE;
  for (guint i = 0; i < documents->len; i++)
    if (plb_document_has_unsaved_edits (documents->pdata[i]))
      {
        self->n_flushes++;
        plb_document_flush (documents->pdata[i], on_flushed, g_object_ref (self));
      }
  if (self->n_flushes == 0)
    close_or_ask (self);
  return GDK_EVENT_STOP;
}
