#include "config.h"

#include "app/capture/import.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "capture/edits.h"
#include "capture/files.h"
#include "exchange/front/import.h"

#define HASHED_SIZE (64u << 10)
#define UNFINISHED_PREFIX ".unfinished-"
#define ABANDONED_SECONDS (24 * 3600)

char *
plb_imports_dup_folder (void)
{
  return g_build_filename (g_get_user_data_dir (), "plumbline", "imports", NULL);
}

/* A file is known by its name, size, time and start, all of which survive a move. */
static char *
dup_folder (const char *path)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
  g_autofree guint8 *head = g_malloc (HASHED_SIZE);
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *root = plb_imports_dup_folder ();
  int fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status = { 0 };

  if (fd >= 0)
    {
      gssize size = plb_read_at (fd, head, HASHED_SIZE, 0);

      g_checksum_update (checksum, head, MAX (size, 0));
      fstat (fd, &status);
      close (fd);
    }

  const gint64 facts[] = { status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec };
  g_checksum_update (checksum, (const guchar *) facts, sizeof facts);
  g_checksum_update (checksum, (const guchar *) name, -1);
  return g_strdup_printf ("%s/%.16s", root, g_checksum_get_string (checksum));
}

/* The capture may have been renamed. What a crash left is removed. Returns: (transfer full) (nullable) */
static char *
find_earlier (const char *folder)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  char *found = NULL;

  for (const char *name; dir != NULL && (name = g_dir_read_name (dir)) != NULL;)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);
      GStatBuf status;

      if (found == NULL && g_str_has_suffix (name, PLB_CAPTURE_SUFFIX))
        found = g_steal_pointer (&path);
      else if (g_str_has_prefix (name, UNFINISHED_PREFIX) && g_lstat (path, &status) == 0
               && time (NULL) - status.st_mtime > ABANDONED_SECONDS)
        g_unlink (path);
    }
  return found;
}

static gboolean
fail_to_keep (const char *folder, GError **error)
{
  int code = errno;
  g_autofree char *name = g_filename_display_name (folder);

  g_set_error (error, G_IO_ERROR, g_io_error_from_errno (code),
               _ ("Imports are kept in %s, which cannot be written: %s. Use “plumbline-cli import” to choose "
                  "another place."),
               name, g_strerror (code));
  return FALSE;
}

static char *
import_into (const char *folder, const char *path, const PlbImportOptions *options, GCancellable *cancellable,
             GError **error)
{
  g_autofree char *name = plb_import_suggest_name (path);
  g_autofree char *capture_path = g_build_filename (folder, name, NULL);
  g_autofree char *unfinished = g_strdup_printf ("%s/" UNFINISHED_PREFIX "%08x", folder, g_random_int ());
  char *result = NULL;

  if ((g_mkdir_with_parents (folder, 0700) == 0 || fail_to_keep (folder, error))
      && plb_import_file (path, unfinished, options, cancellable, error))
    {
      /* Another tab may have imported the same file meanwhile, and saved edits in it. */
      result = find_earlier (folder);
      if (result == NULL && (g_rename (unfinished, capture_path) == 0 || fail_to_keep (folder, error)))
        return g_steal_pointer (&capture_path);
    }
  g_unlink (unfinished);
  g_rmdir (folder);
  return result;
}

char *
plb_imports_resolve (const char *path, gboolean *out_is_new, PlbProgressFunc progress, gpointer user_data,
                     GCancellable *cancellable, GError **error)
{
  gboolean is_foreign = FALSE;
  g_autofree char *file = plb_import_locate (path, &is_foreign, cancellable, error);

  *out_is_new = FALSE;
  if (file == NULL || !is_foreign)
    return g_steal_pointer (&file);

  g_autofree char *folder = dup_folder (file);
  char *earlier = find_earlier (folder);

  if (earlier != NULL)
    return earlier;
  *out_is_new = TRUE;
  return import_into (folder, file, &(PlbImportOptions){ .progress = progress, user_data }, cancellable,
                      error);
}

static gboolean
has_text (PlbCapture *capture, const char *key)
{
  const char *note = plb_capture_get_note (capture, key);

  return note != NULL && *note != '\0';
}

static gboolean
is_edited (const char *path)
{
  g_autoptr (PlbCapture) capture = plb_capture_open (path, PLB_OPEN_QUICK, NULL, NULL, NULL, NULL);

  /* There is no telling. */
  if (capture == NULL)
    return TRUE;

  g_autoptr (GArray) bookmarks = plb_capture_dup_bookmarks (capture);

  for (guint i = 0; i < bookmarks->len; i++)
    if (g_array_index (bookmarks, PlbBookmark, i).id != 0)
      return TRUE;
  return has_text (capture, PLB_NOTE_LAYOUT) || has_text (capture, PLB_NOTE_DERIVED);
}

static void
free_kept (gpointer data)
{
  g_object_unref (((PlbKeptImport *) data)->file);
  g_free (data);
}

static int
compare_sizes (gconstpointer a, gconstpointer b)
{
  guint64 first = (*(PlbKeptImport *const *) a)->size;
  guint64 second = (*(PlbKeptImport *const *) b)->size;

  return (first < second) - (first > second);
}

GPtrArray *
plb_imports_list (void)
{
  g_autofree char *root = plb_imports_dup_folder ();
  g_autoptr (GDir) dir = g_dir_open (root, 0, NULL);
  GPtrArray *imports = g_ptr_array_new_with_free_func (free_kept);

  for (const char *name; dir != NULL && (name = g_dir_read_name (dir)) != NULL;)
    {
      g_autofree char *folder = g_build_filename (root, name, NULL);
      g_autofree char *path = find_earlier (folder);
      GStatBuf status;

      if (path != NULL && g_stat (path, &status) == 0)
        {
          PlbKeptImport kept = { g_file_new_for_path (path), (guint64) status.st_size, is_edited (path) };

          g_ptr_array_add (imports, g_memdup2 (&kept, sizeof kept));
        }
    }
  g_ptr_array_sort (imports, compare_sizes);
  return imports;
}

gboolean
plb_imports_delete (GFile *file, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (g_file_peek_path (file));

  if (!g_file_delete (file, NULL, error))
    return FALSE;
  g_rmdir (folder);
  return TRUE;
}
