/* Finds the files of a capture's images on this computer, and fetches those that are not here. It remembers
 * its answers. One thread at a time. */
#pragma once

#include "capture/images.h"
#include "capture/reader.h"

/* Copies @image from its device into the new file @destination: for the kernel its kallsyms, and for
 * generated code its perf map. Blocks. An error's message gives the cause and the fix. */
typedef gboolean (*PlbFetchFunc) (const PlbImage *image, const char *destination, PlbProgressFunc progress,
                                  gpointer progress_data, gpointer user_data, GCancellable *cancellable,
                                  GError **error);

/* Where to look, besides the cache and this computer's own files. */
typedef struct
{
  const char *const *paths; /* nullable: folders to search, images, debug files and APKs */
  gboolean use_debuginfod;  /* if DEBUGINFOD_URLS names a server */
  PlbFetchFunc fetch;       /* nullable */
  gpointer user_data;
} PlbSearch;

typedef struct
{
  const char *code;      /* nullable: an ELF file with the machine code, at the offsets that frames give */
  const char *debug;     /* nullable: the file with the fullest symbols; it may be the same */
  PlbWarning problem;    /* why a file is missing or was refused; its code is "" for none */
  const char *alt;       /* nullable: the DWARF that dwz moved out of @debug */
  const char *list;      /* nullable: the names of the kernel or of generated code, as text */
  const char *origin;    /* of the names, for people; "" if there are none */
  gboolean is_guess;     /* the image has no build id, and only the file's name says that this is it */
  gboolean is_replaced;  /* the problem is only that the image's own path now has another build */
  gboolean may_download; /* so that the problem has the device's answer */
} PlbImageFiles;

typedef void (*PlbDownloadProgress) (const PlbImage *image, double fraction, gpointer user_data);

typedef struct PlbLocator PlbLocator;

/* Copies @search, and keeps @capture alive. */
PlbLocator *plb_locator_new (PlbCapture *capture, const PlbSearch *search);
void plb_locator_free (PlbLocator *self);
/* From now on, @progress hears of each download, from a fraction of 0 on. */
void plb_locator_watch (PlbLocator *self, PlbDownloadProgress progress, gpointer user_data);

/* Blocks. @image may also be from the same file opened again. Once cancelled, it answers with what it has
 * found so far. Returns: (transfer none): valid for as long as @self lives */
const PlbImageFiles *plb_locator_find (PlbLocator *self, const PlbImage *image, GCancellable *cancellable);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbLocator, plb_locator_free)
