#include "device/android/apk.h"

#include "device/android/resources.h"
#include "device/command.h"
#include "device/remote-files.h"

/* A lookup hops from one chunk's header to the next, and each block is a round trip. */
#define BLOCK_SIZE 8192
#define MAX_BLOCKS 4096
#define MAX_INFLATED_SIZE (32u << 20)

typedef struct
{
  PlbRemoteFiles *files;
  const char *path;
  GCancellable *cancellable;
  PlbZip zip;
  GHashTable *blocks; /* number -> GBytes */
  PlbZipEntry table;
  GError *error;
} Apk;

static gssize
fetch (Apk *self, guint64 offset, void *out, gsize size)
{
  return self->error != NULL ? -1
                             : plb_remote_files_read (self->files, self->path, offset, out, size,
                                                      &self->zip.size, self->cancellable, &self->error);
}

static GBytes *
get_block (Apk *self, gsize number)
{
  GBytes *block = g_hash_table_lookup (self->blocks, GSIZE_TO_POINTER (number));
  guint8 bytes[BLOCK_SIZE];
  gssize count;

  if (block == NULL && g_hash_table_size (self->blocks) < MAX_BLOCKS
      && (count = fetch (self, (guint64) number * BLOCK_SIZE, bytes, sizeof bytes)) >= 0)
    g_hash_table_insert (self->blocks, GSIZE_TO_POINTER (number), block = g_bytes_new (bytes, (gsize) count));
  return block;
}

static bool
read_apk (uint64_t offset, void *out, size_t size, void *user_data)
{
  for (gsize done = 0, count; done < size; done += count)
    {
      guint64 at = offset + done;
      gboolean is_bulk = size - done > BLOCK_SIZE;
      GBytes *block = is_bulk ? NULL : get_block (user_data, at / BLOCK_SIZE);

      count = MIN (size - done, is_bulk ? PLB_REMOTE_MAX_READ : BLOCK_SIZE - at % BLOCK_SIZE);
      if (is_bulk ? fetch (user_data, at, (char *) out + done, count) != (gssize) count
                  : block == NULL || !plb_read_bytes (at % BLOCK_SIZE, (char *) out + done, count, block))
        return false;
    }
  return true;
}

static GBytes *
load_entry (Apk *self, const PlbZipEntry *entry)
{
  if (MAX (entry->size, entry->full_size) > MAX_INFLATED_SIZE || entry->full_size == 0)
    return NULL;

  g_autofree guint8 *stored = g_malloc (entry->size);
  if (!read_apk (entry->offset, stored, entry->size, self))
    return NULL;
  if (entry->is_stored)
    return g_bytes_new_take (g_steal_pointer (&stored), entry->size);

  g_autoptr (GZlibDecompressor) zlib = g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_RAW);
  guint8 *full = g_malloc (entry->full_size);
  gsize n_read = 0, n_written = 0;
  g_converter_convert (G_CONVERTER (zlib), stored, entry->size, full, entry->full_size,
                       G_CONVERTER_INPUT_AT_END, &n_read, &n_written, NULL);
  return g_bytes_new_take (full, n_written);
}

/* The ZIP's directory can be megabytes, so it is read once for both. */
static PlbManifest *
open_apk (Apk *self)
{
  const char *const names[] = { "AndroidManifest.xml", "resources.arsc" };
  PlbZipEntry found[G_N_ELEMENTS (names)];

  self->zip = (PlbZip){ read_apk, self };
  self->blocks = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_bytes_unref);
  if (fetch (self, 0, NULL, 0) < 0)
    return NULL;
  plb_zip_find_names (&self->zip, names, G_N_ELEMENTS (names), found);
  self->table = found[1];

  g_autoptr (GBytes) bytes = load_entry (self, &found[0]);
  return bytes != NULL ? plb_manifest_parse (bytes) : NULL;
}

/* Returns: FALSE if the link failed, and not just this file */
static gboolean
close_apk (Apk *self, GError **error)
{
  g_hash_table_unref (self->blocks);
  if (g_error_matches (self->error, PLB_DEVICE_ERROR, PLB_DEVICE_ERROR_REFUSED))
    g_clear_error (&self->error);
  if (self->error == NULL)
    return TRUE;
  g_propagate_error (error, self->error);
  return FALSE;
}

static char *
dup_label (Apk *self, const PlbManifest *manifest)
{
  if (manifest->label_id == 0)
    return g_strdup (manifest->label);
  /* As it must be since Android 11. */
  if (self->table.is_stored)
    return plb_resources_find_string (read_apk, self, self->table.offset, self->table.size,
                                      manifest->label_id);

  g_autoptr (GBytes) table = load_entry (self, &self->table);
  return table != NULL ? plb_resources_find_string (plb_read_bytes, table, 0, g_bytes_get_size (table),
                                                    manifest->label_id)
                       : NULL;
}

/* Returns: (nullable): lines of "package:PATH=PACKAGE", with the base of an app that is split */
static GStrv
list_apks (PlbDevice *device, int user, GCancellable *cancellable, GError **error)
{
  g_autofree char *number = g_strdup_printf ("%d", user);
  g_autoptr (PlbOutput) output
      = plb_device_run (device, PLB_ARGV ("pm", "list", "packages", "-f", "--user", number),
                        PLB_COMMAND_TIMEOUT_S, cancellable, error);

  return output != NULL ? g_strsplit_set (output->out, "\r\n", -1) : NULL;
}

static char *
dup_path (GStrv lines, const char *package)
{
  for (; *lines != NULL; lines++)
    {
      const char *end = strrchr (*lines, '=');

      if (end != NULL && g_str_has_prefix (*lines, "package:") && g_str_equal (end + 1, package))
        return g_strndup (*lines + strlen ("package:"), end - *lines - strlen ("package:"));
    }
  return g_strdup ("");
}

GPtrArray *
plb_android_read_labels (PlbDevice *device, int user, const char *const *packages, GCancellable *cancellable,
                         GError **error)
{
  g_auto (GStrv) apks = list_apks (device, user, cancellable, error);
  g_autoptr (PlbRemoteFiles) files = apks != NULL ? plb_remote_files_open (device, cancellable, error) : NULL;
  g_autoptr (GPtrArray) labels = g_ptr_array_new_with_free_func (g_free);

  if (files == NULL)
    return NULL;
  for (; *packages != NULL; packages++)
    {
      g_autofree char *path = dup_path (apks, *packages);
      Apk apk = { files, path, cancellable };
      g_autoptr (PlbManifest) manifest = open_apk (&apk);
      g_autofree char *label = manifest != NULL ? dup_label (&apk, manifest) : NULL;
      gboolean has_text = label != NULL && *g_strstrip (g_strdelimit (label, "\r\n\t", ' ')) != '\0';

      g_ptr_array_add (labels, has_text ? g_steal_pointer (&label) : NULL);
      if (!close_apk (&apk, error))
        return NULL;
    }
  return g_steal_pointer (&labels);
}

GStrv
plb_android_read_activities (PlbDevice *device, int user, const char *package, GCancellable *cancellable)
{
  g_auto (GStrv) apks = list_apks (device, user, cancellable, NULL);
  g_autofree char *path = apks != NULL ? dup_path (apks, package) : g_strdup ("");
  g_autoptr (PlbRemoteFiles) files = *path != '\0' ? plb_remote_files_open (device, cancellable, NULL) : NULL;
  Apk apk = { files, path, cancellable };

  if (files == NULL)
    return g_new0 (char *, 1);

  g_autoptr (PlbManifest) manifest = open_apk (&apk);
  close_apk (&apk, NULL);
  return manifest != NULL ? g_steal_pointer (&manifest->activities) : g_new0 (char *, 1);
}
