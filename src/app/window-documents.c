/* Giving each capture one tab, and announcing what becomes of it. */
#include "config.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "analysis/tracks.h"
#include "app/library/file-actions.h"
#include "app/widgets.h"
#include "app/window-private.h"

/* Whether both are one file, through whatever links. */
static gboolean
is_same_file (GFile *a, GFile *b)
{
  GStatBuf first;
  GStatBuf second;

  return g_file_peek_path (a) != NULL && g_file_peek_path (b) != NULL
         && g_stat (g_file_peek_path (a), &first) == 0 && g_stat (g_file_peek_path (b), &second) == 0
         && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static AdwTabPage *
find_page (PlbWindow *self, GFile *file, gboolean follow_links, PlbDocument *except)
{
  for (int i = adw_tab_view_get_n_pages (self->tabs); i-- > 0;)
    {
      AdwTabPage *page = adw_tab_view_get_nth_page (self->tabs, i);
      PlbDocument *document = plb_page_get_document (page);

      /* A set-up that failed has made no file. */
      if (document != NULL && document != except
          && plb_document_get_state (document) != PLB_DOCUMENT_SETUP_FAILED
          && (g_file_equal (plb_document_get_file (document), file)
              || (follow_links && is_same_file (plb_document_get_file (document), file))))
        return page;
    }
  return NULL;
}

static void
on_reveal_clicked (PlbWindow *self, AdwToast *toast)
{
  PlbDocument *document = g_object_get_data (G_OBJECT (toast), "plb-document");

  plb_file_reveal (GTK_WIDGET (self->tabs), plb_document_get_file (document));
}

static void
forget_toast (GObject *tabs, AdwToast *toast)
{
  g_signal_handlers_disconnect_by_data (tabs, toast);
}

/* It goes when the tab does, so that it never covers Start's action bar. Returns: (transfer none) */
static AdwToast *
toast_for_tab (PlbWindow *self, const char *text)
{
  AdwToast *toast = plb_show_toast (self->tabs, text);

  g_signal_connect_object (self->tabs, "notify::selected-page", G_CALLBACK (adw_toast_dismiss), toast,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (toast, "dismissed", G_CALLBACK (forget_toast), self->tabs, G_CONNECT_SWAPPED);
  return toast;
}

static void
toast_saved (PlbWindow *self, PlbDocument *document, const char *text)
{
  AdwToast *toast = toast_for_tab (self, text);

  adw_toast_set_button_label (toast, _ ("Show in Files"));
  g_object_set_data_full (G_OBJECT (toast), "plb-document", g_object_ref (document), g_object_unref);
  g_signal_connect_object (toast, "button-clicked", G_CALLBACK (on_reveal_clicked), self, G_CONNECT_SWAPPED);
}

static void
toast_imported (PlbWindow *self)
{
  AdwToast *toast = toast_for_tab (self, _ ("Imported, and kept under Captures"));

  adw_toast_set_button_label (toast, _ ("Save a Copy…"));
  adw_toast_set_action_name (toast, "win.save-copy");
}

/* A trace or a folder may turn out to lead to a capture that is open already. Returns: whether it did */
static gboolean
yield_to_twin (PlbWindow *self, PlbDocument *document)
{
  AdwTabPage *twin = find_page (self, plb_document_get_file (document), TRUE, document);

  if (twin == NULL || plb_document_get_recorder (document) != NULL
      || plb_document_is_stale (plb_page_get_document (twin)))
    return FALSE;

  AdwTabPage *own = find_page (self, plb_document_get_file (document), TRUE, plb_page_get_document (twin));
  if (own == adw_tab_view_get_selected_page (self->tabs))
    adw_tab_view_set_selected_page (self->tabs, twin);
  if (own != NULL)
    adw_tab_view_close_page (self->tabs, own);
  return TRUE;
}

static void
on_document_settled (PlbWindow *self, PlbDocument *document)
{
  gboolean live = plb_document_is_live (document);

  plb_library_add (plb_sidebar_get_library (self->sidebar), plb_document_get_file (document), live);
  if (document == plb_window_get_document (self)
      && !plb_capture_is_timeless (plb_document_get_capture (document))
      && !g_settings_get_boolean (self->settings, "zoom-hint-shown"))
    {
      toast_for_tab (self, _ ("Ctrl+scroll to zoom, drag to select"));
      g_settings_set_boolean (self->settings, "zoom-hint-shown", TRUE);
    }
  /* It settles again whenever its file is read again. */
  if (live || g_object_get_data (G_OBJECT (document), "plb-announced") != NULL)
    return;
  g_object_set_data (G_OBJECT (document), "plb-announced", document);
  if (yield_to_twin (self, document))
    return;
  if (plb_document_get_recorder (document) != NULL && plb_document_get_error (document) == NULL)
    toast_saved (self, document, _ ("Capture saved"));
  else if (plb_document_was_imported (document) && document == plb_window_get_document (self))
    toast_imported (self);
}

static void
add_tab (PlbWindow *self, PlbDocument *document)
{
  AdwTabPage *page = plb_capture_tab_append (self->tabs, document);

  g_signal_connect_object (document, "changed", G_CALLBACK (plb_window_follow_selected_tab), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (document, "settled", G_CALLBACK (on_document_settled), self, G_CONNECT_SWAPPED);
  adw_tab_view_set_selected_page (self->tabs, page);
}

/* Returns: (nullable): the tab whose recording would end when @config's app is force-stopped for its launch
 */
static AdwTabPage *
find_rival (PlbWindow *self, const PlbConfig *config)
{
  for (int i = 0; config->target == PLB_TARGET_PACKAGE && i < adw_tab_view_get_n_pages (self->tabs); i++)
    {
      AdwTabPage *page = adw_tab_view_get_nth_page (self->tabs, i);
      const PlbConfig *other
          = plb_page_is_recording (page)
                ? plb_recorder_get_config (plb_document_get_recorder (plb_page_get_document (page)))
                : NULL;

      if (other != NULL && g_strcmp0 (other->package, config->package) == 0
          && g_strcmp0 (other->device, config->device) == 0)
        return page;
    }
  return NULL;
}

void
plb_window_record (PlbWindow *self, PlbDevice *device, const PlbConfig *config, const char *path)
{
  AdwTabPage *rival = find_rival (self, config);

  if (rival != NULL)
    {
      adw_tab_view_set_selected_page (self->tabs, rival);
      toast_for_tab (self, _ ("That application is being recorded here. Stop this capture first."));
      return;
    }

  g_autoptr (PlbDocument) document = plb_document_record (device, config, path);

  add_tab (self, document);
}

void
plb_window_open (PlbWindow *self, GFile *file)
{
  AdwTabPage *page = find_page (self, file, TRUE, NULL);
  g_autoptr (PlbDocument) document = NULL;

  if (plb_window_open_kernels (self, file))
    return;
  if (page != NULL && plb_document_is_stale (plb_page_get_document (page)))
    adw_tab_view_close_page (self->tabs, page);
  else if (page != NULL)
    {
      plb_document_retry (plb_page_get_document (page));
      adw_tab_view_set_selected_page (self->tabs, page);
      plb_window_place_sidebar (self);
      return;
    }
  document = plb_document_open (file);
  add_tab (self, document);
}

void
plb_window_on_file_moved (PlbWindow *self, GFile *from, GFile *to)
{
  AdwTabPage *page = find_page (self, from, FALSE, NULL);

  if (page != NULL && to != NULL)
    plb_document_set_file (plb_page_get_document (page), to);
  else if (page != NULL)
    {
      plb_document_discard_edits (plb_page_get_document (page));
      adw_tab_view_close_page (self->tabs, page);
    }
}

gboolean
plb_window_has_open (PlbWindow *self, GFile *file)
{
  return find_page (self, file, TRUE, NULL) != NULL;
}

PlbLibrary *
plb_window_get_library (PlbWindow *self)
{
  return plb_sidebar_get_library (self->sidebar);
}
