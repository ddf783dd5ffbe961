/* An APK's compiled manifest and resource table. Both are untrusted. Nothing here touches a device. */
#pragma once

#include <glib.h>

#include "format/zip.h"

typedef struct
{
  char *label;      /* nullable: where it is written out, and not a resource */
  guint32 label_id; /* 0 without one */
  GStrv activities; /* aliases too; each as "PACKAGE/CLASS", shortened as Android's tools do */
} PlbManifest;

/* Returns: (transfer full) (nullable) */
PlbManifest *plb_manifest_parse (GBytes *bytes);
void plb_manifest_free (PlbManifest *self);

/* Reads only the chunks' headers and the entries that lead to the string, from the @size bytes at @offset.
 * Returns: (transfer full) (nullable): its text for no particular language, or else for the first */
char *plb_resources_find_string (PlbReadFunc read, void *user_data, guint64 offset, guint64 size, guint32 id);
/* A PlbReadFunc whose @user_data is a GBytes. */
bool plb_read_bytes (uint64_t offset, void *out, size_t size, void *user_data);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlbManifest, plb_manifest_free)
