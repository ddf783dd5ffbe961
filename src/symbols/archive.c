#include "symbols/archive.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/files.h"
#include "format/records.h"
#include "format/zip.h"
#include "symbols/elf-file.h"

#define PIECE_SIZE 65536

typedef struct
{
  const char *archive;
  GStrvBuilder *libraries;
} Listing;

static gboolean
open_zip (const char *path, int *out_fd, PlbZip *out_zip)
{
  struct stat status = { 0 };

  *out_fd = plb_open_regular (path);
  if (*out_fd >= 0)
    fstat (*out_fd, &status);
  *out_zip = (PlbZip){ plb_read_fd, out_fd, (guint64) status.st_size };
  return *out_fd >= 0;
}

static bool
list_entry (const PlbZipEntry *entry, void *user_data)
{
  Listing *listing = user_data;

  if (g_str_has_suffix (entry->name, ".so") || strstr (entry->name, ".so.") != NULL)
    {
      g_autofree char *name = g_strconcat (listing->archive, PLB_IMAGE_ARCHIVE_SEPARATOR, entry->name, NULL);

      g_strv_builder_add (listing->libraries, name);
    }
  return false;
}

GStrv
plb_archive_list_libraries (const char *archive)
{
  g_autoptr (GStrvBuilder) libraries = g_strv_builder_new ();
  PlbZip zip;
  int fd;

  if (open_zip (archive, &fd, &zip))
    {
      plb_zip_foreach (&zip, "", list_entry, &(Listing){ archive, libraries });
      close (fd);
    }
  return g_strv_builder_end (libraries);
}

static gboolean
copy_entry (int from, const PlbZipEntry *entry, int to, GCancellable *cancellable)
{
  g_autoptr (GZlibDecompressor) inflater = g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_RAW);
  g_autofree guint8 *input = g_malloc (PIECE_SIZE);
  g_autofree guint8 *output = g_malloc (PIECE_SIZE);

  for (guint64 n_read = 0, n_written = 0; n_written < entry->full_size;)
    {
      gssize count
          = plb_read_at (from, input, MIN (PIECE_SIZE, entry->size - n_read), entry->offset + n_read);
      gsize taken = (gsize) count;
      gsize made = (gsize) count;

      if (count < 0 || g_cancellable_is_cancelled (cancellable)
          || (!entry->is_stored
              && g_converter_convert (G_CONVERTER (inflater), input, (gsize) count, output, PIECE_SIZE,
                                      G_CONVERTER_NO_FLAGS, &taken, &made, NULL)
                     == G_CONVERTER_ERROR)
          || taken + made == 0 || !plb_write_at (to, entry->is_stored ? input : output, made, n_written))
        return FALSE;
      n_read += taken;
      n_written += made;
    }
  return TRUE;
}

gboolean
plb_archive_extract (const char *archive, const char *library, const char *destination,
                     GCancellable *cancellable)
{
  PlbZipEntry entry;
  PlbZip zip;
  int from;

  if (!open_zip (archive, &from, &zip))
    return FALSE;

  int to = plb_zip_find_name (&zip, library + strlen (archive) + strlen (PLB_IMAGE_ARCHIVE_SEPARATOR), &entry)
               ? open (destination, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)
               : -1;
  gboolean is_copied = to >= 0 && copy_entry (from, &entry, to, cancellable);

  close (from);
  return to >= 0 && close (to) == 0 && is_copied;
}
