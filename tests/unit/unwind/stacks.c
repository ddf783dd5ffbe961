/* Whole AArch64 stacks, laid out by hand over the functions of frames.S. */
#include <glib/gstdio.h>

#include "symbols/elf-file.h"
#include "symbols/unwinder.h"
#include "unit/capture/tape.h"

#define OWNER_ID 1
#define OWNER (1ull << 32 | OWNER_ID) /* in the tape's stream */
#define STACK 0x7fffff0000
#define LIBRARY 0x7f00000000
#define GENERATED 0x7f10000000
#define MISSING 0x7f20000000
#define N_WORDS 128

#define FRAMES(...)                                                                                          \
  (const guint64[]){ __VA_ARGS__ }, sizeof (const guint64[]) { __VA_ARGS__ }

typedef struct
{
  Tape *tape;
  PlbCapture *capture;
  PlbLocator *locator;
  PlbUnwinder *unwinder;
  guint64 stack[N_WORDS];
  PlbStackCopy copy;
} Fixture;

static const char *
built (const char *name)
{
  return g_test_get_filename (G_TEST_BUILT, "unit/unwind", name, NULL);
}

static guint64
at (const char *label)
{
  g_autoptr (PlbElfFile) file = plb_elf_file_open (built ("frames.so"));
  Elf_Scn *table = plb_elf_find_section (file->elf, ".dynsym");
  GElf_Shdr header;
  GElf_Sym symbol;

  g_assert_nonnull (gelf_getshdr (table, &header));
  for (int i = 0; gelf_getsym (elf_getdata (table, NULL), i, &symbol) != NULL; i++)
    if (g_str_equal (elf_strptr (file->elf, header.sh_link, symbol.st_name), label))
      return LIBRARY + symbol.st_value;
  g_assert_not_reached ();
}

static void
map (Fixture *self, guint64 address, const char *path, const char *build_id)
{
  PlbMappingRecord mapping = { OWNER_ID, TAPE_ZERO_NS, 0, (gint64) address, 0x10000, 0, path, build_id };

  tape_add_record (self->tape, (PlbRecord){ PLB_RECORD_MAPPING, .mapping = mapping });
}

/* @paths: where the library is, and then where to search */
static void
open_library (Fixture *self, const char *const *paths)
{
  self->tape = tape_new ();
  tape_add_record (self->tape, (PlbRecord){ PLB_RECORD_OWNER, .owner = { .id = OWNER_ID, .pid = 7 } });
  map (self, LIBRARY, paths[0], "01020304");
  map (self, GENERATED, PLB_IMAGE_JIT_PREFIX "7.map", "");
  map (self, MISSING, "/nowhere/libgone.so", "0a0b0c0d");
  tape_close (self->tape, 1000);
  self->capture = tape_get (self->tape, TAPE_LIVE);
  self->locator = plb_locator_new (self->capture, &(PlbSearch){ paths });
  self->unwinder = plb_unwinder_new (self->capture, self->locator, NULL);
  self->copy = (PlbStackCopy){ .machine = PLB_MACHINE_AARCH64, .data = (guint8 *) self->stack };
  self->copy.size = sizeof self->stack;
  self->copy.registers[31] = STACK;
}

static void
set_up (Fixture *self, gconstpointer names)
{
  const char *const *name = names;

  open_library (self, (const char *[]){ built (name[0]), name[1] != NULL ? built (name[1]) : NULL, NULL });
}

static void
tear_down (Fixture *self, gconstpointer unused)
{
  plb_unwinder_free (self->unwinder);
  plb_locator_free (self->locator);
  g_object_unref (self->capture);
  tape_free (self->tape);
}

static void
sample (Fixture *self, guint64 pc, guint64 link, guint64 fp)
{
  self->copy.registers[32] = pc;
  self->copy.registers[30] = link;
  self->copy.registers[29] = fp;
}

static void
expect (Fixture *self, gboolean has_images, const guint64 *expected, size_t size)
{
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (guint64));

  g_assert_cmpint (plb_unwinder_unwind (self->unwinder, &self->copy, OWNER, 1, frames), ==, has_images);
  for (guint i = 0; i < MIN (frames->len, size / 8); i++)
    g_assert_cmphex (g_array_index (frames, guint64, i), ==, expected[i]);
  g_assert_cmpuint (frames->len, ==, size / 8);
}

static void
test_reaches_the_root (Fixture *self, gconstpointer unused)
{
  /* None, and those of kernels with 48 and 39 bits of address. */
  static const guint64 signatures[] = { 0, 0x005a000000000000, 0x003bc68000000000 };

  for (guint i = 0; i < G_N_ELEMENTS (signatures); i++)
    {
      sample (self, at ("leaf"), at ("in_signed"), 0);
      self->stack[3] = at ("in_root") | signatures[i];
      expect (self, TRUE, FRAMES (at ("leaf"), at ("in_signed") - 1, at ("in_root") - 1));
    }
}

static void
test_return_needs_no_tables (Fixture *self, gconstpointer unused)
{
  sample (self, at ("after_epilogue"), at ("in_root"), 0);
  expect (self, TRUE, FRAMES (at ("after_epilogue"), at ("in_root") - 1));
}

static void
test_endless_function_is_followed_from_its_prologue (Fixture *self, gconstpointer unused)
{
  sample (self, at ("leaf"), at ("in_endless"), 0);
  self->stack[1] = at ("in_signed");
  self->stack[7] = at ("in_root");
  expect (self, TRUE, FRAMES (at ("leaf"), at ("in_endless") - 1, at ("in_signed") - 1, at ("in_root") - 1));
}

static void
test_what_cannot_be_known_is_cut_off (Fixture *self, gconstpointer unused)
{
  sample (self, at ("leaf"), at ("in_signed"), 0);
  self->stack[3] = 0x1234;
  expect (self, TRUE, FRAMES (at ("leaf"), at ("in_signed") - 1, PLB_FRAME_CUT_OFF));

  self->stack[3] = MISSING + 8;
  expect (self, FALSE, FRAMES (at ("leaf"), at ("in_signed") - 1, MISSING + 7, PLB_FRAME_CUT_OFF));

  self->stack[3] = at ("in_root");
  self->copy.size = 31;
  expect (self, TRUE, FRAMES (at ("leaf"), at ("in_signed") - 1, PLB_FRAME_CUT_OFF));
}

static void
test_frame_pointers_bridge_code_without_tables (Fixture *self, gconstpointer unused)
{
  /* Two frames of generated code, each with its record at the bottom, and then that of `signed`. */
  memcpy (self->stack, FRAMES (STACK + 32, GENERATED + 64, 0, 0, STACK + 96, at ("in_signed")));
  self->stack[13] = at ("in_root");
  sample (self, GENERATED, GENERATED + 64, STACK);
  expect (self, TRUE, FRAMES (GENERATED, GENERATED + 63, at ("in_signed") - 1, at ("in_root") - 1));

  sample (self, at ("undescribed"), GENERATED + 16, STACK + 32);
  expect (
      self, TRUE,
      FRAMES (at ("undescribed"), PLB_FRAME_LINK, GENERATED + 15, at ("in_signed") - 1, at ("in_root") - 1));

  self->stack[5] = at ("after_no_call");
  expect (self, TRUE, FRAMES (at ("undescribed"), PLB_FRAME_CUT_OFF));

  self->stack[0] = STACK;
  sample (self, GENERATED, GENERATED + 64, STACK);
  expect (self, TRUE, FRAMES (GENERATED, GENERATED + 63, PLB_FRAME_CUT_OFF));
}

static void
test_signal_frame_leads_to_the_interrupted_leaf (Fixture *self, gconstpointer unused)
{
  guint64 *interrupted = &self->stack[39];

  sample (self, at ("leaf"), at ("trampoline"), 0);
  memcpy (&interrupted[30], FRAMES (at ("in_signed"), STACK + 800, at ("leaf") + 4));
  self->stack[103] = at ("in_root");
  expect (self, TRUE,
          FRAMES (at ("leaf"), at ("trampoline"), at ("leaf") + 4, at ("in_signed") - 1, at ("in_root") - 1));
}

static void
test_return_address_is_placed (Fixture *self, gconstpointer unused)
{
  static const struct
  {
    const char *label;
    PlbReturnPlace place;
  } cases[] = {
    { "leaf", PLB_RETURN_IN_LINK_REGISTER },
    { "signed", PLB_RETURN_IN_LINK_REGISTER },
    { "before_frame_setup", PLB_RETURN_IN_LINK_REGISTER },
    { "in_signed", PLB_RETURN_SAVED },
    { "undescribed", PLB_RETURN_UNKNOWN },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      PlbFrame frame = plb_capture_resolve_frame (self->capture, OWNER, 1, at (cases[i].label));

      g_assert_cmpint (plb_unwinder_find_return (self->unwinder, frame), ==, cases[i].place);
    }
}

static void
unwind_noise (Fixture *self, GRand *random, gsize file_size)
{
  g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (guint64));
  guint sp = self->copy.machine == PLB_MACHINE_ARM ? 13 : 31;
  guint pc = self->copy.machine == PLB_MACHINE_ARM ? 15 : 32;

  for (guint i = 0; i < N_WORDS + PLB_MAX_REGISTERS; i++)
    *(i < N_WORDS ? &self->stack[i] : &self->copy.registers[i - N_WORDS])
        = g_rand_boolean (random) ? STACK + g_rand_int_range (random, 0, N_WORDS) * 8
                                  : LIBRARY + g_rand_int_range (random, 0, (int) file_size);
  self->copy.registers[sp] = STACK;
  self->copy.registers[pc] = LIBRARY + g_rand_int_range (random, 0, (int) file_size / 4) * 4;

  plb_unwinder_unwind (self->unwinder, &self->copy, OWNER, 1, frames);
  g_assert_cmphex (g_array_index (frames, guint64, 0), ==, self->copy.registers[pc]);
}

static void
test_damaged_files_and_stacks_do_no_harm (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (11);
  g_autofree char *path = NULL;

  g_close (g_file_open_tmp ("plumbline-test-XXXXXX", &path, NULL), NULL);
  for (guint round = 0; round < 16; round++)
    {
      gboolean is_arm = round % 2;
      g_autofree char *bytes = NULL;
      gsize size;
      Fixture fixture;

      g_assert_true (g_file_get_contents (built (is_arm ? "thumb.so" : "frames.so"), &bytes, &size, NULL));

      /* The code and its tables, but not the headers that find them. */
      gsize end = is_arm ? MIN (size, 0x3000) : 0x500;

      for (guint i = 0; i < end / 64; i++)
        bytes[g_rand_int_range (random, 0x200, (int) end)] = (char) g_rand_int (random);
      g_assert_true (g_file_set_contents_full (path, bytes, (gssize) size, 0, 0600, NULL));

      open_library (&fixture, (const char *[]){ path, NULL });
      fixture.copy.machine = is_arm ? PLB_MACHINE_ARM : PLB_MACHINE_AARCH64;
      for (guint i = 0; i < 200; i++)
        unwind_noise (&fixture, random, end);
      tear_down (&fixture, NULL);
    }
  g_remove (path);
}

static void
add (const char *path, const char *const *files, void (*test) (Fixture *, gconstpointer))
{
  g_test_add (path, Fixture, files, set_up, test, tear_down);
}

int
main (int argc, char **argv)
{
  const char *const plain[] = { "frames.so", NULL };
  const char *const embedded[] = { "frames-embedded.so", NULL };
  const char *const separate[] = { "frames-stripped.so", "frames.debug" };

  g_test_init (&argc, &argv, NULL);
  /* Nothing is written there, and the user's own must not be read. */
  g_setenv ("XDG_CACHE_HOME", "/nowhere", TRUE);
  add ("/stacks/reaches-the-root/eh-frame", plain, test_reaches_the_root);
  add ("/stacks/reaches-the-root/gnu-debugdata", embedded, test_reaches_the_root);
  add ("/stacks/reaches-the-root/debug-file", separate, test_reaches_the_root);
  add ("/stacks/return-needs-no-tables", plain, test_return_needs_no_tables);
  add ("/stacks/endless-function-is-followed-from-its-prologue", plain,
       test_endless_function_is_followed_from_its_prologue);
  add ("/stacks/what-cannot-be-known-is-cut-off", plain, test_what_cannot_be_known_is_cut_off);
  add ("/stacks/frame-pointers-bridge-code-without-tables", plain,
       test_frame_pointers_bridge_code_without_tables);
  add ("/stacks/signal-frame-leads-to-the-interrupted-leaf", plain,
       test_signal_frame_leads_to_the_interrupted_leaf);
  add ("/stacks/return-address-is-placed", plain, test_return_address_is_placed);
  g_test_add_func ("/stacks/damaged-files-and-stacks-do-no-harm", test_damaged_files_and_stacks_do_no_harm);
  return g_test_run ();
}
