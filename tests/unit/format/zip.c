#include <glib.h>

#include "format/zip.h"

#define N_ROUNDS 100
#define N_ENTRIES 6

static void
put (PlbBuffer *out, guint64 value, gsize size)
{
  plb_store_le (plb_buffer_grow (out, size), value, size);
}

static void
pad (PlbBuffer *out, gsize size)
{
  memset (plb_buffer_grow (out, size), 0, size);
}

static void
put_entry (GRand *rand, PlbBuffer *out, PlbBuffer *directory, PlbZipEntry *entry, gboolean is_wide)
{
  gsize header = out->size;
  gsize padding = g_rand_int_range (rand, 0, 100);

  plb_buffer_put (out, "PK\3\4", 4);
  pad (out, 22);
  put (out, strlen (entry->name), 2);
  put (out, padding, 2);
  plb_buffer_put (out, entry->name, strlen (entry->name));
  pad (out, padding);
  entry->offset = out->size;
  pad (out, entry->size);

  plb_buffer_put (directory, "PK\1\2", 4);
  pad (directory, 6);
  put (directory, entry->is_stored ? 0 : 8, 2);
  pad (directory, 8);
  put (directory, entry->size, 4);
  put (directory, is_wide ? G_MAXUINT32 : entry->full_size, 4);
  put (directory, strlen (entry->name), 2);
  put (directory, is_wide ? 24 : 0, 2);
  put (directory, 3, 2);
  pad (directory, 8);
  put (directory, is_wide ? G_MAXUINT32 : header, 4);
  plb_buffer_put (directory, entry->name, strlen (entry->name));
  if (is_wide)
    {
      plb_buffer_put (directory, "\xfe\xca\0\0\1\0\x10\0", 8);
      put (directory, entry->full_size, 8);
      put (directory, header, 8);
    }
  plb_buffer_put (directory, "why", 3);
}

/* As an APK is: padded in its local headers alone, and with a signature in front of the directory. */
static void
make_archive (GRand *rand, PlbBuffer *out, PlbZipEntry entries[N_ENTRIES])
{
  static const char comment[] = "PK\5\6 is not the end of this archive";
  gboolean is_wide = g_rand_boolean (rand);
  PlbBuffer directory = { 0 };

  for (int i = 0; i < N_ENTRIES; i++)
    {
      entries[i]
          = (PlbZipEntry){ .is_stored = g_rand_boolean (rand), .size = g_rand_int_range (rand, 0, 50) };
      entries[i].full_size = entries[i].size * (entries[i].is_stored ? 1 : 3);
      /* Each name ends with those after it. */
      g_snprintf (entries[i].name, sizeof entries[i].name, "%slib.so", &"aaaaaa/"[i]);
      put_entry (rand, out, &directory, &entries[i], is_wide);
    }
  pad (out, 40);

  gsize start = out->size;
  plb_buffer_put (out, directory.data, directory.size);
  if (is_wide)
    {
      plb_buffer_put (out, "PK\6\6", 4);
      pad (out, 36);
      put (out, directory.size, 8);
      put (out, start, 8);
      plb_buffer_put (out, "PK\6\7\0\0\0\0", 8);
      put (out, start + directory.size, 8);
      put (out, 1, 4);
    }
  plb_buffer_put (out, "PK\5\6", 4);
  pad (out, 8);
  put (out, directory.size, 4);
  put (out, is_wide ? G_MAXUINT32 : start, 4);
  put (out, sizeof comment, 2);
  plb_buffer_put (out, comment, sizeof comment);
  plb_buffer_clear (&directory);
}

static bool
read_buffer (uint64_t offset, void *out, size_t size, void *user_data)
{
  const PlbBuffer *buffer = user_data;

  g_assert_true (offset <= buffer->size && size <= buffer->size - offset);
  memcpy (out, buffer->data + offset, size);
  return true;
}

static void
assert_same (const PlbZipEntry *found, const PlbZipEntry *entry)
{
  g_assert_cmpstr (found->name, ==, entry->name);
  g_assert_cmpuint (found->offset, ==, entry->offset);
  g_assert_cmpuint (found->size, ==, entry->size);
  g_assert_cmpuint (found->full_size, ==, entry->full_size);
  g_assert_cmpint (found->is_stored, ==, entry->is_stored);
}

static void
test_entries_are_found_by_name_and_by_offset (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (int round = 0; round < N_ROUNDS; round++)
    {
      PlbZipEntry entries[N_ENTRIES], found;
      PlbBuffer bytes = { 0 };

      make_archive (rand, &bytes, entries);

      PlbZip zip = { read_buffer, &bytes, bytes.size };
      g_assert_false (plb_zip_find_name (&zip, "lib.so", &found));
      for (const PlbZipEntry *entry = entries; entry < entries + N_ENTRIES; entry++)
        {
          gboolean is_mappable = entry->is_stored && entry->size > 0;

          g_assert_true (plb_zip_find_name (&zip, entry->name, &found));
          assert_same (&found, entry);
          g_assert_false (plb_zip_find_offset (&zip, entry->offset - 1, &found));
          g_assert_false (plb_zip_find_offset (&zip, entry->offset + entry->size, &found));
          g_assert_cmpint (plb_zip_find_offset (&zip, entry->offset + entry->size - 1, &found), ==,
                           is_mappable);
          g_assert_cmpint (plb_zip_find_offset (&zip, entry->offset, &found), ==, is_mappable);
          if (is_mappable)
            assert_same (&found, entry);
        }
      plb_buffer_clear (&bytes);
    }
}

static bool
check_bounds (const PlbZipEntry *entry, void *zip)
{
  g_assert_cmpuint (entry->size, <=, ((PlbZip *) zip)->size);
  g_assert_cmpuint (entry->offset, <=, ((PlbZip *) zip)->size - entry->size);
  return false;
}

static void
test_damage_never_leads_outside_the_archive (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (2);

  for (int round = 0; round < N_ROUNDS; round++)
    {
      PlbZipEntry entries[N_ENTRIES], found;
      PlbBuffer bytes = { 0 };

      make_archive (rand, &bytes, entries);
      g_assert_false (
          plb_zip_find_name (&(PlbZip){ read_buffer, &bytes, g_rand_int_range (rand, 0, (int) bytes.size) },
                             entries[0].name, &found));

      PlbZip zip = { read_buffer, &bytes, bytes.size };
      for (int i = 0; i < 60; i++)
        {
          bytes.data[g_rand_int_range (rand, 0, (int) bytes.size)]
              = g_rand_boolean (rand) ? 0xff : (guint8) g_rand_int (rand);
          plb_zip_foreach (&zip, "", check_bounds, &zip);
          if (plb_zip_find_offset (&zip, entries[i % N_ENTRIES].offset, &found))
            check_bounds (&found, &zip);
        }
      plb_buffer_clear (&bytes);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/format/zip/entries-are-found-by-name-and-by-offset",
                   test_entries_are_found_by_name_and_by_offset);
  g_test_add_func ("/format/zip/damage-never-leads-outside-the-archive",
                   test_damage_never_leads_outside_the_archive);
  return g_test_run ();
}
