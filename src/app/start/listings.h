/* What a PlbPicker can list. Each function is a PlbQuestion, and answers with PlbListItems in order. */
#pragma once

#include "app/start/ask.h"
#include "device/android/apps.h"

#define PLB_TYPE_LIST_ITEM (plb_list_item_get_type ())
G_DECLARE_FINAL_TYPE (PlbListItem, plb_list_item, PLB, LIST_ITEM, GObject)

/* Once it is in an answer, only plb_list_item_retitle() changes it. Signal: "changed". */
struct _PlbListItem
{
  GObject parent_instance;

  char *key; /* the package, the pid or the file's name */
  char *title;
  char *subtitle;        /* nullable */
  char *badge;           /* nullable */
  const char *icon;      /* NULL for a radio button */
  gboolean is_extra;     /* shown only on request */
  gboolean awaits_title; /* a better one may be had */

  PlbApp *app;
  gboolean is_folder;
};

/* The old title moves to the subtitle. */
void plb_list_item_retitle (PlbListItem *self, const char *title);

/* @words: the user, or -1; then packages to put first, which those that can be sampled follow */
GPtrArray *plb_listing_of_apps (PlbDevice *device, const char *const *words, GCancellable *cancellable,
                                GError **error);
/* Answers instead with a label or NULL for each package. @words: the apps' user, then those packages */
GPtrArray *plb_listing_of_labels (PlbDevice *device, const char *const *words, GCancellable *cancellable,
                                  GError **error);
GPtrArray *plb_listing_of_processes (PlbDevice *device, const char *const *unused, GCancellable *cancellable,
                                     GError **error);
/* @words: the folder's path */
GPtrArray *plb_listing_of_folder (PlbDevice *device, const char *const *words, GCancellable *cancellable,
                                  GError **error);
