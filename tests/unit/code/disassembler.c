/* Runs the real llvm-objdump on extensions.c, built for each architecture. */
#include "symbols/disassembler.h"

#include "symbols/elf-file.h"

typedef struct
{
  PlbCapture *capture;
  PlbDisassembler *disassembler;
  PlbImage image;
  PlbElfFile *named;
  PlbWarning problem;
} Fixture;

static void
tear_down (Fixture *self)
{
  g_clear_pointer (&self->disassembler, plb_disassembler_free);
  g_clear_pointer (&self->named, plb_elf_file_free);
  g_clear_object (&self->capture);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Fixture, tear_down)

static const char *
get_program (const char *arch, const char *kind)
{
  g_autofree char *name = g_strdup_printf ("extensions-%s-%s", kind, arch);

  return g_test_get_filename (G_TEST_BUILT, "unit/code", name, NULL);
}

/* @kind: "named" or "stripped" */
static gboolean
set_up (Fixture *self, const char *arch, const char *kind)
{
  self->named = plb_elf_file_open (get_program (arch, "named"));
  if (self->named == NULL)
    {
      g_test_skip ("there is no compiler for this architecture");
      return FALSE;
    }
  self->capture = plb_capture_new ();
  self->disassembler = plb_disassembler_new (self->capture, &(PlbSearch){ 0 });
  self->image = (PlbImage){ get_program (arch, kind), self->named->build_id, "extensions" };
  return TRUE;
}

static const GArray *
read_function (Fixture *self, const char *name)
{
  Elf *elf = self->named->elf;
  Elf_Scn *table = plb_elf_find_section (elf, ".symtab");
  GElf_Shdr header;
  GElf_Sym symbol;
  guint64 offset;

  gelf_getshdr (table, &header);
  for (int i = 0; gelf_getsym (elf_getdata (table, NULL), i, &symbol) != NULL; i++)
    if (g_str_equal (elf_strptr (elf, header.sh_link, symbol.st_name), name))
      {
        g_assert_true (plb_elf_address_to_offset (elf, symbol.st_value & ~(guint64) 1, &offset));
        return plb_disassembler_read (self->disassembler, &self->image, offset, symbol.st_size, NULL,
                                      &self->problem);
      }
  g_assert_not_reached ();
}

static const PlbInstruction *
find (const GArray *instructions, const char *pattern)
{
  g_assert_nonnull (instructions);
  for (guint i = 0; i < instructions->len; i++)
    if (g_regex_match_simple (pattern, g_array_index (instructions, PlbInstruction, i).text, 0, 0))
      return &g_array_index (instructions, PlbInstruction, i);
  return NULL;
}

static const struct
{
  const char *arch;
  const char *patterns[12];
} extensions[] = {
  { "aarch64",
    { "^sdot +v0.4s, v1.16b, v2.16b$", "^smmla ", "^bfdot ", "^fadd +h0", "^ldadd ", "^ptrue ", "^histcnt ",
      "^aese ", "^eor3 ", "^irg ", "^paciasp$" } },
  { "armv7", { "^vsdot.s8 q0, q1, q2$", "^sdiv +r0, r1, r2$" } },
  { "x86_64", { "^vpdpbusd %zmm2, %zmm1, %zmm0$", "^vfmadd231ps " } },
};

static void
test_extensions_lines_and_calls (gconstpointer data)
{
  guint which = GPOINTER_TO_UINT (data);
  g_auto (Fixture) fixture = { 0 };

  if (!set_up (&fixture, extensions[which].arch, "named"))
    return;

  const GArray *instructions = read_function (&fixture, "kernel");

  for (const char *const *pattern = extensions[which].patterns; *pattern != NULL; pattern++)
    g_assert_nonnull (find (instructions, *pattern));
  g_assert_null (find (instructions, "unknown"));
  g_assert_nonnull (find (instructions, "^(bl|callq) +0x[0-9a-f]+ <callee>$"));
  g_assert_nonnull (find (instructions, "^[bj][a-z.]+ +0x[0-9a-f]+ <\\+0x[0-9a-f]+>$"));
  for (guint i = 1; i < instructions->len; i++)
    {
      const PlbInstruction *at = &g_array_index (instructions, PlbInstruction, i);

      g_assert_cmpuint (at[-1].offset + at[-1].size, ==, at->offset);
    }

  const PlbInstruction *inlined = find (instructions, extensions[which].patterns[0]);
  g_autofree char *source = NULL;

  g_assert_cmpuint (inlined->n_frames, ==, 2);
  g_assert_cmpstr (inlined->frames[0].function, ==, "helper");
  g_assert_cmpstr (inlined->frames[1].function, ==, "kernel");
  g_assert_true (g_file_get_contents (inlined->frames[1].file, &source, NULL, NULL));

  g_auto (GStrv) lines = g_strsplit (source, "\n", -1);

  g_assert_cmpstr (lines[inlined->frames[1].line - 1], ==, "    helper ();");
}

static void
test_arm_and_thumb_are_told_apart (void)
{
  g_auto (Fixture) named = { 0 };
  g_auto (Fixture) stripped = { 0 };

  if (!set_up (&named, "armv7", "named") || !set_up (&stripped, "armv7", "stripped"))
    return;
  g_assert_cmpuint (find (read_function (&named, "wide"), "^bx +lr$")->size, ==, 4);

  const GArray *instructions = read_function (&stripped, "kernel");

  g_assert_nonnull (find (instructions, "^sdiv +r0, r1, r2$"));
  g_assert_null (find (instructions, "<"));
}

static void
test_what_is_missing_is_named (void)
{
  g_auto (Fixture) fixture = { 0 };
  g_auto (Fixture) other_build = { 0 };
  g_autofree char *path = g_strdup (g_getenv ("PATH"));

  if (!set_up (&fixture, "aarch64", "named") || !set_up (&other_build, "aarch64", "named"))
    return;

  g_setenv ("PATH", "/nonexistent", TRUE);
  g_assert_null (read_function (&fixture, "kernel"));
  g_setenv ("PATH", path, TRUE);
  g_assert_cmpstr (fixture.problem.code, ==, "disassembler-missing");

  g_assert_null (plb_disassembler_read (fixture.disassembler, &fixture.image, G_MAXUINT64 - 4, 64, NULL,
                                        &fixture.problem));
  g_assert_cmpstr (fixture.problem.code, ==, "disassembly-failed");

  other_build.image.build_id = "00112233445566778899aabbccddeeff00112233";
  g_assert_null (read_function (&other_build, "kernel"));
  g_assert_cmpstr (other_build.problem.code, ==, "disassembly-no-file");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_setenv ("XDG_CACHE_HOME", "/nonexistent", TRUE);
  for (guint i = 0; i < G_N_ELEMENTS (extensions); i++)
    {
      g_autofree char *name
          = g_strconcat ("/disassembler/extensions-lines-and-calls/", extensions[i].arch, NULL);

      g_test_add_data_func (name, GUINT_TO_POINTER (i), test_extensions_lines_and_calls);
    }
  g_test_add_func ("/disassembler/arm-and-thumb-are-told-apart", test_arm_and_thumb_are_told_apart);
  g_test_add_func ("/disassembler/what-is-missing-is-named", test_what_is_missing_is_named);
  return g_test_run ();
}
