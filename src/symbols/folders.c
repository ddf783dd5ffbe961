#include "symbols/folders.h"

#include <sys/stat.h>

#include "symbols/archive.h"
#include "symbols/elf-file.h"

#define MAX_DEPTH 64

struct PlbFolders
{
  GPtrArray *candidates;
  /* To arrays of candidates. */
  GHashTable *by_build_id;
  GHashTable *by_name;
};

static const char *const debug_suffixes[] = { ".debug", ".dbg", ".sym", ".unstripped", NULL };
static const char *const archive_suffixes[] = { ".apk", ".aab", ".aar", ".zip", NULL };
/* A build folder is full of these. */
static const char *const useless_suffixes[] = { ".o", ".dwo", ".a", ".c", ".cc", ".cpp", ".h", ".d", NULL };

static const char *
find_suffix (const char *name, const char *const *suffixes)
{
  const char *dot = strrchr (name, '.');

  return dot != NULL && g_strv_contains (suffixes, dot) ? dot : NULL;
}

static char *
dup_stem (const char *path)
{
  const char *slash = strrchr (path, '/');
  const char *name = slash != NULL ? slash + 1 : path;
  const char *suffix
      = g_str_has_suffix (name, " (deleted)") ? strrchr (name, ' ') : find_suffix (name, debug_suffixes);

  return suffix != NULL ? g_strndup (name, (gsize) (suffix - name)) : g_strdup (name);
}

static void
candidate_free (gpointer data)
{
  PlbCandidate *candidate = data;

  g_free (candidate->path);
  g_free (candidate->archive);
  g_free (candidate->build_id);
  g_free (candidate);
}

static void
file_under (GHashTable *table, const char *key, PlbCandidate *candidate)
{
  GPtrArray *list = g_hash_table_lookup (table, key);

  if (list == NULL)
    g_hash_table_insert (table, g_strdup (key), list = g_ptr_array_new ());
  g_ptr_array_add (list, candidate);
}

static void
add_candidate (PlbFolders *self, const char *path, const char *archive, const char *build_id)
{
  PlbCandidate *candidate = g_new (PlbCandidate, 1);
  g_autofree char *stem = dup_stem (path);

  *candidate = (PlbCandidate){ g_strdup (path), g_strdup (archive), g_strdup (build_id) };
  g_ptr_array_add (self->candidates, candidate);
  file_under (self->by_name, stem, candidate);
  if (build_id != NULL && *build_id != '\0')
    file_under (self->by_build_id, build_id, candidate);
}

static void
add_file (PlbFolders *self, const char *path, gboolean is_named)
{
  g_autoptr (PlbElfFile) file = plb_elf_file_open (path);

  if (file != NULL)
    add_candidate (self, path, NULL, file->build_id);
  else if (is_named || find_suffix (path, archive_suffixes) != NULL)
    {
      g_auto (GStrv) libraries = plb_archive_list_libraries (path);

      for (GStrv library = libraries; *library != NULL; library++)
        add_candidate (self, *library, path, NULL);
    }
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

static void
add_folder (PlbFolders *self, const char *folder, guint depth, GCancellable *cancellable)
{
  g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);

  for (const char *name; entries != NULL && (name = g_dir_read_name (entries)) != NULL;)
    if (!g_str_equal (name, ".git") && find_suffix (name, useless_suffixes) == NULL)
      g_ptr_array_add (paths, g_build_filename (folder, name, NULL));
  g_clear_pointer (&entries, g_dir_close);
  g_ptr_array_sort (paths, compare_names);

  for (guint i = 0; i < paths->len && !g_cancellable_is_cancelled (cancellable); i++)
    {
      struct stat status;

      /* A link to a folder is not followed: in a device's root file system it leads out into this one. */
      if (lstat (paths->pdata[i], &status) != 0 || !S_ISDIR (status.st_mode))
        add_file (self, paths->pdata[i], FALSE);
      else if (depth < MAX_DEPTH)
        add_folder (self, paths->pdata[i], depth + 1, cancellable);
    }
}

PlbFolders *
plb_folders_new (const char *const *paths, GCancellable *cancellable)
{
  PlbFolders *self = g_new0 (PlbFolders, 1);

  self->candidates = g_ptr_array_new_with_free_func (candidate_free);
  self->by_build_id
      = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_ptr_array_unref);
  self->by_name = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_ptr_array_unref);
  for (; paths != NULL && *paths != NULL; paths++)
    {
      g_autofree char *current = g_get_current_dir ();
      g_autofree char *path = g_build_filename (g_path_is_absolute (*paths) ? "/" : current, *paths, NULL);

      if (g_file_test (path, G_FILE_TEST_IS_DIR))
        add_folder (self, path, 0, cancellable);
      else
        add_file (self, path, TRUE);
    }
  return self;
}

void
plb_folders_free (PlbFolders *self)
{
  g_hash_table_unref (self->by_build_id);
  g_hash_table_unref (self->by_name);
  g_ptr_array_unref (self->candidates);
  g_free (self);
}

GPtrArray *
plb_folders_find (PlbFolders *self, const char *build_id, const char *name)
{
  g_autofree char *stem = dup_stem (name);
  GPtrArray *same_id = g_hash_table_lookup (self->by_build_id, build_id);
  GPtrArray *same_name = g_hash_table_lookup (self->by_name, stem);
  GPtrArray *found = same_id != NULL ? g_ptr_array_copy (same_id, NULL, NULL) : g_ptr_array_new ();

  for (guint i = 0; same_name != NULL && i < same_name->len; i++)
    if (!g_ptr_array_find (found, same_name->pdata[i], NULL))
      g_ptr_array_add (found, same_name->pdata[i]);
  return found;
}
