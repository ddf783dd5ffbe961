#include "symbols/source-file.h"

#include <ftw.h>
#include <gio/gio.h>
#include <stdio.h>
#include <sys/stat.h>

static char *scratch;

static int
remove_entry (const char *path, const struct stat *status, int type, struct FTW *place)
{
  return remove (path);
}

/* Returns: the path, which lasts for good */
static const char *
in_scratch (const char *name)
{
  g_autofree char *path = g_build_filename (scratch, name, NULL);

  return g_intern_string (path);
}

static const char *
make_file (const char *name, const char *text, gssize size)
{
  g_autofree char *folder = g_path_get_dirname (in_scratch (name));

  g_mkdir_with_parents (folder, 0700);
  g_assert_true (
      g_file_set_contents_full (in_scratch (name), text, size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
  return in_scratch (name);
}

static void
assert_finds (const char *recorded, const GArray *remaps, const char *expected)
{
  g_autofree char *found = plb_source_find (recorded, remaps);

  g_assert_cmpstr (found, ==, expected);
}

static void
test_remaps_match_whole_folders_in_order (void)
{
  const char *first = make_file ("one/src/a.c", "", 0);
  const char *second = make_file ("two/src/b.c", "", 0);
  g_autoptr (GArray) remaps = plb_remaps_new ();

  make_file ("two/src/a.c", "", 0);
  assert_finds (first, remaps, first);
  assert_finds (in_scratch ("one/gone/../src/a.c"), remaps, first);
  assert_finds (in_scratch ("one"), remaps, NULL);

  plb_remaps_add (remaps, "/ci/job/", in_scratch ("one"));
  plb_remaps_add (remaps, "/ci/job", in_scratch ("two"));
  plb_remaps_add (remaps, ".", in_scratch ("two"));
  plb_remaps_add (remaps, "C:\\work", in_scratch ("one"));
  assert_finds ("/ci/job/src/a.c", remaps, first);
  assert_finds ("/ci/job/build/../src//b.c", remaps, second);
  assert_finds ("/ci/jobsrc/a.c", remaps, NULL);
  assert_finds ("./src/b.c", remaps, second);
  assert_finds ("C:\\work\\src\\a.c", remaps, first);
}

static void
test_a_folder_is_searched_for_the_longest_end (void)
{
  const char *deep = make_file ("tree/net/util.c", "", 0);
  const char *shallow = make_file ("tree/util.c", "", 0);
  g_autoptr (GArray) remaps = plb_remaps_new ();

  plb_remaps_add (remaps, "", in_scratch ("tree"));
  assert_finds ("/ci/job/net/util.c", remaps, deep);
  assert_finds ("/ci/job/disk/util.c", remaps, shallow);
  assert_finds ("/ci/job/net/other.c", remaps, NULL);
}

static void
test_a_guess_finds_the_neighbours_too (void)
{
  const char *file = make_file ("checkout/src/net/a.c", "", 0);
  const char *neighbour = make_file ("checkout/include/b.h", "", 0);
  const char *choices[] = { file, in_scratch ("checkout"), in_scratch ("checkout/src/net") };

  for (gsize i = 0; i < G_N_ELEMENTS (choices); i++)
    {
      g_autoptr (GArray) remaps = plb_remaps_new ();

      g_assert_true (plb_source_guess_remap ("/ci/job/build/../src/net/a.c", choices[i], remaps));
      g_assert_cmpstr (g_array_index (remaps, PlbRemap, 0).from, ==, "/ci/job");
      assert_finds ("/ci/job/include/b.h", remaps, neighbour);
      g_assert_false (plb_source_guess_remap ("/ci/job/c.c", in_scratch ("checkout"), remaps));
    }
}

static void
test_any_path_is_found_where_it_was_chosen (void)
{
  static const char *const parts[] = { "/", "/", "..", ".", "src", "a.c", "\\", "tree", " " };
  g_autoptr (GRand) random = g_rand_new_with_seed (3);
  const char *file = make_file ("tree/src/a.c", "", 0);

  for (guint round = 0; round < 1000; round++)
    {
      g_autoptr (GString) recorded = g_string_new (NULL);
      g_autoptr (GArray) remaps = plb_remaps_new ();

      for (guint i = 0; i <= round % 8; i++)
        g_string_append (recorded, parts[g_rand_int_range (random, 0, G_N_ELEMENTS (parts))]);
      g_assert_true (plb_source_guess_remap (recorded->str, file, remaps));
      assert_finds (recorded->str, remaps, file);
    }
}

static void
test_only_newlines_end_lines (void)
{
  static const char text[] = "a\r\n\n\tb\rc\033\u2029\nd\0\xff";
  g_auto (GStrv) lines = plb_source_read (make_file ("odd.c", text, sizeof text - 1), NULL);

  g_assert_cmpstrv (lines, ((const char *[]){ "a", "", "\tb c    ", "d\ufffd\ufffd", NULL }));
}

static void
test_a_fifo_is_not_read (void)
{
  g_autoptr (GArray) remaps = plb_remaps_new ();
  g_autoptr (GError) error = NULL;

  make_file ("a.c", "", 0);
  g_assert_no_errno (mkfifo (in_scratch ("fifo.c"), 0600));
  assert_finds (in_scratch ("fifo.c"), remaps, NULL);
  g_assert_null (plb_source_read (in_scratch ("fifo.c"), &error));
  g_assert_nonnull (error);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/source-file/remaps-match-whole-folders-in-order",
                   test_remaps_match_whole_folders_in_order);
  g_test_add_func ("/source-file/a-folder-is-searched-for-the-longest-end",
                   test_a_folder_is_searched_for_the_longest_end);
  g_test_add_func ("/source-file/a-guess-finds-the-neighbours-too", test_a_guess_finds_the_neighbours_too);
  g_test_add_func ("/source-file/any-path-is-found-where-it-was-chosen",
                   test_any_path_is_found_where_it_was_chosen);
  g_test_add_func ("/source-file/only-newlines-end-lines", test_only_newlines_end_lines);
  g_test_add_func ("/source-file/a-fifo-is-not-read", test_a_fifo_is_not_read);

  g_autofree char *folder = scratch = g_dir_make_tmp ("plumbline-source-XXXXXX", NULL);
  int status = g_test_run ();

  nftw (folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
  return status;
}
