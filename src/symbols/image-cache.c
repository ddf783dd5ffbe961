#include "config.h"

#include "symbols/image-cache.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_SIZE (G_GUINT64_CONSTANT (4) << 30)
/* What was used since then stays, whatever its size: a capture may be being read with it. */
#define RECENT_S (24 * 3600)
#define PARTIAL_PREFIX "partial-"
#define MAX_BUILD_ID_LENGTH 128

typedef struct
{
  char *path;
  guint64 size;
  gint64 used_s;
  gboolean is_partial;
} Entry;

gboolean
plb_is_build_id (const char *text)
{
  gsize length = strlen (text);

  return length >= 4 && length <= MAX_BUILD_ID_LENGTH && length % 2 == 0
         && strspn (text, "0123456789abcdef") == length;
}

char *
plb_image_cache_dup_folder (void)
{
  return g_build_filename (g_get_user_cache_dir (), "plumbline", "images", NULL);
}

char *
plb_image_cache_dup_path (PlbCapture *capture, const PlbImage *image)
{
  g_autofree char *folder = plb_image_cache_dup_folder ();

  if (plb_is_build_id (image->build_id))
    return g_build_filename (folder, image->build_id, NULL);

  const char *date = plb_capture_get_note (capture, PLB_NOTE_DATE);
  const char *device = plb_capture_get_note (capture, PLB_NOTE_DEVICE_ID);
  g_autofree char *identity
      = g_strjoin ("\n", date != NULL ? date : "", device != NULL ? device : "", image->path, NULL);
  g_autofree char *sum = g_compute_checksum_for_string (G_CHECKSUM_SHA256, identity, -1);

  return g_strdup_printf ("%s/no-id-%.32s", folder, sum);
}

static gboolean
fail (GError **error)
{
  int number = errno;
  g_autofree char *folder = plb_image_cache_dup_folder ();

  g_set_error (error, G_FILE_ERROR, g_file_error_from_errno (number),
               _ ("The image cache %s cannot be changed: %s. Make it writable, or set XDG_CACHE_HOME."),
               folder, g_strerror (number));
  return FALSE;
}

char *
plb_image_cache_begin (GError **error)
{
  g_autofree char *folder = plb_image_cache_dup_folder ();
  g_autofree char *unique = g_uuid_string_random ();

  if (g_mkdir_with_parents (folder, 0700) == 0 && access (folder, W_OK) == 0)
    return g_strconcat (folder, "/" PARTIAL_PREFIX, unique, NULL);
  fail (error);
  return NULL;
}

static void
clear_entry (gpointer entry)
{
  g_free (((Entry *) entry)->path);
}

static int
compare_entries (gconstpointer a, gconstpointer b)
{
  return PLB_COMPARE (((const Entry *) b)->used_s, ((const Entry *) a)->used_s);
}

/* Returns: (element-type Entry): the most recently used first */
static GArray *
list_entries (void)
{
  g_autofree char *folder = plb_image_cache_dup_folder ();
  g_autoptr (GDir) names = g_dir_open (folder, 0, NULL);
  GArray *entries = g_array_new (FALSE, FALSE, sizeof (Entry));

  g_array_set_clear_func (entries, clear_entry);
  for (const char *name; names != NULL && (name = g_dir_read_name (names)) != NULL;)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);
      struct stat status;

      if (lstat (path, &status) != 0 || S_ISDIR (status.st_mode))
        continue;

      Entry entry = { g_steal_pointer (&path), (guint64) status.st_size, status.st_mtime,
                      g_str_has_prefix (name, PARTIAL_PREFIX) };
      g_array_append_val (entries, entry);
    }
  g_array_sort (entries, compare_entries);
  return entries;
}

static void
trim (void)
{
  g_autoptr (GArray) entries = list_entries ();
  gint64 recent_s = g_get_real_time () / G_USEC_PER_SEC - RECENT_S;
  guint64 size = 0;

  for (guint i = 0; i < entries->len; i++)
    {
      const Entry *entry = &g_array_index (entries, Entry, i);

      size += entry->size;
      if (entry->used_s < recent_s && (size > MAX_SIZE || entry->is_partial))
        unlink (entry->path);
    }
}

gboolean
plb_image_cache_keep (const char *partial, const char *path, GError **error)
{
  if (rename (partial, path) != 0)
    return fail (error);
  plb_image_cache_touch (path);
  trim ();
  return TRUE;
}

void
plb_image_cache_link (const char *path, const char *target)
{
  g_autofree char *partial = plb_image_cache_begin (NULL);

  if (partial != NULL && symlink (target, partial) == 0 && rename (partial, path) != 0)
    unlink (partial);
}

void
plb_image_cache_touch (const char *path)
{
  utimensat (AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW);
}

guint64
plb_image_cache_measure (void)
{
  g_autoptr (GArray) entries = list_entries ();
  guint64 size = 0;

  for (guint i = 0; i < entries->len; i++)
    size += g_array_index (entries, Entry, i).size;
  return size;
}

gboolean
plb_image_cache_clear (GError **error)
{
  g_autoptr (GArray) entries = list_entries ();

  for (guint i = 0; i < entries->len; i++)
    if (unlink (g_array_index (entries, Entry, i).path) != 0 && errno != ENOENT)
      return fail (error);
  return TRUE;
}
