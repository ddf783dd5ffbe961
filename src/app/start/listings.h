/* What a PlbPicker can list. Each function is a PlbQuestion, and answers with PlbListItems in order. */
#pragma once

#include "app/start/ask.h"
#include "device/android/apps.h"

#define PLB_TYPE_LIST_ITEM (plb_list_item_get_type ())
G_DECLARE_FINAL_TYPE (PlbListItem, plb_list_item, PLB, LIST_ITEM, GObject)

/* Never changes once it is in an answer. */
struct _PlbListItem
{
  GObject parent_instance;

  char *key; /* the package, the pid or the file's name */
  char *title;
  char *subtitle;    /* nullable */
  char *badge;       /* nullable */
  const char *icon;  /* NULL for a radio button */
  gboolean is_extra; /* shown only on request */

  PlbApp *app;
  gboolean is_folder;
};

/* @recent: (nullable): packages to put first; debuggable ones follow them */
GPtrArray *plb_listing_of_apps (PlbDevice *device, const char *const *recent, GCancellable *cancellable,
                                GError **error);
GPtrArray *plb_listing_of_processes (PlbDevice *device, const char *const *unused, GCancellable *cancellable,
                                     GError **error);
/* @words: the folder's path */
GPtrArray *plb_listing_of_folder (PlbDevice *device, const char *const *words, GCancellable *cancellable,
                                  GError **error);
