#pragma once

#include "symbols/choice.h"
#include "symbols/debug-server.h"
#include "symbols/folders.h"
#include "symbols/problems.h"

struct PlbLocator
{
  PlbCapture *capture;
  PlbSearch search;
  PlbDownloadProgress progress; /* nullable */
  gpointer progress_data;
  PlbFolders *folders;    /* once needed */
  PlbDebugServer *server; /* nullable */
  GHashTable *answers;
  GStringChunk *texts;
  GPtrArray *temporaries; /* paths to remove at the end */
};

/* The search for one image. */
typedef struct
{
  PlbLocator *locator;
  const PlbImage *image;
  GCancellable *cancellable;
  PlbChoice choice;
  char *cached; /* its place in the cache */
  PlbSetbacks setbacks;
} PlbHunt;

/* Returns: (transfer none): a copy of @text, which is nullable, that lives as long as @self */
const char *plb_locator_keep_text (PlbLocator *self, const char *text);
/* Returns: (transfer none) (nullable): the name for a file that lasts as long as @self, unless it is kept */
const char *plb_locator_begin_temporary (PlbLocator *self, GError **error);

/* Returns: (transfer none) (nullable): a temporary copy of @image from the device */
const char *plb_hunt_fetch (PlbHunt *hunt, const PlbImage *image, GError **error);
/* A PlbProgressFunc, with a hunt as its data. */
void plb_hunt_report_download (double fraction, gpointer user_data);
void plb_hunt_find_elf (PlbHunt *hunt, PlbImageFiles *files);
void plb_hunt_clear (PlbHunt *hunt);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlbHunt, plb_hunt_clear)
