/* The images that this user has downloaded, each under its build id. Any thread, and any number of processes,
 * may use it. All paths are (transfer full). */
#pragma once

#include "capture/images.h"

char *plb_image_cache_dup_folder (void);
/* Returns: where @image is or would be. One without a build id has a place for this capture alone. */
char *plb_image_cache_dup_path (PlbCapture *capture, const PlbImage *image);

/* Returns: (nullable): a free name in the cache, for a file that is yet to be written */
char *plb_image_cache_begin (GError **error);
/* Renames the file @partial to @path, and drops the least recently used images if the cache has grown large.
 */
gboolean plb_image_cache_keep (const char *partial, const char *path, GError **error);
/* Makes @path a link to @target. A failure only means that it must be looked for again. */
void plb_image_cache_link (const char *path, const char *target);
/* Marks @path as recently used. */
void plb_image_cache_touch (const char *path);

/* Both block. Returns: the size in bytes */
guint64 plb_image_cache_measure (void);
gboolean plb_image_cache_clear (GError **error);

/* Whether @text can be a build id. One from a capture may be anything. */
gboolean plb_is_build_id (const char *text);
