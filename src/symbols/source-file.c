#include "symbols/source-file.h"

#include <errno.h>
#include <gio/gio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/files.h"
#include "symbols/elf-file.h"

/* SQLite in one file has 9 MB. */
#define MAX_SOURCE_BYTES (32 << 20)

static void
clear_remap (gpointer data)
{
  PlbRemap *remap = data;

  g_free (remap->from);
  g_free (remap->to);
}

GArray *
plb_remaps_new (void)
{
  GArray *remaps = g_array_new (FALSE, FALSE, sizeof (PlbRemap));

  g_array_set_clear_func (remaps, clear_remap);
  return remaps;
}

void
plb_remaps_add (GArray *remaps, const char *from, const char *to)
{
  PlbRemap remap = { g_strdup (from), g_strdup (to) };

  g_array_append_val (remaps, remap);
}

/* Works out "." and ".." by the text alone: the folders of the build need not be here. A relative path
 * begins with "./", so that "." can be remapped like any other folder. Returns: (transfer full) */
static char *
normalize (const char *path)
{
  g_auto (GStrv) parts = g_strsplit_set (path, "/\\", -1);
  GString *plain = g_string_new (path[0] == '/' ? "" : ".");
  guint depth = 0;

  for (GStrv part = parts; *part != NULL; part++)
    if (g_str_equal (*part, "..") && depth > 0)
      {
        g_string_truncate (plain, strrchr (plain->str, '/') - plain->str);
        depth--;
      }
    else if (**part != '\0' && !g_str_equal (*part, "."))
      {
        g_string_append (g_string_append_c (plain, '/'), *part);
        depth += !g_str_equal (*part, "..");
      }
  return g_string_free (plain, FALSE);
}

/* Takes @path. Returns: (transfer full) (nullable) */
static char *
keep_if_file (char *path)
{
  if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return path;
  g_free (path);
  return NULL;
}

/* Returns: (nullable): the longest end of @plain, from a slash on, that is a file under @folder */
static const char *
find_tail (const char *plain, const char *folder)
{
  for (const char *tail = strchr (plain, '/'); tail != NULL; tail = strchr (tail + 1, '/'))
    {
      g_autofree char *path = keep_if_file (g_build_filename (folder, tail, NULL));

      if (path != NULL)
        return tail;
    }
  return NULL;
}

static char *
apply (const PlbRemap *remap, const char *plain)
{
  g_autofree char *from = normalize (remap->from);
  const char *tail = NULL;

  if (remap->from[0] == '\0')
    tail = find_tail (plain, remap->to);
  else if (g_str_has_prefix (plain, from))
    tail = plain + strlen (from);
  if (tail == NULL || (tail[0] != '/' && tail[0] != '\0'))
    return NULL;
  return keep_if_file (g_build_filename (remap->to, tail, NULL));
}

char *
plb_source_find (const char *recorded, const GArray *remaps)
{
  g_autofree char *plain = normalize (recorded);
  char *path = NULL;

  for (guint i = 0; path == NULL && i < remaps->len; i++)
    path = apply (&g_array_index (remaps, PlbRemap, i), plain);
  if (path == NULL)
    path = keep_if_file (g_strdup (recorded));
  return path != NULL ? path : keep_if_file (g_steal_pointer (&plain));
}

gboolean
plb_source_guess_remap (const char *recorded, const char *chosen, GArray *remaps)
{
  g_autofree char *from = normalize (recorded);
  g_autofree char *to = g_canonicalize_filename (chosen, NULL);
  const char *tail = NULL;

  if (g_file_test (to, G_FILE_TEST_IS_DIR))
    {
      if ((tail = find_tail (from, to)) == NULL)
        return FALSE;
      from[tail - from] = '\0';
    }
  /* What both paths end with belongs to the tree that moved. */
  for (char *a, *b;
       (a = strrchr (from, '/')) != NULL && (b = strrchr (to, '/')) != NULL && g_str_equal (a, b);)
    *a = *b = '\0';
  plb_remaps_add (remaps, from[0] != '\0' ? from : "/", to[0] != '\0' ? to : "/");
  return TRUE;
}

/* Only "\n" may end a line, or the numbers would differ from the compiler's. */
static char *
dup_line (const char *text, gsize length)
{
  char *line
      = g_utf8_make_valid (text, (gssize) (length > 0 && text[length - 1] == '\r' ? length - 1 : length));

  for (char *at = line; *at != '\0';)
    {
      gunichar character = g_utf8_get_char (at);
      char *next = g_utf8_next_char (at);

      if (character != '\t' && (g_unichar_iscntrl (character) || character == 0x2028 || character == 0x2029))
        memset (at, ' ', next - at);
      at = next;
    }
  return line;
}

static GStrv
split_lines (const char *text, gsize size)
{
  GPtrArray *lines = g_ptr_array_new ();

  for (gsize start = 0; start < size;)
    {
      const char *newline = memchr (text + start, '\n', size - start);
      gsize length = newline != NULL ? (gsize) (newline - text) - start : size - start;

      g_ptr_array_add (lines, dup_line (text + start, length));
      start += length + 1;
    }
  g_ptr_array_add (lines, NULL);
  return (GStrv) g_ptr_array_free (lines, FALSE);
}

/* No more is read than the file says it has, so one in /proc gives nothing rather than a stream. */
GStrv
plb_source_read (const char *path, GError **error)
{
  int fd = plb_open_regular (path);
  struct stat status = { 0 };
  int number = fd < 0 || fstat (fd, &status) != 0 ? errno : status.st_size > MAX_SOURCE_BYTES ? EFBIG : 0;
  g_autofree char *text = number == 0 ? g_malloc (status.st_size + 1) : NULL;
  gssize size = text != NULL ? plb_read_at (fd, text, status.st_size, 0) : 0;

  if (size < 0)
    number = errno;
  if (fd >= 0)
    close (fd);
  if (number == 0)
    return split_lines (text, size);
  g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (number), g_strerror (number));
  return NULL;
}
