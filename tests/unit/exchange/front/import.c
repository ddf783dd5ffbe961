#include <glib/gstdio.h>
#include <lzma.h>

#include "exchange/front/import.h"

#define CSV "time,fps\n0,60\n1,30\n2,45\n"

typedef struct
{
  char *folder;
  char *source;
  char *capture;
} Fixture;

static void
set_up (Fixture *self, gconstpointer unused)
{
  self->folder = g_dir_make_tmp ("plumbline-test-XXXXXX", NULL);
  self->source = g_build_filename (self->folder, "source", NULL);
  self->capture = g_build_filename (self->folder, "capture.plumb", NULL);
}

/* Nothing else may be left in the folder. */
static void
tear_down (Fixture *self, gconstpointer unused)
{
  g_unlink (self->source);
  g_assert_cmpint (g_rmdir (self->folder), ==, 0);
  g_free (self->folder);
  g_free (self->source);
  g_free (self->capture);
}

/* Returns: whether it was imported. The capture is removed. */
static gboolean
import_bytes (Fixture *self, gconstpointer data, gsize size, GError **error)
{
  /* GLib does not shorten a file that it writes in place. */
  g_unlink (self->source);
  g_file_set_contents_full (self->source, data, (gssize) size, G_FILE_SET_CONTENTS_NONE, 0600, NULL);

  gboolean ok = plb_import_file (self->source, self->capture, &(PlbImportOptions){ 0 }, NULL, error);
  g_assert_cmpint (g_unlink (self->capture) == 0, ==, ok);
  return ok;
}

static void
put_number (GByteArray *out, guint64 value, guint size)
{
  value = GUINT64_TO_LE (value);
  g_byte_array_append (out, (const guint8 *) &value, size);
}

/* What the two headers of an entry have in common. */
static void
put_entry (GByteArray *out)
{
  put_number (out, 10, 2);
  put_number (out, 0, 8);
  put_number (out, lzma_crc32 ((const guint8 *) CSV, strlen (CSV), 0), 4);
  put_number (out, strlen (CSV), 4);
  put_number (out, strlen (CSV), 4);
  put_number (out, strlen ("a.csv"), 4);
}

static GByteArray *
make_zip (void)
{
  GByteArray *zip = g_byte_array_new ();

  put_entry (g_byte_array_append (zip, (const guint8 *) "PK\3\4", 4));

  guint directory = g_byte_array_append (zip, (const guint8 *) "a.csv" CSV, strlen ("a.csv" CSV))->len;
  put_entry (g_byte_array_append (zip, (const guint8 *) "PK\1\2\0\0", 6));
  put_number (zip, 0, 6);
  put_number (zip, 0, 8);

  guint end = g_byte_array_append (zip, (const guint8 *) "a.csv", 5)->len;
  g_byte_array_append (zip, (const guint8 *) "PK\5\6\0\0\0\0\1\0\1\0", 12);
  put_number (zip, end - directory, 4);
  put_number (zip, directory, 6);
  return zip;
}

static GByteArray *
make_tar (void)
{
  char *tar = g_malloc0 (1024);

  g_strlcpy (tar, "a.csv", 100);
  g_snprintf (tar + 124, 12, "%011o", (guint) strlen (CSV));
  g_strlcpy (tar + 257, "ustar", 6);
  g_strlcpy (tar + 512, CSV, 512);
  return g_byte_array_new_take ((guint8 *) tar, 1024);
}

static void
test_damaged_archives_give_a_capture_or_an_error (Fixture *self, gconstpointer unused)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (3);

  for (guint round = 0; round < 400; round++)
    {
      g_autoptr (GByteArray) bytes = round % 2 == 0 ? make_zip () : make_tar ();
      g_autoptr (GError) error = NULL;

      for (guint n = round < 2 ? 0 : round % 5 + 1; n > 0; n--)
        {
          guint at = (guint) g_rand_int_range (rand, 4, MIN ((int) bytes->len - 4, 160));

          memset (bytes->data + at, g_rand_boolean (rand) ? 0xff : g_rand_int_range (rand, 0, 10), n % 4 + 1);
        }
      if (round % 3 == 2)
        g_byte_array_set_size (bytes, (guint) g_rand_int_range (rand, 4, (int) bytes->len));
      g_assert_true (import_bytes (self, bytes->data, bytes->len, &error) || (round >= 2 && error != NULL));
    }
}

static void
test_other_files_are_refused_by_name (Fixture *self, gconstpointer unused)
{
  static const char *const cases[][2] = {
    { "", "empty" },
    { "\177ELF\2\1\1", "ELF" },
    { "\027\010Dtracing7", "trace-cmd report" },
    { "BZh91AY&SY....", "bzip2" },
    { "SQLite format 3", "SQLite" },
    { "\037\213\010", "cut off" },
    { "PK\5\6", "empty or damaged" },
    { "\n\4\010\1\020\2\062\1a", "pprof" },
    { "H\5\n\4\010\1\020\2", "pprof" },
    { "app 7/7 [003] 2.155353: 1001 cpu-clock: \n\t    7f81ee50c5d7 ioctl (/lib/libc.so)\n", "perf script" },
    { "Dear diary\n", "nor a known trace" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_false (import_bytes (self, cases[i][0], strlen (cases[i][0]), &error));
      if (strstr (error->message, cases[i][1]) == NULL)
        g_assert_cmpstr (error->message, ==, cases[i][1]);
    }
}

static void
cancel_midway (double fraction, gpointer cancellable)
{
  if (fraction > 0.3)
    g_cancellable_cancel (cancellable);
}

static void
test_cancelling_leaves_no_file (Fixture *self, gconstpointer unused)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GString) text = g_string_new ("time,fps\n");
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < 60000; i++)
    g_string_append_printf (text, "%u,1000000\n", i);
  g_file_set_contents_full (self->source, text->str, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
  g_assert_false (plb_import_file (self->source, self->capture,
                                   &(PlbImportOptions){ .progress = cancel_midway, cancellable }, cancellable,
                                   &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void
test_names_lose_their_suffixes (void)
{
  static const char *const cases[][2] = {
    { "a/trace.pftrace.gz", "trace.plumb" }, { "perf.data", "perf.plumb" },
    { "run.perf.data", "run.plumb" },        { "run.plumb.tar.xz", "run.plumb" },
    { "/a/folder/", "folder.plumb" },        { "v1.2", "v1.2.plumb" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *name = plb_import_suggest_name (cases[i][0]);

      g_assert_cmpstr (name, ==, cases[i][1]);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add ("/import/damaged-archives-give-a-capture-or-an-error", Fixture, NULL, set_up,
              test_damaged_archives_give_a_capture_or_an_error, tear_down);
  g_test_add ("/import/other-files-are-refused-by-name", Fixture, NULL, set_up,
              test_other_files_are_refused_by_name, tear_down);
  g_test_add ("/import/cancelling-leaves-no-file", Fixture, NULL, set_up, test_cancelling_leaves_no_file,
              tear_down);
  g_test_add_func ("/import/names-lose-their-suffixes", test_names_lose_their_suffixes);
  return g_test_run ();
}
