/* An index of the ELF files in the places that a user gave, those inside APKs too. One thread at a time. */
#pragma once

#include <gio/gio.h>

typedef struct
{
  char *path;     /* for people; as "app.apk!/lib/x86_64/libgame.so" inside an archive */
  char *archive;  /* nullable */
  char *build_id; /* NULL inside an archive, where it takes extracting to know */
} PlbCandidate;

typedef struct PlbFolders PlbFolders;

/* Blocks. @paths: folders, which are searched to any depth, and files */
PlbFolders *plb_folders_new (const char *const *paths, GCancellable *cancellable);
void plb_folders_free (PlbFolders *self);

/* Returns: (transfer container) (element-type PlbCandidate): the files with @build_id, and those called
 * @name, with or without a suffix such as ".debug" */
GPtrArray *plb_folders_find (PlbFolders *self, const char *build_id, const char *name);
